#include "dock.h"

#include <math.h>
#include <string.h>

#define TAB_HEIGHT 27.0f
#define SPLITTER 4.0f
#define LEAST_SIDE 80.0f
#define EDGE_REACH 14.0f /* from the window's edge, within which a tab docks along all of it */
#define EDGE_SHARE 0.22f

/* The tree. It has at most one group a panel, so nodes never run out. */

static dock_node *add_node(dock *d, dock_node *parent) {
    for (dock_node *node = d->nodes; node < d->nodes + 2 * DOCK_MAX_PANELS; node++) {
        if (!node->used) {
            *node = (dock_node){true, parent};
            return node;
        }
    }
    return NULL;
}

static void replace_node(dock *d, dock_node *old, dock_node *with) {
    with->parent = old->parent;
    *(old->parent ? &old->parent->halves[old->parent->halves[1] == old] : &d->root) = with;
}

static dock_node *find_group(const dock *d, int panel, int *place) {
    for (const dock_node *node = d->nodes; node < d->nodes + 2 * DOCK_MAX_PANELS; node++)
        for (*place = 0; node->used && *place < node->tab_count; ++*place)
            if (node->tabs[*place] == panel)
                return (dock_node *)node;
    return NULL;
}

bool dock_is_open(const dock *d, int panel) {
    return find_group(d, panel, &(int){0}) != NULL;
}

bool dock_is_shown(const dock *d, int panel) {
    int place;
    const dock_node *group = find_group(d, panel, &place);
    return group && group->shown == place;
}

static void remove_tab(dock *d, dock_node *group, int place) {
    memmove(group->tabs + place, group->tabs + place + 1, (--group->tab_count - place) * sizeof *group->tabs);
    group->shown -= group->shown > place || (group->shown == group->tab_count && group->shown > 0);
    dock_node *split = group->parent;
    if (group->tab_count == 0 && split) {
        replace_node(d, split, split->halves[split->halves[0] == group]);
        split->used = group->used = false;
    }
    d->changed = true;
}

void dock_close(dock *d, int panel) {
    int place;
    dock_node *group = find_group(d, panel, &place);
    if (group)
        remove_tab(d, group, place);
}

static void insert(dock *d, int panel, dock_node *at, dock_side where, float share) {
    dock_node *group = at;
    if (where != SIDE_TABS && (at->halves[0] || at->tab_count > 0)) {
        dock_node *split = add_node(d, NULL);
        bool second = where == SIDE_RIGHT || where == SIDE_BOTTOM;
        replace_node(d, at, split);
        split->halves[second] = group = add_node(d, split);
        split->halves[!second] = at;
        split->stacked = where >= SIDE_TOP;
        split->share = second ? 1 - share : share;
        at->parent = split;
    }
    group->shown = group->tab_count++;
    group->tabs[group->shown] = panel;
    d->changed = true;
}

/* The largest group; or for a side, the column that holds that. */
static dock_node *find_room(dock *d, dock_side home) {
    dock_node *node = d->root;
    while (node->halves[0] && (home >= SIDE_TOP || !node->stacked))
        node = node->halves[node->share < 0.5f];
    return node;
}

void dock_show(dock *d, int panel) {
    int place;
    dock_side home = d->panels[panel].home;
    dock_node *group = find_group(d, panel, &place);
    if (group) {
        group->shown = place;
        return;
    }
    for (int other = 0; !group && other < d->panel_count; other++)
        group = d->panels[other].home == home ? find_group(d, other, &place) : NULL;
    if (group)
        insert(d, panel, group, SIDE_TABS, 0);
    else
        insert(d, panel, find_room(d, home), home, d->panels[panel].share);
}

/* Saving */

static bool read_node(dock *d, dock_node *node, json_t *json) {
    json_t *tabs = json_object_get(json, "tabs");
    for (size_t i = 0; i < json_array_size(tabs); i++) {
        const char *title = json_string_value(json_array_get(tabs, i));
        for (int panel = 0; title && panel < d->panel_count; panel++)
            if (strcmp(title, d->panels[panel].title) == 0 && !dock_is_open(d, panel))
                node->tabs[node->tab_count++] = panel;
    }
    json_int_t shown = json_integer_value(json_object_get(json, "shown"));
    node->shown = shown > 0 && shown < node->tab_count ? (int)shown : 0;
    if (tabs)
        return node->tab_count > 0 || !node->parent;
    node->stacked = json_object_get(json, "column") != NULL;
    node->share = (float)fmin(fmax(json_number_value(json_object_get(json, "share")), 0), 1);
    json_t *halves = json_object_get(json, node->stacked ? "column" : "row");
    bool ok = json_array_size(halves) == 2;
    for (size_t i = 0; ok && i < 2; i++)
        ok = (node->halves[i] = add_node(d, node)) && read_node(d, node->halves[i], json_array_get(halves, i));
    return ok;
}

