/* Handles, reference counts and the journal of changes. */
#include "asset/store/entries.h"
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
    assets->entries.item_size = sizeof(cd_entry);
    cd_mutex_init(&assets->mutex);
    cd_condition_init(&assets->queued);
    cd_condition_init(&assets->settled);
    return assets;
}

static void free_entry(cd_entry *entry) {
    if (entry->request)
        atomic_store(&entry->request->progress.cancelled, true);
    cd_shared_release(entry->request);
    cd_shared_release(entry->content);
    free(entry->name);
}

void cd_assets_destroy(cd_assets *assets) {
    if (!assets)
        return;
    cd_mutex_lock(&assets->mutex);
    assets->stopping = true;
    for (size_t slot = 0; slot < assets->entries.generations.count; slot++) {
        cd_entry *entry = cd_pool_get(&assets->entries, cd_pool_handle(&assets->entries, slot));
        if (entry)
            free_entry(entry);
    }
    cd_pool_free(&assets->entries);
    cd_condition_wake_all(&assets->queued);
    cd_condition_wake_all(&assets->settled);
    cd_mutex_unlock(&assets->mutex);
    for (uint32_t i = 0; i < assets->loader_count; i++)
        cd_thread_join(assets->loaders[i]);
    cd_condition_destroy(&assets->settled);
    cd_condition_destroy(&assets->queued);
    cd_mutex_destroy(&assets->mutex);
    for (cd_allowed_folder *folder = assets->folders, *next; folder; folder = next) {
        next = folder->next;
        free(folder->location);
        free(folder);
    }
    for (int i = 0; i < CD_DEFAULT_FONT_COUNT; i++)
        cd_shared_release(assets->default_fonts[i]);
    free(assets->files.entries);
    free(assets->queue.items);
    free(assets);
}

const cd_logger *cd_assets_get_logger(const cd_assets *assets) {
    return &assets->logger;
}

cd_jobs *cd_assets_get_jobs(const cd_assets *assets) {
    return assets->jobs;
}

const char *cd_asset_type_get_name(cd_type type) {
    static const char *const names[] = {"mesh", "texture", "material", "model", "environment", "font"};
    return names[type - CD_TYPE_MESH];
}

static cd_entry *find_as(cd_assets *assets, cd_asset asset, cd_type type, cd_error *error) {
    cd_entry *entry = cd_pool_get(&assets->entries, asset);
    if (!entry)
        cd_error_set(error, CD_ERROR_STALE_HANDLE, "the %s is released, or was never made by this engine",
                     cd_asset_type_get_name(type));
    else if (type == CD_TYPE_ENVIRONMENT && entry->type == CD_TYPE_TEXTURE && entry->content &&
             ((const cd_pixels *)entry->content)->is_target)
        cd_error_set(error, CD_ERROR_ARGUMENT, "the render target \"%s\" cannot be an environment", entry->name);
    else if (entry->type != type)
        cd_error_set(error, CD_ERROR_ARGUMENT, "the %s \"%s\" stands where the type must be %s",
                     cd_asset_type_get_name(entry->type), entry->name, cd_asset_type_get_name(type));
    return entry && entry->type == type ? entry : NULL;
}

cd_entry *cd_entry_find_counted(cd_assets *assets, cd_asset asset) {
    cd_entry *entry = cd_pool_get(&assets->entries, asset);
    return entry && entry->model ? cd_pool_get(&assets->entries, entry->model) : entry;
}

uint32_t cd_content_count_uses(cd_type type, const void *content) {
    if (content && type == CD_TYPE_MESH)
        return ((const cd_mesh_content *)content)->part_count;
    return content && type == CD_TYPE_MATERIAL ? CD_MAP_COUNT : 0;
}

cd_asset cd_content_get_use(cd_type type, const void *content, uint32_t index) {
    return type == CD_TYPE_MESH ? ((const cd_mesh_content *)content)->parts[index].material.id
                                : ((const cd_material_content *)content)->desc.maps[index].texture.id;
}

/* Uses within one model are not counted, or it would keep itself alive. */
static void release_uses(cd_assets *assets, const cd_entry *entry, const void *content) {
    for (uint32_t i = 0; i < cd_content_count_uses(entry->type, content); i++) {
        cd_entry *used = cd_pool_get(&assets->entries, cd_content_get_use(entry->type, content, i));
        if (used && !(entry->model && used->model == entry->model))
            cd_entry_release(assets, used->handle);
    }
}

static bool retain_uses(cd_assets *assets, const cd_entry *entry, const void *content, cd_error *error) {
    cd_type used_type = entry->type == CD_TYPE_MESH ? CD_TYPE_MATERIAL : CD_TYPE_TEXTURE;
    uint32_t count = cd_content_count_uses(entry->type, content);
    for (uint32_t i = 0; i < count; i++) {
        cd_asset used = cd_content_get_use(entry->type, content, i);
        if (used && !find_as(assets, used, used_type, error))
            return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        cd_entry *counted = cd_entry_find_counted(assets, cd_content_get_use(entry->type, content, i));
        if (counted && counted->handle != entry->model)
            counted->references++;
    }
    return true;
}

