/* The table of flags, and what each does with its value. */
#include "flags.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_SIDE 1000000 /* the device's own limit is far lower, and is reported when it is met */

static bool parse_numbers(const char *text, double *numbers, size_t count, double min, cd_error *error) {
    cd_field field = {.size = count * sizeof(double), .type = CD_TYPE_DOUBLE, .min = min, .max = INFINITY};
    return cd_field_parse(&field, numbers, text, error);
}

static bool parse_positive(const char *text, double *number, cd_error *error) {
    return parse_numbers(text, number, 1, -INFINITY, error) &&
           (*number > 0 || fail(error, CD_ERROR_ARGUMENT, "%g is not above 0", *number));
}

static bool parse_vector(const char *text, cd_vec3 *vector, cd_error *error) {
    return cd_field_parse(&(cd_field){.size = sizeof *vector, .type = CD_TYPE_VEC3}, vector, text, error);
}

static bool parse_color(const char *text, cd_color *color, cd_error *error) {
    return cd_field_parse(&(cd_field){.size = sizeof *color, .type = CD_TYPE_COLOR, .max = INFINITY}, color, text,
                          error);
}

/* Two whole numbers, with one of `joints` between them. */
static bool parse_pair(const char *text, const char *joints, uint32_t pair[2]) {
    char list[64];
    char *joint = (size_t)snprintf(list, sizeof list, "%s", text) < sizeof list ? strpbrk(list, joints) : NULL;
    if (joint) /* the sign of multiplication has two bytes */
        memcpy(joint, ", ", strncmp(joint, "×", 2) == 0 ? 2 : 1);
    return joint && cd_field_parse(&(cd_field){.size = 2 * sizeof *pair, .type = CD_TYPE_UINT}, pair, list, NULL);
}

static bool set_size(options *o, const char *text, cd_error *error) {
    uint32_t size[2];
    if (!parse_pair(text, "xX×*,", size) || size[0] < 1 || size[1] < 1 || size[0] > MAX_SIDE || size[1] > MAX_SIDE)
        return fail(error, CD_ERROR_ARGUMENT, "\"%s\" is not a size such as 1280x720", text);
    o->render.width = size[0];
    o->render.height = size[1];
    return true;
}

static cd_camera_choice *clear_lens(options *o) {
    cd_camera_choice *camera = &o->render.camera;
    camera->fov = camera->height = camera->fx = camera->fy = camera->cx = camera->cy = 0;
    return camera;
}

static bool set_fov(options *o, const char *text, cd_error *error) {
    double degrees;
    if (!parse_positive(text, &degrees, error))
        return false;
    clear_lens(o)->fov = degrees * CD_PI / 180;
    return true;
}

static bool set_ortho(options *o, const char *text, cd_error *error) {
    return parse_positive(text, &clear_lens(o)->height, error);
}

static bool set_intrinsics(options *o, const char *text, cd_error *error) {
    double numbers[4];
    if (!parse_numbers(text, numbers, 4, -INFINITY, error))
        return false;
    cd_camera_choice *camera = clear_lens(o);
    camera->fx = numbers[0];
    camera->fy = numbers[1];
    camera->cx = numbers[2];
    camera->cy = numbers[3];
    return (camera->fx > 0 && camera->fy > 0) || fail(error, CD_ERROR_ARGUMENT, "the focal lengths must be above 0");
}

static bool set_distortion(options *o, const char *text, cd_error *error) {
    cd_lens *lens = &o->render.camera.lens;
    *lens = (cd_lens){CD_LENS_PINHOLE};
    o->panorama = false;
    return parse_numbers(text, lens->terms, 5, -INFINITY, NULL) ||
           parse_numbers(text, lens->terms, 4, -INFINITY, error);
}

static bool set_fisheye(options *o, const char *text, cd_error *error) {
    o->render.camera.lens = (cd_lens){CD_LENS_FISHEYE};
    o->panorama = false;
    return parse_numbers(text, o->render.camera.lens.terms, 4, -INFINITY, error);
}

static bool set_eye(options *o, const char *text, cd_error *error) {
    o->has_eye = true;
    o->has_pose = false;
    return parse_vector(text, &o->eye, error);
}

static bool set_target(options *o, const char *text, cd_error *error) {
    o->has_target = true;
    o->has_pose = false;
    return parse_vector(text, &o->target, error);
}

static bool set_up(options *o, const char *text, cd_error *error) {
    o->has_up = true;
    return parse_vector(text, &o->render.camera.up, error) &&
           (cd_vec3_length(o->render.camera.up) > 0 || fail(error, CD_ERROR_ARGUMENT, "it must not be zero"));
}

