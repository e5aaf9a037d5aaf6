// A light's reach, for sorting lights into cells.
#include "render/camera.glsl"

// The centre and radius of a sphere in view space. That of a narrow spot lies ahead of it, and passes through it.
vec4 light_sphere(uint index) {
    cd_light_record light = lights.at[index];
    vec3 center = relative_to_eye(frame.camera, light.position_high, light.position_low);
    if (light.radius * light.inverse_range < 0.999)
        center += light.direction * light.radius;
    return vec4(view_from_world(frame.camera, center), light.radius);
}

// The corners of a tile's rays at z = 1, or on any plane of an orthographic view.
vec4 tile_bounds(uint tile) {
    uvec2 at = uvec2(tile % frame.light_tiles_x, tile / frame.light_tiles_x);
    return vec4(view_from_pixel(frame.camera, vec2(at << frame.light_tile_shift) - 0.5, 1).xy,
                view_from_pixel(frame.camera, vec2(at + 1 << frame.light_tile_shift) - 0.5, 1).xy);
}
