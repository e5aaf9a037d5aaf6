/* What BC6H and BC7 share: the bits of a block, its partitions and its indices. */
#ifndef CD_ASSET_BC_BPTC_H
#define CD_ASSET_BC_BPTC_H

#include "asset/bc/bc.h"
#include "base/bytes.h"

/* Fields are taken from the bottom and put in at the top, so a block is whole once all its 128 bits have been put. */
typedef struct cd_bptc_bits {
    uint64_t low, high;
} cd_bptc_bits;

cd_bptc_bits cd_bptc_load(const uint8_t *block);
void cd_bptc_store(cd_bptc_bits bits, uint8_t *block);

/* Up to 16. */
static inline uint32_t cd_bptc_take(cd_bptc_bits *bits, uint32_t count) {
    uint32_t value = (uint32_t)bits->low & ((1u << count) - 1);
    *bits = (cd_bptc_bits){bits->low >> count | bits->high << 1 << (63 - count), bits->high >> count};
    return value;
}

/* From 1 to 16. */
static inline void cd_bptc_put(cd_bptc_bits *bits, uint32_t value, uint32_t count) {
    cd_bptc_take(bits, count);
    bits->high |= (uint64_t)value << (64 - count);
}

typedef struct cd_bptc_partition {
    const char *subsets; /* a digit for each texel */
    uint32_t anchors;    /* a bit for each texel whose index has no top bit */
} cd_bptc_partition;

cd_bptc_partition cd_bptc_get_partition(uint32_t subset_count, uint32_t number);
/* Takes 16 indices, and gives their weights out of 64. */
void cd_bptc_take_weights(cd_bptc_bits *bits, uint32_t index_bits, uint32_t anchor_bits, uint8_t weights[16]);
/* Puts the 16 indices of a block that has one subset. */
void cd_bptc_put_indices(cd_bptc_bits *bits, uint32_t index_bits, const cd_line_fit *fit);

static inline int32_t cd_bptc_interpolate(int32_t first, int32_t second, int32_t weight) {
    return ((64 - weight) * first + weight * second + 32) >> 6;
}

#endif
