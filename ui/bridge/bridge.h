/* The one bridge to Dear ImGui, for candela/ui.h and the editor. It checks no arguments.
 * Lengths are in points, which are pixels on an ordinary screen.
 *
 * An `id` tells widgets apart and is never shown. A `text` is shown as it is, whatever it holds: no "##" or "%" in it
 * has a meaning, so it may come from a file. */
#ifndef UI_BRIDGE_BRIDGE_H
#define UI_BRIDGE_BRIDGE_H

#include <candela/text.h>
#include <candela/window.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Colours are 0xRRGGBBAA, in sRGB. */
#define UI_BACKDROP 0x121316FFu
#define UI_PANEL 0x1E2025FFu
#define UI_RAISED 0x272A30FFu
#define UI_FIELD 0x2F323AFFu
#define UI_HOVER 0x3C404AFFu
#define UI_TEXT 0xE4E6EAFFu
#define UI_LABEL 0xB1B6BFFFu
#define UI_DIM 0x7F8590FFu
#define UI_ACCENT 0xF5A93CFFu
#define UI_CHOSEN 0x4D3E27FFu
#define UI_WARNING 0xEBCB5EFFu
#define UI_ERROR 0xF4736BFFu
#define UI_RED 0xF0525AFFu
#define UI_GREEN 0x86CE4AFFu
#define UI_BLUE 0x4A96F5FFu
#define UI_FADE(color, alpha) (((color) & 0xFFFFFF00u) | (alpha))

#define UI_ROW 23.0f /* the height of a widget */
#define UI_GAP 4.0f  /* between two */

typedef struct ui_point {
    float x, y;
} ui_point;

typedef struct ui_rect {
    float x, y, width, height;
} ui_rect;

/* context.cpp */

/* A run of triangles, clipped in pixels. */
typedef struct ui_batch {
    uint64_t texture;
    uint32_t clip[4]; /* x, y, width and height */
    uint32_t first_index, index_count, first_vertex;
    bool plain; /* it does not read the texture */
} ui_batch;

typedef struct ui_vertex {
    float x, y, u, v;
    uint8_t color[4]; /* RGBA */
} ui_vertex;

typedef struct ui_drawing {
    const ui_vertex *vertices;
    const uint16_t *indices;
    size_t vertex_bytes, index_bytes;
    const ui_batch *batches;
    uint32_t batch_count;
    bool changed; /* since the frame before */
} ui_drawing;

/* Keeps the glyphs' RGBA8 textures for whatever draws the batches. */
typedef struct ui_textures {
    /* An `id` of 0 asks for a new texture. A texture never changes its size. */
    bool (*update)(void *user, uint64_t *id, uint32_t width, uint32_t height, const void *pixels, cd_error *error);
    void (*drop)(void *user, uint64_t id);
    void *user;
} ui_textures;

typedef struct ui_context ui_context;

/* With no window, it has a clipboard of its own, and each frame counts as 1/60 s. */
ui_context *ui_create(cd_window *window, ui_textures textures);
void ui_destroy(ui_context *context);
/* All below acts on the context that is entered. Leave it before entering, creating or destroying any. */
void ui_enter(ui_context *context);
/* Gives a program that uses ImGui itself its own context back. */
void ui_leave(void);
/* `scale` is pixels a point. */
void ui_begin_frame(const cd_input *input, float scale);
/* The drawing lasts until the next frame ends. */
bool ui_end_frame(ui_drawing *drawing, cd_error *error);
/* Quick input is spread over several frames, so that none of it is lost. */
bool ui_has_queued_input(void);

typedef struct ui_pointer {
    ui_point at, moved;
    float wheel;
    bool down; /* the left button */
    bool shift, control, alt;
} ui_pointer;

enum {
    UI_CONTROL = 1,
    UI_SHIFT = 2
};

ui_pointer ui_get_pointer(void);
/* Whether the key, a letter as the user's layout has it, is pressed in this frame with just these modifiers. */
bool ui_is_pressed(int key, unsigned modifiers);
/* It is over a region, or holds a widget. */
bool ui_wants_pointer(void);
bool ui_is_typing(void);
/* A widget is held, or takes text. */
bool ui_is_busy(void);
bool ui_has_popup(void);
void ui_set_cursor(cd_cursor cursor);

/* fonts.cpp */

/* Draws text that IBM Plex Sans lacks or cannot shape, with an em of so many pixels; NULL where it cannot. */
typedef cd_text_bitmap *ui_text_drawer(void *user, const char *text, float em);

/* It serves every context of the process. */
void ui_set_text_drawer(ui_text_drawer *draw, void *user);

/* windows.cpp */

typedef struct ui_window {
    ui_point pivot;      /* this point of it, in shares of its size, lies on that of the screen */
    ui_point offset;     /* and is then moved by this much */
    float width, height; /* a height of 0 fits the content */
    uint32_t color;
} ui_window;

/* Windows of one name are told apart by their order. */
void ui_begin_window(const char *name, const ui_window *window);
/* Gives where it is drawn. */
ui_rect ui_end_window(const ui_window *window);

/* widgets.cpp: regions. Each begin that gives true, or nothing, needs its end. */

