/* Images. */
#include "gpu/internal.h"

#include <inttypes.h>
#include <stdlib.h>

#define ALL_USAGES                                                                                                     \
    (CD_USAGE_SAMPLED | CD_USAGE_STORAGE | CD_USAGE_ATTACHMENT | CD_USAGE_HOST_READ | CD_USAGE_PADDED |                \
     CD_USAGE_GREY | CD_USAGE_OPAQUE)

cd_image_record *cd_image_find(const cd_gpu *gpu, cd_image image, cd_error *error) {
    cd_image_record *record = gpu ? cd_pool_get(&gpu->images, image.id) : NULL;
    if (!gpu)
        cd_error_set(error, CD_ERROR_ARGUMENT, "the device is NULL");
    else if (!record)
        cd_error_set(error, CD_ERROR_STALE_HANDLE, "the image's handle is zero or stale, or of another device");
    return record;
}

static bool check_limits(const cd_gpu *gpu, const cd_image_desc *desc, cd_error *error) {
    const VkPhysicalDeviceLimits *limits = &gpu->properties.core.properties.limits;
    uint32_t side = desc->kind == CD_IMAGE_3D     ? limits->maxImageDimension3D
                    : desc->kind == CD_IMAGE_CUBE ? limits->maxImageDimensionCube
                                                  : limits->maxImageDimension2D;
    uint32_t layers = desc->kind == CD_IMAGE_3D ? side : limits->maxImageArrayLayers;
    if (desc->width > side || desc->height > side || desc->layers > layers)
        return cd_fail(error, CD_ERROR_LIMIT, "%ux%ux%u is more than the device's limit of %ux%ux%u", desc->width,
                       desc->height, desc->layers, side, side, layers);
    uint64_t bytes = cd_image_get_bytes(desc, (cd_image_range){0, desc->mips, 0, cd_image_layer_count(desc)});
    return cd_memory_check_size(gpu, bytes, error);
}

bool cd_image_desc_resolve(const cd_gpu *gpu, cd_image_desc *desc, cd_error *error) {
    if ((uint32_t)desc->kind > CD_IMAGE_3D || !cd_format_get_size(desc->format) || (desc->usage & ~ALL_USAGES))
        return cd_fail(error, CD_ERROR_ARGUMENT, "its kind, format or usage is unknown");
    if (desc->width == 0 || desc->height == 0)
        return cd_fail(error, CD_ERROR_ARGUMENT, "it needs a width and a height");
    if (desc->layers == 0)
        desc->layers = desc->kind == CD_IMAGE_CUBE ? 6 : 1;
    if (desc->kind == CD_IMAGE_CUBE && (desc->layers != 6 || desc->width != desc->height))
        return cd_fail(error, CD_ERROR_ARGUMENT, "a cube has six square layers");
    if (desc->kind == CD_IMAGE_2D && desc->layers != 1)
        return cd_fail(error, CD_ERROR_ARGUMENT, "a 2D image has one layer; use CD_IMAGE_2D_ARRAY for more");
    if (desc->kind == CD_IMAGE_3D && (desc->format == CD_FORMAT_DEPTH32F || (desc->usage & CD_USAGE_ATTACHMENT)))
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "a 3D image can neither hold depth nor be an attachment");
    if (desc->kind == CD_IMAGE_3D && cd_format_is_compressed(desc->format))
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "a 3D image cannot be compressed");
    uint32_t all_mips = cd_get_bit_width(desc->width | desc->height | (desc->kind == CD_IMAGE_3D ? desc->layers : 1));
    desc->mips = desc->mips == CD_ALL_MIPS ? all_mips : CD_MAX(desc->mips, 1);
    if (desc->mips > all_mips)
        return cd_fail(error, CD_ERROR_ARGUMENT, "its size allows %u mips, not %u", all_mips, desc->mips);
    if (desc->usage == 0)
        desc->usage = CD_USAGE_SAMPLED;
    return !gpu || check_limits(gpu, desc, error);
}

bool cd_image_range_resolve(const cd_image_desc *desc, cd_image_range *range, cd_error *error) {
    uint32_t layers = cd_image_layer_count(desc);
    if (range->mip >= desc->mips || range->mip_count > desc->mips - range->mip || range->layer >= layers ||
        range->layer_count > layers - range->layer)
        return cd_fail(error, CD_ERROR_ARGUMENT,
                       "image \"%s\": the range from mip %u and layer %u does not fit its %u mips and %u layers",
                       desc->label, range->mip, range->layer, desc->mips, layers);
    if (range->mip_count == 0)
        range->mip_count = desc->mips - range->mip;
    if (range->layer_count == 0)
        range->layer_count = layers - range->layer;
    return true;
}

VkExtent3D cd_image_get_extent(const cd_image_desc *desc, uint32_t mip) {
    return (VkExtent3D){cd_mip_size(desc->width, mip), cd_mip_size(desc->height, mip),
                        desc->kind == CD_IMAGE_3D ? cd_mip_size(desc->layers, mip) : 1};
}

