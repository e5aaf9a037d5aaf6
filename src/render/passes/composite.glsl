// Joins the lit colour with what is not tone mapped. Needs `unlit_image`.

vec4 composite(ivec2 pixel, vec4 color) {
    if (HAS(UNLIT))
        color += texelFetch(cd_textures_2d[unlit_image], pixel, 0);
    return color + frame.background * max(1 - color.a, 0);
}
