// Reading the environment's maps, which frame.environment_radiance then multiplies.
#include "render/shading/directions.glsl"

vec3 environment_direction(vec3 world) {
    vec2 turn = frame.environment_turn;
    return vec3(turn.x * world.x - turn.y * world.z, world.y, turn.y * world.x + turn.x * world.z);
}

vec3 environment_background(vec3 direction) {
    vec2 uv = panorama_uv(normalize(environment_direction(direction)));
    return textureLod(cd_sampler_2d(environment_map, frame.panorama_sampler), uv, 0).rgb;
}

vec3 environment_specular(vec3 direction, float roughness) {
    float level = (CD_SPECULAR_LEVELS - 1) * pow(max(roughness, 1e-6), 1 / CD_SPECULAR_CURVE);
    return textureLod(cd_sampler_cube(specular_map, frame.clamp_sampler), environment_direction(direction), level).rgb;
}

// Over pi: the radiance of a white Lambertian surface.
vec3 environment_irradiance(vec3 normal) {
    return textureLod(cd_sampler_cube(irradiance_map, frame.clamp_sampler), environment_direction(normal), 0).rgb;
}
