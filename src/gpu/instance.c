/* Finding drivers and choosing a device. The system's drivers and Candela's own lavapipe each get an instance of
 * their own, so that a program on a GPU never loads lavapipe, and one on the CPU never loads a GPU's driver. */
#include "gpu/internal.h"

#include "base/os/library.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_DEVICES 64
#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"

typedef enum driver_source {
    SYSTEM_DRIVERS,
    OWN_LAVAPIPE,
    SOURCE_COUNT,
} driver_source;

static VKAPI_ATTR VkBool32 VKAPI_CALL take_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                   VkDebugUtilsMessageTypeFlagsEXT type,
                                                   const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
    (void)severity, (void)type;
    cd_vulkan_instance *instance = user;
    if (atomic_fetch_add(&instance->message_count, 1) == 0)
        snprintf(instance->first_message, sizeof instance->first_message, "%s", data->pMessage);
    cd_log(&instance->logger, CD_LOG_ERROR, "validation: %s: %s",
           data->pMessageIdName ? data->pMessageIdName : "message", data->pMessage);
    return VK_FALSE;
}

/* The loader takes paths and filters from the environment alone. They are changed only while an instance is made,
 * and are then left empty rather than removed: replacing a variable is safe beside other threads' reads. */
typedef struct variable {
    const char *name;
    char before[CD_PATH_SIZE];
} variable;

static void extend_variable(variable *saved, const char *name, const char *addition, const char *separator) {
    const char *before = getenv(name);
    saved->name = name;
    snprintf(saved->before, sizeof saved->before, "%s", before ? before : "");
    char value[2 * CD_PATH_SIZE + 64];
    snprintf(value, sizeof value, "%s%s%s", saved->before, saved->before[0] && addition[0] ? separator : "", addition);
    cd_environment_set(name, value);
}

static VkResult create_instance(cd_vulkan_instance *instance, PFN_vkGetInstanceProcAddrLUNARG driver, bool validate) {
    const VkBool32 on = VK_TRUE;
    VkLayerSettingEXT setting = {VALIDATION_LAYER, "validate_sync", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on};
    VkLayerSettingsCreateInfoEXT settings = {VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT, NULL, 1, &setting};
    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .pNext = &settings,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = take_message,
        .pUserData = instance,
    };
    VkDirectDriverLoadingInfoLUNARG direct = {VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_INFO_LUNARG,
                                              .pfnGetInstanceProcAddr = driver};
    VkDirectDriverLoadingListLUNARG drivers = {VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_LIST_LUNARG,
                                               validate ? &messenger : NULL,
                                               VK_DIRECT_DRIVER_LOADING_MODE_EXCLUSIVE_LUNARG, 1, &direct};
    const char *extensions[4] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_LUNARG_DIRECT_DRIVER_LOADING_EXTENSION_NAME};
    uint32_t extension_count = driver ? 2 : 1;
    extension_count += cd_surface_list_extensions(instance->window, extensions + extension_count);
    VkInstanceCreateInfo info = {
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = driver ? &drivers : drivers.pNext,
        .pApplicationInfo = &(VkApplicationInfo){VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Candela",
                                                 .apiVersion = VK_API_VERSION_1_3},
        .enabledLayerCount = validate,
        .ppEnabledLayerNames = (const char *[]){VALIDATION_LAYER},
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
    };
    VkInstance handle;
    VkResult result = vkCreateInstance(&info, NULL, &handle);
    if (result != VK_SUCCESS)
        return result;
    instance->handle = handle;
    instance->validating = validate;
    result = cd_surface_open(instance);
    if (!validate || result != VK_SUCCESS)
        return result;
    messenger.pNext = NULL;
    return ((PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(handle, "vkCreateDebugUtilsMessengerEXT"))(
        handle, &messenger, NULL, &instance->messenger);
}

static uint32_t get_devices(const cd_vulkan_instance *instance, VkPhysicalDevice devices[MAX_DEVICES]) {
    uint32_t count = MAX_DEVICES;
    return instance->handle && vkEnumeratePhysicalDevices(instance->handle, &count, devices) >= 0 ? count : 0;
}

