#include "controls.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define TOOLBAR_PADDING 6.0f
#define LABEL_SHARE 0.42f /* of a row */

const uint32_t axis_colors[4] = {UI_RED, UI_GREEN, UI_BLUE, UI_DIM};

static float label_share = LABEL_SHARE;

ui_point get_middle(ui_rect rect) {
    return (ui_point){rect.x + rect.width / 2, rect.y + rect.height / 2};
}

bool is_inside(ui_rect rect, ui_point point) {
    return point.x >= rect.x && point.y >= rect.y && point.x < rect.x + rect.width && point.y < rect.y + rect.height;
}

ui_rect cut_left(ui_rect rect, float width) {
    return (ui_rect){rect.x + width, rect.y, rect.width - width, rect.height};
}

ui_rect cut_right(ui_rect rect, float width) {
    return left_part(rect, rect.width - width);
}

ui_rect left_part(ui_rect rect, float width) {
    return (ui_rect){rect.x, rect.y, width, rect.height};
}

ui_rect right_part(ui_rect rect, float width) {
    return cut_left(rect, rect.width - width);
}

void draw_formatted(ui_rect rect, uint32_t color, unsigned style, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ui_draw_text(rect, text, color, style);
}

void draw_hint(const char *text) {
    ui_draw_text(ui_get_space(), text, UI_DIM, UI_CENTER);
}

static ui_touch touch_button(const char *id, ui_rect rect, button_look look, const char *help) {
    static const uint32_t colors[][2] = {[BUTTON_PLAIN] = {UI_HOVER, 0x4C515DFF},
                                         [BUTTON_MAIN] = {UI_ACCENT, 0xFFC064FF},
                                         [BUTTON_ON] = {UI_CHOSEN, 0x61502FFF},
                                         [BUTTON_OFF] = {0, UI_HOVER}};
    ui_touch touch = ui_area(id, rect, false);
    touch.clicked |= touch.released && touch.hovered; /* a hand that is still moving means it too */
    ui_fill_rect(rect, colors[look][touch.hovered], 4);
    if (touch.rested)
        ui_tooltip(help);
    return touch;
}

float measure_button(const char *text) {
    return ceilf(ui_measure_text(text, 0)) + 20;
}

bool button(const char *text, float width, button_look look, const char *help) {
    static const uint32_t colors[] = {UI_TEXT, UI_BACKDROP, UI_ACCENT, UI_LABEL};
    ui_rect rect = ui_take_space(width != 0 ? width : measure_button(text), UI_ROW);
    bool clicked = touch_button(text, rect, look, help).clicked;
    ui_draw_text(rect, text, colors[look], UI_CENTER | (look == BUTTON_MAIN ? UI_BOLD : 0));
    return clicked;
}

bool main_button(const char *text, float width) {
    return button(text, width, BUTTON_MAIN, NULL) || (!ui_is_appearing() && ui_is_pressed(CD_KEY_ENTER, 0));
}

bool icon_button_at(const char *id, ui_rect rect, icon which, bool on, const char *help) {
    bool clicked = touch_button(id, rect, on ? BUTTON_ON : BUTTON_OFF, help).clicked;
    draw_icon(which, rect, on ? UI_ACCENT : UI_LABEL);
    return clicked;
}

bool icon_button(icon which, bool on, const char *help) {
    return icon_button_at(help, ui_take_space(UI_ROW + 3, UI_ROW), which, on, help);
}

void align_right(float width) {
    ui_rect space = ui_get_space();
    ui_move_to((ui_point){space.x + fmaxf(space.width - width, 0), space.y});
}

ui_rect begin_toolbar(void) {
    ui_rect bar = ui_get_space();
    bar.height = UI_ROW + 2 * TOOLBAR_PADDING;
    ui_begin_scrolling("toolbar", bar.height, TOOLBAR_PADDING);
    return bar;
}

void end_toolbar(ui_rect bar) {
    ui_end_scrolling();
    ui_move_to((ui_point){bar.x, bar.y + bar.height});
}

static bool toggle_open(const char *text, ui_rect rect, bool at_first, ui_touch *touch) {
    ui_push_name(text);
    *touch = ui_area("heading", rect, false);
    bool *open = ui_get_flag("open", at_first);
    *open ^= touch->clicked;
    ui_pop_id();
    return *open;
}

bool section(const char *text, bool at_first, float reserved, ui_rect *given) {
    ui_rect rect = ui_take_space(0, UI_ROW + 3);
    ui_touch touch;
    bool open = toggle_open(text, cut_right(rect, reserved), at_first, &touch);
    ui_fill_rect(rect, touch.hovered ? UI_FIELD : UI_RAISED, 4);
    draw_icon(open ? ICON_DOWN : ICON_RIGHT, left_part(rect, 22), UI_DIM);
    ui_draw_text(cut_right(cut_left(rect, 22), reserved), text, UI_TEXT, UI_BOLD);
    if (given)
        *given = rect;
    return open;
}

bool fold(const char *text, const char *note) {
    ui_rect rect = ui_take_space(0, UI_ROW);
    ui_touch touch;
    bool open = toggle_open(text, rect, false, &touch);
    float middle = floorf(rect.width * LABEL_SHARE);
    draw_icon(open ? ICON_DOWN : ICON_RIGHT, left_part(rect, 16), UI_DIM);
    ui_draw_text(cut_left(note ? left_part(rect, middle) : rect, 17), text, touch.hovered ? UI_TEXT : UI_LABEL, 0);
    if (note)
        ui_draw_text(cut_left(rect, middle + 7), note, UI_DIM, 0);
    return open;
}

void set_label_share(float share) {
    label_share = share > 0 ? share : LABEL_SHARE;
}

void property(const char *text, const char *help) {
    ui_rect rect = ui_take_space(fmaxf(floorf(ui_get_space().width * label_share), 1), UI_ROW);
    ui_rect shown = cut_right(cut_left(rect, 4), 4);
    ui_draw_text(shown, text, UI_LABEL, 0);
    ui_push_name(text);
    if (ui_area("label", rect, false).rested) {
        char tip[512];
        snprintf(tip, sizeof tip, "%s%s%s", text, help ? "\n" : "", help ? help : "");
        ui_tooltip(tip);
    }
    ui_pop_id();
    ui_same_line(0);
}

void show_text(const char *text) {
    ui_rect rect = ui_take_space(0, UI_ROW);
    ui_draw_text(cut_left(rect, 7), text, UI_DIM, 0);
    if (ui_area("text", rect, false).rested && text[0])
        ui_tooltip(text);
}

static void keep_text(char *label, size_t size, const char *text) {
    snprintf(label, size, "%s", text);
}

static bool choose(const char *id, float width, const char *const *words, int *index,
                   void (*show)(char *label, size_t size, const char *word)) {
    char label[256] = "";
    int before = *index;
    for (int i = 0; words[i]; i++)
        if (i == before)
            show(label, sizeof label, words[i]);
    if (!ui_begin_choice(id, width, label))
        return false;
    for (int i = 0; words[i]; i++) {
        show(label, sizeof label, words[i]);
        *index = ui_option(i, label, i == before) ? i : *index;
    }
    ui_end_choice();
    return *index != before;
}

bool choose_text(const char *id, float width, const char *const *texts, int *index) {
    return choose(id, width, texts, index, keep_text);
}

bool choose_word(const char *id, float width, const char *const *words, int *index) {
    return choose(id, width, words, index, make_label);
}
