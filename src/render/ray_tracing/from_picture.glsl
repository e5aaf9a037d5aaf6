// Rays that start from what the rasteriser has drawn. Needs shading/point.glsl.
#include "render/ray_tracing/trace.glsl"

#include "render/ray_tracing/sequence.glsl"
#include "render/ray_tracing/step_off.glsl"

// One of `count` points of this sample, spread evenly also over samples and neighbouring pixels.
vec2 spread_point(uvec2 pixel, uint index, uint count) {
    vec2 noise = pixel_noise(pixel);
    return vec2((index + noise.x) / count, fract(noise.y + 0.618034 * index));
}
