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

static void edit_own_fields(editor *e, cd_component component, const cd_component_type *type, bool plain) {
    if (type->base)
        edit_own_fields(e, component, type->base, plain);
    size_t size = cd_component_get_type(e->document->world, component)->size;
    for (uint32_t i = 0; i < type->fields.count && RESERVE(&e->fields.copy, size); i++) {
        void *copy = memcpy(e->fields.copy.items, cd_component_get_data(e->document->world, component), size);
        if (!(plain && type->fields.items[i].type >= CD_TYPE_OBJECT) &&
            edit_field(&e->fields.widgets, &type->fields.items[i], copy))
            change_component(e, component, type, copy);
    }
}

void edit_component(editor *e, cd_component component, bool plain) {
    ui_push_id(component.id);
    edit_own_fields(e, component, cd_component_get_type(e->document->world, component), plain);
    ui_pop_id();
}
