/* A texture's image on the device. Blocks stay compressed, and the mips that its file stores are used. */
#include "render/assets/assets.h"

#include "base/error.h"
#include "base/srgb.h"
#include "gpu/padding.h"
#include "gpu/swizzle.h"

#include <math.h>
#include <stdlib.h>

uint32_t cd_gpu_assets_get_max_size(const cd_gpu_assets *assets) {
    return CD_MIN(assets->backend->device->max_image_size, UINT16_MAX); /* a map's record has 16 bits for each side */
}

const cd_pixels *cd_gpu_assets_fit_image(const cd_gpu_assets *assets, const cd_pixels *pixels, bool srgb,
                                         cd_error *error) {
    return cd_pixels_fit(pixels, cd_gpu_assets_get_max_size(assets), srgb, assets->backend->jobs,
                         &assets->backend->logger, error);
}

/* BC4 and BC5 have no sRGB form, and a block cannot be split for a padded image's border. */
static bool keeps_blocks(const cd_gpu_assets *assets, const cd_pixels *pixels, cd_texture_form form) {
    return pixels->compression && assets->backend->device->has_bc && !form.padded &&
           !(form.srgb && (pixels->compression == CD_BC4 || pixels->compression == CD_BC5)) &&
           cd_mip_size(CD_MAX(pixels->width, pixels->height), form.dropped) <= cd_gpu_assets_get_max_size(assets);
}

cd_image_desc cd_texture_image_describe(const cd_gpu_assets *assets, const cd_pixels *pixels, cd_texture_form form) {
    static const cd_format of_texels[][2] = {
        [CD_PIXEL_UINT8] = {CD_FORMAT_RGBA8, CD_FORMAT_RGBA8_SRGB},
        [CD_PIXEL_UINT16] = {CD_FORMAT_RGBA16, CD_FORMAT_RGBA16},
        [CD_PIXEL_FLOAT] = {CD_FORMAT_RGBA32F, CD_FORMAT_RGBA32F},
    };
    static const cd_format of_blocks[][2] = {
        [CD_BC1] = {CD_FORMAT_BC1, CD_FORMAT_BC1_SRGB},
        [CD_BC2] = {CD_FORMAT_BC2, CD_FORMAT_BC2_SRGB},
        [CD_BC3] = {CD_FORMAT_BC3, CD_FORMAT_BC3_SRGB},
        [CD_BC4] = {CD_FORMAT_BC4},
        [CD_BC5] = {CD_FORMAT_BC5},
        [CD_BC6H] = {CD_FORMAT_BC6H, CD_FORMAT_BC6H},
        [CD_BC6H_SIGNED] = {CD_FORMAT_BC6H_SIGNED, CD_FORMAT_BC6H_SIGNED},
        [CD_BC7] = {CD_FORMAT_BC7, CD_FORMAT_BC7_SRGB},
    };
    uint32_t side = cd_gpu_assets_get_max_size(assets);
    cd_image_desc desc = {
        .label = "texture",
        .format = of_texels[pixels->type][form.srgb],
        .width = CD_MIN(cd_mip_size(pixels->width, form.dropped), side),
        .height = CD_MIN(cd_mip_size(pixels->height, form.dropped), side),
        .usage = CD_USAGE_SAMPLED | (form.padded ? CD_USAGE_PADDED : 0),
    };
    desc.mips = cd_get_bit_width(desc.width | desc.height);
    if (keeps_blocks(assets, pixels, form)) {
        desc.format = of_blocks[pixels->compression][form.srgb];
        desc.usage |= (pixels->compression == CD_BC4 ? CD_USAGE_GREY : 0) | (pixels->is_opaque ? CD_USAGE_OPAQUE : 0);
    }
    return desc;
}

