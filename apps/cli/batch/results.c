/* The file of results, from which a batch goes on where it stopped. Only where each line lies is kept in memory. */
#include "batch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void get_job_key(const options *o, const char *line, char key[KEY_SIZE]) {
    snprintf(key, KEY_SIZE, "%016" PRIx64, digest_text(o->job_digest, line));
}

static bool fail_file(const char *path, cd_error *error) {
    return fail(error, CD_ERROR_FILE, "%s: cannot keep the results: %s", path, strerror(errno));
}

static const char *get_key(const json_t *result) {
    return json_string_value(json_object_get(result, "key"));
}

static void remember(results *r, const char *key, long offset) {
    r->waste += json_object_get(r->offsets, key) != NULL;
    json_object_set_new(r->offsets, key, json_integer(offset));
}

/* A kill can cut a result short. Any other line means that this is someone else's file. */
static bool read_index(results *r, cd_error *error) {
    static const char start[] = "{\"line\":";
    bool ok = true;
    char *line;
    r->waste = 0;
    json_object_clear(r->offsets);
    rewind(r->file);
    for (long offset = 0; ok && (line = read_line(r->file)); offset = ftell(r->file)) {
        json_t *result = json_loads(line, 0, NULL);
        size_t length = strlen(line) < strlen(start) ? strlen(line) : strlen(start);
        if (get_key(result) && !feof(r->file))
            remember(r, get_key(result), offset);
        else if (strncmp(line, start, length) == 0)
            r->waste++;
        else
            ok = fail(error, CD_ERROR_FORMAT, "%s: holds something other than results; choose another --results",
                      r->path);
        json_decref(result);
        free(line);
    }
    return ok && (!ferror(r->file) || fail_file(r->path, error));
}

static char *read_at(results *r, const json_t *offset) {
    return offset && fseek(r->file, (long)json_integer_value(offset), SEEK_SET) == 0 ? read_line(r->file) : NULL;
}

/* Leaves one whole line for each job. */
static bool drop_waste(results *r, cd_error *error) {
    char path[FILENAME_MAX + 8];
    snprintf(path, sizeof path, "%s.new", r->path);
    FILE *file = fopen(path, "w");
    bool ok = file != NULL;
    for (void *at = json_object_iter(r->offsets); ok && at; at = json_object_iter_next(r->offsets, at)) {
        char *line = read_at(r, json_object_iter_value(at));
        ok = line && fprintf(file, "%s\n", line) > 0;
        free(line);
    }
    ok = file && fclose(file) == 0 && ok && rename(path, r->path) == 0 && (r->file = freopen(r->path, "a+", r->file));
    return ok ? read_index(r, error) : fail_file(path, error);
}

bool open_results(results *r, const options *o, cd_error *error) {
    *r = (results){.offsets = json_object()};
    const char *list = o->files[0], *suffix = strrchr(list, '.');
    int stem = (int)(suffix && strcmp(suffix, ".jsonl") == 0 ? (size_t)(suffix - list) : strlen(list));
    if (o->results)
        snprintf(r->path, sizeof r->path, "%s", o->results);
    else if (strcmp(list, "-") == 0)
        return true;
    else if (o->shard_count > 1)
        snprintf(r->path, sizeof r->path, "%.*s.results-%u-of-%u.jsonl", stem, list, o->shard, o->shard_count);
    else
        snprintf(r->path, sizeof r->path, "%.*s.results.jsonl", stem, list);
    cd_system_make_folders(r->path);
    r->file = fopen(r->path, "a+");
    return (r->file || fail_file(r->path, error)) && read_index(r, error) && (r->waste == 0 || drop_waste(r, error));
}

bool close_results(results *r, bool ok, cd_error *error) {
    ok = ok && (r->waste == 0 || drop_waste(r, error));
    if (r->file && fclose(r->file) != 0 && ok)
        ok = fail_file(r->path, error);
    json_decref(r->offsets);
    return ok;
}

static bool has_files(const json_t *result) {
    const char *name;
    json_t *pattern;
    json_object_foreach(json_object_get(result, "outputs"), name, pattern) {
        for (uint32_t view = 0; view < json_array_size(json_object_get(result, "cameras")); view++) {
            char path[FILENAME_MAX];
            number_path(json_is_string(pattern) ? json_string_value(pattern) : "", view, path, sizeof path);
            if (!cd_system_has_file(path))
                return false;
        }
    }
    return true;
}

json_t *find_result(results *r, const options *o, const char *key) {
    char *line = read_at(r, json_object_get(r->offsets, key));
    json_t *result = line ? json_loads(line, 0, NULL) : NULL;
    free(line);
    if (json_object_get(result, "error") ? !o->retry : has_files(result))
        return result;
    json_decref(result);
    return NULL;
}

bool add_result(results *r, const json_t *result, cd_error *error) {
    if (!r->file)
        return true;
    bool ok = fseek(r->file, 0, SEEK_END) == 0;
    remember(r, get_key(result), ftell(r->file));
    return (ok && json_dumpf(result, r->file, JSON_COMPACT) == 0 && fputc('\n', r->file) != EOF &&
            fflush(r->file) == 0) ||
           fail_file(r->path, error);
}
