// The paths that the reflection pass has asked for. Where one ends on a surface that the picture shows, it takes the
// picture's colour. The thread's near light is what they found, its far light the unlit part of that, and its sky the
// share that met nothing.
#include "render/gi/request.glsl"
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
    uvec4 ray = fetch_quad(Quads(results), inside ? REQUEST_RAY(thread.place) : 0);
    thread.own = unpack_weight(ray);
    thread.roughness = uintBitsToFloat(ray.x);
    if (inside && ray.y != 0) {
        uvec2 start = fetch_pair(Pairs(results), 2 * REQUEST_FOUND(thread.place));
        Point point = find_point(thread.place, uintBitsToFloat(start.y), true);
        vec4 facet = unpack_geometric_normal(start.x, point.z);
        thread.origin = start_off_picture(point.position, facet, point.z);
        thread.normal = cd_unpack_direction(ray.y);
        thread.facet = facet.xyz;
    }
    return inside && ray.y != 0;
}

// More than one spread over the cone.
Path start_reflection_path(Thread thread, uint ray) {
    vec2 random = fract(pixel_noise(thread.place) + vec2(1.0 / ray_count, 0.618034) * ray);
    vec3 direction = axes_around(thread.normal) * vec3(sample_disc(random) * (ray_count > 1 ? 2 * thread.own.w : 0), 1);
    direction = normalize(direction - thread.facet * (2 * min(dot(direction, thread.facet), 0)));
    uint seed = hash(thread.place.x + (thread.place.y << 16)) + frame.noise_index * ray_count + ray;
    float width = frame.footprint * pixel_width(dot(thread.origin, frame.camera.forward)) / 2;
    if (frame.sample_count > 1) // its first choice is then stratified over the samples
        random.x = fract(lattice_noise(thread.place.yx, 0).x + (frame.sample_index + 0.5) / frame.sample_count + float(ray) / ray_count);
    return Path(thread.origin, thread.facet, direction, 0, 0, random, seed, NO_INSTANCE, width, thread.own.w);
}

void add_reflection_path(inout Thread thread, Gathered got, vec3 sky) {
    vec3 passed = got.escaped ? got.near_share * got.share : vec3(0);
    float grey = min3(passed), luminance = max(dot(sky, LUMINANCE), 1e-20);
    vec3 light = got.near_light + got.near_share * got.far_light + (passed - grey) * sky * frame.exposure;
    bool is_sharp = thread.roughness < CD_SHARP_ROUGHNESS; // or else what is unlit only lights the surface
    thread.sum.near_light.rgb += max3(light) < 1e30 ? light + got.unlit * float(!is_sharp) : vec3(0);
    thread.sum.far_light.rgb += got.unlit * float(is_sharp);
    thread.sum.sky.xy += vec2(grey, 1) * luminance;
}

void end_reflection(Thread thread) {
    results.at[REQUEST_FOUND(thread.place)] = vec4(thread.sum.near_light.rgb, thread.sum.sky.y) / ray_count;
    results.at[REQUEST_SKY(thread.place)].w = thread.sum.sky.x / thread.sum.sky.y;
    if (HAS(UNLIT)) {
        vec3 unlit = unpackUnorm4x8(QuadsOut(results).at[REQUEST_BASE(thread.place)].w).rgb;
        unlit += thread.own.rgb * thread.sum.far_light.rgb / ray_count;
        QuadsOut(results).at[REQUEST_BASE(thread.place)].w = packUnorm4x8(vec4(unlit, 0));
    }
}
