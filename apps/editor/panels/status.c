/* The line at the foot of the window: what is being read, or else the last message; and the scene's figures. */
#include "../editor.h"

#include <math.h>

static void draw_progress(editor *e, ui_rect rect, const char *path, float share) {
    ui_rect bar = {rect.x, rect.y + rect.height / 2 - 3, 160, 6}, filled = bar;
    filled.width *= share >= 0 ? fmaxf(share, 0.04f) : 0.25f;
    if (share < 0)
        filled.x += (bar.width - filled.width) * (float)(1 - cos(3 * cd_system_get_seconds())) / 2;
    ui_fill_rect(bar, UI_FIELD, 3);
    ui_fill_rect(filled, UI_ACCENT, 3);
    if (icon_button_at("cancel", (ui_rect){bar.x + bar.width + 4, rect.y + 1, 22, rect.height - 2}, ICON_CLOSE, false,
                       "Cancel loading this file"))
        loading_cancel(e);
    draw_formatted(cut_left(rect, bar.width + 32), UI_TEXT, UI_SMALL, "Reading %s", get_file_name(path));
}

static void draw_last_message(output *log, ui_rect rect) {
    mtx_lock(&log->mutex);
    size_t end = log->lines.count;
    while (end > 0 && log->lines.items[end - 1].level == CD_LOG_DEBUG)
        end--;
    if (end > 0)
        ui_draw_text(rect, log->lines.items[end - 1].text, level_colors[log->lines.items[end - 1].level], UI_SMALL);
    mtx_unlock(&log->mutex);
}

void draw_status(editor *e, ui_rect rect) {
    const viewport *v = get_measured_view(e);
    char text[160] = "", triangles[16], objects[16], state[48] = "";
    ui_begin_panel("status", rect, true);
    rect = cut_right(cut_left(rect, 10), 10);
    if (v->picture) {
        format_count(triangles, sizeof triangles, v->picture->stats.triangles.total);
        format_count(objects, sizeof objects, e->document->object_count);
        if (v->samples > 1 && v->samples < v->wanted_samples)
            snprintf(state, sizeof state, "Sample %u of %u     ", v->samples, v->wanted_samples);
        snprintf(text, sizeof text, "%s%s objects     %s triangles     %.1f ms", state, objects, triangles,
                 e->performance.smooth_ms);
    }
    ui_draw_text(rect, text, UI_DIM, UI_SMALL | UI_RIGHT);
    rect = cut_right(rect, ui_measure_text(text, UI_SMALL) + 20);
    float share;
    const char *path = loading_get_progress(e, &share);
    if (path)
        draw_progress(e, rect, path, share);
    else
        draw_last_message(&e->log, rect);
    ui_end_panel();
}