static void announce(cd_assets *assets, const cd_entry *entry) {
    assets->journal[atomic_load(&assets->revision) % CD_JOURNAL_LENGTH] = entry->handle;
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

cd_entry *cd_entry_add(cd_assets *assets, cd_type type, const char *name, cd_error *error) {
    cd_asset handle;
    char *copy = cd_copy_text(name ? name : "");
    cd_entry *entry = copy ? cd_pool_add(&assets->entries, &handle) : NULL;
    if (!entry) {
        free(copy);
        cd_error_memory(error);
        return NULL;
    }
    *entry = (cd_entry){.handle = handle, .type = type, .state = CD_ASSET_LOADING, .references = 1, .name = copy};
    return entry;
}

/* No other thread has seen the image yet. It goes without a label where memory runs out. */
static void label_image(cd_assets *assets, const cd_entry *entry, cd_pixels *image) {
    if (image->label)
        return;
    const cd_entry *model = cd_pool_get(&assets->entries, entry->model);
    char label[sizeof((cd_error){0}).message];
    if (model)
        snprintf(label, sizeof label, "%s: image %u \"%s\"", model->request->path, entry->index, entry->name);
    else if (entry->request)
        snprintf(label, sizeof label, "%s", entry->request->path);
    else
        snprintf(label, sizeof label, "%s \"%s\"", cd_asset_type_get_name(entry->type), entry->name);
    image->label = cd_copy_text(label);
}

bool cd_entry_set_content(cd_assets *assets, cd_entry *entry, const void *content, cd_error *error) {
    if (!content || !retain_uses(assets, entry, content, error)) {
        cd_shared_release(content);
        return false;
    }
    if (entry->type == CD_TYPE_TEXTURE || entry->type == CD_TYPE_ENVIRONMENT)
        label_image(assets, entry, (cd_pixels *)content);
    const void *before = entry->content;
    entry->content = content;
    entry->state = CD_ASSET_READY;
    if (before || entry->request) /* no world can know of any other yet */
        announce(assets, entry);
    release_uses(assets, entry, before);
    cd_shared_release(before);
    return true;
}

void cd_entry_fail(cd_assets *assets, cd_entry *entry, const cd_error *error) {
    entry->state = CD_ASSET_FAILED;
    entry->request->error = *error;
    atomic_store(&entry->request->progress.cancelled, true);
    announce(assets, entry);
}

void cd_entry_remove(cd_assets *assets, cd_entry *entry) {
    cd_entry removed = *entry;
    cd_pool_remove(&assets->entries, removed.handle);
    release_uses(assets, &removed, removed.content);
    const cd_model_content *model = removed.type == CD_TYPE_MODEL ? removed.content : NULL;
    for (size_t i = 0; model && i < model->member_count; i++) {
        cd_entry *member = cd_pool_get(&assets->entries, model->members[i]);
        if (member)
            cd_entry_remove(assets, member);
    }
    if (removed.request) {
        if (cd_lookup_get(&assets->files, removed.request->key) == removed.handle)
            cd_lookup_remove(&assets->files, removed.request->key);
        cd_entry_release(assets, removed.request->model);
        cd_condition_wake_all(&assets->settled);
    }
    free_entry(&removed);
}

void cd_entry_release(cd_assets *assets, cd_asset asset) {
    cd_entry *counted = cd_entry_find_counted(assets, asset);
    if (counted && --counted->references == 0)
        cd_entry_remove(assets, counted);
}

cd_asset cd_asset_create(cd_assets *assets, cd_type type, const char *name, const void *content, cd_error *error) {
    if (!content)
        return 0;
    cd_mutex_lock(&assets->mutex);
    cd_entry *entry = cd_entry_add(assets, type, name, error);
    cd_asset asset = 0;
    if (!entry)
        cd_shared_release(content);
    else if (cd_entry_set_content(assets, entry, content, error))
        asset = entry->handle;
    else
        cd_entry_remove(assets, entry);
    cd_mutex_unlock(&assets->mutex);
    return asset;
}

static cd_entry *find_loaded(cd_assets *assets, cd_asset asset, cd_type type, cd_error *error) {
    cd_entry *entry = find_as(assets, asset, type, error);
    if (!entry || entry->state == CD_ASSET_READY)
        return entry;
    cd_error_set(error, CD_ERROR_ARGUMENT, "%s cannot be updated until it has loaded", entry->name);
    return NULL;
}

bool cd_asset_update(cd_assets *assets, cd_asset asset, cd_type type, const void *content, cd_error *error) {
    if (!content)
        return false;
    cd_mutex_lock(&assets->mutex);
    cd_entry *entry = find_loaded(assets, asset, type, error);
    if (!entry)
        cd_shared_release(content);
    bool ok = entry && cd_entry_set_content(assets, entry, content, error);
    if (ok)
        entry->edited = true;
    cd_mutex_unlock(&assets->mutex);
    return ok;
}

bool cd_asset_edit(cd_assets *assets, cd_asset asset, cd_type type, cd_asset_editor *edit, const void *user,
                   cd_error *error) {
    const void *before = NULL, *content = NULL;
    bool ok = false;
    cd_mutex_lock(&assets->mutex);
    for (cd_entry *entry; (entry = find_loaded(assets, asset, type, error));) {
        if (entry->content == before) {
            ok = cd_entry_set_content(assets, entry, content, error);
            entry->edited |= ok;
            if (!content)
                cd_error_prefix(error, "%s \"%s\"", cd_asset_type_get_name(type), entry->name);
            content = NULL;
            break;
        }
        const void *outdated = before;
        before = cd_shared_retain(entry->content);
        cd_mutex_unlock(&assets->mutex);
        if (content && type == CD_TYPE_TEXTURE)
            cd_pixels_abandon_update((cd_pixels *)content);
        else
            cd_shared_release(content);
        cd_shared_release(outdated);
        content = edit(before, user, error);
        cd_mutex_lock(&assets->mutex);
    }
    cd_mutex_unlock(&assets->mutex);
    cd_shared_release(content);
    cd_shared_release(before);
    return ok;
}

bool cd_asset_retain(cd_assets *assets, cd_asset asset) {
    if (!assets)
        return false;
    cd_mutex_lock(&assets->mutex);
    cd_entry *counted = cd_entry_find_counted(assets, asset);
    if (counted)
        counted->references++;
    cd_mutex_unlock(&assets->mutex);
    return counted != NULL;
}

bool cd_asset_retain_as(cd_assets *assets, cd_asset asset, cd_type type, cd_error *error) {
    cd_mutex_lock(&assets->mutex);
    cd_entry *counted = find_as(assets, asset, type, error) ? cd_entry_find_counted(assets, asset) : NULL;
    if (counted)
        counted->references++;
    cd_mutex_unlock(&assets->mutex);
    return counted != NULL;
}

void cd_asset_release(cd_assets *assets, cd_asset asset) {
    if (!assets || !asset)
        return;
    cd_mutex_lock(&assets->mutex);
    cd_entry_release(assets, asset);
    cd_mutex_unlock(&assets->mutex);
}

const void *cd_asset_get_content(cd_assets *assets, cd_asset asset, cd_type type) {
    if (!assets)
        return NULL;
    cd_mutex_lock(&assets->mutex);
    const cd_entry *entry = cd_pool_get(&assets->entries, asset);
    const void *content = entry && entry->type == type ? cd_shared_retain(entry->content) : NULL;
    cd_mutex_unlock(&assets->mutex);
    return content;
}

cd_asset_state cd_asset_get_state(cd_assets *assets, cd_asset asset) {
    if (!assets)
        return CD_ASSET_GONE;
    cd_mutex_lock(&assets->mutex);
    const cd_entry *entry = cd_pool_get(&assets->entries, asset);
    cd_asset_state state = entry ? entry->state : CD_ASSET_GONE;
    cd_mutex_unlock(&assets->mutex);
    return state;
}

const char *cd_asset_get_name(cd_assets *assets, cd_asset asset) {
    if (!assets)
        return "";
    cd_mutex_lock(&assets->mutex);
    const cd_entry *entry = cd_pool_get(&assets->entries, asset);
    const char *name = entry ? entry->name : "";
    cd_mutex_unlock(&assets->mutex);
    return name;
}

bool cd_asset_get_origin(cd_assets *assets, cd_asset asset, cd_asset_origin *origin) {
    cd_mutex_lock(&assets->mutex);
    const cd_entry *entry = cd_pool_get(&assets->entries, asset);
    if (entry)
        *origin = (cd_asset_origin){entry->type, .model = entry->model, entry->index, entry->edited};
    if (entry && entry->request) {
        origin->location = entry->request->location;
        origin->generated = entry->request->generated;
        origin->choice = entry->request->choice;
        origin->sources = entry->request->sources;
    }
    cd_mutex_unlock(&assets->mutex);
    return entry != NULL;
}

cd_model cd_asset_get_model(cd_assets *assets, cd_asset asset) {
    cd_asset_origin origin;
    return (cd_model){assets && cd_asset_get_origin(assets, asset, &origin) ? origin.model : 0};
}

size_t cd_assets_get_count(cd_assets *assets) {
    if (!assets)
        return 0;
    cd_mutex_lock(&assets->mutex);
    size_t count = assets->entries.count;
    cd_mutex_unlock(&assets->mutex);
    return count;
}
