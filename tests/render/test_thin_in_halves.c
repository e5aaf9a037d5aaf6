/* Points and lines on a device without 64-bit atomics. */
#include "base/os/file.h"
#include "render/stage.h"

static void points_and_lines_are_the_same_without_wide_atomics(void **state) {
    (void)state;
    static const char model[] = "v -1 -1 0\nv 1 -1 0\nv 0 1 0\nv -2 0 -1\nv 2 0 1\nv 0 0 1\n"
                                "o face\nf 1 2 3\no line\nl 4 5\no point\np 6\n";
    cd_error error;
    assert_ok(cd_file_write(scratch_path("a.obj"), model, strlen(model), &error), error);
    cd_picture *pictures[2];
    for (int i = 0; i < 2; i++) {
        stage s;
        stage_open(&s, i ? CD_SIMULATE_NO_ATOMICS64 : 0);
        assert_ok(cd_world_load(s.world, scratch_path("a.obj"), &error), error);
        pictures[i] = stage_draw(&s, ID | DEPTH);
        stage_close(&s);
    }
    assert_same_output(pictures[0], pictures[1], CD_OUTPUT_ID);
    size_t middle = pictures[1]->height / 2 * pictures[1]->width + pictures[1]->width / 2;
    assert_float_equal(((const float *)pictures[1]->pixels[CD_OUTPUT_DEPTH])[middle], 4, 1e-4);
    cd_picture_destroy(pictures[0]);
    cd_picture_destroy(pictures[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(points_and_lines_are_the_same_without_wide_atomics)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
