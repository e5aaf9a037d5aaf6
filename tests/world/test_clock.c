#include "world/fixture.h"

/* It goes along +X at 1 m/s, and turns about +Y at 1 radian a second. */
typedef struct runner {
    int steps, jumps;
    double moved, frame, unscaled;
} runner;

static void run(const cd_call *call) {
    runner *self = call->data;
    self->steps++;
    self->jumps += cd_world_get_input(call->world)->pressed[CD_KEY_SPACE];
    self->moved += cd_world_get_input(call->world)->moved_x;
    cd_vec3 at = cd_object_get_transform(call->world, call->object).position;
    place_object(call->object, (cd_vec3){at.x + call->seconds});
    must(cd_object_rotate(call->world, call->object, (cd_vec3){0, 1, 0}, call->seconds, &test_error));
    assert_double_equal(cd_world_get_time(call->world), self->steps * call->seconds, 1e-9);
    must(cd_world_set_clock(call->world, cd_world_get_clock(call->world), &test_error));
}

static void note_frame(const cd_call *call) {
    runner *self = call->data;
    self->frame = call->seconds;
    self->unscaled = call->unscaled_seconds;
}

static const cd_component_type runner_type = {"runner", .size = sizeof(runner), .update = note_frame,
                                              .fixed_update = run};
static cd_object athlete;

static runner *add_runner(double fixed_step) {
    must(cd_world_set_clock(test_world, (cd_clock){0, 1, fixed_step}, &test_error));
    athlete = make_object("athlete", CD_NO_OBJECT, (cd_vec3){0});
    return cd_component_get_data(test_world, attach(athlete, &runner_type, NULL));
}

static void fixed_steps_are_the_same_at_any_frame_rate(void **state) {
    (void)state;
    const runner *self = add_runner(1.0 / 60);
    const int rates[] = {60, 1, 7, 144, 1000};
    for (size_t i = 0; i < CD_COUNT_OF(rates); i++) {
        for (int frame = 1; frame <= rates[i]; frame++) {
            pass_time(1.0 / rates[i]);
            assert_int_equal(self->steps, 60 * i + (size_t)(60 * frame / rates[i]));
        }
    }
    assert_double_equal(cd_world_get_time(test_world), 5, 1e-9);
    assert_false(cd_world_update(test_world, 1e300, &test_error));
    assert_error(test_error, CD_ERROR_LIMIT, "fixed steps");
    assert_double_equal(cd_world_get_time(test_world), 5, 1e-9);
}

static void a_fixed_step_sees_each_press_once_and_none_from_a_pause(void **state) {
    (void)state;
    const runner *self = add_runner(0.1);
    cd_input input = {0};
    cd_world_set_input(test_world, &input);
    const double frames[] = {0.01, 0.01, 0.5, 0.5, 0.01, 0.5, 0.5, 0.5};
    for (size_t i = 0; i < CD_COUNT_OF(frames); i++) {
        must(cd_world_set_time_scale(test_world, i != 6, &test_error));
        cd_event events[] = {{i % 2 ? CD_EVENT_RELEASE : CD_EVENT_PRESS, CD_KEY_SPACE},
                             {CD_EVENT_MOVE, .x = input.x + 1}};
        cd_input_advance(&input, events, 2);
        pass_time(frames[i]);
    }
    assert_true(self->jumps == 2 && self->moved == 7); /* the first two presses fall within one step */
}

static void an_interpolator_shows_the_object_one_step_behind_and_smoothly(void **state) {
    (void)state;
    add_runner(0.1);
    attach(athlete, &cd_interpolator_type, NULL);
    for (int frame = 1; frame <= 40; frame++) {
        pass_time(0.03);
        cd_transform shown = cd_object_get_transform(test_world, athlete);
        assert_double_equal(shown.position.x, fmax(0.03 * frame - 0.1, 0), 1e-9);
        assert_double_equal(2 * asin(shown.rotation.y), shown.position.x, 1e-4);
    }
    place_object(athlete, (cd_vec3){50, 0, 0});
    pass_time(0.05);
    assert_near(cd_object_get_world_position(test_world, athlete), 50, 0, 0, 0);
    pass_time(0.1);
    assert_near(cd_object_get_world_position(test_world, athlete), 50.05, 0, 0, 1e-9);
    assert_double_equal(cd_world_get_interpolation(test_world), 0.5, 1e-9);
    must(cd_world_set_time_scale(test_world, 0, &test_error));
    uint64_t revision = test_world->revision;
    pass_time(1);
    assert_int_equal(test_world->revision, revision);
}

static void the_time_scale_slows_all_but_the_unscaled_seconds(void **state) {
    (void)state;
    const runner *self = add_runner(0.125);
    must(cd_world_set_time_scale(test_world, 0.25, &test_error));
    pass_time(2);
    assert_true(self->steps == 4 && self->frame == 0.5 && self->unscaled == 2 && cd_world_get_time(test_world) == 0.5);
    const cd_clock wrong[] = {{NAN, 1, 1}, {0, -1, 1}, {0, 1, 0}};
    for (size_t i = 0; i < CD_COUNT_OF(wrong); i++) {
        assert_false(cd_world_set_clock(test_world, wrong[i], &test_error));
        assert_error(test_error, CD_ERROR_ARGUMENT, "must be finite");
    }
}

static void a_saved_world_keeps_its_clock_and_one_with_objects_its_own(void **state) {
    (void)state;
    const cd_clock clock = {0.1 + 1e6, 0.5, 0.01};
    make_object("stone", CD_NO_OBJECT, (cd_vec3){0});
    must(cd_world_set_clock(test_world, clock, &test_error) &&
         cd_world_save(test_world, scratch_path("late.json"), &test_error));
    end_world(NULL);
    begin_world(NULL);
    must(cd_world_load(test_world, scratch_path("late.json"), &test_error));
    cd_clock loaded = cd_world_get_clock(test_world);
    assert_memory_equal(&loaded, &clock, sizeof clock);
    pass_time(2);
    must(cd_world_load(test_world, scratch_path("late.json"), &test_error));
    assert_true(cd_world_get_time(test_world) == clock.time + 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(fixed_steps_are_the_same_at_any_frame_rate),
        world_test(a_fixed_step_sees_each_press_once_and_none_from_a_pause),
        world_test(an_interpolator_shows_the_object_one_step_behind_and_smoothly),
        world_test(the_time_scale_slows_all_but_the_unscaled_seconds),
        world_test(a_saved_world_keeps_its_clock_and_one_with_objects_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
