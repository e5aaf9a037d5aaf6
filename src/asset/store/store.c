/* Handles, reference counts and the journal of changes. */
#include "asset/store/records.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

cd_assets *cd_assets_create(cd_jobs *jobs, cd_logger logger, cd_error *error) {
    cd_assets *assets = calloc(1, sizeof *assets);
    if (!assets) {
        cd_error_memory(error);
        return NULL;
    }
    assets->jobs = jobs;
    assets->logger = logger;
    assets->records.item_size = sizeof(cd_record);
    cd_mutex_init(&assets->mutex);
    cd_condition_init(&assets->queued);
    cd_condition_init(&assets->settled);
    return assets;
}

static void free_record(cd_record *record) {
    if (record->request)
        atomic_store(&record->request->progress.cancelled, true);
    cd_shared_release(record->request);
    cd_shared_release(record->content);
    free(record->name);
}

void cd_assets_destroy(cd_assets *assets) {
    if (!assets)
        return;
    cd_mutex_lock(&assets->mutex);
    assets->stopping = true;
    for (size_t slot = 0; slot < assets->records.generations.count; slot++) {
        cd_record *record = cd_pool_get(&assets->records, cd_pool_handle(&assets->records, slot));
        if (record)
            free_record(record);
    }
    cd_pool_free(&assets->records);
    cd_condition_wake_all(&assets->queued);
    cd_condition_wake_all(&assets->settled);
    cd_mutex_unlock(&assets->mutex);
    for (uint32_t i = 0; i < assets->loader_count; i++)
        cd_thread_join(assets->loaders[i]);
    cd_condition_destroy(&assets->settled);
    cd_condition_destroy(&assets->queued);
    cd_mutex_destroy(&assets->mutex);
    free(assets->files.items);
    free(assets);
}

const cd_logger *cd_assets_get_logger(const cd_assets *assets) {
    return &assets->logger;
}

cd_jobs *cd_assets_get_jobs(const cd_assets *assets) {
    return assets->jobs;
}

const char *cd_asset_type_get_name(cd_type type) {
    static const char *const names[] = {"mesh", "texture", "material", "model", "environment"};
    return names[type - CD_TYPE_MESH];
}

static cd_record *find_as(cd_assets *assets, cd_asset asset, cd_type type, cd_error *error) {
    cd_record *record = cd_pool_get(&assets->records, asset);
    if (!record)
        cd_error_set(error, CD_ERROR_STALE_HANDLE, "the %s is released, or was never made",
                     cd_asset_type_get_name(type));
    else if (record->type != type)
        cd_error_set(error, CD_ERROR_ARGUMENT, "the %s \"%s\" stands where the type must be %s",
                     cd_asset_type_get_name(record->type), record->name, cd_asset_type_get_name(type));
    return record && record->type == type ? record : NULL;
}

/* The record that holds an asset's count. */
static cd_record *find_counted(cd_assets *assets, cd_asset asset) {
    cd_record *record = cd_pool_get(&assets->records, asset);
    return record && record->model ? cd_pool_get(&assets->records, record->model) : record;
}

/* A mesh uses materials, and a material uses textures. */
static uint32_t count_uses(cd_type type, const void *content) {
    if (content && type == CD_TYPE_MESH)
        return ((const cd_mesh_content *)content)->part_count;
    return content && type == CD_TYPE_MATERIAL ? CD_MAP_COUNT : 0;
}

static cd_asset get_use(cd_type type, const void *content, uint32_t index) {
    return type == CD_TYPE_MESH ? ((const cd_mesh_content *)content)->parts[index].material.id
                                : ((const cd_material_content *)content)->desc.maps[index].texture.id;
}

/* Uses within one model are not counted, or it would keep itself alive. */
static void release_uses(cd_assets *assets, const cd_record *record, const void *content) {
    for (uint32_t i = 0; i < count_uses(record->type, content); i++) {
        cd_record *used = cd_pool_get(&assets->records, get_use(record->type, content, i));
        if (used && !(record->model && used->model == record->model))
            cd_record_release(assets, used->handle);
    }
}

