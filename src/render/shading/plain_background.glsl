// A plain background as glass shows it: a colour, or a picture that is infinitely far away. Needs camera.glsl.
#include "render/lens/projection.glsl"
#include "render/shading/backdrop.glsl"

// `direction` is in world space. It plays no part for an orthographic camera, and `pixel` none for any other.
vec3 look_at_plain_background(vec2 pixel, vec3 direction, float roughness) {
    vec3 color = frame.background.rgb;
    if (HAS_BACKDROP) {
        bool is_face = frame.lens.faces != 0;
        vec2 size = is_face ? vec2(LENS.size & 0xffff, LENS.size >> 16) : vec2(frame.width, frame.height);
        vec3 heading = view_from_world(frame.camera, direction);
        if (is_face && LENS.model != CD_OPTICS_NONE)
            pixel = project_through_lens(heading);
        else if (frame.camera.orthographic == 0)
            pixel = heading.xy * frame.camera.focal / max(heading.z, 1e-3) + frame.camera.center;
        color = read_backdrop((pixel + 0.5) / size, log2(1 + roughness * roughness * size.y));
    }
    return color;
}
