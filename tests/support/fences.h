/* Buffers that end at a page which cannot be read, on the CPU driver, where an address is a host pointer. A program
 * that uses these is linked with --wrap=cd_buffer_place, and all of its transient buffers are fenced. */
#ifndef TESTS_FENCES_H
#define TESTS_FENCES_H

#include <candela/gpu.h>

/* One of whole pages also begins at such a page. */
cd_buffer make_fenced_buffer(cd_gpu *gpu, cd_buffer_desc desc);
/* Frees the memory of all fenced buffers, which must not be used again, and gives their number. */
size_t remove_fences(cd_gpu *gpu);

#endif
