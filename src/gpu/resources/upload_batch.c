/* Recording and submitting a batch of uploads. A resource destroyed since it joined the batch is passed over. */
#include "gpu/internal.h"

#include <stdlib.h>

/* Below this, handing over between queues takes longer than the copies. */
#define TRANSFER_QUEUE_BYTES (1u << 20)

static int compare_copies(const void *a, const void *b) {
    uint64_t first = ((const VkBufferCopy *)a)->dstOffset, second = ((const VkBufferCopy *)b)->dstOffset;
    return (first > second) - (first < second);
}

static uint64_t end_of(const VkBufferCopy *copy) {
    return copy->dstOffset + copy->size;
}

/* Splits overlapping copies so that each byte comes from its latest upload, which is the one furthest into the staging
 * buffer. This is a sweep along the buffer, which keeps the active copies at the front of the array. */
static bool resolve_overlaps(cd_copies *copies) {
    cd_copies cut = {0};
    if (!cd_array_reserve(&cut, 2 * copies->count))
        return false;
    VkBufferCopy *all = copies->items;
    qsort(all, copies->count, sizeof *all, compare_copies);
    uint64_t at = 0;
    for (size_t next = 0, open = 0; next < copies->count || open > 0;) {
        if (open == 0)
            at = all[next].dstOffset;
        while (next < copies->count && all[next].dstOffset == at)
            all[open++] = all[next++];
        VkBufferCopy last = all[0];
        for (size_t i = 1; i < open; i++)
            last = all[i].srcOffset > last.srcOffset ? all[i] : last;
        uint64_t end = next < copies->count ? CD_MIN(end_of(&last), all[next].dstOffset) : end_of(&last);
        cut.items[cut.count++] = (VkBufferCopy){last.srcOffset + (at - last.dstOffset), at, end - at};
        at = end;
        size_t kept = 0;
        for (size_t i = 0; i < open; i++)
            if (end_of(&all[i]) > end_of(&last) || (all[i].srcOffset == last.srcOffset && end_of(&last) > at))
                all[kept++] = all[i];
        open = kept;
    }
    free(all);
    *copies = cut;
    return true;
}

static cd_buffer_record *buffer_at(const cd_gpu *gpu, size_t index) {
    return cd_pool_get(&gpu->buffers, gpu->uploads.buffers.items[index].id);
}

static cd_image_record *image_at(const cd_gpu *gpu, size_t index) {
    return cd_pool_get(&gpu->images, gpu->uploads.images.items[index].id);
}

static bool untangle_buffers(cd_gpu *gpu, cd_error *error) {
    for (size_t i = 0; i < gpu->uploads.buffers.count; i++) {
        cd_buffer_record *buffer = buffer_at(gpu, i);
        if (!buffer || !buffer->copies_overlap)
            continue;
        if (!resolve_overlaps(&buffer->copies))
            return cd_fail_memory(error);
        buffer->copies_overlap = false;
    }
    return true;
}

static void record_first_layouts(const cd_gpu *gpu, VkCommandBuffer commands) {
    VkImageMemoryBarrier2 barriers[64];
    VkDependencyInfo info = {VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .pImageMemoryBarriers = barriers};
    for (size_t i = 0; i < gpu->uploads.images.count; i++) {
        const cd_image_record *image = image_at(gpu, i);
        if (image && image->needs_layout)
            barriers[info.imageMemoryBarrierCount++] = (VkImageMemoryBarrier2){
                VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                .srcStageMask = VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT,
                .dstStageMask = VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT,
                .dstAccessMask = VK_ACCESS_2_TRANSFER_READ_BIT | VK_ACCESS_2_TRANSFER_WRITE_BIT,
                .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                .image = image->handle,
                .subresourceRange = {cd_format_get_aspect(image->desc.format), 0, VK_REMAINING_MIP_LEVELS, 0,
                                     VK_REMAINING_ARRAY_LAYERS},
            };
        bool last = i + 1 == gpu->uploads.images.count;
        if (info.imageMemoryBarrierCount == CD_COUNT_OF(barriers) || (last && info.imageMemoryBarrierCount > 0)) {
            vkCmdPipelineBarrier2(commands, &info);
            info.imageMemoryBarrierCount = 0;
        }
    }
}