static void clear(dock *d) {
    memset(d->nodes, 0, sizeof d->nodes);
    d->root = add_node(d, NULL);
}

bool dock_read(dock *d, json_t *layout) {
    clear(d);
    bool ok = read_node(d, d->root, layout);
    if (!ok)
        clear(d);
    return ok;
}

static json_t *write_node(const dock *d, const dock_node *node) {
    if (node->halves[0])
        return json_pack("{s:[o,o],s:f}", node->stacked ? "column" : "row", write_node(d, node->halves[0]),
                         write_node(d, node->halves[1]), "share", (double)node->share);
    json_t *tabs = json_array();
    for (int i = 0; i < node->tab_count; i++)
        json_array_append_new(tabs, json_string(d->panels[node->tabs[i]].title));
    return json_pack("{s:o,s:i}", "tabs", tabs, "shown", node->shown);
}

json_t *dock_write(const dock *d) {
    return write_node(d, d->root);
}

/* Drawing. What the user does to a tab waits until the tree has been walked. */

typedef struct gesture {
    int dragged, closed; /* panels, or -1 */
    bool dropped;
} gesture;

static ui_rect get_part(ui_rect rect, dock_side where, float length) {
    if (where <= SIDE_RIGHT)
        return where == SIDE_LEFT ? left_part(rect, length) : right_part(rect, length);
    return (ui_rect){rect.x, where == SIDE_TOP ? rect.y : rect.y + rect.height - length, rect.width, length};
}

static void draw_tabs(dock *d, dock_node *group, gesture *made) {
    ui_rect bar = get_part(group->rect, SIDE_TOP, TAB_HEIGHT), tab = left_part(bar, 0);
    float wanted = 0;
    for (int i = 0; i < group->tab_count; i++)
        wanted += ceilf(ui_measure_text(d->panels[group->tabs[i]].title, 0)) + 36;
    for (int i = 0; i < group->tab_count; i++) {
        const char *title = d->panels[group->tabs[i]].title;
        tab.x += tab.width;
        tab.width = floorf((ceilf(ui_measure_text(title, 0)) + 36) * fminf(bar.width / wanted, 1));
        ui_push_name(title);
        ui_touch cross = ui_area("close", cut_right(right_part(tab, 22), 2), false), touch = ui_area("tab", tab, false);
        ui_pop_id();
        d->changed |= touch.pressed && group->shown != i;
        group->shown = touch.pressed ? i : group->shown;
        if (touch.dragged || cross.clicked)
            *made = (gesture){touch.dragged ? group->tabs[i] : -1, cross.clicked ? group->tabs[i] : -1, touch.released};
        bool shown = group->shown == i, hovered = touch.hovered || cross.hovered;
        if (shown) {
            ui_fill_rect(tab, UI_PANEL, 0);
            ui_fill_rect(get_part(tab, SIDE_TOP, 2), UI_FADE(UI_ACCENT, group->tab_count > 1 ? 0xFF : 0), 0);
        }
        ui_draw_text(cut_right(cut_left(tab, 12), 20), title, shown || hovered ? UI_TEXT : UI_DIM, 0);
        if (hovered)
            draw_icon(ICON_CLOSE, right_part(tab, 24), cross.hovered ? UI_TEXT : UI_DIM);
    }
}

static void move_splitter(dock *d, dock_node *split, ui_rect bar, float room) {
    ui_push_id((uint64_t)(split - d->nodes));
    ui_touch touch = ui_area("splitter", bar, false);
    ui_pop_id();
    if (!touch.hovered && !touch.held && !touch.released)
        return;
    ui_point at = ui_get_pointer().at;
    ui_set_cursor(split->stacked ? CD_CURSOR_RESIZE_Y : CD_CURSOR_RESIZE_X);
    ui_fill_rect(bar, UI_FADE(UI_ACCENT, touch.held ? 0xFF : 0x70), 0);
    float place = (split->stacked ? at.y - split->rect.y : at.x - split->rect.x) - SPLITTER / 2;
    if (touch.dragged && room > 0)
        split->share = fminf(fmaxf(place / room, 0), 1);
    d->changed |= touch.released;
}

