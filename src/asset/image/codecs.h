/* Decodes image formats. An error gives only the cause, and the caller adds the file's name. */
#ifndef CD_ASSET_IMAGE_CODECS_H
#define CD_ASSET_IMAGE_CODECS_H

#include "asset/pixels.h"
#include "base/error.h"
#include "base/half.h"

#define CD_PIXELS_MAX_SIDE 1000000u    /* libpng's own limit */
#define CD_PIXELS_MAX_COUNT (1u << 29) /* 32768 x 16384 */

bool cd_pixels_check_size(uint32_t width, uint32_t height, cd_error *error);
/* Creates an image whose texels are uninitialised. */
cd_pixels *cd_pixels_create(uint32_t width, uint32_t height, cd_pixel_type type, cd_error *error);
cd_pixels *cd_pixels_create_compressed(uint32_t width, uint32_t height, cd_compression compression, cd_error *error);
/* The same, with no memory for its texels. */
cd_pixels *cd_pixels_create_empty(uint32_t width, uint32_t height, cd_pixel_type type, cd_error *error);
/* Frees the history of an image that is being freed. It may take the image's `data`, for a later update to reuse. */
void cd_pixels_end_history(cd_pixels *pixels);

/* The first bytes choose the format. A cube map is refused. */
cd_pixels *cd_pixels_decode(const uint8_t *data, size_t size, cd_error *error);
cd_pixels *cd_png_decode(const uint8_t *data, size_t size, cd_error *error);
cd_pixels *cd_jpeg_decode(const uint8_t *data, size_t size, cd_error *error);
cd_pixels *cd_hdr_decode(const uint8_t *data, size_t size, cd_error *error);
cd_pixels *cd_exr_decode(const uint8_t *data, size_t size, cd_error *error);
cd_pixels *cd_webp_decode(const uint8_t *data, size_t size, cd_error *error);
cd_pixels *cd_tiff_decode(const uint8_t *data, size_t size, cd_error *error);
bool cd_avif_is_likely(const uint8_t *data, size_t size);
cd_pixels *cd_avif_decode(const uint8_t *data, size_t size, cd_error *error);
/* These two also give stored mips, or the faces of a cube map. */
cd_pixels *cd_ktx2_decode(const uint8_t *data, size_t size, cd_error *error);
cd_pixels *cd_dds_decode(const uint8_t *data, size_t size, cd_error *error);
cd_pixels *cd_bmp_decode(const uint8_t *data, size_t size, cd_error *error);
/* TGA has no magic number, so a file is decoded as TGA only if its header is plausible. */
bool cd_tga_is_likely(const uint8_t *data, size_t size);
cd_pixels *cd_tga_decode(const uint8_t *data, size_t size, cd_error *error);
/* Makes an 8-bit image opaque where all its alpha is 0, which old formats use as padding. */
void cd_pixels_mend_alpha(cd_pixels *pixels);

/* NaN and negative values become 0. Infinity, which a sun that was too bright for halves becomes, is the largest half.
 */
static inline float cd_texel_make_finite(float value) {
    return value > 0 ? (isinf(value) ? CD_LARGEST_HALF : value) : 0;
}

/* What is to be done to an image as its file stores it, in this order. */
typedef struct cd_arrangement {
    const char *swizzle; /* each channel's source, from "rgba01"; or NULL */
    bool is_premultiplied;
    bool flips_x, flips_y, transposes;
} cd_arrangement;

/* Takes over a new image, which may be NULL. Blocks stay compressed unless they have to change. */
cd_pixels *cd_pixels_arrange(cd_pixels *stored, cd_arrangement how, cd_error *error);

/* Fails where the bytes are no file of any format: nothing at all, or what Git leaves in place of a large file. */
bool cd_check_not_placeholder(const uint8_t *data, size_t size, cd_error *error);

#endif
