/* An emitter's particles follow from its time alone, so they play without an update, and the scene stays as it is. */
#include "../editor.h"

#include <math.h>

#define PLAYING_SECONDS 10 /* after the last input, so that an idle editor rests */
#define LONGEST_STEP 0.25
#define SHORTEST_STEP (1.0 / 60)
#define PAUSE_SECONDS 0.5 /* before an effect that ends begins again */

static cd_particles *get_if_selected(const document *doc, cd_component emitter) {
    cd_object above = find_selected_above(doc, cd_component_get_object(doc->world, emitter));
    return above.id ? cd_component_get_data(doc->world, emitter) : NULL;
}

void effects_update(editor *e) {
    scene_panel *scene = &e->scene;
    const document *doc = e->document;
    double now = cd_system_get_seconds();
    bool plays = false;
    for (size_t i = 0; !plays && !is_playing(e) && i < doc->emitters.count; i++)
        plays = get_if_selected(doc, doc->emitters.items[i]) != NULL;
    if (!plays || scene->effects_selection != doc->selection.revision) {
        e->views.scene.stale |= scene->effects_time > 0;
        scene->effects_time = 0;
        scene->effects_at = now;
        scene->effects_selection = doc->selection.revision;
    }
    if (!plays || !e->views.scene.is_shown || now - e->touched_at > PLAYING_SECONDS)
        return;
    wake_within(e, SHORTEST_STEP);
    if (now - scene->effects_at < SHORTEST_STEP)
        return;
    scene->effects_time += fmin(now - scene->effects_at, LONGEST_STEP);
    scene->effects_at = now;
    viewport_invalidate(&e->views.scene);
}

static double repeat(const cd_particles *p, double time) {
    bool ends = p->duration > 0 || (p->rate == 0 && p->burst_interval == 0);
    return ends ? fmod(time, (double)p->duration + p->lifetime + PAUSE_SECONDS) : time;
}

bool draw_with_effects(editor *e, bool (*draw)(editor *e, void *user), void *user) {
    const document *doc = e->document;
    double *times = e->scene.effects_time > 0 ? calloc(doc->emitters.count + 1, sizeof *times) : NULL;
    for (size_t i = 0; times && i < doc->emitters.count; i++) {
        cd_particles *p = get_if_selected(doc, doc->emitters.items[i]);
        if (p) {
            times[i] = p->time;
            p->time += repeat(p, e->scene.effects_time);
        }
    }
    bool drawn = draw(e, user);
    for (size_t i = 0; times && i < doc->emitters.count; i++) {
        cd_particles *p = get_if_selected(doc, doc->emitters.items[i]);
        if (p)
            p->time = times[i];
    }
    free(times);
    return drawn;
}
