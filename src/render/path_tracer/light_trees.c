#include "render/path_tracer/path_tracer.h"

#include "shaders.h"

static cd_address import_tree(const cd_context *context, cd_table *table, uint32_t levels, cd_graph_buffer *tree) {
    cd_error error;
    if (!cd_table_reserve(context->backend->gpu, table, sizeof(float) << (levels + 1), &error))
        cd_graph_fail(context->graph, &error);
    return cd_context_import_table(context, table, tree);
}

static void fill_tree(const cd_context *context, cd_step *step, cd_graph_buffer *tree, uint32_t levels) {
    cd_buffer_slice whole = {*tree};
    cd_step_fill_tree(context, step, &whole, levels);
    *tree = whole.buffer;
}

static void add_sky_tree(const cd_context *context, uint64_t id, cd_light_trees *trees, cd_rays *rays) {
    rays->values->sky_tree = import_tree(context, &trees->sky, CD_SKY_TREE_LEVELS, &rays->sky_tree);
    if (trees->sky_id == id)
        return;
    trees->sky_id = id;
    cd_step *step = cd_step_add(context, "weigh sky", (cd_kernel){&cd_shader_weigh_sky_comp});
    cd_step_reach_environment(step);
    cd_step_read_constants(step);
    fill_tree(context, step, &rays->sky_tree, CD_SKY_TREE_LEVELS);
}

static void add_emitter_tree(const cd_context *context, const cd_scene *scene, cd_light_trees *trees, cd_rays *rays) {
    uint32_t levels = 1;
    while (1u << levels < scene->rays.emitter_count)
        levels++;
    cd_graph_buffer tree;
    rays->values->emitter_tree = import_tree(context, &trees->emitters, levels, &tree);
    rays->values->emitter_levels = levels;
    const uint64_t words[] = {scene->revisions.grouping, scene->revisions.motion, context->view->layer_mask};
    uint64_t hash = cd_hash_bytes(CD_HASH_START, words, sizeof words);
    if (trees->emitters_hash != hash) {
        cd_step *step = cd_step_add(context, "weigh emitters",
                                    (cd_kernel){&cd_shader_weigh_emitters_comp, .features = CD_FEATURE_TEXTURES});
        cd_step_read_rays(step, rays);
        cd_step_read_scene(step);
        cd_step_word(step, "emitter_count", (uint32_t)scene->rays.emitter_count);
        fill_tree(context, step, &tree, levels);
    }
    trees->emitters_hash = hash;
    rays->emitter_tree = tree;
}

void cd_add_light_trees(const cd_context *context, const cd_scene *scene, const cd_gpu_environment *environment,
                        cd_light_trees *trees, cd_rays *rays) {
    if (!rays->values)
        return;
    if (environment && (context->features & CD_FEATURE_ENVIRONMENT_MAP))
        add_sky_tree(context, environment->id, trees, rays);
    if (scene->rays.emitter_count > 0 && scene->rays.emitter_count <= CD_MOST_EMITTERS)
        add_emitter_tree(context, scene, trees, rays);
}
