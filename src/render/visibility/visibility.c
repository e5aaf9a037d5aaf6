/* The phases of a picture's visibility. The early one draws what the last frame's depth pyramid does not hide. The late
 * one tests the rest against the pyramid of what was just drawn. So history decides only the speed, never the picture.
 */
#include "render/visibility/visibility.h"

cd_graph_buffer cd_add_counters(const cd_context *context, cd_transfers *uploads, float gain) {
    cd_counters *values = cd_graph_allocate(context->graph, sizeof *values);
    if (!values)
        return CD_NO_BUFFER;
    values->gain = gain;
    for (int i = 0; i < CD_WORK_COUNT; i++)
        values->queues[i] = (cd_queue){.groups_z = 1};
    cd_graph_buffer counters = cd_context_create_buffer(context, "counters", sizeof *values);
    cd_transfers_upload(uploads, &counters, values, sizeof *values);
    return counters;
}

cd_visibility cd_add_visibility(const cd_context *context, cd_graph_buffer pixels, cd_graph_buffer *pyramid,
                                cd_graph_buffer *counters) {
    cd_visibility made = {.pixels = pixels};
    cd_raster_job early = {CD_PHASE_EARLY, &made.candidates, .pixels = &made.pixels, .counters = counters},
                  late = early;
    early.drawn = cd_add_first_culling(context, CD_PHASE_EARLY, *pyramid, &made.candidates, counters);
    cd_indexed_triangles early_triangles = cd_add_rasteriser(context, &early), late_triangles = {0};
    if (pyramid->id) {
        cd_add_depth_pyramid(context, made.pixels, pyramid);
        late.phase = CD_PHASE_LATE;
        late.drawn = cd_add_later_culling(context, CD_PHASE_LATE, *pyramid, &made.candidates, counters);
        late_triangles = cd_add_rasteriser(context, &late);
    }
    cd_add_separate_ids(context, &early, &early_triangles);
    if (pyramid->id)
        cd_add_separate_ids(context, &late, &late_triangles);
    return made;
}

cd_fragment_lists cd_add_fragments(const cd_context *context, cd_visibility *visibility, cd_graph_buffer heads,
                                   cd_graph_buffer pyramid, cd_graph_buffer *counters) {
    uint64_t size = (context->values->fragment_capacity + UINT64_C(1)) * sizeof(cd_fragment);
    cd_fragment_lists lists = {heads, cd_context_create_buffer(context, "fragments", size)};
    cd_graph_buffer drawn =
        cd_add_later_culling(context, CD_PHASE_TRANSPARENT, pyramid, &visibility->candidates, counters);
    cd_add_rasteriser(context, &(cd_raster_job){CD_PHASE_TRANSPARENT, &visibility->candidates, drawn,
                                                &visibility->pixels, &lists, counters});
    return lists;
}

void cd_step_read_placements(cd_step *step, cd_graph_buffer pyramid, cd_graph_buffer placements) {
    cd_step_read_scene(step);
    cd_step_read(step, "pyramid", pyramid);
    cd_step_read(step, "placements", placements);
}

void cd_step_read_candidates(cd_step *step, const cd_candidates *candidates) {
    cd_step_read_scene(step);
    cd_step_read(step, "placements", candidates->placements);
    cd_step_read(step, "candidates", candidates->clusters);
}

void cd_step_read_visibility(cd_step *step, const cd_visibility *visibility) {
    cd_step_read_candidates(step, &visibility->candidates);
    cd_step_read(step, "visibility", visibility->pixels);
}
