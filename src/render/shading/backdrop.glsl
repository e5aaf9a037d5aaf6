// The picture that fills the frame in place of a plain background. Needs `constants`.
#include "render/shading/padded.glsl"

#define HAS_BACKDROP (frame.backdrop.size != 0)

// `place` runs from 0 to 1 over the frame.
vec3 read_backdrop(vec2 place, float blur) {
    vec4 texel = read_held_texture(frame.backdrop, (clamp(place, 0, 1) - 0.5) * frame.backdrop_share + 0.5,
                                   frame.backdrop_level + blur);
    return mix(frame.background.rgb, texel.rgb, texel.a);
}
