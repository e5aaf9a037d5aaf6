// Ambient occlusion by rays, which also find what the picture does not show. As in screen space, each blocked direction
// counts by the environment's light there, and brings some of the light that falls on what blocks it.
#version 460
#include "render/ray_tracing/stage.glsl"

layout(push_constant, scalar) uniform Arguments {
    RAY_ARGUMENTS;
    SCENE_ARGUMENTS;
    Pairs visibility;
    uint gbuffer, geometric_normals;
    PairsOut occlusion;
    uint ray_count;
    float radius; // in metres; 0 for a share of the picture
};

#define WITHOUT_CANDIDATES
#include "render/camera.glsl"
#include "render/screen_space/ambient_occlusion.glsl"
#include "render/shading/maps.glsl"
#include "render/ray_tracing/from_picture.glsl"
#include "render/ray_tracing/members.glsl"

void main() {
    uvec2 pixel = THREAD_PIXEL;
    uint depth = visibility.at[PIXEL_INDEX(pixel)].y;
    if (depth == 0)
        return;
    Point point = find_point(pixel, uintBitsToFloat(depth), true);
    point.geometric_normal =
        unpack_geometric_normal(texelFetch(cd_utextures_2d[geometric_normals], ivec2(pixel), 0).x, point.z);
    vec3 normal = cd_unpack_direction(texelFetch(cd_utextures_2d[gbuffer], ivec2(pixel), 0).y);
    float reach = traced_occlusion_reach(radius, point.z), irradiance = dot(environment_irradiance(normal), LUMINANCE);
    start_sequence(pixel, frame.noise_index);

    vec3 blocked = vec3(0), bounced = vec3(0);
    float lost = 0;
    FOR_EACH(i, 0, ray_count, {
        vec3 direction = sample_cosine(normal, spread_point(pixel, i, ray_count));
        vec3 heading =
            direction - point.geometric_normal.xyz * (2 * min(dot(direction, point.geometric_normal.xyz), 0));
        draw_chance(i);
        if (trace_surface(Ray(step_off_picture(point, heading), heading, 0, reach, NO_BULB), FOR_SURFACE, false,
                          PLAIN_MISS)) {
            Spot spot;
            Hit hit = load_triangle(payload.member, payload.triangle, payload.weights, spot);
            set_footprint(hit, spot, heading, 0.2 * distance(spot.position, point.position));
            Attributes attributes = find_attributes(hit);
            vec3 emissive = MATERIAL.emissive * frame.exposure * sample_map(hit, attributes, MAP_EMISSIVE).rgb;
            blocked += direction;
            lost += relative(environment_specular(direction, 0.45), irradiance);
            bounced += relative_bounce(direction, find_base_color(hit, attributes).rgb, emissive, irradiance);
        }
    })
    occlusion.at[PIXEL_INDEX(pixel)] =
        pack_occlusion(mat2x4(vec4(bend_normal(normal, blocked / ray_count), 1 - lost / ray_count),
                              vec4(bounced / ray_count, 0)));
}
