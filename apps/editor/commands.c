/* One table gives the menus and the shortcuts. */
#include "editor.h"

#include <math.h>

typedef enum action {
    NEW,
    OPEN,
    IMPORT,
    SAVE,
    SAVE_AS,
    SCREENSHOT,
    QUIT,
    UNDO,
    REDO,
    SELECT_ALL,
    PASTE,
    CUT, /* from here to DELETE, they need a selection */
    COPY,
    RENAME,
    DUPLICATE,
    GROUP,
    MAKE_PREFAB,
    DROP,
    HIDE,
    DELETE,
    FRAME,
    FOLLOW,
    ORTHOGRAPHIC,
    GRID,
    MOVE,
    ROTATE,
    SCALE,
    SELECT,
    LOCAL,
    SNAP,
    PLAY,
    PAUSE,
    STEP,
    KEYS,
    ACTION_COUNT,
} action;

static const struct {
    const char *title, *keys;
    int key;
    unsigned modifiers;
    bool ends_group;
} actions[ACTION_COUNT] = {
    [NEW] = {"New", "Ctrl+N", 'N', UI_CONTROL},
    [OPEN] = {"Open" DOTS, "Ctrl+O", 'O', UI_CONTROL},
    [IMPORT] = {"Import" DOTS, "Ctrl+I", 'I', UI_CONTROL, true},
    [SAVE] = {"Save", "Ctrl+S", 'S', UI_CONTROL},
    [SAVE_AS] = {"Save as" DOTS, "Ctrl+Shift+S", 'S', UI_CONTROL | UI_SHIFT},
    [SCREENSHOT] = {"Screenshot" DOTS, "F12", CD_KEY_F1 + 11, 0, true},
    [QUIT] = {"Quit", "Ctrl+Q", 'Q', UI_CONTROL},
    [UNDO] = {"Undo", "Ctrl+Z", 'Z', UI_CONTROL},
    [REDO] = {"Redo", "Ctrl+Y", 'Y', UI_CONTROL, true},
    [SELECT_ALL] = {"Select all", "Ctrl+A", 'A', UI_CONTROL},
    [PASTE] = {"Paste", "Ctrl+V", 'V', UI_CONTROL},
    [CUT] = {"Cut", "Ctrl+X", 'X', UI_CONTROL},
    [COPY] = {"Copy", "Ctrl+C", 'C', UI_CONTROL, true},
    [RENAME] = {"Rename", "F2", CD_KEY_F1 + 1},
    [DUPLICATE] = {"Duplicate", "Ctrl+D", 'D', UI_CONTROL},
    [GROUP] = {"Group", "Ctrl+G", 'G', UI_CONTROL},
    [MAKE_PREFAB] = {"Make a prefab" DOTS, "Ctrl+Shift+G", 'G', UI_CONTROL | UI_SHIFT},
    [DROP] = {"Drop to the surface below", "End", CD_KEY_END},
    [HIDE] = {"Hide or show", "H", 'H'},
    [DELETE] = {"Delete", "Del", CD_KEY_DELETE},
    [FRAME] = {"Frame the selection", "F", 'F'},
    [FOLLOW] = {"Through the scene's camera", "0", '0'},
    [ORTHOGRAPHIC] = {"Orthographic", "5", '5'},
    [GRID] = {"Grid", "G", 'G', 0, true},
    [MOVE] = {"Move", "1", '1'},
    [ROTATE] = {"Rotate", "2", '2'},
    [SCALE] = {"Scale", "3", '3'},
    [SELECT] = {"Select by a box", "4", '4'},
    [LOCAL] = {"Local axes", "X", 'X'},
    [SNAP] = {"Snap to surfaces", "V", 'V', 0, true},
    [PLAY] = {"Play or stop", "Ctrl+P", 'P', UI_CONTROL},
    [PAUSE] = {"Play or pause", "Space", CD_KEY_SPACE},
    [STEP] = {"Step", "F10", CD_KEY_F1 + 9},
    [KEYS] = {"Mouse and keys", "F1", CD_KEY_F1},
};

static bool is_possible(const editor *e, action which) {
    if (which == UNDO || which == REDO)
        return history_peek(e->document, which == REDO) != NULL;
    if (which == PASTE)
        return e->document->clipboard.id || e->edited->clipboard.id || e->has_clipboard_file;
    if (which == MAKE_PREFAB && is_playing(e))
        return false;
    return which == FOLLOW ? e->document->cameras.count > 0 : which < CUT || which > DELETE || e->document->selected.id;
}

