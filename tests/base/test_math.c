#include <candela/math.h>

#include "support/random.h"
#include "support/support.h"

#include <math.h>

#define assert_near(a, ...) assert_true(cd_vec3_length(cd_vec3_subtract(a, __VA_ARGS__)) < 1e-9)

static const cd_vec3 X = {1, 0, 0}, Y = {0, 1, 0}, Z = {0, 0, 1};

static cd_vec3 random_vector(uint64_t *seed) {
    return (cd_vec3){random_between(seed, -3, 3), random_between(seed, -3, 3), random_between(seed, -3, 3)};
}

static cd_quat random_rotation(uint64_t *seed) {
    cd_vec3 axis = random_vector(seed);
    return cd_quat_from_axis_angle(axis, random_between(seed, -7, 7));
}

static void rotations_are_right_handed_and_apply_right_to_left(void **state) {
    (void)state;
    cd_quat about_z = cd_quat_from_axis_angle((cd_vec3){0, 0, 5}, CD_PI / 2),
            about_x = cd_quat_from_axis_angle(X, CD_PI / 2);
    assert_near(cd_vec3_cross(X, Y), Z);
    assert_near(cd_quat_rotate(about_z, X), Y);
    assert_near(cd_quat_rotate(cd_quat_multiply(about_x, about_z), X), Z);
    assert_near(cd_vec3_normalize((cd_vec3){0}), (cd_vec3){0});
    assert_true(cd_quat_normalize((cd_quat){0}).w == 1);
}

static void slerp_turns_evenly_the_short_way(void **state) {
    (void)state;
    cd_quat end = cd_quat_from_axis_angle(Z, 1.5 * CD_PI);
    assert_near(cd_quat_rotate(cd_quat_slerp(cd_quat_identity(), end, 1.0 / 3), X), (cd_vec3){sqrt(0.75), -0.5, 0});
    assert_near(cd_quat_rotate(cd_quat_slerp(end, end, 0.5), X), (cd_vec3){0, -1, 0});
}

static void a_matrix_scales_then_rotates_then_moves(void **state) {
    (void)state;
    cd_matrix a = cd_matrix_compose((cd_vec3){10, 0, 0}, cd_quat_from_axis_angle(Z, CD_PI / 2), (cd_vec3){2, 3, -4});
    assert_near(cd_matrix_transform_point(&a, (cd_vec3){1, 1, 1}), (cd_vec3){7, 2, -4});
    assert_near(cd_matrix_transform_direction(&a, X), (cd_vec3){0, 2, 0});
    assert_true(fabs(cd_matrix_determinant(&a) + 24) < 1e-9);
    cd_matrix b = cd_matrix_compose(Y, cd_quat_identity(), (cd_vec3){1, 1, 1}), product = cd_matrix_multiply(&a, &b);
    assert_near(cd_matrix_transform_point(&product, (cd_vec3){0}), (cd_vec3){7, 0, 0});
}

static void decomposing_and_inverting_undo_any_transform(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        cd_vec3 position = random_vector(&seed), scale = random_vector(&seed), point = random_vector(&seed);
        scale = (cd_vec3){round & 1 ? 0 : scale.x, round & 2 ? 0 : scale.y, round & 4 ? 0 : scale.z};
        cd_quat rotation = random_rotation(&seed);
        cd_matrix matrix = cd_matrix_compose(position, rotation, scale), inverse;
        cd_matrix_decompose(&matrix, &position, &rotation, &scale);
        cd_matrix again = cd_matrix_compose(position, rotation, scale);
        cd_vec3 moved = cd_matrix_transform_point(&matrix, point);
        assert_near(cd_matrix_transform_point(&again, point), moved);
        assert_int_equal(cd_matrix_invert(&matrix, &inverse), round % 8 == 0);
        if (round % 8 == 0)
            assert_near(cd_matrix_transform_point(&inverse, moved), point);
    }
}

static void look_at_points_minus_z_at_the_target(void **state) {
    (void)state;
    cd_matrix pose = cd_matrix_look_at(X, (cd_vec3){5, 0, 0}, Y);
    assert_near(cd_matrix_transform_point(&pose, (cd_vec3){1, 2, -4}), (cd_vec3){5, 2, 1});
    pose = cd_matrix_look_at(Y, (cd_vec3){0}, Y);
    assert_near(cd_matrix_get_column(&pose, 2), Y);
    assert_true(fabs(cd_matrix_determinant(&pose) - 1) < 1e-9);
}

static void boxes_merge_and_transform(void **state) {
    (void)state;
    cd_matrix turn = cd_matrix_compose(Z, cd_quat_from_axis_angle(Z, CD_PI / 4), (cd_vec3){1, 1, 1});
    assert_true(cd_box_is_empty(cd_box_transform(cd_box_empty(), &turn)));
    cd_box box = cd_box_transform(cd_box_merge(cd_box_merge(cd_box_empty(), (cd_box){X, X}), (cd_box){Y, Y}), &turn);
    assert_near(box.min, (cd_vec3){-sqrt(0.5), 0, 1});
    assert_near(box.max, (cd_vec3){sqrt(0.5), sqrt(2), 1});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rotations_are_right_handed_and_apply_right_to_left),
        cmocka_unit_test(slerp_turns_evenly_the_short_way),
        cmocka_unit_test(a_matrix_scales_then_rotates_then_moves),
        cmocka_unit_test(decomposing_and_inverting_undo_any_transform),
        cmocka_unit_test(look_at_points_minus_z_at_the_target),
        cmocka_unit_test(boxes_merge_and_transform),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
