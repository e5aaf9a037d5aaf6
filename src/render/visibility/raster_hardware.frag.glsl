#version 460
#include "render/common.glsl"
#include "render/visibility/visibility.glsl"

layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Words unindexed;
    vec2 area;
    Visibility visibility;
};

#include "render/visibility/raster_hardware.glsl"

void main() {
    uvec2 pixel;
    if (find_pixel(pixel) && may_be_seen(pixel, unpack32(visibility.at[PIXEL_INDEX(pixel)]).y))
        atomicMax(visibility.at[PIXEL_INDEX(pixel)], pack64(uvec2(id_and_flags.x, floatBitsToUint(fragment_depth()))));
}
