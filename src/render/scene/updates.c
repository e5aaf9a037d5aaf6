/* Puts the instances that moved, and the poses that changed, in their places on the device. */
#include "render/scene/scene.h"

#include "render/steps/step.h"

#include "shaders.h"

#define MOVE_GROUP 64

#define WRITE_ARRAY(table, array)                                                                                      \
    cd_table_write(scene->gpu, table, 0, (array).items, (array).count * sizeof *(array).items, error)

bool cd_scene_upload_updates(cd_scene *scene, const cd_changes *changes, cd_error *error) {
    cd_scene_updates *all = &scene->updates;
    if (all->moves.count == 0)
        return true;
    uint64_t size = scene->instances.slots.count * sizeof(cd_instance_record);
    bool ok = cd_table_reserve(scene->gpu, &scene->instances.table, size, error);
    for (cd_observer *observer = scene->observers; ok && observer; observer = observer->next)
        ok = !observer->seen || cd_table_reserve(scene->gpu, &observer->previous, size, error);
    return ok && WRITE_ARRAY(&all->record_table, all->records) && WRITE_ARRAY(&all->move_table, all->moves) &&
           WRITE_ARRAY(&all->rebase_table, all->rebases) && WRITE_ARRAY(&all->pose_table, all->poses) &&
           WRITE_ARRAY(&all->joint_table, changes->joints) && WRITE_ARRAY(&all->weight_table, changes->weights);
}

/* `observer` may be NULL. */
static void add_moves(const cd_context *context, const cd_scene *scene, const cd_observer *observer, bool commits) {
    const cd_scene_updates *all = &scene->updates;
    cd_graph *graph = context->graph;
    cd_graph_buffer instances = cd_table_import(graph, &scene->instances.table);
    cd_graph_buffer previous = observer ? cd_table_import(graph, &observer->previous) : CD_NO_BUFFER;
    cd_step *step = cd_step_add(context, "move instances", (cd_kernel){&cd_shader_move_instances_comp});
    cd_step_read(step, "records", cd_table_import(graph, &all->record_table));
    cd_step_read(step, "moves", cd_table_import(graph, &all->move_table));
    cd_step_write(step, "instances", &instances);
    cd_step_write(step, "previous", &previous);
    cd_step_word(step, "count", (uint32_t)all->moves.count);
    cd_step_word(step, "seen", observer ? observer->seen : 0);
    cd_step_word(step, "commits", commits);
    cd_step_run_groups(step, cd_divide_up(all->moves.count, MOVE_GROUP));
    if (!observer || all->rebases.count == 0)
        return;
    step = cd_step_add(context, "rebase instances", (cd_kernel){&cd_shader_rebase_instances_comp});
    cd_step_read(step, "rebases", cd_table_import(graph, &all->rebase_table));
    cd_step_write(step, "previous", &previous);
    cd_step_word(step, "count", (uint32_t)all->rebases.count);
    cd_step_run_groups(step, cd_divide_up(all->rebases.count, MOVE_GROUP));
}

static void add_poses(const cd_context *context, const cd_scene *scene) {
    const cd_scene_updates *all = &scene->updates;
    cd_graph_buffer heap = cd_table_import(context->graph, &scene->assets->heap);
    cd_step *step = cd_step_add(context, "skin and morph", (cd_kernel){&cd_shader_deform_comp});
    cd_step_read(step, "poses", cd_table_import(context->graph, &all->pose_table));
    cd_step_read(step, "joints", cd_table_import(context->graph, &all->joint_table));
    cd_step_read(step, "morph_weights", cd_table_import(context->graph, &all->weight_table));
    cd_step_write(step, "heap", &heap);
    cd_step_word(step, "pose_count", (uint32_t)all->poses.count);
    cd_step_word(step, "group_count", all->pose_groups);
    cd_step_run_groups(step, all->pose_groups);
}

void cd_add_scene_updates(const cd_context *context, const cd_scene *scene) {
    if (scene->updates.moves.count == 0)
        return;
    const cd_observer *last = NULL;
    for (const cd_observer *observer = scene->observers; observer; observer = observer->next) {
        if (observer->seen && last)
            add_moves(context, scene, last, false);
        last = observer->seen ? observer : last;
    }
    add_moves(context, scene, last, true);
    if (scene->updates.pose_groups > 0)
        add_poses(context, scene);
}

void cd_scene_forget_updates(cd_scene *scene) {
    cd_scene_updates *all = &scene->updates;
    all->records.count = all->moves.count = all->rebases.count = all->poses.count = 0;
    all->pose_groups = 0;
}

bool cd_scene_flush(cd_scene *scene, cd_error *error) {
    if (scene->updates.moves.count == 0)
        return true;
    cd_context context = cd_context_begin(scene->backend, &(cd_graph_options){.timing = CD_OFF});
    cd_add_scene_updates(&context, scene);
    if (!cd_backend_submit(context.backend, error))
        return false;
    cd_scene_forget_updates(scene);
    return true;
}

cd_scene_buffers cd_scene_import(const cd_scene *scene, cd_graph *graph) {
    uint32_t count = 2 * (uint32_t)scene->materials.targets.count;
    cd_graph_image *targets = count ? cd_graph_allocate(graph, count * sizeof *targets) : NULL;
    for (uint32_t i = 0; targets && i < count; i++)
        targets[i] = cd_graph_import_image(graph, scene->materials.targets.items[i / 2]->images[i % 2]);
    return (cd_scene_buffers){
        .heap = cd_table_import(graph, &scene->assets->heap),
        .materials = cd_table_import(graph, &scene->assets->material_table),
        .instances = cd_table_import(graph, &scene->instances.table),
        .material_indices = cd_table_import(graph, &scene->materials.indices),
        .tints = cd_table_import(graph, &scene->tints.table),
        .labels = &scene->labels.table,
        .nocs = &scene->labels.nocs,
        .targets = targets,
        .target_count = targets ? count : 0,
    };
}
