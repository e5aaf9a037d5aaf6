// What a reflected ray sees of the lit picture. Needs `nearest`, `blurred` and `blurred_unlit`.
#include "render/screen_space/untraced.glsl"
#include "render/shading/screen_trace.glsl"

Light find_reflected(Point point, vec3 direction, float spread, out float trust) {
    trust = 0;
    if (HAS(GI) && frame.has_untraced == 0)
        return Light(0);
    vec3 origin =
        view_from_world(frame.camera, point.position + point.geometric_normal.xyz * 1.5 * pixel_width(point.z));
    Trace trace = trace_screen(origin, view_from_world(frame.camera, direction));
    ivec2 met = clamp(to_whole(trace.pixel), ivec2(0), ivec2(frame.width, frame.height) - 1);
    uvec2 seen = HAS(GI) ? visibility.at[PIXEL_INDEX(met)] : uvec2(0);
    if (!trace.hit || (HAS(GI) && (seen.y == 0 || !is_untraced(seen.x))))
        return Light(0);
    vec2 size = vec2(frame.width, frame.height), margins = min(trace.pixel, size - trace.pixel) / size;
    float radius = spread * trace.distance / pixel_width(trace.z);
    vec4 lit = read_blurred(blurred, trace.pixel, radius);
    vec4 unlit = HAS(UNLIT) ? read_blurred(blurred_unlit, trace.pixel, radius) : vec4(0);
    trust = smoothstep(0, 0.06, min(margins.x, margins.y)) * (lit.a + unlit.a);
    return Light(lit.rgb, unlit.rgb) / max(lit.a + unlit.a, 1e-4);
}
