/* Reading a prefab's original, and making instances of it. */
#include "world/scene_file/prefabs.h"

#include "base/error.h"
#include "base/os/file.h"
#include "base/os/path.h"
#include "world/scene_file/scene_file.h"

#include <stdlib.h>
#include <string.h>

#define MOST_NESTED 32

typedef struct cd_prefab_chain {
    const struct cd_prefab_chain *outer;
    const char *location;
    uint32_t depth;
} cd_prefab_chain;

static void finish_original(void *data) {
    cd_original *original = data;
    if (original->world)
        cd_world_end(original->world);
    for (size_t i = 0; i < original->contents.capacity; i++) // NOLINTNEXTLINE(performance-no-int-to-ptr): addresses
        cd_shared_release((const void *)(uintptr_t)original->contents.entries[i].value);
    cd_arena_free(&original->keys);
    free(original->contents.entries);
    free(original->indices.entries);
    free(original->members.items);
    free(original->location);
}

void cd_prefabs_destroy(cd_prefabs *prefabs) {
    for (size_t i = 0; prefabs && i < prefabs->originals.count; i++)
        cd_shared_release(prefabs->originals.items[i]);
    free(prefabs ? prefabs->originals.items : NULL);
    free(prefabs);
}

static cd_component_record *find_mark(const cd_node *node) {
    cd_component_record *record = node->components;
    while (record && record->class->role != CD_ROLE_PREFAB)
        record = record->next;
    return record;
}

const cd_original *cd_node_get_original(const cd_world *world, const cd_node *root, const cd_object **members) {
    const cd_component_record *record = find_mark(root);
    const cd_prefab *mark = record ? record->data : NULL;
    if (!mark || !world->prefabs || mark->reading - 1 >= world->prefabs->originals.count)
        return NULL;
    const cd_original *original = world->prefabs->originals.items[mark->reading - 1];
    *members = mark->members.items;
    return mark->members.count == original->members.count && (*members)[0].id == root->handle && mark->path.count > 0 &&
                   strncmp(mark->path.items, original->location, mark->path.count) == 0
               ? original
               : NULL;
}

/* Calls `visit` on an asset and on all that it uses, until one gives false. */
static bool walk_asset(cd_original *original, cd_asset asset, bool (*visit)(cd_original *, cd_asset, const void *)) {
    cd_assets *assets = original->world->assets;
    cd_asset_origin origin;
    if (!cd_asset_get_origin(assets, asset, &origin))
        return true;
    const void *content = cd_asset_get_content(assets, asset, origin.type);
    const cd_mesh_content *mesh = origin.type == CD_TYPE_MESH ? content : NULL;
    const cd_material_content *material = origin.type == CD_TYPE_MATERIAL ? content : NULL;
    bool ok = !content || visit(original, asset, content);
    for (uint32_t i = 0; ok && mesh && i < mesh->part_count; i++)
        ok = walk_asset(original, mesh->parts[i].material.id, visit);
    for (int map = 0; ok && material && map < CD_MAP_COUNT; map++)
        ok = walk_asset(original, material->desc.maps[map].texture.id, visit);
    cd_shared_release(content);
    return ok;
}

static bool keep_content(cd_original *original, cd_asset asset, const void *content) {
    return cd_lookup_get(&original->contents, asset) ||
           (cd_lookup_set(&original->contents, asset, (uintptr_t)content) && cd_shared_retain(content));
}

static bool is_kept(cd_original *original, cd_asset asset, const void *content) {
    return cd_lookup_get(&original->contents, asset) == (uintptr_t)content;
}

bool cd_original_has_asset(const cd_original *original, cd_asset asset) {
    return walk_asset((cd_original *)original, asset, is_kept);
}

static bool restore_content(cd_original *original, cd_asset asset, const void *content) {
    cd_asset_origin origin; // NOLINTNEXTLINE(performance-no-int-to-ptr): the table holds addresses
    const void *kept = (const void *)(uintptr_t)cd_lookup_get(&original->contents, asset);
    if (kept && kept != content && cd_asset_get_origin(original->world->assets, asset, &origin))
        cd_asset_update(original->world->assets, asset, origin.type, cd_shared_retain(kept), NULL);
    return true;
}

void cd_original_restore_asset(const cd_original *original, cd_asset asset) {
    walk_asset((cd_original *)original, asset, restore_content);
}

