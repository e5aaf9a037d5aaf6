/* The life of a device. */
#include "base/os/spread.h"
#include "gpu/internal.h"

#include <stdlib.h>

#define MAX_FAMILIES 16
#define MEMORY_BLOCK_BYTES (64u << 20) /* VMA's own 256 MiB is a lot for a small scene */

static uint32_t find_family(const VkQueueFamilyProperties *families, uint32_t count, VkQueueFlags with,
                            VkQueueFlags without) {
    for (uint32_t i = 0; i < count; i++) {
        VkExtent3D grain = families[i].minImageTransferGranularity; /* uploads need a granularity of one texel */
        if ((families[i].queueFlags & (with | without)) == with && grain.width * grain.height * grain.depth == 1)
            return i;
    }
    return UINT32_MAX;
}

static bool choose_families(cd_gpu *gpu, uint32_t simulate, cd_error *error) {
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
    const VkQueueFlags graphics = VK_QUEUE_GRAPHICS_BIT, compute = VK_QUEUE_COMPUTE_BIT;
    const VkQueueFlags video =
        VK_QUEUE_VIDEO_DECODE_BIT_KHR | VK_QUEUE_VIDEO_ENCODE_BIT_KHR | VK_QUEUE_OPTICAL_FLOW_BIT_NV;
    const uint32_t found[CD_QUEUE_COUNT] = {
        find_family(families, count, graphics | compute, 0),
        find_family(families, count, compute, graphics),
        find_family(families, count, VK_QUEUE_TRANSFER_BIT, graphics | compute | video),
    };
    if (found[CD_QUEUE_MAIN] == UINT32_MAX)
        return cd_fail(error, CD_ERROR_NO_DEVICE, "%s cannot be used: it has no graphics queue", gpu->info.name);
    for (cd_queue queue = 0; queue < CD_QUEUE_COUNT; queue++) {
        cd_timeline *timeline = &gpu->timelines[queue];
        bool real = found[queue] != UINT32_MAX;
        timeline->family = found[real ? queue : CD_QUEUE_MAIN];
        timeline->separate = real || (simulate & CD_SIMULATE_SEPARATE_QUEUES);
        timeline->timestamp_bits = families[timeline->family].timestampValidBits;
        if (real)
            gpu->families[gpu->family_count++] = timeline->family;
    }
    return true;
}

/* Lavapipe starts its workers here. Left alone, Linux often wakes two on one core, which can double a frame's time. */
static VkResult open_device(cd_gpu *gpu, const VkDeviceCreateInfo *info, bool pin_threads) {
    if (gpu->info.kind != CD_DEVICE_CPU || !pin_threads)
        return vkCreateDevice(gpu->physical, info, NULL, &gpu->device);
    cd_spread spread = cd_spread_begin();
    VkResult result = vkCreateDevice(gpu->physical, info, NULL, &gpu->device);
    cd_spread_end(&spread);
    return result;
}

