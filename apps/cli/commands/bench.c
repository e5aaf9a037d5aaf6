/* candela bench. Frames never overlap: each is timed from its submission until the device has finished it. */
#include "../cli.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_FRAMES 60
#define WARM_UP 5
#define YAW_STEP (0.1 * CD_PI / 180) /* a frame, to the left about the world's Y */
#define FRAME_SECONDS (1.0 / 60)     /* by which --animation goes on, within the time of a frame */
#define LIT_LEVEL 16
#define PASS_FRAMES 15 /* timing the passes slows a frame, so it has a short run of its own */

typedef struct bench {
    session session;
    cd_matrix first_pose;
    uint32_t frames;
    double *times; /* one for each frame, in milliseconds */
} bench;

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Between the two nearest values, as NumPy does it. */
static double percentile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, compare);
    double place = share * (double)(count - 1);
    size_t below = (size_t)place, above = below + 1 < count ? below + 1 : below;
    return values[below] + (values[above] - values[below]) * (place - (double)below);
}

static double round_to(double value, double steps) {
    return round(value * steps) / steps;
}

static const cd_picture *draw(bench *b, uint32_t frame, uint32_t outputs, cd_error *error) {
    session *s = &b->session;
    s->pose =
        cd_matrix_orbit(&b->first_pose, cd_matrix_get_column(&b->first_pose, 3), (cd_vec3){0, 1, 0}, frame * YAW_STEP);
    s->render.outputs = outputs;
    if (s->options->animation && !cd_world_update(s->world, FRAME_SECONDS, error))
        return NULL;
    return cd_render_borrow(s->world, &s->render, error);
}

static bool time_frames(bench *b, uint32_t outputs, cd_error *error) {
    for (uint32_t i = 0; i < WARM_UP + b->frames; i++) {
        uint32_t frame = i < WARM_UP ? 0 : i - WARM_UP;
        double began = cd_system_get_seconds();
        if (!draw(b, frame, outputs, error))
            return false;
        b->times[frame] = 1000 * (cd_system_get_seconds() - began);
    }
    return true;
}

static double get_lit_fraction(const cd_picture *picture) {
    const uint8_t *pixel = picture->pixels[CD_OUTPUT_COLOR];
    size_t count = (size_t)picture->width * picture->height, lit = 0;
    for (size_t i = 0; i < count; i++, pixel += 4)
        lit += pixel[0] > LIT_LEVEL || pixel[1] > LIT_LEVEL || pixel[2] > LIT_LEVEL;
    return (double)lit / (double)count;
}

/* `samples` has, for each name, its time in each frame; passes of one name add up. */
static void add_pass_times(json_t *samples, const cd_graph_stats *graph, size_t frame) {
    for (uint32_t i = 0; i < graph->pass_count; i++) {
        if (!json_object_get(samples, graph->passes[i].name))
            json_object_set_new(samples, graph->passes[i].name, json_array());
        json_t *times = json_object_get(samples, graph->passes[i].name);
        while (json_array_size(times) <= frame && json_array_append_new(times, json_real(0)) == 0)
            continue;
        json_t *time = json_array_get(times, frame);
        json_real_set(time, json_real_value(time) + graph->passes[i].gpu_ms);
    }
}

static bool time_passes(bench *b, json_t *result, cd_error *error) {
    size_t frames = b->frames < PASS_FRAMES ? b->frames : PASS_FRAMES;
    json_t *samples = json_object(), *passes = json_array(), *times;
    b->session.render.settings.graph.timing = CD_ON;
    const cd_picture *picture = draw(b, 0, 0, error);
    for (uint32_t frame = 0; picture && frame < frames; frame++) {
        picture = draw(b, frame, 0, error);
        if (picture)
            add_pass_times(samples, &picture->stats.graph, frame);
    }
    const char *name;
    json_object_foreach(samples, name, times) {
        for (size_t i = 0; i < frames; i++)
            b->times[i] = json_real_value(json_array_get(times, i));
        double median = round_to(percentile(b->times, frames, 0.5), 1e4);
        json_array_append_new(passes, json_pack("{s:s,s:f}", "name", name, "gpu_ms", median));
    }
    json_decref(samples);
    json_object_set_new(result, "passes", passes);
    return picture != NULL;
}

