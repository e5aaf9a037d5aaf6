#include "render/viewport/history.h"

#include "render/view.h"

#include <string.h>

cd_view_history cd_view_history_empty(void) {
    return (cd_view_history){
        .depths.pyramid.label = "depth pyramid",
        .taa = cd_taa_history_empty(),
        .gi = cd_gi_store_empty(),
        .gains.label = "exposure",
        .pictures = {{"display", CD_FORMAT_RGBA8}, {"display", CD_FORMAT_RGBA8}},
    };
}

void cd_view_history_free(cd_view_history *history, cd_gpu *gpu) {
    cd_table_free(gpu, &history->depths.pyramid);
    cd_taa_history_free(&history->taa, gpu);
    cd_gi_store_free(&history->gi, gpu);
    cd_table_free(gpu, &history->gains);
    cd_canvas_free(&history->pictures[0], gpu);
    cd_canvas_free(&history->pictures[1], gpu);
}

bool cd_draw_is_metered(const cd_draw_desc *desc) {
    return !(desc->settings.exposure > 0) && !(desc->auto_exposure > 0) && desc->settings.view == CD_VIEW_FINAL;
}

/* A camera that moves this much in one frame has cut to another shot. */
static bool has_jumped(cd_box bounds, const cd_view *before, const cd_view *now) {
    double nearest, farthest;
    cd_view_measure(now, bounds, &nearest, &farthest);
    double moved =
        cd_vec3_length(cd_vec3_subtract(cd_matrix_get_column(&now->pose, 3), cd_matrix_get_column(&before->pose, 3)));
    double facing = cd_vec3_dot(cd_matrix_get_column(&now->pose, 2), cd_matrix_get_column(&before->pose, 2));
    return facing < cos(CD_PI / 8) || moved > 0.2 * fabs(farthest) || fabs(log(now->fy / before->fy)) > 0.25 ||
           now->orthographic != before->orthographic || now->layer_mask != before->layer_mask;
}

static bool same_surroundings(const cd_surroundings *a, const cd_surroundings *b) {
    return a->map == b->map && a->radiance.r == b->radiance.r && a->radiance.g == b->radiance.g &&
           a->radiance.b == b->radiance.b && a->rotation == b->rotation;
}

/* Padding that differs only makes a picture at rest converge as a moving one does. */
static bool same_bytes(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

cd_continuity cd_view_history_compare(const cd_view_history *history, const cd_scene *scene, const cd_draw_desc *desc,
                                      uint32_t padding) {
    const cd_draw_desc *last = &history->last;
    cd_continuity found = {.has_motion = last->width > 0 && !desc->cut};
    found.cut = !found.has_motion || last->width != desc->width || last->height != desc->height ||
                padding != history->padding || has_jumped(scene->instances.bounds, &last->view, &desc->view);
    found.same_scene = history->scene_revision == scene->revisions.any &&
                       !(scene->user.animated && desc->time != last->time) &&
                       same_surroundings(&last->surroundings, &desc->surroundings) &&
                       last->backdrop == desc->backdrop && same_bytes(&last->fog, &desc->fog, sizeof desc->fog);
    found.same_camera = !found.cut && cd_view_equals(&last->view, &desc->view);
    found.same_settings = same_bytes(&last->settings, &desc->settings, sizeof desc->settings);
    found.eases = !found.cut && desc->continuous && cd_draw_is_metered(last);
    return found;
}
