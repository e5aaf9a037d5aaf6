/* One table gives the menus and the shortcuts. */
#include "editor.h"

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
    RENAME,
    DUPLICATE,
    HIDE,
    DELETE,
    FRAME,
    FOLLOW,
    ORTHOGRAPHIC,
    GRID,
    MOVE,
    ROTATE,
    SCALE,
    LOCAL,
    PLAY,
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
    [RENAME] = {"Rename", "F2", CD_KEY_F1 + 1},
    [DUPLICATE] = {"Duplicate", "Ctrl+D", 'D', UI_CONTROL},
    [HIDE] = {"Hide or show", "H", 'H'},
    [DELETE] = {"Delete", "Del", CD_KEY_DELETE},
    [FRAME] = {"Frame the selection", "F", 'F'},
    [FOLLOW] = {"Through the scene's camera", "0", '0'},
    [ORTHOGRAPHIC] = {"Orthographic", "5", '5'},
    [GRID] = {"Grid", "G", 'G', 0, true},
    [MOVE] = {"Move", "1", '1'},
    [ROTATE] = {"Rotate", "2", '2'},
    [SCALE] = {"Scale", "3", '3'},
    [LOCAL] = {"Local axes", "X", 'X', 0, true},
    [PLAY] = {"Play", "Space", CD_KEY_SPACE},
    [KEYS] = {"Mouse and keys", "F1", CD_KEY_F1},
};

static bool is_possible(const editor *e, action which) {
    if (which == UNDO || which == REDO)
        return history_peek(e->document, which == REDO) != NULL;
    return which == FOLLOW ? e->document->cameras.count > 0
                           : which < RENAME || which > DELETE || e->document->selected.id;
}

static bool is_on(const editor *e, action which) {
    const bool states[ACTION_COUNT] = {[FOLLOW] = e->camera.follows,
                                       [ORTHOGRAPHIC] = camera_get_lens(&e->camera)->projection,
                                       [GRID] = e->grid,
                                       [MOVE] = e->gizmo.tool == TOOL_MOVE,
                                       [ROTATE] = e->gizmo.tool == TOOL_ROTATE,
                                       [SCALE] = e->gizmo.tool == TOOL_SCALE,
                                       [LOCAL] = e->gizmo.local,
                                       [PLAY] = e->playing};
    return states[which];
}

static void run(editor *e, action which) {
    static const purpose purposes[] = {
        [OPEN] = FOR_OPENING, [IMPORT] = FOR_IMPORTING, [SAVE_AS] = FOR_SAVING, [SCREENSHOT] = FOR_SCREENSHOT};
    static void (*const simple[ACTION_COUNT])(editor *) = {[RENAME] = start_renaming,
                                                           [DUPLICATE] = duplicate_selected,
                                                           [DELETE] = delete_selected,
                                                           [FRAME] = camera_frame,
                                                           [FOLLOW] = camera_toggle_following,
                                                           [ORTHOGRAPHIC] = camera_toggle_projection,
                                                           [PLAY] = toggle_playing,
                                                           [QUIT] = quit};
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
        toggle_object(e, e->document->selected);
        break;
    case GRID:
        e->grid = !e->grid;
        break;
    case MOVE:
    case ROTATE:
    case SCALE:
        e->gizmo.tool = which - MOVE;
        break;
    case LOCAL:
        e->gizmo.local = !e->gizmo.local;
        break;
    case KEYS:
        e->dialog.kind = DIALOG_KEYS;
        break;
    default:
        simple[which](e);
    }
    document_settle(e->document);
}

void take_shortcuts(editor *e) {
    if (ui_is_busy() || ui_has_popup() || e->dialog.kind != DIALOG_NONE)
        return;
    for (action each = 0; each < ACTION_COUNT; each++) {
        bool pressed = ui_is_pressed(actions[each].key, actions[each].modifiers) ||
                       (each == REDO && ui_is_pressed('Z', UI_CONTROL | UI_SHIFT));
        if (pressed && is_possible(e, each))
            run(e, each);
    }
}

static void draw_items(editor *e, action first, action last) {
    for (action each = first; each <= last; each++) {
        char title[80];
        const char *step = each == UNDO || each == REDO ? history_peek(e->document, each == REDO) : NULL;
        snprintf(title, sizeof title, "%s%s%s", actions[each].title, step ? ": " : "", step ? step : "");
        if (ui_menu_item(title, actions[each].keys, is_on(e, each), is_possible(e, each)))
            run(e, each);
        if (actions[each].ends_group)
            ui_separator();
    }
}

void draw_object_menu(editor *e) {
    draw_items(e, RENAME, DELETE);
}

void draw_create_menu(editor *e, cd_object parent) {
    for (preset each = 0; each < PRESET_COUNT; each++) {
        if (each == PRESET_CUBE || each == PRESET_POINT_LIGHT || each == PRESET_CAMERA)
            ui_separator();
        if (ui_menu_item(get_preset_name(each), NULL, false, true))
            create_object(e, each, parent);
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
    draw_menu(e, "View", FRAME, PLAY);
    if (ui_begin_menu("Window")) {
        draw_window_menu(e);
        ui_end_menu();
    }
    draw_menu(e, "Help", KEYS, KEYS);
    ui_rect space = ui_get_space();
    draw_formatted((ui_rect){space.x, 0, space.width - 4, height}, UI_DIM, UI_RIGHT, "%s%s", e->document->name,
                   history_is_unsaved(e->document) ? ", edited" : "");
    ui_end_menu_bar();
    return height;
}
