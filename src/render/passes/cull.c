/* Culling goes from instances, by way of their groups where there are levels of detail, to clusters. It has two
 * phases. The early one takes what the last frame's depth pyramid does not hide; the late one tests
 * the rest against the pyramid of what was just drawn. So history decides only the speed, never the picture. */
#include "render/frame.h"

#include "shaders.h"

#define RETEST_GROUP 64

#define KERNEL(name, ...) ((cd_kernel){&cd_shader_##name##_comp, .features = CULL_FEATURES, __VA_ARGS__})
#define CULL_FEATURES (CD_FEATURE_SHADOW_VIEWS | CD_FEATURE_SHADED | CD_FEATURE_LEVELS)

static cd_numbering create_numbering(cd_frame_state *frame, uint64_t owners) {
    uint32_t block_size = frame->renderer->device->subgroup_size;
    uint64_t blocks = cd_divide_up(owners, block_size);
    return (cd_numbering){cd_frame_create_buffer(frame, "first items", blocks * block_size * sizeof(uint32_t)),
                          cd_frame_create_buffer(frame, "blocks of items", blocks * sizeof(uint32_t))};
}

static void add_numbering(cd_frame_state *frame, const char *label, cd_numbering *numbering, uint32_t queue) {
    cd_step *step = cd_step_add(frame, label, (cd_kernel){&cd_shader_number_items_comp});
    cd_step_read(step, frame->constants);
    cd_step_write(step, &numbering->blocks);
    cd_step_write(step, &frame->counters);
    cd_step_word(step, numbering == &frame->by_run);
    cd_step_word(step, queue);
    cd_step_word(step, frame->renderer->device->subgroup_size);
    cd_step_run(step, 1, 1, 1);
}

static void add_group_culling(cd_frame_state *frame, const char *label, cd_graph_buffer first_groups) {
    frame->runs = cd_frame_create_buffer(frame, "runs of clusters", frame->values->candidate_capacity * sizeof(cd_run));
    frame->by_run = create_numbering(frame, frame->values->candidate_capacity);
    cd_step *step = cd_step_add(frame, label, KERNEL(cull_groups));
    cd_step_run_queue(step, CD_WORK_GROUPS);
    cd_step_read_placements(step, frame);
    cd_step_read(step, frame->by_placement.starts);
    cd_step_read(step, frame->by_placement.blocks);
    cd_step_read(step, first_groups);
    cd_step_write(step, &frame->runs);
    cd_step_write(step, &frame->by_run.starts);
    cd_step_write(step, &frame->by_run.blocks);
    cd_step_read(step, frame->counters);
}

static void add_first_test(cd_frame_state *frame, bool shadows) {
    uint64_t count = (uint64_t)frame->values->instance_stride * frame->values->view_count;
    bool levels = (frame->features & CD_FEATURE_LEVELS) != 0;
    frame->placements = cd_frame_create_buffer(frame, "placements", count * sizeof(cd_placement));
    frame->by_placement = create_numbering(frame, count);
    cd_graph_buffer first_groups =
        levels ? cd_frame_create_buffer(frame, "first groups", count * sizeof(uint32_t)) : (cd_graph_buffer){0};

    cd_step *step = cd_step_add(frame, shadows ? "cull instances, shadows" : "cull instances", KERNEL(cull_instances));
    cd_step_read_scene(step, frame);
    cd_step_read(step, frame->pyramid);
    cd_step_write(step, &frame->placements);
    cd_step_write(step, &frame->by_placement.starts);
    cd_step_write(step, &frame->by_placement.blocks);
    cd_step_write(step, &first_groups);
    cd_step_write(step, &frame->counters);
    cd_step_run_groups(step, count / frame->renderer->device->subgroup_size);
    if (levels) {
        add_numbering(frame, shadows ? "number groups, shadows" : "number groups", &frame->by_placement,
                      CD_WORK_GROUPS);
        add_group_culling(frame, shadows ? "cull groups, shadows" : "cull groups", first_groups);
    }
    add_numbering(frame, shadows ? "number candidates, shadows" : "number candidates",
                  levels ? &frame->by_run : &frame->by_placement, CD_WORK_CANDIDATES);
}

static void add_retest(cd_frame_state *frame) {
    cd_step *step = cd_step_add(frame, "cull instances, late", (cd_kernel){&cd_shader_retest_instances_comp});
    cd_step_read_scene(step, frame);
    cd_step_read(step, frame->pyramid);
    cd_step_write(step, &frame->placements);
    cd_step_read(step, frame->by_placement.starts);
    cd_step_write(step, &frame->counters);
    cd_step_run_groups(step, cd_divide_up(frame->values->instance_count, RETEST_GROUP));
}

void cd_add_instance_culling(cd_frame_state *frame, uint32_t phase) {
    if (phase == CD_PHASE_LATE)
        add_retest(frame);
    else
        add_first_test(frame, phase == CD_PHASE_SHADOW);
}

void cd_add_cluster_culling(cd_frame_state *frame, uint32_t phase) {
    uint64_t capacity = frame->values->candidate_capacity;
    static const char *const labels[] = {"cull clusters", "cull clusters, late", "cull clusters, transparent",
                                         "cull clusters, shadows"};
    bool first = phase == CD_PHASE_EARLY || phase == CD_PHASE_SHADOW;
    cd_numbering numbering = !first ? (cd_numbering){0} : frame->runs.id ? frame->by_run : frame->by_placement;
    if (first)
        frame->candidates = cd_frame_create_buffer(frame, "candidates", capacity * sizeof(cd_candidate));
    frame->drawn[phase] = cd_frame_create_buffer(frame, "drawn clusters", capacity * sizeof(uint32_t));

    cd_step *step = cd_step_add(frame, labels[phase], KERNEL(cull_clusters, .variant = phase));
    cd_step_run_queue(step, CD_WORK_CANDIDATES);
    cd_step_read_placements(step, frame);
    cd_step_read(step, numbering.starts);
    cd_step_read(step, numbering.blocks);
    cd_step_read(step, first ? frame->runs : (cd_graph_buffer){0});
    cd_step_write(step, &frame->candidates);
    cd_step_write(step, &frame->drawn[phase]);
    cd_step_write(step, &frame->counters);
}
