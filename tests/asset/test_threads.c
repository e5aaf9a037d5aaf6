#include "asset/sample.h"

#include <stdio.h>

/* The list is long enough to be parsed in slices, and the names hold all that could mislead the cutting. */
static void a_deep_chain_loads_on_threads(void **state) {
    (void)state;
    enum {
        COUNT = 50000
    };
    sample file = sample_create();
    sample_set(&file, "nodes/0/children", "[1]");
    for (int i = 1; i < COUNT; i++)
        sample_set(&file, "nodes/-", "{'name': '%d ]}\\', [{\\\\', 'children': [%d]}", i, i + 1);
    sample_set(&file, "nodes/-", "{}");
    cd_error error;
    cd_progress progress = {0};
    cd_read_options options = {cd_jobs_create(3, NULL), &progress};
    cd_model_data *model;
    assert_ok(model = cd_model_data_read(sample_save(&file), &options, &error), error);
    assert_int_equal(model->nodes.count, COUNT + 1);
    for (uint32_t i = 1; i < COUNT; i++) {
        char name[32];
        snprintf(name, sizeof name, "%u ]}\", [{\\", i);
        assert_string_equal(model->nodes.items[i].name, name);
        assert_int_equal(model->nodes.items[i].parent, i - 1);
    }
    assert_true(progress.done == 2 && progress.total == 2);
    cd_shared_release(model);
    cd_jobs_destroy(options.jobs);
    sample_free(&file);
}

static void a_cancelled_load_says_so(void **state) {
    (void)state;
    sample file = sample_create();
    cd_error error;
    assert_null(cd_model_data_read(sample_save(&file),
                                   &(cd_read_options){.progress = &(cd_progress){.cancelled = true}}, &error));
    assert_error(error, CD_ERROR_CANCELLED, "cancelled");
    sample_free(&file);
}

/* A fault in a slice is reported at its place in the whole text. */
static void a_fault_in_a_long_list_is_placed(void **state) {
    (void)state;
    FILE *stream = fopen(scratch_path("long.gltf"), "w");
    assert_non_null(stream);
    fputs("{\"asset\": {\"version\": \"2.0\"}, \"nodes\": [", stream);
    for (int line = 1; line < 90000; line++)
        fputs(line == 30000 ? "{oops},\n" : "{},\n", stream);
    fputs("{}]}", stream);
    assert_int_equal(fclose(stream), 0);
    cd_error error;
    cd_read_options options = {cd_jobs_create(3, NULL)};
    assert_null(cd_model_data_read(scratch_path("long.gltf"), &options, &error));
    assert_error(error, CD_ERROR_FORMAT, "invalid JSON at line 30000");
    cd_jobs_destroy(options.jobs);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_deep_chain_loads_on_threads),
        cmocka_unit_test(a_cancelled_load_says_so),
        cmocka_unit_test(a_fault_in_a_long_list_is_placed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
