/* What the C and the GLSL of users' shaders share. */
#ifndef CD_RENDER_USER_SHADERS_RECORDS_H
#define CD_RENDER_USER_SHADERS_RECORDS_H

#include "base/glsl_types.h"

/* What a draw does with a fragment: the lowest byte of a shader's constant 2. The bytes above it are the .shader's
 * cd_cull, cd_blend and depth test, and the top bit is CD_USER_SEE_THROUGH. */
#define CD_USER_DEPTH 0   /* settles the depth, of the picture or of shadow maps; a second draw settles the id */
#define CD_USER_SURFACE 1 /* leaves a cd_user_pixel where it is seen */
#define CD_USER_COLOR 2
#define CD_USER_LISTED 3     /* joins the pixel's transparent fragments */
#define CD_USER_ATTACHED 4   /* goes to the attachments of a user's pass */
#define CD_USER_UNLIT_PASS 5 /* likewise, at a point of the frame that has no lights yet */
#define CD_USER_LAYER 6      /* joins the pixel's list for amodal masks, whatever hides it */

#define CD_USER_SEE_THROUGH 0x80000000u /* see cd_program_is_see_through */

#define CD_DEPTH_LESS 0
#define CD_DEPTH_GREATER 1
#define CD_DEPTH_ALWAYS 2

#define CD_USER_LOCATIONS 13 /* between the stages; the engine has the other three of 16 */

/* The draw that an instance belongs to. */
CD_STRUCT(cd_user_member) {
    uint32_t group;
    uint32_t first; /* of the group's range in the list of clusters, for one view */
    uint32_t occludable;
    uint32_t unused;
};

/* What later passes cannot rebuild from a triangle's id, since a vertex stage has moved it. */
CD_STRUCT(cd_user_pixel) {
    uint32_t surface[4]; /* as in the G-buffer */
    cd_float2 motion;
    uint32_t geometric_normal;
    float previous_z; /* along the view axis of the picture before */
};

#endif
