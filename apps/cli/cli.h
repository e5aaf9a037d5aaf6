/* What the commands of `candela` share. */
#ifndef CLI_H
#define CLI_H

#include "../common/common.h"
#include "../common/options.h"

#include <jansson.h>
#include <stdio.h>
#include <threads.h>

/* progress.c */

/* Draws a progress bar over the previous one. `done` is from 0 to 1, and `seconds_left` is negative if unknown. */
void print_bar(double done, const char *count, double seconds_left);

/* json.c */

/* Bytes that are not UTF-8 become question marks. */
json_t *text_to_json(const char *text);
json_t *numbers_to_json(const double *numbers, size_t count);
/* Takes over `json`. */
bool print_json(json_t *json, size_t flags, cd_error *error);

/* paths.c */

/* Puts a frame's number in place of the last "####" of a file's name, or else "%04d"; false where it has none, as
 * a video never does. */
bool number_path(const char *pattern, uint32_t frame, char path[FILENAME_MAX]);

/* claims.c: a hash map from files to the owners, numbered from 1, that read or write them. */

typedef struct claims {
    struct claim *items;
    size_t count, capacity;
} claims;

/* A hash of the file's real path, so it is the same however the path is spelt. A stream, which any number of outputs
 * may share, has 0. */
uint64_t digest_path(const char *path);
/* The two steps of digest_path. The folder of a numbered pattern need only be resolved once. */
void resolve_folder(const char *pattern, char resolved[FILENAME_MAX]);
uint64_t digest_resolved(const char *path);
/* Returns the file's previous owner, or 0. */
size_t claim_file(claims *all, uint64_t file, size_t owner);
size_t get_owner(const claims *all, uint64_t file);
void clear_claims(claims *all);

/* session.c: an engine, and a world with the files in it. */

typedef struct session {
    const options *options;
    cd_engine *engine;
    cd_world *world;
    cd_render_desc render; /* points to `pose` and `sky` */
    cd_matrix pose;
    cd_sky_light sky;
    cd_environment own_map;     /* the reference that the session took for `sky` */
    cd_file_list *failed_files; /* of a model that did not load */
    mtx_t mutex;                /* guards the warnings, which come from any thread */
    json_t *warnings;
    double time_scale; /* the scene's own. The flags count the world's seconds, so it runs at 1. */
} session;

/* Always follow it with close_session. */
bool open_session(session *s, const options *o, cd_error *error);
/* Gives `ok`, unless closing fails. */
bool close_session(session *s, bool ok, cd_error *error);
/* The steps of opening and closing, for sessions that share an engine. */
void begin_session(session *s, const options *o);
bool load_session(session *s, cd_error *error);
void end_session(session *s);
/* A world with the files loaded and posed at --time. */
cd_world *load_world(session *s, cd_error *error);
/* Calls `visit` with each file that the session has read or looked for, as far as is known after a failure too. */
typedef void visitor(void *user, const cd_file_info *file);
bool visit_inputs(session *s, visitor *visit, void *user, cd_error *error);

/* warnings.c */

/* Returns false if the session already has this warning. */
bool add_warning(session *s, const char *message);
/* A logger that keeps warnings in the session `user`, and prints. */
void write_session_log(void *user, cd_log_level level, const char *message);
json_t *copy_warnings(session *s);
bool check_strict(session *s, cd_error *error);

/* sky.c: before the world is loaded, and after. */

bool choose_sky(session *s, cd_error *error);
bool adjust_sky(session *s, cd_error *error);

/* changes.c */

bool apply_changes(const options *o, cd_world *world, cd_error *error);

/* labels.c: labels, and what is written of them. */

/* Gives a file's label to the top objects that follow `last`, which are those that it has just added. */
bool label_objects(const options *o, int file, cd_world *world, cd_object last, cd_error *error);
/* Whether the options ask for annotations, flow or a dataset. */
bool wants_labels(const options *o);
bool check_label_options(const options *o, cd_error *error);
/* Splits FOLDER:SCENE, and returns the scene. */
uint32_t split_dataset(const char *text, char folder[FILENAME_MAX]);

