/* Whole images of blocks. */
#include "asset/bc/bc.h"
#include "asset/image/codecs.h"

#include <string.h>

static const struct {
    void (*decode)(const uint8_t *block, cd_tile *tile);
    void (*encode)(const cd_tile *tile, uint8_t *block);
} codecs[] = {
    [CD_BC1] = {cd_bc1_decode, cd_bc1_encode},
    [CD_BC2] = {cd_bc2_decode, cd_bc2_encode},
    [CD_BC3] = {cd_bc3_decode, cd_bc3_encode},
    [CD_BC4] = {cd_bc4_decode, cd_bc4_encode},
    [CD_BC5] = {cd_bc5_decode, cd_bc5_encode},
    [CD_BC6H] = {cd_bc6h_decode, cd_bc6h_encode},
    [CD_BC6H_SIGNED] = {cd_bc6h_decode_signed, cd_bc6h_encode_signed},
    [CD_BC7] = {cd_bc7_decode, cd_bc7_encode},
};

typedef struct conversion {
    const cd_pixels *blocks, *texels;
} conversion;

static uint8_t *get_block(const cd_pixels *image, size_t left, size_t top) {
    size_t index = top / 4 * cd_divide_up(image->width, 4) + left / 4;
    return (uint8_t *)image->data + index * cd_compression_get_block_size(image->compression);
}

static uint8_t *get_texel(const cd_pixels *image, size_t x, size_t y) {
    return (uint8_t *)image->data + (y * image->width + x) * (4u << image->type);
}

static void decode_rows(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const conversion *work = user;
    size_t width = work->texels->width, height = work->texels->height, size = 4u << work->texels->type;
    for (size_t top = 4 * begin; top < 4 * end; top += 4) {
        for (size_t left = 0; left < width; left += 4) {
            cd_tile tile;
            codecs[work->blocks->compression].decode(get_block(work->blocks, left, top), &tile);
            for (int i = 0; work->blocks->is_opaque && work->texels->type == CD_PIXEL_UINT8 && i < 16; i++)
                tile.bytes[i][3] = UINT8_MAX;
            for (size_t y = top; y < CD_MIN(top + 4, height); y++)
                memcpy(get_texel(work->texels, left, y), (const uint8_t *)&tile + 4 * (y - top) * size,
                       CD_MIN(4, width - left) * size);
        }
    }
}

static void encode_rows(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const conversion *work = user;
    size_t width = work->texels->width, height = work->texels->height, size = 4u << work->texels->type;
    for (size_t top = 4 * begin; top < 4 * end; top += 4) {
        for (size_t left = 0; left < width; left += 4) {
            cd_tile tile;
            for (size_t i = 0; i < 16; i++)
                memcpy((uint8_t *)&tile + i * size,
                       get_texel(work->texels, CD_MIN(left + i % 4, width - 1), CD_MIN(top + i / 4, height - 1)), size);
            codecs[work->blocks->compression].encode(&tile, get_block(work->blocks, left, top));
        }
    }
}

cd_pixels *cd_pixels_decompress(const cd_pixels *pixels, cd_jobs *jobs, cd_error *error) {
    if (!pixels->compression)
        return cd_shared_retain(pixels);
    cd_pixels *texels = cd_pixels_create(pixels->width, pixels->height, pixels->type, error);
    if (texels)
        cd_jobs_loop(jobs, cd_divide_up(pixels->height, 4), 8, decode_rows, &(conversion){pixels, texels});
    return texels;
}

cd_pixels *cd_pixels_compress(const cd_pixels *pixels, cd_compression compression, cd_jobs *jobs, cd_error *error) {
    if (pixels->compression)
        return cd_shared_retain(pixels);
    cd_pixels *blocks = cd_pixels_create_compressed(pixels->width, pixels->height, compression, error);
    if (blocks)
        cd_jobs_loop(jobs, cd_divide_up(pixels->height, 4), 8, encode_rows, &(conversion){blocks, pixels});
    return blocks;
}

static bool blocks_have_alpha(const cd_pixels *pixels) {
    cd_compression kind = pixels->compression;
    if (pixels->is_opaque || (kind >= CD_BC4 && kind != CD_BC7))
        return false;
    for (size_t top = 0; top < pixels->height; top += 4) {
        for (size_t left = 0; left < pixels->width; left += 4) {
            cd_tile tile;
            codecs[kind].decode(get_block(pixels, left, top), &tile);
            for (size_t i = 0; i < 16; i++)
                if (tile.bytes[i][3] < UINT8_MAX && left + i % 4 < pixels->width && top + i / 4 < pixels->height)
                    return true;
        }
    }
    return false;
}

bool cd_pixels_have_alpha(const cd_pixels *pixels) {
    if (pixels->compression)
        return blocks_have_alpha(pixels);
    size_t end = (size_t)pixels->width * pixels->height * 4;
    for (size_t i = 3; i < end; i += 4)
        if (pixels->type == CD_PIXEL_UINT8    ? ((const uint8_t *)pixels->data)[i] < UINT8_MAX
            : pixels->type == CD_PIXEL_UINT16 ? ((const uint16_t *)pixels->data)[i] < UINT16_MAX
                                              : ((const float *)pixels->data)[i] < 1)
            return true;
    return false;
}
