/* What each output of a picture holds, and the files that it can be saved as. */
#include "base/os/file.h"
#include "base/os/path.h"
#include "base/srgb.h"
#include "base/text.h"
#include "picture/encoders.h"
#include "picture/picture.h"

#include <candela/picture.h>
#include <candela/system.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
    [CD_OUTPUT_DEPTH] = {"depth", 1, CD_SAMPLE_FLOAT, PNG | EXR | NPY},
    [CD_OUTPUT_ID] = {"id", 1, CD_SAMPLE_UINT32, PNG | EXR | NPY},
    [CD_OUTPUT_NORMAL] = {"normal", 3, CD_SAMPLE_FLOAT, PNG | JPEG | EXR | NPY},
    [CD_OUTPUT_POSITION] = {"position", 3, CD_SAMPLE_FLOAT, EXR | NPY},
    [CD_OUTPUT_ALBEDO] = {"albedo", 3, CD_SAMPLE_FLOAT, PNG | JPEG | EXR | NPY},
    [CD_OUTPUT_MOTION] = {"motion", 2, CD_SAMPLE_FLOAT, NPY},
    [CD_OUTPUT_INSTANCE] = {"instance", 1, CD_SAMPLE_UINT32, PNG | EXR | NPY},
    [CD_OUTPUT_CLASS] = {"class", 1, CD_SAMPLE_UINT32, PNG | EXR | NPY},
    [CD_OUTPUT_CAMERA_NORMAL] = {"camera_normal", 3, CD_SAMPLE_FLOAT, PNG | JPEG | EXR | NPY},
    [CD_OUTPUT_NOCS] = {"nocs", 3, CD_SAMPLE_FLOAT, PNG | JPEG | EXR | NPY},
    [CD_OUTPUT_METALLIC] = {"metallic", 1, CD_SAMPLE_FLOAT, PNG | EXR | NPY},
    [CD_OUTPUT_ROUGHNESS] = {"roughness", 1, CD_SAMPLE_FLOAT, PNG | EXR | NPY},
    [CD_OUTPUT_DISPLACEMENT] = {"displacement", 3, CD_SAMPLE_FLOAT, EXR | NPY},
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
    const char *suffix = cd_path_get_extension(path);
    char choices[64] = "";
    for (const suffix_info *info = suffixes; info < suffixes + CD_COUNT_OF(suffixes); info++) {
        if (!(info->format & formats))
            continue;
        if (cd_text_begins_in_any_case(suffix, info->text) && strlen(suffix) == strlen(info->text))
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
    if (!cd_given(error, path) || !cd_given(error, output))
        return false;
    const suffix_info *suffix = find_suffix(path, PNG | JPEG | EXR | NPY, "the picture", error);
    if (suffix && output)
        *output = suffix->usual;
    return suffix != NULL;
}

bool cd_output_check_path(cd_output output, const char *path, cd_error *error) {
    return find_output_suffix(output, path, error) != NULL;
}

static bool narrow_ids(uint16_t *out, const uint32_t *ids, size_t count, cd_output output, cd_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (ids[i] > UINT16_MAX)
            return cd_fail(error, CD_ERROR_LIMIT, "the %s %u does not fit the 16 bits of a PNG; use .exr or .npy",
                           outputs[output].name, ids[i]);
        out[i] = (uint16_t)ids[i];
    }
    return true;
}

/* 0 stands for no surface, so no depth may round to it. */
static bool narrow_depths(uint16_t *out, const float *depths, size_t count, double scale, cd_error *error) {
    for (size_t i = 0; i < count; i++) {
        double steps = depths[i] / scale + 0.5;
        if (depths[i] < 0)
            return cd_fail(error, CD_ERROR_LIMIT,
                           "a depth of %g m does not fit a 16-bit PNG at any scale, since the point lies behind the "
                           "camera; use a narrower lens, or .exr or .npy",
                           depths[i]);
        if (depths[i] != 0 && !(steps >= 1 && steps < UINT16_MAX + 1))
            return cd_fail(error, CD_ERROR_LIMIT,
                           "a depth of %g m does not fit a 16-bit PNG whose depth scale is %g m; choose a %s scale",
                           depths[i], scale, steps < 1 ? "smaller" : "larger");
        out[i] = (uint16_t)steps;
    }
    return true;
}

