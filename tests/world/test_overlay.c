#include "world/fixture.h"
#include "world/overlay/overlay.h"

static cd_drawings taken;

static bool take(void) {
    cd_drawings_clear(&taken);
    return cd_overlay_take(test_world->overlay, false, &taken, &test_error);
}

static void figures_are_in_pixels_and_within_their_clips(void **state) {
    (void)state;
    cd_world_set_input(test_world, &(cd_input){.scale = 2});
    cd_draw_push_clip(test_world, (cd_rect){0, 0, 10, 10});
    cd_draw_push_clip(test_world, (cd_rect){5, -5, 10, 10});
    cd_draw_rect(test_world, (cd_rect){1, 2, 3, 4}, 9, 0xff);
    cd_draw_pop_clip(test_world);
    cd_draw_text(test_world, 10, 20, "H H", &(cd_text_style){50});
    must(take());
    assert_int_equal(taken.figures.count, 3);
    assert_memory_equal(taken.figures.items[0].numbers, ((float[]){2, 4, 8, 12, 3}), sizeof(float[5]));
    assert_memory_equal(taken.figures.items[0].clip, ((float[]){10, 0, 20, 10}), sizeof(float[4]));
    const cd_figure *letter = &taken.figures.items[1]; /* the font's ascent is 1.025 em, and a capital's height 0.698 */
    assert_double_equal(letter->numbers[1], 2 * (20 + 50 * (1.025 - 0.698)), 1);
    assert_double_equal(((const cd_glyph_bitmap *)letter->content)->height, 2 * 50 * 0.698, 1);
    assert_true(letter->clip[0] == 0 && letter->colors[0] == 0xffffffff);
}

static void a_drawing_lasts_for_one_picture_or_for_its_time(void **state) {
    (void)state;
    cd_debug_box(test_world, (cd_box){.max = {1, 1, 1}}, NULL, NULL);
    cd_debug_axes(test_world, NULL, 1, &(cd_debug_style){.seconds = 1});
    const size_t counts[] = {12 + 3, 3, 0};
    for (size_t i = 0; i < CD_COUNT_OF(counts); i++) {
        pass_time(0.4);
        must(take());
        assert_int_equal(taken.segments.count, counts[i]);
    }
    for (int frame = 0; frame < 9; frame++) { /* what no picture shows does not pile up */
        cd_draw_image(test_world, (cd_rect){0, 0, 1, 1}, make_texture(9), NULL, 0xff);
        pass_time(1);
    }
    must(take());
    assert_int_equal(taken.figures.count, 1);
}

static void a_wrong_call_draws_nothing_and_fails_one_picture(void **state) {
    (void)state;
    cd_draw_line(test_world, 0, 0, NAN, 0, 1, 0xff);
    assert_false(take());
    assert_error(test_error, CD_ERROR_ARGUMENT, "cd_draw_line: its numbers must be finite");
    cd_draw_pop_clip(test_world);
    assert_false(take());
    assert_error(test_error, CD_ERROR_ARGUMENT, "no clip");
    cd_draw_triangles(test_world, (cd_overlay_vertex[6]){[5].x = INFINITY}, 6, (cd_texture){0});
    assert_false(take());
    assert_int_equal(taken.figures.count, 0);
    cd_draw_text(test_world, 3e38F, 0, "far", &(cd_text_style){.width = 3e38F, .align = CD_ALIGN_RIGHT});
    assert_false(take());
    assert_int_equal(taken.figures.count, 0);
    cd_debug_box(test_world, (cd_box){.max.x = INFINITY}, NULL, NULL);
    assert_false(take());
    assert_int_equal(taken.segments.count, 0);
    must(take());
    cd_drawings_free(&taken);
    taken = (cd_drawings){0};
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(figures_are_in_pixels_and_within_their_clips),
        world_test(a_drawing_lasts_for_one_picture_or_for_its_time),
        world_test(a_wrong_call_draws_nothing_and_fails_one_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
