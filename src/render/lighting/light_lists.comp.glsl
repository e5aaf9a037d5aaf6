// One thread per light cluster (a `cell`), which is a depth slice of a screen tile. It lists the tile's lights that
// reach it. Lists keep the order of the lights, so sums round the same way on every run.
#version 460
#include "render/common.glsl"

layout(constant_id = 2) const uint DEPTH_BOUNDS = 0;
layout(local_size_x = CD_LIGHT_SLICES) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Vec4s spheres;
    Words masks;
    Pairs visibility;
    PairsOut cells;
    WordsOut entries;
    LightCounts counts;
};

#include "render/lighting/light_volume.glsl"

// Gives the end of the list. It only counts unless `write` is set.
uint list_lights(uint tile, vec3 low, vec3 high, uint at, bool write) {
    uint words = (frame.light_count + 31) / 32;
    FOR_EACH(word, 0, words, {
        for (uint mask = masks.at[tile * words + word]; mask != 0; mask &= mask - 1) {
            uint light = 32 * word + max(findLSB(mask), 0);
            vec4 sphere = spheres.at[light];
            vec3 gap = sphere.xyz - clamp(sphere.xyz, low, high);
            if (dot(gap, gap) < sphere.w * sphere.w) {
                if (write)
                    entries.at[at] = light;
                at++;
            }
        }
    })
    return at;
}

shared uint farthest_depth, nearest_depth;

// The distances between which a tile's opaque surfaces lie; the first is the greater where it has none.
vec2 opaque_bounds(uint tile) {
    if (THREAD == 0) {
        farthest_depth = floatBitsToUint(2);
        nearest_depth = 0;
    }
    barrier();
    uvec2 corner = uvec2(tile % frame.light_tiles_x, tile / frame.light_tiles_x) << frame.light_tile_shift;
    uint farthest = floatBitsToUint(2), nearest = 0, side = 1 << frame.light_tile_shift;
    for (uint i = THREAD; i < side * side; i += gl_WorkGroupSize.x) {
        uvec2 pixel = min(corner + uvec2(i & side - 1, i >> frame.light_tile_shift),
                          uvec2(frame.width, frame.height) - 1);
        uint depth = visibility.at[PIXEL_INDEX(pixel)].y;
        farthest = depth != 0 ? min(farthest, depth) : farthest;
        nearest = max(nearest, depth);
    }
    atomicMin(farthest_depth, farthest);
    atomicMax(nearest_depth, nearest);
    barrier();
    if (nearest_depth == 0)
        return vec2(1, 0);
    return vec2(distance_from_depth(frame.camera, uintBitsToFloat(nearest_depth)),
                distance_from_depth(frame.camera, uintBitsToFloat(farthest_depth)));
}

float slice_distance(float slice) {
    return exp2((slice - frame.slice_bias) / frame.slice_scale) - frame.slice_shift;
}

void main() {
    uint tile = gl_WorkGroupID.x, slice = THREAD;
    vec2 z = vec2(slice_distance(slice - 0.01), slice_distance(slice + 1.01));
    if (DEPTH_BOUNDS != 0) { // cell 1 is for transparent surfaces, which may lie anywhere
        vec2 opaque = opaque_bounds(tile);
        z = slice == 0 ? opaque : vec2(0, slice_distance(CD_LIGHT_SLICES));
        if (slice >= frame.light_depth_bounds)
            return;
    }
    vec4 bounds = tile_bounds(tile);
    vec2 spread = frame.camera.orthographic != 0 ? vec2(1) : z;
    vec3 low = vec3(min(bounds.xy * spread.x, bounds.xy * spread.y), z.x);
    vec3 high = vec3(max(bounds.zw * spread.x, bounds.zw * spread.y), z.y);

    uint count = z.x <= z.y ? list_lights(tile, low, high, 0, false) : 0, first = 0;
    if (count > 0)
        first = atomicAdd(counts.value.entries, count);
    bool fits = first <= frame.light_capacity && count <= frame.light_capacity - first;
    if (!fits)
        atomicMax(counts.value.most_entries, first + count);
    else if (count > 0)
        list_lights(tile, low, high, first, true);
    cells.at[tile * CD_LIGHT_SLICES + slice] = fits ? uvec2(first, first + count) : uvec2(0);
}
