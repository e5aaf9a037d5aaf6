// Single scattering in volumetric fog, by next-event estimation from one point of a ray.

// `hidden` is the share of the ray that the fog stops, in proportion to which the point is chosen.
Connection connect_in_fog(Ray ray, float hidden, vec2 random, vec2 choice, vec2 place) {
    float distance = min(find_fog_distance(ray.origin, ray.direction, 1 - random.x * hidden), 1e9);
    vec3 position = ray.origin + ray.direction * distance;
    float sun_chance = frame.sun.radius == 0 ? 0 : WITH(LIGHTS) ? 0.5 : 1;
    LightSample chosen = LightSample(make_sun_light(), find_sun(), sun_irradiance(), vec3(0), vec3(0), 0);
    bool is_sun = random.y < sun_chance || !WITH(LIGHTS);
    if (!is_sun)
        chosen = sample_light(position, vec3(0), 1, choice, place);
    float weight = hidden * frame.exposure * find_phase(FOG.anisotropy, dot(ray.direction, chosen.direction)) /
        (is_sun ? max(sun_chance, 0.5) : 1 - sun_chance);
    return Connection(ray_to_sample(position, position, chosen, place), chosen.irradiance * FOG.albedo * weight,
                      chosen.direction, 0, IN_FOG);
}
