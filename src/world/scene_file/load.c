/* Reads a scene file: the assets, then the objects, then the fields, which may name any of them. */
#include "asset/json_file.h"
#include "base/error.h"
#include "base/os/path.h"
#include "world/animation/animator.h"
#include "world/scene_file/old_fbx.h"

#include <candela/camera.h>

#include <stdlib.h>
#include <string.h>

#define PLACEMENT(name, member, type) CD_FIELD_NAMED(name, cd_scene_placement, member, type)
const cd_field cd_placement_fields[CD_PLACEMENT_FIELD_COUNT] = {
    PLACEMENT("parent", parent, CD_TYPE_UINT),           PLACEMENT("active", active, CD_TYPE_BOOL),
    PLACEMENT("position", local.position, CD_TYPE_VEC3), PLACEMENT("rotation", local.rotation, CD_TYPE_QUAT),
    PLACEMENT("scale", local.scale, CD_TYPE_VEC3),       PLACEMENT("matrix", matrix, CD_TYPE_MATRIX),
    PLACEMENT("layers", layers, CD_TYPE_UINT),           PLACEMENT("label", label, CD_TYPE_UINT),
};

const cd_field cd_clock_fields[CD_CLOCK_FIELD_COUNT] = {
    CD_FIELD(cd_clock, time, CD_TYPE_DOUBLE),
    CD_FIELD_NAMED("time_scale", cd_clock, scale, CD_TYPE_DOUBLE),
    CD_FIELD(cd_clock, fixed_step, CD_TYPE_DOUBLE),
};

typedef struct loading {
    cd_scene_reader reader;
    const char *path;
    CD_ARRAY(cd_object) tops;
    json_t *unknown_types; /* a set of names */
    cd_clock clock;
    cd_lookup members; /* has the handle of each object whose entry changes one of a prefab */
} loading;

static const cd_logger *get_logger(const loading *l) {
    return cd_assets_get_logger(l->reader.world->assets);
}

static bool check_header(loading *l, json_t *json, cd_error *error) {
    static const char *const keys[] = {"format", "version", "main_camera", "objects", "assets", NULL};
    const char *format = json_string_value(json_object_get(json, "format"));
    json_int_t version = json_integer_value(json_object_get(json, "version"));
    json_t *assets = json_object_get(json, "assets");
    if (!format || strcmp(format, CD_SCENE_FORMAT) != 0)
        return cd_fail(error, CD_ERROR_FORMAT, "it is not a scene file: its format must be \"%s\"", CD_SCENE_FORMAT);
    if (version < 1)
        return cd_fail(error, CD_ERROR_FORMAT, "version: it must be a whole number from 1");
    if (version > CD_SCENE_VERSION)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "it has version %lld, and this Candela reads up to version %d",
                       (long long)version, CD_SCENE_VERSION);
    if (!cd_scene_read_fields(&l->reader, (cd_fields)CD_FIELDS(cd_clock_fields), keys, json, &l->clock, error) ||
        !cd_clock_check(l->clock, error))
        return false;
    if (!json_is_array(json_object_get(json, "objects")))
        return cd_fail(error, CD_ERROR_FORMAT, "objects: it must be a list");
    return !assets || json_is_object(assets) || cd_fail(error, CD_ERROR_FORMAT, "assets: it must be a JSON object");
}

static const cd_field enabled_field = {"enabled", .size = sizeof(bool), .type = CD_TYPE_BOOL};

static bool note_entry(loading *l, json_t *json, const cd_component_record *record, cd_error *error) {
    return cd_lookup_set(&l->reader.entries, (uintptr_t)json, record->handle) || cd_fail_memory(error);
}

