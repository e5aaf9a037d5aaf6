/* Questions about objects, and small changes to them, that the library has no call for. */
#include "document.h"

#define FLOOR_SLOPE 0.7 /* the least y of a normal that things stand upright on */

void empty_world(cd_world *world) {
    for (cd_object top;
         (top = cd_object_get_first_child(world, CD_NO_OBJECT)).id && cd_object_destroy(world, top, NULL);)
        continue;
}

bool is_within(const cd_world *world, cd_object object, cd_object top) {
    while (object.id && object.id != top.id)
        object = cd_object_get_parent(world, object);
    return object.id != 0;
}

bool put_before(cd_world *world, cd_object object, cd_object parent, cd_object next, cd_keep keep, cd_error *error) {
    bool has_next = cd_object_exists(world, next) && cd_object_get_parent(world, next).id == parent.id;
    if (cd_object_get_parent(world, object).id == parent.id &&
        (next.id == object.id || cd_object_get_next_sibling(world, object).id == (has_next ? next.id : 0)))
        return true;
    if (!cd_object_set_parent(world, object, parent, keep, error))
        return false;
    uint32_t index = 0;
    for (cd_object each = cd_object_get_first_child(world, parent); has_next && each.id && each.id != next.id; index++)
        each = cd_object_get_next_sibling(world, each);
    return !has_next || cd_object_set_sibling_index(world, object, index, error);
}

cd_component get_component_at(const cd_world *world, cd_object object, size_t index) {
    cd_component found[MAX_COMPONENTS];
    size_t count = object.id ? cd_component_find_all(world, object, &(cd_query){0}, found, MAX_COMPONENTS) : 0;
    return index < count && index < MAX_COMPONENTS ? found[index] : (cd_component){0};
}

cd_component find_counterpart(const cd_world *world, cd_component component, cd_object object) {
    const char *name = cd_component_get_type_name(world, component);
    cd_object owner = cd_component_get_object(world, component);
    cd_component each;
    size_t place = 0;
    for (size_t i = 0; (each = get_component_at(world, owner, i)).id && each.id != component.id; i++)
        place += strcmp(cd_component_get_type_name(world, each), name) == 0;
    for (size_t i = 0; (each = get_component_at(world, object, i)).id; i++)
        if (cd_component_get_type(world, each) == cd_component_get_type(world, component) &&
            strcmp(cd_component_get_type_name(world, each), name) == 0 && place-- == 0)
            break;
    return each;
}

void *find_data(const cd_world *world, cd_object object, const cd_component_type *type) {
    return cd_component_get_data(world, cd_component_get(world, object, type));
}

/* Gives the length of a name without its " (2)". */
static size_t split_number(const char *name, unsigned long *number) {
    const char *open = strrchr(name, '(');
    size_t digits = open ? strspn(open + 1, "0123456789") : 0;
    bool has = digits > 0 && digits < 9 && open > name && open[-1] == ' ' && strcmp(open + 1 + digits, ")") == 0;
    *number = has ? strtoul(open + 1, NULL, 10) : 0;
    return has ? (size_t)(open - 1 - name) : strlen(name);
}

bool make_name_unique(cd_world *world, cd_object object, cd_error *error) {
    const char *name = cd_object_get_name(world, object);
    unsigned long number, highest = 0;
    size_t stem = split_number(name, &number), size = stem + sizeof " (4294967295)";
    bool taken = false;
    cd_object sibling = cd_object_get_first_child(world, cd_object_get_parent(world, object));
    for (; sibling.id && name[0]; sibling = cd_object_get_next_sibling(world, sibling)) {
        const char *other = cd_object_get_name(world, sibling);
        if (sibling.id == object.id || strncmp(other, name, stem) != 0 || split_number(other, &number) != stem)
            continue;
        taken |= strcmp(other, name) == 0;
        highest = number > highest ? number : highest;
    }
    if (!taken)
        return true;
    char *unique = malloc(size);
    if (unique)
        snprintf(unique, size, "%.*s (%u)", (int)stem, name, (unsigned)highest + 1);
    bool ok = unique ? cd_object_set_name(world, object, unique, error) : fail(error, CD_ERROR_MEMORY, "out of memory");
    free(unique);
    return ok;
}

static cd_model get_model(const cd_world *world, cd_object object) {
    const cd_mesh_renderer *renderer = find_data(world, object, &cd_mesh_renderer_type);
    return cd_asset_get_model(cd_world_get_assets(world), renderer ? renderer->mesh.id : 0);
}

/* Whether one instance of a model could account for all the objects at and below `top`. */
static bool could_be_model(const cd_world *world, cd_object top, cd_model model) {
    size_t room = cd_model_get_info(cd_world_get_assets(world), model).node_count + 1;
    for (cd_object each = top; each.id; each = cd_object_get_next(world, each, top))
        if (room-- == 0 || (get_model(world, each).id && get_model(world, each).id != model.id))
            return false;
    return true;
}

/* Nothing marks a model's top object. It has the file's name, or if it was renamed, is the highest that fits. */
cd_object find_whole(const cd_world *world, cd_object object) {
    cd_object whole = find_instance(world, object);
    if (whole.id)
        return whole;
    cd_model model = get_model(world, object);
    const char *file = cd_asset_get_name(cd_world_get_assets(world), model.id);
    for (cd_object above = object; model.id && (above = cd_object_get_parent(world, above)).id;)
        if (strncmp(cd_object_get_name(world, above), file, strlen(file)) == 0)
            return above;
    whole = object;
    for (cd_object above;
         model.id && (above = cd_object_get_parent(world, whole)).id && could_be_model(world, above, model);)
        whole = above;
    return whole;
}

cd_vec3 find_resting_shift(cd_box bounds, cd_vec3 origin, cd_vec3 point, cd_vec3 normal) {
    cd_vec3 shift = cd_vec3_subtract(point, origin), away = normal.y > FLOOR_SLOPE ? (cd_vec3){0, 1, 0} : normal;
    if (cd_box_is_empty(bounds))
        return shift;
    cd_vec3 deepest = {away.x > 0 ? bounds.min.x : bounds.max.x, away.y > 0 ? bounds.min.y : bounds.max.y,
                       away.z > 0 ? bounds.min.z : bounds.max.z};
    return cd_vec3_add(shift, cd_vec3_scale(away, cd_vec3_dot(cd_vec3_subtract(origin, deepest), away)));
}
