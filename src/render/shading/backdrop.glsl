// A plain background: a colour, or a picture that fills the frame. Needs `constants`.

#define HAS_BACKDROP (frame.backdrop != 0)

// `place` runs from 0 to 1 over the frame.
vec3 read_backdrop(vec2 place, float blur) {
    vec4 texel = textureLod(cd_sampler_2d((frame.backdrop & ~CD_BACKDROP_BEHIND_LENS) - 1, frame.clamp_sampler),
                            (clamp(place, 0, 1) - 0.5) * frame.backdrop_share + 0.5, frame.backdrop_level + blur);
    return mix(frame.background.rgb, texel.rgb, texel.a);
}

vec3 find_plain_background(vec2 pixel) {
    return HAS_BACKDROP ? read_backdrop((pixel + 0.5) / vec2(frame.width, frame.height), 0) : frame.background.rgb;
}

// As it is seen through glass at a pixel, along a direction in world space. The picture is infinitely far away.
vec3 look_at_plain_background(vec2 pixel, vec3 direction, float roughness) {
    if (!HAS_BACKDROP)
        return frame.background.rgb;
    vec2 aside = vec2(dot(direction, frame.camera.right), dot(direction, frame.camera.down)) * frame.camera.focal;
    pixel = frame.camera.orthographic != 0 ? pixel :
        aside / max(dot(direction, frame.camera.forward), 1e-3) + frame.camera.center;
    return read_backdrop((pixel + 0.5) / vec2(frame.width, frame.height), log2(1 + roughness * roughness * frame.height));
}
