/* Ambient occlusion with bent normals: GTAO (Jimenez and others, 2016), or rays. It dims only indirect light.
 */
#include "render/screen_space/screen_space.h"

#include "shaders.h"

#define TRACED_RAYS 32 /* over all the samples of a pixel */

#define PIXEL_BYTES (2 * sizeof(uint32_t))

static cd_graph_buffer add_denoising(const cd_context *context, bool down, cd_graph_buffer visibility,
                                     const cd_gbuffer *gbuffer, cd_graph_buffer noisy) {
    cd_graph_buffer smoothed =
        cd_context_create_pixels(context, down ? "ambient occlusion" : "half-denoised ambient occlusion", PIXEL_BYTES);
    cd_step *step = cd_step_add(context, down ? "denoise ambient occlusion down" : "denoise ambient occlusion across",
                                (cd_kernel){&cd_shader_denoise_occlusion_comp});
    cd_step_read_constants(step);
    cd_step_read(step, "visibility", visibility);
    cd_step_read(step, "noisy", noisy);
    cd_step_write(step, "smoothed", &smoothed);
    cd_step_sample(step, "geometric_normals", gbuffer->geometric_normals);
    cd_step_words(step, "axis", (uint32_t[]){!down, down}, 2);
    cd_step_word(step, "reach", context->features & CD_FEATURE_STILL ? 2 : 3);
    cd_step_run_pixels(step);
    cd_step_skip_converged(step, CD_LIST_PIXELS);
    return smoothed;
}

/* The pixels of `quads` are the picture's quads. */
static cd_graph_buffer add_spreading(const cd_context *context, const cd_context *quads, cd_graph_buffer visibility,
                                     const cd_gbuffer *gbuffer, cd_graph_buffer noisy) {
    cd_graph_buffer smoothed = cd_context_create_pixels(context, "ambient occlusion", PIXEL_BYTES);
    cd_step *step = cd_step_add(quads, "spread ambient occlusion", (cd_kernel){&cd_shader_spread_occlusion_comp});
    cd_step_read_constants(step);
    cd_step_read(step, "visibility", visibility);
    cd_step_read(step, "noisy", noisy);
    cd_step_write(step, "smoothed", &smoothed);
    cd_step_sample(step, "geometric_normals", gbuffer->geometric_normals);
    cd_step_run_pixels(step);
    return smoothed;
}

cd_graph_buffer cd_add_ambient_occlusion(const cd_context *context, const cd_visibility *seen,
                                         const cd_gbuffer *gbuffer, const cd_rays *rays) {
    if (!(context->features & CD_FEATURE_AO))
        return CD_NO_BUFFER;
    /* The detail between probes is too fine to blur, and many samples average its noise. */
    bool is_detail =
        (context->features & CD_FEATURE_GI) && !context->values->has_untraced && context->settings->ssao_radius == 0;
    bool by_quads = context->temporal && !is_detail && context->settings->ssao != CD_EFFECT_TRACED;
    cd_context threads = by_quads ? cd_context_cover_quads(context) : *context;
    cd_graph_buffer visibility = seen->pixels;
    cd_graph_buffer noisy = cd_context_create_pixels(&threads, "noisy ambient occlusion", PIXEL_BYTES << by_quads);
    /* The debug view shows the open share of the sky, whatever light is in it. */
    cd_kernel kernel = {.features = context->features & CD_FEATURE_GI          ? CD_FEATURE_GI
                                    : context->settings->view == CD_VIEW_FINAL ? CD_FEATURE_ENVIRONMENT_MAP
                                                                               : 0};
    cd_step *step;
    if (context->settings->ssao == CD_EFFECT_TRACED) {
        kernel.code = &cd_shader_traced_occlusion_rgen;
        step = cd_step_add_rays(context, "ambient occlusion", kernel, rays);
        cd_step_read_scene(step);
        cd_step_read(step, "visibility", visibility);
        cd_step_word(step, "ray_count", cd_share_rays(context, TRACED_RAYS));
    } else {
        kernel.code = &cd_shader_ambient_occlusion_comp;
        kernel.variant = by_quads;
        step = cd_step_add(&threads, "ambient occlusion", kernel);
        cd_step_reach_environment(step);
        cd_step_read_visibility(step, seen);
        /* A still's samples share them out, and so do the frames of TAA where each pixel has its own. */
        cd_step_word(step, "slices",
                     (context->features & CD_FEATURE_STILL) || (context->temporal && !by_quads) ? 1 : 2);
    }
    cd_step_sample(step, "gbuffer", gbuffer->surfaces);
    cd_step_sample(step, "geometric_normals", gbuffer->geometric_normals);
    cd_step_write(step, "occlusion", &noisy);
    cd_step_float(step, "radius", context->settings->ssao_radius);
    cd_step_run_pixels(step);
    cd_step_skip_converged(step, CD_LIST_PIXELS);
    if (by_quads)
        return add_spreading(context, &threads, visibility, gbuffer, noisy);
    if (is_detail && ((context->features & CD_FEATURE_STILL) || context->temporal))
        return noisy;
    return add_denoising(context, true, visibility, gbuffer, add_denoising(context, false, visibility, gbuffer, noisy));
}
