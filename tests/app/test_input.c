#include "app/gamepads.h"
#include "world/fixture.h"

#include <dlfcn.h>
#include <stdlib.h>

static struct {
    bool plugged;
    GLFWgamepadstate state;
} joysticks[GLFW_JOYSTICK_LAST + 1];

static int get_state(int joystick, GLFWgamepadstate *state) {
    *state = joysticks[joystick].state;
    return joysticks[joystick].plugged;
}

static const char *get_name(int joystick) {
    static char name[16];
    snprintf(name, sizeof name, "pad %d", joystick);
    return name;
}

static cd_input input;
static int places[CD_GAMEPAD_COUNT];

static int unplug_all(void **state) {
    (void)state;
    input = (cd_input){0};
    memset(joysticks, 0, sizeof joysticks);
    return 0;
}

static void poll(void) {
    cd_input_advance(&input, NULL, 0);
    cd_gamepads_poll(&(cd_glfw){.GetGamepadState = get_state, .GetGamepadName = get_name}, input.gamepads, places);
}

static void a_button_is_pressed_and_released_for_one_frame(void **state) {
    (void)state;
    const cd_gamepad *pad = input.gamepads;
    joysticks[7].plugged = true;
    for (int frame = 0; frame < 5; frame++) {
        joysticks[7].state.buttons[GLFW_GAMEPAD_BUTTON_DPAD_UP] = frame == 1 || frame == 2;
        poll();
        assert_int_equal(pad->pressed[CD_BUTTON_UP], frame == 1);
        assert_int_equal(pad->down[CD_BUTTON_UP], frame == 1 || frame == 2);
        assert_int_equal(pad->released[CD_BUTTON_UP], frame == 3);
    }
    assert_true(pad->connected && !pad[1].connected && pad[1].left_trigger == 0);
}

static void sticks_have_a_round_dead_zone_and_triggers_run_from_0_to_1(void **state) {
    (void)state;
    const cd_gamepad *pad = input.gamepads;
    joysticks[0].plugged = true;
    joysticks[0].state = (GLFWgamepadstate){.axes = {0.1F, -0.1F, 1, -1, -1, 0.5F}};
    poll();
    assert_true(pad->left_x == 0 && pad->left_y == 0 && pad->left_trigger == 0 && pad->right_trigger == 0.75F);
    assert_near(((cd_vec3){pad->right_x, pad->right_y}), sqrt(0.5), -sqrt(0.5), 0, 1e-6);
    joysticks[0].state = (GLFWgamepadstate){.axes = {0.6F * 0.575F, 0.8F * 0.575F}}; /* half way from 0.15 to 1 */
    poll();
    assert_near(((cd_vec3){pad->left_x, pad->left_y}), 0.3, 0.4, 0, 1e-6);
}

static void each_keeps_its_place_and_one_that_is_pulled_out_lets_go(void **state) {
    (void)state;
    for (int i = 2; i < 7; i++) {
        joysticks[i].plugged = true;
        joysticks[i].state.buttons[GLFW_GAMEPAD_BUTTON_A] = GLFW_PRESS;
    }
    poll();
    assert_string_equal(input.gamepads[3].name, "pad 5");
    joysticks[3].plugged = false;
    poll();
    assert_true(!input.gamepads[1].connected && input.gamepads[1].released[CD_BUTTON_A]);
    poll();
    assert_string_equal(input.gamepads[1].name, "pad 6");
    assert_string_equal(input.gamepads[2].name, "pad 4");
    assert_true(input.gamepads[1].pressed[CD_BUTTON_A] && !input.gamepads[2].pressed[CD_BUTTON_A]);
}

static void a_script_makes_frames_from_events(void **state) {
    (void)state;
    const cd_event events[] = {
        {CD_EVENT_PRESS, 'W'},
        {CD_EVENT_PRESS, CD_KEY_SPACE},
        {CD_EVENT_RELEASE, CD_KEY_SPACE},
        {CD_EVENT_MOVE, .x = 9, .y = 2},
        {CD_EVENT_MOVE, .x = 5, .y = 7},
        {CD_EVENT_WHEEL, .y = -2},
        {CD_EVENT_PRESS, CD_KEY_COUNT},
        {CD_EVENT_CLOSE},
    };
    cd_input_advance(&input, events, CD_COUNT_OF(events));
    assert_true(input.down['W'] && input.pressed['W'] && input.closing && input.event_count == CD_COUNT_OF(events));
    assert_true(input.pressed[CD_KEY_SPACE] && input.released[CD_KEY_SPACE] && !input.down[CD_KEY_SPACE]);
    assert_true(input.moved_x == 5 && input.moved_y == 7 && input.wheel == -2);
    cd_input_advance(&input, events, 1);
    assert_true(input.down['W'] && !input.pressed['W'] && !input.released[CD_KEY_SPACE] && !input.closing);
    assert_true(input.x == 5 && input.moved_x == 0 && input.wheel == 0);
}

static void await_size(cd_window *window, uint32_t width, uint32_t height) {
    const cd_input *now = cd_window_poll(window, 0);
    for (int i = 0; i < 600 && (now->width != width || now->height != height); i++)
        now = cd_window_poll(window, 0.1);
    assert_true(now->width == width && now->height == height);
}

/* The X server is this test's own, and ends when its last client leaves. */
static void full_screen_fills_the_monitor_and_gives_the_size_back(void **state) {
    (void)state;
    // NOLINTNEXTLINE(bugprone-command-processor): the command is a constant
    FILE *server = popen("exec Xvfb -displayfd 1 -nolisten tcp -terminate -screen 0 800x600x24 2>/dev/null", "r");
    char display[16] = ":";
    assert_non_null(server);
    if (fscanf(server, "%8s", display + 1) != 1) {
        pclose(server);
        skip();
    }
    setenv("DISPLAY", display, 1);
    /* Xlib's own tables would count as leaks if GLFW unloaded it. */
    assert_non_null(dlopen("libX11.so.6", RTLD_LAZY | RTLD_NODELETE));
    cd_window *window = cd_window_create(&(cd_window_desc){"game", 320, 200, true}, &test_error);
    must(window);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(cd_window_is_fullscreen(window), i % 2 == 0);
        await_size(window, i % 2 ? 320 : 800, i % 2 ? 200 : 600);
        cd_window_set_fullscreen(window, i % 2 == 0); /* which changes nothing */
        cd_window_set_fullscreen(window, i % 2 != 0);
    }
    cd_window_destroy(window);
    pclose(server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_button_is_pressed_and_released_for_one_frame, unplug_all),
        cmocka_unit_test_setup(sticks_have_a_round_dead_zone_and_triggers_run_from_0_to_1, unplug_all),
        cmocka_unit_test_setup(each_keeps_its_place_and_one_that_is_pulled_out_lets_go, unplug_all),
        cmocka_unit_test_setup(a_script_makes_frames_from_events, unplug_all),
        cmocka_unit_test(full_screen_fills_the_monitor_and_gives_the_size_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
