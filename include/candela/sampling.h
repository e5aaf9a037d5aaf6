/* How a texture is read, for materials and for the GPU layer alike. Zero is trilinear and repeating. */
#ifndef CANDELA_SAMPLING_H
#define CANDELA_SAMPLING_H

#include <stdint.h>

typedef enum cd_filter {
    CD_FILTER_LINEAR,
    CD_FILTER_NEAREST,
} cd_filter;

typedef enum cd_mip_filter {
    CD_MIP_LINEAR,
    CD_MIP_NEAREST,
    CD_MIP_NONE, /* only the first mip is read */
} cd_mip_filter;

typedef enum cd_wrap {
    CD_WRAP_REPEAT,
    CD_WRAP_CLAMP,
    CD_WRAP_MIRROR,
} cd_wrap;

/* A test of a new value against a stored one. */
typedef enum cd_compare {
    CD_COMPARE_NONE, /* there is no test */
    CD_COMPARE_LESS,
    CD_COMPARE_LESS_OR_EQUAL,
    CD_COMPARE_EQUAL,
    CD_COMPARE_GREATER_OR_EQUAL,
    CD_COMPARE_GREATER,
    CD_COMPARE_ALWAYS,
} cd_compare;

typedef struct cd_sampling {
    cd_filter magnify, minify;
    cd_mip_filter mip;
    cd_wrap wrap_u, wrap_v, wrap_w;
    uint32_t anisotropy; /* the most taps; 0 and 1 turn it off, and the device's limit caps it */
} cd_sampling;

#endif