/* An entry with an index changes a component that the object has from its prefab. */
static bool find_component(loading *l, cd_node *node, const char *name, json_t *json, cd_error *error) {
    json_t *index = json_object_get(json, "index");
    if (!json_is_integer(index))
        return cd_fail(error, CD_ERROR_FORMAT, "index: it must be a whole number");
    cd_component_record *record = cd_scene_find_namesake(node, name, json_integer_value(index));
    if (!record) {
        cd_log(get_logger(l), CD_LOG_WARNING,
               "%s: the prefab's object \"%s\" no longer has the %s that the scene changes", l->path,
               cd_node_get_name(node), name);
        return true;
    }
    static const char *const keys[] = {"type", "fields", "index", "removed", NULL};
    bool enabled = record->enabled;
    if (!cd_scene_read_fields(&l->reader, (cd_fields){&enabled_field, 1}, keys, json, &enabled, error))
        return false;
    record->enabled = enabled;
    json_object_del(json, "enabled");
    if (record->class->type == &cd_unknown_component_type && json_object_get(json, "fields"))
        record = cd_scene_create_unknown(l->reader.world, node, "", error); /* the change is kept beside it */
    return record && note_entry(l, json, record, error);
}

static bool make_component(loading *l, cd_node *node, json_t *json, cd_error *error) {
    static const char *const keys[] = {"type", "fields", NULL};
    cd_world *world = l->reader.world;
    const char *name = json_string_value(json_object_get(json, "type"));
    if (name && json_object_get(json, "index"))
        return find_component(l, node, name, json, error);
    bool enabled = true;
    if (!cd_scene_read_fields(&l->reader, (cd_fields){&enabled_field, 1}, keys, json, &enabled, error))
        return false;
    if (!name)
        return cd_fail(error, CD_ERROR_FORMAT, "type: it must be text");
    const cd_component_type *type = cd_world_find_type(world, name);
    if (type == &cd_prefab_type)
        return cd_fail(error, CD_ERROR_FORMAT,
                       "an object names a prefab by its key \"prefab\", and not as a component");
    if (!type && !cd_json_put(l->unknown_types, name, json_null(), error))
        return false;
    cd_component_record *record =
        type ? cd_component_record_create(world, node, cd_class_require(world, type, error), NULL, error)
             : cd_scene_create_unknown(world, node, name, error);
    if (record)
        record->enabled = enabled;
    json_object_del(json, "enabled");
    return record && note_entry(l, json, record, error);
}

static cd_component_record *get_component(const loading *l, json_t *json) {
    return cd_component_record_get(l->reader.world, cd_lookup_get(&l->reader.entries, (uintptr_t)json));
}

static bool make_components(loading *l, cd_node *node, json_t *components, cd_error *error) {
    if (components && !json_is_array(components))
        return cd_fail(error, CD_ERROR_FORMAT, "components: it must be a list");
    for (size_t i = 0; i < json_array_size(components); i++) {
        if (!make_component(l, node, json_array_get(components, i), error)) {
            cd_error_prefix(error, "component %zu", i);
            return false;
        }
    }
    for (size_t i = 0; i < json_array_size(components); i++) {
        cd_component_record *record = get_component(l, json_array_get(components, i));
        if (record && json_is_true(json_object_get(json_array_get(components, i), "removed")))
            cd_component_record_remove(l->reader.world, record);
    }
    return true;
}

static cd_node *find_node(const loading *l, json_int_t id) {
    return cd_node_get(l->reader.world, (cd_object){cd_lookup_get(&l->reader.objects, (uint64_t)id)});
}

/* NULL where the instance has no such member. */
static cd_node *find_member(const cd_world *world, const cd_node *root, const char *key) {
    const cd_object *members;
    const cd_original *original = cd_node_get_original(world, root, &members);
    for (size_t i = 1; original && key && i < original->members.count; i++)
        if (strcmp(original->members.items[i].key, key) == 0)
            return cd_node_get(world, members[i]);
    return NULL;
}

static cd_node *make_instance(loading *l, json_t *json, cd_node *parent, cd_error *error) {
    const char *name = json_string_value(json_object_get(json, "prefab"));
    json_t *removed = json_object_get(json, "removed");
    if (!name || (removed && !json_is_array(removed))) {
        cd_error_set(error, CD_ERROR_FORMAT, "%s", name ? "removed: it must be a list" : "prefab: it must be text");
        return NULL;
    }
    char *path = cd_path_beside(name, l->reader.location);
    cd_node *root = path || cd_fail_memory(error) ? cd_prefab_build(l->reader.world, path, parent, error) : NULL;
    free(path);
    for (size_t i = 0; root && i < json_array_size(removed); i++) {
        cd_node *member = find_member(l->reader.world, root, json_string_value(json_array_get(removed, i)));
        if (member)
            cd_node_remove(l->reader.world, member);
    }
    return root;
}

