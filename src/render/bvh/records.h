/* The scene as the rays of compute shaders see it. All of it lies in the engine's table of BVHs, and each place there
 * is counted in units of what it holds. */
#ifndef CD_RENDER_BVH_RECORDS_H
#define CD_RENDER_BVH_RECORDS_H

#include "base/glsl_types.h"

#define CD_REFIT_GROUP 64

/* What the host says of an instance's slot. */
CD_STRUCT(cd_bvh_source) {
    uint32_t root, triangles;
    uint32_t first_leaf; /* of the emitters' tree */
    uint32_t is_seen;
};

/* What a ray needs to enter an instance; the refit makes it. */
CD_STRUCT(cd_bvh_instance) {
    cd_float3 inverse[3]; /* columns */
    cd_float3 position_high, position_low;
    uint32_t root, triangles, vertices;
    uint32_t layers; /* none where rays do not see it */
    uint32_t flags;  /* its CD_FLAGs, and CD_NO_SHADOWS */
};

/* A tree to refit: the one over the instances, which comes first, or that of an instance that deforms. */
CD_STRUCT(cd_refit_job) {
    uint32_t first_thread; /* one a node */
    uint32_t rest, root;   /* the nodes that give its links, and its own */
    uint32_t slot;
};

CD_STRUCT(cd_bvh_emitter) {
    uint32_t first_leaf, slot;
};

CD_STRUCT(cd_bvh_world) {
    cd_float3 origin_high, origin_low; /* of the boxes over the instances */
    uint32_t root, slot_count;
    uint32_t sources, instances; /* in bytes, as are `jobs`, `emitters` and `tree` */
    uint32_t jobs, job_count, thread_count;
    uint32_t emitters, emitter_count;
    uint32_t tree, tree_levels, leaf_count; /* no levels for no tree; see cd_ray_constants */
};

#endif
