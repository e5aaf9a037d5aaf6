/* The transfer function of IEC 61966-2-1. */
#ifndef CD_BASE_SRGB_H
#define CD_BASE_SRGB_H

#include <math.h>

static inline float cd_srgb_decode(float value) {
    return value <= 0.04045f ? value / 12.92f : powf((value + 0.055f) / 1.055f, 2.4f);
}

static inline float cd_srgb_encode(float value) {
    return value <= 0.0031308f ? value * 12.92f : 1.055f * powf(value, 1 / 2.4f) - 0.055f;
}

#endif
