/* While anything changes, frames are as small as the device needs to keep up. At rest they have the panel's size, and
 * the renderer averages one more sample with each. Then nothing is drawn until the next change. */
#include "../editor.h"

#include <math.h>

#define MOVING_SECONDS 0.05 /* that a frame may take while the view moves */
#define REST_SECONDS 0.2    /* without a change, before a slow device starts on a full frame */
#define MAX_DOWNSCALE 5
#define SETTLED_SAMPLES 16
#define PICKING_OUTPUTS (CD_OUTPUT_BIT(CD_OUTPUT_DEPTH) | CD_OUTPUT_BIT(CD_OUTPUT_ID))

/* A side of a picture at rest. The renderer ignores the render scale in a picture that has ids, so the editor applies
 * it to all its pictures itself. A screenshot has the panel's size. */
static uint32_t scale_side(const editor *e, uint32_t side) {
    double scale = e->viewport.screenshot[0] ? 0 : get_settings(e).render_scale;
    return scale > 0 ? (uint32_t)ceil(side * scale) : side;
}

void viewport_invalidate(editor *e) {
    e->viewport.stale = true;
    e->viewport.changed_at = cd_system_get_seconds();
}

static bool receive(void *user, const cd_picture *picture, cd_error *error) {
    viewport *v = user;
    v->arrived_at = cd_system_get_seconds();
    bool ok = (v->arrived = cd_picture_copy(picture, error)) != NULL;
    v->has_arrived = true;
    cd_window_wake(v->window);
    return ok;
}

static void keep_picture(viewport *v, cd_picture *picture) {
    if (v->picture != v->pickable)
        cd_picture_destroy(v->picture);
    v->picture = picture;
    if (picture && !picture->pixels[CD_OUTPUT_ID])
        return;
    cd_picture_destroy(v->pickable);
    v->pickable = picture;
    v->depth_outline_is_stale = true;
}

void viewport_forget(editor *e) {
    viewport *v = &e->viewport;
    if (v->drawing)
        cd_render_wait(e->document->world, NULL);
    cd_picture_destroy(v->arrived);
    v->arrived = NULL;
    v->drawing = v->has_arrived = v->held = false;
    v->attachment[0] = 0;
    keep_picture(v, NULL);
}

/* After a reduced frame, the downscale rises by one step at most, so that a shader compile does not count for
 * much.
 */
static void choose_downscale(editor *e, double seconds) {
    viewport *v = &e->viewport;
    double full = (double)scale_side(e, v->width) * scale_side(e, v->height);
    double downscale = log2(full / v->picture->width / v->picture->height);
    double wanted =
        fmin(downscale + log2(seconds / MOVING_SECONDS), v->downscale + (downscale > 0.5 ? 1.0 : MAX_DOWNSCALE));
    if (v->width > 0 && fabs(wanted - v->downscale) > 0.8)
        v->downscale = (uint32_t)fmin(fmax(round(wanted), 0), MAX_DOWNSCALE);
}

static void report_failure(editor *e, const cd_error *error) {
    viewport *v = &e->viewport;
    if (!v->failed || strcmp(error->message, v->failure.message) != 0)
        check(e, false, error);
    v->failed = true;
    v->failure = *error;
    v->screenshot[0] = 0;
    e->playing = false;
}

bool viewport_receive(editor *e, cd_error *error) {
    viewport *v = &e->viewport;
    if (!v->drawing || (!v->has_arrived && cd_engine_is_drawing(e->document->engine)))
        return true;
    cd_error reason;
    bool drawn = cd_render_wait(e->document->world, &reason);
    v->drawing = v->has_arrived = false;
    if (!drawn) {
        report_failure(e, &reason);
        return true;
    }
    v->failed = false;
    keep_picture(v, v->arrived);
    v->arrived = NULL;
    choose_downscale(e, v->arrived_at - v->submitted_at);
    performance_add_frame(&e->performance, v->arrived_at - v->submitted_at);
    return screen_fill(&e->screen, &e->screen.picture, v->picture->width, v->picture->height,
                       v->picture->pixels[CD_OUTPUT_COLOR], error);
}

