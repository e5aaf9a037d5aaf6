// What ambient occlusion in screen space and by rays have in common.
#include "render/shading/environment.glsl"
#include "render/shading/point.glsl"

// How far it looks from a point at this depth. A radius of 0 takes a share of the picture.
float occlusion_reach(float radius, float z) {
    return radius > 0 ? radius : 0.4 * pixel_width(z) * min(frame.width, frame.height);
}

// Global illumination leaves it only the detail that lies between probes.
float traced_occlusion_reach(float radius, float z) {
    return HAS(GI) && radius == 0 ? 1.5 * frame.probe_spacing * pixel_width(z) : occlusion_reach(radius, z);
}

// A radiance as a share of what the whole environment gives the point.
float relative(vec3 radiance, float irradiance) {
    return HAS(ENVIRONMENT_MAP) ? min(dot(radiance, LUMINANCE) / max(irradiance, 1e-20), 6) : 1;
}

// The same share for an occluder's own light, of which a part comes only after more bounces.
vec3 relative_bounce(vec3 direction, vec3 albedo, vec3 emissive, float irradiance) {
    if (HAS(GI))
        return albedo / (1.5 - 0.5 * albedo);
    return relative(environment_irradiance(-direction), irradiance) * 0.7 * albedo / (1 - 0.25 * albedo) +
        emissive / max(irradiance * frame.exposure, 1e-20);
}

// The mean direction of an open hemisphere is two thirds of its normal.
vec3 bend_normal(vec3 normal, vec3 blocked) {
    return normalize(normal * (2.0 / 3 + 0.05) - blocked) - normal;
}
