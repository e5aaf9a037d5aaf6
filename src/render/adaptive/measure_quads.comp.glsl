// Takes a sample into each quad's tones, which are colours much as a display shows them (Welford, 1962).
#version 460
#include "render/common.glsl"
#include "render/adaptive/records.h"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Floats gains;
    PairsOut tones;
    uint color_image, unlit_image;
};

#include "render/adaptive/tones.glsl"

// It has no shoulder, since bloom and the radiance output tell highlights apart.
vec4 find_tone(ivec2 texel) {
    vec4 color = texelFetch(cd_textures_2d[color_image], texel, 0) * vec4(vec3(GAIN), 1);
    if (HAS(UNLIT))
        color += texelFetch(cd_textures_2d[unlit_image], texel, 0);
    vec3 light = clamp(color.rgb, 0, 1e8);
    return vec4(light * inversesqrt(light + 0.004), color.a);
}

void main() {
    uvec2 quad = SHADED_QUAD(0);
    if (IS_OUTSIDE(2 * quad))
        return;
    uint first = 2 * CD_TONE_QUADS * QUAD_INDEX(quad);
    float count = frame.sample_index + 1, squares = 0;
    vec4 sum = vec4(0), low = vec4(3e38), high = vec4(0);
    [[unroll]] for (uint i = 0; i < 4; i++) {
        vec4 tone = find_tone(TEXEL(min(2 * quad + uvec2(i % 2, i / 2), uvec2(frame.width, frame.height) - 1)));
        vec4 mean = count > 1 ? unpack_tone(fetch_pair(Pairs(tones), first + 2 + i)) : tone;
        squares += square_tone(tone - mean);
        mean += (tone - mean) / count;
        tones.at[first + 2 + i] = pack_tone(mean);
        sum += mean;
        low = min(low, mean);
        high = max(high, mean);
    }
    float variance = count > 1 ? uintBitsToFloat(tones.at[first + 1].x) * (count - 2) / (count - 1) + squares / 4 / count : 0;
    tones.at[first] = pack_tone(sum / 4);
    tones.at[first + 1] = floatBitsToUint(vec2(variance, square_tone(high - low)));
}
