/* Playing the world: it moves on by the clock, once for each picture. */
#include "../editor.h"

#include <math.h>

#define LONGEST_STEP 0.25 /* seconds; after a stall, it goes on where it was */

void toggle_playing(editor *e) {
    const document *doc = e->document;
    e->playing = !e->playing;
    e->played_at = cd_system_get_seconds();
    for (size_t i = 0; i < doc->animators.count; i++) {
        cd_animator *animator = cd_component_get_data(doc->world, doc->animators.items[i]);
        if (animator && e->playing && animator->animation == CD_NO_ANIMATION &&
            !has_clips(doc->world, doc->animators.items[i]))
            cd_animator_play(doc->world, doc->animators.items[i], 0, 0, NULL);
        else if (animator) /* an animator left playing would undo the user's moves */
            animator->playing = e->playing;
    }
}

void advance_world(editor *e) {
    cd_error error;
    double now = cd_system_get_seconds();
    if (!e->playing)
        return;
    cd_world *world = e->document->world;
    double scale = cd_world_get_clock(world).scale; /* a game that was saved in its pause menu must play too */
    cd_world_set_time_scale(world, 1, NULL);
    e->playing = check(e, cd_world_update(world, fmin(now - e->played_at, LONGEST_STEP), &error), &error);
    cd_world_set_time_scale(world, scale, NULL);
    e->played_at = now;
    viewport_invalidate(e);
}

void draw_play_button(editor *e) {
    if (icon_button(e->playing ? ICON_PAUSE : ICON_PLAY, e->playing, "Play or pause (Space)"))
        toggle_playing(e);
}