static bool create_device(cd_gpu *gpu, bool pin_threads, cd_error *error) {
    const float priority = 1;
    VkDeviceQueueCreateInfo queues[CD_QUEUE_COUNT];
    for (uint32_t i = 0; i < gpu->family_count; i++)
        queues[i] = (VkDeviceQueueCreateInfo){
            VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, NULL, 0, gpu->families[i], 1, &priority};
    cd_device_choose_features(gpu->physical, &gpu->info, &gpu->features);
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &gpu->features.core,
                               .queueCreateInfoCount = gpu->family_count, .pQueueCreateInfos = queues};
    static const char *const exporting[] = {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, NULL};
    const char *extensions[6] = {CD_RAY_EXTENSIONS};
    gpu->exports_memory = cd_device_is_nvidia(gpu->physical) && cd_device_has_extensions(gpu->physical, exporting);
    info.ppEnabledExtensionNames = extensions;
    while (gpu->info.has_rays && extensions[info.enabledExtensionCount])
        info.enabledExtensionCount++;
    if (gpu->instance.surface)
        extensions[info.enabledExtensionCount++] = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    if (gpu->exports_memory)
        extensions[info.enabledExtensionCount++] = exporting[0];
    if (gpu->features.shader_objects.shaderObject)
        extensions[info.enabledExtensionCount++] = VK_EXT_SHADER_OBJECT_EXTENSION_NAME;
    if (!cd_vulkan_check(gpu, open_device(gpu, &info, pin_threads), "open the device", error))
        return false;
    cd_shader_objects_start(gpu);

    VkInstance instance = gpu->instance.handle;
    gpu->set_name = (PFN_vkSetDebugUtilsObjectNameEXT)vkGetInstanceProcAddr(instance, "vkSetDebugUtilsObjectNameEXT");
    gpu->begin_label =
        (PFN_vkCmdBeginDebugUtilsLabelEXT)vkGetInstanceProcAddr(instance, "vkCmdBeginDebugUtilsLabelEXT");
    gpu->end_label = (PFN_vkCmdEndDebugUtilsLabelEXT)vkGetInstanceProcAddr(instance, "vkCmdEndDebugUtilsLabelEXT");

    VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL, VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo semaphore = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
    for (cd_timeline *timeline = gpu->timelines; timeline < gpu->timelines + CD_QUEUE_COUNT; timeline++) {
        vkGetDeviceQueue(gpu->device, timeline->family, 0, &timeline->queue);
        if (!cd_vulkan_check(gpu, vkCreateSemaphore(gpu->device, &semaphore, NULL, &timeline->semaphore),
                             "make a semaphore", error))
            return false;
    }
    VmaAllocatorCreateInfo allocator = {
        .flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT | VMA_ALLOCATOR_CREATE_EXTERNALLY_SYNCHRONIZED_BIT,
        .physicalDevice = gpu->physical,
        .device = gpu->device,
        .preferredLargeHeapBlockSize = MEMORY_BLOCK_BYTES,
        .pVulkanFunctions = cd_device_is_lavapipe(&gpu->properties) ? &cd_lavapipe_memory_functions : NULL,
        .instance = instance,
        .vulkanApiVersion = VK_API_VERSION_1_3,
    };
    return cd_vulkan_check(gpu, vmaCreateAllocator(&allocator, &gpu->allocator), "start the allocator", error);
}

static bool start(cd_gpu *gpu, const cd_gpu_desc *desc, cd_error *error) {
    gpu->until_failure = -1;
    gpu->buffers.item_size = sizeof(cd_buffer_record);
    gpu->images.item_size = sizeof(cd_image_record);
    gpu->blocks.item_size = sizeof(cd_block_record);
    gpu->pipelines.item_size = sizeof(cd_pipeline_record);
    gpu->recorders.item_size = sizeof(cd_recorder *);
    gpu->rays.structures.item_size = sizeof(cd_acceleration_record);
    gpu->rays.tables.item_size = sizeof(cd_table_record);
    gpu->physical = cd_vulkan_choose_device(&gpu->instance, desc, &gpu->info, error);
    if (!gpu->physical)
        return false;
    if (desc->simulate & CD_SIMULATE_NO_ATOMICS64)
        gpu->info.has_atomics64 = false;
    if (desc->simulate & CD_SIMULATE_NO_RAYS)
        gpu->info.has_rays = false;
    if (desc->simulate & CD_SIMULATE_NO_BC)
        gpu->info.has_bc = false;
    gpu->info.texture_budget =
        desc->texture_budget ? desc->texture_budget : cd_device_get_free_memory(gpu->physical) / 3 * 2;
    gpu->shares_memory = gpu->info.kind == CD_DEVICE_CPU && !(desc->simulate & CD_SIMULATE_SEPARATE_MEMORY);
    cd_device_get_properties(gpu->physical, &gpu->properties);
    for (cd_format format = 0; format < CD_FORMAT_COUNT; format++) {
        VkFormatProperties properties;
        vkGetPhysicalDeviceFormatProperties(gpu->physical, cd_format_to_vulkan(format), &properties);
        gpu->format_features[format] = properties.optimalTilingFeatures;
    }
    if (!choose_families(gpu, desc->simulate, error) || !create_device(gpu, desc->pin_threads, error))
        return false;
    cd_rays_start(gpu);
    cd_pipeline_cache_open(gpu, desc);
    return cd_bindless_create(gpu, error);
}

