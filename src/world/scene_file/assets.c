/* A scene file's table of assets. An entry names a file, or a member of a model, or holds the content itself. */
#include "base/error.h"
#include "base/os/path.h"
#include "world/scene_file/old_fbx.h"

#include <stdlib.h>
#include <string.h>

/* Keys are made of names, not of places in a list, so that a new asset renames no other. Takes over `name`. */
static json_t *claim_key(cd_scene_writer *writer, json_t *name) {
    json_t *key = json_incref(name);
    while (key && json_object_get(writer->assets, json_string_value(key))) {
        json_int_t tried = json_integer_value(json_object_get(writer->name_counts, json_string_value(name))) + 1;
        json_decref(key);
        key = json_object_set_new(writer->name_counts, json_string_value(name), json_integer(tried)) == 0
                  ? json_sprintf("%s %lld", json_string_value(name), (long long)tried + 1)
                  : NULL;
    }
    json_decref(name);
    return key;
}

static const char *get_choice_key(cd_type type) {
    return type == CD_TYPE_MODEL ? "scene" : type == CD_TYPE_MESH ? "mesh" : NULL;
}

static bool write_file(cd_scene_writer *writer, const cd_asset_origin *origin, json_t *entry, cd_error *error) {
    if (origin->generated)
        return cd_json_put(entry, "generated", json_string(origin->location), error);
    char *path = cd_path_make_relative(origin->location, writer->location);
    bool ok = cd_json_put(entry, "path", path ? cd_json_make_text(path, error) : NULL, error);
    free(path);
    return ok && (!origin->choice ||
                  cd_json_put(entry, get_choice_key(origin->type), cd_json_make_text(origin->choice, error), error));
}

/* An edited member of a model shows even if no component names it, so all edited members are saved with their model. */
static bool write_edited_members(cd_scene_writer *writer, const cd_model_content *model, cd_error *error) {
    for (size_t i = 0; model && i < model->member_count; i++) {
        cd_asset_origin origin;
        if (!cd_asset_get_origin(writer->world->assets, model->members[i], &origin) || !origin.edited)
            continue;
        json_t *key = cd_scene_write_asset(writer, model->members[i], error);
        if (!key)
            return false;
        json_decref(key);
    }
    return true;
}

static bool write_entry(cd_scene_writer *writer, cd_asset asset, const cd_asset_origin *origin, json_t *entry,
                        cd_error *error) {
    cd_assets *assets = writer->world->assets;
    bool from_file = origin->location && !origin->edited, embedded = origin->edited || !(from_file || origin->model);
    bool ok = cd_json_put(entry, "type", json_string(cd_asset_type_get_name(origin->type)), error);
    if (from_file)
        ok = ok && write_file(writer, origin, entry, error);
    else if (origin->model)
        ok = ok && cd_json_put(entry, "model", cd_scene_write_asset(writer, origin->model, error), error) &&
             cd_json_put(entry, "index", json_integer(origin->index), error);
    else
        ok = ok && cd_json_put(entry, "name", cd_json_make_text(cd_asset_get_name(assets, asset), error), error);
    const void *content = cd_asset_get_content(assets, asset, origin->type);
    if (origin->type == CD_TYPE_MODEL)
        ok = ok && (!content || cd_scene_write_names(((const cd_model_content *)content)->data, entry, error)) &&
             write_edited_members(writer, content, error);
    else if (embedded)
        ok = ok && cd_scene_write_content(writer, origin->type, content, entry, error);
    cd_shared_release(content);
    return ok;
}

static json_t *find_key(const cd_scene_writer *writer, cd_asset asset) {
    uint64_t place = cd_lookup_get(&writer->keys, asset);
    return place ? json_incref(json_array_get(writer->key_list, place - 1)) : NULL;
}

static json_t *suggest_key(cd_scene_writer *writer, cd_asset asset, const cd_asset_origin *origin, cd_error *error) {
    const char *name = cd_asset_get_name(writer->world->assets, asset), *type = cd_asset_type_get_name(origin->type);
    if (!origin->model)
        return cd_json_make_text(name[0] ? name : type, error);
    json_t *model = cd_scene_write_asset(writer, origin->model, error);
    json_t *key = model ? json_sprintf("%s/%s %u", json_string_value(model), type, origin->index) : NULL;
    json_decref(model);
    return key;
}

