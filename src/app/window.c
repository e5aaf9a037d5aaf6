/* A window gathers GLFW's events, and each poll turns them into one frame of input. */
#include <candela/window.h>

#include "app/gamepads.h"
#include "base/error.h"
#include "base/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#define LONGEST_WAIT 3600.0 /* seconds; GLFW takes no infinite one */
#define MAX_SIDE 16384
#define RIGHT_SIDE (GLFW_KEY_RIGHT_SHIFT - GLFW_KEY_LEFT_SHIFT) /* from a modifier to its twin */

_Static_assert(CD_KEY_END == GLFW_KEY_END && CD_KEY_F1 == GLFW_KEY_F1 && CD_KEY_KEYPAD_0 == GLFW_KEY_KP_0 &&
                   CD_KEY_KEYPAD_ENTER == GLFW_KEY_KP_ENTER && CD_KEY_SUPER == GLFW_KEY_LEFT_SUPER,
               "keys are numbered as GLFW's");

typedef CD_ARRAY(cd_event) events;

struct cd_window {
    GLFWwindow *handle;
    GLFWcursor *shapes[CD_CURSOR_CAPTURED];
    cd_cursor cursor;
    events coming, taken;
    cd_input input;
    bool has_pointer; /* its place is known, so the next move is no jump */
    int joysticks[CD_GAMEPAD_COUNT];
    int place[4]; /* x, y, width and height, to go back to from full screen */
};

static const cd_glfw *glfw;

/* With no memory for it, an event is lost. */
static void add(GLFWwindow *handle, cd_event event) {
    cd_window *window = glfw->GetWindowUserPointer(handle);
    if (!cd_array_push(&window->coming, event))
        free((char *)event.path);
}

static void take_key(GLFWwindow *handle, int key, int scancode, int action, int modifiers) {
    (void)modifiers;
    if (key >= GLFW_KEY_LEFT_SHIFT && key <= GLFW_KEY_RIGHT_SUPER) {
        key -= key >= GLFW_KEY_RIGHT_SHIFT ? RIGHT_SIDE : 0;
        action = glfw->GetKey(handle, key) == GLFW_PRESS ? GLFW_PRESS : glfw->GetKey(handle, key + RIGHT_SIDE);
    }
    if (key < CD_KEY_SPACE || key >= CD_KEY_COUNT || action == GLFW_REPEAT)
        return;
    const char *name = glfw->GetKeyName(key, scancode);
    bool latin = name && name[0] >= 'a' && name[0] <= 'z';
    bool foreign = (!name || (unsigned char)name[0] > 127) && key >= 'A' && key <= 'Z';
    add(handle, (cd_event){action == GLFW_PRESS ? CD_EVENT_PRESS : CD_EVENT_RELEASE, key,
                           .character = latin     ? toupper(name[0])
                                        : foreign ? key
                                                  : 0});
}

static void take_text(GLFWwindow *handle, unsigned character) {
    add(handle, (cd_event){CD_EVENT_TEXT, .character = character});
}

static void take_button(GLFWwindow *handle, int button, int action, int modifiers) {
    (void)modifiers;
    if (button <= GLFW_MOUSE_BUTTON_MIDDLE)
        add(handle, (cd_event){action == GLFW_PRESS ? CD_EVENT_PRESS : CD_EVENT_RELEASE, CD_KEY_MOUSE_LEFT + button});
}

static void take_move(GLFWwindow *handle, double x, double y) {
    add(handle, (cd_event){CD_EVENT_MOVE, .x = x, .y = y});
}

static void take_crossing(GLFWwindow *handle, int entered) {
    if (!entered)
        add(handle, (cd_event){CD_EVENT_LEAVE});
}

static void take_wheel(GLFWwindow *handle, double x, double y) {
    add(handle, (cd_event){CD_EVENT_WHEEL, .x = x, .y = y});
}

static void take_drop(GLFWwindow *handle, int count, const char **paths) {
    for (int i = 0; i < count; i++) {
        char *path = cd_copy_text(paths[i]);
        if (path)
            add(handle, (cd_event){CD_EVENT_DROP, .path = path});
    }
}

static void take_focus(GLFWwindow *handle, int focused) {
    if (focused)
        add(handle, (cd_event){CD_EVENT_FOCUS});
}

static void take_exposure(GLFWwindow *handle) {
    add(handle, (cd_event){CD_EVENT_EXPOSE});
}

