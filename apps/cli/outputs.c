/* The files that -o and --aov name. */
#include "cli.h"

#include <string.h>

static bool has_many(const options *o) {
    return is_sequence(o) || (o->command == COMMAND_JOB && o->has_frames);
}

void name_output(const options *o, const char *pattern, uint32_t frame, char path[FILENAME_MAX]) {
    if (is_sequence(o) || o->command == COMMAND_JOB)
        number_path(pattern, frame, path, FILENAME_MAX);
    else
        snprintf(path, FILENAME_MAX, "%s", pattern);
}

bool check_output_name(const options *o, const char *pattern, cd_error *error) {
    char path[FILENAME_MAX];
    return !has_many(o) || number_path(pattern, 0, path, sizeof path) ||
           fail(error, CD_ERROR_ARGUMENT, "%s: a sequence needs a place for the number, as in frame-####.png", pattern);
}

static bool is_named_before(const options *o, int output) {
    bool named = o->output && strcmp(o->output, o->aovs[output]) == 0;
    for (int earlier = 0; earlier < output; earlier++)
        named |= o->aovs[earlier] && strcmp(o->aovs[earlier], o->aovs[output]) == 0;
    return named;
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
        if (is_named_before(o, output))
            return fail(error, CD_ERROR_ARGUMENT, "%s: two outputs would be written to it", o->aovs[output]);
        *outputs |= CD_OUTPUT_BIT(output);
    }
    return true;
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
