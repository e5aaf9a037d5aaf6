#include <candela/picture.h>

#include "asset/model.h"
#include "base/os/file.h"
#include "support/support.h"

#include <stdlib.h>

static uint8_t colors[] = {255, 0, 0, 255, 10, 20, 30, 128};
static float triples[] = {0, 0, 0, 0, 0.216f, 1};
static uint32_t ids[] = {0, 65535};
static const cd_picture picture = {
    1,
    2,
    {[CD_OUTPUT_COLOR] = colors, [CD_OUTPUT_ID] = ids, [CD_OUTPUT_NORMAL] = triples, [CD_OUTPUT_ALBEDO] = triples}};

static cd_pixels *save_and_read(const cd_picture *source, cd_output output, const char *name) {
    cd_error error;
    cd_pixels *pixels;
    assert_ok(cd_picture_save_output(source, output, scratch_path(name), &error), error);
    assert_ok(pixels = cd_pixels_read(scratch_path(name), NULL, &error), error);
    assert_true(pixels->width == source->width && pixels->height == source->height);
    return pixels;
}

static void expect_png(cd_output output, const void *wanted, size_t size) {
    cd_pixels *pixels = save_and_read(&picture, output, "picture.PNG");
    assert_memory_equal(pixels->data, wanted, size);
    cd_shared_release(pixels);
}

static void png_holds_colors_ids_normals_and_albedo(void **state) {
    (void)state;
    expect_png(CD_OUTPUT_COLOR, colors, 8);
    expect_png(CD_OUTPUT_ID, (uint16_t[]){0, 0, 0, 65535, 65535, 65535, 65535, 65535}, 16);
    expect_png(CD_OUTPUT_NORMAL, (uint8_t[]){0, 0, 0, 255, 128, 155, 255, 255}, 8);
    expect_png(CD_OUTPUT_ALBEDO, (uint8_t[]){0, 0, 0, 255, 0, 128, 255, 255}, 8);
}

static void jpeg_is_laid_over_white(void **state) {
    (void)state;
    cd_pixels *pixels = save_and_read(&(cd_picture){1, 1, {colors + 4}}, CD_OUTPUT_COLOR, "picture.jpeg");
    for (int i = 0; i < 3; i++)
        assert_true(abs(((uint8_t *)pixels->data)[i] - (127 + colors[4 + i] / 2)) <= 2);
    cd_shared_release(pixels);
}

static void npy_has_a_header_and_the_bytes(void **state) {
    (void)state;
    cd_error error;
    cd_bytes bytes;
    assert_ok(cd_picture_save_output(&picture, CD_OUTPUT_NORMAL, scratch_path("normal.npy"), &error), error);
    assert_ok(cd_file_read(scratch_path("normal.npy"), &bytes, &error), error);
    const char header[] = "\x93NUMPY\1\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (2, 1, 3), } ";
    assert_int_equal(bytes.size, 128 + sizeof triples);
    assert_memory_equal(bytes.data, header, sizeof header - 1);
    assert_int_equal(bytes.data[127], '\n');
    assert_memory_equal(bytes.data + 128, triples, sizeof triples);
    free(bytes.data);
}

static void a_suffix_chooses_or_is_refused(void **state) {
    (void)state;
    cd_error error;
    cd_output output;
    assert_true(cd_output_for_path("a.b/c.JPG", &output, &error) && output == CD_OUTPUT_COLOR);
    assert_true(cd_output_for_path("c.exr", &output, &error) && output == CD_OUTPUT_RADIANCE);
    assert_false(cd_output_for_path("a.png/c", &output, &error));
    assert_error(error, CD_ERROR_ARGUMENT,
                 "a.png/c: a file of the picture must end in .png, .jpg, .jpeg, .exr or .npy");
    assert_false(cd_output_check_path(CD_OUTPUT_POSITION, "position.png", &error));
    assert_error(error, CD_ERROR_ARGUMENT, "position output must end in .exr or .npy");
    assert_false(cd_output_check_path(CD_OUTPUT_COUNT, "a.npy", &error));
    assert_false(cd_picture_save(&picture, scratch_path("a.exr"), &error));
    assert_error(error, CD_ERROR_ARGUMENT, "without its radiance output");
}

static void a_failed_save_leaves_the_earlier_file(void **state) {
    (void)state;
    cd_error error;
    cd_bytes bytes;
    const char *path = scratch_path("id.png");
    assert_ok(cd_file_write(path, "earlier", 7, &error), error);
    assert_false(
        cd_picture_save_output(&(cd_picture){1, 1, {[CD_OUTPUT_ID] = &(uint32_t){65536}}}, CD_OUTPUT_ID, path, &error));
    assert_error(error, CD_ERROR_LIMIT, "id.png: the id 65536");
    assert_ok(cd_file_read(path, &bytes, &error), error);
    assert_string_equal((char *)bytes.data, "earlier");
    free(bytes.data);
}

static void a_copy_owns_all_that_it_points_to(void **state) {
    (void)state;
    char name[] = "lighting";
    cd_pass_time pass = {name, .gpu_ms = 2};
    cd_picture borrowed = picture, *copy;
    borrowed.stats.graph = (cd_graph_stats){.passes = &pass, .pass_count = 1};
    cd_error error;
    assert_ok(copy = cd_picture_copy(&borrowed, &error), error);
    name[0] = 0, pass.gpu_ms = 0;
    assert_string_equal(copy->stats.graph.passes[0].name, "lighting");
    assert_true(copy->stats.graph.passes[0].gpu_ms == 2);
    assert_ptr_not_equal(copy->pixels[CD_OUTPUT_ALBEDO], triples);
    assert_memory_equal(copy->pixels[CD_OUTPUT_ALBEDO], triples, 2 * cd_output_get_pixel_size(CD_OUTPUT_ALBEDO));
    assert_null(copy->pixels[CD_OUTPUT_DEPTH]);
    cd_picture_destroy(copy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_holds_colors_ids_normals_and_albedo), cmocka_unit_test(jpeg_is_laid_over_white),
        cmocka_unit_test(npy_has_a_header_and_the_bytes),          cmocka_unit_test(a_suffix_chooses_or_is_refused),
        cmocka_unit_test(a_failed_save_leaves_the_earlier_file),   cmocka_unit_test(a_copy_owns_all_that_it_points_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
