/* Finds the part of a mesh that one of Assimp's meshes has become. It numbered them in the order in which the model
 * now lists its parts. Where the names of the objects that show them disagree with that, the names decide. */
#include "base/error.h"
#include "base/os/path.h"
#include "base/reflect.h"
#include "base/text.h"
#include "world/scene_file/old_fbx.h"

#include <stdlib.h>
#include <string.h>

typedef struct old_mesh {
    uint32_t mesh, part; /* the mesh is CD_NONE where there is none */
    uint32_t named;      /* the mesh of the node that has its object's name, or CD_NONE */
} old_mesh;

typedef struct cd_old_meshes {
    const cd_model_data *data;
    uint32_t part_count, count; /* there is room beyond the model's parts, since it may have lost some */
    old_mesh items[];
} old_meshes;

bool cd_old_fbx_is_model(const cd_scene_reader *reader, cd_asset asset) {
    const cd_model_data *data =
        reader->version < CD_FIRST_OWN_FBX_VERSION && cd_asset_wait(reader->world->assets, asset, NULL)
            ? cd_old_fbx_get_data(reader, asset)
            : NULL;
    return data && data->from_fbx;
}

bool cd_old_fbx_is_mesh_file(const cd_scene_reader *reader, cd_type type, json_t *entry) {
    const char *path = json_string_value(json_object_get(entry, "path"));
    return reader->version < CD_FIRST_OWN_FBX_VERSION && type == CD_TYPE_MESH && path &&
           cd_text_is_word(cd_path_get_extension(path), ".fbx");
}

/* Notes the mesh that an object's name suggests. One object that agrees with the order settles it. */
static void note_name(const cd_scene_reader *reader, old_meshes *meshes, json_t *model_key, json_t *object,
                      json_t *by_name) {
    const char *name = json_string_value(json_object_get(object, "name"));
    json_t *named = name ? json_object_get(by_name, name) : NULL, *components = json_object_get(object, "components");
    for (size_t i = 0; named && i < json_array_size(components); i++) {
        const char *key;
        if (json_unpack(json_array_get(components, i), "{s:{s:{s:s}}}", "fields", "mesh", "asset", &key) != 0)
            continue;
        json_t *entry = json_object_get(reader->assets, key);
        uint64_t index = (uint64_t)json_integer_value(json_object_get(entry, "index"));
        old_mesh *old = index < meshes->count && json_equal(json_object_get(entry, "model"), model_key)
                            ? &meshes->items[index]
                            : NULL;
        if (old && (old->named == CD_NONE || old->mesh == json_integer_value(named)))
            old->named = (uint32_t)json_integer_value(named);
    }
}

/* A single disagreement is an object that was given another mesh. More mean that the order has changed. */
static bool follow_names(const cd_scene_reader *reader, old_meshes *meshes, json_t *model_key) {
    const cd_model_data *data = meshes->data;
    json_t *by_name = json_object();
    bool ok = by_name != NULL;
    for (size_t i = data->nodes.count; ok && i-- > 0;)
        ok = data->nodes.items[i].mesh == CD_NONE ||
             json_object_set_new_nocheck(by_name, data->nodes.items[i].name, json_integer(data->nodes.items[i].mesh)) ==
                 0;
    for (size_t i = 0; ok && i < json_array_size(reader->object_entries); i++)
        note_name(reader, meshes, model_key, json_array_get(reader->object_entries, i), by_name);
    json_decref(by_name);
    size_t disagreements = 0;
    for (old_mesh *old = meshes->items; old < meshes->items + meshes->count; old++)
        disagreements += old->named != CD_NONE && old->named != old->mesh;
    for (old_mesh *old = meshes->items; disagreements > 1 && old < meshes->items + meshes->count; old++) {
        if (old->named == CD_NONE)
            continue;
        uint32_t part = old > meshes->items && old[-1].named == old->named ? old[-1].part + 1 : 0;
        *old = (old_mesh){old->named, CD_MIN(part, data->meshes.items[old->named].primitive_count - 1), old->named};
    }
    return ok;
}

