/* A rasteriser draws only straight lines. So a picture through a lens is drawn as one pinhole picture that covers it,
 * or as the faces of a cube that it reaches, and each of its pixels then looks into one of those along its own ray. */
#ifndef CD_RENDER_LENS_FACES_H
#define CD_RENDER_LENS_FACES_H

#include "render/lens/records.h"

#include <candela/picture.h>

typedef struct cd_face {
    cd_view view; /* a plain one */
    cd_lens_record record;
} cd_face;

typedef struct cd_faces {
    uint32_t count;
    uint32_t width, height; /* of each */
    cd_face items[CD_MOST_FACES];
} cd_faces;

/* `scale` multiplies the faces' resolution. A view with no lens gets one face, which is itself. */
cd_faces cd_lens_plan_faces(const cd_view *view, uint32_t width, uint32_t height, double scale);

#endif
