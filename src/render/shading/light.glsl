// The light that a surface sends to the eye. Needs `constants` and the lights and maps of lighting.comp.glsl.
#include "render/shading/brdf.glsl"
#include "render/shading/environment.glsl"

// What is the same for every light at one point.
struct Reflector {
    vec3 position, normal, view;
    float nv, alpha2;
    vec3 diffuse, f0;
    vec3 gain;  // of the specular lobe, for the light that scatters more than once (Turquin, 2019)
    vec2 split; // of the lobe's albedo: f0 * x + y
};

Reflector make_reflector(cd_surface surface, vec3 position, vec3 view) {
    Reflector r;
    r.position = position;
    r.normal = surface.normal;
    r.view = view;
    r.nv = clamp(abs(dot(r.normal, view)), 1e-4, 1);
    float alpha = max(surface.roughness * surface.roughness, MIN_ALPHA);
    r.alpha2 = alpha * alpha;
    r.diffuse = surface.base_color * (1 - surface.metallic);
    r.f0 = mix(vec3(DIELECTRIC_F0), surface.base_color, surface.metallic);
    vec2 at = (vec2(r.nv, surface.roughness) * (CD_BRDF_SIZE - 1) + 0.5) / CD_BRDF_SIZE;
    r.split = textureLod(cd_sampler_2d(brdf_table, frame.clamp_sampler), at, 0).xy;
    r.gain = 1 + r.f0 * (1 / (r.split.x + r.split.y) - 1);
    return r;
}

// The BRDF times the cosine, times pi.
vec3 reflectance(Reflector r, vec3 to_light, float nl) {
    vec3 between = r.view + to_light;
    between *= inversesqrt(max(dot(between, between), 1e-12));
    float grazing = pow5(1 - clamp(dot(r.view, between), 0, 1));
    float lobe = ggx_distribution(clamp(dot(r.normal, between), 0, 1), r.alpha2) * ggx_visibility(r.nv, nl, r.alpha2);
    return nl * (lobe * r.gain * mix(r.f0, vec3(1), grazing) + (1 - DIELECTRIC_F0) * (1 - grazing) * r.diffuse);
}

// KHR_lights_punctual; times pi.
vec3 punctual_light(Reflector r, cd_light_record light, bool may_be_directional) {
    vec3 to_light = -light.direction;
    float strength = 1;
    if (!may_be_directional || light.inverse_range >= 0) {
        to_light = relative_to_eye(frame.camera, light.position_high, light.position_low) - r.position;
        float distance2 = max(dot(to_light, to_light), 1e-20);
        float reach2 = distance2 * light.inverse_range * light.inverse_range;
        if (reach2 >= 1)
            return vec3(0);
        float inverse_distance = inversesqrt(distance2);
        to_light *= inverse_distance;
        float cone = clamp(light.cone_offset - dot(light.direction, to_light) * light.cone_scale, 0, 1);
        strength = (1 - reach2 * reach2) * cone * cone * inverse_distance * inverse_distance;
    }
    float nl = dot(r.normal, to_light);
    return nl > 0 ? light.color * strength * reflectance(r, to_light, nl) : vec3(0);
}

vec3 listed_lights(Reflector r, uint cell) {
    vec3 sum = vec3(0);
    uvec2 list = light_cells.at[cell];
    if (list.x < list.y) {
        do
            sum += punctual_light(r, lights.at[light_entries.at[list.x]], false);
        while (++list.x < list.y);
    }
    return sum;
}

vec3 direct_light(Reflector r, uvec2 pixel, float z) {
    vec3 sum = vec3(0);
    if (frame.global_light_count > 0) {
        uint i = 0;
        do
            sum += punctual_light(r, global_lights.at[i], true);
        while (++i < frame.global_light_count);
    }
    if (HAS(LIGHT_LISTS)) {
        float slice = log2(max(z, frame.slice_start) + frame.slice_shift) * frame.slice_scale + frame.slice_bias;
        uvec2 tile = pixel >> frame.light_tile_shift;
        uint cell = (tile.y * frame.light_tiles_x + tile.x) * CD_LIGHT_SLICES + uint(clamp(slice, 0, CD_LIGHT_SLICES - 1));
        if (HAS(CPU)) { // one cell at a time, so that each light is loaded once for all lanes
            for (bool done = false; !done;) {
                uint first = subgroupBroadcastFirst(cell);
                if (first == cell) {
                    sum += listed_lights(r, first);
                    done = true;
                }
            }
        } else {
            sum += listed_lights(r, cell);
        }
    }
    return sum * (1 / PI);
}

// The split sum (Karis, 2013). What the dielectric's lobe does not reflect reaches the diffuse layer.
vec3 environment_light(Reflector r, cd_surface surface) {
    float albedo = r.split.x + r.split.y;
    float coat = (DIELECTRIC_F0 * r.split.x + r.split.y) * (1 + DIELECTRIC_F0 * (1 / albedo - 1));
    vec3 specular = (r.f0 * r.split.x + r.split.y) * r.gain, diffuse = r.diffuse * (1 - coat);
    if (HAS(ENVIRONMENT_MAP)) {
        // A rough lobe peaks nearer the normal than the mirror direction.
        vec3 peak = mix(reflect(-r.view, r.normal), r.normal, r.alpha2);
        specular *= environment_specular(peak, surface.roughness);
        diffuse *= environment_irradiance(r.normal);
    }
    // A smooth surface seen head on escapes its occlusion (Lagarde and de Rousiers, 2014).
    if (surface.occlusion < 1)
        specular *= clamp(pow(r.nv + surface.occlusion, exp2(-16 * sqrt(r.alpha2) - 1)) - 1 + surface.occlusion, 0, 1);
    return (specular + diffuse * surface.occlusion) * frame.environment_radiance;
}

// Radiance times exposure.
vec3 shade(cd_surface surface, uvec2 pixel, float depth) {
    float z = distance_from_depth(frame.camera, depth);
    vec3 position = world_from_view(frame.camera, view_from_pixel(frame.camera, pixel, z));
    vec3 view = -normalize(world_from_view(frame.camera, ray_direction(frame.camera, pixel)));
    Reflector r = make_reflector(surface, position, view);
    vec3 radiance = direct_light(r, pixel, z);
    if (HAS(ENVIRONMENT))
        radiance += environment_light(r, surface);
    return min(radiance * frame.exposure, 1e30) + surface.emissive;
}
