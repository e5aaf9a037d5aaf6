/* ETC1S under BasisLZ. Each block names an endpoint and a selector in two codebooks that the whole file shares. */
#include "asset/ktx2/ktx2.h"
#include "base/bytes.h"

#include <stdlib.h>

#define DAMAGED "the KTX2 image is damaged: its ETC1S data does not decode"
#define HEADER_SIZE 20
#define IMAGE_SIZE 20
#define LONGEST_CODE 16
#define MOST_SYMBOLS (1u << 14)
#define REPEATED_PREDICTIONS 256 /* the symbol that starts a run */
#define LONG_RUN 63              /* of selectors; its length follows */

/* A canonical Huffman code, as in Deflate. */
typedef struct huffman {
    uint16_t counts[LONGEST_CODE + 1]; /* of each length */
    uint16_t symbols[MOST_SYMBOLS];    /* in the order of their codes */
} huffman;

typedef struct cd_etc1s {
    const uint8_t *images; /* their descriptions */
    cd_bits bits;
    bool damaged;
    uint32_t endpoint_count, selector_count, history_size;
    uint8_t colors[UINT16_MAX][4][3]; /* the four of each endpoint */
    uint8_t selectors[UINT16_MAX][4]; /* a byte for each row */
    huffman predictions, steps, choices, runs, spare[4];
    uint16_t history[1u << 13];
    uint16_t endpoints[2][CD_PIXELS_MAX_SIDE / 4]; /* of this row of blocks and the one above, by turns */
    uint8_t lower_predictions[CD_PIXELS_MAX_SIDE / 8];
} decoding;

static void build_code(huffman *code, const uint8_t *lengths, uint32_t count) {
    uint32_t places[LONGEST_CODE + 1] = {0};
    memset(code->counts, 0, sizeof code->counts);
    for (uint32_t i = 0; i < count; i++)
        code->counts[lengths[i]]++;
    for (int length = 2; length <= LONGEST_CODE; length++)
        places[length] = places[length - 1] + code->counts[length - 1];
    for (uint32_t i = 0; i < count; i++)
        if (lengths[i] > 0)
            code->symbols[places[lengths[i]]++] = (uint16_t)i;
}

static uint32_t read_symbol(decoding *d, const huffman *code) {
    uint32_t ahead = cd_bits_peek(&d->bits, LONGEST_CODE), rank = 0, shorter = 0;
    for (uint32_t length = 1; length <= LONGEST_CODE; length++, ahead >>= 1) {
        rank = 2 * rank + (ahead & 1);
        if (rank < code->counts[length]) {
            d->bits.at += length;
            return code->symbols[shorter + rank];
        }
        rank -= code->counts[length];
        shorter += code->counts[length];
    }
    d->damaged = true;
    return 0;
}

/* The lengths are run-length encoded, under a small code of their own. */
static void read_code(decoding *d, huffman *code) {
    static const uint8_t order[] = {17, 18, 19, 20, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15, 16};
    static const uint8_t run_bits[] = {3, 7, 2, 7}, least_run[] = {3, 11, 3, 7};
    uint8_t lengths[MOST_SYMBOLS] = {0};
    uint32_t count = cd_bits_read(&d->bits, 14), given = count ? cd_bits_read(&d->bits, 5) : 0;
    d->damaged |= given > sizeof order;
    for (uint32_t i = 0; i < given && !d->damaged; i++)
        lengths[order[i]] = (uint8_t)cd_bits_read(&d->bits, 3);
    build_code(code, lengths, sizeof order);
    for (uint32_t at = 0; at < count && !d->damaged;) {
        uint32_t symbol = read_symbol(d, code), kind = symbol - (LONGEST_CODE + 1);
        uint32_t run = symbol <= LONGEST_CODE ? 1 : least_run[kind] + cd_bits_read(&d->bits, run_bits[kind]);
        d->damaged |= run > count - at;
        if (!d->damaged)
            memset(&lengths[at], symbol <= LONGEST_CODE ? (int)symbol : kind >= 2 && at > 0 ? lengths[at - 1] : 0, run);
        at += run;
    }
    build_code(code, lengths, count);
}

