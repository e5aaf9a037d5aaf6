// One workgroup per cluster: projects its vertices, then gives each small triangle to one thread and queues the others.
#version 460
#include "render/common.glsl"
#include "render/visibility/visibility.glsl"

layout(constant_id = 1) const uint SUBGROUP_SIZE = 32;
layout(local_size_x_id = 2) in;
layout(push_constant, scalar) uniform Arguments {
    RASTER_ARGUMENTS;
    Words drawn;
    WordsOut large;
    uint phase;
};

// A copy, since lavapipe hoists no load out of a loop.
#undef frame
cd_constants frame;

#include "render/visibility/raster.glsl"

const int SMALL_SIDE = 64 * SUBPIXELS; // keeps an edge function within 30 bits
// A longer loop keeps the other lanes waiting. On a GPU, each transparent fragment waits for two atomics.
const uint WAITS = FEATURES & (CD_FEATURE_TRANSPARENCY | CD_FEATURE_CPU | CD_FEATURE_MANY_VIEWS);
const int SMALL_PIXELS = WAITS == CD_FEATURE_TRANSPARENCY ? 24 : 192;
const int UNSNAPPED = 1 << 30;

shared uint64_t points[CD_CLUSTER_VERTICES];
shared float depths[CD_CLUSTER_VERTICES];

void draw(uvec3 corners, uint id, uint flags) {
    ivec2 a = ivec2(unpack32(points[corners.x])), b = ivec2(unpack32(points[corners.y])),
        c = ivec2(unpack32(points[corners.z]));
    Triangle t = Triangle(ivec3(a.x, b.x, c.x), ivec3(a.y, b.y, c.y), vec3(0), id, flags);
    ivec4 fine = fixed_point_box(t), box = pixel_box(fine);
    ivec2 size = box.zw - box.xy + 1;
    bool wide = max(fine.z - fine.x, fine.w - fine.y) >= SMALL_SIDE, clipped = fine.z == UNSNAPPED;
    float area = float((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)); // wraps round if it is wide
    if (!clipped && (min(size.x, size.y) <= 0 || (!wide && is_culled(area, flags))))
        return;
    if (clipped || wide || size.x * size.y > SMALL_PIXELS) {
        uint item = enqueue(counters, CD_WORK_TRIANGLES + phase, frame.triangle_capacity);
        if (item < frame.triangle_capacity)
            large.at[item] = id;
        else
            atomicMax(counters.value.most_triangles, item + 1);
        return;
    }

    t.depth = vec3(depths[corners.x], depths[corners.y], depths[corners.z]);
    Edges edges = find_edges(t, area);
    ivec2 pixel = box.xy;
    ivec3 functions = edges.dx * ((pixel.y << SUBPIXEL_BITS) - t.y.yzx) -
        edges.dy * ((pixel.x << SUBPIXEL_BITS) - t.x.yzx);
    ivec3 right = -edges.dy * SUBPIXELS, next_row = edges.dx * SUBPIXELS - right * (size.x - 1);
    // One walk, not two loops, so that lanes with boxes of different shapes keep in step. On a CPU an atomic costs as
    // much for one lane as for all, so each lane first goes on to its next covered pixel.
    do {
        ivec2 at;
        ivec3 values;
        int outside;
        do {
            at = pixel;
            values = functions;
            ivec3 inside = functions - edges.least;
            outside = inside.x | inside.y | inside.z;
            bool row_done = pixel.x == box.z;
            functions += row_done ? next_row : right;
            pixel = row_done ? ivec2(box.x, pixel.y + 1) : ivec2(pixel.x + 1, pixel.y);
        } while (HAS(CPU) && (outside & pixel.y - box.w - 1) < 0);
        if (outside >= 0)
            plot(t, edges, at, vec3(values));
    } while (pixel.y <= box.w);
}

// As snap(). lavapipe converts floats to integers lane by lane, so the sum does the rounding: within the guard band
// it lies from 2^23 to 2^24, where floats are whole numbers.
void project(uint i, vec4 clip) {
    const float BIAS = (1 << 23) + GUARD_BAND * SUBPIXELS;
    precise vec3 screen = clip.xyz * (1 / clip.w);
    precise vec2 biased = screen.xy * SUBPIXELS + BIAS;
    ivec2 xy = floatBitsToInt(biased) - floatBitsToInt(BIAS);
    points[i] = pack64(uvec2(needs_clipping(clip) ? ivec2(UNSNAPPED, 0) : xy));
    depths[i] = screen.z;
}

// 0 for a triangle that lies between the pixels' centres or surely faces away, else 1. It has no branch and no bool,
// since lavapipe makes both slow. `facing` is 1 or -1, or 0 where both sides are seen.
uint may_draw(uvec3 corners, int facing) {
    ivec2 a = ivec2(unpack32(points[corners.x])), b = ivec2(unpack32(points[corners.y])),
        c = ivec2(unpack32(points[corners.z]));
    ivec2 low = min(a, min(b, c)), high = max(a, max(b, c));
    ivec2 spare = (high >> SUBPIXEL_BITS) - (low + SUBPIXELS - 1 >> SUBPIXEL_BITS), size = high - low;
    int area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    int culled = spare.x | spare.y | -area * facing & max(size.x, size.y) - SMALL_SIDE;
    return uint(~culled | UNSNAPPED - 1 - high.x) >> 31;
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
    uint i = THREAD, vertex_count = candidate.counts & 255, triangle_count = candidate.counts >> 8;
    do {
        uint at = 2 * (candidate.first_vertex + i);
        vec3 position = HAS(CPU) ? uintBitsToFloat(uvec3(fetch_pair(Pairs(heap), at), heap.at[2 * at + 2]))
                                 : Vertices(heap).at[candidate.first_vertex + i].position;
        project(i, clip_from_object(placement.rows, position));
    } while ((i += gl_WorkGroupSize.x) < vertex_count);
    if (gl_WorkGroupSize.x > SUBGROUP_SIZE)
        barrier();
    else
        subgroupBarrier();

    // Each thread first finds which of its triangles are worth the set-up, so that few lanes idle during that.
    int facing = (placement.flags & (CD_FLAG_DOUBLE_SIDED | CD_FLAG_SOLID)) != 0 ? 0 :
        (placement.flags & CD_FLAG_MIRRORED) != 0 ? -1 : 1;
    uint left = 0;
    for (i = THREAD; i < triangle_count; i += gl_WorkGroupSize.x)
        left |= may_draw(triangle_corners(heap.at[candidate.first_triangle + i]), facing) << i / gl_WorkGroupSize.x;
    for (; left != 0; left &= left - 1) {
        i = THREAD + ((floatBitsToUint(float(int(left & -left))) >> 23) - 127) * gl_WorkGroupSize.x;
        draw(triangle_corners(heap.at[candidate.first_triangle + i]), id << CD_TRIANGLE_BITS | i, placement.flags);
    }
}
