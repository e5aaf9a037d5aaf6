/* The one descriptor set. Vulkan lets only a set's last binding vary in size, so that is the textures':
 * when it is full, a larger set takes over, and frames in flight keep the old one. */
#include "gpu/internal.h"

#include <stdlib.h>

#define MAX_SAMPLERS 1024
#define MAX_STORAGE_IMAGES 8192
#define FIRST_TEXTURES 1024
#define MAX_TEXTURES (1u << 24) /* for drivers that state no real limit */
#define CPU_TEXTURES (1u << 18) /* lavapipe clears room for all that the layout allows, whatever a set asks for */

static const VkDescriptorType types[CD_BINDING_COUNT] = {VK_DESCRIPTOR_TYPE_SAMPLER, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                                         VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE};

static bool make_set(cd_gpu *gpu, uint32_t textures, cd_error *error) {
    cd_bindless *bindless = &gpu->bindless;
    const char *action = "make the bindless table";
    VkDescriptorPoolSize sizes[CD_BINDING_COUNT];
    for (int i = 0; i < CD_BINDING_COUNT; i++)
        sizes[i] = (VkDescriptorPoolSize){types[i], i == CD_BINDING_TEXTURES ? textures : bindless->tables[i].capacity};
    VkDescriptorPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                            .flags = VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT, .maxSets = 1,
                                            .poolSizeCount = CD_BINDING_COUNT, .pPoolSizes = sizes};
    VkDescriptorPool pool;
    if (!cd_vulkan_allocate(gpu, vkCreateDescriptorPool(gpu->device, &pool_info, NULL, &pool), action, error))
        return false;
    VkDescriptorSetVariableDescriptorCountAllocateInfo count = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_VARIABLE_DESCRIPTOR_COUNT_ALLOCATE_INFO, NULL, 1, &textures};
    VkDescriptorSetAllocateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, &count, pool, 1,
                                            &bindless->set_layout};
    VkDescriptorSet set;
    if (!cd_vulkan_allocate(gpu, vkAllocateDescriptorSets(gpu->device, &set_info, &set), action, error)) {
        vkDestroyDescriptorPool(gpu->device, pool, NULL);
        return false;
    }
    for (uint32_t i = 0; i < CD_BINDING_COUNT; i++) {
        VkCopyDescriptorSet copy = {
            VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, NULL, bindless->set, i, 0, set, i, 0, bindless->tables[i].used};
        if (copy.descriptorCount > 0)
            vkUpdateDescriptorSets(gpu->device, 0, NULL, 1, &copy);
    }
    cd_garbage_add(gpu, (cd_garbage){CD_GARBAGE_DESCRIPTOR_POOL, bindless->pool});
    bindless->pool = pool;
    bindless->set = set;
    bindless->tables[CD_BINDING_TEXTURES].capacity = textures;
    return true;
}

static uint32_t least(uint32_t a, uint32_t b, uint32_t c) {
    return a < b && a < c ? a : CD_MIN(b, c);
}

static void find_limits(const VkPhysicalDeviceVulkan12Properties *device, uint32_t limits[CD_BINDING_COUNT]) {
    limits[CD_BINDING_SAMPLERS] = least(MAX_SAMPLERS, device->maxPerStageDescriptorUpdateAfterBindSamplers,
                                        device->maxDescriptorSetUpdateAfterBindSamplers);
    limits[CD_BINDING_STORAGE_IMAGES] =
        least(MAX_STORAGE_IMAGES, device->maxPerStageDescriptorUpdateAfterBindStorageImages,
              device->maxDescriptorSetUpdateAfterBindStorageImages);
    uint32_t all = least(MAX_TEXTURES, device->maxPerStageUpdateAfterBindResources,
                         device->maxUpdateAfterBindDescriptorsInAllPools);
    limits[CD_BINDING_TEXTURES] =
        least(all - limits[CD_BINDING_SAMPLERS] - limits[CD_BINDING_STORAGE_IMAGES] - CD_MAX_COLOR_TARGETS,
              device->maxPerStageDescriptorUpdateAfterBindSampledImages,
              device->maxDescriptorSetUpdateAfterBindSampledImages);
}

