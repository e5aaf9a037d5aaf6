/* Widgets for an object's name and a component's fields, whose edits join the history. */
#include "../editor.h"

#define NAME_ROOM 256 /* bytes by which a name may grow at a time */

bool draw_name_field(editor *e, cd_object object, float width, bool takes_focus) {
    const char *name = cd_object_get_name(e->document->world, object);
    size_t size = strlen(name) + NAME_ROOM;
    if (!RESERVE(&e->fields.copy, size))
        return true;
    snprintf(e->fields.copy.items, size, "%s", name);
    ui_blank_controls(e->fields.copy.items);
    ui_typing typing = ui_text_field("name", width, e->fields.copy.items, size, "Name", takes_focus);
    if (typing.changed)
        edit_name(e->document, object, e->fields.copy.items);
    return typing.left;
}

/* A name that is being typed would be refused at each key, so it is chosen from the animator's. */
static bool choose_animation(const editor *e, cd_component component, const cd_field *field, void *owner) {
    const document *doc = e->document;
    cd_object object = cd_component_get_object(doc->world, component);
    const cd_animator *animator =
        cd_component_get_data(doc->world, cd_component_get(doc->world, object, &cd_animator_type));
    cd_model model = animator ? animator->model : (cd_model){0};
    char *chosen = (char *)owner + field->offset, number[16];
    property("Animation", field->help);
    if (!ui_begin_choice("animation", 0, chosen[0] ? chosen : "None"))
        return false;
    bool changed = false;
    if (!model.id)
        ui_option(0, "The object has no animator", false);
    for (uint32_t i = 0; i < cd_model_get_info(doc->assets, model).animation_count; i++) {
        const char *name = cd_model_get_animation(doc->assets, model, i).name;
        snprintf(number, sizeof number, "%u", i);
        name = name[0] && strlen(name) < field->size ? name : number;
        if (ui_option(i, name, strcmp(name, chosen) == 0)) {
            snprintf(chosen, field->size, "%s", name);
            changed = true;
        }
    }
    ui_end_choice();
    return changed;
}

static const char *name_item(cd_assets *assets, cd_model model, bool is_variant, int32_t index, char text[32]) {
    const char *name = index < 0    ? (is_variant ? "Default" : "Rest pose")
                       : is_variant ? cd_model_get_variant_name(assets, model, (uint32_t)index)
                                    : cd_model_get_animation(assets, model, (uint32_t)index).name;
    snprintf(text, 32, "%s %d", is_variant ? "Variant" : "Animation", index);
    return name && name[0] ? name : text;
}

bool choose_from_model(cd_assets *assets, cd_model model, bool is_variant, float width, int32_t *index) {
    cd_model_info info = cd_model_get_info(assets, model);
    int32_t before = *index;
    char text[32];
    if (!ui_begin_choice("item", width, name_item(assets, model, is_variant, before, text)))
        return false;
    for (int32_t i = -1; i < (int32_t)(is_variant ? info.variant_count : info.animation_count); i++)
        *index = ui_option(i + 1, name_item(assets, model, is_variant, i, text), i == before) ? i : *index;
    ui_end_choice();
    return *index != before;
}

static bool edit_shown(editor *e, cd_component component, const cd_component_type *type, const cd_field *field,
                       void *data) {
    bool names_animation = strcmp(field->name, "animation") == 0;
    if (names_animation && (type == &cd_clip_type || type == &cd_animation_event_type))
        return choose_animation(e, component, field, data);
    if (names_animation && type == &cd_animator_type) {
        property("Animation", "The animation that plays when the scene does");
        return choose_from_model(e->document->assets, ((cd_animator *)data)->model, false, 0,
                                 &((cd_animator *)data)->animation);
    }
    if (type == &cd_variants_type) {
        property("Variant", "The set of materials that the model shows");
        return choose_from_model(e->document->assets, ((cd_variants *)data)->model, true, 0,
                                 &((cd_variants *)data)->chosen);
    }
    if (type == &cd_render_settings_type)
        return edit_setting(e, field, data);
    shown_field shown = {*field};
    resolve_field(&shown, type, data);
    return edit_field(&e->fields.widgets, &shown.field, data);
}

void mark_row(ui_rect start, bool overridden, bool mixed) {
    ui_fill_rect((ui_rect){start.x - 4, start.y + 3, 2, UI_ROW - 6}, overridden ? UI_BLUE : 0, 1);
    ui_fill_rect((ui_rect){start.x - 2, start.y + UI_ROW / 2, 5, 2}, mixed ? UI_WARNING : 0, 0);
}

static bool is_mixed(const document *doc, cd_component component, const cd_field *field) {
    cd_list own = cd_field_get_values(field, cd_component_get_data(doc->world, component));
    for (size_t i = 0; doc->selection.objects.count > 1 && i < doc->selection.objects.count && i < MOST_COMPARED; i++) {
        const void *data =
            cd_component_get_data(doc->world, find_counterpart(doc->world, component, doc->selection.objects.items[i]));
        cd_list other = data ? cd_field_get_values(field, data) : own;
        if (other.count != own.count ||
            (own.count > 0 && (field->type == CD_TYPE_TEXT
                                   ? strncmp(own.items, other.items, own.count)
                                   : memcmp(own.items, other.items, own.count * cd_type_get_size(field->type))) != 0))
            return true;
    }
    return false;
}

static void draw_own_fields(editor *e, cd_component component, const cd_component_type *type) {
    document *doc = e->document;
    if (type->base)
        draw_own_fields(e, component, type->base);
    for (const cd_field *field = type->fields.items; field < type->fields.items + type->fields.count; field++) {
        const cd_component_type *whole = cd_component_get_type(doc->world, component);
        if (!whole || !RESERVE(&e->fields.copy, whole->size))
            return;
        void *copy = memcpy(e->fields.copy.items, cd_component_get_data(doc->world, component), whole->size);
        if (!is_field_shown(type, field, copy))
            continue;
        mark_row(ui_get_space(), is_overridden(e, doc->selected, component, field->name),
                 is_mixed(doc, component, field));
        if (edit_shown(e, component, type, field, copy))
            edit_shared_field(doc, component, field, copy);
    }
}

void draw_component_fields(editor *e, cd_component component) {
    draw_own_fields(e, component, cd_component_get_type(e->document->world, component));
}

static void write_value(const json_t *value, char *text, size_t size) {
    const json_t *asset = json_object_get(value, "asset");
    char *plain = json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(6));
    if (json_is_string(value) || json_is_string(asset))
        snprintf(text, size, json_is_string(value) ? "%s" : "(%s)",
                 json_string_value(json_is_string(value) ? value : asset));
    else
        snprintf(text, size, "%s",
                 json_is_null(value)                ? "None"
                 : json_object_get(value, "object") ? "(object)"
                 : plain                            ? plain
                                                    : "");
    free(plain);
}

void draw_stored_fields(const char *json) {
    json_t *stored = json_loads(json, 0, NULL), *value;
    const char *name;
    json_object_foreach(json_object_get(stored, "fields"), name, value) {
        char label[80], text[256];
        make_label(label, sizeof label, name);
        write_value(value, text, sizeof text);
        ui_push_name(name);
        property(label, NULL);
        show_text(text);
        ui_pop_id();
    }
    json_decref(stored);
    ui_paragraph("No plugin has this type, so it does nothing here, and is saved as it is. Load one with --plugin.",
                 UI_DIM);
}
