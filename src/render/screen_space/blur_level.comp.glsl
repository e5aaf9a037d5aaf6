// One mip of the blurred picture: the mip before at half its size, through a tent filter.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    uint source, blurred;
    uint level;
};

#include "render/shading/filtered.glsl"

void main() {
    ENTER_LAYER_VIEW;
    uvec2 size = max(uvec2(frame.width, frame.height) >> level, 1), texel = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(texel, size)))
        return;
    vec4 sum = vec4(0);
    Filtered finer = open_filtered(source, 0, level - 1);
    if (uvec2(frame.width, frame.height) >> level - 1 == 2 * size) { // four taps then weigh as the nine below
        for (int i = 0; i < 4; i++)
            sum += read_filtered(finer, (texel + 0.125 + 0.75 * vec2(i & 1, i >> 1)) / size) / 4;
    } else {
        // Taps lie half a texel apart and weigh the same in all, so an odd size loses no light between them.
        for (int i = 0; i < 9; i++) {
            vec2 offset = vec2(i % 3, i / 3) - 1, weights = 0.5 - 0.25 * abs(offset);
            sum += weights.x * weights.y * read_filtered(finer, (texel + 0.5 + offset / 2) / size);
        }
    }
    imageStore(cd_images_2d[blurred], LEVEL_TEXEL(texel, level), sum);
}
