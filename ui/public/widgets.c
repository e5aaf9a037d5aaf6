/* The public widgets. */
#include "internal.h"

#include <math.h>
#include <string.h>

static bool start_row(cd_ui *ui, const char *call, const char *label, const void *value) {
    if (!ui_require(ui, call, value, "its value is NULL") || !ui_start_widget(ui, call, label))
        return false;
    if (label[0])
        property(label, NULL);
    return true;
}

void cd_ui_label(cd_ui *ui, const char *text) {
    if (!ui_start_widget(ui, __func__, text))
        return;
    ui_paragraph(text, UI_TEXT);
    ui_finish_widget(ui, false);
}

void cd_ui_separator(cd_ui *ui) {
    if (!ui_start_widget(ui, __func__, ""))
        return;
    ui_separator();
    ui_finish_widget(ui, false);
}

bool cd_ui_section(cd_ui *ui, const char *label, bool starts_open) {
    return ui_start_widget(ui, __func__, label) && ui_finish_widget(ui, section(label, starts_open, 0, NULL));
}

bool cd_ui_button(cd_ui *ui, const char *label) {
    return ui_start_widget(ui, __func__, label) &&
           ui_finish_widget(ui, button(label, ui_get_space().width, BUTTON_PLAIN, NULL));
}

bool cd_ui_checkbox(cd_ui *ui, const char *label, bool *value) {
    return start_row(ui, __func__, label, value) && ui_finish_widget(ui, ui_checkbox("flag", value));
}

static bool slide(cd_ui *ui, const char *call, const char *label, const void *value, double *number, ui_range range) {
    return ui_require(ui, call, range.min < range.max && isfinite(range.max - range.min),
                      "min must be below max, and both finite") &&
           start_row(ui, call, label, value) && ui_finish_widget(ui, ui_slider("slider", 0, number, &range));
}

bool cd_ui_slider(cd_ui *ui, const char *label, float *value, float min, float max) {
    double number = value ? *value : 0;
    if (!slide(ui, __func__, label, value, &number, (ui_range){min, max}) || *value == (float)number)
        return false;
    *value = (float)number;
    return true;
}

bool cd_ui_slider_int(cd_ui *ui, const char *label, int32_t *value, int32_t min, int32_t max) {
    double number = value ? *value : 0;
    if (!slide(ui, __func__, label, value, &number, (ui_range){min, max, .whole = true}))
        return false;
    *value = (int32_t)number;
    return true;
}

bool cd_ui_text_field(cd_ui *ui, const char *label, char *text, size_t size) {
    return ui_require(ui, __func__, !text || (size <= INT32_MAX && memchr(text, 0, size)),
                      "the text needs a closing zero within its size") &&
           start_row(ui, __func__, label, text) &&
           ui_finish_widget(ui, ui_text_field("text", 0, text, size, "", false).changed);
}

bool cd_ui_combo(cd_ui *ui, const char *label, int32_t *index, const char *const *choices) {
    return ui_require(ui, __func__, choices, "choices is NULL") && start_row(ui, __func__, label, index) &&
           ui_finish_widget(ui, choose_text("choice", 0, choices, index));
}
