// The environment's radiance. With HAS(SUN), its filtered maps lack the sun, which is a light that casts shadows.
#include "render/shading/directions.glsl"

#ifndef HAS_MAP // a shader that is slow to compile may ask at run time
#define HAS_MAP HAS(ENVIRONMENT_MAP)
#endif

vec3 environment_direction(vec3 world) {
    vec2 turn = frame.environment_turn;
    return vec3(turn.x * world.x - turn.y * world.z, world.y, turn.y * world.x + turn.x * world.z);
}

vec3 environment_level(uint map, vec3 direction, float level) {
    vec3 texel = vec3(1);
    if (HAS_MAP)
        texel = textureLod(cd_sampler_cube(map, frame.clamp_sampler), environment_direction(direction), level).rgb;
    return texel * frame.environment_radiance;
}

vec3 environment_specular(vec3 direction, float roughness) {
    return environment_level(frame.specular_map, direction,
                             (CD_SPECULAR_LEVELS - 1) * pow(max(roughness, 1e-6), 1 / CD_SPECULAR_CURVE));
}

// The irradiance over pi, which is the radiance of a white Lambertian surface.
vec3 environment_irradiance(vec3 normal) {
    return environment_level(frame.irradiance_map, normal, 0);
}

vec3 find_sun() {
    return turn_environment(frame.environment_turn, frame.sun.direction);
}

vec3 sun_irradiance() {
    return frame.sun.irradiance * frame.environment_radiance;
}

cd_light_record make_sun_light() {
    return cd_light_record(vec3(0), -1, vec3(0), 0, sun_irradiance(), 0, -find_sun(), 1, vec3(0), frame.sun.slot,
                           vec3(0), 0, frame.sun.radius, 0, uint[](0, 0));
}

// These two have the sun, as the filtered maps would.
vec3 whole_irradiance(vec3 normal) {
    vec3 sun = HAS(SUN) ? sun_irradiance() * (max(dot(normalize_or(normal, vec3(0)), find_sun()), 0) / PI) : vec3(0);
    return environment_irradiance(normal) + sun;
}

vec3 whole_specular(vec3 direction, float roughness) {
    vec3 sky = environment_specular(direction, roughness);
    if (!HAS(SUN))
        return sky;
    vec3 unit = normalize_or(direction, vec3(0)), apart = unit - find_sun();
    float alpha2 = min(pow(max(roughness, 0.01), 4) + frame.sun.radius * frame.sun.radius / 4, 1);
    float d = mix(alpha2, 1, dot(apart, apart) / 4), whole = 4 / (1 + 3 * pow(alpha2, 0.835)); // the second is a fit
    return sky + sun_irradiance() * (alpha2 * max(dot(unit, find_sun()), 0) / (PI * d * d * whole));
}

// A roughness of 0 reads the map itself.
vec3 environment_blurred(vec3 direction, float roughness) {
    if (!HAS(ENVIRONMENT_MAP) || roughness > 0)
        return whole_specular(direction, roughness);
    vec2 uv = panorama_uv(normalize(environment_direction(direction)));
    uv = pad_panorama_uv(uv, frame.environment_size, frame.environment_padded_size);
    return textureLod(cd_sampler_2d(frame.environment_map, frame.panorama_sampler), uv, 0).rgb *
        frame.environment_radiance;
}

vec3 environment_background(vec3 direction) {
    return environment_blurred(direction, frame.background_blur);
}
