// Follows one reflected ray per pixel. Where it hits, that light takes the place of the environment's, so the result is
// a difference, with the roughness in alpha. With global illumination it takes out all that the lighting has guessed,
// and asks for a ray through the BVH to put in its place.
#include "render/adaptive/records.h"
#include "render/gi/request.glsl"

layout(constant_id = 2) const uint VARIANT = 0;
const uint SCATTERS = VARIANT & 1; // there are more samples to come, so rays may spread over the lobe
const uint IN_FRONT = VARIANT & 2; // it is for glass and blended surfaces, and needs global illumination
const uint FOGGED = VARIANT & 4;
const uint BY_QUADS = VARIANT & 8; // with TAA, a thread has a quad, whose rough pixels take turns
layout(push_constant, scalar) uniform Arguments {
#ifdef TRACED
    RAY_ARGUMENTS;
#endif
    CANDIDATE_ARGUMENTS;
    SHADING_ARGUMENTS;
    Pairs visibility;
    Pairs reflecting; // the same, or with the transparent surfaces that the outputs report
#ifndef TRACED
    Floats nearest;
#endif
    QuadsOut requests; // or without global illumination, the results; see reflected.glsl
    WordsOut shapes;   // of adaptive sampling's quads
    uint gbuffer, geometric_normals, blurred, blurred_unlit;
};

#include "render/camera.glsl"
#include "render/shading/light.glsl"
#include "render/shading/material.glsl"
#include "render/fog/medium.glsl"
#include "render/screen_space/reflected.glsl"

// Each of these includes defines find_reflected: the light along a ray, and how far to trust it.
#ifdef TRACED
#include "render/ray_tracing/reflection.glsl"
#else
#include "render/screen_space/screen_reflection.glsl"
#endif

const float ROUGHEST = 0.8;

uvec4 requested_ray = uvec4(0);

// How much the noise of a reflection shows.
float measure_contrast(float weight, float roughness) {
    return weight * fade(0, 0.8, roughness);
}

// With more samples to come, 2 by 2 pixels take turns to trace a rough reflection; in a still, only a faint one.
bool is_sparse(float contrast, float roughness) {
    return HAS(GI) && SCATTERS != 0 && roughness >= CD_SHARP_ROUGHNESS && (frame.sample_count == 1 || contrast < 0.3);
}

// Each sample of an opaque surface shows the mean of the rays so far, so late rays count for little. They are left out
// in the open, where no bright window stands among dark walls.
bool has_turn(uvec2 pixel, float contrast, vec3 sky_share) {
    bool is_early = IN_FRONT != 0 || max3(sky_share) < 0.3 ||
        frame.sample_index < max(frame.sample_count / (contrast < 0.04 ? 4 : 2), 4);
    return is_early && ((pixel.x ^ pixel.y) % 2 * 2 + pixel.y % 2 + frame.noise_index) % 4 == 0;
}

