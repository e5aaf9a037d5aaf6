/* Widgets for an object's name and a component's fields, whose edits join the history. */
#include "../editor.h"

#define NAME_ROOM 256 /* bytes by which a name may grow at a time */

bool edit_name(editor *e, cd_object object, float width, bool takes_focus) {
    const char *name = cd_object_get_name(e->document->world, object);
    size_t size = strlen(name) + NAME_ROOM;
    if (!RESERVE(&e->fields.copy, size))
        return true;
    snprintf(e->fields.copy.items, size, "%s", name);
    ui_blank_controls(e->fields.copy.items);
    ui_typing typing = ui_text_field("name", width, e->fields.copy.items, size, "Name", takes_focus);
    if (typing.changed)
        rename_object(e, object, e->fields.copy.items);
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

static void edit_own_fields(editor *e, cd_component component, const cd_component_type *type, bool plain) {
    if (type->base)
        edit_own_fields(e, component, type->base, plain);
    size_t size = cd_component_get_type(e->document->world, component)->size;
    bool names_animation = type == &cd_clip_type || type == &cd_animation_event_type;
    for (uint32_t i = 0; i < type->fields.count && RESERVE(&e->fields.copy, size); i++) {
        const cd_field *field = &type->fields.items[i];
        void *copy = memcpy(e->fields.copy.items, cd_component_get_data(e->document->world, component), size);
        if (plain && field->type >= CD_TYPE_OBJECT)
            continue;
        if (names_animation && strcmp(field->name, "animation") == 0 ? choose_animation(e, component, field, copy)
                                                                     : edit_field(&e->fields.widgets, field, copy))
            change_component(e, component, type, copy);
    }
}

void edit_component(editor *e, cd_component component, bool plain) {
    ui_push_id(component.id);
    edit_own_fields(e, component, cd_component_get_type(e->document->world, component), plain);
    ui_pop_id();
}
