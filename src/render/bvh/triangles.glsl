// The triangles of the BVH's leaves, as materials are read at them. Needs BVH_ARGUMENTS.
#define WITHOUT_CANDIDATES
#include "render/camera.glsl"
#include "render/shading/maps.glsl"
#include "render/ray_tracing/light_tree.glsl"
#include "render/ray_tracing/triangle.glsl"

// `triangle` is its place in the table.
Hit load_triangle(uint slot, uint triangle, vec2 weights, out Spot spot) {
    uvec2 words = fetch_pair(Pairs(bvh), triangle);
    Hit hit = place_triangle(slot, unpack_corners(words), weights, spot);
    hit.flags |= words.y >= CD_TRIANGLE_FLAT ? CD_FLAG_FLAT : 0;
    return hit;
}

// The triangle of a leaf of the emitters' tree.
Hit load_emitter(uint leaf, vec2 weights, out Spot spot) {
    uint found = 0, stride = 1u << findMSB(WORLD.emitter_count | 1);
    do {
        uint probe = min(found + stride, max(WORLD.emitter_count, 1) - 1);
        found = fetch_pair(BVH_TABLE(Pairs, emitters), probe).x <= leaf ? probe : found;
    } while ((stride /= 2) > 0);
    uvec2 emitter = fetch_pair(BVH_TABLE(Pairs, emitters), found);
    uint first = BVH_TABLE(BvhSources, sources).at[emitter.y].triangles;
    return load_triangle(emitter.y, first + leaf - emitter.x, weights, spot);
}
