// One thread a cell, which is a slice of a tile: lists the tile's lights that reach it. Lists keep the order of the
// lights, so sums round the same way on every run.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_LIGHT_SLICES) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Lights lights;
    Words masks;
    PairsOut cells;
    WordsOut entries;
    LightCounts counts;
};

#include "render/passes/light_volume.glsl"

// Gives the end of the list. It only counts unless `write` is set.
uint list_lights(uint tile, vec3 low, vec3 high, uint at, bool write) {
    uint words = (frame.light_count + 31) / 32;
    for (uint word = 0; word < words; word++) {
        for (uint mask = masks.at[tile * words + word]; mask != 0; mask &= mask - 1) {
            uint light = 32 * word + max(findLSB(mask), 0);
            vec4 sphere = light_sphere(light);
            vec3 gap = sphere.xyz - clamp(sphere.xyz, low, high);
            if (dot(gap, gap) < sphere.w * sphere.w) {
                if (write)
                    entries.at[at] = light;
                at++;
            }
        }
    }
    return at;
}

void main() {
    uint tile = gl_WorkGroupID.x, slice = gl_LocalInvocationID.x;
    vec2 z = exp2((slice + vec2(-0.01, 1.01) - frame.slice_bias) / frame.slice_scale) - frame.slice_shift;
    vec4 bounds = tile_bounds(tile);
    vec2 spread = frame.camera.orthographic != 0 ? vec2(1) : z;
    vec3 low = vec3(min(bounds.xy * spread.x, bounds.xy * spread.y), z.x);
    vec3 high = vec3(max(bounds.zw * spread.x, bounds.zw * spread.y), z.y);

    uint count = list_lights(tile, low, high, 0, false), first = 0;
    if (count > 0)
        first = atomicAdd(counts.value.entries, count);
    bool fits = first <= frame.light_capacity && count <= frame.light_capacity - first;
    if (!fits)
        atomicMax(counts.value.most_entries, first + count);
    else if (count > 0)
        list_lights(tile, low, high, first, true);
    cells.at[tile * CD_LIGHT_SLICES + slice] = fits ? uvec2(first, first + count) : uvec2(0);
}
