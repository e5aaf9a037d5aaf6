/* The pages behind memory that a library has handed out. */
#ifndef CD_BASE_OS_PAGES_H
#define CD_BASE_OS_PAGES_H

#include <stddef.h>

/* Puts private memory, in huge pages where the system has them, in place of the whole pages of this range. What they
 * held is lost. */
void cd_pages_make_private(void *start, size_t size);

#endif
