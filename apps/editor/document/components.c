/* Edits of components. Some built-in types act on other objects, which are noted too. */
#include "document.h"

/* A light ring moves, adds and destroys its lights, and sets its model's material. Here it does so at once, within the
 * step, and the lights that it would destroy go to the trash instead. Undo then restores them all as plain objects. */
static bool apply_light_ring(document *doc, cd_component component, cd_error *error) {
    cd_world *world = doc->world;
    cd_light_ring *ring = cd_component_get_data(world, component);
    cd_object parent = cd_object_exists(world, ring->lamps) ? ring->lamps : CD_NO_OBJECT;
    bool ok = !cd_object_exists(world, ring->model) || history_note_object(doc, ring->model, error);
    cd_object next = parent.id ? cd_object_get_first_child(world, parent) : CD_NO_OBJECT;
    for (uint32_t i = 0; ok && next.id; i++) {
        cd_object light = next;
        next = cd_object_get_next_sibling(world, light);
        ok = history_note_object(doc, light, error) &&
             (i < ring->count || cd_object_set_parent(world, light, doc->trash, CD_KEEP_LOCAL, error));
    }
    if (!ok)
        return false;
    cd_light_ring_type.update(&(cd_call){world, cd_component_get_object(world, component), component, ring});
    if (!parent.id)
        return !cd_object_exists(world, ring->lamps) || history_note_creation(doc, ring->lamps, error);
    for (next = cd_object_get_first_child(world, parent); ok && next.id; next = cd_object_get_next_sibling(world, next))
        ok = history_note_creation(doc, next, error);
    return ok;
}

static bool note_posed(document *doc, const cd_animator *animator, cd_error *error) {
    const cd_object *targets = animator->targets.items;
    const cd_material *materials = animator->materials.items;
    bool ok = true;
    for (uint32_t i = 0; ok && i < animator->targets.count; i++)
        ok = !cd_object_exists(doc->world, targets[i]) || history_note_object(doc, targets[i], error);
    for (uint32_t i = 0; ok && i < animator->materials.count; i++)
        ok = !materials[i].id || history_note_assets(doc, materials[i].id, error);
    return ok;
}

/* An animation that is chosen plays once the scene does. */
static bool set_animator(document *doc, cd_component component, const cd_animator *given, cd_error *error) {
    cd_animator *own = cd_component_get_data(doc->world, component), wanted = *given;
    bool switches = own->animation != wanted.animation, poses = switches || own->time != wanted.time;
    wanted.animation = own->animation;
    if (!set_fields(doc->world, component, &wanted, error) || (poses && !note_posed(doc, own, error)))
        return false;
    return (!switches || cd_animator_play(doc->world, component, given->animation, 0, error)) &&
           (!poses || !own->model.id || cd_animator_seek(doc->world, component, wanted.time, error));
}

static bool set_variants(document *doc, cd_component component, const cd_variants *wanted, cd_error *error) {
    bool switches = ((const cd_variants *)cd_component_get_data(doc->world, component))->chosen != wanted->chosen;
    char number[16];
    snprintf(number, sizeof number, "%d", wanted->chosen);
    return set_fields(doc->world, component, wanted, error) &&
           (!switches || (history_note_tree(doc, cd_component_get_object(doc->world, component), error) &&
                          cd_variants_choose(doc->world, component, wanted->chosen < 0 ? NULL : number, error)));
}

/* A variant fills the materials of single parts, which would hide a material that is chosen for them all. */
static bool set_renderer(document *doc, cd_component component, const cd_mesh_renderer *wanted, cd_error *error) {
    cd_mesh_renderer *own = cd_component_get_data(doc->world, component);
    bool covers = wanted->material.id && wanted->material.id != own->material.id;
    if (!set_fields(doc->world, component, wanted, error))
        return false;
    own->materials = covers ? (cd_list){0} : own->materials;
    return !covers || cd_component_commit(doc->world, component, error);
}

static bool change_component(document *doc, cd_component component, const void *data, cd_error *error) {
    const cd_component_type *type = cd_component_get_type(doc->world, component);
    if (!history_note_object(doc, cd_component_get_object(doc->world, component), error))
        return false;
    while (type->base)
        type = type->base;
    if (type == &cd_animator_type && cd_component_get_type(doc->world, component) == type)
        return set_animator(doc, component, data, error);
    if (type == &cd_variants_type)
        return set_variants(doc, component, data, error);
    if (type == &cd_mesh_renderer_type)
        return set_renderer(doc, component, data, error);
    return set_fields(doc->world, component, data, error) &&
           (type != &cd_light_ring_type || apply_light_ring(doc, component, error));
}

