/* Pictures, inside the library. */
#ifndef CD_PICTURE_PICTURE_H
#define CD_PICTURE_PICTURE_H

#include <candela/jobs.h>
#include <candela/picture.h>

/* The two halves of cd_picture_copy: all but the pixels, and the pixels. One thread takes longer to copy those than a
 * GPU takes to draw them. */
cd_picture *cd_picture_allocate_like(const cd_picture *picture, cd_error *error);
void cd_picture_fill(cd_jobs *jobs, cd_picture *to, const cd_picture *from);
/* Fails where `path` is one of the picture's `inputs`. */
bool cd_picture_check_target(const cd_picture *picture, const char *path, cd_error *error);

#endif