uint64_t cd_texture_image_measure(const cd_gpu_assets *assets, const cd_pixels *pixels, cd_texture_form form) {
    cd_image_desc desc = cd_texture_image_describe(assets, pixels, form);
    uint32_t width = form.padded ? cd_padding_get_side(desc.width, desc.height) : desc.width;
    uint32_t height = form.padded ? cd_padding_get_side(desc.height, desc.width) : desc.height;
    uint64_t blocks = 0, side = cd_format_get_block_side(desc.format);
    for (uint32_t mip = 0; mip < desc.mips; mip++)
        blocks += cd_divide_up(cd_mip_size(width, mip), side) * cd_divide_up(cd_mip_size(height, mip), side);
    return blocks * cd_format_get_size(desc.format);
}

/* No device decodes sRGB of 16 bits. */
static uint16_t *linearize(const cd_pixels *pixels) {
    size_t count = (size_t)pixels->width * pixels->height * 4;
    uint16_t *linear = malloc((count + 65536) * sizeof *linear);
    if (!linear)
        return NULL;
    uint16_t *table = linear + count;
    for (int i = 0; i < 65536; i++)
        table[i] = (uint16_t)lroundf(65535 * cd_srgb_decode((float)i / 65535));
    const uint16_t *encoded = pixels->data;
    for (size_t i = 0; i < count; i++)
        linear[i] = i % 4 == 3 ? encoded[i] : table[encoded[i]];
    return linear;
}

static bool upload(const cd_backend *backend, cd_image image, uint32_t mip, const cd_pixels *level,
                   cd_compression compression, bool srgb, cd_error *error) {
    cd_pixels *stored = compression ? cd_pixels_compress(level, compression, backend->jobs, error)
                                    : cd_pixels_decompress(level, backend->jobs, error);
    if (!stored)
        return false;
    bool converts = srgb && stored->type == CD_PIXEL_UINT16;
    uint16_t *linear = converts ? linearize(stored) : NULL;
    bool ok = (linear || !converts || cd_fail_memory(error)) &&
              cd_image_upload(backend->gpu, image, (cd_image_range){mip, 1}, converts ? linear : stored->data,
                              cd_pixels_get_size(stored), error);
    free(linear);
    cd_shared_release(stored);
    return ok;
}

/* Exchanges a reference for one to the mip that is `steps` further down, which is made if the file lacks it. */
static const cd_pixels *descend(const cd_pixels *level, uint32_t steps, bool srgb, cd_jobs *jobs, cd_error *error) {
    const cd_pixels *stored = level;
    for (; steps > 0 && stored->next_mip; steps--)
        stored = stored->next_mip;
    const cd_pixels *lower = steps == 0 ? cd_shared_retain(stored)
                                        : cd_pixels_shrink(stored, cd_mip_size(stored->width, steps),
                                                           cd_mip_size(stored->height, steps), srgb, jobs, error);
    cd_shared_release(level);
    return lower;
}

cd_image cd_texture_image_create(const cd_gpu_assets *assets, const cd_pixels *pixels, cd_texture_form form,
                                 cd_error *error) {
    const cd_backend *backend = assets->backend;
    cd_image_desc desc = cd_texture_image_describe(assets, pixels, form);
    cd_compression compression = keeps_blocks(assets, pixels, form) ? pixels->compression : CD_UNCOMPRESSED;
    const cd_pixels *top = descend(cd_shared_retain(pixels), form.dropped, form.srgb, backend->jobs, error);
    const cd_pixels *level = top ? cd_gpu_assets_fit_image(assets, top, form.srgb, error) : NULL;
    cd_shared_release(top);
    cd_image image = level ? cd_image_create(backend->gpu, &desc, error) : (cd_image){0};
    bool ok = image.id && upload(backend, image, 0, level, compression, form.srgb, error);
    bool device_makes_mips = ok && !compression && !level->next_mip;
    if (device_makes_mips)
        ok = cd_image_generate_mips(backend->gpu, image, error);
    for (uint32_t mip = 1; ok && !device_makes_mips && mip < desc.mips; mip++) {
        level = descend(level, 1, form.srgb, backend->jobs, error);
        ok = level && upload(backend, image, mip, level, compression, form.srgb, error);
    }
    cd_shared_release(level);
    if (ok)
        return image;
    cd_image_destroy(backend->gpu, image);
    return (cd_image){0};
}
