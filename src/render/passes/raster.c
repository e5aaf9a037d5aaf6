/* Fills the visibility buffer from a phase's list of clusters, in compute or through the hardware rasteriser. */
#include "render/frame.h"

#include "shaders.h"

static cd_step *add_compute_step(cd_frame_state *frame, const char *label, const cd_shader_code *code,
                                 uint32_t group_size, uint32_t queue) {
    cd_step *step = cd_step_add(frame, label, (cd_kernel){code, .features = CD_FEATURE_MASKS, .variant = group_size});
    cd_step_run_queue(step, queue);
    cd_step_read_candidates(step, frame);
    cd_step_write(step, &frame->visibility);
    cd_step_write(step, &frame->counters);
    return step;
}

static void add_compute(cd_frame_state *frame, uint32_t phase) {
    static const char *const labels[2][3] = {
        {"rasterise clusters", "rasterise large triangles", "rasterise tiles"},
        {"rasterise clusters, late", "rasterise large triangles, late", "rasterise tiles, late"},
    };
    const cd_constants *values = frame->values;
    cd_graph_buffer large =
        cd_frame_create_buffer(frame, "large triangles", values->triangle_capacity * sizeof(uint32_t));
    cd_graph_buffer tiles = cd_frame_create_buffer(frame, "tiles", values->tile_capacity * sizeof(cd_tile_record));
    /* On a CPU a group of one subgroup needs no barrier, which there is a switch of coroutines. */
    uint32_t narrow = CD_MAX(frame->renderer->device->subgroup_size, 8);
    uint32_t wide = frame->features & CD_FEATURE_CPU ? narrow : CD_MAX(narrow, 64);

    cd_step *step =
        add_compute_step(frame, labels[phase][0], &cd_shader_raster_clusters_comp, wide, CD_QUEUE_CLUSTERS + phase);
    cd_step_read(step, frame->drawn[phase]);
    cd_step_write(step, &large);
    cd_step_word(step, phase);

    step =
        add_compute_step(frame, labels[phase][1], &cd_shader_raster_triangles_comp, narrow, CD_QUEUE_TRIANGLES + phase);
    cd_step_read(step, large);
    cd_step_write(step, &tiles);
    cd_step_word(step, phase);

    step = add_compute_step(frame, labels[phase][2], &cd_shader_raster_tiles_comp, wide, CD_QUEUE_TILES + phase);
    cd_step_read(step, tiles);
    cd_step_word(step, phase);
}

static void add_hardware(cd_frame_state *frame, const char *label, uint32_t phase, bool writes_id) {
    bool whole = frame->renderer->device->has_atomics64;
    cd_kernel kernel = {&cd_shader_raster_hardware_vert,
                        whole ? &cd_shader_raster_hardware_frag : &cd_shader_raster_in_halves_frag, CD_FEATURE_MASKS};
    cd_step *step = cd_step_add(frame, label, kernel);
    cd_step_run_queue(step, CD_QUEUE_CLUSTERS + phase);
    cd_step_read_candidates(step, frame);
    cd_step_read(step, frame->drawn[phase]);
    cd_step_write(step, &frame->visibility);
    cd_step_word(step, writes_id);
}

void cd_add_rasteriser(cd_frame_state *frame, uint32_t phase) {
    if (frame->hardware)
        add_hardware(frame, phase == CD_PHASE_EARLY ? "rasterise" : "rasterise, late", phase, false);
    else
        add_compute(frame, phase);
}

/* Without 64-bit atomics the phases have settled only the depth. */
void cd_add_separate_ids(cd_frame_state *frame) {
    if (frame->renderer->device->has_atomics64)
        return;
    add_hardware(frame, "rasterise ids", CD_PHASE_EARLY, true);
    if (frame->occlusion)
        add_hardware(frame, "rasterise ids, late", CD_PHASE_LATE, true);
}
