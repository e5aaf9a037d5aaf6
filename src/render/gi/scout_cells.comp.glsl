// Sends a few rays from the probes, and makes a cell where each ends.
#version 460
#include "render/gi/common.glsl"

layout(local_size_x = CD_CELL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    GI_ARGUMENTS;
    Scouts scouts;
};

#include "render/bvh/traverse.glsl"
#include "render/gi/cache.glsl"
#include "render/gi/probe.glsl"

// Its normal is rounded first, so that the plane still holds the point.
uvec2 pack_plane(vec3 normal, vec3 point) {
    uint bits = cd_pack_direction(normal);
    return uvec2(bits, floatBitsToUint(dot(cd_unpack_direction(bits), point)));
}

void main() {
    ENTER_LAYER_VIEW;
    uint scout = gl_WorkGroupID.x * CD_CELL_GROUP + THREAD, seed = scout + (frame.noise_index << 16), tried = 0;
    uint count = frame.probe_columns * frame.probe_rows * frame.probe_layers;
    Probe probe;
    do {
        uint chosen = (seed = hash(seed + 1)) % count;
        probe = Probes(frame.probes).at[view_index * count + chosen];
    } while (probe.normal == 0 && ++tried < 8);
    Scout made = Scout(vec3(0), 0, 0, uint[](0, 0, 0));
    if (probe.normal != 0) {
        vec4 facet = unpack_geometric_normal(probe.geometric_normal, probe.z);
        Ray ray = Ray(start_off_picture(probe.position, facet, probe.z),
                      sample_hemisphere(cd_unpack_direction(probe.normal), facet.xyz, draw_random(seed)), 0, FARTHEST,
                      NO_BULB);
        mat3 axes;
        float width = 0;
        uint i = 0;
        do { // the scout's own ray, and then one for each fence
            Found found = trace_bvh(ray, TO_OPAQUE, false, probe.ignored);
            uvec2 plane = uvec2(0, floatBitsToUint(-3e38));
            if (found.instance != NO_INSTANCE) {
                Spot spot;
                Hit hit = load_triangle(found.instance, found.triangle, found.weights, spot);
                face_ray(hit, spot, ray.direction);
                plane = pack_plane(spot.geometric_normal, spot.position);
                if (i == 0) {
                    width = measure_cell(ray.origin, spot.position);
                    made.position = spot.position + (spot.geometric_normal - ray.direction) * spot.margin;
                    made.normal = plane.x;
                    made.key = found.distance > width ? find_key(spot.position, spot.geometric_normal, width) : 0;
                    axes = axes_around(spot.geometric_normal);
                }
            }
            PairsOut(cache).at[CELL_PLANE(scout, i)] = plane;
            vec3 along = (i % 2 == 0 ? axes[0] : axes[1]) * (i < 2 ? 1 : -1);
            ray = Ray(made.position, normalize(along + 0.1 * axes[2]), 0, 2.5 * width, NO_BULB);
        } while (made.key != 0 && ++i <= CD_CELL_FENCES);
    }
    scouts.at[view_index * cell_count + scout] = made;
    for (uint entry = made.key, key = made.key; key != 0; entry++) {
        uint at = 2 * CELL_ENTRY(entry & 2 * cell_count - 1), was = atomicCompSwap(cache.at[at], 0, key);
        if (was == 0 || was == key) {
            atomicMax(cache.at[at + 1], scout + 1);
            key = 0;
        }
    }
}