static void take_size(GLFWwindow *handle, int width, int height) {
    (void)width, (void)height;
    take_exposure(handle);
}

static void take_close(GLFWwindow *handle) {
    add(handle, (cd_event){CD_EVENT_CLOSE});
}

static void subscribe(cd_window *window) {
    GLFWwindow *handle = window->handle;
    glfw->SetWindowUserPointer(handle, window);
    glfw->SetKeyCallback(handle, take_key);
    glfw->SetCharCallback(handle, take_text);
    glfw->SetMouseButtonCallback(handle, take_button);
    glfw->SetCursorPosCallback(handle, take_move);
    glfw->SetCursorEnterCallback(handle, take_crossing);
    glfw->SetScrollCallback(handle, take_wheel);
    glfw->SetDropCallback(handle, take_drop);
    glfw->SetWindowFocusCallback(handle, take_focus);
    glfw->SetWindowRefreshCallback(handle, take_exposure);
    glfw->SetFramebufferSizeCallback(handle, take_size);
    glfw->SetWindowCloseCallback(handle, take_close);
    take_exposure(handle);
}

static bool open_window(cd_window *window, const cd_window_desc *desc, cd_error *error) {
    bool sized = desc->width || desc->height;
    if (sized && (desc->width - 1 >= MAX_SIDE || desc->height - 1 >= MAX_SIDE))
        return cd_fail(error, CD_ERROR_ARGUMENT, "each side of a window must be 1 to %d pixels", MAX_SIDE);
    glfw->WindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfw->WindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfw->WindowHintString(GLFW_X11_CLASS_NAME, "candela");
    glfw->WindowHintString(GLFW_X11_INSTANCE_NAME, "candela");
    glfw->WindowHintString(GLFW_WAYLAND_APP_ID, "candela");
    window->handle = glfw->CreateWindow(sized ? (int)desc->width : 1280, sized ? (int)desc->height : 720,
                                        desc->title ? desc->title : "Candela", NULL, NULL);
    return window->handle || cd_fail(error, CD_ERROR_UNSUPPORTED, "cannot open a window: %s", cd_glfw_get_reason());
}

cd_window *cd_window_create(const cd_window_desc *desc, cd_error *error) {
    const cd_glfw *taken = cd_glfw_take(error);
    if (!taken)
        return NULL;
    glfw = taken;
    cd_window *window = calloc(1, sizeof *window);
    if (window ? open_window(window, desc ? desc : &(cd_window_desc){0}, error) : cd_fail_memory(error)) {
        subscribe(window);
        cd_window_set_fullscreen(window, desc && desc->fullscreen);
        return window;
    }
    free(window);
    cd_glfw_leave();
    return NULL;
}

static void clear_events(events *list) {
    for (size_t i = 0; i < list->count; i++)
        free((char *)list->items[i].path);
    list->count = 0;
}

void cd_window_destroy(cd_window *window) {
    if (!window)
        return;
    glfw->DestroyWindow(window->handle);
    for (size_t i = 0; i < CD_COUNT_OF(window->shapes); i++)
        glfw->DestroyCursor(window->shapes[i]);
    clear_events(&window->coming);
    clear_events(&window->taken);
    free(window->coming.items);
    free(window->taken.items);
    free(window);
    cd_glfw_leave();
}

/* Gives the pixels for one of GLFW's coordinates, which is 1 on X11. */
static double measure(cd_window *window) {
    int width, height, coordinates;
    float scale;
    glfw->GetFramebufferSize(window->handle, &width, &height);
    glfw->GetWindowSize(window->handle, &coordinates, NULL);
    glfw->GetWindowContentScale(window->handle, &scale, NULL);
    bool shown = width > 0 && height > 0 && !glfw->GetWindowAttrib(window->handle, GLFW_ICONIFIED);
    window->input.width = shown ? width : 0;
    window->input.height = shown ? height : 0;
    window->input.scale = scale > 0 ? scale : 1;
    return shown && coordinates > 0 && glfw->GetPlatform() != GLFW_PLATFORM_X11 ? (double)width / coordinates : 1;
}

/* Puts the pointer's places into pixels. */
static void follow_pointer(cd_window *window, cd_event *event, double pixels) {
    if (event->kind != CD_EVENT_MOVE)
        return;
    event->x *= pixels;
    event->y *= pixels;
    if (!window->has_pointer) {
        window->input.x = event->x;
        window->input.y = event->y;
    }
    window->has_pointer = true;
}

