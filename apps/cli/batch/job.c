/* Reads a job. Its keys are the command line's flags, so the two cannot differ. */
#include "batch.h"

#include <stdlib.h>
#include <string.h>

#define WORD_SIZE (2 * FILENAME_MAX)

/* A list, of lists too, becomes numbers with commas between them. */
static bool append_value(char word[WORD_SIZE], const json_t *value) {
    size_t length = strlen(word), room = WORD_SIZE - length;
    if (json_is_array(value)) {
        bool ok = json_array_size(value) > 0;
        for (size_t i = 0; ok && i < json_array_size(value); i++) {
            strncat(word, i > 0 ? "," : "", WORD_SIZE - 1 - strlen(word));
            ok = append_value(word, json_array_get(value, i));
        }
        return ok;
    }
    if (json_is_number(value))
        return (size_t)snprintf(word + length, room, "%.17g", json_number_value(value)) < room;
    const char *text = json_is_boolean(value) ? (json_is_true(value) ? "on" : "off") : json_string_value(value);
    return text && (size_t)snprintf(word + length, room, "%s", text) < room;
}

static char *keep(batch_job *job, const char *word, cd_error *error) {
    json_t *text = json_string_nocheck(word);
    if (json_array_append_new(job->words, text) == 0)
        return (char *)json_string_value(text);
    fail(error, CD_ERROR_MEMORY, "out of memory");
    return NULL;
}

static bool set_flag(batch_job *job, options *o, const char *key, const json_t *value, cd_error *error) {
    char word[WORD_SIZE];
    snprintf(word, sizeof word, "--%.60s=", key);
    for (char *at = word; (at = strchr(at, '_'));)
        *at = '-';
    if (!has_flag(o->command, word))
        return fail(error, CD_ERROR_ARGUMENT, "%s no \"%s\"",
                    o->command == COMMAND_JOB ? "the settings have" : "a camera has", key);
    if (strcmp(key, "size") == 0 && json_array_size(value) == 2)
        snprintf(word, sizeof word, "--size=%gx%g", json_number_value(json_array_get(value, 0)),
                 json_number_value(json_array_get(value, 1)));
    else if (!append_value(word, value))
        return fail(error, CD_ERROR_ARGUMENT, "\"%s\" needs text, a number, true, false or a list of numbers", key);
    char *kept = keep(job, word, error);
    return kept && parse_flag(o, kept, NULL, error);
}

static bool set_flags(batch_job *job, options *o, command kind, json_t *object, cd_error *error) {
    if (object && !json_is_object(object))
        return fail(error, CD_ERROR_ARGUMENT, "%s must be a JSON object",
                    kind == COMMAND_JOB ? "the settings" : "a camera");
    o->command = kind;
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        bool repeats = strcmp(key, "set") == 0 && json_is_array(value);
        for (size_t i = 0; i < (repeats ? json_array_size(value) : 1); i++)
            if (!set_flag(job, o, key, repeats ? json_array_get(value, i) : value, error))
                return false;
    }
    o->command = COMMAND_JOB;
    return true;
}

static bool read_models(batch_job *job, const json_t *models, cd_error *error) {
    options *o = &job->options;
    o->file_count = json_is_array(models) ? (int)json_array_size(models) : 1;
    o->files = calloc((size_t)o->file_count + 1, sizeof *o->files);
    bool ok = o->files && o->file_count > 0;
    for (int i = 0; ok && i < o->file_count; i++)
        ok = (o->files[i] = json_string_value(json_is_array(models) ? json_array_get(models, i) : models)) != NULL;
    return ok || fail(error, CD_ERROR_ARGUMENT, "\"model\" must be a path, or a list of paths");
}

/* Reads only the keys on which the number depends. */
static uint32_t count_cameras(const json_t *cameras, cd_error *error) {
    static const char *const keys[] = {"orbit", "sphere", "random", "elevation"};
    size_t listed = json_is_array(cameras) ? json_array_size(cameras) : 1;
    if (listed == 0 || listed > MAX_VIEWS)
        return fail(error, CD_ERROR_ARGUMENT, "\"cameras\" must be a list, or {\"orbit\": N}, of 1 to %d views",
                    MAX_VIEWS);
    batch_job some = {{COMMAND_CAMERA}, .words = json_array()};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(keys); i++) {
        const json_t *value = json_object_get(cameras, keys[i]);
        ok = !value || set_flag(&some, &some.options, keys[i], value, error);
    }
    cd_orbit_desc orbit = describe_orbit(&some.options);
    uint32_t count = !ok ? 0 : has_orbit(&some.options) ? cd_orbit_count_views(&orbit, error) : (uint32_t)listed;
    free_job(&some);
    return count;
}

