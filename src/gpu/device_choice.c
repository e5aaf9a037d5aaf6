/* Listing the devices of all drivers, and choosing the one that is asked for. */
#include "gpu/internal.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

uint32_t cd_device_list(cd_device_info *devices, uint32_t capacity, cd_error *error) {
    uint32_t total = 0;
    cd_error reason = {CD_ERROR_NO_DEVICE, "no Vulkan device is found; install a Vulkan driver, or Mesa's lavapipe"};
    for (cd_driver_source source = 0; source < CD_DRIVERS_COUNT; source++) {
        cd_vulkan_instance instance = {0};
        VkPhysicalDevice found[CD_MAX_DEVICES];
        uint32_t count =
            cd_vulkan_open(&instance, source, CD_OFF, &reason) ? cd_vulkan_get_devices(&instance, found) : 0;
        for (uint32_t i = 0; i < count; i++, total++)
            if (devices && total < capacity)
                cd_device_describe(found[i], &devices[total]);
        cd_vulkan_close(&instance);
    }
    if (total == 0 && error)
        *error = reason;
    return total;
}

static bool is_index(const char *request) {
    return strspn(request, "0123456789") == strlen(request);
}

/* Case and hyphens do not matter. */
static bool is_same_uuid(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "-");
        b += strspn(b, "-");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return !*a && !*b;
    }
}

static bool matches(const char *request, const cd_device_info *info, uint32_t index) {
    if (strcmp(request, "auto") == 0)
        return true;
    if (strcmp(request, "cpu") == 0 || strcmp(request, "gpu") == 0)
        return (info->kind == CD_DEVICE_CPU) == (request[0] == 'c');
    return is_same_uuid(request, info->uuid) || (is_index(request) && strtoull(request, NULL, 10) == index);
}

static bool is_better(const cd_device_info *a, const cd_device_info *b) {
    static const int ranks[] = {[CD_DEVICE_OTHER] = 1, [CD_DEVICE_INTEGRATED_GPU] = 2, [CD_DEVICE_DISCRETE_GPU] = 3};
    return a->kind != b->kind ? ranks[a->kind] > ranks[b->kind] : a->memory_bytes > b->memory_bytes;
}

/* `index` counts devices across instances, as cd_device_list does. */
static VkPhysicalDevice choose_in(const cd_vulkan_instance *instance, const char *request, uint32_t *index,
                                  cd_device_info *best, cd_error *reason) {
    VkPhysicalDevice found[CD_MAX_DEVICES], chosen = VK_NULL_HANDLE;
    uint32_t count = cd_vulkan_get_devices(instance, found);
    for (uint32_t i = 0; i < count; i++) {
        cd_device_info info;
        cd_device_describe(found[i], &info);
        if (!matches(request, &info, (*index)++))
            continue;
        cd_surface_check_device(instance, found[i], &info);
        if (info.unusable[0]) {
            cd_error_set(reason, CD_ERROR_NO_DEVICE, "%s cannot be used: %s", info.name, info.unusable);
        } else if (!chosen || is_better(&info, best)) {
            chosen = found[i];
            *best = info;
        }
    }
    return chosen;
}

VkPhysicalDevice cd_vulkan_choose_device(cd_vulkan_instance *instance, const cd_gpu_desc *desc, cd_device_info *info,
                                         cd_error *error) {
    const char *request = desc->device && desc->device[0] ? desc->device : "auto";
    bool wants_cpu = strcmp(request, "cpu") == 0, wants_gpu = strcmp(request, "gpu") == 0;
    cd_error reason;
    if (wants_gpu)
        cd_error_set(&reason, CD_ERROR_NO_DEVICE, "no GPU is found; the device \"cpu\" draws without one");
    else
        cd_error_set(&reason, CD_ERROR_NO_DEVICE,
                     "no device matches \"%s\"; give auto, cpu, gpu, or an index or UUID from `candela devices`",
                     request);
    instance->logger = desc->logger;
    instance->window = desc->surface;
    const cd_driver_source sources[] = {wants_cpu ? CD_DRIVERS_OWN : CD_DRIVERS_SYSTEM,
                                        wants_cpu ? CD_DRIVERS_SYSTEM : CD_DRIVERS_OWN};
    for (uint32_t i = 0, index = 0; i < (wants_gpu ? 1 : CD_DRIVERS_COUNT); i++) {
        if (!cd_vulkan_open(instance, sources[i], desc->validation, &reason))
            break;
        VkPhysicalDevice device = choose_in(instance, request, &index, info, &reason);
        if (device) {
            if (info->kind == CD_DEVICE_CPU && strcmp(request, "auto") == 0)
                cd_log(&desc->logger, CD_LOG_INFO, "no usable GPU is found, so the CPU draws: %s", info->name);
            return device;
        }
        cd_vulkan_close(instance);
    }
    if (error)
        *error = reason;
    return VK_NULL_HANDLE;
}
