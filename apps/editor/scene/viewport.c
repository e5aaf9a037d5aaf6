/* While anything changes, frames are as small as the device needs to keep up. At rest they have the panel's size, and
 * the renderer averages one more sample with each. Then nothing is drawn until the next change. */
#include "../editor.h"

#include <math.h>

#define MOVING_SECONDS 0.05 /* that a frame may take while the view moves */
#define REST_SECONDS 0.2    /* without a change, before a slow device starts on a full frame */
#define MAX_DOWNSCALE 5
#define LEAST_RENDER_SCALE 0.1
#define SETTLED_SAMPLES 16
#define PICKING_OUTPUTS (CD_OUTPUT_BIT(CD_OUTPUT_DEPTH) | CD_OUTPUT_BIT(CD_OUTPUT_ID))

static view_kind get_kind(const editor *e, const viewport *v) {
    return v == &e->views.scene ? VIEW_SCENE : v == &e->views.game ? VIEW_GAME : VIEW_PREVIEW;
}

static bool takes_screenshot(const editor *e, const viewport *v) {
    return e->scene.screenshot[0] && v == get_measured_view(e);
}

/* A screenshot has the panel's size. */
static double get_render_scale(const editor *e, const viewport *v) {
    double scale = takes_screenshot(e, v) ? 0 : get_settings(e).render_scale;
    return scale > 0 ? scale : 1;
}

void viewport_invalidate(viewport *v) {
    v->stale = true;
}

void viewport_show(editor *e, viewport *v, ui_rect rect) {
    uint32_t width = (uint32_t)fmaxf(roundf(rect.width * e->scale), 1),
             height = (uint32_t)fmaxf(roundf(rect.height * e->scale), 1);
    v->stale |= v->width != width || v->height != height;
    v->width = width;
    v->height = height;
    v->is_shown = true;
}

static void keep_picture(editor *e, viewport *v, cd_picture *picture) {
    scene_panel *scene = &e->scene;
    if (v->picture != scene->pickable)
        cd_picture_destroy(v->picture);
    v->picture = picture;
    if (get_kind(e, v) != VIEW_SCENE || (picture && !picture->pixels[CD_OUTPUT_ID]))
        return;
    cd_picture_destroy(scene->pickable);
    scene->pickable = picture;
    scene->outlined = 0;
}

void viewport_forget(editor *e, viewport *v) {
    keep_picture(e, v, NULL);
}

/* After a reduced frame, the downscale rises by one step at most, so that a shader compile does not count for much. */
static void choose_downscale(viewport *v, uint32_t drawn, double seconds) {
    double wanted = fmin(drawn + log2(seconds / MOVING_SECONDS), v->downscale + (drawn > 0 ? 1.0 : MAX_DOWNSCALE));
    if (fabs(wanted - v->downscale) > 0.8)
        v->downscale = (uint32_t)fmin(fmax(round(wanted), 0), MAX_DOWNSCALE);
}

static void report_failure(editor *e, viewport *v, const cd_error *error) {
    if (!v->failed || strcmp(error->message, v->failure.message) != 0)
        check(e, false, error);
    v->failed = true;
    v->failure = *error;
    e->scene.screenshot[0] = 0;
    e->play.paused = true;
    wake_within(e, 0);
}

bool viewport_receive(editor *e, viewport *v, cd_picture *picture, const cd_error *failure, cd_error *error) {
    const flight *f = &e->views.flight;
    surface *const surfaces[VIEW_COUNT] = {&e->screen.picture, &e->screen.game, &e->screen.preview};
    if (!picture) {
        report_failure(e, v, failure);
        return true;
    }
    v->failed = false;
    keep_picture(e, v, picture);
    choose_downscale(v, f->downscale, f->arrived_at - f->submitted_at);
    if (v == get_measured_view(e))
        performance_add_frame(&e->performance, f->arrived_at - f->submitted_at);
    return screen_fill(&e->screen, surfaces[get_kind(e, v)], picture->width, picture->height,
                       picture->pixels[CD_OUTPUT_COLOR], error);
}

static void save_screenshot(editor *e, const viewport *v) {
    cd_error error;
    if (cd_picture_save(v->picture, e->scene.screenshot, &error))
        log_message(e, CD_LOG_INFO, "Saved %s", e->scene.screenshot);
    else
        show_failure(e, "The screenshot cannot be saved", &error);
    e->scene.screenshot[0] = 0;
}