/* A member that the prefab has lost becomes an ordinary object, so that what the scene has hung on it stays. */
static cd_node *take_member(loading *l, json_t *json, cd_error *error) {
    cd_world *world = l->reader.world;
    cd_node *root = find_node(l, json_integer_value(json_object_get(json, "instance")));
    const char *key = json_string_value(json_object_get(json, "member"));
    const cd_object *members;
    const cd_original *original = root ? cd_node_get_original(world, root, &members) : NULL;
    if (!original || !key) {
        cd_error_set(error, CD_ERROR_FORMAT, "a member needs the id of an instance before it, and its key as text");
        return NULL;
    }
    cd_node *member = find_member(world, root, key);
    if (!member)
        cd_log(get_logger(l), CD_LOG_WARNING, "%s: the prefab %s no longer has the object %s that the scene changes",
               l->path, original->location, key);
    return member ? member : cd_node_create(world, root, NULL, error);
}

static cd_node *make_node(loading *l, json_t *json, uint32_t parent_id, cd_error *error) {
    cd_world *world = l->reader.world;
    json_int_t id = json_integer_value(json_object_get(json, "id"));
    json_t *name = json_object_get(json, "name");
    bool is_member = json_object_get(json, "instance") || json_object_get(json, "member");
    cd_node *parent = parent_id ? find_node(l, parent_id) : &world->root, *node = NULL;
    if (id < 1 || id > UINT32_MAX || find_node(l, id))
        cd_error_set(error, CD_ERROR_FORMAT, "id: it must be a whole number from 1 that no other object has");
    else if (name && !json_is_string(name))
        cd_error_set(error, CD_ERROR_FORMAT, "name: it must be text");
    else if (!parent)
        cd_error_set(error, CD_ERROR_FORMAT, "parent: there is no object %u before it", parent_id);
    else if (is_member)
        node = take_member(l, json, error);
    else if (cd_array_reserve(&l->tops, l->tops.count + 1) || cd_fail_memory(error))
        node = json_object_get(json, "prefab") ? make_instance(l, json, parent, error)
                                               : cd_node_create(world, parent, NULL, error);
    if (!node)
        return NULL;
    node->file_id = (uint32_t)id;
    if (!parent_id && !is_member)
        l->tops.items[l->tops.count++].id = node->handle;
    bool ok = (!name || cd_object_set_name(world, (cd_object){node->handle}, json_string_value(name), error)) &&
              (cd_lookup_set(&l->reader.objects, (uint64_t)id, node->handle) || cd_fail_memory(error));
    if (ok && (is_member || json_object_get(json, "prefab")))
        ok = cd_lookup_set(&l->members, node->handle, 1) || cd_fail_memory(error);
    return ok ? node : NULL;
}

static bool read_placement(loading *l, json_t *json, cd_scene_placement *placement, cd_error *error) {
    static const char *const keys[] = {"id",       "name",   "components",    "prefab", "removed",
                                       "instance", "member", "sibling_index", NULL};
    return cd_scene_read_fields(&l->reader, (cd_fields)CD_FIELDS(cd_placement_fields), keys, json, placement, error);
}

/* What the entry leaves out stays as the node has it. */
static bool place_node(loading *l, json_t *json, cd_node *node, cd_error *error) {
    cd_world *world = l->reader.world;
    cd_scene_placement placement = {0, node->active, node->local, .layers = node->layers, .label = node->label};
    json_t *index = json_object_get(json, "sibling_index");
    bool moves =
        json_object_get(json, "position") || json_object_get(json, "rotation") || json_object_get(json, "scale");
    if (!read_placement(l, json, &placement, error) ||
        !(json_object_get(json, "matrix") ? cd_node_set_matrix(world, node, &placement.matrix, error)
                                          : !moves || cd_node_set_transform(world, node, &placement.local, error)))
        return false;
    bool switches = node->active != placement.active;
    node->active = placement.active;
    for (cd_node *each = node; switches && each; each = cd_node_next(each, node))
        cd_node_init_active(each, each->active);
    cd_node_set_layers(world, node, placement.layers);
    node->label = placement.label;
    return !index ||
           cd_object_set_sibling_index(world, (cd_object){node->handle}, (uint32_t)json_integer_value(index), error);
}

