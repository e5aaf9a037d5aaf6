/* Textures and environments from arrays in memory. */
#include "asset/image/codecs.h"
#include "asset/store/store.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NO_TARGET_UPDATE "it is a render target, so only a camera can change it"

_Static_assert(CD_TEXEL_UINT16 == (cd_texel_format)CD_PIXEL_UINT16 && CD_TEXEL_FLOAT == (cd_texel_format)CD_PIXEL_FLOAT,
               "one is cast to the other");

size_t cd_texel_get_size(cd_texel_format format) {
    return (size_t)4 << format;
}

static bool check_size(const char *name, uint32_t width, uint32_t height, cd_error *error) {
    return (width > 0 && height > 0 && width <= CD_PIXELS_MAX_SIDE && height <= CD_PIXELS_MAX_SIDE) ||
           cd_fail(error, CD_ERROR_ARGUMENT, "texture \"%s\" is %ux%u, but each side must be from 1 to %u", name, width,
                   height, CD_PIXELS_MAX_SIDE);
}

static bool check_desc(const cd_texture_desc *desc, cd_type type, cd_error *error) {
    const char *name = desc->name ? desc->name : "";
    if (!desc->texels || desc->format > CD_TEXEL_FLOAT)
        return cd_fail(error, CD_ERROR_ARGUMENT, "texture \"%s\" needs texels of a known format", name);
    if (type == CD_TYPE_ENVIRONMENT && desc->format != CD_TEXEL_FLOAT)
        return cd_fail(error, CD_ERROR_ARGUMENT, "environment \"%s\" needs texels that are floats", name);
    if (!check_size(name, desc->width, desc->height, error))
        return false;
    for (size_t i = 0; desc->format == CD_TEXEL_FLOAT && i < (size_t)desc->width * desc->height * 4; i++)
        if (!isfinite(((const float *)desc->texels)[i]))
            return cd_fail(error, CD_ERROR_ARGUMENT, "texture \"%s\": texel %zu is not finite", name, i / 4);
    return true;
}

cd_pixels *cd_texture_content_create(const cd_texture_desc *desc, cd_type type, cd_error *error) {
    if (!check_desc(desc, type, error))
        return NULL;
    cd_pixels *pixels = cd_pixels_create(desc->width, desc->height, (cd_pixel_type)desc->format, error);
    if (pixels)
        memcpy(pixels->data, desc->texels, cd_pixels_get_size(pixels));
    return pixels;
}

cd_texture cd_texture_create(cd_assets *assets, const cd_texture_desc *desc, cd_error *error) {
    if (!cd_given(error, assets) || !cd_given(error, desc))
        return (cd_texture){0};
    const void *content = cd_texture_content_create(desc, CD_TYPE_TEXTURE, error);
    return (cd_texture){cd_asset_create(assets, CD_TYPE_TEXTURE, desc->name, content, error)};
}

bool cd_texture_update(cd_assets *assets, cd_texture texture, const cd_texture_desc *desc, cd_error *error) {
    if (!cd_given(error, assets) || !cd_given(error, desc))
        return false;
    if (cd_texture_get_info(assets, texture).is_target)
        return cd_fail(error, CD_ERROR_ARGUMENT, "texture \"%s\": " NO_TARGET_UPDATE,
                       cd_asset_get_name(assets, texture.id));
    const void *content = cd_texture_content_create(desc, CD_TYPE_TEXTURE, error);
    return cd_asset_update(assets, texture.id, CD_TYPE_TEXTURE, content, error);
}

static bool check_region(const cd_pixels *pixels, const cd_texture_region *region, cd_error *error) {
    static const char *const formats[] = {"8-bit integers", "16-bit integers", "floats"};
    if (pixels->is_target)
        return cd_fail(error, CD_ERROR_ARGUMENT, NO_TARGET_UPDATE);
    if (!region->texels || region->format != (cd_texel_format)pixels->type)
        return cd_fail(error, CD_ERROR_ARGUMENT, "the region needs texels in the texture's own format, %s",
                       formats[pixels->type]);
    if (region->width == 0 || region->height == 0 || (uint64_t)region->x + region->width > pixels->width ||
        (uint64_t)region->y + region->height > pixels->height)
        return cd_fail(error, CD_ERROR_ARGUMENT,
                       "the region of %ux%u at %u,%u is empty, or does not lie within its %ux%u texels", region->width,
                       region->height, region->x, region->y, pixels->width, pixels->height);
    size_t packed = region->width * cd_texel_get_size(region->format);
    if (region->row_bytes < packed)
        return cd_fail(error, CD_ERROR_ARGUMENT, "row_bytes is %zu, but a row of the region takes %zu",
                       region->row_bytes, packed);
    for (size_t row = 0; region->format == CD_TEXEL_FLOAT && row < region->height; row++) {
        for (size_t at = 0; at < packed; at += sizeof(float)) {
            float value;
            memcpy(&value, (const char *)region->texels + row * region->row_bytes + at, sizeof value);
            if (!isfinite(value))
                return cd_fail(error, CD_ERROR_ARGUMENT, "a texel in row %zu of the region is not finite", row);
        }
    }
    return true;
}

