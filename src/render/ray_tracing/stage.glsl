// What every stage of a ray-tracing pipeline starts with. All of them share the ray generation shader's push constants,
// which begin with RAY_ARGUMENTS and SCENE_ARGUMENTS. Only ray generation shaders trace, so the recursion is 1 deep.
#extension GL_EXT_ray_tracing : require
#define TRACED
#include "render/ray_tracing/common.glsl"
#include "render/ray_tracing/hash.glsl"

// What a ray is for.
const uint FOR_SURFACE = 0;    // it stops at glass, and at blended surfaces by chance
const uint FOR_BACKGROUND = 1; // as the first, and it sees the picture's background
const uint FOR_CAUSTIC = 2;    // as the first, and it sees the sky blurred, since no shadow ray finds the sun for it
const uint FOR_OUTPUTS = 3;    // it passes blended surfaces below CD_SURFACE_ALPHA, and dims its light by them
const uint FOR_SKY_LIGHT = 4;  // a shadow ray, which passes clear panes
const uint FOR_PUNCTUAL_LIGHT = 5; // a shadow ray, which passes all glass, since no path can hit a light

const uint MISSED = 0xffffffffu;

struct Payload {
    uint purpose;
    uint seed;    // and chance: see cut_out.rahit.glsl
    float chance;
    vec3 light;   // the sky's radiance; for a shadow ray, the share that glass lets through
    vec4 bulb;    // as in Ray
    uint member;  // or MISSED
    uint triangle;
    vec2 weights; // of its second and third corner
};

// A smooth, thin wall of glass: light goes straight through, so shadow rays may too.
bool is_clear_pane(uint flags, float roughness) {
    return (flags & (CD_FLAG_TRANSMISSIVE | CD_FLAG_SOLID)) == CD_FLAG_TRANSMISSIVE && roughness <= 0.1;
}
