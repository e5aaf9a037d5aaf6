/* candela batch: goes through the list, and reports on each job. */
#include "batch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BAR_SECONDS 0.1
#define REFUSAL_SIZE 96
#define OWN_FILE SIZE_MAX /* as the owner of the list and of the results */

typedef struct batch {
    const options *options;
    FILE *list;
    claims outputs, inputs; /* each file with a line that writes it, or that names it as a model or environment */
    results results;
    json_t *datasets; /* the folders that its jobs have added to, as keys */
    supervisor supervisor;
    size_t total;                  /* of this shard's jobs; 0 for a stream */
    size_t ended, earlier, failed; /* `ended` includes the other two */
    size_t views;                  /* drawn in this run */
    bool has_bar;
    double began, shown;
} batch;

/* Drops the byte order mark that Windows editors put before the first line. */
static char *read_job(FILE *list) {
    char *line = read_line(list);
    if (line && strncmp(line, "\xef\xbb\xbf", 3) == 0)
        memmove(line, line + 3, strlen(line) - 2);
    return line;
}

static bool is_blank(const char *line) {
    return !line[strspn(line, " \t\r")];
}

/* Comments are not jobs, and neither are the brackets of a JSON array that has one job on each line. */
static bool is_job(const char *line) {
    line += strspn(line, " \t");
    return !is_blank(line + (line[0] == '[' || line[0] == ']')) && line[0] != '#' && strncmp(line, "//", 2) != 0;
}

static bool is_ours(const options *o, size_t job) {
    return job % o->shard_count == o->shard;
}

static void show_progress(void *user) {
    batch *b = user;
    double now = cd_system_get_seconds(), done = (double)(b->ended - b->earlier);
    if (!b->has_bar || now < b->shown + BAR_SECONDS)
        return;
    for (int slot = 0; slot < BATCH_SLOTS; slot++)
        done += b->supervisor.job_slots[slot].done;
    double left = (double)(b->total - b->earlier) - done;
    char count[96];
    snprintf(count, sizeof count, "%zu/%zu jobs, %zu failed", b->ended, b->total, b->failed);
    print_bar(1 - left / (double)b->total, count, done > 0 ? (now - b->began) * left / done : -1);
    b->shown = now;
}

static void clear_bar(batch *b) {
    if (b->shown > 0)
        fputs("\r\033[K", stderr);
    b->shown = 0;
}

static bool print_result(batch *b, json_t *result, cd_error *error) {
    const char *why = json_string_value(json_object_get(result, "error"));
    const char *dataset = json_string_value(json_object_get(result, "dataset"));
    bool is_old_failure = json_object_get(result, "old") != NULL; /* whose folder may be gone */
    if (dataset && !is_old_failure && !b->options->dry_run &&
        json_object_set_new(b->datasets, dataset, json_true()) != 0)
        need_memory(NULL);
    b->ended++;
    b->failed += why != NULL;
    clear_bar(b);
    if (why && !b->options->dry_run) {
        char prefix[96];
        snprintf(prefix, sizeof prefix, "line %lld%s: ", (long long)json_integer_value(json_object_get(result, "line")),
                 json_object_get(result, "old") ? " (old, from an earlier run; --retry tries it again)" : "");
        print_diagnostic(prefix, why);
    }
    bool ok = print_json(json_incref(result), JSON_COMPACT, error);
    fflush(stdout);
    show_progress(b);
    return ok;
}

static bool receive_result(void *user, json_t *result, cd_error *error) {
    batch *b = user;
    b->views += json_array_size(json_object_get(result, "cameras"));
    return add_result(&b->results, result, error) && print_result(b, result, error);
}

/* NULL for none. */
static json_t *list_paths(const char *const *paths, int count) {
    json_t *list = count > 0 ? json_array() : NULL;
    for (int i = 0; i < count; i++)
        json_array_append_new(list, text_to_json(paths[i]));
    return list;
}

