/* The Assets panel. Only the tiles in sight are drawn. */
#include "../editor.h"

#include <math.h>

#define TILE_WIDTH 100.0f
#define TILE_HEIGHT 108.0f
#define PICTURE_SIDE 80.0f
#define LOOK_SECONDS 1.0 /* between looks at the folder, for files that have come or gone */
#define MOST_ASSETS 1000 /* of a type, that are shown of the scene */

static bool lies_within(const char *path, const char *folder) {
    size_t length = folder[1] ? strlen(folder) : 0;
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]);
}

const char *get_project_path(const editor *e, const char *path) {
    const char *rest = lies_within(path, e->browser.project) ? path + strlen(e->browser.project) : path;
    return rest + (rest != path && rest[0] == '/');
}

void browser_set_project(editor *e, const char *folder) {
    browser *b = &e->browser;
    char *resolved = cd_system_resolve_path(folder);
    snprintf(b->project, sizeof b->project, "%s", resolved ? resolved : "/");
    memcpy(b->folder, b->project, sizeof b->folder);
    e->dialog.last_folder[0] = 0;
    free(resolved);
}

void browser_follow(editor *e, const char *scene) {
    char *resolved = scene[0] ? cd_system_resolve_path(scene) : NULL;
    if (resolved && !lies_within(resolved, e->browser.project)) {
        resolved[get_file_name(resolved) - resolved] = 0;
        browser_set_project(e, resolved);
    }
    free(resolved);
}

void browser_refresh(editor *e) {
    e->browser.listed.is_stale = e->browser.all.is_stale = true;
}

void browser_update(editor *e) {
    catalogue_update(e, &e->browser.listed);
    catalogue_update(e, &e->browser.all);
}

void browser_end(editor *e) {
    catalogue_end(&e->browser.listed);
    catalogue_end(&e->browser.all);
    free(e->browser.shown.items);
}

const catalogue *get_project_files(editor *e) {
    catalogue_ask(e, &e->browser.all, e->browser.project, true);
    return &e->browser.all;
}

static const catalogue *get_folder(editor *e) {
    browser *b = &e->browser;
    double now = cd_system_get_seconds();
    if (now - b->looked_at >= LOOK_SECONDS) {
        uint64_t stamp = cd_system_examine_file(b->folder).changed;
        if (stamp != b->folder_stamp)
            browser_refresh(e);
        b->folder_stamp = stamp;
        b->looked_at = now;
    }
    wake_within(e, b->looked_at + LOOK_SECONDS - now);
    catalogue_ask(e, &b->listed, b->folder, false);
    return &b->listed;
}

static void list_scene_assets(editor *e) {
    static const cd_type types[] = {CD_TYPE_MATERIAL, CD_TYPE_TEXTURE, CD_TYPE_MESH};
    handle_list found = {0};
    for (size_t type = 0; type < COUNT_OF(types); type++) {
        gather_handles(e->document, types[type], e->browser.search, MOST_ASSETS, &found);
        for (size_t i = 0; i < found.count; i++)
            (void)PUSH(&e->browser.shown, (item){get_asset_kind(types[type]), .handle = found.items[i]});
    }
    free(found.items);
}

/* A search covers the whole project. Gives the list that the files come from, or NULL. */
static const catalogue *list_shown(editor *e) {
    browser *b = &e->browser;
    const catalogue *files = b->shows_scene ? NULL : b->search[0] ? get_project_files(e) : get_folder(e);
    uint64_t key = digest_text(files ? files->revision : e->edited->revision, b->search);
    if (key == b->shown_key)
        return files;
    b->shown_key = key;
    b->shown.count = 0;
    if (!files)
        list_scene_assets(e);
    for (size_t i = 0; files && i < files->items.count; i++)
        if (contains(get_project_path(e, files->items.items[i].path), b->search))
            (void)PUSH(&b->shown, files->items.items[i]);
    return files;
}

static void draw_tools(editor *e) {
    browser *b = &e->browser;
    ui_rect bar = begin_toolbar();
    b->shows_scene &=
        !button("Project", 0, b->shows_scene ? BUTTON_OFF : BUTTON_ON, "The files in the project's folder");
    ui_same_line(2);
    b->shows_scene |= button("Scene", 0, b->shows_scene ? BUTTON_ON : BUTTON_OFF,
                             "The materials, textures and meshes that this scene uses");
    ui_same_line(10);
    const char *within = get_project_path(e, b->folder);
    if (!b->shows_scene && within[0]) {
        if (icon_button(ICON_UP, false, "Go to the parent folder"))
            b->folder[get_file_name(b->folder) - b->folder - (strrchr(b->folder, '/') > b->folder)] = 0;
        within = get_project_path(e, b->folder);
        ui_same_line(4);
    }
    ui_rect place = ui_take_space(-(fminf(180, bar.width / 4) + UI_ROW + 11), UI_ROW);
    if (!b->shows_scene)
        draw_formatted(place, UI_LABEL, 0, "%s%s%s", get_file_name(b->project), within[0] ? "/" : "", within);
    ui_same_line(4);
    ui_text_field("search", -(UI_ROW + 7), b->search, sizeof b->search, "Search", false);
    ui_same_line(4);
    if (icon_button(ICON_FOLDER, false, "Choose the project's folder"))
        ask_for_file(e, (request){FOR_PROJECT});
    end_toolbar(bar);
}

