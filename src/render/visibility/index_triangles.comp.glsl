// One workgroup per cluster: drops the triangles that face away or cover no pixel, and writes indices for the rest
// (Wihlidal, "Optimizing the Graphics Pipeline with Compute", 2016). Large opaque ones are listed again, as occluders.
#version 460
#include "render/common.glsl"
#include "render/visibility/records.h"

ARRAY(4) buffer IndexLists { cd_index_list at[]; };
ARRAY(4) buffer UnindexedOut { cd_unindexed_cluster at[]; };

layout(constant_id = 1) const uint SUBGROUP_SIZE = 32;
layout(local_size_x_id = 2) in;
layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Words drawn;
    Counters counters;
    IndexLists lists;
    WordsOut indices;
    WordsOut occluders;
    UnindexedOut unindexed;
    uvec2 capacities; // of each list, in triangles
    uint phase;
};

// A copy, since lavapipe hoists no load out of a loop.
#undef frame
cd_constants frame;

#include "render/visibility/snap.glsl"

const float SLACK = 4.0 / SUBPIXELS; // more than rounding and the hardware's snapping can move a vertex
const float OCCLUDER_PIXELS = 32;    // a smaller triangle hides too little to be worth drawing twice
const uint DRAWN = 1, OCCLUDES = 2, NO_ROOM = ~0u;

shared vec4 clips[CD_CLUSTER_VERTICES];
shared uint members[2][CD_CLUSTER_TRIANGLES / 32]; // for each list, a bit for each triangle
shared uint firsts[2];

void synchronise() {
    if (gl_WorkGroupSize.x > SUBGROUP_SIZE)
        barrier();
    else
        subgroupBarrier();
}

// `facing` is 1 or -1, or 0 where both sides are seen. Where rounding leaves the side in doubt, the triangle is drawn
// and occludes nothing, and its fragments decide.
uint judge_side(float area, float error, float facing) {
    return area * facing > error ? 0 : facing == 0 || area * facing < -error ? DRAWN | OCCLUDES : DRAWN;
}

// The determinant has the sign of the area of what is left after clipping (Olano and Greer, 1997).
uint judge_clipped(mat3x4 clip, float facing) {
    mat4x3 rows = transpose(clip);
    vec3 x = rows[0], y = rows[1], d = rows[2], w = rows[3];
    if (!(min3(vec3(max3(x + w), max3(y + w), max3(w - d))) >= 0 && max3(w * frame.width - x) >= 0 &&
          max3(w * frame.height - y) >= 0))
        return 0;
    vec3 a = clip[0].xyw, u = clip[1].xyw - a, v = clip[2].xyw - a;
    return judge_side(dot(a, cross(u, v)), 1e-5 * dot(abs(a), abs(u.yzx * v.zxy) + abs(u.zxy * v.yzx)), facing);
}

uint judge(uvec3 corners, float facing) {
    mat3x4 clip = mat3x4(clips[corners.x], clips[corners.y], clips[corners.z]);
    if (needs_clipping(clip[0]) || needs_clipping(clip[1]) || needs_clipping(clip[2]))
        return judge_clipped(clip, facing);
    vec2 a = clip[0].xy / clip[0].w, b = clip[1].xy / clip[1].w, c = clip[2].xy / clip[2].w;
    vec2 low = min(a, min(b, c)) - SLACK, high = max(a, max(b, c)) + SLACK, size = high - low;
    if (any(greaterThan(max(ceil(low), 0), min(floor(high), vec2(frame.width, frame.height) - 1))))
        return 0;
    float area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    return judge_side(area, 2 * SLACK * (size.x + size.y), facing) & (abs(area) < 2 * OCCLUDER_PIXELS ? DRAWN : ~0u);
}

