#include "render/user_shaders/draws.h"

#include "base/error.h"
#include "render/steps/transfers.h"
#include "render/user_shaders/records.h"

#include "shaders.h"

#include <string.h>

#define DRAW_BYTES 16

cd_user_draws cd_add_user_culling(const cd_context *context, cd_user_scene *scene, cd_graph_buffer pyramid,
                                  cd_candidates *candidates, cd_graph_buffer *counters) {
    if (!(context->features & CD_FEATURE_USER_SHADERS))
        return (cd_user_draws){0};
    uint64_t size = scene->groups.count * DRAW_BYTES, clusters = scene->cluster_count * context->values->view_count;
    cd_user_draws culled = {scene, cd_context_create_buffer(context, "shaders' clusters", clusters * sizeof(uint32_t)),
                            cd_context_create_buffer(context, "shaders' draws", size)};
    cd_transfers_copy(cd_transfers_add(context, "empty the shaders' draws"),
                      cd_table_import(context->graph, &scene->draws), &culled.draws, 0, size);

    const char *label =
        context->features & CD_FEATURE_SHADOW_MAPS ? "cull clusters, shaders' shadows" : "cull clusters, shaders";
    cd_graph_buffer queues = *counters;
    cd_step *step =
        cd_step_add(context, label, (cd_kernel){&cd_shader_cull_user_clusters_comp, .features = CD_FEATURES_OF_VIEWS});
    cd_step_read_placements(step, pyramid, candidates->placements);
    cd_step_read(step, "members", cd_table_import(context->graph, &scene->members));
    cd_step_write(step, "candidates", &candidates->clusters);
    cd_step_write(step, "drawn", &culled.clusters);
    cd_step_write(step, "draws", &culled.draws);
    cd_step_write(step, "counters", counters);
    cd_step_run_queue(step, queues, CD_WORK_CANDIDATES);
    return culled;
}

static bool check_outputs(const cd_program *program, const cd_user_key *key, cd_error *error) {
    cd_variables outputs = program->infos[CD_SHADER_FRAGMENT]->outputs;
    bool ok = outputs.count == key->color_count;
    for (uint32_t i = 0; ok && i < outputs.count; i++) {
        cd_format format = key->formats[i];
        bool whole = format == CD_FORMAT_R32UI || format == CD_FORMAT_RG32UI || format == CD_FORMAT_RGBA32UI;
        ok = outputs.items[i].location == i && outputs.items[i].type == (whole ? CD_VARIABLE_UINT : CD_VARIABLE_FLOAT);
    }
    return ok || cd_fail(error, CD_ERROR_SHADER,
                         "%s: the pass \"%s\" has %u colours, and each needs one output at its location, of uints "
                         "for an integer format and of floats for any other",
                         program->location, program->file.pass, key->color_count);
}

static cd_pipeline find_pipeline(cd_gpu *gpu, cd_user_program *known, const cd_user_key *key, cd_error *error) {
    /* Depth falls with distance. */
    static const cd_compare tests[] = {CD_COMPARE_GREATER_OR_EQUAL, CD_COMPARE_LESS, CD_COMPARE_ALWAYS};
    for (size_t i = 0; i < known->pipelines.count; i++) {
        if (memcmp(&known->pipelines.items[i].key, key, sizeof *key) == 0)
            return known->pipelines.items[i].pipeline;
    }
    const cd_program *program = known->program;
    const cd_shader_file *file = &program->file;
    if (!(cd_array_reserve(&known->pipelines, known->pipelines.count + 1) || cd_fail_memory(error)) ||
        (file->pass && !check_outputs(program, key, error)))
        return (cd_pipeline){0};
    uint32_t constants[] = {key->features, cd_gpu_get_info(gpu)->subgroup_size,
                            key->mode | file->cull << 8 | file->blend << 16 | file->depth_test << 24 |
                                (cd_program_is_see_through(program) ? CD_USER_SEE_THROUGH : 0)};
    cd_pipeline_desc desc = {
        .label = program->location,
        .vertex = program->stages[CD_SHADER_VERTEX]->vertex,
        .fragment = program->stages[CD_SHADER_FRAGMENT]->fragment,
        .constants = constants,
        .constant_count = CD_COUNT_OF(constants),
        .color_count = key->color_count,
        .depth_test = key->has_depth ? tests[file->depth_test] : CD_COMPARE_NONE,
        .depth_write = key->has_depth && file->depth_write,
    };
    for (uint32_t i = 0; i < key->color_count; i++)
        desc.colors[i] = (cd_color_target){key->formats[i], (cd_blend)file->blend};
    cd_pipeline pipeline = cd_pipeline_create(gpu, &desc, error);
    if (pipeline.id)
        known->pipelines.items[known->pipelines.count++] = (cd_user_pipeline){*key, pipeline};
    return pipeline;
}

