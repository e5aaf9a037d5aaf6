/* A channel gets a key wherever one of its curves has one. Each span is then halved until a straight line, or a slerp,
 * follows it. A step becomes two keys at one time. */
#include "asset/fbx/bake.h"

#include <float.h>
#include <stdlib.h>

#define TOLERANCE 2e-4F          /* of a number's range in the take; of a rotation, it is a fortieth of a degree */
#define SHORTEST (1.0 / 120)     /* seconds: no shorter span is halved */
#define LONGEST_FRAME (1.0 / 20) /* seconds */
#define MOST_HALVINGS 14
#define OFF_CENTRE 0.2137 /* a second place to test a span, since an S or a whole turn is right at its middle */
#define STEP_SLACK 2e-6   /* seconds by which a step comes early, so that rounding never makes it a frame late */

/* Rows of `samples` after those of the moments. */
enum {
    TOLERANCES,
    PROBE,
    BEFORE,
    AFTER,
    MIDDLES,
    ROW_COUNT = MIDDLES + MOST_HALVINGS
};

typedef struct baking {
    cd_fbx_baker *baker;
    cd_fbx_sampler *sampler;
    const void *subject;
    const cd_model_channel *channel;
    float *rows;
} baking;

static float *get_row(const baking *b, size_t row) {
    return b->rows + row * b->channel->width;
}

void cd_fbx_baker_add(cd_fbx_baker *baker, const cd_fbx_property *property) {
    for (int axis = 0; property && axis < 3; axis++) {
        const cd_fbx_curve *curve = property->curves[axis];
        if (curve && !curve->constant)
            cd_fbx_check_memory(
                &baker->fbx->file,
                cd_array_push(&baker->drivers, (cd_fbx_driver){curve, (double *)&property->values[axis]}));
    }
}

static void sample(const baking *b, double time, float *value) {
    cd_fbx_baker *baker = b->baker;
    cd_fbx_spend(&baker->fbx->file,
                 16 * (baker->drivers.count + b->channel->width) + (b->channel->path > CD_CHANNEL_VISIBLE ? 256 : 0));
    for (cd_fbx_driver *driver = baker->drivers.items; driver != baker->drivers.items + baker->drivers.count; driver++)
        *driver->value = cd_finite_or_zero((float)cd_fbx_curve_evaluate(driver->curve, time, &driver->hint));
    b->sampler(baker->fbx, b->subject, b->channel, value);
    for (uint32_t i = 0; i < b->channel->width; i++)
        value[i] = cd_finite_or_zero(value[i]);
}

/* Adds the times of the curve's keys within the take, in order. */
static void add_moments(cd_fbx_baker *baker, const cd_fbx_curve *curve) {
    cd_fbx_document *file = &baker->fbx->file;
    double first = curve->keys[0].time, period = curve->keys[curve->count - 1].time - first, from = 0, to = 0;
    if (period > 0 && cd_fbx_extension_repeats(curve->before))
        from = fmin(fmax(floor((baker->start - first) / period), -ceil(curve->before.cycles)), 0);
    if (period > 0 && cd_fbx_extension_repeats(curve->after))
        to = fmax(fmin(floor((baker->stop - first) / period), ceil(curve->after.cycles)), 0);
    for (int64_t cycle = (int64_t)from; cycle <= (int64_t)to && cd_fbx_spend(file, 32 * curve->count); cycle++) {
        bool mirrored = cycle % 2 && (cycle < 0 ? curve->before : curve->after).type == CD_FBX_MIRROR;
        for (size_t i = 0; i < curve->count; i++) {
            double phase = curve->keys[mirrored ? curve->count - 1 - i : i].time - first;
            double time = first + (double)cycle * period + (mirrored ? period - phase : phase);
            if (time > baker->start && time < baker->stop)
                cd_fbx_check_memory(file, cd_array_push(&baker->moments, time));
        }
    }
}