static void narrow_shares(uint16_t *out, const float *shares, size_t count) {
    for (size_t i = 0; i < count; i++)
        out[i] = shares[i] > 0 ? (uint16_t)lrintf(CD_MIN(shares[i], 1) * UINT16_MAX) : 0;
}

/* A pixel where nothing is seen stays black. */
static void show_as_color(uint8_t *out, const float *in, size_t count, cd_output output) {
    for (; count > 0; count--, in += 3, out += 4) {
        bool seen = in[0] != 0 || in[1] != 0 || in[2] != 0;
        for (int i = 0; i < 3; i++) {
            float value = output == CD_OUTPUT_ALBEDO ? cd_srgb_encode(in[i])
                          : output == CD_OUTPUT_NOCS ? in[i]
                                                     : in[i] / 2 + 0.5f;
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
    double depth_scale;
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
        } else if (raster.channels == 1) {
            bool is_depth = save->output == CD_OUTPUT_DEPTH;
            if (raster.type == CD_SAMPLE_UINT32)
                ok = narrow_ids(converted, raster.data, count, save->output, error);
            else if (is_depth)
                ok = narrow_depths(converted, raster.data, count, save->depth_scale, error);
            else
                narrow_shares(converted, raster.data, count);
            raster = (cd_raster){raster.width,     raster.height, 1,
                                 CD_SAMPLE_UINT16, converted,     is_depth ? save->depth_scale : 0};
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

bool cd_picture_check_target(const cd_picture *picture, const char *path, cd_error *error) {
    cd_path_info info = cd_system_examine_file(path);
    for (const char *input = picture->inputs; info.exists && input && *input; input += strlen(input) + 1)
        if (cd_system_examine_file(input).identity == info.identity)
            return cd_fail(error, CD_ERROR_ARGUMENT, "%s: the picture was drawn from this file, and may not replace it",
                           path);
    return true;
}

static bool save_output(const cd_picture *picture, cd_output output, const char *path, double depth_scale,
                        cd_error *error) {
    const suffix_info *suffix = find_output_suffix(output, path, error);
    if (!suffix)
        return false;
    if (!picture || picture->width == 0 || picture->height == 0)
        return cd_fail(error, CD_ERROR_ARGUMENT, "%s: there is no picture to save", path);
    if (!picture->pixels[output])
        return cd_fail(error, CD_ERROR_ARGUMENT, "%s: the picture was rendered without its %s output", path,
                       outputs[output].name);
    if (!cd_picture_check_target(picture, path, error))
        return false;
    cd_raster raster = {picture->width, picture->height, outputs[output].channels, outputs[output].type,
                        picture->pixels[output]};
    return cd_file_write_with(path, write_output, &(saving){path, suffix, output, raster, depth_scale}, error);
}

bool cd_picture_save_output(const cd_picture *picture, cd_output output, const char *path, cd_error *error) {
    return save_output(picture, output, path, CD_DEFAULT_DEPTH_SCALE, error);
}

bool cd_picture_save_depth(const cd_picture *picture, const char *path, double scale, cd_error *error) {
    if (!(scale >= 0 && isfinite(scale)))
        return cd_fail(error, CD_ERROR_ARGUMENT, "a depth scale must be a number of metres above 0");
    return save_output(picture, CD_OUTPUT_DEPTH, path, scale > 0 ? scale : CD_DEFAULT_DEPTH_SCALE, error);
}

bool cd_picture_save(const cd_picture *picture, const char *path, cd_error *error) {
    cd_output output;
    return cd_output_for_path(path, &output, error) && cd_picture_save_output(picture, output, path, error);
}
