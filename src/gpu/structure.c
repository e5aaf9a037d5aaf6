/* Acceleration structures: their memory, and compacting it. */
#include "gpu/structure.h"

#include "gpu/internal.h"

#include <stdlib.h>

cd_structure_record *cd_structure_find(const cd_gpu *gpu, cd_structure structure, cd_error *error) {
    cd_structure_record *record = gpu ? cd_pool_get(&gpu->rays.structures, structure.id) : NULL;
    if (!record)
        cd_error_set(error, CD_ERROR_STALE_HANDLE, "the structure's handle is zero or stale");
    return record;
}

cd_structure cd_structure_create(cd_gpu *gpu, const cd_structure_desc *desc, cd_error *error) {
    cd_structure structure = {0};
    if (!gpu || !desc || (uint32_t)desc->kind > CD_STRUCTURE_TOP) {
        cd_error_set(error, CD_ERROR_ARGUMENT, "a structure needs a device, and a description of a known kind");
        return structure;
    }
    if (!cd_rays_require(gpu, error))
        return structure;
    cd_rays *rays = &gpu->rays;
    if (!rays->token.id)
        rays->token = cd_buffer_create(gpu, &(cd_buffer_desc){"acceleration structures", 4}, error);
    rays->structures.item_size = sizeof(cd_structure_record);
    cd_structure_record *record =
        rays->token.id ? cd_record_add(&rays->structures, desc->label, &structure.id, error) : NULL;
    if (record)
        record->kind = desc->kind;
    return structure;
}

void cd_structure_destroy(cd_gpu *gpu, cd_structure structure) {
    cd_structure_record *record = cd_structure_find(gpu, structure, NULL);
    if (!record)
        return;
    cd_structure_storage_release(gpu, &record->storage);
    cd_record_remove(&gpu->rays.structures, structure.id);
}

uint64_t cd_structure_get_address(const cd_gpu *gpu, cd_structure structure) {
    const cd_structure_record *record = cd_structure_find(gpu, structure, NULL);
    return record ? record->storage.address : 0;
}

uint64_t cd_structure_get_bytes(const cd_gpu *gpu, cd_structure structure) {
    const cd_structure_record *record = cd_structure_find(gpu, structure, NULL);
    return record ? record->storage.size : 0;
}

cd_buffer cd_gpu_get_structure_token(const cd_gpu *gpu) {
    return gpu->rays.token;
}

bool cd_structure_storage_make(cd_gpu *gpu, const cd_structure_record *record, uint64_t size,
                               cd_structure_storage *storage, cd_error *error) {
    storage->buffer = cd_buffer_create(gpu, &(cd_buffer_desc){record->label, size}, error);
    if (!storage->buffer.id)
        return false;
    VkAccelerationStructureCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR,
        .buffer = cd_buffer_find(gpu, storage->buffer, NULL)->storage.handle,
        .size = size,
        .type = record->kind == CD_STRUCTURE_TOP ? VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR
                                                 : VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
    };
    if (!cd_vulkan_allocate(gpu, gpu->rays.vkCreateAccelerationStructureKHR(gpu->device, &info, NULL, &storage->handle),
                            "make an acceleration structure", error))
        return false;
    storage->size = size;
    storage->address = gpu->rays.vkGetAccelerationStructureDeviceAddressKHR(
        gpu->device, &(VkAccelerationStructureDeviceAddressInfoKHR){
                         VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR, NULL, storage->handle});
    cd_gpu_name_object(gpu, VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR, storage->handle, record->label);
    return true;
}

void cd_structure_storage_release(cd_gpu *gpu, cd_structure_storage *storage) {
    cd_garbage_add(gpu, (cd_garbage){CD_GARBAGE_STRUCTURE, storage->handle});
    cd_buffer_destroy(gpu, storage->buffer);
    *storage = (cd_structure_storage){0};
}

/* Compacting */

typedef struct compaction {
    uint32_t count;
    VkAccelerationStructureKHR *handles;
    uint64_t *sizes;
    cd_structure_storage *smaller;
    VkQueryPool queries;
} compaction;

static VkCommandBuffer begin_work(cd_gpu *gpu, cd_error *error) {
    cd_lone_commands *commands = &gpu->uploads.reading;
    if (!cd_lone_commands_begin(gpu, commands, CD_QUEUE_MAIN, error))
        return VK_NULL_HANDLE;
    cd_record_full_barrier(commands->buffer);
    return commands->buffer;
}

