/* Videos, written through the `ffmpeg` program, which must be on the PATH. Use a video from one thread at a time. */
#ifndef CANDELA_VIDEO_H
#define CANDELA_VIDEO_H

#include <candela/picture.h>

typedef struct cd_video cd_video;

/* Whether the name ends in .mp4, .webm or .gif, in any letter case. */
CD_API bool cd_is_video_file(const char *path);

/* Begins a video of `fps` frames a second. The suffix chooses the format. A .webm keeps the alpha, a .gif keeps it as
 * opaque or clear, and an .mp4 is laid over white. An .mp4 needs an even width and height, so it repeats its last
 * column or row where it has to. A missing folder or a missing ffmpeg is found here, so call this before you draw. */
CD_API cd_video *cd_video_create(const char *path, double fps, cd_error *error);
/* Adds a picture's colour as the next frame. Every frame must have the size of the first. */
CD_API bool cd_video_add(cd_video *video, const cd_picture *picture, cd_error *error);
/* Writes the file, whole or not at all. Until then, an earlier file of that name stays as it is. */
CD_API bool cd_video_finish(cd_video *video, cd_error *error);
/* Frees it, and discards it unless it was finished. NULL is ignored. */
CD_API void cd_video_destroy(cd_video *video);

#endif
