#include "app/raster_choice.h"

#include "app/engine.h"
#include "base/error.h"
#include "base/lookup.h"
#include "base/os/cache.h"
#include "base/os/file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TIMED_WIDTH 1920
#define TIMED_HEIGHT 1080
#define LEAST_GAIN 1.05 /* a smaller one may be noise, and compute gives the pictures that stills have */

static const char *const lines[] = {[CD_RASTER_COMPUTE] = "compute\n", [CD_RASTER_HARDWARE] = "hardware\n"};

static char *locate(const cd_device_info *device, const cd_gpu_desc *desc) {
    const char *const parts[] = {device->uuid, device->name, device->driver, cd_get_version()};
    uint64_t hash = CD_HASH_START;
    for (size_t i = 0; i < CD_COUNT_OF(parts); i++)
        hash = cd_hash_bytes(hash, parts[i], strlen(parts[i]) + 1);
    char name[32];
    snprintf(name, sizeof name, "raster-%016" PRIx64, hash);
    return desc->pipeline_cache == CD_OFF ? NULL : cd_cache_locate(desc->cache_folder, name);
}

/* CD_RASTER_AUTO where the file is missing or damaged. */
static cd_raster recall(const char *path) {
    cd_bytes file;
    if (!path || !cd_file_read(path, &file, NULL))
        return CD_RASTER_AUTO;
    cd_raster found = CD_RASTER_AUTO;
    for (cd_raster raster = CD_RASTER_COMPUTE; raster <= CD_RASTER_HARDWARE; raster++)
        found = strcmp((const char *)file.data, lines[raster]) == 0 ? raster : found;
    free(file.data);
    return found;
}

static cd_raster measure(const cd_device_info *device, const cd_gpu_desc *desc, cd_raster_timer *time,
                         const char *path) {
    cd_gpu_desc same = *desc;
    same.device = device->uuid;
    cd_raster_times times;
    cd_error error;
    if (!time(&same, TIMED_WIDTH, TIMED_HEIGHT, &times, &error)) {
        cd_log(&desc->logger, CD_LOG_DEBUG, "the rasterisers cannot be timed: %s", error.message);
        return CD_RASTER_COMPUTE;
    }
    cd_log(&desc->logger, CD_LOG_DEBUG, "a frame takes %.3f ms with the compute rasteriser, and %.3f ms in hardware",
           1000 * times.compute, 1000 * times.hardware);
    cd_raster faster = times.hardware * LEAST_GAIN < times.compute ? CD_RASTER_HARDWARE : CD_RASTER_COMPUTE;
    if (path && !cd_cache_write(path, lines[faster], strlen(lines[faster]), &error))
        cd_log(&desc->logger, CD_LOG_DEBUG, "%s", error.message);
    return faster;
}

cd_raster cd_raster_choose(const cd_device_info *device, const cd_gpu_desc *desc, cd_raster_timer *time) {
    if (!device->has_atomics64)
        return CD_RASTER_HARDWARE;
    if (device->kind == CD_DEVICE_CPU)
        return CD_RASTER_COMPUTE;
    char *path = locate(device, desc);
    cd_raster chosen = recall(path);
    if (chosen == CD_RASTER_AUTO)
        chosen = measure(device, desc, time, path);
    free(path);
    return chosen;
}

cd_raster cd_engine_choose_raster(cd_engine *engine, cd_error *error) {
    if (!cd_given(error, engine))
        return CD_RASTER_AUTO;
    if (engine->raster != CD_RASTER_AUTO) /* without waiting for a frame that is being drawn */
        return engine->raster;
    cd_engine_take_device(engine);
    if (engine->raster == CD_RASTER_AUTO && cd_engine_start_renderer(engine, error) && cd_gpu_wait(engine->gpu, error))
        engine->raster = cd_raster_choose(cd_gpu_get_info(engine->gpu), &engine->gpu_desc, cd_raster_time_scene);
    cd_engine_give_device(engine);
    return engine->raster;
}
