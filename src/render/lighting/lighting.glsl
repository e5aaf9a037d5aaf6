// Lights the opaque surfaces, and draws the environment where none is seen. Unlit materials go to an image of their
// own, which is not tone mapped. Both images are premultiplied by their coverage.

const uint FROM_GBUFFER = 0, FROM_VISIBILITY = 1, LAYERED_ONLY = 2; // as in lighting.c

layout(constant_id = 2) const uint SOURCE = FROM_GBUFFER;
layout(push_constant, scalar) uniform Arguments {
#ifdef TRACED
    RAY_ARGUMENTS;
#endif
    CANDIDATE_ARGUMENTS;
    SHADING_ARGUMENTS;
    Pairs visibility;
    uint gbuffer, geometric_normals, color_image, unlit_image;
#ifdef TRACED
    uint ray_count;
#endif
    uint first_row;
};

#include "render/camera.glsl"
#include "render/shading/light.glsl"
#include "render/shading/material.glsl"

void main() {
    uvec2 pixel = SHADED_PIXEL(first_row);
    if (IS_OUTSIDE(pixel))
        return;
#ifdef TRACED
    shadow_rays = ray_count;
#endif
    uvec2 seen = fetch_pair(visibility, PIXEL_INDEX(pixel));
    vec4 color = vec4(0), unlit = vec4(0);
    if (seen.y != 0) {
        Point point = find_point(pixel, uintBitsToFloat(seen.y), true);
        cd_surface surface;
        Layers layers = no_layers();
        if (SOURCE != FROM_VISIBILITY) {
            surface = cd_unpack_surface(texelFetch(cd_utextures_2d[gbuffer], TEXEL(pixel), 0));
            if (surface.layered != (SOURCE == LAYERED_ONLY))
                return;
        }
        if (SOURCE != FROM_GBUFFER) {
            Hit hit = find_hit(seen.x, pixel);
            surface = find_surface(hit, layers);
            point.geometric_normal = find_geometric_normal(hit);
        } else if (SHADOWED || HAS(GI)) {
            point.geometric_normal =
                unpack_geometric_normal(texelFetch(cd_utextures_2d[geometric_normals], TEXEL(pixel), 0).x, point.z);
        }
        if (HAS(UNLIT) && surface.unlit)
            unlit = vec4(unlit_color(surface), 1);
        else
            color = vec4(shade(make_bsdf(surface, layers, point.view), surface, point), 1);
    } else if (SOURCE == LAYERED_ONLY) {
        return;
    } else if (frame.show_environment != 0) {
        color = vec4(environment_background(world_from_view(frame.camera, ray_direction(frame.camera, pixel))) *
                     frame.exposure, 1);
    }
    imageStore(cd_images_2d[color_image], TEXEL(pixel), color);
    if (HAS(UNLIT))
        imageStore(cd_images_2d[unlit_image], TEXEL(pixel), unlit);
}
