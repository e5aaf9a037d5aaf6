// The leaves of the emitters' tree: the power of each emissive triangle.
#version 460
#include "render/ray_tracing/common.glsl"

layout(local_size_x = CD_TREE_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    RAY_ARGUMENTS;
    SCENE_ARGUMENTS;
    uint emitter_count;
    FloatsOut tree;
    uint leaves;
};

#define WITHOUT_CANDIDATES
#include "render/camera.glsl"
#include "render/shading/maps.glsl"
#include "render/ray_tracing/light_tree.glsl"
#include "render/ray_tracing/members.glsl"

void main() {
    uint leaf = min(THREAD_INDEX, emitter_count - 1), member = find_emitter(leaf);
    Spot spot;
    Hit hit = load_triangle(member, leaf - RayMembers(rays.members).at[member].first_leaf, vec2(1.0 / 3), spot);
    bool counts = THREAD_INDEX == leaf && (instances.at[hit.instance].layers & frame.layer_mask) != 0;
    if (THREAD_INDEX < leaves)
        tree.at[leaves + THREAD_INDEX] = counts ? as_weight(find_power(hit, spot)) : 0;
}
