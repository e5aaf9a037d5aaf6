// For devices without 64-bit atomics: one draw settles the depth, and a second the id among those that reach it.
#version 460
#include "render/common.glsl"

layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Words drawn;
    WordsOut visibility;
    uint writes_id;
};

#include "render/passes/raster_hardware.glsl"

void main() {
    uvec2 pixel = uvec2(gl_FragCoord.xy);
    uint id_word = 2 * PIXEL_INDEX(pixel), depth_word = id_word + 1;
    if (!may_be_seen(pixel, visibility.at[depth_word]))
        return;
    if (writes_id != 0)
        atomicMax(visibility.at[id_word], id_and_flags.x);
    else
        atomicMax(visibility.at[depth_word], floatBitsToUint(gl_FragCoord.z));
}
