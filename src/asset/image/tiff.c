/* Reads the first image of a TIFF file with libtiff, which is loaded when it is first needed. */
#include "asset/image/codecs.h"
#include "base/os/library.h"
#include "base/os/thread.h"

#include <stdlib.h>
#include <string.h>
#include <tiffio.h>

#define BEST_RATIO 32768 /* that of Zstandard */

// clang-format off
#define FUNCTIONS(X)                                                                                                   \
    X(TIFFOpenOptionsAlloc) X(TIFFOpenOptionsFree) X(TIFFOpenOptionsSetErrorHandlerExtR)                               \
    X(TIFFOpenOptionsSetWarningHandlerExtR) X(TIFFClientOpenExt) X(TIFFClose) X(TIFFGetFieldDefaulted) X(TIFFIsTiled)  \
    X(TIFFTileSize) X(TIFFStripSize) X(TIFFComputeTile) X(TIFFComputeStrip) X(TIFFReadEncodedTile)                     \
    X(TIFFReadEncodedStrip) X(TIFFReadRGBAImageOriented)
// clang-format on

static struct {
    FUNCTIONS(CD_LIBRARY_MEMBER)
} library;
static cd_error failure;

static void load(void) {
    static const cd_library_import imports[] = {FUNCTIONS(CD_LIBRARY_IMPORT)};
    cd_library_load_functions("libtiff.so.6", imports, CD_COUNT_OF(imports), &failure);
}

typedef struct tiff_input {
    const uint8_t *data;
    uint64_t size, offset;
    char complaint[200]; /* libtiff's first */
    TIFF *file;
    uint16_t bits, format, samples, colors;
    bool is_planar, is_inverted;
} tiff_input;

static tmsize_t read_bytes(thandle_t user, void *to, tmsize_t size) {
    tiff_input *input = user;
    if (input->offset >= input->size)
        return 0;
    size_t count = CD_MIN((size_t)size, input->size - input->offset);
    memcpy(to, input->data + input->offset, count);
    input->offset += count;
    return (tmsize_t)count;
}

static tmsize_t refuse_writing(thandle_t user, void *from, tmsize_t size) {
    (void)user, (void)from, (void)size;
    return -1;
}

static toff_t seek(thandle_t user, toff_t offset, int origin) {
    tiff_input *input = user;
    return input->offset = offset + (origin == SEEK_CUR ? input->offset : origin == SEEK_END ? input->size : 0);
}

static int close_nothing(thandle_t user) {
    (void)user;
    return 0;
}

static toff_t get_size(thandle_t user) {
    return ((const tiff_input *)user)->size;
}

/* With no input, it drops the message. */
CD_PRINTF(4, 0)
static int note_message(TIFF *file, void *user, const char *module, const char *format, va_list arguments) {
    (void)file, (void)module;
    tiff_input *input = user;
    if (input && !input->complaint[0])
        vsnprintf(input->complaint, sizeof input->complaint, format, arguments);
    return 1;
}

static bool fail_reading(const tiff_input *input, cd_error *error) {
    return cd_fail(error, CD_ERROR_FORMAT, "the TIFF image cannot be read: %s",
                   input->complaint[0] ? input->complaint : "it is damaged or cut short");
}

static uint16_t get_short(const tiff_input *input, uint32_t tag) {
    uint16_t value = 0;
    library.TIFFGetFieldDefaulted(input->file, tag, &value);
    return value;
}

static uint32_t get_long(const tiff_input *input, uint32_t tag) {
    uint32_t value = 0;
    library.TIFFGetFieldDefaulted(input->file, tag, &value);
    return value;
}

typedef union sample {
    uint8_t byte;
    uint16_t word;
    uint32_t whole;
    float single;
    double twice;
} sample;

