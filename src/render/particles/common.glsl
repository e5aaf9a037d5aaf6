// What the particles' shaders share.
#include "render/common.glsl"
#include "render/particles/records.h"

layout(constant_id = 2) const uint VARIANT = 0;
const bool WITH_LIT = (VARIANT & 1) != 0;

ARRAY(16) restrict readonly buffer Emitters { cd_emitter_record at[]; };
ARRAY(16) buffer Sprites { cd_sprite at[]; };
ARRAY(16) buffer Surveys { cd_sprite_survey at[]; };

#define SURVEY surveys.at[view_index]
// Where a pixel's word of a plane lies among the sums.
#define SUM_INDEX(pixel, layer, plane)                                                                                 \
    (((view_index * (HAS(TRANSPARENCY) ? 2 : 1) + (layer)) * (WITH_LIT ? CD_PLANE_COUNT : CD_PLANE_LIT) + (plane)) *   \
         (frame.width * frame.height) + (pixel).y * frame.width + (pixel).x)

const uint SMALL_SPRITE = 25; // the most pixels of one that a single thread draws

float find_optical_depth(float alpha) {
    return alpha < 1e-3 ? alpha : -log(1 - min(alpha, 0.999));
}

// The first and the last pixel that a sprite may cover. A round one leaves out its corners.
ivec4 find_sprite_bounds(cd_sprite sprite, bool is_round, uvec2 size) {
    vec2 across = normalize(sprite.axis).yx * sprite.half_width;
    vec2 reach = is_round ? sqrt(sprite.axis * sprite.axis + across * across) : abs(sprite.axis) + abs(across);
    return ivec4(to_whole(ceil(clamp(sprite.center - reach, vec2(0), size))),
                 to_whole(floor(clamp(sprite.center + reach, vec2(-1), vec2(size) - 1))));
}

uint count_pixels(ivec4 bounds) {
    ivec2 sides = max(bounds.zw - bounds.xy + 1, 0);
    return sides.x * sides.y;
}
