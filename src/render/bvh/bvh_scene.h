/* A two-level BVH over a scene, which compute shaders walk, so that global illumination needs no ray-tracing hardware.
 * The host gives it its shape, and the device refits its boxes. No camera affects it. */
#ifndef CD_RENDER_BVH_BVH_SCENE_H
#define CD_RENDER_BVH_BVH_SCENE_H

#include "base/ranges.h"
#include "render/bvh/records.h"
#include "render/steps/step.h"

typedef struct cd_scene cd_scene;

/* Zero until a picture needs it. */
typedef struct cd_bvh_scene {
    cd_bvh_world world;
    cd_range top, tables; /* in the engine's table of BVHs */
    uint32_t top_nodes;
    uint64_t built_at;         /* the instances' count of changes */
    uint32_t refits;           /* since then */
    bool has_untraced;         /* points, lines, or vertices that a user's shader moves */
    uint64_t grouping, motion; /* the revisions that it was prepared at */
    bool is_fitted;
} cd_bvh_scene;

/* In the graph. */
typedef struct cd_bvh_buffers {
    cd_graph_buffer table, world;
} cd_bvh_buffers;

/* Before a frame that needs it. In a run of frames, a large tree is seldom built anew. */
bool cd_bvh_scene_prepare(cd_scene *scene, bool continuous, cd_error *error);
void cd_bvh_scene_free(cd_scene *scene);
/* Refits it if anything has changed. If the graph then fails, clear `is_fitted`. */
cd_bvh_buffers cd_add_bvh(const cd_context *context, cd_scene *scene);
/* The arguments that bvh/common.glsl calls BVH_ARGUMENTS, which begin with SCENE_ARGUMENTS. */
void cd_step_read_bvh(cd_step *step, const cd_bvh_buffers *bvh);

#endif
