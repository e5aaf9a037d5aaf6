/* What carries over from one frame to the next: culling history, motion, TAA and shadow maps. */
#include "render/stage.h"

#include <math.h>

/* Balls on both sides of a wall. */
static cd_object add_crowd(stage *s) {
    cd_material grey = stage_material(s, cd_material_defaults());
    cd_mesh ball = cd_mesh_create_sphere(s->assets, 0.3, 32, NULL);
    for (int i = 0; i < 200; i++)
        stage_add(s, ball, grey, (cd_vec3){3 * sin(i * 1.7), 2 * sin(i * 2.9), (i % 2 ? 1 : -1) * (1 + i % 7 * 0.2)});
    return stage_add_box(s, (cd_vec3){9, 7, 0.1}, grey, (cd_vec3){0});
}

static void history_changes_no_id_after_a_cut_a_move_or_a_resize(void **state) {
    (void)state;
    for (cd_raster raster = CD_RASTER_AUTO; raster <= CD_RASTER_HARDWARE; raster += 2) {
        stage culled, plain;
        stage *both[] = {&culled, &plain};
        cd_object walls[2];
        for (int i = 0; i < 2; i++) {
            stage_open(both[i], 0);
            both[i]->desc.settings.raster = raster;
            walls[i] = add_crowd(both[i]);
        }
        plain.desc.settings.culling = CD_CULLING_OFF;
        for (int frame = 0; frame < 8; frame++) {
            cd_picture *pictures[2];
            for (int i = 0; i < 2; i++) {
                stage_look(both[i], (cd_vec3){frame * 0.1, 0, frame / 2 % 2 ? -8 : 8}, (cd_vec3){0});
                cd_object_set_position(both[i]->world, walls[i], (cd_vec3){frame == 5 ? 6 : 0, 0, 0}, NULL);
                both[i]->desc.width = frame < 7 ? 201 : 77;
                pictures[i] = stage_draw(both[i], ID | DEPTH);
            }
            assert_same_output(pictures[0], pictures[1], CD_OUTPUT_ID);
            assert_same_output(pictures[0], pictures[1], CD_OUTPUT_DEPTH);
            if (frame == 1 || frame == 3)
                assert_true(pictures[0]->stats.instances.drawn <= 101); /* the wall, and those before it */
            cd_picture_destroy(pictures[0]);
            cd_picture_destroy(pictures[1]);
        }
        stage_close(&plain);
        stage_close(&culled);
    }
}

static void a_device_without_wide_atomics_sees_the_same(void **state) {
    (void)state;
    cd_picture *pictures[2];
    for (int i = 0; i < 2; i++) {
        stage s;
        stage_open(&s, i ? CD_SIMULATE_NO_ATOMICS64 : 0);
        add_crowd(&s);
        stage_add_light(&s, (cd_light){CD_LIGHT_DIRECTIONAL, .intensity = 2}, (cd_vec3){1, 2, 3}, (cd_vec3){0});
        stage_look(&s, (cd_vec3){1, 1, 8}, (cd_vec3){0});
        s.desc.settings.shadows = CD_SHADOWS_PCF;
        cd_picture_destroy(stage_draw(&s, ID));
        pictures[i] = stage_draw(&s, ID | COLOR);
        if (i) {
            cd_error error;
            s.desc.settings.raster = CD_RASTER_COMPUTE;
            assert_null(cd_render(s.world, &s.desc, &error));
            assert_error(error, CD_ERROR_UNSUPPORTED, "64-bit atomics");
        }
        stage_close(&s);
    }
    assert_same_output(pictures[0], pictures[1], CD_OUTPUT_ID);
    assert_true(color_psnr(pictures[0], pictures[1]) > 45);
    cd_picture_destroy(pictures[0]);
    cd_picture_destroy(pictures[1]);
}

static void assert_middle_moved(stage *s, double right, double down) {
    cd_picture *picture = stage_draw(s, MOTION | ID);
    size_t middle = picture->height / 2 * picture->width + picture->width / 2;
    const float *motion = picture->pixels[CD_OUTPUT_MOTION];
    assert_int_not_equal(((const uint32_t *)picture->pixels[CD_OUTPUT_ID])[middle], 0);
    assert_float_equal(motion[2 * middle], right, 1e-3);
    assert_float_equal(motion[2 * middle + 1], down, 1e-3);
    cd_picture_destroy(picture);
}

