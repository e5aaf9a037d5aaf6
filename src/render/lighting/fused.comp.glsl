// Material evaluation, lighting and tone mapping in one pass, from the visibility buffer to the display image.
#version 460
#include "render/common.glsl"

layout(constant_id = 2) const uint CURVE = 0; // a cd_tonemap
layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    SHADING_ARGUMENTS;
    Pairs visibility;
    WordsOut packed; // in place of the image, on a CPU and for a batch
    FloatsOut depths; // these four are a batch's
    WordsOut ids;
    uint has_depths, has_ids;
    uint display, background;
    uint first_row;
};

#include "render/camera.glsl"
#include "render/shading/light.glsl"
#include "render/shading/material.glsl"
#include "render/shading/tonemap.glsl"

float z = 0;
uint object = 0;

void store(uvec2 pixel, uint bits) {
    if (HAS(MANY_VIEWS) && has_depths != 0)
        depths.at[PIXEL_INDEX(pixel)] = z;
    if (HAS(MANY_VIEWS) && has_ids != 0)
        ids.at[PIXEL_INDEX(pixel)] = object;
    if (HAS(CPU) || HAS(MANY_VIEWS))
        packed.at[PIXEL_INDEX(pixel)] = bits;
    else
        imageStore(cd_images_2d[display], TEXEL(pixel), unpackUnorm4x8(bits));
}

void main() {
    uvec2 pixel = BAND_PIXEL;
    if (IS_OUTSIDE(pixel))
        return;
    uvec2 seen = fetch_pair(visibility, PIXEL_INDEX(pixel));
    if ((seen.y | frame.show_environment) == 0) {
        store(pixel, background);
        return;
    }
    vec3 color = vec3(0);
    bool unlit = false;
    if (seen.y != 0) {
        Point point = find_point(pixel, uintBitsToFloat(seen.y), true);
        Hit hit = find_hit(seen.x, pixel);
        z = point.z;
        object = HAS(MANY_VIEWS) && has_ids != 0 ? INSTANCE(hit.instance).object : 0;
        Layers layers;
        cd_surface surface = find_surface(hit, layers);
        point.geometric_normal = find_geometric_normal(hit);
        unlit = HAS(UNLIT) && surface.unlit;
        color = unlit ? unlit_color(surface) : shade(make_bsdf(surface, layers, point.view), surface, point);
    } else if (HAS(ENVIRONMENT)) {
        color = environment_background(world_from_view(frame.camera, ray_direction(frame.camera, pixel))) *
            frame.exposure;
    }
    color = srgb_from_linear(unlit ? clamp(color, 0, 1) : tonemap(CURVE, color)) * 255;
    if (HAS(ENVIRONMENT_MAP) && seen.y == 0)
        color += 255 * dither_background(pixel);
    ivec3 bytes = ivec3(to_whole(color.rg), to_whole(color.bb).x);
    store(pixel, bytes.r | bytes.g << 8 | bytes.b << 16 | 255u << 24);
}