static bool set_key(cd_original *original, cd_prefab_member *member, uint32_t id, const char *within) {
    size_t size = sizeof "4294967295/" + (within ? strlen(within) : 0);
    char *key = cd_arena_allocate(&original->keys, size, 1);
    if (key)
        snprintf(key, size, "%u%s%s", id, within ? "/" : "", within ? within : "");
    member->key = key;
    return key != NULL;
}

static bool list_members(cd_original *original, const cd_node *root) {
    bool ok = true;
    for (const cd_node *node = root; ok && node; node = cd_node_next(node, root)) {
        cd_prefab_member member = {node, (uint32_t)cd_lookup_get(&original->indices, node->parent->handle) - 1};
        ok = set_key(original, &member, node->file_id, NULL) && cd_array_push(&original->members, member) &&
             cd_lookup_set(&original->indices, node->handle, original->members.count);
        for (const cd_component_record *record = node->components; record; record = record->next) {
            cd_list held = cd_component_record_get_assets(record);
            for (uint32_t i = 0; ok && i < held.count; i++)
                ok = walk_asset(original, ((const cd_asset *)held.items)[i], keep_content);
        }
    }
    for (const cd_node *node = root; ok && node; node = cd_node_next(node, root)) {
        const cd_object *members;
        const cd_original *nested = cd_node_get_original(original->world, node, &members);
        for (size_t i = 1; ok && nested && i < nested->members.count; i++) {
            uint64_t place = cd_lookup_get(&original->indices, members[i].id);
            ok = !place ||
                 set_key(original, &original->members.items[place - 1], node->file_id, nested->members.items[i].key);
        }
    }
    return ok;
}

/* A file with one top object has that as its root. Any other gets one, which is named after the file. */
static const cd_node *find_root(cd_original *original, cd_error *error) {
    cd_world *world = original->world;
    if (world->root.first_child && !world->root.first_child->next)
        return world->root.first_child;
    const char *file = cd_path_get_name(original->location);
    char *name = cd_copy_text_prefix(file, strcspn(file, "."));
    cd_node *root = name || cd_fail_memory(error) ? cd_node_create(world, &world->root, name, error) : NULL;
    free(name);
    while (root && world->root.first_child != root)
        if (!cd_object_set_parent(world, (cd_object){world->root.first_child->handle}, (cd_object){root->handle},
                                  CD_KEEP_LOCAL, error))
            return NULL;
    return root;
}

/* 0 where it cannot be read. */
static uint64_t sum_file(const char *path) {
    cd_bytes bytes = {0};
    bool ok = cd_file_read(path, &bytes, NULL);
    uint64_t sum = ok ? cd_hash_bytes(CD_HASH_START, bytes.data, bytes.size) | 1 : 0;
    free(bytes.data);
    return sum;
}

bool cd_original_is_overwritten(const cd_original *original) {
    uint64_t now = sum_file(original->location);
    return now && now != original->checksum;
}

static bool read_original(const cd_world *owner, cd_original *original, const char *path, cd_error *error) {
    const cd_prefab_chain *outer = owner->prefabs->chain;
    cd_prefab_chain chain = {outer, original->location, outer ? outer->depth + 1 : 1};
    while (outer && strcmp(outer->location, chain.location) != 0)
        outer = outer->outer;
    if (outer || chain.depth > MOST_NESTED)
        return cd_fail(error, CD_ERROR_FORMAT, "%s: the prefab contains itself, or lies more than %d deep", path,
                       MOST_NESTED);
    cd_world *world = original->world = cd_world_begin(owner->assets);
    if (!world || !(world->prefabs = calloc(1, sizeof *world->prefabs)))
        return cd_fail_memory(error);
    world->root.active_in_hierarchy = false;
    bool ok = true;
    for (size_t i = 0; ok && i < owner->classes.count; i++)
        ok = cd_class_share(world, owner->classes.items[i], error);
    original->checksum = sum_file(original->location);
    world->prefabs->chain = &chain;
    const cd_node *root = ok && cd_scene_file_load(world, path, error) ? find_root(original, error) : NULL;
    world->prefabs->chain = NULL;
    original->class_count = owner->classes.count;
    return root && (list_members(original, root) || cd_fail_memory(error));
}

/* A type that it did not know may have been registered since. */
static bool is_current(const cd_world *owner, const cd_original *original) {
    for (size_t i = original->class_count; i < owner->classes.count; i++)
        if (owner->classes.items[i]->type != &cd_unknown_component_type &&
            cd_world_find_type(original->world, cd_unknown_component_type.name))
            return false;
    return cd_sources_are_current(original->world->root.sources);
}