static bool is_on(const editor *e, action which) {
    const bool states[ACTION_COUNT] = {[FOLLOW] = e->camera.follows,
                                       [ORTHOGRAPHIC] = camera_get_lens(&e->camera)->projection,
                                       [GRID] = e->grid,
                                       [MOVE] = e->gizmo.tool == TOOL_MOVE,
                                       [ROTATE] = e->gizmo.tool == TOOL_ROTATE,
                                       [SCALE] = e->gizmo.tool == TOOL_SCALE,
                                       [LOCAL] = e->gizmo.local,
                                       [SELECT] = e->gizmo.tool == TOOL_SELECT,
                                       [SNAP] = e->gizmo.snaps,
                                       [PLAY] = is_playing(e),
                                       [PAUSE] = is_playing(e) && e->play.paused};
    return states[which];
}

static void select_all(editor *e) {
    document *doc = e->document;
    select_only(doc, CD_NO_OBJECT);
    for (cd_object top = cd_object_get_first_child(doc->world, CD_NO_OBJECT); top.id;
         top = cd_object_get_next_sibling(doc->world, top))
        select_also(doc, top);
}

void ask_for_prefab(editor *e) {
    ask_for_file(e, (request){FOR_PREFAB});
}

static void run(editor *e, action which) {
    static const purpose purposes[] = {
        [OPEN] = FOR_OPENING, [IMPORT] = FOR_IMPORTING, [SAVE_AS] = FOR_SAVING, [SCREENSHOT] = FOR_SCREENSHOT};
    static void (*const simple[ACTION_COUNT])(editor *) = {[RENAME] = start_renaming,
                                                           [SELECT_ALL] = select_all,
                                                           [PASTE] = paste,
                                                           [MAKE_PREFAB] = ask_for_prefab,
                                                           [PAUSE] = toggle_pausing,
                                                           [STEP] = step_playing,
                                                           [FRAME] = camera_frame,
                                                           [FOLLOW] = camera_toggle_following,
                                                           [ORTHOGRAPHIC] = camera_toggle_projection,
                                                           [PLAY] = toggle_playing,
                                                           [QUIT] = quit};
    static bool (*const edits[ACTION_COUNT])(document *) = {
        [DUPLICATE] = edit_duplicate, [GROUP] = edit_group, [DROP] = edit_drop, [DELETE] = edit_delete};
    cd_error error;
    switch (which) {
    case NEW:
        load_path(e, FOR_OPENING, "");
        break;
    case OPEN:
    case IMPORT:
    case SAVE_AS:
    case SCREENSHOT:
        ask_for_file(e, (request){purposes[which]});
        break;
    case SAVE:
        save(e, NULL);
        break;
    case UNDO:
    case REDO:
        check(e, history_move(e->document, which == REDO, &error), &error);
        break;
    case HIDE:
        edit_visibility(e->document, e->document->selected);
        break;
    case CUT:
    case COPY:
        if (check(e, copy_selection(e->document, &error), &error) && which == CUT)
            edit_delete(e->document);
        break;
    case SNAP:
        e->gizmo.snaps = !e->gizmo.snaps;
        break;
    case GRID:
        e->grid = !e->grid;
        break;
    case MOVE:
    case ROTATE:
    case SCALE:
    case SELECT:
        e->gizmo.tool = which - MOVE;
        break;
    case LOCAL:
        e->gizmo.local = !e->gizmo.local;
        break;
    case KEYS:
        e->dialog.kind = DIALOG_KEYS;
        break;
    default:
        if (edits[which])
            edits[which](e->document);
        else
            simple[which](e);
    }
    document_settle(e->document);
}

/* A game that has the keyboard leaves the editor only these. */
static bool works_in_game(action which) {
    return which == SAVE || which == QUIT || which == PLAY || which == STEP;
}

void take_shortcuts(editor *e) {
    if ((ui_is_busy() && !e->play.has_keyboard) || ui_has_popup() || e->dialog.kind != DIALOG_NONE)
        return;
    for (action each = 0; each < ACTION_COUNT; each++) {
        bool pressed = (ui_is_pressed(actions[each].key, actions[each].modifiers) ||
                        (each == REDO && ui_is_pressed('Z', UI_CONTROL | UI_SHIFT))) &&
                       (!e->play.has_keyboard || works_in_game(each));
        pressed |= each == PAUSE && ui_is_pressed('P', UI_CONTROL | UI_SHIFT);
        if (pressed && is_possible(e, each))
            run(e, each);
    }
}

