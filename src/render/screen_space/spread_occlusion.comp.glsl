// Gives each pixel of a quad the mean ambient occlusion of the nine quads round it, as far as those lie on its surface.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Pairs visibility;
    Pairs noisy; // for each quad its occlusion, then the depth and the pixel that this was found at
    PairsOut smoothed;
    uint geometric_normals;
};

// A copy, since lavapipe hoists no load out of a loop.
#undef frame
cd_constants frame;

#include "render/camera.glsl"
#include "render/screen_space/bilateral.glsl"
#include "render/shading/point.glsl"

void main() {
    frame = constants.at[0];
    uvec2 quad = THREAD_PIXEL, last = uvec2(frame.width, frame.height) - 1;
    if (IS_OUTSIDE(2 * quad) || noisy.at[2 * (quad.y * (last.x / 2 + 1) + quad.x) + 1].x == 0)
        return;
    vec3 positions[4], normals[4];
    mat2x4 sums[4];
    [[unroll]] for (uint i = 0; i < 4; i++) {
        uvec2 pixel = min(2 * quad + uvec2(i % 2, i / 2), last);
        float depth = max(uintBitsToFloat(visibility.at[PIXEL_INDEX(pixel)].y), 1e-20);
        positions[i] = view_from_pixel(frame.camera, pixel, distance_from_depth(frame.camera, depth));
        uint facet = texelFetch(cd_utextures_2d[geometric_normals], ivec2(pixel), 0).x;
        normals[i] = view_from_world(frame.camera, unpack_geometric_normal(facet, 0).xyz);
        sums[i] = mat2x4(0);
    }
    FOR_EACH(tap, 0, 9, {
        ivec2 offset = ivec2(tap % 3, tap / 3) - 1;
        ivec2 at = clamp(ivec2(quad) + offset, ivec2(0), ivec2(last / 2));
        uint index = 2 * (at.y * (last.x / 2 + 1) + at.x);
        uvec2 source = fetch_pair(noisy, index + 1);
        if (source.x != 0) {
            mat2x4 value = unpack_occlusion(fetch_pair(noisy, index));
            value[1].w = 1;
            vec2 pixel = ivec2(source.y & 0xffff, source.y >> 16);
            vec3 there = view_from_pixel(frame.camera, pixel, distance_from_depth(frame.camera, uintBitsToFloat(source.x)));
            [[unroll]] for (uint i = 0; i < 4; i++) {
                vec2 away = abs(pixel - vec2(2 * quad + uvec2(i % 2, i / 2)));
                sums[i] += value * (1e-3 + weigh_by_plane(there, positions[i], normals[i], max(max(away.x, away.y), 1)));
            }
        }
    })
    [[unroll]] for (uint i = 0; i < 4; i++)
        smoothed.at[PIXEL_INDEX(min(2 * quad + uvec2(i % 2, i / 2), last))] = pack_occlusion(sums[i] / sums[i][1].w);
}
