/* Reads files into assets, on the loading threads or on a thread that waits for one. */
#include "asset/store/entries.h"
#include "base/error.h"
#include "base/os/path.h"
#include "base/reflect.h"

#include <stdlib.h>
#include <string.h>

static void finish_model(void *data) {
    cd_shared_release(((cd_model_content *)data)->data);
}

static const void *read_model(cd_assets *assets, cd_request *request, cd_error *error) {
    cd_read_options options = {assets->jobs, &request->progress, request->choice, assets->folders, request->sources};
    cd_model_data *data = cd_model_data_read(request->path, &options, error);
    if (!data)
        return NULL;
    for (size_t i = 0; i < data->warnings.count; i++)
        cd_log(&assets->logger, CD_LOG_WARNING, "%s", data->warnings.items[i]);
    size_t count = data->images.count + data->materials.count + data->meshes.count;
    cd_model_content *model = cd_shared_create(sizeof *model + count * sizeof(cd_asset), finish_model);
    if (!model) {
        cd_shared_release(data);
        cd_error_memory(error);
        return NULL;
    }
    model->data = data;
    model->member_count = count;
    model->textures = model->members;
    model->materials = model->textures + data->images.count;
    model->meshes = model->materials + data->materials.count;
    return model;
}

static const char *get_mesh_name(const void *data, uint32_t index) {
    return ((const cd_model_data *)data)->meshes.items[index].name;
}

static const void *read_mesh(cd_assets *assets, const cd_request *request, cd_error *error) {
    if (!cd_asset_wait(assets, request->model, error))
        return NULL;
    const cd_model_content *model = cd_asset_get_content(assets, request->model, CD_TYPE_MODEL);
    const char *choice = request->choice ? request->choice : "0";
    uint32_t index = model ? cd_pick(choice, (uint32_t)model->data->meshes.count, get_mesh_name, model->data) : CD_NONE;
    const void *mesh = index == CD_NONE ? NULL : cd_asset_get_content(assets, model->meshes[index], CD_TYPE_MESH);
    if (!mesh)
        cd_error_set(error, CD_ERROR_ARGUMENT, "%s: has no mesh \"%s\"", request->path, choice);
    cd_shared_release(model);
    return mesh;
}

static const void *read_content(cd_assets *assets, cd_request *request, cd_error *error) {
    switch (request->type) {
    case CD_TYPE_MODEL:
        return read_model(assets, request, error);
    case CD_TYPE_MESH:
        return read_mesh(assets, request, error);
    case CD_TYPE_TEXTURE:
        return cd_pixels_read(request->path, request->sources, error);
    case CD_TYPE_FONT:
        return cd_font_read(request->path, request->sources, error);
    default:
        return cd_environment_read(request->path, request->sources, assets->jobs, error);
    }
}

/* From here down to `work`, each function holds the mutex. */

static bool add_member(cd_assets *assets, cd_entry member, const void *content, cd_asset *handle, cd_error *error) {
    cd_entry *entry = content ? cd_entry_add(assets, member.type, member.name, error) : NULL;
    if (!entry) {
        cd_shared_release(content);
        return false;
    }
    *handle = entry->handle;
    entry->model = member.model;
    entry->index = member.index;
    return cd_entry_set_content(assets, entry, content, error);
}

static const void *make_material(const cd_model_content *model, const cd_model_material *material, cd_error *error) {
    cd_material_desc desc = material->desc;
    for (int map = 0; map < CD_MAP_COUNT; map++)
        desc.maps[map].texture.id = material->images[map] == CD_NONE ? 0 : model->textures[material->images[map]];
    return cd_material_content_create(&desc, error);
}

static const void *make_mesh(const cd_model_content *model, const cd_model_mesh *mesh, cd_error *error) {
    cd_mesh_content *content = cd_mesh_content_create(mesh->primitive_count, error);
    for (uint32_t i = 0; content && i < mesh->primitive_count; i++) {
        const cd_model_primitive *primitive = &mesh->primitives[i];
        content->parts[content->part_count++] =
            (cd_built_part){cd_shared_retain(primitive->geometry), {model->materials[primitive->material]}};
    }
    return content;
}

