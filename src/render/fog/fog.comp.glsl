// Puts the fog over the opaque surfaces and the background. A transparent background stays clear.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Pairs visibility;
    uint froxels, color_image, unlit_image;
};

#include "render/camera.glsl"
#include "render/fog/veil.glsl"

void main() {
    uvec2 pixel = SHADED_PIXEL(0);
    if (IS_OUTSIDE(pixel))
        return;
    uint depth = fetch_pair(visibility, PIXEL_INDEX(pixel)).y;
    if (depth == 0 && frame.show_environment == 0 && frame.background.a == 0)
        return;
    vec4 veil = find_veil(pixel, depth != 0 ? distance_from_depth(frame.camera, uintBitsToFloat(depth)) : ENDLESS);
    imageStore(cd_images_rgba32f[color_image], TEXEL(pixel),
               cover(imageLoad(cd_images_rgba32f[color_image], TEXEL(pixel)), veil));
    if (HAS(UNLIT))
        imageStore(cd_images_rgba32f[unlit_image], TEXEL(pixel),
                   imageLoad(cd_images_rgba32f[unlit_image], TEXEL(pixel)) * (1 - veil.a));
}
