// Evaluates the material of the triangle that each pixel sees.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Pairs visibility;
    uint gbuffer;
};

#include "render/camera.glsl"
#include "render/shading/material.glsl"

void main() {
    uvec2 pixel = THREAD_PIXEL;
    if (IS_OUTSIDE(pixel))
        return;
    uvec2 seen = visibility.at[PIXEL_INDEX(pixel)];
    if (seen.y != 0)
        imageStore(cd_uimages_2d[gbuffer], ivec2(pixel), cd_pack_surface(find_surface(find_hit(seen.x, pixel))));
}
