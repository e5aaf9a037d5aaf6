/* The life of an engine and its device. */
#include "app/engine.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

const char *cd_get_version(void) {
    return CD_VERSION;
}

cd_engine *cd_engine_create(const cd_engine_desc *given, cd_error *error) {
    cd_engine_desc desc = given ? *given : (cd_engine_desc){0};
    const char *device = desc.device ? desc.device : "auto";
    cd_engine *engine = calloc(1, sizeof *engine + strlen(device) + 1);
    if (!engine) {
        cd_error_memory(error);
        return NULL;
    }
    engine->gpu_desc.device = memcpy(engine + 1, device, strlen(device) + 1);
    engine->gpu_desc.validation = desc.validation;
    engine->gpu_desc.logger = desc.logger;
    engine->gpu_desc.pin_threads = desc.pin_threads;
    engine->gpu_desc.texture_budget = desc.texture_budget;
    engine->gpu_desc.simulate = desc.rays == CD_OFF ? CD_SIMULATE_NO_RAYS : 0;
    engine->gpu_desc.surface = desc.window ? cd_window_get_surface(desc.window) : (cd_surface){0};
    engine->window = desc.window;
    cd_mutex_init(&engine->mutex);
    cd_mutex_init(&engine->read_back.mutex);
    cd_condition_init(&engine->freed);
    cd_condition_init(&engine->submitted);
    engine->jobs = cd_jobs_create(desc.workers, error);
    engine->assets = engine->jobs ? cd_assets_create(engine->jobs, desc.logger, error) : NULL;
    engine->programs = engine->assets ? cd_programs_create(desc.logger, error) : NULL;
    if (!engine->programs) {
        cd_engine_destroy(engine, NULL);
        return NULL;
    }
    return engine;
}

bool cd_engine_destroy(cd_engine *engine, cd_error *error) {
    if (!engine)
        return true;
    bool ok = true;
    while (engine->hosts) {
        ok = cd_render_wait(engine->hosts->world, ok ? error : NULL) && ok;
        cd_world_destroy(engine->hosts->world);
    }
    cd_mutex_lock(&engine->mutex);
    engine->stopping = true;
    cd_condition_wake_all(&engine->submitted);
    cd_mutex_unlock(&engine->mutex);
    if (engine->has_thread)
        cd_thread_join(engine->thread);
    cd_engine_end_read_back(engine);
    if (engine->renderer)
        cd_renderer_destroy(engine->renderer);
    if (engine->gpu)
        ok = cd_gpu_destroy(engine->gpu, ok ? error : NULL) && ok;
    cd_programs_destroy(engine->programs);
    cd_assets_destroy(engine->assets);
    cd_jobs_destroy(engine->jobs);
    cd_condition_destroy(&engine->submitted);
    cd_condition_destroy(&engine->freed);
    cd_mutex_destroy(&engine->read_back.mutex);
    cd_mutex_destroy(&engine->mutex);
    free(engine);
    return ok;
}

void cd_engine_take_device(cd_engine *engine) {
    cd_mutex_lock(&engine->mutex);
    while (engine->busy)
        cd_condition_wait(&engine->freed, &engine->mutex);
    engine->busy = true;
    cd_mutex_unlock(&engine->mutex);
}

void cd_engine_give_device(cd_engine *engine) {
    cd_mutex_lock(&engine->mutex);
    engine->busy = false;
    cd_condition_wake_all(&engine->freed);
    cd_mutex_unlock(&engine->mutex);
}

bool cd_engine_start_renderer(cd_engine *engine, cd_error *error) {
    if (!engine->gpu)
        engine->gpu = cd_gpu_create(&engine->gpu_desc, error);
    if (engine->gpu && !engine->renderer)
        engine->renderer = cd_renderer_create(engine->gpu, engine->jobs, engine->gpu_desc.logger, error);
    return engine->renderer != NULL;
}

const cd_device_info *cd_engine_open_device(cd_engine *engine, cd_error *error) {
    if (!cd_given(error, engine))
        return NULL;
    cd_engine_take_device(engine);
    const cd_device_info *info = cd_engine_start_renderer(engine, error) ? cd_gpu_get_info(engine->gpu) : NULL;
    cd_engine_give_device(engine);
    return info;
}

bool cd_engine_is_drawing(cd_engine *engine) {
    if (!engine)
        return false;
    cd_mutex_lock(&engine->mutex);
    bool busy = engine->busy;
    cd_mutex_unlock(&engine->mutex);
    return busy;
}

cd_assets *cd_engine_get_assets(const cd_engine *engine) {
    if (!engine)
        return NULL;
    return engine->assets;
}

cd_jobs *cd_engine_get_jobs(const cd_engine *engine) {
    if (!engine)
        return NULL;
    return engine->jobs;
}
