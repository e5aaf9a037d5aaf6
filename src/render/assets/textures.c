/* The images that materials' maps read. */
#include "render/assets/assets.h"

#include "base/error.h"
#include "gpu/padding.h"

#include <math.h>
#include <stdlib.h>

_Static_assert(CD_COUNT_OF(((cd_material_record *)0)->maps) == CD_MAP_COUNT, "a record has room for every map");

#define DEFAULT_ANISOTROPY 8

/* It is transparent black until something is drawn into it. */
static bool create_target_images(cd_gpu *gpu, cd_gpu_texture *target, cd_error *error) {
    void *black = calloc(1, cd_pixels_get_size(target->pixels));
    bool ok = black || cd_fail_memory(error);
    for (int srgb = 0; ok && srgb < 2; srgb++) {
        cd_image_desc desc = {"texture",
                              .format = srgb ? CD_FORMAT_RGBA8_SRGB : CD_FORMAT_RGBA8,
                              .width = target->pixels->width,
                              .height = target->pixels->height,
                              .mips = CD_ALL_MIPS,
                              .data = black};
        target->images[srgb] = cd_image_create(gpu, &desc, error);
        ok = target->images[srgb].id != 0;
    }
    free(black);
    return ok;
}

cd_gpu_texture *cd_gpu_texture_acquire(cd_gpu_assets *assets, const cd_pixels *pixels, cd_error *error) {
    cd_gpu_texture *texture = cd_gpu_assets_find(&assets->textures, (uintptr_t)pixels);
    if (texture) {
        texture->references++;
        return texture;
    }
    texture = malloc(sizeof *texture);
    if (!texture || !cd_lookup_set(&assets->textures, (uintptr_t)pixels, (uintptr_t)texture)) {
        free(texture);
        cd_error_memory(error);
        return NULL;
    }
    *texture = (cd_gpu_texture){1, cd_shared_retain(pixels), .alpha = pixels->is_target ? CD_ON : CD_DEFAULT,
                                .id = ++assets->clock, .is_pinned = pixels->is_target};
    if (!pixels->is_target || create_target_images(assets->backend->gpu, texture, error)) {
        cd_texture_budget_count(assets, texture);
        assets->budget.has_news = true;
        return texture;
    }
    cd_gpu_texture_release(assets, texture);
    return NULL;
}

void cd_gpu_texture_release(cd_gpu_assets *assets, cd_gpu_texture *texture) {
    if (!texture || --texture->references > 0)
        return;
    for (int srgb = 0; srgb < 2; srgb++) {
        cd_image_destroy(assets->backend->gpu, texture->images[srgb]);
        cd_image_destroy(assets->backend->gpu, texture->padded[srgb]);
    }
    cd_texture_budget_count(assets, texture);
    cd_lookup_remove(&assets->textures, (uintptr_t)texture->pixels);
    cd_shared_release(texture->pixels);
    free(texture);
}

/* Whether its images hold its texels as they are: not padded, scaled down or converted. */
static bool is_verbatim(const cd_gpu_assets *assets, const cd_gpu_texture *texture) {
    const cd_pixels *pixels = texture->pixels;
    return !texture->padded[0].id && !texture->padded[1].id && texture->dropped == 0 &&
           CD_MAX(pixels->width, pixels->height) <= cd_gpu_assets_get_max_size(assets) &&
           !(pixels->type == CD_PIXEL_UINT16 && texture->images[true].id);
}

static bool update_part(cd_gpu_assets *assets, cd_gpu_texture *texture, const cd_pixels *pixels,
                        const uint32_t rectangle[4], cd_error *error) {
    if (!cd_lookup_set(&assets->textures, (uintptr_t)pixels, (uintptr_t)texture))
        return cd_fail_memory(error);
    cd_lookup_remove(&assets->textures, (uintptr_t)texture->pixels);
    cd_shared_release(texture->pixels);
    texture->pixels = cd_shared_retain(pixels);
    texture->alpha = CD_DEFAULT;
    cd_gpu *gpu = assets->backend->gpu;
    size_t row = cd_pixels_get_size(pixels) / pixels->height;
    const char *first = (const char *)pixels->data + rectangle[1] * row + rectangle[0] * (row / pixels->width);
    bool ok = true;
    for (int srgb = 0; ok && srgb < 2; srgb++)
        ok = !texture->images[srgb].id ||
             (cd_image_upload_region(gpu, texture->images[srgb], rectangle, first, row, error) &&
              cd_image_generate_mips(gpu, texture->images[srgb], error));
    return ok;
}

cd_gpu_texture *cd_gpu_texture_replace(cd_gpu_assets *assets, cd_gpu_texture *old, const cd_pixels *pixels,
                                       cd_error *error) {
    uint32_t rectangle[4];
    bool in_part = old && old->references == 1 && !cd_gpu_assets_find(&assets->textures, (uintptr_t)pixels) &&
                   is_verbatim(assets, old) && cd_pixels_find_change(pixels, old->pixels, rectangle);
    if (in_part && update_part(assets, old, pixels, rectangle, error))
        return old;
    cd_gpu_texture *texture = in_part ? NULL : cd_gpu_texture_acquire(assets, pixels, error);
    cd_gpu_texture_release(assets, old);
    return texture;
}

