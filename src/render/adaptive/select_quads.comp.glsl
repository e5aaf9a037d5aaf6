// Lists the quads that this sample shades: those that have not converged, those that show more than one surface, and
// those that may hold a line which the samples so far have missed.
#version 460
#include "render/common.glsl"
#include "render/adaptive/records.h"

layout(local_size_x_id = 1) in;
layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Pairs visibility;
    Words heads;
    Fragments fragments;
    Pairs tones;
    QuadsOut shapes; // what a quad shows, its nearest and farthest distance, and the last sample that shaded it
    WordsOut list;
    float surface_tolerance, sky_tolerance;
    float waking_deviation; // of a neighbour's samples; 0 where those are no longer measured
    uint layers;
};

#include "render/camera.glsl"
#include "render/adaptive/tones.glsl"
#include "render/shading/hit.glsl"

// A number for the instances that a pixel shows, which is 0 for none.
uint identify(uint index, uvec2 seen) {
    uint key = 0;
    if (seen.y != 0)
        key = candidates.at[seen.x >> CD_TRIANGLE_BITS].instance + 1;
    for (uint at = HAS(TRANSPARENCY) ? heads.at[index] : 0; at != 0; at = fragments.at[at].next)
        key += (candidates.at[fragments.at[at].id >> CD_TRIANGLE_BITS].instance + 1) * 0x9e3779b1u;
    return key;
}

// The samples so far may all have missed an edge, so a contrast within the quad or with its neighbours counts too.
float estimate_variance(uvec2 quad) {
    uint own = 2 * CD_TONE_QUADS * QUAD_INDEX(quad);
    vec2 measures = uintBitsToFloat(fetch_pair(tones, own + 1));
    vec4 tone = unpack_tone(fetch_pair(tones, own));
    float around = 0, bend = 0;
    [[unroll]] for (int axis = 0; axis < 2; axis++) {
        vec4 curve = -2 * tone;
        [[unroll]] for (int side = -1; side < 2; side += 2) {
            ivec2 at = clamp(ivec2(quad) + side * ivec2(1 - axis, axis), ivec2(0),
                             ivec2(frame.width - 1, frame.height - 1) / 2);
            uint other = 2 * CD_TONE_QUADS * QUAD_INDEX(uvec2(at));
            curve += unpack_tone(fetch_pair(tones, other));
            around += uintBitsToFloat(tones.at[other + 1].x) / 4;
        }
        bend = max(bend, square_tone(curve));
    }
    return max(max(measures.x, around), max(measures.y, bend) / 16);
}

// A line in a mirror shows in some quads, and goes on through their neighbours.
bool has_restless_neighbour(uvec2 quad) {
    float most = 0;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 at = clamp(ivec2(quad) + (i % 2 * 2 - 1) * ivec2(i / 2, 1 - i / 2), ivec2(0),
                         ivec2(frame.width - 1, frame.height - 1) / 2);
        most = max(most, uintBitsToFloat(tones.at[2 * CD_TONE_QUADS * QUAD_INDEX(uvec2(at)) + 1].x));
    }
    return most > waking_deviation * waking_deviation;
}

// Whether the quad shows a triangle that is long, and thin enough to lie between two samples.
bool shows_sliver(uvec2 quad) {
    const float WIDTH = 0.6, LENGTH = 4; // in pixels
    bool found = false;
    uint known = ~0u;
    FOR_EACH(i, 0, 4, {
        uvec2 pixel = min(2 * quad + uvec2(i % 2, i / 2), uvec2(frame.width, frame.height) - 1);
        uvec2 seen = fetch_pair(visibility, PIXEL_INDEX(pixel));
        if (seen.y != 0 && seen.x != known) {
            mat2x3 slopes = find_hit(seen.x, pixel).gradients / frame.footprint;
            float steepest = sqrt(max3(slopes[0] * slopes[0] + slopes[1] * slopes[1])); // 1 over its least height
            float density = abs(slopes[0].y * slopes[1].z - slopes[0].z * slopes[1].y); // 1 over twice its area
            found = found || (steepest * WIDTH > 1 && steepest > LENGTH * density);
        }
        known = seen.x;
    })
    return found;
}

