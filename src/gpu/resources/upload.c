/* Taking uploads into the open batch. */
#include "gpu/internal.h"

#include <stdlib.h>
#include <string.h>

#define STAGING_BYTES (8u << 20)
#define MAX_BATCH_IMAGES 1024 /* bounds the command buffer, as staging bounds the data */
#define TEXEL_ALIGNMENT 16    /* the largest texel or block */

/* The first staging buffer that is free, so that a program with few uploads only ever makes one. */
static bool open_batch(cd_gpu *gpu, cd_error *error) {
    cd_uploads *uploads = &gpu->uploads;
    if (uploads->open)
        return true;
    cd_staging *oldest = uploads->staging;
    for (int i = 0; i < CD_STAGING_COUNT && !cd_queue_has_reached(gpu, oldest->busy_until); i++)
        if (uploads->staging[i].busy_until < oldest->busy_until)
            oldest = &uploads->staging[i];
    if (!cd_queue_wait(gpu, oldest->busy_until, error))
        return false;
    uploads->open = oldest;
    return true;
}

/* Opens a batch with room for `size` bytes or more, and gives where they go. */
static char *make_room(cd_gpu *gpu, uint64_t size, cd_error *error) {
    cd_uploads *uploads = &gpu->uploads;
    if ((uploads->used + size > STAGING_BYTES && !cd_uploads_flush(gpu, NULL, error)) || !open_batch(gpu, error))
        return NULL;
    if (!uploads->open->buffer.id)
        uploads->open->buffer =
            cd_buffer_create(gpu, &(cd_buffer_desc){"staging", STAGING_BYTES, CD_MEMORY_HOST_WRITE}, error);
    const cd_buffer_record *staging = cd_buffer_find(gpu, uploads->open->buffer, NULL);
    return staging ? (char *)staging->storage.mapped + uploads->used : NULL;
}

static void note_age(cd_gpu *gpu, uint64_t created_at) {
    gpu->uploads.touches_old |= created_at != gpu->timelines[CD_QUEUE_MAIN].submitted;
}

bool cd_uploads_add_buffer(cd_gpu *gpu, cd_buffer buffer, cd_error *error) {
    cd_buffer_record *record = cd_buffer_find(gpu, buffer, error);
    if (record->in_batch)
        return true;
    if (!open_batch(gpu, error))
        return false;
    if (!cd_array_push(&gpu->uploads.buffers, buffer))
        return cd_fail_memory(error);
    note_age(gpu, record->created_at);
    record->in_batch = true;
    return true;
}

bool cd_uploads_add_image(cd_gpu *gpu, cd_image image, cd_error *error) {
    cd_image_record *record = cd_image_find(gpu, image, error);
    if (record->in_batch)
        return true;
    if ((gpu->uploads.images.count == MAX_BATCH_IMAGES && !cd_uploads_flush(gpu, NULL, error)) ||
        !open_batch(gpu, error))
        return false;
    if (!cd_array_push(&gpu->uploads.images, image))
        return cd_fail_memory(error);
    note_age(gpu, record->created_at);
    gpu->uploads.needs_main |= record->desc.format == CD_FORMAT_DEPTH32F; /* transfer queues cannot copy depth */
    record->in_batch = true;
    return true;
}

static bool add_copy(cd_buffer_record *record, VkBufferCopy copy) {
    if (record->copies.count > 0) {
        VkBufferCopy *last = &record->copies.items[record->copies.count - 1];
        if (copy.srcOffset == last->srcOffset + last->size && copy.dstOffset == last->dstOffset + last->size) {
            last->size += copy.size;
            return true;
        }
        record->copies_overlap |= copy.dstOffset < last->dstOffset + last->size;
    }
    return cd_array_push(&record->copies, copy);
}

