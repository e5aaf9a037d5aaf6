// Tracing rays, for ray generation shaders. Needs camera.glsl.
#include "render/ray_tracing/ray.glsl"

layout(location = 0) rayPayloadEXT Payload payload;

const uint SKY_MISS = 0, PLAIN_MISS = 1; // in the order of steps/backend.c

// A camera ray, through a point of the lens (in view space) and the point of a pixel's ray that is in focus.
Ray camera_ray(vec2 pixel, vec2 lens, float focus) {
    vec3 heading = ray_direction(frame.camera, pixel) - vec3(lens / focus, 0);
    bool bounded = frame.camera.orthographic != 0 || frame.camera.far_depth > 0;
    return Ray(world_from_view(frame.camera, view_from_pixel(frame.camera, pixel, 0) + vec3(lens, 0)),
               normalize(world_from_view(frame.camera, heading)),
               max(distance_from_depth(frame.camera, 1), 0) * length(heading),
               bounded ? distance_from_depth(frame.camera, frame.camera.far_depth) * length(heading) : FARTHEST,
               NO_BULB);
}

// Vulkan leaves a ray undefined that holds an infinity or a NaN, or ends before it starts. Such a ray is made to miss.
void send(Ray ray, uint purpose, uint flags, uint mask, uint miss) {
    bool valid = dot(abs(ray.origin) + abs(ray.direction), vec3(1)) < FARTHEST && ray.far >= ray.near;
    payload.purpose = purpose;
    payload.light = vec3(1);
    payload.bulb = ray.bulb;
    payload.member = 0;
    traceRayEXT(accelerationStructureEXT(rays.tlas), flags, valid ? mask : 0, 0, 0, miss,
                valid ? ray.origin : vec3(0), valid ? ray.near : 0, valid ? ray.direction : vec3(0, 1, 0),
                valid ? ray.far : 1, 0);
}

// Leaves what it finds in the payload. As with the rasteriser, the camera sees no back of a surface with one side.
bool trace_surface(Ray ray, uint purpose, bool from_camera, uint miss) {
    send(ray, purpose, from_camera ? gl_RayFlagsCullBackFacingTrianglesEXT : 0, CD_MASK_SEEN, miss);
    return payload.member != MISSED;
}

// The share of light that comes along a ray. Only the any-hit shader can tell a light's bulb.
vec3 trace_shadow(Ray ray, uint purpose) {
    bool punctual = purpose == FOR_PUNCTUAL_LIGHT;
    uint examined = ray.bulb.w > 0 ? gl_RayFlagsNoOpaqueEXT : 0;
    send(ray, purpose, gl_RayFlagsTerminateOnFirstHitEXT | gl_RayFlagsSkipClosestHitShaderEXT | examined,
         punctual ? CD_MASK_CASTS : CD_MASK_SEEN, PLAIN_MISS);
    return payload.member == MISSED ? payload.light : vec3(0);
}
