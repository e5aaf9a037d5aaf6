#version 460
#include "render/common.glsl"

layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Words unindexed;
    vec2 area;
    Pairs visibility;
    Counters counters;
    WordsOut heads;
    FragmentsOut fragments;
};

#include "render/visibility/raster_hardware.glsl"

#include "render/transparency/fragments.glsl"

void main() {
    uvec2 pixel;
    if (find_pixel(pixel) && !is_culled())
        add_fragment(pixel, id_and_flags.x, id_and_flags.y, fragment_depth(),
                     uintBitsToFloat(visibility.at[PIXEL_INDEX(pixel)].y), is_back());
}
