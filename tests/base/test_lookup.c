#include "base/base64.h"
#include "base/lookup.h"
#include "base/marks.h"
#include "world/fixture.h"

#include <stdlib.h>

static void a_table_agrees_with_an_array(void **state) {
    (void)state;
    uint64_t values[300] = {0}, seed = 3;
    cd_lookup table = {0};
    for (int step = 0; step < 100000; step++) {
        uint64_t index = next_random(&seed, 300), key = index << 32 | index % 7;
        assert_int_equal(cd_lookup_get(&table, key), values[index]);
        values[index] = next_random(&seed, 3);
        if (values[index])
            assert_true(cd_lookup_set(&table, key, values[index]));
        else
            cd_lookup_remove(&table, key);
    }
    assert_true(table.capacity <= 1024);
    free(table.entries);
}

static void marks_come_back_once_each_in_order(void **state) {
    (void)state;
    cd_marks marks = {0};
    uint32_t slot;
    assert_true(cd_marks_reserve(&marks, 1000));
    cd_marks_add(&marks, 1000);
    cd_marks_add(&marks, 64);
    cd_marks_add(&marks, 64);
    assert_true(cd_marks_take(&marks, &slot) && slot == 64);
    cd_marks_add(&marks, 63);
    assert_true(cd_marks_take(&marks, &slot) && slot == 63);
    assert_true(cd_marks_take(&marks, &slot) && slot == 1000);
    assert_false(cd_marks_take(&marks, &slot) || cd_marks_has(&marks, 5000));
    free(marks.words.items);
}

/* Section 10 of RFC 4648. */
static void base64_gives_the_standards_examples(void **state) {
    (void)state;
    static const char *const wanted[] = {"", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "Zm9vYmE=", "Zm9vYmFy"};
    for (size_t size = 0; size < CD_COUNT_OF(wanted); size++) {
        char *text = cd_base64_encode("foobar", size);
        assert_string_equal(text, wanted[size]);
        cd_bytes bytes = {(uint8_t *)text, strlen(text)};
        assert_true(cd_base64_decode(&bytes) && bytes.size == size && memcmp(text, "foobar", size) == 0);
        free(text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_agrees_with_an_array),
        cmocka_unit_test(marks_come_back_once_each_in_order),
        cmocka_unit_test(base64_gives_the_standards_examples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
