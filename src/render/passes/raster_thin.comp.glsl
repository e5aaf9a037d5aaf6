// Points and lines, on a device with 64-bit atomics.
#version 460
#include "render/common.glsl"
#include "render/passes/visibility.glsl"

#include "render/passes/thin.glsl"

void store(uint index, uint id, uint depth) {
    atomicMax(Visibility(visibility).at[index], pack64(uvec2(id, depth)));
}