static bool parse_pose(const char *text, cd_matrix *pose, cd_error *error) {
    double m[16];
    if (!parse_numbers(text, m, 16, -INFINITY, error))
        return false;
    if (fabs(m[12]) + fabs(m[13]) + fabs(m[14]) + fabs(m[15] - 1) > 1e-6)
        return fail(error, CD_ERROR_ARGUMENT, "its last row must be 0,0,0,1: give the matrix row by row");
    memcpy(pose->m, m, sizeof pose->m);
    return cd_matrix_determinant(pose) > 0 ||
           fail(error, CD_ERROR_ARGUMENT, "it mirrors or flattens space, which no camera's pose does");
}

static bool set_pose(options *o, const char *text, cd_error *error) {
    o->has_pose = true;
    o->has_eye = o->has_target = false;
    return parse_pose(text, &o->pose, error);
}

static bool set_axes(options *o, const char *text, cd_error *error) {
    static const char *const choices[] = {"opengl", "opencv", NULL};
    return cd_field_parse(&(cd_field)CD_FIELD(options, axes, CD_TYPE_ENUM, .choices = choices), o, text, error);
}

static bool parse_plane(const char *text, double *plane, cd_error *error) {
    bool ok = parse_numbers(text, plane, 1, 0, error);
    *plane = *plane == 0 ? CD_NO_CLIPPING : *plane;
    return ok;
}

static bool set_near(options *o, const char *text, cd_error *error) {
    return parse_plane(text, &o->render.camera.near_plane, error);
}

static bool set_far(options *o, const char *text, cd_error *error) {
    return parse_plane(text, &o->render.camera.far_plane, error);
}

static bool set_layers(options *o, const char *text, cd_error *error) {
    int base = text[0] != '0' || !text[1] ? 10 : strchr("xX", text[1]) ? 16 : strchr("bB", text[1]) ? 2 : 10;
    char *end;
    unsigned long long mask = strtoull(base == 2 ? text + 2 : text, &end, base);
    if (is_word(text, "all"))
        mask = UINT32_MAX;
    else if (*end || mask == 0 || mask > UINT32_MAX)
        return fail(error, CD_ERROR_ARGUMENT,
                    "\"%s\" is not all, or a mask with bit N set for layer N, such as 5 or 0b101 for layers 0 and 2",
                    text);
    o->render.camera.layer_mask = (uint32_t)mask;
    return true;
}

/* The one of `words` that `text` is in any letter case, or else `text`. */
static const char *find_word(const char *text, const char *const *words) {
    while (*words && !is_word(text, *words))
        words++;
    return *words ? *words : text;
}

/* Whether there is such a device is found when it is opened. */
static bool set_device(options *o, const char *text, cd_error *error) {
    text = find_word(text, (const char *[]){"auto", "cpu", "gpu", "cuda", NULL});
    bool named =
        strcmp(text, "auto") == 0 || strcmp(text, "cpu") == 0 || strcmp(text, "gpu") == 0 || strcmp(text, "cuda") == 0;
    o->device = text;
    return named || (text[0] && strpbrk(text, "0123456789-")) ||
           fail(error, CD_ERROR_ARGUMENT, "\"%s\" is not auto|cpu|gpu|cuda:N|INDEX|UUID", text);
}

static bool set_texture_budget(options *o, const char *text, cd_error *error) {
    double mebibytes;
    if (!parse_positive(text, &mebibytes, error))
        return false;
    o->texture_budget = (uint64_t)ceil(fmin(mebibytes, 1e12) * (1 << 20));
    return true;
}

static bool set_environment(options *o, const char *text, cd_error *error) {
    text = find_word(text, (const char *[]){"none", "studio", "sky", "dusk", NULL});
    bool none = strcmp(text, "none") == 0, even = !text[strspn(text, "0123456789.,+-eE ")];
    o->has_sky = true;
    o->sky_map = none || even ? NULL : text;
    o->sky_color = none ? (cd_color){0} : (cd_color){1, 1, 1};
    return !even || parse_color(text, &o->sky_color, error);
}

static bool set_sky_rotation(options *o, const char *text, cd_error *error) {
    return parse_numbers(text, &o->sky_degrees, 1, -INFINITY, error);
}

static bool set_sky_gain(options *o, const char *text, cd_error *error) {
    return parse_numbers(text, &o->sky_gain, 1, 0, error);
}