static bool is_full_size(const editor *e, const cd_picture *picture) {
    return picture && picture->width == scale_side(e, e->viewport.width) &&
           picture->height == scale_side(e, e->viewport.height);
}

static void save_screenshot(editor *e) {
    viewport *v = &e->viewport;
    cd_error error;
    if (cd_picture_save(v->picture, v->screenshot, &error))
        log_message(e, CD_LOG_INFO, "Saved %s", v->screenshot);
    else
        show_failure(e, "The screenshot cannot be saved", &error);
    v->screenshot[0] = 0;
}

/* Each frame is one sample. While nothing changes, the path tracer adds it to those before, and so does TAA. */
static cd_render_settings choose_settings(editor *e, bool small) {
    viewport *v = &e->viewport;
    cd_render_settings settings = get_settings(e);
    settings.view = v->view != CD_VIEW_FINAL ? v->view : settings.view;
    settings.given = UINT64_MAX; /* they are the scene's own, and the panel shows them whole */
    cd_render_settings unhurried = settings;
    unhurried.time_limit = 0;
    cd_render_settings still = cd_world_resolve_settings(NULL, &unhurried, false);
    bool traced = still.pipeline == CD_SHADING_PATH_TRACED;
    bool averages = still.view == CD_VIEW_FINAL && (traced || settings.taa != CD_OFF);
    v->wanted_samples = averages ? still.samples : 1;
    settings.taa = !averages || small || traced ? CD_OFF : v->wanted_samples > 1 ? CD_ON : settings.taa;
    settings.samples = 1;
    settings.render_scale = 1;
    return settings;
}

static void submit(editor *e, uint32_t downscale, bool pickable) {
    viewport *v = &e->viewport;
    camera_follow(e);
    const cd_camera *lens = camera_get_lens(&e->camera);
    cd_matrix pose = camera_get_pose(&e->camera);
    double scale = exp2(-0.5 * downscale);
    cd_viewport_desc desc = {
        .render = {(uint32_t)ceil(scale_side(e, v->width) * scale),
                   (uint32_t)ceil(scale_side(e, v->height) * scale),
                   {.pose = &pose, .layer_mask = e->camera.follows ? e->camera.layer_mask : UINT32_MAX},
                   .outputs = CD_OUTPUT_BIT(CD_OUTPUT_COLOR) | (pickable ? PICKING_OUTPUTS : 0),
                   .settings = choose_settings(e, downscale > 0),
                   .attachment = v->attachment},
        .receive = receive,
        .user = v,
    };
    if (lens->projection == CD_PROJECTION_ORTHOGRAPHIC)
        desc.render.camera.height = lens->height;
    else
        desc.render.camera.fov = lens->fov;
    cd_error error;
    v->window = e->window;
    v->samples = downscale > 0 ? 0 : v->stale ? 1 : v->samples + 1;
    v->stale = false;
    v->submitted_at = cd_system_get_seconds();
    v->drawing =
        cd_viewport_set(e->document->viewport, &desc, &error) && cd_viewport_submit(e->document->viewport, &error);
    if (!v->drawing)
        report_failure(e, &error);
}

void viewport_submit(editor *e) {
    viewport *v = &e->viewport;
    if (v->revision != e->document->revision)
        viewport_invalidate(e);
    v->revision = e->document->revision;
    if (!v->drawing && !v->held && v->width > 0) {
        bool finished = v->samples >= fmin(v->wanted_samples, SETTLED_SAMPLES) && !v->stale;
        if (v->screenshot[0] && is_full_size(e, v->picture) && (finished || e->playing))
            save_screenshot(e);
        v->stale |= !v->failed && v->samples > 0 && !is_full_size(e, v->picture); /* around a screenshot */
        advance_world(e);
        double rested = cd_system_get_seconds() - v->changed_at;
        if (v->stale)
            submit(e, v->screenshot[0] ? 0 : v->downscale, true);
        else if (!v->failed && v->samples == 0 && rested < REST_SECONDS)
            wake_within(e, REST_SECONDS - rested);
        else if (!v->failed && v->samples < v->wanted_samples)
            submit(e, 0, !is_full_size(e, v->pickable));
    }
    if (v->drawing)
        wake_within(e, 0.25); /* a frame that fails wakes nobody */
}
