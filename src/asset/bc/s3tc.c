/* BC1 to BC5, each of which is one or two halves of 8 bytes: colours, or a single channel. */
#include "asset/bc/bc.h"
#include "base/bytes.h"

#include <math.h>

static const uint8_t color_shifts[3] = {11, 5, 0}, color_tops[3] = {31, 63, 31};

static uint8_t expand(uint32_t color, int channel) {
    uint32_t top = color_tops[channel];
    return (uint8_t)(((color >> color_shifts[channel] & top) * 255 + top / 2) / top);
}

/* Only BC1 has a second mode, with three colours and a clear texel. */
static void decode_colors(const uint8_t *half, bool may_be_clear, cd_tile *tile) {
    uint32_t first = cd_bytes_get_uint16(half), second = cd_bytes_get_uint16(half + 2);
    bool three = may_be_clear && first <= second;
    uint8_t palette[4][4] = {{[3] = 255}, {[3] = 255}, {[3] = 255}, {[3] = three ? 0 : 255}};
    for (int c = 0; c < 3; c++) {
        int a = palette[0][c] = expand(first, c), b = palette[1][c] = expand(second, c);
        palette[2][c] = (uint8_t)(three ? (a + b) / 2 : (2 * a + b + 1) / 3);
        palette[3][c] = (uint8_t)(three ? 0 : (a + 2 * b + 1) / 3);
    }
    for (int i = 0; i < 16; i++)
        memcpy(tile->bytes[i], palette[half[4 + i / 4] >> i % 4 * 2 & 3], 4);
}

static void decode_channel(const uint8_t *half, int channel, cd_tile *tile) {
    int a = half[0], b = half[1], steps = a > b ? 7 : 5;
    uint8_t palette[8] = {half[0], half[1], [7] = 255};
    for (int step = 1; step < steps; step++)
        palette[step + 1] = (uint8_t)(((steps - step) * a + step * b + steps / 2) / steps);
    uint64_t indices = cd_bytes_get_uint16(half + 2) | (uint64_t)cd_bytes_get_uint32(half + 4) << 16;
    for (int i = 0; i < 16; i++)
        tile->bytes[i][channel] = palette[indices >> 3 * i & 7];
}

void cd_bc1_decode(const uint8_t *block, cd_tile *tile) {
    decode_colors(block, true, tile);
}

void cd_bc2_decode(const uint8_t *block, cd_tile *tile) {
    decode_colors(block + 8, false, tile);
    for (int i = 0; i < 16; i++)
        tile->bytes[i][3] = (uint8_t)((block[i / 2] >> i % 2 * 4 & 15) * 17);
}

void cd_bc3_decode(const uint8_t *block, cd_tile *tile) {
    decode_colors(block + 8, false, tile);
    decode_channel(block, 3, tile);
}

void cd_bc4_decode(const uint8_t *block, cd_tile *tile) {
    decode_channel(block, 0, tile);
    for (int i = 0; i < 16; i++)
        memcpy(&tile->bytes[i][1], (uint8_t[]){tile->bytes[i][0], tile->bytes[i][0], 255}, 3);
}

void cd_bc5_decode(const uint8_t *block, cd_tile *tile) {
    decode_channel(block, 0, tile);
    decode_channel(block + 8, 1, tile);
    for (int i = 0; i < 16; i++)
        memcpy(&tile->bytes[i][2], (uint8_t[]){0, 255}, 2);
}

/* The order of the two ends chooses the mode, so it is kept even for -127 and -128, which are both -1. */
void cd_rgtc_remove_signs(uint8_t *blocks, size_t size) {
    for (uint8_t *half = blocks; half < blocks + size; half += 8) {
        int ends[2] = {half[0] ^ 128, half[1] ^ 128}; /* plus 128 */
        for (int i = 0; i < 2; i++)
            half[i] = (uint8_t)(((CD_MAX(ends[i], 1) - 1) * 255 + 127) / 254);
        half[0] += ends[0] > ends[1] && half[0] == half[1];
    }
}

static void put_bytes(uint8_t *to, uint64_t value, int count) {
    for (int i = 0; i < count; i++)
        to[i] = (uint8_t)(value >> 8 * i);
}

static uint32_t quantize_color(const float color[4]) {
    uint32_t packed = 0;
    for (int c = 0; c < 3; c++)
        packed |= (uint32_t)lrintf(fminf(fmaxf(color[c], 0), 255) * (float)color_tops[c] / 255) << color_shifts[c];
    return packed;
}

static void encode_colors(const cd_tile *tile, bool may_be_clear, uint8_t *half) {
    uint32_t clear = 0, indices = 0;
    int shown = 0;
    for (int i = 0; may_be_clear && i < 16; i++) {
        clear |= (uint32_t)(tile->bytes[i][3] < 128) << i;
        shown = clear >> i & 1 ? shown : i;
    }
    cd_line_fit fit = {0};
    for (int i = 0; i < 16; i++)
        for (int c = 0; c < 3; c++)
            fit.points[i][c] = tile->bytes[clear >> i & 1 ? shown : i][c];
    cd_line_fit_ends(&fit);
    uint32_t a = quantize_color(fit.ends[0]), b = quantize_color(fit.ends[1]);
    uint32_t first = clear ? CD_MIN(a, b) : CD_MAX(a, b), second = a ^ b ^ first;
    for (int c = 0; c < 3; c++) {
        fit.ends[0][c] = expand(first, c);
        fit.ends[1][c] = expand(second, c);
    }
    static const uint8_t codes[2][4] = {{0, 2, 3, 1}, {0, 2, 1}};
    for (int i = 0; i < 16; i++)
        indices |= (clear >> i & 1 ? 3u : codes[clear != 0][cd_line_fit_find_step(&fit, i, clear ? 2 : 3)]) << 2 * i;
    put_bytes(half, first | second << 16 | (uint64_t)indices << 32, 8);
}

static void encode_channel(const cd_tile *tile, int channel, uint8_t *half) {
    uint32_t low = 255, high = 0;
    for (int i = 0; i < 16; i++) {
        low = CD_MIN(low, tile->bytes[i][channel]);
        high = CD_MAX(high, tile->bytes[i][channel]);
    }
    static const uint8_t codes[8] = {0, 2, 3, 4, 5, 6, 7, 1};
    uint64_t bits = high | low << 8;
    for (int i = 0; high > low && i < 16; i++)
        bits |= (uint64_t)codes[((high - tile->bytes[i][channel]) * 7 + (high - low) / 2) / (high - low)]
                << (16 + 3 * i);
    put_bytes(half, bits, 8);
}

void cd_bc1_encode(const cd_tile *tile, uint8_t *block) {
    encode_colors(tile, true, block);
}

void cd_bc2_encode(const cd_tile *tile, uint8_t *block) {
    for (size_t i = 0; i < 8; i++)
        block[i] = (uint8_t)((tile->bytes[2 * i][3] + 8) / 17 | (tile->bytes[2 * i + 1][3] + 8) / 17 << 4);
    encode_colors(tile, false, block + 8);
}

void cd_bc3_encode(const cd_tile *tile, uint8_t *block) {
    encode_channel(tile, 3, block);
    encode_colors(tile, false, block + 8);
}

void cd_bc4_encode(const cd_tile *tile, uint8_t *block) {
    encode_channel(tile, 0, block);
}

void cd_bc5_encode(const cd_tile *tile, uint8_t *block) {
    encode_channel(tile, 0, block);
    encode_channel(tile, 1, block + 8);
}
