/* A still is the mean of its samples, taken in linear light as a path tracer would. */
#include "render/frame.h"

#include "shaders.h"

static cd_graph_image accumulate(cd_frame_state *frame, cd_canvas *canvas, cd_graph_image latest) {
    cd_graph_image mean = cd_canvas_import(canvas, &frame->open);
    cd_step *step = cd_step_add(frame, canvas->label, (cd_kernel){&cd_shader_accumulate_comp});
    cd_step_read(step, frame->constants);
    cd_step_sample(step, latest);
    cd_step_modify(step, &mean);
    cd_step_word(step, frame->open.sample);
    cd_step_run_pixels(step);
    return mean;
}

void cd_add_accumulation(cd_frame_state *frame) {
    if (frame->open.sample_count == 1)
        return;
    frame->open.color = accumulate(frame, &frame->renderer->mean_color, frame->open.color);
    if (frame->unlit.id)
        frame->unlit = accumulate(frame, &frame->renderer->mean_unlit, frame->unlit);
}