/* The backdrop lies behind all other panels. */
void ui_begin_panel(const char *id, ui_rect rect, bool backdrop);
void ui_end_panel(void);
/* Takes the panel's width and `height`, with no scroll bar; or for 0 or less, the rest but for that much. */
void ui_begin_scrolling(const char *id, float height, float padding);
/* One of a fixed size, with a scroll bar, for a popup. */
void ui_begin_list(const char *id, float width, float height);
void ui_end_scrolling(void);
bool ui_is_region_hovered(void);
/* Whether the user last clicked in this panel. */
bool ui_is_region_focused(void);
void ui_focus_region(void);
/* Gives the height of the bar. */
float ui_begin_menu_bar(void);
void ui_end_menu_bar(void);
bool ui_begin_menu(const char *title);
void ui_end_menu(void);
bool ui_menu_item(const char *title, const char *keys, bool checked, bool enabled);
void ui_open_popup(const char *id);
bool ui_begin_popup(const char *id);
/* It is open while this is called each frame, and until ui_close_popup. A height of 0 follows the content. */
bool ui_begin_modal(float width, float height);
void ui_close_popup(void);
void ui_end_popup(void);
/* In the first frame of a popup. */
bool ui_is_appearing(void);
void ui_push_id(uint64_t number);
void ui_push_name(const char *name);
/* Equal names are told apart by their order in the frame. */
void ui_push_unique_name(const char *name);
void ui_pop_id(void);
uint32_t ui_get_id(const char *id);
/* A flag that lasts from frame to frame. */
bool *ui_get_flag(const char *id, bool at_first);

/* Layout. A width of 0 takes the rest of the line, and a negative one the rest but for that much. */

ui_rect ui_take_space(float width, float height);
/* What is left of the region. */
ui_rect ui_get_space(void);
ui_rect ui_get_last_rect(void);
void ui_same_line(float gap);
void ui_move_to(ui_point point);
void ui_separator(void);
/* Takes the space of a list, gives that of its first row, and says which rows can be seen. */
ui_rect ui_take_rows(size_t count, float height, size_t *first, size_t *end);
/* Gives whether that takes any scrolling. */
bool ui_scroll_to_show(float top, float height);
/* Keeps a region that is at its end there, while its content grows, until the user scrolls up. Gives whether it
 * takes another frame to get there. */
bool ui_follow_end(void);

/* Widgets. Each that edits gives whether it has changed the value. */

typedef struct ui_touch {
    bool hovered, rested; /* the pointer is over it; and has been for a moment */
    bool pressed, held, released, dragged;
    bool clicked, double_clicked;
    cd_key button; /* that is pressed, held or released */
} ui_touch;

/* Draws nothing, and takes no space. Where two overlap, the first gets the pointer. */
ui_touch ui_area(const char *id, ui_rect rect, bool any_button);
void ui_tooltip(const char *text);
void ui_paragraph(const char *text, uint32_t color);
bool ui_checkbox(const char *id, bool *value);

typedef struct ui_range {
    double min, max; /* they hold only where min is below max */
    double speed;    /* for a point of dragging */
    bool whole;
    const char *unit, *zero; /* as in cd_field */
    uint32_t mark;           /* a colour for its edge, or 0 */
} ui_range;

/* Dragged, or clicked and typed. */
bool ui_number(const char *id, float width, double *value, const ui_range *range);
/* It reads only `min`, `max` and `whole` of the range. */
bool ui_slider(const char *id, float width, double *value, const ui_range *range);
bool ui_color(const char *id, float width, float srgb[3]);
bool ui_begin_choice(const char *id, float width, const char *text);
/* A line of such a list, or of a popup. */
bool ui_option(uint64_t number, const char *text, bool chosen);
/* One that the caller draws, in `rect`. */
bool ui_blank_option(uint64_t number, float width, float height, bool chosen, ui_rect *rect);
void ui_end_choice(void);

typedef struct ui_typing {
    bool changed, left; /* the second: the user is done with it */
} ui_typing;

ui_typing ui_text_field(const char *id, float width, char *text, size_t size, const char *hint, bool takes_focus);
/* Takes the rest of the line, and as many more as the text has. Enter begins a new one. */
bool ui_text_box(const char *id, char *text, size_t size);

/* drawing.cpp: in the current region, in the order of the calls. */

enum {
    UI_CENTER = 1,
    UI_RIGHT = 2,
    UI_BOLD = 4,
    UI_SMALL = 8
};

/* Puts a space in place of each control character, so that the text is one line. */
void ui_blank_controls(char *text);
/* One line, in the middle of the rectangle's height, and cut to its width. */
void ui_draw_text(ui_rect rect, const char *text, uint32_t color, unsigned style);
float ui_measure_text(const char *text, unsigned style);
void ui_fill_rect(ui_rect rect, uint32_t color, float rounding);
void ui_draw_rect(ui_rect rect, uint32_t color, float rounding, float thickness);
void ui_draw_lines(const ui_point *points, int count, uint32_t color, float thickness);
/* It is convex. */
void ui_fill_polygon(const ui_point *points, int count, uint32_t color);
/* A thickness of 0 fills it. */
void ui_draw_circle(ui_point center, float radius, uint32_t color, float thickness);
void ui_draw_image(ui_rect rect, cd_image image);
/* Whether any of it lies within the clip. */
bool ui_is_visible(ui_rect rect);
void ui_push_clip(ui_rect rect);
void ui_pop_clip(void);
/* While on, these draw over every region. */
void ui_draw_on_top(bool on);

#ifdef __cplusplus
}
#endif

#endif
