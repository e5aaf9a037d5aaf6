/* Temporal anti-aliasing (Karis, "High Quality Temporal Supersampling", 2014). The history is a copy, since later
 * passes change the colour in place. */
#include "render/post/post.h"

#include "render/view.h"

#include "shaders.h"

#include <math.h>

cd_taa_history cd_taa_history_empty(void) {
    return (cd_taa_history){
        .color = {{"colour history", CD_FORMAT_RGBA32F}, {"colour history", CD_FORMAT_RGBA32F}},
        .unlit = {{"unlit history", CD_FORMAT_RGBA16F}, {"unlit history", CD_FORMAT_RGBA16F}},
        .motion = {{"motion history", CD_FORMAT_RG16F}, {"motion history", CD_FORMAT_RG16F}},
    };
}

void cd_taa_history_free(cd_taa_history *history, cd_gpu *gpu) {
    for (int side = 0; side < 2; side++) {
        cd_canvas_free(&history->color[side], gpu);
        cd_canvas_free(&history->unlit[side], gpu);
        cd_canvas_free(&history->motion[side], gpu);
    }
    history->frames = history->unchanged = 0;
}

/* When things come to rest, the history counts for a few samples, and the mean then outgrows its blur. */
static float find_least_weight(const cd_taa_history *history) {
    uint32_t counted =
        history->unchanged > 0 ? history->unchanged + CD_MIN(history->frames - history->unchanged, 2) : history->frames;
    return history->unchanged >= CD_SETTLED_FRAMES ? 0 : 1.0F / (float)(counted + 1);
}

cd_colors cd_add_taa(const cd_context *context, cd_taa_history *history, cd_graph_buffer surfaces,
                     cd_graph_image motion, const cd_colors *latest, cd_graph_buffer gains, bool perceptual) {
    uint32_t side = history->frames % 2;
    bool continues = history->frames > 0;
    cd_context quads = cd_context_cover_quads(context);
    cd_graph_image motion_before = continues ? cd_canvas_import(&history->motion[!side], context) : CD_NO_IMAGE;
    cd_graph_image kept_motion = cd_canvas_import(&history->motion[side], context), results[2] = {0};
    for (int unlit = 0; unlit <= (latest->unlit.id != 0); unlit++) {
        const char *label = unlit ? "TAA, unlit" : "TAA";
        cd_canvas *canvases = unlit ? history->unlit : history->color;
        cd_graph_image kept = cd_canvas_import(&canvases[side], context);
        results[unlit] = cd_context_create_image(context, label, CD_FORMAT_RGBA32F);
        cd_step *step = cd_step_add(&quads, label, (cd_kernel){&cd_shader_taa_comp});
        cd_step_read_constants(step);
        cd_step_read(step, "gains", gains);
        cd_step_read(step, "visibility", surfaces);
        cd_step_sample(step, "latest", unlit ? latest->unlit : latest->lit);
        cd_step_sample(step, "motion", history->scene_changes ? motion : CD_NO_IMAGE);
        cd_step_word(step, "has_motion", history->scene_changes);
        cd_step_sample(step, "history", continues ? cd_canvas_import(&canvases[!side], context) : CD_NO_IMAGE);
        cd_step_sample(step, "motion_before", motion_before);
        cd_step_store(step, "result", &results[unlit]);
        cd_step_store(step, "kept", &kept);
        cd_step_store(step, "kept_motion", &kept_motion);
        cd_step_float(step, "least_weight", find_least_weight(history));
        cd_step_word(step, "unchanged", history->unchanged > 0);
        cd_step_word(step, "perceptual", perceptual && !unlit);
        cd_step_word(step, "scene_changes", history->scene_changes);
        cd_float2 jitter = cd_find_jitter_in_time(history->frames);
        cd_step_float(step, "nearness", 0.5F * expf(-5 * (jitter.x * jitter.x + jitter.y * jitter.y)));
        cd_step_run_pixels(step);
    }
    return (cd_colors){results[0], results[1]};
}
