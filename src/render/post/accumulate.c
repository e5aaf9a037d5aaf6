/* A still is the mean of its jittered samples (Haeberli and Akeley, "The Accumulation Buffer", 1990). */
#include "render/post/post.h"

#include "shaders.h"

cd_graph_image cd_add_accumulation(const cd_context *context, cd_canvas *canvas, cd_graph_image sample,
                                   cd_graph_buffer gains, bool perceptual) {
    cd_graph_image mean = cd_canvas_import(canvas, context);
    cd_step *step = cd_step_add(context, canvas->label, (cd_kernel){&cd_shader_accumulate_comp});
    cd_step_read_constants(step);
    cd_step_read(step, "gains", gains);
    cd_step_sample(step, "latest", sample);
    cd_step_modify(step, "mean", &mean);
    cd_step_word(step, "perceptual", perceptual);
    cd_step_run_pixels(step);
    if (context->values->sample_index < context->values->sample_count - 1)
        cd_step_skip_converged(step, CD_LIST_PIXELS);
    else
        cd_step_reach_quads(step);
    return mean;
}
