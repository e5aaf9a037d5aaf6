/* Play, Pause, Step and Stop. The played world moves on by the clock, once for each picture. */
#include "../editor.h"

#include <math.h>

#define LONGEST_STEP 0.25 /* seconds; after a stall, it goes on where it was */
#define SHORTEST_STEP (1.0 / 240)

bool is_playing(const editor *e) {
    return e->document != e->edited;
}

/* The Hierarchy keeps what is open by the objects' numbers, which differ in the copy. */
static void show_document(editor *e, document *doc) {
    offer_asset(e, 0, 0);
    hierarchy_switch(e, doc);
    e->document = doc;
    e->drag.kind = ITEM_NONE;
    e->gizmo.held = 0;
    document_settle(doc);
}

static bool is_loading(const editor *e) {
    return e->loading.job || e->loading.queue.count > 0;
}

/* A file that is being read would join the copy, and end with it. So `asker` waits, or takes back one that does. */
static bool start_playing(editor *e, void (*asker)(editor *)) {
    play *p = &e->play;
    cd_error error;
    p->waiting = is_loading(e) && !p->waiting ? asker : NULL;
    if (is_loading(e))
        return false;
    recovery_flush(e);
    if (!check(e, document_play(e->edited, &error), &error))
        return false;
    show_document(e, e->edited->played);
    p->paused = p->steps = false;
    p->advanced_at = 0;
    p->coming.count = 0;
    p->input =
        (cd_input){.width = get_measured_view(e)->width, .height = get_measured_view(e)->height, .scale = e->scale};
    memset(p->held, 0, sizeof p->held);
    cd_world_set_input(e->document->world, &p->input);
    if (check(e, document_wake(e->document, e->plugins.loaded, &error), &error))
        return true;
    stop_playing(e);
    return false;
}

void stop_playing(editor *e) {
    if (!is_playing(e))
        return;
    loading_drop(e, true);
    show_document(e, e->edited);
    document_stop(e->edited);
    e->play.has_keyboard = e->play.takes_keyboard = false;
    if (e->play.covers_scene && dock_is_open(&e->dock, PANEL_SCENE))
        dock_show(&e->dock, PANEL_SCENE);
    e->play.covers_scene = false;
}

void toggle_playing(editor *e) {
    if (is_playing(e)) {
        stop_playing(e);
    } else if (start_playing(e, toggle_playing)) {
        bool showed_scene = dock_is_shown(&e->dock, PANEL_SCENE);
        dock_show(&e->dock, PANEL_GAME);
        e->play.covers_scene = showed_scene && !dock_is_shown(&e->dock, PANEL_SCENE);
        e->play.takes_keyboard = true;
    }
}

void toggle_pausing(editor *e) {
    if (!is_playing(e)) {
        start_playing(e, toggle_pausing);
        return;
    }
    e->play.paused = !e->play.paused;
    e->play.advanced_at = 0;
    e->play.takes_keyboard = !e->play.paused && dock_is_shown(&e->dock, PANEL_GAME) && e->play.covers_scene;
}

void step_playing(editor *e) {
    if (is_playing(e) || start_playing(e, step_playing))
        e->play.paused = e->play.steps = true;
}

/* A dialog that has come up meanwhile takes it back. */
void playing_update(editor *e) {
    play *p = &e->play;
    p->waiting = e->dialog.kind == DIALOG_NONE ? p->waiting : NULL;
    if (p->waiting && !is_loading(e)) {
        p->waiting(e);
        wake_within(e, 0);
    }
}

/* Without the memory, the event is lost. */
static void give(play *p, cd_event event) {
    if (event.kind == CD_EVENT_PRESS || event.kind == CD_EVENT_RELEASE)
        p->held[event.key] = event.kind == CD_EVENT_PRESS;
    if (event.kind == CD_EVENT_MOVE && p->coming.count > 0 &&
        p->coming.items[p->coming.count - 1].kind == CD_EVENT_MOVE)
        p->coming.count--;
    (void)PUSH(&p->coming, event);
}

void forward_input(editor *e, cd_rect rect, bool has_pointer, bool has_keyboard) {
    play *p = &e->play;
    p->has_keyboard = has_keyboard && is_playing(e);
    for (uint32_t i = 0; is_playing(e) && i < e->input->event_count; i++) {
        cd_event event = e->input->events[i];
        bool is_key = event.kind == CD_EVENT_PRESS || event.kind == CD_EVENT_RELEASE;
        bool is_pointer =
            event.kind == CD_EVENT_MOVE || event.kind == CD_EVENT_WHEEL || (is_key && event.key <= CD_KEY_MOUSE_MIDDLE);
        if (event.kind == CD_EVENT_MOVE) {
            event.x -= rect.x * e->scale;
            event.y -= rect.y * e->scale;
        }
        if (event.kind == CD_EVENT_RELEASE ? p->held[event.key]
            : is_pointer                   ? has_pointer
                                           : has_keyboard && (is_key || event.kind == CD_EVENT_TEXT))
            give(p, event);
    }
    for (int key = 0; is_playing(e) && key < CD_KEY_COUNT; key++)
        if (p->held[key] && (!e->input->down[key] || (key > CD_KEY_MOUSE_MIDDLE && !has_keyboard)))
            give(p, (cd_event){CD_EVENT_RELEASE, key});
}

/* A gamepad is polled more often than the game is updated, so its presses are found again from its state. */
static void take_gamepads(editor *e) {
    static const cd_gamepad idle;
    for (int i = 0; i < CD_GAMEPAD_COUNT; i++) {
        cd_gamepad before = e->play.input.gamepads[i], *pad = &e->play.input.gamepads[i];
        *pad = e->play.has_keyboard ? e->input->gamepads[i] : idle;
        for (int button = 0; button < CD_BUTTON_COUNT; button++) {
            pad->pressed[button] = pad->down[button] && !before.down[button];
            pad->released[button] = !pad->down[button] && before.down[button];
        }
    }
}

static void take_input(editor *e) {
    play *p = &e->play;
    event_list spare = p->taken;
    p->taken = p->coming;
    p->coming = spare;
    p->coming.count = 0;
    cd_input_advance(&p->input, p->taken.items, (uint32_t)p->taken.count);
    take_gamepads(e);
    const viewport *shown = e->views.game.is_shown ? &e->views.game : &e->views.scene;
    p->input.width = shown->width;
    p->input.height = shown->height;
    p->input.scale = e->scale;
}

void advance_world(editor *e) {
    play *p = &e->play;
    cd_error error;
    double now = cd_system_get_seconds(), seconds = p->advanced_at > 0 ? fmin(now - p->advanced_at, LONGEST_STEP) : 0;
    if (!is_playing(e) || (p->paused && !p->steps))
        return;
    wake_within(e, SHORTEST_STEP);
    if (p->advanced_at > 0 && seconds < SHORTEST_STEP)
        return;
    cd_world *world = e->document->world;
    take_input(e);
    p->paused |=
        !check(e, cd_world_update(world, p->steps ? cd_world_get_clock(world).fixed_step : seconds, &error), &error);
    p->steps = false;
    p->advanced_at = now;
    p->frame++;
    document_touch(e->document);
    document_settle(e->document);
}
