#include "render/output/output.h"

#include "shaders.h"

void cd_add_composition(const cd_context *context, cd_graph_image picture, const uint32_t corner[2],
                        const uint32_t size[2], cd_graph_image *whole) {
    cd_context place = *context;
    place.width = size[0];
    place.height = size[1];
    bool resamples = place.width != context->width || place.height != context->height;
    cd_step *step = cd_step_add(&place, "compose", (cd_kernel){&cd_shader_compose_comp, .variant = resamples});
    cd_step_words(step, "picture_size", (uint32_t[]){context->width, context->height}, 2);
    cd_step_sample(step, "picture", picture);
    cd_step_modify(step, "whole", whole);
    cd_step_words(step, "corner", corner, 2);
    cd_step_words(step, "size", size, 2);
    cd_step_run_pixels(step);
}
