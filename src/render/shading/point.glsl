// A point to light, and what the passes before lighting leave for it.
#include <candela/glsl/gbuffer.glsl>

struct Point {
    uvec2 pixel;
    float z;
    vec3 position, view;
    vec4 geometric_normal; // see find_geometric_normal
    bool opaque, shadowed, lit_from_behind;
};

Point find_point_at(uvec2 pixel, float z, bool opaque) {
    vec3 view = -normalize(world_from_view(frame.camera, ray_direction(frame.camera, pixel)));
    return Point(pixel, z, world_from_view(frame.camera, view_from_pixel(frame.camera, pixel, z)), view, vec4(view, 0),
                 opaque, true, false);
}

Point find_point(uvec2 pixel, float depth, bool opaque) {
    return find_point_at(pixel, distance_from_depth(frame.camera, depth), opaque);
}

// Two numbers from 0 to 1, spread evenly both over neighbouring pixels and over samples: lattices of irrational
// steps (Roberts, 2018).
vec2 lattice_noise(uvec2 pixel, uint index) {
    uvec2 lattice = pixel.x * uvec2(3242174889u, 1779033704u) + pixel.y * uvec2(2447445414u, 3144134278u);
    return vec2(ivec2(lattice + index * uvec2(2654435769u, 1779033704u) >> 8)) * exp2(-24);
}

vec2 pixel_noise(uvec2 pixel) {
    return lattice_noise(pixel, frame.noise_index);
}

// Less than half a step of 8 bits either way. A blurred or generated map is so smooth that it would show bands.
float dither_background(uvec2 pixel) {
    return (lattice_noise(pixel, 0).x - 0.5) * (0.98 / 255);
}

// 12 bits for each of the direction's two coordinates, and 8 for the logarithm of the lift over the distance.
uint pack_geometric_normal(vec4 geometric_normal, float z) {
    uint lift = to_whole(floor(clamp((log2(max(geometric_normal.ww / z, 1e-9)) + 21) * 12, 0, 255))).x;
    return cd_pack_direction(geometric_normal.xyz) & 0xfff0fff0 | lift & 15 | lift >> 4 << 16;
}

vec4 unpack_geometric_normal(uint bits, float z) {
    uint lift = bits & 15 | bits >> 12 & 0xf0;
    return vec4(cd_unpack_direction(bits & 0xfff0fff0 | 0x00070007), lift == 0 ? 0 : z * exp2(lift / 12.0 - 21));
}

// Ambient occlusion: how the normal bends towards open space (the bent normal), and the share of the environment's
// light that arrives; then what arrives by way of other surfaces, as a share of the same.
uvec2 pack_occlusion(mat2x4 occlusion) {
    vec4 first = clamp(occlusion[0], -1, 1) * 127;
    uvec4 a = uvec4(to_whole(first.xy), to_whole(first.zw)) & 255u;
    uvec3 b = uvec3(cd_round(clamp(occlusion[1].rgb / 2, 0, 1) * 255));
    return uvec2(a.x | a.y << 8 | a.z << 16 | a.w << 24, b.r | b.g << 8 | b.b << 16);
}

mat2x4 unpack_occlusion(uvec2 bits) {
    return mat2x4(vec4(ivec4(bits.xxxx << uvec4(24, 16, 8, 0)) >> 24) * (1.0 / 127),
                  vec4(ivec3(bits.yyy >> uvec3(0, 8, 16) & 255u), 0) * (2.0 / 255));
}

// As glTF says, points and lines without normals add their emission. An unlit material has none.
vec3 unlit_color(cd_surface surface) {
    return surface.base_color + surface.emissive / max(frame.exposure, 1e-30);
}
