/* The timeline of a model's animations. */
#include "../editor.h"

#include <math.h>

/* The selection's animator, or else the scene's first. */
static cd_component find_animator(const document *doc) {
    cd_query query = {&cd_animator_type, .search = CD_SEARCH_PARENTS};
    cd_component own = cd_component_find(doc->world, doc->selected, &query);
    return own.id || doc->animators.count == 0 ? own : doc->animators.items[0];
}

static bool draw_tools(editor *e, cd_animator *animator) {
    cd_assets *assets = e->document->assets;
    bool changed = false;
    ui_same_line(2);
    if (icon_button(ICON_REWIND, false, "Rewind to the start of the animation")) {
        animator->time = 0;
        changed = true;
    }
    ui_same_line(10);
    if (choose_from_model(assets, animator->model, false, 200, &animator->animation)) {
        animator->time = 0;
        changed = true;
    }
    ui_same_line(10);
    bool toggled = button("Loop", 0, animator->loop ? BUTTON_ON : BUTTON_OFF, "Repeat the animation when it ends");
    animator->loop ^= toggled;
    ui_same_line(10);
    return ui_number("speed", 70, &animator->speed, &(ui_range){.speed = 0.01, .unit = "\xC3\x97"}) || changed ||
           toggled;
}

static bool draw_ruler(cd_animator *animator, double duration) {
    ui_rect area = ui_take_space(0, fmaxf(fminf(ui_get_space().height, 70), 30)),
            track = cut_right(cut_left(area, 10), 10);
    ui_touch touch = ui_area("ruler", area, false);
    ui_fill_rect(area, UI_BACKDROP, 4);
    if (!(duration > 0) || track.width < 1)
        return false;
    double least = duration * 70 / track.width, step = pow(10, ceil(log10(least)));
    step /= step / 5 >= least ? 5 : step / 2 >= least ? 2 : 1;
    for (int i = 0; i * step / 5 <= duration; i++) {
        float x = roundf(track.x + track.width * (float)(i * step / 5 / duration));
        ui_fill_rect((ui_rect){x, track.y + (i % 5 ? 22.0f : 4.0f), 1, track.height - (i % 5 ? 26.0f : 8.0f)},
                     i % 5 ? UI_RAISED : UI_HOVER, 0);
        if (i % 5 == 0)
            draw_formatted((ui_rect){x + 5, track.y + 2, area.x + area.width - x - 5, 18}, UI_DIM, UI_SMALL, "%g s",
                           i * step / 5);
    }
    bool scrubs = touch.pressed || (touch.held && ui_get_pointer().moved.x != 0);
    if (scrubs)
        animator->time = duration * fmin(fmax((ui_get_pointer().at.x - track.x) / track.width, 0), 1);
    float x = roundf(track.x + track.width * (float)fmin(fmax(animator->time / duration, 0), 1));
    ui_fill_rect((ui_rect){x - 1, track.y, 2, track.height}, UI_ACCENT, 0);
    ui_fill_polygon((ui_point[]){{x - 6, track.y}, {x + 6, track.y}, {x, track.y + 8}}, 3, UI_ACCENT);
    return scrubs;
}

void draw_timeline(editor *e) {
    ui_begin_scrolling("timeline", 0, 6);
    bool moves = is_playing(e) && !e->play.paused;
    if (icon_button(moves ? ICON_PAUSE : ICON_PLAY, moves, "Play or pause the scene (Space)"))
        toggle_pausing(e);
    document *doc = e->document;
    cd_component component = find_animator(doc);
    const cd_animator *own = cd_component_get_data(doc->world, component);
    if (own) {
        cd_animator animator = *own;
        bool changed = draw_tools(e, &animator), rests = animator.animation == CD_NO_ANIMATION;
        double duration =
            cd_model_get_animation(doc->assets, animator.model, rests ? 0 : (uint32_t)animator.animation).duration;
        ui_same_line(10);
        draw_formatted(ui_take_space(0, UI_ROW), UI_LABEL, UI_RIGHT, "%.2f of %.2f s", animator.time, duration);
        bool scrubbed = draw_ruler(&animator, duration);
        animator.animation = scrubbed && rests ? 0 : animator.animation;
        if (changed || scrubbed)
            edit_component(doc, component, &cd_animator_type, &animator);
    } else {
        ui_same_line(10);
        draw_formatted(ui_take_space(0, UI_ROW), UI_LABEL, 0, "%.2f s", cd_world_get_time(doc->world));
        draw_hint("No model of this scene has an animation");
    }
    ui_end_scrolling();
}
