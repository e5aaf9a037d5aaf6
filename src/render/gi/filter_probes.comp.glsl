// One level of an a-trous filter over the probes of a surface (Dammertz and others, 2010). From the second level on, it
// keeps the differences that noise does not explain (Schied and others, 2017). The last level makes the probes' light.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Words noisy;
    WordsOut filtered;
    uint level, is_last;
    uint frame_rays;
};

#include "render/camera.glsl"
#include "render/gi/probe.glsl"

const vec2 DEVIATIONS = vec2(2, 3); // by which the near light and the far light of one surface may differ
const float ENOUGH_RAYS = 128;      // for the near share

// The mean of the near light and of the far light, and the deviation of one ray's.
vec4 measure(Sums sums) {
    vec2 means = vec2(dot(sums.near_light.rgb, LUMINANCE), dot(sums.far_light.rgb + sums.sky.rgb, LUMINANCE));
    vec2 weights = vec2(1, 1 / max(sums.near_share.w, 1e-3));
    means *= weights;
    return vec4(means, sqrt(max(vec2(sums.near_light.w, sums.far_light.w) * weights - means * means, 0)));
}

// The sky's part is a ratio, so it has no noise in the open, and is exactly 0 in a closed room (Heitz and others,
// 2018).
void write_light(uint index, Sums sums) {
    vec3 detail = sums.near_share.rgb / max(sums.near_share.w, 1e-3);
    vec3 shown = mix(vec3(sums.sky.w), sums.sky.rgb / sums.whole_sky.rgb, greaterThan(sums.whole_sky.rgb, vec3(1e-30)));
    vec3 sky = min(detail * shown, 4), bounced = sums.near_light.rgb + detail * sums.far_light.rgb;
    // The environment's own lookup already follows the normal.
    vec3 gradient = sums.gradient.xyz * (clamp(1 - dot(shown, LUMINANCE), 0, 1) / max(sums.gradient.w, 1e-30));
    PairsOut(filtered).at[3 * index] = floatBitsToUint(bounced.rg);
    PairsOut(filtered).at[3 * index + 1] = uvec2(floatBitsToUint(bounced.b), packSnorm4x8(vec4(gradient / 2, 0)));
    PairsOut(filtered).at[3 * index + 2] = uvec2(packHalf2x16(sky.rg), packHalf2x16(vec2(sky.b, sums.whole_sky.w)));
}

void main() {
    uvec2 place;
    uint layer;
    if (!find_probe(THREAD_PIXEL, place, layer))
        return;
    uint index = probe_index(place, layer);
    Probe probe = Probes(frame.probes).at[index];
    if (probe.normal == 0)
        return;
    int stride = 1 << level;
    vec3 normal = cd_unpack_direction(probe.normal);
    float tolerance = 0.3 * stride * frame.probe_spacing * pixel_width(probe.z);
    float rays = (probe.history + frame_rays) * (stride * stride);
    vec4 own = measure(ProbeSums(noisy).at[index]);
    Sums sum = NO_SUMS;
    vec3 totals = vec3(0); // of the near share, the near light, and all that is far
    FOR_EACH(i, 0, 9, {
        ivec2 offset = ivec2(i % 3, i / 3) - 1;
        uvec2 at = uvec2(ivec2(place) + offset * stride);
        bool inside = at.x < frame.probe_columns && at.y < frame.probe_rows;
        uint other_index = probe_index(inside ? at : place, layer);
        uvec4 other = fetch_probe(Pairs(frame.probes), other_index);
        float weight = inside && other.w != 0 ?
            weigh_probe(probe.position, normal, uintBitsToFloat(other.xyz), cd_unpack_direction(other.w), tolerance) :
                0;
        if (weight > 0.01) {
            Sums sums = ProbeSums(noisy).at[other_index];
            vec4 theirs = measure(sums);
            vec2 noise = DEVIATIONS * max(own.zw, theirs.zw) * inversesqrt(rays);
            vec2 apart = (own.xy - theirs.xy) / max(noise, 1e-30);
            vec3 weights = vec3(i == 4 ? 1 : fade(ENOUGH_RAYS / 2, ENOUGH_RAYS, rays),
                                level == 0 ? vec2(1) : exp(-apart * apart)) *
                (weight * (2 - abs(offset.x)) * (2 - abs(offset.y)));
            sum.near_share += sums.near_share * weights.xxxz;
            sum.near_light += sums.near_light * weights.y;
            sum.far_light += sums.far_light * weights.z;
            sum.sky += sums.sky * weights.z;
            sum.whole_sky += sums.whole_sky * weights.z;
            sum.gradient += sums.gradient * weights.z;
            totals += weights;
        }
    })
    sum = Sums(sum.near_light / totals.y, sum.near_share / totals.xxxz, sum.far_light / totals.z, sum.sky / totals.z,
               sum.whole_sky / totals.z, sum.gradient / totals.z);
    if (is_last != 0)
        write_light(index, sum);
    else
        ProbeSums(filtered).at[index] = sum;
}
