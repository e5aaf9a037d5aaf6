// A probe, as the passes that fill it see it. Needs camera.glsl.
#include "render/gi/records.h"
#include "render/shading/point.glsl"
#include "render/shading/probes.glsl"
#include "render/ray_tracing/step_off.glsl"

struct Probe {
    vec3 position;
    uint normal;           // of the smooth surface; 0 where there is no probe
    uint geometric_normal; // see pack_geometric_normal
    uint ignored;          // the instance that its rays pass, since they would not find it where it is drawn
    float history;         // the rays that its sums stand for, before this frame's
    float z;
};

// Means over a probe's rays. A ray's near part is what lies within a cell's width, and changes quickly from probe to
// probe. Its far part is noisier, and changes slowly, so it is filtered more widely.
struct Sums {
    vec4 near_light; // and the square of its luminance
    vec4 near_share; // what the near part lets through; and the luminance of that, which weighs the far part
    vec4 far_light;  // and the square of all that is far
    vec4 sky;        // of the rays that meet nothing, and their share
    vec4 whole_sky;  // of all rays, had they met nothing; and the share that is open
    vec4 gradient;   // and the luminance that it is of
};

ARRAY(16) buffer Probes { Probe at[]; };
ARRAY(16) buffer ProbeSums { Sums at[]; };

const Sums NO_SUMS = Sums(vec4(0), vec4(0), vec4(0), vec4(0), vec4(0), vec4(0));

Sums add_sums(Sums a, float a_weight, Sums b, float b_weight) {
    return Sums(a.near_light * a_weight + b.near_light * b_weight, a.near_share * a_weight + b.near_share * b_weight,
                a.far_light * a_weight + b.far_light * b_weight, a.sky * a_weight + b.sky * b_weight,
                a.whole_sky * a_weight + b.whole_sky * b_weight, a.gradient * a_weight + b.gradient * b_weight);
}

// For the passes that run over the probes, whose layers lie one below the other.
bool find_probe(uvec2 thread, out uvec2 place, out uint layer) {
    place = thread;
    layer = place.y / frame.probe_rows;
    place.y -= layer * frame.probe_rows;
    return place.x < frame.probe_columns && layer < frame.probe_layers;
}

// It also steps towards the eye, since in a corner, a snapped triangle may end beyond the next wall.
vec3 start_off_picture(vec3 position, vec4 geometric_normal, float z) {
    vec3 view = frame.camera.orthographic != 0 ? -frame.camera.forward : -normalize_or(position, vec3(0));
    return step_off_picture(Point(uvec2(0), z, position, view, geometric_normal, true, true, false),
                            geometric_normal.xyz) +
        view * (0.1 * pixel_width(z));
}

// A point of the unit square, in the stratum that has this place in Z-order among 2^bits.
vec2 stratify(uint index, uint bits, vec2 within) {
    uvec2 place = uvec2(index >> 1, index) & 0x5555u;
    place = (place | place >> 1) & 0x3333u;
    place = (place | place >> 2) & 0x0f0fu;
    place = (place | place >> 4) & 0x00ffu;
    return (place + within) / vec2(1u << bits / 2, 1u << (bits + 1) / 2);
}