json_t *cd_scene_write_asset(cd_scene_writer *writer, cd_asset asset, cd_error *error) {
    cd_asset_origin origin;
    if (cd_lookup_get(&writer->keys, asset))
        return find_key(writer, asset);
    if (!cd_asset_get_origin(writer->world->assets, asset, &origin)) {
        cd_error_set(error, CD_ERROR_STALE_HANDLE, "an asset was released while it was being saved");
        return NULL;
    }
    json_t *name = suggest_key(writer, asset, &origin, error);
    if (!name || cd_lookup_get(&writer->keys, asset)) { /* its model may have brought it in */
        json_decref(name);
        return find_key(writer, asset);
    }
    json_t *key = claim_key(writer, name), *entry = json_object();
    bool ok = cd_json_put(writer->assets, json_string_value(key), entry, error) &&
              ((json_array_append(writer->key_list, key) == 0 &&
                cd_lookup_set(&writer->keys, asset, json_array_size(writer->key_list))) ||
               cd_fail_memory(error)) &&
              write_entry(writer, asset, &origin, entry, error);
    if (ok)
        return key;
    cd_error_prefix(error, "asset \"%s\"", key ? json_string_value(key) : "");
    json_decref(key);
    return NULL;
}

bool cd_scene_get_asset_type(const cd_scene_reader *reader, const char *key, cd_type *type, cd_error *error) {
    json_t *entry = json_object_get(reader->assets, key);
    const char *name = json_string_value(json_object_get(entry, "type"));
    if (!entry)
        return cd_fail(error, CD_ERROR_FORMAT, "there is no asset \"%s\"", key);
    for (int each = CD_TYPE_MESH; name && each <= CD_TYPE_FONT; each++) {
        *type = each;
        if (strcmp(name, cd_asset_type_get_name(*type)) == 0)
            return true;
    }
    return cd_fail(error, CD_ERROR_FORMAT,
                   "asset \"%s\": type: it must be mesh, texture, material, model, environment or font", key);
}

static bool names_file(json_t *entry) {
    return json_object_get(entry, "path") || json_object_get(entry, "generated");
}

static cd_asset load_as(cd_assets *assets, cd_type type, const char *path, const char *choice, cd_error *error) {
    switch (type) {
    case CD_TYPE_MODEL:
        return cd_model_load(assets, path, choice, error).id;
    case CD_TYPE_MESH:
        return cd_mesh_load(assets, path, choice, error).id;
    case CD_TYPE_TEXTURE:
        return cd_texture_load(assets, path, error).id;
    case CD_TYPE_ENVIRONMENT:
        return cd_environment_load(assets, path, error).id;
    case CD_TYPE_FONT:
        return cd_font_load(assets, path, error).id;
    default:
        return cd_fail(error, CD_ERROR_FORMAT, "path: a material has no file of its own");
    }
}

static cd_asset read_file(cd_scene_reader *reader, cd_type type, json_t *entry, cd_error *error) {
    bool generated = type == CD_TYPE_ENVIRONMENT && json_object_get(entry, "generated");
    const char *const keys[] = {"type", generated ? "generated" : "path", get_choice_key(type),
                                type == CD_TYPE_MODEL ? "names" : NULL, NULL};
    if (!cd_scene_read_fields(reader, (cd_fields){0}, keys, entry, NULL, error))
        return 0;
    json_t *choice = keys[2] ? json_object_get(entry, keys[2]) : NULL;
    const char *text = json_string_value(json_object_get(entry, keys[1]));
    if (!text || (choice && !json_is_string(choice)))
        return cd_fail(error, CD_ERROR_FORMAT, "%s: it must be text", keys[text ? 2 : 1]);
    if (generated && !cd_environment_is_generated(text))
        return cd_fail(error, CD_ERROR_FORMAT, "generated: it must be " CD_GENERATED_ENVIRONMENTS);
    if (cd_old_fbx_is_mesh_file(reader, type, entry))
        return cd_old_fbx_read_mesh_file(reader, entry, error);
    char *path = generated ? cd_copy_text(text) : cd_path_beside(text, reader->location);
    cd_asset asset =
        path ? load_as(reader->world->assets, type, path, json_string_value(choice), error) : cd_fail_memory(error);
    free(path);
    return asset;
}