/* Draws it once more, with all that is asked for; the lit fraction is that of the very picture that is saved. */
static bool save_last_frame(bench *b, const char *device, json_t *result, cd_error *error) {
    session *s = &b->session;
    const options *o = s->options;
    s->render.settings.graph.timing = CD_ON;
    const cd_picture *picture = draw(b, b->frames - 1, o->render.outputs | CD_OUTPUT_BIT(CD_OUTPUT_COLOR), error);
    if (!picture)
        return false;
    json_object_set_new(result, "lit_fraction", json_real(round_to(get_lit_fraction(picture), 1e3)));
    json_t *objects = o->stats ? objects_to_json(s->world) : NULL;
    bool ok = check_strict(s, error) && write_outputs(o, picture, 0, error) &&
              (!o->stats || write_stats(s, o->stats, device, objects, picture, error));
    json_decref(objects);
    return ok;
}

static json_t *describe_run(const bench *b, const char *device) {
    const options *o = b->session.options;
    const char *slash = strrchr(o->files[0], '/'), *name = slash ? slash + 1 : o->files[0], *dot = strrchr(name, '.');
    char stem[FILENAME_MAX], size[32];
    snprintf(stem, sizeof stem, "%.*s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
    snprintf(size, sizeof size, "%ux%u", o->render.width, o->render.height);
    const char *backend = cd_fields_find(cd_render_settings_get_fields(), "raster")->choices[o->render.settings.raster];
    return json_pack("{s:s,s:o,s:s,s:o,s:s,s:i}", "peer", "candela", "scene", text_to_json(stem), "backend", backend,
                     "device", text_to_json(device), "size", size, "frames", (int)b->frames);
}

static bool measure(bench *b, double began, json_t *result, cd_error *error) {
    if (!draw(b, 0, 0, error))
        return false;
    double load_seconds = cd_system_get_seconds() - began;
    if (!time_frames(b, 0, error))
        return false;
    json_object_set_new(result, "median_ms", json_real(round_to(percentile(b->times, b->frames, 0.5), 1e3)));
    json_object_set_new(result, "p95_ms", json_real(round_to(percentile(b->times, b->frames, 0.95), 1e3)));
    if (!time_frames(b, CD_OUTPUT_BIT(CD_OUTPUT_COLOR), error))
        return false;
    json_object_set_new(result, "readback_median_ms", json_real(round_to(percentile(b->times, b->frames, 0.5), 1e3)));
    json_object_set_new(result, "load_s", json_real(round_to(load_seconds, 1e2)));
    json_object_set_new(result, "peak_rss_mb", json_integer((json_int_t)(cd_system_get_peak_memory() >> 20)));
    return true;
}

static bool run(bench *b, double began, cd_error *error) {
    session *s = &b->session;
    cd_view view;
    if (!cd_world_get_view(s->world, &s->render.camera, s->render.width, s->render.height, &view, error))
        return false;
    const cd_device_info *device = cd_engine_open_device(s->engine, error);
    if (!device)
        return false;
    fix_view(s, &view);
    b->first_pose = view.pose;
    s->render.settings.samples = 1;
    s->render.settings.graph.timing = CD_OFF;
    json_t *result = describe_run(b, device->name);
    bool ok = measure(b, began, result, error) && save_last_frame(b, device->name, result, error) &&
              time_passes(b, result, error) && print_json(json_incref(result), JSON_COMPACT, error);
    json_decref(result);
    return ok;
}

bool run_bench(const options *o, cd_error *error) {
    double began = cd_system_get_seconds();
    bench b = {.frames = o->frames ? o->frames : DEFAULT_FRAMES};
    b.times = calloc(b.frames, sizeof *b.times);
    if (!b.times)
        return fail(error, CD_ERROR_MEMORY, "out of memory");
    bool ok = open_session(&b.session, o, error) && check_strict(&b.session, error) &&
              choose_camera(&b.session, error) && run(&b, began, error);
    free(b.times);
    return close_session(&b.session, ok, error);
}