/* The kinds of shader that a pass of the engine draws. */
enum {
    OPAQUE = 1,
    SEE_THROUGH = 2,
    OVERLAYS = 4 /* all others that write no depth */
};

static bool takes_part(const cd_program *program, uint32_t kinds, const char *pass) {
    const cd_shader_file *file = &program->file;
    if (pass || file->pass)
        return pass && file->pass && strcmp(pass, file->pass) == 0;
    return kinds & (file->depth_write ? OPAQUE : cd_program_is_see_through(program) ? SEE_THROUGH : OVERLAYS);
}

/* One pass while it is declared. */
typedef struct drawing {
    const cd_context *context;
    const cd_user_draws *culled;
    const cd_candidates *candidates;
    const cd_lights *lights; /* or NULL */
    uint32_t kinds;
    const char *pass;       /* of a user, in place of the kinds */
    cd_graph_buffer opaque; /* for cd_scene_depth, where the last target is free */

    cd_step *step;
    cd_step_draw *draws;
    uint32_t count;
} drawing;

/* Gives the arguments that all the pipelines share; NULL where there is no draw. */
static const cd_variables *list_draws(drawing *pass, const cd_user_key *key) {
    cd_user_scene *all = pass->culled->scene;
    const cd_context *context = pass->context;
    const cd_variables *arguments = NULL;
    pass->draws = all ? cd_graph_allocate(context->graph, all->groups.count * sizeof *pass->draws) : NULL;
    for (size_t i = 0; pass->draws && i < all->groups.count; i++) {
        const cd_user_group *group = &all->groups.items[i];
        const cd_user_material *material = &all->materials.items[group->material];
        cd_user_program *known = &all->programs.items[material->program];
        if (!takes_part(known->program, pass->kinds, pass->pass))
            continue;
        cd_error error;
        cd_pipeline pipeline = find_pipeline(context->backend->gpu, known, key, &error);
        if (!pipeline.id) {
            cd_graph_fail(context->graph, &error);
            return NULL;
        }
        pass->draws[pass->count++] =
            (cd_step_draw){pipeline, i * DRAW_BYTES, group->first * context->values->view_count,
                           cd_context_get_address(context, &all->parameters) + material->parameters};
        arguments = &known->program->wrapped_info->push_constants;
    }
    return arguments;
}

/* Gives the arguments of wrapper.glsl up to cd_drawn. False where a pass of the engine has nothing to draw. */
static bool begin(drawing *pass, const char *label, cd_user_key key) {
    const cd_context *context = pass->context;
    key.features =
        context->features & (pass->lights ? CD_FEATURES_OF_SHADING & ~CD_FEATURE_UNLIT : CD_FEATURES_OF_VIEWS);
    if (pass->pass &&
        context->values->light_depth_bounds) /* tiles list only the lights of the picture's own surfaces */
        key.features |= CD_FEATURE_ALL_LIGHTS;
    const cd_variables *arguments = list_draws(pass, &key);
    pass->step = arguments || pass->pass ? cd_step_add_draws(context, label, arguments) : NULL;
    if (arguments) {
        cd_step_reach(pass->step, cd_table_import(context->graph, &pass->culled->scene->parameters));
        cd_step_read_candidates(pass->step, pass->candidates);
        cd_step_read_lights(pass->step, pass->lights ? pass->lights : &(cd_lights){0});
        cd_step_read(pass->step, "cd_drawn", pass->culled->clusters);
    }
    return pass->step != NULL;
}

/* Gives the targets from `used` on. */
static void end(const drawing *pass, uint32_t used) {
    static const char *const targets[] = {"cd_target0", "cd_target1", "cd_target2"};
    for (uint32_t i = used; i < CD_COUNT_OF(targets); i++)
        cd_step_read(pass->step, targets[i], i == CD_COUNT_OF(targets) - 1 ? pass->opaque : CD_NO_BUFFER);
    cd_step_run_draws(pass->step, pass->culled->draws, pass->draws, pass->count);
}

static bool add_depth(drawing pass, const char *label, cd_graph_buffer *target, uint32_t word) {
    if (!begin(&pass, label, (cd_user_key){.mode = CD_USER_DEPTH}))
        return false;
    cd_step_write(pass.step, "cd_visibility", target);
    cd_step_word(pass.step, "cd_word", word);
    end(&pass, 0);
    return true;
}

/* Makes a cd_user_pixel for each pixel where the visibility buffer holds one of these shaders. */
static void add_pixels(drawing pass, const char *label, cd_graph_buffer previous_instances, cd_visibility *visibility) {
    if (!begin(&pass, label, (cd_user_key){.mode = CD_USER_SURFACE}))
        return;
    visibility->user_pixels = cd_context_create_pixels(pass.context, label, sizeof(cd_user_pixel));
    cd_step_read(pass.step, "cd_visibility", visibility->pixels);
    cd_step_read(pass.step, "cd_target0", previous_instances);
    cd_step_write(pass.step, "cd_target1", &visibility->user_pixels);
    cd_step_word(pass.step, "cd_word", 0);
    end(&pass, 2);
}

