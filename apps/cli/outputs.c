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

bool check_output_name(const options *o, const char *pattern, cd_error *error) {
    char path[FILENAME_MAX];
    return !has_many(o) || number_path(pattern, 0, path) ||
           fail(error, CD_ERROR_ARGUMENT, "%s: a sequence needs a place for the number, as in frame-####.png", pattern);
}

static bool check_overlap(const options *o, cd_error *error) {
    const char *patterns[CD_OUTPUT_COUNT + 3] = {o->output, o->stats, o->saved_scene};
    memcpy(patterns + 3, o->aovs, sizeof o->aovs);
    uint64_t digests[COUNT_OF(patterns)];
    for (size_t i = 0, count = 0; i < COUNT_OF(patterns); i++) {
        if (!patterns[i])
            continue;
        char path[FILENAME_MAX];
        name_output(o, patterns[i], 0, path);
        digests[count] = digest_path(path);
        for (size_t earlier = 0; earlier < count; earlier++)
            if (digests[earlier] == digests[count])
                return fail(error, CD_ERROR_ARGUMENT, "%s: two outputs would be written to it", patterns[i]);
        count++;
    }
    return true;
}

bool choose_outputs(const options *o, uint32_t *outputs, cd_error *error) {
    cd_output main_output = CD_OUTPUT_COLOR;
    if (o->output && !(cd_output_for_path(o->output, &main_output, error) && check_output_name(o, o->output, error)))
        return false;
    *outputs = o->output ? CD_OUTPUT_BIT(main_output) : 0;
    for (int output = 0; output < CD_OUTPUT_COUNT; output++) {
        if (!o->aovs[output])
            continue;
        if (!cd_output_check_path(output, o->aovs[output], error) || !check_output_name(o, o->aovs[output], error))
            return false;
        *outputs |= CD_OUTPUT_BIT(output);
    }
    return check_overlap(o, error);
}

bool write_outputs(const options *o, const cd_picture *picture, uint32_t frame, cd_error *error) {
    for (int output = -1; output < CD_OUTPUT_COUNT; output++) {
        const char *pattern = output < 0 ? o->output : o->aovs[output];
        char path[FILENAME_MAX];
        if (!pattern)
            continue;
        name_output(o, pattern, frame, path);
        if (!(output < 0 ? cd_picture_save(picture, path, error)
                         : cd_picture_save_output(picture, output, path, error)))
            return false;
    }
    return true;
}