static bool make_object(loading *l, json_t *json, cd_error *error) {
    cd_scene_placement given = {0};
    cd_node *node = read_placement(l, json, &given, error) ? make_node(l, json, given.parent, error) : NULL;
    return node && place_node(l, json, node, error) &&
           make_components(l, node, json_object_get(json, "components"), error);
}

static bool fill_component(loading *l, json_t *json, cd_component_record *record, cd_error *error) {
    json_t *values = json_object_get(json, "fields");
    bool is_kept = values || !json_object_get(json, "index");
    bool ok = record->class->type == &cd_unknown_component_type
                  ? !is_kept || cd_scene_read_unknown(&l->reader, json, record->data, error)
                  : !values || cd_scene_read_component(&l->reader, record->class, values, record->data, error);
    ok = ok && cd_scene_renumber_component(&l->reader, values, record, error);
    if (!ok)
        cd_error_prefix(error, "%s", json_string_value(json_object_get(json, "type")));
    cd_error mistyped;
    if (ok && !cd_check_animation_name(l->reader.world, record->node, record->class->role, record->data, &mistyped))
        cd_log(get_logger(l), CD_LOG_WARNING, "%s: %s: %s", l->path, record->class->whole.name, mistyped.message);
    return ok && cd_component_record_commit(l->reader.world, record, error);
}

static bool fill_object(loading *l, json_t *json, cd_error *error) {
    json_t *components = json_object_get(json, "components");
    for (size_t i = 0; i < json_array_size(components); i++) {
        cd_component_record *record = get_component(l, json_array_get(components, i));
        if (record && !fill_component(l, json_array_get(components, i), record, error))
            return false;
        cd_arena_reset(&l->reader.lists);
    }
    return true;
}

static bool for_each_object(loading *l, json_t *objects, bool (*step)(loading *l, json_t *json, cd_error *error),
                            cd_error *error) {
    for (size_t i = 0; i < json_array_size(objects); i++) {
        json_t *json = json_array_get(objects, i), *id = json_object_get(json, "id");
        if (step(l, json, error))
            continue;
        const char *name = json_string_value(json_object_get(json, "name"));
        if (json_is_integer(id))
            cd_error_prefix(error, "object %lld \"%s\"", (long long)json_integer_value(id), name ? name : "");
        else
            cd_error_prefix(error, "entry %zu of objects", i);
        return false;
    }
    return true;
}

/* One that a prefab has lost leaves the scene with none. */
static bool read_main_camera(loading *l, json_t *json, cd_object *object, cd_error *error) {
    cd_scene_reader *reader = &l->reader;
    bool ok = !json || cd_scene_read_handle(reader, CD_TYPE_OBJECT, json, &object->id, error);
    const cd_node *node = cd_node_get(reader->world, *object);
    if (node && !cd_node_get_camera(node) && cd_lookup_get(&l->members, node->handle)) {
        cd_log(get_logger(l), CD_LOG_WARNING, "%s: a prefab no longer has the scene's main camera", l->path);
        *object = CD_NO_OBJECT;
    } else if (node && !cd_node_get_camera(node)) {
        ok = cd_fail(error, CD_ERROR_FORMAT, "the object \"%s\" has no camera", cd_node_get_name(node));
    }
    if (!ok)
        cd_error_prefix(error, "main_camera");
    return ok;
}

static bool mend_old_fbx(cd_scene_reader *reader, cd_error *error) {
    size_t count = reader->version < CD_FIRST_OWN_FBX_VERSION ? json_array_size(reader->object_entries) : 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = cd_old_fbx_mend_animators(reader, json_array_get(reader->object_entries, i), error);
    for (size_t i = 0; ok && i < count; i++)
        ok = cd_old_fbx_mend_renderers(reader, json_array_get(reader->object_entries, i), error);
    return ok;
}

