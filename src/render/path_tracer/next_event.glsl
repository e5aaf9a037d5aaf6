// Next-event estimation: samples the environment, an emissive triangle and a light. BSDF sampling can also hit the
// first two, and an area light, so multiple importance sampling weights them by the power heuristic (Veach, 1997).

const uint TO_RADIANCE = 0, TO_LIGHT = 1;
const uint INTO_LIGHT = 2; // the BSDF chose its direction, which meets an area light
const uint IN_FOG = 3;

// A shadow ray, and what it brings if nothing blocks it.
struct Connection {
    Ray ray;
    vec3 light;    // exposed; before the BSDF is applied, the irradiance on a surface that faces it
    vec3 incoming; // the direction that the BSDF sees
    float density; // with which next-event estimation chooses that direction; 0 for a punctual light
    uint kind;
};

float sky_density_at(uint leaf, float sine) {
    return leaf_chance(Floats(rays.sky_tree), CD_SKY_TREE_LEVELS, leaf) * (SKY_CELLS.x * SKY_CELLS.y) /
        (2 * PI * PI * max(sine, 1e-6));
}

// A uniform environment is not sampled here, since BSDF sampling does better.
float sky_density(vec3 direction) {
    if (!HAS(ENVIRONMENT_MAP))
        return 0;
    uvec2 cell = min(uvec2(panorama_uv(environment_direction(direction)) * SKY_CELLS), SKY_CELLS - 1);
    return sky_density_at(cell.y * SKY_CELLS.x + cell.x, length(direction.xz));
}

vec3 step_off(Spot spot, vec3 direction) {
    return spot.position +
           spot.geometric_normal * (dot(spot.geometric_normal, direction) < 0 ? -spot.margin : spot.margin);
}

Connection connect_to_sky(Spot spot, vec2 random) {
    uint leaf = pick_leaf(Floats(rays.sky_tree), CD_SKY_TREE_LEVELS, random);
    vec3 on_map = panorama_direction((vec2(leaf % SKY_CELLS.x, leaf / SKY_CELLS.x) + random) / SKY_CELLS);
    vec3 direction = turn_environment(frame.environment_turn, on_map);
    float density = sky_density_at(leaf, length(direction.xz));
    return Connection(Ray(step_off(spot, direction), direction, 0, FARTHEST, NO_BULB),
                      density > 0 ? environment_blurred(direction, 0) * (frame.exposure / density) : vec3(0),
                      direction, density, TO_RADIANCE);
}

float emitter_density(uint leaf, Spot emitter, vec3 from) {
    return leaf_chance(Floats(rays.emitter_tree), rays.emitter_levels, leaf) * triangle_density(emitter, from);
}

Connection connect_to_emitter(Spot spot, vec2 random) {
    if (Floats(rays.emitter_tree).at[1] == 0)
        return Connection(Ray(spot.position, spot.geometric_normal, 0, 0, NO_BULB), vec3(0), spot.geometric_normal, 0,
                          TO_RADIANCE);
    uint leaf = pick_leaf(Floats(rays.emitter_tree), rays.emitter_levels, random), member = find_emitter(leaf);
    Spot emitter;
    Hit hit = load_triangle(member, leaf - RayMembers(rays.members).at[member].first_leaf,
                            sqrt(random.x) * vec2(1 - random.y, random.y), emitter);
    vec3 incoming = normalize_or(emitter.position - spot.position, spot.geometric_normal);
    face_ray(hit, emitter, incoming);
    vec3 radiance = find_emission(hit);
    float density = emitter_density(leaf, emitter, spot.position);
    vec3 origin = step_off(spot, incoming), apart = step_off(emitter, -incoming) - origin;
    return Connection(Ray(origin, normalize_or(apart, incoming), 0, 0.9999 * length(apart), NO_BULB),
                      density > 0 ? radiance / density : vec3(0), incoming, density, TO_RADIANCE);
}

// `lift` raises the ray to the smooth surface, so that a coarse mesh has no ragged terminator.
Connection connect_to_light(Spot spot, vec3 normal, float lift, LightSample chosen, vec2 place, uint kind) {
    vec3 origin = step_off(spot, spot.geometric_normal * dot(normal, chosen.direction));
    if (dot(normal, chosen.direction) > 0)
        origin += spot.geometric_normal * (lift * fade(0.1, 0.5, dot(spot.geometric_normal, chosen.direction)));
    return Connection(ray_to_sample(spot.position, origin, chosen, place), chosen.irradiance * frame.exposure,
                      chosen.direction, chosen.density, kind);
}

// The same area light, in another direction.
LightSample aim_anew(LightSample chosen, vec3 position, vec3 direction) {
    Emitter emitter = find_emitter_of(chosen.light, position);
    chosen.aim = meet_emitter(emitter, direction);
    chosen.direction = direction;
    chosen.density = max(emitter_density_at(emitter, chosen.aim), 1e-30);
    chosen.irradiance = chosen.aim != vec3(0) ? chosen.radiance / chosen.density : vec3(0);
    return chosen;
}

// The power heuristic's weight, for a connection whose light is already divided by its own density.
float weigh_connection(Connection connection, float bsdf_density) {
    if (HAS(AREA_LIGHTS) && connection.kind == INTO_LIGHT)
        return 1 / (bsdf_density / connection.density + connection.density / max(bsdf_density, 1e-30));
    return connection.density > 0 ? power_share(connection.density, bsdf_density) : 1;
}
