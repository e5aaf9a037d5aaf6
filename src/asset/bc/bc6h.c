#include "asset/bc/bptc.h"
#include "base/half.h"

#include <stdlib.h>

/* Each field of a layout has five characters: its channel, its end, its last and first bit in hexadecimal, and a space.
 */
typedef struct mode {
    uint8_t end_bits;      /* 0 for a reserved mode */
    uint8_t delta_bits[3]; /* 0 where the other ends are not relative to the first */
    const char *layout;
} mode;

static const mode modes[32] = {
    [0] = {10,
           {5, 5, 5},
           "G244 B244 B344 R090 G090 B090 R140 G344 G230 G140 B300 G330 "
           "B140 B311 B230 R240 B322 R340 B333 "},
    [1] = {7,
           {6, 6, 6},
           "G255 G344 G355 R060 B300 B311 B244 G060 B255 B322 G244 B060 "
           "B333 B355 B344 R150 G230 G150 G330 B150 B230 R250 R350 "},
    [2] = {11,
           {5, 4, 4},
           "R090 G090 B090 R140 R0aa G230 G130 G0aa B300 G330 B130 B0aa "
           "B311 B230 R240 B322 R340 B333 "},
    [6] = {11,
           {4, 5, 4},
           "R090 G090 B090 R130 R0aa G344 G230 G140 G0aa G330 B130 B0aa "
           "B311 B230 R230 B300 B322 R330 G244 B333 "},
    [10] = {11,
            {4, 4, 5},
            "R090 G090 B090 R130 R0aa B244 G230 G130 G0aa B300 G330 B140 "
            "B0aa B230 R230 B311 B322 R330 B344 B333 "},
    [14] = {9,
            {5, 5, 5},
            "R080 B244 G080 G244 B080 B344 R140 G344 G230 G140 B300 G330 "
            "B140 B311 B230 R240 B322 R340 B333 "},
    [18] = {8,
            {6, 5, 5},
            "R070 G344 B244 G070 B322 G244 B070 B333 B344 R150 G230 G140 "
            "B300 G330 B140 B311 B230 R250 R350 "},
    [22] = {8,
            {5, 6, 5},
            "R070 B300 B244 G070 G255 G244 B070 G355 B344 R140 G344 G230 "
            "G150 G330 B140 B311 B230 R240 B322 R340 B333 "},
    [26] = {8,
            {5, 5, 6},
            "R070 B311 B244 G070 B255 G244 B070 B355 B344 R140 G344 G230 "
            "G140 B300 G330 B150 B230 R240 B322 R340 B333 "},
    [30] = {6,
            {0, 0, 0},
            "R050 G344 B300 B311 B244 G050 G255 B255 B322 G244 B050 G355 "
            "B333 B355 B344 R150 G230 G150 G330 B150 B230 R250 R350 "},
    [3] = {10, {0, 0, 0}, "R090 G090 B090 R190 G190 B190 "},
    [7] = {11, {9, 9, 9}, "R090 G090 B090 R180 R0aa G180 G0aa B180 B0aa "},
    [11] = {12, {8, 8, 8}, "R090 G090 B090 R170 R0ab G170 G0ab B170 B0ab "},
    [15] = {16, {4, 4, 4}, "R090 G090 B090 R130 R0af G130 G0af B130 B0af "},
};

static int read_digit(char digit) {
    return digit < 'a' ? digit - '0' : digit - 'a' + 10;
}

static void take_ends(cd_bptc_bits *bits, const char *layout, int32_t ends[4][3]) {
    for (const char *field = layout; *field; field += 5) {
        int32_t *value = &ends[field[1] - '0'][field[0] == 'R' ? 0 : field[0] == 'G' ? 1 : 2];
        int last = read_digit(field[2]), first = read_digit(field[3]);
        for (; first > last; first--)
            *value |= (int32_t)cd_bptc_take(bits, 1) << first;
        *value |= (int32_t)cd_bptc_take(bits, (uint32_t)(last - first + 1)) << first;
    }
}

static int32_t extend_sign(int32_t value, int count) {
    return (value ^ 1 << (count - 1)) - (1 << (count - 1));
}

/* To 16 bits. */
static int32_t unquantize(int32_t code, int count, bool is_signed) {
    int32_t value = is_signed ? extend_sign(code, count) : code, size = abs(value);
    if (count == 16 || size == 0)
        return value;
    size = size >= (1 << (count - is_signed)) - 1 ? 0xffff >> is_signed : ((size << 15) + 0x4000) >> (count - 1);
    return value < 0 ? -size : size;
}

static void decode(const uint8_t *block, bool is_signed, cd_tile *tile) {
    cd_bptc_bits bits = cd_bptc_load(block);
    uint32_t number = cd_bptc_take(&bits, block[0] & 2 ? 5 : 2), subsets = number % 4 == 3 ? 1 : 2;
    const mode *how = &modes[number];
    int32_t ends[4][3] = {0};
    if (how->end_bits)
        take_ends(&bits, how->layout, ends);
    for (int end = 3; how->end_bits && end >= 0; end--) {
        for (int c = 0; c < 3; c++) {
            if (end > 0 && how->delta_bits[c])
                ends[end][c] =
                    (ends[0][c] + extend_sign(ends[end][c], how->delta_bits[c])) & ((1 << how->end_bits) - 1);
            ends[end][c] = unquantize(ends[end][c], how->end_bits, is_signed);
        }
    }
    cd_bptc_partition partition = cd_bptc_get_partition(subsets, subsets == 2 ? cd_bptc_take(&bits, 5) : 0);
    uint8_t weights[16];
    cd_bptc_take_weights(&bits, subsets == 2 ? 3 : 4, partition.anchors, weights);
    for (int i = 0; i < 16; i++) {
        int first = 2 * (partition.subsets[i] - '0');
        for (int c = 0; c < 3; c++) {
            int32_t value = cd_bptc_interpolate(ends[first][c], ends[first + 1][c], weights[i]);
            tile->floats[i][c] = cd_half_to_float((uint32_t)CD_MAX(value, 0) * 31 >> (6 - is_signed));
        }
        tile->floats[i][3] = 1;
    }
}

/* As mode 3, with two ends of 10 bits. The points are in units of those, of which each is the middle of its range. */
static void encode(const cd_tile *tile, bool is_signed, uint8_t *block) {
    cd_line_fit fit = {0};
    for (int i = 0; i < 16; i++)
        for (int c = 0; c < 3; c++)
            fit.points[i][c] = (float)cd_half_from_float(tile->floats[i][c]) / (is_signed ? 62.0F : 31.0F) - 0.5F;
    cd_line_fit_ends(&fit);
    cd_bptc_bits bits = {0};
    cd_bptc_put(&bits, 3, 5);
    for (int i = 0; i < 6; i++) {
        float *end = &fit.ends[i / 3][i % 3];
        *end = rintf(fminf(fmaxf(*end, 0), is_signed ? 511 : 1023));
        cd_bptc_put(&bits, (uint32_t)*end, 10);
    }
    cd_bptc_put_indices(&bits, 4, &fit);
    cd_bptc_store(bits, block);
}

void cd_bc6h_decode(const uint8_t *block, cd_tile *tile) {
    decode(block, false, tile);
}

void cd_bc6h_decode_signed(const uint8_t *block, cd_tile *tile) {
    decode(block, true, tile);
}

void cd_bc6h_encode(const cd_tile *tile, uint8_t *block) {
    encode(tile, false, block);
}

void cd_bc6h_encode_signed(const cd_tile *tile, uint8_t *block) {
    encode(tile, true, block);
}
