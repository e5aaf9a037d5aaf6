/* candela/ui.h with no window, by scripted input. */
#include "support/device.h"

#include <candela/candela.h>
#include <candela/ui.h>

#include <math.h>
#include <stdlib.h>

#define WIDTH 640
#define HEIGHT 960
#define SETTLING_FRAMES 24 /* longer than a double click */

typedef struct options {
    int32_t lives;
    uint32_t mode;
    cd_list times, sizes;
    cd_object target;
    cd_color color;
    char text[16];
} options;

static const char *const modes[] = {"easy", "100%s ##hard", NULL};
static const cd_field option_fields[] = {
    CD_FIELD(options, lives, CD_TYPE_INT, .min = 1, .max = 9),
    CD_FIELD(options, times, CD_TYPE_DOUBLE, .list = true),
    CD_FIELD(options, sizes, CD_TYPE_FLOAT, .list = true),
    CD_FIELD(options, mode, CD_TYPE_ENUM, .choices = modes),
    CD_FIELD(options, target, CD_TYPE_OBJECT),
    CD_FIELD(options, color, CD_TYPE_COLOR),
    CD_FIELD(options, text, CD_TYPE_TEXT),
};

enum {
    FIRST,
    SECOND,
    CHECKBOX,
    SLIDER,
    WHOLE,
    TEXT,
    COMBO,
    LIVES,
    TIMES,
    SIZES,
    REST,
    PANEL,
    PART_COUNT
};

static cd_error error;
static struct {
    cd_engine *engine;
    cd_world *world;
    cd_ui *ui;
    cd_input input;
    cd_rect rects[PART_COUNT];
    int changes[PART_COUNT];
    bool flag;
    float volume;
    int32_t level, choice;
    char name[8];
    options options;
} s;

static int open_at(double scale, float zoom) {
    cd_gpu_desc gpu = test_gpu_desc();
    memset(&s, 0, sizeof s);
    s.input.scale = scale;
    s.options.lives = 3;
    assert_ok(s.engine = cd_engine_create(&(cd_engine_desc){gpu.device, gpu.validation, gpu.logger}, &error), error);
    s.world = cd_world_create(s.engine);
    cd_world_set_input(s.world, &s.input);
    assert_ok(s.ui = cd_ui_create(s.engine, &(cd_ui_desc){.zoom = zoom}, &error), error);
    return 0;
}

static int open_plain(void **state) {
    (void)state;
    return open_at(1, 0);
}

static int open_large(void **state) {
    (void)state;
    return open_at(1.5, 1.25f);
}

static int close_all(void **state) {
    (void)state;
    size_t count = cd_assets_get_count(cd_engine_get_assets(s.engine));
    cd_ui_destroy(s.ui);
    assert_true(cd_assets_get_count(cd_engine_get_assets(s.engine)) < count); /* its glyphs */
    return !cd_engine_destroy(s.engine, &error);
}

static void note(int part, bool changed) {
    s.rects[part] = cd_ui_get_rect(s.ui);
    s.changes[part] += changed;
}

static void run_frame_of(const cd_event *events, uint32_t count) {
    cd_input_advance(&s.input, events, count);
    assert_ok(cd_world_update(s.world, 0, &error), error); /* which drops the drawing of the frame before last */
    assert_ok(cd_world_update(s.world, 0, &error), error);
    cd_ui_begin(s.ui, s.world, WIDTH, HEIGHT);
    cd_ui_begin_panel(s.ui, &(cd_ui_panel){"%n###", CD_UI_ANCHOR_CENTER, .color = 0x2040C0FF});
    note(FIRST, cd_ui_button(s.ui, "Go %s###a"));
    note(SECOND, cd_ui_button(s.ui, "Go %s###a"));
    note(CHECKBOX, cd_ui_checkbox(s.ui, "Flag", &s.flag));
    note(SLIDER, cd_ui_slider(s.ui, "Volume", &s.volume, 0, 2));
    note(WHOLE, cd_ui_slider_int(s.ui, "", &s.level, -2, 2));
    note(TEXT, cd_ui_text_field(s.ui, "Name", s.name, sizeof s.name));
    note(COMBO, cd_ui_combo(s.ui, "Mode", &s.choice, modes));
    for (int i = LIVES; i <= REST; i++)
        note(i, cd_ui_fields(s.ui, (cd_fields){&option_fields[i - LIVES], i == REST ? 4 : 1}, &s.options));
    cd_ui_end_panel(s.ui);
    note(PANEL, false);
    assert_ok(cd_ui_end(s.ui, &error), error);
}

static void play(const cd_event *events, uint32_t count) {
    run_frame_of(events, count);
    for (int i = 0; i < SETTLING_FRAMES; i++)
        run_frame_of(NULL, 0);
}

/* `x` and `y` are shares of the part's size. */
static cd_event aim(int part, float x, float y) {
    cd_rect rect = s.rects[part];
    return (cd_event){CD_EVENT_MOVE, .x = (rect.x + x * rect.width) * s.input.scale,
                      .y = (rect.y + y * rect.height) * s.input.scale};
}

