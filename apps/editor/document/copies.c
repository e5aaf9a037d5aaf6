/* Copying objects, components and the parameters of materials, through the reflection tables. */
#include "document.h"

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

/* Playing may move an animator's lists. It keeps its copies of materials in any case, because its meshes show them. */
static void take_lists(cd_animator *to, const cd_animator *before, const cd_animator *now) {
    if (to->targets.items == before->targets.items)
        to->targets.items = now->targets.items;
    if (to->older_animations.items == before->older_animations.items)
        to->older_animations = now->older_animations;
    to->materials = now->materials;
}

bool set_fields(cd_world *world, cd_component component, const void *data, cd_error *error) {
    const cd_component_type *type = cd_component_get_type(world, component);
    void *own = cd_component_get_data(world, component), *before = malloc(type->size + 1);
    if (!before)
        return fail(error, CD_ERROR_MEMORY, "out of memory");
    memcpy(before, own, type->size);
    bool ok = apply_choice(world, component, data, error);
    cd_animator wanted;
    if (type == &cd_animator_type) {
        wanted = *(const cd_animator *)data;
        take_lists(&wanted, before, own);
        take_lists(before, before, own);
        data = &wanted;
    }
    if (ok) {
        copy_fields(type, own, data);
        ok = cd_component_commit(world, component, error);
    }
    if (!ok)
        copy_fields(type, own, before);
    const cd_animator *now = own, *earlier = before;
    if (ok && type == &cd_animator_type && (now->time != earlier->time || now->animation != earlier->animation))
        cd_animator_seek(world, component, now->time, NULL);
    free(before);
    return ok;
}

/* cd_component_add fills in some numbers that are zero. Lists and handles stay as the new component has made them. */
cd_component add_exactly(cd_world *world, cd_object object, const cd_component_type *type, const void *data,
                         cd_error *error) {
    cd_component component = cd_component_add(world, object, type, data, error);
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
