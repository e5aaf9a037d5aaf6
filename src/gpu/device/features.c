/* What Candela asks of a device. */
#include "gpu/internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct feature {
    const char *name;
    size_t offset;
} feature;

#define CORE(name) {#name, offsetof(cd_features, core.features.name)}
// NOLINTNEXTLINE(bugprone-macro-parentheses): a member cannot stand in brackets
#define SINCE(version, name) {#name, offsetof(cd_features, version.name)}

static const feature required[] = {
    CORE(fragmentStoresAndAtomics),
    CORE(fullDrawIndexUint32),
    CORE(independentBlend),
    CORE(samplerAnisotropy),
    CORE(shaderSampledImageArrayDynamicIndexing),
    CORE(shaderStorageImageArrayDynamicIndexing),
    CORE(shaderStorageImageExtendedFormats),
    CORE(shaderStorageImageWriteWithoutFormat),
    SINCE(v11, shaderDrawParameters),
    SINCE(v12, bufferDeviceAddress),
    SINCE(v12, descriptorBindingPartiallyBound),
    SINCE(v12, descriptorBindingSampledImageUpdateAfterBind),
    SINCE(v12, descriptorBindingStorageImageUpdateAfterBind),
    SINCE(v12, descriptorBindingUpdateUnusedWhilePending),
    SINCE(v12, descriptorBindingVariableDescriptorCount),
    SINCE(v12, hostQueryReset),
    SINCE(v12, runtimeDescriptorArray),
    SINCE(v12, scalarBlockLayout),
    SINCE(v12, shaderSampledImageArrayNonUniformIndexing),
    SINCE(v12, timelineSemaphore),
    SINCE(v13, computeFullSubgroups),
    SINCE(v13, dynamicRendering),
    SINCE(v13, maintenance4),
    SINCE(v13, shaderDemoteToHelperInvocation),
    SINCE(v13, shaderTerminateInvocation),
    SINCE(v13, subgroupSizeControl),
    SINCE(v13, synchronization2),
};

static const feature optional[] = {
    CORE(drawIndirectFirstInstance),
    CORE(geometryShader), /* for gl_PrimitiveID in fragment shaders */
    CORE(largePoints),
    CORE(sampleRateShading),
    CORE(shaderClipDistance),
    CORE(shaderCullDistance),
    CORE(shaderFloat64),
    CORE(shaderImageGatherExtended),
    CORE(shaderInt16),
    CORE(shaderStorageImageReadWithoutFormat),
    SINCE(v11, storageBuffer16BitAccess),
    SINCE(v12, shaderFloat16),
    SINCE(v12, shaderInt8),
    SINCE(v12, shaderStorageImageArrayNonUniformIndexing),
    SINCE(v12, shaderSubgroupExtendedTypes),
    SINCE(v12, storageBuffer8BitAccess),
};

#define SUBGROUP_OPERATIONS                                                                                            \
    (VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |                   \
     VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT)

#define SUBGROUP_STAGES (VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)
#define GROUP_THREADS 256 /* of the renderer's widest kernels; Vulkan 1.3 promises 128 */

/* Vulkan leaves it optional to filter these, in which textures, environments and the BRDF table are kept. */
static const cd_format filtered_formats[] = {CD_FORMAT_RGBA16, CD_FORMAT_RGBA32F};

static VkBool32 *flag(cd_features *features, feature which) {
    return (VkBool32 *)((char *)features + which.offset);
}

static void clear_features(cd_features *features) {
    *features = (cd_features){
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &features->v11},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, &features->v12},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &features->v13},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES},
    };
}

static void get_features(VkPhysicalDevice device, cd_features *features) {
    clear_features(features);
    vkGetPhysicalDeviceFeatures2(device, &features->core);
}

