/* From the state of GLFW's gamepads to a frame's input. */
#ifndef CD_APP_GAMEPADS_H
#define CD_APP_GAMEPADS_H

#include "app/glfw.h"

#include <candela/input.h>

/* `joysticks` holds GLFW's number for each place that is taken, from one poll to the next. */
void cd_gamepads_poll(const cd_glfw *glfw, cd_gamepad pads[CD_GAMEPAD_COUNT], int joysticks[CD_GAMEPAD_COUNT]);

#endif
