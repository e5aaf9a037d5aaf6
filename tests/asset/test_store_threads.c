#include "base/os/thread.h"
#include "world/fixture.h"

#include <sched.h>

#define RACERS 4

typedef struct racer {
    uint64_t seed;
    const char *paths[3];
    int ready, cancelled, damaged, wrong;
} racer;

static void judge(racer *r, cd_asset asset, bool is_mesh) {
    cd_error error;
    if (!cd_asset_wait(test_assets, asset, &error)) {
        r->cancelled += error.code == CD_ERROR_CANCELLED;
        r->damaged += error.code == CD_ERROR_FORMAT;
        r->wrong += error.code != CD_ERROR_CANCELLED && error.code != CD_ERROR_FORMAT;
        return;
    }
    cd_mesh mesh = is_mesh ? (cd_mesh){asset} : cd_model_get_mesh(test_assets, (cd_model){asset}, 0);
    cd_material_desc desc = cd_material_defaults();
    r->ready++;
    r->wrong += cd_mesh_get_info(test_assets, mesh).triangle_count != 1 ||
                !cd_material_update(test_assets, cd_mesh_get_material(test_assets, mesh, 0), &desc, NULL);
}

static void *race(void *user) {
    racer *r = user;
    for (int round = 0; round < 1500; round++) {
        const char *path = r->paths[next_random(&r->seed, 3)];
        bool is_mesh = next_random(&r->seed, 3) == 0;
        cd_asset asset =
            is_mesh ? cd_mesh_load(test_assets, path, NULL, NULL).id : cd_model_load(test_assets, path, NULL, NULL).id;
        if (next_random(&r->seed, 2))
            sched_yield();
        float progress = cd_asset_get_progress(test_assets, asset);
        r->wrong += !asset || !(progress >= 0 && progress <= 1);
        if (next_random(&r->seed, 8) == 0)
            cd_asset_cancel(test_assets, asset);
        if (next_random(&r->seed, 2))
            judge(r, asset, is_mesh);
        cd_asset_release(test_assets, asset);
    }
    return NULL;
}

static void loads_releases_and_cancels_race_in_any_order(void **state) {
    (void)state;
    racer racers[RACERS], sum = {.paths = {write_puppet("a.gltf"), write_puppet("b.gltf"), scratch_path("bad.gltf")}};
    cd_thread threads[RACERS];
    write_text(sum.paths[2], "{");
    for (int i = 0; i < RACERS; i++) {
        racers[i] = sum;
        racers[i].seed = i;
        must(cd_thread_start(&threads[i], race, &racers[i], &test_error));
    }
    for (int i = 0; i < RACERS; i++) {
        cd_thread_join(threads[i]);
        sum.ready += racers[i].ready;
        sum.cancelled += racers[i].cancelled;
        sum.damaged += racers[i].damaged;
        sum.wrong += racers[i].wrong;
    }
    assert_int_equal(sum.wrong, 0);
    assert_true(sum.ready > 0 && sum.cancelled > 0 && sum.damaged > 0);
}

static void a_store_can_end_while_it_loads(void **state) {
    (void)state;
    const char *path = write_puppet("a.gltf");
    for (int round = 0; round < 100; round++) {
        cd_assets *assets = cd_assets_create(NULL, (cd_logger){0}, NULL);
        must(cd_mesh_load(assets, path, NULL, &test_error).id);
        for (int i = 0; i < round % 10; i++)
            sched_yield();
        cd_assets_destroy(assets);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(loads_releases_and_cancels_race_in_any_order),
        cmocka_unit_test(a_store_can_end_while_it_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