bool cd_device_has_extensions(VkPhysicalDevice device, const char *const *names) {
    uint32_t count = 0;
    vkEnumerateDeviceExtensionProperties(device, NULL, &count, NULL);
    VkExtensionProperties *offered = calloc(count + 1, sizeof *offered);
    bool found = offered && vkEnumerateDeviceExtensionProperties(device, NULL, &count, offered) >= 0;
    for (; found && *names; names++) {
        found = false;
        for (uint32_t i = 0; i < count; i++)
            found |= strcmp(offered[i].extensionName, *names) == 0;
    }
    free(offered);
    return found;
}

void cd_device_get_properties(VkPhysicalDevice device, cd_properties *properties) {
    *properties = (cd_properties){
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &properties->v11},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &properties->v12},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES, &properties->v13},
        {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES},
    };
    vkGetPhysicalDeviceProperties(device, &properties->core.properties);
    if (properties->core.properties.apiVersion < VK_API_VERSION_1_3)
        properties->v12.pNext = NULL;
    if (properties->core.properties.apiVersion >= VK_API_VERSION_1_2)
        vkGetPhysicalDeviceProperties2(device, &properties->core);
    if (cd_device_is_lavapipe(properties))
        properties->v11.maxMemoryAllocationSize -= 2 * CD_LAVAPIPE_MARGIN;
}

void cd_device_choose_features(VkPhysicalDevice device, const cd_device_info *info, cd_features *features) {
    bool atomics64 = info->has_atomics64;
    cd_features offered;
    get_features(device, &offered);
    clear_features(features);
    for (size_t i = 0; i < CD_COUNT_OF(required); i++)
        *flag(features, required[i]) = VK_TRUE;
    for (size_t i = 0; i < CD_COUNT_OF(optional); i++)
        *flag(features, optional[i]) = *flag(&offered, optional[i]);
    features->core.features.shaderInt64 = features->v12.shaderBufferInt64Atomics = atomics64;
    features->core.features.textureCompressionBC = info->has_bc;
    features->v12.shaderSharedInt64Atomics = atomics64 && offered.v12.shaderSharedInt64Atomics;
    features->structures = (VkPhysicalDeviceAccelerationStructureFeaturesKHR){
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR, &features->rays, VK_TRUE};
    features->rays = (VkPhysicalDeviceRayTracingPipelineFeaturesKHR){
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR, NULL, VK_TRUE};
    if (info->has_rays)
        features->v13.pNext = &features->structures;
    if (cd_device_wants_shader_objects(device, info)) {
        features->shader_objects = (VkPhysicalDeviceShaderObjectFeaturesEXT){
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT, features->v13.pNext, VK_TRUE};
        features->v13.pNext = &features->shader_objects;
    }
}

static const char *find_unfiltered_format(VkPhysicalDevice device) {
    const VkFormatFeatureFlags needed = VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT |
                                        VK_FORMAT_FEATURE_BLIT_SRC_BIT | VK_FORMAT_FEATURE_BLIT_DST_BIT;
    for (size_t i = 0; i < CD_COUNT_OF(filtered_formats); i++) {
        VkFormatProperties properties;
        vkGetPhysicalDeviceFormatProperties(device, cd_format_to_vulkan(filtered_formats[i]), &properties);
        if ((properties.optimalTilingFeatures & needed) != needed)
            return cd_format_get_name(filtered_formats[i]);
    }
    return NULL;
}

