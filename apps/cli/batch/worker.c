/* The process that has the engine. Each job has a thread, and they take turns at loading and at drawing. */
#include "batch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct slot {
    struct process *process;
    thrd_t thread;
    char *line; /* NULL until it has had a job */
    /* Of its last job, and guarded by `loading`. A model that another job has open is not read again, and so gives no
     * warnings; an environment that is kept is not filtered again. */
    json_t *models, *warnings;
    cd_texture backdrop;
    cd_environment environment;
} slot;

typedef struct process {
    worker worker;
    slot slots[BATCH_SLOTS];
    atomic_int running;
    mtx_t loading;
    mtx_t logging;   /* guards the next */
    session *loader; /* the job that is loading, for which the engine's own threads speak */
} process;

static thread_local session *own_session;

static void write_log(void *user, cd_log_level level, const char *message) {
    process *p = user;
    mtx_lock(&p->logging);
    session *s = own_session ? own_session : p->loader;
    if (s && level == CD_LOG_WARNING)
        add_warning(s, message);
    else if (level != CD_LOG_DEBUG)
        print_diagnostic("", message);
    mtx_unlock(&p->logging);
}

/* One call writes the line, so threads cannot mix theirs. */
static void send_message(json_t *message) {
    char *text = json_dumps(message, JSON_COMPACT);
    if (!text || printf("\n%s\n", text) < 0 || fflush(stdout) != 0)
        _Exit(EXIT_FAILURE);
    free(text);
    json_decref(message);
}

void report_task(const task *t, bool busy) {
    send_message(json_pack("{s:i,s:b,s:f}", "slot", t->slot, "busy", busy, "done", t->done));
}

static void set_loader(process *p, session *s) {
    mtx_lock(&p->logging);
    p->loader = s;
    mtx_unlock(&p->logging);
}

static void share_loads(process *p, task *t) {
    json_t *models = json_pack("[O,s?]", json_object_get(t->job.json, "model"), t->job.options.scene);
    for (const slot *other = p->slots; other < p->slots + BATCH_SLOTS; other++)
        for (size_t i = 0; json_equal(other->models, models) && i < json_array_size(other->warnings); i++)
            add_warning(&t->session, json_string_value(json_array_get(other->warnings, i)));
    slot *own = &p->slots[t->slot];
    json_decref(own->models);
    json_decref(own->warnings);
    own->models = models;
    own->warnings = copy_warnings(&t->session);
    cd_asset_release(cd_engine_get_assets(p->worker.engine), own->environment.id);
    cd_asset_release(cd_engine_get_assets(p->worker.engine), own->backdrop.id);
    own->environment = t->session.own_map;
    own->backdrop = t->session.render.backdrop;
}

/* A scene file that fails does not tell which of the files that it names was at fault. */
static void report_inputs(task *t, bool loaded) {
    const options *o = &t->job.options;
    json_t *inputs = json_object();
    t->inputs_unknown = !visit_inputs(&t->session, stamp_input, inputs, NULL);
    for (int i = 0; !loaded && i < o->file_count; i++)
        t->inputs_unknown |= cd_is_scene_file(o->files[i]);
    send_message(json_pack("{s:i,s:b,s:o}", "slot", t->slot, "busy", 1, "inputs", inputs));
}

static bool load(process *p, task *t, cd_error *error) {
    report_task(t, false);
    mtx_lock(&p->loading);
    report_task(t, true);
    set_loader(p, &t->session);
    double began = cd_system_get_seconds();
    bool ok = load_session(&t->session, error);
    t->times.load = cd_system_get_seconds() - began;
    set_loader(p, NULL);
    share_loads(p, t);
    mtx_unlock(&p->loading);
    report_inputs(t, ok);
    return ok && check_strict(&t->session, error);
}

