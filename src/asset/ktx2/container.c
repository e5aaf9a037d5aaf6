/* KTX 2.0 files. The largest level is read. */
#include "asset/ktx2/ktx2.h"
#include "base/bytes.h"

#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

/* The header's words of 32 bits. An offset or size from GLOBAL_OFFSET on takes two. */
enum {
    VK_FORMAT = 3,
    WIDTH = 5,
    HEIGHT,
    DEPTH,
    LAYERS,
    FACES,
    LEVELS,
    SCHEME,
    DESCRIPTOR_OFFSET,
    DESCRIPTOR_SIZE,
    KEYS_OFFSET,
    KEYS_SIZE,
    GLOBAL_OFFSET,
    LEVEL_OFFSET = GLOBAL_OFFSET + 4,
    HEADER_WORDS = LEVEL_OFFSET + 6
};
enum {
    SCHEME_NONE,
    SCHEME_BASIS_LZ,
    SCHEME_ZSTANDARD,
    SCHEME_ZLIB
};
/* Bytes of the data format descriptor, and their values. */
enum {
    AT_MODEL = 12,
    AT_TRANSFER = 14,
    AT_CHANNEL = 31,
    SAMPLE_SIZE = 16,
    LEAST_DESCRIPTOR = 44
};
enum {
    MODEL_ETC1S = 163,
    MODEL_UASTC = 166,
    TRANSFER_SRGB = 2,
    ETC1S_GGG = 4,
    UASTC_RRRG = 5
};

typedef struct ktx2_file {
    uint32_t words[HEADER_WORDS];
    cd_bits descriptor, keys, global, level;
    uint32_t model, channels; /* the latter of an image that has no blocks, or else 0 */
} ktx2_file;

static bool find_part(const uint8_t *data, size_t size, const uint32_t *words, bool wide, cd_bits *part) {
    uint64_t offset = words[0] | (wide ? (uint64_t)words[1] << 32 : 0);
    uint64_t length = wide ? words[2] | (uint64_t)words[3] << 32 : words[1];
    bool fits = offset <= size && length <= size - offset;
    *part = fits ? (cd_bits){data + offset, length} : (cd_bits){0};
    return fits;
}

/* Vulkan's formats with 8 bits in each channel, as unorm or sRGB. */
static uint32_t count_channels(uint32_t format) {
    static const uint32_t unorm[] = {9, 16, 23, 37};
    for (uint32_t i = 0; i < CD_COUNT_OF(unorm); i++)
        if (format == unorm[i] || format == unorm[i] + 6)
            return i + 1;
    return 0;
}

static bool read_header(const uint8_t *data, size_t size, ktx2_file *file, cd_error *error) {
    uint32_t *words = file->words;
    size_t count = size >= sizeof file->words ? HEADER_WORDS : 0;
    for (size_t i = 0; i < count; i++)
        words[i] = cd_bytes_get_uint32(data + 4 * i);
    if (!find_part(data, size, &words[DESCRIPTOR_OFFSET], false, &file->descriptor) ||
        !find_part(data, size, &words[KEYS_OFFSET], false, &file->keys) ||
        !find_part(data, size, &words[GLOBAL_OFFSET], true, &file->global) ||
        !find_part(data, size, &words[LEVEL_OFFSET], true, &file->level) || file->descriptor.size < LEAST_DESCRIPTOR)
        return cd_fail(error, CD_ERROR_FORMAT, "the KTX2 image is damaged or cut short");
    if (words[DEPTH] > 1 || words[LAYERS] > 1 || words[FACES] > 1)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "the KTX2 image is a volume, an array or a cube map");
    words[HEIGHT] = CD_MAX(words[HEIGHT], 1);
    file->model = words[VK_FORMAT] == 0 ? file->descriptor.data[AT_MODEL] : 0;
    file->channels = count_channels(words[VK_FORMAT]);
    if (file->model != MODEL_ETC1S && file->model != MODEL_UASTC && file->channels == 0)
        return cd_fail(error, CD_ERROR_UNSUPPORTED,
                       "the KTX2 image has the Vulkan format %u; save it as ETC1S, UASTC or RGBA8", words[VK_FORMAT]);
    if (words[SCHEME] > SCHEME_ZLIB || (words[SCHEME] == SCHEME_BASIS_LZ) != (file->model == MODEL_ETC1S))
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "the KTX2 image has the supercompression scheme %u", words[SCHEME]);
    return true;
}