static bool build(loading *l, json_t *json, cd_error *error) {
    cd_scene_reader *reader = &l->reader;
    json_t *objects = json_object_get(json, "objects");
    reader->assets = json_object_get(json, "assets");
    reader->object_entries = objects;
    reader->version = json_integer_value(json_object_get(json, "version"));
    cd_object main_camera = CD_NO_OBJECT;
    bool is_first = !cd_scene_next_saved(&(cd_scene_writer){.top = &reader->world->root}, NULL);
    bool ok = check_header(l, json, error) && cd_scene_read_assets(reader, error) &&
              for_each_object(l, objects, make_object, error) && for_each_object(l, objects, fill_object, error) &&
              mend_old_fbx(reader, error) &&
              read_main_camera(l, json_object_get(json, "main_camera"), &main_camera, error);
    for (size_t i = 0; ok && i < reader->edits.count; i++) {
        cd_scene_edit edit = reader->edits.items[i];
        ok = cd_asset_update(reader->world->assets, edit.asset, edit.type, cd_shared_retain(edit.content), error);
    }
    /* A scene that is added to a world does not take the picture from that world's main camera. */
    if (ok && !cd_world_get_main_camera(reader->world).id)
        ok = cd_world_set_main_camera(reader->world, main_camera, error);
    if (ok && is_first) /* nor does it set back the time of a world that has objects */
        reader->world->clock = l->clock;
    for (void *at = json_object_iter(l->unknown_types); ok && at; at = json_object_iter_next(l->unknown_types, at))
        cd_log(get_logger(l), CD_LOG_WARNING,
               "%s: the component type \"%s\" is not registered; such components are kept, but do nothing", l->path,
               json_object_iter_key(at));
    return ok;
}

/* The scene would not open without the files that it names, so they count even where no component uses them. */
static bool note_files(const cd_scene_reader *reader, cd_sources *own) {
    cd_sources *all = reader->world->root.sources;
    bool ok = cd_sources_merge(all, own);
    for (size_t i = 0; ok && i < reader->loaded.capacity; i++) {
        cd_asset_origin origin;
        if (cd_asset_get_origin(reader->world->assets, reader->loaded.entries[i].value, &origin))
            ok = cd_sources_merge(all, origin.sources);
    }
    return ok;
}

static void end_reading(cd_scene_reader *reader) {
    for (size_t i = 0; i < reader->edits.count; i++)
        cd_shared_release(reader->edits.items[i].content);
    for (size_t i = 0; i < reader->loaded.capacity; i++)
        cd_asset_release(reader->world->assets, reader->loaded.entries[i].value);
    free(reader->edits.items);
    free(reader->loaded.entries);
    free(reader->objects.entries);
    free(reader->entries.entries);
    free(reader->warned.entries);
    free(reader->renumberings.items);
    free(reader->renumbered.entries);
    free(reader->old_meshes.items);
    free(reader->old_mesh_places.entries);
    free(reader->old_parts.entries);
    cd_asset_release(reader->world->assets, reader->blank);
    cd_arena_free(&reader->arena);
    cd_arena_free(&reader->lists);
}

bool cd_scene_file_load(cd_world *world, const char *path, cd_error *error) {
    cd_sources *sources = cd_sources_create();
    bool ready = (sources || cd_fail_memory(error)) && cd_node_require_parent(world, CD_NO_OBJECT, error);
    json_t *json = ready ? cd_json_read_file(path, sources, error) : NULL;
    if (!json) {
        cd_shared_release(sources);
        return false;
    }
    cd_error reason = {0};
    char *location = cd_path_resolve(path);
    loading l = {{world, location}, path, .unknown_types = json_object(), .clock = world->clock};
    bool ok = (location || cd_fail_memory(&reason)) && build(&l, json, &reason) &&
              (note_files(&l.reader, sources) || cd_fail_memory(&reason));
    cd_shared_release(sources);
    end_reading(&l.reader);
    for (size_t i = 0; i < l.tops.count; i++) {
        cd_node *top = cd_node_get(world, l.tops.items[i]); /* an earlier awake may have destroyed it */
        if (top)
            ok = cd_node_finish(world, top, ok, &reason).id != 0;
    }
    json_decref(l.unknown_types);
    json_decref(json);
    free(l.tops.items);
    free(l.members.entries);
    free(location);
    return ok || cd_fail(error, reason.code == CD_ERROR_ARGUMENT ? CD_ERROR_FORMAT : reason.code, "%s: %s", path,
                         reason.message);
}
