// Follows the rays that the reflection pass has asked for. Where one ends on a surface that the picture shows, it takes
// the picture's colour.
#version 460
#include "render/gi/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    GI_ARGUMENTS;
    Pairs visibility;
    Quads requests;
    uint geometric_normals, blurred, blurred_unlit, reflections, unlit_reflections;
    uint ray_count; // more than 1 spread over the cone
    uint first_row;
};

#define SEES_PICTURE
#include "render/gi/path.glsl"
#include "render/gi/probe.glsl"
#include "render/shading/blurred.glsl"

bool look_at_picture(Spot spot, float width, out mat2x3 light) {
    vec3 view = view_from_world(frame.camera, spot.position);
    vec4 clip = clip_from_view(frame.camera, vec4(view, 1));
    vec2 pixel = clip.xy / max(clip.w, 1e-30), size = vec2(frame.width, frame.height);
    vec3 normal = view_from_world(frame.camera, spot.geometric_normal);
    if (!(min(pixel.x, pixel.y) > 0 && all(lessThan(pixel, size - 1)) && view.z > 0 &&
          dot(normal, ray_direction(frame.camera, pixel)) < 0))
        return false;
    ivec2 nearest = to_whole(pixel);
    uint depth = fetch_pair(visibility, PIXEL_INDEX(nearest)).y;
    vec3 apart = view_from_pixel(frame.camera, nearest, distance_from_depth(frame.camera, uintBitsToFloat(depth))) - view;
    float tolerance = pixel_width(view.z) * (1 + frame.lod_error);
    if (depth == 0 || abs(dot(apart, normal)) > tolerance || length(apart) > 10 * tolerance)
        return false;
    float radius = width / pixel_width(view.z);
    vec4 lit = read_blurred(blurred, radius < 0.25 ? nearest : pixel, radius);
    vec4 unlit = HAS(UNLIT) ? read_blurred(blurred_unlit, pixel, radius) : vec4(0);
    light = mat2x3(lit.rgb, unlit.rgb) / max(lit.a + unlit.a, 1e-4);
    return true;
}

void main() {
    uvec2 pixel = BAND_PIXEL;
    if (IS_OUTSIDE(pixel))
        return;
    vec4 lit = fetch_vec4(requests, CD_REQUEST_QUADS * PIXEL_INDEX(pixel));
    uvec4 request = fetch_quad(requests, CD_REQUEST_QUADS * PIXEL_INDEX(pixel) + 1);
    vec4 weight = vec4(unpackHalf2x16(request.y), unpackHalf2x16(request.z)); // and the cone's spread
    vec3 unlit = HAS(UNLIT) ? unpackSnorm4x8(request.w).rgb : vec3(0);
    if (max3(weight.rgb) > 0) {
        Point point = find_point(pixel, uintBitsToFloat(fetch_pair(visibility, PIXEL_INDEX(pixel)).y), true);
        vec4 facet = unpack_geometric_normal(texelFetch(cd_utextures_2d[geometric_normals], TEXEL(pixel), 0).x, point.z);
        vec3 origin = start_off_picture(point.position, facet, point.z), aim = cd_unpack_direction(request.x);
        vec3 sky = environment_specular(aim, 0.7 * lit.a) * frame.exposure;
        uint seed = hash(pixel.x + (pixel.y << 16)) + frame.noise_index;
        FOR_EACH(i, 0, ray_count, {
            vec2 random = fract(pixel_noise(pixel) + vec2(1.0 / ray_count, 0.618034) * i);
            vec3 direction = axes_around(aim) * vec3(sample_disc(random) * (ray_count > 1 ? 2 * weight.w : 0), 1);
            direction = normalize(direction - facet.xyz * (2 * min(dot(direction, facet.xyz), 0)));
            Gathered got = follow_path(Path(origin, facet.xyz, direction, 0, 0, random, seed = hash(seed), NO_INSTANCE,
                                            frame.footprint * pixel_width(point.z) / 2, weight.w));
            vec3 far = got.far_light + read_cell(got) + (got.escaped ? got.share * sky : vec3(0));
            vec3 light = got.near_light + got.near_share * far;
            lit.rgb += weight.rgb * (max3(light) < 1e30 ? light : vec3(0)) / ray_count;
            unlit += weight.rgb * got.unlit / ray_count;
        })
    }
    imageStore(cd_images_2d[reflections], TEXEL(pixel), vec4(clamp(lit.rgb, -frame.brightest, frame.brightest), lit.a));
    if (HAS(UNLIT))
        imageStore(cd_images_2d[unlit_reflections], TEXEL(pixel), vec4(unlit, lit.a));
}
