#include "app/gamepads.h"

#include <math.h>
#include <stdio.h>

#define DEAD_ZONE 0.15F

_Static_assert(CD_BUTTON_START == GLFW_GAMEPAD_BUTTON_START && CD_BUTTON_LEFT == GLFW_GAMEPAD_BUTTON_LAST,
               "buttons are numbered as GLFW's");

/* The dead zone is round, and what lies beyond it is spread over 0 to 1, so that no direction is favoured. */
static void read_stick(const float axes[2], float *x, float *y) {
    float length = hypotf(axes[0], axes[1]);
    float scale = length > DEAD_ZONE ? (fminf(length, 1) - DEAD_ZONE) / (1 - DEAD_ZONE) / length : 0;
    *x = axes[0] * scale;
    *y = axes[1] * scale;
}

static void take_state(cd_gamepad *pad, const GLFWgamepadstate *state) {
    for (int i = 0; i < CD_BUTTON_COUNT; i++) {
        bool down = state->buttons[i] == GLFW_PRESS;
        pad->pressed[i] = down && !pad->down[i];
        pad->released[i] = !down && pad->down[i];
        pad->down[i] = down;
    }
    read_stick(&state->axes[GLFW_GAMEPAD_AXIS_LEFT_X], &pad->left_x, &pad->left_y);
    read_stick(&state->axes[GLFW_GAMEPAD_AXIS_RIGHT_X], &pad->right_x, &pad->right_y);
    pad->left_trigger = (state->axes[GLFW_GAMEPAD_AXIS_LEFT_TRIGGER] + 1) / 2;
    pad->right_trigger = (state->axes[GLFW_GAMEPAD_AXIS_RIGHT_TRIGGER] + 1) / 2;
}

/* One that is pulled out lets go of its buttons, and no other takes its place in the same frame. */
void cd_gamepads_poll(const cd_glfw *glfw, cd_gamepad pads[CD_GAMEPAD_COUNT], int joysticks[CD_GAMEPAD_COUNT]) {
    static const GLFWgamepadstate at_rest = {.axes = {[GLFW_GAMEPAD_AXIS_LEFT_TRIGGER] = -1, -1}};
    GLFWgamepadstate state;
    unsigned placed = 0, taken = 0; /* a bit for each joystick, and for each place */
    for (int i = 0; i < CD_GAMEPAD_COUNT; i++) {
        taken |= (unsigned)pads[i].connected << i;
        pads[i].connected = pads[i].connected && glfw->GetGamepadState(joysticks[i], &state);
        placed |= (unsigned)pads[i].connected << joysticks[i];
        take_state(&pads[i], pads[i].connected ? &state : &at_rest);
    }
    for (int joystick = 0, place = 0; joystick <= GLFW_JOYSTICK_LAST; joystick++) {
        while (place < CD_GAMEPAD_COUNT && (pads[place].connected || (taken >> place & 1)))
            place++;
        if (place == CD_GAMEPAD_COUNT || (placed >> joystick & 1) || !glfw->GetGamepadState(joystick, &state))
            continue;
        const char *name = glfw->GetGamepadName(joystick);
        snprintf(pads[place].name, sizeof pads[place].name, "%s", name ? name : "");
        pads[place].connected = true;
        joysticks[place] = joystick;
        take_state(&pads[place], &state);
    }
}
