#include "world/fixture.h"

static cd_view get_view(cd_camera_choice choice, uint32_t width, uint32_t height) {
    cd_view view;
    must(cd_world_get_view(test_world, &choice, width, height, &view, &test_error));
    return view;
}

static void a_camera_keeps_its_vertical_angle_and_ignores_its_scale(void **state) {
    (void)state;
    must(cd_world_load(test_world, write_puppet("puppet.gltf"), &test_error));
    cd_object eye = cd_object_find(test_world, CD_NO_OBJECT, "eye");
    must(cd_object_set_scale(test_world, eye, (cd_vec3){-3, 0.1, 7}, &test_error));
    for (uint32_t width = 50; width < 2000; width *= 5) {
        cd_view view = get_view((cd_camera_choice){0}, width, 200);
        assert_double_equal(2 * atan(100 / view.fy), 0.5, 1e-12);
        assert_true(view.fx == view.fy && view.cx == (width - 1) / 2.0 && view.cy == 99.5);
        assert_true(view.near_plane == 0.25 && view.far_plane == 40);
        assert_near(cd_matrix_transform_point(&view.pose, (cd_vec3){1, 2, 3}), 1, 2, 12, 1e-12);
    }
    cd_view view = get_view((cd_camera_choice){.height = 4, .near_plane = 2, .far_plane = CD_NO_CLIPPING}, 100, 200);
    assert_true(view.orthographic && view.fy == 50 && view.near_plane == 2 && view.far_plane == 0);
    cd_matrix pose = cd_matrix_identity();
    assert_true(get_view((cd_camera_choice){.pose = &pose}, 9, 9).far_plane == 0);
}

static void the_first_enabled_camera_is_used(void **state) {
    (void)state;
    cd_object first = make_object("", CD_NO_OBJECT, (cd_vec3){1}), second = make_object("", CD_NO_OBJECT, (cd_vec3){2});
    attach(second, &cd_camera_type, NULL);
    assert_true(get_view((cd_camera_choice){0}, 9, 9).pose.m[0][3] == 2);
    cd_component camera = attach(first, &cd_camera_type, NULL);
    assert_true(get_view((cd_camera_choice){0}, 9, 9).pose.m[0][3] == 1);
    assert_true(get_view((cd_camera_choice){second}, 9, 9).pose.m[0][3] == 2);
    must(cd_component_set_enabled(test_world, camera, false, &test_error));
    assert_true(get_view((cd_camera_choice){0}, 9, 9).pose.m[0][3] == 2);
}

/* The largest share of the picture's width or height that a box's corners span; all must be inside. */
static double measure_fill(const cd_view *view, cd_box box, uint32_t width, uint32_t height) {
    cd_matrix inverse;
    cd_box seen = cd_box_empty();
    assert_true(cd_matrix_invert(&view->pose, &inverse));
    for (int i = 0; i < 8; i++) {
        cd_vec3 p = {i & 1 ? box.max.x : box.min.x, i & 2 ? box.max.y : box.min.y, i & 4 ? box.max.z : box.min.z};
        p = cd_matrix_transform_point(&inverse, p);
        cd_vec3 at = {(view->cx + 0.5 - view->fx * p.x / p.z) / width,
                      (view->cy + 0.5 + view->fy * p.y / p.z) / height};
        assert_true(p.z < 0 && at.x > 0.04 && at.x < 0.96 && at.y > 0.04 && at.y < 0.96);
        seen = cd_box_merge(seen, (cd_box){at, at});
    }
    return fmax(seen.max.x - seen.min.x, seen.max.y - seen.min.y);
}

static void framing_fills_the_picture_at_any_shape_scale_and_place(void **state) {
    (void)state;
    static const cd_vec3 shapes[] = {{1, 1, 1}, {20, 1, 1}, {1, 30, 1}, {1, 1, 25}, {9, 0.01, 9}};
    static const uint32_t sizes[][2] = {{1280, 720}, {100, 1000}, {3000, 200}};
    static const double scales[] = {1e-5, 1, 1e4};
    cd_object object = make_object("", CD_NO_OBJECT, (cd_vec3){0});
    attach(object, &cd_mesh_renderer_type, &(cd_mesh_renderer){make_box((cd_vec3){1, 1, 1})});
    for (int i = 0; i < 45; i++) {
        double scale = scales[i / 15];
        cd_transform place = {
            cd_vec3_scale((cd_vec3){4e6, 300, -5e6}, scale), {0}, cd_vec3_scale(shapes[i % 5], scale)};
        must(cd_object_set_transform(test_world, object, &place, &test_error));
        cd_vec3 half = cd_vec3_scale(place.scale, 0.5);
        cd_box box = {cd_vec3_subtract(place.position, half), cd_vec3_add(place.position, half)};
        uint32_t width = sizes[i / 5 % 3][0], height = sizes[i / 5 % 3][1];
        cd_view view = get_view((cd_camera_choice){0}, width, height);
        assert_true(measure_fill(&view, box, width, height) > 0.8);
        assert_true(view.pose.m[0][2] > 0.2 && view.pose.m[1][2] > 0.2 && view.pose.m[2][2] > 0.6);
        assert_true(view.near_plane == 0 && view.far_plane == 0);
        view = get_view((cd_camera_choice){.fx = 500, 300, width * 0.3, height * 0.6, .up = {0, 0, 1}}, width, height);
        assert_true(measure_fill(&view, box, width, height) > 0.1 && view.pose.m[2][1] > 0.9);
    }
}

