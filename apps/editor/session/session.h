/* What happens to a document in a running editor: it is loaded, played, kept safe, saved and left. */
#ifndef EDITOR_SESSION_H
#define EDITOR_SESSION_H

#include "../document/document.h"

typedef struct editor editor;

/* loading.c: files are read one at a time, on a thread of their own. */

typedef enum purpose {
    FOR_OPENING,
    FOR_IMPORTING, /* a picture becomes the environment, and all else joins the scene */
    FOR_PLACING,   /* the same, but a scene file becomes an instance of a prefab */
    FOR_RECOVERING,
    FOR_PASTING,
    FOR_ENVIRONMENT,
    FOR_FIELD,
    FOR_SURFACE, /* a material or a texture, for an object */
    FOR_PROJECT, /* this and those that follow are only the file dialog's */
    FOR_SAVING,
    FOR_PREFAB,
    FOR_SCREENSHOT,
} purpose;

typedef struct request {
    purpose purpose;
    char path[PATH_SIZE]; /* opening an empty path makes a new scene */
    cd_type type;         /* of the asset, for a field or a surface */
    uint32_t widget;      /* the id of that field's widget */
    placement place;      /* its parent is also the object that has the surface, */
    uint32_t part;        /* and this is the part */
} request;

typedef struct loading {
    ARRAY(request) queue;
    struct job *job; /* of the one that is being read, or NULL */
} loading;

void load(editor *e, const request *wanted);
void load_path(editor *e, purpose why, const char *path);
void loading_update(editor *e);
void loading_end(editor *e);
/* For a world that is being left: gives up the files that were meant for one of its objects, or with `all`, for it in
 * any way. */
void loading_drop(editor *e, bool all);
/* The path that is being read, or NULL. `share` is from 0 to 1, or negative where it is not known. */
const char *loading_get_progress(const editor *e, float *share);
/* Call it only while a file is being read. */
void loading_cancel(editor *e);
/* Starts to load a file as an asset of a type, which any but a material's may be. The caller gets a reference. */
cd_asset load_asset(cd_assets *assets, cd_type type, const char *path, cd_error *error);

/* files.c */

/* An empty document, on the device that the flags name. */
document *open_document(editor *e, cd_error *error);
void close_document(editor *e, document *doc);
/* Quits, or takes `e->opened`, once the user has said what becomes of unsaved work. */
void leave_document(editor *e);
void quit(editor *e);
/* Both close the dialog. The first leaves the document at once, and the second cancels leaving it. */
void confirm_leaving(editor *e);
void cancel_leaving(editor *e);
/* With no path it asks for one, unless the document has its own. */
void save(editor *e, const char *path);
/* Pastes the document's clipboard, or else the one that the scene before has left. */
void paste(editor *e);

/* playing.c */

typedef ARRAY(cd_event) event_list;

typedef struct play {
    bool paused, steps;
    void (*waiting)(editor *e); /* the command that starts it once all files are read, or NULL */
    double advanced_at;
    uint64_t frame;    /* counts the updates of all plays */
    bool has_keyboard; /* the Game panel does */
    bool takes_keyboard;
    bool covers_scene; /* Play has brought the Game panel in front of the Scene panel */
    cd_input input;
    event_list coming, taken; /* for the next update, and of the last */
    bool held[CD_KEY_COUNT];  /* the keys whose press the game has been given */
} play;

bool is_playing(const editor *e);
/* Plays in the Game panel, or stops. */
void toggle_playing(editor *e);
/* Pauses or resumes. If the scene is not playing, it begins, in whichever panel is shown. */
void toggle_pausing(editor *e);
/* Pauses, after one more fixed step. */
void step_playing(editor *e);
void stop_playing(editor *e);
/* Starts what has been waiting. Call it after the panels, which may still have to take a file's asset. */
void playing_update(editor *e);
/* Moves the played world on to now, unless it is paused. */
void advance_world(editor *e);
/* Passes this frame's input on to the game. `rect` is its picture, in points. */
void forward_input(editor *e, cd_rect rect, bool has_pointer, bool has_keyboard);

/* plugins.c */

typedef struct plugins {
    cd_plugin *loaded[MAX_PLUGINS]; /* by the place of its flag; NULL for one that has not loaded */
    uint64_t seen[MAX_PLUGINS],
        tried[MAX_PLUGINS]; /* when its file had last changed, at the last look and the last load */
    double looked_at;
} plugins;

void plugins_start(editor *e);
/* Loads those again that have been rebuilt. */
void plugins_update(editor *e);
void plugins_end(editor *e);

/* recovery.c: a copy of unsaved work, in the user's configuration folder. */

typedef struct recovery {
    char stem[PATH_SIZE]; /* of this editor's two files, or empty */
    FILE *claim;          /* the one that names the scene, locked while there is a copy; else NULL */
    uint64_t revision;    /* of the document, in the copy */
    double due_at;
    bool has_failed;
    struct copying *job;

    char found[PATH_SIZE]; /* the stem of the files of an editor that has ended, or empty */
    char found_path[PATH_SIZE], found_name[256];
} recovery;

/* Offers the latest work that an editor has left behind, if there is any. */
void recovery_offer(editor *e);
void recovery_accept(editor *e);
void recovery_discard(editor *e);
/* Makes a document that was loaded for recovering the unsaved one that it was. */
void recovery_adopt(editor *e, document *doc);
void recovery_update(editor *e);
/* Returns once the copy is up to date, for before code runs that may crash. */
void recovery_flush(editor *e);
/* For a document that is being left. Its copy is removed, unless `keeps`. */
void recovery_end(editor *e, bool keeps);

#endif
