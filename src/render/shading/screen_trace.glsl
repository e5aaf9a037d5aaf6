// Hi-Z tracing (Uludag, 2014): follows a ray over the picture's opaque surfaces, and skips empty space through a depth
// pyramid of the nearest depths. Needs `visibility` and `nearest`.
#include "render/shading/blurred.glsl"
#include "render/visibility/depth_pyramid.glsl"

float opaque_depth(ivec2 pixel) {
    return uintBitsToFloat(visibility.at[PIXEL_INDEX(pixel)].y);
}

struct Trace {
    bool hit;
    vec2 pixel;     // where it ended: on a surface, at its vanishing point or at the picture's edge
    float distance; // to a hit
    float z;
};

// In view space, with a unit direction. Depth is linear along the ray's line in the picture, so it is walked there.
Trace trace_screen(vec3 origin, vec3 direction) {
    const int MOST_STEPS = 96;
    vec4 from = clip_from_view(frame.camera, vec4(origin, 1)),
        towards = clip_from_view(frame.camera, vec4(direction, 0));
    vec3 start = from.xyz / from.w, along = towards.xyz - start * towards.w;
    along.xy = mix(along.xy, vec2(1e-12), lessThan(abs(along.xy), vec2(1e-12)));
    start.xy += 0.5; // so that pixels span whole numbers
    vec2 size = vec2(frame.width, frame.height), forwards = step(0, along.xy), per_pixel = 1 / along.xy;
    vec2 to_edges = (forwards * (size - 0.02) + 0.01 - start.xy) * per_pixel;
    float end = min(to_edges.x, to_edges.y), nudge = 0.01 * min(abs(per_pixel.x), abs(per_pixel.y));
    if (along.z != 0)
        end = min(end, (step(0, along.z) - start.z) / along.z);

    Trace trace = Trace(false, clamp(start.xy + along.xy * end - 0.5, vec2(0), size - 1), 0, 0);
    if (from.w <= 0 || any(lessThan(start.xy, vec2(0))) || any(greaterThanEqual(start.xy, size)))
        return trace;
    float s = 0;
    int level = -1; // the pixels themselves
    ivec2 ahead = to_whole(forwards);
    for (int i = 0; i < MOST_STEPS && s < end && !trace.hit; i++) {
        vec3 at = start + along * s;
        int shift = level < 0 ? 0 : level + CD_PYRAMID_SHIFT;
        ivec2 cell = to_whole(floor(clamp(at.xy, vec2(0), size - 1))) >> shift;
        vec2 exits = (vec2(cell + ahead << shift) - start.xy) * per_pixel;
        float exit = min(min(exits.x, exits.y), end), exit_depth = start.z + along.z * exit;
        float surface = level < 0 ? opaque_depth(cell) : nearest.at[pyramid_index(level, cell)];
        if (surface == 0 || min(at.z, exit_depth) > surface) {
            s = exit + nudge;
            level = min(level + 1, int(frame.pyramid_levels) - 1);
            continue;
        }
        if (along.z < 0 && at.z > surface)
            s = (surface - start.z) / along.z;
        if (level >= 0) {
            level--;
            continue;
        }
        // A surface is taken to be a little thick; farther behind it, the ray is only hidden.
        trace.z = distance_from_depth(frame.camera, surface);
        vec2 pixel = start.xy + along.xy * s - 0.5;
        trace.distance = distance(view_from_pixel(frame.camera, pixel, trace.z), origin);
        float behind = distance_from_depth(frame.camera, max(max(at.z, exit_depth), 1e-30)) - trace.z;
        trace.hit = behind < 8 * pixel_width(trace.z) + 0.15 * trace.distance;
        if (trace.hit)
            trace.pixel = pixel;
        s = exit + nudge * (1 + 4 * i);
    }
    return trace;
}
