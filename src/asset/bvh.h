/* Bounding volume hierarchies, split by the surface area heuristic over bins (Wald, 2007). */
#ifndef CD_ASSET_BVH_H
#define CD_ASSET_BVH_H

#include "asset/geometry.h"

#include <candela/jobs.h>

#include <stdatomic.h>

/* A box, and what the caller knows it by. */
typedef struct cd_bvh_item {
    float low[3];
    uint32_t id;
    float high[3];
    uint32_t tag;
} cd_bvh_item;

typedef struct cd_bvh {
    cd_bvh_item *items; /* the caller gives these three */
    uint32_t item_count, leaf_size;
    cd_bvh_node *nodes; /* the root comes first */
    atomic_uint node_count;
} cd_bvh;

/* An item for each triangle. Its id is its cluster's first vertex, and its tag its word in the cluster. */
bool cd_bvh_list_triangles(cd_bvh *tree, const cd_geometry *geometry);
/* Builds them side by side, and puts each one's items in the order of its leaves. Each needs an item, and leaves of 1
 * to 4. False where memory runs out. */
bool cd_bvh_build(cd_bvh *trees, size_t count, cd_jobs *jobs);
void cd_bvh_free(cd_bvh *tree);

#endif
