/* Feeds raw frames to ffmpeg. No text of the user's is among its arguments: it writes a file with no name, which is
 * then copied to its place like any other output. */
#include <candela/video.h>

#include "base/os/converter.h"
#include "base/os/path.h"
#include "base/text.h"
#include "picture/encoders.h"
#include "picture/picture.h"

#include <candela/system.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MOST_OPTIONS 24
#define SLOWEST_RATE 0.001
#define RATE_UNITS 1001000 /* in which both 29.97 and 30000/1001 frames a second are whole */

/* The matrix and the tags that let a player show sRGB as it is. */
#define TO_YUV "-vf", "scale=out_color_matrix=bt709:flags=accurate_rnd+full_chroma_int"
#define TAGS "-colorspace", "bt709", "-color_primaries", "bt709", "-color_trc", "iec61966-2-1", "-color_range", "tv"

typedef struct video_format {
    const char *suffix;
    bool is_plain; /* it has no alpha, and its sides are even */
    double fastest_rate;
    const char *options[MOST_OPTIONS];
} video_format;

static const video_format formats[] = {
    /* H.264 by default. An ffmpeg that has no encoder for it falls back on MPEG-4, which takes -q in place of -crf. */
    {".mp4", true, 1000, {TO_YUV, TAGS, "-pix_fmt", "yuv420p", "-crf", "18", "-q:v", "2", "-movflags", "+faststart"}},
    {".webm",
     false,
     1000,
     {TO_YUV, TAGS, "-c:v", "libvpx-vp9", "-pix_fmt", "yuva420p", "-crf", "24", "-b:v", "0", "-cpu-used", "4",
      "-row-mt", "1"}},
    /* Browsers slow down a GIF whose frames last less than 0.02 s. */
    {".gif", false, 50, {"-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse"}},
};

struct cd_video {
    const video_format *format;
    double fps;
    char *path, *program;
    uint32_t width, height; /* of the first frame */
    cd_converter *encoder;  /* NULL before the first frame */
    uint8_t *frame;         /* room for a plain one */
    bool has_ended;         /* it is finished, or has failed */
};

static const video_format *find_format(const char *path) {
    const char *suffix = path ? cd_path_get_extension(path) : "";
    for (const video_format *format = formats; format < formats + CD_COUNT_OF(formats); format++)
        if (cd_text_begins_in_any_case(suffix, format->suffix) && strlen(suffix) == strlen(format->suffix))
            return format;
    return NULL;
}

bool cd_is_video_file(const char *path) {
    return find_format(path) != NULL;
}

cd_video *cd_video_create(const char *path, double fps, cd_error *error) {
    if (!cd_given(error, path))
        return NULL;
    const video_format *format = find_format(path);
    if (!format) {
        cd_error_set(error, CD_ERROR_ARGUMENT, "%s: a video must end in .mp4, .webm or .gif", path);
        return NULL;
    }
    if (!(fps >= SLOWEST_RATE && fps <= format->fastest_rate)) {
        cd_error_set(error, CD_ERROR_ARGUMENT, "%s: the frame rate must be from %g to %g, not %g", path, SLOWEST_RATE,
                     format->fastest_rate, fps);
        return NULL;
    }
    cd_video *video = malloc(sizeof *video);
    if (video)
        *video = (cd_video){format, fps, cd_path_make_absolute(path), cd_find_program("ffmpeg")};
    if (!video || !video->path)
        cd_error_memory(error);
    else if (!video->program)
        cd_error_set(error, CD_ERROR_UNSUPPORTED,
                     "%s: writing a video needs the program ffmpeg, which is not on the PATH. Install it, or write the "
                     "frames as pictures",
                     path);
    else if (cd_system_check_output(path, error))
        return video;
    cd_video_destroy(video);
    return NULL;
}

static uint32_t pad(const cd_video *video, uint32_t side) {
    return video->format->is_plain ? side + side % 2 : side;
}

