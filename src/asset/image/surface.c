#include "asset/image/surface.h"

#include "asset/bc/bc.h"
#include "base/bytes.h"

#define BYTES(size, ...)                                                                                               \
    {                                                                                                                  \
        CD_CODING_INTEGERS, size, size, .masks = { __VA_ARGS__ }                                                       \
    }
#define WORDS(channels, ...)                                                                                           \
    {                                                                                                                  \
        CD_CODING_INTEGERS, 2 * (channels), channels, .masks = { __VA_ARGS__ }                                         \
    }
#define PACKED(size, channels, ...)                                                                                    \
    {                                                                                                                  \
        CD_CODING_INTEGERS, size, channels, .masks = { __VA_ARGS__ }                                                   \
    }

/* A file's choice of sRGB or linear is ignored, since the map that uses an image makes it. */
static const struct {
    uint8_t vulkan[2], dxgi[3];
    cd_surface_format format;
} formats[] = {
    {{9, 15}, {60, 61}, BYTES(1, 0xff)},
    {{0}, {65}, PACKED(1, 4, 0, 0, 0, 0xff)},
    {{16, 22}, {48, 49}, BYTES(2, 0xff, 0xff00)},
    {{23, 29}, {0}, BYTES(3, 0xff, 0xff00, 0xff0000)},
    {{30, 36}, {0}, BYTES(3, 0xff0000, 0xff00, 0xff)},
    {{37, 43}, {27, 28, 29}, BYTES(4, 0xff, 0xff00, 0xff0000, 0xff000000)},
    {{44, 50}, {87, 90, 91}, BYTES(4, 0xff0000, 0xff00, 0xff, 0xff000000)},
    {{0}, {88, 92, 93}, PACKED(4, 3, 0xff0000, 0xff00, 0xff)},
    {{2}, {0}, PACKED(2, 4, 0xf000, 0xf00, 0xf0, 0xf)},
    {{0}, {115}, PACKED(2, 4, 0xf00, 0xf0, 0xf, 0xf000)},
    {{4}, {85}, PACKED(2, 3, 0xf800, 0x7e0, 0x1f)},
    {{8}, {86}, PACKED(2, 4, 0x7c00, 0x3e0, 0x1f, 0x8000)},
    {{58}, {0}, PACKED(4, 4, 0x3ff00000, 0xffc00, 0x3ff, 0xc0000000)},
    {{64}, {24}, PACKED(4, 4, 0x3ff, 0xffc00, 0x3ff00000, 0xc0000000)},
    {{70}, {56}, WORDS(1, 0xffff)},
    {{77}, {35}, WORDS(2, 0xffff, 0xffff0000)},
    {{84}, {0}, WORDS(3, 0xffff, 0xffff0000, 0xffff00000000)},
    {{91}, {11}, WORDS(4, 0xffff, 0xffff0000, 0xffff00000000, 0xffff000000000000)},
    {{76}, {54}, {CD_CODING_HALVES, 2, 1}},
    {{83}, {34}, {CD_CODING_HALVES, 4, 2}},
    {{90}, {0}, {CD_CODING_HALVES, 6, 3}},
    {{97}, {10}, {CD_CODING_HALVES, 8, 4}},
    {{100}, {41}, {CD_CODING_FLOATS, 4, 1}},
    {{103}, {16}, {CD_CODING_FLOATS, 8, 2}},
    {{106}, {6}, {CD_CODING_FLOATS, 12, 3}},
    {{109}, {2}, {CD_CODING_FLOATS, 16, 4}},
    {{122}, {26}, {CD_CODING_R11G11B10, 4, 3}},
    {{123}, {67}, {CD_CODING_RGB9E5, 4, 3}},
    {{131, 132}, {0}, {CD_CODING_BLOCKS, 0, 3, CD_BC1}},
    {{133, 134}, {70, 71, 72}, {CD_CODING_BLOCKS, 0, 4, CD_BC1}},
    {{135, 136}, {73, 74, 75}, {CD_CODING_BLOCKS, 0, 4, CD_BC2}},
    {{137, 138}, {76, 77, 78}, {CD_CODING_BLOCKS, 0, 4, CD_BC3}},
    {{139}, {79, 80}, {CD_CODING_BLOCKS, 0, 1, CD_BC4}},
    {{140}, {81}, {CD_CODING_SIGNED_BLOCKS, 0, 1, CD_BC4}},
    {{141}, {82, 83}, {CD_CODING_BLOCKS, 0, 2, CD_BC5}},
    {{142}, {84}, {CD_CODING_SIGNED_BLOCKS, 0, 2, CD_BC5}},
    {{143}, {94, 95}, {CD_CODING_BLOCKS, 0, 3, CD_BC6H}},
    {{144}, {96}, {CD_CODING_BLOCKS, 0, 3, CD_BC6H_SIGNED}},
    {{145, 146}, {97, 98, 99}, {CD_CODING_BLOCKS, 0, 4, CD_BC7}},
};

static bool is_among(uint32_t number, const uint8_t *numbers, size_t count) {
    return number > 0 && number <= UINT8_MAX && memchr(numbers, (int)number, count);
}