bool cd_bindless_create(cd_gpu *gpu, cd_error *error) {
    cd_bindless *bindless = &gpu->bindless;
    uint32_t limits[CD_BINDING_COUNT];
    find_limits(&gpu->properties.v12, limits);
    if (gpu->info.kind == CD_DEVICE_CPU)
        limits[CD_BINDING_TEXTURES] = CD_MIN(limits[CD_BINDING_TEXTURES], CPU_TEXTURES);
    VkDescriptorSetLayoutBinding bindings[CD_BINDING_COUNT];
    VkDescriptorBindingFlags flags[CD_BINDING_COUNT];
    for (uint32_t i = 0; i < CD_BINDING_COUNT; i++) {
        bindless->tables[i].limit = bindless->tables[i].capacity = limits[i];
        bindings[i] = (VkDescriptorSetLayoutBinding){i, types[i], limits[i], gpu->shader_stages};
        flags[i] = VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT | VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT |
                   VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT;
    }
    flags[CD_BINDING_TEXTURES] |= VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
    VkDescriptorSetLayoutBindingFlagsCreateInfo flag_info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, NULL, CD_BINDING_COUNT, flags};
    VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &flag_info,
                                           VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT, CD_BINDING_COUNT,
                                           bindings};
    VkPushConstantRange push = {gpu->shader_stages, 0, CD_MAX_PUSH_BYTES};
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &bindless->set_layout, 1, &push};
    const char *action = "lay out the bindless table";
    return cd_vulkan_check(gpu, vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &bindless->set_layout), action,
                           error) &&
           cd_vulkan_check(gpu, vkCreatePipelineLayout(gpu->device, &layout, NULL, &bindless->pipeline_layout), action,
                           error) &&
           make_set(gpu, CD_MIN(FIRST_TEXTURES, limits[CD_BINDING_TEXTURES]), error);
}

void cd_bindless_destroy(cd_gpu *gpu) {
    cd_bindless *bindless = &gpu->bindless;
    vkDestroyDescriptorPool(gpu->device, bindless->pool, NULL);
    vkDestroyPipelineLayout(gpu->device, bindless->pipeline_layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, bindless->set_layout, NULL);
    for (size_t i = 0; i < bindless->samplers.count; i++)
        vkDestroySampler(gpu->device, bindless->samplers.items[i].handle, NULL);
    free(bindless->samplers.items);
    for (int i = 0; i < CD_BINDING_COUNT; i++)
        free(bindless->tables[i].vacant.items);
}

static bool add_slot(cd_gpu *gpu, cd_binding_index binding, cd_error *error) {
    static const char *const names[CD_BINDING_COUNT] = {"samplers", "storage images", "textures"};
    cd_slots *table = &gpu->bindless.tables[binding];
    if (table->used == table->limit)
        return cd_fail(error, CD_ERROR_LIMIT, "the bindless table holds at most %u %s", table->limit, names[binding]);
    if (!cd_array_reserve(&table->vacant, table->used + 1))
        return cd_fail_memory(error);
    if (table->used == table->capacity && !make_set(gpu, CD_MIN(2 * table->capacity, table->limit), error))
        return false;
    table->vacant.items[table->vacant.count++] = table->used++;
    return true;
}

uint32_t cd_bindless_add(cd_gpu *gpu, cd_binding_index binding, VkDescriptorImageInfo descriptor, cd_error *error) {
    cd_slots *table = &gpu->bindless.tables[binding];
    if (table->vacant.count == 0 && !add_slot(gpu, binding, error))
        return CD_NO_INDEX;
    VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = gpu->bindless.set,
        .dstBinding = binding,
        .dstArrayElement = table->vacant.items[--table->vacant.count],
        .descriptorCount = 1,
        .descriptorType = types[binding],
        .pImageInfo = &descriptor,
    };
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    return write.dstArrayElement;
}

void cd_bindless_remove(cd_gpu *gpu, cd_binding_index binding, uint32_t slot) {
    cd_garbage_add(gpu, (cd_garbage){CD_GARBAGE_SLOT, &gpu->bindless.tables[binding], slot});
}
