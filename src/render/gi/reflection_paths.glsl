// The paths that the reflection pass has asked for. Where one ends on a surface that the picture shows, it takes the
// picture's colour. The thread's near light is the reflection, with the roughness in alpha, and its far light the unlit
// part.
#include "render/shading/blurred.glsl"

bool look_at_picture(Spot spot, float width, out mat2x3 light) {
    vec3 view = view_from_world(frame.camera, spot.position);
    vec4 clip = clip_from_view(frame.camera, vec4(view, 1));
    vec2 pixel = clip.xy / max(clip.w, 1e-30), size = vec2(frame.width, frame.height);
    vec3 normal = view_from_world(frame.camera, spot.geometric_normal);
    ivec2 nearest = to_whole(clamp(pixel, vec2(0), size - 1));
    uint depth = fetch_pair(visibility, PIXEL_INDEX(nearest)).y;
    vec3 apart = view_from_pixel(frame.camera, nearest, distance_from_depth(frame.camera, uintBitsToFloat(depth))) - view;
    float tolerance = pixel_width(view.z) * (1 + frame.lod_error), radius = width / pixel_width(view.z);
    bool shown = distance(pixel, nearest) < 1 && view.z > 0 && dot(normal, ray_direction(frame.camera, pixel)) < 0 &&
        depth != 0 && abs(dot(apart, normal)) < tolerance && length(apart) < 10 * tolerance;
    if (shown) {
        vec4 lit = read_blurred(blurred, pixel, radius);
        vec4 unlit = HAS(UNLIT) ? read_blurred(blurred_unlit, pixel, radius) : vec4(0);
        light = mat2x3(lit.rgb, unlit.rgb) / max(lit.a + unlit.a, 1e-4);
    }
    return shown;
}

bool begin_reflection(inout Thread thread) {
    bool inside = !IS_OUTSIDE(thread.place);
    uint index = inside ? PIXEL_INDEX(thread.place) : 0;
    uvec4 request = fetch_quad(source, CD_REQUEST_QUADS * index + 1);
    thread.sum.near_light = fetch_vec4(source, CD_REQUEST_QUADS * index);
    thread.sum.far_light = unpackSnorm4x8(request.w);
    thread.own = vec4(unpackHalf2x16(request.y), unpackHalf2x16(request.z)); // its weight, and the cone's spread
    if (inside && max3(thread.own.rgb) > 0) {
        Point point = find_point(thread.place, uintBitsToFloat(fetch_pair(visibility, index).y), true);
        vec4 facet = unpack_geometric_normal(texelFetch(cd_utextures_2d[geometric_normals], TEXEL(thread.place), 0).x, point.z);
        thread.origin = start_off_picture(point.position, facet, point.z);
        thread.normal = cd_unpack_direction(request.x);
        thread.facet = facet.xyz;
    }
    return inside;
}

// More than one spread over the cone.
Path start_reflection_path(Thread thread, uint ray) {
    vec2 random = fract(pixel_noise(thread.place) + vec2(1.0 / ray_count, 0.618034) * ray);
    vec3 direction = axes_around(thread.normal) * vec3(sample_disc(random) * (ray_count > 1 ? 2 * thread.own.w : 0), 1);
    direction = normalize(direction - thread.facet * (2 * min(dot(direction, thread.facet), 0)));
    uint seed = hash(thread.place.x + (thread.place.y << 16)) + frame.noise_index * ray_count + ray;
    float width = frame.footprint * pixel_width(dot(thread.origin, frame.camera.forward)) / 2;
    return Path(thread.origin, thread.facet, direction, 0, 0, random, seed, NO_INSTANCE, width, thread.own.w);
}

void add_reflection_path(inout Thread thread, Gathered got, vec3 light) {
    thread.sum.near_light.rgb += thread.own.rgb * light / ray_count;
    thread.sum.far_light.rgb += thread.own.rgb * got.unlit / ray_count;
}

void end_reflection(Thread thread) {
    vec4 lit = thread.sum.near_light;
    imageStore(cd_images_2d[reflections], TEXEL(thread.place), vec4(clamp(lit.rgb, -frame.brightest, frame.brightest), lit.a));
    if (HAS(UNLIT))
        imageStore(cd_images_2d[unlit_reflections], TEXEL(thread.place), vec4(thread.sum.far_light.rgb, lit.a));
}
