// What a reflected ray sees of the scene: its first surface, lit by the environment, and by its sun and one light with
// their shadows.
#include "render/ray_tracing/light_sampling.glsl"
#include "render/ray_tracing/members.glsl"

Light find_reflected(Point point, vec3 direction, float spread, out float trust) {
    start_sequence(point.pixel, frame.noise_index);
    draw_chance(0);
    Ray ray = Ray(step_off_picture(point, direction), direction, 0, FARTHEST, NO_BULB);
    trust = float(trace_surface(ray, FOR_SURFACE, false, PLAIN_MISS));
    if (trust == 0)
        return Light(0);
    Spot spot;
    Hit hit = load_triangle(payload.member, payload.triangle, payload.weights, spot);
    face_ray(hit, spot, direction);
    float distance = length(spot.position - ray.origin);
    set_footprint(hit, spot, direction, frame.footprint * pixel_width(point.z + distance) + spread * distance);
    Layers layers;
    cd_surface surface = find_surface(hit, layers);
    if (HAS(UNLIT) && surface.unlit)
        return Light(vec3(0), surface.base_color);

    Bsdf r = make_bsdf(surface, layers, -direction);
    vec3 radiance = environment_light(r, OPEN_AMBIENT, surface.occlusion);
    if (HAS(TRANSMISSION)) { // behind glass is the environment; a solid bends the ray twice, as a ball would
        vec3 inside = refract(direction, faceforward(r.normal, direction, r.normal), 1 / max(layers.ior, 1));
        vec3 leaving = layers.thickness > 0 ? reflect(-direction, inside) : direction;
        radiance += transmittance(r) * whole_specular(leaving, r.roughness);
    }
    radiance = radiance * frame.exposure + (emits(hit) ? surface.emissive * (1 - r.coat) : vec3(0));
    vec2 place = draw_pair(2);
    LightSample chosen = sample_light(spot.position, r.normal, 0, draw_pair(1), place);
    vec3 direct = chosen.irradiance * reflectance(r, chosen.direction) * (frame.exposure / PI);
    if (max3(direct) > 0) {
        float lift = smooth_lift(hit, hit.face_normal) * fade(0.1, 0.5, dot(spot.geometric_normal, chosen.direction));
        vec3 origin = spot.position + spot.geometric_normal * (spot.margin + lift);
        radiance += direct * trace_shadow(ray_to_sample(spot.position, origin, chosen, place), FOR_PUNCTUAL_LIGHT);
    }
    direct = HAS(SUN) ? sun_irradiance() * reflectance(face_sun(r), find_sun()) * (frame.exposure / PI) : vec3(0);
    if (max3(direct) > 0) {
        float lift = smooth_lift(hit, hit.face_normal) * fade(0.1, 0.5, dot(spot.geometric_normal, find_sun()));
        vec3 origin = spot.position + spot.geometric_normal * (spot.margin + lift);
        radiance += direct * trace_shadow(ray_to_light(origin, make_sun_light(), place), FOR_PUNCTUAL_LIGHT);
    }
    return Light(radiance, vec3(0));
}