static bool finish_work(cd_gpu *gpu, cd_error *error) {
    const cd_lone_commands *commands = &gpu->uploads.reading;
    cd_record_full_barrier(commands->buffer);
    return cd_vulkan_check(gpu, vkEndCommandBuffer(commands->buffer), "record a compaction", error) &&
           cd_lone_commands_submit(gpu, commands, CD_QUEUE_MAIN, (cd_moment){0}, error) && cd_gpu_wait(gpu, error);
}

static bool find_handles(const cd_gpu *gpu, const cd_structure *structures, compaction *work, cd_error *error) {
    for (uint32_t i = 0; i < work->count; i++) {
        const cd_structure_record *record = cd_structure_find(gpu, structures[i], error);
        if (!record)
            return false;
        if (record->kind != CD_STRUCTURE_RIGID || !record->built)
            return cd_fail(error, CD_ERROR_ARGUMENT,
                           "structure \"%s\": only a rigid one that is built can be compacted", record->label);
        work->handles[i] = record->storage.handle;
    }
    return true;
}

static bool measure(cd_gpu *gpu, compaction *work, cd_error *error) {
    const char *action = "measure acceleration structures";
    VkQueryPoolCreateInfo info = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR,
                                  .queryCount = work->count};
    if (!cd_vulkan_allocate(gpu, vkCreateQueryPool(gpu->device, &info, NULL, &work->queries), action, error))
        return false;
    VkCommandBuffer commands = begin_work(gpu, error);
    if (!commands)
        return false;
    vkCmdResetQueryPool(commands, work->queries, 0, work->count);
    gpu->rays.vkCmdWriteAccelerationStructuresPropertiesKHR(commands, work->count, work->handles, info.queryType,
                                                            work->queries, 0);
    return finish_work(gpu, error) &&
           cd_vulkan_check(gpu,
                           vkGetQueryPoolResults(gpu->device, work->queries, 0, work->count,
                                                 work->count * sizeof *work->sizes, work->sizes, sizeof *work->sizes,
                                                 VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                           action, error);
}

/* Leaves the old storage of each in its place among the smaller. */
static bool move(cd_gpu *gpu, const cd_structure *structures, compaction *work, cd_error *error) {
    for (uint32_t i = 0; i < work->count; i++) {
        const cd_structure_record *record = cd_structure_find(gpu, structures[i], NULL);
        if (work->sizes[i] < record->storage.size &&
            !cd_structure_storage_make(gpu, record, work->sizes[i], &work->smaller[i], error))
            return false;
    }
    VkCommandBuffer commands = begin_work(gpu, error);
    for (uint32_t i = 0; commands && i < work->count; i++) {
        VkCopyAccelerationStructureInfoKHR copy = {VK_STRUCTURE_TYPE_COPY_ACCELERATION_STRUCTURE_INFO_KHR, NULL,
                                                   work->handles[i], work->smaller[i].handle,
                                                   VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR};
        if (copy.dst)
            gpu->rays.vkCmdCopyAccelerationStructureKHR(commands, &copy);
    }
    if (!commands || !finish_work(gpu, error))
        return false;
    for (uint32_t i = 0; i < work->count; i++) {
        cd_structure_record *record = cd_structure_find(gpu, structures[i], NULL);
        cd_structure_storage old = record->storage;
        if (work->smaller[i].handle) {
            record->storage = work->smaller[i];
            work->smaller[i] = old;
        }
    }
    return true;
}

bool cd_structures_compact(cd_gpu *gpu, const cd_structure *structures, uint32_t count, cd_error *error) {
    if (count == 0)
        return true;
    if (!gpu || !structures)
        return cd_fail(error, CD_ERROR_ARGUMENT, "compacting needs a device and structures");
    cd_arena arena = {0};
    compaction work = {count, cd_arena_allocate(&arena, count, sizeof(VkAccelerationStructureKHR)),
                       cd_arena_allocate(&arena, count, sizeof *work.sizes),
                       cd_arena_allocate(&arena, count, sizeof *work.smaller)};
    bool ok = ((work.handles && work.sizes && work.smaller) || cd_fail_memory(error)) &&
              find_handles(gpu, structures, &work, error) && measure(gpu, &work, error) &&
              move(gpu, structures, &work, error);
    for (uint32_t i = 0; work.smaller && i < count; i++)
        cd_structure_storage_release(gpu, &work.smaller[i]);
    vkDestroyQueryPool(gpu->device, work.queries, NULL);
    cd_arena_free(&arena);
    return ok;
}