static bool add_members(cd_assets *assets, cd_asset owner, const cd_model_content *model, cd_error *error) {
    const cd_model_data *data = model->data;
    bool ok = true;
    for (uint32_t i = 0; ok && i < data->images.count; i++) {
        cd_entry member = {
            .type = CD_TYPE_TEXTURE, .model = owner, .index = i, .name = (char *)data->image_names.items[i]};
        if (data->images.items[i])
            ok = add_member(assets, member, cd_shared_retain(data->images.items[i]), &model->textures[i], error);
    }
    for (uint32_t i = 0; ok && i < data->materials.count; i++) {
        const cd_model_material *material = &data->materials.items[i];
        cd_entry member = {.type = CD_TYPE_MATERIAL, .model = owner, .index = i, .name = (char *)material->name};
        ok = add_member(assets, member, make_material(model, material, error), &model->materials[i], error);
    }
    for (uint32_t i = 0; ok && i < data->meshes.count; i++) {
        const cd_model_mesh *mesh = &data->meshes.items[i];
        cd_entry member = {.type = CD_TYPE_MESH, .model = owner, .index = i, .name = (char *)mesh->name};
        ok = add_member(assets, member, make_mesh(model, mesh, error), &model->meshes[i], error);
    }
    for (size_t i = 0; !ok && i < model->member_count; i++)
        if (model->members[i])
            cd_entry_remove(assets, cd_pool_get(&assets->entries, model->members[i]));
    return ok;
}

/* Lets go of the mutex while it reads, so the asset may be released or cancelled by the time it is done. */
static void load(cd_assets *assets, cd_entry *entry) {
    cd_asset asset = entry->handle;
    cd_request *request = cd_shared_retain(entry->request);
    cd_error error = {0};
    request->begun = true;
    cd_mutex_unlock(&assets->mutex);
    const void *content = read_content(assets, request, &error);
    cd_mutex_lock(&assets->mutex);
    entry = cd_pool_get(&assets->entries, asset);
    if (entry && entry->state == CD_ASSET_LOADING) {
        bool ok = content && (entry->type != CD_TYPE_MODEL || add_members(assets, asset, content, &error));
        if (!ok || !cd_entry_set_content(assets, entry, cd_shared_retain(content), &error))
            cd_entry_fail(assets, entry, &error);
    }
    cd_shared_release(content);
    cd_shared_release(request);
}

static cd_entry *take_queued(cd_assets *assets) {
    while (assets->queue_start < assets->queue.count) {
        cd_entry *entry = cd_pool_get(&assets->entries, assets->queue.items[assets->queue_start++]);
        if (entry && entry->state == CD_ASSET_LOADING && !entry->request->begun)
            return entry;
    }
    assets->queue_start = assets->queue.count = 0;
    return NULL;
}

static void *work(void *user) {
    cd_assets *assets = user;
    cd_mutex_lock(&assets->mutex);
    while (!assets->stopping) {
        cd_entry *entry = take_queued(assets);
        if (entry)
            load(assets, entry);
        else
            cd_condition_wait(&assets->queued, &assets->mutex);
    }
    cd_mutex_unlock(&assets->mutex);
    return NULL;
}

static void finish_request(void *data) {
    cd_request *request = data;
    free(request->path);
    free(request->location);
    free(request->choice);
    cd_shared_release(request->sources);
}

static uint64_t hash_request(const cd_request *request) {
    const uint64_t words[] = {request->type, request->model};
    uint64_t hash = cd_hash_bytes(CD_HASH_START, words, sizeof words);
    hash = cd_hash_bytes(hash, request->location, strlen(request->location) + 1);
    return request->choice ? cd_hash_bytes(hash, request->choice, strlen(request->choice) + 1) : hash;
}

