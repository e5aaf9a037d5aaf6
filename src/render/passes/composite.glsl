// Joins the lit colour with what is not tone mapped. Needs the arguments of cd_step_read_colors.

vec4 exposed_color(ivec2 pixel) {
    return texelFetch(cd_textures_2d[color_image], pixel, 0) * vec4(vec3(counters.value.gain), 1);
}

vec4 composite(ivec2 pixel, vec4 color) {
    if (HAS(UNLIT))
        color += texelFetch(cd_textures_2d[unlit_image], pixel, 0);
    return color + frame.background * max(1 - color.a, 0);
}
