/* The questions that the editor asks, one at a time, and saving. */
#include "editor.h"

#define BUTTON_WIDTH 96.0f

void show_failure(editor *e, const char *title, const cd_error *error) {
    check(e, false, error);
    e->dialog.kind = DIALOG_FAILURE;
    e->dialog.title = title;
    e->dialog.failure = *error;
}

void stay(editor *e) {
    close_document(e, e->opened);
    e->opened = NULL;
    e->quitting = false;
    e->dialog.kind = DIALOG_NONE;
}

static void go_on(editor *e) {
    e->dialog.kind = DIALOG_NONE;
    e->done = e->quitting;
    if (e->opened && !e->quitting)
        switch_document(e);
}

void leave_document(editor *e) {
    if (history_is_unsaved(e->document))
        e->dialog.kind = DIALOG_UNSAVED;
    else
        go_on(e);
}

void save(editor *e, const char *path) {
    cd_error error;
    document *doc = e->document;
    if (!path && !doc->path[0]) {
        ask_for_file(e, (request){FOR_SAVING});
    } else if (document_save(doc, path ? path : doc->path, &error)) {
        say(e, CD_LOG_INFO, "Saved %s", doc->path);
        go_on(e);
    } else {
        stay(e);
        show_failure(e, "The scene cannot be saved", &error);
    }
}

static void draw_unsaved(editor *e) {
    char text[400];
    snprintf(text, sizeof text, "%s has changes that are not saved.", e->document->name);
    ui_draw_text(ui_take_space(0, 20), "Save the changes?", UI_TEXT, UI_BOLD);
    ui_paragraph(text, UI_LABEL);
    align_right(3 * BUTTON_WIDTH + 16);
    if (button("Don't save", BUTTON_WIDTH, BUTTON_PLAIN, NULL))
        go_on(e);
    ui_same_line(8);
    if (button("Cancel", BUTTON_WIDTH, BUTTON_PLAIN, NULL))
        stay(e);
    ui_same_line(8);
    if (button("Save", BUTTON_WIDTH, BUTTON_MAIN, NULL) || (!ui_is_appearing() && ui_is_pressed(CD_KEY_ENTER, 0)))
        save(e, NULL);
}

static void draw_closing_button(editor *e) {
    align_right(BUTTON_WIDTH);
    if (button("Close", BUTTON_WIDTH, BUTTON_MAIN, NULL) || (!ui_is_appearing() && ui_is_pressed(CD_KEY_ENTER, 0)))
        e->dialog.kind = DIALOG_NONE;
}

static void draw_failure(editor *e) {
    ui_draw_text(ui_take_space(0, 20), e->dialog.title, UI_ERROR, UI_BOLD);
    ui_paragraph(e->dialog.failure.message, UI_TEXT);
    ui_paragraph("The scene is as it was.", UI_DIM);
    draw_closing_button(e);
}

static void draw_keys(editor *e) {
    static const char *const lines[][2] = {
        {"Click", "Select"},
        {"Drag", "Orbit"},
        {"Middle drag, or Shift and drag", "Pan"},
        {"Wheel", "Zoom"},
        {"Right drag", "Look around"},
        {"W, A, S, D, Q, E", "Fly; Shift hurries"},
        {"Ctrl while dragging a handle", "Go by steps"},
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
    static void (*const contents[])(editor *) = {NULL, draw_file_dialog, draw_unsaved, draw_failure, draw_keys};
    dialog_kind kind = e->dialog.kind;
    if (kind == DIALOG_NONE || !ui_begin_modal(kind == DIALOG_FILE ? 660 : 480, kind == DIALOG_FILE ? 480 : 0))
        return;
    contents[kind](e);
    if (ui_is_pressed(CD_KEY_ESCAPE, 0))
        stay(e);
    if (e->dialog.kind != kind)
        ui_close_popup();
    ui_end_popup();
}
