// The paths that the reflection pass has asked for. A thread has those of 2 by 2 pixels, of which often only one asks.
// Where a path ends on a surface that the picture shows, it takes the picture's colour. The thread's near light is what
// a pixel's paths found, its far light the unlit part of that, and its sky the share that met nothing.
#include "render/gi/request.glsl"
#include "render/shading/blurred.glsl"

bool look_at_picture(Spot spot, float width, out mat2x3 light) {
    vec3 view = view_from_world(frame.camera, spot.position);
    vec4 clip = clip_from_view(frame.camera, vec4(view, 1));
    vec2 pixel = clip.xy / max(clip.w, 1e-30), size = vec2(frame.width, frame.height);
    vec3 normal = view_from_world(frame.camera, spot.geometric_normal);
    ivec2 nearest = to_whole(clamp(pixel, vec2(0), size - 1));
    uint depth = fetch_pair(visibility, PIXEL_INDEX(nearest)).y;
    vec3 apart =
        view_from_pixel(frame.camera, nearest, distance_from_depth(frame.camera, uintBitsToFloat(depth))) - view;
    float tolerance = pixel_width(view.z) * (1 + frame.lod_error), radius = width / pixel_width(view.z);
    bool shown = distance(pixel, nearest) < 1 && view.z > 0 && dot(normal, ray_direction(frame.camera, pixel)) < 0 &&
        depth != 0 && abs(dot(apart, normal)) < tolerance && length(apart) < 10 * tolerance;
    if (shown) {
        mat2x4 both = mat2x4(0);
        FOR_EACH(i, 0, 1 + has_unlit, {
            vec4 value = read_blurred(i == 0 ? blurred : blurred_unlit, pixel, radius);
            both = i == 0 ? mat2x4(value, vec4(0)) : mat2x4(both[0], value);
        })
        light = mat2x3(both) / max(both[0].a + both[1].a, 1e-4);
    }
    return shown;
}

// The thread's index has a bit for each pixel that is still to do.
bool begin_reflections(inout Thread thread) {
    uint own = SPLIT > 1 ? 1u << thread.place.x % 2 + thread.place.y % 2 * 2 : 15;
    thread.place = SPLIT > 1 ? thread.place & ~1u : thread.place * 2;
    [[unroll]] for (uint i = 0; i < 4; i++) {
        uvec2 pixel = thread.place + uvec2(i % 2, i / 2);
        bool inside = !IS_OUTSIDE(pixel);
        thread.index |= uint(fetch_pair(Pairs(results), inside ? 2 * REQUEST_RAY(pixel) : 0).y != 0 && inside) << i;
    }
    thread.index &= own;
    thread.path_count = bitCount(thread.index) * ray_count;
    return thread.index != 0;
}

// More than one for a pixel spread over its cone.
Path start_reflection_path(inout Thread thread, uint number) {
    uint which = findLSB(thread.index | 8), ray = number & ray_count - 1;
    uvec2 pixel = thread.place = thread.place & ~1u | uvec2(which % 2, which / 2);
    uvec4 asked = fetch_quad(Quads(results), REQUEST_RAY(pixel));
    uvec2 start = fetch_pair(Pairs(results), 2 * REQUEST_FOUND(pixel));
    thread.own = unpack_weight(asked);
    thread.roughness = uintBitsToFloat(asked.x);
    Point point = find_point(pixel, uintBitsToFloat(start.y), true);
    vec4 facet = unpack_geometric_normal(start.x, point.z);
    vec3 origin = start_off_picture(point.position, facet, point.z);

    vec2 random = fract(pixel_noise(pixel) + vec2(1.0 / ray_count, 0.618034) * ray);
    vec3 direction =
        axes_around(cd_unpack_direction(asked.y)) *
            vec3(sample_disc(random) * (ray_count > 1 ? 2 * thread.own.w : 0), 1);
    direction = normalize(keep_above(direction, facet.xyz));
    float share =
        frame.sample_count > 1 ? (frame.sample_index + 0.5) / frame.sample_count : 0.618034 * frame.noise_index;
    float chance = fract(lattice_noise(pixel.yx, 0).x + fract(share) + float(ray) / ray_count);
    uint seed = hash(pixel.x / 8 + (pixel.y / 4 << 16)) + frame.noise_index * ray_count + ray;
    return Path(origin, direction, direction, origin, 0, random, seed, chance, NO_INSTANCE,
                frame.footprint * pixel_width(point.z) / 2, thread.own.w, 0, 0, true);
}

void end_reflection(inout Thread thread) {
    results.at[REQUEST_FOUND(thread.place)] = vec4(thread.sum.near_light.rgb, thread.sum.sky.y) / ray_count;
    results.at[REQUEST_SKY(thread.place)].w = thread.sum.sky.x / thread.sum.sky.y;
    if (has_unlit != 0) {
        vec3 unlit = unpackUnorm4x8(QuadsOut(results).at[REQUEST_BASE(thread.place)].w).rgb;
        unlit += thread.own.rgb * thread.sum.far_light.rgb / ray_count;
        QuadsOut(results).at[REQUEST_BASE(thread.place)].w = packUnorm4x8(vec4(unlit, 0));
    }
    thread.sum = NO_SUMS;
    thread.index &= thread.index - 1;
}

void add_reflection_path(inout Thread thread, uint number, Gathered got, vec3 sky) {
    vec3 passed = got.escaped ? got.near_share * got.share : vec3(0);
    float grey = min3(passed), luminance = max(dot(sky, LUMINANCE), 1e-20);
    vec3 light = got.near_light + got.near_share * got.far_light + (passed - grey) * sky * frame.exposure;
    bool is_sharp = thread.roughness < CD_SHARP_ROUGHNESS; // or else what is unlit only lights the surface
    thread.sum.near_light.rgb += max3(light) < 1e30 ? light + got.unlit * float(!is_sharp) : vec3(0);
    thread.sum.far_light.rgb += got.unlit * float(is_sharp);
    thread.sum.sky.xy += vec2(grey, 1) * luminance;
    if ((number + 1 & ray_count - 1) == 0)
        end_reflection(thread);
}
