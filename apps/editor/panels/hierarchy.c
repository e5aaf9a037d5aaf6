/* The tree of objects. It is flattened only when it changes, and only the rows in sight are drawn. */
#include "../editor.h"

#include <math.h>

#define ROW_HEIGHT 22.0f
#define INDENT 14.0f
#define SCROLL_SECONDS 0.03 /* between steps, while a row is dragged to the list's edge */

static bool is_open(const editor *e, cd_object object) {
    const cd_world *world = e->document->world;
    uint32_t number = cd_object_get_number(world, object);
    return number < e->hierarchy.open.capacity && e->hierarchy.open.items[number];
}

static void set_open(editor *e, cd_object object, bool open) {
    uint32_t number = cd_object_get_number(e->document->world, object);
    if (is_open(e, object) != open && RESERVE(&e->hierarchy.open, number + 1)) {
        e->hierarchy.open.items[number] ^= true;
        e->hierarchy.revision = 0;
    }
}

void hierarchy_open(editor *e, cd_object object) {
    set_open(e, object, true);
}

void hierarchy_switch(editor *e, const document *next) {
    hierarchy *h = &e->hierarchy;
    flag_list open = h->unplayed;
    for (cd_object own = CD_NO_OBJECT, copy = own; next != e->edited && (own = get_next_saved(e->edited, own)).id;) {
        copy = get_next_saved(next, copy);
        uint32_t number = cd_object_get_number(next->world, copy);
        if (is_open(e, own) && RESERVE(&open, number + 1))
            open.items[number] = true;
    }
    if (next == e->edited)
        free(h->open.items);
    h->unplayed = next == e->edited ? (flag_list){0} : h->open;
    h->open = open;
    h->revealed = next->selected;
    h->renaming = CD_NO_OBJECT;
}

static void flatten(editor *e) {
    hierarchy *h = &e->hierarchy;
    const cd_world *world = e->document->world;
    h->rows.count = 0;
    h->revision = e->document->revision;
    uint32_t depth = 0;
    for (cd_object object = cd_object_get_first_child(world, CD_NO_OBJECT); object.id;) {
        bool listed = object.id != e->document->trash.id, searching = h->search[0];
        if (listed && contains(cd_object_get_name(world, object), h->search))
            (void)PUSH(&h->rows, (tree_row){object, searching ? 0 : depth});
        cd_object next = cd_object_get_first_child(world, object);
        if (next.id && listed && (searching || is_open(e, object)))
            depth++;
        else
            for (; object.id && !(next = cd_object_get_next_sibling(world, object)).id; depth--)
                object = cd_object_get_parent(world, object);
        object = next;
    }
}

static icon choose_icon(const cd_world *world, cd_object object) {
    return cd_component_get(world, object, &cd_prefab_type).id            ? ICON_PREFAB
           : cd_component_get(world, object, &cd_mesh_renderer_type).id   ? ICON_MESH
           : cd_component_get(world, object, &cd_particles_type).id       ? ICON_SPARKS
           : cd_component_get(world, object, &cd_text_type).id            ? ICON_FONT
           : cd_component_get(world, object, &cd_light_type).id           ? ICON_LIGHT
           : cd_component_get(world, object, &cd_camera_type).id          ? ICON_CAMERA
           : cd_component_get(world, object, &cd_sky_light_type).id       ? ICON_SKY
           : cd_component_get(world, object, &cd_render_settings_type).id ? ICON_SETTINGS
                                                                          : ICON_OBJECT;
}

void start_renaming(editor *e) {
    hierarchy *h = &e->hierarchy;
    h->renaming = e->document->selected;
    h->starts_renaming = true;
    h->revealed = CD_NO_OBJECT;
    h->search[0] = 0; /* it might hide the row */
    h->revision = 0;
    dock_show(&e->dock, PANEL_HIERARCHY);
}

static void draw_name(editor *e, cd_object object, ui_rect rect, uint32_t color) {
    hierarchy *h = &e->hierarchy;
    const char *name = cd_object_get_name(e->document->world, object);
    if (h->renaming.id != object.id) {
        if (name[0])
            ui_draw_text(rect, name, color, 0);
        else
            draw_formatted(rect, UI_DIM, 0, "Object %u", cd_object_get_number(e->document->world, object));
        return;
    }
    ui_move_to((ui_point){rect.x - 4, rect.y});
    if (draw_name_field(e, object, rect.width + 4, h->starts_renaming))
        h->renaming = CD_NO_OBJECT;
    h->starts_renaming = false;
}

