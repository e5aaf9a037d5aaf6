#include "render/post/post.h"

#include "shaders.h"

void cd_add_tonemap(const cd_context *context, const cd_colors *colors, cd_graph_buffer gains,
                    cd_graph_buffer visibility, cd_graph_image *display) {
    const cd_render_settings *settings = context->settings;
    uint32_t curve = settings->view == CD_VIEW_FINAL    ? settings->tonemap
                     : settings->view == CD_VIEW_ALBEDO ? CD_TONEMAP_NONE
                                                        : CD_TONEMAP_RAW;
    cd_kernel kernel = {&cd_shader_tonemap_comp, .features = colors->unlit.id ? CD_FEATURE_UNLIT : 0, .variant = curve};
    if (settings->view == CD_VIEW_FINAL && context->values->show_environment)
        kernel.features |= CD_FEATURE_ENVIRONMENT_MAP;
    cd_step *step = cd_step_add(context, "tone map", kernel);
    cd_step_read_constants(step);
    cd_step_read(step, "gains", gains);
    cd_step_read(step, "visibility", visibility);
    cd_step_sample(step, "color_image", colors->lit);
    cd_step_sample(step, "unlit_image", colors->unlit);
    /* lavapipe stores to a buffer and copies that in a fifth of the time that it takes to store to an image. */
    bool packs = (context->features & (CD_FEATURE_CPU | CD_FEATURE_MANY_VIEWS)) == CD_FEATURE_CPU;
    cd_graph_buffer packed =
        packs ? cd_context_create_pixels(context, "packed colours", sizeof(uint32_t)) : CD_NO_BUFFER;
    cd_step_write(step, "packed", &packed);
    cd_step_store(step, "display", packs ? NULL : display);
    cd_step_run_pixels(step);
    if (packs)
        cd_transfers_copy_to_image(cd_transfers_add(context, "copy to the display"), packed, 0, display, 0);
}
