/* Times, counts and memory. */
#include "../editor.h"

#include <math.h>

#define LINE 19.0f
#define LEAST_COLUMN 215.0f

/* Takes a line from the top of a column. */
static ui_rect next_line(ui_rect *column, float height) {
    column->y += height;
    return (ui_rect){column->x, column->y - height, column->width, height};
}

static void draw_figure(ui_rect *column, const char *name, const char *value, double share) {
    ui_rect line = next_line(column, LINE);
    ui_fill_rect((ui_rect){line.x - 3, line.y + 1, (line.width + 6) * (float)share, LINE - 2}, UI_CHOSEN, 0);
    ui_draw_text(cut_right(line, ui_measure_text(value, UI_SMALL) + 6), name, UI_LABEL, UI_SMALL);
    ui_draw_text(line, value, UI_TEXT, UI_SMALL | UI_RIGHT);
}

static void draw_plot(const performance *p, ui_rect rect) {
    size_t count = p->frame_count < PLOTTED_FRAMES ? p->frame_count : PLOTTED_FRAMES;
    float top = (float)exp2(ceil(log2(1.5 * p->smooth_ms))), step = rect.width / PLOTTED_FRAMES;
    ui_fill_rect(rect, UI_BACKDROP, 0);
    for (size_t age = 0; age < count; age++) {
        float height = rect.height * fminf(p->times[(p->frame_count - 1 - age) % PLOTTED_FRAMES] / top, 1);
        ui_fill_rect(
            (ui_rect){rect.x + rect.width - (float)(age + 1) * step, rect.y + rect.height - height, step, height},
            UI_FADE(UI_ACCENT, 0xC0), 0);
    }
    draw_formatted((ui_rect){rect.x + 5, rect.y, rect.width, LINE}, UI_DIM, UI_SMALL, "%g ms", (double)top);
}

static void draw_times(editor *e, ui_rect *column) {
    const performance *p = &e->performance;
    const cd_picture *picture = get_measured_view(e)->picture;
    ui_rect line = next_line(column, UI_ROW);
    draw_formatted(line, UI_TEXT, UI_BOLD, "%.1f ms, %.1f fps", p->smooth_ms, 1000 / p->smooth_ms);
    draw_formatted(line, UI_DIM, UI_SMALL | UI_RIGHT, "%u\xC3\x97%u", picture->width, picture->height);
    draw_plot(p, next_line(column, 44));
    column->y += 5;
    const cd_count counts[] = {picture->stats.instances, picture->stats.clusters, picture->stats.triangles};
    const char *const names[] = {"Instances drawn", "Clusters drawn", "Triangles drawn"};
    for (int i = 0; i < 3; i++) {
        char drawn[16], total[16], value[40];
        format_count(drawn, sizeof drawn, counts[i].drawn);
        format_count(total, sizeof total, counts[i].total);
        snprintf(value, sizeof value, "%s of %s", drawn, total);
        draw_figure(column, names[i], value, 0);
    }
    line = next_line(column, UI_ROW + 2);
    ui_draw_text(line, "Log statistics every", UI_LABEL, UI_SMALL);
    ui_move_to((ui_point){line.x + line.width - 70, line.y + 1});
    ui_number("interval", 70, &e->performance.interval, &(ui_range){0, LONGEST_INTERVAL, 0.2, true, "s", "never"});
}

static int compare_passes(const void *left, const void *right) {
    const cd_pass_time *a = left, *b = right;
    return (a->gpu_ms < b->gpu_ms) - (a->gpu_ms > b->gpu_ms);
}

static void draw_passes(editor *e, ui_rect *column) {
    cd_graph_stats stats = get_measured_view(e)->picture->stats.graph;
    cd_pass_time *passes = calloc(stats.pass_count + 1, sizeof *passes);
    double total = 0;
    for (uint32_t i = 0; passes && i < stats.pass_count; i++) {
        passes[i] = stats.passes[i];
        total += passes[i].gpu_ms;
    }
    draw_formatted(next_line(column, UI_ROW), UI_TEXT, UI_BOLD, "%u passes, %.2f ms", stats.pass_count, total);
    if (passes)
        qsort(passes, stats.pass_count, sizeof *passes, compare_passes);
    for (uint32_t i = 0; passes && i < stats.pass_count; i++) {
        char value[32];
        snprintf(value, sizeof value, "%.2f ms", passes[i].gpu_ms);
        draw_figure(column, passes[i].name, value, total > 0 ? passes[i].gpu_ms / total : 0);
    }
    free(passes);
}

static void draw_bytes(ui_rect *column, const char *name, uint64_t bytes, uint64_t total) {
    char value[32];
    format_bytes(value, sizeof value, bytes);
    draw_figure(column, name, value, total ? fmin((double)bytes / (double)total, 1) : 0);
}

static void draw_memory(editor *e, ui_rect *column) {
    const cd_render_stats *stats = &get_measured_view(e)->picture->stats;
    const cd_memory_report *report = e->performance.memory;
    char total[32];
    format_bytes(total, sizeof total, stats->gpu_bytes);
    draw_formatted(next_line(column, UI_ROW), UI_TEXT, UI_BOLD, "%s on the device", total);
    draw_bytes(column, "Saved by aliasing", stats->graph.unaliased_bytes - stats->graph.transient_bytes, 0);
    draw_bytes(column, "Peak on the host", cd_system_get_peak_memory(), 0);
    for (uint32_t i = 0; report && i < report->use_count && i < 40; i++)
        draw_bytes(column, report->uses[i].label, report->uses[i].bytes, stats->gpu_bytes);
}

/* Three columns, or one below the other in a narrow panel. */
void draw_performance(editor *e) {
    static void (*const parts[])(editor *, ui_rect *) = {draw_times, draw_passes, draw_memory};
    if (!get_measured_view(e)->picture) {
        draw_hint("No frame has been drawn yet");
        return;
    }
    performance_refresh(e);
    ui_begin_scrolling("figures", 0, 10);
    ui_rect space = ui_get_space();
    bool wide = space.width >= 3 * LEAST_COLUMN;
    float width = wide ? floorf((space.width - 40) / 3) : space.width, bottom = space.y - 4;
    for (int i = 0; i < 3; i++) {
        ui_rect column = {space.x + (wide ? (float)i * (width + 20) : 0), wide ? space.y - 4 : bottom, width};
        parts[i](e, &column);
        bottom = fmaxf(bottom, column.y + 6);
    }
    ui_move_to((ui_point){space.x, space.y});
    ui_take_space(0, bottom - space.y);
    ui_end_scrolling();
}
