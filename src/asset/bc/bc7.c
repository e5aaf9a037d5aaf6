#include "asset/bc/bptc.h"

#include <math.h>

/* All but the first are numbers of bits. */
typedef struct mode {
    uint8_t subsets, partition, rotation, selection, color, alpha, end_parity, shared_parity, index, second_index;
} mode;

static const mode modes[8] = {
    {3, 4, 0, 0, 4, 0, 1, 0, 3, 0}, {2, 6, 0, 0, 6, 0, 0, 1, 3, 0}, {3, 6, 0, 0, 5, 0, 0, 0, 2, 0},
    {2, 6, 0, 0, 7, 0, 1, 0, 2, 0}, {1, 0, 2, 1, 5, 6, 0, 0, 2, 3}, {1, 0, 2, 0, 7, 8, 0, 0, 2, 2},
    {1, 0, 0, 0, 7, 7, 1, 0, 4, 0}, {2, 6, 0, 0, 5, 5, 1, 0, 2, 0},
};

static uint32_t widen(uint32_t value, uint32_t count) {
    return value << (8 - count) | value >> (2 * count - 8);
}

static void take_ends(cd_bptc_bits *bits, const mode *how, uint8_t ends[6][4]) {
    for (int c = 0; c < 4; c++)
        for (int end = 0; end < 2 * how->subsets; end++)
            ends[end][c] = (uint8_t)cd_bptc_take(bits, c < 3 ? how->color : how->alpha);
    uint32_t extra = how->end_parity | how->shared_parity, parity = 0;
    for (int end = 0; end < 2 * how->subsets; end++) {
        if (how->end_parity || (how->shared_parity && end % 2 == 0))
            parity = cd_bptc_take(bits, 1);
        for (int c = 0; c < 4; c++) {
            uint32_t count = c < 3 ? how->color : how->alpha;
            ends[end][c] = count ? (uint8_t)widen((uint32_t)ends[end][c] << extra | parity, count + extra) : 255;
        }
    }
}

void cd_bc7_decode(const uint8_t *block, cd_tile *tile) {
    if (block[0] == 0) { /* reserved */
        memset(tile->bytes, 0, sizeof tile->bytes);
        return;
    }
    cd_bptc_bits bits = cd_bptc_load(block);
    const mode *how = modes;
    while (!cd_bptc_take(&bits, 1))
        how++;
    cd_bptc_partition partition = cd_bptc_get_partition(how->subsets, cd_bptc_take(&bits, how->partition));
    uint32_t rotation = cd_bptc_take(&bits, how->rotation);
    uint32_t of_color = cd_bptc_take(&bits, how->selection), of_alpha = how->second_index && !of_color;
    uint8_t ends[6][4] = {0}, weights[2][16] = {0};
    take_ends(&bits, how, ends);
    cd_bptc_take_weights(&bits, how->index, partition.anchors, weights[0]);
    if (how->second_index)
        cd_bptc_take_weights(&bits, how->second_index, partition.anchors, weights[1]);
    for (int i = 0; i < 16; i++) {
        int first = 2 * (partition.subsets[i] - '0');
        uint8_t *texel = tile->bytes[i];
        for (int c = 0; c < 4; c++)
            texel[c] = (uint8_t)cd_bptc_interpolate(ends[first][c], ends[first + 1][c],
                                                    weights[c < 3 ? of_color : of_alpha][i]);
        uint8_t alpha = texel[3];
        texel[3] = texel[(rotation + 3) % 4];
        texel[(rotation + 3) % 4] = alpha;
    }
}

static cd_line_fit fit_channels(const cd_tile *tile, int first, int count) {
    cd_line_fit fit = {0};
    for (int i = 0; i < 16; i++)
        for (int c = 0; c < count; c++)
            fit.points[i][c] = tile->bytes[i][first + c];
    cd_line_fit_ends(&fit);
    return fit;
}

static uint32_t round_within(float value, float top) {
    return (uint32_t)lrintf(fminf(fmaxf(value, 0), top));
}

/* An opaque block takes mode 6, whose parity bits must then be 1. Any other takes mode 5, where alpha is apart. */
void cd_bc7_encode(const cd_tile *tile, uint8_t *block) {
    bool opaque = true;
    for (int i = 0; i < 16; i++)
        opaque &= tile->bytes[i][3] == 255;
    cd_bptc_bits bits = {0};
    cd_bptc_put(&bits, opaque ? 1 << 6 : 1 << 5, opaque ? 7 : 8);
    cd_line_fit colors = fit_channels(tile, 0, 3);
    for (int i = 0; i < 6; i++) {
        float *end = &colors.ends[i % 2][i / 2];
        uint32_t code = round_within(opaque ? (*end - 1) / 2 : *end * 127 / 255, 127);
        cd_bptc_put(&bits, code, 7);
        *end = (float)(opaque ? 2 * code + 1 : widen(code, 7));
    }
    if (opaque) {
        cd_bptc_put(&bits, 0xffff, 16);
        cd_bptc_put_indices(&bits, 4, &colors);
    } else {
        cd_line_fit alphas = fit_channels(tile, 3, 1);
        cd_bptc_put(&bits, round_within(alphas.ends[0][0], 255) | round_within(alphas.ends[1][0], 255) << 8, 16);
        cd_bptc_put_indices(&bits, 2, &colors);
        cd_bptc_put_indices(&bits, 2, &alphas);
    }
    cd_bptc_store(bits, block);
}