/* Negative integers become 0, and one of 32 bits keeps its top 16. */
static void store_sample(const tiff_input *input, const uint8_t *from, bool inverts, cd_pixels *pixels, size_t at) {
    sample given = {0};
    memcpy(&given, from, input->bits / 8);
    if (pixels->type == CD_PIXEL_FLOAT) {
        float value = input->bits == 16   ? cd_half_to_float(given.word)
                      : input->bits == 32 ? given.single
                                          : (float)given.twice;
        ((float *)pixels->data)[at] = cd_texel_make_finite(inverts ? 1 - value : value);
        return;
    }
    uint32_t white = input->bits == 8 ? UINT8_MAX : UINT16_MAX;
    uint32_t value = input->bits == 8 ? given.byte : input->bits == 16 ? given.word : given.whole >> 16;
    if (input->format == SAMPLEFORMAT_INT)
        value = value > white / 2 ? 0 : value * white / (white / 2);
    value = inverts ? white - value : value;
    if (pixels->type == CD_PIXEL_UINT8)
        ((uint8_t *)pixels->data)[at] = (uint8_t)value;
    else
        ((uint16_t *)pixels->data)[at] = (uint16_t)value;
}

/* A strip or a tile, of all samples or of one plane. */
typedef struct chunk {
    uint32_t left, top, width, height;
    uint16_t plane;
    uint8_t *data;
    tmsize_t size;
} chunk;

static bool read_chunk(const tiff_input *input, const chunk *part, cd_pixels *pixels) {
    TIFF *file = input->file;
    tmsize_t size =
        library.TIFFIsTiled(file)
            ? library.TIFFReadEncodedTile(file, library.TIFFComputeTile(file, part->left, part->top, 0, part->plane),
                                          part->data, part->size)
            : library.TIFFReadEncodedStrip(file, library.TIFFComputeStrip(file, part->top, part->plane), part->data,
                                           part->size);
    size_t bytes = input->bits / 8, samples = input->is_planar ? 1 : input->samples;
    size_t rows = CD_MIN(part->height, pixels->height - part->top),
           columns = CD_MIN(part->width, pixels->width - part->left);
    if (size < 0 || (size_t)size / rows / part->width < samples * bytes)
        return false;
    for (size_t y = 0; y < rows; y++) {
        for (size_t x = 0; x < columns; x++) {
            const uint8_t *from = part->data + (y * part->width + x) * samples * bytes;
            size_t first = 4 * ((part->top + y) * pixels->width + part->left + x) + part->plane;
            for (size_t i = 0; i < CD_MIN(samples, input->colors + 1u); i++)
                store_sample(input, from + i * bytes, input->is_inverted && part->plane + i == 0, pixels, first + i);
        }
    }
    return true;
}

/* The samples go to the first channels, in their order. */
static bool read_samples(const tiff_input *input, cd_pixels *pixels, cd_error *error) {
    bool tiled = library.TIFFIsTiled(input->file);
    chunk part = {
        .width = tiled ? get_long(input, TIFFTAG_TILEWIDTH) : pixels->width,
        .height = get_long(input, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP),
        .size = tiled ? library.TIFFTileSize(input->file) : library.TIFFStripSize(input->file),
    };
    if (part.width == 0 || part.height == 0 || part.size <= 0 || (uint64_t)part.size / BEST_RATIO > input->size)
        return fail_reading(input, error);
    part.data = calloc(1, (size_t)part.size);
    if (!part.data)
        return cd_fail_memory(error);
    bool ok = true;
    for (; ok && part.plane < (input->is_planar ? CD_MIN(input->samples, input->colors + 1) : 1); part.plane++)
        for (part.top = 0; ok && part.top < pixels->height; part.top += CD_MIN(part.height, pixels->height))
            for (part.left = 0; ok && part.left < pixels->width; part.left += CD_MIN(part.width, pixels->width))
                ok = read_chunk(input, &part, pixels);
    free(part.data);
    return ok || fail_reading(input, error);
}

/* libtiff's own conversion serves palettes, CMYK, YCbCr, Lab and samples of under 8 bits. */
static bool read_converted(const tiff_input *input, uint16_t orientation, cd_pixels *pixels, cd_error *error) {
    uint32_t *words = pixels->data;
    if (!library.TIFFReadRGBAImageOriented(input->file, pixels->width, pixels->height, words, orientation, true))
        return fail_reading(input, error);
    for (size_t i = 0; i < (size_t)pixels->width * pixels->height; i++)
        memcpy(&words[i], (uint8_t[]){TIFFGetR(words[i]), TIFFGetG(words[i]), TIFFGetB(words[i]), TIFFGetA(words[i])},
               4);
    return true;
}

