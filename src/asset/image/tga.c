/* Truevision TGA: colour, grey or a palette, plain or in runs. */
#include "asset/image/codecs.h"
#include "base/bytes.h"

#include <string.h>

#define HEADER_SIZE 18
#define LONGEST_RUN 128

enum {
    KIND_PALETTE = 1,
    KIND_COLOR,
    KIND_GREY,
    IN_RUNS = 8,
    RIGHT_TO_LEFT = 0x10,
    TOP_DOWN = 0x20,
};

typedef struct header {
    uint32_t kind, width, height, bits, descriptor;
    bool in_runs, has_palette;
    uint32_t first_entry, entry_count, entry_bits;
    size_t palette, pixels; /* offsets */
} header;

static header read_header(const uint8_t *data) {
    header h = {data[2] & ~IN_RUNS,
                cd_bytes_get_uint16(data + 12),
                cd_bytes_get_uint16(data + 14),
                data[16],
                data[17],
                data[2] & IN_RUNS,
                data[1],
                cd_bytes_get_uint16(data + 3),
                cd_bytes_get_uint16(data + 5),
                data[7],
                HEADER_SIZE + (size_t)data[0]};
    h.pixels = h.palette + (h.has_palette ? h.entry_count * cd_divide_up(h.entry_bits, 8) : 0);
    return h;
}

static bool is_color_depth(uint32_t bits) {
    return bits == 15 || bits == 16 || bits == 24 || bits == 32;
}

bool cd_tga_is_likely(const uint8_t *data, size_t size) {
    if (size < HEADER_SIZE || data[1] > 1)
        return false;
    header h = read_header(data);
    if (h.kind == KIND_COLOR)
        return is_color_depth(h.bits);
    return (h.bits == 8 || h.bits == 16) &&
           (h.kind == KIND_GREY || (h.kind == KIND_PALETTE && h.has_palette && is_color_depth(h.entry_bits)));
}

static void read_color(const uint8_t *in, uint32_t bits, bool has_alpha, uint8_t *out) {
    for (int i = 0; i < 3; i++)
        out[i] = bits > 16 ? in[2 - i] : (uint8_t)(((cd_bytes_get_uint16(in) >> (10 - 5 * i) & 31) * 255 + 15) / 31);
    out[3] = bits == 32 ? in[3] : bits == 16 && has_alpha && in[1] < 128 ? 0 : 255;
}

static bool read_pixel(const header *h, const uint8_t *data, const uint8_t *in, uint8_t *out) {
    if (h->kind == KIND_GREY) {
        memcpy(out, (uint8_t[]){in[0], in[0], in[0], h->bits == 16 ? in[1] : 255}, 4);
        return true;
    }
    if (h->kind == KIND_PALETTE) {
        uint32_t entry = (h->bits == 16 ? cd_bytes_get_uint16(in) : in[0]) - h->first_entry;
        if (entry >= h->entry_count)
            return false;
        in = data + h->palette + entry * cd_divide_up(h->entry_bits, 8);
    }
    read_color(in, h->kind == KIND_PALETTE ? h->entry_bits : h->bits, h->descriptor & 15, out);
    return true;
}

static bool read_pixels(const header *h, const uint8_t *data, size_t size, uint8_t *out) {
    size_t step = cd_divide_up(h->bits, 8), at = h->pixels, left = 0;
    bool repeats = false;
    for (size_t y = 0; y < h->height; y++) {
        uint8_t *row = out + 4 * (size_t)h->width * (h->descriptor & TOP_DOWN ? y : h->height - 1 - y);
        for (size_t x = 0; x < h->width; x++) {
            if (h->in_runs && left == 0 && at < size) {
                repeats = data[at] >= LONGEST_RUN;
                left = data[at++] % LONGEST_RUN + 1;
            }
            if (size - at < step ||
                !read_pixel(h, data, data + at, row + 4 * (h->descriptor & RIGHT_TO_LEFT ? h->width - 1 - x : x)))
                return false;
            left -= h->in_runs;
            at += !repeats || left == 0 ? step : 0;
        }
    }
    return true;
}

cd_pixels *cd_tga_decode(const uint8_t *data, size_t size, cd_error *error) {
    header h = read_header(data);
    bool fits = h.pixels <= size && (size_t)h.width * h.height / (h.in_runs ? LONGEST_RUN : 1) <= size - h.pixels;
    cd_pixels *pixels = fits ? cd_pixels_create(h.width, h.height, CD_PIXEL_UINT8, error) : NULL;
    if (fits && !pixels)
        return NULL;
    if (pixels && read_pixels(&h, data, size, pixels->data)) {
        cd_pixels_mend_alpha(pixels);
        return pixels;
    }
    cd_shared_release(pixels);
    cd_error_set(error, CD_ERROR_FORMAT, "the TGA image is damaged or cut short");
    return NULL;
}
