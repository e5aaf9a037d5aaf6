/* Lavapipe compiles a shader to machine code when it first runs, and one at a time for each Vulkan instance. So new
 * shaders are first dispatched with no groups on spare devices, one for each thread, and Mesa's cache brings the code
 * to the real one. */
#include "gpu/internal.h"

#include "base/os/thread.h"

#include <stdlib.h>

#define MOST_DEVICES 8
#define DEVICE_BYTES 40000 /* of binaries, which take several times as long to compile as a device takes to open */

typedef struct rehearsal {
    const cd_gpu *gpu;
    const cd_bytes *binaries;
    size_t count;
    atomic_size_t next;
} rehearsal;

static void dispatch_nothing(const cd_gpu *spare, VkCommandBuffer commands, VkQueue queue, cd_bytes binary) {
    static const uint8_t zeros[CD_MAX_PUSH_BYTES];
    const cd_bindless *bindless = &spare->bindless;
    VkShaderEXT shader;
    if (cd_shader_object_load(spare, binary, &shader) != VK_SUCCESS)
        return;
    if (vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}) ==
        VK_SUCCESS) {
        spare->shader_objects.vkCmdBindShadersEXT(commands, 1, &(VkShaderStageFlagBits){VK_SHADER_STAGE_COMPUTE_BIT},
                                                  &shader);
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, bindless->pipeline_layout, 0, 1,
                                &bindless->set, 0, NULL);
        vkCmdPushConstants(commands, bindless->pipeline_layout, spare->shader_stages, 0, sizeof zeros, zeros);
        vkCmdDispatch(commands, 0, 0, 0);
        VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
        if (vkEndCommandBuffer(commands) == VK_SUCCESS && vkQueueSubmit(queue, 1, &submit, NULL) == VK_SUCCESS)
            vkQueueWaitIdle(queue);
    }
    spare->shader_objects.vkDestroyShaderEXT(spare->device, shader, NULL);
}

static void work_through(rehearsal *all, const cd_gpu *spare) {
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkCommandPoolCreateInfo info = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, spare->families[0]};
    vkGetDeviceQueue(spare->device, spare->families[0], 0, &queue);
    if (vkCreateCommandPool(spare->device, &info, NULL, &pool) != VK_SUCCESS)
        return;
    VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, pool,
                                       .commandBufferCount = 1};
    if (vkAllocateCommandBuffers(spare->device, &one, &commands) == VK_SUCCESS) {
        for (size_t i; (i = atomic_fetch_add(&all->next, 1)) < all->count;)
            dispatch_nothing(spare, commands, queue, all->binaries[i]);
    }
    vkDestroyCommandPool(spare->device, pool, NULL);
}

static void rehearse(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)begin, (void)end, (void)thread;
    rehearsal *all = user;
    cd_gpu_desc desc = {all->gpu->info.uuid, .validation = CD_OFF, .pipeline_cache = CD_OFF};
    cd_gpu *spare = all->next < all->count ? cd_gpu_create(&desc, NULL) : NULL;
    if (spare && spare->features.shader_objects.shaderObject)
        work_through(all, spare);
    cd_gpu_destroy(spare, NULL);
}

static int compare_sizes(const void *a, const void *b) {
    size_t first = ((const cd_bytes *)a)->size, second = ((const cd_bytes *)b)->size;
    return (first < second) - (first > second);
}

void cd_shaders_rehearse(const cd_gpu *gpu, cd_jobs *jobs, cd_bytes *binaries, size_t count) {
    qsort(binaries, count, sizeof *binaries, compare_sizes);
    while (count > 0 && binaries[count - 1].size == 0)
        count--;
    size_t devices = CD_MIN(CD_MIN(cd_jobs_get_worker_count(jobs) + 1, cd_processor_count()), MOST_DEVICES);
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += binaries[i].size;
    devices = CD_MIN(CD_MIN(devices, count), bytes / DEVICE_BYTES);
    if (devices > 1)
        cd_jobs_loop(jobs, devices, 1, rehearse, &(rehearsal){gpu, binaries, count});
}
