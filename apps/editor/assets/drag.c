/* Dragging from one panel to another. The drag belongs to the editor, so its source may scroll out of sight. */
#include "../editor.h"

#include <math.h>

static item get_dragged(drag *d) {
    return (item){d->kind, d->path[0] ? d->path : NULL, d->handle};
}

void offer_drag(editor *e, ui_touch touch, const item *which) {
    drag *d = &e->drag;
    if (!touch.dragged || touch.button != CD_KEY_MOUSE_LEFT || d->kind != ITEM_NONE || d->is_cancelled ||
        which->kind == ITEM_FOLDER)
        return;
    *d = (drag){which->kind, .handle = which->handle, .is_new = true};
    snprintf(d->path, sizeof d->path, "%s", which->path ? which->path : "");
}

bool is_dragged_over(const editor *e, ui_rect rect) {
    return e->drag.kind != ITEM_NONE && ui_is_region_hovered() && is_inside(rect, ui_get_pointer().at);
}

bool accept_drag(editor *e, const char *target) {
    snprintf(e->drag.target, sizeof e->drag.target, "%s", target ? target : "");
    return !ui_get_pointer().down && !e->drag.is_new;
}

void select_dragged(editor *e) {
    if (!is_selected(e->document, (cd_object){e->drag.handle}))
        select_only(e->document, (cd_object){e->drag.handle});
}

void assign_surface(document *doc, cd_object object, uint32_t part, cd_type type, cd_asset asset) {
    if (type == CD_TYPE_MATERIAL)
        edit_assign_material(doc, object, part, (cd_material){asset});
    else
        edit_assign_texture(doc, object, part, (cd_texture){asset});
}

void use_item(editor *e, const item *which, const placement *place, uint32_t part) {
    bool covers = which->kind == ITEM_MATERIAL || which->kind == ITEM_TEXTURE;
    request wanted = {covers ? FOR_SURFACE : FOR_PLACING, .type = get_asset_type(which->kind), .place = *place,
                      .part = part};
    if (which->path) {
        snprintf(wanted.path, sizeof wanted.path, "%s", which->path);
        load(e, &wanted);
    } else if (covers) {
        assign_surface(e->document, place->parent, part, wanted.type, which->handle);
    } else if (which->kind == ITEM_MESH) {
        edit_show_mesh(e->document, (cd_mesh){which->handle}, place);
    }
}

void drop_in_scene(editor *e, const placement *place, uint32_t part) {
    item dragged = get_dragged(&e->drag);
    use_item(e, &dragged, place, part);
}

void draw_drag(editor *e) {
    drag *d = &e->drag;
    ui_pointer pointer = ui_get_pointer();
    d->is_cancelled = pointer.down && (d->is_cancelled || (d->kind != ITEM_NONE && ui_is_pressed(CD_KEY_ESCAPE, 0)));
    d->kind = (pointer.down || d->is_new) && !d->is_cancelled ? d->kind : ITEM_NONE;
    if (d->is_new)
        wake_within(e, 0);
    d->is_new = false;
    if (d->kind == ITEM_NONE)
        return;
    item dragged = get_dragged(d);
    char name[UI_NAME_SIZE], text[3 * UI_NAME_SIZE];
    snprintf(text, sizeof text, "%.255s%s%s", get_item_name(e, &dragged, name), d->target[0] ? "  onto " : "",
             d->target);
    d->target[0] = 0;
    ui_rect label = {pointer.at.x + 16, pointer.at.y + 14, fminf(measure_button(text), 360) + 20, UI_ROW + 2};
    ui_draw_on_top(true);
    ui_fill_rect(label, UI_HOVER, 4);
    draw_icon(get_kind_icon(d->kind), left_part(label, 30), UI_LABEL);
    ui_draw_text(cut_left(label, 29), text, UI_TEXT, 0);
    ui_draw_on_top(false);
}
