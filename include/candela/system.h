/* The few things that programs on Candela need from the operating system, and that C lacks. */
#ifndef CANDELA_SYSTEM_H
#define CANDELA_SYSTEM_H

#include <candela/error.h>

/* On a clock that never goes back. */
CD_API double cd_system_get_seconds(void);
/* The most memory that the process has had resident, in bytes. */
CD_API uint64_t cd_system_get_peak_memory(void);
/* Whether standard error is a terminal. */
CD_API bool cd_system_has_terminal(void);
/* Writes a file whole, or else leaves the earlier one as it was. */
CD_API bool cd_system_write_file(const char *path, const void *data, size_t size, cd_error *error);

#endif
