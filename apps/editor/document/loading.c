/* Reads files beside the window's thread. The scene changes only once a file has been read whole. */
#include "../editor.h"

#define PROGRESS_SECONDS 0.1

typedef struct job {
    request request;
    cd_future *future;
    cd_engine *engine;
    document *opened; /* for opening */
    cd_world *world;  /* that one's, or for importing a scene, one that holds its assets meanwhile */
    cd_asset asset;   /* with a reference; it tells the progress */
    bool ok, cancelled;
    cd_error error;
    double started_at;
} job;

static bool is_picture(const char *path) {
    static const char *const suffixes[] = {".hdr", ".exr", ".png", ".jpg", ".jpeg", ".webp"};
    const char *dot = strrchr(get_file_name(path), '.');
    for (size_t i = 0; dot && i < COUNT_OF(suffixes); i++)
        if (strlen(dot) == strlen(suffixes[i]) && contains(dot, suffixes[i]))
            return true;
    return false;
}

void load(editor *e, const request *wanted) {
    request own = *wanted;
    if (own.purpose <= FOR_IMPORTING && is_picture(own.path))
        own.purpose = FOR_ENVIRONMENT;
    if (!PUSH(&e->loading.queue, own))
        log_message(e, CD_LOG_ERROR, "%s: out of memory", own.path);
    wake_within(e, 0);
}

void load_path(editor *e, purpose why, const char *path) {
    request wanted = {why};
    snprintf(wanted.path, sizeof wanted.path, "%s", path);
    load(e, &wanted);
}

/* A built-in scene leaves its sky loading, and the first picture would be dark. */
static bool wait_for_sky(cd_world *world, cd_error *error) {
    const cd_sky_light *sky = find_enabled(world, &cd_sky_light_type);
    return !sky || !sky->environment.id || cd_asset_wait(cd_world_get_assets(world), sky->environment.id, error);
}

static bool fill_world(job *j) {
    return j->opened ? document_load(j->opened, j->request.path, &j->error)
                     : cd_world_load(j->world, j->request.path, &j->error);
}

static void *run_job(void *user) {
    job *j = user;
    cd_assets *assets = cd_engine_get_assets(j->engine);
    if (j->request.type == CD_TYPE_MATERIAL) {
        const char *path = j->request.path;
        j->asset = cd_material_create_with_shader(j->engine, get_file_name(path), path, &j->error).id;
        j->ok = j->asset != 0;
        return NULL;
    }
    j->ok = (!j->asset || cd_asset_wait(assets, j->asset, &j->error)) &&
            (!j->world || !j->request.path[0] || fill_world(j)) && (!j->world || wait_for_sky(j->world, &j->error)) &&
            (!j->opened || cd_asset_wait(assets, j->opened->studio.id, &j->error));
    return NULL;
}

/* What can be cancelled, and tells its progress, starts here. */
static bool start_asset(job *j) {
    cd_assets *assets = cd_engine_get_assets(j->engine);
    const request *r = &j->request;
    if (r->purpose == FOR_ENVIRONMENT || r->type == CD_TYPE_ENVIRONMENT)
        j->asset = cd_environment_load(assets, r->path, &j->error).id;
    else if (r->type == CD_TYPE_TEXTURE)
        j->asset = cd_texture_load(assets, r->path, &j->error).id;
    else if (r->type == CD_TYPE_FONT)
        j->asset = cd_font_load(assets, r->path, &j->error).id;
    else if (r->type == CD_TYPE_MESH)
        j->asset = cd_mesh_load(assets, r->path, NULL, &j->error).id;
    else if (r->type == CD_TYPE_MATERIAL ||
             (r->purpose != FOR_FIELD && (!r->path[0] || cd_is_scene_file(r->path) || get_built_in_name(r->path))))
        return true;
    else
        j->asset = cd_model_load(assets, r->path, NULL, &j->error).id;
    return j->asset != 0;
}

