/* A still is the mean of its samples: of radiance, and for a display of what mean.glsl describes. */
#include "render/frame.h"

#include "shaders.h"

static cd_graph_image accumulate(cd_frame_state *frame, cd_canvas *canvas, cd_graph_image latest, bool perceptual) {
    cd_graph_image mean = cd_canvas_import(canvas, &frame->open);
    cd_step *step = cd_step_add(frame, canvas->label, (cd_kernel){&cd_shader_accumulate_comp});
    cd_step_read(step, frame->constants);
    cd_step_read(step, frame->counters);
    cd_step_sample(step, latest);
    cd_step_modify(step, &mean);
    cd_step_word(step, perceptual);
    cd_step_run_pixels(step);
    return mean;
}

/* Bloom and users' passes work on radiance, and what they do must show in both outputs. */
bool cd_frame_may_average_for_display(const cd_frame_state *frame) {
    const cd_renderer *renderer = frame->renderer;
    for (size_t i = 0; i < renderer->user_passes.count; i++) {
        if (renderer->user_passes.items[i].desc.point == CD_POINT_BEFORE_TONEMAP)
            return false;
    }
    return frame->desc->settings.bloom != CD_ON && frame->desc->settings.view == CD_VIEW_FINAL;
}

void cd_add_accumulation(cd_frame_state *frame) {
    if (frame->open.sample_count == 1)
        return;
    cd_renderer *renderer = frame->renderer;
    bool perceptual = cd_frame_may_average_for_display(frame);
    if (perceptual && (frame->desc->outputs & CD_OUTPUT_BIT(CD_OUTPUT_RADIANCE)))
        frame->radiance = accumulate(frame, &renderer->mean_radiance, frame->open.color, false);
    frame->open.color = accumulate(frame, &renderer->mean_color, frame->open.color, perceptual);
    if (frame->unlit.id)
        frame->unlit = accumulate(frame, &renderer->mean_unlit, frame->unlit, false);
}
