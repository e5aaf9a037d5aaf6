// What the hardware rasteriser's fragment shaders share. They write the visibility buffer with atomics, not through a
// depth attachment, whose ties would follow the order of a list that threads filled. That attachment they only test.
#include "render/camera.glsl"
#include "render/shading/maps.glsl"

layout(early_fragment_tests) in;
layout(location = 0) flat in uvec2 id_and_flags;
layout(location = 1) in vec2 depth_and_w;

// Enters the fragment's view. Each view lies in the corner of the render area, so a smaller one may not hold the pixel.
// Nor may any view hold that of a helper invocation, where a side is odd.
bool find_pixel(out uvec2 pixel) {
    pixel = uvec2(gl_FragCoord.xy);
    if (HAS(MANY_VIEWS))
        ENTER_VIEW(candidates.at[id_and_flags.x >> CD_TRIANGLE_BITS].instance);
    return !IS_OUTSIDE(pixel);
}

// gl_FragCoord.z is only as fine as the triangle's greatest depth allows: 1, where it reaches the near plane.
float fragment_depth() {
    return depth_and_w.x / depth_and_w.y;
}

bool is_back() {
    return gl_FrontFacing == ((id_and_flags.y & CD_FLAG_MIRRORED) != 0);
}

bool is_culled() {
    return gl_HelperInvocation || ((id_and_flags.y & (CD_FLAG_DOUBLE_SIDED | CD_FLAG_SOLID)) == 0 && is_back());
}

// `nearest` is the depth that the pixel has so far, in bits.
bool may_be_seen(uvec2 pixel, uint nearest) {
    uint flags = id_and_flags.y;
    if (is_culled() || !(fragment_depth() > frame.camera.far_depth) || floatBitsToUint(fragment_depth()) < nearest)
        return false;
    return !(HAS(MASKS) && (flags & CD_FLAG_MASKED) != 0 && is_cut_out(id_and_flags.x, pixel));
}
