/* What overlay.frag.glsl needs to add the grid and the outline to the picture. */
#include "../editor.h"

#include <math.h>

#define OUTLINE_POINTS 2.0

static void store(float *to, cd_vec3 from) {
    memcpy(to, (float[]){(float)from.x, (float)from.y, (float)from.z}, 3 * sizeof *to);
}

/* The grid is measured from a grid point near the eye, so that floats stay precise far from the origin. */
static overlay make_overlay(const editor *e, const cd_picture *picture) {
    const cd_view *view = &picture->stats.view;
    cd_vec3 eye = cd_matrix_get_column(&view->pose, 3);
    double distance = view->orthographic ? picture->height / view->fy : camera_get_distance(&e->camera);
    double level = log10(fmax(distance, fabs(eye.y)) / 8), spacing = pow(10, floor(level));
    cd_vec3 base = {round(eye.x / spacing / 100) * spacing * 100, 0, round(eye.z / spacing / 100) * spacing * 100};
    overlay made = {
        .orthographic = view->orthographic,
        .origin = {(float)-base.x, (float)-base.z},
        .spacing = e->grid && !e->scene.attachment[0] ? (float)spacing : 0,
        .fade = (float)(level - floor(level)),
        .reach = (float)(40 * pow(10, level) + camera_get_distance(&e->camera)),
        .scale = e->scale,
    };
    cd_vec3 corner = {-(view->cx + 0.5) / view->fx, (view->cy + 0.5) / view->fy, view->orthographic ? 0 : -1};
    store(made.corner, cd_matrix_transform_direction(&view->pose, corner));
    store(made.across, cd_vec3_scale(cd_matrix_get_column(&view->pose, 0), picture->width / view->fx));
    store(made.down, cd_vec3_scale(cd_matrix_get_column(&view->pose, 1), -(picture->height / view->fy)));
    store(made.forward, cd_vec3_scale(cd_matrix_get_column(&view->pose, 2), -1));
    store(made.eye, cd_vec3_subtract(eye, base));
    return made;
}

bool prepare_overlay(editor *e, cd_error *error) {
    scene_panel *v = &e->scene;
    screen *s = &e->screen;
    document *doc = e->document;
    if (!v->pickable || !e->views.scene.is_shown)
        return true;
    overlay wanted = make_overlay(e, v->pickable);
    s->overlay_is_stale |= wanted.spacing != s->overlay.spacing;
    s->overlay = wanted;
    if (v->outlined == doc->selection.revision + 1)
        return true;
    uint32_t *depth_outline =
        pack_depth_outline(doc, v->pickable, OUTLINE_POINTS * e->scale * v->pickable->width / e->views.scene.width);
    v->outlined = doc->selection.revision + 1;
    bool ok = depth_outline
                  ? screen_fill(s, &s->depth_outline, v->pickable->width, v->pickable->height, depth_outline, error)
                  : fail(error, CD_ERROR_MEMORY, "out of memory");
    free(depth_outline);
    return ok;
}
