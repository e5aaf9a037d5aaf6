// The any-hit shader. It lets rays through alpha masks, blended surfaces and, for shadows, glass and a light's own
// bulb.
#version 460
#include "render/ray_tracing/stage.glsl"

layout(push_constant, scalar) uniform Arguments {
    RAY_ARGUMENTS;
    SCENE_ARGUMENTS;
};
layout(location = 0) rayPayloadInEXT Payload payload;
hitAttributeEXT vec2 weights;

#define WITHOUT_CANDIDATES
#include "render/camera.glsl"
#include "render/shading/brdf.glsl"
#include "render/shading/bulb.glsl"
#include "render/shading/maps.glsl"
#include "render/ray_tracing/members.glsl"

// What goes straight through. A solid counts once, where the ray enters.
vec3 pass_glass(Hit hit, Attributes attributes, Spot spot, vec3 tint) {
    bool solid = (hit.flags & CD_FLAG_SOLID) != 0;
    if (solid && gl_HitKindEXT == gl_HitKindBackFacingTriangleEXT)
        return vec3(1);
    float metallic = MATERIAL.metallic * sample_map(hit, attributes, MAP_METALLIC_ROUGHNESS).b;
    float mirrored = mix(min(max3(MATERIAL.reflectance), 1), 1,
                         dielectric_grazing(min(abs(dot(spot.geometric_normal, gl_WorldRayDirectionEXT)), 1))) *
                     MATERIAL.specular;
    return tint * exp(-MATERIAL.absorption * MATERIAL.thickness * length(hit.basis[0])) *
        ((1 - metallic) * (1 - mirrored) * MATERIAL.transmission * sample_map(hit, attributes, MAP_TRANSMISSION).r);
}

bool is_bulb_face(Hit hit) {
    vec3 light = gl_WorldToObjectEXT * vec4(payload.bulb.xyz, 1);
    vec3 point = gl_ObjectRayOriginEXT + gl_ObjectRayDirectionEXT * gl_HitTEXT;
    return dot(cross(hit.edges[0], hit.edges[1]), light - point) < 0 &&
        is_bulb(hit.material, instances.at[hit.instance].geometry, hit.basis, light, payload.bulb.w);
}

void main() {
    uint member = gl_InstanceCustomIndexEXT + gl_GeometryIndexEXT;
    Spot spot;
    Hit hit = load_triangle(member, gl_PrimitiveID, weights, spot);
    if (payload.bulb.w > 0 && (hit.flags & CD_FLAG_TRANSMISSIVE) == 0 && is_bulb_face(hit))
        ignoreIntersectionEXT;
    if ((hit.flags & (CD_FLAG_MASKED | CD_FLAG_TRANSPARENT)) == 0)
        return;
    Attributes attributes = find_attributes(hit);
    vec4 base = find_base_color(hit, attributes);
    // The random number is stratified over a pixel's paths, and each triangle shifts it by an amount of its own.
    float chance = fract(payload.chance + hash(payload.seed + hash(member) + gl_PrimitiveID) * exp2(-32));
    bool passes = (hit.flags & CD_FLAG_MASKED) != 0
                      ? is_below_cutoff(hit, base.a)
                      : (hit.flags & CD_FLAG_BLENDED) != 0 &&
                            base.a <= (payload.purpose == FOR_OUTPUTS ? CD_SURFACE_ALPHA - 1e-6 : chance);
    if (payload.purpose == FOR_OUTPUTS && (hit.flags & CD_FLAG_BLENDED) != 0)
        payload.light *= 1 - base.a;
    if (HAS(TRANSMISSION) && !passes && (hit.flags & CD_FLAG_TRANSMISSIVE) != 0 &&
        (payload.purpose == FOR_PUNCTUAL_LIGHT ||
         (payload.purpose == FOR_SKY_LIGHT && is_clear_pane(hit.flags, MATERIAL.roughness)))) {
        payload.light *= pass_glass(hit, attributes, spot, base.rgb);
        passes = max3(payload.light) > 0;
    }
    if (passes)
        ignoreIntersectionEXT;
}
