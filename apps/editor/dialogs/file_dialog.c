/* Choosing a file to read or to write. The name may also be a folder, a path or a built-in scene. */
#include "../editor.h"

#define ROW_HEIGHT 23.0f

static const struct {
    const char *title, *verb, *suffix;
} purposes[] = {
    [FOR_OPENING] = {"Open a scene or a model", "Open"},
    [FOR_IMPORTING] = {"Import a model, a scene or an environment", "Import"},
    [FOR_FIELD] = {"Choose a file", "Choose"},
    [FOR_SAVING] = {"Save the scene", "Save", SCENE_SUFFIX},
    [FOR_PROJECT] = {"Choose the project's folder", "Choose"},
    [FOR_PREFAB] = {"Save the selection as a prefab", "Save", SCENE_SUFFIX},
    [FOR_SCREENSHOT] = {"Save a screenshot", "Save", ".png"},
};

static bool is_wanted(const request *r, const char *name) {
    item_kind kind = get_file_kind(name);
    switch (r->purpose) {
    case FOR_OPENING:
        return kind == ITEM_SCENE || kind == ITEM_MODEL;
    case FOR_IMPORTING:
        return kind == ITEM_SCENE || kind == ITEM_MODEL || can_fill(kind, CD_TYPE_ENVIRONMENT);
    case FOR_FIELD:
        return can_fill(kind, r->type);
    case FOR_SCREENSHOT:
        return kind == ITEM_TEXTURE;
    default:
        return kind == ITEM_SCENE && r->purpose != FOR_PROJECT;
    }
}

/* Hidden files, and those of other kinds, are left out. */
static bool enter_folder(dialog *d, const char *path) {
    cd_listing *folder = cd_listing_read(path, NULL);
    if (!folder)
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < folder->count; i++)
        if (folder->entries[i].name[0] != '.' &&
            (d->shows_all || folder->entries[i].is_folder || is_wanted(&d->request, folder->entries[i].name)))
            folder->entries[kept++] = folder->entries[i];
    folder->count = kept;
    cd_listing_destroy(d->folder);
    d->folder = folder;
    d->replaces = false;
    d->takes_focus = true;
    return true;
}

/* A prefab is named after its object, and goes to the folder that the browser shows. */
void ask_for_file(editor *e, request wanted) {
    dialog *d = &e->dialog;
    const char *suffix = purposes[wanted.purpose].suffix, *name = e->edited->name, *folder = d->last_folder;
    name = get_built_in_name(name) ? get_built_in_name(name) : name;
    if (wanted.purpose == FOR_PREFAB) {
        name = cd_object_get_name(e->document->world, e->document->selected);
        folder = e->browser.folder;
    }
    snprintf(d->name, sizeof d->name, "%.*s%s", suffix ? measure_stem(name) : 0, name, suffix ? suffix : "");
    d->request = wanted;
    d->shows_all = false;
    if (enter_folder(d, folder) || enter_folder(d, e->browser.project) || enter_folder(d, "/"))
        d->kind = DIALOG_FILE;
}

static void join(const dialog *d, const char *name, char path[PATH_SIZE]) {
    bool whole = name[0] == '/' || get_built_in_name(name);
    snprintf(path, PATH_SIZE, "%.2000s%s%.2000s", whole ? "" : d->folder->path, whole || !d->folder->path[1] ? "" : "/",
             name);
}

static void accept(editor *e) {
    dialog *d = &e->dialog;
    purpose why = d->request.purpose;
    char *path = d->request.path;
    join(d, d->name, path);
    d->takes_focus = true;
    if (why == FOR_PROJECT && (!d->name[0] || enter_folder(d, path))) {
        browser_set_project(e, d->folder->path);
        d->kind = DIALOG_NONE;
        return;
    }
    if (why == FOR_PROJECT || !d->name[0] || enter_folder(d, path)) {
        d->name[0] = 0;
        return;
    }
    if (why == FOR_SCREENSHOT ? !strchr(get_file_name(path), '.') : why >= FOR_SAVING && !cd_is_scene_file(path))
        snprintf(path + strlen(path), PATH_SIZE - strlen(path), "%s", purposes[why].suffix);
    if (why >= FOR_SAVING && !d->replaces && cd_system_has_file(path)) {
        d->replaces = true;
        return;
    }
    d->kind = DIALOG_NONE;
    if (why != FOR_PREFAB)
        snprintf(d->last_folder, sizeof d->last_folder, "%s", d->folder->path);
    browser_refresh(e);
    if (why == FOR_SAVING)
        save(e, path);
    else if (why == FOR_PREFAB)
        edit_make_prefab(e->document, path);
    else if (why == FOR_SCREENSHOT)
        memcpy(e->scene.screenshot, path, PATH_SIZE);
    else
        load(e, &d->request);
}

