/* KTX 2.0 files. */
#include "asset/image/surface.h"
#include "asset/ktx2/ktx2.h"
#include "base/bytes.h"

#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#define ZSTANDARD_BEST_RATIO 32768
#define DEFLATE_BEST_RATIO 1032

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
    HEADER_WORDS = GLOBAL_OFFSET + 4,
    LEVEL_WORDS = 6,
    MOST_LEVELS = 20
};
_Static_assert(CD_PIXELS_MAX_SIDE >> MOST_LEVELS == 0, "the longest mip chain fits");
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
    AT_FLAGS = 15,
    AT_CHANNEL = 31,
    SAMPLE_SIZE = 16,
    LEAST_DESCRIPTOR = 44
};
enum {
    MODEL_ETC1S = 163,
    MODEL_UASTC = 166,
    TRANSFER_SRGB = 2,
    FLAG_PREMULTIPLIED = 1,
    ETC1S_GGG = 4,
    UASTC_RRRG = 5,
    UASTC_RG = 6
};

typedef struct ktx2_file {
    uint32_t words[HEADER_WORDS];
    cd_bits descriptor, keys, global, levels[MOST_LEVELS];
    uint32_t model; /* 0 for a file with a Vulkan format */
    cd_surface_format format;
    cd_arrangement arrangement;
    cd_etc1s *codebooks;
    uint8_t *inflated; /* the level at hand, with all its faces */
} ktx2_file;

static bool find_part(const uint8_t *data, size_t size, size_t word, bool wide, cd_bits *part) {
    uint64_t numbers[2] = {0};
    for (size_t i = 0; i < (wide ? 4 : 2); i++)
        numbers[wide ? i / 2 : i] |= (uint64_t)cd_bytes_get_uint32(data + 4 * (word + i)) << (wide ? i % 2 * 32 : 0);
    bool fits = numbers[0] <= size && numbers[1] <= size - numbers[0];
    *part = fits ? (cd_bits){data + numbers[0], numbers[1]} : (cd_bits){0};
    return fits;
}

static bool find_parts(const uint8_t *data, size_t size, ktx2_file *file) {
    uint32_t *words = file->words;
    if (size < sizeof file->words)
        return false;
    for (size_t i = 0; i < HEADER_WORDS; i++)
        words[i] = cd_bytes_get_uint32(data + 4 * i);
    words[HEIGHT] = CD_MAX(words[HEIGHT], 1);
    words[LEVELS] = CD_MAX(words[LEVELS], 1);
    bool ok = words[LEVELS] <= MOST_LEVELS && size / 4 >= HEADER_WORDS + LEVEL_WORDS * words[LEVELS];
    for (size_t i = 0; ok && i < words[LEVELS]; i++)
        ok = find_part(data, size, HEADER_WORDS + LEVEL_WORDS * i, true, &file->levels[i]);
    return ok && find_part(data, size, DESCRIPTOR_OFFSET, false, &file->descriptor) &&
           find_part(data, size, KEYS_OFFSET, false, &file->keys) &&
           find_part(data, size, GLOBAL_OFFSET, true, &file->global) && file->descriptor.size >= LEAST_DESCRIPTOR;
}

static bool read_header(const uint8_t *data, size_t size, ktx2_file *file, cd_error *error) {
    const uint32_t *words = file->words;
    if (!find_parts(data, size, file))
        return cd_fail(error, CD_ERROR_FORMAT, "the KTX2 image is damaged or cut short");
    if (words[DEPTH] > 1 || words[LAYERS] > 1)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "the KTX2 image is a volume or an array");
    if (!cd_pixels_check_size(words[WIDTH], words[HEIGHT], error))
        return false;
    if ((words[FACES] != 1 && words[FACES] != 6) || words[LEVELS] > cd_surface_count_mips(words[WIDTH], words[HEIGHT]))
        return cd_fail(error, CD_ERROR_FORMAT, "the KTX2 image is damaged: it has %u faces and %u levels at %ux%u",
                       words[FACES], words[LEVELS], words[WIDTH], words[HEIGHT]);
    file->model = words[VK_FORMAT] == 0 ? file->descriptor.data[AT_MODEL] : 0;
    file->format = cd_surface_format_from_vulkan(words[VK_FORMAT]);
    if (file->model != MODEL_ETC1S && file->model != MODEL_UASTC && file->format.channels == 0)
        return cd_fail(error, CD_ERROR_UNSUPPORTED,
                       "the KTX2 image has the Vulkan format %u; save it as ETC1S, UASTC, BC1 to BC7, RGBA8 or floats",
                       words[VK_FORMAT]);
    if (words[SCHEME] > SCHEME_ZLIB || (words[SCHEME] == SCHEME_BASIS_LZ) != (file->model == MODEL_ETC1S))
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "the KTX2 image has the supercompression scheme %u", words[SCHEME]);
    return true;
}

