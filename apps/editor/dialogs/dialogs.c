/* The questions that the editor asks, one at a time. */
#include "../editor.h"

#define BUTTON_WIDTH 96.0f

void show_failure(editor *e, const char *title, const cd_error *error) {
    check(e, false, error);
    e->dialog.kind = DIALOG_FAILURE;
    e->dialog.title = title;
    e->dialog.failure = *error;
}

static void draw_unsaved(editor *e) {
    char text[400];
    snprintf(text, sizeof text, "%s has changes that are not saved.", e->edited->name);
    ui_draw_text(ui_take_space(0, 20), "Save the changes?", UI_TEXT, UI_BOLD);
    ui_paragraph(text, UI_LABEL);
    align_right(3 * BUTTON_WIDTH + 16);
    if (button("Don't save", BUTTON_WIDTH, BUTTON_PLAIN, NULL))
        confirm_leaving(e);
    ui_same_line(8);
    if (button("Cancel", BUTTON_WIDTH, BUTTON_PLAIN, NULL))
        cancel_leaving(e);
    ui_same_line(8);
    if (main_button("Save", BUTTON_WIDTH))
        save(e, NULL);
}

static void draw_recovery(editor *e) {
    char text[400];
    snprintf(text, sizeof text, "The editor ended before the changes to %s were saved.", e->recovery.found_name);
    ui_draw_text(ui_take_space(0, 20), "Restore unsaved work?", UI_TEXT, UI_BOLD);
    ui_paragraph(text, UI_LABEL);
    align_right(3 * BUTTON_WIDTH + 16);
    if (button("Discard", BUTTON_WIDTH, BUTTON_PLAIN, NULL))
        recovery_discard(e);
    ui_same_line(8);
    if (button("Later", BUTTON_WIDTH, BUTTON_PLAIN, "Ask again at the next start"))
        cancel_leaving(e);
    ui_same_line(8);
    if (main_button("Restore", BUTTON_WIDTH))
        recovery_accept(e);
}

static void draw_closing_button(editor *e) {
    align_right(BUTTON_WIDTH);
    if (main_button("Close", BUTTON_WIDTH))
        cancel_leaving(e);
}

static void draw_failure(editor *e) {
    ui_draw_text(ui_take_space(0, 20), e->dialog.title, UI_ERROR, UI_BOLD);
    ui_paragraph(e->dialog.failure.message, UI_TEXT);
    ui_paragraph("The scene is as it was.", UI_DIM);
    draw_closing_button(e);
}

static void draw_keys(editor *e) {
    static const char *const lines[][2] = {
        {"Click, and click again", "Select a model, and then its part"},
        {"Shift or Ctrl and click", "Add to the selection, or take away"},
        {"Ctrl and drag", "Select by a box"},
        {"Drag", "Orbit"},
        {"Middle drag, or Shift and drag", "Pan"},
        {"Wheel", "Zoom"},
        {"Right drag", "Look around"},
        {"W, A, S, D, Q, E", "Fly; Shift hurries"},
        {"Ctrl while dragging the gizmo", "Snap to steps"},
        {"Shift while dragging its middle", "Snap to surfaces"},
        {"Drag from Assets", "Place it, or give it to an object"},
        {"Drag or click a number", "Change it, or type it"},
        {"Drag a tab", "Dock its panel elsewhere"},
    };
    draw_formatted(ui_take_space(0, 20), UI_TEXT, UI_BOLD, "Candela %s", cd_get_version());
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        ui_rect line = ui_take_space(0, 15);
        ui_draw_text(line, lines[i][0], UI_LABEL, 0);
        ui_draw_text(cut_left(line, 230), lines[i][1], UI_TEXT, 0);
    }
    ui_paragraph("The menus show the other keys.", UI_DIM);
    draw_closing_button(e);
}

void draw_dialog(editor *e) {
    static void (*const contents[])(editor *) = {NULL,         draw_file_dialog, draw_unsaved,
                                                 draw_failure, draw_keys,        draw_recovery};
    dialog_kind kind = e->dialog.kind;
    if (kind == DIALOG_NONE || !ui_begin_modal(kind == DIALOG_FILE ? 660 : 480, kind == DIALOG_FILE ? 480 : 0))
        return;
    contents[kind](e);
    if (ui_is_pressed(CD_KEY_ESCAPE, 0))
        cancel_leaving(e);
    if (e->dialog.kind != kind)
        ui_close_popup();
    ui_end_popup();
}
