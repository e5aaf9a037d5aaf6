/* Windows and OS/2 bitmaps: 1 to 32 bits, with a palette or bit fields, plain or in runs. */
#include "asset/image/codecs.h"
#include "base/bytes.h"

#include <stdlib.h>
#include <string.h>

#define FILE_HEADER_SIZE 14
#define OS2_HEADER_SIZE 12
#define INFO_HEADER_SIZE 40
#define LONGEST_RUN 255

enum {
    PLAIN,
    RUNS_8,
    RUNS_4,
    BIT_FIELDS,
    ALPHA_BIT_FIELDS = 6,
};

typedef struct bitmap {
    uint32_t width, height, bits, compression;
    bool top_down;
    uint32_t masks[4];
    uint8_t palette[256][4];
    const uint8_t *at, *end; /* the pixels */
    size_t row_size;
} bitmap;

static bool is_in_runs(const bitmap *b) {
    return b->compression == RUNS_8 || b->compression == RUNS_4;
}

/* Masks lie at one place, whether the header counts them or they follow it. */
static bool read_masks(bitmap *b, const uint8_t *info, size_t info_size) {
    static const uint32_t usual[2][4] = {{0x7c00, 0x3e0, 0x1f, 0}, {0xff0000, 0xff00, 0xff, 0xff000000}};
    memcpy(b->masks, usual[b->bits > 16], sizeof b->masks);
    b->masks[3] = b->bits == 32 && b->compression == PLAIN ? b->masks[3] : 0;
    if (b->compression < BIT_FIELDS)
        return true;
    size_t count = b->compression == ALPHA_BIT_FIELDS || info_size >= INFO_HEADER_SIZE + 16 ? 4 : 3;
    if ((size_t)(b->end - info) < INFO_HEADER_SIZE + 4 * count)
        return false;
    for (size_t i = 0; i < count; i++)
        b->masks[i] = cd_bytes_get_uint32(info + INFO_HEADER_SIZE + 4 * i);
    return true;
}

static bool read_header(bitmap *b, const uint8_t *data, size_t size) {
    if (size < FILE_HEADER_SIZE + OS2_HEADER_SIZE)
        return false;
    const uint8_t *info = data + FILE_HEADER_SIZE;
    size_t info_size = cd_bytes_get_uint32(info), offset = cd_bytes_get_uint32(data + 10);
    bool os2 = info_size == OS2_HEADER_SIZE;
    if ((!os2 && info_size < INFO_HEADER_SIZE) || offset > size || FILE_HEADER_SIZE + info_size > offset)
        return false;
    int64_t height = os2 ? (int64_t)cd_bytes_get_uint16(info + 6) : (int32_t)cd_bytes_get_uint32(info + 8);
    *b = (bitmap){os2 ? cd_bytes_get_uint16(info + 4) : cd_bytes_get_uint32(info + 4),
                  (uint32_t)llabs(height),
                  cd_bytes_get_uint16(info + (os2 ? 10 : 14)),
                  os2 ? PLAIN : cd_bytes_get_uint32(info + 16),
                  height < 0,
                  .at = data + offset,
                  .end = data + size};
    b->row_size = 4 * cd_divide_up((uint64_t)b->width * b->bits, 32);
    const uint8_t *entry = info + info_size;
    for (size_t i = 0; i < CD_COUNT_OF(b->palette); i++) {
        if (b->at - entry >= 3) {
            memcpy(b->palette[i], (uint8_t[]){entry[2], entry[1], entry[0]}, 3);
            entry += CD_MIN(os2 ? 3 : 4, b->at - entry);
        }
        b->palette[i][3] = 255;
    }
    bool known = b->bits == 24 || (b->bits > 0 && b->bits <= 32 && (b->bits & (b->bits - 1)) == 0);
    if (!known || b->width == 0 || b->height == 0 || !read_masks(b, info, info_size))
        return false;
    if (is_in_runs(b))
        return b->bits == (b->compression == RUNS_8 ? 8 : 4) && (uint64_t)b->width * b->height / LONGEST_RUN <= size;
    return (b->compression == PLAIN || b->compression == BIT_FIELDS || b->compression == ALPHA_BIT_FIELDS) &&
           b->height <= (size - offset + 3) / b->row_size &&
           (b->height - 1) * b->row_size + cd_divide_up((uint64_t)b->width * b->bits, 8) <= size - offset;
}

static uint8_t *locate(const bitmap *b, cd_pixels *pixels, size_t x, size_t y) {
    return (uint8_t *)pixels->data + 4 * ((b->top_down ? y : b->height - 1 - y) * b->width + x);
}

static uint32_t get_index(const uint8_t *row, size_t x, uint32_t bits) {
    return row[x * bits / 8] >> (8 - bits - x * bits % 8) & ((1u << bits) - 1);
}

static void read_rows(const bitmap *b, cd_pixels *pixels) {
    for (size_t y = 0; y < b->height; y++) {
        const uint8_t *row = b->at + y * b->row_size;
        for (size_t x = 0; x < b->width; x++) {
            uint8_t *out = locate(b, pixels, x, y);
            if (b->bits <= 8) {
                memcpy(out, b->palette[get_index(row, x, b->bits)], 4);
                continue;
            }
            uint32_t word = 0;
            memcpy(&word, row + x * (b->bits / 8), b->bits / 8);
            for (int i = 0; i < 4; i++)
                out[i] =
                    b->masks[i] ? (uint8_t)(((uint64_t)(word & b->masks[i]) * 255 + b->masks[i] / 2) / b->masks[i]) : 0;
        }
    }
}

/* What the runs skip takes the first colour. */
static bool read_runs(const bitmap *b, cd_pixels *pixels) {
    for (size_t i = 0; i < (size_t)b->width * b->height; i++)
        memcpy((uint8_t *)pixels->data + 4 * i, b->palette[0], 4);
    size_t x = 0, y = 0;
    for (const uint8_t *at = b->at; b->end - at >= 2 && y < b->height;) {
        size_t count = at[0], code = at[1];
        size_t extra = count > 0 || code < 2 ? 0 : code == 2 ? 2 : 2 * cd_divide_up(code * b->bits, 16);
        if ((size_t)(b->end - at) < 2 + extra)
            return false;
        if (count == 0 && code == 1)
            return true;
        if (count == 0 && code < 3) {
            x = code == 0 ? 0 : x + at[2];
            y += code == 0 ? 1 : at[3];
        }
        for (size_t i = 0; i < (count > 0 ? count : code > 2 ? code : 0) && x < b->width; i++) {
            uint32_t index = count > 0 ? get_index(at + 1, i % (8 / b->bits), b->bits) : get_index(at + 2, i, b->bits);
            memcpy(locate(b, pixels, x++, y), b->palette[index], 4);
        }
        at += 2 + extra;
    }
    return y >= b->height || (y + 1 == b->height && x == b->width);
}

cd_pixels *cd_bmp_decode(const uint8_t *data, size_t size, cd_error *error) {
    bitmap b;
    bool sound = read_header(&b, data, size);
    cd_pixels *pixels = sound ? cd_pixels_create(b.width, b.height, CD_PIXEL_UINT8, error) : NULL;
    if (sound && !pixels)
        return NULL;
    if (pixels && !is_in_runs(&b))
        read_rows(&b, pixels);
    if (pixels && (!is_in_runs(&b) || read_runs(&b, pixels))) {
        cd_pixels_mend_alpha(pixels);
        return pixels;
    }
    cd_shared_release(pixels);
    cd_error_set(error, CD_ERROR_FORMAT, "the BMP image is damaged, cut short or of an unknown kind");
    return NULL;
}
