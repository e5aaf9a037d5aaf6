/* The scene as its default camera sees it, with its overlay. While it plays, this panel passes the input on. */
#include "../editor.h"

void draw_game(editor *e) {
    const viewport *v = &e->views.game;
    ui_rect rect = ui_get_space();
    ui_touch touch = ui_area("picture", rect, true);
    viewport_show(e, &e->views.game, rect);
    if (e->play.takes_keyboard)
        ui_focus_region();
    e->play.takes_keyboard = false;
    bool is_free = e->dialog.kind == DIALOG_NONE && !ui_has_popup();
    ui_point pointer = {(float)e->input->x / e->scale, (float)e->input->y / e->scale}; /* ImGui's may lag behind */
    bool has_pointer = is_free && (touch.held || (is_inside(rect, pointer) && !ui_is_busy()));
    forward_input(e, (cd_rect){rect.x, rect.y, rect.width, rect.height}, has_pointer,
                  is_free && ui_is_region_focused());
    if (v->picture)
        ui_draw_image(rect, e->screen.game.image);
    else
        ui_draw_text(rect, "Preparing the first picture" DOTS, UI_DIM, UI_CENTER);
    if (v->failed)
        draw_note(rect, v->failure.message, UI_ERROR);
    else if (!is_playing(e) && !cd_world_get_default_camera(e->document->world).id)
        draw_note(rect, "The scene has no camera, so all of it is framed. The Create menu adds one", UI_LABEL);
    if (e->play.has_keyboard)
        ui_draw_rect((ui_rect){rect.x + 0.5f, rect.y + 0.5f, rect.width - 1, rect.height - 1}, UI_FADE(UI_ACCENT, 0xA0),
                     0, 1);
}
