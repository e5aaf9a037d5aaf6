#include "render/output/output.h"

#include "render/view.h"

#include "shaders.h"

static void give_vector(cd_step *step, const char *name, cd_vec3 v) {
    cd_step_floats(step, name, (float[]){(float)v.x, (float)v.y, (float)v.z}, 3);
}

cd_graph_image cd_add_debug_view(const cd_context *context, const cd_visibility *surfaces, cd_graph_image gbuffer,
                                 cd_graph_image motion, const cd_lights *lights, cd_box bounds) {
    cd_debug_view view = context->settings->view;
    cd_lights needed = *lights;
    if (view != CD_VIEW_LIGHTS)
        needed.cells = needed.entries = CD_NO_BUFFER;
    if (view != CD_VIEW_OCCLUSION)
        needed.ambient = CD_NO_BUFFER;
    cd_vec3 eye = cd_matrix_get_column(&context->view->pose, 3);
    cd_vec3 low = cd_vec3_subtract(bounds.min, eye), high = cd_vec3_subtract(bounds.max, eye);
    if (view == CD_VIEW_DEPTH && context->values->lens.faces > 1) { /* along the ray, on which a cube's faces agree */
        high.x = cd_vec3_length((cd_vec3){fmax(-low.x, high.x), fmax(-low.y, high.y), fmax(-low.z, high.z)});
        low.x = 0;
    } else if (view == CD_VIEW_DEPTH) {
        cd_view_measure(context->view, bounds, &low.x, &high.x);
        low.x = fmax(low.x, 0);
    }

    cd_graph_image color = cd_context_create_image(context, "debug view", CD_FORMAT_RGBA32F);
    uint32_t features = CD_FEATURE_LIGHT_LISTS | CD_FEATURE_ALL_LIGHTS | CD_FEATURE_SHADOWS | CD_FEATURE_AO;
    cd_step *step = cd_step_add(context, "debug view",
                                (cd_kernel){&cd_shader_debug_view_comp, .features = features, .variant = view});
    cd_step_read_visibility(step, surfaces);
    cd_step_read_lights(step, &needed);
    cd_step_sample(step, "gbuffer", view >= CD_VIEW_NORMAL && view <= CD_VIEW_OCCLUSION ? gbuffer : CD_NO_IMAGE);
    cd_step_sample(step, "motion", view == CD_VIEW_MOTION ? motion : CD_NO_IMAGE);
    cd_step_store(step, "color_image", &color);
    give_vector(step, "low", low);
    give_vector(step, "high", high);
    cd_step_run_pixels(step);
    return color;
}
