#include "base/pool.h"
#include "base/ranges.h"
#include "support/random.h"
#include "support/support.h"

#include <stdlib.h>

static void an_array_grows_and_survives_a_refusal(void **state) {
    (void)state;
    CD_ARRAY(uint64_t) array = {0};
    for (uint64_t i = 0; i < 1000; i++)
        assert_true(cd_array_push(&array, i * i));
    assert_false(cd_array_reserve(&array, SIZE_MAX / 4));
    assert_true(cd_array_resize(&array, 500) && cd_array_resize(&array, 2000));
    for (uint64_t i = 0; i < 2000; i++)
        assert_int_equal(array.items[i], i < 500 ? i * i : 0);
    free(array.items);
}

static void an_arena_gives_zeroed_aligned_separate_memory(void **state) {
    (void)state;
    cd_arena arena = {0};
    for (int round = 0; round < 2; round++) {
        uint8_t *blocks[60];
        for (size_t i = 0; i < CD_COUNT_OF(blocks); i++) {
            blocks[i] = cd_arena_allocate(&arena, i * i * i + 1, 1);
            assert_int_equal((uintptr_t)blocks[i] % _Alignof(max_align_t), 0);
            assert_int_equal(blocks[i][0] | blocks[i][i * i * i], 0);
            memset(blocks[i], (int)i + 1, i * i * i + 1);
        }
        for (size_t i = 0; i < CD_COUNT_OF(blocks); i++)
            assert_true(blocks[i][0] == i + 1 && blocks[i][i * i * i] == i + 1);
        cd_arena_reset(&arena);
    }
    assert_null(cd_arena_allocate(&arena, SIZE_MAX / 2, 3));
    assert_string_equal(cd_arena_copy_text(&arena, "text"), "text");
    cd_arena_free(&arena);
}

static void a_pool_never_moves_an_item_or_honours_a_stale_handle(void **state) {
    (void)state;
    cd_pool pool = {.item_size = sizeof(uint64_t)};
    static struct {
        uint64_t handle, *item;
    } entries[3 * CD_POOL_PAGE];
    size_t live = 0;
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        uint32_t i = random_below(&seed, CD_COUNT_OF(entries));
        assert_ptr_equal(cd_pool_get(&pool, entries[i].handle), entries[i].item);
        if (entries[i].item) {
            assert_int_equal(*entries[i].item, entries[i].handle);
            cd_pool_remove(&pool, entries[i].handle);
            entries[i].item = NULL;
            live--;
        } else {
            cd_pool_remove(&pool, entries[i].handle); /* stale, though its slot may be in use again */
            entries[i].item = cd_pool_add(&pool, &entries[i].handle);
            assert_int_equal(*entries[i].item, 0);
            *entries[i].item = entries[i].handle;
            live++;
        }
        assert_int_equal(pool.count, live);
    }
    assert_true(pool.generations.count <= CD_COUNT_OF(entries));
    cd_pool_free(&pool);
}

static void ranges_are_first_fit_and_merge_when_given_back(void **state) {
    (void)state;
    cd_ranges ranges = {0};
    cd_range held[40] = {0};
    static char used[4096];
    const char vacant[16] = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        cd_range *range = &held[random_below(&seed, CD_COUNT_OF(held))];
        cd_ranges_give_back(&ranges, *range);
        memset(used + range->offset, 0, range->size);
        size_t size = 1 + random_below(&seed, sizeof vacant);
        *range = cd_ranges_take(&ranges, size);
        assert_ptr_equal(used + range->offset, memmem(used, sizeof used, vacant, size));
        memset(used + range->offset, 1, size);
    }
    for (size_t i = 0; i < CD_COUNT_OF(held); i++)
        cd_ranges_give_back(&ranges, held[i]);
    assert_true(ranges.end == 0 && ranges.gaps.count == 0);
    free(ranges.gaps.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_array_grows_and_survives_a_refusal),
        cmocka_unit_test(an_arena_gives_zeroed_aligned_separate_memory),
        cmocka_unit_test(a_pool_never_moves_an_item_or_honours_a_stale_handle),
        cmocka_unit_test(ranges_are_first_fit_and_merge_when_given_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
