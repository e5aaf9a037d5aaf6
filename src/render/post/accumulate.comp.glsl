// Adds one sample of a still to the running mean of those before.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Floats gains;
    uint latest, mean;
    uint perceptual;
};

#include "render/post/mean.glsl"

void main() {
    bool last = constants.at[0].sample_index == constants.at[0].sample_count - 1;
    uvec2 pixel = last ? THREAD_PIXEL : SHADED_PIXEL(0);
    if (IS_OUTSIDE(pixel))
        return;
    bool is_new = !last || IS_SHADED(pixel);
    if (!is_new && perceptual == 0)
        return;
    vec4 value = vec4(0);
    if (frame.sample_index > 0)
        value = imageLoad(cd_images_rgba32f[mean], TEXEL(pixel));
    if (is_new)
        value += (to_mean_space(texelFetch(cd_textures_2d[latest], TEXEL(pixel), 0)) - value) / (frame.sample_index + 1);
    imageStore(cd_images_rgba32f[mean], TEXEL(pixel), last ? from_mean_space(value) : value);
}