static void motion_follows_objects_and_the_camera(void **state) {
    (void)state;
    stage s;
    stage_open(&s, 0);
    s.desc.camera.height = 6.5; /* ten pixels a metre */
    cd_object box = stage_add_box(&s, (cd_vec3){3, 3, 1}, (cd_material){0}, (cd_vec3){0});
    assert_middle_moved(&s, 0, 0);
    cd_object_set_position(s.world, box, (cd_vec3){0.3, 0.2, 0}, NULL);
    assert_middle_moved(&s, 3, -2);
    assert_middle_moved(&s, 0, 0);
    stage_look(&s, (cd_vec3){0.5, 0, 5}, (cd_vec3){0.5, 0, 0});
    assert_middle_moved(&s, -5, 0);
    stage_close(&s);
}

static void motion_and_bounds_follow_a_skin_and_a_morph(void **state) {
    (void)state;
    stage s;
    stage_open(&s, 0);
    s.desc.camera.height = 6.5;
    /* At rest it lies far outside the view. */
    const float positions[] = {98, -2, 0, 102, -2, 0, 100, 2, 0}, up[] = {0, 1, 0, 0, 1, 0, 0, 1, 0};
    const float joint_weights[] = {1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0};
    cd_mesh_desc triangle = {.vertex_count = 3,
                             .positions = positions,
                             .joint_sets = 1,
                             .joints = (uint16_t[12]){0},
                             .joint_weights = joint_weights,
                             .morph_count = 1,
                             .morph_positions = up};
    cd_error error;
    cd_object joint = cd_object_create(s.world, &(cd_object_desc){.position = {-100, 0, 0}}, &error);
    cd_object object = cd_object_create(s.world, &(cd_object_desc){0}, &error);
    cd_skinned_mesh_renderer skin = {{cd_mesh_create(s.assets, &triangle, &error)},
                                     .joints = {.items = &joint, .count = 1},
                                     .weights = {.items = (float[]){0}, .count = 1}};
    cd_component component = cd_component_add(s.world, object, &cd_skinned_mesh_renderer_type, &skin, &error);
    assert_ok(component.id, error);
    assert_middle_moved(&s, 0, 0);
    cd_object_set_position(s.world, joint, (cd_vec3){-100.4, 0, 0}, NULL);
    assert_middle_moved(&s, -4, 0);
    cd_skinned_mesh_renderer *live = cd_component_get_data(s.world, component);
    live->weights = (cd_list){.items = (float[]){0.5F}, .count = 1};
    assert_ok(cd_component_commit(s.world, component, &error), error);
    assert_middle_moved(&s, 0, -5);
    assert_middle_moved(&s, 0, 0);
    stage_close(&s);
}

/* Slanted bars of many colours, thinner than two pixels. */
static void add_bars(stage *s) {
    stage_add_box(s, (cd_vec3){20, 20, 0.1}, stage_glow(s, (cd_color){0.05F, 0.1F, 0.3F}), (cd_vec3){0, 0, -2});
    for (int i = 0; i < 16; i++) {
        cd_color color = {0.2F + 0.05F * (float)i, 0.8F, 0.1F * (float)(i % 5)};
        cd_object bar = stage_add_box(s, (cd_vec3){0.1, 9, 0.01}, stage_glow(s, color), (cd_vec3){0.5 * i - 4, 0, -1});
        cd_object_rotate(s->world, bar, (cd_vec3){0, 0, 1}, 0.1 + 0.02 * i, NULL);
    }
}

static cd_picture *draw_frames(stage *s, int count) {
    while (--count > 0)
        cd_picture_destroy(stage_draw(s, COLOR));
    return stage_draw(s, COLOR);
}

static void taa_converges_on_the_still_and_forgets_at_a_cut(void **state) {
    (void)state;
    stage s;
    stage_open(&s, 0);
    add_bars(&s);
    s.desc.settings.samples = 64;
    cd_picture *still = stage_draw(&s, COLOR);
    s.desc.settings.samples = 1;
    cd_picture *plain = stage_draw(&s, COLOR | RADIANCE | ID); /* radiance keeps its passes apart, as TAA does */
    s.desc.settings.taa = CD_ON;
    cd_picture *converged = draw_frames(&s, 32), *exact = stage_draw(&s, COLOR | ID);
    print_message("one sample: %.1f dB; 32 frames: %.1f dB\n", color_psnr(plain, still), color_psnr(converged, still));
    assert_true(color_psnr(plain, still) < 25);
    assert_true(color_psnr(converged, still) > 35);
    assert_same_output(exact, plain, CD_OUTPUT_ID);

    s.desc.cut = true;
    cd_picture *after_cut = stage_draw(&s, COLOR);
    assert_same_output(after_cut, plain, CD_OUTPUT_COLOR);
    cd_picture *all[] = {still, plain, converged, exact, after_cut};
    for (size_t i = 0; i < 5; i++)
        cd_picture_destroy(all[i]);
    stage_close(&s);
}

