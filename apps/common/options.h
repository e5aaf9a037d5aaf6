/* The command line's arguments, parsed. The editor takes the options of `candela view`. */
#ifndef COMMON_OPTIONS_H
#define COMMON_OPTIONS_H

#include <candela/candela.h>

/* One bit each, so that a flag can name the commands that take it. */
typedef enum command {
    COMMAND_RENDER = 1,
    COMMAND_BENCH = 2,
    COMMAND_INFO = 4,
    COMMAND_DEVICES = 8,
    COMMAND_GRAPH = 16,
    COMMAND_VIEW = 32,
    COMMAND_BATCH = 64,
    COMMAND_JOB = 128,    /* the settings of a batch's job */
    COMMAND_CAMERA = 256, /* one of its cameras */
} command;

typedef enum pose_axes {
    AXES_OPENGL,
    AXES_OPENCV,
} pose_axes;

typedef enum label_file {
    LABEL_FILE_ANNOTATIONS,
    LABEL_FILE_FLOW,
    LABEL_FILE_BACKWARD_FLOW,
    LABEL_FILE_COUNT,
} label_file;

#define AUXILIARY_OUTPUTS                                                                                              \
    "depth, id, instance, class, normal, camera_normal, position, nocs, albedo, metallic, roughness, motion or "       \
    "displacement"

#define MAX_ASSIGNMENTS 64
#define MAX_FOLDERS 64
#define MAX_ELEVATIONS 64
#define MAX_PLUGINS 16

/* One --set. */
typedef struct assignment {
    char type[64], field[64];
    const char *value;
} assignment;

typedef struct options {
    command command;
    const char **files;
    int file_count;
    bool help, json, validate, strict;
    const char *device, *scene, *variant;
    uint64_t texture_budget; /* in bytes, or 0 */
    assignment assignments[MAX_ASSIGNMENTS];
    int assignment_count;
    const char *folders[MAX_FOLDERS];
    int folder_count;
    const char *plugin_paths[MAX_PLUGINS];
    cd_plugin *plugins[MAX_PLUGINS];        /* NULL until load_plugins */
    cd_path_info plugin_files[MAX_PLUGINS]; /* as they were then */
    int plugin_count;

    cd_render_desc render; /* without what needs a world: the camera's object and pose, and the environment */
    const char *camera;
    bool has_eye, has_target, has_up, has_pose, panorama;
    cd_vec3 eye, target;
    cd_matrix pose;
    pose_axes axes;
    bool has_sky;
    const char *sky_map, *backdrop;
    cd_color sky_color;
    double sky_degrees, sky_gain;

    bool has_time, has_frames, turntable;
    double time, fps;
    const char *animation;
    uint32_t frames; /* 0 for as many as the animation or the turn takes */

    cd_normalization normalize;
    bool model_lights, model_cameras;
    cd_orbit_desc orbit; /* with no pointers and no camera; see describe_orbit */
    double elevations[MAX_ELEVATIONS];
    bool has_seed;
    cd_switch batch_renderer;

    double scale; /* of the editor's panels; 0 follows the screen */

    const char *output, *stats, *saved_scene;
    const char *aovs[CD_OUTPUT_COUNT];
    double depth_scale;

    const char *labels; /* numbers with commas between them */
    const char *label_files[LABEL_FILE_COUNT];
    const char *dataset; /* FOLDER or FOLDER:SCENE */
    uint32_t dataset_formats;
    bool dataset_jpeg;
    double flow_seconds; /* these three lead to the second state */
    bool has_flow_pose;
    cd_matrix flow_pose;

    /* For `candela batch`. */
    char **words; /* the arguments that these options were parsed from */
    int word_count;
    uint64_t job_digest; /* of the flags that its jobs inherit */
    const char *results;
    uint32_t shard, shard_count;
    double timeout;
    bool retry, dry_run, worker;
} options;

/* A failure of any of these three is a usage error. Free o->files afterwards. */
bool parse_options(options *o, command which, int count, char **words, cd_error *error);
/* Parses one more flag, and returns how many words it took, or 0 on failure. */
int parse_flag(options *o, const char *word, const char *next, cd_error *error);
/* Refuses flags that contradict each other, and supplies the default scene. Call it after the last flag. */
bool check_options(options *o, cd_error *error);

/* `word` is "--name", or "--name=value". */
bool has_flag(command which, const char *word);
void print_options(command which);
bool is_sequence(const options *o);
/* Whether --orbit, --sphere or --random was given. */
bool has_orbit(const options *o);
/* It lacks the camera and the size, and points into `o`. */
cd_orbit_desc describe_orbit(const options *o);

/* An engine on the device that the options name. */
cd_engine *create_engine(const options *o, cd_logger logger, cd_error *error);

/* plugins.c */

/* Always follow it with free_plugins. */
bool load_plugins(options *o, cd_error *error);
void free_plugins(options *o);
/* Registers those that are loaded, of MAX_PLUGINS. */
bool register_plugins(cd_world *world, cd_plugin *const *plugins, cd_plugin_mode mode, cd_error *error);

#endif
