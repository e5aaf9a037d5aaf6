// See CD_TONE_QUADS.

uvec2 pack_tone(vec4 tone) {
    return uvec2(packHalf2x16(tone.xy), packHalf2x16(tone.zw));
}

vec4 unpack_tone(uvec2 bits) {
    return vec4(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y));
}

float square_tone(vec4 tone) {
    return dot(tone * tone, vec4(0.3, 0.5, 0.2, 1));
}