/* Merges the sorted moments from `split` on into those before, without doubles. */
static void merge_moments(cd_fbx_baker *baker, size_t split) {
    size_t end = baker->moments.count, count = 0;
    if (!cd_fbx_spend(&baker->fbx->file, 4 * end) ||
        !cd_fbx_check_memory(&baker->fbx->file, cd_array_reserve(&baker->moments, end + split)))
        return;
    double *moments = baker->moments.items;
    const double *old = memcpy(moments + end, moments, split * sizeof *moments);
    for (size_t i = 0, k = split; i < split || k < end;) {
        double next = k == end || (i < split && old[i] <= moments[k]) ? old[i++] : moments[k++];
        if (count == 0 || next > moments[count - 1])
            moments[count++] = next;
    }
    baker->moments.count = count;
}

static bool list_moments(cd_fbx_baker *baker) {
    cd_fbx_document *file = &baker->fbx->file;
    baker->moments.count = 0;
    cd_fbx_check_memory(file, cd_array_push(&baker->moments, baker->start));
    for (size_t i = 0; i < baker->drivers.count && !file->failed; i++) {
        size_t split = baker->moments.count;
        add_moments(baker, baker->drivers.items[i].curve);
        merge_moments(baker, split);
    }
    return cd_fbx_check_memory(file, baker->drivers.count == 0 || baker->stop <= baker->start ||
                                         cd_array_push(&baker->moments, baker->stop));
}

/* `shift` moves the key by a little more than a float's rounding: -1 earlier, and 1 later. */
static void add_key(const baking *b, double time, int shift, const float *value) {
    cd_fbx_baker *baker = b->baker;
    size_t width = b->channel->width, count = baker->times.count;
    double seconds = (time - baker->start) / baker->fbx->ticks;
    seconds += shift * (STEP_SLACK + seconds * FLT_EPSILON);
    seconds = CD_MAX(seconds, count ? baker->times.items[count - 1] : 0);
    if (count >= 2 && memcmp(&baker->values.items[(count - 1) * width], value, width * sizeof *value) == 0 &&
        memcmp(&baker->values.items[(count - 2) * width], value, width * sizeof *value) == 0) {
        baker->times.items[count - 1] = (float)seconds;
        return;
    }
    if (cd_fbx_check_memory(&baker->fbx->file, cd_array_reserve(&baker->values, (count + 1) * width) &&
                                                   cd_array_push(&baker->times, (float)seconds)))
        memcpy(&baker->values.items[count * width], value, width * sizeof *value);
}

static cd_quat to_quat(const float *q) {
    return (cd_quat){q[0], q[1], q[2], q[3]};
}

/* Whether `value` is what playback gives `share` of the way between two keys. */
static bool lies_between(const baking *b, const float *from, const float *to, double share, const float *value) {
    if (b->channel->path == CD_CHANNEL_ROTATION) {
        cd_quat p = share > 0 ? cd_quat_slerp(to_quat(from), to_quat(to), share) : to_quat(from), q = to_quat(value);
        cd_quat rest = cd_quat_multiply(p, (cd_quat){-q.x, -q.y, -q.z, q.w});
        return rest.x * rest.x + rest.y * rest.y + rest.z * rest.z <= (double)TOLERANCE * TOLERANCE;
    }
    for (uint32_t i = 0; i < b->channel->width; i++)
        if (fabs(from[i] + share * ((double)to[i] - from[i]) - value[i]) > get_row(b, TOLERANCES)[i])
            return false;
    return true;
}

/* Adds the keys that a span needs between its ends. */
static void refine(const baking *b, double begin, double end, const float *from, const float *to, size_t depth) {
    if (depth == MOST_HALVINGS || end - begin <= SHORTEST * b->baker->fbx->ticks || b->baker->fbx->file.failed)
        return;
    float *middle = get_row(b, MIDDLES + depth), *probe = get_row(b, PROBE);
    double half = (begin + end) / 2;
    sample(b, half, middle);
    if (lies_between(b, from, to, 0.5, middle)) {
        sample(b, begin + OFF_CENTRE * (end - begin), probe);
        if (lies_between(b, from, to, OFF_CENTRE, probe))
            return;
    }
    refine(b, begin, half, from, middle, depth + 1);
    add_key(b, half, 0, middle);
    refine(b, half, end, middle, to, depth + 1);
}