static json_t *describe_end(task *t, const cd_error *failure, double seconds) {
    if (failure && (failure->code == CD_ERROR_DEVICE_LOST || failure->code == CD_ERROR_DEVICE_MEMORY ||
                    failure->code == CD_ERROR_MEMORY))
        return json_pack("{s:i,s:o}", "slot", t->slot, "fault", text_to_json(failure->message));
    json_t *result = json_pack(
        "{s:s,s:o,s:o,s:f,s:O*,s:O*}", "status", "ok", "device", text_to_json(t->worker->device), "warnings",
        copy_warnings(&t->session), "seconds", seconds, "cameras", failure ? NULL : t->cameras, "objects",
        !failure && (t->job.options.aovs[CD_OUTPUT_ID] || t->job.options.aovs[CD_OUTPUT_INSTANCE]) ? t->objects : NULL);
    const job_times *times = &t->times;
    json_object_set_new(result, "times",
                        json_pack("{s:f,s:f,s:f,s:f,s:f}", "load", times->load, "wait", times->wait, "meter",
                                  times->meter, "draw", times->draw, "write", times->write));
    if (!failure && t->batched_views > 0)
        json_object_set_new(result, "batched_views", json_integer(t->batched_views));
    if (t->has_opened_dataset) { /* a job that fails may have added or removed pictures too */
        char folder[FILENAME_MAX];
        split_dataset(t->job.options.dataset, folder);
        json_object_set_new(result, "dataset", text_to_json(folder));
    }
    if (failure)
        set_error(result, failure->message);
    else if (t->job.options.aovs[CD_OUTPUT_COLOR] || t->job.options.stats) /* no other output has the gain */
        json_object_set_new(result, "exposure", json_real(t->exposure));
    if (failure && (t->inputs_unknown || (failure->code != CD_ERROR_FORMAT && failure->code != CD_ERROR_ARGUMENT)))
        set_transient(result);
    return json_pack("{s:i,s:o}", "slot", t->slot, "result", result);
}

static int run_task(void *user) {
    slot *own = user;
    process *p = own->process;
    task t = {&p->worker, (int)(own - p->slots), .cameras = json_array()};
    cd_error error;
    double began = cd_system_get_seconds();
    begin_session(&t.session, &t.job.options);
    t.session.engine = p->worker.engine;
    own_session = &t.session;
    bool ok = parse_job(&t.job, p->worker.options, own->line + 2, &error) && load(p, &t, &error) &&
              draw_views(&t, &error) && check_strict(&t.session, &error);
    cd_world_destroy(t.session.world);
    own_session = NULL;
    json_t *message = describe_end(&t, ok ? NULL : &error, cd_system_get_seconds() - began);
    json_decref(t.cameras);
    json_decref(t.objects);
    end_session(&t.session);
    free_job(&t.job);
    p->running--;
    send_message(message);
    return 0;
}

static void clear_slot(slot *own) {
    if (own->line)
        thrd_join(own->thread, NULL);
    free(own->line);
    own->line = NULL;
}

/* The input ends with jobs in hand only where the supervisor was killed, and then nothing is left to want them. */
static void serve(process *p) {
    for (char *line; (line = read_line(stdin));) {
        if (line[0] < '0' || line[0] >= '0' + BATCH_SLOTS || line[1] != ' ')
            _Exit(EXIT_FAILURE);
        slot *own = &p->slots[line[0] - '0'];
        clear_slot(own);
        own->process = p;
        own->line = line;
        p->running++;
        if (thrd_create(&own->thread, run_task, own) != thrd_success)
            _Exit(EXIT_FAILURE);
    }
    if (p->running > 0)
        _Exit(EXIT_FAILURE);
    for (slot *own = p->slots; own < p->slots + BATCH_SLOTS; own++)
        clear_slot(own);
}

bool run_worker(const options *o, cd_error *error) {
    process p = {{o}};
    worker *w = &p.worker;
    mtx_init(&p.loading, mtx_plain);
    mtx_init(&p.logging, mtx_plain);
    mtx_init(&w->drawing, mtx_plain);
    mtx_init(&w->queue, mtx_plain);
    w->engine = create_engine(o, (cd_logger){write_log, &p}, error);
    w->encoders = w->engine ? cd_jobs_create(0, error) : NULL;
    const cd_device_info *device = w->encoders ? cd_engine_open_device(w->engine, error) : NULL;
    send_message(device ? json_pack("{s:b}", "ready", 1) : json_pack("{s:o}", "fault", text_to_json(error->message)));
    if (device) {
        w->device = device->name;
        serve(&p);
    }
    for (slot *own = p.slots; own < p.slots + BATCH_SLOTS; own++) {
        json_decref(own->models);
        json_decref(own->warnings);
    }
    cd_jobs_destroy(w->encoders);
    bool ok = cd_engine_destroy(w->engine, error);
    mtx_destroy(&w->queue);
    mtx_destroy(&w->drawing);
    mtx_destroy(&p.logging);
    mtx_destroy(&p.loading);
    return ok;
}