static const void *write_region(const void *before, const void *user, cd_error *error) {
    const cd_pixels *pixels = before;
    cd_texture_region region = *(const cd_texture_region *)user;
    if (region.row_bytes == 0)
        region.row_bytes = region.width * cd_texel_get_size((cd_texel_format)pixels->type);
    if (!check_region(pixels, &region, error))
        return NULL;
    const uint32_t rectangle[4] = {region.x, region.y, region.width, region.height};
    cd_pixels *texels = cd_pixels_decompress(pixels, NULL, error);
    cd_pixels *updated =
        texels ? cd_pixels_update_region(texels, rectangle, region.texels, region.row_bytes, error) : NULL;
    cd_shared_release(texels);
    return updated;
}

bool cd_texture_update_region(cd_assets *assets, cd_texture texture, const cd_texture_region *region, cd_error *error) {
    if (!cd_given(error, assets) || !cd_given(error, region))
        return false;
    return cd_asset_edit(assets, texture.id, CD_TYPE_TEXTURE, write_region, region, error);
}

cd_pixels *cd_target_content_create(const cd_target_desc *desc, cd_error *error) {
    cd_pixels *pixels = cd_pixels_create_empty(desc->width, desc->height, CD_PIXEL_UINT8, error);
    if (pixels)
        pixels->is_target = true;
    return pixels;
}

cd_texture cd_texture_create_target(cd_assets *assets, const cd_target_desc *desc, cd_error *error) {
    if (!cd_given(error, assets) || !cd_given(error, desc) ||
        !check_size(desc->name ? desc->name : "", desc->width, desc->height, error))
        return (cd_texture){0};
    return (cd_texture){
        cd_asset_create(assets, CD_TYPE_TEXTURE, desc->name, cd_target_content_create(desc, error), error)};
}

cd_texture_info cd_texture_get_info(cd_assets *assets, cd_texture texture) {
    const cd_pixels *pixels = cd_asset_get_content(assets, texture.id, CD_TYPE_TEXTURE);
    cd_texture_info info = {0};
    if (pixels)
        info = (cd_texture_info){pixels->width, pixels->height, (cd_texel_format)pixels->type, pixels->is_target};
    cd_shared_release(pixels);
    return info;
}

cd_texture_desc *cd_texture_read(cd_assets *assets, cd_texture texture, cd_error *error) {
    if (!cd_given(error, assets) || !cd_asset_retain_as(assets, texture.id, CD_TYPE_TEXTURE, error))
        return NULL;
    const cd_pixels *stored =
        cd_asset_wait(assets, texture.id, error) ? cd_asset_get_content(assets, texture.id, CD_TYPE_TEXTURE) : NULL;
    const cd_pixels *pixels = stored ? cd_pixels_decompress(stored, cd_assets_get_jobs(assets), error) : NULL;
    cd_shared_release(stored);
    cd_texture_desc *desc = pixels && !pixels->is_target ? malloc(sizeof *desc + cd_pixels_get_size(pixels)) : NULL;
    if (desc)
        *desc = (cd_texture_desc){NULL, pixels->width, pixels->height, (cd_texel_format)pixels->type,
                                  memcpy(desc + 1, pixels->data, cd_pixels_get_size(pixels))};
    else if (pixels && pixels->is_target)
        cd_error_set(error, CD_ERROR_ARGUMENT, "a render target lies on the device; use cd_engine_read_target");
    else if (pixels)
        cd_error_memory(error);
    cd_shared_release(pixels);
    cd_asset_release(assets, texture.id);
    return desc;
}

cd_environment cd_environment_create(cd_assets *assets, const cd_texture_desc *desc, cd_error *error) {
    if (!cd_given(error, assets) || !cd_given(error, desc))
        return (cd_environment){0};
    const void *content = cd_texture_content_create(desc, CD_TYPE_ENVIRONMENT, error);
    return (cd_environment){cd_asset_create(assets, CD_TYPE_ENVIRONMENT, desc->name, content, error)};
}

cd_environment cd_environment_create_cube(cd_assets *assets, const cd_texture_desc faces[6], cd_error *error) {
    if (!cd_given(error, assets) || !cd_given(error, faces))
        return (cd_environment){0};
    cd_pixels *images[CD_CUBE_FACES] = {0};
    for (int i = 0; i < CD_CUBE_FACES && (i == 0 || images[i - 1]); i++)
        images[i] = cd_texture_content_create(&faces[i], CD_TYPE_TEXTURE, error);
    const void *content = cd_environment_from_faces(images, cd_assets_get_jobs(assets), error);
    if (!content)
        cd_error_prefix(error, "environment \"%s\"", faces[0].name ? faces[0].name : "");
    return (cd_environment){cd_asset_create(assets, CD_TYPE_ENVIRONMENT, faces[0].name, content, error)};
}