static bool add_assignment(options *o, const char *text, cd_error *error) {
    if (o->assignment_count == MAX_ASSIGNMENTS)
        return fail(error, CD_ERROR_ARGUMENT, "it may be given at most %d times", MAX_ASSIGNMENTS);
    assignment *a = &o->assignments[o->assignment_count++];
    int length = 0;
    if (sscanf(text, "%63[^.=].%63[^=]=%n", a->type, a->field, &length) != 2 || length == 0)
        return fail(error, CD_ERROR_ARGUMENT, "\"%s\" is not TYPE.FIELD=VALUE, such as light_ring.count=8", text);
    a->value = text + length;
    return true;
}

static bool add_folder(options *o, const char *text, cd_error *error) {
    if (o->folder_count == MAX_FOLDERS)
        return fail(error, CD_ERROR_ARGUMENT, "it may be given at most %d times", MAX_FOLDERS);
    o->folders[o->folder_count++] = text;
    return true;
}

static bool add_plugin(options *o, const char *text, cd_error *error) {
    if (o->plugin_count == MAX_PLUGINS)
        return fail(error, CD_ERROR_ARGUMENT, "it may be given at most %d times", MAX_PLUGINS);
    o->plugin_paths[o->plugin_count++] = text;
    return true;
}

/* A later flag overrides an earlier one, by the same rule as a picture's settings override a scene's. */
bool set_setting(options *o, const char *name, const char *text, cd_error *error) {
    cd_render_settings later = {0};
    if (!cd_render_settings_parse(&later, name, text, error))
        return false;
    o->render.settings = cd_render_settings_merge(&o->render.settings, &later);
    return true;
}

static bool set_background(options *o, const char *text, cd_error *error) {
    const char *suffix = strrchr(text, '.');
    o->backdrop = suffix && isalpha((unsigned char)suffix[1]) ? text : NULL;
    if (o->backdrop)
        return true;
    if (strchr(text, ','))
        return set_setting(o, "background_color", text, error);
    return set_setting(o, "background", text, NULL) ||
           fail(error, CD_ERROR_ARGUMENT, "\"%s\" is not env|transparent|R,G,B, or the name of a picture's file", text);
}

static bool set_effects(options *o, const char *text, cd_error *error) {
    return set_setting(o, "effects", text, error);
}

static bool set_time(options *o, const char *text, cd_error *error) {
    o->has_time = true;
    return parse_numbers(text, &o->time, 1, -INFINITY, error);
}

static bool set_frames(options *o, const char *text, cd_error *error) {
    cd_field field = CD_FIELD(options, frames, CD_TYPE_UINT, .min = 1, .max = 1e8, .zero = "auto");
    o->has_frames = true;
    return cd_field_parse(&field, o, text, error);
}

static bool set_vsync(options *o, const char *text, cd_error *error) {
    static const char *const choices[] = {"auto", "off", "on", NULL};
    return cd_field_parse(&(cd_field)CD_FIELD(options, render.vsync, CD_TYPE_ENUM, .choices = choices), o, text, error);
}

static bool set_scale(options *o, const char *text, cd_error *error) {
    return cd_field_parse(&(cd_field)CD_FIELD(options, scale, CD_TYPE_DOUBLE, .min = 0.5, .max = 4), o, text, error);
}

static bool set_fps(options *o, const char *text, cd_error *error) {
    return parse_positive(text, &o->fps, error);
}

static bool set_shard(options *o, const char *text, cd_error *error) {
    uint32_t pair[2];
    if (!parse_pair(text, "/", pair) || pair[0] >= pair[1])
        return fail(error, CD_ERROR_ARGUMENT, "\"%s\" is not I/N, with I from 0 to N - 1", text);
    o->shard = pair[0];
    o->shard_count = pair[1];
    return true;
}

static bool set_timeout(options *o, const char *text, cd_error *error) {
    return parse_positive(text, &o->timeout, error);
}

static bool set_depth_scale(options *o, const char *text, cd_error *error) {
    return parse_positive(text, &o->depth_scale, error);
}

static bool set_flow_pose(options *o, const char *text, cd_error *error) {
    o->has_flow_pose = true;
    return parse_pose(text, &o->flow_pose, error);
}

static bool set_flow_seconds(options *o, const char *text, cd_error *error) {
    return parse_positive(text, &o->flow_seconds, error);
}

