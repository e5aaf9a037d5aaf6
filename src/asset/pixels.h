/* A decoded image. */
#ifndef CD_ASSET_PIXELS_H
#define CD_ASSET_PIXELS_H

#include "base/memory.h"

#include <candela/jobs.h>

/* Always four channels, with straight alpha. Whether integers are sRGB depends on the map that uses them. */
typedef enum cd_pixel_type {
    CD_PIXEL_UINT8,
    CD_PIXEL_UINT16,
    CD_PIXEL_FLOAT,
} cd_pixel_type;

/* Blocks of 4x4 texels. BC4 is grey, and BC6H decodes to floats. */
typedef enum cd_compression {
    CD_UNCOMPRESSED,
    CD_BC1,
    CD_BC2,
    CD_BC3,
    CD_BC4,
    CD_BC5,
    CD_BC6H,
    CD_BC6H_SIGNED,
    CD_BC7,
} cd_compression;

typedef struct cd_pixels {
    cd_shared shared;
    uint32_t width, height;
    cd_pixel_type type;
    void *data;                       /* tightly packed, top row first; NULL for a render target */
    char *label;                      /* names it in warnings, once it is an asset; or NULL */
    bool is_target;                   /* a camera draws it on the GPU, as CD_PIXEL_UINT8 in sRGB */
    uint64_t id;                      /* unique in the process, and higher for later images */
    struct cd_pixel_history *history; /* the partial updates that led to it, or NULL */
    cd_compression compression;       /* if any, `data` is blocks: read its texels through cd_pixels_decompress */
    bool is_opaque;                   /* the alpha of its blocks is to be taken as 1 */
    struct cd_pixels *next_mip;       /* where its file stores one; it is compressed as this one is */
    struct cd_pixels *next_face;      /* of a cube map, until that has become an environment */
} cd_pixels;

static inline uint32_t cd_compression_get_block_size(cd_compression compression) {
    return compression == CD_BC1 || compression == CD_BC4 ? 8 : 16;
}

static inline uint64_t cd_compression_get_size(cd_compression compression, uint32_t width, uint32_t height) {
    return cd_divide_up(width, 4) * cd_divide_up(height, 4) * cd_compression_get_block_size(compression);
}

/* The bytes of `data`. */
static inline size_t cd_pixels_get_size(const cd_pixels *pixels) {
    return pixels->compression ? cd_compression_get_size(pixels->compression, pixels->width, pixels->height)
                               : (size_t)pixels->width * pixels->height * (4u << pixels->type);
}

/* Each gives the image with a new reference if it is already so, and otherwise a copy without mips. */
cd_pixels *cd_pixels_decompress(const cd_pixels *pixels, cd_jobs *jobs, cd_error *error);
cd_pixels *cd_pixels_compress(const cd_pixels *pixels, cd_compression compression, cd_jobs *jobs, cd_error *error);
/* Whether any texel's alpha is below 1. */
bool cd_pixels_have_alpha(const cd_pixels *pixels);

/* A smaller copy, which is not compressed. With `srgb`, integer colours are averaged in linear light. */
cd_pixels *cd_pixels_shrink(const cd_pixels *pixels, uint32_t width, uint32_t height, bool srgb, cd_jobs *jobs,
                            cd_error *error);
/* Gives the image with a new reference, or, with a warning, a copy that is scaled down along each axis that is longer
 * than `side`. */
const cd_pixels *cd_pixels_fit(const cd_pixels *pixels, uint32_t side, bool srgb, cd_jobs *jobs,
                               const cd_logger *logger, cd_error *error);

/* A rectangle is x, y, width and height in texels. */

/* A new image, which is `before` but for a rectangle that lies within it. `before` stays as it is. */
cd_pixels *cd_pixels_update_region(const cd_pixels *before, const uint32_t rectangle[4], const void *texels,
                                   size_t row_bytes, cd_error *error);
/* Whether `now` came from `before` by partial updates. If so, all of them lie within `rectangle`. */
bool cd_pixels_find_change(const cd_pixels *now, const cd_pixels *before, uint32_t rectangle[4]);
/* Releases a result of cd_pixels_update_region that never took the place of its `before`. */
void cd_pixels_abandon_update(cd_pixels *pixels);

#endif