uint32_t count_views(const json_t *job) {
    cd_error ignored;
    return count_cameras(json_object_get(job, "cameras"), &ignored);
}

static bool read_cameras(batch_job *job, cd_error *error) {
    job->view_count = count_cameras(job->cameras, error);
    job->options.has_frames = job->view_count > 1;
    return job->view_count > 0;
}

static bool read_outputs(batch_job *job, json_t *outputs, cd_error *error) {
    static const char *const label_files[LABEL_FILE_COUNT] = {"annotations", "flow", "backward_flow"};
    options *o = &job->options;
    const char *name;
    json_t *path;
    json_object_foreach(outputs, name, path) {
        const char **place = strcmp(name, "stats") == 0 ? &o->stats : strcmp(name, "dataset") == 0 ? &o->dataset : NULL;
        for (int file = 0; file < LABEL_FILE_COUNT; file++)
            place = strcmp(name, label_files[file]) == 0 ? &o->label_files[file] : place;
        for (int output = 0; output < CD_OUTPUT_COUNT; output++)
            place = strcmp(name, cd_output_get_name(output)) == 0 ? &o->aovs[output] : place;
        if (!place || !json_is_string(path))
            return fail(error, CD_ERROR_ARGUMENT,
                        "the output \"%s\" is not a path for stats, annotations, flow, backward_flow, dataset, color, "
                        "radiance, " AUXILIARY_OUTPUTS,
                        name);
        *place = json_string_value(path);
    }
    return (json_object_size(outputs) > 0 ||
            fail(error, CD_ERROR_ARGUMENT, "a job needs outputs, as in \"outputs\": {\"color\": \"view-##.png\"}")) &&
           (!o->stats || check_output_name(o, o->stats, error));
}

/* A copy. What `name` holds is the user's own. */
static json_t *lower_keys(json_t *json) {
    if (!json_is_object(json) && !json_is_array(json))
        return json_incref(json);
    json_t *copy = need_memory(json_is_array(json) ? json_array() : json_object()), *value;
    for (size_t i = 0; i < json_array_size(json); i++)
        json_array_append_new(copy, lower_keys(json_array_get(json, i)));
    const char *key;
    json_object_foreach(json, key, value) {
        char *lower = to_lower(memcpy(need_memory(malloc(strlen(key) + 1)), key, strlen(key) + 1));
        json_object_set_new(copy, json_object_get(json, lower) ? key : lower,
                            strcmp(lower, "name") == 0 ? json_incref(value) : lower_keys(value));
        free(lower);
    }
    return copy;
}

json_t *load_job(const char *line, json_error_t *why) {
    size_t length = strlen(line);
    while (length > 0 && strchr(", \t\r", line[length - 1]))
        length--;
    json_t *typed = json_loadb(line, length, JSON_REJECT_DUPLICATES, why), *job = lower_keys(typed);
    json_decref(typed);
    return job;
}

bool parse_job(batch_job *job, const options *defaults, const char *line, cd_error *error) {
    json_error_t why;
    *job = (batch_job){*defaults, load_job(line, &why), json_array()};
    job->options.files = NULL;
    json_t *name, *models = NULL, *settings = NULL, *outputs = NULL;
    if (!job->json || json_unpack_ex(job->json, &why, JSON_STRICT, "{s?o,s?o,s?o,s?o,s?o}", "name", &name, "model",
                                     &models, "cameras", &job->cameras, "settings", &settings, "outputs", &outputs))
        return fail(error, CD_ERROR_FORMAT,
                    "a job is a JSON object with name, model, cameras, settings and outputs: %s", why.text);
    bool ok = read_models(job, models, error) && read_cameras(job, error) &&
              set_flags(job, &job->options, COMMAND_JOB, settings, error) && read_outputs(job, outputs, error);
    options view;
    for (uint32_t i = 0; ok && i < (json_is_array(job->cameras) ? job->view_count : 1); i++)
        ok = get_view_options(job, i, &view, error);
    return ok;
}

bool get_view_options(batch_job *job, uint32_t view, options *o, cd_error *error) {
    *o = job->options;
    json_t *camera = json_is_array(job->cameras) ? json_array_get(job->cameras, view) : job->cameras;
    if (!set_flags(job, o, COMMAND_CAMERA, camera, error) || (json_is_array(job->cameras) && !check_options(o, error)))
        return fail(error, error->code, "camera %u: %s", view, error->message);
    if (json_is_array(job->cameras) && has_orbit(o))
        return fail(error, CD_ERROR_ARGUMENT, "camera %u: an orbit stands in place of the list of cameras, not in it",
                    view);
    return check_call(o, error);
}

void free_job(batch_job *job) {
    free(job->options.files);
    json_decref(job->json);
    json_decref(job->words);
}
