// The fog along a ray, whose origin is relative to the eye and whose direction is of unit length. Needs camera.glsl.

#define FOG frame.fog_record

const float ENDLESS = 1e20;

// The natural logarithm of the density at a point, over the fog's own.
float find_log_density(vec3 position) {
    return -FOG.falloff *
        ((frame.camera.eye_high.y - FOG.height_high) + (frame.camera.eye_low.y - FOG.height_low) + position.y);
}

// The share of light that passes. The density is exponential along the ray, so its integral is that at the denser end,
// times a length.
float find_fog_transmittance(vec3 origin, vec3 direction, float distance) {
    distance = min(distance, FOG.reach);
    float thinning = FOG.falloff * direction.y * distance, span = abs(thinning);
    float share = span < 1e-2 ? 1 - span * (0.5 - span / 6) : (1 - exp(-min(span, 80))) / span;
    float densest = exp(clamp(find_log_density(origin) + max(-thinning, 0), -80, 30));
    return exp(-min(FOG.density * (distance * share) * densest, 80));
}

// The reverse: how far a ray goes until only this share passes.
float find_fog_distance(vec3 origin, vec3 direction, float passed) {
    float even = -log(max(passed, 1e-30)) / (FOG.density * exp(clamp(find_log_density(origin), -60, 30)));
    float thinning = FOG.falloff * direction.y * even;
    return even * (abs(thinning) < 1e-2 ? 1 + thinning / 2 : -log(max(1 - thinning, 1e-30)) / thinning);
}

// Henyey and Greenstein's phase function, for the cosine between the ray and the way to a light.
float find_phase(float anisotropy, float cosine) {
    float base = max(1 + anisotropy * (anisotropy - 2 * cosine), 1e-6);
    return (1 - anisotropy * anisotropy) / (4 * PI * base * sqrt(base));
}

// What plain fog adds in front of something, premultiplied, and the share of that thing which it hides.
vec4 find_plain_veil(vec3 origin, vec3 direction, float distance) {
    return vec4(FOG.color * frame.exposure, 1) * (1 - find_fog_transmittance(origin, direction, distance));
}

vec4 cover(vec4 behind, vec4 veil) {
    return behind * (1 - veil.a) + veil;
}
