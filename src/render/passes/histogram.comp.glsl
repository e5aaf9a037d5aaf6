// Counts the luminance of surfaces on a grid over the picture. Each point shares its weight between two bins, so the
// exposure changes smoothly with the light.
#version 460
#include "render/common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Pairs visibility;
    Counters counters;
    uint color_image;
};

void main() {
    uvec2 pixel = (2 * gl_GlobalInvocationID.xy + 1) * uvec2(frame.width, frame.height) / (2 * CD_METER_GRID);
    vec4 color = texelFetch(cd_textures_2d[color_image], ivec2(pixel), 0);
    float luminance = dot(color.rgb, LUMINANCE) / color.a;
    if (visibility.at[PIXEL_INDEX(pixel)].y == 0 || color.a < 0.5 || !(luminance > 1e-9))
        return;
    uint sixteenths = uint(16 * clamp(log2(luminance) + CD_METER_BINS / 2, 0, CD_METER_BINS - 2));
    atomicAdd(counters.value.histogram[sixteenths / 16], 16 - sixteenths % 16);
    atomicAdd(counters.value.histogram[sixteenths / 16 + 1], sixteenths % 16);
}