bool is_shaded(uvec2 quad) {
    uint key = 0, nearest = 0, farthest = ~0u;
    [[unroll]] for (uint i = 0; i < 4; i++) {
        uint index = PIXEL_INDEX(min(2 * quad + uvec2(i % 2, i / 2), uvec2(frame.width, frame.height) - 1));
        uvec2 seen = fetch_pair(visibility, index);
        uint own = identify(index, seen);
        key = i == 0 || own == key ? own : CD_QUAD_MIXED;
        nearest = max(nearest, seen.y);
        farthest = min(farthest, seen.y);
    }
    vec2 range = farthest == 0 ? vec2(0) : vec2(distance_from_depth(frame.camera, uintBitsToFloat(nearest)),
                                                distance_from_depth(frame.camera, uintBitsToFloat(farthest)));
    bool shaded = true;
    if (frame.sample_index > 0) {
        uvec4 shape = fetch_quad(Quads(shapes), QUAD_INDEX(quad));
        vec2 known = uintBitsToFloat(shape.yz);
        float margin = 2 * (known.y - known.x) + 8 * pixel_width(known.y);
        key = key == shape.x && range.x >= known.x - margin && range.y <= known.y + margin ? key : CD_QUAD_MIXED;
        range = vec2(min(range.x, known.x), max(range.y, known.y));
        shaded = key == CD_QUAD_MIXED || shape.w == frame.sample_index - 1;
        float tolerance = key == 0 ? sky_tolerance : surface_tolerance;
        if (shaded && key != CD_QUAD_MIXED && tolerance > 0)
            shaded = !(estimate_variance(quad) < tolerance * tolerance);
        if (!shaded && key != 0)
            shaded = (waking_deviation > 0 && has_restless_neighbour(quad)) || shows_sliver(quad);
    }
    if (shaded)
        shapes.at[QUAD_INDEX(quad)] = uvec4(key, floatBitsToUint(range), frame.sample_index);
    return shaded;
}

const uint SIDE = HAS(CPU) ? CD_TILE_BLOCKS : 1;

uvec2 find_quad(uint block) {
    uvec2 place = gl_WorkGroupID.xy * SIDE + uvec2(block % SIDE, block / SIDE);
    return place * uvec2(CD_BLOCK_COLUMNS, gl_WorkGroupSize.x / CD_BLOCK_COLUMNS) +
        uvec2(gl_SubgroupInvocationID % CD_BLOCK_COLUMNS, gl_SubgroupInvocationID / CD_BLOCK_COLUMNS);
}

void lengthen_dispatch(uint arguments, uint threads) {
    uint row = list.at[arguments] * layers * CD_PIXEL_GROUP * CD_PIXEL_GROUP;
    atomicMax(list.at[arguments + 1], (threads + row - 1) / row);
}

void main() {
    ENTER_LAYER_VIEW;
    uint chosen = 0;
    FOR_EACH(block, 0, SIDE * SIDE, {
        uvec2 quad = find_quad(block);
        if (!IS_OUTSIDE(2 * quad))
            chosen |= uint(is_shaded(quad)) << block;
    })
    // A CPU traces a subgroup's rays as one packet. So that no order of threads can matter, no two tiles share one.
    uint count = subgroupAdd(bitCount(chosen)), start = 0;
    uint padded = HAS(CPU) ? (count + gl_WorkGroupSize.x - 1) / gl_WorkGroupSize.x * gl_WorkGroupSize.x : count;
    if (count > 0 && frame.is_sparse != 0) {
        if (subgroupElect()) {
            start = atomicAdd(list.at[CD_LIST_COUNTS + view_index], padded);
            lengthen_dispatch(CD_LIST_PIXELS, 4 * (start + padded));
            lengthen_dispatch(CD_LIST_QUADS, start + padded);
        }
        start = LIST_START + subgroupBroadcastFirst(start);
        if (count + gl_SubgroupInvocationID < padded)
            list.at[start + count + gl_SubgroupInvocationID] = NO_QUAD;
        FOR_EACH(block, 0, SIDE * SIDE, {
            bool is_chosen = (chosen >> block & 1) != 0;
            uvec4 ballot = subgroupBallot(is_chosen);
            uvec2 quad = find_quad(block);
            if (is_chosen)
                list.at[start + subgroupBallotExclusiveBitCount(ballot)] = quad.x | quad.y << 16;
            start += subgroupBallotBitCount(ballot);
        })
    }
}
