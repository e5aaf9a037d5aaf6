/* The Inspector's section for an instance of a prefab: what differs, and the buttons that revert and apply it. */
#include "../editor.h"

#include <math.h>

#define FEW_ROWS 5
#define MOST_ROWS 200

void find_differences(editor *e) {
    field_state *state = &e->fields;
    cd_object instance = e->document->selection.objects.count == 1
                             ? find_instance(e->document->world, e->document->selected)
                             : CD_NO_OBJECT;
    if (state->instance.id == instance.id && state->differences_revision == e->document->revision)
        return;
    free(state->differences);
    state->difference_count = 0;
    state->differences =
        instance.id ? cd_prefab_list_differences(e->document->world, instance, &state->difference_count, NULL) : NULL;
    state->instance = instance;
    state->differences_revision = e->document->revision;
}

/* The names of properties and fields outlast an edit that has been made since the list was. */
bool is_overridden(const editor *e, cd_object object, cd_component component, const char *name) {
    for (size_t i = 0; i < e->fields.difference_count; i++) {
        const cd_difference *d = &e->fields.differences[i];
        if (d->kind <= CD_DIFFERENCE_FIELD && d->object.id == object.id && d->component.id == component.id &&
            strcmp(d->name, name) == 0)
            return true;
    }
    return false;
}

static void describe(const cd_world *world, const cd_difference *d, char *text, size_t size) {
    char name[80], type[80];
    make_label(name, sizeof name, d->name);
    make_label(type, sizeof type, cd_component_get_type_name(world, d->component));
    if (d->kind == CD_DIFFERENCE_FIELD)
        snprintf(text, size, "%s: %s", type, name);
    else if (d->kind == CD_DIFFERENCE_ENABLED)
        snprintf(text, size, "%s is %s", type, cd_component_is_enabled(world, d->component) ? "on" : "off");
    else if (d->kind == CD_DIFFERENCE_PROPERTY)
        snprintf(text, size, "%s", name);
    else if (d->kind == CD_DIFFERENCE_ADDED_OBJECT)
        snprintf(text, size, "Added");
    else
        snprintf(text, size, "%s %s", d->kind == CD_DIFFERENCE_ADDED_COMPONENT ? "Added" : "Removed",
                 d->kind == CD_DIFFERENCE_REMOVED_OBJECT ? d->name : name);
}

/* Gives the one whose button is pressed, or NULL. */
static const cd_difference *draw_differences(editor *e, size_t first, size_t end) {
    document *doc = e->document;
    const cd_difference *chosen = NULL;
    for (size_t i = first; i < end && i < e->fields.difference_count; i++) {
        const cd_difference *d = &e->fields.differences[i];
        char text[200];
        ui_rect row = ui_take_space(0, 20), owner = left_part(cut_left(row, 4), floorf(row.width * 0.32f));
        describe(doc->world, d, text, sizeof text);
        ui_push_id(i);
        chosen =
            icon_button_at("revert", right_part(row, 26), ICON_REVERT, false, "Revert this to the prefab") ? d : chosen;
        ui_touch touch = ui_area("row", row, false);
        ui_pop_id();
        if (touch.clicked)
            select_only(doc, d->object);
        if (touch.rested)
            ui_tooltip(text);
        mark_row((ui_rect){row.x, row.y - 1}, true, false);
        ui_draw_text(owner, cd_object_get_name(doc->world, d->object), touch.hovered ? UI_TEXT : UI_DIM, UI_SMALL);
        ui_draw_text(cut_right(cut_left(row, owner.width + 8), 26), text, UI_LABEL, UI_SMALL);
    }
    return chosen;
}

static void draw_changes(editor *e, cd_object instance) {
    size_t count = e->fields.difference_count;
    char more[32];
    snprintf(more, sizeof more, "%zu", count > FEW_ROWS ? count - FEW_ROWS : 0);
    const cd_difference *chosen = draw_differences(e, 0, FEW_ROWS);
    const cd_difference *later =
        count > FEW_ROWS && fold("More", more) ? draw_differences(e, FEW_ROWS, MOST_ROWS) : NULL;
    float width = floorf((ui_get_space().width - 4) / 2);
    bool reverts = button("Revert all", width, BUTTON_PLAIN, "Make this instance the same as its prefab");
    ui_same_line(4);
    bool applies = button("Apply to all", width, is_playing(e) ? BUTTON_OFF : BUTTON_PLAIN,
                          is_playing(e) ? "Stop playing first"
                                        : "Write these changes to the prefab's file, and to every instance");
    if (reverts || chosen || later)
        edit_revert(e->document, instance, chosen ? chosen : later);
    else if (applies && !is_playing(e) && edit_apply(e->document, instance))
        browser_refresh(e);
}

/* It lies below the fields, which would otherwise move away from the pointer as they are edited. */
void draw_prefab(editor *e) {
    document *doc = e->document;
    find_differences(e);
    cd_object instance = e->fields.instance;
    if (!instance.id)
        return;
    char title[300];
    ui_rect heading;
    const char *file = get_file_name(get_prefab_path(doc->world, instance));
    snprintf(title, sizeof title, "Prefab: %.*s", measure_stem(file), file);
    bool open = section(title, true, 26, &heading);
    if (icon_button_at("unpack", right_part(heading, 26), ICON_CLOSE, false,
                       "Unpack: turn this instance into ordinary objects"))
        edit_unpack(doc, instance);
    else if (open && e->fields.difference_count > 0)
        draw_changes(e, instance);
    else if (open)
        show_text(e->fields.differences ? "Nothing differs from the prefab" : "Its file is gone, so it is saved whole");
}
