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

static cd_vec3 sum_corners(const cd_geometry *source, const uint32_t triangle[2]) {
    cd_vec3 sum = {0};
    for (int corner = 0; corner < 3; corner++) {
        cd_float3 at = source->vertices[triangle[0] + (triangle[1] >> 8 * corner & 255)].position;
        sum = cd_vec3_add(sum, (cd_vec3){at.x, at.y, at.z});
    }
    return sum;
}

/* The distance between neighbours in the tree over that between strangers. Near 1, the tree is of no use. */
static double measure_wear(const cd_gpu_bvh *bvh, const cd_geometry *source) {
    double near = 0, far = 0;
    for (size_t i = 0; i < CD_BVH_WITNESSES; i += 2) {
        cd_vec3 own = sum_corners(source, bvh->witnesses[i]);
        const uint32_t *stranger = bvh->witnesses[(i + CD_BVH_WITNESSES / 2) % CD_BVH_WITNESSES];
        near += cd_vec3_length(cd_vec3_subtract(own, sum_corners(source, bvh->witnesses[i + 1])));
        far += cd_vec3_length(cd_vec3_subtract(own, sum_corners(source, stranger)));
    }
    return far > 0 ? near / far : 0;
}

static void choose_witnesses(cd_gpu_bvh *made, const cd_bvh *tree, const cd_geometry *source) {
    for (uint64_t i = 0; i < CD_BVH_WITNESSES; i++) {
        uint64_t place = i / 2 * 2 * tree->item_count / CD_BVH_WITNESSES + i % 2 * 5;
        const cd_bvh_item *item = &tree->items[CD_MIN(place, tree->item_count - 1)];
        made->witnesses[i][0] = item->id;
        made->witnesses[i][1] = item->tag;
    }
    made->wear = measure_wear(made, source);
}

/* Vertices that have scattered get a new tree, since a refit of the old one would be slow to walk. */
void cd_gpu_bvh_inherit(cd_gpu_assets *assets, cd_gpu_geometry *geometry) {
    cd_gpu_bvh *found = cd_gpu_assets_find(&assets->bvhs, geometry->source->topology_id);
    if (found && found->node_count > 0 && measure_wear(found, geometry->source) > 2 * found->wear + 0.001)
        found = NULL;
    geometry->bvh = found;
    if (found)
        found->references++;
}

void cd_gpu_bvh_release(cd_gpu_assets *assets, cd_gpu_geometry *geometry) {
    if (geometry->bvh && --geometry->bvh->references == 0) {
        if (cd_gpu_assets_find(&assets->bvhs, geometry->source->topology_id) == geometry->bvh)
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
        choose_witnesses(made, &all->trees.items[i], all->geometries.items[i]->source);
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
