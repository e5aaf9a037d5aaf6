/* What the lenses' C and GLSL share. */
#ifndef CD_RENDER_LENS_RECORDS_H
#define CD_RENDER_LENS_RECORDS_H

#include "base/glsl_types.h"

#define CD_MOST_FACES 6 /* looking forward, back, right, left, down and up */

/* The first three are as cd_lens_model. */
#define CD_OPTICS_PINHOLE 0
#define CD_OPTICS_FISHEYE 1
#define CD_OPTICS_PANORAMA 2
#define CD_OPTICS_NONE 3 /* each pixel is the face's own, as for a plain camera in a batch with lenses */

/* One face of a picture through a lens. */
CD_STRUCT(cd_lens_record) {
    cd_float4 radial; /* this group is as cd_optics */
    cd_float2 tangential;
    float limit;
    uint32_t model;
    cd_float2 focal, center; /* of the picture */
    cd_float2 face_focal, face_center;
    cd_float3 axes[3]; /* the face's right, down and forward, in the camera's view space */
    uint32_t face;     /* CD_MOST_FACES for one that gives no pixel */
    uint32_t faces;    /* a bit for each that is drawn */
    uint32_t size;     /* of the picture: its width, and its height << 16 */
};

#endif
