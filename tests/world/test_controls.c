#include "world/fixture.h"

static cd_input input;

static cd_object make_camera(const cd_component_type *control, const void *data) {
    cd_object object = make_object("camera", CD_NO_OBJECT, (cd_vec3){0, 0, 10});
    attach(object, &cd_camera_type, &(cd_camera){.fov = CD_PI / 2});
    attach(object, control, data);
    cd_world_set_input(test_world, &input);
    return object;
}

static cd_vec3 step(cd_object object, cd_input given, double seconds) {
    input = given;
    input.width = input.height = 200;
    must(cd_world_update(test_world, seconds, &test_error));
    return cd_object_get_world_position(test_world, object);
}

static cd_vec3 get_sight(cd_object object) {
    cd_matrix pose = cd_object_get_world_matrix(test_world, object);
    return cd_vec3_scale(cd_matrix_get_column(&pose, 2), -1);
}

static void orbiting_keeps_the_distance_and_the_target_in_sight(void **state) {
    (void)state;
    cd_object camera = make_camera(&cd_orbit_camera_type, NULL);
    assert_near(step(camera, (cd_input){.moved_x = 50}, 1), 0, 0, 10, 0);
    for (int i = 0; i < 40; i++) { /* it would pass over the top several times */
        cd_vec3 eye = step(camera, (cd_input){.down[CD_KEY_MOUSE_LEFT] = true, .moved_x = 30, .moved_y = 50}, 1);
        assert_double_equal(cd_vec3_length(eye), 10, 1e-9);
        assert_near(get_sight(camera), -eye.x / 10, -eye.y / 10, -eye.z / 10, 1e-9);
        assert_true(eye.y > 0 && (i > 0 || eye.x < 0)); /* the model follows the pointer */
    }
}

/* At 90 degrees and 10 m, 200 pixels span 20 m. */
static void panning_keeps_the_target_under_the_pointer_and_zooming_undoes_itself(void **state) {
    (void)state;
    cd_object camera = make_camera(&cd_orbit_camera_type, NULL);
    cd_input drag = {.down[CD_KEY_MOUSE_MIDDLE] = true, .moved_x = 30, .moved_y = 10};
    assert_near(step(camera, drag, 0), -3, 1, 10, 1e-9);
    assert_true(step(camera, (cd_input){.wheel = 3}, 0).z < 9);
    assert_near(step(camera, (cd_input){.wheel = -3}, 0), -3, 1, 10, 1e-9);
}

static void flying_goes_at_its_speed_along_the_line_of_sight(void **state) {
    (void)state;
    cd_object camera = make_camera(&cd_fly_camera_type, &(cd_fly_camera){.speed = 2, .sensitivity = 1});
    assert_near(step(camera, (cd_input){.down['W'] = true}, 1.5), 0, 0, 7, 1e-9);
    assert_near(step(camera, (cd_input){.down = {['D'] = true, ['E'] = true}}, sqrt(2)), 2, 2, 7, 1e-9);
    assert_near(step(camera, (cd_input){.down[CD_KEY_MOUSE_RIGHT] = true, .moved_x = 90}, 1), 2, 2, 7, 1e-9);
    cd_vec3 sight = get_sight(camera);
    assert_true(sight.x > 0.1);
    assert_near(step(camera, (cd_input){.down['W'] = true}, 1), 2 + 2 * sight.x, 2, 7 + 2 * sight.z, 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(orbiting_keeps_the_distance_and_the_target_in_sight),
        world_test(panning_keeps_the_target_under_the_pointer_and_zooming_undoes_itself),
        world_test(flying_goes_at_its_speed_along_the_line_of_sight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
