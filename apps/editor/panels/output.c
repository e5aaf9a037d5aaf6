/* The lines of the log. */
#include "../editor.h"

#define LINE_HEIGHT 20.0f

static const char *const level_names[] = {"Figures", "Info", "Warnings", "Errors"};
const uint32_t level_colors[] = {UI_DIM, UI_LABEL, UI_WARNING, UI_ERROR};

static bool is_shown(const output *log, const log_line *line) {
    return !log->hidden[line->level] && contains(line->text, log->filter);
}

static void copy_lines(editor *e) {
    ARRAY(char) text = {0};
    for (size_t i = 0; i < e->log.lines.count; i++) {
        const log_line *line = &e->log.lines.items[i];
        if (!is_shown(&e->log, line) || !RESERVE(&text, text.count + sizeof line->clock + strlen(line->text) + 2))
            continue;
        char *copy = text.items + text.count;
        text.count += snprintf(copy, text.capacity - text.count, "%s %s\n", line->clock, line->text);
        ui_blank_controls(copy);
        text.items[text.count - 1] = '\n';
    }
    cd_window_set_clipboard(e->window, text.items ? text.items : "");
    free(text.items);
}

static void draw_tools(editor *e) {
    output *log = &e->log;
    ui_rect bar = begin_toolbar();
    for (int level = CD_LOG_ERROR; level >= CD_LOG_DEBUG; level--) {
        log->hidden[level] ^= button(level_names[level], 0, log->hidden[level] ? BUTTON_OFF : BUTTON_ON,
                                     "Show or hide messages of this level");
        ui_same_line(level > CD_LOG_DEBUG ? 3 : 10);
    }
    ui_text_field("filter", -122, log->filter, sizeof log->filter, "Filter", false);
    ui_same_line(10);
    if (button("Copy", 54, BUTTON_PLAIN, "Copy the lines that are shown"))
        copy_lines(e);
    ui_same_line(4);
    if (button("Clear", 54, BUTTON_PLAIN, "Clear the log"))
        output_drop(log, log->lines.count);
    end_toolbar(bar);
}

void draw_output(editor *e) {
    output *log = &e->log;
    mtx_lock(&log->mutex);
    draw_tools(e);
    ui_begin_scrolling("lines", 0, 4);
    size_t count = 0, first, end;
    for (size_t i = 0; i < log->lines.count; i++)
        count += is_shown(log, &log->lines.items[i]);
    ui_rect top = ui_take_rows(count, LINE_HEIGHT, &first, &end);
    if (ui_follow_end())
        wake_within(e, 0);
    for (size_t i = 0, place = 0; place < end; i++) {
        const log_line *line = &log->lines.items[i];
        if (!is_shown(log, line) || place++ < first)
            continue;
        ui_rect row = {top.x + 6, top.y + (float)(place - 1) * LINE_HEIGHT, top.width - 6, LINE_HEIGHT};
        ui_push_id(i);
        if (ui_area("line", row, false).rested)
            ui_tooltip(line->text);
        ui_pop_id();
        ui_draw_text(row, line->clock, UI_DIM, UI_SMALL);
        ui_draw_text(cut_left(row, 60), line->text, level_colors[line->level], 0);
    }
    ui_end_scrolling();
    mtx_unlock(&log->mutex);
}
