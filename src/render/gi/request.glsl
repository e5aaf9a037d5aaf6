// A pixel's reflection, on its way from the pass that asks for it, through the one that traces it, to the one that adds
// it to the colour. Radiance is exposed.
#include "render/gi/records.h"

// Four words: the roughness, or 0 where all the rest is unset; the direction, or 0 where this sample traces none; and
// as half floats, the share of it that the surface reflects, and the spread of the ray's cone.
#define REQUEST_RAY(pixel) (CD_REQUEST_QUADS * PIXEL_INDEX(pixel))
// What to add in any case, which takes out the lighting's guess; and the same for the unlit colour, packed.
#define REQUEST_BASE(pixel) (REQUEST_RAY(pixel) + 1)
// The environment's radiance over the lobe; and then the share of that which the ray let through.
#define REQUEST_SKY(pixel) (REQUEST_RAY(pixel) + 2)
// What the ray found of the scene, and the luminance of the environment in its direction. Until it is traced,
// the geometric normal and the depth that it starts from.
#define REQUEST_FOUND(pixel) (REQUEST_RAY(pixel) + 3)

vec4 unpack_weight(uvec4 ray) {
    return vec4(unpackHalf2x16(ray.z), unpackHalf2x16(ray.w));
}
