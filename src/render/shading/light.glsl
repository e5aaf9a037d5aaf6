// The light that a surface sends to the eye. Needs `constants` and SHADING_ARGUMENTS.
#include "render/shading/punctual_light.glsl"
#include "render/shading/bsdf.glsl"
#include "render/shading/area_lobes.glsl"
#ifdef TRACED
#include "render/ray_tracing/shadow.glsl"
#define SHADOWED true
#else
#include "render/shading/shadow.glsl"
#define SHADOWED HAS(SHADOWS)
#endif
#include "render/shading/probes.glsl"

// What a ray sees, in two parts. The first is radiance, which is exposed and tone mapped. The second comes from unlit
// surfaces and a plain background, which keep their colour also behind glass and in a mirror.
#define Light mat2x3
const int LIT = 0, UNLIT = 1;

Light tint(Light light, vec3 color) {
    return Light(light[LIT] * color, light[UNLIT] * color);
}

// The sun's highlight is as wide as its disc. What shows of it through glass is part of the background.
Bsdf face_sun(Bsdf r) {
    float spread = frame.sun.radius * frame.sun.radius / 4;
    r.alpha2 = min(r.alpha2 + spread, 1);
    r.transmitted = vec3(0);
    if (HAS(CLEARCOAT))
        r.layers.clearcoat_roughness = sqrt(sqrt(min(alpha_squared(r.layers.clearcoat_roughness) + spread, 1)));
    return r;
}

// The radiance that one light gives, times pi.
vec3 one_light(Bsdf r, Point point, cd_light_record light, bool may_be_directional) {
    vec3 to_light, color;
    bool has_area = is_area_light(light);
    if (has_area) {
        Emitter emitter = find_emitter_of(light, point.position);
        color = emitter.strength > 0 ? light.color * emitter.strength * reflect_emitter(r, emitter) : vec3(0);
        if (!(max3(color) > 0))
            return vec3(0);
        to_light = normalize(emitter.center);
        point.lit_from_behind = passes_light(r) && dot(r.normal, to_light) <= 0;
    } else {
        float strength = light_strength(light, point.position, may_be_directional, to_light);
        if (strength == 0)
            return vec3(0);
        point.lit_from_behind = dot(r.normal, to_light) <= 0;
        if (point.lit_from_behind && !passes_light(r) && r.coat == 0)
            return vec3(0);
        color = light.color * strength;
    }
    if (SHADOWED && point.shadowed)
        color *= light_visibility(point, light, to_light);
    return has_area ? color : color * reflectance(r, to_light);
}

uint light_cell(Point point) {
    float slice = log2(max(point.z, frame.slice_start) + frame.slice_shift) * frame.slice_scale + frame.slice_bias;
    uvec2 tile = point.pixel >> frame.light_tile_shift;
    return (tile.y * frame.light_tiles_x + tile.x) * CD_LIGHT_SLICES +
           (frame.light_depth_bounds != 0 ? uint(!point.opaque) :
            uint(to_whole(floor(clamp(slice.xx, 0, CD_LIGHT_SLICES - 1))).x));
}

// The range of entries that a light cluster lists; with no lists, of the lights themselves.
uvec2 light_range(uint cell) {
    return HAS(ALL_LIGHTS) ? uvec2(0, frame.light_count) : light_cells.at[cell];
}

vec3 listed_lights(Bsdf r, Point point, uvec2 range) {
    vec3 sum = vec3(0);
    FOR_EACH(i, range.x, range.y, {
        cd_light_record light = Lights(frame.lights).at[HAS(ALL_LIGHTS) ? i : light_entries.at[i]];
        if (!HAS(ALL_LIGHTS) || light.radius > 0)
            sum += one_light(r, point, light, false);
    })
    return sum;
}

vec3 direct_light(Bsdf r, Point point) {
    vec3 sum = vec3(0);
    if (HAS(SUN)) { // in one loop with the others, so that its shadow's code is compiled once
        FOR_EACH(i, 0, frame.global_light_count + uint(frame.sun.radius > 0), {
            cd_light_record light = make_sun_light();
            Bsdf own = r;
            if (i < frame.global_light_count)
                light = Lights(frame.global_lights).at[i];
            else
                own = face_sun(r);
            sum += one_light(own, point, light, true);
        })
    } else {
        FOR_EACH(i, 0, frame.global_light_count, sum += one_light(r, point, Lights(frame.global_lights).at[i], true);)
    }
#ifndef TRACED
    // One light cluster at a time, so that each light is loaded once for all lanes.
    if (HAS(LIGHT_LISTS) && HAS(CPU) && !HAS(ALL_LIGHTS)) {
        uint cell = light_cell(point);
        for (bool done = false; !done;) {
            uint first = subgroupBroadcastFirst(cell);
            if (first == cell) {
                sum += listed_lights(r, point, light_range(first));
                done = true;
            }
        }
        return sum * (1 / PI);
    }
#endif
    if (HAS(LIGHT_LISTS))
        sum += listed_lights(r, point, light_range(light_cell(point)));
    return sum * (1 / PI);
}

Ambient find_ambient(Point point) {
    mat2x4 found = mat2x4(vec4(0, 0, 0, 1), vec4(0));
    if (HAS(AO) && point.opaque)
        found = unpack_occlusion(fetch_pair(ambient, PIXEL_INDEX(point.pixel)));
    return Ambient(found[0].xyz, max(found[0].w, 0), found[1].rgb, find_indirect_light(point));
}

// Radiance times exposure.
vec3 shade(Bsdf r, cd_surface surface, Point point, Ambient around) {
    vec3 radiance = direct_light(r, point);
    if (HAS(ENVIRONMENT) || HAS(GI))
        radiance += environment_light(r, around, surface.occlusion);
    return min(radiance * frame.exposure, 1e30) + surface.emissive * (1 - r.coat);
}

vec3 shade(Bsdf r, cd_surface surface, Point point) {
    return shade(r, surface, point, find_ambient(point));
}