/* NULL unless the key is there, with a value of that length or more. */
static const char *find_value(cd_bits keys, const char *key, size_t length) {
    size_t key_size = strlen(key) + 1;
    for (size_t at = 0, size; at + 4 <= keys.size; at += 4 + cd_align_up(size, 4)) {
        size = cd_bytes_get_uint32(keys.data + at);
        if (size <= keys.size - at - 4 && size >= key_size + length && memcmp(keys.data + at + 4, key, key_size) == 0)
            return (const char *)keys.data + at + 4 + key_size;
    }
    return NULL;
}

/* Basis Universal keeps the second of two channels in alpha, unless the descriptor says that it is in green. */
static const char *find_basis_swizzle(const ktx2_file *file) {
    const uint8_t *channel = file->descriptor.data + AT_CHANNEL;
    if (file->model == MODEL_UASTC)
        return channel[0] % 16 == UASTC_RRRG ? "ra01" : channel[0] % 16 == UASTC_RG ? "rg01" : NULL;
    bool two = file->model == MODEL_ETC1S && file->descriptor.size >= LEAST_DESCRIPTOR + SAMPLE_SIZE &&
               channel[SAMPLE_SIZE] % 16 == ETC1S_GGG;
    return two ? "ra01" : NULL;
}

static cd_arrangement find_arrangement(const ktx2_file *file) {
    const char *orientation = find_value(file->keys, "KTXorientation", 2), *swizzle = find_basis_swizzle(file);
    return (cd_arrangement){
        .swizzle = swizzle ? swizzle : find_value(file->keys, "KTXswizzle", 4),
        .is_premultiplied = file->descriptor.data[AT_FLAGS] & FLAG_PREMULTIPLIED,
        .flips_x = orientation && orientation[0] == 'l',
        .flips_y = orientation && orientation[1] == 'u',
    };
}

/* Gives all the faces of a level, whose size is known, or NULL. */
static const uint8_t *inflate_level(ktx2_file *file, uint32_t level, uint64_t wanted, cd_error *error) {
    static const uint32_t best_ratios[] = {1, [SCHEME_ZSTANDARD] = ZSTANDARD_BEST_RATIO, DEFLATE_BEST_RATIO};
    uint32_t scheme = file->words[SCHEME];
    cd_bits stored = file->levels[level];
    bool whole = wanted / best_ratios[scheme] <= stored.size;
    if (whole && scheme != SCHEME_NONE && !file->inflated) {
        file->inflated = malloc(wanted);
        if (!file->inflated) {
            cd_error_memory(error);
            return NULL;
        }
        uLongf size = wanted;
        whole = scheme == SCHEME_ZSTANDARD
                    ? ZSTD_decompress(file->inflated, wanted, stored.data, stored.size) == wanted
                    : uncompress(file->inflated, &size, stored.data, stored.size) == Z_OK && size == wanted;
    }
    if (!whole)
        cd_error_set(error, CD_ERROR_FORMAT, "the KTX2 image is damaged: its level %u is not whole", level);
    return !whole ? NULL : scheme == SCHEME_NONE ? stored.data : file->inflated;
}

static cd_pixels *read_stored(ktx2_file *file, uint32_t face, uint32_t level, cd_error *error) {
    uint32_t width = cd_mip_size(file->words[WIDTH], level), height = cd_mip_size(file->words[HEIGHT], level);
    if (file->model == MODEL_ETC1S)
        return cd_etc1s_decode(file->codebooks, level * file->words[FACES] + face, file->levels[level], width, height,
                               error);
    if (face == 0) {
        free(file->inflated);
        file->inflated = NULL;
    }
    uint64_t size = file->model == MODEL_UASTC ? 16 * cd_divide_up(width, 4) * cd_divide_up(height, 4)
                                               : cd_surface_get_size(&file->format, width, height);
    const uint8_t *data = inflate_level(file, level, size * file->words[FACES], error);
    if (!data || file->model != MODEL_UASTC)
        return data ? cd_surface_read(&file->format, width, height, data + face * size, error) : NULL;
    cd_pixels *pixels = cd_pixels_create(width, height, CD_PIXEL_UINT8, error);
    if (pixels)
        cd_uastc_decode(data + face * size, file->descriptor.data[AT_TRANSFER] == TRANSFER_SRGB, pixels);
    return pixels;
}

static cd_pixels *read_surface(void *user, uint32_t face, uint32_t level, cd_error *error) {
    ktx2_file *file = user;
    return cd_pixels_arrange(read_stored(file, face, level, error), file->arrangement, error);
}

cd_pixels *cd_ktx2_decode(const uint8_t *data, size_t size, cd_error *error) {
    ktx2_file file = {0};
    if (!read_header(data, size, &file, error))
        return NULL;
    file.arrangement = find_arrangement(&file);
    if (file.model == MODEL_ETC1S &&
        !(file.codebooks = cd_etc1s_open(file.global, file.words[LEVELS] * file.words[FACES], error)))
        return NULL;
    cd_pixels *pixels = cd_surface_read_all(&file, file.words[FACES] == 6, file.words[LEVELS], read_surface, error);
    free(file.codebooks);
    free(file.inflated);
    return pixels;
}
