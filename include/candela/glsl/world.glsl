// For ray-tracing shaders of your own that trace the engine's world: see cd_frame_trace_world. Their push constants
// must begin with a cd_world. Rays are in world axes, with the eye at the origin.
#ifndef CANDELA_WORLD_GLSL
#define CANDELA_WORLD_GLSL

#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_ray_tracing : require
#include <candela/glsl/bindless.glsl>
#include <candela/glsl/gbuffer.glsl>

layout(buffer_reference, scalar) readonly buffer cd_world {
    uvec2 top_level; // for accelerationStructureEXT()
};

// The data of the callable shader that cd_frame_get_hit_shaders gives.
struct cd_hit {
    // What it reads. CD_HIT fills these in a closest-hit shader.
    uint part, triangle;
    vec2 weights;
    vec3 direction;
    float width; // of the ray's beam at the hit, over which textures are filtered
    // What it writes.
    vec3 position;
    vec3 facet; // the triangle's own normal, towards the ray
    float margin; // a ray that starts this far along that cannot hit the triangle again
    vec2 uv;
    uint object;
    bool back;
    float alpha;
    cd_surface surface; // with its maps applied, on the side that the ray sees
};

// `barycentrics` is the shader's hit attribute.
#define CD_HIT(hit, barycentrics, beam_width)                                                                          \
    (hit.part = gl_InstanceCustomIndexEXT + gl_GeometryIndexEXT, hit.triangle = gl_PrimitiveID,                        \
     hit.weights = (barycentrics), hit.direction = normalize(gl_WorldRayDirectionEXT), hit.width = (beam_width))

#endif
