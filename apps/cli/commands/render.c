/* candela render */
#include "../cli.h"

#include <math.h>
#include <stdlib.h>

#define TURN_SECONDS 4
#define FRAMING_POSES 48 /* samples of an animation, all of which its framing keeps in view */

typedef struct job {
    session session;
    uint32_t frame_count;
    /* For a turntable. */
    cd_matrix first_pose;
    cd_vec3 center;
    /* These belong to the thread that writes files, which for a sequence is the graphics thread. */
    const char *device;
    json_t *objects;
    cd_video *video; /* or NULL */
    label_writer labels;
    uint32_t written;
    bool shows_progress, has_bar;
    double began;
} job;

/* `part` is the share of the next frame that is done. */
static bool show_progress(void *user, double part) {
    job *j = user;
    double done = (j->written + part) / j->frame_count;
    char count[32];
    if (is_sequence(j->session.options))
        snprintf(count, sizeof count, "%u/%u frames", j->written, j->frame_count);
    else
        snprintf(count, sizeof count, "%.0f%%", 100 * done);
    print_bar(done, count, (cd_system_get_seconds() - j->began) * (1 / done - 1));
    j->has_bar = true;
    return true;
}

static bool write_frame(void *user, const cd_picture *picture, cd_error *error) {
    job *j = user;
    const options *o = j->session.options;
    if (!check_strict(&j->session, error) || !write_outputs(o, picture, j->written, error) ||
        (j->video && !cd_video_add(j->video, picture, error)))
        return false;
    char numbered[FILENAME_MAX];
    bool each = o->stats && is_sequence(o) && number_path(o->stats, j->written, numbered);
    bool last = ++j->written == j->frame_count;
    if (j->shows_progress && (j->has_bar || is_sequence(o)))
        show_progress(j, 0);
    return !o->stats || !(each || last) ||
           write_stats(&j->session, each ? numbered : o->stats, j->device, j->objects, picture, error);
}

static bool count_frames(job *j, cd_error *error) {
    const options *o = j->session.options;
    cd_world *world = j->session.world;
    size_t count;
    cd_component *animators = list_components(world, &cd_animator_type, &count, error);
    if (!animators)
        return false;
    double seconds = o->turntable ? TURN_SECONDS : 0;
    for (size_t i = 0; !o->turntable && i < count; i++) {
        const cd_animator *animator = cd_component_get_data(world, animators[i]);
        cd_animation_info info =
            cd_model_get_animation(cd_world_get_assets(world), animator->model, animator->animation);
        seconds = fmax(seconds, info.duration - animator->time);
    }
    free(animators);
    j->frame_count = o->frames ? o->frames : (uint32_t)fmin(ceil(seconds * o->fps - 1e-3), 1e8);
    return j->frame_count > 0 ||
           fail(error, CD_ERROR_ARGUMENT, "%s: has no animation to give the sequence a length; say --frames N",
                o->files[0]);
}

/* Plays a second copy of the world through, to see how far it moves. */
static bool measure_sequence(job *j, cd_box *region, cd_error *error) {
    cd_world *world = load_world(&j->session, error);
    uint32_t steps = j->frame_count - 1 < FRAMING_POSES ? j->frame_count - 1 : FRAMING_POSES;
    bool ok = world != NULL;
    *region = get_visible_bounds(&j->session, world);
    for (uint32_t i = 0; ok && i < steps; i++) {
        ok = cd_world_update(world, (j->frame_count - 1) / j->session.options->fps / steps, error);
        *region = cd_box_merge(*region, get_visible_bounds(&j->session, world));
    }
    cd_world_destroy(world);
    return ok;
}

/* A framed camera is placed once for the whole sequence; a file's camera is left to move as the file says. */
static bool place_camera(job *j, cd_error *error) {
    session *s = &j->session;
    const options *o = s->options;
    bool framed = is_framed(s);
    if (!framed && !o->turntable)
        return true;
    cd_box region = get_visible_bounds(s, s->world);
    if (framed && !measure_sequence(j, &region, error))
        return false;
    cd_orbit_desc orbit = describe_session_orbit(s);
    orbit.count = 1;
    orbit.camera.region = &region;
    if (!framed && !orbit.camera.pose && !orbit.camera.object.id)
        orbit.camera.object = cd_world_get_default_camera(s->world);
    cd_view view;
    if (!(o->turntable ? cd_world_get_orbit(s->world, &orbit, 0, 1, &view, error)
                       : cd_world_get_view(s->world, &orbit.camera, orbit.width, orbit.height, &view, error)))
        return false;
    fix_view(s, &view);
    j->first_pose = view.pose;
    j->center = o->has_target ? o->target : cd_box_get_center(region);
    return true;
}

