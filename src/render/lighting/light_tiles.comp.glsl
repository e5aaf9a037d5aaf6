// Tests 32 lights per thread against one tile of the picture, and writes a bit for each.
#version 460
#include "render/common.glsl"

layout(local_size_x_id = 1) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Lights lights;
    WordsOut masks;
    Vec4sOut spheres;
    LightCounts counts; // cleared for the next pass
};

#include "render/lighting/light_volume.glsl"

// A light's bounding sphere in view space, as a centre and a radius. That of a narrow spot light lies ahead of the
// light, and passes through it.
vec4 light_sphere(uint index) {
    cd_light_record light = lights.at[index];
    vec3 center = relative_to_eye(frame.camera, light.position_high, light.position_low);
    if (light.radius * light.inverse_range < 0.999)
        center += light.direction * light.radius;
    return vec4(view_from_world(frame.camera, center), light.radius);
}

void main() {
    uint tile = gl_WorkGroupID.x * gl_WorkGroupSize.x + THREAD, word = gl_WorkGroupID.y;
    if (tile >= frame.light_tiles_x * frame.light_tiles_y)
        return;
    if (tile == 0 && word == 0)
        counts.value = cd_light_counts(0, 0);
    vec4 bounds = tile_bounds(tile);
    bool flat_view = frame.camera.orthographic != 0;
    vec4 normal_lengths = flat_view ? vec4(1) : sqrt(1 + bounds * bounds);
    uint mask = 0;
    FOR_EACH(bit, 0, min(32, frame.light_count - 32 * word), {
        vec4 sphere = light_sphere(32 * word + bit);
        if (tile == 0)
            spheres.at[32 * word + bit] = sphere;
        vec4 inside = (sphere.xyxy - bounds * (flat_view ? 1 : sphere.z)) * vec4(1, 1, -1, -1) +
            sphere.w * normal_lengths;
        if (min(min(inside.x, inside.y), min(inside.z, inside.w)) > 0 && sphere.w > 0 && sphere.z > -sphere.w)
            mask |= 1u << bit;
    })
    masks.at[tile * gl_NumWorkGroups.y + word] = mask;
}