static bool set_dataset_formats(options *o, const char *text, cd_error *error) {
    o->dataset_formats = 0;
    for (const char *at = text; at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL) {
        char name[16];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(at, ","), at);
        uint32_t format = is_word(name, "coco")   ? CD_DATASET_COCO
                          : is_word(name, "bop")  ? CD_DATASET_BOP
                          : is_word(name, "nerf") ? CD_DATASET_NERF
                                                  : 0;
        if (!format)
            return fail(error, CD_ERROR_ARGUMENT, "\"%s\" is not a list of coco, bop and nerf", text);
        o->dataset_formats |= format;
    }
    return true;
}

static bool set_aov(options *o, const char *text, cd_error *error) {
    size_t length = strcspn(text, "=");
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)length, text);
    for (int output = 0; text[length] && output < CD_OUTPUT_COUNT; output++) {
        if (is_word(name, cd_output_get_name(output))) {
            o->aovs[output] = text + length + 1;
            return true;
        }
    }
    return fail(error, CD_ERROR_ARGUMENT, "\"%s\" is not NAME=FILE, with a name of " AUXILIARY_OUTPUTS, text);
}

#define INTO(name) .member = offsetof(options, name)
const flag flags[] = {
    {"-o", "FILE", COMMAND_GRAPH, "The file that the graph is written to. Default: standard output", INTO(output)},
    {"-o", "FILE", COMMAND_RENDER,
     "The file that the picture is written to. Its suffix chooses the format: .png, .jpg, .exr or .npy, or for a "
     "video through ffmpeg, .mp4, .webm or .gif",
     INTO(output)},
    {"-o", "FILE", COMMAND_BENCH,
     "The file that the picture is written to. Its suffix chooses the format: .png, .jpg, .exr or .npy", INTO(output)},
    {"--aov", "NAME=FILE", WRITING, "Also writes an auxiliary output: " AUXILIARY_OUTPUTS, set_aov},
    {"--depth-scale", "METRES", WRITING | JOBS, "The depth that one step of a 16-bit PNG stands for. Default: 0.001",
     set_depth_scale},
    {"--label", "N[,N...]", LOADING | JOBS,
     "Gives each file's top objects a label: one for all the files, or one for each", INTO(labels)},
    {"--annotations", "FILE", COMMAND_RENDER, "Also writes each labelled object's masks, boxes and pose as JSON",
     INTO(label_files[LABEL_FILE_ANNOTATIONS])},
    {"--dataset", "FOLDER[:SCENE]", COMMAND_RENDER,
     "Adds each view, with its labels, to a scene of a dataset. Default scene: 0", INTO(dataset)},
    {"--dataset-formats", "coco,bop,nerf", COMMAND_RENDER | JOBS,
     "The formats that a dataset is written in. Default: coco", set_dataset_formats},
    {"--dataset-jpeg", NULL, COMMAND_RENDER | JOBS, "Saves a dataset's pictures as JPEG, in place of PNG",
     INTO(dataset_jpeg)},
    {"--flow", "FILE.npy", COMMAND_RENDER,
     "Also writes the optical flow to a second state, and its occlusion mask. In a sequence, that state is the next "
     "frame",
     INTO(label_files[LABEL_FILE_FLOW])},
    {"--backward-flow", "FILE.npy", COMMAND_RENDER,
     "Also writes the optical flow from the second state's picture back to this one",
     INTO(label_files[LABEL_FILE_BACKWARD_FLOW])},
    {"--flow-seconds", "SECONDS", COMMAND_RENDER | JOBS,
     "How much later in the animation the flow's second state is. Default: no later", set_flow_seconds},
    {"--flow-pose", "M00,M01,...,M33", COMMAND_RENDER | JOBS | COMMAND_CAMERA,
     "The camera's pose in the flow's second state, in the axes of --pose-axes. Default: the same camera",
     set_flow_pose},
    {"--stats", "FILE", WRITING, "Also writes the camera, the objects, counts and timings as JSON", INTO(stats)},
    {"--save-scene", "FILE.scene.json", LOADING, "Also saves the scene, in its current pose", INTO(saved_scene)},
    {"--size", "WxH", CAMERA_COMMANDS | COMMAND_VIEW, "The width and height in pixels. Default: 1280x720", set_size},
    {"--device", "auto|cpu|gpu|cuda:N|INDEX|UUID", DRAWING | COMMAND_BATCH | COMMAND_VIEW,
     "The device that draws, as `candela devices` lists it. Default: a GPU, or the CPU if no GPU can be used. A device "
     "that you name never falls back",
     set_device},
    {"--texture-budget", "MIB", DRAWING | COMMAND_BATCH | COMMAND_VIEW,
     "The device memory for textures. Above it, the largest lose their top mips, with a warning. Default: two thirds "
     "of "
     "the device's free memory",
     set_texture_budget},
    {"--scene", "INDEX|NAME", LOADING | JOBS,
     "The scene to load from a model file that has several. Default: the file's default scene", INTO(scene)},
    {"--allow-folder", "FOLDER", LOADING | COMMAND_BATCH | COMMAND_VIEW,
     "Lets models read files in this folder as well as in their own. It may be repeated", add_folder},
    {"--plugin", "FILE.so", LOADING | COMMAND_BATCH | COMMAND_VIEW,
     "Loads a shared library with component types of your own. It may be repeated", add_plugin},
    {"--variant", "INDEX|NAME", LOADING | JOBS, "The material variant to show, as `candela info` lists them",
     INTO(variant)},
    {"--set", "TYPE.FIELD=VALUE", LOADING | JOBS,
     "Sets a field of every component of a type, as in light.intensity=5. It may be repeated", add_assignment},
    {"--normalize", "off|cube|sphere", LOADING | JOBS,
     "Centres the model on the origin, and scales it to fit a cube with sides of 1, or a sphere with a radius of 1. "
     "Default: off",
     set_normalize},
    {"--model-lights", NULL, LOADING | JOBS, "With off, leaves out the lights of the files. Default: on",
     INTO(model_lights)},
    {"--model-cameras", NULL, LOADING | JOBS, "With off, leaves out the cameras of the files. Default: on",
     INTO(model_cameras)},
    {"--camera", "INDEX|NAME|auto", CAMERA_COMMANDS,
     "The scene's camera to look through, or auto to frame the whole model. Default: the main camera, or else the "
     "first",
     INTO(camera)},
    {"--eye", "X,Y,Z", CAMERA_COMMANDS, "The camera's position", set_eye},
    {"--target", "X,Y,Z", CAMERA_COMMANDS, "The point that the camera looks at. Default: the model's centre",
     set_target},
    {"--up", "X,Y,Z", CAMERA_COMMANDS, "The camera's up direction. Default: 0,1,0", set_up},
    {"--pose", "M00,M01,...,M33", CAMERA_COMMANDS, "The camera-to-world matrix, as 16 numbers, row by row", set_pose},
    {"--pose-axes", "opengl|opencv", CAMERA_COMMANDS,
     "The axes of --pose. An OpenGL camera looks along -Z with +Y up, and an OpenCV camera along +Z with +Y down. "
     "Default: opengl",
     set_axes},
    {"--fov", "DEGREES", CAMERA_COMMANDS,
     "The vertical field of view. Default: that of the scene's camera, or else 45, and 35 when framing", set_fov},
    {"--ortho", "HEIGHT", CAMERA_COMMANDS, "Uses an orthographic projection, whose view is this high in scene units",
     set_ortho},
    {"--intrinsics", "FX,FY,CX,CY", CAMERA_COMMANDS,
     "The focal lengths and the principal point, in pixels. As in OpenCV, the top left pixel's centre is 0,0",
     set_intrinsics},
    {"--distortion", "K1,K2,P1,P2[,K3]", CAMERA_COMMANDS, "Bends the rays by OpenCV's distortion coefficients",
     set_distortion},
    {"--fisheye", "K1,K2,K3,K4", CAMERA_COMMANDS, "Uses OpenCV's fisheye model. Its --fov may be up to 360",
     set_fisheye},
    {"--panorama", NULL, CAMERA_COMMANDS, "Shows every direction, as an equirectangular picture", INTO(panorama)},
    {"--near", "DISTANCE", CAMERA_COMMANDS,
     "The distance of the near clipping plane, or 0 for none. Default: that of the scene's camera, or else none",
     set_near},
    {"--far", "DISTANCE", CAMERA_COMMANDS,
     "The distance of the far clipping plane, or 0 for none. Default: that of the scene's camera, or else none",
     set_far},
    {"--layers", "MASK|all", CAMERA_COMMANDS,
     "The layers to show, with bit N set for layer N, as in 5, 0x5 or 0b101. Default: those of the scene's camera, or "
     "else all",
     set_layers},
    {"--env", "FILE|studio|sky|dusk|none|R,G,B", DRAWING | JOBS,
     "The environment that lights the scene: a map, a built-in one or a uniform radiance. Default: the scene's own, or "
     "else studio",
     set_environment},
    {"--env-rotation", "DEGREES", DRAWING | JOBS, "Rotates the environment about +Y. Default: 0", set_sky_rotation},
    {"--env-intensity", "GAIN", DRAWING | JOBS, "Multiplies the environment's radiance. Default: 1", set_sky_gain},
    {"--background", "env|transparent|R,G,B|FILE", SETTING,
     "What is shown behind the scene. R,G,B is a linear colour, and FILE a picture that is cropped to fill the frame. "
     "Neither is tone mapped. Default: env",
     set_background},
    {"--effects", "auto|off|on", SETTING,
     "With off, shadows, global illumination, ambient occlusion, reflections, bloom and TAA are each off unless a "
     "later "
     "flag turns them on. Default: on",
     set_effects},
    {"--time", "SECONDS", LOADING | JOBS,
     "Poses the scene at this time of its animation and particles. Default: the rest pose", set_time},
    {"--animation", "INDEX|NAME", LOADING | JOBS, "The animation to play. Default: the first", INTO(animation)},
    {"--frames", "N|auto", COMMAND_RENDER,
     "Draws a sequence of N frames, or with auto, the whole animation. The frame number replaces #### in each file's "
     "name",
     set_frames},
    {"--frames", "N", COMMAND_BENCH, "The number of frames to time. Default: 60", set_frames},
    {"--fps", "RATE", COMMAND_RENDER | JOBS, "The frame rate of a sequence or a video. Default: 30", set_fps},
    {"--turntable", NULL, COMMAND_RENDER, "Draws a sequence in which the camera circles the model once",
     INTO(turntable)},
    {"--orbit", "N", ORBITS,
     "Draws N views on a circle around the model, at each elevation. The view's number replaces #### in each file's "
     "name",
     set_orbit},
    {"--sphere", "N", ORBITS, "Draws N views that are evenly spread over a sphere around the model", set_sphere},
    {"--random", "N", ORBITS, "Draws N views from random places on a sphere around the model", set_random},
    {"--elevation", "DEGREES[,...]", ORBITS,
     "The angles of --orbit or --turntable above the horizon, or the lowest and the highest of --sphere or --random. "
     "Default: that of the camera, or the whole sphere",
     set_elevation},
    {"--distance", "D[,MAX]", ORBITS,
     "The distance of those views from the model's centre or --target, or a range for --random. Default: that of "
     "--eye, or else one that keeps the whole model in view",
     set_distance},
    {"--seed", "N", ORBITS, "Chooses the views of --random. Default: 0", set_seed},
    {"--batch-renderer", "auto|off|on", COMMAND_RENDER | COMMAND_BATCH,
     "Draws a model's views together, where that gives the same pictures. It changes only the speed. Default: on a "
     "GPU, for 4 views or more",
     set_batch_renderer},
    {"--shard", "I/N", COMMAND_BATCH, "Runs every Nth job, starting from job I. Jobs count from 0", set_shard},
    {"--results", "FILE", COMMAND_BATCH, "The file that records each job's result. Default: JOBS.results.jsonl",
     INTO(results)},
    {"--timeout", "SECONDS", COMMAND_BATCH,
     "The longest that loading one model or drawing one view may take. Default: 300", set_timeout},
    {"--retry", NULL, COMMAND_BATCH, "Also runs the jobs that failed in an earlier run", INTO(retry)},
    {"--dry-run", NULL, COMMAND_BATCH, "Prints each job's result so far, and draws nothing", INTO(dry_run)},
    {"--worker", NULL, COMMAND_BATCH, NULL, INTO(worker)},
    {"--validate", NULL, DRAWING | COMMAND_BATCH | COMMAND_VIEW,
     "Turns on Vulkan validation, and fails on any message or leaked object", INTO(validate)},
    {"--vsync", "on|off", COMMAND_VIEW, "Synchronises the window with the screen's refresh. Default: on", set_vsync},
    {"--scale", "FACTOR", COMMAND_VIEW, "Scales the editor's panels and text. Default: the screen's own scale",
     set_scale},
    {"--strict", NULL, LOADING | JOBS, "Treats any warning as an error", INTO(strict)},
    {"--json", NULL, COMMAND_INFO | COMMAND_DEVICES, "Prints JSON in place of text", INTO(json)},
    {"--help", NULL, ~0u, "Prints this list", INTO(help)},
    {0},
};

const flag *find_flag(const char *name, unsigned commands) {
    for (size_t i = 0; flags[i].name; i++)
        if (flags[i].commands & commands && strcmp(flags[i].name, name) == 0)
            return &flags[i];
    return NULL;
}
