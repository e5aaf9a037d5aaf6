/* What the masks' C and GLSL share. */
#ifndef CD_RENDER_MASKS_RECORDS_H
#define CD_RENDER_MASKS_RECORDS_H

#include "base/glsl_types.h"

#define CD_STRIP_PIXELS 32 /* the bits of a word */
#define CD_STRIP_GROUP 64  /* threads */

/* Some pixels of one labelled object, in a piece of a column. Several strips may cover one piece. */
CD_STRUCT(cd_mask_strip) {
    uint32_t instance; /* its id, times 2, and 1 where these pixels are visible */
    uint32_t place;    /* x << 16, and the first y */
    uint32_t bits;     /* from that y down */
};

#endif
