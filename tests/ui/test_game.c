/* Plays the game among the examples by scripted input, with no window. */
#include "support/device.h"

#include <unistd.h>

#define main play_in_a_window
#define run_frame run_game_frame
int main(int argc, char **argv);
#include "../../examples/game.c" // NOLINT(bugprone-suspicious-include): its functions are static
#undef main

#define WIDTH 400
#define HEIGHT 300

typedef struct script {
    game game;
    cd_engine *engine;
    cd_input input;
    cd_render_desc render;
    uint64_t frame;
    bool ended;
} script;

static void step(script *s, const cd_event *events, uint32_t count) {
    cd_input_advance(&s->input, events, count);
    cd_world_set_input(s->game.world, &s->input);
    s->ended = !run_game_frame(&s->game, s->game.world, s->frame++, &s->render);
    assert_ok(s->game.error.code == CD_OK && cd_world_update(s->game.world, 1.0 / 60, &s->game.error), s->game.error);
}

static void hold(script *s, cd_key key, int frames) {
    step(s, &(cd_event){CD_EVENT_PRESS, key}, 1);
    for (int i = 1; i < frames && !s->ended; i++)
        step(s, NULL, 0);
    if (!s->ended)
        step(s, &(cd_event){CD_EVENT_RELEASE, key}, 1);
}

static void click(script *s, double x, double y) {
    step(s, &(cd_event){CD_EVENT_MOVE, .x = x, .y = y}, 1);
    hold(s, CD_KEY_MOUSE_LEFT, 2);
}

/* The menu's rows are evenly spaced below its title, and its four buttons come first. */
static void choose(script *s, int button) {
    hold(s, CD_KEY_ESCAPE, 3);
    assert_true(s->game.paused);
    cd_rect panel = cd_ui_get_rect(s->game.ui);
    click(s, WIDTH / 2.0, panel.y + panel.height * (button + 1.65) / 7.3);
}

static cd_vec3 find_hero(const script *s) {
    return cd_object_get_world_position(s->game.world, s->game.hero);
}

static int count_gems(const script *s) {
    cd_world *world = s->game.world;
    return ((const hero *)cd_component_get_data(world, cd_component_get(world, s->game.hero, &hero_type)))->gems;
}

static cd_object find_first_fire(const script *s) {
    return cd_object_find_path(s->game.world, CD_NO_OBJECT, "torch/fire");
}

static void light_the_first_torch(script *s) {
    cd_view view;
    assert_ok(cd_world_get_view(s->game.world, &s->render.camera, WIDTH, HEIGHT, &view, &s->game.error), s->game.error);
    cd_vec3 post = cd_view_project(&view, (cd_vec3){-3.2, 0.7, 4.8});
    click(s, post.x + 40, post.y);
    assert_false(cd_object_is_active(s->game.world, find_first_fire(s)));
    click(s, post.x, post.y);
    assert_true(cd_object_is_active(s->game.world, find_first_fire(s)));
}

/* The hero's red cloak is below the middle, and the map has its red dot. */
static void look(script *s) {
    step(s, NULL, 0);
    cd_picture *picture = cd_render(s->game.world, &s->render, &s->game.error);
    assert_ok(picture, s->game.error);
    const uint8_t (*pixels)[WIDTH][4] = picture->pixels[CD_OUTPUT_COLOR];
    cd_vec3 cloak = cd_view_project(&picture->stats.view, cd_vec3_add(find_hero(s), (cd_vec3){0, 0.35, 0}));
    const uint8_t *shown = pixels[(int)cloak.y][(int)cloak.x];
    assert_float_equal(cloak.x, WIDTH / 2.0, 2);
    assert_true(shown[0] > 2 * shown[1] && shown[0] > 2 * shown[2]);
    cd_vec3 dot = cd_vec3_scale(find_hero(s), 100 / MAP_METRES);
    assert_memory_equal(pixels[(int)(66 + dot.z)][(int)(WIDTH - 66 + dot.x)], ((uint8_t[]){255, 64, 48, 255}), 4);
    cd_picture_destroy(picture);
}

static void it_is_played_saved_and_loaded(void **state) {
    (void)state;
    assert_int_equal(chdir(scratch_path("")), 0);
    cd_gpu_desc gpu = test_gpu_desc();
    script s = {.game.plain = true,
                .render = {WIDTH, HEIGHT, .settings = {.exposure = 1, .samples = 1, .render_scale = 0.25F}}};
    cd_error *error = &s.game.error;
    s.engine =
        cd_engine_create(&(cd_engine_desc){.device = gpu.device, .validation = CD_ON, .logger = gpu.logger}, error);
    assert_ok(s.engine && start(&s.game, s.engine, NULL), *error);
    hold(&s, CD_KEY_SHIFT, 20);
    assert_float_equal(find_hero(&s).y, 0.03, 0.04);
    light_the_first_torch(&s);

    hold(&s, CD_KEY_SPACE, 22); /* at 6 m/s against 16 m/s^2, it peaks at 1.125 m after 22 steps */
    assert_float_equal(find_hero(&s).y, 1.15, 0.12);
    hold(&s, CD_KEY_SHIFT, 30);
    hold(&s, 'W', 170); /* through a gem, and up four steps to another */
    assert_int_equal(count_gems(&s), 2);
    assert_float_equal(find_hero(&s).y, 0.8, 0.03);
    choose(&s, 2); /* nothing is saved yet, so the menu stays */
    assert_true(s.game.paused && !s.ended);
    hold(&s, CD_KEY_ESCAPE, 1);
    choose(&s, 1);
    assert_false(s.game.paused);
    cd_vec3 saved = find_hero(&s);

    hold(&s, 'W', 150); /* the wall's face is at z = -12.01, and the hero's radius is 0.3 */
    assert_float_equal(find_hero(&s).z, -11.7, 0.05);
    choose(&s, 2);
    assert_true(s.ended && s.game.reloads);
    assert_ok(open_level(&s.game, s.engine, SAVED), *error);
    s.frame = 0;
    assert_float_equal(find_hero(&s).z, saved.z, 1e-3);
    assert_int_equal(count_gems(&s), 2);
    assert_true(cd_object_is_active(s.game.world, find_first_fire(&s)));
    look(&s);

    choose(&s, 3);
    assert_true(s.ended && !s.game.reloads);
    cd_ui_destroy(s.game.ui);
    assert_ok(cd_engine_destroy(s.engine, error), *error);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_is_played_saved_and_loaded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
