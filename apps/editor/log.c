/* The log. Warnings and errors also go to standard error. */
#include "editor.h"

#include <stdarg.h>
#include <time.h>

#define MAX_LINES 10000

void output_start(output *log) {
    mtx_init(&log->mutex, mtx_plain);
}

void output_drop(output *log, size_t count) {
    for (size_t i = 0; i < count; i++)
        free(log->lines.items[i].text);
    log->lines.count -= count;
    if (count > 0)
        memmove(log->lines.items, log->lines.items + count, log->lines.count * sizeof(log_line));
}

void output_end(output *log) {
    output_drop(log, log->lines.count);
    free(log->lines.items);
    mtx_destroy(&log->mutex);
}

/* A file that is read again, as a prefab may be, would give each warning again. */
static bool repeats_warning(const output *log, const char *message) {
    for (size_t i = log->lines.count; i > 0 && log->lines.items[i - 1].level == CD_LOG_WARNING; i--)
        if (strcmp(log->lines.items[i - 1].text, message) == 0)
            return true;
    return false;
}

void output_write(void *user, cd_log_level level, const char *message) {
    output *log = user;
    size_t size = strlen(message) + 1;
    log_line line = {level, .text = malloc(size)};
    if (line.text)
        memcpy(line.text, message, size);
    mtx_lock(&log->mutex);
    strftime(line.clock, sizeof line.clock, "%H:%M:%S", localtime(&(time_t){time(NULL)}));
    bool fresh = level != CD_LOG_WARNING || !repeats_warning(log, message);
    if (fresh && level >= CD_LOG_WARNING)
        print_diagnostic(level == CD_LOG_WARNING ? "warning: " : "", message);
    if (log->lines.count == MAX_LINES)
        output_drop(log, MAX_LINES / 10);
    if (!fresh || !line.text || !PUSH(&log->lines, line))
        free(line.text);
    mtx_unlock(&log->mutex);
    if (log->window)
        cd_window_wake(log->window);
}

void log_message(editor *e, cd_log_level level, const char *format, ...) {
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
