/* The driver's compiled pipelines, kept on disk between runs. It only saves time, so no failure here is an error. */
#include "gpu/internal.h"

#include "base/lookup.h"
#include "base/os/cache.h"
#include "base/os/path.h"

#include <candela/system.h>

#include <stdlib.h>
#include <string.h>

#define MAX_CACHE_BYTES (64u << 20) /* a cache only grows, so one beyond this size is discarded */

#define MAX_BINARIES 4096 /* likewise; each has some 40 KB */

/* A checksum follows the data in a file, because drivers do not validate what they are given. */
static uint64_t checksum(cd_bytes bytes) {
    return cd_hash_bytes(CD_HASH_START, bytes.data, bytes.size);
}

cd_bytes cd_pipeline_cache_read(const char *path) {
    cd_bytes file = {0};
    uint64_t stored = 0;
    if (!path || !cd_file_read(path, &file, NULL) || file.size <= sizeof stored || file.size > MAX_CACHE_BYTES)
        return (cd_bytes){file.data};
    file.size -= sizeof stored;
    memcpy(&stored, file.data + file.size, sizeof stored);
    return stored == checksum(file) ? file : (cd_bytes){file.data};
}

static bool write_checked(FILE *stream, const void *user, cd_error *error) {
    (void)error;
    const cd_bytes *bytes = user;
    fwrite(bytes->data, 1, bytes->size, stream);
    fwrite(&(uint64_t){checksum(*bytes)}, sizeof(uint64_t), 1, stream);
    return true;
}

bool cd_pipeline_cache_write(cd_gpu *gpu, const char *path, cd_bytes bytes) {
    cd_error error;
    cd_file_make_folders(path, 0700);
    if (cd_file_write_with(path, write_checked, &bytes, &error))
        return true;
    cd_log(&gpu->instance.logger, CD_LOG_DEBUG, "%s", error.message);
    return false;
}

void cd_pipeline_cache_open(cd_gpu *gpu, const cd_gpu_desc *desc) {
    cd_pipeline_cache *cache = &gpu->pipeline_cache;
    char name[64] = "pipelines-";
    for (size_t i = 0, at = strlen(name); i < VK_UUID_SIZE; i++, at += 2)
        snprintf(name + at, sizeof name - at, "%02x", gpu->properties.core.properties.pipelineCacheUUID[i]);
    cache->path = desc->pipeline_cache == CD_OFF ? NULL : cd_cache_locate(desc->cache_folder, name);
    if (!cache->path)
        return;
    snprintf(name + strlen(name), sizeof name - strlen(name), "-shaders");
    cache->binaries = cd_cache_locate(desc->cache_folder, name);
    cd_bytes file = cd_pipeline_cache_read(cache->path);
    cache->checksum = checksum(file);
    VkPipelineCacheCreateInfo info = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, .initialDataSize = file.size,
                                      .pInitialData = file.data};
    if (vkCreatePipelineCache(gpu->device, &info, NULL, &cache->handle) != VK_SUCCESS)
        cache->handle = VK_NULL_HANDLE;
    cd_log(&gpu->instance.logger, CD_LOG_DEBUG, "%s: read %zu bytes of pipelines", cache->path, info.initialDataSize);
    free(file.data);
}

static void save(cd_gpu *gpu) {
    const cd_pipeline_cache *cache = &gpu->pipeline_cache;
    cd_bytes bytes = {0};
    if (vkGetPipelineCacheData(gpu->device, cache->handle, &bytes.size, NULL) != VK_SUCCESS)
        return;
    bytes.data = calloc(bytes.size + 1, 1);
    if (bytes.data && vkGetPipelineCacheData(gpu->device, cache->handle, &bytes.size, bytes.data) == VK_SUCCESS &&
        checksum(bytes) != cache->checksum)
        cd_pipeline_cache_write(gpu, cache->path, bytes);
    free(bytes.data);
}

static void limit_binaries(const char *folder) {
    cd_listing *files = cd_listing_read(folder, NULL);
    for (size_t i = 0; files && files->count > MAX_BINARIES && i < files->count; i++) {
        char *path = cd_path_join(folder, files->entries[i].name);
        if (path)
            remove(path);
        free(path);
    }
    cd_listing_destroy(files);
}

void cd_pipeline_cache_close(cd_gpu *gpu) {
    cd_pipeline_cache *cache = &gpu->pipeline_cache;
    if (cache->handle && cache->used && !gpu->lost)
        save(gpu);
    vkDestroyPipelineCache(gpu->device, cache->handle, NULL);
    if (cache->has_new_binaries)
        limit_binaries(cache->binaries);
    free(cache->path);
    free(cache->binaries);
}
