/* Deferred deletion: an object is freed once the device has finished the work that may use it. */
#include "gpu/internal.h"

#include <string.h>

/* The `after` of garbage that the frame being recorded may use. */
#define AFTER_RECORDING UINT64_MAX

static void free_garbage(cd_gpu *gpu, cd_garbage garbage) {
    switch (garbage.kind) {
    case CD_GARBAGE_BUFFER:
        vkDestroyBuffer(gpu->device, garbage.object, NULL);
        break;
    case CD_GARBAGE_IMAGE:
        vkDestroyImage(gpu->device, garbage.object, NULL);
        break;
    case CD_GARBAGE_VIEW:
        vkDestroyImageView(gpu->device, garbage.object, NULL);
        break;
    case CD_GARBAGE_MEMORY:
        vmaFreeMemory(gpu->allocator, garbage.object);
        break;
    case CD_GARBAGE_EXPORTED_MEMORY:
        vkFreeMemory(gpu->device, garbage.object, NULL);
        break;
    case CD_GARBAGE_PIPELINE:
        vkDestroyPipeline(gpu->device, garbage.object, NULL);
        break;
    case CD_GARBAGE_SHADER_OBJECT:
        gpu->shader_objects.vkDestroyShaderEXT(gpu->device, garbage.object, NULL);
        break;
    case CD_GARBAGE_DESCRIPTOR_POOL:
        vkDestroyDescriptorPool(gpu->device, garbage.object, NULL);
        break;
    case CD_GARBAGE_ACCELERATION_STRUCTURE:
        gpu->rays.vkDestroyAccelerationStructureKHR(gpu->device, garbage.object, NULL);
        break;
    case CD_GARBAGE_SLOT: {
        cd_slots *table = garbage.object;
        table->vacant.items[table->vacant.count++] = garbage.slot;
        break;
    }
    }
}

void cd_garbage_add(cd_gpu *gpu, cd_garbage garbage) {
    if (!garbage.object)
        return;
    /* A lost device may have work on another queue that the main timeline will never cover. */
    garbage.after = gpu->recording || gpu->lost ? AFTER_RECORDING : gpu->timelines[CD_QUEUE_MAIN].submitted;
    if (garbage.after > gpu->completed) {
        /* Out of memory, so leaking is safer than freeing. */
        if (cd_array_push(&gpu->garbage, garbage) || gpu->recording)
            return;
        vkDeviceWaitIdle(gpu->device);
    } else if (gpu->instance.validating && garbage.after > gpu->idle_after) {
        /* Synchronisation validation searches its record of past accesses for each image that is destroyed, which takes
         * minutes for tens of thousands. The device is already idle, and this call lets the layer drop that record. */
        vkDeviceWaitIdle(gpu->device);
        gpu->idle_after = garbage.after;
    }
    free_garbage(gpu, garbage);
}

void cd_garbage_end_recording(cd_gpu *gpu) {
    gpu->recording = false;
    for (size_t i = gpu->garbage.count; !gpu->lost && i > 0 && gpu->garbage.items[i - 1].after == AFTER_RECORDING; i--)
        gpu->garbage.items[i - 1].after = gpu->timelines[CD_QUEUE_MAIN].submitted;
}

void cd_garbage_collect(cd_gpu *gpu) {
    size_t due = 0;
    for (; due < gpu->garbage.count && gpu->garbage.items[due].after <= gpu->completed; due++)
        free_garbage(gpu, gpu->garbage.items[due]);
    if (due == 0)
        return;
    gpu->garbage.count -= due;
    memmove(gpu->garbage.items, gpu->garbage.items + due, gpu->garbage.count * sizeof(cd_garbage));
}
