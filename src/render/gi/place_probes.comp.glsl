// Stands a probe on a surface in each square of pixels.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Pairs visibility;
    Pairs surfaces;
    Words opaque_user_pixels;
    Words front_user_pixels;
    Words heads;
    Fragments fragments;
    WordsOut placed;
};

Words user_pixels; // of this thread's layer

#include "render/camera.glsl"
#include "render/gi/probe.glsl"
#include "render/shading/hit.glsl"
#include "render/transparency/queues.glsl"
#include "render/user_shaders/pixels.glsl"

// The transparent surface that the outputs report, or else the nearest.
uvec2 find_front(uvec2 pixel) {
    uvec2 opaque = visibility.at[PIXEL_INDEX(pixel)], front = surfaces.at[PIXEL_INDEX(pixel)];
    if (front.y != opaque.y)
        return front;
    front = uvec2(0);
    for (uint at = heads.at[PIXEL_INDEX(pixel)]; at != 0; at = fragments.at[at].next) {
        cd_fragment fragment = fragments.at[at];
        if (is_drawn(fragment.flags, 0) && floatBitsToUint(fragment.depth) >= opaque.y)
            front = uvec2(fragment.id, floatBitsToUint(fragment.depth));
    }
    return front;
}

void main() {
    uvec2 place, pixel, seen;
    uint layer, tried = 0, spacing = frame.probe_spacing;
    if (!find_probe(THREAD_PIXEL, place, layer))
        return;
    // Neighbours start at different pixels, so that a thin line does not run between them all.
    uvec2 start = (spacing - 1) / 2 + (place.yx & 1);
    do {
        uvec2 within = (start + uvec2(tried % spacing, tried / spacing)) % spacing;
        pixel = min(place * spacing + within, uvec2(frame.width, frame.height) - 1);
        seen = layer == 0 ? visibility.at[PIXEL_INDEX(pixel)] : find_front(pixel);
    } while (seen.y == 0 && ++tried < spacing * spacing);

    Probe probe = Probe(vec3(0), 0, 0, ~0u, 0, 0);
    if (seen.y != 0) {
        Point point = find_point(pixel, uintBitsToFloat(seen.y), true);
        Hit hit = find_hit(seen.x, pixel);
        vec3 normal = world_from_view(frame.camera, view_normal(hit, vertex_normal(hit)));
        probe.geometric_normal = pack_geometric_normal(find_geometric_normal(hit), point.z);
        if (has_user_shader(seen.x) && materials.at[hit.material].padding > 0) {
            user_pixels = Words(layer == 0 ? uvec2(opaque_user_pixels) : uvec2(front_user_pixels));
            probe.ignored = hit.instance;
            probe.geometric_normal = USER_PIXEL(pixel).geometric_normal;
            normal = unpack_geometric_normal(probe.geometric_normal, point.z).xyz;
        }
        vec3 facet = unpack_geometric_normal(probe.geometric_normal, point.z).xyz;
        probe.normal = cd_pack_direction(dot(normal, facet) > 0.2 ? normal : facet) | 1;
        probe.position = point.position;
        probe.z = point.z;
    }
    Probes(placed).at[probe_index(place, layer)] = probe;
}