static cd_pixels *read_image(tiff_input *input, cd_error *error) {
    uint16_t orientation = get_short(input, TIFFTAG_ORIENTATION);
    uint16_t extra_count = 0, *extras = NULL, bits = input->bits = get_short(input, TIFFTAG_BITSPERSAMPLE);
    library.TIFFGetFieldDefaulted(input->file, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    input->format = get_short(input, TIFFTAG_SAMPLEFORMAT);
    input->samples = get_short(input, TIFFTAG_SAMPLESPERPIXEL);
    uint16_t meaning = input->samples >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
    library.TIFFGetFieldDefaulted(input->file, TIFFTAG_PHOTOMETRIC, &meaning);
    input->colors = meaning == PHOTOMETRIC_RGB ? 3 : 1;
    input->is_planar = get_short(input, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    input->is_inverted = meaning == PHOTOMETRIC_MINISWHITE;
    bool floats = input->format == SAMPLEFORMAT_IEEEFP, has_alpha = input->samples > input->colors;
    bool direct = meaning <= PHOTOMETRIC_RGB && input->samples >= input->colors && input->format <= SAMPLEFORMAT_VOID &&
                  (bits == 16 || bits == 32 || bits == (floats ? 64 : 8));
    cd_pixel_type type = !direct || bits == 8 ? CD_PIXEL_UINT8 : floats ? CD_PIXEL_FLOAT : CD_PIXEL_UINT16;
    uint32_t width = get_long(input, TIFFTAG_IMAGEWIDTH), height = get_long(input, TIFFTAG_IMAGELENGTH);
    if ((uint64_t)width * height / 8 / BEST_RATIO * bits > input->size) {
        cd_error_set(error, CD_ERROR_FORMAT, "the TIFF image is too short for the size that it states, %ux%u", width,
                     height);
        return NULL;
    }
    cd_pixels *pixels = cd_pixels_create(width, height, type, error);
    if (!pixels || !(direct ? read_samples(input, pixels, error) : read_converted(input, orientation, pixels, error))) {
        cd_shared_release(pixels);
        return NULL;
    }
    static const char *const swizzles[2][2] = {{"rrr1", "rrrg"}, {"rgb1", "rgba"}};
    cd_arrangement how = {
        .swizzle = direct ? swizzles[input->colors == 3][has_alpha] : NULL,
        .is_premultiplied = extra_count > 0 && extras[0] == EXTRASAMPLE_ASSOCALPHA,
        .flips_x = orientation == ORIENTATION_TOPRIGHT || orientation == ORIENTATION_BOTRIGHT ||
                   orientation >= ORIENTATION_RIGHTBOT,
        .flips_y = orientation == ORIENTATION_BOTRIGHT || orientation == ORIENTATION_BOTLEFT ||
                   orientation == ORIENTATION_RIGHTTOP || orientation == ORIENTATION_RIGHTBOT,
        .transposes = orientation >= ORIENTATION_LEFTTOP,
    };
    pixels = cd_pixels_arrange(pixels, how, error);
    if (pixels && type == CD_PIXEL_UINT8 && extra_count > 0 && extras[0] == EXTRASAMPLE_UNSPECIFIED)
        cd_pixels_mend_alpha(pixels);
    return pixels;
}

cd_pixels *cd_tiff_decode(const uint8_t *data, size_t size, cd_error *error) {
    static cd_once once = CD_ONCE_INIT;
    cd_once_run(&once, load);
    if (failure.code != CD_OK) {
        cd_error_set(error, failure.code, "TIFF images need libtiff: %s", failure.message);
        return NULL;
    }
    TIFFOpenOptions *options = library.TIFFOpenOptionsAlloc();
    if (!options) {
        cd_error_memory(error);
        return NULL;
    }
    tiff_input input = {data, size};
    library.TIFFOpenOptionsSetErrorHandlerExtR(options, note_message, &input);
    library.TIFFOpenOptionsSetWarningHandlerExtR(options, note_message, NULL);
    input.file = library.TIFFClientOpenExt("image", "rm", &input, read_bytes, refuse_writing, seek, close_nothing,
                                           get_size, NULL, NULL, options);
    library.TIFFOpenOptionsFree(options);
    if (!input.file) {
        fail_reading(&input, error);
        return NULL;
    }
    input.complaint[0] = 0; /* about tags that it has skipped */
    cd_pixels *pixels = read_image(&input, error);
    library.TIFFClose(input.file);
    return pixels;
}
