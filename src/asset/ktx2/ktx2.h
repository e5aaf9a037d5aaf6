/* The two encodings of Basis Universal in KTX2, from the Khronos Data Format and KTX 2.0 specifications. */
#ifndef CD_ASSET_KTX2_KTX2_H
#define CD_ASSET_KTX2_KTX2_H

#include "asset/image/codecs.h"

/* A stream of bits, from the lowest of each byte up. Past its end they are 0, and `at` still counts them. */
typedef struct cd_bits {
    const uint8_t *data;
    size_t size; /* in bytes */
    size_t at;   /* in bits */
} cd_bits;

/* Up to 24. */
static inline uint32_t cd_bits_peek(const cd_bits *bits, uint32_t count) {
    uint32_t word = 0;
    for (size_t i = 0; i < 4 && bits->at / 8 + i < bits->size; i++)
        word |= (uint32_t)bits->data[bits->at / 8 + i] << 8 * i;
    return word >> bits->at % 8 & ((1u << count) - 1);
}

static inline uint32_t cd_bits_read(cd_bits *bits, uint32_t count) {
    uint32_t value = cd_bits_peek(bits, count);
    bits->at += count;
    return value;
}

/* Fills an 8-bit image from its blocks of 16 bytes. An invalid block is magenta, as the specification asks. */
void cd_uastc_decode(const uint8_t *blocks, bool srgb, cd_pixels *pixels);

typedef struct cd_etc1s cd_etc1s;

/* Reads the codebooks in a file's BasisLZ data, which describes `image_count` images. Release it with free(). */
cd_etc1s *cd_etc1s_open(cd_bits global, uint32_t image_count, cd_error *error);
/* Decodes one of those images from its level's data. A second slice becomes alpha. */
cd_pixels *cd_etc1s_decode(cd_etc1s *codebooks, size_t image, cd_bits level, uint32_t width, uint32_t height,
                           cd_error *error);

#endif
