/* The log, and its panel. */
#include "../editor.h"

#include <stdarg.h>
#include <time.h>

#define MAX_LINES 10000
#define LINE_HEIGHT 20.0f

static const char *const level_names[] = {"Figures", "Info", "Warnings", "Errors"};
static const uint32_t level_colors[] = {UI_DIM, UI_LABEL, UI_WARNING, UI_ERROR};

void output_start(output *log) {
    mtx_init(&log->mutex, mtx_plain);
}

static void drop_lines(output *log, size_t count) {
    for (size_t i = 0; i < count; i++)
        free(log->lines.items[i].text);
    log->lines.count -= count;
    if (count > 0)
        memmove(log->lines.items, log->lines.items + count, log->lines.count * sizeof(log_line));
}

void output_end(output *log) {
    drop_lines(log, log->lines.count);
    free(log->lines.items);
    mtx_destroy(&log->mutex);
}

void output_write(void *user, cd_log_level level, const char *message) {
    output *log = user;
    log_line line = {level, .text = strdup(message)};
    mtx_lock(&log->mutex);
    strftime(line.clock, sizeof line.clock, "%H:%M:%S", localtime(&(time_t){time(NULL)}));
    if (level >= CD_LOG_WARNING)
        print_message(level == CD_LOG_WARNING ? "warning: " : "", message);
    if (log->lines.count == MAX_LINES)
        drop_lines(log, MAX_LINES / 10);
    if (!line.text || !PUSH(&log->lines, line))
        free(line.text);
    mtx_unlock(&log->mutex);
    if (log->window)
        cd_window_wake(log->window);
}

void say(editor *e, cd_log_level level, const char *format, ...) {
    char text[PATH_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    output_write(&e->log, level, text);
}

bool check(editor *e, bool ok, const cd_error *error) {
    if (!ok)
        output_write(&e->log, CD_LOG_ERROR, error->message);
    return ok;
}

void draw_last_message(output *log, ui_rect rect) {
    mtx_lock(&log->mutex);
    size_t end = log->lines.count;
    while (end > 0 && log->lines.items[end - 1].level == CD_LOG_DEBUG)
        end--;
    if (end > 0)
        ui_draw_text(rect, log->lines.items[end - 1].text, level_colors[log->lines.items[end - 1].level], UI_SMALL);
    mtx_unlock(&log->mutex);
}

static bool is_shown(const output *log, const log_line *line) {
    return !log->hidden[line->level] && contains(line->text, log->filter);
}

static void copy_lines(editor *e) {
    ARRAY(char) text = {0};
    for (size_t i = 0; i < e->log.lines.count; i++) {
        const log_line *line = &e->log.lines.items[i];
        if (is_shown(&e->log, line) && RESERVE(&text, text.count + sizeof line->clock + strlen(line->text) + 2))
            text.count +=
                snprintf(text.items + text.count, text.capacity - text.count, "%s %s\n", line->clock, line->text);
    }
    cd_window_set_clipboard(e->window, text.items ? text.items : "");
    free(text.items);
}

static void draw_tools(editor *e) {
    output *log = &e->log;
    ui_rect bar = begin_toolbar();
    for (int level = CD_LOG_ERROR; level >= CD_LOG_DEBUG; level--) {
        log->hidden[level] ^=
            button(level_names[level], 0, log->hidden[level] ? BUTTON_OFF : BUTTON_ON, "Show or hide these");
        ui_same_line(level > CD_LOG_DEBUG ? 3 : 10);
    }
    ui_text_field("filter", -122, log->filter, sizeof log->filter, "Filter", false);
    ui_same_line(10);
    if (button("Copy", 54, BUTTON_PLAIN, "Copy the lines that are shown"))
        copy_lines(e);
    ui_same_line(4);
    if (button("Clear", 54, BUTTON_PLAIN, "Forget every line"))
        drop_lines(log, log->lines.count);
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
    ui_follow_end();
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
