/* Icons for lights, cameras and emitters, and the compass that shows the world's axes. */
#include "../editor.h"

#include <math.h>

#define MAX_MARKERS 300 /* of a kind; more would hide the scene */
#define MARKER_RADIUS 11.0f
#define FEW_MARKERS 16 /* more than these are dots */

static void draw_kind(const document *doc, const component_list *list, icon look, const projection *p, ui_rect rect,
                      cd_object *pointed) {
    ui_point pointer = ui_get_pointer().at, at;
    for (size_t i = 0, drawn = 0; i < list->count && drawn < MAX_MARKERS; i++) {
        cd_object object = cd_component_get_object(doc->world, list->items[i]);
        if (!object.id || !project(p, cd_object_get_world_position(doc->world, object), &at) || !is_inside(rect, at))
            continue;
        if (look == ICON_SPARKS && is_selected(doc, object)) /* it would hide the effect that is being edited */
            continue;
        bool selected = is_selected(doc, object), dot = list->count > FEW_MARKERS && !selected;
        float radius = dot ? 6 : MARKER_RADIUS;
        if (dot) {
            ui_draw_circle(at, radius, UI_FADE(UI_TEXT, 0x90), 1);
        } else {
            ui_draw_circle(at, radius, UI_FADE(UI_BACKDROP, 0xB0), 0);
            draw_icon(look, (ui_rect){at.x, at.y, 0, 0}, selected ? UI_ACCENT : UI_TEXT);
        }
        *pointed = hypotf(at.x - pointer.x, at.y - pointer.y) <= radius ? object : *pointed;
        drawn++;
    }
}

cd_object draw_markers(editor *e, const projection *p, ui_rect rect) {
    const document *doc = e->document;
    cd_object pointed = CD_NO_OBJECT;
    if (e->markers)
        draw_kind(doc, &doc->emitters, ICON_SPARKS, p, rect, &pointed);
    if (e->markers)
        draw_kind(doc, &doc->lights, ICON_LIGHT, p, rect, &pointed);
    if (e->markers && !e->camera.follows)
        draw_kind(doc, &doc->cameras, ICON_CAMERA, p, rect, &pointed);
    return pointed;
}

void draw_compass(const projection *p, ui_rect rect) {
    static const char *const names[] = {"X", "Y", "Z"};
    ui_point center = {rect.x + rect.width - 44, rect.y + 44};
    for (int nearer = 0; nearer < 2; nearer++) {
        for (int i = 0; i < 3; i++) {
            cd_vec3 axis = cd_matrix_get_column(&p->to_view, i);
            ui_point line[] = {center, {center.x + 26 * (float)axis.x, center.y - 26 * (float)axis.y}};
            if ((axis.z > 0) != nearer)
                continue;
            ui_draw_lines(line, 2, axis_colors[i], 2);
            ui_draw_circle(line[1], 8, axis_colors[i], 0);
            ui_draw_text((ui_rect){line[1].x - 9.5f, line[1].y - 10, 20, 20}, names[i], UI_BACKDROP,
                         UI_CENTER | UI_BOLD | UI_SMALL);
        }
    }
}
