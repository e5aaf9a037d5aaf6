// For passes that read what users' shaders left. Needs CANDIDATE_ARGUMENTS and `user_pixels`.
#include "render/user_shaders/records.h"

ARRAY(16) restrict readonly buffer UserPixels { cd_user_pixel at[]; };

bool has_user_shader(uint id) {
    return HAS(USER_SHADERS) &&
           (placements.at[candidates.at[id >> CD_TRIANGLE_BITS].instance].flags & CD_FLAG_USER_SHADER) != 0;
}

#define USER_PIXEL(pixel) UserPixels(user_pixels).at[PIXEL_INDEX(pixel)]

// A point that was behind the camera had no pixel.
vec2 read_user_motion(uvec2 pixel) {
    return frame.previous.orthographic != 0 || USER_PIXEL(pixel).previous_z > 0 ? USER_PIXEL(pixel).motion : vec2(1e6);
}

uvec4 user_surface(uvec2 pixel) {
    uint words[4] = USER_PIXEL(pixel).surface;
    return uvec4(words[0], words[1], words[2], words[3]);
}
