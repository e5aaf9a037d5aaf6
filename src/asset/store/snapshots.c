/* Contents never change, so a snapshot only holds references to them. */
#include "asset/store/entries.h"
#include "base/error.h"

#include <stdlib.h>

typedef struct version {
    cd_asset asset;
    const void *content;
    bool edited;
} version;

struct cd_snapshot {
    cd_assets *assets;
    CD_ARRAY(version) versions;
};

static bool keep(cd_snapshot *snapshot, cd_asset asset, bool with_uses) {
    const cd_entry *entry = cd_pool_get(&snapshot->assets->entries, asset);
    cd_entry *counted = cd_entry_find_counted(snapshot->assets, asset);
    if (!counted || entry->state != CD_ASSET_READY || counted->state != CD_ASSET_READY)
        return true;
    if (!cd_array_push(&snapshot->versions, (version){asset, entry->content, entry->edited}))
        return false;
    cd_shared_retain(entry->content);
    counted->references++;
    bool ok = true;
    for (uint32_t i = 0; ok && with_uses && i < cd_content_count_uses(entry->type, entry->content); i++)
        ok = keep(snapshot, cd_content_get_use(entry->type, entry->content, i), true);
    return ok;
}

cd_snapshot *cd_snapshot_take(cd_assets *assets, cd_asset asset, cd_error *error) {
    if (!cd_given(error, assets))
        return NULL;
    if (asset && cd_asset_get_state(assets, asset) == CD_ASSET_GONE) {
        cd_error_set(error, CD_ERROR_STALE_HANDLE, "the asset is released, or was never made by this engine");
        return NULL;
    }
    cd_snapshot *snapshot = calloc(1, sizeof *snapshot);
    bool ok = snapshot != NULL;
    if (ok) {
        snapshot->assets = assets;
        cd_mutex_lock(&assets->mutex);
        ok = keep(snapshot, asset, true);
        for (size_t slot = 0; ok && !asset && slot < assets->entries.generations.count; slot++)
            ok = keep(snapshot, cd_pool_handle(&assets->entries, slot), false);
        cd_mutex_unlock(&assets->mutex);
    }
    if (ok)
        return snapshot;
    cd_snapshot_destroy(snapshot);
    cd_error_memory(error);
    return NULL;
}

void cd_snapshot_restore(const cd_snapshot *snapshot) {
    if (!snapshot)
        return;
    cd_assets *assets = snapshot->assets;
    cd_mutex_lock(&assets->mutex);
    for (size_t i = 0; i < snapshot->versions.count; i++) {
        const version *kept = &snapshot->versions.items[i];
        cd_entry *entry = cd_pool_get(&assets->entries, kept->asset);
        if (entry && (entry->content == kept->content ||
                      cd_entry_set_content(assets, entry, cd_shared_retain(kept->content), NULL)))
            entry->edited = kept->edited;
    }
    cd_mutex_unlock(&assets->mutex);
}

void cd_snapshot_destroy(cd_snapshot *snapshot) {
    if (!snapshot)
        return;
    for (size_t i = 0; i < snapshot->versions.count; i++) {
        cd_shared_release(snapshot->versions.items[i].content);
        cd_asset_release(snapshot->assets, snapshot->versions.items[i].asset);
    }
    free(snapshot->versions.items);
    free(snapshot);
}
