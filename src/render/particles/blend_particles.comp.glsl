// Puts a layer of particles over the colour.
#version 460
#include "render/particles/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Surveys surveys;
    Words sums;
    Floats gains;
    uint layer;
    uint behind, behind_unlit, color_image, unlit_image;
};

vec3 read_color(uvec2 pixel, uint plane, uint kind) {
    return vec3(sums.at[SUM_INDEX(pixel, layer, plane)], sums.at[SUM_INDEX(pixel, layer, plane + 1)],
                sums.at[SUM_INDEX(pixel, layer, plane + 2)]) / SURVEY.scales[kind];
}

void main() {
    uvec2 pixel = SHADED_PIXEL(0);
    if (IS_OUTSIDE(pixel))
        return;
    vec4 color = texelFetch(cd_textures_2d[behind], TEXEL(pixel), 0);
    float passed = 1;
    if (WITH_LIT) {
        float weight = sums.at[SUM_INDEX(pixel, layer, CD_PLANE_LIT + 3)] / SURVEY.scales[CD_SUM_DEPTH];
        float depth = sums.at[SUM_INDEX(pixel, layer, CD_PLANE_MOMENTS)] / SURVEY.scales[CD_SUM_DEPTH];
        passed = weight > 0 ? exp(-min(depth, 80)) : 1;
        color = mix(vec4(read_color(pixel, CD_PLANE_LIT, CD_SUM_LIT) / max(weight, 1e-30), 1), color, passed);
    }
    // Light needs coverage to show. So over what is unlit, plain or transparent, it takes as much as it is bright.
    vec3 light = read_color(pixel, CD_PLANE_ADDITIVE, CD_SUM_ADDITIVE);
    float gain = GAIN, covered = min(max3(light) * (gain > 0 ? gain : 1), 1);
    imageStore(cd_images_2d[color_image], TEXEL(pixel), vec4(color.rgb + light, mix(color.a, 1, covered)));
    if (HAS(UNLIT))
        imageStore(cd_images_2d[unlit_image], TEXEL(pixel),
                   texelFetch(cd_textures_2d[behind_unlit], TEXEL(pixel), 0) * (passed * (1 - covered)));
}