static void select_range(editor *e, cd_object object) {
    const hierarchy *h = &e->hierarchy;
    int ends = 0;
    select_only(e->document, CD_NO_OBJECT);
    for (size_t i = 0; i < h->rows.count && ends < 2; i++) {
        cd_object each = h->rows.items[i].object;
        ends += (each.id == object.id) + (each.id == h->anchor.id);
        if (ends > 0)
            select_also(e->document, each);
    }
    if (ends < 2) /* the anchor has no row */
        select_only(e->document, object);
    select_also(e->document, object);
}

/* A row is selected as the button comes up, so that it can be dragged to a field of the object that is selected. */
static void click_row(editor *e, cd_object object, cd_key button) {
    ui_pointer pointer = ui_get_pointer();
    if (pointer.shift)
        select_range(e, object);
    else if (pointer.control)
        toggle_selected(e->document, object);
    else if (button == CD_KEY_MOUSE_LEFT || !is_selected(e->document, object))
        select_only(e->document, object);
    e->hierarchy.anchor = pointer.shift ? e->hierarchy.anchor : object;
    e->hierarchy.revealed = e->document->selected;
}

/* Gives whether it asks for the menu. */
static bool draw_row(editor *e, tree_row entry, ui_rect row) {
    document *doc = e->document;
    cd_object object = entry.object;
    ui_rect arrow = left_part(cut_left(row, fminf((float)entry.depth * INDENT, row.width / 2)), 18);
    ui_rect eye = right_part(row, 26), name = cut_right(cut_left(row, arrow.x - row.x + 41), 26);
    bool parent = !e->hierarchy.search[0] && cd_object_get_first_child(doc->world, object).id;
    ui_push_id(object.id);
    ui_touch on_arrow = parent ? ui_area("arrow", arrow, false) : (ui_touch){0}, on_eye = ui_area("eye", eye, false);
    ui_touch touch = e->hierarchy.renaming.id == object.id ? (ui_touch){0} : ui_area("row", row, true);
    if (on_arrow.clicked)
        set_open(e, object, !is_open(e, object));
    if (on_eye.clicked)
        edit_visibility(doc, object);
    if (touch.clicked)
        click_row(e, object, touch.button);
    if (touch.double_clicked && doc->selected.id == object.id)
        camera_frame(e);
    offer_drag(e, touch, &(item){ITEM_OBJECT, .handle = object.id});
    bool selected = is_selected(doc, object), hovered = touch.hovered || on_arrow.hovered || on_eye.hovered;
    bool seen = cd_object_is_active_in_hierarchy(doc->world, object), active = cd_object_is_active(doc->world, object);
    ui_fill_rect(row, selected ? UI_CHOSEN : hovered ? UI_RAISED : 0, 4);
    if (parent)
        draw_icon(is_open(e, object) ? ICON_DOWN : ICON_RIGHT, arrow, on_arrow.hovered ? UI_TEXT : UI_DIM);
    icon look = choose_icon(doc->world, object);
    draw_icon(look, left_part(cut_left(arrow, 19), 16), selected ? UI_ACCENT : look == ICON_PREFAB ? UI_BLUE : UI_DIM);
    if (hovered || !active)
        draw_icon(active ? ICON_EYE : ICON_EYE_SHUT, eye, on_eye.hovered ? UI_TEXT : UI_DIM);
    draw_name(e, object, name, seen ? UI_TEXT : UI_DIM);
    ui_pop_id();
    return touch.clicked && touch.button == CD_KEY_MOUSE_RIGHT;
}

static bool can_take(const editor *e, cd_object under, bool before) {
    const document *doc = e->document;
    cd_object dragged = {e->drag.handle};
    if (e->drag.kind == ITEM_OBJECT)
        return is_selected(doc, dragged) ? !find_selected_above(doc, under).id : !is_within(doc->world, under, dragged);
    return e->drag.kind == ITEM_MATERIAL || e->drag.kind == ITEM_TEXTURE ? !before : e->drag.kind != ITEM_FONT;
}

