#include "render/ray_tracing/rays.h"
#include "render/steps/transfers.h"

#include "shaders.h"

static void add_refit(const cd_context *context, const cd_bvh_world *world, cd_transfers *uploads,
                      cd_bvh_buffers *made) {
    uint64_t size = world->thread_count * sizeof(uint32_t);
    cd_graph_buffer arrivals = cd_context_create_buffer(context, "arrivals at BVH nodes", size);
    cd_transfers_clear(uploads, &arrivals, size);
    cd_step *step = cd_step_add(context, "refit BVH", (cd_kernel){&cd_shader_refit_bvh_comp});
    cd_step_read_scene(step);
    cd_step_write(step, "bvh", &made->table);
    cd_step_read(step, "bvh_world", made->world);
    cd_step_write(step, "arrivals", &arrivals);
    cd_step_run_groups(step, cd_divide_up(world->thread_count, CD_REFIT_GROUP));
}

static void add_emitter_tree(const cd_context *context, const cd_bvh_world *world, cd_bvh_buffers *made) {
    cd_step *step = cd_step_add(context, "weigh emitters",
                                (cd_kernel){&cd_shader_weigh_bvh_emitters_comp, .features = CD_FEATURE_TEXTURES});
    cd_step_read_bvh(step, made);
    cd_buffer_slice tree = {made->table, world->tree};
    cd_step_fill_tree(context, step, &tree, world->tree_levels);
    made->table = tree.buffer;
}

cd_bvh_buffers cd_add_bvh(const cd_context *context, cd_scene *scene) {
    const cd_bvh_world *world = &scene->bvh.world;
    cd_bvh_buffers made = {cd_table_import(context->graph, &scene->assets->bvh_table),
                           cd_context_create_buffer(context, "BVH constants", sizeof *world)};
    cd_transfers *uploads = cd_transfers_add(context, "BVH constants");
    cd_transfers_upload(uploads, &made.world, world, sizeof *world);
    if (scene->bvh.is_fitted)
        return made;
    scene->bvh.is_fitted = true;
    cd_context of_scene = *context; /* it holds the world's own instances, and no copy's */
    of_scene.features &= ~(CD_FEATURE_MANY_VIEWS | CD_FEATURE_COPIES | CD_FEATURE_TINTS);
    add_refit(&of_scene, world, uploads, &made);
    if (world->tree_levels > 0)
        add_emitter_tree(&of_scene, world, &made);
    return made;
}

void cd_step_read_bvh(cd_step *step, const cd_bvh_buffers *bvh) {
    cd_step_read_scene(step);
    cd_step_read(step, "bvh", bvh->table);
    cd_step_read(step, "bvh_world", bvh->world);
}
