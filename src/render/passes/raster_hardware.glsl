// What the hardware rasteriser's fragment shaders share. They write the visibility buffer with atomics, not through a
// depth attachment, whose ties would follow the order of a list that threads filled.
#include "render/camera.glsl"
#include "render/shading/material.glsl"

layout(location = 0) flat in uvec2 id_and_flags;

// `nearest` is the depth that the pixel has so far, in bits.
bool may_be_seen(uvec2 pixel, uint nearest) {
    uint flags = id_and_flags.y;
    if ((flags & CD_FLAG_DOUBLE_SIDED) == 0 && gl_FrontFacing == ((flags & CD_FLAG_MIRRORED) != 0))
        return false;
    if (gl_FragCoord.z <= frame.camera.far_depth || floatBitsToUint(gl_FragCoord.z) < nearest)
        return false;
    return !(HAS(MASKS) && (flags & CD_FLAG_MASKED) != 0 && is_cut_out(id_and_flags.x, pixel));
}
