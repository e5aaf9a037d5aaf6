// The picture that fills the frame in place of a plain background. Needs `constants`.

#define HAS_BACKDROP (frame.backdrop != 0)

// `place` runs from 0 to 1 over the frame.
vec3 read_backdrop(vec2 place, float blur) {
    vec4 texel = textureLod(cd_sampler_2d((frame.backdrop & ~CD_BACKDROP_BEHIND_LENS) - 1, frame.clamp_sampler),
                            (clamp(place, 0, 1) - 0.5) * frame.backdrop_share + 0.5, frame.backdrop_level + blur);
    return mix(frame.background.rgb, texel.rgb, texel.a);
}