/* In chunks of `width` bits, each with a bit that says whether another follows. */
static uint32_t read_long_number(decoding *d, uint32_t width) {
    uint32_t number = 0;
    for (uint32_t shift = 0, more = 1; more && shift < 32; shift += width) {
        number |= cd_bits_read(&d->bits, width) << shift;
        more = cd_bits_read(&d->bits, 1);
    }
    return number;
}

static void read_endpoints(decoding *d) {
    static const uint8_t modifiers[8][2] = {{2, 8},   {5, 17},  {9, 29},   {13, 42},
                                            {18, 60}, {24, 80}, {33, 106}, {47, 183}};
    for (int i = 0; i < 4; i++)
        read_code(d, &d->spare[i]);
    bool grey = cd_bits_read(&d->bits, 1);
    uint32_t intensity = 0, base[3] = {16, 16, 16};
    for (uint32_t i = 0; i < d->endpoint_count && !d->damaged; i++) {
        intensity = (intensity + read_symbol(d, &d->spare[3])) % 8;
        const uint8_t *step = modifiers[intensity];
        const int offsets[] = {-step[1], -step[0], step[0], step[1]};
        for (int c = 0; c < 3; c++) {
            base[c] =
                grey && c > 0 ? base[0] : (base[c] + read_symbol(d, &d->spare[(base[c] > 9) + (base[c] > 21)])) % 32;
            for (int k = 0; k < 4; k++) {
                int value = (int)(base[c] << 3 | base[c] >> 2) + offsets[k];
                d->colors[i][k][c] = (uint8_t)(value < 0 ? 0 : CD_MIN(value, 255));
            }
        }
    }
}

static void read_selectors(decoding *d) {
    d->damaged |= cd_bits_read(&d->bits, 2) != 0;
    bool raw = cd_bits_read(&d->bits, 1);
    if (!raw)
        read_code(d, d->spare);
    for (uint32_t i = 0; i < d->selector_count && !d->damaged; i++)
        for (int row = 0; row < 4; row++)
            d->selectors[i][row] = (uint8_t)(raw || i == 0 ? cd_bits_read(&d->bits, 8)
                                                           : read_symbol(d, d->spare) ^ d->selectors[i - 1][row]);
}

static void read_tables(decoding *d) {
    read_code(d, &d->predictions);
    read_code(d, &d->steps);
    read_code(d, &d->choices);
    read_code(d, &d->runs);
    d->history_size = cd_bits_read(&d->bits, 13);
}

/* What passes from one block of a slice to the next. */
typedef struct slice_state {
    uint32_t group, group_repeats; /* the predictions of 2x2 blocks */
    uint32_t endpoint;
    uint32_t selector_repeats, next_in_history;
} slice_state;

static uint32_t read_endpoint(decoding *d, slice_state *state, size_t x, size_t y) {
    if (x % 2 == 0 && y % 2 == 0) {
        uint32_t symbol = state->group_repeats ? state->group : read_symbol(d, &d->predictions);
        if (symbol == REPEATED_PREDICTIONS)
            state->group_repeats = read_long_number(d, 4) + 3;
        else
            state->group = symbol;
        state->group_repeats -= state->group_repeats > 0;
        d->lower_predictions[x / 2] = (uint8_t)(state->group >> 4);
    }
    uint32_t prediction = (y % 2 ? d->lower_predictions[x / 2] : state->group) >> x % 2 * 2 & 3;
    const uint16_t *above = d->endpoints[(y + 1) % 2];
    if (prediction == 3)
        state->endpoint = (state->endpoint + read_symbol(d, &d->steps)) % d->endpoint_count;
    else if ((prediction != 1 && x == 0) || (prediction != 0 && y == 0))
        d->damaged = true;
    else if (prediction != 0)
        state->endpoint = above[x - (prediction == 2)];
    return d->endpoints[y % 2][x] = (uint16_t)state->endpoint;
}

