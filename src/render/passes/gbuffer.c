#include "render/frame.h"

#include "shaders.h"

void cd_add_gbuffer(cd_frame_state *frame) {
    frame->open.gbuffer = cd_frame_create_image(frame, "G-buffer", CD_FORMAT_RGBA32UI);
    if (frame->features & CD_FEATURE_FACETS)
        frame->facets = cd_frame_create_image(frame, "facets", CD_FORMAT_R32UI);
    cd_kernel kernel = {&cd_shader_gbuffer_comp,
                        .features = CD_FEATURE_TEXTURES | CD_FEATURE_UNLIT | CD_FEATURE_FACETS | CD_FEATURE_SHADED};
    cd_step *step = cd_step_add(frame, "G-buffer", kernel);
    cd_step_read_candidates(step, frame);
    cd_step_read(step, frame->visibility);
    cd_step_read(step, frame->shaded_pixels);
    cd_step_store(step, &frame->open.gbuffer);
    cd_step_store(step, &frame->facets);
    cd_step_run_pixels(step);
}