uint64_t cd_image_get_bytes(const cd_image_desc *desc, cd_image_range range) {
    uint64_t blocks = 0;
    for (uint32_t mip = range.mip; mip < range.mip + range.mip_count; mip++) {
        VkExtent3D extent = cd_image_get_extent(desc, mip);
        blocks += cd_format_count_blocks(desc->format, extent.width) *
                  cd_format_count_blocks(desc->format, extent.height) * extent.depth * range.layer_count;
    }
    return blocks * cd_format_get_size(desc->format);
}

VkBufferImageCopy cd_image_make_copy(const cd_image_desc *desc, cd_image_range range, uint64_t buffer_offset) {
    return (VkBufferImageCopy){
        .bufferOffset = buffer_offset,
        .imageSubresource = {cd_format_get_aspect(desc->format), range.mip, range.layer, range.layer_count},
        .imageExtent = cd_image_get_extent(desc, range.mip),
    };
}

VkImageSubresourceRange cd_image_range_to_vulkan(const cd_image_desc *desc, cd_image_range range) {
    return (VkImageSubresourceRange){cd_format_get_aspect(desc->format), range.mip, range.mip_count, range.layer,
                                     range.layer_count};
}

cd_image_record *cd_image_find_range(const cd_gpu *gpu, cd_image image, cd_image_range *range, const void *data,
                                     uint64_t size, cd_error *error) {
    cd_image_record *record = cd_image_find(gpu, image, error);
    if (!record || !cd_image_range_resolve(&record->desc, range, error))
        return NULL;
    uint64_t bytes = cd_image_get_bytes(&record->desc, *range);
    if (data && size == bytes)
        return record;
    cd_error_set(error, CD_ERROR_ARGUMENT, "image \"%s\": the range has %" PRIu64 " bytes, but %" PRIu64 " are given",
                 record->label, bytes, data ? size : 0);
    return NULL;
}

static bool describe(const cd_gpu *gpu, const cd_image_desc *desc, VkImageCreateInfo *info, cd_error *error) {
    if (cd_format_is_compressed(desc->format) && !gpu->info.has_bc)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "the device has no compressed formats such as %s",
                       cd_format_get_name(desc->format));
    bool depth = desc->format == CD_FORMAT_DEPTH32F;
    const struct {
        cd_usage usage;
        VkImageUsageFlags flag;
        VkFormatFeatureFlags feature;
        const char *name;
    } usages[] = {
        {CD_USAGE_SAMPLED, VK_IMAGE_USAGE_SAMPLED_BIT, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, "sampling"},
        {CD_USAGE_STORAGE, VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT, "storage"},
        {CD_USAGE_ATTACHMENT, depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
         VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT, "attachments"},
    };
    *info = (VkImageCreateInfo){
        VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = desc->kind == CD_IMAGE_CUBE ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
        .imageType = desc->kind == CD_IMAGE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
        .format = cd_format_to_vulkan(desc->format),
        .extent = cd_padding_get_extent(desc, 0),
        .mipLevels = desc->mips,
        .arrayLayers = cd_image_layer_count(desc),
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .sharingMode = gpu->family_count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = gpu->family_count,
        .pQueueFamilyIndices = gpu->families,
    };
    for (size_t i = 0; i < CD_COUNT_OF(usages); i++) {
        if (!(desc->usage & usages[i].usage))
            continue;
        if (!(gpu->format_features[desc->format] & usages[i].feature))
            return cd_fail(error, CD_ERROR_UNSUPPORTED, "the device cannot use %s for %s",
                           cd_format_get_name(desc->format), usages[i].name);
        info->usage |= usages[i].flag;
    }
    return true;
}

bool cd_image_measure(const cd_gpu *gpu, const cd_image_desc *desc, cd_footprint *footprint, cd_error *error) {
    VkImageCreateInfo info;
    if (!describe(gpu, desc, &info, error))
        return false;
    VkDeviceImageMemoryRequirements query = {VK_STRUCTURE_TYPE_DEVICE_IMAGE_MEMORY_REQUIREMENTS, NULL, &info};
    VkMemoryRequirements2 needs = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    vkGetDeviceImageMemoryRequirements(gpu->device, &query, &needs);
    return cd_memory_get_footprint(gpu, needs.memoryRequirements, footprint, error);
}

static bool make_image(cd_gpu *gpu, cd_image_record *record, VmaAllocation memory, uint64_t offset, cd_error *error) {
    VkImageCreateInfo info;
    if (!cd_image_desc_resolve(gpu, &record->desc, error) || !describe(gpu, &record->desc, &info, error) ||
        !cd_vulkan_allocate(gpu, vkCreateImage(gpu->device, &info, NULL, &record->handle), "make it", error))
        return false;
    if (!memory) {
        VkMemoryRequirements needs;
        vkGetImageMemoryRequirements(gpu->device, record->handle, &needs);
        if (!cd_memory_allocate(gpu, needs, CD_MEMORY_DEVICE, &record->allocation, NULL, error))
            return false;
        memory = record->allocation.handle;
    }
    cd_gpu_name_object(gpu, VK_OBJECT_TYPE_IMAGE, record->handle, record->label);
    if (!cd_vulkan_check(gpu, vmaBindImageMemory2(gpu->allocator, memory, offset, record->handle, NULL),
                         "bind its memory", error))
        return false;
    if (!(record->desc.usage & CD_USAGE_SAMPLED))
        return true;
    const cd_image_view *view = cd_image_add_view(gpu, record, (cd_image_range){0}, CD_USAGE_SAMPLED, error);
    record->index = view ? view->index : CD_NO_INDEX;
    return view != NULL;
}