static cd_request *make_request(cd_assets *assets, cd_type type, const char *path, const char *choice, cd_asset model,
                                cd_error *error) {
    cd_asset_origin origin;
    cd_request *request = cd_shared_create(sizeof *request, finish_request);
    if (request) {
        request->type = type;
        request->generated = type == CD_TYPE_ENVIRONMENT && cd_environment_is_generated(path);
        request->path = cd_copy_text(path);
        request->location = request->generated ? cd_copy_text(path) : cd_path_resolve(path);
        request->choice = choice ? cd_copy_text(choice) : NULL;
        request->model = model;
        request->sources =
            cd_asset_get_origin(assets, model, &origin) ? cd_shared_retain(origin.sources) : cd_sources_create();
        if (request->path && request->location && !choice == !request->choice && request->sources) {
            request->key = hash_request(request);
            return request;
        }
    }
    cd_shared_release(request);
    cd_error_memory(error);
    return NULL;
}

/* This and the next two hold the mutex. */
static cd_entry *find_file(cd_assets *assets, const cd_request *wanted) {
    cd_entry *entry = cd_pool_get(&assets->entries, cd_lookup_get(&assets->files, wanted->key));
    const cd_request *had = entry && entry->state != CD_ASSET_FAILED ? entry->request : NULL;
    bool same = had && had->type == wanted->type && had->model == wanted->model &&
                strcmp(had->location, wanted->location) == 0 &&
                (had->choice && wanted->choice ? !strcmp(had->choice, wanted->choice) : had->choice == wanted->choice);
    return same ? entry : NULL;
}

/* Lets go of the mutex while it looks at the files. A mesh is as current as its model, which has just been asked for.
 */
static cd_entry *find_current(cd_assets *assets, const cd_request *wanted) {
    cd_entry *entry = find_file(assets, wanted);
    while (entry && !wanted->model) {
        cd_asset checked = entry->handle;
        cd_sources *sources = cd_shared_retain(entry->request->sources);
        cd_mutex_unlock(&assets->mutex);
        bool current = cd_sources_are_current(sources);
        cd_shared_release(sources);
        cd_mutex_lock(&assets->mutex);
        entry = find_file(assets, wanted);
        if (entry && entry->handle == checked)
            return current ? entry : NULL;
    }
    return entry;
}

static cd_entry *enqueue(cd_assets *assets, cd_request *request, cd_error *error) {
    for (; assets->loader_count < CD_LOADER_THREADS; assets->loader_count++)
        if (!cd_thread_start(&assets->loaders[assets->loader_count], work, assets, error))
            return NULL;
    cd_entry *entry = cd_entry_add(assets, request->type, cd_path_get_name(request->path), error);
    if (!entry)
        return NULL;
    if (!cd_array_push(&assets->queue, entry->handle) || !cd_lookup_set(&assets->files, request->key, entry->handle)) {
        cd_entry_remove(assets, entry);
        cd_error_memory(error);
        return NULL;
    }
    entry->request = cd_shared_retain(request);
    cd_condition_wake_all(&assets->queued);
    return entry;
}

/* Takes over the reference to `model`. */
static cd_asset begin_load(cd_assets *assets, cd_type type, const char *path, const char *choice, cd_asset model,
                           cd_error *error) {
    if (!assets || !path)
        return cd_fail(error, CD_ERROR_ARGUMENT, "a %s to load needs %s", cd_asset_type_get_name(type),
                       assets ? "a path" : "an engine's assets");
    cd_request *request = make_request(assets, type, path, choice, model, error);
    cd_mutex_lock(&assets->mutex);
    cd_entry *entry = request ? find_current(assets, request) : NULL;
    if (entry) {
        entry->references++;
    } else if (request) {
        entry = enqueue(assets, request, error);
        model = entry ? 0 : model;
    }
    cd_asset asset = entry ? entry->handle : 0;
    cd_entry_release(assets, model);
    cd_mutex_unlock(&assets->mutex);
    cd_shared_release(request);
    return asset;
}