bool cd_buffer_upload(cd_gpu *gpu, cd_buffer buffer, uint64_t offset, const void *data, uint64_t size,
                      cd_error *error) {
    cd_buffer_record *record = cd_buffer_find_range(gpu, buffer, offset, size, error);
    if (!record || size == 0)
        return record != NULL;
    if (!data)
        return cd_fail(error, CD_ERROR_ARGUMENT, "buffer \"%s\": an upload needs data", record->label);
    /* While the device is idle, a direct write has the same effect as a staged copy. */
    if (record->storage.mapped && !record->in_batch && gpu->completed == gpu->timelines[CD_QUEUE_MAIN].submitted) {
        memcpy((char *)record->storage.mapped + offset, data, size);
        return true;
    }
    for (uint64_t done = 0; done < size;) {
        char *room = make_room(gpu, 1, error);
        if (!room || !cd_uploads_add_buffer(gpu, buffer, error))
            return false;
        uint64_t piece = CD_MIN(size - done, STAGING_BYTES - gpu->uploads.used);
        if (!add_copy(record, (VkBufferCopy){gpu->uploads.used, offset + done, piece}))
            return cd_fail_memory(error);
        memcpy(room, (const char *)data + done, piece);
        gpu->uploads.used += piece;
        done += piece;
    }
    return true;
}

/* A rectangle of one layer, or of one slice of a 3D image, in as many runs of rows as staging needs. The rows of `data`
 * start `stride` bytes apart. In a compressed image they are rows of blocks. */
static bool upload_plane(cd_gpu *gpu, cd_image image, VkBufferImageCopy plane, uint64_t row_bytes, const char *data,
                         uint64_t stride, cd_error *error) {
    cd_uploads *uploads = &gpu->uploads;
    cd_format format = cd_image_find(gpu, image, NULL)->desc.format;
    uint32_t side = cd_format_get_block_side(format);
    uint32_t row_count = (uint32_t)cd_format_count_blocks(format, plane.imageExtent.height);
    for (uint32_t row = 0; row < row_count;) {
        uploads->used = cd_align_up(uploads->used, TEXEL_ALIGNMENT);
        /* Either call may submit the batch. If make_room does, the image must be added to the next one. */
        char *room = cd_uploads_add_image(gpu, image, error) ? make_room(gpu, row_bytes, error) : NULL;
        if (!room || !cd_uploads_add_image(gpu, image, error))
            return false;
        uint32_t rows = (uint32_t)CD_MIN(row_count - row, (STAGING_BYTES - uploads->used) / row_bytes);
        cd_image_copy copy = {image, plane};
        copy.region.bufferOffset = uploads->used;
        copy.region.imageOffset.y += (int32_t)(row * side);
        copy.region.imageExtent.height = CD_MIN(rows * side, plane.imageExtent.height - row * side);
        if (!cd_array_push(&uploads->image_copies, copy))
            return cd_fail_memory(error);
        for (uint32_t i = 0; i < rows; i++)
            memcpy(room + i * row_bytes, data + (row + i) * stride, row_bytes);
        uploads->used += rows * row_bytes;
        row += rows;
    }
    return true;
}

bool cd_image_upload(cd_gpu *gpu, cd_image image, cd_image_range range, const void *data, uint64_t size,
                     cd_error *error) {
    cd_image_record *record = cd_image_find_range(gpu, image, &range, data, size, error);
    if (!record)
        return false;
    /* A batch's copies run in no order, and its mips are made after them. */
    uint32_t layers = cd_image_layer_count(&record->desc);
    if ((record->needs_mips || range.mip * layers + range.layer < record->next_part) &&
        !cd_uploads_flush(gpu, NULL, error))
        return false;
    const char *next = data;
    bool ok = true;
    for (uint32_t mip = range.mip; ok && mip < range.mip + range.mip_count; mip++) {
        VkExtent3D extent = cd_image_get_extent(&record->desc, mip);
        cd_format format = record->desc.format;
        uint64_t row_bytes = cd_format_count_blocks(format, extent.width) * cd_format_get_size(format);
        uint64_t plane_bytes = row_bytes * cd_format_count_blocks(format, extent.height);
        for (uint32_t i = 0; ok && i < range.layer_count * extent.depth; i++, next += plane_bytes) {
            cd_image_range part = {mip, 1, range.layer + i / extent.depth, 1};
            VkBufferImageCopy plane = cd_image_make_copy(&record->desc, part, 0);
            plane.imageOffset.z = (int32_t)(i % extent.depth);
            plane.imageExtent.depth = 1;
            ok = upload_plane(gpu, image, plane, row_bytes, next, row_bytes, error);
            record->next_part = record->in_batch ? mip * layers + part.layer + 1 : 0;
        }
    }
    return ok;
}

