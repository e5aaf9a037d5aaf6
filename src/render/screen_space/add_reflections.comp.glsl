// Adds the reflections to the colour. Those of a rough surface are averaged with their neighbours.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Pairs visibility;
    uint reflections, color_image;
};

void main() {
    uvec2 pixel = SHADED_PIXEL(0);
    if (IS_OUTSIDE(pixel))
        return;
    vec4 own = texelFetch(cd_textures_2d[reflections], TEXEL(pixel), 0), sum = vec4(own.rgb, 1);
    if (own.a > 0.08) { // it is negative where no ray was worth tracing
        float depth = uintBitsToFloat(visibility.at[PIXEL_INDEX(pixel)].y);
        for (int i = 0; i < 9; i++) {
            ivec2 at = clamp(ivec2(pixel) + ivec2(i % 3, i / 3) - 1, ivec2(0), ivec2(frame.width, frame.height) - 1);
            vec4 other = texelFetch(cd_textures_2d[reflections], TEXEL(at), 0);
            if (abs(abs(other.a) - own.a) < 0.08 && IS_SHADED(at) &&
                abs(uintBitsToFloat(visibility.at[PIXEL_INDEX(at)].y) - depth) < 0.02 * depth)
                sum += vec4(other.rgb, 1);
        }
    }
    if (sum.rgb == vec3(0))
        return;
    vec4 color = imageLoad(cd_images_rgba32f[color_image], TEXEL(pixel));
    imageStore(cd_images_rgba32f[color_image], TEXEL(pixel), vec4(max(color.rgb + sum.rgb / sum.a, 0), color.a));
}