static cd_image get_image(cd_gpu_assets *assets, cd_gpu_texture *texture, cd_texture_form form, cd_error *error) {
    cd_image *image = cd_gpu_texture_find_image(texture, form);
    if (!image->id) {
        *image = cd_texture_image_create(assets, texture->pixels, form, error);
        cd_texture_budget_count(assets, texture);
    }
    return *image;
}

/* All the textures of a list of changes are acquired before any gets an image, so they share the budget evenly. */
static bool make_room(cd_gpu_assets *assets, cd_error *error) {
    return !assets->budget.has_news || cd_texture_budget_settle(assets, error);
}

cd_image cd_gpu_texture_get_image(cd_gpu_assets *assets, cd_gpu_texture *texture, bool srgb, cd_error *error) {
    cd_image_desc white = {.label = "white", .width = 1, .height = 1, .data = &(uint32_t){UINT32_MAX}};
    if (!texture && !assets->white.id)
        assets->white = cd_image_create(assets->backend->gpu, &white, error);
    if (!texture)
        return assets->white;
    if (!make_room(assets, error))
        return (cd_image){0};
    texture->is_pinned = true;
    return get_image(assets, texture, (cd_texture_form){srgb, .dropped = texture->dropped}, error);
}

bool cd_gpu_texture_has_alpha(cd_gpu_texture *texture) {
    if (texture->alpha == CD_DEFAULT)
        texture->alpha = cd_pixels_have_alpha(texture->pixels) ? CD_ON : CD_OFF;
    return texture->alpha == CD_ON;
}

void cd_map_record_set_image(cd_map_record *record, const cd_gpu *gpu, cd_image image) {
    cd_image_desc desc = {0};
    cd_image_get_desc(gpu, image, &desc, NULL);
    record->image = cd_image_get_index(gpu, image);
    record->size = desc.width | desc.height << 16;
    record->padded_size = desc.usage & CD_USAGE_PADDED ? cd_padding_pack_size(desc.width, desc.height) : 0;
}

bool cd_gpu_texture_fill_map(cd_gpu_assets *assets, cd_gpu_texture *texture, const cd_material_map *map, cd_map which,
                             cd_map_record *record, cd_error *error) {
    cd_gpu *gpu = assets->backend->gpu;
    bool srgb = which == CD_MAP_BASE_COLOR || which == CD_MAP_EMISSIVE || which == CD_MAP_SPECULAR_COLOR ||
                which == CD_MAP_SHEEN_COLOR || which == CD_MAP_DIFFUSE_TRANSMISSION_COLOR;
    if (!make_room(assets, error))
        return false;
    cd_texture_form form = {srgb, .padded = texture->padded[srgb].id != 0, .dropped = texture->dropped};
    if (!form.padded && !texture->images[srgb].id) {
        cd_image_desc desc = cd_texture_image_describe(assets, texture->pixels, form);
        form.padded = cd_padding_choose(gpu, CD_SIZE_OF_TEXTURE, desc.width, desc.height);
    }
    cd_image image = get_image(assets, texture, form, error);
    if (!image.id)
        return false;

    cd_sampling sampling = map->sampling;
    bool trilinear =
        sampling.magnify == CD_FILTER_LINEAR && sampling.minify == CD_FILTER_LINEAR && sampling.mip == CD_MIP_LINEAR;
    if (sampling.anisotropy == 0 && trilinear)
        sampling.anisotropy = DEFAULT_ANISOTROPY;
    uint32_t taps = sampling.anisotropy > 1 ? CD_MIN(sampling.anisotropy, 16) : 1;
    if (assets->backend->features & CD_FEATURE_CPU) /* see sample_map */
        sampling.anisotropy = 0;
    if (form.padded) { /* read_padded_map wraps, and blends the mips */
        sampling.wrap_u = sampling.wrap_v = CD_WRAP_CLAMP;
        sampling.mip = CD_MIP_NEAREST;
    }
    uint32_t sampler = cd_gpu_get_sampler(gpu, &sampling, error);
    float cosine = cosf(map->rotation), sine = sinf(map->rotation);
    *record = (cd_map_record){
        .u = {cosine * map->scale[0], sine * map->scale[1], map->offset[0]},
        .v = {-sine * map->scale[0], cosine * map->scale[1], map->offset[1]},
        .sampling = sampler << 5 | (taps - 1) << 1 | (map->uv_set != 0),
        .modes = map->sampling.wrap_u | map->sampling.wrap_v << 8 | map->sampling.mip << 16,
    };
    cd_map_record_set_image(record, gpu, image);
    return sampler != CD_NO_INDEX;
}
