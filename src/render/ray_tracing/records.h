/* The records and limits of ray tracing that C and GLSL share. Rays live in the space of shading: world axes, with the
 * eye at the origin. */
#ifndef CD_RENDER_RAY_TRACING_RECORDS_H
#define CD_RENDER_RAY_TRACING_RECORDS_H

#include "base/glsl_types.h"

#define CD_SKY_TREE_LEVELS 17 /* 256 rows of 512 cells */
#define CD_TREE_GROUP 64      /* threads of the passes that fill trees */

/* Emissive triangles in a tree, which then takes 32 MiB. With more, rays find them only by chance, which is slower and
 * as right. */
#define CD_MOST_EMITTERS (1u << 22)

#define CD_MASK_SEEN 1u
#define CD_MASK_CASTS 2u /* it shadows lights */

/* What the path tracer is specialised for: its constant 2. */
#define CD_PATHS_LIGHTS 1u
#define CD_PATHS_EMITTERS 2u
#define CD_PATHS_GROUND 4u
#define CD_PATHS_GUIDES 8u /* for the denoiser */
#define CD_PATHS_FOG 16u
#define CD_PATHS_SHAFTS 32u /* that fog is volumetric */

/* A tree is a binary heap of floats: node 1 is the root, node n the sum of 2n and 2n + 1, and the leaves come last. */
CD_STRUCT(cd_ray_constants) {
    cd_address tlas;                                                      /* first, as in glsl/world.glsl */
    cd_address frame_constants, geometry, instance_table, material_table; /* for user_rays.glsl */
    cd_address members, indices;
    cd_address sky_tree, emitter_tree;
    uint32_t member_count;
    uint32_t emitter_levels; /* 0 for no tree */
};

/* An instance of the scene, as a geometry of a BLAS. */
CD_STRUCT(cd_ray_member) {
    uint32_t instance;
    uint32_t first_triangle; /* in the indices, which name vertices within the geometry */
    uint32_t first_leaf;     /* of the emitters' tree; one that does not emit has that of the next that does */
    uint32_t unused;
};

/* An instance of the TLAS, but for its transform. */
CD_STRUCT(cd_ray_group) {
    cd_address structure;
    uint32_t index_and_mask;
    uint32_t double_sided;
};

/* A geometry whose clusters are turned into indices. */
CD_STRUCT(cd_index_job) {
    uint32_t first_group; /* one a cluster */
    uint32_t geometry;
    uint32_t first_triangle;
    uint32_t unused;
};

#endif
