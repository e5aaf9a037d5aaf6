/* Reverting, updating and saving instances. Each is a merge that keeps other differences. */
#include "base/error.h"
#include "base/os/path.h"
#include "base/reflect.h"
#include "world/prefabs/comparison.h"

#include <stdlib.h>
#include <string.h>

typedef bool keeper(const cd_comparison *c, const cd_difference *difference, const cd_difference *given);

static bool keep_where(cd_comparison *c, keeper *keeps, const cd_difference *given, cd_error *error) {
    bool ok = true;
    for (const cd_difference *each = c->differences.items; ok && each < c->differences.items + c->differences.count;
         each++)
        ok = !keeps(c, each, given) || cd_lookup_set(&c->kept, cd_difference_hash(*each), 1) || cd_fail_memory(error);
    return ok;
}

static bool is_another(const cd_comparison *c, const cd_difference *difference, const cd_difference *given) {
    (void)c;
    return given && cd_difference_hash(*difference) != cd_difference_hash(*given);
}

/* A field also differs where it names the prefab's own asset, and that has been updated. */
static void restore_assets(const cd_comparison *c) {
    for (const cd_difference *each = c->differences.items; each < c->differences.items + c->differences.count; each++) {
        const cd_field *field = cd_difference_get_field(c->world, each);
        if (!field || !cd_type_is_asset(field->type) || cd_lookup_get(&c->kept, cd_difference_hash(*each)))
            continue;
        cd_list values = cd_field_get_values(field, cd_component_get_data(c->world, each->component));
        for (uint32_t i = 0; i < values.count; i++)
            cd_original_restore_asset(c->original, ((const cd_asset *)values.items)[i]);
    }
}

bool cd_prefab_revert(cd_world *world, cd_object instance, const cd_difference *difference, cd_object bin,
                      cd_error *error) {
    cd_comparison c;
    bool ok = cd_comparison_begin(&c, world, instance, error) && keep_where(&c, is_another, difference, error) &&
              cd_comparison_merge(&c, c.original, bin, error);
    if (ok)
        restore_assets(&c);
    cd_comparison_end(&c);
    return ok;
}

bool cd_prefab_is_outdated(const cd_world *world, cd_object instance) {
    const cd_object *members;
    const cd_node *root = cd_node_get(world, instance);
    const cd_original *original = root ? cd_node_get_original(world, root, &members) : NULL;
    return original && !cd_sources_are_current(original->world->root.sources);
}

/* An update of an asset that all instances share is no choice of one of them. */
static bool is_own_choice(const cd_comparison *c, const cd_difference *difference, const cd_difference *given) {
    (void)given;
    const cd_field *field = cd_difference_get_field(c->world, difference);
    for (size_t i = 0; field && cd_type_is_asset(field->type) && i < c->matches.capacity; i++) {
        if (c->matches.entries[i].value != difference->component.id)
            continue;
        cd_list own = cd_field_get_values(field, cd_component_get_data(c->world, difference->component));
        cd_list base =
            cd_field_get_values(field, cd_component_record_get(c->original->world, c->matches.entries[i].key)->data);
        return own.count != base.count || memcmp(own.items, base.items, own.count * sizeof(cd_asset)) != 0;
    }
    return true;
}

bool cd_prefab_update(cd_world *world, cd_object instance, cd_object bin, cd_error *error) {
    cd_comparison c;
    bool ok = cd_comparison_begin(&c, world, instance, error) && keep_where(&c, is_own_choice, NULL, error);
    const cd_original *wanted = ok ? cd_world_find_original(world, c.original->location, error) : NULL;
    ok = wanted && cd_comparison_merge(&c, wanted, bin, error);
    cd_comparison_end(&c);
    return ok;
}

/* An instance has no marks of the prefabs within its own. With them, those stay references in the file. */
static bool mark_nested(cd_world *world, const cd_original *original, const cd_object *members, cd_error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < original->members.count; i++) {
        const cd_object *theirs;
        const cd_original *nested = cd_node_get_original(original->world, original->members.items[i].node, &theirs);
        cd_node *node = cd_node_get(world, members[i]);
        if (!nested || !node)
            continue;
        cd_object *own = calloc(nested->members.count, sizeof *own);
        for (size_t k = 0; own && k < nested->members.count; k++) {
            uint64_t place = cd_lookup_get(&original->indices, theirs[k].id);
            own[k] = place ? members[place - 1] : CD_NO_OBJECT;
        }
        ok = own ? cd_node_mark_instance(world, node, nested, own, error) : cd_fail_memory(error);
        free(own);
    }
    return ok;
}

