/* Shaders keep within their buffers: the transient ones, and the one that stands for those which are missing. */
#include "app/engine.h"
#include "render/stage.h"
#include "render/viewport/viewport.h"
#include "support/fences.h"

#include <stdlib.h>

static stage s;
static cd_buffer nothing;

static int open_fenced(void **state) {
    (void)state;
    cd_error error;
    setenv("CANDELA_TEST_DEVICE", "cpu", 1);
    stage_open(&s, 0);
    cd_gpu *gpu = stage_get_gpu(&s);
    nothing = make_fenced_buffer(gpu, (cd_buffer_desc){"nothing", 4096});
    assert_ok(cd_buffer_upload(gpu, nothing, 0, (char[4096]){0}, 4096, &error), error);
    s.engine->renderer->backend.nothing_address = cd_buffer_get_address(gpu, nothing);
    return 0;
}

static int close_fenced(void **state) {
    (void)state;
    cd_gpu *gpu = stage_get_gpu(&s);
    assert_true(remove_fences(gpu) > 5);
    cd_buffer_destroy(gpu, nothing);
    stage_close(&s);
    return 0;
}

static float draw_last_pixel(void) {
    cd_picture *picture = stage_draw(&s, RADIANCE);
    const float *radiance = picture->pixels[CD_OUTPUT_RADIANCE];
    float red = radiance[4 * ((size_t)picture->width * picture->height - 1)];
    cd_picture_destroy(picture);
    return red;
}

static void fog_under_a_sun_alone_reads_no_list_of_lights(void **state) {
    (void)state;
    cd_fog fog = {.density = 0.1F, .volumetric = true, .albedo = {1, 1, 1}};
    cd_object wall = stage_add_box(&s, (cd_vec3){20, 20, 0.1}, stage_glow(&s, (cd_color){0}), (cd_vec3){0});
    assert_true(cd_component_add(s.world, wall, &cd_fog_type, &fog, NULL).id != 0);
    stage_add_light(&s, (cd_light){CD_LIGHT_DIRECTIONAL, .intensity = 5}, (cd_vec3){0, 1, 4}, (cd_vec3){0});
    for (s.desc.settings.samples = 1; s.desc.settings.samples <= 8; s.desc.settings.samples *= 8)
        assert_true(draw_last_pixel() > 0.1F);
}

static void lists_of_lights_end_with_the_last_light(void **state) {
    (void)state;
    stage_add_box(&s, (cd_vec3){20, 20, 0.1}, stage_material(&s, cd_material_defaults()), (cd_vec3){0});
    for (int i = 0; i < 32; i++)
        stage_add_light(&s, (cd_light){CD_LIGHT_POINT, .intensity = 1, .range = 9, .no_shadows = true},
                        (cd_vec3){0.2 * i - 3, 0, 1}, (cd_vec3){0});
    assert_true(draw_last_pixel() > 0.01F);
}

/* Fragments come in quads, so those of an odd number of rows reach one row further. */
static void helper_invocations_read_no_pixel_below_the_picture(void **state) {
    (void)state;
    stage_add_box(&s, (cd_vec3){40, 20, 0.1}, stage_glow(&s, (cd_color){0.5F}), (cd_vec3){0});
    s.desc.width = 32;
    s.desc.height = 15;
    s.desc.settings.raster = CD_RASTER_HARDWARE;
    assert_float_equal(draw_last_pixel(), 0.5, 1e-3);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_fenced, close_fenced)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(fog_under_a_sun_alone_reads_no_list_of_lights),
        TEST(lists_of_lights_end_with_the_last_light),
        TEST(helper_invocations_read_no_pixel_below_the_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
