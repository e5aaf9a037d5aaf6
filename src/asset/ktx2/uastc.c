/* UASTC: 19 modes of ASTC's 4x4 blocks, in a simpler layout. */
#include "asset/ktx2/ktx2.h"

#include <string.h>

/* The subset of each texel, by a block's pattern. */
static const char two_subsets[][17] = {
    "0011001100110011", "0001000100010001", "1000100010001000", "0001001100110111", "1111111011101100",
    "0011011101111111", "1110110010000000", "1111111011001000", "0000000000010011", "1100100000000000",
    "0000000101111111", "1111111111101000", "1110100000000000", "1111111100000000", "0000111111111111",
    "1111111111110000", "1000111011111111", "1111111101110001", "0111001100010000", "0011000100000000",
    "0000100011001110", "1111111101110011", "1000110011001110", "0011000100010000", "1111011101110011",
    "0110011001100110", "1111000000001111", "1010101010101010", "1111000011110000", "1001001101101100"};
static const char three_subsets[][17] = {"0000000011221122", "1111111100002222", "1111000000002222", "1111222200000000",
                                         "1120112011201120", "0112011201120112", "0211021102110211", "2000200021112111",
                                         "2012201220122012", "1111000022221111", "0022001100110022"};
static const char mode_7_subsets[][17] = {
    "0000111100000000", "0010001000100010", "1100110010000000", "0000000100110011", "1111111100001111",
    "0100010001000100", "0001001111111111", "0111001100110011", "1100000000111100", "0111011100000000",
    "0000000011101110", "1100000000001100", "0111001100000000", "0000000111111111", "1111111111110110",
    "1100110011001000", "1111111110001000", "0011011011001000", "1111011100000000"};

typedef struct mode {
    uint8_t code, code_bits;
    uint8_t hint_bits;  /* for transcoders to other block formats */
    uint8_t components; /* 2 is luminance and alpha; 0 is one solid colour */
    uint8_t subsets, planes;
    uint8_t endpoint_bits, base; /* an endpoint has those bits, and a digit in this base */
    uint8_t weight_bits;
} mode;

static const mode modes[] = {
    {0x01, 4, 15, 3, 1, 1, 6, 3, 4}, {0x35, 6, 15, 3, 1, 1, 8, 1, 2}, {0x1d, 5, 15, 3, 2, 1, 4, 1, 3},
    {0x03, 5, 15, 3, 3, 1, 2, 3, 2}, {0x13, 5, 15, 3, 2, 1, 3, 5, 2}, {0x0b, 5, 15, 3, 1, 1, 8, 1, 3},
    {0x1b, 5, 15, 3, 1, 2, 5, 5, 2}, {0x07, 5, 15, 3, 2, 1, 3, 5, 2}, {0x17, 5, 0, 0, 0, 0, 0, 0, 0},
    {0x0f, 5, 23, 4, 2, 1, 4, 1, 2}, {0x02, 3, 17, 4, 1, 1, 4, 3, 4}, {0x00, 2, 17, 4, 1, 2, 4, 3, 2},
    {0x06, 3, 17, 4, 1, 1, 6, 3, 3}, {0x1f, 5, 23, 4, 1, 2, 8, 1, 1}, {0x0d, 5, 23, 4, 1, 1, 8, 1, 2},
    {0x05, 7, 23, 2, 1, 1, 8, 1, 4}, {0x15, 6, 23, 2, 2, 1, 8, 1, 2}, {0x25, 6, 23, 2, 1, 2, 8, 1, 2},
    {0x09, 4, 15, 3, 1, 1, 5, 1, 5},
};

/* Repeats the bits of a value until it has `wide` of them. */
static uint32_t replicate(uint32_t value, uint32_t count, uint32_t wide) {
    uint32_t result = value << (wide - count);
    for (uint32_t filled = count; filled < wide; filled *= 2)
        result |= result >> filled;
    return result;
}

/* ASTC's rule for endpoints. The lowest bit mirrors the range. */
static uint8_t unquantize(uint32_t value, uint32_t count, uint32_t digit, uint32_t base) {
    if (base == 1)
        return (uint8_t)replicate(value, count, 8);
    uint32_t high = value >> 1, mirror = value & 1 ? 0x1ff : 0;
    const uint32_t spread[] = {[2] = high * 0x116,
                               high << 7 | high << 1 | high >> 1,
                               high << 6 | high,
                               high << 5 | high >> 3,
                               high << 4 | high >> 4};
    static const uint8_t steps[] = {[2] = 93, 26, 22, 6, 5};
    return (uint8_t)((mirror & 0x80) | ((digit * steps[count] + spread[count]) ^ mirror) >> 2);
}

