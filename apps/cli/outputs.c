/* The files that -o and --aov name. */
#include "cli.h"

#include <string.h>

static bool has_many(const options *o) {
    return is_sequence(o) || (o->command == COMMAND_JOB && o->has_frames);
}

void name_output(const options *o, const char *pattern, uint32_t frame, char path[FILENAME_MAX]) {
    if (is_sequence(o) || o->command == COMMAND_JOB)
        number_path(pattern, frame, path);
    else
        snprintf(path, FILENAME_MAX, "%s", pattern);
}

bool wants_pictures(const options *o) {
    bool wanted = o->output || o->stats;
    for (int output = 0; output < CD_OUTPUT_COUNT; output++)
        wanted |= o->aovs[output] != NULL;
    return wanted;
}

bool check_output_name(const options *o, const char *pattern, cd_error *error) {
    char path[FILENAME_MAX];
    return !has_many(o) || cd_is_video_file(pattern) || number_path(pattern, 0, path) ||
           fail(error, CD_ERROR_ARGUMENT, "%s: a sequence needs a place for the number, as in frame-####.png", pattern);
}

static bool check_overlap(const options *o, cd_error *error) {
    const char *patterns[CD_OUTPUT_COUNT + LABEL_FILE_COUNT + 3] = {o->output, o->stats, o->saved_scene};
    memcpy(patterns + 3, o->aovs, sizeof o->aovs);
    memcpy(patterns + 3 + CD_OUTPUT_COUNT, o->label_files, sizeof o->label_files);
    uint64_t digests[COUNT_OF(patterns)];
    for (size_t i = 0, count = 0; i < COUNT_OF(patterns); i++) {
        if (!patterns[i])
            continue;
        char path[FILENAME_MAX];
        name_output(o, patterns[i], 0, path);
        digests[count] = digest_path(path);
        for (size_t earlier = 0; earlier < count; earlier++)
            if (digests[count] && digests[earlier] == digests[count])
                return fail(error, CD_ERROR_ARGUMENT, "%s: two outputs would be written to it", patterns[i]);
        count++;
    }
    return true;
}

/* The path of the video that the colour goes to, or NULL. */
static const char *find_video(const options *o) {
    return cd_is_video_file(o->output)                  ? o->output
           : cd_is_video_file(o->aovs[CD_OUTPUT_COLOR]) ? o->aovs[CD_OUTPUT_COLOR]
                                                        : NULL;
}

static bool check_video(const options *o, cd_error *error) {
    const char *path = find_video(o);
    if (path == o->output && cd_is_video_file(o->aovs[CD_OUTPUT_COLOR]))
        return fail(error, CD_ERROR_ARGUMENT, "%s: only one video can be written at a time", o->aovs[CD_OUTPUT_COLOR]);
    return !path || is_sequence(o) || o->command == COMMAND_JOB ||
           fail(error, CD_ERROR_ARGUMENT, "%s: a video needs `candela render` with --turntable, --frames or --orbit",
                path);
}

bool begin_video(const options *o, cd_video **video, cd_error *error) {
    const char *path = find_video(o);
    *video = path ? cd_video_create(path, o->fps, error) : NULL;
    return *video || !path;
}

static bool choose_outputs(const options *o, uint32_t *outputs, cd_error *error) {
    cd_output main_output = CD_OUTPUT_COLOR;
    if (!check_video(o, error))
        return false;
    if (o->output && !cd_is_video_file(o->output) &&
        !(cd_output_for_path(o->output, &main_output, error) && check_output_name(o, o->output, error)))
        return false;
    *outputs = o->output ? CD_OUTPUT_BIT(main_output) : 0;
    for (int output = 0; output < CD_OUTPUT_COUNT; output++) {
        if (!o->aovs[output])
            continue;
        bool is_video = output == CD_OUTPUT_COLOR && cd_is_video_file(o->aovs[output]);
        if (!(is_video || cd_output_check_path(output, o->aovs[output], error)) ||
            !check_output_name(o, o->aovs[output], error))
            return false;
        *outputs |= CD_OUTPUT_BIT(output);
    }
    return check_overlap(o, error);
}

