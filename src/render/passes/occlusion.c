/* Ambient occlusion, with bent normals. It dims only the environment's light. */
#include "render/frame.h"

#include "shaders.h"

#define TRACED_RAYS 32 /* over all the samples of a pixel */

static cd_graph_buffer create_occlusion(cd_frame_state *frame, const char *label) {
    return cd_frame_create_buffer(frame, label, 2 * sizeof(uint32_t) * frame->open.width * frame->open.height);
}

void cd_add_occlusion(cd_frame_state *frame) {
    if (!(frame->features & CD_FEATURE_OCCLUSION))
        return;
    bool many = (frame->features & CD_FEATURE_STILL) != 0; /* the samples of a still share out the slices */
    frame->ambient = create_occlusion(frame, "noisy occlusion");
    /* The debug view shows the open share of the sky, whatever light is in it. */
    uint32_t features = frame->desc->settings.view == CD_VIEW_FINAL ? CD_FEATURE_ENVIRONMENT_MAP : 0;
    bool traced = frame->desc->settings.ssao == CD_EFFECT_TRACED;
    cd_kernel kernel = {traced ? &cd_shader_traced_occlusion_rgen : &cd_shader_occlusion_comp, .features = features};
    cd_step *step = (traced ? cd_step_add_rays : cd_step_add)(frame, "ambient occlusion", kernel);
    cd_step_reach_environment(step, frame);
    if (traced)
        cd_step_read_scene(step, frame);
    else
        cd_step_read(step, frame->constants);
    cd_step_read(step, frame->visibility);
    cd_step_sample(step, frame->open.gbuffer);
    cd_step_sample(step, frame->facets);
    cd_step_write(step, &frame->ambient);
    cd_step_word(step, traced ? cd_frame_share_rays(frame, TRACED_RAYS) : many ? 1 : 2);
    cd_step_float(step, frame->desc->settings.ssao_radius);
    cd_step_run_pixels(step);

    for (uint32_t down = 0; down < 2; down++) {
        cd_graph_buffer noisy = frame->ambient;
        frame->ambient = create_occlusion(frame, down ? "occlusion" : "half-smoothed occlusion");
        step = cd_step_add(frame, down ? "smooth occlusion down" : "smooth occlusion across",
                           (cd_kernel){&cd_shader_smooth_occlusion_comp});
        cd_step_read(step, frame->constants);
        cd_step_read(step, frame->visibility);
        cd_step_read(step, noisy);
        cd_step_write(step, &frame->ambient);
        cd_step_sample(step, frame->facets);
        cd_step_word(step, !down);
        cd_step_word(step, down);
        cd_step_word(step, many ? 2 : 3);
        cd_step_run_pixels(step);
    }
}
