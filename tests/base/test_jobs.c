#include <candela/jobs.h>

#include "base/memory.h"
#include "support/support.h"

#include <sched.h>

#define WORKERS 3

/* cmocka's assertions are for the main thread, so jobs only count. */
typedef struct coverage {
    cd_jobs *jobs;
    size_t grain;
    int visits[1000];
    atomic_int busy[WORKERS + 1], faults;
} coverage;

static void visit(void *user, size_t begin, size_t end, uint32_t thread) {
    coverage *seen = user;
    if (thread > WORKERS || end - begin > seen->grain || atomic_exchange(&seen->busy[thread], 1)) {
        seen->faults++;
        return;
    }
    for (size_t i = begin; i < end; i++)
        seen->visits[i]++;
    sched_yield();
    seen->busy[thread] = 0;
}

static void a_loop_visits_each_item_once(void **state) {
    (void)state;
    cd_jobs *jobs = cd_jobs_create(WORKERS, NULL);
    assert_int_equal(cd_jobs_get_worker_count(jobs), WORKERS);
    const size_t shapes[][2] = {{0, 1}, {1, 8}, {1000, 1}, {1000, 7}, {999, 1000}, {1000, SIZE_MAX}};
    for (size_t i = 0; i < 2 * CD_COUNT_OF(shapes); i++) {
        coverage seen = {.grain = shapes[i / 2][1]};
        cd_jobs_loop(i % 2 ? jobs : NULL, shapes[i / 2][0], seen.grain, visit, &seen);
        assert_int_equal(seen.faults, 0);
        for (size_t item = 0; item < CD_COUNT_OF(seen.visits); item++)
            assert_int_equal(seen.visits[item], item < shapes[i / 2][0]);
    }
    cd_jobs_destroy(jobs);
}

static void loop_inside(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    for (coverage *seen = (coverage *)user + begin; seen < (coverage *)user + end; seen++)
        cd_jobs_loop(seen->jobs, CD_COUNT_OF(seen->visits), seen->grain, visit, seen);
}

static void loops_nest(void **state) {
    (void)state;
    cd_jobs *jobs = cd_jobs_create(WORKERS, NULL);
    coverage seen[20];
    for (size_t i = 0; i < CD_COUNT_OF(seen); i++)
        seen[i] = (coverage){jobs, 50};
    cd_jobs_loop(jobs, CD_COUNT_OF(seen), 1, loop_inside, seen);
    for (size_t i = 0; i < CD_COUNT_OF(seen); i++) {
        assert_int_equal(seen[i].faults, 0);
        for (size_t item = 0; item < CD_COUNT_OF(seen->visits); item++)
            assert_int_equal(seen[i].visits[item], 1);
    }
    cd_jobs_destroy(jobs);
}

typedef struct term {
    cd_jobs *jobs;
    int index, value;
} term;

static void *fibonacci(void *user) {
    term *sum = user, a = {sum->jobs, sum->index - 1}, b = {sum->jobs, sum->index - 2};
    sum->value = sum->index;
    if (sum->index >= 2) {
        cd_future *first = cd_jobs_run(sum->jobs, fibonacci, &a, NULL),
                  *second = cd_jobs_run(sum->jobs, fibonacci, &b, NULL);
        sum->value = ((term *)cd_future_wait(first))->value;
        sum->value += ((term *)cd_future_wait(second))->value;
    }
    return sum;
}

static void jobs_wait_for_jobs_without_deadlock(void **state) {
    (void)state;
    for (uint32_t workers = 1; workers <= 4; workers += 3) {
        term sum = {cd_jobs_create(workers, NULL), 16};
        fibonacci(&sum);
        assert_int_equal(sum.value, 987);
        cd_jobs_destroy(sum.jobs);
    }
}

enum {
    WAITING,
    RUNNING,
    RELEASED
};

static void *hold(void *user) {
    atomic_int *gate = user;
    *gate = RUNNING;
    while (*gate != RELEASED)
        sched_yield();
    return user;
}

static void waiting_runs_a_job_that_no_worker_has_begun(void **state) {
    (void)state;
    cd_jobs *jobs = cd_jobs_create(1, NULL);
    atomic_int gate = WAITING;
    cd_future *held = cd_jobs_run(jobs, hold, &gate, NULL);
    while (gate != RUNNING)
        sched_yield();
    term one = {jobs, 1};
    cd_future *queued = cd_jobs_run(jobs, fibonacci, &one, NULL);
    assert_false(cd_future_is_ready(held) || cd_future_is_ready(queued));
    assert_ptr_equal(cd_future_wait(queued), &one);
    gate = RELEASED;
    while (!cd_future_is_ready(held))
        sched_yield();
    assert_ptr_equal(cd_future_wait(held), &gate);
    cd_jobs_destroy(jobs);
}

static void a_job_needs_a_pool(void **state) {
    (void)state;
    cd_error error;
    assert_null(cd_jobs_run(NULL, hold, NULL, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "pool");
}

static void mark_finished(void *data) {
    (*(int **)((cd_shared *)data + 1))[0]++;
}

static void retain_and_release(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    for (size_t i = begin; i < end; i++)
        cd_shared_release(cd_shared_retain(user));
}

static void shared_data_ends_with_its_last_reference(void **state) {
    (void)state;
    int finished = 0;
    cd_shared *data = cd_shared_create(sizeof *data + sizeof(int *), mark_finished);
    *(int **)(data + 1) = &finished;
    cd_jobs *jobs = cd_jobs_create(WORKERS, NULL);
    cd_jobs_loop(jobs, 100000, 1000, retain_and_release, data);
    cd_jobs_destroy(jobs);
    assert_int_equal(finished, 0);
    cd_shared_release(data);
    assert_int_equal(finished, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_visits_each_item_once),
        cmocka_unit_test(loops_nest),
        cmocka_unit_test(jobs_wait_for_jobs_without_deadlock),
        cmocka_unit_test(waiting_runs_a_job_that_no_worker_has_begun),
        cmocka_unit_test(a_job_needs_a_pool),
        cmocka_unit_test(shared_data_ends_with_its_last_reference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
