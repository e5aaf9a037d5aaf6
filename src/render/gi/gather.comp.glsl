// Sends each probe's rays, and adds what they find to its sums. Its 32 strata of directions are shared out over its rays,
// and over frames. Within a stratum, neighbouring probes take different parts, so a filter over them sees a finer grid
// of directions (Keller and Heidrich, "Interleaved Sampling", 2001).
#version 460
#include "render/gi/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    GI_ARGUMENTS;
    WordsOut sums;
    uint first_ray, ray_count; // of this pass
    uint frame_rays;
};

#include "render/gi/path.glsl"
#include "render/gi/probe.glsl"

// The gradient of irradiance, for a direction that is drawn by its cosine.
vec3 find_gradient(vec3 normal, vec3 direction, vec3 light) {
    float cosine = dot(normal, direction);
    return (direction - normal * cosine) * (dot(light, LUMINANCE) / max(cosine, 0.2));
}

Sums gather(Probe probe, vec3 origin, vec3 normal, vec3 facet, vec2 random, uint seed) {
    vec3 direction = sample_hemisphere(normal, facet, random);
    Gathered got = follow_path(Path(origin, normal, direction, EMITTERS, max(dot(normal, direction), 1e-3) / PI, random,
                                    seed, probe.ignored, 0, 0.15));
    float weight = got.is_far ? dot(got.near_share, LUMINANCE) : 0;
    vec3 whole_sky = environment_specular(direction, 0.3), sky = got.escaped ? got.share * whole_sky : vec3(0);
    vec3 near = got.near_light / frame.exposure, far = (got.far_light + read_cell(got)) / frame.exposure;
    vec3 emitted = got.emitted / frame.exposure;
    vec2 luminances = vec2(dot(near, LUMINANCE), dot(far + sky, LUMINANCE));
    if (!(luminances.x + luminances.y < 1e18))
        return NO_SUMS;
    vec3 gradient = find_gradient(normal, direction, near - emitted + (far + sky) * weight) +
        find_gradient(normal, got.to_emitter, emitted);
    return Sums(vec4(near, luminances.x * luminances.x), vec4(got.near_share, weight),
                vec4(far, luminances.y * luminances.y) * weight, vec4(sky, got.escaped) * weight, vec4(whole_sky, 0),
                vec4(gradient, luminances.x + luminances.y * weight));
}

void main() {
    uvec2 place;
    uint layer;
    if (!find_thread_probe(place, layer))
        return;
    uint index = probe_index(place, layer);
    Probe probe = Probes(frame.probes).at[index];
    if (probe.normal == 0)
        return;
    vec4 facet = unpack_geometric_normal(probe.geometric_normal, probe.z);
    vec3 origin = start_off_picture(probe.position, facet, probe.z), normal = cd_unpack_direction(probe.normal);
    vec2 part = vec2(bitfieldReverse(place) >> 8) * exp2(-24);
    uint turn = (place.x ^ place.y) % 2 + place.y % 2 * 2 + (place.x ^ place.y) / 2 % 2 * 4 + place.y / 2 % 2 * 8;
    Sums sum = NO_SUMS;
    FOR_EACH(i, first_ray, first_ray + ray_count, {
        uint number = frame.noise_index * frame_rays + i;
        uint stratum = bitfieldReverse(number + turn * frame_rays) >> 32 - findMSB(CD_PROBE_STRATA);
        uint seed = stratum + number / CD_PROBE_STRATA * CD_PROBE_STRATA;
        vec2 random = stratify(stratum, findMSB(CD_PROBE_STRATA), fract(part + draw_random(seed)));
        sum = add_sums(sum, 1, gather(probe, origin, normal, facet.xyz, random, hash(seed + place.x + (place.y << 16))), 1);
    })
    float before = probe.history + first_ray, total = before + ray_count;
    ProbeSums(sums).at[index] = add_sums(before > 0 ? ProbeSums(sums).at[index] : NO_SUMS, before / total, sum, 1 / total);
}