static void check_abilities(VkPhysicalDevice device, const cd_properties *properties, cd_device_info *info) {
    uint32_t version = properties->core.properties.apiVersion;
    if (version < VK_API_VERSION_1_3) {
        snprintf(info->unusable, sizeof info->unusable, "it has Vulkan %u.%u, and Candela needs 1.3",
                 VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version));
        return;
    }
    cd_features offered;
    get_features(device, &offered);
    info->has_atomics64 = offered.core.features.shaderInt64 && offered.v12.shaderBufferInt64Atomics;
    info->has_bc = offered.core.features.textureCompressionBC;
    info->has_rays = cd_device_has_rays(device);
    const VkPhysicalDeviceLimits *limits = &properties->core.properties.limits;
    const char *missing = NULL, *unfiltered = find_unfiltered_format(device);
    for (size_t i = 0; i < CD_COUNT_OF(required) && !missing; i++)
        missing = *flag(&offered, required[i]) ? NULL : required[i].name;
    if (missing)
        snprintf(info->unusable, sizeof info->unusable, "it lacks the Vulkan feature %s", missing);
    else if ((properties->v11.subgroupSupportedOperations & SUBGROUP_OPERATIONS) != SUBGROUP_OPERATIONS)
        snprintf(info->unusable, sizeof info->unusable, "it lacks subgroup votes, ballots, arithmetic or shuffles");
    else if ((properties->v11.subgroupSupportedStages & SUBGROUP_STAGES) != SUBGROUP_STAGES)
        snprintf(info->unusable, sizeof info->unusable, "it lacks subgroup operations in compute or fragment shaders");
    else if (CD_MIN(limits->maxComputeWorkGroupInvocations, limits->maxComputeWorkGroupSize[0]) < GROUP_THREADS)
        snprintf(info->unusable, sizeof info->unusable, "its workgroups hold fewer than %d threads", GROUP_THREADS);
    else if (unfiltered)
        snprintf(info->unusable, sizeof info->unusable, "it cannot filter images of %s", unfiltered);
}

static cd_device_kind kind_of(VkPhysicalDeviceType type) {
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return CD_DEVICE_CPU;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return CD_DEVICE_INTEGRATED_GPU;
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return CD_DEVICE_DISCRETE_GPU;
    default:
        return CD_DEVICE_OTHER;
    }
}

uint64_t cd_device_get_free_memory(VkPhysicalDevice device) {
    VkPhysicalDeviceMemoryBudgetPropertiesEXT shares = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    bool tells = cd_device_has_extensions(device, (const char *[]){VK_EXT_MEMORY_BUDGET_EXTENSION_NAME, NULL});
    VkPhysicalDeviceMemoryProperties2 memory = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                                tells ? &shares : NULL};
    vkGetPhysicalDeviceMemoryProperties2(device, &memory);
    uint64_t largest = 0, unused = 0;
    for (uint32_t i = 0; i < memory.memoryProperties.memoryHeapCount; i++) {
        VkMemoryHeap heap = memory.memoryProperties.memoryHeaps[i];
        if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) && heap.size > largest) {
            largest = heap.size;
            unused = tells ? shares.heapBudget[i] - CD_MIN(shares.heapUsage[i], shares.heapBudget[i]) : heap.size;
        }
    }
    return unused;
}

void cd_device_describe(VkPhysicalDevice device, cd_device_info *info) {
    cd_properties properties;
    cd_device_get_properties(device, &properties);
    const VkPhysicalDeviceProperties *core = &properties.core.properties;
    *info = (cd_device_info){
        .kind = kind_of(core->deviceType),
        .max_buffer_bytes = CD_MIN(properties.v13.maxBufferSize, properties.v11.maxMemoryAllocationSize),
        .max_image_size = core->limits.maxImageDimension2D,
        .subgroup_size = properties.v11.subgroupSize,
        .cuda_index = -1,
    };
    snprintf(info->name, sizeof info->name, "%s", core->deviceName);
    snprintf(info->driver, sizeof info->driver, "%s %s", properties.v12.driverName, properties.v12.driverInfo);
    for (int i = 0, at = 0; i < (int)VK_UUID_SIZE; i++)
        at += snprintf(info->uuid + at, sizeof info->uuid - at, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "",
                       properties.v11.deviceUUID[i]);

    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(device, &memory);
    for (uint32_t i = 0; i < memory.memoryHeapCount; i++)
        if (memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            info->memory_bytes = CD_MAX(info->memory_bytes, memory.memoryHeaps[i].size);
    check_abilities(device, &properties, info);
}
