// What a path makes of a surface: much less than the whole material, which would cost more than the ray.
#include "render/shading/brdf.glsl"

struct Surface {
    Hit hit;
    Spot spot;
    Attributes attributes;
    vec4 base;
    float metallic, roughness;
    vec3 normal; // the smooth one, towards the ray
};

// `width` is that of the ray's cone.
Surface load_surface(Found found, vec3 direction, float width) {
    Spot spot;
    Hit hit = load_triangle(found.instance, found.triangle, found.weights, spot);
    face_ray(hit, spot, direction);
    set_footprint(hit, spot, -spot.geometric_normal, width);
    Attributes attributes = find_attributes(hit);
    vec2 response = MATERIAL_HEAD(2).xy * sample_map(hit, attributes, MAP_METALLIC_ROUGHNESS).bg;
    vec3 normal = world_from_view(frame.camera, view_normal(hit, vertex_normal(hit)));
    return Surface(hit, spot, attributes, find_base_color(hit, attributes), response.x, response.y,
                   dot(normal, direction) < 0 ? normal : spot.geometric_normal);
}

// Whether the random number takes this chance. It is then uniform from 0 to 1 again.
bool take_chance(float chance, inout float number) {
    bool taken = number < chance;
    number = min(taken ? number / chance : (number - chance) / (1 - chance), 0.99999);
    return taken;
}

// Where a ray goes that meets glass. `normal` faces it.
vec3 cross_glass(Hit hit, vec3 normal, vec3 direction, inout float chance) {
    bool solid = (hit.flags & CD_FLAG_SOLID) != 0;
    float ior = MATERIAL.ior > 0 ? MATERIAL.ior : 1e3;
    vec3 bent = solid ? refract(direction, normal, hit.back ? ior : 1 / ior) : direction;
    float cosine = min(abs(dot(normal, solid && hit.back ? bent : direction)), 1);
    float mirrored = MATERIAL.specular * mix(min(max3(MATERIAL.reflectance), 1), 1, dielectric_grazing(cosine));
    return bent == vec3(0) || take_chance(mirrored, chance) ? reflect(direction, normal) : bent;
}

// All that the surface reflects of uniform light, with a fit to the mean of the BRDF table for its gloss.
vec3 find_albedo(Hit hit, vec3 base, float metallic, float roughness) {
    float reflectance = min(max3(MATERIAL.reflectance), 1);
    float gloss =
        MATERIAL.specular * mix(reflectance, 1, mix(0.052, 0.008, roughness)) * (1 - 0.56 * roughness * roughness);
    return mix(base, vec3(1), gloss * (1 - metallic));
}