/* Copies the contents of resized buffers to their new storage. */
static void record_moves(const cd_gpu *gpu, VkCommandBuffer commands) {
    bool moved = false;
    for (size_t i = 0; i < gpu->uploads.buffers.count; i++) {
        const cd_buffer_record *buffer = buffer_at(gpu, i);
        VkBufferCopy copy = {.size = buffer ? CD_MIN(buffer->moved_from.size, buffer->storage.size) : 0};
        if (copy.size > 0)
            vkCmdCopyBuffer(commands, buffer->moved_from.handle, buffer->storage.handle, 1, &copy);
        moved |= copy.size > 0;
    }
    if (moved)
        cd_record_barrier_between_copies(commands);
}

static void record_copies(const cd_gpu *gpu, VkCommandBuffer commands) {
    const cd_uploads *uploads = &gpu->uploads;
    cd_record_barrier_before_copies(commands);
    record_first_layouts(gpu, commands);
    record_moves(gpu, commands);
    const cd_buffer_record *staging = cd_buffer_find(gpu, uploads->open->buffer, NULL);
    if (!staging)
        return;
    for (size_t i = 0; i < uploads->buffers.count; i++) {
        const cd_buffer_record *buffer = buffer_at(gpu, i);
        if (buffer && buffer->copies.count > 0)
            vkCmdCopyBuffer(commands, staging->storage.handle, buffer->storage.handle, (uint32_t)buffer->copies.count,
                            buffer->copies.items);
    }
    for (size_t i = 0; i < uploads->image_copies.count; i++) {
        const cd_image_copy *copy = &uploads->image_copies.items[i];
        const cd_image_record *image = cd_image_find(gpu, copy->image, NULL);
        if (image)
            vkCmdCopyBufferToImage(commands, staging->storage.handle, image->handle, VK_IMAGE_LAYOUT_GENERAL, 1,
                                   &copy->region);
    }
}

static void record_mip(const cd_gpu *gpu, VkCommandBuffer commands, const cd_image_record *image, uint32_t mip) {
    const cd_image_desc *desc = &image->desc;
    VkExtent3D from = cd_image_get_extent(desc, mip - 1), to = cd_image_get_extent(desc, mip);
    VkImageAspectFlags aspect = cd_format_get_aspect(desc->format);
    VkImageBlit blit = {
        {aspect, mip - 1, 0, cd_image_layer_count(desc)},
        {{0}, {(int32_t)from.width, (int32_t)from.height, (int32_t)from.depth}},
        {aspect, mip, 0, cd_image_layer_count(desc)},
        {{0}, {(int32_t)to.width, (int32_t)to.height, (int32_t)to.depth}},
    };
    bool linear = aspect == VK_IMAGE_ASPECT_COLOR_BIT &&
                  (gpu->format_features[desc->format] & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT);
    vkCmdBlitImage(commands, image->handle, VK_IMAGE_LAYOUT_GENERAL, image->handle, VK_IMAGE_LAYOUT_GENERAL, 1, &blit,
                   linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST);
}

/* Generates one mip level of all images at a time, so that each level costs one barrier. */
static void record_mips(const cd_gpu *gpu, VkCommandBuffer commands) {
    for (uint32_t mip = 1, blits = 1; blits > 0; mip++) {
        blits = 0;
        for (size_t i = 0; i < gpu->uploads.images.count; i++) {
            const cd_image_record *image = image_at(gpu, i);
            if (!image || !image->needs_mips || mip >= image->desc.mips)
                continue;
            if (blits++ == 0)
                cd_record_barrier_between_copies(commands);
            record_mip(gpu, commands, image, mip);
        }
    }
}

