// The G-buffer: one RGBA32UI texel a pixel. Where nothing is seen, it is undefined and the depth is 0.
//
//   x  the square root of the base colour, 10 bits a channel; bit 30 marks an unlit material, and bit 31 one
//      with layers, which the engine shades from the material itself
//   y  the shading normal in world space, octahedral
//   z  roughness in 12 bits, then metallic and occlusion in 10 each
//   w  emitted radiance times exposure: three mantissas of 9 bits and an exponent of 5
#ifndef CANDELA_GBUFFER_GLSL
#define CANDELA_GBUFFER_GLSL

struct cd_surface {
    vec3 base_color;
    vec3 normal;
    vec3 emissive;
    float roughness, metallic, occlusion;
    bool unlit, layered;
};

// Rounds numbers within 2^22 of zero. It avoids a cast, which the CPU driver does lane by lane.
ivec3 cd_round(vec3 v) {
    const float BIAS = 3 << 22; // floats this large are whole numbers
    return floatBitsToInt(v + BIAS) - floatBitsToInt(BIAS);
}

// Cigolle and others, "A Survey of Efficient Representations for Independent Unit Vectors", 2014.
uint cd_pack_direction(vec3 v) {
    vec2 p = v.xy * (1 / (abs(v.x) + abs(v.y) + abs(v.z)));
    p = v.z < 0 ? (1 - abs(p.yx)) * vec2(p.x < 0 ? -1 : 1, p.y < 0 ? -1 : 1) : p;
    uvec3 bits = uvec3(cd_round(vec3(clamp(p, -1, 1) * 32767, 0)));
    return bits.x & 0xffff | bits.y << 16;
}

vec3 cd_unpack_direction(uint bits) {
    vec2 p = vec2(int(bits << 16) >> 16, int(bits) >> 16) * (1.0 / 32767);
    float z = 1 - abs(p.x) - abs(p.y), fold = max(-z, 0);
    return normalize(vec3(p.x + (p.x < 0 ? fold : -fold), p.y + (p.y < 0 ? fold : -fold), z));
}

uvec4 cd_pack_surface(cd_surface surface) {
    uvec3 color = uvec3(cd_round(sqrt(clamp(surface.base_color, 0, 1)) * 1023));
    vec3 shares = clamp(vec3(surface.roughness, surface.metallic, surface.occlusion), 0, 1);
    uvec3 response = uvec3(cd_round(shares * vec3(4095, 1023, 1023)));
    // The exponent reaches higher than RGB9E5's, to 2^20, for the sake of bright lamps.
    vec3 emissive = clamp(surface.emissive, 0, 1046528);
    int exponent = max((floatBitsToInt(max(emissive.r, max(emissive.g, emissive.b)) * 1.001) >> 23) - 115, 0);
    uvec3 mantissas = uvec3(cd_round(emissive * intBitsToFloat((147 - exponent) << 23)));
    return uvec4(color.r | color.g << 10 | color.b << 20 | uint(surface.unlit) << 30 | uint(surface.layered) << 31,
                 cd_pack_direction(surface.normal),
                 response.x | response.y << 12 | response.z << 22,
                 mantissas.r | mantissas.g << 9 | mantissas.b << 18 | exponent << 27);
}

cd_surface cd_unpack_surface(uvec4 texel) {
    cd_surface surface;
    vec3 root = vec3(ivec3(texel.xxx >> uvec3(0, 10, 20) & 1023u)) * (1.0 / 1023);
    surface.base_color = root * root;
    surface.unlit = (texel.x >> 30 & 1) != 0;
    surface.layered = texel.x >> 31 != 0;
    surface.normal = cd_unpack_direction(texel.y);
    surface.roughness = int(texel.z & 4095) * (1.0 / 4095);
    surface.metallic = int(texel.z >> 12 & 1023) * (1.0 / 1023);
    surface.occlusion = int(texel.z >> 22) * (1.0 / 1023);
    surface.emissive = vec3(ivec3(texel.www >> uvec3(0, 9, 18) & 511u)) *
        uintBitsToFloat((107 + (texel.w >> 27)) << 23);
    return surface;
}

#endif
