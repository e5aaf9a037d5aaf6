// Makes the picture that a display shows: tone mapped sRGB with straight alpha.
#version 460
#include "render/common.glsl"

layout(constant_id = 2) const uint CURVE = 0; // a cd_tonemap, or CD_TONEMAP_RAW
layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Floats gains;
    Pairs visibility;
    WordsOut packed; // in place of the image, on a CPU
    uint color_image, unlit_image;
    uint display;
};

#include "render/camera.glsl"
#include "render/post/composite.glsl"
#include "render/shading/point.glsl"
#include "render/shading/tonemap.glsl"

void main() {
    uvec2 pixel = THREAD_PIXEL;
    if (IS_OUTSIDE(pixel))
        return;
    vec4 color = texelFetch(cd_textures_2d[color_image], TEXEL(pixel), 0);
    if (color.a > 0)
        color.rgb = tonemap(CURVE, color.rgb * (GAIN / color.a)) * color.a;
    color = composite(TEXEL(pixel), color);
    if (max3(color.rgb) > 0)
        color.rgb *= 1 / max(color.a, 1e-6);
    if (max3(color.rgb) > 0 && CURVE != CD_TONEMAP_RAW)
        color.rgb = srgb_from_linear(color.rgb);
    if (HAS(ENVIRONMENT_MAP) && fetch_pair(visibility, PIXEL_INDEX(pixel)).y == 0)
        color.rgb += dither_background(pixel);
    if (HAS(CPU) && !HAS(MANY_VIEWS)) {
        color = clamp(color, 0, 1) * 255;
        uvec4 bytes = uvec4(to_whole(color.rg), to_whole(color.ba));
        packed.at[PIXEL_INDEX(pixel)] = bytes.r | bytes.g << 8 | bytes.b << 16 | bytes.a << 24;
    } else {
        imageStore(cd_images_2d[display], TEXEL(pixel), color);
    }
}
