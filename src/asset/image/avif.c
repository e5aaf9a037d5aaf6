/* Reads the first image of an AVIF file with libavif, which is loaded when it is first needed. */
#include "asset/image/codecs.h"
#include "base/bytes.h"
#include "base/os/library.h"
#include "base/os/thread.h"

#include <avif/avif.h>

#define WHITE_NITS 203.0F /* the reference white of ITU-R BT.2408 */

// clang-format off
#define FUNCTIONS(X)                                                                                                   \
    X(avifDecoderCreate) X(avifDecoderDestroy) X(avifDecoderSetIOMemory) X(avifDecoderParse) X(avifDecoderNextImage)   \
    X(avifRGBImageSetDefaults) X(avifImageYUVToRGB) X(avifResultToString)
// clang-format on

static struct {
    FUNCTIONS(CD_LIBRARY_MEMBER)
} library;
static cd_error failure;

static void load(void) {
    static const cd_library_import imports[] = {FUNCTIONS(CD_LIBRARY_IMPORT)};
    cd_library_load_functions("libavif.so.16", imports, CD_COUNT_OF(imports), &failure);
}

bool cd_avif_is_likely(const uint8_t *data, size_t size) {
    size_t brands = size >= 12 && memcmp(data + 4, "ftyp", 4) == 0 ? CD_MIN(size, data[3]) : 0;
    return cd_bytes_find(data, brands, "avif") || cd_bytes_find(data, brands, "avis");
}

static bool check(avifResult result, cd_error *error) {
    if (result == AVIF_RESULT_OUT_OF_MEMORY)
        return cd_fail_memory(error);
    return result == AVIF_RESULT_OK ||
           cd_fail(error, CD_ERROR_FORMAT, "the AVIF image cannot be read: %s", library.avifResultToString(result));
}

/* SMPTE ST 2084. */
static float decode_pq(float code) {
    float root = powf(code, 1 / 78.84375F);
    return 10000 / WHITE_NITS * powf(fmaxf(root - 0.8359375F, 0) / (18.8515625F - 18.6875F * root), 1 / 0.1593017578F);
}

/* The matrix is that of ITU-R BT.2407, from the primaries of BT.2020 to those of sRGB. */
static cd_pixels *to_radiance(const cd_pixels *codes, bool is_wide, cd_error *error) {
    static const float narrow[3][3] = {
        {1.6605F, -0.5876F, -0.0728F}, {-0.1246F, 1.1329F, -0.0083F}, {-0.0182F, -0.1006F, 1.1187F}};
    cd_pixels *pixels = cd_pixels_create(codes->width, codes->height, CD_PIXEL_FLOAT, error);
    for (size_t i = 0; pixels && i < (size_t)codes->width * codes->height; i++) {
        const uint16_t *from = (const uint16_t *)codes->data + 4 * i;
        float light[3], *to = (float *)pixels->data + 4 * i;
        for (int c = 0; c < 3; c++)
            light[c] = decode_pq((float)from[c] / UINT16_MAX);
        for (int c = 0; c < 3; c++)
            to[c] = is_wide ? fmaxf(narrow[c][0] * light[0] + narrow[c][1] * light[1] + narrow[c][2] * light[2], 0)
                            : light[c];
        to[3] = (float)from[3] / UINT16_MAX;
    }
    return pixels;
}

/* Quarter turns against the clock, and then a mirror. */
static cd_arrangement find_arrangement(const avifImage *image) {
    int turns = image->transformFlags & AVIF_TRANSFORM_IROT ? image->irot.angle % 4 : 0;
    cd_arrangement how = {.flips_x = turns == 1 || turns == 2, .flips_y = turns >= 2, .transposes = turns % 2 == 1};
    if (image->transformFlags & AVIF_TRANSFORM_IMIR)
        *((image->imir.axis == 1) != how.transposes ? &how.flips_x : &how.flips_y) ^= true;
    return how;
}

static cd_pixels *convert(const avifImage *image, cd_error *error) {
    bool is_pq = image->transferCharacteristics == AVIF_TRANSFER_CHARACTERISTICS_SMPTE2084;
    bool deep = image->depth > 8 || is_pq;
    cd_pixels *pixels = cd_pixels_create(image->width, image->height, deep ? CD_PIXEL_UINT16 : CD_PIXEL_UINT8, error);
    if (!pixels)
        return NULL;
    avifRGBImage rgb;
    library.avifRGBImageSetDefaults(&rgb, image);
    rgb.depth = deep ? 16 : 8;
    rgb.pixels = pixels->data;
    rgb.rowBytes = image->width * (deep ? 8 : 4);
    cd_pixels *result = !check(library.avifImageYUVToRGB(image, &rgb), error) ? NULL
                        : is_pq ? to_radiance(pixels, image->colorPrimaries == AVIF_COLOR_PRIMARIES_BT2020, error)
                                : cd_shared_retain(pixels);
    cd_shared_release(pixels);
    return cd_pixels_arrange(result, find_arrangement(image), error);
}

cd_pixels *cd_avif_decode(const uint8_t *data, size_t size, cd_error *error) {
    static cd_once once = CD_ONCE_INIT;
    cd_once_run(&once, load);
    if (failure.code != CD_OK) {
        cd_error_set(error, failure.code, "AVIF images need libavif: %s", failure.message);
        return NULL;
    }
    avifDecoder *decoder = library.avifDecoderCreate();
    if (!decoder) {
        cd_error_memory(error);
        return NULL;
    }
    decoder->codecChoice = AVIF_CODEC_CHOICE_AOM; /* dav1d prints its complaints */
    decoder->strictFlags = AVIF_STRICT_DISABLED;  /* older writers leave out boxes that browsers do without */
    decoder->ignoreExif = decoder->ignoreXMP = AVIF_TRUE;
    bool ok = check(library.avifDecoderSetIOMemory(decoder, data, size), error) &&
              check(library.avifDecoderParse(decoder), error) && check(library.avifDecoderNextImage(decoder), error);
    cd_pixels *pixels = ok ? convert(decoder->image, error) : NULL;
    library.avifDecoderDestroy(decoder);
    return pixels;
}