static void taa_leaves_no_trail(void **state) {
    (void)state;
    stage s;
    stage_open(&s, 0);
    add_bars(&s);
    s.desc.settings.taa = CD_ON;
    cd_object box =
        stage_add_box(&s, (cd_vec3){0.8, 0.8, 0.01}, stage_glow(&s, (cd_color){0.9F, 0, 0}), (cd_vec3){-2, 0, 0});
    cd_picture *picture = draw_frames(&s, 8);
    for (int frame = 1; frame <= 8; frame++) {
        cd_picture_destroy(picture);
        cd_object_set_position(s.world, box, (cd_vec3){-2 + 0.3 * frame, 0, 0}, NULL);
        picture = stage_draw(&s, COLOR);
    }
    /* Four frames ago its middle was at x = -0.8. Behind it, nothing is redder than it is green. */
    const uint8_t *pixels = picture->pixels[CD_OUTPUT_COLOR];
    int reddest = -255, box_red = 0;
    for (uint32_t y = 24; y < 41; y++) {
        for (uint32_t x = 5; x < 60; x++) {
            const uint8_t *pixel = pixels + 4 * (y * picture->width + x);
            if (x < 43 && pixel[0] - pixel[1] > reddest)
                reddest = pixel[0] - pixel[1];
            box_red += pixel[0] > 200 && pixel[1] < 30;
        }
    }
    assert_true(box_red > 50);
    assert_true(reddest <= 0);
    cd_picture_destroy(picture);
    stage_close(&s);
}

static bool draws_shadows(stage *s) {
    cd_picture *picture = stage_draw(s, RADIANCE);
    bool drew = has_pass(picture, "clear shadows");
    cd_picture_destroy(picture);
    return drew;
}

static float middle_radiance(stage *s) {
    cd_picture *picture = stage_draw(s, RADIANCE);
    float value =
        ((const float *)
             picture->pixels[CD_OUTPUT_RADIANCE])[4 * (picture->height / 2 * picture->width + picture->width / 2)];
    cd_picture_destroy(picture);
    return value;
}

static void a_lamps_map_is_drawn_only_when_something_in_it_moves(void **state) {
    (void)state;
    stage s;
    stage_open(&s, 0);
    s.desc.settings.shadows = CD_SHADOWS_PCF;
    stage_add_box(&s, (cd_vec3){40, 40, 0.1}, (cd_material){0}, (cd_vec3){0});
    cd_object near = stage_add_box(&s, (cd_vec3){0.3, 0.3, 0.3}, (cd_material){0}, (cd_vec3){1, 0, 1});
    cd_object far = stage_add_box(&s, (cd_vec3){0.3, 0.3, 0.3}, (cd_material){0}, (cd_vec3){15, 0, 1});
    cd_object lamp = stage_add_light(&s, (cd_light){.intensity = 10, .range = 5}, (cd_vec3){2, 0, 2}, (cd_vec3){0});
    assert_true(draws_shadows(&s));
    assert_false(draws_shadows(&s));
    cd_object_set_position(s.world, far, (cd_vec3){16, 0, 1}, NULL);
    assert_false(draws_shadows(&s));
    assert_float_equal(middle_radiance(&s), 0, 1e-6);
    cd_object_set_position(s.world, near, (cd_vec3){1, 1, 1}, NULL);
    float lit = middle_radiance(&s);
    assert_true(lit > 0.1);

    cd_object_set_position(s.world, near, (cd_vec3){1, 0, 1}, NULL);
    cd_component renderer = cd_component_get(s.world, near, &cd_mesh_renderer_type),
                 light = cd_component_get(s.world, lamp, &cd_light_type);
    for (int opting = 0; opting < 3; opting++) { /* the object, the light, then neither */
        ((cd_mesh_renderer *)cd_component_get_data(s.world, renderer))->no_shadows = opting == 0;
        ((cd_light *)cd_component_get_data(s.world, light))->no_shadows = opting == 1;
        assert_true(cd_component_commit(s.world, renderer, NULL) && cd_component_commit(s.world, light, NULL));
        assert_float_equal(middle_radiance(&s), opting < 2 ? lit : 0, 1e-4);
    }
    stage_close(&s);
}