static void click(int part, float x, float y) {
    play((cd_event[]){aim(part, x, y), {CD_EVENT_PRESS, CD_KEY_MOUSE_LEFT}, {CD_EVENT_RELEASE, CD_KEY_MOUSE_LEFT}}, 3);
}

static void type(const char *text) {
    for (; *text; text++)
        run_frame_of(&(cd_event){CD_EVENT_TEXT, .character = (uint32_t)*text}, 1);
    play((cd_event[]){{CD_EVENT_PRESS, CD_KEY_ENTER}, {CD_EVENT_RELEASE, CD_KEY_ENTER}}, 2);
}

static void widgets_follow_the_pointer_and_the_keys(void **state) {
    (void)state;
    play(NULL, 0);
    assert_false(cd_ui_wants_mouse(s.ui));
    click(SECOND, 0.5f, 0.5f);
    assert_true(s.changes[FIRST] == 0 && s.changes[SECOND] == 1);
    assert_true(cd_ui_wants_mouse(s.ui) && !cd_ui_wants_keyboard(s.ui));
    click(CHECKBOX, 0.5f, 0.5f);
    assert_true(s.flag && s.changes[CHECKBOX] == 1);
    click(SLIDER, 0.75f, 0.5f);
    assert_float_equal(s.volume, 1.5f, 0.1f);
    click(WHOLE, 0.05f, 0.5f);
    assert_int_equal(s.level, -2);
    click(TEXT, 0.5f, 0.5f);
    assert_true(cd_ui_wants_keyboard(s.ui));
    type("%s##x is too long");
    assert_string_equal(s.name, "%s##x i");
    assert_false(cd_ui_wants_keyboard(s.ui));
    click(COMBO, 0.5f, 0.5f);
    click(COMBO, 0.5f, 2.75f);
    assert_true(s.choice == 1 && s.changes[COMBO] == 1);
    play((cd_event[]){aim(PANEL, 0.5f, -0.05f)}, 1);
    assert_false(cd_ui_wants_mouse(s.ui));
}

static void a_table_is_edited_within_its_ranges_and_its_lists_stay_apart(void **state) {
    (void)state;
    s.options.times = (cd_list){(double[]){7}, 1};
    s.options.sizes = (cd_list){(float[]){5}, 1};
    s.options.mode = 77;
    play(NULL, 0);
    click(LIVES, 0.5f, 0.5f);
    type("12");
    assert_true(s.options.lives == 9 && s.changes[LIVES] > 0);
    for (int part = TIMES; part <= SIZES; part++) {
        click(part, 0.5f, 0.5f); /* opens it, and then its last widget is the button that adds an item */
        click(part, 0.5f, 0.5f);
        assert_int_equal(s.changes[part], 1);
    }
    assert_true(s.options.times.count == 2 && s.options.sizes.count == 2);
    assert_memory_equal(s.options.times.items, ((double[]){7, 0}), sizeof(double[2]));
    assert_memory_equal(s.options.sizes.items, ((float[]){5, 0}), sizeof(float[2]));
    assert_int_equal(s.changes[REST], 0);
    click(REST, 0.5f, 0.5f);
    type("a");
    type("b");
    assert_string_equal(s.options.text, "a\nb\n");
}

static void input_that_was_missed_leaves_no_button_down(void **state) {
    (void)state;
    play(NULL, 0);
    play((cd_event[]){aim(SLIDER, 0.5f, 0.5f), {CD_EVENT_PRESS, CD_KEY_MOUSE_LEFT}}, 2);
    cd_input_advance(&s.input, (cd_event[]){{CD_EVENT_RELEASE, CD_KEY_MOUSE_LEFT}, aim(FIRST, 0.5f, 0.5f)}, 2);
    play(NULL, 0);
    play((cd_event[]){{CD_EVENT_PRESS, CD_KEY_MOUSE_LEFT}, {CD_EVENT_RELEASE, CD_KEY_MOUSE_LEFT}}, 2);
    assert_int_equal(s.changes[FIRST], 1);
}

static void expect_failure(const char *words) {
    assert_false(cd_ui_end(s.ui, &error));
    assert_error(error, CD_ERROR_ARGUMENT, words);
}

static void begin_both(void) {
    cd_ui_begin(s.ui, s.world, WIDTH, HEIGHT);
    cd_ui_begin_panel(s.ui, NULL);
}

