// For passes that read what users' shaders left. Needs CANDIDATE_ARGUMENTS and `shaded_pixels`.
#include "render/shaded/records.h"

ARRAY(16) restrict readonly buffer ShadedPixels { cd_shaded_pixel at[]; };

bool is_shaded(uint id) {
    return HAS(SHADED) && (placements.at[candidates.at[id >> CD_TRIANGLE_BITS].instance].flags & CD_FLAG_SHADED) != 0;
}

#define SHADED_PIXEL(pixel) ShadedPixels(shaded_pixels).at[PIXEL_INDEX(pixel)]

uvec4 shaded_surface(uvec2 pixel) {
    uint words[4] = SHADED_PIXEL(pixel).surface;
    return uvec4(words[0], words[1], words[2], words[3]);
}