static cd_asset read_member(cd_scene_reader *reader, cd_type type, json_t *entry, cd_error *error) {
    cd_assets *assets = reader->world->assets;
    const char *key;
    json_int_t index;
    if (json_unpack(entry, "{s:s,s:I}", "model", &key, "index", &index) != 0 || index < 0 || index >= CD_NONE)
        return cd_fail(error, CD_ERROR_FORMAT, "it needs a model's key and an index");
    cd_model model = {cd_scene_read_asset(reader, key, CD_TYPE_MODEL, error)};
    if (!model.id || !cd_asset_wait(assets, model.id, error))
        return 0;
    if (type == CD_TYPE_MESH && cd_old_fbx_is_model(reader, model.id))
        return cd_old_fbx_read_mesh(reader, entry, model.id, error);
    uint32_t now = cd_scene_renumber_member(reader, entry, type, (uint32_t)index);
    if (now == CD_NONE)
        return 0;
    cd_asset member = type == CD_TYPE_MESH       ? cd_model_get_mesh(assets, model, now).id
                      : type == CD_TYPE_MATERIAL ? cd_model_get_material(assets, model, now).id
                      : type == CD_TYPE_TEXTURE  ? cd_model_get_texture(assets, model, now).id
                                                 : 0;
    if (!cd_asset_retain(assets, member))
        return cd_fail(error, CD_ERROR_FORMAT, "index: %s has no %s %lld", cd_asset_get_name(assets, model.id),
                       cd_asset_type_get_name(type), (long long)index);
    return member;
}

static cd_asset read_entry(cd_scene_reader *reader, cd_type type, json_t *entry, cd_error *error) {
    if (names_file(entry))
        return read_file(reader, type, entry, error);
    if (type != CD_TYPE_MODEL && json_object_get(entry, "model"))
        return read_member(reader, type, entry, error);
    const char *name = json_string_value(json_object_get(entry, "name"));
    return cd_asset_create(reader->world->assets, type, name, cd_scene_read_content(reader, type, entry, error), error);
}

/* A mesh names materials, a material textures, and any of them a model, which names nothing. As the type is checked
 * first, entries cannot form a ring. */
cd_asset cd_scene_read_asset(cd_scene_reader *reader, const char *key, cd_type type, cd_error *error) {
    cd_type own;
    if (!cd_scene_get_asset_type(reader, key, &own, error))
        return 0;
    if (own != type)
        return cd_fail(error, CD_ERROR_FORMAT, "the type of \"%s\" is %s, and not %s", key, cd_asset_type_get_name(own),
                       cd_asset_type_get_name(type));
    json_t *entry = json_object_get(reader->assets, key);
    cd_asset asset = cd_lookup_get(&reader->loaded, (uintptr_t)entry);
    if (asset)
        return asset;
    asset = read_entry(reader, type, entry, error);
    if (asset && (cd_lookup_set(&reader->loaded, (uintptr_t)entry, asset) || cd_fail_memory(error)))
        return asset;
    cd_asset_release(reader->world->assets, asset);
    if (error->code != CD_OK)
        cd_error_prefix(error, "asset \"%s\"", key);
    return 0;
}

/* A member's entry has only its type, model and index, unless it is changed. */
static bool finish_entry(cd_scene_reader *reader, cd_asset asset, cd_type type, json_t *entry, cd_error *error) {
    if (!json_object_get(entry, "model") || json_object_size(entry) <= 3)
        return cd_asset_wait(reader->world->assets, asset, error);
    if (!cd_array_reserve(&reader->edits, reader->edits.count + 1))
        return cd_fail_memory(error);
    const void *content = cd_scene_read_content(reader, type, entry, error);
    return content && cd_array_push(&reader->edits, (cd_scene_edit){asset, type, content});
}

/* Every file is asked for before any is waited for, so that they load side by side. */
bool cd_scene_read_assets(cd_scene_reader *reader, cd_error *error) {
    const char *key;
    json_t *entry;
    cd_type type;
    json_object_foreach(reader->assets, key, entry) {
        if (!cd_scene_get_asset_type(reader, key, &type, error) ||
            (names_file(entry) && !cd_scene_read_asset(reader, key, type, error)))
            return false;
    }
    json_object_foreach(reader->assets, key, entry) {
        cd_asset loaded = cd_lookup_get(&reader->loaded, (uintptr_t)entry);
        if (loaded && !cd_old_fbx_is_model(reader, loaded) && !cd_scene_read_names(reader, entry, loaded, error)) {
            cd_error_prefix(error, "asset \"%s\"", key);
            return false;
        }
    }
    json_object_foreach(reader->assets, key, entry) {
        cd_asset asset =
            cd_scene_get_asset_type(reader, key, &type, error) ? cd_scene_read_asset(reader, key, type, error) : 0;
        if (!asset && error->code != CD_OK)
            return false;
        if (asset && !finish_entry(reader, asset, type, entry, error)) {
            cd_error_prefix(error, "asset \"%s\"", key);
            return false;
        }
    }
    return true;
}