typedef struct label_writer {
    session *session;
    cd_dataset *dataset; /* or NULL */
    uint32_t scene;
} label_writer;

/* Always follow it with end_labels, which gives `ok` unless it fails. */
bool begin_labels(label_writer *writer, session *s, cd_error *error);
bool end_labels(label_writer *writer, bool ok, cd_error *error);
/* Writes the labels of one view of the session's world. */
bool label_still(const label_writer *writer, const cd_render_desc *desc, uint32_t index, cd_error *error);
/* Writes those of each frame of the loop, from a second copy of the world. */
bool label_sequence(const label_writer *writer, const cd_loop_desc *loop, cd_error *error);

/* cameras.c */

bool choose_camera(session *s, cd_error *error);
/* The bounds of the layers that the session's camera shows, in the session's world or a copy of it. */
cd_box get_visible_bounds(const session *s, cd_world *world);
/* Whether the session's choice of camera frames the world. */
bool is_framed(const session *s);
/* Makes the session's camera stay at a view, with s->pose free to change. */
void fix_view(session *s, const cd_view *view);
/* A pose of the options, in OpenGL's axes. */
cd_matrix convert_pose(const options *o, cd_matrix pose);
/* The session's description, for a second copy of its world. */
cd_render_desc describe_for_copy(const session *s, const cd_world *copy);
/* The orbit that the options ask for, around the session's camera. */
cd_orbit_desc describe_session_orbit(const session *s);

#define METERED_VIEWS 8 /* of a job or a sequence, for the one gain that they all get */

/* How many of `count` views are metered: none for a single one, or where no colour gets an automatic gain. */
uint32_t count_metered(const session *s, uint32_t count);
/* The number of a metered view. They are spread evenly, and include the last view unless the views form a circle. */
uint32_t find_metered(uint32_t index, uint32_t metered, uint32_t count, bool is_round);

/* views.c: the session's orbit, or a list of cameras. */

typedef struct view_series {
    session *session;
    uint32_t count;
    /* Sets the session's options, camera and size for one view. It is NULL where they are set already. */
    bool (*choose)(void *user, uint32_t view, cd_error *error);
    void (*beat)(void *user);                                                        /* a sign of life, or NULL */
    bool (*receive)(void *user, cd_picture *picture, bool batched, cd_error *error); /* as in cd_views_desc */
    void *user;
} view_series;

/* Gives the session the one gain that all the views get. */
bool meter_series(const view_series *series, cd_error *error);
bool draw_series(const view_series *series, cd_error *error);
/* Appends each view's camera to `cameras`, unless that is NULL. */
bool label_series(const view_series *series, const label_writer *writer, json_t *cameras, cd_error *error);

/* stats.c */

json_t *objects_to_json(cd_world *world);
json_t *camera_to_json(const cd_picture *picture);
bool write_stats(session *s, const char *path, const char *device, json_t *objects, const cd_picture *picture,
                 cd_error *error);

/* outputs.c */

/* Calls check_options, and then sets o->render.outputs from -o and --aov. A failure is a usage error. */
bool check_call(options *o, cd_error *error);
/* Whether they ask for more than labels. */
bool wants_pictures(const options *o);
bool check_output_name(const options *o, const char *pattern, cd_error *error);
/* The path of one frame's or view's file. */
void name_output(const options *o, const char *pattern, uint32_t frame, char path[FILENAME_MAX]);
/* Whether the files of so many frames can be written, and replace neither each other nor what the session has read. */
bool check_outputs(session *s, uint32_t frames, cd_error *error);
/* Begins the video that the colour goes to, if it goes to one. Otherwise `*video` becomes NULL. */
bool begin_video(const options *o, cd_video **video, cd_error *error);
/* Writes all but a video. */
bool write_outputs(const options *o, const cd_picture *picture, uint32_t frame, cd_error *error);

/* The commands. */
bool run_render(const options *o, cd_error *error);
bool run_bench(const options *o, cd_error *error);
bool run_batch(const options *o, cd_error *error);
bool run_info(const options *o, cd_error *error);
bool run_graph(const options *o, cd_error *error);
bool run_devices(const options *o, cd_error *error);

#endif
