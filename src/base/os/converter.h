/* Another program, which turns a stream of bytes into a file. */
#ifndef CD_BASE_OS_CONVERTER_H
#define CD_BASE_OS_CONVERTER_H

#include "base/os/file.h"

/* The name by which the program opens its output, as a file in which it can seek. That file has no other name, so
 * nothing is left behind by a process that is killed. */
#define CD_CONVERTER_OUTPUT "/proc/self/fd/1"

typedef struct cd_converter cd_converter;

/* The path of a program on the PATH, or NULL. The caller frees it. */
char *cd_find_program(const char *name);

/* Errors are worded to follow the program's name, and hold what it wrote to its standard error. `arguments` begin with
 * its name and end with NULL. */
cd_converter *cd_converter_start(const char *program, const char *const *arguments, cd_error *error);
/* Writes to its standard input. */
bool cd_converter_write(cd_converter *converter, const void *data, size_t size, cd_error *error);
/* Ends its input, and waits for it to succeed. */
bool cd_converter_finish(cd_converter *converter, cd_error *error);
/* A cd_file_writer, which copies the output of a converter that has finished. */
bool cd_converter_copy_output(FILE *stream, const void *converter, cd_error *error);
/* Kills the program, unless it has ended. NULL is ignored. */
void cd_converter_destroy(cd_converter *converter);

#endif