static bool turn_camera(void *user, cd_world *world, uint64_t frame, cd_render_desc *render) {
    (void)world, (void)render;
    job *j = user;
    double angle = 2 * CD_PI * (double)frame / j->frame_count;
    j->session.pose = cd_matrix_orbit(&j->first_pose, j->center, j->session.options->render.camera.up, angle);
    return true;
}

/* On a second copy of the world, so that the first is still at its start. */
static bool meter_sequence(job *j, cd_error *error) {
    session *s = &j->session;
    uint32_t count = count_metered(s, j->frame_count);
    if (count == 0)
        return true;
    cd_world *world = load_world(s, error);
    cd_render_desc desc = describe_for_copy(s, world);
    cd_exposure_meter meter = {0};
    bool ok = world != NULL;
    for (uint32_t i = 0, before = 0; ok && i < count; i++) {
        uint32_t frame = find_metered(i, count, j->frame_count, s->options->turntable);
        if (s->options->turntable)
            turn_camera(j, world, frame, &desc);
        ok = cd_world_update(world, (frame - before) / s->options->fps, error) &&
             cd_exposure_meter_add(&meter, world, &desc, error);
        before = frame;
    }
    cd_world_destroy(world);
    s->render.auto_exposure = cd_exposure_meter_get_gain(&meter);
    return ok;
}

static bool draw_sequence(job *j, cd_error *error) {
    session *s = &j->session;
    if (!count_frames(j, error) || !check_outputs(s, j->frame_count, error) || !place_camera(j, error) ||
        !meter_sequence(j, error))
        return false;
    j->began = cd_system_get_seconds();
    cd_loop_desc loop = {
        .frame = {s->render, .wait_for_assets = true, .receive = write_frame, .user = j},
        .frame_count = j->frame_count,
        .step = 1 / s->options->fps,
        .logic = s->options->turntable ? turn_camera : NULL,
    };
    return label_sequence(&j->labels, &loop, error) &&
           (!wants_pictures(s->options) || cd_world_run(s->world, &loop, error));
}

static bool write_view(void *user, cd_picture *picture, bool batched, cd_error *error) {
    (void)batched;
    bool ok = write_frame(user, picture, error);
    cd_picture_destroy(picture);
    return ok;
}

static bool draw_orbit(job *j, cd_error *error) {
    session *s = &j->session;
    cd_orbit_desc orbit = describe_orbit(s->options);
    j->frame_count = cd_orbit_count_views(&orbit, error);
    view_series series = {s, j->frame_count, .receive = write_view, .user = j};
    return check_outputs(s, j->frame_count, error) && meter_series(&series, error) &&
           (!wants_pictures(s->options) || draw_series(&series, error)) &&
           label_series(&series, &j->labels, NULL, error);
}

static bool draw(job *j, cd_error *error) {
    session *s = &j->session;
    const cd_device_info *device = cd_engine_open_device(s->engine, error);
    if (!device)
        return false;
    j->device = device->name;
    j->objects = s->options->stats ? objects_to_json(s->world) : NULL;
    j->shows_progress = cd_system_has_terminal();
    j->began = cd_system_get_seconds();
    s->render.progress = j->shows_progress ? show_progress : NULL;
    s->render.user = j;
    if (is_sequence(s->options))
        return (has_orbit(s->options) ? draw_orbit(j, error) : draw_sequence(j, error)) &&
               (!j->video || cd_video_finish(j->video, error));
    if (!label_still(&j->labels, &s->render, 0, error))
        return false;
    if (!wants_pictures(s->options))
        return true;
    const cd_picture *picture = cd_render_borrow(s->world, &s->render, error);
    return picture && write_frame(j, picture, error);
}

bool run_render(const options *o, cd_error *error) {
    job j = {.frame_count = 1};
    session *s = &j.session;
    if (!begin_video(o, &j.video, error))
        return false;
    bool ok = open_session(s, o, error) && check_strict(s, error) && choose_camera(s, error) &&
              begin_labels(&j.labels, s, error) && draw(&j, error);
    ok = end_labels(&j.labels, ok, error);
    if (j.has_bar)
        fputc('\n', stderr);
    json_decref(j.objects);
    ok = close_session(s, ok, error);
    cd_video_destroy(j.video);
    return ok;
}
