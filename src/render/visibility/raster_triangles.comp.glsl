// One workgroup per large triangle: clips it, then fills it, or queues the tiles that it touches if it is larger than
// one and not thin.
#version 460
#include "render/common.glsl"
#include "render/visibility/visibility.glsl"

layout(local_size_x_id = 2) in;
layout(push_constant, scalar) uniform Arguments {
    RASTER_ARGUMENTS;
    Words large;
    Tiles tiles;
    uint phase;
};

// A copy, since lavapipe hoists no load out of a loop.
#undef frame
cd_constants frame;

#include "render/visibility/raster.glsl"

const float THIN_WIDTH = 6 * SUBPIXELS, THIN_AREA = 1 << 30; // near such a triangle, its functions fit in 32 bits

// Each thread takes one pixel of a sliver's length, and walks across it there. So its slant makes no difference.
void fill_thin(Triangle t, Edges edges, ivec4 box) {
    bool lies = box.z - box.x > box.w - box.y;
    ivec4 range = lies ? box.yxwz : box; // across, then along
    ivec3 side = lies ? -edges.dx : edges.dy, rise = lies ? -edges.dy : edges.dx;
    ivec3 from_across = (lies ? t.y.yzx : t.x.yzx) - (range.x << SUBPIXEL_BITS), from_along = lies ? t.x.yzx : t.y.yzx;
    vec3 slopes = vec3(rise) / vec3(side);
    for (int along = range.y + int(THREAD); along <= range.w; along += int(gl_WorkGroupSize.x)) {
        ivec3 gone = (along << SUBPIXEL_BITS) - from_along;
        ivec2 span = find_span((vec3(from_across) + vec3(gone) * slopes) / SUBPIXELS, side, range.z - range.x);
        for (int across = span.x; across <= span.y; across++) {
            ivec3 functions = rise * gone - side * ((across << SUBPIXEL_BITS) - from_across);
            ivec3 inside = functions - edges.least;
            if ((inside.x | inside.y | inside.z) >= 0)
                plot(t, edges, lies ? ivec2(along, range.x + across) : ivec2(range.x + across, along), vec3(functions));
        }
    }
}

void queue_tiles(Triangle t, Edges edges, ivec4 box) {
    ivec2 first = box.xy / CD_RASTER_TILE, count = box.zw / CD_RASTER_TILE - first + 1;
    // How far each function can rise from a tile's first pixel to its best corner.
    i64vec3 rise = i64vec3(max(edges.dx, 0) + max(-edges.dy, 0)) * ((CD_RASTER_TILE - 1) * SUBPIXELS);
    for (int i = int(THREAD); i < count.x * count.y; i += int(gl_WorkGroupSize.x)) {
        ivec2 tile = first + ivec2(i % count.x, i / count.x);
        i64vec3 best = wide_functions(t, edges, tile * CD_RASTER_TILE) + rise;
        if ((best.x | best.y | best.z) < 0)
            continue;
        uint item = enqueue(counters, CD_WORK_TILES + phase, frame.tile_capacity);
        if (item < frame.tile_capacity)
            tiles.at[item] = cd_tile_record(uint[](t.x.x, t.x.y, t.x.z), tile.x | tile.y << 16,
                                            uint[](t.y.x, t.y.y, t.y.z),
                                            t.id, t.depth, t.flags);
        else
            atomicMax(counters.value.most_tiles, item + 1);
    }
}

void draw(Snapped a, Snapped b, Snapped c, uint id, uint flags) {
    Triangle t = Triangle(ivec3(a.xy.x, b.xy.x, c.xy.x), ivec3(a.xy.y, b.xy.y, c.xy.y), vec3(a.depth, b.depth, c.depth),
                          id, flags);
    ivec4 fine = fixed_point_box(t), box = pixel_box(fine);
    float area = wide_area(t);
    if (any(greaterThan(box.xy, box.zw)) || is_culled(area, flags))
        return;
    if (abs(area) < min(THIN_WIDTH * max(fine.z - fine.x, fine.w - fine.y), THIN_AREA))
        fill_thin(t, find_edges(t, area), box);
    else if (all(lessThan(box.zw - box.xy, ivec2(CD_RASTER_TILE))))
        fill(t, find_edges(t, area), box);
    else
        queue_tiles(t, find_edges(t, area), box);
}

vec4 polygon[9]; // each of the five planes can add a corner; rounding cannot add more than one further
int corner_count = 3;

// Sutherland and Hodgman. An edge is always cut from its inner end, so both triangles that share it get the same point.
void clip_polygon(int plane) {
    vec4 before[9] = polygon;
    int count = corner_count;
    corner_count = 0;
    for (int i = 0; i < count; i++) {
        vec4 from = before[i], to = before[i + 1 < count ? i + 1 : 0];
        float here = plane_distance(from, plane), there = plane_distance(to, plane);
        if (here >= 0 && corner_count < 9)
            polygon[corner_count++] = from;
        if ((here >= 0) != (there >= 0) && corner_count < 9) {
            vec4 inner = here >= 0 ? from : to, outer = here >= 0 ? to : from;
            precise vec4 cut = inner + (outer - inner) * (max(here, there) / abs(here - there));
            polygon[corner_count++] = cut;
        }
    }
}

// A cut point can be a rounding error outside its plane, which beside the eye is far on the screen.
Snapped snap_inside(vec4 clip) {
    clip.w = max(clip.w, clip.z);
    clip.xy = clamp(clip.xy, (picture_middle() - GUARD_LIMIT) * clip.w, (picture_middle() + GUARD_LIMIT) * clip.w);
    return snap(clip);
}

void main() {
    if (GROUP_INDEX >= min(counters.value.queues[CD_WORK_TRIANGLES + phase].count, constants.at[0].triangle_capacity))
        return;
    uint id = large.at[GROUP_INDEX];
    cd_candidate candidate = candidates.at[id >> CD_TRIANGLE_BITS];
    view_index = HAS(MANY_VIEWS) ? candidate.instance / constants.at[0].instance_stride : 0;
    frame = constants.at[view_index];
    cd_placement placement = placements.at[candidate.instance];
    uvec3 corners = candidate.first_vertex +
        triangle_corners(heap.at[candidate.first_triangle + id % CD_CLUSTER_TRIANGLES]);
    mat3x4 clip;
    [[unroll]] for (int i = 0; i < 3; i++)
        clip[i] = clip_from_object(placement.rows, Vertices(heap).at[corners[i]].position);
    if (!needs_clipping(clip[0]) && !needs_clipping(clip[1]) && !needs_clipping(clip[2])) {
        draw(snap(clip[0]), snap(clip[1]), snap(clip[2]), id, placement.flags);
        return;
    }

    mat4x3 rows = transpose(clip);
    vec3 x = rows[0], y = rows[1], d = rows[2], w = rows[3];
    if (!(min3(vec3(max3(x + w), max3(y + w), max3(w - d))) >= 0 && max3(w * frame.width - x) >= 0 &&
          max3(w * frame.height - y) >= 0))
        return;
    [[unroll]] for (int i = 0; i < 3; i++)
        polygon[i] = clip[i];
    [[dont_unroll]] for (int plane = 0; plane < 5; plane++)
        clip_polygon(plane);
    [[dont_unroll]] for (int i = 2; i < corner_count; i++)
        draw(snap_inside(polygon[0]), snap_inside(polygon[i - 1]), snap_inside(polygon[i]), id, placement.flags);
}
