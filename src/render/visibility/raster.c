/* Rasterises a phase's list of clusters, in compute (as Karis, Stubbe and Wihlidal, "Nanite", 2021) or in hardware. */
#include "render/visibility/visibility.h"

#include "shaders.h"

void cd_step_write_raster_targets(cd_step *step, const cd_raster_job *job) {
    if (job->lists)
        cd_step_read(step, "visibility", *job->pixels);
    else
        cd_step_write(step, "visibility", job->pixels);
    cd_step_write(step, "counters", job->counters);
    cd_step_write(step, "heads", job->lists ? &job->lists->heads : NULL);
    cd_step_write(step, "fragments", job->lists ? &job->lists->fragments : NULL);
}

uint32_t cd_raster_choose_features(const cd_context *context, const cd_raster_job *job) {
    uint32_t with_alpha =
        context->features & (CD_FEATURE_MASKS | (job->phase == CD_PHASE_SHADOW ? CD_FEATURE_BLENDED_CASTERS : 0));
    return (with_alpha ? with_alpha | CD_FEATURE_TEXTURES : 0) | (job->lists ? CD_FEATURE_TRANSPARENCY : 0) |
           CD_FEATURES_OF_VIEWS;
}

/* On a CPU a group of one subgroup needs no barrier, which there is a switch of coroutines. */
uint32_t cd_raster_get_cluster_threads(const cd_context *context) {
    return CD_MAX(context->backend->device->subgroup_size, context->features & CD_FEATURE_CPU ? 8 : 64);
}

static cd_step *add_compute_step(const cd_context *context, const cd_raster_job *job, const char *label,
                                 const cd_shader_code *code, uint32_t group_size) {
    cd_step *step = cd_step_add(
        context, label, (cd_kernel){code, .features = cd_raster_choose_features(context, job), .variant = group_size});
    cd_step_read_candidates(step, job->candidates);
    cd_step_write_raster_targets(step, job);
    cd_step_word(step, "phase", job->phase);
    return step;
}

static void add_compute(const cd_context *context, const cd_raster_job *job) {
    static const char *const labels[CD_PHASE_COUNT][3] = {
        {"rasterise clusters", "rasterise large triangles", "rasterise tiles"},
        {"rasterise clusters, late", "rasterise large triangles, late", "rasterise tiles, late"},
        {"rasterise clusters, transparent", "rasterise large triangles, transparent", "rasterise tiles, transparent"},
        {"rasterise clusters, shadows", "rasterise large triangles, shadows", "rasterise tiles, shadows"},
    };
    const cd_constants *values = context->values;
    cd_graph_buffer large =
        cd_context_create_buffer(context, "large triangles", values->triangle_capacity * sizeof(uint32_t));
    cd_graph_buffer tiles = cd_context_create_buffer(context, "tiles", values->tile_capacity * sizeof(cd_tile_record));
    uint32_t narrow = CD_MAX(context->backend->device->subgroup_size, 8), phase = job->phase;
    uint32_t wide = cd_raster_get_cluster_threads(context);

    cd_graph_buffer queues = *job->counters;
    cd_step *step = add_compute_step(context, job, labels[phase][0], &cd_shader_raster_clusters_comp, wide);
    cd_step_read(step, "drawn", job->drawn);
    cd_step_write(step, "large", &large);
    cd_step_run_queue(step, queues, CD_WORK_CLUSTERS + phase);

    queues = *job->counters;
    step = add_compute_step(context, job, labels[phase][1], &cd_shader_raster_triangles_comp, narrow);
    cd_step_read(step, "large", large);
    cd_step_write(step, "tiles", &tiles);
    cd_step_run_queue(step, queues, CD_WORK_TRIANGLES + phase);

    queues = *job->counters;
    step = add_compute_step(context, job, labels[phase][2], &cd_shader_raster_tiles_comp, wide);
    cd_step_read(step, "tiles", tiles);
    cd_step_run_queue(step, queues, CD_WORK_TILES + phase);
}

/* They are culled as clusters of triangles of no area, which the other rasterisers pass over. */
static void add_points_and_lines(const cd_context *context, const cd_raster_job *job, bool writes_id) {
    static const char *const labels[] = {"rasterise points and lines", "rasterise points and lines, late",
                                         "rasterise points and lines, transparent"};
    if (context->values->point_reach == 0 || job->phase == CD_PHASE_SHADOW)
        return;
    const cd_shader_code *code = context->backend->device->has_atomics64
                                     ? &cd_shader_raster_points_and_lines_comp
                                     : &cd_shader_raster_points_and_lines_in_halves_comp;
    cd_graph_buffer queues = *job->counters;
    cd_step *step =
        add_compute_step(context, job, writes_id ? "rasterise ids of points and lines" : labels[job->phase], code, 0);
    cd_step_read(step, "drawn", job->drawn);
    cd_step_float(step, "point_size", context->settings->point_size);
    cd_step_float(step, "line_width", context->settings->line_width);
    cd_step_word(step, "writes_id", writes_id);
    cd_step_run_queue(step, queues, CD_WORK_CLUSTERS + job->phase);
}

cd_indexed_triangles cd_add_rasteriser(const cd_context *context, const cd_raster_job *job) {
    static const char *const labels[CD_PHASE_COUNT] = {"rasterise", "rasterise, late", "rasterise, transparent",
                                                       "rasterise, shadows"};
    cd_indexed_triangles triangles = {0};
    if (context->settings->raster == CD_RASTER_HARDWARE || !context->backend->device->has_atomics64) {
        triangles = cd_add_indexed_triangles(context, job);
        cd_add_hardware_draw(context, job, &triangles, labels[job->phase], false);
    } else {
        add_compute(context, job);
    }
    add_points_and_lines(context, job, false);
    return triangles;
}

void cd_add_separate_ids(const cd_context *context, const cd_raster_job *job, const cd_indexed_triangles *triangles) {
    if (context->backend->device->has_atomics64)
        return;
    cd_add_hardware_draw(context, job, triangles, job->phase == CD_PHASE_LATE ? "rasterise ids, late" : "rasterise ids",
                         true);
    add_points_and_lines(context, job, true);
}