/* Gives the entry that is double-clicked, or NULL. */
static const cd_listing_entry *draw_entries(dialog *d) {
    const cd_listing_entry *chosen = NULL;
    size_t first, end;
    ui_rect top = ui_take_rows(d->folder->count, ROW_HEIGHT, &first, &end);
    for (size_t i = first; i < end; i++) {
        const cd_listing_entry *entry = &d->folder->entries[i];
        ui_rect row = {top.x, top.y + (float)i * ROW_HEIGHT, top.width, ROW_HEIGHT};
        char size[32];
        ui_push_id(i);
        ui_touch touch = ui_area("entry", row, false);
        ui_pop_id();
        if (touch.pressed && !entry->is_folder) {
            snprintf(d->name, sizeof d->name, "%s", entry->name);
            d->replaces = false;
        }
        chosen = touch.double_clicked ? entry : chosen;
        ui_fill_rect(row, strcmp(d->name, entry->name) == 0 ? UI_CHOSEN : touch.hovered ? UI_RAISED : 0, 4);
        draw_icon(get_kind_icon(entry->is_folder ? ITEM_FOLDER : get_file_kind(entry->name)), left_part(row, 28),
                  entry->is_folder ? UI_ACCENT : UI_DIM);
        ui_draw_text(cut_right(cut_left(row, 30), 90), entry->name, UI_TEXT, 0);
        format_bytes(size, sizeof size, entry->size);
        ui_draw_text(cut_right(row, 8), entry->is_folder ? "" : size, UI_DIM, UI_SMALL | UI_RIGHT);
    }
    return chosen;
}

void draw_file_dialog(editor *e) {
    dialog *d = &e->dialog;
    char path[PATH_SIZE];
    ui_draw_text(ui_take_space(0, 20), purposes[d->request.purpose].title, UI_TEXT, UI_BOLD);
    join(d, "..", path);
    if (icon_button(ICON_UP, false, "Go to the parent folder"))
        enter_folder(d, path);
    ui_same_line(6);
    ui_draw_text(ui_take_space(-84, UI_ROW), d->replaces ? "That file exists. Replace it?" : d->folder->path,
                 d->replaces ? UI_WARNING : UI_LABEL, 0);
    ui_same_line(6);
    if (button("All files", 78, d->shows_all ? BUTTON_ON : BUTTON_OFF, "Also list files of other kinds")) {
        d->shows_all = !d->shows_all;
        enter_folder(d, d->folder->path);
    }
    ui_rect list = ui_get_space();
    list.height -= UI_ROW + 10;
    ui_fill_rect(list, UI_PANEL, 4);
    ui_push_name(d->folder->path);
    ui_begin_scrolling("entries", -(UI_ROW + 10), 4);
    const cd_listing_entry *chosen = draw_entries(d);
    ui_end_scrolling();
    ui_pop_id();
    if (chosen && chosen->is_folder) {
        join(d, chosen->name, path);
        enter_folder(d, path);
        chosen = NULL;
    }
    ui_typing typing = ui_text_field("name", -184, d->name, sizeof d->name, "A file's name, or a path", d->takes_focus);
    d->takes_focus = false;
    d->replaces &= !typing.changed;
    ui_same_line(8);
    if (button("Cancel", 84, BUTTON_PLAIN, NULL))
        cancel_leaving(e);
    ui_same_line(8);
    if (main_button(d->replaces ? "Replace" : purposes[d->request.purpose].verb, 84) || chosen)
        accept(e);
}
