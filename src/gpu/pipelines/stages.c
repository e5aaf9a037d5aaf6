#include "gpu/pipelines/stages.h"

#include <stdlib.h>

bool cd_stage_list_begin(cd_stage_list *list, const uint32_t *constants, uint32_t count, cd_error *error) {
    if (count > (constants ? CD_MAX_CONSTANTS : 0))
        return cd_fail(error, CD_ERROR_ARGUMENT, "its constants are missing, or more than %d", CD_MAX_CONSTANTS);
    for (uint32_t i = 0; i < count; i++)
        list->entries[i] = (VkSpecializationMapEntry){i, i * sizeof(uint32_t), sizeof(uint32_t)};
    list->constants = (VkSpecializationInfo){count, list->entries, count * sizeof(uint32_t), constants};
    return true;
}

bool cd_stage_list_add(cd_gpu *gpu, cd_stage_list *list, cd_shader_stage stage, cd_shader_code code, cd_error *error) {
    static const VkShaderStageFlagBits bits[CD_SHADER_STAGE_COUNT] = {
        VK_SHADER_STAGE_COMPUTE_BIT,     VK_SHADER_STAGE_VERTEX_BIT,           VK_SHADER_STAGE_FRAGMENT_BIT,
        VK_SHADER_STAGE_RAYGEN_BIT_KHR,  VK_SHADER_STAGE_MISS_BIT_KHR,         VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,
        VK_SHADER_STAGE_ANY_HIT_BIT_KHR, VK_SHADER_STAGE_INTERSECTION_BIT_KHR, VK_SHADER_STAGE_CALLABLE_BIT_KHR};
    if (!cd_array_reserve(&list->stages, list->stages.count + 1) ||
        !cd_array_reserve(&list->infos, list->infos.count + 1))
        return cd_fail_memory(error);
    cd_shader_info *shader = cd_shader_reflect(code, list->constants.pData, list->constants.mapEntryCount, error);
    if (!shader)
        return false;
    list->infos.items[list->infos.count++] = shader;
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0, code.size, code.words};
    VkShaderModule module;
    if (!cd_shader_check(gpu, shader, stage, error) ||
        !cd_shader_check_capabilities(gpu, code, stage, bits[stage], error) ||
        !cd_vulkan_allocate(gpu, vkCreateShaderModule(gpu->device, &info, NULL, &module), "load its code", error))
        return false;
    list->stages.items[list->stages.count++] = (VkPipelineShaderStageCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, NULL, 0, bits[stage], module, "main", &list->constants};
    return true;
}

void cd_stage_list_end(cd_gpu *gpu, cd_stage_list *list, cd_pipeline_record *pipeline) {
    gpu->pipeline_cache.used |= pipeline->handle || pipeline->shader_object;
    for (size_t i = 0; i < list->infos.count; i++) {
        pipeline->has_push_constants |= list->infos.items[i]->push_bytes > 0;
        cd_shader_info_destroy(list->infos.items[i]);
    }
    for (size_t i = 0; i < list->stages.count; i++)
        vkDestroyShaderModule(gpu->device, list->stages.items[i].module, NULL);
    free((void *)list->infos.items);
    free(list->stages.items);
}
