/* What the parts of the editor share. All of it belongs to the main thread, but where a comment says otherwise. */
#ifndef EDITOR_EDITOR_H
#define EDITOR_EDITOR_H

#include "../../ui/controls/fields.h"
#include "../common/options.h"
#include "document/document.h"
#include "scene/scene.h"
#include "window/dock.h"
#include "window/screen.h"

#include <threads.h>

typedef enum panel {
    PANEL_SCENE,
    PANEL_HIERARCHY,
    PANEL_INSPECTOR,
    PANEL_SETTINGS,
    PANEL_OUTPUT,
    PANEL_PERFORMANCE,
    PANEL_GRAPH,
    PANEL_TIMELINE,
    PANEL_COUNT,
} panel;

/* log.c. CD_LOG_DEBUG is the level of the periodic frame statistics. */

typedef struct log_line {
    cd_log_level level;
    char clock[9];
    char *text;
} log_line;

typedef struct output {
    mtx_t mutex; /* guards the lines, which come from any thread */
    ARRAY(log_line) lines;
    cd_window *window;
    bool hidden[CD_LOG_ERROR + 1];
    char filter[128];
} output;

void output_start(output *log);
void output_end(output *log);
/* Forgets the oldest lines. The caller holds the mutex. */
void output_drop(output *log, size_t count);
/* A cd_logger's function, for an output. */
void output_write(void *user, cd_log_level level, const char *message);
void log_message(editor *e, cd_log_level level, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Logs the error unless `ok`, and gives `ok`. */
bool check(editor *e, bool ok, const cd_error *error);

/* panels/hierarchy.c */

typedef struct tree_row {
    cd_object object;
    uint32_t depth;
} tree_row;

typedef struct hierarchy {
    ARRAY(tree_row) rows;
    ARRAY(bool) open;  /* indexed by object id */
    uint64_t revision; /* the document's when the rows were made, or 0 */
    char search[128];
    cd_object renaming, revealed, dragged;
    bool starts_renaming;
} hierarchy;

void start_renaming(editor *e);

/* frame_stats.c */

#define PLOTTED_FRAMES 120
#define LONGEST_INTERVAL 3600

typedef struct performance {
    float times[PLOTTED_FRAMES]; /* in milliseconds; a ring */
    uint64_t frame_count, logged_count;
    double smooth_ms;
    double interval, logged_at; /* seconds between logged statistics, or 0 for none */
    cd_graph_report *graph;
    cd_memory_report *memory;
    uint64_t reported_count; /* the frame that both reports describe */
} performance;

void performance_add_frame(performance *p, double seconds);
void performance_log(editor *e);
/* Brings the two reports up to date, unless that would wait for the device. */
void performance_refresh(editor *e);
void performance_forget(performance *p);

/* document/loading.c: files are read one at a time, on a thread of their own. */

typedef enum purpose {
    FOR_OPENING,
    FOR_IMPORTING, /* a picture becomes the environment, and all else joins the scene */
    FOR_ENVIRONMENT,
    FOR_FIELD,
    FOR_SAVING, /* this and the next are only the file dialog's */
    FOR_SCREENSHOT,
} purpose;

typedef struct request {
    purpose purpose;
    char path[PATH_SIZE]; /* opening an empty path makes a new scene */
    cd_type type;         /* the type of the field that asked for the file */
    uint32_t widget;      /* the id of that field's widget */
} request;

typedef struct loading {
    ARRAY(request) queue;
    struct job *job; /* of the one that is being read, or NULL */
} loading;

void load(editor *e, const request *wanted);
void load_path(editor *e, purpose why, const char *path);
void loading_update(editor *e);
void loading_end(editor *e);
/* The path that is being read, or NULL. `share` is from 0 to 1, or negative where it is not known. */
const char *loading_get_progress(const editor *e, float *share);
/* Call it only while a file is being read. */
void loading_cancel(editor *e);

/* document/files.c */

/* An empty document, on the device that the flags name. */
document *open_document(editor *e, cd_error *error);
void close_document(editor *e, document *doc);
/* For when the editor cannot go on, and so cannot ask. */
void rescue_document(editor *e);
/* Quits, or takes `e->opened`, once the user has said what becomes of unsaved work. */
void leave_document(editor *e);
void quit(editor *e);
/* Both close the dialog. The first leaves the document at once, and the second cancels leaving it. */
void confirm_leaving(editor *e);
void cancel_leaving(editor *e);
/* With no path it asks for one, unless the document has its own. */
void save(editor *e, const char *path);

/* dialogs/ */

typedef enum dialog_kind {
    DIALOG_NONE,
    DIALOG_FILE,
    DIALOG_UNSAVED,
    DIALOG_FAILURE,
    DIALOG_KEYS,
} dialog_kind;

typedef struct dialog {
    dialog_kind kind;
    const char *title;
    cd_error failure;
    request request; /* of the file dialog, as is the rest */
    cd_listing *folder;
    char name[PATH_SIZE];
    bool replaces, takes_focus;
} dialog;

void show_failure(editor *e, const char *title, const cd_error *error);
void ask_for_file(editor *e, request wanted);
void draw_dialog(editor *e);
void draw_file_dialog(editor *e);

/* commands.c */

/* Gives the height of the bar. */
float draw_menus(editor *e);
void draw_object_menu(editor *e);
void draw_create_menu(editor *e, cd_object parent);
void take_shortcuts(editor *e);

/* document/edits.c: each is one step of the history. */

typedef enum preset {
    PRESET_EMPTY,
    PRESET_CUBE,
    PRESET_SPHERE,
    PRESET_PLANE,
    PRESET_POINT_LIGHT,
    PRESET_SPOT_LIGHT,
    PRESET_SUN,
    PRESET_CAMERA,
    PRESET_COUNT,
} preset;

const char *get_preset_name(preset which);
/* Of a preset that is a shape. The caller gets a reference. */
cd_mesh make_shape(cd_assets *assets, preset which, cd_error *error);
void create_object(editor *e, preset which, cd_object parent);
void duplicate_selected(editor *e);
/* Quick only once the file's assets are loaded. */
bool import_file(editor *e, const char *path, cd_error *error);
void delete_selected(editor *e);
void rename_object(editor *e, cd_object object, const char *name);
void toggle_object(editor *e, cd_object object);
void set_object_layers(editor *e, cd_object object, uint32_t layers);
void set_main_camera(editor *e, cd_object object, bool is_main);
/* With `only_moved`, only the position is set, so that the object keeps any shear. */
void transform_object(editor *e, const char *label, cd_object object, const cd_transform *transform, bool only_moved);
/* Puts it before a child of `parent`, or last, and keeps its place in the world. */
void move_object(editor *e, cd_object object, cd_object parent, cd_object before);
/* Sets the fields of a component. With none, it first makes an object for one of `type`. */
void change_component(editor *e, cd_component component, const cd_component_type *type, const void *data);
/* The scene's own, or else what it is drawn with. */
cd_render_settings get_settings(const editor *e);
cd_sky_light get_sky(const editor *e);

/* panels/fields.c and panels/handles.c */

typedef struct field_state {
    ui_fields widgets;
    ARRAY(char) copy; /* of a component or a name, while it is edited */
    ARRAY(uint64_t) candidates;
    char search[64];
    cd_asset offered; /* with a reference, for the widget that asked for it */
    uint32_t taker;
} field_state;

/* As ui_fields.edit_handle, for an editor. */
bool edit_handle(void *user, cd_type type, uint64_t *handle);
/* Gives whether the user is done with it. */
bool edit_name(editor *e, cd_object object, float width, bool takes_focus);
/* Takes over the reference. */
void offer_asset(editor *e, uint32_t widget, cd_asset asset);
/* Rows for all the fields of a component, or with `plain`, for those that are not handles. */
void edit_component(editor *e, cd_component component, bool plain);
void edit_material(editor *e, cd_material material);

/* The panels. */

extern const uint32_t level_colors[]; /* of the log's lines */

void draw_scene(editor *e);
void draw_hierarchy(editor *e);
void draw_inspector(editor *e);
void draw_settings(editor *e);
void draw_output(editor *e);
void draw_performance(editor *e);
void draw_frame_graph(editor *e);
void draw_timeline(editor *e);
void draw_status(editor *e, ui_rect rect);

/* document/playing.c */

void draw_play_button(editor *e);
void toggle_playing(editor *e);
/* Moves the world on to now, if it is playing. */
void advance_world(editor *e);

/* preferences.c */

void read_preferences(editor *e);
void write_preferences(editor *e);
void reset_layout(editor *e);

/* main.c */

struct editor {
    const options *options;
    cd_window *window;
    const cd_input *input;
    float scale;      /* pixels a point */
    cd_engine *tools; /* never draws: it holds the camera's world, and the thread that reads files */
    screen screen;
    ui_context *ui;
    dock dock;
    document *document, *opened; /* the second waits to take the place of the first, or is NULL */
    camera camera;
    viewport viewport;
    gizmo gizmo;
    output log;
    hierarchy hierarchy;
    performance performance;
    loading loading;
    dialog dialog;
    field_state fields;
    bool vsync, grid, markers;
    bool kept_vsync; /* a flag holds for one run */
    bool playing, quitting, done;
    bool faulty;   /* a document's device found a fault as it closed */
    bool outdated; /* the window does not show the last frame of the panels */
    double played_at, drawn_at;
    double wait; /* seconds until the next frame, if no input comes */
    char title[320];
};

void wake_within(editor *e, double seconds);

#endif