static void draw_node(dock *d, dock_node *node, ui_rect rect, gesture *made) {
    node->rect = rect;
    if (!node->halves[0]) {
        draw_tabs(d, node, made);
        return;
    }
    dock_side first = node->stacked ? SIDE_TOP : SIDE_LEFT, second = first + 1;
    float room = (node->stacked ? rect.height : rect.width) - SPLITTER, least = fminf(LEAST_SIDE, room / 2);
    float length = roundf(fminf(fmaxf(room * node->share, least), room - least));
    move_splitter(d, node, get_part(get_part(rect, first, length + SPLITTER), second, SPLITTER), room);
    draw_node(d, node->halves[0], get_part(rect, first, length), made);
    draw_node(d, node->halves[1], get_part(rect, second, room - length), made);
}

static dock_side find_nearest_side(ui_rect rect, ui_point at, ui_point unit, float *distance) {
    const float distances[] = {(at.x - rect.x) / unit.x, (rect.x + rect.width - at.x) / unit.x,
                               (at.y - rect.y) / unit.y, (rect.y + rect.height - at.y) / unit.y};
    dock_side nearest = SIDE_LEFT;
    for (dock_side each = SIDE_RIGHT; each < SIDE_TABS; each++)
        nearest = distances[each] < distances[nearest] ? each : nearest;
    *distance = distances[nearest];
    return nearest;
}

/* A bar of tabs, or the middle of a group, takes it as a tab. Near a side, it takes half of the group. */
static dock_node *find_target(dock *d, ui_point at, dock_side *where, float *share) {
    dock_node *group = d->root;
    while (group->halves[0])
        group = group->halves[is_inside(group->halves[1]->rect, at)];
    float distance;
    bool on_tabs = is_inside(get_part(group->rect, SIDE_TOP, TAB_HEIGHT), at);
    *share = EDGE_SHARE;
    *where = find_nearest_side(d->root->rect, at, (ui_point){1, 1}, &distance);
    if (distance < EDGE_REACH && !on_tabs)
        return d->root;
    *share = 0.5f;
    *where = find_nearest_side(group->rect, at, (ui_point){group->rect.width, group->rect.height}, &distance);
    *where = on_tabs || distance > 0.28f ? SIDE_TABS : *where;
    return is_inside(group->rect, at) ? group : NULL;
}

static void drag_tab(dock *d, int panel, bool dropped) {
    ui_point at = ui_get_pointer().at;
    dock_side where;
    float share;
    int place;
    dock_node *target = find_target(d, at, &where, &share), *home = find_group(d, panel, &place);
    if (!target || !home)
        return;
    if (dropped) { /* a stand-in holds its old place, so that the target is still there */
        home->tabs[place] = -1;
        insert(d, panel, target, where, share);
        remove_tab(d, home, place);
        return;
    }
    ui_rect area = target->rect, label = {at.x + 12, at.y + 8, measure_button(d->panels[panel].title), TAB_HEIGHT};
    area = where == SIDE_TABS ? area : get_part(area, where, share * (where >= SIDE_TOP ? area.height : area.width));
    ui_draw_on_top(true);
    ui_fill_rect(area, UI_FADE(UI_ACCENT, 0x30), 4);
    ui_draw_rect(area, UI_ACCENT, 4, 1.5f);
    ui_fill_rect(label, UI_HOVER, 4);
    ui_draw_text(label, d->panels[panel].title, UI_TEXT, UI_CENTER);
    ui_draw_on_top(false);
}

static ui_rect get_body(const dock_node *group) {
    return get_part(group->rect, SIDE_BOTTOM, group->rect.height - TAB_HEIGHT);
}

void dock_draw(dock *d, ui_rect rect, editor *e) {
    gesture made = {-1, -1};
    ui_begin_panel("dock", rect, true);
    draw_node(d, d->root, rect, &made);
    if (!d->root->halves[0] && d->root->tab_count == 0)
        draw_hint("Every panel is closed. The Window menu opens them again.");
    ui_end_panel();
    for (dock_node *node = d->nodes; node < d->nodes + 2 * DOCK_MAX_PANELS; node++) {
        ui_rect body = get_body(node);
        if (!node->used || node->tab_count == 0 || body.width < 1 || body.height < 1)
            continue;
        const dock_panel *panel = &d->panels[node->tabs[node->shown]];
        ui_begin_panel(panel->title, body, false);
        ui_fill_rect(body, UI_PANEL, 0);
        panel->draw(e);
        ui_end_panel();
    }
    if (made.dragged >= 0)
        drag_tab(d, made.dragged, made.dropped);
    if (made.closed >= 0)
        dock_close(d, made.closed);
}
