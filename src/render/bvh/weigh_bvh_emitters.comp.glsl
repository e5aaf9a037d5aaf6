// The leaves of the tree from which global illumination draws an emissive triangle.
#version 460
#include "render/bvh/common.glsl"

layout(local_size_x = CD_TREE_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    BVH_ARGUMENTS;
    FloatsOut tree;
    uint leaves;
};

#include "render/bvh/triangles.glsl"

void main() {
    uint leaf = min(THREAD_INDEX, WORLD.leaf_count - 1);
    Spot spot;
    Hit hit = load_emitter(leaf, vec2(1.0 / 3), spot);
    if (THREAD_INDEX < leaves)
        tree.at[leaves + THREAD_INDEX] = THREAD_INDEX == leaf ? as_weight(find_power(hit, spot)) : 0;
}