static cd_image_record begin_record(const cd_gpu *gpu, char *label, cd_image_desc desc, bool placed) {
    desc.label = label;
    desc.data = NULL;
    return (cd_image_record){
        .label = label,
        .desc = desc,
        .all_mips = desc.mips == CD_ALL_MIPS,
        .placed = placed,
        .index = CD_NO_INDEX,
        .created_at = gpu->timelines[CD_QUEUE_MAIN].submitted,
        .needs_layout = !placed,
    };
}

static void release(cd_gpu *gpu, cd_image_record *record) {
    cd_image_release_views(gpu, record);
    cd_garbage_add(gpu, (cd_garbage){CD_GARBAGE_IMAGE, record->handle});
    cd_memory_release(gpu, record->allocation);
    free(record->pending);
}

static bool fill(cd_gpu *gpu, cd_image image, const cd_image_desc *desc, const void *data, cd_error *error) {
    if (!data)
        return cd_uploads_add_image(gpu, image, error);
    uint64_t size = cd_image_get_bytes(desc, (cd_image_range){0, 1, 0, cd_image_layer_count(desc)});
    return cd_image_upload(gpu, image, (cd_image_range){.mip_count = 1}, data, size, error) &&
           cd_image_generate_mips(gpu, image, error);
}

cd_image cd_image_place(cd_gpu *gpu, const cd_image_desc *desc, cd_block block, uint64_t offset, cd_error *error) {
    cd_image image = {0};
    cd_image_record *record = cd_record_add(&gpu->images, desc->label, &image.id, error);
    if (record) {
        *record = begin_record(gpu, record->label, *desc, block.id != 0);
        if (make_image(gpu, record, cd_block_get_memory(gpu, block), offset, error) &&
            (record->placed || fill(gpu, image, &record->desc, desc->data, error)))
            return image;
    }
    cd_error_prefix(error, "image \"%s\"", cd_label_or_default(desc->label));
    cd_image_destroy(gpu, image);
    return (cd_image){0};
}

cd_image cd_image_create(cd_gpu *gpu, const cd_image_desc *desc, cd_error *error) {
    if (gpu && desc)
        return cd_image_place(gpu, desc, (cd_block){0}, 0, error);
    cd_error_set(error, CD_ERROR_ARGUMENT, "an image needs a device and a description");
    return (cd_image){0};
}

void cd_image_destroy(cd_gpu *gpu, cd_image image) {
    cd_image_record *record = gpu ? cd_image_find(gpu, image, NULL) : NULL;
    if (!record)
        return;
    release(gpu, record);
    cd_record_remove(&gpu->images, image.id);
}

bool cd_image_resize(cd_gpu *gpu, cd_image image, uint32_t width, uint32_t height, cd_error *error) {
    cd_image_record *record = cd_image_find(gpu, image, error);
    if (!record || (record->desc.width == width && record->desc.height == height))
        return record != NULL;
    if (record->placed)
        return cd_fail(error, CD_ERROR_ARGUMENT, "image \"%s\": it is transient, and cannot be resized", record->label);
    cd_image_desc desc = record->desc;
    desc.width = width;
    desc.height = height;
    desc.mips = record->all_mips ? CD_ALL_MIPS : desc.mips;
    cd_image_record spare = begin_record(gpu, record->label, desc, false);
    /* Copies in the open batch are for the old size. */
    bool ok = (!record->in_batch || cd_uploads_flush(gpu, NULL, error)) && make_image(gpu, &spare, NULL, 0, error) &&
              cd_uploads_add_image(gpu, image, error);
    if (ok) {
        cd_image_record old = *record;
        *record = spare;
        record->in_batch = true;
        spare = old;
    } else {
        cd_error_prefix(error, "image \"%s\"", record->label);
    }
    release(gpu, &spare);
    return ok;
}

bool cd_image_get_desc(const cd_gpu *gpu, cd_image image, cd_image_desc *desc, cd_error *error) {
    if (!cd_given(error, desc))
        return false;
    const cd_image_record *record = cd_image_find(gpu, image, error);
    if (record)
        *desc = record->desc;
    return record != NULL;
}

cd_pending *cd_image_get_pending(cd_gpu *gpu, cd_image image, cd_error *error) {
    cd_image_record *record = cd_image_find(gpu, image, error);
    if (!record)
        return NULL;
    if (!record->pending)
        record->pending = calloc((size_t)record->desc.mips * cd_image_layer_count(&record->desc), sizeof(cd_pending));
    if (!record->pending)
        cd_error_memory(error);
    return record->pending;
}
