/* The BVHs that queries walk. A mesh has one over its clusters, and each cluster gets one over its triangles when a
 * query first reaches it, so the first cast into a large mesh builds very little. */
#ifndef CD_WORLD_COLLISION_TREES_H
#define CD_WORLD_COLLISION_TREES_H

#include "asset/bvh.h"
#include "base/vectors.h"

/* A box that moves along a line, from 0 to some limit in lengths of `direction`. A ray's box has no size. */
typedef struct cd_probe {
    double origin[3], inverse[3], padding[3];
} cd_probe;

static inline cd_probe cd_probe_make(cd_vec3 origin, cd_vec3 direction, cd_vec3 padding) {
    const double LEAST = 1e-200; /* in place of zero, whose inverse would give NaN */
    return (cd_probe){{origin.x, origin.y, origin.z},
                      {1 / (fabs(direction.x) > LEAST ? direction.x : LEAST),
                       1 / (fabs(direction.y) > LEAST ? direction.y : LEAST),
                       1 / (fabs(direction.z) > LEAST ? direction.z : LEAST)},
                      {padding.x, padding.y, padding.z}};
}

/* Where the probe enters a child's box, or INFINITY. */
static inline double cd_probe_enter(const cd_probe *probe, const cd_bvh_child *child, double limit) {
    const float center[] = {child->center.x, child->center.y, child->center.z};
    const float extent[] = {child->extent.x, child->extent.y, child->extent.z};
    double enters = 0;
    for (int i = 0; i < 3; i++) {
        double middle = (center[i] - probe->origin[i]) * probe->inverse[i];
        double half = (extent[i] + probe->padding[i]) * fabs(probe->inverse[i]);
        enters = CD_MAX(enters, middle - half);
        limit = CD_MIN(limit, middle + half);
    }
    return enters <= limit * (1 + 1e-12) ? enters : INFINITY;
}

/* A walk through a tree, nearer children first. */
typedef struct cd_walk {
    const cd_bvh_node *nodes;
    int count;
    uint32_t links[CD_BVH_DEPTH + 2];
    double entries[CD_BVH_DEPTH + 2];
} cd_walk;

static inline void cd_walk_begin(cd_walk *walk, const cd_bvh_node *nodes) {
    walk->nodes = nodes;
    walk->count = nodes != NULL;
    walk->links[0] = 0;
    walk->entries[0] = 0;
}

/* Gives the items of the next leaf that the probe enters within `limit`. False at the end. */
static inline bool cd_walk_next(cd_walk *walk, const cd_probe *probe, double limit, uint32_t *first, uint32_t *end) {
    while (walk->count > 0) {
        uint32_t link = walk->links[--walk->count];
        double entry = walk->entries[walk->count];
        while (entry <= limit && !(link & CD_BVH_LEAF)) {
            const cd_bvh_child *children = walk->nodes[link].children;
            double left = cd_probe_enter(probe, &children[0], limit),
                   right = cd_probe_enter(probe, &children[1], limit);
            int nearer = right < left;
            walk->links[walk->count] = children[!nearer].link;
            walk->entries[walk->count] = CD_MAX(left, right);
            walk->count += CD_MAX(left, right) <= limit;
            link = children[nearer].link;
            entry = CD_MIN(left, right);
        }
        if (entry <= limit) {
            *first = (link & ~CD_BVH_LEAF) >> 2;
            *end = *first + (link & 3) + 1;
            return true;
        }
    }
    return false;
}

typedef struct cd_cluster_tree {
    uint32_t stamp; /* the mesh tree's, when it was last fitted */
    uint32_t node_count;
    uint32_t *triangles; /* their words, in the order of the leaves */
    cd_bvh_node nodes[];
} cd_cluster_tree;

typedef struct cd_mesh_tree {
    uint32_t uses;
    const cd_geometry *geometry; /* with a reference */
    cd_vertex *posed;            /* in place of the geometry's vertices, or NULL */
    bool fitted;                 /* clear it whenever the vertices change */
    uint32_t stamp;
    cd_bvh top;
    cd_cluster_tree **clusters;
} cd_mesh_tree;

static inline const cd_vertex *cd_mesh_tree_get_vertices(const cd_mesh_tree *tree) {
    return tree->posed ? tree->posed : tree->geometry->vertices;
}

/* Those that make something are false or NULL where memory runs out. */

/* It has one use, and no nodes yet. */
cd_mesh_tree *cd_mesh_tree_create(const cd_geometry *geometry, bool posed);
void cd_mesh_tree_destroy(cd_mesh_tree *tree);
/* Makes it stand for a geometry of the same topology. */
void cd_mesh_tree_retarget(cd_mesh_tree *tree, const cd_geometry *geometry);
/* Builds or refits the tree over its clusters. */
bool cd_mesh_tree_fit(cd_mesh_tree *tree, cd_jobs *jobs);
/* Builds or refits one cluster's, where that is due. */
const cd_cluster_tree *cd_mesh_tree_fit_cluster(cd_mesh_tree *tree, uint32_t cluster);

/* An item whose floats hold all of a box. */
cd_bvh_item cd_bvh_item_around(cd_box box, uint32_t id);
/* Fits one child's box to the items of its leaf, or to the children of its node. */
void cd_bvh_fit_child(cd_bvh_node *nodes, const cd_bvh_item *items, cd_bvh_child *child);
void cd_bvh_refit(cd_bvh_node *nodes, uint32_t node_count, const cd_bvh_item *items);

#endif
