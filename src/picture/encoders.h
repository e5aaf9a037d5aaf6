/* Writes pictures in image formats. An error gives only the cause, and the caller adds the file's name. */
#ifndef CD_PICTURE_ENCODERS_H
#define CD_PICTURE_ENCODERS_H

#include "base/error.h"
#include "base/memory.h"

#include <stdio.h>

typedef enum cd_sample_type {
    CD_SAMPLE_UINT8,
    CD_SAMPLE_UINT16,
    CD_SAMPLE_UINT32,
    CD_SAMPLE_FLOAT,
} cd_sample_type;

/* Pixels to be written: tightly packed, top row first. */
typedef struct cd_raster {
    uint32_t width, height, channels;
    cd_sample_type type;
    const void *data;
    double depth_scale; /* the metres of one step, which a PNG records; or 0 */
    bool is_opaque;     /* a PNG leaves out its alpha */
} cd_raster;

static inline size_t cd_raster_get_pixel_size(const cd_raster *raster) {
    return (size_t)raster->channels * (raster->type == CD_SAMPLE_UINT8 ? 1 : raster->type == CD_SAMPLE_UINT16 ? 2 : 4);
}

/* 8-bit sRGB with alpha, or one channel of 8 or 16 bits. */
bool cd_png_encode(FILE *stream, const cd_raster *raster, cd_error *error);
/* 8-bit sRGB with alpha, which is laid over white. */
bool cd_jpeg_encode(FILE *stream, const cd_raster *raster, cd_error *error);
/* Turns `count` such pixels into three bytes each. */
void cd_lay_over_white(uint8_t *rgb, const uint8_t *rgba, size_t count);
/* 32-bit samples. One channel is named Z, or id where it holds integers; more are R, G, B and A. */
bool cd_exr_encode(FILE *stream, const cd_raster *raster, cd_error *error);
bool cd_npy_encode(FILE *stream, const cd_raster *raster, cd_error *error);

#endif