/* A source with no working driver is no error: it leaves the instance empty. */
static bool open_instance(cd_vulkan_instance *instance, driver_source source, cd_switch validation, cd_error *error) {
    char lavapipe[CD_PATH_SIZE], layers[CD_PATH_SIZE] = "";
    bool has_lavapipe = cd_library_find("libvulkan_lvp.so", lavapipe);
    PFN_vkGetInstanceProcAddrLUNARG driver = NULL;
    if (source == OWN_LAVAPIPE) {
        if (!has_lavapipe)
            return true;
        void *library = cd_library_open(lavapipe, error);
        if (!library)
            return false;
        driver = (PFN_vkGetInstanceProcAddrLUNARG)cd_library_get_function(library, "vk_icdGetInstanceProcAddr");
    }
#ifdef NDEBUG
    bool validate = validation == CD_ON;
#else
    bool validate = validation != CD_OFF;
#endif
    /* The manifest names its library with no path, and the loader finds that beside itself. */
    if (validate && !cd_library_find("../share/vulkan/explicit_layer.d", layers))
        layers[0] = 0;

    variable saved[2];
    cd_environment_lock();
    extend_variable(&saved[0], "VK_LOADER_DRIVERS_DISABLE", has_lavapipe ? "*lvp*" : "", ",");
    extend_variable(&saved[1], "VK_ADD_LAYER_PATH", layers, ":");
    size_t libraries = cd_library_count_loaded();
    VkResult result = create_instance(instance, driver, validate);
    if (result == VK_ERROR_LAYER_NOT_PRESENT && validation != CD_ON)
        result = create_instance(instance, driver, false);
    /* The loader would unload drivers with the instance, and NVIDIA's can be loaded again only a few dozen times.
     * Drivers with no device must go: the system's libraries that they bring may be too old for our lavapipe. */
    if (get_devices(instance, (VkPhysicalDevice[MAX_DEVICES]){0}) > 0)
        cd_library_keep_loaded(libraries);
    for (size_t i = 0; i < CD_COUNT_OF(saved); i++)
        cd_environment_set(saved[i].name, saved[i].before);
    cd_environment_unlock();

    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "validation is asked for, but " VALIDATION_LAYER " is not found");
    return result == VK_ERROR_INCOMPATIBLE_DRIVER || result == VK_ERROR_INITIALIZATION_FAILED ||
           (result == VK_ERROR_EXTENSION_NOT_PRESENT && instance->window.kind != CD_SURFACE_NONE) ||
           cd_vulkan_check(NULL, result, "start Vulkan", error);
}

void cd_vulkan_close(cd_vulkan_instance *instance) {
    if (instance->surface)
        vkDestroySurfaceKHR(instance->handle, instance->surface, NULL);
    instance->surface = VK_NULL_HANDLE;
    if (instance->messenger)
        ((PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
            instance->handle, "vkDestroyDebugUtilsMessengerEXT"))(instance->handle, instance->messenger, NULL);
    cd_environment_lock(); /* the loader may unload a driver that another thread is starting */
    vkDestroyInstance(instance->handle, NULL);
    cd_environment_unlock();
    instance->handle = VK_NULL_HANDLE;
    instance->messenger = VK_NULL_HANDLE;
}

uint32_t cd_device_list(cd_device_info *devices, uint32_t capacity, cd_error *error) {
    uint32_t total = 0;
    cd_error reason = {CD_ERROR_NO_DEVICE, "no Vulkan device is found; install a Vulkan driver, or Mesa's lavapipe"};
    for (driver_source source = 0; source < SOURCE_COUNT; source++) {
        cd_vulkan_instance instance = {0};
        VkPhysicalDevice found[MAX_DEVICES];
        uint32_t count = open_instance(&instance, source, CD_OFF, &reason) ? get_devices(&instance, found) : 0;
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
    VkPhysicalDevice found[MAX_DEVICES], chosen = VK_NULL_HANDLE;
    uint32_t count = get_devices(instance, found);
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
    const driver_source sources[] = {wants_cpu ? OWN_LAVAPIPE : SYSTEM_DRIVERS,
                                     wants_cpu ? SYSTEM_DRIVERS : OWN_LAVAPIPE};
    for (uint32_t i = 0, index = 0; i < (wants_gpu ? 1 : SOURCE_COUNT); i++) {
        if (!open_instance(instance, sources[i], desc->validation, &reason))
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
