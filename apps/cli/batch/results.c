/* The results file, from which a batch resumes. Only the offset of each line is kept in memory. */
#include "batch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void get_job_key(const options *o, const char *line, const char *refusal, char key[KEY_SIZE]) {
    snprintf(key, KEY_SIZE, "%016" PRIx64, digest_text(digest_text(o->job_digest, line), refusal));
}

void set_error(json_t *result, const char *why) {
    json_object_set_new(result, "status", json_string("error"));
    json_object_set_new(result, "error", text_to_json(why));
}

void set_transient(json_t *result) {
    json_object_set_new(result, "transient", json_true());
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

/* A result no longer stands once a later job has written over any of its files. */
static void forget_overwritten(results *r, const claims *losers) {
    json_t *offset;
    const char *key;
    void *next;
    json_object_foreach_safe(r->offsets, next, key, offset) {
        if (get_owner(losers, (uint64_t)json_integer_value(offset) + 1)) {
            json_object_del(r->offsets, key);
            r->waste++;
        }
    }
}

/* A failure has no cameras, and may have written any of its views. */
static void claim_outputs(const json_t *result, size_t owner, claims *files, claims *losers) {
    size_t views = json_array_size(json_object_get(result, "cameras"));
    if (views == 0)
        views = (size_t)json_integer_value(json_object_get(result, "views"));
    digests own = {0};
    list_outputs(result, views > 0 && views <= MAX_VIEWS ? (uint32_t)views : 1, &own);
    for (size_t i = 0; i < own.count; i++) {
        size_t earlier = claim_file(files, own.items[i], owner);
        if (earlier != owner)
            claim_file(losers, earlier, owner);
    }
    free(own.items);
}

/* A kill can cut a result short. Any other line means that this is someone else's file. */
static bool read_index(results *r, cd_error *error) {
    static const char start[] = "{\"line\":";
    bool ok = fseek(r->file, 0, SEEK_SET) == 0 || fail_file(r->path, error);
    char *line;
    claims files = {0}, losers = {0};
    r->waste = 0;
    json_object_clear(r->offsets);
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
        claim_outputs(result, (size_t)offset + 1, &files, &losers);
        json_decref(result);
        free(line);
    }
    forget_overwritten(r, &losers);
    clear_claims(&files);
    clear_claims(&losers);
    return ok && (!ferror(r->file) || fail_file(r->path, error));
}

static char *read_at(const results *r, const json_t *offset) {
    return offset && fseek(r->file, (long)json_integer_value(offset), SEEK_SET) == 0 ? read_line(r->file) : NULL;
}

/* One whole line for each job. */
static bool write_standing(FILE *stream, const void *user, cd_error *error) {
    const results *r = user;
    const char *key;
    json_t *offset;
    json_object_foreach(r->offsets, key, offset) {
        char *line = read_at(r, offset);
        if (!line)
            return fail_file(r->path, error);
        fprintf(stream, "%s\n", line);
        free(line);
    }
    return true;
}

static bool take_file(results *r, cd_error *error) {
    r->file = r->file ? freopen(r->path, "a+", r->file) : fopen(r->path, "a+");
    if (!r->file)
        return fail_file(r->path, error);
    if (!cd_system_lock_file(r->file))
        return fail(error, CD_ERROR_FILE, "%s: another batch is keeping its results there", r->path);
    return read_index(r, error);
}

bool open_results(results *r, const options *o, cd_error *error) {
    *r = (results){.offsets = json_object()};
    const char *list = o->files[0], *suffix = strrchr(list, '.');
    int stem = (int)(suffix && strcmp(suffix, ".jsonl") == 0 ? (size_t)(suffix - list) : strlen(list));
    if (o->results)
        snprintf(r->path, sizeof r->path, "%s", o->results);
    else if (strcmp(list, "-") == 0 || cd_system_examine_file(list).is_stream)
        return true;
    else if (o->shard_count > 1)
        snprintf(r->path, sizeof r->path, "%.*s.results-%u-of-%u.jsonl", stem, list, o->shard, o->shard_count);
    else
        snprintf(r->path, sizeof r->path, "%.*s.results.jsonl", stem, list);
    r->is_stream = cd_system_examine_file(r->path).is_stream;
    if (r->is_stream)
        return o->dry_run || (r->file = fopen(r->path, "a")) || fail_file(r->path, error);
    if (o->dry_run) { /* another batch may be adding to the file */
        r->file = fopen(r->path, "r");
        return r->file ? read_index(r, error) : errno == ENOENT || fail_file(r->path, error);
    }
    cd_system_make_folders(r->path);
    return take_file(r, error) &&
           (r->waste == 0 || (cd_system_write_stream(r->path, write_standing, r, error) && take_file(r, error)));
}

bool close_results(results *r, bool ok, cd_error *error) {
    if (ok && r->has_grown)
        ok = read_index(r, error) && (r->waste == 0 || cd_system_write_stream(r->path, write_standing, r, error));
    if (r->file && fclose(r->file) != 0 && ok)
        ok = fail_file(r->path, error);
    json_decref(r->offsets);
    return ok;
}

json_t *find_result(results *r, const char *key) {
    char *line = read_at(r, json_object_get(r->offsets, key));
    json_t *result = line ? json_loads(line, 0, NULL) : NULL;
    free(line);
    return result;
}

static bool is_same(const json_t *a, const json_t *b, const char *key) {
    const json_t *left = json_object_get(a, key), *right = json_object_get(b, key);
    return left == right || json_equal(left, right);
}

/* A result of 0.1 has no inputs, so its files are judged by their age, as `make` would. Nor has it a failure's cause.
 */
bool is_up_to_date(const options *o, json_t *result, json_t *fresh) {
    json_t *inputs = json_object_get(result, "inputs"), *timeout = json_object_get(result, "timeout");
    if (!is_same(result, fresh, "plugins") ||
        (inputs && (have_changed(inputs) || !is_same(result, fresh, "allowed_folders"))))
        return false;
    if (!json_object_get(result, "error"))
        return has_outputs(result, inputs ? 0 : find_newest(json_object_get(fresh, "inputs")));
    if (!inputs || (timeout && o->timeout > json_number_value(timeout)))
        set_transient(result);
    return !o->retry && (o->dry_run || !json_object_get(result, "transient"));
}

bool add_result(results *r, const json_t *result, cd_error *error) {
    if (!r->file)
        return true;
    bool ok = r->is_stream || fseek(r->file, 0, SEEK_END) == 0;
    r->has_grown = !r->is_stream;
    if (r->has_grown)
        remember(r, get_key(result), ftell(r->file));
    return (ok && json_dumpf(result, r->file, JSON_COMPACT) == 0 && fputc('\n', r->file) != EOF &&
            fflush(r->file) == 0) ||
           fail_file(r->path, error);
}