// The reservations that fit come before all that do not, so the draw has no gaps.
uint reserve(uint list, uint id) {
    uint count = 0, capacity = list == CD_LIST_TRIANGLES ? capacities.x : capacities.y;
    [[unroll]] for (uint word = 0; word < CD_CLUSTER_TRIANGLES / 32; word++)
        count += bitCount(members[list][word]);
    if (count == 0)
        return 0;
    uint first = id < CD_INDEXED_CANDIDATES ? atomicAdd(lists.at[list].reserved, count) : capacity;
    if (first + count > capacity)
        return NO_ROOM;
    atomicAdd(lists.at[list].index_count, 3 * count);
    return first;
}

void write_indices(WordsOut to, uint list, uint triangle, uvec3 values) {
    uint bits = members[list][triangle / 32], place = firsts[list];
    if ((bits >> triangle % 32 & 1) == 0 || place == NO_ROOM)
        return;
    place += bitCount(bits & (1u << triangle % 32) - 1);
    [[unroll]] for (uint word = 0; word < CD_CLUSTER_TRIANGLES / 32 - 1; word++)
        place += word < triangle / 32 ? bitCount(members[list][word]) : 0;
    [[unroll]] for (uint i = 0; i < 3; i++)
        to.at[3 * place + i] = values[i];
}

void main() {
    if (GROUP_INDEX >= counters.value.queues[CD_WORK_CLUSTERS + phase].count)
        return;
    uint id = drawn.at[GROUP_INDEX];
    cd_candidate candidate = candidates.at[id];
    view_index = HAS(MANY_VIEWS) ? candidate.instance / constants.at[0].instance_stride : 0;
    frame = constants.at[view_index];
    cd_placement placement = placements.at[candidate.instance];
    if ((placement.flags & CD_FLAG_POINTS_OR_LINES) != 0)
        return;
    uint vertex_count = candidate.counts & 255, triangle_count = candidate.counts >> 8;
    for (uint i = THREAD; i < vertex_count; i += gl_WorkGroupSize.x)
        clips[i] = clip_from_object(placement.rows, Vertices(heap).at[candidate.first_vertex + i].position);
    if (THREAD < 8)
        members[THREAD / 4][THREAD % 4] = 0;
    synchronise();

    float facing = (placement.flags & (CD_FLAG_DOUBLE_SIDED | CD_FLAG_SOLID)) != 0 ? 0 :
        (placement.flags & CD_FLAG_MIRRORED) != 0 ? -1 : 1;
    bool may_occlude = capacities[CD_LIST_OCCLUDERS] > 0 && (placement.flags & CD_FLAG_MASKED) == 0;
    for (uint i = THREAD; i < triangle_count; i += gl_WorkGroupSize.x) {
        uint verdict = judge(triangle_corners(heap.at[candidate.first_triangle + i]), facing);
        if ((verdict & DRAWN) != 0)
            atomicOr(members[CD_LIST_TRIANGLES][i / 32], 1u << i % 32);
        if ((verdict & OCCLUDES) != 0 && may_occlude)
            atomicOr(members[CD_LIST_OCCLUDERS][i / 32], 1u << i % 32);
    }
    synchronise();

    if (THREAD < 2) {
        firsts[THREAD] = reserve(THREAD, id);
        if (THREAD == CD_LIST_TRIANGLES && firsts[THREAD] == NO_ROOM) // occluders only save time, so they are dropped
            unindexed.at[atomicAdd(lists.at[THREAD].unindexed_count, 1)] = cd_unindexed_cluster(id, members[THREAD]);
    }
    synchronise();

    uint base = id + CD_INDEX_BASE << 8;
    for (uint i = THREAD; i < triangle_count; i += gl_WorkGroupSize.x) {
        uvec3 corners = triangle_corners(heap.at[candidate.first_triangle + i]);
        write_indices(indices, CD_LIST_TRIANGLES, i, base | uvec3(CD_INDEX_LEADS | i, corners.yz));
        write_indices(occluders, CD_LIST_OCCLUDERS, i, base | corners);
    }
}
