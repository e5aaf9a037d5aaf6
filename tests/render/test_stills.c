/* Adaptive sampling, the places of a still's samples, TAA's history, and warming up. */
#include "render/stage.h"

#include "app/engine.h"
#include "render/view.h"
#include "render/viewport/viewport.h"

#include <math.h>

static cd_error error;
#define must(call) assert_ok(call, error)

static void samples_come_in_opposite_pairs_and_each_has_a_stratum_of_its_own(void **state) {
    (void)state;
    for (uint32_t count = 2; count <= 70; count++) {
        bool taken[72] = {0};
        double x = 0, y = 0;
        for (uint32_t i = 0; i < count; i++) {
            cd_view view = cd_view_jitter((cd_view){0}, i, count);
            x += view.cx;
            y += view.cy;
            uint32_t stratum = (uint32_t)(cd_find_sample_share(i, count) * (float)(count < 8 ? count : count | 1));
            assert_false(taken[stratum]);
            taken[stratum] = true;
            if (count >= 8 && i % 2 == 1 && i + 2 < count)
                assert_true(hypot(x, y) / (i + 1) < 0.05);
        }
        assert_true(hypot(x, y) < 1e-5);
    }
}

/* A tent filter gives each pixel's weight to all rows, so a column's sum is the wires' width. */
static double draw_column_sum(stage *s) {
    cd_picture *picture = stage_draw(s, RADIANCE);
    const float *radiance = picture->pixels[CD_OUTPUT_RADIANCE];
    double sum = 0;
    for (size_t y = 0; y < picture->height; y++)
        sum += radiance[4 * (y * picture->width + 4)];
    cd_picture_destroy(picture);
    return sum;
}

static void a_wire_that_the_first_samples_miss_keeps_its_light(void **state) {
    (void)state;
    stage s;
    stage_open(&s, 0);
    s.desc.settings.samples = 64;
    s.desc.camera.height = 6.5; /* a pixel is 0.1 high */
    s.desc.width = 9;
    stage_add_box(&s, (cd_vec3){20, 20, 0.1}, stage_glow(&s, (cd_color){0}), (cd_vec3){0, 0, -1});
    cd_material white = stage_glow(&s, (cd_color){1, 1, 1});
    for (int i = 0; i < 12; i++)
        stage_add_box(&s, (cd_vec3){20, 0.004, 0.004}, white, (cd_vec3){0, -2.75 + 0.5083 * i, 0});
    assert_float_equal(draw_column_sum(&s), 12 * 0.04, 0.05);
    stage_close(&s);
}

/* The wires stand behind the camera, each at another place within its pixel. They are a quarter of a pixel wide. */
static void a_wire_in_a_mirror_keeps_its_light(void **state) {
    (void)state;
    for (int metallic = 0; metallic < 2; metallic++) {
        stage s;
        stage_open(&s, 0);
        s.desc.settings = (cd_render_settings){.exposure = 1};
        s.desc.camera.height = 6.5; /* a pixel is 0.1 high */
        s.desc.width = 9;
        cd_material_desc mirror = cd_material_defaults();
        mirror.base_color.r = mirror.base_color.g = mirror.base_color.b = mirror.metallic = (float)metallic;
        mirror.roughness = 0;
        stage_add_box(&s, (cd_vec3){20, 20, 0.1}, stage_material(&s, mirror), (cd_vec3){0, 0, -1});
        stage_look(&s, (cd_vec3){0, 0, 1}, (cd_vec3){0});
        cd_material white = stage_glow(&s, (cd_color){1, 1, 1});
        for (int i = 0; i < 12; i++)
            stage_add_box(&s, (cd_vec3){20, 0.025, 0.001}, white, (cd_vec3){0, -2.75 + 0.5083 * i, 2});
        double sum = draw_column_sum(&s);
        assert_float_equal(sum / (metallic ? 1 : 0.04), 12 * 0.25, 0.05); /* a dielectric reflects 4% */
        s.desc.settings.adaptive = CD_OFF;
        assert_float_equal(sum / draw_column_sum(&s), 1, 0.01);
        stage_close(&s);
    }
}

