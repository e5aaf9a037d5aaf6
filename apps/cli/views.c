/* Draws the views of a still world, for an orbit of `candela render` and for the cameras of a batch's job. */
#include "cli.h"

#include <stdlib.h>

#define RUN_LENGTH 256 /* the most views that are handed to the library at once */

/* Leaves the session's camera and size at those of one view. */
static bool place_camera(const view_series *series, uint32_t index, cd_view *view, cd_error *error) {
    session *s = series->session;
    if (series->choose && !series->choose(series->user, index, error))
        return false;
    if (!has_orbit(s->options))
        return cd_world_get_view(s->world, &s->render.camera, s->render.width, s->render.height, view, error);
    cd_orbit_desc orbit = describe_session_orbit(s);
    return cd_world_get_orbit(s->world, &orbit, index, 1, view, error);
}

/* Views on several rings are sampled as a line is, since every Nth of them might see the same side. */
bool meter_series(const view_series *series, cd_error *error) {
    session *s = series->session;
    uint32_t count = count_metered(s, series->count);
    cd_exposure_meter meter = {0};
    cd_view view;
    if (count > 0 && !place_camera(series, 0, &view, error))
        return false;
    bool is_round = s->options->orbit.pattern == CD_ORBIT_RINGS && s->options->orbit.count == series->count;
    for (uint32_t i = 0; i < count; i++) {
        if (!place_camera(series, find_metered(i, count, series->count, is_round), &view, error))
            return false;
        cd_render_desc desc = s->render;
        desc.camera = cd_view_get_choice(&view, desc.height);
        if (!cd_exposure_meter_add(&meter, s->world, &desc, error))
            return false;
        if (series->beat)
            series->beat(series->user);
    }
    s->render.auto_exposure = cd_exposure_meter_get_gain(&meter);
    return true;
}

/* Each run of views of one size is one call. */
bool draw_series(const view_series *series, cd_error *error) {
    session *s = series->session;
    cd_matrix *poses = need_memory(malloc(RUN_LENGTH * sizeof *poses));
    cd_camera_choice *cameras = need_memory(malloc(RUN_LENGTH * sizeof *cameras));
    /* Only a single picture has counts and timings of its own. */
    cd_views_desc desc = {.cameras = cameras,
                          .batch_renderer = s->options->stats ? CD_OFF : s->options->batch_renderer,
                          .receive = series->receive,
                          .user = series->user};
    bool ok = true;
    for (uint32_t index = 0; ok && index < series->count; index++) {
        cd_view view;
        if (!(ok = place_camera(series, index, &view, error)))
            break;
        bool fits = desc.camera_count < RUN_LENGTH && s->render.width == desc.render.width &&
                    s->render.height == desc.render.height;
        if (desc.camera_count > 0 && !fits)
            ok = cd_render_views(s->world, &desc, error);
        if (!fits) {
            desc.render = s->render;
            desc.render.cut = index == 0;
            desc.camera_count = 0;
        }
        cd_camera_choice *camera = &cameras[desc.camera_count];
        *camera = has_orbit(s->options) ? cd_view_get_choice(&view, s->render.height) : s->render.camera;
        if (camera->pose) {
            poses[desc.camera_count] = *camera->pose;
            camera->pose = &poses[desc.camera_count];
        }
        desc.camera_count++;
    }
    ok = ok && cd_render_views(s->world, &desc, error);
    free(cameras);
    free(poses);
    return ok;
}

bool label_series(const view_series *series, const label_writer *writer, json_t *cameras, cd_error *error) {
    session *s = series->session;
    for (uint32_t index = 0; wants_labels(s->options) && index < series->count; index++) {
        cd_view view;
        if (!place_camera(series, index, &view, error))
            return false;
        cd_render_desc desc = s->render;
        desc.camera = has_orbit(s->options) ? cd_view_get_choice(&view, desc.height) : desc.camera;
        if (!label_still(writer, &desc, index, error))
            return false;
        if (cameras)
            json_array_append_new(cameras, camera_to_json(&(cd_picture){desc.width, desc.height, .stats.view = view}));
        if (series->beat)
            series->beat(series->user);
    }
    return true;
}
