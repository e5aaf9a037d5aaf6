/* `candela-editor`, which `candela view` becomes. It is a program of its own because ImGui's library needs those of
 * X11 and OpenGL, which the other commands must run without. */
#include "editor.h"

#include <math.h>

#define STATUS_HEIGHT 24.0f
#define SETTLING_FRAMES 3 /* ImGui takes a few to show all that follows from an input */
#define BACKGROUND_JOBS 4 /* two lists of files, a thumbnail, and the copy for recovery */
#define CATCHING_UP_SECONDS 0.05
#define HOVER_SECONDS 0.8 /* after an input, in which a tooltip may still appear */

void wake_within(editor *e, double seconds) {
    e->wait = fmin(e->wait, seconds);
}

static void update_title(editor *e) {
    char title[sizeof e->title];
    snprintf(title, sizeof title, "%s%s%s - Candela", e->edited->name, history_is_unsaved(e->edited) ? "*" : "",
             !is_playing(e)   ? ""
             : e->play.paused ? " (paused)"
                              : " (playing)");
    if (strcmp(title, e->title) != 0)
        cd_window_set_title(e->window, memcpy(e->title, title, sizeof title));
}

static void take_events(editor *e) {
    for (uint32_t i = 0; i < e->input->event_count; i++) {
        const cd_event *event = &e->input->events[i];
        e->outdated |= event->kind == CD_EVENT_EXPOSE;
        if (event->kind == CD_EVENT_DROP)
            load_path(e, cd_is_scene_file(event->path) ? FOR_OPENING : FOR_IMPORTING, event->path);
        if (event->kind == CD_EVENT_FOCUS) { /* a shader or an asset may have been edited meanwhile */
            viewport_invalidate(&e->views.scene);
            viewport_invalidate(&e->views.game);
            browser_refresh(e);
        }
    }
    e->touched_at = e->input->event_count > 0 ? cd_system_get_seconds() : e->touched_at;
    if (e->input->closing)
        quit(e);
}

static void draw_panels(editor *e) {
    float width = (float)e->input->width / e->scale, height = (float)e->input->height / e->scale;
    take_shortcuts(e);
    float top = draw_menus(e);
    views_hide(e);
    dock_draw(&e->dock, (ui_rect){0, top, width, fmaxf(height - top - STATUS_HEIGHT, 1)}, e);
    draw_status(e, (ui_rect){0, height - STATUS_HEIGHT, width, STATUS_HEIGHT});
    if (!e->views.game.is_shown)
        forward_input(e, (cd_rect){0}, false, false);
    draw_drag(e);
    draw_dialog(e);
    if (!ui_is_busy())
        history_seal(e->document);
    if (e->dock.changed)
        write_preferences(e);
}

static bool run_frame(editor *e, cd_error *error) {
    ui_drawing drawing;
    take_events(e);
    e->scale = (float)(e->options->scale > 0 ? e->options->scale : e->input->scale);
    if (!views_receive(e, error))
        return false;
    loading_update(e);
    plugins_update(e);
    document_settle(e->document);
    performance_log(e);
    ui_begin_frame(e->input, e->scale);
    if (e->input->width > 0)
        draw_panels(e);
    if (!ui_end_frame(&drawing, error) || !prepare_overlay(e, error))
        return false;
    playing_update(e);
    update_title(e);
    recovery_update(e);
    browser_update(e);
    thumbnails_update(e);
    if (e->input->width == 0)
        return true;
    document_settle(e->document);
    if (!e->done && !(e->loading.job && e->document->object_count == 0)) /* that is not worth opening a device for */
        views_submit(e);
    /* Where drawing is slow, queued input would fall further behind if each of its frames were shown. */
    e->outdated |= drawing.changed || e->screen.overlay_is_stale;
    if (!e->outdated || (ui_has_queued_input() && cd_system_get_seconds() - e->drawn_at < CATCHING_UP_SECONDS))
        return true;
    bool ok = screen_draw(&e->screen, &drawing, e->input, e->scale, e->vsync, error);
    e->outdated = false;
    e->drawn_at = cd_system_get_seconds();
    return ok;
}

