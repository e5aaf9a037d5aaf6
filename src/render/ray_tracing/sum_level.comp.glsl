// Fills one level of a tree of sums from the one below.
#version 460
#include "render/ray_tracing/common.glsl"

layout(local_size_x = CD_TREE_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    FloatsOut tree;
    uint nodes;
};

void main() {
    uint node = nodes + THREAD_INDEX;
    if (THREAD_INDEX < nodes)
        tree.at[node] = tree.at[2 * node] + tree.at[2 * node + 1];
}
