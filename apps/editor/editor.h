/* What the parts of the editor share. All of it belongs to the main thread, but where a comment says otherwise. */
#ifndef EDITOR_EDITOR_H
#define EDITOR_EDITOR_H

#include "../../ui/controls/fields.h"
#include "../common/options.h"
#include "assets/assets.h"
#include "document/document.h"
#include "scene/scene.h"
#include "session/session.h"
#include "window/dock.h"
#include "window/screen.h"

#include <threads.h>

#define JOB_POLL_SECONDS 0.05

typedef enum panel {
    PANEL_SCENE,
    PANEL_HIERARCHY,
    PANEL_INSPECTOR,
    PANEL_SETTINGS,
    PANEL_OUTPUT,
    PANEL_PERFORMANCE,
    PANEL_GRAPH,
    PANEL_TIMELINE,
    PANEL_GAME,
    PANEL_ASSETS,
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

typedef ARRAY(bool) flag_list;

typedef struct tree_row {
    cd_object object;
    uint32_t depth;
} tree_row;

typedef struct hierarchy {
    ARRAY(tree_row) rows;
    flag_list open;     /* by an object's number */
    flag_list unplayed; /* those of the edited scene, while its copy plays */
    uint64_t revision;  /* the document's when the rows were made, or 0 */
    char search[128];
    cd_object renaming, revealed;
    cd_object anchor; /* where a range that Shift selects begins */
    bool starts_renaming;
} hierarchy;

void start_renaming(editor *e);
void hierarchy_open(editor *e, cd_object object);
/* For when playing starts or stops: the rows of `next` are opened as those of the document that is shown. */
void hierarchy_switch(editor *e, const document *next);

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

/* dialogs/ */

typedef enum dialog_kind {
    DIALOG_NONE,
    DIALOG_FILE,
    DIALOG_UNSAVED,
    DIALOG_FAILURE,
    DIALOG_KEYS,
    DIALOG_RECOVERY,
} dialog_kind;

typedef struct dialog {
    dialog_kind kind;
    const char *title;
    cd_error failure;
    request request; /* of the file dialog, as is the rest */
    cd_listing *folder;
    char name[PATH_SIZE];
    char last_folder[PATH_SIZE]; /* it is kept between runs in one project; or empty */
    bool replaces, takes_focus, shows_all;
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
/* Asks where to save the selection as a prefab. */
void ask_for_prefab(editor *e);

/* panels/fields.c, field_rules.c, handles.c, layers.c, materials.c and prefab.c */

typedef struct field_state {
    ui_fields widgets;
    ARRAY(char) copy; /* of a component or a name, while it is edited */
    handle_list candidates;
    index_list files; /* of the project, that an open picker offers */
    uint64_t files_revision;
    char search[64];
    cd_asset offered; /* with a reference, for the widget that asked for it */
    uint32_t taker;

    cd_object instance; /* that the differences are of */
    cd_difference *differences;
    size_t difference_count;
    uint64_t differences_revision;
} field_state;

#define MOST_COMPARED 256 /* selected objects, whose values the Inspector compares */

/* A field as the Inspector shows it. */
typedef struct shown_field {
    cd_field field;
    char automatic[64];
    const char *choices[16];
} shown_field;

/* Whether people have a use for a field of `type`, given the component's other fields. */
bool is_field_shown(const cd_component_type *type, const cd_field *field, const void *data);
/* Makes its zero, or its first choice, read "Auto (VALUE)". */
void show_automatic(shown_field *shown, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Says what the zero of a built-in component's field stands for. */
void resolve_field(shown_field *shown, const cd_component_type *type, const void *data);
/* A drop-down of a model's animations or variants, by name. */
bool choose_from_model(cd_assets *assets, cd_model model, bool is_variant, float width, int32_t *index);
/* A row for a render setting, which says what "auto" stands for. */
bool edit_setting(editor *e, const cd_field *field, cd_render_settings *settings);
/* As ui_fields.edit_handle, for an editor. */
bool edit_handle(void *user, cd_type type, uint64_t *handle);
/* Gives whether the user is done with it. */
bool draw_name_field(editor *e, cd_object object, float width, bool takes_focus);
/* Takes over the reference. */
void offer_asset(editor *e, uint32_t widget, cd_asset asset);
/* Marks the row that began at `start`, where it differs from the prefab, or among the selected objects. */
void mark_row(ui_rect start, bool overridden, bool mixed);
/* Rows for a component of the selected object. */
void draw_component_fields(editor *e, cd_component component);
/* Rows for a component of a type that is not registered. */
void draw_stored_fields(const char *json);
void draw_material(editor *e, cd_material material);
/* The scene's names of layers, or NULL. */
const char *get_layer_names(const editor *e);
void draw_layer_names(editor *e);
/* Lists how the instance that the selected object belongs to, if any, differs from its prefab. */
void find_differences(editor *e);
/* The section that shows that list. */
void draw_prefab(editor *e);
/* Whether that section lists a difference of an object's property, or of a component's field. */
bool is_overridden(const editor *e, cd_object object, cd_component component, const char *name);
/* The scene's own, or else what it is drawn with. */
cd_render_settings get_settings(const editor *e);
cd_sky_light get_sky(const editor *e);

/* fonts.c */

#define MAX_FONTS 12

typedef struct system_fonts {
    cd_font fonts[MAX_FONTS]; /* of e->tools; the one that was needed last comes first */
    uint32_t count;
} system_fonts;

/* A ui_text_drawer, for an editor. */
cd_text_bitmap *draw_with_system_fonts(void *user, const char *text, float em);

/* The panels. */

extern const uint32_t level_colors[]; /* of the log's lines */

/* In the top left corner of a picture. */
void draw_note(ui_rect rect, const char *text, uint32_t color);
void draw_scene(editor *e);
void draw_game(editor *e);
void draw_hierarchy(editor *e);
void draw_inspector(editor *e);
void draw_settings(editor *e);
void draw_output(editor *e);
void draw_performance(editor *e);
void draw_frame_graph(editor *e);
void draw_timeline(editor *e);
void draw_status(editor *e, ui_rect rect);

/* preferences.c */

#define MAX_RECENT 10

void read_preferences(editor *e);
void write_preferences(editor *e);
void reset_layout(editor *e);
/* Puts a scene file first among the recent ones. */
void note_recent(editor *e, const char *path);

/* main.c */

struct editor {
    const options *options;
    cd_window *window;
    const cd_input *input;
    float scale;      /* pixels a point */
    cd_engine *tools; /* never draws: it holds the camera's world, and the thread that reads files */
    cd_jobs *jobs;    /* for the browser and for recovery, which must not wait for those files */
    screen screen;
    ui_context *ui;
    dock dock;
    document *edited;   /* the scene that is saved */
    document *document; /* the one that the panels show: that, or its copy that is playing */
    document *opened;   /* it waits to take the place of the first, or is NULL */
    camera camera;
    views views;
    scene_panel scene;
    play play;
    plugins plugins;
    recovery recovery;
    browser browser;
    thumbnails thumbnails;
    drag drag;
    system_fonts fonts;
    json_t *recent; /* the paths of scene files, the latest first */
    gizmo gizmo;
    output log;
    hierarchy hierarchy;
    performance performance;
    loading loading;
    dialog dialog;
    field_state fields;
    bool vsync, grid, markers;
    bool kept_vsync; /* a flag holds for one run */
    bool quitting, done;
    bool has_clipboard_file;     /* a scene that was open before has left its clipboard */
    bool faulty;                 /* a document's device found a fault as it closed */
    bool outdated;               /* the window does not show the last frame of the panels */
    double touched_at, drawn_at; /* the first: when the last input came */
    double wait;                 /* seconds until the next frame, if no input comes */
    char title[320];
};

void wake_within(editor *e, double seconds);

#endif
