/* The BVHs that queries walk. A mesh has one over its clusters, and each cluster gets one over its triangles when a
 * query first reaches it, so the first cast into a large mesh builds very little. */
#ifndef CD_WORLD_COLLISION_TREES_H
#define CD_WORLD_COLLISION_TREES_H

#include "asset/bvh.h"
#include "base/os/compiler.h"
#include "base/vectors.h"

/* A box that moves along a line, from 0 to some limit in lengths of its direction. A ray's box has no size. */
typedef struct cd_probe_axis {
    double origin, inverse; /* of the direction */
    double pace, padding;   /* the size of that inverse, and half the box's size times it */
} cd_probe_axis;

typedef struct cd_probe {
    cd_probe_axis x, y, z;
} cd_probe;

static inline cd_probe_axis cd_probe_axis_make(double origin, double direction, double padding) {
    const double LEAST = 1e-200; /* in place of zero, whose inverse would give NaN */
    double inverse = 1 / (fabs(direction) > LEAST ? direction : LEAST);
    return (cd_probe_axis){origin, inverse, fabs(inverse), padding * fabs(inverse)};
}

static inline cd_probe cd_probe_make(cd_vec3 origin, cd_vec3 direction, cd_vec3 padding) {
    return (cd_probe){cd_probe_axis_make(origin.x, direction.x, padding.x),
                      cd_probe_axis_make(origin.y, direction.y, padding.y),
                      cd_probe_axis_make(origin.z, direction.z, padding.z)};
}

/* The part of a probe's way that lies in a box. */
typedef struct cd_passage {
    double enters, leaves;
} cd_passage;

static inline cd_passage cd_passage_narrow(cd_passage passage, const cd_probe_axis *axis, float center, float extent) {
    double middle = (center - axis->origin) * axis->inverse, half = extent * axis->pace + axis->padding;
    return (cd_passage){CD_MAX(passage.enters, middle - half), CD_MIN(passage.leaves, middle + half)};
}

/* Whether the probe enters a child's box within `limit`, and where. */
static inline bool cd_probe_enter(const cd_probe *probe, const cd_bvh_child *child, double limit, double *entry) {
    cd_passage passage = cd_passage_narrow((cd_passage){0, limit}, &probe->x, child->center.x, child->extent.x);
    passage = cd_passage_narrow(passage, &probe->y, child->center.y, child->extent.y);
    passage = cd_passage_narrow(passage, &probe->z, child->center.z, child->extent.z);
    *entry = passage.enters;
    return passage.enters <= passage.leaves * (1 + 1e-12);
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
        bool inside = walk->entries[walk->count] <= limit;
        while (inside && !(link & CD_BVH_LEAF)) {
            const cd_bvh_child *children = walk->nodes[link].children;
            for (int i = 0; i < 2; i++)
                cd_prefetch(&walk->nodes[children[i].link & CD_BVH_LEAF ? 0 : children[i].link]);
            double entries[2];
            bool left = cd_probe_enter(probe, &children[0], limit, &entries[0]);
            bool right = cd_probe_enter(probe, &children[1], limit, &entries[1]);
            inside = left || right;
            link = children[left ? 0 : 1].link;
            if (left && right) {
                int nearer = entries[1] < entries[0];
                link = children[nearer].link;
                walk->links[walk->count] = children[!nearer].link;
                walk->entries[walk->count++] = CD_MAX(entries[0], entries[1]);
            }
        }
        if (inside) {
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
const cd_cluster_tree *cd_mesh_tree_fit_cluster(cd_mesh_tree *tree, uint32_t index);

/* An item whose floats hold all of a box. */
cd_bvh_item cd_bvh_item_around(cd_box box, uint32_t id);
/* Fits one child's box to the items of its leaf, or to the children of its node. */
void cd_bvh_fit_child(cd_bvh_node *nodes, const cd_bvh_item *items, cd_bvh_child *child);
void cd_bvh_refit(cd_bvh_node *nodes, uint32_t node_count, const cd_bvh_item *items);

#endif