/* Gives the low and the high value of each channel of each subset. */
static void read_endpoints(cd_bits *bits, const mode *form, uint8_t ends[3][4][2]) {
    uint32_t count = 2u * form->components * form->subsets, digits[18] = {0};
    uint32_t group = form->base == 3 ? 5 : 3;
    for (uint32_t first = 0; form->base > 1 && first < count; first += group) {
        static const uint8_t trit_bits[] = {0, 2, 4, 5, 7, 8};
        uint32_t size = CD_MIN(group, count - first);
        uint32_t packed = cd_bits_read(bits, form->base == 3 ? trit_bits[size] : 7);
        for (uint32_t i = first; i < first + size; i++, packed /= form->base)
            digits[i] = packed % form->base;
    }
    memset(ends, UINT8_MAX, 3 * sizeof *ends);
    for (uint32_t i = 0; i < count; i++) {
        uint8_t value = unquantize(cd_bits_read(bits, form->endpoint_bits), form->endpoint_bits, digits[i], form->base);
        uint32_t subset = i / 2 / form->components, component = i / 2 % form->components;
        if (form->components == 2 && component == 0)
            ends[subset][0][i % 2] = ends[subset][1][i % 2] = ends[subset][2][i % 2] = value;
        else
            ends[subset][form->components == 2 ? 3 : component][i % 2] = value;
    }
}

/* NULL for a pattern that does not exist. */
static const char *read_pattern(cd_bits *bits, const mode *form) {
    if (form->subsets == 1)
        return "0000000000000000";
    uint32_t index = cd_bits_read(bits, form->subsets == 3 ? 4 : 5);
    if (form->subsets == 3)
        return index < CD_COUNT_OF(three_subsets) ? three_subsets[index] : NULL;
    if (form == &modes[7])
        return index < CD_COUNT_OF(mode_7_subsets) ? mode_7_subsets[index] : NULL;
    return index < CD_COUNT_OF(two_subsets) ? two_subsets[index] : NULL;
}

static bool interpolate(cd_bits *bits, const mode *form, bool srgb, uint8_t texels[16][4]) {
    bits->at += form->hint_bits;
    const char *pattern = read_pattern(bits, form);
    if (!pattern)
        return false;
    uint32_t apart = form->planes == 1 ? 4 : form->components == 2 ? 3 : cd_bits_read(bits, 2); /* the second plane's */
    uint8_t ends[3][4][2];
    read_endpoints(bits, form, ends);
    bool begun[3] = {0};
    for (int i = 0; i < 16; i++) {
        int subset = pattern[i] - '0';
        uint32_t weights[2] = {0};
        for (int plane = 0; plane < form->planes; plane++) { /* a subset's first weights have no top bit */
            uint32_t weight = replicate(cd_bits_read(bits, form->weight_bits - !begun[subset]), form->weight_bits, 6);
            weights[plane] = weight + (weight > 32);
        }
        begun[subset] = true;
        for (uint32_t channel = 0; channel < 4; channel++) {
            uint32_t low = ends[subset][channel][0], high = ends[subset][channel][1],
                     weight = weights[channel == apart];
            low = low << 8 | (srgb ? 0x80 : low);
            high = high << 8 | (srgb ? 0x80 : high);
            texels[i][channel] = (uint8_t)((low * (64 - weight) + high * weight + 32) >> 14);
        }
    }
    return true;
}

static void decode_block(const uint8_t *block, bool srgb, uint8_t texels[16][4]) {
    const mode *form = modes, *end = modes + CD_COUNT_OF(modes);
    while (form < end && (block[0] & ((1u << form->code_bits) - 1)) != form->code)
        form++;
    uint8_t solid[4] = {255, 0, 255, 255};
    cd_bits bits = {block, 16, form < end ? form->code_bits : 0};
    if (form < end && form->components > 0 && interpolate(&bits, form, srgb, texels))
        return;
    for (int channel = 0; form < end && form->components == 0 && channel < 4; channel++)
        solid[channel] = (uint8_t)cd_bits_read(&bits, 8);
    for (int i = 0; i < 16; i++)
        memcpy(texels[i], solid, sizeof solid);
}

void cd_uastc_decode(const uint8_t *blocks, bool srgb, cd_pixels *pixels) {
    size_t width = pixels->width, height = pixels->height;
    for (size_t top = 0; top < height; top += 4) {
        for (size_t left = 0; left < width; left += 4, blocks += 16) {
            uint8_t texels[16][4];
            decode_block(blocks, srgb, texels);
            for (size_t y = top; y < CD_MIN(top + 4, height); y++)
                memcpy((uint8_t *)pixels->data + 4 * (y * width + left), texels[4 * (y - top)],
                       4 * CD_MIN(4, width - left));
        }
    }
}
