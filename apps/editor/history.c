/* Undo and redo. No edit has code of its own for that: a change keeps a copy of the one object or material that it
 * touches, made through the reflection tables. */
#include "document.h"

#include "../cli/cli.h"

static void copy_fields(const cd_component_type *type, void *to, const void *from) {
    for (; type; type = type->base)
        for (const cd_field *field = type->fields.items; field < type->fields.items + type->fields.count; field++)
            memcpy((char *)to + field->offset, (const char *)from + field->offset, field->size);
}

/* Two built-in types act on other objects, and only through their functions. */
static bool apply_choice(cd_world *world, cd_component component, const void *data, cd_error *error) {
    const cd_component_type *type = cd_component_get_type(world, component);
    const void *own = cd_component_get_data(world, component);
    if (type == &cd_animator_type && ((const cd_animator *)own)->animation != ((const cd_animator *)data)->animation)
        return cd_animator_play(world, component, ((const cd_animator *)data)->animation, 0, error);
    if (type != &cd_variants_type || ((const cd_variants *)own)->chosen == ((const cd_variants *)data)->chosen)
        return true;
    char number[16];
    snprintf(number, sizeof number, "%d", ((const cd_variants *)data)->chosen);
    return cd_variants_choose(world, component, number[0] == '-' ? NULL : number, error);
}

bool set_fields(cd_world *world, cd_component component, const void *data, cd_error *error) {
    const cd_component_type *type = cd_component_get_type(world, component);
    void *own = cd_component_get_data(world, component), *before = malloc(type->size + 1);
    if (!before)
        return fail(error, CD_ERROR_MEMORY, "out of memory");
    memcpy(before, own, type->size);
    bool ok = apply_choice(world, component, data, error);
    if (ok) {
        copy_fields(type, own, data);
        ok = cd_component_commit(world, component, error);
    }
    if (!ok)
        copy_fields(type, own, before);
    else if (type == &cd_animator_type && ((cd_animator *)own)->time != ((cd_animator *)before)->time)
        cd_animator_seek(world, component, ((cd_animator *)own)->time, NULL);
    free(before);
    return ok;
}

/* Components that stand where one of their type stood keep their handles. */
static bool copy_components(const cd_world *from, cd_object source, cd_world *to, cd_object target, cd_error *error) {
    bool ok = true;
    for (size_t i = 0; ok; i++) {
        cd_component given = get_component_at(from, source, i), own = get_component_at(to, target, i);
        const cd_component_type *type = cd_component_get_type(from, given);
        for (; own.id && cd_component_get_type(to, own) != type; own = get_component_at(to, target, i))
            cd_component_destroy(to, own, NULL);
        if (!given.id)
            break;
        const void *data = cd_component_get_data(from, given);
        if (own.id)
            ok = set_fields(to, own, data, error);
        else
            ok = (own = cd_component_add(to, target, type, data, error)).id != 0;
        ok = ok && cd_component_set_enabled(to, own, cd_component_is_enabled(from, given), error);
    }
    return ok;
}

static bool are_equal(cd_matrix a, cd_matrix b) {
    bool equal = true;
    for (int i = 0; i < 12; i++)
        equal &= a.m[i / 4][i % 4] == b.m[i / 4][i % 4];
    return equal;
}

/* A transform is exact, and only a matrix holds shear. */
static bool copy_object(const cd_world *from, cd_object source, cd_world *to, cd_object target, cd_error *error) {
    cd_transform transform = cd_object_get_transform(from, source);
    cd_matrix matrix = cd_object_get_matrix(from, source);
    return cd_object_set_name(to, target, cd_object_get_name(from, source), error) &&
           cd_object_set_transform(to, target, &transform, error) &&
           (are_equal(cd_object_get_matrix(to, target), matrix) || cd_object_set_matrix(to, target, &matrix, error)) &&
           cd_object_set_active(to, target, cd_object_is_active(from, source), error) &&
           copy_components(from, source, to, target, error);
}

cd_material_parameter *copy_parameters(cd_engine *engine, cd_material material, uint32_t *count) {
    uint32_t room = cd_material_get_parameters(engine, material, NULL, 0);
    cd_material_parameter *parameters = calloc(room + 1, sizeof *parameters);
    *count = parameters ? cd_material_get_parameters(engine, material, parameters, room) : 0;
    *count = *count < room ? *count : room; /* its shader may have been reloaded in between */
    return parameters;
}

bool set_parameter(cd_engine *engine, cd_material material, const cd_material_parameter *parameter, cd_error *error) {
    if (parameter->type == CD_TYPE_TEXTURE)
        return cd_material_set_texture(engine, material, parameter->name, parameter->texture, &parameter->sampling,
                                       error);
    return cd_material_set_numbers(engine, material, parameter->name, parameter->numbers, parameter->count, error);
}

/* Fills in how its object or material is now. The copy of a material holds on to the textures. */
static bool keep(document *doc, change *entry, cd_error *error) {
    if (entry->object.id) {
        entry->parent = cd_object_get_parent(doc->world, entry->object);
        entry->index = get_sibling_index(doc->world, entry->object);
        entry->kept = cd_object_create(doc->attic, &(cd_object_desc){.parent = doc->shelf}, error);
        return entry->kept.id && copy_object(doc->world, entry->object, doc->attic, entry->kept, error);
    }
    cd_material_desc desc;
    entry->parameters = copy_parameters(doc->engine, entry->material, &entry->parameter_count);
    return (entry->parameters || fail(error, CD_ERROR_MEMORY, "out of memory")) &&
           cd_material_get(doc->assets, entry->material, &desc, error) &&
           (entry->kept_material = cd_material_create(doc->assets, "", &desc, error)).id;
}

