/* The formats of GPU textures, as KTX2 and DDS files hold them. */
#ifndef CD_ASSET_IMAGE_SURFACE_H
#define CD_ASSET_IMAGE_SURFACE_H

#include "asset/image/codecs.h"

typedef enum cd_coding {
    CD_CODING_INTEGERS,
    CD_CODING_HALVES,
    CD_CODING_FLOATS,
    CD_CODING_R11G11B10,
    CD_CODING_RGB9E5,
    CD_CODING_BLOCKS,
    CD_CODING_SIGNED_BLOCKS, /* of BC4 or BC5 */
} cd_coding;

/* One channel is grey. Any other channel that is missing is 0, but alpha is 1. */
typedef struct cd_surface_format {
    cd_coding coding;
    uint32_t size;     /* the bytes of a texel; 0 for blocks */
    uint32_t channels; /* 0 for a format that is not known */
    cd_compression compression;
    uint64_t masks[4]; /* of integers */
} cd_surface_format;

cd_surface_format cd_surface_format_from_vulkan(uint32_t number);
cd_surface_format cd_surface_format_from_dxgi(uint32_t number);
uint64_t cd_surface_get_size(const cd_surface_format *format, uint32_t width, uint32_t height);
/* `data` has cd_surface_get_size bytes. Blocks stay compressed. */
cd_pixels *cd_surface_read(const cd_surface_format *format, uint32_t width, uint32_t height, const uint8_t *data,
                           cd_error *error);

/* The levels of a whole mip chain. */
static inline uint32_t cd_surface_count_mips(uint32_t width, uint32_t height) {
    return cd_get_bit_width(width | height | 1);
}

/* Gives one level of one face. */
typedef cd_pixels *cd_surface_reader(void *file, uint32_t face, uint32_t level, cd_error *error);
/* Links the levels of a 2D texture, or the largest level of each face of a cube map. */
cd_pixels *cd_surface_read_all(void *file, bool is_cube, uint32_t levels, cd_surface_reader *read, cd_error *error);

#endif
