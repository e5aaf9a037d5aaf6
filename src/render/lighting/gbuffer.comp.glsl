// Evaluates the material of the triangle that each pixel sees.
#version 460
#include "render/common.glsl"

layout(constant_id = 2) const uint KEEPS_NORMALS = 0;
layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Pairs visibility;
    Words user_pixels;
    uint gbuffer, geometric_normals;
};

#include "render/camera.glsl"
#include "render/user_shaders/pixels.glsl"
#include "render/shading/material.glsl"
#include "render/shading/point.glsl"

void main() {
    uvec2 pixel = SHADED_PIXEL(0);
    if (IS_OUTSIDE(pixel))
        return;
    uvec2 seen = fetch_pair(visibility, PIXEL_INDEX(pixel));
    if (seen.y == 0)
        return;
    if (has_user_shader(seen.x)) {
        imageStore(cd_uimages_2d[gbuffer], TEXEL(pixel), user_surface(pixel));
        if (KEEPS_NORMALS != 0)
            imageStore(cd_uimages_2d[geometric_normals], TEXEL(pixel), uvec4(USER_PIXEL(pixel).geometric_normal));
        return;
    }
    Hit hit = find_hit(seen.x, pixel);
    imageStore(cd_uimages_2d[gbuffer], TEXEL(pixel), cd_pack_surface(find_surface(hit)));
    if (KEEPS_NORMALS != 0) {
        float z = distance_from_depth(frame.camera, uintBitsToFloat(seen.y));
        imageStore(cd_uimages_2d[geometric_normals], TEXEL(pixel),
                   uvec4(pack_geometric_normal(find_geometric_normal(hit), z)));
    }
}
