/* The BVHs of meshes, which the host builds and compute shaders walk. */
#include "render/assets/assets.h"

#include "asset/bvh.h"
#include "base/error.h"

#include <stdlib.h>

#define BATCH_TRIANGLES (1u << 22) /* are built side by side, which bounds the host's memory */

typedef struct batch {
    CD_ARRAY(cd_gpu_geometry *) geometries;
    CD_ARRAY(cd_bvh) trees;
    uint64_t triangles;
} batch;

void cd_gpu_bvh_inherit(cd_gpu_assets *assets, cd_gpu_geometry *geometry) {
    geometry->bvh = cd_gpu_assets_find(&assets->bvhs, geometry->source->topology_id);
    if (geometry->bvh)
        geometry->bvh->references++;
}

void cd_gpu_bvh_release(cd_gpu_assets *assets, cd_gpu_geometry *geometry) {
    if (geometry->bvh && --geometry->bvh->references == 0) {
        cd_lookup_remove(&assets->bvhs, geometry->source->topology_id);
        cd_ranges_give_back(&assets->bvh_ranges, geometry->bvh->range);
        free(geometry->bvh);
    }
    geometry->bvh = NULL;
}

static bool enlist(cd_gpu_assets *assets, cd_gpu_geometry *geometry, batch *all) {
    cd_gpu_bvh *made = malloc(sizeof *made);
    if (!made || !cd_lookup_set(&assets->bvhs, geometry->source->topology_id, (uintptr_t)made)) {
        free(made);
        return false;
    }
    *made = (cd_gpu_bvh){1, .geometry_id = geometry->id};
    geometry->bvh = made;
    all->triangles += geometry->source->triangle_count;
    return cd_array_push(&all->geometries, geometry) && cd_array_push(&all->trees, (cd_bvh){0}) &&
           cd_bvh_list_triangles(&all->trees.items[all->trees.count - 1], geometry->source);
}

/* The items shrink in place to the two words that name each triangle. */
static bool upload(cd_gpu_assets *assets, const cd_gpu_bvh *made, cd_bvh *tree, cd_error *error) {
    uint32_t *words = (uint32_t *)tree->items;
    for (size_t i = 0; i < tree->item_count; i++) {
        cd_bvh_item item = tree->items[i];
        words[2 * i] = item.id;
        words[2 * i + 1] = item.tag;
    }
    uint64_t offset = made->range.offset * sizeof *tree->nodes, size = made->node_count * sizeof *tree->nodes;
    return cd_table_write(assets->backend->gpu, &assets->bvh_table, offset, tree->nodes, size, error) &&
           cd_table_write(assets->backend->gpu, &assets->bvh_table, offset + size, words,
                          2 * sizeof *words * tree->item_count, error);
}

static bool build(cd_gpu_assets *assets, batch *all, cd_error *error) {
    if (!cd_bvh_build(all->trees.items, all->trees.count, assets->backend->jobs))
        return cd_fail_memory(error);
    for (size_t i = 0; i < all->trees.count; i++) {
        cd_gpu_bvh *made = all->geometries.items[i]->bvh;
        uint64_t bytes = 2 * sizeof(uint32_t) * all->trees.items[i].item_count;
        made->node_count = all->trees.items[i].node_count;
        made->range = cd_ranges_take(&assets->bvh_ranges, made->node_count + cd_divide_up(bytes, sizeof(cd_bvh_node)));
    }
    bool ok =
        cd_table_reserve(assets->backend->gpu, &assets->bvh_table, assets->bvh_ranges.end * sizeof(cd_bvh_node), error);
    for (size_t i = 0; ok && i < all->trees.count; i++)
        ok = upload(assets, all->geometries.items[i]->bvh, &all->trees.items[i], error);
    return ok;
}

bool cd_gpu_bvhs_build(cd_gpu_assets *assets, cd_gpu_geometry *const *geometries, size_t count, cd_error *error) {
    bool ok = true;
    for (size_t next = 0; ok && next < count;) {
        size_t first = next;
        batch all = {0};
        for (; ok && next < count && all.triangles < BATCH_TRIANGLES; next++) {
            if (!geometries[next]->bvh)
                cd_gpu_bvh_inherit(assets, geometries[next]);
            ok = geometries[next]->bvh || enlist(assets, geometries[next], &all) || cd_fail_memory(error);
        }
        ok = ok && build(assets, &all, error);
        for (size_t i = first; !ok && i < next; i++)
            cd_gpu_bvh_release(assets, geometries[i]);
        for (size_t i = 0; i < all.trees.count; i++)
            cd_bvh_free(&all.trees.items[i]);
        free(all.trees.items);
        free(all.geometries.items);
    }
    return ok;
}