static void wrong_calls_are_reported_and_the_next_frame_works(void **state) {
    (void)state;
    assert_null(cd_ui_create(NULL, NULL, NULL));
    assert_null(cd_ui_create(s.engine, &(cd_ui_desc){.zoom = NAN}, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "zoom");
    cd_ui_begin(NULL, s.world, 1, 1);
    cd_ui_begin_panel(NULL, NULL);
    cd_ui_end_panel(NULL);
    assert_false(cd_ui_button(NULL, "") || cd_ui_slider(NULL, "", &s.volume, 0, 1) || cd_ui_end(NULL, NULL) ||
                 cd_ui_fields(NULL, (cd_fields)CD_FIELDS(option_fields), &s.options) || cd_ui_wants_mouse(NULL));
    expect_failure("cd_ui_end: no frame");
    cd_ui_label(s.ui, "early");
    expect_failure("cd_ui_label: no panel");
    cd_ui_begin(s.ui, NULL, 0, 0);
    expect_failure("world is NULL");
    begin_both();
    expect_failure("a panel has not been ended");
    begin_both();
    begin_both();
    expect_failure("the frame before");
    begin_both();
    cd_ui_begin_panel(s.ui, NULL);
    expect_failure("the panel before");
    cd_ui_begin(s.ui, s.world, 0, 0);
    cd_ui_begin_panel(s.ui, &(cd_ui_panel){.x = NAN});
    expect_failure("finite place");
    begin_both();
    cd_ui_button(s.ui, NULL);
    expect_failure("text is NULL");
    begin_both();
    cd_ui_checkbox(s.ui, "", NULL);
    expect_failure("value is NULL");
    begin_both();
    cd_ui_slider(s.ui, "", &s.volume, 1, 1);
    expect_failure("below max");
    begin_both();
    cd_ui_text_field(s.ui, "", (char[]){'a', 'b'}, 2);
    expect_failure("closing zero");
    begin_both();
    cd_ui_fields(s.ui, (cd_fields){&(cd_field)CD_FIELD(options, mode, CD_TYPE_ENUM), 1}, &s.options);
    expect_failure("no choices");

    s.volume = s.options.color.r = NAN;
    s.choice = -5;
    play((cd_event[]){{CD_EVENT_PRESS, CD_KEY_NONE}, {CD_EVENT_PRESS, 9999}, {CD_EVENT_WHEEL, .y = NAN}}, 3);
    cd_ui *other = cd_ui_create(s.engine, NULL, &error);
    cd_ui_begin(other, s.world, 0, 0);
    cd_ui_begin_panel(other, NULL);
    click(FIRST, 0.5f, 0.5f);
    cd_ui_destroy(other);
    assert_true(s.changes[FIRST] == 1 && s.changes[SLIDER] == 0 && s.choice == -5);
}

static const uint8_t *get_pixel(const cd_picture *picture, cd_event at) {
    return (const uint8_t *)picture->pixels[CD_OUTPUT_COLOR] + 4 * ((size_t)at.y * picture->width + (size_t)at.x);
}

static cd_picture *draw(void) {
    cd_render_desc desc = {WIDTH, HEIGHT, .outputs = CD_OUTPUT_BIT(CD_OUTPUT_COLOR),
                           .settings = {.samples = 1, .effects = CD_OFF}};
    cd_picture *picture = cd_render(s.world, &desc, &error);
    assert_ok(picture, error);
    return picture;
}

static void the_first_frame_already_shows_the_panel_in_its_place(void **state) {
    (void)state;
    run_frame_of(NULL, 0);
    cd_picture *first = draw();
    play(NULL, 0);
    cd_picture *later = draw();
    const uint8_t *a = first->pixels[CD_OUTPUT_COLOR], *b = later->pixels[CD_OUTPUT_COLOR];
    for (int i = 0; i < 4 * WIDTH * HEIGHT; i++) /* the first frame's vertices are moved, and so rounded once more */
        assert_true(abs(a[i] - b[i]) <= 1);
    cd_event middle = aim(PANEL, 0.5f, 0.5f);
    assert_true(fabs(middle.x - WIDTH / 2.0) < 2 && fabs(middle.y - HEIGHT / 2.0) < 2);
    assert_memory_equal(get_pixel(later, aim(PANEL, 0.01f, 0.5f)), "\x20\x40\xC0\xFF", 4);
    assert_memory_equal(get_pixel(later, aim(FIRST, 0.1f, 0.5f)), "\x3C\x40\x4A\xFF", 4);
    assert_memory_not_equal(get_pixel(later, aim(PANEL, -0.01f, 0.5f)), "\x20\x40\xC0", 3);
    int bright = 0; /* the text goes on after "###", so it reaches well to the right of the middle */
    for (cd_event at = aim(FIRST, 0.6f, 0.5f); at.x < aim(FIRST, 0.7f, 0).x; at.x++)
        bright += get_pixel(later, at)[0] > 160;
    assert_true(bright > 2);
    cd_picture_destroy(first);
    cd_picture_destroy(later);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(widgets_follow_the_pointer_and_the_keys, open_plain, close_all),
        cmocka_unit_test_setup_teardown(widgets_follow_the_pointer_and_the_keys, open_large, close_all),
        cmocka_unit_test_setup_teardown(a_table_is_edited_within_its_ranges_and_its_lists_stay_apart, open_plain,
                                        close_all),
        cmocka_unit_test_setup_teardown(input_that_was_missed_leaves_no_button_down, open_plain, close_all),
        cmocka_unit_test_setup_teardown(wrong_calls_are_reported_and_the_next_frame_works, open_plain, close_all),
        cmocka_unit_test_setup_teardown(the_first_frame_already_shows_the_panel_in_its_place, open_large, close_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
