#include "asset/picture.h"

#include "asset/image/codecs.h"
#include "base/os/file.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COPY_GRAIN 65536 /* pixels; fewer are not worth waking a thread for */

typedef enum file_format {
    PNG = 1,
    JPEG = 2,
    EXR = 4,
    NPY = 8
} file_format;

typedef struct suffix_info {
    const char *text;
    file_format format;
    cd_output usual;
    bool (*encode)(FILE *stream, const cd_raster *raster, cd_error *error);
} suffix_info;

static const suffix_info suffixes[] = {
    {".png", PNG, CD_OUTPUT_COLOR, cd_png_encode},    {".jpg", JPEG, CD_OUTPUT_COLOR, cd_jpeg_encode},
    {".jpeg", JPEG, CD_OUTPUT_COLOR, cd_jpeg_encode}, {".exr", EXR, CD_OUTPUT_RADIANCE, cd_exr_encode},
    {".npy", NPY, CD_OUTPUT_RADIANCE, cd_npy_encode},
};

static const struct {
    const char *name;
    uint32_t channels;
    cd_sample_type type;
    unsigned formats;
} outputs[CD_OUTPUT_COUNT] = {
    [CD_OUTPUT_COLOR] = {"color", 4, CD_SAMPLE_UINT8, PNG | JPEG | NPY},
    [CD_OUTPUT_RADIANCE] = {"radiance", 4, CD_SAMPLE_FLOAT, EXR | NPY},
    [CD_OUTPUT_DEPTH] = {"depth", 1, CD_SAMPLE_FLOAT, EXR | NPY},
    [CD_OUTPUT_ID] = {"id", 1, CD_SAMPLE_UINT32, PNG | EXR | NPY},
    [CD_OUTPUT_NORMAL] = {"normal", 3, CD_SAMPLE_FLOAT, PNG | JPEG | EXR | NPY},
    [CD_OUTPUT_POSITION] = {"position", 3, CD_SAMPLE_FLOAT, EXR | NPY},
    [CD_OUTPUT_ALBEDO] = {"albedo", 3, CD_SAMPLE_FLOAT, PNG | JPEG | EXR | NPY},
    [CD_OUTPUT_MOTION] = {"motion", 2, CD_SAMPLE_FLOAT, NPY},
};

const char *cd_output_get_name(cd_output output) {
    return (unsigned)output < CD_OUTPUT_COUNT ? outputs[output].name : NULL;
}

size_t cd_output_get_pixel_size(cd_output output) {
    if ((unsigned)output >= CD_OUTPUT_COUNT)
        return 0;
    return cd_raster_get_pixel_size(&(cd_raster){.channels = outputs[output].channels, .type = outputs[output].type});
}

/* The suffix of `path`, in any letter case, where it is one of `formats`. */
static const suffix_info *find_suffix(const char *path, unsigned formats, const char *what, cd_error *error) {
    if (!path) {
        cd_error_set(error, CD_ERROR_ARGUMENT, "saving a picture needs a path");
        return NULL;
    }
    const char *suffix = strrchr(path, '.');
    char choices[64] = "";
    for (const suffix_info *info = suffixes; info < suffixes + CD_COUNT_OF(suffixes); info++) {
        if (!(info->format & formats))
            continue;
        if (suffix && cd_text_begins_in_any_case(suffix, info->text) && strlen(suffix) == strlen(info->text))
            return info;
        const char *joint = info->format == NPY ? " or " : ", "; /* it is last, and holds everything */
        size_t length = strlen(choices);
        snprintf(choices + length, sizeof choices - length, "%s%s", length ? joint : "", info->text);
    }
    cd_error_set(error, CD_ERROR_ARGUMENT, "%s: a file of %s must end in %s", path, what, choices);
    return NULL;
}

static const suffix_info *find_output_suffix(cd_output output, const char *path, cd_error *error) {
    if ((unsigned)output >= CD_OUTPUT_COUNT) {
        cd_error_set(error, CD_ERROR_ARGUMENT, "%d is not an output", (int)output);
        return NULL;
    }
    char what[32];
    snprintf(what, sizeof what, "the %s output", outputs[output].name);
    return find_suffix(path, outputs[output].formats, what, error);
}

bool cd_output_for_path(const char *path, cd_output *output, cd_error *error) {
    const suffix_info *suffix = find_suffix(path, PNG | JPEG | EXR | NPY, "the picture", error);
    if (suffix && output)
        *output = suffix->usual;
    return suffix != NULL;
}

bool cd_output_check_path(cd_output output, const char *path, cd_error *error) {
    return find_output_suffix(output, path, error) != NULL;
}

static size_t output_size(const cd_picture *picture, cd_output output) {
    return picture->pixels[output] ? (size_t)picture->width * picture->height * cd_output_get_pixel_size(output) : 0;
}

/* Moves `*next` on by whole multiples of the widest alignment. */
static void *take(char **next, size_t size) {
    void *place = size > 0 ? *next : NULL;
    *next += cd_align_up(size, _Alignof(max_align_t));
    return place;
}

static void *append(char **next, const void *data, size_t size) {
    return size > 0 ? memcpy(take(next, size), data, size) : NULL;
}

typedef struct copying {
    cd_picture *to;
    const cd_picture *from;
} copying;

static void copy_pixels(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const copying *c = user;
    for (cd_output output = 0; output < CD_OUTPUT_COUNT; output++) {
        size_t size = cd_output_get_pixel_size(output);
        if (c->to->pixels[output])
            memcpy((char *)c->to->pixels[output] + begin * size, (const char *)c->from->pixels[output] + begin * size,
                   (end - begin) * size);
    }
}

