// What the passes of the compute rasteriser share. Needs RASTER_ARGUMENTS.
#include "render/visibility/snap.glsl"
#include "render/shading/maps.glsl"
#include "render/shading/shadow_layers.glsl"

#include "render/transparency/fragments.glsl"

struct Triangle {
    ivec3 x, y;
    vec3 depth;
    uint id, flags;
};

// Edge i lies opposite corner i. Its function, dx * (y - y0) - dy * (x - x0), is positive inside and is the corner's
// weight times the area.
struct Edges {
    ivec3 dx, dy;
    ivec3 least;    // 0 on a top or left edge and 1 on the others, so that a shared edge is drawn once
    float farthest; // depth is this plus the functions times `slopes`: no term is negative, so nothing cancels
    vec3 slopes;
    bool back;
};

// A front face looks counter-clockwise, which with y down is a negative area.
bool is_back(float area, uint flags) {
    return (area > 0) != ((flags & CD_FLAG_MIRRORED) != 0);
}

bool is_culled(float area, uint flags) {
    return area == 0 || ((flags & (CD_FLAG_DOUBLE_SIDED | CD_FLAG_SOLID)) == 0 && is_back(area, flags));
}

Edges find_edges(Triangle t, float area) {
    Edges edges;
    edges.dx = area > 0 ? t.x.zxy - t.x.yzx : t.x.yzx - t.x.zxy;
    edges.dy = area > 0 ? t.y.zxy - t.y.yzx : t.y.yzx - t.y.zxy;
    edges.least = ivec3(greaterThanEqual(2 * edges.dy - ivec3(greaterThan(edges.dx, ivec3(0))), ivec3(0)));
    edges.farthest = min3(t.depth);
    edges.slopes = (t.depth - edges.farthest) * (1 / abs(area));
    edges.back = is_back(area, t.flags);
    return edges;
}

ivec4 fixed_point_box(Triangle t) {
    return ivec4(min(t.x.x, min(t.x.y, t.x.z)), min(t.y.x, min(t.y.y, t.y.z)), max(t.x.x, max(t.x.y, t.x.z)),
                 max(t.y.x, max(t.y.y, t.y.z)));
}

// The first and last pixel centre of the picture within a fixed-point box.
ivec4 pixel_box(ivec4 box) {
    return ivec4(max((box.xy + SUBPIXELS - 1) >> SUBPIXEL_BITS, 0),
                 min(box.zw >> SUBPIXEL_BITS, ivec2(frame.width, frame.height) - 1));
}

// Depths are positive, so their bits sort as they do, and the id below them breaks a tie.
void plot(Triangle t, Edges edges, ivec2 pixel, vec3 functions) {
    uint index = PIXEL_INDEX(pixel);
    float depth = edges.farthest + dot(functions, edges.slopes);
    bool masked = HAS(MASKS) && (t.flags & CD_FLAG_MASKED) != 0;
    if (HAS(SHADOW_MAPS)) { // a shadow map holds depths alone
        bool blended = HAS(BLENDED_CASTERS) && (t.flags & CD_FLAG_BLENDED) != 0;
        if (!blended && (HAS(CPU) || masked) && floatBitsToUint(depth) <= WordsOut(visibility).at[index])
            return;
        if (blended && depth > frame.camera.far_depth)
            add_blended_caster(WordsOut(visibility), index, frame.width * frame.height, pixel, floatBitsToUint(depth),
                               find_alpha(t.id, pixel));
        else if (depth > frame.camera.far_depth && !(masked && is_cut_out(t.id, pixel)))
            atomicMax(WordsOut(visibility).at[index], floatBitsToUint(depth));
        return;
    }
    if (HAS(TRANSPARENCY)) {
        add_fragment(pixel, t.id, t.flags, depth, uintBitsToFloat(uint(visibility.at[index] >> 32)), edges.back);
        return;
    }
    uint64_t word = pack64(uvec2(t.id, floatBitsToUint(depth)));
    if (HAS(CPU) && !HAS(MASKS)) { // with one test, not two
        if ((depth > frame.camera.far_depth ? word : 0) > visibility.at[index])
            atomicMax(visibility.at[index], word);
        return;
    }
    bool wins = depth > frame.camera.far_depth;
    if (HAS(CPU) || masked)
        wins = wins && word > visibility.at[index];
    if (masked && wins)
        wins = !is_cut_out(t.id, pixel);
    if (wins)
        atomicMax(visibility.at[index], word);
}

// The rest is for triangles of any size, each worked on by a whole group.

float wide_area(Triangle t) {
    return float(int64_t(t.x.y - t.x.x) * (t.y.z - t.y.x) - int64_t(t.y.y - t.y.x) * (t.x.z - t.x.x));
}

i64vec3 wide_functions(Triangle t, Edges edges, ivec2 pixel) {
    ivec2 at = pixel << SUBPIXEL_BITS;
    return i64vec3(edges.dx) * (at.y - t.y.yzx) - i64vec3(edges.dy) * (at.x - t.x.yzx);
}

// The pixels of a row, from 0 to `last`, that lie between the places where three edges cross it. It errs towards more.
// An edge with a positive `side` ends the row, one with a negative one begins it, and one with none runs along it.
ivec2 find_span(vec3 crossings, ivec3 side, int last) {
    const float MARGIN = 1.0 / 32;
    float begin = max3(mix(vec3(0), crossings, lessThan(side, ivec3(0))));
    float end = min3(mix(vec3(last), crossings, greaterThan(side, ivec3(0))));
    return to_whole(vec2(ceil(clamp(begin - MARGIN, 0, last + 1)), floor(clamp(end + MARGIN, -1, last))));
}

// The box is at most CD_RASTER_TILE a side. From pixel to pixel the functions move by whole multiples of SUBPIXELS, so
// dividing that out keeps their signs exact in 32 bits.
void fill(Triangle t, Edges edges, ivec4 box) {
    i64vec3 corner = wide_functions(t, edges, box.xy);
    ivec3 start = ivec3(clamp((corner - edges.least) >> SUBPIXEL_BITS, -(1l << 30), 1l << 30));
    vec3 weights = vec3(corner);
    const int COLUMNS = HAS(CPU) ? 4 : 8, ROWS = int(gl_WorkGroupSize.x) / COLUMNS;
    ivec2 lane = ivec2(THREAD % COLUMNS, THREAD / COLUMNS), last = box.zw - box.xy;
    // Each band of rows is walked only between the places where the edges cross it.
    vec3 across = 1 / vec3(edges.dy), most = vec3(start + max(edges.dx * (ROWS - 1), 0));
    for (int y = 0; y <= last.y; y += ROWS) {
        ivec2 span = find_span((most + vec3(edges.dx) * y) * across, edges.dy, last.x);
        for (int x = span.x; x <= span.y; x += COLUMNS) {
            ivec2 at = ivec2(x, y) + lane;
            ivec3 moved = edges.dx * at.y - edges.dy * at.x, inside = start + moved;
            if ((inside.x | inside.y | inside.z | last.x - at.x | last.y - at.y) >= 0)
                plot(t, edges, box.xy + at, max(weights + vec3(moved) * SUBPIXELS, 0));
        }
    }
}
