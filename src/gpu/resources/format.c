/* Formats and comparisons, from Candela's to Vulkan's. */
#include "gpu/internal.h"

#include <math.h>

static const struct {
    const char *name;
    VkFormat vulkan;
    uint32_t size;
    bool integer;
} formats[CD_FORMAT_COUNT] = {
    [CD_FORMAT_RGBA8] = {"RGBA8", VK_FORMAT_R8G8B8A8_UNORM, 4},
    [CD_FORMAT_RGBA8_SRGB] = {"RGBA8_SRGB", VK_FORMAT_R8G8B8A8_SRGB, 4},
    [CD_FORMAT_RGBA16] = {"RGBA16", VK_FORMAT_R16G16B16A16_UNORM, 8},
    [CD_FORMAT_R8] = {"R8", VK_FORMAT_R8_UNORM, 1},
    [CD_FORMAT_R16F] = {"R16F", VK_FORMAT_R16_SFLOAT, 2},
    [CD_FORMAT_RG16F] = {"RG16F", VK_FORMAT_R16G16_SFLOAT, 4},
    [CD_FORMAT_RGBA16F] = {"RGBA16F", VK_FORMAT_R16G16B16A16_SFLOAT, 8},
    [CD_FORMAT_R32F] = {"R32F", VK_FORMAT_R32_SFLOAT, 4},
    [CD_FORMAT_RG32F] = {"RG32F", VK_FORMAT_R32G32_SFLOAT, 8},
    [CD_FORMAT_RGBA32F] = {"RGBA32F", VK_FORMAT_R32G32B32A32_SFLOAT, 16},
    [CD_FORMAT_R32UI] = {"R32UI", VK_FORMAT_R32_UINT, 4, true},
    [CD_FORMAT_RG32UI] = {"RG32UI", VK_FORMAT_R32G32_UINT, 8, true},
    [CD_FORMAT_RGBA32UI] = {"RGBA32UI", VK_FORMAT_R32G32B32A32_UINT, 16, true},
    [CD_FORMAT_DEPTH32F] = {"DEPTH32F", VK_FORMAT_D32_SFLOAT, 4},
    [CD_FORMAT_BC1] = {"BC1", VK_FORMAT_BC1_RGBA_UNORM_BLOCK, 8},
    [CD_FORMAT_BC1_SRGB] = {"BC1_SRGB", VK_FORMAT_BC1_RGBA_SRGB_BLOCK, 8},
    [CD_FORMAT_BC2] = {"BC2", VK_FORMAT_BC2_UNORM_BLOCK, 16},
    [CD_FORMAT_BC2_SRGB] = {"BC2_SRGB", VK_FORMAT_BC2_SRGB_BLOCK, 16},
    [CD_FORMAT_BC3] = {"BC3", VK_FORMAT_BC3_UNORM_BLOCK, 16},
    [CD_FORMAT_BC3_SRGB] = {"BC3_SRGB", VK_FORMAT_BC3_SRGB_BLOCK, 16},
    [CD_FORMAT_BC4] = {"BC4", VK_FORMAT_BC4_UNORM_BLOCK, 8},
    [CD_FORMAT_BC4_SIGNED] = {"BC4_SIGNED", VK_FORMAT_BC4_SNORM_BLOCK, 8},
    [CD_FORMAT_BC5] = {"BC5", VK_FORMAT_BC5_UNORM_BLOCK, 16},
    [CD_FORMAT_BC5_SIGNED] = {"BC5_SIGNED", VK_FORMAT_BC5_SNORM_BLOCK, 16},
    [CD_FORMAT_BC6H] = {"BC6H", VK_FORMAT_BC6H_UFLOAT_BLOCK, 16},
    [CD_FORMAT_BC6H_SIGNED] = {"BC6H_SIGNED", VK_FORMAT_BC6H_SFLOAT_BLOCK, 16},
    [CD_FORMAT_BC7] = {"BC7", VK_FORMAT_BC7_UNORM_BLOCK, 16},
    [CD_FORMAT_BC7_SRGB] = {"BC7_SRGB", VK_FORMAT_BC7_SRGB_BLOCK, 16},
};

uint32_t cd_format_get_size(cd_format format) {
    return (uint32_t)format < CD_FORMAT_COUNT ? formats[format].size : 0;
}

uint32_t cd_format_get_block_side(cd_format format) {
    return (uint32_t)format >= CD_FORMAT_COUNT ? 0 : cd_format_is_compressed(format) ? 4 : 1;
}

const char *cd_format_get_name(cd_format format) {
    return (uint32_t)format < CD_FORMAT_COUNT ? formats[format].name : NULL;
}

VkFormat cd_format_to_vulkan(cd_format format) {
    return formats[format].vulkan;
}

VkImageAspectFlags cd_format_get_aspect(cd_format format) {
    return format == CD_FORMAT_DEPTH32F ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

VkClearValue cd_format_make_clear_value(cd_format format, const double value[4]) {
    if (format == CD_FORMAT_DEPTH32F)
        return (VkClearValue){.depthStencil.depth = (float)fmin(fmax(value[0], 0), 1)};
    VkClearValue clear;
    for (int i = 0; i < 4; i++) {
        if (formats[format].integer)
            clear.color.uint32[i] = (uint32_t)fmin(fmax(value[i], 0), UINT32_MAX);
        else
            clear.color.float32[i] = (float)value[i];
    }
    return clear;
}

VkCompareOp cd_compare_to_vulkan(cd_compare compare) {
    static const VkCompareOp operations[] = {
        [CD_COMPARE_NONE] = VK_COMPARE_OP_ALWAYS,
        [CD_COMPARE_LESS] = VK_COMPARE_OP_LESS,
        [CD_COMPARE_LESS_OR_EQUAL] = VK_COMPARE_OP_LESS_OR_EQUAL,
        [CD_COMPARE_EQUAL] = VK_COMPARE_OP_EQUAL,
        [CD_COMPARE_GREATER_OR_EQUAL] = VK_COMPARE_OP_GREATER_OR_EQUAL,
        [CD_COMPARE_GREATER] = VK_COMPARE_OP_GREATER,
        [CD_COMPARE_ALWAYS] = VK_COMPARE_OP_ALWAYS,
    };
    return operations[compare];
}