bool cd_assets_allow_folder(cd_assets *assets, const char *path, cd_error *error) {
    if (!cd_given(error, assets) || !cd_given(error, path))
        return false;
    if (!path || !cd_path_is_folder(path))
        return cd_fail(error, CD_ERROR_FILE, "%s: is not a folder", path ? path : "");
    cd_allowed_folder *folder = malloc(sizeof *folder);
    if (!folder || !(folder->location = cd_path_follow(path))) {
        free(folder);
        return cd_fail_memory(error);
    }
    cd_mutex_lock(&assets->mutex);
    folder->next = assets->folders;
    assets->folders = folder;
    cd_mutex_unlock(&assets->mutex);
    return true;
}

cd_model cd_model_load(cd_assets *assets, const char *path, const char *scene, cd_error *error) {
    return (cd_model){begin_load(assets, CD_TYPE_MODEL, path, scene, 0, error)};
}

cd_mesh cd_mesh_load(cd_assets *assets, const char *path, const char *mesh, cd_error *error) {
    cd_model model = cd_model_load(assets, path, NULL, error);
    return (cd_mesh){model.id ? begin_load(assets, CD_TYPE_MESH, path, mesh, model.id, error) : 0};
}

cd_texture cd_texture_load(cd_assets *assets, const char *path, cd_error *error) {
    return (cd_texture){begin_load(assets, CD_TYPE_TEXTURE, path, NULL, 0, error)};
}

cd_environment cd_environment_load(cd_assets *assets, const char *path, cd_error *error) {
    return (cd_environment){begin_load(assets, CD_TYPE_ENVIRONMENT, path, NULL, 0, error)};
}

cd_font cd_font_load(cd_assets *assets, const char *path, cd_error *error) {
    return (cd_font){begin_load(assets, CD_TYPE_FONT, path, NULL, 0, error)};
}

bool cd_asset_wait(cd_assets *assets, cd_asset asset, cd_error *error) {
    if (!cd_given(error, assets))
        return false;
    cd_mutex_lock(&assets->mutex);
    cd_entry *entry;
    while ((entry = cd_pool_get(&assets->entries, asset)) && entry->state == CD_ASSET_LOADING) {
        if (entry->request->begun)
            cd_condition_wait(&assets->settled, &assets->mutex);
        else
            load(assets, entry);
    }
    bool ready = entry && entry->state == CD_ASSET_READY;
    if (!entry)
        cd_error_set(error, CD_ERROR_STALE_HANDLE, "the asset is released, or was never made by this engine");
    else if (!ready && error)
        *error = entry->request->error;
    cd_mutex_unlock(&assets->mutex);
    return ready;
}

void cd_asset_cancel(cd_assets *assets, cd_asset asset) {
    if (!assets)
        return;
    cd_mutex_lock(&assets->mutex);
    cd_entry *entry = cd_pool_get(&assets->entries, asset);
    if (entry && entry->state == CD_ASSET_LOADING) {
        cd_error error;
        cd_error_set(&error, CD_ERROR_CANCELLED, "%s: the load was cancelled", entry->request->path);
        cd_entry_fail(assets, entry, &error);
    }
    cd_mutex_unlock(&assets->mutex);
}

float cd_asset_get_progress(cd_assets *assets, cd_asset asset) {
    if (!assets)
        return 0;
    cd_mutex_lock(&assets->mutex);
    const cd_entry *entry = cd_pool_get(&assets->entries, asset);
    float progress = entry && entry->state == CD_ASSET_READY ? 1 : 0;
    if (entry && entry->state == CD_ASSET_LOADING) {
        const cd_entry *model = cd_pool_get(&assets->entries, entry->request->model);
        cd_progress *read = &(model ? model : entry)->request->progress;
        unsigned done = atomic_load(&read->done), total = atomic_load(&read->total);
        progress = (float)CD_MIN(done, total) / ((float)total + 1); /* the last step is becoming ready */
    }
    cd_mutex_unlock(&assets->mutex);
    return progress;
}
