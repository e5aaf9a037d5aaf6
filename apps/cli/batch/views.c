/* Draws a job's views, while other threads encode and write those before. */
#include "batch.h"

#define MAX_WRITES 64
#define MAX_WAITING_PIXELS (1u << 25) /* of the pictures that one job has drawn and not yet written */

typedef struct writing {
    task *task;
    uint32_t view;
    cd_picture *picture;
    cd_future *future;
    double seconds;
    cd_error error;
} writing;

typedef struct queue {
    task *task;
    options own;     /* of the view that was chosen last */
    cd_video *video; /* or NULL */
    writing ring[MAX_WRITES];
    uint32_t begun, ended;
    size_t pixels;
} queue;

/* Gives NULL for a failure. */
static void *write_view(void *user) {
    writing *w = user;
    task *t = w->task;
    const options *o = &t->job.options;
    char path[FILENAME_MAX];
    double began = cd_system_get_seconds();
    bool ok = write_outputs(o, w->picture, w->view, &w->error);
    if (ok && o->stats) {
        name_output(o, o->stats, w->view, path);
        ok = write_stats(&t->session, path, t->worker->device, t->objects, w->picture, &w->error);
    }
    w->seconds = cd_system_get_seconds() - began;
    return ok ? w : NULL;
}

/* Gives `ok`, unless the oldest write has failed. */
static bool end_write(queue *all, bool ok, cd_error *error) {
    writing *w = &all->ring[all->ended++ % MAX_WRITES];
    if (!cd_future_wait(w->future) && ok) {
        *error = w->error;
        ok = false;
    }
    double began = cd_system_get_seconds();
    ok = ok && (!all->video || cd_video_add(all->video, w->picture, error));
    w->task->times.write += w->seconds + (cd_system_get_seconds() - began);
    w->task->exposure = w->picture->stats.exposure;
    all->pixels -= (size_t)w->picture->width * w->picture->height;
    json_array_append_new(w->task->cameras, camera_to_json(w->picture));
    cd_picture_destroy(w->picture);
    w->task->done = (double)all->ended / w->task->job.view_count;
    report_task(w->task, true);
    return ok;
}

/* Takes over the picture. Writes that are done are ended at once, so that the next picture gets their warm memory. */
static bool begin_write(void *user, cd_picture *picture, bool batched, cd_error *error) {
    queue *all = user;
    task *t = all->task;
    writing *w = &all->ring[all->begun % MAX_WRITES];
    *w = (writing){t, all->begun, picture};
    w->future = cd_jobs_run(t->worker->encoders, write_view, w, error);
    if (!w->future) {
        cd_picture_destroy(picture);
        return false;
    }
    all->begun++;
    all->pixels += (size_t)picture->width * picture->height;
    t->batched_views += batched;
    report_task(t, true);
    bool ok = true;
    while (all->ended < all->begun && (all->begun - all->ended == MAX_WRITES || all->pixels > MAX_WAITING_PIXELS ||
                                       cd_future_is_ready(all->ring[all->ended % MAX_WRITES].future)))
        ok = end_write(all, ok, error);
    return ok;
}

/* The queue's own options become the session's. Those of an orbit serve all its views. */
static bool choose_view(void *user, uint32_t view, cd_error *error) {
    queue *all = user;
    session *s = &all->task->session;
    options *own = &all->own;
    if (s->options == own && has_orbit(own))
        return true;
    if (!get_view_options(&all->task->job, view, own, error))
        return false;
    s->options = own;
    s->render.width = own->render.width;
    s->render.height = own->render.height;
    s->render.camera = own->render.camera;
    s->render.outputs = own->render.outputs;
    return choose_camera(s, error);
}

static void report_metering(void *user) {
    report_task(((queue *)user)->task, true);
}

static bool report_paths(void *user, double done) {
    (void)done;
    report_task(user, true);
    return true;
}

static void make_folders(const options *o) {
    for (int output = 0; output < CD_OUTPUT_COUNT; output++)
        if (o->aovs[output])
            cd_system_make_folders(o->aovs[output]);
    for (int file = 0; file < LABEL_FILE_COUNT; file++)
        if (o->label_files[file])
            cd_system_make_folders(o->label_files[file]);
    if (o->stats)
        cd_system_make_folders(o->stats);
}

static void take_turn(task *t) {
    worker *w = t->worker;
    mtx_lock(&w->queue);
    w->waiting[t->slot] = t;
    mtx_unlock(&w->queue);
    report_task(t, false);
    mtx_lock(&w->drawing);
    report_task(t, true);
    mtx_lock(&w->queue);
    w->waiting[t->slot] = NULL;
    mtx_unlock(&w->queue);
}

/* The world goes to a waiting job of the same models, if there is one, which then need not upload them again. */
static void end_turn(task *t) {
    worker *w = t->worker;
    cd_world *world = t->session.world;
    t->session.world = NULL;
    mtx_lock(&w->queue);
    for (int slot = 0; world && slot < BATCH_SLOTS; slot++) {
        task *heir = w->waiting[slot];
        if (heir && !heir->inherited &&
            json_equal(json_object_get(heir->job.json, "model"), json_object_get(t->job.json, "model"))) {
            heir->inherited = world;
            world = NULL;
        }
    }
    mtx_unlock(&w->queue);
    cd_world_destroy(world);
    cd_world_destroy(t->inherited);
    mtx_unlock(&w->drawing);
}

/* Returns the seconds since `*mark`, and moves that to now. */
static double take_lap(double *mark) {
    double before = *mark;
    *mark = cd_system_get_seconds();
    return *mark - before;
}

bool draw_views(task *t, cd_error *error) {
    session *s = &t->session;
    const options *o = &t->job.options;
    make_folders(o);
    queue all = {t};
    if (!check_outputs(s, t->job.view_count, error) || !begin_video(o, &all.video, error))
        return false;
    t->objects = o->stats || o->aovs[CD_OUTPUT_ID] || o->aovs[CD_OUTPUT_INSTANCE] ? objects_to_json(s->world) : NULL;
    s->render.progress = report_paths;
    s->render.user = t;
    if (!o->stats)
        s->render.settings.graph.timing = CD_OFF;

    view_series series = {s, t->job.view_count, choose_view, report_metering, begin_write, &all};
    double mark = cd_system_get_seconds();
    take_turn(t);
    t->times.wait = take_lap(&mark);
    label_writer labels;
    bool ok = begin_labels(&labels, s, error) && meter_series(&series, error), draws = wants_pictures(o);
    t->has_opened_dataset = labels.dataset != NULL;
    t->times.meter = take_lap(&mark);
    ok = ok && (!draws || draw_series(&series, error)) &&
         label_series(&series, &labels, draws ? NULL : t->cameras, error);
    s->options = o;
    end_turn(t);
    t->times.draw = take_lap(&mark);
    while (all.ended < all.begun)
        ok = end_write(&all, ok, error);
    take_lap(&mark);
    ok = end_labels(&labels, ok, error) && (!all.video || cd_video_finish(all.video, error));
    t->times.write += take_lap(&mark);
    cd_video_destroy(all.video);
    return ok;
}
