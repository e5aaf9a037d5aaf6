/* Unsaved work is written as STEM.scene.json soon after each edit, on another thread. STEM.json names the scene that it
 * belongs to, and is locked for as long as its editor lives. */
#include "../editor.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

#define FOLDER "recovery/"
#define CLAIM_SUFFIX ".json"
#define LEAST_SECONDS 0.25 /* between two copies */
#define REST_FACTOR 10     /* a copy is followed by a rest of this many times its own time */

typedef struct copying {
    cd_future *future;
    cd_world *world;
    char path[PATH_SIZE];
    double began;
    bool ok;
    cd_error error;
} copying;

static const char *name_file(const char *stem, const char *suffix, char path[PATH_SIZE]) {
    snprintf(path, PATH_SIZE, "%.4000s%s", stem, suffix);
    return path;
}

static void remove_files(const char *stem) {
    char path[PATH_SIZE];
    remove(name_file(stem, SCENE_SUFFIX, path));
    remove(name_file(stem, CLAIM_SUFFIX, path));
}

static bool read_claim(recovery *r, const char *stem) {
    char path[PATH_SIZE];
    FILE *file = fopen(name_file(stem, CLAIM_SUFFIX, path), "r+");
    bool is_left = file && cd_system_lock_file(file);
    json_t *claim = is_left ? json_loadf(file, 0, NULL) : NULL;
    const char *scene = json_string_value(json_object_get(claim, "path")),
               *name = json_string_value(json_object_get(claim, "name"));
    if (is_left) {
        snprintf(r->found, sizeof r->found, "%s", stem);
        snprintf(r->found_path, sizeof r->found_path, "%s", scene ? scene : "");
        snprintf(r->found_name, sizeof r->found_name, "%s", name ? name : "Untitled");
    }
    json_decref(claim);
    if (file)
        fclose(file);
    return is_left;
}

/* A stem begins with the time, so the latest is listed last. */
void recovery_offer(editor *e) {
    recovery *r = &e->recovery;
    char *folder = cd_system_locate_settings(FOLDER), stem[PATH_SIZE];
    cd_listing *listing = folder ? cd_listing_read(folder, NULL) : NULL;
    r->found[0] = 0;
    for (size_t i = listing ? listing->count : 0; i > 0 && !r->found[0]; i--) {
        const char *name = listing->entries[i - 1].name;
        snprintf(stem, sizeof stem, "%.3000s%.*s", folder, measure_stem(name), name);
        if (ends_with(name, SCENE_SUFFIX) && strcmp(stem, r->stem) != 0 && read_claim(r, stem))
            e->dialog.kind = DIALOG_RECOVERY;
    }
    cd_listing_destroy(listing);
    free(folder);
}

void recovery_accept(editor *e) {
    char path[PATH_SIZE];
    e->dialog.kind = DIALOG_NONE;
    load_path(e, FOR_RECOVERING, name_file(e->recovery.found, SCENE_SUFFIX, path));
}

void recovery_discard(editor *e) {
    e->dialog.kind = DIALOG_NONE;
    remove_files(e->recovery.found);
    recovery_offer(e);
}

void recovery_adopt(editor *e, document *doc) {
    document_set_path(doc, e->recovery.found_path);
    snprintf(doc->name, sizeof doc->name, "%s", e->recovery.found_name);
    history_mark_saved(doc, false);
    doc->is_recovered = true;
}

static bool write_claim(editor *e, cd_error *error) {
    recovery *r = &e->recovery;
    char path[PATH_SIZE], *folder = r->stem[0] ? NULL : cd_system_locate_settings(FOLDER);
    struct timespec now;
    if (folder && timespec_get(&now, TIME_UTC))
        snprintf(r->stem, sizeof r->stem, "%.3000s%012" PRId64 "-%09ld", folder, (int64_t)now.tv_sec, now.tv_nsec);
    free(folder);
    if (!r->stem[0])
        return fail(error, CD_ERROR_FILE, "there is no configuration folder");
    if (!(r->claim = fopen(name_file(r->stem, CLAIM_SUFFIX, path), "w")))
        return fail(error, CD_ERROR_FILE, "%s: cannot be written", path);
    char *scene = e->edited->path[0] ? cd_system_resolve_path(e->edited->path) : NULL;
    json_t *claim = json_pack("{s:o*,s:o*}", "path", json_string(scene), "name", json_string(e->edited->name));
    cd_system_lock_file(r->claim);
    json_dumpf(claim, r->claim, 0);
    fflush(r->claim);
    json_decref(claim);
    free(scene);
    return true;
}

static void *save_copy(void *user) {
    copying *job = user;
    job->ok = cd_world_save(job->world, job->path, &job->error);
    empty_world(job->world);
    return NULL;
}

static void start_copy(editor *e) {
    recovery *r = &e->recovery;
    copying *job = r->job = calloc(1, sizeof *job);
    if (!job)
        return;
    r->revision = e->edited->revision;
    job->began = cd_system_get_seconds();
    job->world = cd_world_create(e->edited->engine);
    if ((r->claim || write_claim(e, &job->error)) &&
        cd_world_copy(job->world, CD_NO_OBJECT, e->edited->world, CD_NO_OBJECT, &job->error)) {
        name_file(r->stem, SCENE_SUFFIX, job->path);
        job->future = cd_jobs_run(e->jobs, save_copy, job, &job->error);
    }
}

static void forget_adopted(editor *e) {
    if (e->edited->is_recovered)
        remove_files(e->recovery.found);
    e->edited->is_recovered = false;
}

static void finish_copy(editor *e) {
    recovery *r = &e->recovery;
    copying *job = r->job;
    if (!job)
        return;
    if (job->future)
        cd_future_wait(job->future);
    if (job->ok)
        forget_adopted(e);
    else if (!r->has_failed)
        log_message(e, CD_LOG_WARNING, "unsaved work would not survive a crash: %s", job->error.message);
    double now = cd_system_get_seconds();
    r->has_failed = !job->ok;
    r->due_at = now + fmax(LEAST_SECONDS, REST_FACTOR * (now - job->began - JOB_POLL_SECONDS));
    document_retire(e->edited, job->world);
    free(job);
    r->job = NULL;
}

static bool is_behind(const editor *e) {
    return !is_playing(e) && history_is_unsaved(e->edited) && e->recovery.revision != e->edited->revision;
}

void recovery_update(editor *e) {
    recovery *r = &e->recovery;
    if (r->job && (!r->job->future || cd_future_is_ready(r->job->future)))
        finish_copy(e);
    if (!r->job && r->claim && !history_is_unsaved(e->edited))
        recovery_end(e, false);
    double left = r->due_at - cd_system_get_seconds();
    if (!r->job && is_behind(e) && left <= 0)
        start_copy(e);
    if (r->job || is_behind(e))
        wake_within(e, r->job ? JOB_POLL_SECONDS : fmax(left, JOB_POLL_SECONDS));
}

void recovery_flush(editor *e) {
    finish_copy(e);
    if (is_behind(e))
        start_copy(e);
    finish_copy(e);
}

void recovery_end(editor *e, bool keeps) {
    recovery *r = &e->recovery;
    if (keeps)
        recovery_flush(e);
    finish_copy(e);
    if (!keeps)
        forget_adopted(e);
    if (r->claim && !keeps)
        remove_files(r->stem);
    if (r->claim)
        fclose(r->claim);
    r->claim = NULL;
    r->revision = 0;
}
