// Next-event estimation for a matte surface on a path. Needs bvh/traverse.glsl.
#define HAS_MAP (frame.environment_size != 0)
#include "render/shading/environment.glsl"
#include "render/shading/punctual_light.glsl"
#include "render/ray_tracing/light_sampling.glsl"

// The kinds of shadow ray. The first is to an emitter too, but from the probe that the path began at.
const uint FROM_PROBE = 0, EMITTERS = 1, SUN = 2, LIGHTS = 3, KINDS = 4;

bool has_kind(uint kind) {
    return kind <= EMITTERS ? WORLD.tree_levels > 0 : kind == SUN ? frame.sun.radius > 0 :
        frame.global_light_count + frame.light_count > 0;
}

float find_emitter_density(uint leaf, Spot emitter, vec3 from) {
    return leaf_chance(BVH_TABLE(Floats, tree), WORLD.tree_levels, leaf) * triangle_density(emitter, from);
}

// The exposed radiance of a white matte surface that one kind of light gives, if nothing stops `ray`.
vec3 aim_at_light(vec3 origin, vec3 normal, uint kind, vec2 choice, vec2 place, out Ray ray) {
    vec3 light = vec3(0);
    ray = Ray(origin, normal, 0, 0, NO_BULB);
    if (kind <= EMITTERS) {
        uint leaf = min(pick_leaf(BVH_TABLE(Floats, tree), WORLD.tree_levels, place), WORLD.leaf_count - 1);
        Spot emitter;
        Hit hit = load_emitter(leaf, sqrt(place.x) * vec2(1 - place.y, place.y), emitter);
        ray.direction = normalize_or(emitter.position - origin, normal);
        face_ray(hit, emitter, ray.direction);
        ray.far = 0.9999 * distance(emitter.position + emitter.geometric_normal * emitter.margin, origin);
        float density = find_emitter_density(leaf, emitter, origin), cosine = dot(normal, ray.direction) / PI;
        if (density > 0 && cosine > 0 && is_traced(hit.instance, instances.at[hit.instance].layers))
            light = find_emission(hit) * (cosine / density * power_share(density, cosine));
    } else {
        LightSample chosen = LightSample(make_sun_light(), find_sun(), sun_irradiance(), vec3(0), vec3(0), 0);
        if (kind == LIGHTS)
            chosen = sample_light(origin, normal, 0, choice, place);
        ray = ray_to_sample(origin, origin, chosen, place);
        ray.far *= casts_shadows;
        light = chosen.irradiance * (max(dot(normal, chosen.direction), 0) * frame.exposure / PI);
    }
    return light;
}
