/* The keyboard, the mouse and gamepads, as plain data for one frame. A window fills it, and so may a test or a replay.
 */
#ifndef CANDELA_INPUT_H
#define CANDELA_INPUT_H

#include <candela/world.h>

/* A key is a place on the keyboard, named as on a US one. A letter, digit or sign is its own character: 'W', '1'. */
typedef enum cd_key {
    CD_KEY_NONE,
    CD_KEY_MOUSE_LEFT,
    CD_KEY_MOUSE_RIGHT,
    CD_KEY_MOUSE_MIDDLE,
    CD_KEY_SPACE = ' ',
    CD_KEY_ESCAPE = 256,
    CD_KEY_ENTER,
    CD_KEY_TAB,
    CD_KEY_BACKSPACE,
    CD_KEY_INSERT,
    CD_KEY_DELETE,
    CD_KEY_RIGHT,
    CD_KEY_LEFT,
    CD_KEY_DOWN,
    CD_KEY_UP,
    CD_KEY_PAGE_UP,
    CD_KEY_PAGE_DOWN,
    CD_KEY_HOME,
    CD_KEY_END,
    CD_KEY_F1 = 290,       /* to F12, in order */
    CD_KEY_KEYPAD_0 = 320, /* to 9, likewise */
    CD_KEY_KEYPAD_ENTER = 335,
    CD_KEY_SHIFT = 340, /* these four stand for the key on either side */
    CD_KEY_CONTROL,
    CD_KEY_ALT,
    CD_KEY_SUPER,
    CD_KEY_COUNT,
} cd_key;

typedef enum cd_event_kind {
    CD_EVENT_PRESS,   /* of `key`; a key that is held does not repeat */
    CD_EVENT_RELEASE, /* likewise. Every key is released when the window loses the keyboard. */
    CD_EVENT_TEXT,    /* `character` is typed */
    CD_EVENT_MOVE,    /* the pointer is at x, y */
    CD_EVENT_LEAVE,   /* it has left the window */
    CD_EVENT_WHEEL,   /* by x, y notches; y is positive away from the user */
    CD_EVENT_DROP,    /* of the file `path` */
    CD_EVENT_FOCUS,   /* the window has gained the keyboard */
    CD_EVENT_EXPOSE,  /* it is resized or uncovered, and must be drawn again */
    CD_EVENT_CLOSE,   /* the user asks to close it */
} cd_event_kind;

typedef struct cd_event {
    cd_event_kind kind;
    cd_key key;
    uint32_t character; /* Unicode. Of a letter's key, the capital that the user's layout gives it, for shortcuts. */
    double x, y;
    const char *path;
} cd_event;

/* A button is a place on the gamepad, named as on an Xbox one. */
typedef enum cd_button {
    CD_BUTTON_A, /* the lowest of the four on the right */
    CD_BUTTON_B,
    CD_BUTTON_X,
    CD_BUTTON_Y,
    CD_BUTTON_LEFT_BUMPER,
    CD_BUTTON_RIGHT_BUMPER,
    CD_BUTTON_BACK,
    CD_BUTTON_START,
    CD_BUTTON_GUIDE,
    CD_BUTTON_LEFT_STICK,
    CD_BUTTON_RIGHT_STICK,
    CD_BUTTON_UP,
    CD_BUTTON_RIGHT,
    CD_BUTTON_DOWN,
    CD_BUTTON_LEFT,
    CD_BUTTON_COUNT,
} cd_button;

#define CD_GAMEPAD_COUNT 4

typedef struct cd_gamepad {
    bool connected;
    bool down[CD_BUTTON_COUNT];
    bool pressed[CD_BUTTON_COUNT], released[CD_BUTTON_COUNT]; /* since the frame before */
    /* The sticks, from -1 to 1, right and down. They are 0 within a dead zone, and never longer than 1. */
    float left_x, left_y, right_x, right_y;
    float left_trigger, right_trigger; /* from 0 to 1 */
    char name[64];
} cd_gamepad;

/* Places and sizes are in pixels, from the top left. A zeroed input is one where nothing happens. */
typedef struct cd_input {
    bool down[CD_KEY_COUNT];
    bool pressed[CD_KEY_COUNT], released[CD_KEY_COUNT]; /* since the frame before; a quick tap is both */
    double x, y;                                        /* of the pointer */
    double moved_x, moved_y;                            /* since the frame before */
    double wheel;                                       /* notches since then, away from the user */
    uint32_t width, height;                             /* of the picture; 0 while the window is minimised */
    double scale;                                       /* pixels for one of an ordinary screen: 2 at high DPI */
    bool closing;                                       /* the user has asked to close it, since the frame before */
    const cd_event *events;                             /* all of that and more, in order */
    uint32_t event_count;
    cd_gamepad gamepads[CD_GAMEPAD_COUNT]; /* each keeps its place while it stays connected */
} cd_input;

/* Makes an input that of its next frame, in which these events happen, as a window does. They are not copied. A script
 * or a replay calls it once a frame. */
CD_API void cd_input_advance(cd_input *input, const cd_event *events, uint32_t event_count);

/* Gives a world the input that its components read from now on; NULL gives it none. It is not copied. cd_world_run
 * does this for an engine with a window. */
CD_API void cd_world_set_input(cd_world *world, const cd_input *input);
/* Never NULL. In fixed_update, presses, releases and movement are those since the fixed step before, so each is seen
 * once at any frame rate, and there are no events. */
CD_API const cd_input *cd_world_get_input(const cd_world *world);

#endif
