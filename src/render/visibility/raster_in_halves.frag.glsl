// For devices without 64-bit atomics: one draw settles the depth, and a second the id among those that reach it.
// Shadow maps, which hold no ids, take the first draw alone.
#version 460
#include "render/common.glsl"

layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Words unindexed;
    vec2 area;
    WordsOut visibility;
    uint writes_id;
};

#include "render/visibility/raster_hardware.glsl"
#include "render/shading/shadow_layers.glsl"

void main() {
    uvec2 pixel;
    if (!find_pixel(pixel))
        return;
    uint id_word = 2 * PIXEL_INDEX(pixel), depth_word = HAS(SHADOW_MAPS) ? PIXEL_INDEX(pixel) : id_word + 1;
    bool blended = HAS(BLENDED_CASTERS) && (id_and_flags.y & CD_FLAG_BLENDED) != 0;
    if (!may_be_seen(pixel, blended ? 0 : visibility.at[depth_word]))
        return;
    if (blended)
        add_blended_caster(visibility, depth_word, frame.width * frame.height, pixel, floatBitsToUint(fragment_depth()),
                           find_alpha(id_and_flags.x, pixel));
    else if (writes_id != 0)
        atomicMax(visibility.at[id_word], id_and_flags.x);
    else
        atomicMax(visibility.at[depth_word], floatBitsToUint(fragment_depth()));
}