/* Black stripes, a fifth of a pixel wide, in the vertex colours of one flat mesh. Each row crosses them all. */
static void a_line_within_one_mesh_has_no_gaps(void **state) {
    (void)state;
    enum {
        STRIPS = 17
    };
    static float positions[STRIPS][6][3], colors[STRIPS][6][4];
    for (int i = 0; i < STRIPS; i++) {
        for (int k = 0; k < 6; k++) {
            int edge = i + "011010"[k] - '0', up = "001011"[k] - '0', pair = (edge + 1) / 2;
            positions[i][k][0] = -5.15F + 1.1F * (float)pair + (edge % 2 ? 0 : 0.02F) + 0.13F * (float)up;
            positions[i][k][1] = up ? 4 : -4;
            colors[i][k][0] = colors[i][k][1] = colors[i][k][2] = i % 2 ? 0 : 1;
            colors[i][k][3] = 1;
        }
    }
    stage s;
    stage_open(&s, 0);
    cd_mesh_desc stripes = {.vertex_count = 6 * STRIPS, .positions = **positions, .colors = **colors};
    stage_add(&s, cd_mesh_create(s.assets, &stripes, &error), (cd_material){0}, (cd_vec3){0});
    s.sky.intensity = 1;
    s.sky.color = (cd_color){1, 1, 1};
    s.desc.settings.samples = 16;
    s.desc.camera.height = 6.5;
    cd_picture *adaptive = stage_draw(&s, COLOR);
    s.desc.settings.adaptive = CD_OFF;
    cd_picture *whole = stage_draw(&s, COLOR);
    const uint8_t *a = adaptive->pixels[CD_OUTPUT_COLOR], *b = whole->pixels[CD_OUTPUT_COLOR];
    int darkest = 255, brightest = 0;
    for (size_t i = 0; i < 4 * (size_t)whole->width * whole->height; i += 4) {
        assert_int_in_range(a[i] - b[i], -12, 12);
        darkest = CD_MIN(darkest, b[i]);
        brightest = CD_MAX(brightest, b[i]);
    }
    assert_true(brightest - darkest > 30);
    cd_picture_destroy(adaptive);
    cd_picture_destroy(whole);
    stage_close(&s);
}

static uint32_t count_last_shaded(const stage *s) {
    uint32_t count = 0;
    cd_buffer list = s->engine->renderer->scratch.first->adaptive.list.buffer;
    must(cd_buffer_read(stage_get_gpu(s), list, CD_LIST_COUNTS * sizeof count, &count, sizeof count, &error));
    return count;
}

static void converged_pixels_stop_and_the_picture_holds(void **state) {
    (void)state;
    stage s;
    stage_open(&s, 0);
    stage_add_variety(&s);
    s.desc.settings = (cd_render_settings){.exposure = 1, .gi = CD_OFF};
    cd_picture *adaptive = stage_draw(&s, COLOR | DEPTH | ID), *again = stage_draw(&s, COLOR);
    assert_uint_in_range(count_last_shaded(&s), 1, s.desc.width * s.desc.height / 4 / 2);
    s.desc.settings.adaptive = CD_OFF;
    cd_picture *whole = stage_draw(&s, COLOR | DEPTH | ID);
    assert_true(has_pass(adaptive, "select quads") && !has_pass(whole, "select quads"));
    assert_true(color_psnr(adaptive, whole) > 48);
    assert_same_output(adaptive, again, CD_OUTPUT_COLOR);
    assert_same_output(adaptive, whole, CD_OUTPUT_DEPTH);
    assert_same_output(adaptive, whole, CD_OUTPUT_ID);
    s.desc.settings.adaptive = CD_ON;
    s.engine->renderer->backend.dispatch_work = 2000; /* which cuts the passes into bands */
    cd_picture *banded = stage_draw(&s, COLOR);
    assert_same_output(adaptive, banded, CD_OUTPUT_COLOR);
    for (cd_picture **picture = (cd_picture *[]){adaptive, again, whole, banded, NULL}; *picture; picture++)
        cd_picture_destroy(*picture);
    stage_close(&s);
}

