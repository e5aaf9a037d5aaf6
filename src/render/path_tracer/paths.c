/* The path tracer's passes. */
#include "render/path_tracer/path_tracer.h"

#include "render/fog/fog.h"
#include "render/view.h"

#include "shaders.h"

#define PATH_WORK 2048 /* of a long path or one that splits, in units of one light at one pixel */

cd_paths cd_paths_empty(void) {
    return (cd_paths){{"mean of paths", CD_FORMAT_RGBA32F},
                      {"mean unlit colour of paths", CD_FORMAT_RGBA32F},
                      {"albedo guide", CD_FORMAT_RGBA32F},
                      {"normal guide", CD_FORMAT_RGBA32F},
                      {"denoised paths", CD_FORMAT_RGBA32F},
                      {"denoised unlit colour", CD_FORMAT_RGBA32F},
                      .trees = {.sky.label = "sky's tree", .emitters.label = "emitters' tree"},
                      .moments.label = "moments of paths"};
}

void cd_paths_free(cd_paths *paths, cd_gpu *gpu) {
    cd_canvas *canvases[] = {&paths->color,  &paths->unlit,    &paths->albedo,
                             &paths->normal, &paths->denoised, &paths->denoised_unlit};
    for (size_t i = 0; i < CD_COUNT_OF(canvases); i++)
        cd_canvas_free(canvases[i], gpu);
    cd_table_free(gpu, &paths->moments);
    cd_table_free(gpu, &paths->trees.sky);
    cd_table_free(gpu, &paths->trees.emitters);
    *paths = cd_paths_empty();
}

static uint32_t choose_variant(const cd_context *context, const cd_ray_constants *values) {
    const cd_render_settings *settings = context->settings;
    const cd_fog_record *fog = &context->values->fog_record;
    return (fog->density > 0 ? CD_PATHS_FOG : 0) | (cd_fog_scatters(fog) ? CD_PATHS_SHAFTS : 0) |
           (context->values->light_count + context->values->global_light_count > 0 ? CD_PATHS_LIGHTS : 0) |
           (values->emitter_levels > 0 ? CD_PATHS_EMITTERS : 0) | (settings->ground ? CD_PATHS_GROUND : 0) |
           (settings->denoise ? CD_PATHS_GUIDES : 0);
}

/* A buffer with the distance of what the picture's centre shows; none where the focus is set, or all is sharp. */
static cd_graph_buffer add_focus(const cd_context *context, const cd_rays *rays, cd_box bounds) {
    if (context->settings->aperture == 0 || context->settings->focus_distance > 0)
        return CD_NO_BUFFER;
    double nearest, farthest;
    cd_view_measure(context->view, bounds, &nearest, &farthest);
    cd_graph_buffer focus = cd_context_create_buffer(context, "focus", sizeof(float));
    cd_step *step = cd_step_add_rays(context, "focus", (cd_kernel){&cd_shader_focus_rgen}, rays);
    cd_step_read_scene(step);
    cd_step_write(step, "focus", &focus);
    cd_step_float(step, "otherwise", farthest > 0 ? (float)(fmax(nearest, 0) + farthest) / 2 : 1);
    cd_step_run(step, 1, 1, 1);
    return focus;
}

static cd_graph_image import_if(const cd_context *context, cd_canvas *canvas, bool wanted) {
    if (!wanted)
        cd_canvas_free(canvas, context->backend->gpu);
    return wanted ? cd_canvas_import(canvas, context) : CD_NO_IMAGE;
}

void cd_add_paths(const cd_context *context, const cd_rays *rays, cd_box bounds, uint64_t rows, cd_paths *paths) {
    static const char *const names[] = {"color_image", "unlit_image", "albedo_image", "normal_image"};
    const cd_render_settings *settings = context->settings;
    if (!rays->values)
        return;
    cd_graph_buffer focus = add_focus(context, rays, bounds);
    cd_graph_image means[] = {import_if(context, &paths->color, true),
                              import_if(context, &paths->unlit, context->features & CD_FEATURE_UNLIT),
                              import_if(context, &paths->albedo, settings->denoise),
                              import_if(context, &paths->normal, settings->denoise)};
    cd_kernel kernel = {&cd_shader_path_rgen,
                        .features =
                            CD_FEATURE_UNLIT | CD_FEATURE_ENVIRONMENT_MAP | CD_FEATURE_LAYERS | CD_FEATURE_AREA_LIGHTS,
                        .variant = choose_variant(context, rays->values)};
    cd_error error;
    if (!cd_table_reserve(context->backend->gpu, &paths->moments, cd_context_count_pixels(context) * sizeof(cd_float2),
                          &error))
        cd_graph_fail(context->graph, &error);
    cd_graph_buffer moments = cd_table_import(context->graph, &paths->moments);
    while (rows > 0) {
        uint32_t band = (uint32_t)CD_MIN(rows, context->height - paths->row);
        cd_step *step = cd_step_add_rays(context, "trace paths", kernel, rays);
        cd_step_read_scene(step);
        cd_step_read(step, "found_focus", focus);
        cd_step_write(step, "moments", &moments);
        for (size_t k = 0; k < CD_COUNT_OF(means); k++)
            cd_step_modify(step, names[k], &means[k]);
        cd_step_word(step, "path_index", paths->count);
        cd_step_word(step, "centred", paths->count == 0 && settings->samples == 1);
        cd_step_word(step, "most_bounces", settings->bounces);
        cd_step_float(step, "lens_radius", settings->aperture / 2);
        cd_step_float(step, "focus_distance", settings->focus_distance);
        cd_step_run_rows(step, paths->row, band, (uint64_t)PATH_WORK * band * context->width);
        rows -= band;
        paths->row = (paths->row + band) % context->height;
        paths->count += paths->row == 0;
    }
}

cd_visibility cd_add_first_hits(const cd_context *context, const cd_rays *rays, cd_graph_buffer pixels) {
    cd_visibility made = {
        {cd_context_create_buffer(context, "placements", context->values->instance_count * sizeof(cd_placement)),
         cd_context_create_pixels(context, "candidates", sizeof(cd_candidate))},
        pixels};
    cd_step *step = cd_step_add_rays(context, "first hits", (cd_kernel){&cd_shader_first_hit_rgen}, rays);
    cd_step_read_scene(step);
    cd_step_write(step, "placements", &made.candidates.placements);
    cd_step_write(step, "candidates", &made.candidates.clusters);
    cd_step_write(step, "visibility", &made.pixels);
    cd_step_run_pixels(step);
    return made;
}

static cd_graph_image copy_mean(const cd_context *context, const char *label, cd_canvas *mean) {
    cd_graph_image copy = cd_context_create_image(context, label, CD_FORMAT_RGBA32F);
    cd_step *step = cd_step_add(context, label, (cd_kernel){&cd_shader_copy_mean_comp});
    cd_step_read_constants(step);
    cd_step_sample(step, "mean", cd_canvas_import(mean, context));
    cd_step_store(step, "copy", &copy);
    cd_step_run_pixels(step);
    return copy;
}

cd_colors cd_add_path_colors(const cd_context *context, cd_paths *paths) {
    bool denoised = context->settings->denoise;
    cd_colors colors = {copy_mean(context, "colour", denoised ? &paths->denoised : &paths->color)};
    if (context->features & CD_FEATURE_UNLIT)
        colors.unlit = copy_mean(context, "unlit colour", denoised ? &paths->denoised_unlit : &paths->unlit);
    return colors;
}
