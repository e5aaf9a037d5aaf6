/* The project's files and the scene's assets: finding them, their thumbnails, the Assets panel, and dragging them. */
#ifndef EDITOR_ASSETS_H
#define EDITOR_ASSETS_H

#include "../../../ui/controls/fields.h"
#include "../document/document.h"
#include "../window/screen.h"

#include <stdatomic.h>

typedef struct editor editor;
typedef ARRAY(uint64_t) handle_list;
typedef ARRAY(uint32_t) index_list;

/* items.c */

typedef enum item_kind {
    ITEM_NONE, /* also a file of a kind that Candela does not read */
    ITEM_FOLDER,
    ITEM_SCENE,
    ITEM_MODEL,
    ITEM_MESH,
    ITEM_MATERIAL,
    ITEM_TEXTURE,
    ITEM_ENVIRONMENT,
    ITEM_FONT,
    ITEM_OBJECT,
} item_kind;

/* A file or a folder; or with no path, an asset or an object of the scene. */
typedef struct item {
    item_kind kind;
    char *path; /* absolute */
    uint64_t handle;
    uint64_t size, changed; /* as in cd_path_info */
} item;

/* By its name alone. */
item_kind get_file_kind(const char *path);
item_kind get_asset_kind(cd_type type);
/* The type that an item is loaded as. A scene has none, and gives that of a model. */
cd_type get_asset_type(item_kind kind);
/* Whether a file of that kind can be loaded for a field of that type. */
bool can_fill(item_kind kind, cd_type type);
icon get_kind_icon(item_kind kind);
const char *get_item_name(const editor *e, const item *which, char text[UI_NAME_SIZE]);

/* used.c */

/* As name_handle, but a deleted object is none. */
const char *get_handle_name(const document *doc, cd_type type, uint64_t handle, char text[UI_NAME_SIZE]);
/* Lists up to `most` of a type that the scene holds or uses, whose names contain `search`. */
void gather_handles(const document *doc, cd_type type, const char *search, size_t most, handle_list *found);

/* catalogue.c: a list of files, which another thread makes. */

typedef ARRAY(item) item_list;

typedef struct catalogue {
    item_list items;
    char folder[PATH_SIZE];
    uint64_t revision; /* rises with each new list */
    bool is_stale, is_cut;
    cd_error failure;
    struct scan *scan; /* that is running, or NULL */
} catalogue;

/* Has a new list made, unless it has that of this folder. A deep one has the files of all folders below, and no folder.
 */
void catalogue_ask(editor *e, catalogue *c, const char *folder, bool deep);
void catalogue_update(editor *e, catalogue *c);
void catalogue_end(catalogue *c);

/* stage.c */

#define THUMBNAIL_SIZE 128

/* Fills an empty world with what shows an asset, and says how to draw that. With no asset, it shows what is there. */
bool stage_asset(cd_world *world, item_kind kind, cd_asset asset, cd_render_desc *desc, cd_error *error);

/* thumbnails.c */

typedef struct thumbnail {
    uint64_t key;
    uint64_t seen; /* the frame in which it was last shown */
    item item;     /* it owns the path */
    bool is_made;
    surface picture;
    char *failure; /* or NULL */
} thumbnail;

typedef struct thumbnails {
    ARRAY(thumbnail) all;
    uint64_t frame;
    cd_engine *engine; /* draws files, so that reading them touches nothing of the scene; NULL until the first */
    struct shoot *job;
    cd_world *stage; /* draws the scene's own assets, on its engine; NULL until the first */
    cd_viewport *viewport;
    uint64_t staged; /* the key of the one on the stage */
} thumbnails;

/* Draws its icon until the picture is made. Gives why the file cannot be read, or NULL. */
const char *draw_thumbnail(editor *e, const item *which, ui_rect rect);
/* Call it once a frame, after the panels. */
void thumbnails_update(editor *e);
/* The turn of the scene's assets among the views. */
bool thumbnails_submit(editor *e);
void thumbnails_receive(editor *e, cd_picture *picture, const cd_error *failure);
/* For a document that is being left. */
void thumbnails_forget_assets(editor *e);
void thumbnails_end(editor *e);

/* drag.c */

typedef struct drag {
    item_kind kind; /* ITEM_NONE while nothing is dragged */
    char path[PATH_SIZE];
    uint64_t handle;
    char target[UI_NAME_SIZE]; /* what it would go onto, or empty */
    bool is_cancelled;         /* until the button comes up */
    bool is_new; /* a flick begins and ends in one frame, and is kept for the next so that every panel sees it */
} drag;

/* Starts dragging an item, if the touch is a drag. */
void offer_drag(editor *e, ui_touch touch, const item *which);
bool is_dragged_over(const editor *e, ui_rect rect);
/* For a place that would take it, which `target` may name. Gives whether it is dropped now. */
bool accept_drag(editor *e, const char *target);
/* Selects the object that is dragged, unless it is among the selected. */
void select_dragged(editor *e);
/* Adds what is dragged to the scene. A material or a texture goes to that part of `place->parent`. */
void drop_in_scene(editor *e, const placement *place, uint32_t part);
/* The same for any item. */
void use_item(editor *e, const item *which, const placement *place, uint32_t part);
void assign_surface(document *doc, cd_object object, uint32_t part, cd_type type, cd_asset asset);
/* Draws it at the pointer, and ends it once it is dropped. Call it after the panels. */
void draw_drag(editor *e);

/* browser.c */

typedef struct browser {
    char project[PATH_SIZE], folder[PATH_SIZE]; /* both absolute */
    catalogue listed, all;                      /* of that folder, and of the whole project */
    bool shows_scene;                           /* its materials, meshes and textures, in place of files */
    char search[128];
    item_list shown; /* their paths are a catalogue's */
    uint64_t shown_key;
    uint64_t chosen; /* the key of the item that was clicked */
    uint64_t folder_stamp;
    double looked_at;
} browser;

void draw_browser(editor *e);
void browser_set_project(editor *e, const char *folder);
/* Makes a scene's folder the project's, unless it lies within that. */
void browser_follow(editor *e, const char *scene);
/* For when files may have changed. */
void browser_refresh(editor *e);
void browser_update(editor *e);
void browser_end(editor *e);
/* Every file of the project, as far as is known. */
const catalogue *get_project_files(editor *e);
/* A path within the project, from its folder on. */
const char *get_project_path(const editor *e, const char *path);

#endif
