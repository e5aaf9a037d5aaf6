/* Compute shaders on the CPU driver, as shader objects (VK_EXT_shader_object). Lavapipe's pipeline cache is empty, and
 * Mesa's own holds only machine code, so each start would translate and optimise all SPIR-V again. A shader object's
 * binary holds the result of that. */
#include "gpu/pipelines/stages.h"

#include "base/lookup.h"
#include "base/os/path.h"

#include <stdlib.h>

bool cd_device_wants_shader_objects(VkPhysicalDevice device, const cd_device_info *info) {
    return info->kind == CD_DEVICE_CPU &&
           cd_device_has_extensions(device, (const char *[]){VK_EXT_SHADER_OBJECT_EXTENSION_NAME, NULL});
}

void cd_shader_objects_start(cd_gpu *gpu) {
#define LOAD(name) gpu->shader_objects.name = (PFN_##name)vkGetDeviceProcAddr(gpu->device, #name);
    if (gpu->features.shader_objects.shaderObject) {
        CD_SHADER_OBJECT_FUNCTIONS(LOAD)
    }
}

/* The caller frees it. NULL where there is no cache. */
static char *locate(const cd_gpu *gpu, const VkShaderCreateInfoEXT *info) {
    const uint32_t device[] = {gpu->shader_stages, gpu->info.subgroup_size, CD_MAX_PUSH_BYTES};
    uint64_t hash = cd_hash_bytes(cd_hash_bytes(CD_HASH_START, device, sizeof device), info->pCode, info->codeSize);
    hash = cd_hash_bytes(hash, info->pSpecializationInfo->pData, info->pSpecializationInfo->dataSize);
    char name[32];
    snprintf(name, sizeof name, "%016llx", (unsigned long long)hash);
    return gpu->pipeline_cache.binaries ? cd_path_join(gpu->pipeline_cache.binaries, name) : NULL;
}

VkResult cd_shader_object_load(const cd_gpu *gpu, cd_bytes binary, VkShaderEXT *shader) {
    VkShaderCreateInfoEXT info = {VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                  .codeType = VK_SHADER_CODE_TYPE_BINARY_EXT,
                                  .codeSize = binary.size,
                                  .pCode = binary.data,
                                  .pName = "main",
                                  .setLayoutCount = 1,
                                  .pSetLayouts = &gpu->bindless.set_layout,
                                  .pushConstantRangeCount = 1,
                                  .pPushConstantRanges =
                                      &(VkPushConstantRange){gpu->shader_stages, 0, CD_MAX_PUSH_BYTES}};
    return gpu->shader_objects.vkCreateShadersEXT(gpu->device, 1, &info, NULL, shader);
}

static VkResult translate(const cd_gpu *gpu, const VkShaderCreateInfoEXT *info, cd_bytes *binary) {
    const cd_shader_objects *calls = &gpu->shader_objects;
    VkShaderEXT shader;
    VkResult result = calls->vkCreateShadersEXT(gpu->device, 1, info, NULL, &shader);
    if (result != VK_SUCCESS)
        return result;
    result = calls->vkGetShaderBinaryDataEXT(gpu->device, shader, &binary->size, NULL);
    binary->data = result == VK_SUCCESS ? malloc(binary->size) : NULL;
    result = binary->data ? calls->vkGetShaderBinaryDataEXT(gpu->device, shader, &binary->size, binary->data)
                          : VK_ERROR_OUT_OF_HOST_MEMORY;
    calls->vkDestroyShaderEXT(gpu->device, shader, NULL);
    return result;
}

/* A new shader is loaded from its binary too, so that Mesa finds the same machine code for it at the next start. */
VkResult cd_shader_object_create(cd_gpu *gpu, cd_shader_code code, const VkSpecializationInfo *constants,
                                 bool full_subgroups, VkShaderEXT *shader, cd_bytes *fresh) {
    VkShaderCreateInfoEXT info = {VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                  .flags = full_subgroups ? VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT : 0,
                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                  .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                  .codeSize = code.size,
                                  .pCode = code.words,
                                  .pName = "main",
                                  .setLayoutCount = 1,
                                  .pSetLayouts = &gpu->bindless.set_layout,
                                  .pushConstantRangeCount = 1,
                                  .pPushConstantRanges =
                                      &(VkPushConstantRange){gpu->shader_stages, 0, CD_MAX_PUSH_BYTES},
                                  .pSpecializationInfo = constants};
    char *path = locate(gpu, &info);
    cd_bytes binary = cd_pipeline_cache_read(path);
    VkResult result = binary.size > 0 ? cd_shader_object_load(gpu, binary, shader) : VK_INCOMPATIBLE_SHADER_BINARY_EXT;
    free(binary.data);
    if (result != VK_SUCCESS) {
        binary = (cd_bytes){0};
        result = translate(gpu, &info, &binary);
        result = result == VK_SUCCESS ? cd_shader_object_load(gpu, binary, shader) : result;
        bool is_kept = result == VK_SUCCESS && path && cd_pipeline_cache_write(gpu, path, binary);
        gpu->pipeline_cache.has_new_binaries |= is_kept;
        if (is_kept && fresh)
            *fresh = binary;
        else
            free(binary.data);
    }
    free(path);
    return result;
}