bool edit_component(document *doc, cd_component component, const cd_component_type *type, const void *data) {
    cd_error error;
    history_begin(doc, "Edit");
    if (component.id)
        return history_finish(doc, change_component(doc, component, data, &error), &error);
    char name[64];
    snprintf(name, sizeof name, "%c%s", type->name[0] - 'a' + 'A', type->name + 1);
    for (char *at = name; (at = strchr(at, '_'));)
        *at = ' ';
    cd_object object = cd_object_create(doc->world, &(cd_object_desc){name}, &error);
    bool ok = object.id && history_note_creation(doc, object, &error) &&
              add_exactly(doc->world, object, type, data, &error).id;
    history_finish(doc, ok, &error);
    document_settle(doc);
    return ok;
}

void copy_difference(const cd_field *field, const void *before, const void *after, void *to) {
    bool has_parts = !field->list && field->type != CD_TYPE_TEXT;
    size_t part = !has_parts                    ? field->size
                  : field->type == CD_TYPE_VEC3 ? sizeof(double)
                                                : cd_type_get_size(field->type);
    for (size_t at = field->offset; at < field->offset + field->size; at += part)
        if (!has_parts || memcmp((const char *)before + at, (const char *)after + at, part) != 0)
            memcpy((char *)to + at, (const char *)after + at, part);
}

bool edit_shared_field(document *doc, cd_component component, const cd_field *field, const void *data) {
    cd_error error;
    size_t size = cd_component_get_type(doc->world, component)->size;
    char *before = malloc(size), *wanted = malloc(size);
    bool ok = (before && wanted) || fail(&error, CD_ERROR_MEMORY, "out of memory");
    if (ok)
        memcpy(before, cd_component_get_data(doc->world, component), size);
    history_begin(doc, "Edit");
    for (size_t i = 0; ok && i < doc->selection.objects.count; i++) {
        cd_component own = find_counterpart(doc->world, component, doc->selection.objects.items[i]);
        if (!own.id)
            continue;
        copy_difference(field, before, data, memcpy(wanted, cd_component_get_data(doc->world, own), size));
        ok = change_component(doc, own, wanted, &error);
    }
    free(before);
    free(wanted);
    return history_finish(doc, ok, &error);
}

/* A ring on an active object makes its lights as it wakes. */
static bool add_component(document *doc, cd_object object, const cd_component_type *type, cd_error *error) {
    cd_component component = history_note_object(doc, object, error)
                                 ? cd_component_add(doc->world, object, type, NULL, error)
                                 : (cd_component){0};
    const cd_light_ring *ring = type == &cd_light_ring_type ? cd_component_get_data(doc->world, component) : NULL;
    if (!ring)
        return component.id != 0;
    return ring->lamps.id ? history_note_creation(doc, ring->lamps, error) : apply_light_ring(doc, component, error);
}

bool edit_add_component(document *doc, const cd_component_type *type) {
    cd_error error;
    bool ok = true;
    history_begin(doc, "Add component");
    for (size_t i = 0; ok && i < doc->selection.objects.count; i++)
        ok = add_component(doc, doc->selection.objects.items[i], type, &error);
    return history_finish(doc, ok, &error);
}

/* The component itself comes last, since its counterparts are found by it. */
static bool switch_or_remove(document *doc, cd_component component, bool removes, bool enabled) {
    cd_error error;
    const object_list *all = &doc->selection.objects;
    bool ok = true;
    history_begin(doc, removes ? "Remove component" : "Switch component");
    for (size_t i = 0; ok && i <= all->count; i++) {
        cd_component own = i < all->count ? find_counterpart(doc->world, component, all->items[i]) : component;
        if (own.id && (own.id != component.id || i == all->count))
            ok = history_note_object(doc, cd_component_get_object(doc->world, own), &error) &&
                 (removes ? cd_component_destroy(doc->world, own, &error)
                          : cd_component_set_enabled(doc->world, own, enabled, &error));
    }
    return history_finish(doc, ok, &error);
}

bool edit_remove_component(document *doc, cd_component component) {
    return switch_or_remove(doc, component, true, false);
}

bool edit_enable_component(document *doc, cd_component component, bool enabled) {
    return switch_or_remove(doc, component, false, enabled);
}