uint32_t cd_world_share_original(cd_world *world, const cd_original *original, cd_error *error) {
    cd_prefabs *all = world->prefabs = world->prefabs ? world->prefabs : calloc(1, sizeof *all);
    for (size_t i = 0; all && i < all->originals.count; i++)
        if (all->originals.items[i] == original)
            return (uint32_t)i + 1;
    if (!all || !cd_sources_merge(world->root.sources, original->world->root.sources) ||
        !cd_array_push(&all->originals, (cd_original *)original))
        return cd_fail_memory(error);
    cd_shared_retain(original);
    return (uint32_t)all->originals.count;
}

const cd_original *cd_world_find_original(cd_world *world, const char *path, cd_error *error) {
    cd_prefabs *all = world->prefabs = world->prefabs ? world->prefabs : calloc(1, sizeof *all);
    cd_original *original = cd_shared_create(sizeof *original, finish_original);
    if (!all || !original || !(original->location = cd_path_resolve(path))) {
        cd_shared_release(original);
        cd_error_memory(error);
        return NULL;
    }
    const cd_original *known = NULL;
    for (size_t i = 0; i < all->originals.count; i++)
        known = strcmp(all->originals.items[i]->location, original->location) == 0 ? all->originals.items[i] : known;
    known = known && is_current(world, known) ? known : NULL;
    if (!known && read_original(world, original, path, error) && cd_world_share_original(world, original, error))
        known = original;
    cd_shared_release(original);
    return known;
}

bool cd_node_mark_instance(cd_world *world, cd_node *root, const cd_original *original, const cd_object *members,
                           cd_error *error) {
    cd_prefab mark = {{original->location, (uint32_t)strlen(original->location) + 1},
                      cd_world_share_original(world, original, error),
                      {members, (uint32_t)original->members.count}};
    cd_component_record *record = find_mark(root);
    if (!mark.reading || !record)
        return mark.reading &&
               cd_component_record_create(world, root, cd_class_require(world, &cd_prefab_type, error), &mark, error);
    cd_prefab before = *(cd_prefab *)record->data;
    *(cd_prefab *)record->data = mark;
    bool ok = cd_component_record_commit(world, record, error);
    if (!ok)
        *(cd_prefab *)record->data = before;
    return ok;
}

void cd_node_unmark_instance(cd_world *world, cd_node *node) {
    if (find_mark(node))
        cd_component_record_remove(world, find_mark(node));
}

static bool add_mark(cd_world *world, cd_node *root, const cd_original *original, const cd_copies *map,
                     cd_error *error) {
    cd_object *members = malloc(original->members.count * sizeof *members);
    for (size_t i = 0; members && i < original->members.count; i++)
        members[i].id = cd_lookup_get(&map->objects, original->members.items[i].node->handle);
    bool ok = members ? cd_node_mark_instance(world, root, original, members, error) : cd_fail_memory(error);
    free(members);
    return ok;
}

cd_node *cd_prefab_build(cd_world *world, const char *path, cd_node *parent, cd_error *error) {
    const cd_original *original = cd_world_find_original(world, path, error);
    const cd_node *source = original ? original->members.items[0].node : NULL;
    cd_node *root = source ? cd_node_create(world, parent, source->name, error) : NULL;
    cd_copies map = {0};
    if (root &&
        !(cd_node_copy_tree(world, source, true, root, &map, error) && add_mark(world, root, original, &map, error))) {
        cd_node_remove(world, root);
        root = NULL;
    }
    free(map.objects.entries);
    free(map.components.entries);
    return root;
}

cd_object cd_prefab_instantiate(cd_world *world, const char *path, cd_object parent, cd_error *error) {
    cd_node *under =
        cd_given(error, world) && cd_given(error, path) ? cd_node_require_parent(world, parent, error) : NULL;
    return cd_node_finish(world, under ? cd_prefab_build(world, path, under, error) : NULL, true, error);
}

static const cd_field fields[] = {
    CD_FIELD(cd_prefab, path, CD_TYPE_TEXT, .list = true, .help = "The path of the prefab's file"),
    CD_FIELD(cd_prefab, reading, CD_TYPE_UINT, .help = "Which of the world's readings of prefabs it was made from"),
    CD_FIELD(cd_prefab, members, CD_TYPE_OBJECT, .list = true, .help = "One object for each of the prefab's"),
};

const cd_component_type cd_prefab_type = {
    .name = "prefab",
    .size = sizeof(cd_prefab),
    .fields = CD_FIELDS(fields),
};

cd_prefab cd_prefab_defaults(void) {
    return (cd_prefab){0};
}
