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

/* arrays.c: these save pixels that are no picture's output. */

/* One channel or four; with `is_opaque`, the fourth is left out. */
bool cd_save_bytes_as_png(const char *path, uint32_t width, uint32_t height, uint32_t channels, bool is_opaque,
                          const uint8_t *bytes, cd_error *error);
bool cd_save_floats_as_npy(const char *path, uint32_t width, uint32_t height, uint32_t channels, const float *floats,
                           cd_error *error);

#endif
