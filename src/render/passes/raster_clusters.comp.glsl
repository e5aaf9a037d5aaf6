// One group a cluster: projects its vertices, then gives each small triangle to one thread and queues the others.
#version 460
#include "render/common.glsl"
#include "render/passes/visibility.glsl"

layout(local_size_x_id = 2) in;
layout(push_constant, scalar) uniform Arguments {
    RASTER_ARGUMENTS;
    Words drawn;
    WordsOut large;
    uint phase;
};

#include "render/passes/raster.glsl"

const int SMALL_SIDE = 64 * SUBPIXELS; // keeps an edge function within 30 bits
const int SMALL_PIXELS = 192;          // a longer loop keeps the other lanes waiting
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
    do { // one loop, not two, so that lanes with boxes of different shapes keep in step
        ivec3 inside = functions - edges.least;
        if ((inside.x | inside.y | inside.z) >= 0)
            plot(t, edges, pixel, vec3(functions));
        bool row_done = pixel.x == box.z;
        functions += row_done ? next_row : right;
        pixel = row_done ? ivec2(box.x, pixel.y + 1) : ivec2(pixel.x + 1, pixel.y);
    } while (pixel.y <= box.w);
}

// Word `first + stride * lane` of the heap. A CPU loads every lane's word plainly and picks, which beats a gather; the
// heap has room for that past its end.
uint load_run(uint first, uint stride) {
    if (!HAS(CPU))
        return heap.at[first + stride * gl_LocalInvocationID.x];
    uint word = 0;
    [[unroll]] for (uint lane = 0; lane < gl_WorkGroupSize.x; lane++) {
        uint candidate = heap.at[first + stride * lane];
        word = lane == gl_LocalInvocationID.x ? candidate : word;
    }
    return word;
}

void main() {
    if (GROUP_INDEX >= counters.value.queues[CD_WORK_CLUSTERS + phase].count)
        return;
    uint id = drawn.at[GROUP_INDEX];
    cd_candidate candidate = candidates.at[id];
    ENTER_VIEW(candidate.instance);
    cd_placement placement = placements.at[candidate.instance];
    if ((placement.flags & CD_FLAG_THIN) != 0)
        return;
    uint first = 0;
    do {
        uint i = first + gl_LocalInvocationID.x, at = 4 * (candidate.first_vertex + first);
        vec3 position = HAS(CPU) ? uintBitsToFloat(uvec3(load_run(at, 4), load_run(at + 1, 4), load_run(at + 2, 4)))
                                 : Vertices(heap).at[candidate.first_vertex + i].position;
        vec4 clip = clip_from_object(placement.rows, position);
        Snapped vertex = snap(clip);
        points[i] = pack64(uvec2(needs_clipping(clip) ? ivec2(UNSNAPPED, 0) : vertex.xy));
        depths[i] = vertex.depth;
    } while ((first += gl_WorkGroupSize.x) < (candidate.counts & 255));
    barrier();
    first = 0;
    do {
        uint i = first + gl_LocalInvocationID.x, triangle = load_run(candidate.first_triangle + first, 1);
        if (i < candidate.counts >> 8)
            draw(triangle_corners(triangle), id << CD_TRIANGLE_BITS | i, placement.flags);
    } while ((first += gl_WorkGroupSize.x) < candidate.counts >> 8);
}
