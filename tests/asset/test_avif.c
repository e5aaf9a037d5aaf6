/* libavif writes the files. */
#include "asset/image/codecs.h"
#include "asset/store/store.h"
#include "base/os/library.h"
#include "support/support.h"

#include <avif/avif.h>
#include <dlfcn.h>

// clang-format off
#define FUNCTIONS(X)                                                                                                   \
    X(avifImageCreate) X(avifImageDestroy) X(avifRGBImageSetDefaults) X(avifImageRGBToYUV) X(avifEncoderCreate)        \
    X(avifEncoderWrite) X(avifEncoderDestroy) X(avifRWDataFree)
// clang-format on

static struct {
    FUNCTIONS(CD_LIBRARY_MEMBER)
} library;

static const uint16_t texels[2][3][4] = {
    {{65535, 0, 0, 65535}, {0, 65535, 0, 65535}, {0, 0, 65535, 0}},
    {{38055, 38055, 38055, 65535}, {1000, 2000, 3000, 30000}, {0, 0, 0, 65535}}, /* the grey is 203 nits in PQ */
};

/* Without loss, from the depth, the transfer and the transforms of `how`. */
static avifRWData encode(avifImage how) {
    static const cd_library_import imports[] = {FUNCTIONS(CD_LIBRARY_IMPORT)};
    cd_error error;
    assert_ok(cd_library_load_functions("libavif.so.16", imports, CD_COUNT_OF(imports), &error), error);
    avifImage *image = library.avifImageCreate(3, 2, how.depth, AVIF_PIXEL_FORMAT_YUV444);
    image->matrixCoefficients = AVIF_MATRIX_COEFFICIENTS_IDENTITY;
    image->transferCharacteristics = how.transferCharacteristics;
    image->transformFlags = how.transformFlags;
    image->irot = how.irot;
    image->imir = how.imir;
    avifRGBImage rgb;
    library.avifRGBImageSetDefaults(&rgb, image);
    rgb.depth = 16;
    rgb.pixels = (uint8_t *)texels;
    rgb.rowBytes = sizeof *texels;
    assert_int_equal(library.avifImageRGBToYUV(image, &rgb), AVIF_RESULT_OK);
    avifEncoder *encoder = library.avifEncoderCreate();
    encoder->quality = encoder->qualityAlpha = AVIF_QUALITY_LOSSLESS;
    encoder->speed = AVIF_SPEED_FASTEST;
    avifRWData file = {0};
    assert_int_equal(library.avifEncoderWrite(encoder, image, &file), AVIF_RESULT_OK);
    library.avifEncoderDestroy(encoder);
    library.avifImageDestroy(image);
    return file;
}

static cd_pixels *write_and_read(avifImage how) {
    avifRWData file = encode(how);
    cd_error error;
    cd_pixels *pixels;
    assert_ok(pixels = cd_pixels_decode(file.data, file.size, &error), error);
    assert_null(cd_pixels_decode(file.data, file.size - 9, &error));
    assert_error(error, CD_ERROR_FORMAT, "AVIF");
    library.avifRWDataFree(&file);
    return pixels;
}

static void other_images_load_neither_library(void **state) {
    (void)state;
    assert_null(cd_pixels_decode((const uint8_t *)"not an image", 12, NULL));
    assert_null(dlopen("libavif.so.16", RTLD_LAZY | RTLD_NOLOAD));
    assert_null(dlopen("libtiff.so.6", RTLD_LAZY | RTLD_NOLOAD));
}

static void each_depth_keeps_its_precision_and_alpha(void **state) {
    (void)state;
    for (uint32_t depth = 8; depth <= 12; depth += 2) {
        cd_pixels *pixels = write_and_read((avifImage){.depth = depth});
        assert_int_equal(pixels->type, depth == 8 ? CD_PIXEL_UINT8 : CD_PIXEL_UINT16);
        const uint16_t *wanted = (const uint16_t *)texels;
        for (size_t i = 0; i < 24; i++)
            assert_float_equal(depth == 8 ? ((uint8_t *)pixels->data)[i] * 257 : ((uint16_t *)pixels->data)[i],
                               wanted[i], ldexpf(1, 16 - (int)depth));
        cd_shared_release(pixels);
    }
}

static void pq_becomes_radiance(void **state) {
    (void)state;
    cd_pixels *pixels =
        write_and_read((avifImage){.depth = 12, .transferCharacteristics = AVIF_TRANSFER_CHARACTERISTICS_SMPTE2084});
    assert_int_equal(pixels->type, CD_PIXEL_FLOAT);
    assert_float_equal(((float *)pixels->data)[0], 10000 / 203.0, 0.01);
    assert_float_equal(((float *)pixels->data)[12], 1, 0.01);
    cd_shared_release(pixels);
}

/* The red texel starts at the top left. Axis 0 exchanges top and bottom. */
static void turns_and_mirrors_are_applied(void **state) {
    (void)state;
    const size_t places[4][3] = {{0, 3, 2}, {4, 0, 5}, {5, 2, 3}, {1, 5, 0}};
    for (uint8_t turns = 0; turns < 4; turns++) {
        for (uint8_t mirror = 0; mirror < 3; mirror++) {
            cd_pixels *pixels =
                write_and_read((avifImage){.depth = 8,
                                           .transformFlags = AVIF_TRANSFORM_IROT | (mirror ? AVIF_TRANSFORM_IMIR : 0),
                                           .irot = {turns},
                                           .imir = {mirror == 2}});
            assert_int_equal(pixels->width, turns % 2 ? 2 : 3);
            assert_int_equal(((uint32_t *)pixels->data)[places[turns][mirror]], 0xff0000ff);
            cd_shared_release(pixels);
        }
    }
}

static void write_file(const char *name, const void *data, size_t size) {
    FILE *file = fopen(scratch_path(name), "wb");
    assert_true(file && fwrite(data, size, 1, file) == 1 && fclose(file) == 0);
}

static void gltf_takes_it_before_its_fallback(void **state) {
    (void)state;
    static const char model[] =
        "{\"asset\": {\"version\": \"2.0\"}, \"extensionsRequired\": [\"EXT_texture_avif\"],"
        "\"images\": [{\"uri\": \"absent.png\"}, {\"uri\": \"a.avif\"}],"
        "\"textures\": [{\"source\": 0, \"extensions\": {\"EXT_texture_avif\": {\"source\": 1}}}],"
        "\"materials\": [{\"emissiveTexture\": {\"index\": 0}}], \"nodes\": [{\"mesh\": 0}],"
        "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}, \"material\": 0}]}],"
        "\"accessors\": [{\"componentType\": 5126, \"type\": \"VEC3\", \"count\": 3}]}";
    avifRWData file = encode((avifImage){.depth = 8});
    write_file("a.avif", file.data, file.size);
    write_file("a.gltf", model, strlen(model));
    library.avifRWDataFree(&file);
    cd_error error;
    cd_assets *assets = cd_assets_create(NULL, (cd_logger){0}, NULL);
    cd_model loaded = cd_model_load(assets, scratch_path("a.gltf"), NULL, &error);
    assert_ok(cd_asset_wait(assets, loaded.id, &error), error);
    assert_int_equal(cd_texture_get_info(assets, cd_model_get_texture(assets, loaded, 1)).width, 3);
    cd_assets_destroy(assets);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_images_load_neither_library),
        cmocka_unit_test(each_depth_keeps_its_precision_and_alpha),
        cmocka_unit_test(pq_becomes_radiance),
        cmocka_unit_test(turns_and_mirrors_are_applied),
        cmocka_unit_test(gltf_takes_it_before_its_fallback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
