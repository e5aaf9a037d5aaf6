// Lights the G-buffer, and draws the environment where nothing is seen. Unlit materials go to an image of their own,
// which is not tone mapped. Both images are premultiplied by their coverage.
#version 460
#include "render/common.glsl"
#include <candela/glsl/gbuffer.glsl>

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    Constants constants;
    Pairs visibility;
    Lights global_lights;
    Lights lights;
    Pairs light_cells;
    Words light_entries;
    uint brdf_table, environment_map, specular_map, irradiance_map;
    uint gbuffer, color_image, unlit_image;
};

#include "render/camera.glsl"
#include "render/shading/light.glsl"

void main() {
    uvec2 pixel = THREAD_PIXEL;
    if (IS_OUTSIDE(pixel))
        return;
    float depth = uintBitsToFloat(visibility.at[PIXEL_INDEX(pixel)].y);
    vec4 color = vec4(0), unlit = vec4(0);
    if (depth > 0) {
        cd_surface surface = cd_unpack_surface(texelFetch(cd_utextures_2d[gbuffer], ivec2(pixel), 0));
        if (HAS(UNLIT) && surface.unlit)
            unlit = vec4(surface.base_color, 1);
        else
            color = vec4(shade(surface, pixel, depth), 1);
    } else if (frame.show_environment != 0) {
        color = vec4(frame.environment_radiance * frame.exposure, 1);
        if (HAS(ENVIRONMENT_MAP))
            color.rgb *= environment_background(world_from_view(frame.camera, ray_direction(frame.camera, pixel)));
    }
    imageStore(cd_images_2d[color_image], ivec2(pixel), color);
    if (HAS(UNLIT))
        imageStore(cd_images_2d[unlit_image], ivec2(pixel), unlit);
}