vec4 reflect_scene(uvec2 pixel, uvec2 seen, inout vec3 unlit) {
    Point point = find_point(pixel, uintBitsToFloat(seen.y), IN_FRONT == 0);
    cd_surface surface;
    Layers layers = no_layers();
    uint facet = 0;
    if (IN_FRONT == 0) {
        surface = cd_unpack_surface(texelFetch(cd_utextures_2d[gbuffer], TEXEL(pixel), 0));
        facet = texelFetch(cd_utextures_2d[geometric_normals], TEXEL(pixel), 0).x;
    }
    if (IN_FRONT != 0 || (HAS(OPAQUE_LAYERS) && surface.layered)) {
        Hit hit = find_hit(seen.x, pixel);
        surface = find_surface(hit, layers);
        surface.unlit = surface.unlit || (hit.flags & CD_FLAG_USER_SHADER) != 0;
        facet = IN_FRONT != 0 ? pack_geometric_normal(find_geometric_normal(hit), point.z) : facet;
    }
    if (surface.unlit || (surface.roughness >= ROUGHEST && layers.clearcoat == 0))
        return vec4(0);
    Bsdf r = make_bsdf(surface, layers, point.view);

    // One ray serves the stronger of the two lobes.
    vec3 weight = r.specular_albedo * under_sheen(r, r.sheen_albedo) * (1 - r.coat), peak = specular_peak(r),
        normal = r.normal;
    float roughness = r.roughness;
    bool is_coat = r.coat > 0.5 * max3(weight) * fade(0.1, 0.6, roughness);
    if (is_coat) {
        weight = vec3(r.coat);
        roughness = layers.clearcoat_roughness;
        peak = coat_peak(r);
        normal = layers.clearcoat_normal;
    }
    float worth = fade(0.6, ROUGHEST, roughness);
    if (!HAS(GI)) // what is rough and reflects little is not worth a trace; ambient occlusion has dimmed it already
        worth *= fade(0.2, 0.3, roughness - 2 * max(max3(weight) - 0.06, 0));
    worth *= fade(0, 0.3, layers.anisotropy); // one ray cannot stand for an anisotropic streak
    worth *= IN_FRONT != 0 ? layers.alpha : 1;
    if (FOGGED != 0 && IN_FRONT != 0) // the fog has been drawn by then
        worth *= find_fog_transmittance(point.position, point.view, point.z / -dot(point.view, frame.camera.forward));
    if (worth == 0)
        return vec4(0, 0, 0, -roughness);
    // What a mirror shows is not rasterised, so nothing would wake a quad for a line that its first samples miss.
    if (roughness < CD_SHARP_ROUGHNESS && frame.quad_capacity != 0 && frame.is_sparse == 0)
        shapes.at[4 * QUAD_INDEX(pixel / 2)] = CD_QUAD_MIXED;
    float alpha = roughness * roughness, spread = alpha;
    vec3 direction = normalize(peak);
    float contrast = measure_contrast(worth * max3(weight), roughness);
    bool takes_turns = is_sparse(contrast, roughness);
    if (SCATTERS != 0) {
        vec2 random = (takes_turns ? lattice_noise(pixel, frame.noise_index / 4) :
                       pixel_noise(BY_QUADS != 0 && roughness >= SHARED_ROUGHNESS ? pixel / 2 : pixel)).yx;
        vec3 across = normalize(cross(normal, vec3(0.6, 0.64, 0.48)));
        mat3 axes = mat3(across, cross(normal, across), normal);
        vec3 view = vec3(r.view * mat2x3(axes), clamped_cosine(normal, r.view));
        // Leaves out the tail of the GGX lobe.
        direction = axes * reflect(-view, sample_visible_normal(view, vec2(alpha), random * vec2(0.8, 1)));
        spread /= 2;
    }
    point.geometric_normal = unpack_geometric_normal(facet, point.z);
    direction =
        normalize(direction + point.geometric_normal.xyz * max(0.03 - dot(direction, point.geometric_normal.xyz), 0));
    float trust;
    Light light = find_reflected(point, direction, spread, trust);
    vec4 veil = vec4(0); // a mirror shows the sky as foggy as it is seen
    if (FOGGED != 0)
        veil = find_plain_veil(point.position, direction, ENDLESS) * fade(0.1, 0.4, roughness);
    if (FOGGED != 0 && !HAS(GI) && veil.a > 0) {
        vec3 sky = cover(vec4(environment_specular(peak, roughness) * frame.exposure, 1), veil).rgb;
        light = light * trust + Light(sky * (1 - trust), vec3(0));
        trust = 1;
    }
    if (trust == 0 && !HAS(GI))
        return vec4(0, 0, 0, roughness);
    Ambient ambient = find_ambient(point);
    vec3 escaping = specular_occlusion(r, ambient, discount_baked(ambient, surface.occlusion));
    vec3 lobe = HAS(GI) && !is_coat ? lobe_radiance(r) : environment_specular(peak, roughness);
    vec3 replaced = HAS(GI) ? apply_indirect_light(turn_indirect_light(ambient.indirect, peak), lobe) :
        min(environment_specular(direction, 0.7 * roughness), (1 + 3 * roughness) * lobe) * trust;
    light = tint(light * trust - Light(replaced * escaping * frame.exposure, vec3(0)), weight * worth);
    unlit = light[UNLIT];
    if (HAS(GI)) {
        vec3 share = weight * escaping * (worth * (1 - trust));
        bool traces = !takes_turns || has_turn(pixel, contrast, ambient.indirect.sky);
        requested_ray = uvec4(floatBitsToUint(max(roughness, 1e-6)), traces ? cd_pack_direction(direction) | 1 : 0,
                              packHalf2x16(share.rg), packHalf2x16(vec2(share.b, spread)));
        requests.at[REQUEST_BASE(pixel)] = uvec4(floatBitsToUint(light[LIT]), packUnorm4x8(vec4(unlit, 0)));
        requests.at[REQUEST_FOUND(pixel)].xy = uvec2(facet, seen.y);
        float sunk = 0.03 - dot(normalize(peak), point.geometric_normal.xyz); // a shading normal may turn it that far
        if (sunk > 0.1)
            lobe = mix(lobe, environment_specular(normalize(peak) + point.geometric_normal.xyz * sunk, roughness),
                       smoothstep(0.1, 0.4, sunk));
        requests.at[REQUEST_SKY(pixel)] = floatBitsToUint(vec4(lobe * frame.exposure * (1 - veil.a) + veil.rgb, 0));
    }
    return vec4(clamp(light[LIT], -frame.brightest, frame.brightest), roughness);
}

// A rough pixel whose turn it is not needs no ray.
bool borrows(uvec2 pixel, out float roughness) {
    cd_surface surface = cd_unpack_surface(texelFetch(cd_utextures_2d[gbuffer], TEXEL(pixel), 0));
    roughness = surface.roughness;
    return pixel != find_turn(pixel / 2) && roughness >= SHARED_ROUGHNESS && !surface.layered && !surface.unlit;
}

void reflect_pixel(uvec2 pixel) {
    uvec2 seen = reflecting.at[PIXEL_INDEX(pixel)];
    vec3 unlit = vec3(0);
    vec4 lit = vec4(0);
    if (seen.y != (IN_FRONT != 0 ? visibility.at[PIXEL_INDEX(pixel)].y : 0)) {
        if (BY_QUADS != 0 && borrows(pixel, lit.a))
            lit.a += BORROWS;
        else
            lit = reflect_scene(pixel, seen, unlit);
    }
    if (HAS(GI)) {
        requests.at[REQUEST_RAY(pixel)] = requested_ray;
    } else {
        requests.at[REFLECTED(pixel)] = floatBitsToUint(lit);
        if (HAS(UNLIT))
            requests.at[REFLECTED(pixel) + 1] = floatBitsToUint(vec4(unlit, 0));
    }
}

void main() {
    uvec2 place = SHADED_PIXEL(0), first = BY_QUADS != 0 ? find_turn(place) : place;
    FOR_EACH(i, 0, (BY_QUADS != 0 ? 4 : 1), {
        uvec2 pixel = first ^ uvec2(i % 2, i / 2);
        if (!IS_OUTSIDE(pixel))
            reflect_pixel(pixel);
    })
}