void cd_add_user_visibility(const cd_context *context, const cd_user_draws *draws, cd_graph_buffer previous_instances,
                            cd_visibility *visibility) {
    drawing pass = {context, draws, &visibility->candidates, .kinds = OPAQUE};
    add_depth(pass, "shaders' depth", &visibility->pixels, false);
    add_depth(pass, "shaders' ids", &visibility->pixels, true);
    add_pixels(pass, "shaders' surfaces", previous_instances, visibility);
}

void cd_add_user_surfaces(const cd_context *context, const cd_user_draws *draws, cd_graph_buffer previous_instances,
                          cd_graph_buffer opaque, cd_visibility *surfaces) {
    drawing pass = {context, draws, &surfaces->candidates, .kinds = SEE_THROUGH, .opaque = opaque};
    if (!add_depth(pass, "shaders' blended depth", &surfaces->pixels, false))
        return;
    add_depth(pass, "shaders' blended ids", &surfaces->pixels, true);
    pass.kinds |= OPAQUE;
    add_pixels(pass, "shaders' nearest surfaces", previous_instances, surfaces);
}

void cd_add_user_shadows(const cd_context *context, const cd_user_draws *draws, const cd_candidates *candidates,
                         cd_graph_buffer *texels) {
    uint32_t kinds = OPAQUE | (context->features & CD_FEATURE_BLENDED_CASTERS ? SEE_THROUGH : 0);
    add_depth((drawing){context, draws, candidates, .kinds = kinds}, "shaders' shadows", texels, context->width);
}

void cd_add_user_color(const cd_context *context, const cd_user_draws *draws, const cd_visibility *visibility,
                       const cd_lights *lights, cd_graph_image *color) {
    drawing pass = {context, draws, &visibility->candidates, lights, OPAQUE};
    if (!begin(&pass, "shaders' colour", (cd_user_key){.mode = CD_USER_COLOR}))
        return;
    cd_step_read(pass.step, "cd_visibility", visibility->pixels);
    cd_step_store(pass.step, "cd_word", color);
    end(&pass, 0);
}

static bool add_to_lists(drawing pass, const char *label, cd_user_key key, cd_graph_buffer visibility,
                         cd_fragment_lists *lists, cd_graph_buffer *counters) {
    if (!begin(&pass, label, key))
        return false;
    cd_step_read(pass.step, "cd_visibility", visibility);
    cd_step_write(pass.step, "cd_target0", counters);
    cd_step_write(pass.step, "cd_target1", &lists->heads);
    cd_step_write(pass.step, "cd_target2", &lists->fragments);
    cd_step_word(pass.step, "cd_word", 0);
    end(&pass, 3);
    return true;
}

bool cd_add_user_fragments(const cd_context *context, const cd_user_draws *draws, const cd_visibility *visibility,
                           const cd_lights *lights, cd_fragment_lists *lists, cd_graph_buffer *counters) {
    drawing pass = {context, draws, &visibility->candidates, lights, SEE_THROUGH | OVERLAYS};
    return add_to_lists(pass, "shaders' transparent colour", (cd_user_key){.mode = CD_USER_LISTED}, visibility->pixels,
                        lists, counters);
}

void cd_add_user_layers(const cd_context *context, const cd_user_draws *draws, const cd_candidates *candidates,
                        cd_fragment_lists *lists, cd_graph_buffer *counters) {
    drawing pass = {context, draws, candidates, .kinds = OPAQUE | SEE_THROUGH};
    add_to_lists(pass, "shaders' amodal fragments", (cd_user_key){.mode = CD_USER_LAYER}, CD_NO_BUFFER, lists,
                 counters);
}

void cd_add_user_pass_draws(const cd_context *context, const cd_user_draws *draws, const cd_visibility *opaque,
                            const cd_lights *lights, const char *label, cd_frame_targets *targets) {
    cd_user_key key = {.mode = lights ? CD_USER_ATTACHED : CD_USER_UNLIT_PASS,
                       .color_count = targets->color_count,
                       .has_depth = targets->depth.image.id != 0};
    memcpy(key.formats, targets->formats, key.color_count * sizeof *key.formats);
    drawing pass = {context, draws, &opaque->candidates, lights, .pass = label, .opaque = opaque->pixels};
    if (!begin(&pass, label, key))
        return;
    cd_step_read(pass.step, "cd_visibility", CD_NO_BUFFER);
    cd_step_word(pass.step, "cd_word", 0);
    end(&pass, 0);
    for (uint32_t i = 0; i < key.color_count; i++)
        targets->colors[i].image = cd_pass_add_color(cd_step_get_pass(pass.step), &targets->colors[i]);
    if (key.has_depth)
        targets->depth.image = cd_pass_set_depth(cd_step_get_pass(pass.step), &targets->depth);
}