/* A refused job lists no outputs, since it writes none. The inputs are stamped before they are read, so that a
 * change while the job runs shows. */
static json_t *begin_result(const options *o, const json_t *job, size_t number, const char *key, const char *refusal) {
    json_t *result = need_memory(
        json_pack("{s:I,s:s,s:O*,s:O*,s:s,s:O*,s:i,s:o,s:o*,s:o*}", "line", (json_int_t)number, "key", key, "name",
                  json_object_get(job, "name"), "model", json_object_get(job, "model"), "status", "pending", "outputs",
                  refusal[0] ? NULL : json_object_get(job, "outputs"), "views", (int)count_views(job), "inputs",
                  stamp_named_inputs(o, job), "allowed_folders", list_paths(o->folders, o->folder_count), "plugins",
                  list_paths(o->plugin_paths, o->plugin_count)));
    if (refusal[0])
        set_error(result, refusal);
    return result;
}

/* Claims the models and the environment that a job names. Returns an earlier line that writes one of them, or 0. */
static size_t claim_inputs(batch *b, const json_t *job, size_t number) {
    json_t *inputs = job ? stamp_named_inputs(b->options, job) : NULL, *stamp;
    const char *path;
    size_t writer = 0;
    json_object_foreach(inputs, path, stamp) {
        uint64_t file = digest_path(path);
        if (!get_owner(&b->inputs, file))
            claim_file(&b->inputs, file, number);
        writer = writer ? writer : get_owner(&b->outputs, file);
    }
    json_decref(inputs);
    return writer == OWN_FILE ? 0 : writer;
}

/* Claims a job's outputs, or else says why it must not run. */
static void claim_job(batch *b, const json_t *job, size_t number, char refusal[REFUSAL_SIZE]) {
    /* Only a stream gets here with a writer, since a file's inputs are all claimed before its first job runs. */
    size_t writer = claim_inputs(b, job, number);
    if (writer)
        snprintf(refusal, REFUSAL_SIZE, "its model or environment is an output of line %zu", writer);
    digests files = {0};
    list_outputs(job, count_views(job), &files);
    for (size_t i = 0; !refusal[0] && i < files.count; i++) {
        size_t owner = get_owner(&b->outputs, files.items[i]), reader = get_owner(&b->inputs, files.items[i]);
        if (owner == OWN_FILE)
            snprintf(refusal, REFUSAL_SIZE, "it would write over the list of jobs, or the results");
        else if (owner)
            snprintf(refusal, REFUSAL_SIZE, "it would write over an output of line %zu", owner);
        else if (reader)
            snprintf(refusal, REFUSAL_SIZE, "it would write over the model or environment of line %zu", reader);
    }
    for (size_t i = 0; !refusal[0] && i < files.count; i++)
        claim_file(&b->outputs, files.items[i], number);
    free(files.items);
}

static void reset_claims(batch *b) {
    clear_claims(&b->outputs);
    if (b->list != stdin)
        claim_file(&b->outputs, digest_path(b->options->files[0]), OWN_FILE);
    if (b->results.path[0])
        claim_file(&b->outputs, digest_path(b->results.path), OWN_FILE);
}

/* Takes over `line`. `refusal` is empty for a job that may run. */
static bool take_job(batch *b, char *line, const json_t *job, size_t number, const char *refusal, cd_error *error) {
    char key[KEY_SIZE];
    get_job_key(b->options, line, refusal, key);
    json_t *known = find_result(&b->results, key), *fresh = begin_result(b->options, job, number, key, refusal);
    bool stands = known && !refusal[0] && is_up_to_date(b->options, known, fresh),
         is_new = !stands && !b->options->dry_run;
    json_t *result = stands ? known : fresh;
    json_decref(stands ? fresh : known);
    if (is_new && !refusal[0])
        return submit_job(&b->supervisor, line, result, error);
    b->earlier += stands;
    json_object_set_new(result, "line", json_integer((json_int_t)number));
    if (stands && json_object_get(result, "error"))
        json_object_set_new(result, "old", json_true());
    bool ok = is_new ? receive_result(b, result, error) : print_result(b, result, error);
    json_decref(result);
    free(line);
    return ok;
}

