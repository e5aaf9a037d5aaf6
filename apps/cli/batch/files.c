/* The files that a job writes and reads, from its line or its result. */
#include "batch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A dataset's pictures are stood for by their records. */
static const char *get_pattern(const char *name, const json_t *value, char own[FILENAME_MAX]) {
    if (!json_is_string(value) || strcmp(name, "dataset") != 0)
        return json_is_string(value) ? json_string_value(value) : "";
    uint32_t scene = split_dataset(json_string_value(value), own);
    char *first = need_memory(cd_dataset_locate_record(own, scene, 0)), *number = strrchr(first, '/') + 1;
    memset(number, '#', strspn(number, "0"));
    snprintf(own, FILENAME_MAX, "%s", first);
    free(first);
    return own;
}

void list_outputs(const json_t *job, uint32_t views, digests *files) {
    const char *name;
    json_t *pattern;
    files->count = 0;
    json_object_foreach(json_object_get(job, "outputs"), name, pattern) {
        if (!json_is_string(pattern))
            continue;
        char resolved[FILENAME_MAX], path[FILENAME_MAX];
        resolve_folder(get_pattern(name, pattern, path), resolved);
        bool numbered = true;
        for (uint32_t view = 0; numbered && view < views; view++) {
            numbered = number_path(resolved, view, path);
            if (!PUSH(files, digest_resolved(path)))
                need_memory(NULL);
        }
    }
}

/* Uses the status change time, since `cp -p` and `unzip` set the modification time back. */
static json_t *make_stamp(cd_path_info info) {
    return info.exists ? json_sprintf("%" PRIu64 " %" PRIu64, info.size, info.changed) : json_null();
}

static json_t *stamp_file(const char *path) {
    return make_stamp(cd_system_examine_file(path));
}

static void add_input(json_t *inputs, const char *path) {
    if (path)
        json_object_set_new(inputs, path, stamp_file(path));
}

/* A file that has changed since it was read, or whose path JSON cannot hold, gets a stamp that no file has. */
void stamp_input(void *inputs, const cd_file_info *file) {
    cd_path_info now = cd_system_examine_file(file->path);
    bool same = file->missing ? !now.exists : now.size == file->size && now.modified == (uint64_t)file->modified;
    json_t *key = need_memory(text_to_json(file->path));
    if (same && strcmp(json_string_value(key), file->path) == 0)
        add_input(inputs, json_object_get(inputs, file->path) ? NULL : file->path);
    else
        json_object_set_new(inputs, json_string_value(key), json_string("unknown"));
    json_decref(key);
}

json_t *stamp_named_inputs(const options *defaults, const json_t *job) {
    json_t *inputs = json_object();
    const json_t *models = json_object_get(job, "model");
    const json_t *sky = json_object_get(json_object_get(job, "settings"), "env");
    add_input(inputs, json_string_value(models));
    for (size_t i = 0; i < json_array_size(models); i++)
        add_input(inputs, json_string_value(json_array_get(models, i)));
    const char *map = sky ? json_string_value(sky) : defaults->sky_map;
    if (map && strchr(map, '.'))
        add_input(inputs, map);
    for (int i = 0; i < defaults->plugin_count; i++) /* as they were loaded, since a worker keeps its code */
        json_object_set_new(inputs, defaults->plugin_paths[i], make_stamp(defaults->plugin_files[i]));
    return inputs;
}

bool have_changed(json_t *inputs) {
    const char *path;
    json_t *stamp;
    json_object_foreach(inputs, path, stamp) {
        json_t *now = stamp_file(path);
        bool same = json_equal(now, stamp);
        json_decref(now);
        if (!same)
            return true;
    }
    return false;
}

uint64_t find_newest(json_t *inputs) {
    uint64_t newest = 0;
    const char *path;
    json_t *stamp;
    json_object_foreach(inputs, path, stamp) {
        uint64_t modified = cd_system_examine_file(path).modified;
        newest = modified > newest ? modified : newest;
    }
    return newest;
}

bool has_outputs(const json_t *result, uint64_t since) {
    const char *name;
    json_t *pattern;
    json_object_foreach(json_object_get(result, "outputs"), name, pattern) {
        for (uint32_t view = 0; view < json_array_size(json_object_get(result, "cameras")); view++) {
            char own[FILENAME_MAX], path[FILENAME_MAX];
            number_path(get_pattern(name, pattern, own), view, path);
            cd_path_info info = cd_system_examine_file(path);
            if (!info.is_stream && (info.size == 0 || info.is_folder || info.modified < since))
                return false;
        }
    }
    return true;
}
