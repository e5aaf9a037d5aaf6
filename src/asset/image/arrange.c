/* Brings an image from the order of its file to top row first, RGBA and straight alpha. */
#include "asset/image/codecs.h"

#include <string.h>

/* Blocks give grey for BC4, and 0 or 1 for a channel that they lack. Any alpha can be ignored. */
static bool suits_blocks(cd_compression compression, const char *swizzle) {
    static const char *const ordinary[] = {"rgba", "rgb1"};
    for (size_t i = 0; i < CD_COUNT_OF(ordinary); i++)
        if (memcmp(swizzle, ordinary[i], 4) == 0)
            return true;
    return compression == CD_BC4 ? memcmp(swizzle, "rrr1", 4) == 0 || memcmp(swizzle, "r001", 4) == 0
                                 : compression == CD_BC5 && memcmp(swizzle, "rg01", 4) == 0;
}

static void swizzle_channels(cd_pixels *pixels, const char *swizzle) {
    static const char names[] = "rgba01";
    static const uint16_t white = UINT16_MAX;
    static const float one = 1;
    size_t size = (size_t)1 << pixels->type, sources[4];
    for (size_t c = 0; c < 4; c++) {
        const char *name = memchr(names, swizzle[c], sizeof names - 1);
        sources[c] = name ? (size_t)(name - names) : c;
    }
    uint8_t values[6 * sizeof one] = {0}, *data = pixels->data;
    memcpy(values + 5 * size, pixels->type == CD_PIXEL_FLOAT ? (const void *)&one : &white, size);
    for (uint8_t *texel = data; texel < data + cd_pixels_get_size(pixels); texel += 4 * size) {
        memcpy(values, texel, 4 * size);
        for (size_t c = 0; c < 4; c++)
            memcpy(texel + c * size, values + sources[c] * size, size);
    }
}

static uint32_t divide(uint32_t color, uint32_t alpha, uint32_t white) {
    return alpha == 0 ? color : color >= alpha ? white : (color * white + alpha / 2) / alpha;
}

static void divide_by_alpha(cd_pixels *pixels) {
    uint8_t *bytes = pixels->data;
    uint16_t *words = pixels->data;
    float *floats = pixels->data;
    for (size_t alpha = 3; alpha < 4 * (size_t)pixels->width * pixels->height; alpha += 4) {
        for (size_t i = alpha - 3; i < alpha; i++) {
            if (pixels->type == CD_PIXEL_UINT8)
                bytes[i] = (uint8_t)divide(bytes[i], bytes[alpha], UINT8_MAX);
            else if (pixels->type == CD_PIXEL_UINT16)
                words[i] = (uint16_t)divide(words[i], words[alpha], UINT16_MAX);
            else if (floats[alpha] > 0)
                floats[i] = cd_texel_make_finite(floats[i] / floats[alpha]);
        }
    }
}

static cd_pixels *turn(const cd_pixels *from, cd_arrangement how, cd_error *error) {
    size_t width = from->width, height = from->height, size = 4u << from->type;
    cd_pixels *to = how.transposes ? cd_pixels_create(from->height, from->width, from->type, error)
                                   : cd_pixels_create(from->width, from->height, from->type, error);
    for (size_t y = 0; to && y < height; y++) {
        for (size_t x = 0; x < width; x++) {
            size_t column = how.flips_x ? width - 1 - x : x, row = how.flips_y ? height - 1 - y : y;
            memcpy((char *)to->data + size * (how.transposes ? column * height + row : row * width + column),
                   (const char *)from->data + size * (y * width + x), size);
        }
    }
    return to;
}

cd_pixels *cd_pixels_arrange(cd_pixels *stored, cd_arrangement how, cd_error *error) {
    const char *swizzle = how.swizzle ? how.swizzle : "rgba";
    bool turns = how.flips_x || how.flips_y || how.transposes;
    if (!stored)
        return NULL;
    if (stored->compression && !turns && !how.is_premultiplied && suits_blocks(stored->compression, swizzle)) {
        stored->is_opaque |= swizzle[3] == '1';
        return stored;
    }
    cd_pixels *pixels = cd_pixels_decompress(stored, NULL, error);
    cd_shared_release(stored);
    if (pixels && memcmp(swizzle, "rgba", 4) != 0)
        swizzle_channels(pixels, swizzle);
    if (pixels && how.is_premultiplied)
        divide_by_alpha(pixels);
    if (!pixels || !turns)
        return pixels;
    cd_pixels *turned = turn(pixels, how, error);
    cd_shared_release(pixels);
    return turned;
}