/* On a row, it becomes that object's child; at a row's upper edge, the sibling before it; below all, one at the top. */
static void take_drop(editor *e, ui_rect top) {
    hierarchy *h = &e->hierarchy;
    document *doc = e->document;
    ui_point at = ui_get_pointer().at;
    float place = fmaxf((at.y - top.y) / ROW_HEIGHT, 0);
    size_t index = (size_t)fminf(place, (float)h->rows.count);
    cd_object under = index < h->rows.count ? h->rows.items[index].object : CD_NO_OBJECT;
    bool moves = e->drag.kind == ITEM_OBJECT, before = !under.id || (moves && place - (float)index < 0.25f);
    if (ui_scroll_to_show(at.y - ROW_HEIGHT, 2 * ROW_HEIGHT))
        wake_within(e, SCROLL_SECONDS);
    if (!can_take(e, under, before))
        return;
    ui_draw_rect((ui_rect){top.x, top.y + (float)index * ROW_HEIGHT, top.width, before ? 2 : ROW_HEIGHT}, UI_ACCENT, 4,
                 1.5f);
    if (!accept_drag(e, NULL))
        return;
    if (moves) {
        select_dragged(e);
        edit_parent(doc, before ? cd_object_get_parent(doc->world, under) : under, before ? under : CD_NO_OBJECT);
    } else {
        drop_in_scene(e, &(placement){under}, ALL_PARTS);
    }
    h->revealed = CD_NO_OBJECT;
}

static void take_keys(editor *e) {
    const hierarchy *h = &e->hierarchy;
    cd_object selected = e->document->selected;
    int step = ui_is_pressed(CD_KEY_DOWN, 0) - ui_is_pressed(CD_KEY_UP, 0);
    for (size_t i = 0; step != 0 && i < h->rows.count; i++) {
        if (h->rows.items[i].object.id == selected.id || !selected.id) {
            select_only(e->document, h->rows.items[selected.id && i + step < h->rows.count ? i + step : i].object);
            break;
        }
    }
    if (selected.id && (ui_is_pressed(CD_KEY_LEFT, 0) || ui_is_pressed(CD_KEY_RIGHT, 0)))
        set_open(e, selected, ui_is_pressed(CD_KEY_RIGHT, 0));
}

static void draw_tools(editor *e) {
    hierarchy *h = &e->hierarchy;
    ui_rect bar = begin_toolbar();
    if (ui_text_field("search", -(UI_ROW + 7), h->search, sizeof h->search, "Search", false).changed) {
        h->revision = 0;
        h->revealed = CD_NO_OBJECT;
    }
    ui_same_line(4);
    if (icon_button(ICON_PLUS, false, "Create an object"))
        ui_open_popup("create");
    if (ui_begin_popup("create")) {
        draw_create_menu(e, CD_NO_OBJECT);
        ui_end_popup();
    }
    end_toolbar(bar);
}

void draw_hierarchy(editor *e) {
    hierarchy *h = &e->hierarchy;
    document *doc = e->document;
    draw_tools(e);
    ui_begin_scrolling("rows", 0, 4);
    if (ui_is_region_focused() && !ui_is_typing() && !ui_has_popup())
        take_keys(e);
    document_settle(doc);
    h->renaming = h->renaming.id == doc->selected.id ? h->renaming : CD_NO_OBJECT;
    bool reveals = doc->selected.id != h->revealed.id, wants_menu = false;
    h->revealed = doc->selected;
    h->anchor = reveals ? doc->selected : h->anchor;
    for (cd_object above = doc->selected; reveals && (above = cd_object_get_parent(doc->world, above)).id;)
        set_open(e, above, true);
    if (h->revision != doc->revision)
        flatten(e);
    size_t first, end;
    ui_rect space = ui_get_space(), top = ui_take_rows(h->rows.count + 1, ROW_HEIGHT, &first, &end), row = top;
    for (size_t i = 0; reveals && i < h->rows.count; i++)
        if (h->rows.items[i].object.id == doc->selected.id)
            ui_scroll_to_show(top.y + (float)i * ROW_HEIGHT, ROW_HEIGHT);
    for (size_t i = first; i < end && i < h->rows.count; i++) {
        row.y = top.y + (float)i * ROW_HEIGHT;
        wants_menu |= draw_row(e, h->rows.items[i], row);
    }
    ui_touch blank = h->renaming.id ? (ui_touch){0} : ui_area("blank", space, true);
    if (blank.clicked)
        select_only(doc, CD_NO_OBJECT);
    if (e->drag.kind != ITEM_NONE && ui_is_region_hovered())
        take_drop(e, top);
    if (wants_menu || (blank.clicked && blank.button == CD_KEY_MOUSE_RIGHT))
        ui_open_popup("menu");
    if (ui_begin_popup("menu")) {
        if (ui_begin_menu(doc->selected.id ? "Create a child" : "Create")) {
            draw_create_menu(e, doc->selected);
            ui_end_menu();
        }
        draw_object_menu(e);
        ui_end_popup();
    }
    ui_end_scrolling();
}
