/* Widgets for menus and debug panels, drawn into a world's overlay. They are a library of their own, libcandela-ui,
 * which needs Dear ImGui, so candela.h does not include this header. See docs/ui.md.
 *
 * The UI is immediate: each frame calls cd_ui_begin, its panels and widgets, and cd_ui_end. A widget is known from
 * frame to frame by its panel and its label, and those with equal labels by their order. Text is UTF-8, and is shown as
 * it is. Sizes are in the points of overlay.h. A call that is wrong does nothing, and cd_ui_end reports it.
 *
 * Dear ImGui has global state, so only one thread of a process may be in these functions at a time. */
#ifndef CANDELA_UI_H
#define CANDELA_UI_H

#include <candela/engine.h>
#include <candela/overlay.h>

typedef struct cd_ui cd_ui;

typedef struct cd_ui_desc {
    /* Gives the UI the clipboard, the pointer's shape and the real time, and must outlive it. With none, each frame
     * counts as 1/60 s, so that scripted input always has the same effect. */
    cd_window *window;
    float zoom; /* multiplies the size of text and widgets, from 0.25 to 8; 0 takes 1 */
} cd_ui_desc;

/* `desc` may be NULL. */
CD_API cd_ui *cd_ui_create(cd_engine *engine, const cd_ui_desc *desc, cd_error *error);
/* Call it before the engine is destroyed. NULL is ignored. */
CD_API void cd_ui_destroy(cd_ui *ui);

/* Frames */

/* Takes the events of the world's input, and its overlay's scale. `width` and `height` are the picture's, in pixels,
 * and 0 takes those of the input. Call it once for each frame of input, and not from fixed_update, which has no events.
 */
CD_API void cd_ui_begin(cd_ui *ui, cd_world *world, uint32_t width, uint32_t height);
/* Draws the frame into that world's overlay, over what is there. It fails with the first wrong call since the frame
 * before, and still draws the rest. */
CD_API bool cd_ui_end(cd_ui *ui, cd_error *error);
/* Whether the game should ignore the mouse, because it is over a panel or holds a widget. As of the last cd_ui_begin.
 */
CD_API bool cd_ui_wants_mouse(const cd_ui *ui);
/* Whether the game should ignore the keyboard, because text is being typed or a list is open. As of the last
 * cd_ui_begin. */
CD_API bool cd_ui_wants_keyboard(const cd_ui *ui);

/* Panels. Every widget lies in one, and they do not nest. */

typedef enum cd_ui_anchor {
    CD_UI_ANCHOR_TOP_LEFT,
    CD_UI_ANCHOR_TOP,
    CD_UI_ANCHOR_TOP_RIGHT,
    CD_UI_ANCHOR_LEFT,
    CD_UI_ANCHOR_CENTER,
    CD_UI_ANCHOR_RIGHT,
    CD_UI_ANCHOR_BOTTOM_LEFT,
    CD_UI_ANCHOR_BOTTOM,
    CD_UI_ANCHOR_BOTTOM_RIGHT,
} cd_ui_anchor;

/* A zeroed panel, or NULL, has no title and lies in the top left corner. */
typedef struct cd_ui_panel {
    const char *title;
    cd_ui_anchor anchor; /* the part of the picture that it keeps to */
    float x, y;          /* its distance from the anchor's edges; from a centre, right and down */
    float width;         /* 0 takes 300, times the zoom */
    float height;        /* 0 fits the content. What does not fit in the panel, or in the picture, scrolls. */
    uint32_t color;      /* of its background, as 0xRRGGBBAA in sRGB; 0 takes a dark grey */
} cd_ui_panel;

CD_API void cd_ui_begin_panel(cd_ui *ui, const cd_ui_panel *panel);
CD_API void cd_ui_end_panel(cd_ui *ui);

/* Widgets. Each takes a row of its panel. One that edits a value returns whether it changed it in this frame, and takes
 * the whole row if its label is empty. */

/* Wraps to the panel's width. */
CD_API void cd_ui_label(cd_ui *ui, const char *text);
CD_API void cd_ui_separator(cd_ui *ui);
/* A heading that a click opens and closes. Returns whether it is open, and so whether to call the widgets under it. */
CD_API bool cd_ui_section(cd_ui *ui, const char *label, bool starts_open);
/* Returns whether it was clicked. */
CD_API bool cd_ui_button(cd_ui *ui, const char *label);
CD_API bool cd_ui_checkbox(cd_ui *ui, const char *label, bool *value);
/* `min` must be below `max`. Control and a click lets the user type the number. */
CD_API bool cd_ui_slider(cd_ui *ui, const char *label, float *value, float min, float max);
CD_API bool cd_ui_slider_int(cd_ui *ui, const char *label, int32_t *value, int32_t min, int32_t max);
/* One line. `text` has room for `size` bytes, which include its closing zero. */
CD_API bool cd_ui_text_field(cd_ui *ui, const char *label, char *text, size_t size);
/* A drop-down list. `choices` ends with NULL, and an index outside it shows an empty box. */
CD_API bool cd_ui_combo(cd_ui *ui, const char *label, int32_t *index, const char *const *choices);
/* A row for each field of `owner`, a struct that the table describes, with its range, unit and help. Handles, and text
 * in a cd_list, are shown but cannot be changed. A cd_list that it changes points to memory of the UI's, which lasts
 * until the cd_list at that address is changed again, or the UI is destroyed. */
CD_API bool cd_ui_fields(cd_ui *ui, cd_fields fields, void *owner);

/* Returns where the last widget lies, without its label, or after cd_ui_end_panel, the panel. A script can aim at it.
 * In the first frame of a panel that fits its content, widgets are placed as if it were as high as the picture. */
CD_API cd_rect cd_ui_get_rect(const cd_ui *ui);

#endif