cd_surface_format cd_surface_format_from_vulkan(uint32_t number) {
    for (size_t i = 0; i < CD_COUNT_OF(formats); i++)
        if (is_among(number, formats[i].vulkan, sizeof formats[i].vulkan))
            return formats[i].format;
    return (cd_surface_format){0};
}

cd_surface_format cd_surface_format_from_dxgi(uint32_t number) {
    for (size_t i = 0; i < CD_COUNT_OF(formats); i++)
        if (is_among(number, formats[i].dxgi, sizeof formats[i].dxgi))
            return formats[i].format;
    return (cd_surface_format){0};
}

uint64_t cd_surface_get_size(const cd_surface_format *format, uint32_t width, uint32_t height) {
    return format->compression ? cd_compression_get_size(format->compression, width, height)
                               : (uint64_t)width * height * format->size;
}

static void read_integers(const cd_surface_format *format, const uint8_t *data, cd_pixels *pixels) {
    size_t count = (size_t)pixels->width * pixels->height;
    uint32_t white = pixels->type == CD_PIXEL_UINT8 ? UINT8_MAX : UINT16_MAX;
    for (size_t c = 0; c < 4; c++) {
        uint64_t mask = format->masks[format->channels == 1 && c < 3 ? 0 : c];
        uint32_t shift = mask ? cd_get_bit_width(mask & -mask) - 1 : 0;
        uint64_t top = mask >> shift;
        for (size_t i = 0; i < count; i++) {
            uint64_t value = 0;
            for (size_t at = shift / 8; at < format->size && mask >> 8 * at; at++)
                value |= (uint64_t)data[i * format->size + at] << 8 * at;
            value = (value & mask) >> shift;
            if (top != white)
                value = top ? (value * white + top / 2) / top : c == 3 ? white : 0;
            if (pixels->type == CD_PIXEL_UINT8)
                ((uint8_t *)pixels->data)[4 * i + c] = (uint8_t)value;
            else
                ((uint16_t *)pixels->data)[4 * i + c] = (uint16_t)value;
        }
    }
}

static float read_float(cd_coding coding, const uint8_t *texel, size_t channel) {
    if (coding == CD_CODING_HALVES)
        return cd_half_to_float(cd_bytes_get_uint16(texel + 2 * channel));
    uint32_t bits = cd_bytes_get_uint32(texel + (coding == CD_CODING_FLOATS ? 4 * channel : 0));
    if (coding == CD_CODING_R11G11B10)
        return cd_half_to_float(channel < 2 ? (bits >> 11 * channel & 0x7ff) << 4 : bits >> 22 << 5);
    if (coding == CD_CODING_RGB9E5)
        return ldexpf((float)(bits >> 9 * channel & 0x1ff), (int)(bits >> 27) - 24);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void read_floats(const cd_surface_format *format, const uint8_t *data, cd_pixels *pixels) {
    float *texel = pixels->data;
    for (size_t i = 0; i < (size_t)pixels->width * pixels->height; i++, texel += 4, data += format->size)
        for (size_t c = 0; c < 4; c++)
            texel[c] = c < format->channels    ? cd_texel_make_finite(read_float(format->coding, data, c))
                       : c == 3                ? 1
                       : format->channels == 1 ? texel[0]
                                               : 0;
}

static cd_pixel_type choose_type(const cd_surface_format *format) {
    if (format->coding != CD_CODING_INTEGERS)
        return CD_PIXEL_FLOAT;
    for (int c = 0; c < 4; c++)
        if (format->masks[c] >> 8 >= CD_MAX(format->masks[c] & -format->masks[c], 1))
            return CD_PIXEL_UINT16;
    return CD_PIXEL_UINT8;
}

cd_pixels *cd_surface_read(const cd_surface_format *format, uint32_t width, uint32_t height, const uint8_t *data,
                           cd_error *error) {
    cd_pixels *pixels = format->compression ? cd_pixels_create_compressed(width, height, format->compression, error)
                                            : cd_pixels_create(width, height, choose_type(format), error);
    if (!pixels)
        return NULL;
    if (format->compression) {
        memcpy(pixels->data, data, cd_pixels_get_size(pixels));
        pixels->is_opaque = format->channels == 3 && pixels->type == CD_PIXEL_UINT8;
        if (format->coding == CD_CODING_SIGNED_BLOCKS)
            cd_rgtc_remove_signs(pixels->data, cd_pixels_get_size(pixels));
    } else if (format->coding == CD_CODING_INTEGERS) {
        read_integers(format, data, pixels);
    } else {
        read_floats(format, data, pixels);
    }
    return pixels;
}

cd_pixels *cd_surface_read_all(void *file, bool is_cube, uint32_t levels, cd_surface_reader *read, cd_error *error) {
    cd_pixels *first = read(file, 0, 0, error), *last = first;
    for (uint32_t i = 1; last && i < (is_cube ? 6 : levels); i++) {
        cd_pixels *next = is_cube ? read(file, i, 0, error) : read(file, 0, i, error);
        *(is_cube ? &last->next_face : &last->next_mip) = next;
        last = next;
    }
    if (last)
        return first;
    cd_shared_release(first);
    return NULL;
}
