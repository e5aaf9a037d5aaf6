/* candela batch: goes through the list, and reports on each job. */
#include "batch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BAR_SECONDS 0.1

typedef struct batch {
    const options *options;
    FILE *list;
    json_t *clashes; /* the lines that name a file of an earlier one */
    results results;
    supervisor supervisor;
    size_t total;                  /* of this shard's jobs; 0 for a stream */
    size_t ended, earlier, failed; /* the first counts the other two */
    size_t views;                  /* drawn in this run */
    bool has_bar;
    double began, shown;
} batch;

/* Without the mark that Windows editors put before the first. */
static char *read_job(FILE *list) {
    char *line = read_line(list);
    if (line && strncmp(line, "\xef\xbb\xbf", 3) == 0)
        memmove(line, line + 3, strlen(line) - 2);
    return line;
}

static bool is_blank(const char *line) {
    return !line[strspn(line, " \t\r")];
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
        done += b->supervisor.tickets[slot].done;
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
    b->ended++;
    b->failed += why != NULL;
    clear_bar(b);
    if (why && !b->options->dry_run) {
        char prefix[48];
        snprintf(prefix, sizeof prefix, "line %lld: ", (long long)json_integer_value(json_object_get(result, "line")));
        print_message(prefix, why);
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

/* One that is refused has no outputs, since it writes none. */
static json_t *begin_result(const char *line, size_t number, const char *key, const char *refusal) {
    json_t *job = json_loads(line, 0, NULL);
    json_t *result = json_pack("{s:I,s:s,s:O*,s:O*,s:s,s:O*}", "line", (json_int_t)number, "key", key, "name",
                               json_object_get(job, "name"), "model", json_object_get(job, "model"), "status",
                               "pending", "outputs", refusal[0] ? NULL : json_object_get(job, "outputs"));
    if (refusal[0])
        set_error(result, refusal);
    json_decref(job);
    return result;
}

/* Takes over `line`. */
static bool take_job(batch *b, char *line, size_t number, cd_error *error) {
    char key[KEY_SIZE], refusal[96] = "";
    size_t other = find_winner(b->clashes, number);
    if (other)
        snprintf(refusal, sizeof refusal, "it would write over an output of line %zu", other);
    get_job_key(b->options, line, refusal, key);
    json_t *known = find_result(&b->results, b->options, key);
    json_t *result = known ? known : begin_result(line, number, key, refusal);
    bool is_new = !known && !b->options->dry_run;
    if (is_new && !other)
        return submit_job(&b->supervisor, line, result, error);
    b->earlier += known != NULL;
    json_object_set_new(result, "line", json_integer((json_int_t)number));
    bool ok = is_new ? receive_result(b, result, error) : print_result(b, result, error);
    json_decref(result);
    free(line);
    return ok;
}

/* In a stream, an empty line asks for the results so far. */
static bool run_list(batch *b, cd_error *error) {
    bool ok = true;
    char *line;
    for (size_t number = 1, job = 0; ok && (line = read_job(b->list)); number++) {
        bool blank = is_blank(line);
        if (!blank && is_ours(b->options, job++)) {
            ok = take_job(b, line, number, error);
            continue;
        }
        free(line);
        ok = !(blank && b->list == stdin) || finish_jobs(&b->supervisor, error);
    }
    return ok && finish_jobs(&b->supervisor, error) &&
           (!ferror(b->list) || fail(error, CD_ERROR_FILE, "%s: cannot be read", b->options->files[0]));
}

/* It reads the jobs of all shards, which could write over each other's files too. */
static void survey_list(batch *b) {
    claims files = {0};
    size_t number = 0, job = 0;
    for (char *line; (line = read_job(b->list)); free(line)) {
        b->total += !is_blank(line) && is_ours(b->options, job++);
        json_t *json = json_loads(line, 0, NULL);
        add_claims(&files, json, ++number);
        json_decref(json);
    }
    b->clashes = settle_claims(&files, true);
}

static bool open_list(batch *b, cd_error *error) {
    const char *path = b->options->files[0];
    b->list = strcmp(path, "-") == 0 ? stdin : fopen(path, "r");
    if (!b->list)
        return fail(error, CD_ERROR_FILE, "%s: cannot open: %s", path, strerror(errno));
    if (b->list == stdin || fseek(b->list, 0, SEEK_SET) != 0)
        return true;
    survey_list(b);
    b->has_bar = b->total > 0 && cd_system_has_terminal() && !b->options->dry_run;
    return (!ferror(b->list) && fseek(b->list, 0, SEEK_SET) == 0) ||
           fail(error, CD_ERROR_FILE, "%s: cannot read: %s", path, strerror(errno));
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
    bool ok = open_list(&b, error) && open_results(&b.results, o, error) && run_list(&b, error);
    clear_bar(&b);
    ok = close_results(&b.results, close_supervisor(&b.supervisor, ok, error), error) && summarise(&b, error);
    if (b.list && b.list != stdin)
        fclose(b.list);
    json_decref(b.clashes);
    return ok;
}