/* The shadow of a long wall runs through the picture's middle, along z. Gives its width from 10% to 90%, in metres. */
static double measure_penumbra(cd_light light, double height) {
    stage s;
    stage_open(&s, 0);
    s.desc.settings.shadows = CD_SHADOWS_PCSS;
    s.desc.width = 400;
    s.desc.height = 40;
    s.desc.camera.height = 0.1;
    stage_look(&s, (cd_vec3){0, 0.2, 0}, (cd_vec3){0});
    stage_add_box(&s, (cd_vec3){4, 0.01, 4}, (cd_material){0}, (cd_vec3){0, -0.005, 0});
    stage_add_box(&s, (cd_vec3){2, 0.001, 4}, (cd_material){0}, (cd_vec3){-1, height, 0});
    stage_add_light(&s, light, (cd_vec3){0, 6, 0}, (cd_vec3){0});
    cd_picture *picture = stage_draw(&s, RADIANCE);
    const float *radiance = picture->pixels[CD_OUTPUT_RADIANCE];
    double columns[400] = {0}, width = 0;
    for (int i = 0; i < 400 * 40; i++)
        columns[i % 400] += radiance[4 * i];
    for (int x = 0; x < 400; x++)
        width += columns[x] > 0.1 * columns[399] && columns[x] < 0.9 * columns[399] ? 1 / 400.0 : 0;
    assert_true(columns[0] == 0 && columns[399] > 0);
    cd_picture_destroy(picture);
    stage_close(&s);
    return width;
}

static void the_penumbra_has_its_geometric_width(void **state) {
    (void)state;
    const double inner = 0.687; /* an edge uncovers from 10% to 90% of a disc over this share of its width */
    for (int step = 0; step < 3; step++) {
        double height = 0.75 * (1 << step);
        double sun = measure_penumbra((cd_light){CD_LIGHT_DIRECTIONAL, .intensity = 1, .size = 0.1F}, height);
        double lamp = measure_penumbra(
            (cd_light){CD_LIGHT_SPOT, .intensity = 30, .inner_angle = 0.4F, .outer_angle = 0.5F, .size = 0.5F}, height);
        sun /= inner * 2 * tan(0.05) * height;
        lamp /= inner * 0.5 * height / (6 - height);
        print_message("caster at %.2f m: sun %.2f, lamp %.2f of the geometric width\n", height, sun, lamp);
        assert_float_equal(sun, 1, 0.25);
        assert_float_equal(lamp, 1, 0.25);
    }
}

static void shadow_edges_hold_still_while_the_camera_turns(void **state) {
    (void)state;
    stage s;
    stage_open(&s, 0);
    s.desc.settings.shadows = CD_SHADOWS_PCF;
    stage_add_box(&s, (cd_vec3){400, 0.1, 400}, (cd_material){0}, (cd_vec3){0, -0.05, 0});
    stage_add_box(&s, (cd_vec3){2, 0.01, 2}, (cd_material){0}, (cd_vec3){1, 3, 0});
    stage_add_light(&s, (cd_light){CD_LIGHT_DIRECTIONAL, .intensity = 1}, (cd_vec3){0, 1, 0.001}, (cd_vec3){0});
    cd_vec3 eye = {0.4, 1.5, 5};
    float first = 0;
    for (int frame = 0; frame < 12; frame++) {
        /* The lens is shifted so that the middle pixel always sees the origin, which lies on the shadow's edge. */
        stage_look(&s, eye, (cd_vec3){0.11 * frame, 0.04 * frame, 0});
        cd_matrix inverse;
        assert_true(cd_matrix_invert(&s.pose, &inverse));
        cd_vec3 origin = cd_matrix_get_column(&inverse, 3);
        s.desc.camera.fx = s.desc.camera.fy = 60;
        s.desc.camera.cx = 48 + 60 * origin.x / origin.z;
        s.desc.camera.cy = 32 - 60 * origin.y / origin.z;
        float value = middle_radiance(&s);
        first = frame == 0 ? value : first;
        assert_true(value > 0.02 && value < 0.29);
        assert_float_equal(value, first, 0.003);
    }
    stage_close(&s);
}

static bool note_triangles(void *user, const cd_picture *picture, cd_error *error) {
    (void)error;
    *(uint64_t *)user = picture->stats.triangles.drawn;
    return true;
}

