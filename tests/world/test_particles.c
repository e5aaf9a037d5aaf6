#include "world/fixture.h"

#include <stdlib.h>

#define ROOM 4096

typedef struct particle {
    uint32_t number;
    double age, x; /* where its emitter was */
} particle;

typedef struct swarm {
    size_t count, runs;
    particle all[ROOM];
} swarm;

static int compare_numbers(const void *a, const void *b) {
    uint32_t first = ((const particle *)a)->number, second = ((const particle *)b)->number;
    return (first > second) - (first < second);
}

/* Those that are alive, as the renderer would see them, in the order of their numbers. */
static void list_particles(swarm *alive) {
    cd_changes changes = {0};
    must(cd_mirror_complete(test_world, &test_error) && cd_world_collect(test_world, &changes, &test_error));
    alive->count = 0;
    alive->runs = changes.emissions.count;
    for (size_t i = 0; i < changes.emissions.count; i++) {
        const cd_emission *run = &changes.emissions.items[i];
        for (uint32_t k = 0; k < run->count; k++) {
            double share = k / fmax(run->count - 1, 1), age = run->age - k * run->interval;
            assert_true(age > -1e-6 && alive->count < ROOM);
            if (age < changes.emitters.items[run->emitter].fields.lifetime)
                alive->all[alive->count++] = (particle){
                    run->first + k, age, (1 - share) * run->poses[0].m[0][3] + share * run->poses[1].m[0][3]};
        }
    }
    qsort(alive->all, alive->count, sizeof *alive->all, compare_numbers);
    cd_changes_free(&changes);
}

/* With no frames, the time is set. The emitter moves along +X. */
static void run_emitter(cd_particles given, double seconds, int frames, double speed, swarm *alive) {
    cd_object object = make_object("emitter", CD_NO_OBJECT, (cd_vec3){0});
    given.time = frames ? 0 : seconds;
    attach(object, &cd_particles_type, &given);
    pass_time(frames ? 1e-12 : 0); /* until it has started, it leaves no trail */
    for (int frame = 1; frame <= frames; frame++) {
        place_object(object, (cd_vec3){speed * seconds * frame / frames});
        pass_time(seconds / frames);
    }
    list_particles(alive);
    must(cd_object_destroy(test_world, object, &test_error));
}

static void births_are_the_same_at_any_frame_rate_and_where_the_time_is_set(void **state) {
    (void)state;
    static swarm first, other;
    static const struct {
        cd_particles emitter;
        double seconds;
        size_t count;
    } cases[] = {
        {{100, .lifetime = 2}, 1.005, 100},
        {{100, .lifetime = 2}, 7.005, 200},
        {{100, .lifetime = 2, .prewarm = true}, 0.505, 200},
        {{100, .duration = 1, .lifetime = 2}, 2.505, 50},
        {{0, 30, .lifetime = 2}, 1.9, 30},
        {{0, 30, .lifetime = 2}, 2.1, 0},
        {{10, 30, 0.5F, .lifetime = 2}, 4.25, 20 + 4 * 30},
        {{0, 30, 0.5F, .lifetime = 2, .prewarm = true}, 0.25, 4 * 30},
    };
    for (size_t i = 0; i < CD_COUNT_OF(cases); i++) {
        run_emitter(cases[i].emitter, cases[i].seconds, 0, 0, &first);
        assert_int_equal(first.count, cases[i].count);
        for (int frames = 1; frames < 1000; frames = 5 * frames + 2) {
            run_emitter(cases[i].emitter, cases[i].seconds, frames, 0, &other);
            assert_int_equal(other.count, first.count);
            assert_true(other.runs <= 10);
            for (size_t k = 0; k < first.count; k++) {
                assert_int_equal(other.all[k].number, first.all[k].number);
                assert_true(k == 0 || first.all[k].number != first.all[k - 1].number);
                assert_double_equal(other.all[k].age, first.all[k].age, 1e-8);
            }
        }
    }
}

static void each_is_born_where_its_emitter_then_was(void **state) {
    (void)state;
    static swarm alive;
    for (int frames = 1; frames < 1000; frames *= 9) {
        run_emitter((cd_particles){100, 5, 0.4F, .lifetime = 2}, 3.005, frames, 4, &alive);
        assert_int_equal(alive.count, 200 + 5 * 5);
        for (size_t k = 0; k < alive.count; k++)
            assert_double_equal(alive.all[k].x, 4 * (3.005 - alive.all[k].age), 1e-6);
    }
    run_emitter((cd_particles){100, .lifetime = 2, .local = true}, 1, 9, 4, &alive);
    assert_true(alive.all[0].x == 4 && alive.all[99].x == 4);
}

static void a_call_emits_at_once_and_limits_are_errors(void **state) {
    (void)state;
    static swarm alive;
    cd_object object = make_object("emitter", CD_NO_OBJECT, (cd_vec3){3, 0, 0});
    cd_component emitter = attach(object, &cd_particles_type, &(cd_particles){.lifetime = 1});
    for (size_t frame = 0; frame < 4; frame++) {
        must(cd_particles_emit(test_world, emitter, 7, &test_error));
        pass_time(0.4);
        list_particles(&alive);
        assert_true(alive.count == 7 * CD_MIN(frame + 1, 2) && alive.all[0].x == 3);
    }
    assert_false(cd_particles_emit(test_world, emitter, CD_MAX_PARTICLES, &test_error));
    assert_error(test_error, CD_ERROR_LIMIT, "alive");
    assert_false(cd_component_add(test_world, object, &cd_particles_type, &(cd_particles){1e9F}, &test_error).id);
    assert_error(test_error, CD_ERROR_LIMIT, "alive");
    must(cd_component_set_enabled(test_world, emitter, false, &test_error));
    list_particles(&alive);
    assert_int_equal(alive.count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(births_are_the_same_at_any_frame_rate_and_where_the_time_is_set),
        world_test(each_is_born_where_its_emitter_then_was),
        world_test(a_call_emits_at_once_and_limits_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
