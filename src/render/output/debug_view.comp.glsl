// Shows one quantity in place of the colour.
#version 460
#include "render/common.glsl"

// As cd_debug_view.
const uint POSITION = 2, NORMAL = 3, ALBEDO = 4, METALLIC = 5, ROUGHNESS = 6, OCCLUSION = 7, DEPTH = 8, MOTION = 9,
           CLUSTERS = 10, CASCADES = 11, LIGHTS = 12;

layout(constant_id = 2) const uint VIEW = NORMAL;
layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    SHADING_ARGUMENTS;
    Pairs visibility;
    uint gbuffer, motion, color_image;
    vec3 low, high; // the world's bounds, relative to the eye; for depth, x holds its least and greatest value
};

#include "render/camera.glsl"
#include "render/shading/light.glsl"

vec3 hue(float turns) {
    return 0.55 + 0.4 * cos(2 * PI * (turns - vec3(0, 1, 2) / 3));
}

vec3 cascade_color(Point point) {
    vec3 color = vec3(0.5);
    FOR_EACH(back, 0, (HAS(SHADOWS) ? frame.global_light_count : 0), {
        uint i = frame.global_light_count - 1 - back;
        cd_light_record light = Lights(frame.global_lights).at[i];
        cd_light_shadow shadow = LightShadows(frame.light_shadows).at[light.slot];
        if (shadow.map_count > 0 && shadow.kind == CD_SHADOW_CASCADES)
            color = hue(find_cascade(point, shadow) / 6);
    })
    return color;
}

vec3 show(uvec2 pixel, uvec2 seen) {
    Point point = find_point(pixel, uintBitsToFloat(seen.y), true);
    if (VIEW == POSITION)
        return (point.position - low) / max(high - low, 1e-30);
    float depth = frame.lens.faces > 1 ? length(point.position) : point.z;
    if (VIEW == DEPTH)
        return vec3(1 - sqrt(clamp((depth - low.x) / max(high.x - low.x, 1e-30), 0, 1)));
    if (VIEW == MOTION)
        return vec3(0.5 + texelFetch(cd_textures_2d[motion], ivec2(pixel), 0).xy / 32, 0.5);
    if (VIEW == CLUSTERS) {
        cd_candidate candidate = candidates.at[seen.x >> CD_TRIANGLE_BITS];
        uint hash = (candidate.first_triangle + candidate.instance * 40503) * 2654435769u;
        return hue((hash >> 16) / 65536.0) * (0.6 + (hash >> 10 & 3) * 0.13);
    }
    if (VIEW == CASCADES)
        return cascade_color(point);
    if (VIEW == LIGHTS) { // blue for one, through green for 16, to red for 256
        uvec2 range = HAS(LIGHT_LISTS) ? light_range(light_cell(point)) : uvec2(0);
        uint count = range.y - range.x + (HAS(LIGHT_LISTS) && HAS(ALL_LIGHTS) ? 0 : frame.global_light_count);
        return count == 0 ? vec3(0) : hue(2.0 / 3 * (1 - min(log2(count) / 8, 1)));
    }
    cd_surface surface = cd_unpack_surface(texelFetch(cd_utextures_2d[gbuffer], ivec2(pixel), 0));
    return VIEW == NORMAL      ? surface.normal / 2 + 0.5
           : VIEW == ALBEDO    ? surface.base_color
           : VIEW == METALLIC  ? vec3(surface.metallic)
           : VIEW == ROUGHNESS ? vec3(surface.roughness)
                               : vec3(min(find_ambient(point).open, surface.occlusion));
}

void main() {
    uvec2 pixel = THREAD_PIXEL;
    if (IS_OUTSIDE(pixel))
        return;
    uvec2 seen = visibility.at[PIXEL_INDEX(pixel)];
    imageStore(cd_images_2d[color_image], ivec2(pixel), seen.y != 0 ? vec4(show(pixel, seen), 1) :
               vec4(0, 0, 0, frame.show_environment));
}
