/* The hardware rasteriser. A compute pass culls the clusters' triangles and indexes the rest. The large ones among them
 * first fill a depth attachment, and its early test then keeps hidden fragments from being shaded.
 *
 * That test only saves time. It has a margin, and the fragments that pass it still meet in the visibility buffer's
 * atomics, so neither a tie nor the attachment's coarser depth can make the picture follow the order of a list. */
#include "render/visibility/visibility.h"

#include "render/visibility/records.h"

#include "shaders.h"

#define LEAST_ROOM (1u << 14) /* these two are in triangles */
#define MOST_ROOM (1u << 23)  /* 96 MiB */
#define TRIANGLE_BYTES (3 * sizeof(uint32_t))

_Static_assert(offsetof(cd_index_list, vertex_count) == CD_STEP_INDEXED_BYTES, "one draw follows the other");
_Static_assert(CD_INDEX_BASE << 8 >= 3 * CD_CLUSTER_TRIANGLES, "an index differs from a vertex of the second draw");

/* Many views lie in one corner of the render area, so they cannot share an attachment. Lists of fragments and shadow
 * maps keep some surfaces that are hidden. */
static bool tests_depth(const cd_context *context, const cd_raster_job *job) {
    return context->view_count == 1 && !job->lists && job->phase != CD_PHASE_SHADOW;
}

static uint32_t choose_capacity(const cd_context *context, uint64_t wanted) {
    uint64_t all = (uint64_t)context->values->candidate_capacity * CD_CLUSTER_TRIANGLES;
    return (uint32_t)CD_MIN(CD_MIN(CD_MAX(wanted, LEAST_ROOM), MOST_ROOM), all);
}

/* Gives the occluders' indices, or none. */
static cd_graph_buffer add_indexing(const cd_context *context, const cd_raster_job *job, cd_indexed_triangles *made) {
    static const char *const labels[CD_PHASE_COUNT] = {"index triangles", "index triangles, late",
                                                       "index triangles, transparent", "index triangles, shadows"};
    static const cd_index_list empty[] = {{.instance_count = 1, .vertex_count = 3 * CD_CLUSTER_TRIANGLES},
                                          {.instance_count = 1}};
    uint64_t pixels = cd_context_count_pixels(context), clusters = context->values->candidate_capacity;
    uint32_t capacities[] = {choose_capacity(context, 4 * pixels), 0};
    cd_graph_buffer occluders = CD_NO_BUFFER, queues = *job->counters;
    if (tests_depth(context, job)) {
        capacities[CD_LIST_OCCLUDERS] = choose_capacity(context, pixels / 8);
        occluders = cd_context_create_buffer(context, "occluders", capacities[CD_LIST_OCCLUDERS] * TRIANGLE_BYTES);
    }
    made->lists = cd_context_create_buffer(context, "lists of indices", sizeof empty);
    made->indices = cd_context_create_buffer(context, "indices", capacities[CD_LIST_TRIANGLES] * TRIANGLE_BYTES);
    made->unindexed = cd_context_create_buffer(context, "unindexed clusters", clusters * sizeof(cd_unindexed_cluster));
    cd_transfers_upload(cd_transfers_add(context, "empty the lists of indices"), &made->lists, empty, sizeof empty);

    cd_kernel kernel = {&cd_shader_index_triangles_comp, .variant = cd_raster_get_cluster_threads(context)};
    cd_step *step = cd_step_add(context, labels[job->phase], kernel);
    cd_step_read_candidates(step, job->candidates);
    cd_step_read(step, "drawn", job->drawn);
    cd_step_read(step, "counters", queues);
    cd_step_write(step, "lists", &made->lists);
    cd_step_write(step, "indices", &made->indices);
    cd_step_write(step, "occluders", &occluders);
    cd_step_write(step, "unindexed", &made->unindexed);
    cd_step_words(step, "capacities", capacities, CD_COUNT_OF(capacities));
    cd_step_word(step, "phase", job->phase);
    cd_step_run_queue(step, queues, CD_WORK_CLUSTERS + job->phase);
    return occluders;
}

/* Gives the vertex shader's arguments. */
static cd_step *add_draw(const cd_context *context, const cd_raster_job *job, const char *label, cd_kernel kernel,
                         cd_graph_buffer unindexed) {
    kernel.code = &cd_shader_raster_hardware_vert;
    cd_step *step = cd_step_add(context, label, kernel);
    cd_step_read_candidates(step, job->candidates);
    cd_step_read(step, "unindexed", unindexed);
    cd_step_floats(step, "area", (float[]){(float)context->width, (float)context->height}, 2);
    return step;
}

cd_indexed_triangles cd_add_indexed_triangles(const cd_context *context, const cd_raster_job *job) {
    cd_indexed_triangles made = {0};
    cd_graph_buffer occluders = add_indexing(context, job, &made);
    if (!occluders.id)
        return made;
    cd_image_desc desc = {"occluders' depth", .format = CD_FORMAT_DEPTH32F, .width = context->width,
                          .height = context->height};
    cd_attachment_desc depth = {cd_graph_create_image(context->graph, &desc), .clear = true};
    cd_step *step = add_draw(context, job, job->phase == CD_PHASE_LATE ? "draw occluders, late" : "draw occluders",
                             (cd_kernel){.depth = CD_KERNEL_OCCLUDES}, made.unindexed);
    made.depth = cd_pass_set_depth(cd_step_get_pass(step), &depth);
    cd_step_run_indexed(step, occluders, made.lists, CD_LIST_OCCLUDERS * sizeof(cd_index_list));
    return made;
}

void cd_add_hardware_draw(const cd_context *context, const cd_raster_job *job, const cd_indexed_triangles *triangles,
                          const char *label, bool writes_id) {
    bool in_halves = !job->lists && (!context->backend->device->has_atomics64 || job->phase == CD_PHASE_SHADOW);
    cd_kernel kernel = {.fragment = job->lists  ? &cd_shader_raster_transparent_frag
                                    : in_halves ? &cd_shader_raster_in_halves_frag
                                                : &cd_shader_raster_hardware_frag,
                        .features = cd_raster_choose_features(context, job),
                        .depth = triangles->depth.id ? CD_KERNEL_IS_OCCLUDED : CD_KERNEL_NO_DEPTH};
    cd_step *step = add_draw(context, job, label, kernel, triangles->unindexed);
    if (job->lists)
        cd_step_write_raster_targets(step, job);
    else
        cd_step_write(step, "visibility", job->pixels);
    if (in_halves)
        cd_step_word(step, "writes_id", writes_id);
    if (triangles->depth.id)
        cd_pass_set_depth(cd_step_get_pass(step), &(cd_attachment_desc){triangles->depth, .read_only = true});
    cd_step_run_indexed(step, triangles->indices, triangles->lists, CD_LIST_TRIANGLES * sizeof(cd_index_list));
}
