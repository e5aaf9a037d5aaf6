/* The tree of objects. No walk recurses, so a tree may be as deep as it likes. */
#include "base/error.h"
#include "world/world.h"

#include <stdlib.h>
#include <string.h>

static cd_object handle_of(const cd_node *node) {
    return (cd_object){node ? node->handle : 0};
}

cd_node *cd_node_require(const cd_world *world, cd_object object, cd_error *error) {
    cd_node *node = cd_node_get(world, object);
    if (!world)
        cd_error_set(error, CD_ERROR_ARGUMENT, "the world is NULL");
    else if (!node)
        cd_error_set(error, CD_ERROR_STALE_HANDLE, "the object is destroyed, or was never made in this world");
    return node;
}

cd_node *cd_node_get_top(const cd_world *world, cd_object object) {
    return object.id || !world ? cd_node_get(world, object) : (cd_node *)&world->root;
}

cd_node *cd_node_require_parent(const cd_world *world, cd_object object, cd_error *error) {
    cd_node *node = cd_node_get_top(world, object);
    if (!node)
        return cd_node_require(world, object, error);
    if (node->dying)
        cd_error_set(error, CD_ERROR_STALE_HANDLE, "the object \"%s\" is being destroyed", cd_node_get_name(node));
    return node->dying ? NULL : node;
}

cd_node *cd_node_skip(const cd_node *node, const cd_node *top) {
    while (node && node != top && !node->next)
        node = node->parent;
    return node && node != top ? node->next : NULL;
}

cd_node *cd_node_next(const cd_node *node, const cd_node *top) {
    return node->first_child ? node->first_child : cd_node_skip(node, top);
}

bool cd_node_is_within(const cd_node *node, const cd_node *top) {
    while (node && node != top)
        node = node->parent;
    return node != NULL;
}

const char *cd_node_get_name(const cd_node *node) {
    return node && node->name ? node->name : "";
}

void cd_node_mark_listed(cd_world *world, cd_node *node) {
    for (; node && !node->listed; node = node->parent)
        node->listed = true;
    world->order_stale = world->firsts_stale = true;
}

/* Puts it before a child of `parent`, or last for NULL. */
static void link_node(cd_world *world, cd_node *node, cd_node *parent, cd_node *before) {
    cd_node *first = parent->first_child, *follower = before ? before : first;
    world->labels_stale = true;
    node->parent = parent;
    node->next = before;
    node->previous = follower ? follower->previous : node;
    if (follower)
        follower->previous = node;
    if (before == first)
        parent->first_child = node;
    else
        node->previous->next = node;
    if (node->listed)
        cd_node_mark_listed(world, parent);
}

static void unlink_node(cd_node *node) {
    cd_node *parent = node->parent;
    (node->next ? node->next : parent->first_child)->previous = node->previous;
    if (parent->first_child == node)
        parent->first_child = node->next;
    else
        node->previous->next = node->next;
}

static bool rename_node(cd_node *node, const char *name, cd_error *error) {
    char *copy = name && name[0] ? cd_copy_text(name) : NULL;
    if (name && name[0] && !copy)
        return cd_fail_memory(error);
    free(node->name);
    node->name = copy;
    return true;
}

