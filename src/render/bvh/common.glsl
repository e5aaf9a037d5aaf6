// What the shaders that use the scene's BVH start with.
#include "render/common.glsl"
#include "render/bvh/records.h"
#include "render/ray_tracing/records.h"

ARRAY(16) restrict readonly buffer BvhWorld { cd_bvh_world value; };
ARRAY(16) restrict readonly buffer BvhNodes { cd_bvh_node at[]; };
ARRAY(16) restrict readonly buffer BvhSources { cd_bvh_source at[]; };
ARRAY(16) restrict readonly buffer BvhInstances { cd_bvh_instance at[]; };

// It matches cd_step_read_bvh.
#define BVH_ARGUMENTS SCENE_ARGUMENTS; BvhNodes bvh; BvhWorld bvh_world
#define WORLD bvh_world.value
#define BVH_TABLE(type, name) type(advance(uvec2(bvh), WORLD.name))

// The vertices of a leaf's triangle, within its geometry.
uvec3 unpack_corners(uvec2 triangle) {
    return triangle.x + (uvec3(triangle.y, triangle.y >> 8, triangle.y >> 16) & 255u);
}
