#include "render/assets/assets.h"

#include <stdlib.h>

#define KEPT_ENVIRONMENTS 4

cd_gpu_assets cd_gpu_assets_empty(cd_backend *backend) {
    return (cd_gpu_assets){
        .backend = backend,
        .heap.label = "geometry",
        .heap_ranges.end = CD_HEAP_ALIGNMENT, /* so that index 0 is none */
        .ray_indices.label = "ray indices",
        .bvh_table.label = "BVHs",
        .material_table.label = "materials",
    };
}

void cd_gpu_assets_trim(cd_gpu_assets *assets) {
    cd_gpu *gpu = assets->backend->gpu;
    cd_gpu_environments_trim(assets, KEPT_ENVIRONMENTS);
    if (assets->budget.wanted != assets->budget.settled_at || assets->has_replaced_materials)
        cd_texture_budget_settle(assets, NULL); /* after a failure, the textures keep the mips that they have */
    if (assets->heap_ranges.end == CD_HEAP_ALIGNMENT)
        cd_table_free(gpu, &assets->heap);
    if (assets->ray_ranges.end == 0)
        cd_table_free(gpu, &assets->ray_indices);
    if (assets->bvh_ranges.end == 0)
        cd_table_free(gpu, &assets->bvh_table);
    if (assets->vacant_materials.count == assets->materials.count) {
        cd_table_free(gpu, &assets->material_table);
        assets->vacant_materials.count = assets->materials.count = 0;
    }
}

void cd_gpu_assets_free(cd_gpu_assets *assets) {
    cd_gpu *gpu = assets->backend->gpu;
    cd_gpu_environments_trim(assets, 0);
    cd_table_free(gpu, &assets->heap);
    cd_table_free(gpu, &assets->ray_indices);
    cd_table_free(gpu, &assets->material_table);
    cd_table_free(gpu, &assets->bvh_table);
    cd_image_destroy(gpu, assets->brdf);
    cd_image_destroy(gpu, assets->white);
    free(assets->heap_ranges.gaps.items);
    free(assets->ray_ranges.gaps.items);
    free(assets->bvh_ranges.gaps.items);
    free(assets->bvhs.entries);
    free(assets->geometries.entries);
    free(assets->textures.entries);
    free(assets->blases.entries);
    free(assets->materials.items);
    free(assets->vacant_materials.items);
    free(assets->material_lookup.entries);
    free(assets->environments.items);
}

void *cd_gpu_assets_find(const cd_lookup *lookup, uint64_t key) {
    return (void *)(uintptr_t)cd_lookup_get(lookup, key); // NOLINT(performance-no-int-to-ptr): the table holds words
}