/* NULL where memory runs out. */
static old_meshes *list_meshes(cd_scene_reader *reader, cd_asset model) {
    const cd_model_data *data = cd_old_fbx_get_data(reader, model);
    size_t count = json_object_size(reader->assets);
    for (size_t i = 0; i < data->meshes.count; i++)
        count += data->meshes.items[i].primitive_count;
    old_meshes *meshes = cd_arena_allocate(&reader->arena, 1, sizeof *meshes + count * sizeof(old_mesh));
    if (!meshes)
        return NULL;
    *meshes = (old_meshes){data, 0, (uint32_t)count};
    memset(meshes->items, 0xff, count * sizeof(old_mesh));
    for (uint32_t i = 0; i < data->meshes.count; i++)
        for (uint32_t part = 0; part < data->meshes.items[i].primitive_count; part++)
            meshes->items[meshes->part_count++] = (old_mesh){i, part, CD_NONE};
    return meshes;
}

static cd_asset take_mesh(cd_scene_reader *reader, json_t *entry, cd_asset model, old_mesh old, cd_error *error) {
    cd_asset mesh = cd_model_get_mesh(reader->world->assets, (cd_model){model}, old.mesh).id;
    if (!cd_lookup_set(&reader->old_parts, (uintptr_t)entry, old.part + 1))
        return cd_fail_memory(error);
    return cd_asset_retain(reader->world->assets, mesh) ? mesh : 0;
}

/* A mesh that the scene has changed holds all of its content, with Assimp's joints, so it leaves the model. */
cd_asset cd_old_fbx_read_mesh(cd_scene_reader *reader, json_t *entry, cd_asset model, cd_error *error) {
    cd_assets *assets = reader->world->assets;
    if (json_object_size(entry) > 3)
        return cd_asset_create(assets, CD_TYPE_MESH, NULL, cd_scene_read_content(reader, CD_TYPE_MESH, entry, error),
                               error);
    if (!cd_lookup_get(&reader->old_mesh_places, model)) {
        old_meshes *listed = list_meshes(reader, model);
        if (!listed || !follow_names(reader, listed, json_object_get(entry, "model")) ||
            !cd_array_push(&reader->old_meshes, listed) ||
            !cd_lookup_set(&reader->old_mesh_places, model, reader->old_meshes.count))
            return cd_fail_memory(error);
    }
    const old_meshes *meshes = reader->old_meshes.items[cd_lookup_get(&reader->old_mesh_places, model) - 1];
    json_int_t index = json_integer_value(json_object_get(entry, "index"));
    if (index >= meshes->count || meshes->items[index].mesh == CD_NONE)
        return cd_fail(error, CD_ERROR_FORMAT, "index: %s has no mesh %lld", cd_asset_get_name(assets, model),
                       (long long)index);
    return take_mesh(reader, entry, model, meshes->items[index], error);
}

static const char *get_name(const void *list, uint32_t index) {
    const old_meshes *meshes = list;
    return meshes->data->meshes.items[meshes->items[index].mesh].name;
}

cd_asset cd_old_fbx_read_mesh_file(cd_scene_reader *reader, json_t *entry, cd_error *error) {
    cd_assets *assets = reader->world->assets;
    const char *stated = json_string_value(json_object_get(entry, "mesh")), *choice = stated ? stated : "0";
    char *path = cd_path_beside(json_string_value(json_object_get(entry, "path")), reader->location);
    cd_asset model = path ? cd_model_load(assets, path, NULL, error).id : cd_fail_memory(error), mesh = 0;
    if (model && cd_asset_wait(assets, model, error)) {
        const old_meshes *meshes = list_meshes(reader, model);
        uint32_t index = meshes ? cd_pick(choice, meshes->part_count, get_name, meshes) : CD_NONE;
        if (index != CD_NONE)
            mesh = take_mesh(reader, entry, model, meshes->items[index], error);
        else if (meshes || cd_fail_memory(error))
            cd_error_set(error, CD_ERROR_ARGUMENT, "%s: has no mesh \"%s\"", path, choice);
    }
    cd_asset_release(assets, model);
    free(path);
    return mesh;
}
