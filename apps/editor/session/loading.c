/* Reads files beside the window's thread. The scene changes only once a file has been read whole. */
#include "../editor.h"

typedef struct job {
    request request;
    cd_future *future;
    cd_engine *engine;
    document *opened; /* for opening */
    cd_world *world;  /* that one's, or one that the objects are copied from afterwards */
    cd_asset asset;   /* with a reference; it tells the progress */
    bool ok, cancelled;
    cd_error error;
    double started_at;
} job;

void load(editor *e, const request *wanted) {
    request own = *wanted;
    item_kind kind = get_file_kind(own.path);
    if (own.purpose <= FOR_PLACING && (kind == ITEM_TEXTURE || kind == ITEM_ENVIRONMENT))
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

static bool is_instancing(const request *r) {
    return r->purpose == FOR_PLACING && cd_is_scene_file(r->path);
}

static bool fill_world(job *j) {
    return is_instancing(&j->request)
               ? cd_prefab_instantiate(j->world, j->request.path, CD_NO_OBJECT, &j->error).id != 0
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

cd_asset load_asset(cd_assets *assets, cd_type type, const char *path, cd_error *error) {
    return type == CD_TYPE_ENVIRONMENT ? cd_environment_load(assets, path, error).id
           : type == CD_TYPE_TEXTURE   ? cd_texture_load(assets, path, error).id
           : type == CD_TYPE_FONT      ? cd_font_load(assets, path, error).id
           : type == CD_TYPE_MESH      ? cd_mesh_load(assets, path, NULL, error).id
                                       : cd_model_load(assets, path, NULL, error).id;
}

/* What can be cancelled, and tells its progress, starts here. */
static bool start_asset(job *j) {
    const request *r = &j->request;
    bool is_scene =
        r->purpose < FOR_ENVIRONMENT && (!r->path[0] || cd_is_scene_file(r->path) || get_built_in_name(r->path));
    if (is_scene || r->type == CD_TYPE_MATERIAL)
        return true;
    j->asset = load_asset(cd_engine_get_assets(j->engine),
                          r->purpose == FOR_ENVIRONMENT ? CD_TYPE_ENVIRONMENT : r->type, r->path, &j->error);
    return j->asset != 0;
}

/* A prefab that the scene has read already needs no job, and its instances then share their assets. */
static void start_job(editor *e, job *j) {
    const request *r = &j->request;
    j->started_at = cd_system_get_seconds();
    j->engine = e->edited->engine;
    if ((j->ok = is_instancing(r) && has_instance_of(e->document, r->path)))
        return;
    if (r->purpose == FOR_OPENING || r->purpose == FOR_RECOVERING) {
        if (!(j->opened = open_document(e, &j->error)))
            return;
        j->engine = j->opened->engine;
        j->world = j->opened->world;
    } else if (r->purpose < FOR_ENVIRONMENT) {
        j->world = cd_world_create(j->engine);
        if (!(j->world || fail(&j->error, CD_ERROR_MEMORY, "out of memory")) ||
            !register_plugins(j->world, e->plugins.loaded, CD_PLUGIN_DORMANT, &j->error))
            return;
    }
    if (start_asset(j))
        j->future = cd_jobs_run(cd_engine_get_jobs(e->tools), run_job, j, &j->error);
}

static void take_objects(editor *e, const job *j) {
    document *doc = e->document;
    const request *r = &j->request;
    bool was_empty = doc->object_count == 0;
    history_seal(doc);
    bool ok = j->world ? edit_import(doc, j->world, get_file_name(r->path), &r->place)
                       : edit_instantiate(doc, r->path, &r->place);
    if (ok && r->purpose == FOR_IMPORTING)
        hierarchy_open(e, doc->selected);
    if (ok && was_empty && !r->place.rests)
        camera_reset(e);
}

/* An edit that is refused logs its own reason. */
static bool take_result(editor *e, job *j) {
    const request *r = &j->request;
    document *doc = e->document;
    cd_sky_light sky = get_sky(e);
    switch (r->purpose) {
    case FOR_OPENING:
    case FOR_RECOVERING:
        document_set_path(j->opened, r->path);
        if (r->purpose == FOR_RECOVERING)
            recovery_adopt(e, j->opened);
        e->opened = j->opened;
        j->opened = NULL;
        j->world = NULL;
        return true;
    case FOR_IMPORTING:
    case FOR_PLACING:
        take_objects(e, j);
        return true;
    case FOR_PASTING:
        if (!take_clipboard(doc, j->world, cd_object_get_first_child(j->world, CD_NO_OBJECT), &j->error))
            return false;
        edit_paste(doc);
        return true;
    case FOR_ENVIRONMENT:
        sky.environment.id = j->asset;
        edit_component(doc, doc->sky, &cd_sky_light_type, &sky);
        return true;
    case FOR_SURFACE:
        assign_surface(doc, r->place.parent, r->part, r->type, j->asset);
        return true;
    default:
        offer_asset(e, r->widget, j->asset);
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
        show_failure(e,
                     j->opened || j->request.purpose == FOR_OPENING ? "The file cannot be opened"
                                                                    : "The file cannot be imported",
                     &j->error);
    else if (j->request.purpose == FOR_RECOVERING)
        log_message(e, CD_LOG_INFO, "Restored the unsaved work on %s", e->opened->name);
    else if (path[0] && j->request.purpose != FOR_PASTING)
        log_message(e, CD_LOG_INFO, "Read %s in %.2f s", path, cd_system_get_seconds() - j->started_at);
    if (j->asset)
        cd_asset_release(cd_engine_get_assets(j->engine), j->asset);
    if (j->opened)
        close_document(e, j->opened);
    else
        document_retire(e->edited, j->world);
    free(j);
    e->loading.job = NULL;
}

void loading_update(editor *e) {
    loading *l = &e->loading;
    bool undisturbed = e->dialog.kind == DIALOG_NONE; /* a dialog is about the scene as it is */
    if (l->job && undisturbed && (!l->job->future || cd_future_is_ready(l->job->future))) {
        /* Closing a document would wait for the frame that is being drawn. */
        e->views.held = l->job->opened && cd_engine_is_drawing(e->edited->engine);
        if (!e->views.held) {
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
        wake_within(e, l->job->future ? JOB_POLL_SECONDS : 0);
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

static bool is_dropped(const request *r, bool all) {
    return all ? r->purpose != FOR_OPENING && r->purpose != FOR_RECOVERING
               : r->place.parent.id || r->purpose == FOR_FIELD;
}

void loading_drop(editor *e, bool all) {
    loading *l = &e->loading;
    size_t kept = 0;
    if (l->job && is_dropped(&l->job->request, all))
        loading_cancel(e);
    for (size_t i = 0; i < l->queue.count; i++)
        if (!is_dropped(&l->queue.items[i], all))
            memmove(&l->queue.items[kept++], &l->queue.items[i], sizeof(request));
    l->queue.count = kept;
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