cd_gpu *cd_gpu_create(const cd_gpu_desc *desc, cd_error *error) {
    cd_gpu *gpu = calloc(1, sizeof *gpu);
    if (!gpu) {
        cd_error_memory(error);
        return NULL;
    }
    if (start(gpu, desc ? desc : &(cd_gpu_desc){0}, error))
        return gpu;
    cd_gpu_destroy(gpu, NULL);
    return NULL;
}

static void close_device(cd_gpu *gpu, cd_leaks *leaks) {
    vkDeviceWaitIdle(gpu->device);
    gpu->completed = UINT64_MAX; /* from here on, garbage is freed at once */
    cd_garbage_collect(gpu);
    cd_swapchain_destroy(gpu);
    cd_uploads_destroy(gpu);
    vkDestroyCommandPool(gpu->device, gpu->immediate.pool, NULL);
    cd_buffer_destroy(gpu, gpu->rays.proxy);
    cd_gpu_destroy_leaks(gpu, leaks);
    cd_bindless_destroy(gpu);
    cd_pipeline_cache_close(gpu);
    if (gpu->tiny_images)
        vmaDestroyPool(gpu->allocator, gpu->tiny_images);
    vmaDestroyAllocator(gpu->allocator);
    for (cd_queue queue = 0; queue < CD_QUEUE_COUNT; queue++)
        vkDestroySemaphore(gpu->device, gpu->timelines[queue].semaphore, NULL);
    vkDestroyDevice(gpu->device, NULL);
}

bool cd_gpu_destroy(cd_gpu *gpu, cd_error *error) {
    if (!gpu)
        return true;
    cd_leaks leaks = {0};
    if (gpu->device)
        close_device(gpu, &leaks);
    cd_vulkan_close(&gpu->instance);
    uint32_t messages = gpu->instance.message_count;
    if (messages)
        cd_error_set(error, CD_ERROR_VALIDATION, "validation gave %u message%s; the first: %s", messages,
                     messages == 1 ? "" : "s", gpu->instance.first_message);
    else if (leaks.count)
        cd_error_set(error, CD_ERROR_VALIDATION, "%u GPU object%s never destroyed; the first: %s", leaks.count,
                     leaks.count == 1 ? " was" : "s were", leaks.first.message);
    cd_pool *pools[] = {&gpu->buffers,   &gpu->images,          &gpu->blocks,     &gpu->pipelines,
                        &gpu->recorders, &gpu->rays.structures, &gpu->rays.tables};
    for (size_t i = 0; i < CD_COUNT_OF(pools); i++)
        cd_pool_free(pools[i]);
    free(gpu->garbage.items);
    free((void *)gpu->incoherent.items);
    free(gpu);
    return messages == 0 && leaks.count == 0;
}

const cd_device_info *cd_gpu_get_info(const cd_gpu *gpu) {
    if (!gpu)
        return NULL;
    return &gpu->info;
}

bool cd_gpu_has_async_queue(const cd_gpu *gpu) {
    return gpu->timelines[CD_QUEUE_ASYNC].separate;
}

bool cd_gpu_wait(cd_gpu *gpu, cd_error *error) {
    if (!cd_given(error, gpu))
        return false;
    return cd_uploads_flush(gpu, NULL, error) && cd_queue_wait(gpu, gpu->timelines[CD_QUEUE_MAIN].submitted, error);
}
