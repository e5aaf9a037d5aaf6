#include "base/os/pages.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

void cd_pages_make_private(void *start, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), skipped = (page - (uintptr_t)start % page) % page;
    size_t whole = size > skipped ? (size - skipped) / page * page : 0;
    char *first = (char *)start + skipped;
    int flags = MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    if (whole > 0 && mmap(first, whole, PROT_READ | PROT_WRITE, flags, -1, 0) != MAP_FAILED)
        madvise(first, whole, MADV_HUGEPAGE);
}