/* The jobs of other shards claim their files too. In a stream, an empty line asks for the results so far, after which
 * their files may be written again. */
static bool run_list(batch *b, cd_error *error) {
    bool ok = true;
    char *line;
    reset_claims(b);
    for (size_t number = 1, index = 0; ok && (line = read_job(b->list)); number++) {
        bool blank = is_blank(line);
        json_t *job = load_job(line, NULL);
        char refusal[REFUSAL_SIZE] = "";
        claim_job(b, job, number, refusal);
        if (is_job(line) && is_ours(b->options, index++))
            ok = take_job(b, line, job, number, refusal, error);
        else
            free(line);
        json_decref(job);
        if (blank && b->list == stdin) {
            ok = finish_jobs(&b->supervisor, error);
            reset_claims(b);
            clear_claims(&b->inputs);
        }
    }
    return ok && finish_jobs(&b->supervisor, error) &&
           (!ferror(b->list) || fail(error, CD_ERROR_FILE, "%s: cannot be read", b->options->files[0]));
}

/* Counts this shard's jobs, and claims the inputs of every shard, so that no job replaces those of a later one. */
static void scan_list(batch *b) {
    char *line;
    for (size_t number = 1, index = 0; (line = read_job(b->list)); number++) {
        json_t *job = load_job(line, NULL);
        claim_inputs(b, job, number);
        b->total += is_job(line) && is_ours(b->options, index++);
        json_decref(job);
        free(line);
    }
}

static bool open_list(batch *b, cd_error *error) {
    const char *path = b->options->files[0];
    b->list = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    if (!b->list)
        return fail(error, CD_ERROR_FILE, "%s: cannot open: %s", path, strerror(errno));
    if (b->list == stdin || fseek(b->list, 0, SEEK_SET) != 0)
        return true;
    scan_list(b);
    b->has_bar = b->total > 0 && cd_system_has_terminal() && !b->options->dry_run;
    return (!ferror(b->list) && fseek(b->list, 0, SEEK_SET) == 0) ||
           fail(error, CD_ERROR_FILE, "%s: cannot read: %s", path, strerror(errno));
}

/* Also of those whose jobs an earlier run did, since that may have been killed before it came here. */
static bool index_datasets(batch *b, cd_error *error) {
    const char *folder;
    json_t *unused;
    bool ok = true;
    json_object_foreach(b->datasets, folder, unused) ok = cd_dataset_write_index(folder, ok ? error : NULL) && ok;
    return ok;
}

static bool summarise(const batch *b, cd_error *error) {
    if (b->options->dry_run)
        return true;
    double seconds = cd_system_get_seconds() - b->began;
    if (b->list != stdin)
        fprintf(stderr, "candela: %zu jobs, %zu of them from an earlier run; %zu views in %.1f s, %.1f a second\n",
                b->ended, b->earlier, b->views, seconds, (double)b->views / seconds);
    return b->failed == 0 || fail(error, CD_ERROR_FORMAT, "%zu of %zu jobs failed", b->failed, b->ended);
}

bool run_batch(const options *o, cd_error *error) {
    if (o->worker)
        return run_worker(o, error);
    batch b = {o, .supervisor = {o, receive_result, show_progress, &b}, .began = cd_system_get_seconds()};
    b.datasets = need_memory(json_object());
    bool ok =
        open_list(&b, error) && open_results(&b.results, o, error) && run_list(&b, error) && index_datasets(&b, error);
    json_decref(b.datasets);
    clear_bar(&b);
    ok = close_results(&b.results, close_supervisor(&b.supervisor, ok, error), error) && summarise(&b, error);
    if (b.list && b.list != stdin)
        fclose(b.list);
    clear_claims(&b.outputs);
    clear_claims(&b.inputs);
    return ok;
}
