// The reflectance of a thin film, as KHR_materials_iridescence gives it after Belcour and Barla, "A Practical Extension
// to Microfacet Theory for the Modeling of Varying Iridescence", 2017.

// How the eye sees the interference of waves whose paths differ by this many nanometres: Gaussians fitted to the
// Fourier transforms of the CIE curves.
vec3 interference(float path, vec3 shift) {
    const vec3 HEIGHT = vec3(5.4856e-13, 4.4201e-13, 5.2481e-13), PLACE = vec3(1.6810e6, 1.7953e6, 2.2084e6);
    const vec3 VARIANCE = vec3(4.3278e9, 9.3046e9, 6.6121e9);
    const mat3 RGB_FROM_XYZ = mat3(3.2404542, -0.9692660, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314,
                                   0.0415560, 1.0572252);
    float phase = 2 * PI * path * 1e-9;
    vec3 xyz = HEIGHT * sqrt(2 * PI * VARIANCE) * cos(PLACE * phase + shift) * exp(-phase * phase * VARIANCE);
    xyz.x += 9.7470e-14 * sqrt(2 * PI * 4.5282e9) * cos(2.2399e6 * phase + shift.x) * exp(-4.5282e9 * phase * phase);
    return RGB_FROM_XYZ * xyz / 1.0685e-7;
}

vec3 film_fresnel(vec3 base_f0, float film_ior, float thickness, float cosine) {
    float inside = sqrt(max(1 - (1 - cosine * cosine) / (film_ior * film_ior), 0));
    float top_f0 = (film_ior - 1) / (film_ior + 1), top = mix(top_f0 * top_f0, 1, pow5(1 - cosine));
    vec3 root = sqrt(min(base_f0, 0.9999)), base_ior = (1 + root) / (1 - root);
    vec3 bottom_f0 = (base_ior - film_ior) / (base_ior + film_ior);
    vec3 bottom = mix(bottom_f0 * bottom_f0, vec3(1), pow5(1 - inside));

    vec3 shift = PI + PI * vec3(lessThan(base_ior, vec3(film_ior)));
    vec3 round_trip = clamp(top * bottom, 1e-5, 0.9999);
    vec3 returned = (1 - top) * (1 - top) * bottom / (1 - round_trip);
    vec3 sum = top + returned, amplitude = returned - (1 - top);
    for (int order = 1; order <= 2; order++) {
        amplitude *= sqrt(round_trip);
        sum += 2 * amplitude * interference(order * 2 * film_ior * thickness * inside, order * shift);
    }
    return clamp(sum, 0, 1);
}
