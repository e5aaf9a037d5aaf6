/* The last frame as a table: a column for each pass, in order, and a row for each resource, which shows where that is
 * written and read. A click on an image shows it in the Scene panel. */
#include "../editor.h"

#include <math.h>

#define ROW_HEIGHT 20.0f

static void describe(const cd_graph_resource *resource, char *text, size_t size) {
    const cd_image_desc *desc = &resource->desc;
    if (resource->is_image)
        snprintf(text, size, "%s %u\xC3\x97%u", cd_format_get_name(desc->format), desc->width, desc->height);
    else
        format_bytes(text, size, resource->size);
}

static void draw_uses(const cd_graph_resource *resource, uint32_t pass_count, ui_rect track) {
    float step = track.width / (float)pass_count, side = fminf(fmaxf(step - 2, 2), 10), middle = get_middle(track).y;
    uint32_t first = 0, last = pass_count - 1;
    while (!resource->imported && first < last && !resource->uses[first])
        first++;
    while (!resource->imported && last > first && !resource->uses[last])
        last--;
    ui_fill_rect((ui_rect){track.x + ((float)first + 0.5f) * step, middle - 1, (float)(last - first) * step, 2},
                 resource->imported ? UI_FIELD : UI_DIM, 0);
    for (uint32_t i = first; i <= last; i++)
        if (resource->uses[i])
            ui_fill_rect((ui_rect){roundf(track.x + ((float)i + 0.5f) * step - side / 2), middle - 5, side, 10},
                         resource->uses[i] & CD_USE_WRITE ? UI_ACCENT : UI_BLUE, 2);
}

static void draw_row(editor *e, const cd_graph_report *report, const cd_graph_resource *resource, ui_rect row) {
    scene_panel *v = &e->scene;
    char text[256];
    ui_touch touch = ui_area("row", row, false);
    bool shown = resource->is_image && strcmp(v->attachment, resource->label) == 0;
    ui_rect names = left_part(row, fminf(row.width / 2, 270)), track = cut_left(row, names.width + 8);
    if (touch.clicked && resource->is_image) {
        snprintf(v->attachment, sizeof v->attachment, "%s", shown ? "" : resource->label);
        viewport_invalidate(&e->views.scene);
    }
    ui_fill_rect(row, shown ? UI_CHOSEN : touch.hovered ? UI_RAISED : 0, 3);
    if (resource->is_image)
        draw_icon(ICON_EYE, left_part(row, 24), shown ? UI_ACCENT : UI_DIM);
    describe(resource, text, sizeof text);
    ui_draw_text(cut_right(cut_left(names, 26), ui_measure_text(text, UI_SMALL) + 4), resource->label,
                 resource->is_image ? UI_TEXT : UI_LABEL, UI_SMALL);
    ui_draw_text(names, text, UI_DIM, UI_SMALL | UI_RIGHT);
    draw_uses(resource, report->pass_count, track);
    if (touch.hovered && is_inside(track, ui_get_pointer().at)) {
        uint32_t pass = (uint32_t)((ui_get_pointer().at.x - track.x) / track.width * (float)report->pass_count) %
                        report->pass_count;
        snprintf(text, sizeof text, "Pass %u: %s", pass + 1, report->passes[pass]);
        ui_tooltip(text);
    }
}

void draw_frame_graph(editor *e) {
    performance_refresh(e);
    const cd_graph_report *report = e->performance.graph;
    if (!report || report->pass_count == 0) {
        draw_hint("No frame has been drawn yet");
        return;
    }
    ui_rect bar = begin_toolbar(), line = ui_take_space(0, UI_ROW);
    draw_formatted(cut_right(cut_left(line, 4), 110), UI_LABEL, 0,
                   "%u passes, from left to right. Click an image to look at it.", report->pass_count);
    ui_draw_text(right_part(line, 100), "Written", UI_ACCENT, UI_SMALL);
    ui_draw_text(right_part(line, 40), "Read", UI_BLUE, UI_SMALL);
    end_toolbar(bar);
    ui_begin_scrolling("rows", 0, 4);
    size_t first, end, place = 0;
    ui_rect top = ui_take_rows(report->resource_count, ROW_HEIGHT, &first, &end), row = top;
    for (int images = 1; images >= 0; images--) {
        for (uint32_t i = 0; i < report->resource_count; i++) {
            place += report->resources[i].is_image == images;
            if (report->resources[i].is_image != images || place <= first || place > end)
                continue;
            row.y = top.y + (float)(place - 1) * ROW_HEIGHT;
            ui_push_id(place);
            draw_row(e, report, &report->resources[i], row);
            ui_pop_id();
        }
    }
    ui_end_scrolling();
}
