#include "support/fences.h"

#include "base/memory.h"
#include "gpu/frame.h"
#include "support/support.h"

#include <sys/mman.h>
#include <unistd.h>

typedef cd_buffer placing(cd_gpu *gpu, const cd_buffer_desc *desc, cd_block block, uint64_t offset, cd_error *error);
placing place_fenced __asm__("__wrap_cd_buffer_place");
placing place_really __asm__("__real_cd_buffer_place");

static struct fence {
    cd_block block;
    char *start;
    size_t size;
} fences[4096];
static size_t fence_count;

cd_buffer place_fenced(cd_gpu *gpu, const cd_buffer_desc *desc, cd_block block, uint64_t offset, cd_error *error) {
    (void)block, (void)offset;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    cd_footprint own;
    if (fence_count >= CD_COUNT_OF(fences) || !cd_buffer_measure(gpu, desc->size, &own, error))
        return (cd_buffer){0};
    struct fence *fence = &fences[fence_count++];
    fence->size = cd_align_up(own.size, page) + 2 * page;
    fence->block = cd_block_create(gpu, "fenced", (cd_footprint){fence->size, page, own.memory_type}, error);
    offset = fence->size - page - own.size;
    cd_buffer buffer = place_really(gpu, desc, fence->block, offset, error);
    assert_true(buffer.id != 0);
    memcpy((void *)&fence->start, &(uintptr_t){cd_buffer_get_address(gpu, buffer) - offset}, sizeof fence->start);
    assert_int_equal(mprotect(fence->start, page, PROT_NONE), 0);
    assert_int_equal(mprotect(fence->start + fence->size - page, page, PROT_NONE), 0);
    return buffer;
}

cd_buffer make_fenced_buffer(cd_gpu *gpu, cd_buffer_desc desc) {
    return place_fenced(gpu, &desc, (cd_block){0}, 0, NULL);
}

size_t remove_fences(cd_gpu *gpu) {
    size_t count = fence_count;
    assert_true(cd_gpu_wait(gpu, NULL));
    for (const struct fence *fence = fences; fence < fences + count; fence++) {
        assert_int_equal(mprotect(fence->start, fence->size, PROT_READ | PROT_WRITE), 0);
        cd_block_destroy(gpu, fence->block);
    }
    fence_count = 0;
    return count;
}
