/* Pictures, inside the library. */
#ifndef CD_ASSET_PICTURE_H
#define CD_ASSET_PICTURE_H

#include <candela/jobs.h>
#include <candela/picture.h>

/* As cd_picture_copy, on many threads: one takes longer to copy a picture than a GPU takes to draw it. */
cd_picture *cd_picture_copy_on(cd_jobs *jobs, const cd_picture *picture, cd_error *error);

#endif