static void after_warming_up_no_kind_of_material_compiles(void **state) {
    (void)state;
    stage s;
    stage_open(&s, 0);
    s.desc.outputs = COLOR;
    stage_add_box(&s, (cd_vec3){4, 3, 0.1}, stage_glow(&s, (cd_color){0.2F, 0.3F, 0.4F}), (cd_vec3){0});
    cd_picture *before = stage_draw(&s, COLOR);
    cd_material_desc kinds[] = {cd_material_defaults(), cd_material_defaults()};
    kinds[0].alpha_mode = CD_ALPHA_BLEND;
    kinds[0].alpha = 0.5F;
    kinds[1].unlit = true;
    cd_object boxes[2];
    for (int i = 0; i < 2; i++)
        boxes[i] = stage_add_box(&s, (cd_vec3){1, 1, 1}, stage_material(&s, kinds[i]), (cd_vec3){i, 0, 1});
    must(cd_render_warm_up(s.world, &s.desc, &error));
    size_t made = s.engine->renderer->backend.pipelines.count;
    for (int i = 0; i < 2; i++) {
        must(cd_object_destroy(s.world, boxes[i], &error));
        must(cd_render_borrow(s.world, &s.desc, &error));
    }
    cd_picture *after = stage_draw(&s, COLOR);
    assert_true(color_psnr(before, after) > 48);
    stage_add_box(&s, (cd_vec3){1, 1, 1}, stage_material(&s, kinds[1]), (cd_vec3){0, 0, 1});
    must(cd_render_borrow(s.world, &s.desc, &error));
    assert_int_equal(s.engine->renderer->backend.pipelines.count, made);
    cd_picture_destroy(before);
    cd_picture_destroy(after);
    stage_close(&s);
}

static void warming_up_leaves_no_history(void **state) {
    (void)state;
    stage s;
    stage_open(&s, 0);
    s.desc.settings.exposure = 0;
    cd_object box = stage_add_box(&s, (cd_vec3){4, 3, 0.1}, stage_glow(&s, (cd_color){50, 50, 50}), (cd_vec3){0});
    must(cd_render_warm_up(s.world, &s.desc, &error));
    must(cd_object_destroy(s.world, box, &error));
    stage_add_box(&s, (cd_vec3){4, 3, 0.1}, stage_glow(&s, (cd_color){0.5F, 0.5F, 0.5F}), (cd_vec3){0});
    const cd_picture *first = cd_render_borrow(s.world, &s.desc, &error);
    must(first);
    assert_float_equal(first->stats.exposure, 1, 1e-6);
    stage_close(&s);
}

/* One sample would leave each pixel black or white. */
static void edges_stay_smooth_when_a_turning_camera_stops(void **state) {
    (void)state;
    stage s;
    stage_open(&s, 0);
    s.desc.settings.taa = CD_ON;
    s.desc.settings.tonemap = CD_TONEMAP_NONE;
    s.desc.outputs = COLOR;
    stage_add_box(&s, (cd_vec3){2, 2, 0.01}, stage_glow(&s, (cd_color){1, 1, 1}), (cd_vec3){0});
    const cd_picture *picture = NULL;
    for (int frame = 0; frame <= 8; frame++) {
        stage_look(&s, (cd_vec3){0, 0, 5}, (cd_vec3){0.2 * CD_MIN(frame, 7) - 0.7, 0, 0});
        must(picture = cd_render_borrow(s.world, &s.desc, &error));
    }
    const uint8_t *color = picture->pixels[CD_OUTPUT_COLOR];
    uint32_t grey = 0;
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++)
        grey += color[4 * i] > 20 && color[4 * i] < 235;
    assert_true(grey > 50); /* of some 130 round the square */
    stage_close(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(samples_come_in_opposite_pairs_and_each_has_a_stratum_of_its_own),
        cmocka_unit_test(a_wire_that_the_first_samples_miss_keeps_its_light),
        cmocka_unit_test(a_wire_in_a_mirror_keeps_its_light),
        cmocka_unit_test(a_line_within_one_mesh_has_no_gaps),
        cmocka_unit_test(edges_stay_smooth_when_a_turning_camera_stops),
        cmocka_unit_test(warming_up_leaves_no_history),
        cmocka_unit_test(converged_pixels_stop_and_the_picture_holds),
        cmocka_unit_test(after_warming_up_no_kind_of_material_compiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
