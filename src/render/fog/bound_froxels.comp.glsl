// Finds the farthest that any pixel sees which reads a column. Froxels beyond that are not lit, which saves time, and
// keeps the light behind a wall out of the room.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Pairs visibility;
    FloatsOut ends; // along the view axis
};

#include "render/camera.glsl"
#include "render/fog/medium.glsl"
#include "render/fog/froxels.glsl"

void main() {
    uvec2 column = THREAD_PIXEL;
    uint size = FOG.froxel_size, least = ~0u;
    if (has_column(column)) {
        ivec2 corner = ivec2(column * size) - int(size / 2), last = ivec2(frame.width, frame.height) - 1;
        FOR_EACH(y, 0, 2 * size, FOR_EACH(x, 0, 2 * size, {
            uvec2 pixel = clamp(corner + ivec2(x, y), ivec2(0), last);
            least = min(least, fetch_pair(visibility, PIXEL_INDEX(pixel)).y);
        }))
        ends.at[find_froxel_index(column, 0, 1)] =
            least != 0 ? distance_from_depth(frame.camera, uintBitsToFloat(least)) : ENDLESS;
    }
}
