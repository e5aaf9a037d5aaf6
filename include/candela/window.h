/* A window, on X11 or Wayland. GLFW is loaded when the first one is made. Call these on the main thread, but for
 * cd_window_wake. To draw in a window, name it in cd_engine_desc, or its surface in cd_gpu_desc. */
#ifndef CANDELA_WINDOW_H
#define CANDELA_WINDOW_H

#include <candela/gpu.h>
#include <candela/input.h>

typedef struct cd_window cd_window;

typedef struct cd_window_desc {
    const char *title;      /* UTF-8; "Candela" by default */
    uint32_t width, height; /* on an ordinary screen, and larger at high DPI; both 0 for 1280 by 720 */
    bool fullscreen;        /* see cd_window_set_fullscreen */
} cd_window_desc;

/* It fails with CD_ERROR_NO_DISPLAY where there is none. */
CD_API cd_window *cd_window_create(const cd_window_desc *desc, cd_error *error);
/* After the engine or the device that draws in it. NULL is ignored. */
CD_API void cd_window_destroy(cd_window *window);
/* Takes what has happened since the last call, and where nothing has, first waits up to `seconds`, which may be
 * infinite. The address is always the same, and the content holds until any window is next polled. */
CD_API const cd_input *cd_window_poll(cd_window *window, double seconds);
/* Ends such a wait, from any thread. */
CD_API void cd_window_wake(cd_window *window);
CD_API cd_surface cd_window_get_surface(const cd_window *window);
CD_API void cd_window_set_title(cd_window *window, const char *title);
/* Fills the monitor that the window is on, at that monitor's own resolution, or gives the window back its place. */
CD_API void cd_window_set_fullscreen(cd_window *window, bool fullscreen);
CD_API bool cd_window_is_fullscreen(const cd_window *window);

typedef enum cd_cursor {
    CD_CURSOR_ARROW,
    CD_CURSOR_TEXT,
    CD_CURSOR_HAND,
    CD_CURSOR_RESIZE_X,
    CD_CURSOR_RESIZE_Y,
    CD_CURSOR_CAPTURED, /* hidden and held in the window, so that it can move without end */
} cd_cursor;

CD_API void cd_window_set_cursor(cd_window *window, cd_cursor cursor);
/* UTF-8, and empty where it holds no text. Valid until the clipboard is next read or set. */
CD_API const char *cd_window_get_clipboard(cd_window *window);
CD_API void cd_window_set_clipboard(cd_window *window, const char *text);

#endif
