/* Floats of 16 bits. */
#ifndef CD_BASE_HALF_H
#define CD_BASE_HALF_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#define CD_LARGEST_HALF 65504.0f

static inline float cd_half_to_float(uint32_t half) {
    uint32_t size = half & 0x7fff, bits = (size << 13) + (size >= 0x7c00 ? 224u << 23 : 112u << 23);
    float value;
    memcpy(&value, &bits, sizeof value);
    value = size < 0x400 ? (float)size * 0x1p-24f : value;
    return half & 0x8000 ? -value : value;
}

/* Of a value that is first clamped from 0 to the largest half. */
static inline uint32_t cd_half_from_float(float value) {
    value = fminf(fmaxf(value, 0), CD_LARGEST_HALF);
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value < 0x1p-14f ? (uint32_t)lrintf(value * 0x1p24f) : (bits - (112u << 23) + 0x1000) >> 13;
}

#endif
