/* A debug view takes the place of the colour, and the graph drops the passes that only led there. */
#include "render/frame.h"

#include "shaders.h"

#include <math.h>

static void add_vector(cd_step *step, cd_vec3 v) {
    cd_step_float(step, (float)v.x);
    cd_step_float(step, (float)v.y);
    cd_step_float(step, (float)v.z);
}

void cd_add_debug_view(cd_frame_state *frame) {
    cd_debug_view view = frame->desc->settings.view;
    if (view == CD_VIEW_FINAL)
        return;
    cd_frame_state needed = *frame;
    if (view != CD_VIEW_LIGHTS)
        needed.light_cells = needed.light_entries = (cd_graph_buffer){0};
    if (view != CD_VIEW_OCCLUSION)
        needed.ambient = (cd_graph_buffer){0};
    bool of_surface = view >= CD_VIEW_NORMAL && view <= CD_VIEW_OCCLUSION;
    frame->open.color = cd_frame_create_image(frame, "debug view", CD_FORMAT_RGBA32F);
    frame->unlit = (cd_graph_image){0};
    frame->features &= ~CD_FEATURE_UNLIT;

    uint32_t features = CD_FEATURE_LIGHT_LISTS | CD_FEATURE_ALL_LIGHTS | CD_FEATURE_SHADOWS | CD_FEATURE_OCCLUSION;
    cd_step *step = cd_step_add(frame, "debug view",
                                (cd_kernel){&cd_shader_debug_view_comp, .features = features, .variant = view});
    cd_step_read_candidates(step, frame);
    cd_step_read_shading(step, &needed);
    cd_step_read(step, frame->visibility);
    cd_step_sample(step, of_surface ? frame->open.gbuffer : (cd_graph_image){0});
    cd_step_sample(step, view == CD_VIEW_MOTION ? frame->open.motion : (cd_graph_image){0});
    cd_step_store(step, &frame->open.color);
    cd_box bounds = frame->scene->instances.bounds;
    cd_vec3 eye = cd_matrix_get_column(&frame->open.view.pose, 3);
    cd_vec3 low = cd_vec3_subtract(bounds.min, eye), high = cd_vec3_subtract(bounds.max, eye);
    if (view == CD_VIEW_DEPTH) {
        cd_view_measure(&frame->open.view, bounds, &low.x, &high.x);
        low.x = fmax(low.x, 0);
    }
    add_vector(step, low);
    add_vector(step, high);
    cd_step_run_pixels(step);
}