bool cd_image_upload_region(cd_gpu *gpu, cd_image image, const uint32_t rectangle[4], const void *data,
                            uint64_t row_bytes, cd_error *error) {
    cd_image_record *record = cd_image_find(gpu, image, error);
    if (!record)
        return false;
    const cd_image_desc *desc = &record->desc;
    if (desc->kind != CD_IMAGE_2D || !rectangle || !data)
        return cd_fail(error, CD_ERROR_ARGUMENT,
                       "image \"%s\": uploading a region needs a 2D image, a rectangle and data", record->label);
    uint32_t x = rectangle[0], y = rectangle[1], width = rectangle[2], height = rectangle[3];
    if ((uint64_t)x + width > desc->width || (uint64_t)y + height > desc->height)
        return cd_fail(error, CD_ERROR_ARGUMENT, "image \"%s\": %u x %u texels at (%u, %u) do not fit in its %u x %u",
                       record->label, width, height, x, y, desc->width, desc->height);
    if (cd_format_is_compressed(desc->format) &&
        (x % 4 || y % 4 || (width % 4 && x + width < desc->width) || (height % 4 && y + height < desc->height)))
        return cd_fail(error, CD_ERROR_ARGUMENT,
                       "image \"%s\": %u x %u texels at (%u, %u) cut through its 4 x 4 blocks", record->label, width,
                       height, x, y);
    uint64_t packed = cd_format_count_blocks(desc->format, width) * cd_format_get_size(desc->format);
    uint64_t stride = row_bytes ? row_bytes : packed;
    if (stride < packed)
        return cd_fail(error, CD_ERROR_ARGUMENT, "image \"%s\": row_bytes is too small for a row of %u texels",
                       record->label, width);
    if (width == 0 || height == 0)
        return true;
    /* The copies of one batch run in no order, so a region that may overlap an earlier one starts a new batch. */
    if ((record->needs_mips || record->next_part > 0) && !cd_uploads_flush(gpu, NULL, error))
        return false;
    VkBufferImageCopy plane = cd_image_make_copy(desc, (cd_image_range){0, 1, 0, 1}, 0);
    plane.imageOffset = (VkOffset3D){(int32_t)x, (int32_t)y, 0};
    plane.imageExtent = (VkExtent3D){width, height, 1};
    bool ok = upload_plane(gpu, image, plane, packed, data, stride, error);
    record->next_part = record->in_batch ? 1 : 0;
    return ok;
}

bool cd_image_generate_mips(cd_gpu *gpu, cd_image image, cd_error *error) {
    cd_image_record *record = cd_image_find(gpu, image, error);
    /* A padded image needs its borders even with one mip. */
    if (!record || (record->desc.mips == 1 && !(record->desc.usage & CD_USAGE_PADDED)))
        return record != NULL;
    if (cd_format_is_compressed(record->desc.format))
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "the mips of %s cannot be generated; give them to cd_image_upload",
                       cd_format_get_name(record->desc.format));
    const VkFormatFeatureFlags blits = VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT;
    if ((gpu->format_features[record->desc.format] & blits) != blits)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "the device cannot generate mips of %s",
                       cd_format_get_name(record->desc.format));
    if (!cd_uploads_add_image(gpu, image, error))
        return false;
    record->needs_mips = true;
    return true;
}

void cd_uploads_destroy(cd_gpu *gpu) {
    cd_uploads *uploads = &gpu->uploads;
    for (int i = 0; i < CD_STAGING_COUNT; i++) {
        cd_buffer_destroy(gpu, uploads->staging[i].buffer);
        vkDestroyCommandPool(gpu->device, uploads->staging[i].on_main.pool, NULL);
        vkDestroyCommandPool(gpu->device, uploads->staging[i].on_transfer.pool, NULL);
    }
    free(uploads->buffers.items);
    free(uploads->images.items);
    free(uploads->image_copies.items);
}
