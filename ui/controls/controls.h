/* Widgets and icons in Candela's look, built on the bridge. */
#ifndef UI_CONTROLS_CONTROLS_H
#define UI_CONTROLS_CONTROLS_H

#include "../bridge/bridge.h"

typedef enum icon {
    ICON_OBJECT,
    ICON_MESH,
    ICON_LIGHT,
    ICON_CAMERA,
    ICON_SKY,
    ICON_SETTINGS,
    ICON_EYE,
    ICON_EYE_SHUT,
    ICON_RIGHT,
    ICON_DOWN,
    ICON_UP,
    ICON_CLOSE,
    ICON_PLUS,
    ICON_MINUS,
    ICON_PLAY,
    ICON_PAUSE,
    ICON_REWIND,
    ICON_MOVE,
    ICON_ROTATE,
    ICON_SCALE,
    ICON_FRAME,
    ICON_GRID,
    ICON_FOLDER,
    ICON_FILE,
    ICON_STOP,
    ICON_STEP,
    ICON_SELECT,
    ICON_MAGNET,
    ICON_PREFAB,
    ICON_IMAGE,
    ICON_MATERIAL,
    ICON_FONT,
    ICON_SPARKS,
    ICON_WARNING,
    ICON_REVERT,
    ICON_COUNT,
} icon;

extern const uint32_t axis_colors[4]; /* X, Y, Z and a fourth */

/* 16 points wide, in the middle of the rectangle. */
void draw_icon(icon which, ui_rect rect, uint32_t color);
/* The same, but `scale` times as large. */
void draw_large_icon(icon which, ui_rect rect, float scale, uint32_t color);

ui_point get_middle(ui_rect rect);
bool is_inside(ui_rect rect, ui_point point);
/* What is left of a rectangle without that much of a side. */
ui_rect cut_left(ui_rect rect, float width);
ui_rect cut_right(ui_rect rect, float width);
/* The two parts that are cut off. */
ui_rect left_part(ui_rect rect, float width);
ui_rect right_part(ui_rect rect, float width);

void draw_formatted(ui_rect rect, uint32_t color, unsigned style, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* In the middle of an empty panel. */
void draw_hint(const char *text);

typedef enum button_look {
    BUTTON_PLAIN,
    BUTTON_MAIN,
    BUTTON_ON, /* this and the next are a switch */
    BUTTON_OFF,
} button_look;

float measure_button(const char *text);
/* A width of 0 fits the text. */
bool button(const char *text, float width, button_look look, const char *help);
/* That of a dialog which Enter presses too. */
bool main_button(const char *text, float width);
bool icon_button(icon which, bool on, const char *help);
bool icon_button_at(const char *id, ui_rect rect, icon which, bool on, const char *help);
/* Puts what follows, of this width, at the right end of the line. */
void align_right(float width);

/* A strip along the top of a panel, for a line of widgets. */
ui_rect begin_toolbar(void);
void end_toolbar(ui_rect bar);

/* A heading that folds what follows; gives whether that is open. The last `reserved` points take no clicks. */
bool section(const char *text, bool at_first, float reserved, ui_rect *rect);
/* A lighter one, within a section. */
bool fold(const char *text, const char *note);
/* Starts a row with a label; a widget takes the rest of it. */
void property(const char *text, const char *help);
/* Takes the rest of such a row, for a value that cannot be edited. */
void show_text(const char *text);
/* How much of such rows the labels take from now on; 0 for the usual share. */
void set_label_share(float share);
/* From "base_color" to "Base color". */
void make_label(char *label, size_t size, const char *name);
/* Both give whether `index` has changed, and their lists end with NULL. The second shows its words as labels. */
bool choose_text(const char *id, float width, const char *const *texts, int *index);
bool choose_word(const char *id, float width, const char *const *words, int *index);

#endif
