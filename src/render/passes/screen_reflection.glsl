// What a reflected ray sees of the lit picture. Needs `nearest` and `blurred`.
#include "render/shading/trace.glsl"

vec4 find_reflected(Point point, vec3 direction, float spread) {
    vec3 origin = view_from_world(frame.camera, point.position + point.facet.xyz * 1.5 * pixel_width(point.z));
    Trace trace = trace_screen(origin, view_from_world(frame.camera, direction));
    if (!trace.hit)
        return vec4(0);
    vec2 size = vec2(frame.width, frame.height), margins = min(trace.pixel, size - trace.pixel) / size;
    vec4 light = read_blurred(blurred, trace.pixel, spread * trace.distance / pixel_width(trace.z));
    return vec4(light.rgb / max(light.a, 1e-4), smoothstep(0, 0.06, min(margins.x, margins.y)) * light.a);
}
