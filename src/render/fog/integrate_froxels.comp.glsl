// Sums each column from the eye outwards. A texel is the light that is scattered up to the end of its slice, over the
// share of the ray that is stopped by then. That ratio varies slowly, and each pixel multiplies it by its own exact
// share, so the fog keeps the edges of surfaces sharp.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Quads scattered;
    uint froxels;
};

#include "render/camera.glsl"
#include "render/fog/medium.glsl"
#include "render/fog/froxels.glsl"

void main() {
    uvec2 column = THREAD_PIXEL;
    vec4 sum = vec4(0);
    if (has_column(column)) {
        FOR_EACH(slice, 0, CD_FOG_SLICES + 1, {
            sum = sum * float(slice < CD_FOG_SLICES) +
                fetch_vec4(scattered, find_froxel_index(column, slice, CD_FOG_SLICES + 1));
            imageStore(cd_images_3d[froxels], ivec3(column + find_froxel_corner(), slice),
                       vec4(min(sum.rgb / max(sum.a, 1e-30), frame.brightest), 0));
        })
    }
}