cd_node *cd_node_create(cd_world *world, cd_node *parent, const char *name, cd_error *error) {
    uint64_t handle = 0;
    cd_node *node = cd_pool_add(&world->nodes, &handle);
    if (!node || !cd_marks_reserve(&world->moved, cd_pool_slot(handle)) ||
        !cd_marks_reserve(&world->touched, cd_pool_slot(handle)) ||
        !cd_array_reserve(&world->path, world->nodes.count) || !rename_node(node, name, error)) {
        cd_pool_remove(&world->nodes, handle);
        cd_error_memory(error);
        return NULL;
    }
    node->handle = handle;
    node->local = (cd_transform){.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    node->layers_in_hierarchy = parent->layers_in_hierarchy;
    link_node(world, node, parent, NULL);
    cd_node_init_active(node, true);
    cd_node_invalidate(world, node);
    return node;
}

void cd_node_init_active(cd_node *node, bool active) {
    node->active = active;
    node->active_in_hierarchy = active && node->parent->active_in_hierarchy;
}

static void remove_leaf(cd_world *world, cd_node *node) {
    while (node->components)
        cd_component_record_remove(world, node->components);
    unlink_node(node);
    cd_node_mark_moved(world, node); /* a skin may have it as a joint */
    free(node->name);
    free(node->shear);
    cd_shared_release(node->sources);
    cd_pool_remove(&world->nodes, node->handle);
}

void cd_node_remove(cd_world *world, cd_node *top) {
    for (cd_node *node = top; top->first_child;) {
        while (node->first_child)
            node = node->first_child;
        cd_node *parent = node->parent;
        remove_leaf(world, node);
        node = parent;
    }
    if (top != &world->root)
        remove_leaf(world, top);
}

cd_object cd_object_create(cd_world *world, const cd_object_desc *desc, cd_error *error) {
    if (!cd_given(error, world) || !cd_given(error, desc))
        return CD_NO_OBJECT;
    cd_node *parent = cd_node_require_parent(world, desc->parent, error);
    cd_node *node = parent ? cd_node_create(world, parent, desc->name, error) : NULL;
    if (!node)
        return CD_NO_OBJECT;
    bool unscaled = desc->scale.x == 0 && desc->scale.y == 0 && desc->scale.z == 0;
    cd_transform transform = {desc->position, desc->rotation, unscaled ? node->local.scale : desc->scale};
    cd_node_init_active(node, !desc->inactive);
    if (cd_node_set_transform(world, node, &transform, error))
        return handle_of(node);
    cd_node_remove(world, node);
    return CD_NO_OBJECT;
}

bool cd_object_exists(const cd_world *world, cd_object object) {
    return cd_node_get(world, object) != NULL;
}

const char *cd_object_get_name(const cd_world *world, cd_object object) {
    return cd_node_get_name(cd_node_get(world, object));
}

bool cd_object_set_name(cd_world *world, cd_object object, const char *name, cd_error *error) {
    cd_node *node = cd_node_require(world, object, error);
    return node && rename_node(node, name, error);
}

uint32_t cd_object_get_number(const cd_world *world, cd_object object) {
    return cd_node_get(world, object) ? cd_pool_slot(object.id) + 1 : 0;
}

cd_object cd_object_find_number(const cd_world *world, uint32_t number) {
    if (!world)
        return CD_NO_OBJECT;
    return (cd_object){number ? cd_pool_handle(&world->nodes, number - 1) : 0};
}

/* Brings the flags at and below a node in line with its own flag and its parent, then makes the calls. */
static bool spread_activity(cd_world *world, cd_node *top, cd_error *error) {
    if (top->active_in_hierarchy == (top->active && top->parent->active_in_hierarchy))
        return true;
    for (cd_node *node = top; node;) {
        bool active = node->active && node->parent->active_in_hierarchy, differs = active != node->active_in_hierarchy;
        node->active_in_hierarchy = active;
        if (differs)
            cd_node_mark_moved(world, node);
        node = differs ? cd_node_next(node, top) : cd_node_skip(node, top);
    }
    world->firsts_stale |= top->listed;
    return cd_node_wake(world, top, error);
}

bool cd_object_set_active(cd_world *world, cd_object object, bool active, cd_error *error) {
    cd_node *node = cd_node_require(world, object, error);
    if (!node)
        return false;
    node->active = active;
    return spread_activity(world, node, error);
}

bool cd_object_is_active(const cd_world *world, cd_object object) {
    const cd_node *node = cd_node_get(world, object);
    return node && node->active;
}

bool cd_object_is_active_in_hierarchy(const cd_world *world, cd_object object) {
    const cd_node *node = cd_node_get(world, object);
    return node && node->active_in_hierarchy;
}

void cd_node_set_layers(cd_world *world, cd_node *top, uint32_t layers) {
    top->layers = layers;
    for (cd_node *node = top; node;) {
        uint32_t inherited = node->layers ? node->layers : node->parent->layers_in_hierarchy;
        bool differs = inherited != node->layers_in_hierarchy;
        node->layers_in_hierarchy = inherited;
        if (differs)
            cd_node_mark_moved(world, node);
        node = differs ? cd_node_next(node, top) : cd_node_skip(node, top);
    }
}

bool cd_object_set_layers(cd_world *world, cd_object object, uint32_t layers, cd_error *error) {
    cd_node *node = cd_node_require(world, object, error);
    if (node)
        cd_node_set_layers(world, node, layers);
    return node != NULL;
}

uint32_t cd_object_get_layers(const cd_world *world, cd_object object) {
    const cd_node *node = cd_node_get(world, object);
    return node ? node->layers : 0;
}

uint32_t cd_object_get_layers_in_hierarchy(const cd_world *world, cd_object object) {
    const cd_node *node = cd_node_get(world, object);
    return node ? node->layers_in_hierarchy : 0;
}

bool cd_object_set_saved(cd_world *world, cd_object object, bool saved, cd_error *error) {
    cd_node *node = cd_node_require(world, object, error);
    if (node)
        node->unsaved = !saved;
    return node != NULL;
}

bool cd_object_set_parent(cd_world *world, cd_object object, cd_object parent, cd_keep keep, cd_error *error) {
    cd_node *node = cd_node_require(world, object, error) ? cd_node_require_parent(world, object, error) : NULL;
    cd_node *to = node ? cd_node_require_parent(world, parent, error) : NULL;
    if (!to)
        return false;
    for (const cd_node *above = to; above; above = node->first_child ? above->parent : NULL)
        if (above == node)
            return cd_fail(error, CD_ERROR_ARGUMENT, "the object \"%s\" cannot go below itself",
                           cd_node_get_name(node));
    if (keep == CD_KEEP_WORLD && to != node->parent &&
        !cd_node_place(world, node, to, cd_node_get_world_matrix(world, node), error))
        return false;
    unlink_node(node);
    link_node(world, node, to, NULL);
    cd_node_set_layers(world, node, node->layers);
    cd_node_invalidate(world, node);
    return spread_activity(world, node, error);
}

bool cd_object_set_sibling_index(cd_world *world, cd_object object, uint32_t index, cd_error *error) {
    cd_node *node = cd_node_require(world, object, error);
    if (!node)
        return false;
    unlink_node(node);
    cd_node *before = node->parent->first_child;
    for (; before && index > 0; index--)
        before = before->next;
    link_node(world, node, node->parent, before);
    return true;
}

cd_object cd_object_get_parent(const cd_world *world, cd_object object) {
    const cd_node *node = cd_node_get(world, object);
    return handle_of(node ? node->parent : NULL);
}

cd_object cd_object_get_first_child(const cd_world *world, cd_object object) {
    const cd_node *node = cd_node_get_top(world, object);
    return handle_of(node ? node->first_child : NULL);
}

cd_object cd_object_get_last_child(const cd_world *world, cd_object object) {
    const cd_node *node = cd_node_get_top(world, object);
    return handle_of(node && node->first_child ? node->first_child->previous : NULL);
}

cd_object cd_object_get_next_sibling(const cd_world *world, cd_object object) {
    const cd_node *node = cd_node_get(world, object);
    return handle_of(node ? node->next : NULL);
}

cd_object cd_object_get_next(const cd_world *world, cd_object object, cd_object top) {
    const cd_node *node = cd_node_get_top(world, object), *limit = cd_node_get_top(world, top);
    return handle_of(node && limit ? cd_node_next(node, limit) : NULL);
}

cd_object cd_object_find(const cd_world *world, cd_object top, const char *name) {
    if (!name)
        return CD_NO_OBJECT;
    const cd_node *limit = cd_node_get_top(world, top), *node = limit ? limit->first_child : NULL;
    while (node && strcmp(cd_node_get_name(node), name) != 0)
        node = cd_node_next(node, limit);
    return handle_of(node);
}

/* Siblings may share a name, and a name may hold slashes, so this is a search: `at` is how much of the path the
 * ancestors of `node` have matched. */
cd_object cd_object_find_path(const cd_world *world, cd_object top, const char *path) {
    if (!path)
        return CD_NO_OBJECT;
    const cd_node *limit = cd_node_get_top(world, top), *node = limit ? limit->first_child : NULL;
    for (size_t at = 0; node;) {
        size_t length = strlen(cd_node_get_name(node));
        bool matches = strncmp(path + at, cd_node_get_name(node), length) == 0;
        if (matches && path[at + length] == 0)
            break;
        if (matches && path[at + length] == '/' && node->first_child) {
            at += length + 1;
            node = node->first_child;
            continue;
        }
        while (!node->next && node->parent != limit) {
            node = node->parent;
            at -= strlen(cd_node_get_name(node)) + 1;
        }
        node = node->next;
    }
    return handle_of(node);
}