const cd_input *cd_window_poll(cd_window *window, double seconds) {
    if (!window)
        return NULL;
    if (seconds > 0 && window->coming.count == 0)
        glfw->WaitEventsTimeout(fmin(seconds, LONGEST_WAIT));
    else
        glfw->PollEvents();
    clear_events(&window->taken);
    events spare = window->taken;
    window->taken = window->coming;
    window->coming = spare;

    double pixels = measure(window);
    for (size_t i = 0; i < window->taken.count; i++)
        follow_pointer(window, &window->taken.items[i], pixels);
    cd_input_advance(&window->input, window->taken.items, (uint32_t)window->taken.count);
    cd_gamepads_poll(glfw, window->input.gamepads, window->joysticks);
    return &window->input;
}

void cd_window_wake(cd_window *window) {
    if (!window)
        return;
    (void)window;
    glfw->PostEmptyEvent();
}

cd_surface cd_window_get_surface(const cd_window *window) {
    if (!window)
        return (cd_surface){0};
    return (cd_surface){glfw->GetPlatform() == GLFW_PLATFORM_X11 ? CD_SURFACE_X11 : CD_SURFACE_WAYLAND,
                        glfw->GetDisplay(), glfw->GetWindow(window->handle)};
}

void cd_window_set_title(cd_window *window, const char *title) {
    if (!window || !title)
        return;
    glfw->SetWindowTitle(window->handle, title);
}

/* The one that holds the middle of the window's place, or else the first. */
static GLFWmonitor *find_monitor(const int place[4]) {
    int count = 0, middle[2] = {place[0] + place[2] / 2, place[1] + place[3] / 2};
    GLFWmonitor **monitors = glfw->GetMonitors(&count);
    for (int i = 0; i < count; i++) {
        int x, y;
        const GLFWvidmode *mode = glfw->GetVideoMode(monitors[i]);
        glfw->GetMonitorPos(monitors[i], &x, &y);
        if (mode && middle[0] >= x && middle[0] < x + mode->width && middle[1] >= y && middle[1] < y + mode->height)
            return monitors[i];
    }
    return count > 0 ? monitors[0] : NULL;
}

void cd_window_set_fullscreen(cd_window *window, bool fullscreen) {
    if (!window || fullscreen == cd_window_is_fullscreen(window))
        return;
    int *place = window->place;
    if (!fullscreen) {
        glfw->SetWindowMonitor(window->handle, NULL, place[0], place[1], place[2], place[3], GLFW_DONT_CARE);
        return;
    }
    glfw->GetWindowPos(window->handle, &place[0], &place[1]);
    glfw->GetWindowSize(window->handle, &place[2], &place[3]);
    GLFWmonitor *monitor = find_monitor(place);
    const GLFWvidmode *mode = monitor ? glfw->GetVideoMode(monitor) : NULL;
    if (mode)
        glfw->SetWindowMonitor(window->handle, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

bool cd_window_is_fullscreen(const cd_window *window) {
    return window && glfw->GetWindowMonitor(window->handle);
}

void cd_window_set_cursor(cd_window *window, cd_cursor cursor) {
    static const int shapes[CD_CURSOR_CAPTURED] = {GLFW_ARROW_CURSOR, GLFW_IBEAM_CURSOR, GLFW_POINTING_HAND_CURSOR,
                                                   GLFW_RESIZE_EW_CURSOR, GLFW_RESIZE_NS_CURSOR};
    if (!window)
        return;
    if (cursor == window->cursor || (unsigned)cursor > CD_CURSOR_CAPTURED)
        return;
    bool captured = cursor == CD_CURSOR_CAPTURED;
    if (captured || window->cursor == CD_CURSOR_CAPTURED) {
        glfw->SetInputMode(window->handle, GLFW_CURSOR, captured ? GLFW_CURSOR_DISABLED : GLFW_CURSOR_NORMAL);
        window->has_pointer = false;
    }
    window->cursor = cursor;
    if (captured)
        return;
    if (!window->shapes[cursor])
        window->shapes[cursor] = glfw->CreateStandardCursor(shapes[cursor]);
    glfw->SetCursor(window->handle, window->shapes[cursor]);
}

const char *cd_window_get_clipboard(cd_window *window) {
    if (!window)
        return "";
    const char *text = glfw->GetClipboardString(window->handle);
    return text ? text : "";
}

void cd_window_set_clipboard(cd_window *window, const char *text) {
    if (!window || !text)
        return;
    glfw->SetClipboardString(window->handle, text);
}
