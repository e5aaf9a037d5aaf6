#include "render/ray_tracing/rays.h"

#include "shaders.h"

#include <candela/frame.h>

#define TLAS_RECORD_BYTES 64

bool cd_settings_trace_paths(const cd_render_settings *settings) {
    return settings->pipeline == CD_SHADING_PATH_TRACED && settings->view <= CD_VIEW_FINAL;
}

bool cd_render_settings_need_rays(const cd_render_settings *settings) {
    if (!settings)
        return false;
    return cd_settings_trace_paths(settings) || settings->shadows == CD_SHADOWS_TRACED ||
           settings->ssao == CD_EFFECT_TRACED || settings->reflections == CD_EFFECT_TRACED;
}

static void add_tlas_build(const cd_context *context, const cd_ray_scene *all, const cd_rays *rays) {
    cd_top_build build = {rays->tlas, .instance_count = (uint32_t)all->groups.count};
    if (build.instance_count > 0) {
        build.records = cd_context_create_buffer(context, "TLAS instances", all->groups.count * TLAS_RECORD_BYTES);
        cd_step *step = cd_step_add(context, "place TLAS instances", (cd_kernel){&cd_shader_tlas_instances_comp});
        cd_step_read_constants(step);
        cd_step_read(step, "instances", context->scene.instances);
        cd_step_read(step, "members", rays->members);
        cd_step_read(step, "groups", cd_table_import(context->graph, &all->group_table));
        cd_step_write(step, "records", &build.records);
        cd_step_word(step, "count", build.instance_count);
        cd_step_run_groups(step, cd_divide_up(build.instance_count, CD_TREE_GROUP));
    }
    cd_graph_build_top_level(context->graph, &build);
}

typedef struct upload {
    cd_ray_constants values;
    cd_graph_buffer to, frame_constants;
} upload;

static void record_constants(cd_commands *commands, const cd_pass *pass, void *user) {
    upload *args = user;
    args->values.frame_constants = cd_pass_get_address(pass, args->frame_constants);
    cd_commands_update_buffer(commands, cd_pass_get_buffer(pass, args->to), 0, &args->values, sizeof args->values);
}

static uint64_t hash_tlas(const cd_scene *scene, const cd_view *view) {
    const uint64_t words[] = {scene->revisions.grouping, scene->revisions.motion, view->layer_mask};
    cd_vec3 eye = cd_matrix_get_column(&view->pose, 3);
    return cd_hash_bytes(cd_hash_bytes(CD_HASH_START, words, sizeof words), &eye, sizeof eye);
}

cd_rays cd_add_rays(const cd_context *context, cd_scene *scene, cd_tlas *tlas) {
    const cd_ray_scene *all = &scene->rays;
    const cd_scene_lights *lights = &scene->lights;
    upload *args = cd_graph_allocate(context->graph, sizeof *args);
    if (!args)
        return (cd_rays){0};
    cd_rays rays = {tlas->structure, &args->values, .lights = cd_table_import(context->graph, &lights->table),
                    .global_lights = cd_table_import(context->graph, &lights->globals)};
    args->values = (cd_ray_constants){
        .geometry = cd_context_get_address(context, &scene->assets->heap),
        .instance_table = cd_context_get_address(context, &scene->instances.table),
        .material_table = cd_context_get_address(context, &scene->assets->material_table),
        .members = cd_context_import_table(context, &all->member_table, &rays.members),
        .indices = cd_context_import_table(context, &scene->assets->ray_indices, &rays.indices),
        .sky_tree = context->backend->nothing_address,
        .emitter_tree = context->backend->nothing_address,
        .member_count = (uint32_t)all->members.count,
    };
    cd_pass *pass = cd_graph_add_pass(context->graph, "ray constants", record_constants, args);
    rays.constants = args->to = cd_pass_write_buffer(
        pass, cd_context_create_buffer(context, "ray constants", sizeof args->values), CD_ACCESS_COPY_TO);
    args->frame_constants = context->constants.buffer;
    cd_pass_read_buffer(pass, context->constants.buffer, CD_ACCESS_COPY_FROM); /* only for its address */

    cd_add_refits(context, scene);
    uint64_t hash = hash_tlas(scene, context->view);
    if (hash != tlas->hash)
        add_tlas_build(context, all, &rays);
    tlas->hash = hash;
    args->values.tlas = cd_structure_get_address(scene->gpu, tlas->structure);
    return rays;
}

void cd_step_read_rays(cd_step *step, const cd_rays *rays) {
    const cd_graph_buffer reached[] = {rays->members,       rays->indices,  rays->lights,
                                       rays->global_lights, rays->sky_tree, rays->emitter_tree};
    cd_step_read(step, "ray_constants", rays->constants);
    for (size_t i = 0; i < CD_COUNT_OF(reached); i++)
        cd_step_reach(step, reached[i]);
}

cd_step *cd_step_add_rays(const cd_context *context, const char *label, cd_kernel kernel, const cd_rays *rays) {
    kernel.traces = true;
    kernel.features |= CD_FEATURE_TEXTURES | CD_FEATURE_TRANSMISSION;
    cd_step *step = cd_step_add(context, label, kernel);
    cd_pass_trace(cd_step_get_pass(step), rays->tlas);
    cd_step_reach_environment(step);
    cd_step_read_rays(step, rays);
    return step;
}

void cd_pass_trace_scene(cd_pass *pass, const cd_context *context, const cd_rays *rays) {
    const cd_scene_buffers *scene = &context->scene;
    const cd_graph_buffer reached[] = {rays->constants, rays->members,    rays->indices,    context->constants.buffer,
                                       scene->heap,     scene->instances, scene->materials, scene->material_indices};
    cd_pass_trace(pass, rays->tlas);
    for (size_t i = 0; i < CD_COUNT_OF(reached); i++) {
        if (reached[i].id)
            cd_pass_read_buffer(pass, reached[i], CD_ACCESS_RAY_LOAD);
    }
    for (uint32_t i = 0; i < scene->target_count; i++)
        cd_pass_read_image(pass, scene->targets[i], CD_ACCESS_RAY_SAMPLE);
}

cd_hit_shaders cd_frame_get_hit_shaders(void) {
    return (cd_hit_shaders){cd_shader_describe_hit_rcall, cd_shader_masks_rahit};
}

uint32_t cd_share_rays(const cd_context *context, uint32_t total) {
    return context->temporal ? 2 : (uint32_t)cd_divide_up(total, CD_MAX(context->values->sample_count, 4));
}
