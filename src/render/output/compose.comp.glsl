// Puts one viewport's picture over those before it (Porter and Duff, 1984). Both are sRGB with straight alpha.
#version 460
#include "render/common.glsl"

layout(constant_id = 2) const uint RESAMPLES = 0;
layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    uint picture, whole;
    uvec2 picture_size;
    uvec2 corner, size; // of its place, which it is resampled to fill
};

layout(set = 0, binding = 1, rgba8) uniform image2D images_rgba8[];

#include "render/output/resample.glsl"
#include "render/shading/tonemap.glsl"

vec3 decode(vec3 srgb) {
    return mix(srgb / 12.92, pow((srgb + 0.055) / 1.055, vec3(2.4)), greaterThan(srgb, vec3(0.04045)));
}

vec4 resample(uvec2 pixel) {
    vec2 own = picture_size, ratio = own / size, width = max(ratio, 1);
    vec2 center = (pixel + 0.5) * ratio - 0.5, first = floor(center - 2 * width) + 1;
    uvec2 taps = uvec2(ceil(4 * width));
    vec4 sum = vec4(0);
    float total = 0;
    FOR_EACH(y, 0, taps.y, FOR_EACH(x, 0, taps.x, {
        vec2 at = first + vec2(x, y);
        vec2 weights = weigh_catmull_rom(abs(at - center) / width);
        vec4 texel = texelFetch(cd_textures_2d[picture], to_whole(clamp(at, vec2(0), own - 1)), 0);
        sum += to_filter_space(texel) * (weights.x * weights.y);
        total += weights.x * weights.y;
    }))
    return from_filter_space(sum / total);
}

void main() {
    uvec2 pixel = THREAD_PIXEL;
    if (any(greaterThanEqual(pixel, size)))
        return;
    vec4 over = RESAMPLES != 0 ? resample(pixel) : texelFetch(cd_textures_2d[picture], ivec2(pixel), 0);
    vec4 under = imageLoad(images_rgba8[whole], ivec2(pixel + corner));
    float shown = under.a * (1 - over.a);
    if (over.a == 0)
        over = under;
    else if (shown > 0)
        over =
            vec4(srgb_from_linear(mix(decode(over.rgb), decode(under.rgb), shown / (over.a + shown))), over.a + shown);
    imageStore(cd_images_2d[whole], ivec2(pixel + corner), over);
}