bool check_call(options *o, cd_error *error) {
    bool writes_pictures = o->command & (COMMAND_RENDER | COMMAND_BENCH | COMMAND_JOB);
    if (!check_options(o, error) || !check_label_options(o, error) ||
        (writes_pictures && !choose_outputs(o, &o->render.outputs, error)))
        return false;
    float scale = o->render.settings.render_scale;
    if (scale != 0 && scale != 1 && o->render.outputs & ~CD_OUTPUT_BIT(CD_OUTPUT_COLOR))
        return fail(error, CD_ERROR_ARGUMENT, "--render-scale needs the colour, in a .png or .jpg, as the only output");
    return o->command != COMMAND_RENDER || wants_pictures(o) || wants_labels(o) ||
           fail(error, CD_ERROR_ARGUMENT, "say where the picture goes, as in -o picture.png");
}

static void claim_input(void *inputs, const cd_file_info *file) {
    if (!file->missing)
        claim_file(inputs, cd_system_examine_file(file->path).identity, 1);
}

/* Only a scene file that was named may be saved over, and only by --save-scene. */
static bool is_own_scene(const options *o, uint64_t identity) {
    for (int i = 0; i < o->file_count; i++)
        if (cd_system_examine_file(o->files[i]).identity == identity)
            return cd_is_scene_file(o->files[i]);
    return false;
}

static bool check_file(const options *o, const char *path, bool is_scene, const claims *inputs, claims *outputs,
                       cd_error *error) {
    cd_path_info info = cd_system_examine_file(path);
    if (info.exists && get_owner(inputs, info.identity) && !(is_scene && is_own_scene(o, info.identity)))
        return fail(error, CD_ERROR_ARGUMENT, "%s: is read for this scene, and an output would replace it", path);
    if (claim_file(outputs, digest_path(path), 1))
        return fail(error, CD_ERROR_ARGUMENT, "%s: two outputs would be written to it", path);
    if (o->command == COMMAND_JOB && info.is_stream && info.identity == cd_system_examine_file("/dev/stdout").identity)
        return fail(error, CD_ERROR_ARGUMENT, "%s: a batch's standard output is for its results", path);
    return cd_system_check_output(path, error);
}

bool check_outputs(session *s, uint32_t frames, cd_error *error) {
    const options *o = s->options;
    const char *patterns[CD_OUTPUT_COUNT + LABEL_FILE_COUNT + 2] = {o->output, o->stats};
    memcpy(patterns + 2, o->aovs, sizeof o->aovs);
    memcpy(patterns + 2 + CD_OUTPUT_COUNT, o->label_files, sizeof o->label_files);
    claims inputs = {0}, outputs = {0};
    bool ok = visit_inputs(s, claim_input, &inputs, error) &&
              (!o->saved_scene || check_file(o, o->saved_scene, true, &inputs, &outputs, error));
    for (size_t i = 0; ok && i < COUNT_OF(patterns); i++) {
        char path[FILENAME_MAX];
        uint32_t count = !patterns[i] ? 0 : has_many(o) && number_path(patterns[i], 0, path) ? frames : 1;
        for (uint32_t frame = 0; ok && frame < count; frame++) {
            name_output(o, patterns[i], frame, path);
            ok = check_file(o, path, false, &inputs, &outputs, error);
        }
    }
    clear_claims(&inputs);
    clear_claims(&outputs);
    return ok;
}

bool write_outputs(const options *o, const cd_picture *picture, uint32_t frame, cd_error *error) {
    for (int output = -1; output < CD_OUTPUT_COUNT; output++) {
        const char *pattern = output < 0 ? o->output : o->aovs[output];
        char path[FILENAME_MAX];
        if (!pattern || cd_is_video_file(pattern))
            continue;
        name_output(o, pattern, frame, path);
        if (!(output < 0                  ? cd_picture_save(picture, path, error)
              : output == CD_OUTPUT_DEPTH ? cd_picture_save_depth(picture, path, o->depth_scale, error)
                                          : cd_picture_save_output(picture, output, path, error)))
            return false;
    }
    return true;
}
