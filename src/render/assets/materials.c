/* The engine's table of material records. */
#include "render/assets/assets.h"

#include "base/error.h"

#include <string.h>

#define MOST_MATERIALS (UINT32_MAX >> CD_FLAG_BITS)

/* A record has no padding, and its unused words are zero. */
static bool is_same(const void *a, const void *b) {
    return memcmp(a, b, sizeof(cd_material_record)) == 0;
}

static uint32_t take_index(cd_gpu_assets *assets, cd_error *error) {
    if (assets->vacant_materials.count > 0)
        return assets->vacant_materials.items[--assets->vacant_materials.count];
    size_t count = assets->materials.count;
    if (count >= MOST_MATERIALS)
        cd_error_set(error, CD_ERROR_LIMIT, "an engine can show at most %u different materials", MOST_MATERIALS);
    else if (cd_array_reserve(&assets->vacant_materials, count + 1) && cd_array_resize(&assets->materials, count + 1))
        return (uint32_t)count;
    else
        cd_error_memory(error);
    return CD_NONE;
}

uint32_t cd_gpu_material_acquire(cd_gpu_assets *assets, const cd_material_record *record, cd_error *error) {
    uint64_t hash = cd_hash_bytes(CD_HASH_START, record, sizeof *record);
    uint32_t index = (uint32_t)cd_lookup_get(&assets->material_lookup, hash) - 1;
    if (index != CD_NONE && is_same(&assets->materials.items[index].record, record)) {
        assets->materials.items[index].references++;
        return index;
    }
    index = take_index(assets, error);
    if (index == CD_NONE)
        return CD_NONE;
    assets->materials.items[index] = (cd_gpu_material){1, hash, *record};
    if ((cd_lookup_set(&assets->material_lookup, hash, index + 1) || cd_fail_memory(error)) &&
        cd_table_write(assets->backend->gpu, &assets->material_table, index * sizeof *record, record, sizeof *record,
                       error))
        return index;
    cd_gpu_material_release(assets, index);
    return CD_NONE;
}

void cd_gpu_material_release(cd_gpu_assets *assets, uint32_t index) {
    if (index == CD_NONE || --assets->materials.items[index].references > 0)
        return;
    uint64_t hash = assets->materials.items[index].hash;
    if (cd_lookup_get(&assets->material_lookup, hash) == index + 1)
        cd_lookup_remove(&assets->material_lookup, hash);
    assets->vacant_materials.items[assets->vacant_materials.count++] = index;
}

/* A record keeps its old hash, under which it is no longer found. */
void cd_gpu_materials_replace_image(cd_gpu_assets *assets, cd_image old, cd_image image) {
    uint32_t index = cd_image_get_index(assets->backend->gpu, old);
    for (size_t i = 0; i < assets->materials.count; i++) {
        cd_gpu_material *material = &assets->materials.items[i];
        for (int map = 0; material->references > 0 && map < CD_MAP_COUNT; map++) {
            if (material->record.maps[map].size && material->record.maps[map].image == index) {
                cd_map_record_set_image(&material->record.maps[map], assets->backend->gpu, image);
                material->is_replaced = assets->has_replaced_materials = true;
            }
        }
    }
}

bool cd_gpu_materials_upload_replaced(cd_gpu_assets *assets, cd_error *error) {
    for (size_t i = 0; assets->has_replaced_materials && i < assets->materials.count; i++) {
        cd_gpu_material *material = &assets->materials.items[i];
        if (material->is_replaced && material->references > 0 &&
            !cd_table_write(assets->backend->gpu, &assets->material_table, i * sizeof material->record,
                            &material->record, sizeof material->record, error))
            return false;
        material->is_replaced = false;
    }
    assets->has_replaced_materials = false;
    return true;
}