static void draw_recent(editor *e) {
    if (json_array_size(e->recent) == 0) {
        ui_menu_item("Open recent", NULL, false, false);
    } else if (ui_begin_menu("Open recent")) {
        for (size_t i = 0; i < json_array_size(e->recent); i++) {
            const char *path = json_string_value(json_array_get(e->recent, i)), *name = get_file_name(path);
            ui_rect row;
            if (ui_blank_option(i, 380, 19, false, &row))
                load_path(e, FOR_OPENING, path);
            ui_draw_text(row, name, UI_TEXT, 0);
            draw_formatted(cut_left(row, ui_measure_text(name, 0) + 14), UI_DIM, UI_SMALL | UI_RIGHT, "%.*s",
                           (int)(name - path), path);
        }
        ui_end_menu();
    }
}

static void draw_items(editor *e, action first, action last) {
    for (action each = first; each <= last; each++) {
        char title[80];
        const char *step = each == UNDO || each == REDO ? history_peek(e->document, each == REDO) : NULL;
        snprintf(title, sizeof title, "%s%s%s", actions[each].title, step ? ": " : "", step ? step : "");
        if (ui_menu_item(title, actions[each].keys, is_on(e, each), is_possible(e, each)))
            run(e, each);
        if (each == OPEN)
            draw_recent(e);
        if (actions[each].ends_group)
            ui_separator();
    }
}

void draw_object_menu(editor *e) {
    draw_items(e, PASTE, DELETE);
}

void draw_create_menu(editor *e, cd_object parent) {
    viewpoint view = {camera_get_pose(&e->camera), *camera_get_lens(&e->camera), camera_get_target(&e->camera)};
    for (preset each = 0; each < PRESET_COUNT; each++) {
        if (each == PRESET_CUBE || each == PRESET_POINT_LIGHT || each == PRESET_CAMERA || each == PRESET_PARTICLES)
            ui_separator();
        if (ui_menu_item(get_preset_name(each), NULL, false, true))
            edit_create(e->document, each, parent, &view);
    }
}

static void draw_window_menu(editor *e) {
    for (int each = 0; each < PANEL_COUNT; each++) {
        bool open = dock_is_open(&e->dock, each);
        if (!ui_menu_item(e->dock.panels[each].title, NULL, open, true))
            continue;
        if (open)
            dock_close(&e->dock, each);
        else
            dock_show(&e->dock, each);
    }
    ui_separator();
    if (ui_menu_item("Reset the layout", NULL, false, true))
        reset_layout(e);
}

static void draw_menu(editor *e, const char *title, action first, action last) {
    if (!ui_begin_menu(title))
        return;
    draw_items(e, first, last);
    ui_end_menu();
}

/* In the middle of the bar, or right of the menus in a narrow window. Gives the room that is left. */
static ui_rect draw_play_controls(editor *e, ui_rect room) {
    const float width = 34;
    ui_rect button = {fmaxf(room.x, floorf((room.x + room.width - 3 * width) / 2)), 3, width - 2, room.height - 6};
    if (icon_button_at("play", button, is_playing(e) ? ICON_STOP : ICON_PLAY, is_playing(e),
                       is_playing(e) ? "Stop, and restore the scene (Ctrl+P)" : "Play (Ctrl+P)"))
        run(e, PLAY);
    button.x += width;
    if (icon_button_at("pause", button, ICON_PAUSE, is_on(e, PAUSE), "Pause or resume (Ctrl+Shift+P)"))
        run(e, is_playing(e) ? PAUSE : STEP);
    button.x += width;
    if (icon_button_at("step", button, ICON_STEP, false, "Run one step, and pause (F10)"))
        run(e, STEP);
    return cut_left(room, button.x + width + 8 - room.x);
}

float draw_menus(editor *e) {
    float height = ui_begin_menu_bar();
    if (height == 0)
        return 0;
    draw_menu(e, "File", NEW, QUIT);
    draw_menu(e, "Edit", UNDO, DELETE);
    if (ui_begin_menu("Create")) {
        draw_create_menu(e, CD_NO_OBJECT);
        ui_end_menu();
    }
    draw_menu(e, "View", FRAME, STEP);
    if (ui_begin_menu("Window")) {
        draw_window_menu(e);
        ui_end_menu();
    }
    draw_menu(e, "Help", KEYS, KEYS);
    ui_rect space = ui_get_space();
    ui_rect room = draw_play_controls(e, (ui_rect){space.x, 0, space.width - 4, height});
    const char *note = is_playing(e)     ? "Stop takes back all changes"
                       : e->play.waiting ? "Play waits for the files being read"
                                         : "";
    ui_draw_text(room, note, UI_ACCENT, UI_SMALL);
    draw_formatted(cut_left(room, ui_measure_text(note, UI_SMALL) + 8), UI_DIM, UI_RIGHT, "%s%s", e->edited->name,
                   history_is_unsaved(e->edited) ? ", edited" : "");
    ui_end_menu_bar();
    return height;
}