static bool start(cd_video *video, cd_error *error) {
    uint32_t width = pad(video, video->width), height = pad(video, video->height);
    bool plain = video->format->is_plain;
    char size[32], rate[32];
    snprintf(size, sizeof size, "%ux%u", width, height);
    snprintf(rate, sizeof rate, "%lld/%d", llround(video->fps * RATE_UNITS), RATE_UNITS);
    const char *arguments[MOST_OPTIONS + 24] = {"ffmpeg",
                                                "-loglevel",
                                                "error",
                                                "-nostdin",
                                                "-y",
                                                "-f",
                                                "rawvideo",
                                                "-pixel_format",
                                                plain ? "rgb24" : "rgba",
                                                "-video_size",
                                                size,
                                                "-framerate",
                                                rate,
                                                "-i",
                                                "pipe:0"};
    const char **next = arguments;
    while (*next)
        next++;
    for (const char *const *option = video->format->options; *option; option++)
        *next++ = *option;
    *next++ = "-f";
    *next++ = video->format->suffix + 1;
    *next = "file:" CD_CONVERTER_OUTPUT;
    video->frame = plain ? malloc((size_t)3 * width * height) : NULL;
    if (plain && !video->frame)
        return cd_fail_memory(error);
    video->encoder = cd_converter_start(video->program, arguments, error);
    return video->encoder != NULL;
}

static bool send_frame(cd_video *video, const uint8_t *rgba, cd_error *error) {
    size_t width = video->width, row_size = (size_t)3 * pad(video, video->width), rows = pad(video, video->height);
    if (!video->format->is_plain)
        return cd_converter_write(video->encoder, rgba, 4 * width * rows, error);
    for (size_t y = 0; y < rows; y++) {
        const uint8_t *source = rgba + 4 * width * CD_MIN(y, video->height - 1);
        uint8_t *row = video->frame + y * row_size;
        cd_lay_over_white(row, source, width);
        cd_lay_over_white(row + row_size - 3, source + 4 * (width - 1), 1);
    }
    return cd_converter_write(video->encoder, video->frame, row_size * rows, error);
}

static bool check_open(const cd_video *video, cd_error *error) {
    return !video->has_ended ||
           cd_fail(error, CD_ERROR_ARGUMENT, "%s: the video is finished, or has failed", video->path);
}

bool cd_video_add(cd_video *video, const cd_picture *picture, cd_error *error) {
    if (!cd_given(error, video) || !cd_given(error, picture) || !check_open(video, error))
        return false;
    if (!picture->pixels[CD_OUTPUT_COLOR] || picture->width == 0 || picture->height == 0)
        return cd_fail(error, CD_ERROR_ARGUMENT, "%s: a frame needs the color output", video->path);
    if (!video->encoder) {
        video->width = picture->width;
        video->height = picture->height;
    }
    if (picture->width != video->width || picture->height != video->height)
        return cd_fail(error, CD_ERROR_ARGUMENT, "%s: a frame of %ux%u cannot follow those of %ux%u", video->path,
                       picture->width, picture->height, video->width, video->height);
    if (!cd_picture_check_target(picture, video->path, error))
        return false;
    if ((video->encoder || start(video, error)) && send_frame(video, picture->pixels[CD_OUTPUT_COLOR], error))
        return true;
    video->has_ended = true;
    cd_error_prefix(error, "%s: ffmpeg", video->path);
    return false;
}

bool cd_video_finish(cd_video *video, cd_error *error) {
    if (!cd_given(error, video) || !check_open(video, error))
        return false;
    if (!video->encoder)
        return cd_fail(error, CD_ERROR_ARGUMENT, "%s: a video needs at least one frame", video->path);
    video->has_ended = true;
    if (cd_converter_finish(video->encoder, error))
        return cd_file_write_with(video->path, cd_converter_copy_output, video->encoder, error);
    cd_error_prefix(error, "%s: ffmpeg", video->path);
    return false;
}

void cd_video_destroy(cd_video *video) {
    if (!video)
        return;
    cd_converter_destroy(video->encoder);
    free(video->frame);
    free(video->program);
    free(video->path);
    free(video);
}
