// A bilateral blur of the ambient occlusion along one axis, which keeps within a surface.
#version 460
#include "render/common.glsl"
#include <candela/glsl/gbuffer.glsl>

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Pairs visibility;
    Pairs noisy;
    PairsOut smoothed;
    uint geometric_normals;
    ivec2 axis;
    int reach;
};

#include "render/camera.glsl"
#include "render/screen_space/bilateral.glsl"
#include "render/shading/point.glsl"

void main() {
    uvec2 pixel = SHADED_PIXEL(0);
    if (IS_OUTSIDE(pixel))
        return;
    uint depth = visibility.at[PIXEL_INDEX(pixel)].y;
    if (depth == 0)
        return;
    vec3 position = view_from_pixel(frame.camera, pixel, distance_from_depth(frame.camera, uintBitsToFloat(depth)));
    vec3 normal = view_from_world(
        frame.camera,
        unpack_geometric_normal(texelFetch(cd_utextures_2d[geometric_normals], TEXEL(pixel), 0).x, 0).xyz);
    mat2x4 sum = mat2x4(0);
    float total = 0;
    for (int i = -reach; i <= reach; i++) {
        ivec2 at = ivec2(pixel) + i * axis;
        float weight = i == 0 ? 1 : plane_weight(at, position, normal, abs(i));
        weight = weight > 0 && IS_SHADED(at) ? weight : 0;
        if (weight > 0)
            sum += weight * unpack_occlusion(fetch_pair(noisy, PIXEL_INDEX(at)));
        total += weight;
    }
    smoothed.at[PIXEL_INDEX(pixel)] = pack_occlusion(sum / total);
}