/* With nothing to do, it sleeps until the next input. */
static bool run(editor *e, cd_error *error) {
    double touched_at = 0;
    for (int settling = 0; !e->done; settling -= settling > 0) {
        e->input = cd_window_poll(e->window, e->wait);
        e->wait = INFINITY;
        dialog_kind before = e->dialog.kind;
        uint64_t revision = e->document->revision;
        if (!run_frame(e, error))
            return false;
        if (e->input->event_count > 0 || ui_has_queued_input() || e->dialog.kind != before ||
            (e->document->revision != revision && !is_playing(e))) {
            settling = SETTLING_FRAMES;
            touched_at = cd_system_get_seconds();
        }
        if (settling > 0 || cd_system_get_seconds() - touched_at < HOVER_SECONDS)
            wake_within(e, settling > 0 ? 0 : 0.15);
    }
    return true;
}

/* All else that the window's device says, the scene's says too. */
static void write_faults(void *user, cd_log_level level, const char *message) {
    if (level >= CD_LOG_WARNING)
        output_write(user, level, message);
}

/* Panels need little of a device, so they take any that can show them, unless the CPU is asked for. */
static bool start(editor *e, cd_error *error) {
    const options *o = e->options;
    browser_set_project(e, ".");
    read_preferences(e);
    if (!(e->log.window = e->window =
              cd_window_create(&(cd_window_desc){NULL, o->render.width, o->render.height}, error)))
        return error->code == CD_ERROR_NO_DISPLAY &&
               fail(error, error->code, "%s. Without one, `candela render FILE -o picture.png` draws a picture",
                    error->message);
    e->ui = ui_create(e->window, screen_get_textures(&e->screen));
    e->fields.widgets = (ui_fields){edit_handle, e};
    ui_set_text_drawer(draw_with_system_fonts, e);
    ui_enter(e->ui);
    cd_gpu_desc desc = {o->device && strcmp(o->device, "cpu") == 0 ? "cpu" : "auto",
                        o->validate ? CD_ON : CD_DEFAULT,
                        {write_faults, &e->log},
                        .surface = cd_window_get_surface(e->window)};
    if (!screen_open(&e->screen, &desc, error) ||
        !(e->tools = cd_engine_create(&(cd_engine_desc){.workers = 1}, error)) ||
        !camera_create(&e->camera, e->tools, error) || !(e->jobs = cd_jobs_create(BACKGROUND_JOBS, error)) ||
        !(e->document = e->edited = open_document(e, error)))
        return false;
    plugins_start(e);
    recovery_offer(e);
    for (int i = 0; i < o->file_count; i++)
        load_path(e, i == 0 ? FOR_OPENING : FOR_IMPORTING, o->files[i]);
    return true;
}

static bool finish(editor *e, bool ok, cd_error *error) {
    if (e->document) {
        write_preferences(e);
        stop_playing(e);
        loading_end(e);
        views_forget(e);
        thumbnails_end(e);
        recovery_end(e, !ok); /* an editor that cannot go on cannot ask */
    }
    browser_end(e);
    close_document(e, e->opened);
    close_document(e, e->edited);
    plugins_end(e);
    cd_jobs_destroy(e->jobs);
    json_decref(e->recent);
    cd_engine_destroy(e->tools, NULL);
    if (e->ui) {
        ui_leave();
        ui_destroy(e->ui);
    }
    ok = screen_close(&e->screen, ok ? error : NULL) && ok;
    cd_window_destroy(e->window);
    performance_forget(&e->performance);
    cd_listing_destroy(e->dialog.folder);
    void *arrays[] = {e->hierarchy.rows.items, e->hierarchy.open.items,    e->fields.copy.items,
                      e->fields.widgets.list,  e->fields.candidates.items, e->fields.files.items,
                      e->fields.differences,   e->play.coming.items,       e->play.taken.items,
                      e->gizmo.starts.items};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    output_end(&e->log);
    return ok;
}

int main(int argc, char **argv) {
    static editor e;
    static options o;
    cd_error error = {0};
    bool ok = parse_options(&o, COMMAND_VIEW, argc - 1, argv + 1, &error) && check_options(&o, &error);
    e.options = &o;
    /* The debug view is the editor's own, and no part of a scene. */
    e.scene.view = cd_world_resolve_settings(NULL, &o.render.settings, false).view;
    o.render.settings.view = CD_VIEW_DEFAULT;
    o.render.settings.given &= ~CD_GIVEN(view);
    output_start(&e.log);
    ok = finish(&e, ok && start(&e, &error) && run(&e, &error), &error);
    if (!ok)
        print_diagnostic("", error.message);
    free(o.files);
    return ok && !e.faulty ? EXIT_SUCCESS : EXIT_FAILURE;
}
