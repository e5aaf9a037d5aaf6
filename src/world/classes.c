/* Registering component types, and working out what each inherits. */
#include "base/error.h"
#include "base/reflect.h"
#include "world/world.h"

#include <stdlib.h>
#include <string.h>

#define MAX_ANCESTORS 64 /* only a ring of bases comes near it */

void cd_class_destroy(cd_class *class) {
    if (!class)
        return;
    free((void *)class->whole.defaults);
    free((void *)class->whole.fields.items);
    free(class->order.items);
    free(class);
}

static bool check_type(const cd_world *world, const cd_component_type *type, cd_error *error) {
    if (!type || !type->name || !type->name[0])
        return cd_fail(error, CD_ERROR_ARGUMENT, "a component needs a type, and the type a name");
    if (cd_world_find_type(world, type->name))
        return cd_fail(error, CD_ERROR_ARGUMENT, "another component type is named \"%s\"", type->name);
    const cd_component_type *above = type;
    for (int i = 0; above && i < MAX_ANCESTORS; i++)
        above = above->base;
    if (above)
        return cd_fail(error, CD_ERROR_ARGUMENT, "the component type \"%s\" derives from itself", type->name);
    if (type->base && type->size < type->base->size)
        return cd_fail(error, CD_ERROR_ARGUMENT, "the component type \"%s\" is smaller than its base", type->name);
    return true;
}

static void inherit_callbacks(cd_component_type *whole, const cd_component_type *base) {
    whole->awake = whole->awake ? whole->awake : base->awake;
    whole->enable = whole->enable ? whole->enable : base->enable;
    whole->start = whole->start ? whole->start : base->start;
    whole->fixed_update = whole->fixed_update ? whole->fixed_update : base->fixed_update;
    whole->trigger_enter = whole->trigger_enter ? whole->trigger_enter : base->trigger_enter;
    whole->trigger_leave = whole->trigger_leave ? whole->trigger_leave : base->trigger_leave;
    whole->animation_event = whole->animation_event ? whole->animation_event : base->animation_event;
    whole->update = whole->update ? whole->update : base->update;
    whole->late_update = whole->late_update ? whole->late_update : base->late_update;
    whole->disable = whole->disable ? whole->disable : base->disable;
    whole->destroy = whole->destroy ? whole->destroy : base->destroy;
    whole->user = whole->user ? whole->user : base->user;
}

static bool fill_class(cd_class *class, const cd_component_type *type, const cd_class *base, bool dormant,
                       cd_error *error) {
    cd_component_type *whole = &class->whole;
    uint32_t inherited = base->whole.fields.count, count = inherited + type->fields.count;
    cd_field *fields = calloc(count + 1, sizeof *fields);
    void *defaults = calloc(1, type->size + 1);
    class->type = type;
    *whole = dormant ? (cd_component_type){type->name, type->base, type->size} : *type;
    whole->fields = (cd_fields){fields, count};
    whole->defaults = defaults;
    if (!fields || !defaults)
        return cd_fail_memory(error);
    for (uint32_t i = 0; i < count; i++)
        fields[i] = i < inherited ? base->whole.fields.items[i] : type->fields.items[i - inherited];
    const cd_component_type *giver = type->defaults ? type : &base->whole;
    if (giver->defaults)
        memcpy(defaults, giver->defaults, giver->size);
    inherit_callbacks(whole, &base->whole);
    class->role = cd_type_get_role(type) ? cd_type_get_role(type) : base->role;
    class->has_lifecycle = whole->awake || whole->enable || whole->disable || whole->destroy;
    class->has_useless_zeros = base->has_useless_zeros || cd_type_has_useless_zeros(type);
    class->has_frame = whole->start || whole->fixed_update || whole->update || whole->late_update;
    class->listed = class->has_frame || class->role == CD_ROLE_CAMERA || class->role == CD_ROLE_SKY ||
                    class->role == CD_ROLE_SETTINGS || class->role == CD_ROLE_FOG;
    if (cd_fields_check_layout(whole->fields, whole->size, error))
        return true;
    cd_error_prefix(error, "the component type \"%s\"", type->name);
    return false;
}

static cd_class *find_class(const cd_world *world, const cd_component_type *type) {
    for (size_t i = 0; i < world->classes.count; i++)
        if (world->classes.items[i]->type == type)
            return world->classes.items[i];
    return NULL;
}

static cd_class *add_class(cd_world *world, cd_class *class, bool ok, cd_error *error) {
    if (ok && (cd_array_push(&world->classes, class) || cd_fail_memory(error)))
        return class;
    cd_class_destroy(class);
    return NULL;
}

cd_class *cd_class_require_from(cd_world *world, const cd_component_type *type, uint64_t plugin, bool dormant,
                                cd_error *error) {
    static const cd_class no_base;
    cd_class *class = find_class(world, type);
    if (class || !check_type(world, type, error))
        return class;
    const cd_class *base = type->base ? cd_class_require_from(world, type->base, plugin, dormant, error) : &no_base;
    if (!base || !check_type(world, type, error)) /* a base may have just taken its name */
        return NULL;
    if ((class = calloc(1, sizeof *class)))
        class->plugin = plugin;
    return add_class(world, class, class ? fill_class(class, type, base, dormant, error) : cd_fail_memory(error),
                     error);
}

cd_class *cd_class_require(cd_world *world, const cd_component_type *type, cd_error *error) {
    return cd_class_require_from(world, type, 0, false, error);
}

static void *copy_bytes(const void *from, size_t size) {
    void *copy = malloc(size + 1);
    return copy ? memcpy(copy, from, size) : NULL;
}

cd_class *cd_class_share(cd_world *world, const cd_class *other, cd_error *error) {
    cd_class *class = find_class(world, other->type);
    if (class || !check_type(world, other->type, error))
        return class;
    if ((class = copy_bytes(other, sizeof *other))) {
        memset(&class->order, 0, sizeof class->order);
        class->whole.defaults = copy_bytes(other->whole.defaults, other->whole.size);
        class->whole.fields.items = copy_bytes(other->whole.fields.items, other->whole.fields.count * sizeof(cd_field));
    }
    return add_class(world, class,
                     (class && class->whole.defaults && class->whole.fields.items) || cd_fail_memory(error), error);
}

bool cd_world_register_type(cd_world *world, const cd_component_type *type, cd_error *error) {
    if (!cd_given(error, world))
        return false;
    return cd_class_require(world, type, error) != NULL;
}

const cd_component_type *cd_world_find_type(const cd_world *world, const char *name) {
    if (!world || !name)
        return NULL;
    for (size_t i = 0; i < world->classes.count; i++)
        if (strcmp(world->classes.items[i]->type->name, name) == 0)
            return world->classes.items[i]->type;
    return NULL;
}

const cd_component_type *cd_world_get_type(const cd_world *world, uint32_t index) {
    if (!world)
        return NULL;
    return index < world->classes.count ? world->classes.items[index]->type : NULL;
}
