// Traces the engine's world from a pass of your own. Parallel rays go along -Z from the eye's plane, a quarter of a
// metre apart, and each writes what it has hit.
#include <candela/glsl/world.glsl>

struct Found {
    vec3 position, albedo;
    vec2 uv;
    uint object; // 0 for none
};

layout(buffer_reference, scalar) buffer Results { Found at[]; };
layout(push_constant) uniform Arguments { cd_world world; Results results; };

#pragma stage generator
layout(location = 0) rayPayloadEXT Found found;
void main() {
    vec2 at = (vec2(gl_LaunchIDEXT.xy) + 0.5 - vec2(gl_LaunchSizeEXT.xy) / 2) / 4;
    traceRayEXT(accelerationStructureEXT(world.top_level), gl_RayFlagsNoneEXT, 0xff, 0, 0, 0, vec3(at, 0), 0,
                vec3(0, 0, -1), 100, 0);
    results.at[gl_LaunchIDEXT.y * gl_LaunchSizeEXT.x + gl_LaunchIDEXT.x] = found;
}

#pragma stage miss
layout(location = 0) rayPayloadInEXT Found found;
void main() {
    found = Found(vec3(0), vec3(0), vec2(0), 0);
}

#pragma stage closest_hit
layout(location = 0) rayPayloadInEXT Found found;
layout(location = 0) callableDataEXT cd_hit hit;
hitAttributeEXT vec2 barycentrics;
void main() {
    CD_HIT(hit, barycentrics, 0);
    executeCallableEXT(0, 0);
    found = Found(hit.position, hit.surface.base_color, hit.uv, hit.object);
}
