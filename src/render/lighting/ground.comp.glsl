// The shadow catcher: darkens the background where a floor under the world would be in shadow, by the share of light
// that it would lose.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    SHADING_ARGUMENTS;
    Pairs visibility;
    uint color_image;
    uint first_row;
};

#include "render/camera.glsl"
#include "render/shading/light.glsl"

// Each shadow map stands for an equal share of the environment's light. The samples of a still divide them among
// themselves.
float sky_visibility(Point point) {
    uint stride = min(1u << findLSB(frame.sample_count), 16);
    float lit = 0;
    FOR_EACH(i, 0, frame.sky_shadow_count / stride,
             lit += map_visibility(point, frame.first_sky_shadow + i * stride + frame.sample_index % stride, true);)
    return frame.sky_shadow_count > 0 ? lit * stride / frame.sky_shadow_count : 1;
}

void main() {
    const vec3 UP = vec3(0, 1, 0);
    uvec2 pixel = SHADED_PIXEL(first_row);
    if (IS_OUTSIDE(pixel) || visibility.at[PIXEL_INDEX(pixel)].y != 0)
        return;
    float start = world_from_view(frame.camera, view_from_pixel(frame.camera, pixel, 0)).y;
    float descent = world_from_view(frame.camera, ray_direction(frame.camera, pixel)).y;
    if (descent > -1e-6 || start <= frame.ground_height)
        return;
    Point point = find_point_at(pixel, (frame.ground_height - start) / descent, false);
    point.geometric_normal = vec4(UP, 0);
    Layers matte = no_layers();
    matte.f0 = vec3(0);
    matte.f90 = 0;
    Bsdf r = make_bsdf(cd_surface(vec3(1), UP, vec3(0), 1, 0, 1, false, false), matte, UP);

    float sky = dot(environment_irradiance(UP), LUMINANCE);
    float kept = sky * sky_visibility(point) + dot(direct_light(r, point), LUMINANCE);
    point.shadowed = false;
    float whole = sky + dot(direct_light(r, point), LUMINANCE);
    if (kept < 0.999 * whole) {
        vec4 color = imageLoad(cd_images_rgba32f[color_image], ivec2(pixel));
        imageStore(cd_images_rgba32f[color_image], ivec2(pixel), mix(vec4(0, 0, 0, 1), color, kept / whole));
    }
}
