/* A viewport's TLAS, and what a frame's rays need to reach the scene. */
#ifndef CD_RENDER_RAY_TRACING_RAYS_H
#define CD_RENDER_RAY_TRACING_RAYS_H

#include "render/scene/scene.h"
#include "render/steps/step.h"

/* It has the eye at its origin and holds only the camera's layers, so each viewport has its own. */
typedef struct cd_tlas {
    cd_structure structure;
    uint64_t hash; /* of what it was built from; 0 has it built again */
} cd_tlas;

/* Zero in a frame with no rays. */
typedef struct cd_rays {
    cd_structure tlas;
    cd_ray_constants *values; /* they are uploaded when the graph is recorded */
    cd_graph_buffer constants, members, indices, lights, global_lights;
    cd_graph_buffer sky_tree, emitter_tree; /* of the path tracer */
} cd_rays;

bool cd_settings_trace_paths(const cd_render_settings *settings);
/* Refits what has deformed, and builds the TLAS if anything has moved. It is built from the instances on the device, so
 * a move costs the CPU nothing more. cd_ray_scene_prepare has come before. */
cd_rays cd_add_rays(const cd_context *context, cd_scene *scene, cd_tlas *tlas);
/* The argument that ray_tracing/common.glsl calls RAY_ARGUMENTS. */
void cd_step_read_rays(cd_step *step, const cd_rays *rays);
/* A step whose kernel generates rays, with RAY_ARGUMENTS given. The hit shaders need SCENE_ARGUMENTS too. */
cd_step *cd_step_add_rays(const cd_context *context, const char *label, cd_kernel kernel, const cd_rays *rays);
/* Declares that a user's pass traces, and reads all that its hit shaders may. */
void cd_pass_trace_scene(cd_pass *pass, const cd_context *context, const cd_rays *rays);
/* Ends a step that weighs the leaves of a tree of sums, and adds those that sum them up to the root. */
void cd_step_fill_tree(const cd_context *context, cd_step *step, cd_buffer_slice *tree, uint32_t levels);
/* The rays of one sample, of `total` for a pixel. A lone sample has a quarter, for speed; one of TAA has 2. */
uint32_t cd_share_rays(const cd_context *context, uint32_t total);

#endif