static void framing_all_around_holds_while_the_model_turns(void **state) {
    (void)state;
    cd_object object = make_object("", CD_NO_OBJECT, (cd_vec3){0});
    attach(object, &cd_mesh_renderer_type, &(cd_mesh_renderer){make_box((cd_vec3){8, 2, 1})});
    cd_view first = get_view((cd_camera_choice){.all_around = true}, 300, 300), view = first;
    double widest = 0;
    for (int i = 0; i < 36; i++) {
        cd_matrix turn = cd_matrix_compose((cd_vec3){0}, cd_quat_from_axis_angle((cd_vec3){0, 1, 0}, i * CD_PI / 18),
                                           (cd_vec3){1, 1, 1});
        view.pose = cd_matrix_multiply(&turn, &first.pose);
        widest = fmax(widest, measure_fill(&view, (cd_box){{-4, -1, -0.5}, {4, 1, 0.5}}, 300, 300));
    }
    assert_true(widest > 0.75);
}

static void wrong_choices_are_refused(void **state) {
    (void)state;
    cd_view view;
    cd_object plain = make_object("plain", CD_NO_OBJECT, (cd_vec3){0});
    const cd_camera_choice wrong[] = {{.fov = 4}, {.fov = 1, .height = 1},          {.fx = 1}, {.height = -1},
                                      {plain},    {.near_plane = 2, .far_plane = 1}};
    for (size_t i = 0; i < CD_COUNT_OF(wrong); i++) {
        assert_false(cd_world_get_view(test_world, &wrong[i], 9, 9, &view, &test_error));
        assert_int_equal(test_error.code, CD_ERROR_ARGUMENT);
    }
    view = get_view((cd_camera_choice){0}, 9, 9); /* an empty world still has a view */
    assert_double_equal(cd_matrix_determinant(&view.pose), 1, 1e-12);
}

static void a_pixel_gives_a_ray_and_its_points_give_that_pixel(void **state) {
    (void)state;
    cd_matrix pose = cd_matrix_look_at((cd_vec3){5, 1, 0}, (cd_vec3){0, 1, 0}, (cd_vec3){0, 1, 0});
    cd_view wide = get_view((cd_camera_choice){.pose = &pose, .fov = CD_PI / 2}, 200, 100);
    cd_view flat = get_view((cd_camera_choice){.pose = &pose, .height = 4}, 200, 100);
    cd_ray corner = cd_view_get_ray(&wide, 199.5, -0.5); /* the top right one; right is -Z */
    assert_near(corner.origin, 5, 1, 0, 0);
    assert_near(cd_vec3_scale(corner.direction, sqrt(6)), -1, 1, -2, 1e-12);
    corner = cd_view_get_ray(&flat, 199.5, -0.5);
    assert_near(corner.origin, 5, 3, -4, 1e-12);
    assert_near(corner.direction, -1, 0, 0, 1e-12);
    for (int i = 0; i < 2; i++) {
        cd_ray ray = cd_view_get_ray(i ? &flat : &wide, 31, 77.25);
        cd_vec3 point = cd_vec3_add(ray.origin, cd_vec3_scale(ray.direction, 9));
        assert_near(cd_view_project(i ? &flat : &wide, point), 31, 77.25, 5 - point.x, 1e-9);
    }
    assert_double_equal(cd_view_project(&wide, (cd_vec3){7, 0, 0}).z, -2, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(a_camera_keeps_its_vertical_angle_and_ignores_its_scale),
        world_test(the_first_enabled_camera_is_used),
        world_test(framing_fills_the_picture_at_any_shape_scale_and_place),
        world_test(framing_all_around_holds_while_the_model_turns),
        world_test(a_pixel_gives_a_ray_and_its_points_give_that_pixel),
        world_test(wrong_choices_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
