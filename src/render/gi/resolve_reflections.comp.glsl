// Adds the traced reflections to the colour. A rough surface takes the mean of its neighbours' rays, and of those of
// the still's earlier samples. The environment's part is its prefiltered light, times the share of it that those rays
// saw.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Pairs visibility;
    Quads requests;
    PairsOut sums; // for each pixel, `found` and `sky` below
    uint has_sums;
    uint color_image, unlit_image;
};

#include "render/gi/request.glsl"

void resolve(uvec2 pixel, uvec4 ray, inout vec4 found, inout vec2 sky) {
    float roughness = uintBitsToFloat(ray.x), depth = uintBitsToFloat(fetch_pair(visibility, PIXEL_INDEX(pixel)).y);
    bool is_sharp = roughness < CD_SHARP_ROUGHNESS;
    vec4 earlier_found = found;
    vec2 earlier_sky = sky;
    found *= float(!is_sharp);
    sky *= float(!is_sharp);
    uint tap = 0;
    do { // its own comes first
        ivec2 at = ivec2(pixel) + ivec2((tap + 1) % 3, (tap / 3 + 1) % 3) - 1;
        at = clamp(at, ivec2(0), ivec2(frame.width, frame.height) - 1);
        uvec2 other = fetch_pair(Pairs(requests), 2 * REQUEST_RAY(at));
        if (other.y != 0 && abs(uintBitsToFloat(other.x) - roughness) < 0.15 && IS_SHADED(at) &&
            abs(uintBitsToFloat(fetch_pair(visibility, PIXEL_INDEX(at)).y) - depth) < 0.02 * depth) {
            vec4 theirs = fetch_vec4(requests, REQUEST_FOUND(at));
            float weight = tap == 0 ? 1 : min(2 * roughness, 1);
            found += vec4(theirs.rgb, 1) * weight;
            sky += vec2(Vec4s(requests).at[REQUEST_SKY(at)].w, 1) * (theirs.w * weight);
        }
    } while (++tap < (is_sharp ? 1 : 9));
    if (found.w > 0) {
        uvec4 base = fetch_quad(requests, REQUEST_BASE(pixel));
        vec3 light = found.rgb / found.w + fetch_vec4(requests, REQUEST_SKY(pixel)).rgb * (sky.x / sky.y);
        vec4 color = imageLoad(cd_images_rgba32f[color_image], TEXEL(pixel));
        color.rgb = max(color.rgb + uintBitsToFloat(base.xyz) + unpack_weight(ray).rgb * light, 0);
        imageStore(cd_images_rgba32f[color_image], TEXEL(pixel), color);
        if (HAS(UNLIT) && base.w != 0)
            imageStore(cd_images_rgba32f[unlit_image], TEXEL(pixel),
                       imageLoad(cd_images_rgba32f[unlit_image], TEXEL(pixel)) + unpackUnorm4x8(base.w));
    }
    found = is_sharp ? earlier_found : found;
    sky = is_sharp ? earlier_sky : sky;
}

void main() {
    uvec2 pixel = SHADED_PIXEL(0);
    if (!IS_OUTSIDE(pixel)) {
        uvec4 ray = fetch_quad(requests, REQUEST_RAY(pixel));
        uint at = 3 * PIXEL_INDEX(pixel);
        vec4 found = vec4(0);
        vec2 sky = vec2(0);
        if (ray.x != 0 && has_sums != 0 && frame.sample_index > 0) {
            found = uintBitsToFloat(uvec4(fetch_pair(Pairs(sums), at), fetch_pair(Pairs(sums), at + 1)));
            sky = uintBitsToFloat(fetch_pair(Pairs(sums), at + 2));
        }
        if (ray.x != 0)
            resolve(pixel, ray, found, sky);
        if (has_sums != 0 && (ray.x != 0 || frame.sample_index == 0)) {
            sums.at[at] = floatBitsToUint(found.xy);
            sums.at[at + 1] = floatBitsToUint(found.zw);
            sums.at[at + 2] = floatBitsToUint(sky);
        }
    }
}
