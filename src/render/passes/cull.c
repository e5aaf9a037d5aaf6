/* Culling in two phases. The early one takes what the last frame's depth pyramid does not hide; the late one tests
 * the rest against the pyramid of what was just drawn. So history decides only the speed, never the picture. */
#include "render/frame.h"

#include "shaders.h"

#define RETEST_GROUP 64

static void add_first_test(cd_frame_state *frame, uint32_t phase) {
    uint32_t block_size = frame->renderer->device->subgroup_size;
    uint64_t block_count = (uint64_t)frame->values->instance_stride / block_size * frame->values->view_count;
    bool shadows = phase == CD_PHASE_SHADOW;
    frame->placements = cd_frame_create_buffer(frame, "placements", block_count * block_size * sizeof(cd_placement));
    frame->starts = cd_frame_create_buffer(frame, "first candidates", block_count * block_size * sizeof(uint32_t));
    frame->blocks = cd_frame_create_buffer(frame, "candidate blocks", block_count * sizeof(uint32_t));

    cd_step *step = cd_step_add(
        frame, shadows ? "cull instances, shadows" : "cull instances",
        (cd_kernel){&cd_shader_cull_instances_comp, .features = CD_FEATURE_SHADOW_VIEWS | CD_FEATURE_SHADED});
    cd_step_read_scene(step, frame);
    cd_step_read(step, frame->pyramid);
    cd_step_write(step, &frame->placements);
    cd_step_write(step, &frame->starts);
    cd_step_write(step, &frame->blocks);
    cd_step_write(step, &frame->counters);
    cd_step_run_groups(step, block_count);

    step = cd_step_add(frame, shadows ? "number candidates, shadows" : "number candidates",
                       (cd_kernel){&cd_shader_number_candidates_comp});
    cd_step_read(step, frame->constants);
    cd_step_write(step, &frame->blocks);
    cd_step_write(step, &frame->counters);
    cd_step_word(step, (uint32_t)block_count);
    cd_step_word(step, block_size);
    cd_step_run(step, 1, 1, 1);
}

static void add_retest(cd_frame_state *frame) {
    cd_step *step = cd_step_add(frame, "cull instances, late", (cd_kernel){&cd_shader_retest_instances_comp});
    cd_step_read_scene(step, frame);
    cd_step_read(step, frame->pyramid);
    cd_step_write(step, &frame->placements);
    cd_step_read(step, frame->starts);
    cd_step_write(step, &frame->counters);
    cd_step_run_groups(step, cd_divide_up(frame->values->instance_count, RETEST_GROUP));
}

void cd_add_instance_culling(cd_frame_state *frame, uint32_t phase) {
    if (phase == CD_PHASE_LATE)
        add_retest(frame);
    else
        add_first_test(frame, phase);
}

void cd_add_cluster_culling(cd_frame_state *frame, uint32_t phase) {
    uint64_t capacity = frame->values->candidate_capacity;
    static const char *const labels[] = {"cull clusters", "cull clusters, late", "cull clusters, transparent",
                                         "cull clusters, shadows"};
    if (phase == CD_PHASE_EARLY || phase == CD_PHASE_SHADOW)
        frame->candidates = cd_frame_create_buffer(frame, "candidates", capacity * sizeof(cd_candidate));
    frame->drawn[phase] = cd_frame_create_buffer(frame, "drawn clusters", capacity * sizeof(uint32_t));

    cd_kernel kernel = {&cd_shader_cull_clusters_comp, .features = CD_FEATURE_SHADOW_VIEWS | CD_FEATURE_SHADED,
                        .variant = phase};
    cd_step *step = cd_step_add(frame, labels[phase], kernel);
    cd_step_run_queue(step, CD_WORK_CANDIDATES);
    cd_step_read_scene(step, frame);
    cd_step_read(step, frame->pyramid);
    cd_step_read(step, frame->placements);
    cd_step_read(step, frame->starts);
    cd_step_read(step, frame->blocks);
    cd_step_write(step, &frame->candidates);
    cd_step_write(step, &frame->drawn[phase]);
    cd_step_write(step, &frame->counters);
}