static void start_job(editor *e, job *j) {
    j->started_at = cd_system_get_seconds();
    j->engine = e->document->engine;
    if (j->request.purpose == FOR_OPENING) {
        if (!(j->opened = open_document(e, &j->error)))
            return;
        j->engine = j->opened->engine;
        j->world = j->opened->world;
    }
    if (!start_asset(j))
        return;
    if (j->request.purpose == FOR_IMPORTING && !j->asset)
        j->world = cd_world_create(j->engine);
    j->future = cd_jobs_run(cd_engine_get_jobs(e->tools), run_job, j, &j->error);
}

static bool take_result(editor *e, job *j) {
    cd_sky_light sky = get_sky(e);
    switch (j->request.purpose) {
    case FOR_OPENING:
        document_set_path(j->opened, j->request.path);
        e->opened = j->opened;
        j->opened = NULL;
        j->world = NULL;
        return true;
    case FOR_IMPORTING:
        return import_file(e, j->request.path, &j->error);
    case FOR_ENVIRONMENT:
        sky.environment.id = j->asset;
        change_component(e, e->document->sky, &cd_sky_light_type, &sky);
        return true;
    default:
        offer_asset(e, j->request.widget, j->asset);
        j->asset = 0;
        return true;
    }
}

static void finish_job(editor *e, job *j) {
    if (j->future)
        cd_future_wait(j->future);
    const char *path = j->request.path;
    if (j->cancelled)
        log_message(e, CD_LOG_INFO, "Stopped reading %s", path);
    else if (!j->ok || !take_result(e, j))
        show_failure(e, j->request.purpose == FOR_OPENING ? "The file cannot be opened" : "The file cannot be imported",
                     &j->error);
    else if (path[0])
        log_message(e, CD_LOG_INFO, "Read %s in %.2f s", path, cd_system_get_seconds() - j->started_at);
    if (j->asset)
        cd_asset_release(cd_engine_get_assets(j->engine), j->asset);
    if (j->opened)
        close_document(e, j->opened);
    else
        cd_world_destroy(j->world);
    free(j);
    e->loading.job = NULL;
}

void loading_update(editor *e) {
    loading *l = &e->loading;
    /* A dialog is about the scene as it is, and ending a world would wait for the frame that is being drawn. */
    bool undisturbed = e->dialog.kind == DIALOG_NONE;
    if (l->job && undisturbed && (!l->job->future || cd_future_is_ready(l->job->future))) {
        e->viewport.held = l->job->world && cd_engine_is_drawing(e->document->engine);
        if (!e->viewport.held) {
            finish_job(e, l->job);
            if (e->opened)
                leave_document(e);
            wake_within(e, 0);
        }
    }
    if (!l->job && !e->opened && l->queue.count > 0 && (l->job = calloc(1, sizeof *l->job))) {
        l->job->request = l->queue.items[0];
        memmove(l->queue.items, l->queue.items + 1, --l->queue.count * sizeof(request));
        start_job(e, l->job);
    }
    if (l->job && undisturbed)
        wake_within(e, PROGRESS_SECONDS);
}

/* A material's handle is the job's own until it ends. */
static cd_asset get_watched(const job *j) {
    return j->request.type == CD_TYPE_MATERIAL ? 0 : j->asset;
}

void loading_cancel(editor *e) {
    job *j = e->loading.job;
    j->cancelled = true;
    cd_asset_cancel(cd_engine_get_assets(j->engine), get_watched(j));
}

void loading_end(editor *e) {
    if (e->loading.job) {
        loading_cancel(e);
        finish_job(e, e->loading.job);
    }
    free(e->loading.queue.items);
}

const char *loading_get_progress(const editor *e, float *share) {
    const job *j = e->loading.job;
    if (!j)
        return NULL;
    *share = get_watched(j) ? cd_asset_get_progress(cd_engine_get_assets(j->engine), get_watched(j)) : -1;
    return j->request.path;
}