static bool retain_uses(cd_assets *assets, const cd_record *record, const void *content, cd_error *error) {
    cd_type used_type = record->type == CD_TYPE_MESH ? CD_TYPE_MATERIAL : CD_TYPE_TEXTURE;
    uint32_t count = count_uses(record->type, content);
    for (uint32_t i = 0; i < count; i++) {
        cd_asset used = get_use(record->type, content, i);
        if (used && !find_as(assets, used, used_type, error))
            return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        cd_record *counted = find_counted(assets, get_use(record->type, content, i));
        if (counted && counted->handle != record->model)
            counted->references++;
    }
    return true;
}

static void announce(cd_assets *assets, const cd_record *record) {
    assets->journal[atomic_load(&assets->revision) % CD_JOURNAL_LENGTH] = record->handle;
    atomic_fetch_add(&assets->revision, 1);
    cd_condition_wake_all(&assets->settled);
}

uint64_t cd_assets_read_journal(cd_assets *assets, uint64_t *revision, cd_asset changed[CD_JOURNAL_LENGTH]) {
    if (atomic_load(&assets->revision) == *revision)
        return 0;
    cd_mutex_lock(&assets->mutex);
    uint64_t count = atomic_load(&assets->revision) - *revision;
    for (uint64_t i = 0; i < count && count <= CD_JOURNAL_LENGTH; i++)
        changed[i] = assets->journal[(*revision + i) % CD_JOURNAL_LENGTH];
    *revision += count;
    cd_mutex_unlock(&assets->mutex);
    return count;
}

cd_record *cd_record_add(cd_assets *assets, cd_type type, const char *name, cd_error *error) {
    cd_asset handle;
    char *copy = strdup(name ? name : "");
    cd_record *record = copy ? cd_pool_add(&assets->records, &handle) : NULL;
    if (!record) {
        free(copy);
        cd_error_memory(error);
        return NULL;
    }
    *record = (cd_record){.handle = handle, .type = type, .state = CD_ASSET_LOADING, .references = 1, .name = copy};
    return record;
}

bool cd_record_set_content(cd_assets *assets, cd_record *record, const void *content, cd_error *error) {
    if (!content || !retain_uses(assets, record, content, error)) {
        cd_shared_release(content);
        return false;
    }
    const void *before = record->content;
    record->content = content;
    record->state = CD_ASSET_READY;
    if (before || record->request) /* no world can know of any other yet */
        announce(assets, record);
    release_uses(assets, record, before);
    cd_shared_release(before);
    return true;
}

void cd_record_fail(cd_assets *assets, cd_record *record, const cd_error *error) {
    record->state = CD_ASSET_FAILED;
    record->request->error = *error;
    atomic_store(&record->request->progress.cancelled, true);
    announce(assets, record);
}

static void forget_file(cd_assets *assets, cd_asset asset) {
    size_t kept = 0;
    for (size_t i = 0; i < assets->files.count; i++)
        if (assets->files.items[i] != asset)
            assets->files.items[kept++] = assets->files.items[i];
    assets->files.count = kept;
}

void cd_record_remove(cd_assets *assets, cd_record *record) {
    cd_record removed = *record;
    cd_pool_remove(&assets->records, removed.handle);
    release_uses(assets, &removed, removed.content);
    const cd_model_content *model = removed.type == CD_TYPE_MODEL ? removed.content : NULL;
    for (size_t i = 0; model && i < model->member_count; i++) {
        cd_record *member = cd_pool_get(&assets->records, model->members[i]);
        if (member)
            cd_record_remove(assets, member);
    }
    if (removed.request) {
        forget_file(assets, removed.handle);
        cd_record_release(assets, removed.request->model);
        cd_condition_wake_all(&assets->settled);
    }
    free_record(&removed);
}

void cd_record_release(cd_assets *assets, cd_asset asset) {
    cd_record *counted = find_counted(assets, asset);
    if (counted && --counted->references == 0)
        cd_record_remove(assets, counted);
}