static void record_borders(const cd_gpu *gpu, VkCommandBuffer commands) {
    for (size_t i = 0, padded = 0; i < gpu->uploads.images.count; i++) {
        const cd_image_record *image = image_at(gpu, i);
        if (!image || !(image->needs_mips || image->next_part > 0) || !(image->desc.usage & CD_USAGE_PADDED))
            continue;
        if (padded++ == 0)
            cd_record_barrier_between_copies(commands);
        cd_padding_record_borders(commands, image);
    }
}

/* `done` is the value of the main timeline that the batch's submission signals. */
static void end_batch(cd_gpu *gpu, uint64_t done) {
    cd_uploads *uploads = &gpu->uploads;
    for (size_t i = 0; i < uploads->buffers.count; i++) {
        cd_buffer_record *buffer = buffer_at(gpu, i);
        if (!buffer)
            continue;
        cd_buffer_storage_release(gpu, &buffer->moved_from);
        buffer->in_batch = false;
        buffer->copies.count = 0;
    }
    for (size_t i = 0; i < uploads->images.count; i++) {
        cd_image_record *image = image_at(gpu, i);
        if (!image)
            continue;
        image->in_batch = image->needs_layout = image->needs_mips = false;
        image->next_part = 0;
    }
    uploads->open->busy_until = done;
    uploads->open = NULL;
    uploads->used = uploads->buffers.count = uploads->images.count = uploads->image_copies.count = 0;
    uploads->touches_old = uploads->needs_main = false;
}

static bool end_commands(cd_gpu *gpu, VkCommandBuffer commands, cd_error *error) {
    return cd_vulkan_check(gpu, vkEndCommandBuffer(commands), "record uploads", error);
}

/* A failure before anything is submitted leaves the batch open, to be tried again. */
bool cd_uploads_flush(cd_gpu *gpu, VkCommandBuffer *unsubmitted, cd_error *error) {
    const cd_uploads *uploads = &gpu->uploads;
    cd_staging *staging = uploads->open;
    if (!staging)
        return true;
    bool apart =
        gpu->timelines[CD_QUEUE_TRANSFER].separate && uploads->used >= TRANSFER_QUEUE_BYTES && !uploads->needs_main;
    if (!untangle_buffers(gpu, error) || !cd_one_time_commands_begin(gpu, &staging->on_main, CD_QUEUE_MAIN, error) ||
        (apart && !cd_one_time_commands_begin(gpu, &staging->on_transfer, CD_QUEUE_TRANSFER, error)))
        return false;
    record_copies(gpu, apart ? staging->on_transfer.buffer : staging->on_main.buffer);
    record_mips(gpu, staging->on_main.buffer); /* blits need a graphics queue */
    record_borders(gpu, staging->on_main.buffer);
    cd_record_barrier_after_copies(staging->on_main.buffer);
    if (!end_commands(gpu, staging->on_main.buffer, error))
        return false;

    uint64_t earlier = gpu->timelines[CD_QUEUE_MAIN].submitted;
    cd_sync_point copied = {CD_QUEUE_TRANSFER, 0};
    if (apart) {
        /* No earlier frame can use a new resource, so its upload runs beside them. */
        cd_sync_point start = {CD_QUEUE_MAIN, uploads->touches_old ? earlier : 0};
        if (!end_commands(gpu, staging->on_transfer.buffer, error) ||
            !cd_one_time_commands_submit(gpu, &staging->on_transfer, CD_QUEUE_TRANSFER, start, error))
            return false;
        copied.value = gpu->timelines[CD_QUEUE_TRANSFER].submitted;
    }
    if (unsubmitted && !apart)
        *unsubmitted = staging->on_main.buffer;
    else if (!cd_one_time_commands_submit(gpu, &staging->on_main, CD_QUEUE_MAIN, copied, error))
        return false;
    end_batch(gpu, earlier + 1);
    return true;
}
