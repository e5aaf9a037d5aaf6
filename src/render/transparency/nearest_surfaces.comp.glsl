// A visibility buffer of the surface that each pixel's depth, id and normal report: the nearest that is opaque, glass,
// or blended with an alpha of at least CD_SURFACE_ALPHA.
#version 460
#include "render/common.glsl"

layout(local_size_x = CD_PIXEL_GROUP, local_size_y = CD_PIXEL_GROUP) in;
layout(push_constant, scalar) uniform Arguments {
    CANDIDATE_ARGUMENTS;
    Pairs visibility;
    Words heads;
    Fragments fragments;
    PairsOut surfaces;
    uint everywhere;
};

#include "render/camera.glsl"
#include "render/transparency/queues.glsl"
#include "render/shading/maps.glsl"

void main() {
    uvec2 pixel = everywhere != 0 ? THREAD_PIXEL : SHADED_PIXEL(0);
    if (IS_OUTSIDE(pixel))
        return;
    uvec2 seen = visibility.at[PIXEL_INDEX(pixel)];
    uint at = heads.at[PIXEL_INDEX(pixel)];
    if (at != 0) {
        uint least_queue = covering_queue(seen);
        do {
            cd_fragment fragment = fragments.at[at];
            if (is_drawn(fragment.flags, least_queue) && floatBitsToUint(fragment.depth) >= seen.y) {
                float alpha = (fragment.flags & CD_FLAG_BLENDED) != 0 ? find_alpha(fragment.id, pixel) : 1;
                if (alpha >= CD_SURFACE_ALPHA - 1e-6)
                    seen = uvec2(fragment.id, floatBitsToUint(fragment.depth));
                else if (alpha >= CD_FAINTEST_ALPHA && seen.y == 0)
                    seen.x = CD_VEILED;
            }
            at = fragment.next;
        } while (at != 0);
    }
    surfaces.at[PIXEL_INDEX(pixel)] = seen;
}
