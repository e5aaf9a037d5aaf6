// The start of the hit shaders that users put into their own ray-tracing pipelines. The specialisation constants and
// most of the push constants are then the user's, so the features are those that hold on any device, and the scene is
// found through the one address.
#include <candela/glsl/world.glsl>

#define FIXED_FEATURES                                                                                                 \
    (CD_FEATURE_CPU | CD_FEATURE_TEXTURES | CD_FEATURE_PADDED_MAPS | CD_FEATURE_UNLIT | CD_FEATURE_TINTS)
#include "render/ray_tracing/stage.glsl"

layout(push_constant, scalar) uniform Arguments {
    RAY_ARGUMENTS;
};
#define constants Constants(rays.frame_constants)
#define heap Words(rays.geometry)
#define instances Instances(rays.instance_table)
#define materials Materials(rays.material_table)

#define WITHOUT_CANDIDATES
#include "render/camera.glsl"
#include "render/shading/material.glsl"
#include "render/ray_tracing/members.glsl"
