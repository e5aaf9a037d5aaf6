#include "base/os/spread.h"
#include "base/os/thread.h"
#include "support/support.h"

#include <sched.h>

enum {
    BYSTANDER,
    GIVER,
    FIRST_WORKER,
    SECOND_WORKER,
    THREADS
};

static void *wait_for(void *gate) {
    cd_mutex_lock(gate);
    cd_mutex_unlock(gate);
    return NULL;
}

static void only_the_workers_share_out_the_processors(void **state) {
    (void)state;
    cpu_set_t allowed, masks[THREADS], own, both, either;
    char name[16], name_after[16];
    assert_int_equal(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    if (CPU_COUNT(&allowed) < 2)
        skip();
    pthread_getname_np(pthread_self(), name, sizeof name);

    cd_mutex gate;
    cd_thread threads[THREADS];
    cd_mutex_init(&gate);
    cd_mutex_lock(&gate);
    assert_true(cd_thread_start(&threads[BYSTANDER], wait_for, &gate, NULL));
    cd_spread spread = cd_spread_begin();
    for (int i = GIVER; i < THREADS; i++)
        assert_true(cd_thread_start(&threads[i], wait_for, &gate, NULL));
    cd_spread_end(&spread);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_getaffinity_np(threads[i], sizeof masks[i], &masks[i]), 0);
    cd_mutex_unlock(&gate);
    for (int i = 0; i < THREADS; i++)
        cd_thread_join(threads[i]);
    cd_mutex_destroy(&gate);

    assert_int_equal(sched_getaffinity(0, sizeof own, &own), 0);
    assert_true(CPU_EQUAL(&own, &allowed));
    assert_true(CPU_EQUAL(&masks[BYSTANDER], &allowed));
    assert_true(CPU_EQUAL(&masks[GIVER], &allowed));
    CPU_AND(&both, &masks[FIRST_WORKER], &masks[SECOND_WORKER]);
    CPU_OR(&either, &masks[FIRST_WORKER], &masks[SECOND_WORKER]);
    assert_int_equal(CPU_COUNT(&both), 0);
    assert_true(CPU_EQUAL(&either, &allowed));
    pthread_getname_np(pthread_self(), name_after, sizeof name_after);
    assert_string_equal(name_after, name);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_workers_share_out_the_processors)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