/* Each frame is one sample. While nothing changes, the path tracer adds it to those before, and so does TAA. */
static cd_render_settings choose_settings(editor *e, viewport *v, bool small) {
    cd_render_settings settings = get_settings(e);
    settings.view = get_kind(e, v) == VIEW_SCENE && e->scene.view != CD_VIEW_FINAL ? e->scene.view : settings.view;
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
    if (settings.raster == CD_RASTER_AUTO)
        settings.raster = e->views.raster;
    return settings;
}

/* The renderer takes no render scale for a picture that has ids, so this picture itself is made smaller. */
static bool submit_scene(editor *e, void *user) {
    cd_viewport_desc *desc = user;
    viewport *v = &e->views.scene;
    camera_follow(e);
    const cd_camera *lens = camera_get_lens(&e->camera);
    cd_matrix pose = camera_get_pose(&e->camera);
    desc->render.camera =
        (cd_camera_choice){.pose = &pose, .layer_mask = e->camera.follows ? e->camera.layer_mask : UINT32_MAX};
    if (lens->projection == CD_PROJECTION_ORTHOGRAPHIC)
        desc->render.camera.height = lens->height;
    else
        desc->render.camera.fov = lens->fov;
    desc->render.attachment = e->scene.attachment;
    desc->render.outputs |= v->samples <= 1 ? PICKING_OUTPUTS : 0;
    cd_error error;
    bool ok = views_launch(e, e->document->world, e->document->viewports[VIEW_SCENE], desc, &error);
    if (!ok)
        report_failure(e, v, &error);
    return ok;
}

static bool submit(editor *e, viewport *v, uint32_t downscale) {
    view_kind kind = get_kind(e, v);
    double scale = get_render_scale(e, v) * exp2(-0.5 * downscale);
    cd_viewport_desc desc = {.render = {v->width, v->height, .outputs = CD_OUTPUT_BIT(CD_OUTPUT_COLOR),
                                        .settings = choose_settings(e, v, downscale > 0),
                                        .overlay = kind == VIEW_GAME ? CD_OVERLAY_KEEP : CD_OVERLAY_SKIP}};
    v->samples = downscale > 0 ? 0 : v->stale ? 1 : v->samples + 1;
    v->stale = false;
    v->scale = get_render_scale(e, v);
    v->played_frame = e->play.frame;
    e->views.flight.downscale = downscale;
    if (kind == VIEW_SCENE) {
        desc.render.width = (uint32_t)ceil(v->width * scale);
        desc.render.height = (uint32_t)ceil(v->height * scale);
        return draw_with_effects(e, submit_scene, &desc);
    }
    cd_error error;
    desc.render.settings.render_scale = (float)fmax(scale, LEAST_RENDER_SCALE);
    desc.render.camera.object = kind == VIEW_PREVIEW ? e->views.previewed : CD_NO_OBJECT;
    bool ok = views_launch(e, e->document->world, e->document->viewports[kind], &desc, &error);
    if (!ok)
        report_failure(e, v, &error);
    return ok;
}

bool viewport_submit(editor *e, viewport *v, bool refines) {
    double now = cd_system_get_seconds();
    if (!v->is_shown ||
        (get_kind(e, v) == VIEW_PREVIEW && !find_data(e->document->world, e->views.previewed, &cd_camera_type)))
        return false;
    bool is_sharp = v->picture && v->samples > 0 && v->scale == get_render_scale(e, v),
         moves = is_playing(e) && !e->play.paused;
    v->stale |= v->revision != e->document->revision || (!v->failed && v->samples > 0 && !is_sharp);
    v->revision = e->document->revision;
    if (takes_screenshot(e, v) && is_sharp &&
        (moves || (!v->stale && v->samples >= fmin(v->wanted_samples, SETTLED_SAMPLES)))) {
        save_screenshot(e, v);
        wake_within(e, 0);
    }
    if (v->stale) {
        e->views.changed_at = now;
        return submit(e, v, takes_screenshot(e, v) ? 0 : v->downscale);
    }
    double left = v->downscale > 0 ? e->views.changed_at + REST_SECONDS - now : 0;
    if (!refines || moves || v->failed || v->samples >= v->wanted_samples)
        return false;
    if (left > 0)
        wake_within(e, left);
    return left <= 0 && submit(e, v, 0);
}