/* Recent selectors are kept in a list, where each use moves one halfway to the front. */
static uint32_t read_selector(decoding *d, slice_state *state) {
    uint32_t symbol = state->selector_repeats ? d->selector_count : read_symbol(d, &d->choices);
    if (!state->selector_repeats && symbol == d->selector_count + d->history_size) {
        uint32_t run = read_symbol(d, &d->runs);
        state->selector_repeats = (run == LONG_RUN ? read_long_number(d, 7) : run) + 3;
        symbol = d->selector_count;
    }
    state->selector_repeats -= state->selector_repeats > 0;
    if (symbol < d->selector_count) {
        d->history[state->next_in_history++] = (uint16_t)symbol;
        state->next_in_history =
            state->next_in_history < d->history_size ? state->next_in_history : d->history_size / 2;
        return symbol;
    }
    uint32_t place = symbol - d->selector_count;
    if (place >= d->history_size) {
        d->damaged = true;
        return 0;
    }
    uint16_t selector = d->history[place];
    d->history[place] = d->history[place / 2];
    return d->history[place / 2] = selector;
}

static void read_slice(decoding *d, cd_pixels *pixels, bool is_alpha) {
    size_t width = pixels->width, height = pixels->height;
    slice_state state = {.next_in_history = d->history_size / 2};
    memset(d->history, 0, sizeof d->history);
    for (size_t top = 0; top < height && !d->damaged; top += 4) {
        for (size_t left = 0; left < width; left += 4) {
            uint32_t endpoint = read_endpoint(d, &state, left / 4, top / 4), selector = read_selector(d, &state);
            for (size_t y = top; y < CD_MIN(top + 4, height); y++) {
                for (size_t x = left; x < CD_MIN(left + 4, width); x++) {
                    const uint8_t *color = d->colors[endpoint][d->selectors[selector][y % 4] >> x % 4 * 2 & 3];
                    uint8_t *texel = (uint8_t *)pixels->data + 4 * (y * width + x);
                    texel[3] = is_alpha ? color[1] : UINT8_MAX;
                    if (!is_alpha)
                        memcpy(texel, color, 3);
                }
            }
        }
        d->damaged |= d->bits.at > 8 * d->bits.size;
    }
}

/* Ends the section at hand, and starts another. */
static bool begin_section(decoding *d, cd_bits whole, uint64_t offset, uint64_t size) {
    d->damaged |= d->bits.at > 8 * d->bits.size || offset > whole.size || size > whole.size - offset;
    if (!d->damaged)
        d->bits = (cd_bits){whole.data + offset, size};
    return !d->damaged;
}

cd_etc1s *cd_etc1s_open(cd_bits global, uint32_t image_count, cd_error *error) {
    static void (*const sections[])(decoding *) = {read_endpoints, read_selectors, read_tables};
    decoding *d = calloc(1, sizeof *d);
    if (!d) {
        cd_error_memory(error);
        return NULL;
    }
    uint64_t offset = HEADER_SIZE + IMAGE_SIZE * (uint64_t)image_count;
    if (offset <= global.size) {
        d->endpoint_count = cd_bytes_get_uint16(global.data);
        d->selector_count = cd_bytes_get_uint16(global.data + 2);
        d->images = global.data + HEADER_SIZE;
    }
    d->damaged = d->endpoint_count == 0 || d->selector_count == 0;
    for (size_t i = 0; i < CD_COUNT_OF(sections) && !d->damaged; i++, offset += d->bits.size)
        if (begin_section(d, global, offset, cd_bytes_get_uint32(global.data + 4 + 4 * i)))
            sections[i](d);
    if (!d->damaged)
        return d;
    free(d);
    cd_error_set(error, CD_ERROR_FORMAT, DAMAGED);
    return NULL;
}

cd_pixels *cd_etc1s_decode(cd_etc1s *codebooks, size_t image, cd_bits level, uint32_t width, uint32_t height,
                           cd_error *error) {
    cd_pixels *pixels = cd_pixels_create(width, height, CD_PIXEL_UINT8, error);
    for (size_t i = 0; pixels && i < 2 && !codebooks->damaged; i++) {
        const uint8_t *slice = codebooks->images + IMAGE_SIZE * image + 4 + 8 * i;
        uint32_t size = cd_bytes_get_uint32(slice + 4);
        if ((i == 0 || size > 0) && begin_section(codebooks, level, cd_bytes_get_uint32(slice), size))
            read_slice(codebooks, pixels, i == 1);
    }
    if (!codebooks->damaged)
        return pixels;
    cd_shared_release(pixels);
    cd_error_set(error, CD_ERROR_FORMAT, DAMAGED);
    return NULL;
}
