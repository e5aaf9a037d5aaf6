#include "render/lighting/lighting.h"

#include "shaders.h"

void cd_add_ground(const cd_context *context, cd_graph_buffer visibility, const cd_lights *lights,
                   cd_graph_image *color) {
    if (!context->settings->ground || !(context->features & CD_FEATURE_SHADOWS))
        return;
    cd_step *step = cd_step_add(
        context, "ground", (cd_kernel){&cd_shader_ground_comp, .features = CD_FEATURES_OF_SHADING & ~CD_FEATURE_GI});
    cd_step_read_constants(step);
    cd_step_read_lights(step, lights);
    cd_step_read(step, "visibility", visibility);
    cd_step_modify(step, "color_image", color);
    cd_step_run_bands(step, 2 * cd_lights_estimate_work(context, lights)); /* with shadows, and without */
    cd_step_skip_converged(step, CD_LIST_PIXELS);
}
