#include "render/frame.h"

#include "shaders.h"

void cd_step_read_colors(cd_step *step, const cd_frame_state *frame, cd_graph_image color) {
    cd_step_read(step, frame->constants);
    cd_step_read(step, frame->counters);
    cd_step_sample(step, color);
    cd_step_sample(step, frame->unlit);
}

void cd_frame_create_display(cd_frame_state *frame) {
    /* A picture that is not read back stays on the device, so its passes must not be dropped as unused. */
    bool stays = frame->desc->outputs == 0 || frame->desc->presents;
    frame->open.display = stays ? cd_canvas_import(&frame->renderer->display, &frame->open)
                                : cd_frame_create_image(frame, "display", CD_FORMAT_RGBA8);
}

void cd_add_tonemap(cd_frame_state *frame) {
    cd_frame_create_display(frame);
    const cd_render_settings *settings = &frame->desc->settings;
    uint32_t curve = settings->view == CD_VIEW_FINAL    ? settings->tonemap
                     : settings->view == CD_VIEW_ALBEDO ? CD_TONEMAP_NONE
                                                        : CD_TONEMAP_RAW;
    cd_kernel kernel = {&cd_shader_tonemap_comp, .features = CD_FEATURE_UNLIT, .variant = curve};
    cd_step *step = cd_step_add(frame, "tone map", kernel);
    cd_step_read_colors(step, frame, frame->open.color);
    cd_step_store(step, &frame->open.display);
    cd_step_run_pixels(step);
}
