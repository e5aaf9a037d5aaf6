// Joins the lit colour with what is not tone mapped. Needs `constants` and `unlit_image`.
#include "render/shading/backdrop.glsl"

// `pixel` is a TEXEL. A picture behind a lens is not bent, so it joins after the lens.
vec4 composite(ivec2 pixel, vec4 color) {
    if (HAS(UNLIT))
        color += texelFetch(cd_textures_2d[unlit_image], pixel, 0);
    color.a = min(color.a, 1); // bloom spreads over what is unlit
    vec4 background = frame.background;
    if (HAS_BACKDROP && color.a < 1)
        background = frame.lens.faces != 0 ? vec4(0) :
            vec4(read_backdrop((pixel - TEXEL(ivec2(0)) + 0.5) / vec2(frame.width, frame.height), 0), 1);
    return color + background * (1 - color.a);
}
