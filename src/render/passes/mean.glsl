// Samples that are bound for a display are averaged as cube roots, much as it shows them. A plain mean of radiance lets
// the bright side of an edge eat the dark one: thin text fades, and highlights stay jagged. A power needs no exposure.

vec4 to_mean_space(vec4 color, bool perceptual) {
    return perceptual && color.a > 0 ? vec4(pow(max(color.rgb / color.a, 1e-30), vec3(1.0 / 3)) * color.a, color.a) : color;
}

vec4 from_mean_space(vec4 value, bool perceptual) {
    vec3 root = max(value.rgb, 0) / max(value.a, 1e-9);
    return perceptual && value.a > 0 ? vec4(root * root * root * value.a, value.a) : value;
}