static void frames_go_on_while_levels_of_detail_are_built(void **state) {
    (void)state;
    cd_error error;
    stage s;
    stage_open(&s, 0);
    cd_material grey = stage_material(&s, cd_material_defaults());
    stage_add(&s, cd_mesh_create_sphere(s.assets, 1, 200, NULL), grey, (cd_vec3){0});
    uint64_t first = 0, drawn = 0;
    cd_submit_desc frame = {s.desc, .receive = note_triangles, .user = &drawn};
    frame.render.settings.lod_error = 1;
    for (int i = 0; i < 100000 && 4 * drawn >= first; i++) {
        assert_ok(cd_render_submit(s.world, &frame, &error) && cd_render_wait(s.world, &error), error);
        first = i == 0 ? drawn : first;
    }
    assert_true(first > 10000 && drawn > 0 && 4 * drawn < first);
    /* The world ends while the next are under way. */
    stage_add(&s, cd_mesh_create_sphere(s.assets, 1, 220, NULL), grey, (cd_vec3){0});
    assert_ok(cd_render_submit(s.world, &frame, &error), error);
    stage_close(&s);
}

static void fused_passes_give_the_picture_of_separate_ones(void **state) {
    (void)state;
    stage s;
    stage_open(&s, 0);
    add_crowd(&s);
    cd_material_desc sign = cd_material_defaults();
    sign.unlit = true;
    sign.base_color = (cd_color){0.2f, 0.7f, 0.4f};
    stage_add_box(&s, (cd_vec3){1, 1, 1}, stage_material(&s, sign), (cd_vec3){0, 0, 4});
    stage_add_light(&s, (cd_light){CD_LIGHT_POINT, {1, 0.8f, 0.6f}, 30, .range = 9}, (cd_vec3){1, 1, 5}, (cd_vec3){0});
    stage_look(&s, (cd_vec3){3, 0, 14}, (cd_vec3){0});
    s.sky = (cd_sky_light){.color = {0.1f, 0.2f, 0.4f}, .intensity = 1};
    s.desc.settings.background_color = (cd_color){0.5f, 0.001f, 2};
    for (cd_background behind = CD_BACKGROUND_ENVIRONMENT; behind <= CD_BACKGROUND_COLOR; behind++) {
        s.desc.settings.background = behind;
        cd_picture *fused = stage_draw(&s, COLOR), *apart = stage_draw(&s, COLOR | RADIANCE);
        assert_true(has_pass(apart, "G-buffer") && !has_pass(fused, "G-buffer"));
        assert_true(color_psnr(fused, apart) > 55);
        assert_memory_equal(fused->pixels[CD_OUTPUT_COLOR], apart->pixels[CD_OUTPUT_COLOR], 4);
        cd_picture_destroy(fused);
        cd_picture_destroy(apart);
    }
    stage_close(&s);
}

static void pictures_read_back_later_are_those_read_at_once(void **state) {
    (void)state;
    stage s;
    cd_error error;
    cd_picture *expected[6];
    cd_future *futures[6];
    stage_open(&s, CD_SIMULATE_SEPARATE_MEMORY);
    add_bars(&s);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 6; i++) {
            stage_look(&s, (cd_vec3){i, 0, 5}, (cd_vec3){0});
            s.desc.width = 60 + 10 * i;
            if (round == 0)
                expected[i] = stage_draw(&s, COLOR | DEPTH);
            else
                assert_ok(futures[i] = cd_render_ahead(s.world, &s.desc, &error), error);
        }
        cd_picture_destroy(stage_draw(&s, COLOR | DEPTH));
    }
    for (int i = 5; i >= 0; i--) {
        cd_picture *picture = cd_future_wait(futures[i]);
        assert_int_equal(picture->width, expected[i]->width);
        assert_same_output(picture, expected[i], CD_OUTPUT_COLOR);
        assert_same_output(picture, expected[i], CD_OUTPUT_DEPTH);
        cd_picture_destroy(picture);
        cd_picture_destroy(expected[i]);
    }
    stage_close(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pictures_read_back_later_are_those_read_at_once),
        cmocka_unit_test(fused_passes_give_the_picture_of_separate_ones),
        cmocka_unit_test(frames_go_on_while_levels_of_detail_are_built),
        cmocka_unit_test(history_changes_no_id_after_a_cut_a_move_or_a_resize),
        cmocka_unit_test(a_device_without_wide_atomics_sees_the_same),
        cmocka_unit_test(motion_follows_objects_and_the_camera),
        cmocka_unit_test(motion_and_bounds_follow_a_skin_and_a_morph),
        cmocka_unit_test(taa_converges_on_the_still_and_forgets_at_a_cut),
        cmocka_unit_test(taa_leaves_no_trail),
        cmocka_unit_test(a_lamps_map_is_drawn_only_when_something_in_it_moves),
        cmocka_unit_test(the_penumbra_has_its_geometric_width),
        cmocka_unit_test(shadow_edges_hold_still_while_the_camera_turns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
