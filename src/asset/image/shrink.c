/* Scales an image down with an area filter: each new texel is the mean of all that it covers, so a small sun keeps its
 * power. */
#include "asset/image/codecs.h"
#include "base/srgb.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* How much of the old texel `from` lies in the new texel `to`, as a share of the new one. */
static double find_share(uint64_t from, uint64_t from_count, uint64_t to, uint64_t to_count) {
    uint64_t start = CD_MAX(from * to_count, to * from_count),
             end = CD_MIN((from + 1) * to_count, (to + 1) * from_count);
    return (double)(end - start) / (double)from_count;
}

/* `linear` has the value of each code of a colour channel. */
static double read_channel(const cd_pixels *image, size_t at, const float *linear) {
    if (image->type == CD_PIXEL_FLOAT)
        return ((const float *)image->data)[at];
    bool narrow = image->type == CD_PIXEL_UINT8;
    uint32_t code = narrow ? ((const uint8_t *)image->data)[at] * 257u : ((const uint16_t *)image->data)[at];
    return linear && at % 4 < 3 ? linear[code] : code / 65535.0;
}

static void write_channel(cd_pixels *image, size_t at, double value, bool srgb) {
    float encoded = srgb && at % 4 < 3 ? cd_srgb_encode((float)value) : (float)value;
    if (image->type == CD_PIXEL_FLOAT)
        ((float *)image->data)[at] = encoded;
    else if (image->type == CD_PIXEL_UINT8)
        ((uint8_t *)image->data)[at] = (uint8_t)lrintf(fminf(encoded, 1) * UINT8_MAX);
    else
        ((uint16_t *)image->data)[at] = (uint16_t)lrintf(fminf(encoded, 1) * UINT16_MAX);
}

typedef struct shrinking {
    const cd_pixels *from;
    cd_pixels *to;
    const float *linear; /* NULL unless it is sRGB */
} shrinking;

static void shrink_rows(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const shrinking *work = user;
    uint64_t old_width = work->from->width, old_height = work->from->height;
    uint64_t width = work->to->width, height = work->to->height;
    for (uint64_t texel = begin * width; texel < end * width; texel++) {
        uint64_t x = texel % width, y = texel / width;
        double sum[4] = {0};
        for (uint64_t row = y * old_height / height; row * height < (y + 1) * old_height; row++) {
            double down = find_share(row, old_height, y, height);
            for (uint64_t column = x * old_width / width; column * width < (x + 1) * old_width; column++) {
                double share = down * find_share(column, old_width, x, width);
                for (size_t i = 0; i < 4; i++)
                    sum[i] += share * read_channel(work->from, 4 * (row * old_width + column) + i, work->linear);
            }
        }
        for (size_t i = 0; i < 4; i++)
            write_channel(work->to, 4 * texel + i, sum[i], work->linear != NULL);
    }
}

cd_pixels *cd_pixels_shrink(const cd_pixels *pixels, uint32_t width, uint32_t height, bool srgb, cd_jobs *jobs,
                            cd_error *error) {
    srgb = srgb && pixels->type != CD_PIXEL_FLOAT;
    float *linear = srgb ? malloc(65536 * sizeof *linear) : NULL;
    if (srgb && !linear) {
        cd_error_memory(error);
        return NULL;
    }
    for (int code = 0; linear && code < 65536; code += pixels->type == CD_PIXEL_UINT8 ? 257 : 1)
        linear[code] = cd_srgb_decode((float)code / 65535);
    cd_pixels *texels = cd_pixels_decompress(pixels, jobs, error);
    cd_pixels *shrunk = texels ? cd_pixels_create(width, height, pixels->type, error) : NULL;
    if (shrunk)
        cd_jobs_loop(jobs, height, 4, shrink_rows, &(shrinking){texels, shrunk, linear});
    cd_shared_release(texels);
    free(linear);
    return shrunk;
}

const cd_pixels *cd_pixels_fit(const cd_pixels *pixels, uint32_t side, bool srgb, cd_jobs *jobs,
                               const cd_logger *logger, cd_error *error) {
    if (pixels->is_target || (pixels->width <= side && pixels->height <= side))
        return cd_shared_retain(pixels);
    cd_pixels *fitted =
        cd_pixels_shrink(pixels, CD_MIN(pixels->width, side), CD_MIN(pixels->height, side), srgb, jobs, error);
    if (fitted)
        cd_log(logger, CD_LOG_WARNING,
               "%s: it is %ux%u, and the device allows %u pixels a side, so it is scaled down to %ux%u",
               pixels->label ? pixels->label : "an image", pixels->width, pixels->height, side, fitted->width,
               fitted->height);
    return fitted;
}