static void set_tolerances(const baking *b) {
    const cd_fbx_baker *baker = b->baker;
    for (size_t i = 0, width = b->channel->width; i < width; i++) {
        float low = INFINITY, high = -INFINITY;
        for (size_t k = 0; k < baker->moments.count; k++) {
            low = CD_MIN(low, baker->samples.items[k * width + i]);
            high = CD_MAX(high, baker->samples.items[k * width + i]);
        }
        get_row(b, TOLERANCES)[i] = TOLERANCE * (high - low) + 1e-6F * fmaxf(fmaxf(-low, high), 1);
    }
}

/* The value a tick before or after a moment, where a step makes that differ; else the moment's own. */
static const float *look_beside(const baking *b, double time, int side, const float *value) {
    float *beside = get_row(b, side < 0 ? BEFORE : AFTER);
    sample(b, time + side, beside);
    return lies_between(b, value, value, 0, beside) ? value : beside;
}

/* Keys on every frame are samples of a motion, which a line joins well enough unless a curve bulges there. */
static bool needs_refining(const cd_fbx_baker *baker, double begin, double end) {
    bool needs = end - begin > LONGEST_FRAME * baker->fbx->ticks;
    for (size_t i = 0; !needs && i < baker->drivers.count; i++)
        needs = cd_fbx_curve_bulges(baker->drivers.items[i].curve, begin, &baker->drivers.items[i].hint);
    return needs;
}

static void add_keys(const baking *b) {
    const cd_fbx_baker *baker = b->baker;
    bool jumps = b->channel->path == CD_CHANNEL_VISIBLE;
    for (size_t i = 0; i < baker->drivers.count; i++)
        jumps |= baker->drivers.items[i].curve->jumps;
    const double *moments = baker->moments.items;
    const float *from = NULL;
    for (size_t i = 0; i < baker->moments.count && !baker->fbx->file.failed; i++) {
        const float *value = &baker->samples.items[i * b->channel->width];
        const float *to = jumps && from ? look_beside(b, moments[i], -1, value) : value;
        if (from && needs_refining(baker, moments[i - 1], moments[i]))
            refine(b, moments[i - 1], moments[i], from, to, 0);
        if (to != value)
            add_key(b, moments[i], -1, to);
        add_key(b, moments[i], to != value ? -1 : 0, value);
        from = jumps && i + 1 < baker->moments.count ? look_beside(b, moments[i], 1, value) : value;
        if (from != value) {
            add_key(b, moments[i], 1, value);
            add_key(b, moments[i], 1, from);
        }
    }
}

static const float *keep(cd_fbx *fbx, const float *floats, size_t count) {
    float *kept = cd_fbx_allocate(&fbx->file, &fbx->model->arena, count, sizeof *kept);
    return kept ? memcpy(kept, floats, count * sizeof *kept) : NULL;
}

bool cd_fbx_bake(cd_fbx_baker *baker, cd_fbx_sampler *sampler, const void *subject, cd_model_channel *channel) {
    cd_fbx_document *file = &baker->fbx->file;
    size_t width = channel->width;
    if (!list_moments(baker) || !cd_fbx_spend(file, (baker->moments.count + ROW_COUNT) * width * sizeof(float)) ||
        !cd_fbx_check_memory(file, cd_array_reserve(&baker->samples, (baker->moments.count + ROW_COUNT) * width)))
        return false;
    baking b = {baker, sampler, subject, channel, baker->samples.items + baker->moments.count * width};
    for (size_t i = 0; i < baker->moments.count && !file->failed; i++)
        sample(&b, baker->moments.items[i], &baker->samples.items[i * width]);
    if (file->failed)
        return false;
    set_tolerances(&b);
    baker->times.count = 0;
    add_keys(&b);
    size_t count = baker->times.count;
    if (count == 2 && memcmp(baker->values.items, baker->values.items + width, width * sizeof(float)) == 0)
        count = 1;
    channel->interpolation = channel->path == CD_CHANNEL_VISIBLE ? CD_INTERPOLATION_STEP : CD_INTERPOLATION_LINEAR;
    channel->key_count = (uint32_t)count;
    channel->times = keep(baker->fbx, baker->times.items, count);
    channel->values = keep(baker->fbx, baker->values.items, count * width);
    return !file->failed;
}

void cd_fbx_baker_free(cd_fbx_baker *baker) {
    free(baker->drivers.items);
    free(baker->moments.items);
    free(baker->samples.items);
    free(baker->times.items);
    free(baker->values.items);
}
