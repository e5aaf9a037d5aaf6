// Resampling a picture as a display shows it.

vec2 weigh_catmull_rom(vec2 x) {
    vec2 inner = (1.5 * x - 2.5) * x * x + 1, outer = ((2.5 - 0.5 * x) * x - 4) * x + 2;
    return mix(inner, outer, greaterThan(x, vec2(1))) * step(x, vec2(2));
}

// The squares of the colours are near enough to linear. They are premultiplied.
vec4 to_filter_space(vec4 color) {
    return vec4(color.rgb * color.rgb, 1) * color.a;
}

vec4 from_filter_space(vec4 mean) {
    return mean.a > 1e-3 ? min(vec4(sqrt(max(mean.rgb / mean.a, 0)), mean.a), 1) : vec4(0);
}