static void widen(const uint8_t *texels, uint32_t channels, cd_pixels *pixels) {
    uint8_t *out = pixels->data;
    for (size_t i = 0; i < (size_t)pixels->width * pixels->height; i++, out += 4, texels += channels) {
        uint8_t grey = channels == 1 ? texels[0] : 0;
        memcpy(out, (uint8_t[]){grey, grey, grey, UINT8_MAX}, 4);
        memcpy(out, texels, channels);
    }
}

static bool read_level(const ktx2_file *file, cd_pixels *pixels, cd_error *error) {
    size_t width = pixels->width, height = pixels->height;
    size_t wanted = file->channels ? file->channels * width * height : 16 * ((width + 3) / 4) * ((height + 3) / 4);
    uint32_t scheme = file->words[SCHEME];
    uint8_t *inflated = scheme == SCHEME_NONE ? NULL : malloc(wanted);
    if (scheme != SCHEME_NONE && !inflated)
        return cd_fail_memory(error);
    uLongf size = wanted;
    bool whole = scheme == SCHEME_NONE ? file->level.size >= wanted
                 : scheme == SCHEME_ZSTANDARD
                     ? ZSTD_decompress(inflated, wanted, file->level.data, file->level.size) == wanted
                     : uncompress(inflated, &size, file->level.data, file->level.size) == Z_OK && size == wanted;
    const uint8_t *data = inflated ? inflated : file->level.data;
    if (whole && file->channels)
        widen(data, file->channels, pixels);
    else if (whole)
        cd_uastc_decode(data, file->descriptor.data[AT_TRANSFER] == TRANSFER_SRGB, pixels);
    free(inflated);
    return whole || cd_fail(error, CD_ERROR_FORMAT, "the KTX2 image is damaged: its largest level is not whole");
}

/* Basis Universal keeps the second of two channels in alpha. */
static bool has_green_in_alpha(const ktx2_file *file) {
    const uint8_t *channel = file->descriptor.data + AT_CHANNEL;
    if (file->model == MODEL_UASTC)
        return channel[0] % 16 == UASTC_RRRG;
    return file->model == MODEL_ETC1S && file->descriptor.size >= LEAST_DESCRIPTOR + SAMPLE_SIZE &&
           channel[SAMPLE_SIZE] % 16 == ETC1S_GGG;
}

static void arrange(const ktx2_file *file, cd_pixels *pixels) {
    static const char key[] = "KTXorientation";
    uint8_t *data = pixels->data;
    size_t row = 4 * (size_t)pixels->width, size = cd_pixels_get_size(pixels);
    for (size_t at = 0; has_green_in_alpha(file) && at < size; at += 4)
        memcpy(&data[at + 1], (uint8_t[]){data[at + 3], 0, UINT8_MAX}, 3);
    const uint8_t *found = cd_bytes_find(file->keys.data, file->keys.size, key);
    size_t vertical = found ? (size_t)(found - file->keys.data) + sizeof key + 1 : SIZE_MAX;
    bool runs_up = vertical < file->keys.size && file->keys.data[vertical] == 'u';
    for (size_t y = 0; runs_up && y < pixels->height / 2; y++) {
        for (uint8_t *top = data + y * row, *bottom = data + size - (y + 1) * row; top < data + (y + 1) * row;) {
            uint8_t kept = *top;
            *top++ = *bottom;
            *bottom++ = kept;
        }
    }
}

cd_pixels *cd_ktx2_decode(const uint8_t *data, size_t size, cd_error *error) {
    ktx2_file file = {0};
    if (!read_header(data, size, &file, error))
        return NULL;
    cd_pixels *pixels = cd_pixels_create(file.words[WIDTH], file.words[HEIGHT], CD_PIXEL_UINT8, error);
    if (pixels && (file.model == MODEL_ETC1S
                       ? cd_etc1s_decode(file.global, CD_MAX(file.words[LEVELS], 1), file.level, pixels, error)
                       : read_level(&file, pixels, error))) {
        arrange(&file, pixels);
        return pixels;
    }
    cd_shared_release(pixels);
    return NULL;
}
