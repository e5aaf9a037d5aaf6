// The first mip of the blurred picture.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    uint source, copy;
    uint everywhere;
};

void main() {
    uvec2 pixel = everywhere != 0 ? THREAD_PIXEL : SHADED_PIXEL(0);
    if (!IS_OUTSIDE(pixel))
        imageStore(cd_images_2d[copy], TEXEL(pixel),
                   min(texelFetch(cd_textures_2d[source], TEXEL(pixel), 0), frame.brightest));
}
