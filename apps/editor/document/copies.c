/* Copying objects and components, through the reflection tables. */
#include "document.h"

static void copy_fields(const cd_component_type *type, void *to, const void *from) {
    for (; type; type = type->base)
        for (const cd_field *field = type->fields.items; field < type->fields.items + type->fields.count; field++)
            memcpy((char *)to + field->offset, (const char *)from + field->offset, field->size);
}

bool set_fields(cd_world *world, cd_component component, const void *data, cd_error *error) {
    const cd_component_type *type = cd_component_get_type(world, component);
    void *own = cd_component_get_data(world, component), *before = malloc(type->size + 1);
    if (!before)
        return fail(error, CD_ERROR_MEMORY, "out of memory");
    memcpy(before, own, type->size);
    copy_fields(type, own, data);
    bool ok = cd_component_commit(world, component, error);
    if (!ok)
        copy_fields(type, own, before);
    free(before);
    return ok;
}

/* Members that are no fields take their defaults, since they may point to what the original has freed. A light ring
 * keeps its own, so that it does not arrange the lights that the history restores. */
static cd_component add_with_fields(cd_world *world, cd_object object, const cd_component_type *type, const void *data,
                                    cd_error *error) {
    const cd_component_type *giver = type;
    while (!giver->defaults && giver->base)
        giver = giver->base;
    void *fresh = calloc(1, type->size + 1);
    if (!fresh)
        return (cd_component){fail(error, CD_ERROR_MEMORY, "out of memory")};
    if (giver->defaults)
        memcpy(fresh, giver->defaults, giver->size);
    copy_fields(type, fresh, data);
    cd_component component = cd_component_add(world, object, type, type == &cd_light_ring_type ? data : fresh, error);
    free(fresh);
    return component;
}

/* cd_component_add fills in some numbers that are zero. Lists and handles stay as the new component has made them. */
cd_component add_exactly(cd_world *world, cd_object object, const cd_component_type *type, const void *data,
                         cd_error *error) {
    cd_component component = add_with_fields(world, object, type, data, error);
    char *own = cd_component_get_data(world, component);
    bool filled = false;
    for (; own && type; type = type->base) {
        for (const cd_field *field = type->fields.items; field < type->fields.items + type->fields.count; field++) {
            const char *given = (const char *)data + field->offset;
            if (field->list || field->type >= CD_TYPE_OBJECT || memcmp(own + field->offset, given, field->size) == 0)
                continue;
            memcpy(own + field->offset, given, field->size);
            filled = true;
        }
    }
    if (!filled || cd_component_commit(world, component, error))
        return component;
    cd_component_destroy(world, component, NULL);
    return (cd_component){0};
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
            ok = (own = add_exactly(to, target, type, data, error)).id != 0;
        ok = ok && cd_component_set_enabled(to, own, cd_component_is_enabled(from, given), error);
        if (ok && type == &cd_light_ring_type) /* the history restores its lights, so it must not arrange them again */
            ((cd_light_ring *)cd_component_get_data(to, own))->applied = ((const cd_light_ring *)data)->applied;
    }
    return ok;
}

static bool are_equal(cd_matrix a, cd_matrix b) {
    bool equal = true;
    for (int i = 0; i < 12; i++)
        equal &= a.m[i / 4][i % 4] == b.m[i / 4][i % 4];
    return equal;
}

/* It copies the transform, which loses no precision, and then the matrix too if that has shear. */
bool copy_object(const cd_world *from, cd_object source, cd_world *to, cd_object target, cd_error *error) {
    cd_transform transform = cd_object_get_transform(from, source);
    cd_matrix matrix = cd_object_get_matrix(from, source);
    return cd_object_set_name(to, target, cd_object_get_name(from, source), error) &&
           cd_object_set_transform(to, target, &transform, error) &&
           (are_equal(cd_object_get_matrix(to, target), matrix) || cd_object_set_matrix(to, target, &matrix, error)) &&
           cd_object_set_active(to, target, cd_object_is_active(from, source), error) &&
           cd_object_set_label(to, target, cd_object_get_label(from, source), error) &&
           cd_object_set_layers(to, target, cd_object_get_layers(from, source), error) &&
           copy_components(from, source, to, target, error);
}

static void redirect_fields(const cd_component_type *type, void *data, cd_component from, cd_component to) {
    for (; type; type = type->base) {
        for (const cd_field *field = type->fields.items; field < type->fields.items + type->fields.count; field++) {
            cd_list values = field->type == CD_TYPE_COMPONENT ? cd_field_get_values(field, data) : (cd_list){0};
            cd_component *handles = (cd_component *)values.items;
            for (uint32_t i = 0; i < values.count; i++)
                handles[i] = handles[i].id == from.id ? to : handles[i];
        }
    }
}

static bool may_refer_to_components(const cd_world *world) {
    const cd_component_type *type;
    for (uint32_t i = 0; (type = cd_world_get_type(world, i)); i++)
        for (uint32_t k = 0; k < type->fields.count; k++)
            if (type->fields.items[k].type == CD_TYPE_COMPONENT)
                return true;
    return false;
}

void redirect_component(cd_world *world, cd_component from, cd_component to) {
    size_t count = 0;
    cd_component *all = may_refer_to_components(world) ? list_components(world, NULL, &count, NULL) : NULL;
    for (size_t i = 0; i < count; i++)
        redirect_fields(cd_component_get_type(world, all[i]), cd_component_get_data(world, all[i]), from, to);
    free(all);
}
