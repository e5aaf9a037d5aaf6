/* Padding, which keeps the number of image sizes that the CPU driver sees small.
 *
 * Lavapipe compiles each sampled image's size into its sampling functions, and keeps them until the device is closed
 * (see Mesa's lp_texture_handle.c). So once a device has seen a few sizes, an image of a new size is kept in the top
 * left corner of one whose sides are powers of two. Copies, mips, attachments, texelFetch and imageStore are as ever,
 * but a shader that filters such an image must scale and wrap the coordinates itself. */
#ifndef CD_GPU_PADDING_H
#define CD_GPU_PADDING_H

#include <candela/gpu.h>

/* A usage bit for 2D images. Once the image has been uploaded, each mip repeats its first column and row after its
 * last, so that bilinear filtering wraps. */
#define CD_USAGE_PADDED 0x40000000u

typedef enum cd_size_kind {
    CD_SIZE_OF_PICTURE,
    CD_SIZE_OF_TEXTURE,
    CD_SIZE_KIND_COUNT,
} cd_size_kind;

/* Returns CD_USAGE_PADDED or 0. A device always gives the same answer for the same size. */
uint32_t cd_padding_choose(cd_gpu *gpu, cd_size_kind kind, uint32_t width, uint32_t height);
/* What a side is padded to, given the image's other side. */
uint32_t cd_padding_get_side(uint32_t side, uint32_t other);

/* For shaders: the padded width, and the padded height << 16. */
static inline uint32_t cd_padding_pack_size(uint32_t width, uint32_t height) {
    return cd_padding_get_side(width, height) | cd_padding_get_side(height, width) << 16;
}

#endif