/* A material or a texture goes to the selected object. */
static void open_item(editor *e, const item *which) {
    bool covers = which->kind == ITEM_MATERIAL || which->kind == ITEM_TEXTURE;
    placement place = {covers ? e->document->selected : CD_NO_OBJECT, true, camera_get_target(&e->camera), {0, 1, 0}};
    if (which->kind == ITEM_FOLDER)
        snprintf(e->browser.folder, sizeof e->browser.folder, "%s", which->path);
    else if (which->kind == ITEM_SCENE)
        load_path(e, FOR_OPENING, which->path);
    else if (which->kind != ITEM_FONT && (!covers || place.parent.id))
        use_item(e, which, &place, ALL_PARTS);
}

static void draw_tile(editor *e, const item *which, ui_rect tile) {
    browser *b = &e->browser;
    char text[UI_NAME_SIZE];
    const char *name = get_item_name(e, which, text);
    uint64_t key = digest_text(which->handle, which->path ? which->path : "");
    ui_rect picture = {tile.x + (tile.width - PICTURE_SIDE) / 2, tile.y + 4, PICTURE_SIDE, PICTURE_SIDE};
    ui_rect badge = {picture.x + 2, picture.y + PICTURE_SIDE - 22, 20, 20},
            label = {tile.x + 2, picture.y + PICTURE_SIDE + 2, tile.width - 4, 18};
    ui_push_id(key);
    ui_touch touch = ui_area("tile", tile, false);
    ui_pop_id();
    b->chosen = touch.pressed ? key : b->chosen;
    ui_fill_rect(tile, b->chosen == key ? UI_CHOSEN : touch.hovered ? UI_RAISED : 0, 4);
    const char *failure = draw_thumbnail(e, which, picture);
    if (which->kind == ITEM_SCENE && !failure)
        draw_icon(ICON_PREFAB, badge, UI_BLUE);
    draw_formatted(label, failure ? UI_ERROR : UI_TEXT, UI_SMALL | UI_CENTER, "%.*s",
                   which->kind == ITEM_SCENE ? measure_stem(name) : (int)strlen(name), name);
    if (touch.rested)
        ui_tooltip(failure ? failure : which->path ? get_project_path(e, which->path) : name);
    offer_drag(e, touch, which);
    if (touch.double_clicked)
        open_item(e, which);
}

static const char *explain_emptiness(const editor *e, const catalogue *files) {
    if (files && (files->scan || files->failure.code != CD_OK))
        return files->scan ? "Reading the folder" DOTS : files->failure.message;
    if (e->browser.search[0])
        return files && files->is_cut ? "Nothing is found, but the project is too large to search whole"
                                      : "Nothing is found";
    return files ? "This folder has no models, scenes, textures or fonts" : "This scene uses no assets yet";
}

void draw_browser(editor *e) {
    browser *b = &e->browser;
    draw_tools(e);
    const catalogue *files = list_shown(e);
    ui_rect body = ui_get_space();
    ui_push_id(digest_text(digest_text(b->shows_scene, b->folder), b->search));
    ui_begin_scrolling("tiles", 0, 6);
    size_t columns = (size_t)fmaxf(ui_get_space().width / TILE_WIDTH, 1), first, end;
    if (b->shown.count == 0)
        draw_hint(explain_emptiness(e, files));
    ui_rect top = ui_take_rows((b->shown.count + columns - 1) / columns, TILE_HEIGHT, &first, &end);
    for (size_t row = first; row < end; row++)
        for (size_t column = 0; column < columns && row * columns + column < b->shown.count; column++)
            draw_tile(e, &b->shown.items[row * columns + column],
                      (ui_rect){top.x + (float)column * TILE_WIDTH, top.y + (float)row * TILE_HEIGHT, TILE_WIDTH - 2,
                                TILE_HEIGHT - 2});
    if (e->drag.kind == ITEM_OBJECT && !is_playing(e) && is_dragged_over(e, body) &&
        accept_drag(e, "the project, as a prefab")) {
        select_dragged(e);
        ask_for_prefab(e);
    }
    ui_end_scrolling();
    ui_pop_id();
}
