// Sampling a texture that may be padded.
#ifndef PADDED_GLSL
#define PADDED_GLSL

#define MAP_SAMPLER nonuniformEXT(cd_sampler_2d(nonuniformEXT(map.image), nonuniformEXT(map.sampling >> 5)))

// Does what a sampler would with an image that is not padded; see gpu/padding.h. This image's own sampler takes the
// nearest mip.
vec4 read_padded_map(cd_map_record map, vec2 uv, float level) {
    const uint REPEAT = 0, MIRROR = 2, NEAREST_MIP = 1, NO_MIP = 2; // as cd_wrap and cd_mip_filter
    uvec2 size = uvec2(map.size & 0xffff, map.size >> 16), wrap = uvec2(map.modes, map.modes >> 8) & 0xff;
    uvec2 padded_size = uvec2(map.padded_size & 0xffff, map.padded_size >> 16);
    float minifies = level > 0 ? 0.25 : 0; // any mip level above 0 chooses the minifying filter
    level = map.modes >> 16 == NO_MIP ? 0 : clamp(level, 0, findMSB(size.x | size.y));
    level = map.modes >> 16 == NEAREST_MIP ? ceil(level - 0.5) : level;
    uv = mix(uv, 1 - abs(mod(uv, 2) - 1), equal(wrap, uvec2(MIRROR)));
    vec4 sum = vec4(0);
    for (uint upper = 0; upper < (fract(level) > 0 ? 2 : 1); upper++) {
        uint mip = uint(level) + upper;
        vec2 texels = max(size >> mip, 1);
        // A repeat filters between the last texel and the copy of the first that follows it.
        vec2 repeated = min(fract(uv - 0.5 / texels) * texels + 0.5, texels + 0.499);
        vec2 at = mix(clamp(uv * texels, vec2(0.5), texels - 0.5), repeated, equal(wrap, uvec2(REPEAT)));
        sum += (upper == 0 ? 1 - fract(level) : fract(level)) *
            textureLod(MAP_SAMPLER, at / max(padded_size >> mip, 1), mip + minifies);
    }
    return sum;
}

// For the textures of passes that have no materials.
vec4 read_held_texture(cd_texture_record held, vec2 uv, float level) {
    cd_map_record map =
        cd_map_record(vec3(0), held.image, vec3(0), held.sampling, held.size, held.padded_size, held.modes, 0);
    return HAS(CPU) && held.padded_size != 0 ? read_padded_map(map, uv, level) : textureLod(MAP_SAMPLER, uv, level);
}

#endif