static void drop_kept(document *doc, const change *entry) {
    cd_object_destroy(doc->attic, entry->kept, NULL);
    cd_asset_release(doc->assets, entry->kept_material.id);
    free(entry->parameters);
}

static bool restore(document *doc, const change *entry, cd_error *error) {
    cd_world *world = doc->world;
    if (entry->object.id) {
        bool moved = cd_object_get_parent(world, entry->object).id != entry->parent.id;
        return (!moved || cd_object_set_parent(world, entry->object, entry->parent, CD_KEEP_LOCAL, error)) &&
               cd_object_set_sibling_index(world, entry->object, entry->index, error) &&
               copy_object(doc->attic, entry->kept, world, entry->object, error);
    }
    cd_material_desc desc;
    bool ok = cd_material_get(doc->assets, entry->kept_material, &desc, error) &&
              cd_material_update(doc->assets, entry->material, &desc, error);
    for (uint32_t i = 0; ok && i < entry->parameter_count; i++)
        ok = set_parameter(doc->engine, entry->material, &entry->parameters[i], error);
    return ok;
}

/* A component may have destroyed the object since, as a light ring does its lamps. */
static bool exchange(document *doc, change *entry, cd_error *error) {
    if (entry->object.id && !cd_object_exists(doc->world, entry->object))
        return true;
    change now = {entry->step, entry->label, entry->object, .created = entry->created, .material = entry->material};
    bool ok = keep(doc, &now, error) && restore(doc, entry, error);
    drop_kept(doc, ok ? entry : &now);
    *entry = ok ? now : *entry;
    return ok;
}

void history_cut(document *doc, size_t first) {
    while (doc->changes.count > first) {
        const change *entry = &doc->changes.items[--doc->changes.count];
        if (entry->created && doc->changes.count >= doc->done)
            cd_object_destroy(doc->world, entry->object, NULL);
        drop_kept(doc, entry);
        cd_asset_release(doc->assets, entry->material.id);
    }
    doc->done = doc->done < first ? doc->done : first;
}

static bool note(document *doc, change entry, cd_error *error) {
    document_touch(doc);
    history_cut(doc, doc->done);
    const change *changes = doc->changes.items;
    bool joins = doc->step_is_open && doc->done > 0 && strcmp(changes[doc->done - 1].label, entry.label) == 0;
    entry.step = joins ? doc->last_step : ++doc->last_step;
    for (size_t i = doc->done; !entry.created && i > 0 && changes[i - 1].step == entry.step; i--)
        if (changes[i - 1].object.id == entry.object.id && changes[i - 1].material.id == entry.material.id)
            return true;
    bool ok = keep(doc, &entry, error);
    entry.parent = entry.created ? doc->trash : entry.parent;
    if (!ok || !(PUSH(&doc->changes, entry) || fail(error, CD_ERROR_MEMORY, "out of memory"))) {
        drop_kept(doc, &entry);
        return false;
    }
    cd_asset_retain(doc->assets, entry.material.id);
    doc->done = doc->changes.count;
    doc->step_is_open = true;
    return true;
}

bool history_note_object(document *doc, const char *label, cd_object object, cd_error *error) {
    return note(doc, (change){.label = label, .object = object}, error);
}

bool history_note_creation(document *doc, const char *label, cd_object object, cd_error *error) {
    return note(doc, (change){.label = label, .object = object, .created = true}, error);
}

bool history_note_material(document *doc, cd_material material, cd_error *error) {
    return note(doc, (change){.label = "Edit material", .material = material}, error);
}

void history_seal(document *doc) {
    doc->step_is_open = false;
}

static change *get_next(const document *doc, bool redo) {
    if (redo ? doc->done == doc->changes.count : doc->done == 0)
        return NULL;
    return &doc->changes.items[redo ? doc->done : doc->done - 1];
}

const char *history_peek(const document *doc, bool redo) {
    return get_next(doc, redo) ? get_next(doc, redo)->label : NULL;
}

bool history_move(document *doc, bool redo, cd_error *error) {
    change *entry = get_next(doc, redo);
    uint64_t step = entry ? entry->step : 0;
    bool ok = true;
    for (; entry && entry->step == step; entry = get_next(doc, redo)) {
        cd_error reason;
        if (!exchange(doc, entry, &reason) && ok)
            ok = fail(error, reason.code, "%s", reason.message);
        doc->done = redo ? doc->done + 1 : doc->done - 1;
    }
    history_seal(doc);
    document_touch(doc);
    return ok;
}

static uint64_t get_step(const document *doc) {
    return doc->done > 0 ? doc->changes.items[doc->done - 1].step : 0;
}

bool history_is_unsaved(const document *doc) {
    return get_step(doc) != doc->saved_step;
}

void history_mark_saved(document *doc) {
    history_seal(doc);
    doc->saved_step = get_step(doc);
}