cd_asset cd_asset_create(cd_assets *assets, cd_type type, const char *name, const void *content, cd_error *error) {
    if (!content)
        return 0;
    cd_mutex_lock(&assets->mutex);
    cd_record *record = cd_record_add(assets, type, name, error);
    cd_asset asset = 0;
    if (!record)
        cd_shared_release(content);
    else if (cd_record_set_content(assets, record, content, error))
        asset = record->handle;
    else
        cd_record_remove(assets, record);
    cd_mutex_unlock(&assets->mutex);
    return asset;
}

bool cd_asset_update(cd_assets *assets, cd_asset asset, cd_type type, const void *content, cd_error *error) {
    if (!content)
        return false;
    cd_mutex_lock(&assets->mutex);
    cd_record *record = find_as(assets, asset, type, error);
    bool ok = record && (record->state == CD_ASSET_READY ||
                         cd_fail(error, CD_ERROR_ARGUMENT, "%s cannot be updated until it has loaded", record->name));
    if (!ok)
        cd_shared_release(content);
    ok = ok && cd_record_set_content(assets, record, content, error);
    if (ok)
        record->edited = true;
    cd_mutex_unlock(&assets->mutex);
    return ok;
}

bool cd_asset_retain(cd_assets *assets, cd_asset asset) {
    cd_mutex_lock(&assets->mutex);
    cd_record *counted = find_counted(assets, asset);
    if (counted)
        counted->references++;
    cd_mutex_unlock(&assets->mutex);
    return counted != NULL;
}

bool cd_asset_retain_as(cd_assets *assets, cd_asset asset, cd_type type, cd_error *error) {
    cd_mutex_lock(&assets->mutex);
    cd_record *counted = find_as(assets, asset, type, error) ? find_counted(assets, asset) : NULL;
    if (counted)
        counted->references++;
    cd_mutex_unlock(&assets->mutex);
    return counted != NULL;
}

void cd_asset_release(cd_assets *assets, cd_asset asset) {
    if (!asset)
        return;
    cd_mutex_lock(&assets->mutex);
    cd_record_release(assets, asset);
    cd_mutex_unlock(&assets->mutex);
}

const void *cd_asset_get_content(cd_assets *assets, cd_asset asset, cd_type type) {
    cd_mutex_lock(&assets->mutex);
    const cd_record *record = cd_pool_get(&assets->records, asset);
    const void *content = record && record->type == type ? cd_shared_retain(record->content) : NULL;
    cd_mutex_unlock(&assets->mutex);
    return content;
}

cd_asset_state cd_asset_get_state(cd_assets *assets, cd_asset asset) {
    cd_mutex_lock(&assets->mutex);
    const cd_record *record = cd_pool_get(&assets->records, asset);
    cd_asset_state state = record ? record->state : CD_ASSET_GONE;
    cd_mutex_unlock(&assets->mutex);
    return state;
}

const char *cd_asset_get_name(cd_assets *assets, cd_asset asset) {
    cd_mutex_lock(&assets->mutex);
    const cd_record *record = cd_pool_get(&assets->records, asset);
    const char *name = record ? record->name : "";
    cd_mutex_unlock(&assets->mutex);
    return name;
}

bool cd_asset_get_origin(cd_assets *assets, cd_asset asset, cd_asset_origin *origin) {
    cd_mutex_lock(&assets->mutex);
    const cd_record *record = cd_pool_get(&assets->records, asset);
    if (record)
        *origin = (cd_asset_origin){record->type, .model = record->model, record->index, record->edited};
    if (record && record->request) {
        origin->location = record->request->location;
        origin->generated = record->request->generated;
        origin->choice = record->request->choice;
    }
    cd_mutex_unlock(&assets->mutex);
    return record != NULL;
}

size_t cd_assets_get_count(cd_assets *assets) {
    cd_mutex_lock(&assets->mutex);
    size_t count = assets->records.count;
    cd_mutex_unlock(&assets->mutex);
    return count;
}
