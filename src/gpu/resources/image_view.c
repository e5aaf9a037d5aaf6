/* Views of images, and their places in the bindless table. */
#include "gpu/internal.h"

#include <stdlib.h>
#include <string.h>

static bool describe_view(const cd_image_desc *desc, cd_image_range range, cd_usage usage, cd_image_view *view,
                          cd_error *error) {
    bool flat = desc->kind == CD_IMAGE_2D || range.layer_count == 1;
    if (!cd_image_range_resolve(desc, &range, error))
        return false;
    if (usage != CD_USAGE_SAMPLED)
        range.mip_count = 1;
    bool cube = desc->kind == CD_IMAGE_CUBE && range.layer_count == 6 && usage == CD_USAGE_SAMPLED;
    VkImageViewType type = desc->kind == CD_IMAGE_3D ? VK_IMAGE_VIEW_TYPE_3D
                           : flat                    ? VK_IMAGE_VIEW_TYPE_2D
                           : cube                    ? VK_IMAGE_VIEW_TYPE_CUBE
                                                     : VK_IMAGE_VIEW_TYPE_2D_ARRAY;
    *view = (cd_image_view){range, usage, type, .index = CD_NO_INDEX};
    return true;
}

const cd_image_view *cd_image_find_view(const cd_image_record *image, cd_image_range range, cd_usage usage) {
    cd_image_view wanted;
    if (!describe_view(&image->desc, range, usage, &wanted, NULL))
        return NULL;
    for (size_t i = 0; i < image->views.count; i++) {
        const cd_image_view *view = &image->views.items[i];
        if (view->usage == usage && view->type == wanted.type &&
            memcmp(&view->range, &wanted.range, sizeof wanted.range) == 0)
            return view;
    }
    return NULL;
}

static cd_binding_index binding_of(cd_usage usage) {
    return usage == CD_USAGE_SAMPLED ? CD_BINDING_TEXTURES : CD_BINDING_STORAGE_IMAGES;
}

const cd_image_view *cd_image_add_view(cd_gpu *gpu, cd_image_record *image, cd_image_range range, cd_usage usage,
                                       cd_error *error) {
    cd_image_view view;
    if (!describe_view(&image->desc, range, usage, &view, error))
        return NULL;
    if (!cd_array_reserve(&image->views, image->views.count + 1)) {
        cd_error_memory(error);
        return NULL;
    }
    VkImageViewCreateInfo info = {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = image->handle,
                                  .viewType = view.type, .format = cd_format_to_vulkan(image->desc.format),
                                  .subresourceRange = cd_image_range_to_vulkan(&image->desc, view.range)};
    if (usage == CD_USAGE_SAMPLED && (image->desc.usage & CD_USAGE_GREY))
        info.components.g = info.components.b = VK_COMPONENT_SWIZZLE_R;
    if (usage == CD_USAGE_SAMPLED && (image->desc.usage & CD_USAGE_OPAQUE))
        info.components.a = VK_COMPONENT_SWIZZLE_ONE;
    if (!cd_vulkan_allocate(gpu, vkCreateImageView(gpu->device, &info, NULL, &view.handle), "make a view", error))
        return NULL;
    if (usage != CD_USAGE_ATTACHMENT) {
        VkDescriptorImageInfo descriptor = {.imageView = view.handle, .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
        view.index = cd_bindless_add(gpu, binding_of(usage), descriptor, error);
        if (view.index == CD_NO_INDEX) {
            vkDestroyImageView(gpu->device, view.handle, NULL);
            return NULL;
        }
    }
    image->views.items[image->views.count] = view;
    return &image->views.items[image->views.count++];
}

bool cd_image_prepare_view(cd_gpu *gpu, cd_image image, cd_image_range range, cd_usage usage, cd_error *error) {
    cd_image_record *record = cd_image_find(gpu, image, error);
    if (record && !(record->desc.usage & usage))
        return cd_fail(error, CD_ERROR_ARGUMENT, "image \"%s\": it was made without CD_USAGE_%s", record->label,
                       usage == CD_USAGE_SAMPLED   ? "SAMPLED"
                       : usage == CD_USAGE_STORAGE ? "STORAGE"
                                                   : "ATTACHMENT");
    return record && (cd_image_find_view(record, range, usage) || cd_image_add_view(gpu, record, range, usage, error));
}

uint32_t cd_image_find_view_index(const cd_gpu *gpu, cd_image image, cd_image_range range, cd_usage usage) {
    const cd_image_record *record = cd_image_find(gpu, image, NULL);
    const cd_image_view *view = record ? cd_image_find_view(record, range, usage) : NULL;
    return view ? view->index : CD_NO_INDEX;
}

uint32_t cd_image_get_view_index(cd_gpu *gpu, cd_image image, cd_image_range range, cd_usage usage, cd_error *error) {
    if (usage != CD_USAGE_SAMPLED && usage != CD_USAGE_STORAGE)
        cd_error_set(error, CD_ERROR_ARGUMENT, "a view is for CD_USAGE_SAMPLED or for CD_USAGE_STORAGE");
    else if (cd_image_prepare_view(gpu, image, range, usage, error))
        return cd_image_find_view_index(gpu, image, range, usage);
    return CD_NO_INDEX;
}

uint32_t cd_image_get_index(const cd_gpu *gpu, cd_image image) {
    const cd_image_record *record = cd_image_find(gpu, image, NULL);
    return record ? record->index : CD_NO_INDEX;
}

void cd_image_release_views(cd_gpu *gpu, cd_image_record *image) {
    for (size_t i = 0; i < image->views.count; i++) {
        const cd_image_view *view = &image->views.items[i];
        if (view->index != CD_NO_INDEX)
            cd_bindless_remove(gpu, binding_of(view->usage), view->index);
        cd_garbage_add(gpu, (cd_garbage){CD_GARBAGE_VIEW, view->handle});
    }
    free(image->views.items);
}