void cd_picture_fill(cd_jobs *jobs, cd_picture *to, const cd_picture *from) {
    cd_jobs_loop(jobs, (size_t)from->width * from->height, COPY_GRAIN, copy_pixels, &(copying){to, from});
}

cd_picture *cd_picture_copy(const cd_picture *picture, cd_error *error) {
    cd_picture *copy = cd_picture_allocate_like(picture, error);
    if (copy)
        cd_picture_fill(NULL, copy, picture);
    return copy;
}

cd_picture *cd_picture_allocate_like(const cd_picture *picture, cd_error *error) {
    if (!picture) {
        cd_error_set(error, CD_ERROR_ARGUMENT, "there is no picture to copy");
        return NULL;
    }
    const cd_graph_stats *graph = &picture->stats.graph;
    const size_t padding = _Alignof(max_align_t), times_size = graph->pass_count * sizeof *graph->passes;
    size_t size = sizeof *picture + times_size + 2 * padding;
    for (cd_output output = 0; output < CD_OUTPUT_COUNT; output++)
        size += output_size(picture, output) + padding;
    for (uint32_t i = 0; i < graph->pass_count; i++)
        size += strlen(graph->passes[i].name) + 1 + padding;
    cd_picture *copy = malloc(size);
    if (!copy) {
        cd_error_memory(error);
        return NULL;
    }
    char *next = (char *)copy;
    append(&next, picture, sizeof *picture);
    for (cd_output output = 0; output < CD_OUTPUT_COUNT; output++)
        copy->pixels[output] = take(&next, output_size(picture, output));
    cd_pass_time *passes = append(&next, graph->passes, times_size);
    for (uint32_t i = 0; passes && i < graph->pass_count; i++)
        passes[i].name = append(&next, graph->passes[i].name, strlen(graph->passes[i].name) + 1);
    copy->stats.graph.passes = passes;
    return copy;
}

void cd_picture_destroy(cd_picture *picture) {
    free(picture);
}

static bool narrow_ids(uint16_t *out, const uint32_t *ids, size_t count, cd_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (ids[i] > UINT16_MAX)
            return cd_fail(error, CD_ERROR_LIMIT, "the id %u does not fit the 16 bits of a PNG; use .exr or .npy",
                           ids[i]);
        out[i] = (uint16_t)ids[i];
    }
    return true;
}

static float encode_srgb(float linear) {
    return linear <= 0.0031308f ? 12.92f * linear : 1.055f * powf(linear, 1 / 2.4f) - 0.055f;
}

/* A pixel where nothing is seen stays black. */
static void show_as_color(uint8_t *out, const float *in, size_t count, cd_output output) {
    for (; count > 0; count--, in += 3, out += 4) {
        bool seen = in[0] != 0 || in[1] != 0 || in[2] != 0;
        for (int i = 0; i < 3; i++) {
            float value = output == CD_OUTPUT_NORMAL ? in[i] / 2 + 0.5f : encode_srgb(in[i]);
            out[i] = seen && value > 0 ? (uint8_t)lrintf(CD_MIN(value, 1) * 255) : 0;
        }
        out[3] = 255;
    }
}

typedef struct saving {
    const char *path;
    const suffix_info *suffix;
    cd_output output;
    cd_raster raster;
} saving;

static bool write_output(FILE *stream, const void *user, cd_error *error) {
    const saving *save = user;
    cd_raster raster = save->raster;
    size_t count = (size_t)raster.width * raster.height;
    void *converted = NULL;
    bool ok = true;
    if (save->suffix->format & (PNG | JPEG) && raster.type != CD_SAMPLE_UINT8) {
        converted = malloc(4 * count);
        if (!converted) {
            ok = cd_fail_memory(error);
        } else if (save->output == CD_OUTPUT_ID) {
            ok = narrow_ids(converted, raster.data, count, error);
            raster = (cd_raster){raster.width, raster.height, 1, CD_SAMPLE_UINT16, converted};
        } else {
            show_as_color(converted, raster.data, count, save->output);
            raster = (cd_raster){raster.width, raster.height, 4, CD_SAMPLE_UINT8, converted};
        }
    }
    ok = ok && save->suffix->encode(stream, &raster, error);
    free(converted);
    if (!ok)
        cd_error_prefix(error, "%s", save->path);
    return ok;
}

bool cd_picture_save_output(const cd_picture *picture, cd_output output, const char *path, cd_error *error) {
    const suffix_info *suffix = find_output_suffix(output, path, error);
    if (!suffix)
        return false;
    if (!picture || picture->width == 0 || picture->height == 0)
        return cd_fail(error, CD_ERROR_ARGUMENT, "%s: there is no picture to save", path);
    if (!picture->pixels[output])
        return cd_fail(error, CD_ERROR_ARGUMENT, "%s: the picture was rendered without its %s output", path,
                       outputs[output].name);
    cd_raster raster = {picture->width, picture->height, outputs[output].channels, outputs[output].type,
                        picture->pixels[output]};
    return cd_file_write_with(path, write_output, &(saving){path, suffix, output, raster}, error);
}

bool cd_picture_save(const cd_picture *picture, const char *path, cd_error *error) {
    cd_output output;
    return cd_output_for_path(path, &output, error) && cd_picture_save_output(picture, output, path, error);
}
