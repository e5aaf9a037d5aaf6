/* The panel itself: its tools, the picture, and who gets the pointer. */
#include "../editor.h"

#include <math.h>

#define PREVIEW_SHARE 0.3f /* of the picture's width */

static void draw_tools(editor *e) {
    static const struct {
        icon look;
        const char *help;
    } tools[] = {{ICON_MOVE, "Move tool (1)"},
                 {ICON_ROTATE, "Rotate tool (2)"},
                 {ICON_SCALE, "Scale tool (3)"},
                 {ICON_SELECT, "Select by dragging a box (4)"}};
    ui_rect bar = begin_toolbar();
    for (tool each = TOOL_MOVE; each <= TOOL_SELECT; each++) {
        if (icon_button(tools[each].look, e->gizmo.tool == each, tools[each].help))
            e->gizmo.tool = each;
        ui_same_line(2);
    }
    e->gizmo.local ^=
        button(e->gizmo.local ? "Local" : "World", 52, BUTTON_OFF, "Switch the gizmo between world and local axes (X)");
    ui_same_line(2);
    e->gizmo.snaps ^=
        icon_button(ICON_MAGNET, e->gizmo.snaps, "Snap to surfaces while dragging the middle of the move gizmo (V)");
    ui_same_line(16);
    align_right(4 * (UI_ROW + 5) + 116);
    if (icon_button(ICON_FRAME, false, "Frame the selection (F)"))
        camera_frame(e);
    ui_same_line(2);
    if (icon_button(ICON_CAMERA, e->camera.follows, "Look through the scene's camera (0)"))
        camera_toggle_following(e);
    ui_same_line(2);
    e->markers ^= icon_button(ICON_LIGHT, e->markers, "Show icons for lights, cameras and emitters");
    ui_same_line(2);
    e->grid ^= icon_button(ICON_GRID, e->grid, "Show the ground grid (G)");
    ui_same_line(8);
    int view = (int)e->scene.view - CD_VIEW_FINAL;
    if (choose_word("view", 110, cd_fields_find(cd_render_settings_get_fields(), "view")->choices + CD_VIEW_FINAL,
                    &view)) {
        e->scene.view = CD_VIEW_FINAL + view;
        viewport_invalidate(&e->views.scene);
    }
    end_toolbar(bar);
}

void draw_note(ui_rect rect, const char *text, uint32_t color) {
    ui_rect note = {rect.x + 10, rect.y + 10, fminf(measure_button(text), rect.width - 110), UI_ROW + 2};
    ui_fill_rect(note, UI_FADE(UI_BACKDROP, 0xD8), 4);
    ui_draw_text(cut_left(note, 10), text, color, 0);
}

static void draw_state(editor *e, ui_rect rect) {
    const viewport *v = &e->views.scene;
    char text[128];
    snprintf(text, sizeof text, "Attachment: %s", e->scene.attachment);
    if (v->failed)
        draw_note(rect, v->failure.message, UI_ERROR);
    else if (e->scene.attachment[0])
        draw_note(rect, text, UI_ACCENT);
    else if (!v->picture)
        ui_draw_text(rect, "Preparing the first picture" DOTS, UI_DIM, UI_CENTER);
    else if (e->document->object_count == 0 && !e->loading.job)
        draw_note(rect, "Drag a model here from Assets, or add something from the Create menu", UI_LABEL);
    else if (e->camera.follows && e->camera.bends)
        draw_note(rect, "This view leaves out the camera's lens. The Game panel shows it", UI_LABEL);
}

/* It has the shape of the Game panel. The camera that the view looks through needs none, unless for its lens. */
static void draw_preview(editor *e, ui_rect rect) {
    views *all = &e->views;
    const document *doc = e->document;
    const cd_camera *lens = find_data(doc->world, doc->selected, &cd_camera_type);
    if (!lens ||
        (e->camera.follows && !e->camera.bends && cd_world_get_default_camera(doc->world).id == doc->selected.id))
        return;
    const viewport *shape = all->game.width > 0 ? &all->game : &all->scene;
    float width = floorf(rect.width * PREVIEW_SHARE),
          height = floorf(fminf(width * (float)shape->height / (float)shape->width, rect.height / 2));
    ui_rect picture = {rect.x + rect.width - width - 12, rect.y + rect.height - height - 12, width, height};
    ui_rect frame = {picture.x - 3, picture.y - 22, width + 6, height + 25};
    if (all->previewed.id != doc->selected.id) {
        viewport_forget(e, &all->preview);
        viewport_invalidate(&all->preview);
    }
    all->previewed = doc->selected;
    viewport_show(e, &all->preview, picture);
    ui_fill_rect(frame, UI_FADE(UI_BACKDROP, 0xE8), 4);
    ui_draw_text((ui_rect){picture.x + 4, frame.y, width - 8, 22}, cd_object_get_name(doc->world, doc->selected),
                 UI_LABEL, UI_SMALL);
    if (all->preview.picture)
        ui_draw_image(picture, e->screen.preview.image);
}

/* Gives whether it has taken the pointer. */
static bool use_box(editor *e, const projection *p, ui_rect rect, ui_touch touch) {
    scene_panel *scene = &e->scene;
    ui_pointer pointer = ui_get_pointer();
    if (touch.pressed) {
        scene->boxes =
            touch.button == CD_KEY_MOUSE_LEFT && !pointer.alt && (pointer.control || e->gizmo.tool == TOOL_SELECT);
        scene->box_corner = pointer.at;
    }
    if (!scene->boxes || !touch.dragged)
        return false;
    ui_point corner = scene->box_corner;
    ui_rect box = {fminf(corner.x, pointer.at.x), fminf(corner.y, pointer.at.y), fabsf(corner.x - pointer.at.x),
                   fabsf(corner.y - pointer.at.y)};
    ui_fill_rect(box, UI_FADE(UI_ACCENT, 0x28), 0);
    ui_draw_rect(box, UI_ACCENT, 0, 1);
    if (touch.released)
        pick_in_box(e, p, rect, box);
    return true;
}

void draw_scene(editor *e) {
    cd_error error;
    draw_tools(e);
    ui_rect rect = ui_get_space();
    viewport_show(e, &e->views.scene, rect);
    check(e, screen_fill(&e->screen, &e->screen.scene, e->views.scene.width, e->views.scene.height, NULL, &error),
          &error);
    ui_touch touch = ui_area("picture", rect, true);
    ui_push_clip(rect);
    bool taken = false;
    if (e->scene.pickable && e->screen.scene.image.id) {
        projection p = make_projection(e->scene.pickable, rect);
        ui_draw_image(rect, e->screen.scene.image);
        draw_selected_shapes(e, &p);
        cd_object marked = draw_markers(e, &p, rect);
        taken = use_gizmo(e, &p, touch) || use_box(e, &p, rect, touch);
        draw_compass(&p, rect);
        if (touch.clicked && touch.button == CD_KEY_MOUSE_LEFT) /* on a handle too, which may cover a small part */
            pick(e, &p, rect, marked, taken);
        take_scene_drop(e, &p, rect);
        draw_preview(e, rect);
    }
    if (!taken)
        camera_steer(e, touch, rect);
    draw_state(e, rect);
    ui_pop_clip();
}