/* Makes a copy of an instance look as its prefab's file should. */
static bool prepare_applying(cd_world *world, cd_node *root, const cd_original *original, const cd_object *members,
                             cd_error *error) {
    const cd_node *base = original->members.items[0].node;
    if (cd_original_is_overwritten(original))
        return cd_fail(
            error, CD_ERROR_FILE,
            "%s: it has changed since this instance was read, and applying would undo that. Load the scene again",
            original->location);
    cd_object *own = malloc(original->members.count * sizeof *own);
    if (!own)
        return cd_fail_memory(error);
    memcpy(own, members, original->members.count * sizeof *own);
    cd_scene_take_ids(&(cd_scene_writer){world, .top = root}, (cd_scene_member){original, root, own});
    cd_node_unmark_instance(world, root);
    cd_transform transform = {base->local.position, base->local.rotation, root->local.scale};
    bool ok = mark_nested(world, original, own, error) && cd_node_set_transform(world, root, &transform, error) &&
              cd_object_set_name(world, (cd_object){root->handle}, cd_node_get_name(base), error);
    free(own);
    return ok;
}

/* It saves a copy, so that the object keeps its place, and the ids that it has in its own scene. */
static bool write_prefab(const cd_world *from, const cd_node *source, const char *path, cd_error *error) {
    cd_world *world = cd_world_begin(from->assets);
    char *location = cd_path_resolve(path);
    cd_copies map = {.from = from};
    bool ok = (world && location) || cd_fail_memory(error);
    if (ok)
        world->root.active_in_hierarchy = false;
    cd_node *root = ok ? cd_node_create(world, &world->root, source->name, error) : NULL;
    ok = root && cd_node_copy_tree(world, source, false, root, &map, error);
    const cd_object *members;
    const cd_original *original = ok ? cd_node_get_original(world, root, &members) : NULL;
    if (original && strcmp(original->location, location) == 0)
        ok = prepare_applying(world, root, original, members, error);
    else if (ok)
        ok = cd_object_set_position(world, (cd_object){root->handle}, (cd_vec3){0}, error);
    ok = ok && cd_object_save(world, (cd_object){root->handle}, path, error);
    if (world)
        cd_world_end(world);
    free(map.objects.entries);
    free(map.components.entries);
    free(location);
    return ok;
}

/* The objects that were just saved are the prefab's members, in the same order. */
static bool link_members(cd_world *world, cd_node *root, const cd_original *original, cd_error *error) {
    CD_ARRAY(cd_object) members = {0};
    cd_scene_writer writer = {world, .top = root};
    bool ok = true;
    for (cd_node *node = NULL; ok && (node = cd_scene_next_saved(&writer, node));)
        ok = cd_array_push(&members, (cd_object){node->handle}) || cd_fail_memory(error);
    if (ok && members.count != original->members.count)
        ok = cd_fail(error, CD_ERROR_FILE,
                     "%s: a prefab within it has changed, so it does not read back as it was written",
                     original->location);
    ok = ok && cd_node_mark_instance(world, root, original, members.items, error);
    for (size_t i = 1; ok && i < members.count; i++)
        cd_node_unmark_instance(world, cd_node_get(world, members.items[i]));
    free(members.items);
    return ok;
}

/* A prefab cannot refer to the scene around it, so such references stay the instance's own. */
static bool may_refer_outside(const cd_comparison *c, const cd_difference *difference, const cd_difference *given) {
    (void)given;
    const cd_field *field = cd_difference_get_field(c->world, difference);
    return difference->kind != CD_DIFFERENCE_PROPERTY &&
           (!field || field->type == CD_TYPE_OBJECT || field->type == CD_TYPE_COMPONENT);
}

bool cd_prefab_save(cd_world *world, cd_object object, const char *path, cd_error *error) {
    cd_node *root = cd_given(error, path) ? cd_node_require(world, object, error) : NULL;
    const cd_original *original =
        root && write_prefab(world, root, path, error) ? cd_world_find_original(world, path, error) : NULL;
    cd_comparison c = {0};
    bool ok = original && link_members(world, root, original, error) && cd_comparison_begin(&c, world, object, error) &&
              keep_where(&c, may_refer_outside, NULL, error) && cd_comparison_merge(&c, original, CD_NO_OBJECT, error);
    cd_comparison_end(&c);
    return ok;
}
