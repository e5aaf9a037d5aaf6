/* Decides whose picture is drawn next, and takes it from the graphics thread. */
#include "../editor.h"

#define TURNS (VIEW_COUNT + 1) /* the last is the thumbnails' */

static viewport *get_view(editor *e, int index) {
    return (viewport *[]){&e->views.scene, &e->views.game, &e->views.preview}[index];
}

const viewport *get_measured_view(const editor *e) {
    return e->views.game.is_shown && !e->views.scene.is_shown ? &e->views.game : &e->views.scene;
}

void views_hide(editor *e) {
    for (int i = 0; i < VIEW_COUNT; i++)
        get_view(e, i)->is_shown = false;
}

static bool receive(void *user, const cd_picture *picture, cd_error *error) {
    flight *f = user;
    f->arrived_at = cd_system_get_seconds();
    bool ok = (f->arrived = cd_picture_copy(picture, error)) != NULL;
    f->has_arrived = true;
    cd_window_wake(f->window);
    return ok;
}

bool views_launch(editor *e, cd_world *world, cd_viewport *with, cd_viewport_desc *desc, cd_error *error) {
    flight *f = &e->views.flight;
    desc->receive = receive;
    desc->user = f;
    f->window = e->window;
    f->submitted_at = cd_system_get_seconds();
    f->world = cd_viewport_set(with, desc, error) && cd_viewport_submit(with, error) ? world : NULL;
    return f->world != NULL;
}

/* Gives the picture, or NULL where the frame has failed. */
static cd_picture *land(flight *f, cd_error *error) {
    bool drawn = cd_render_wait(f->world, error);
    cd_picture *picture = drawn ? f->arrived : NULL;
    if (!drawn)
        cd_picture_destroy(f->arrived);
    f->arrived = NULL;
    f->world = NULL;
    f->has_arrived = false;
    return picture;
}

bool views_receive(editor *e, cd_error *error) {
    flight *f = &e->views.flight;
    if (!f->world || (!f->has_arrived && cd_engine_is_drawing(e->edited->engine)))
        return true;
    cd_error failure = {0};
    cd_picture *picture = land(f, &failure);
    if (picture)
        e->views.raster = cd_engine_choose_raster(e->edited->engine, NULL);
    e->views.last = f->view;
    e->outdated = true;
    if (f->view)
        return viewport_receive(e, f->view, picture, &failure, error);
    thumbnails_receive(e, picture, &failure);
    return true;
}

void views_forget(editor *e) {
    if (e->views.flight.world)
        cd_picture_destroy(land(&e->views.flight, NULL));
    e->views.held = false;
    e->scene.attachment[0] = 0;
    for (int i = 0; i < VIEW_COUNT; i++)
        viewport_forget(e, get_view(e, i));
}

static bool submit_next(editor *e, bool refines) {
    for (int i = 0; i < TURNS; i++) {
        int turn = e->views.turn = (e->views.turn + 1) % TURNS;
        e->views.flight.view = turn < VIEW_COUNT ? get_view(e, turn) : NULL;
        if (turn < VIEW_COUNT ? viewport_submit(e, get_view(e, turn), refines) : thumbnails_submit(e))
            return true;
    }
    return false;
}

/* A played world moves on once each panel has drawn it. */
void views_submit(editor *e) {
    views *all = &e->views;
    if (!all->flight.world && !all->held) {
        bool is_seen = true;
        for (int i = 0; i < VIEW_COUNT; i++)
            is_seen &= !get_view(e, i)->is_shown || get_view(e, i)->played_frame == e->play.frame;
        document_sweep(e->edited);
        effects_update(e);
        if (is_seen)
            advance_world(e);
        if (!submit_next(e, false))
            submit_next(e, true);
    }
    if (all->flight.world)
        wake_within(e, 0.25); /* a frame that fails wakes nobody */
}
