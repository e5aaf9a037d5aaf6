/* What the files of the GPU layer share. */
#ifndef CD_GPU_INTERNAL_H
#define CD_GPU_INTERNAL_H

#include "base/error.h"
#include "base/os/file.h"
#include "base/pool.h"
#include "gpu/frame.h"
#include "gpu/glsl.h"
#include "gpu/padding.h"
#include "gpu/pipelines.h"
#include "gpu/ray_tracing/rays.h"
#include "gpu/swizzle.h"

#include <vma/vk_mem_alloc.h>
#include <vulkan/vulkan.h>

/* instance.c and device_choice.c */

#define CD_MAX_DEVICES 64

typedef enum cd_driver_source {
    CD_DRIVERS_SYSTEM,
    CD_DRIVERS_OWN, /* Candela's lavapipe */
    CD_DRIVERS_COUNT,
} cd_driver_source;

/* The validation callback holds this struct's address, so it must not move. */
typedef struct cd_vulkan_instance {
    VkInstance handle;
    VkDebugUtilsMessengerEXT messenger;
    cd_logger logger;
    cd_surface window;
    VkSurfaceKHR surface; /* of that window, or null */
    bool validating;
    atomic_uint message_count;
    char first_message[768];
    char driver_errors[400]; /* what the loader said of drivers that did not start */
} cd_vulkan_instance;

/* A source with no working driver is no error: it leaves the instance empty. */
bool cd_vulkan_open(cd_vulkan_instance *instance, cd_driver_source source, cd_switch validation, cd_error *error);
uint32_t cd_vulkan_get_devices(const cd_vulkan_instance *instance, VkPhysicalDevice devices[CD_MAX_DEVICES]);
bool cd_vulkan_has_nvidia(const cd_vulkan_instance *instance);
/* The name of a variable by which the user has chosen among the system's drivers, or NULL. */
const char *cd_vulkan_get_driver_choice(void);
/* Makes the instance of the driver that has the device, and fills `info`. */
VkPhysicalDevice cd_vulkan_choose_device(cd_vulkan_instance *instance, const cd_gpu_desc *desc, cd_device_info *info,
                                         cd_error *error);
void cd_vulkan_close(cd_vulkan_instance *instance);

/* nvidia.c and cuda_order.c */

#define CD_VENDOR_NVIDIA 0x10de

typedef struct cd_nvidia_driver {
    bool present;                                /* its kernel module or its library */
    PFN_vkGetInstanceProcAddrLUNARG entry_point; /* NULL where the library does not load */
    const char *egl_vendors;                     /* for __EGL_VENDOR_LIBRARY_FILENAMES; NULL where none is needed */
    cd_error error;                              /* from loading the driver, or else glvnd */
} cd_nvidia_driver;

/* Loads NVIDIA's driver and what it needs, once, where the machine has it. */
const cd_nvidia_driver *cd_nvidia_load(void);
bool cd_device_is_nvidia(VkPhysicalDevice device);
/* Sets `cuda_index` and `excluded` in the descriptions of an instance's devices. */
void cd_cuda_number_devices(const VkPhysicalDevice *devices, cd_device_info *infos, uint32_t count);
/* Whether `text` is the UUID, or where `whole` is false its start. Case, hyphens and nvidia-smi's "GPU-" do not matter.
 */
bool cd_uuid_matches(const char *uuid, const char *text, size_t length, bool whole);

/* cuda.c: CUDA's number for a device, or -1. It starts CUDA. */
int32_t cd_cuda_find_uuid(const uint8_t uuid[VK_UUID_SIZE]);

/* diagnosis.c */

/* Describes a GPU that the machine has and the instance of the system's drivers lacks. False where there is none. */
bool cd_vulkan_describe_missing_gpu(const cd_vulkan_instance *instance, cd_device_info *info);

/* surface.c and swapchain.c */

/* Writes the names of the instance extensions that a window needs, and gives their number: at most 2. */
uint32_t cd_surface_list_extensions(cd_surface surface, const char **names);
VkResult cd_surface_open(cd_vulkan_instance *instance);
/* Marks the device as unusable if there is a window that it cannot present to. */
void cd_surface_check_device(const cd_vulkan_instance *instance, VkPhysicalDevice device, cd_device_info *info);
void cd_swapchain_destroy(cd_gpu *gpu);

/* features.c */

typedef struct cd_features {
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    VkPhysicalDeviceVulkan13Features v13;
    VkPhysicalDeviceAccelerationStructureFeaturesKHR structures;
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays;
    VkPhysicalDeviceShaderObjectFeaturesEXT shader_objects;
} cd_features;

typedef struct cd_properties {
    VkPhysicalDeviceProperties2 core;
    VkPhysicalDeviceVulkan11Properties v11;
    VkPhysicalDeviceVulkan12Properties v12;
    VkPhysicalDeviceVulkan13Properties v13;
} cd_properties;

static inline bool cd_device_is_lavapipe(const cd_properties *properties) {
    return properties->core.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU &&
           properties->v12.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
}

/* `names` is NULL-terminated. */
bool cd_device_has_extensions(VkPhysicalDevice device, const char *const *names);
void cd_device_get_properties(VkPhysicalDevice device, cd_properties *properties);
/* The bytes of the device's largest heap that no process uses, or all of them where the driver does not tell. */
uint64_t cd_device_get_free_memory(VkPhysicalDevice device);
void cd_device_describe(VkPhysicalDevice device, cd_device_info *info);
/* Chooses the features that Candela requires, and the optional ones that the device has. */
void cd_device_choose_features(VkPhysicalDevice device, const cd_device_info *info, cd_features *features);

/* queue.c and deferred_deletion.c */

typedef struct cd_timeline {
    VkQueue queue;
    uint32_t family;
    bool separate;           /* if false, its work goes to the main queue */
    uint32_t timestamp_bits; /* that are valid; 0 where it has no timestamps */
    VkSemaphore semaphore;
    uint64_t submitted;
} cd_timeline;

/* A value of one queue's timeline semaphore. The value 0 counts as always reached. */
typedef struct cd_sync_point {
    cd_queue queue;
    uint64_t value;
} cd_sync_point;

typedef enum cd_garbage_kind {
    CD_GARBAGE_BUFFER,
    CD_GARBAGE_IMAGE,
    CD_GARBAGE_VIEW,
    CD_GARBAGE_MEMORY,
    CD_GARBAGE_EXPORTED_MEMORY,
    CD_GARBAGE_PIPELINE,
    CD_GARBAGE_SHADER_OBJECT,
    CD_GARBAGE_DESCRIPTOR_POOL,
    CD_GARBAGE_ACCELERATION_STRUCTURE,
    CD_GARBAGE_SLOT,
} cd_garbage_kind;

typedef struct cd_garbage {
    cd_garbage_kind kind;
    void *object; /* for a slot, its table */
    uint32_t slot;
    uint64_t after; /* on the main timeline */
} cd_garbage;

/* Signals the queue's next value. Work on another queue is always followed by a submission to the main queue that
 * waits for it, so the main timeline alone says what is done. A failure loses the device. */
bool cd_queue_submit(cd_gpu *gpu, cd_queue queue, const VkCommandBufferSubmitInfo *commands, uint32_t count,
                     cd_sync_point wait, cd_error *error);
/* Both take values of the main timeline, and free the garbage that is due. */
bool cd_queue_has_reached(cd_gpu *gpu, uint64_t value);
bool cd_queue_wait(cd_gpu *gpu, uint64_t value, cd_error *error);
/* Frees an object, which may be NULL, once all that is submitted or being recorded is done. */
void cd_garbage_add(cd_gpu *gpu, cd_garbage garbage);
void cd_garbage_end_recording(cd_gpu *gpu);
void cd_garbage_collect(cd_gpu *gpu);

/* One command buffer with a pool of its own, made on first use. */
typedef struct cd_one_time_commands {
    VkCommandPool pool;
    VkCommandBuffer buffer;
} cd_one_time_commands;

/* It also creates the pool, if that is null. */
bool cd_command_buffer_make(cd_gpu *gpu, cd_queue queue, VkCommandPool *pool, VkCommandBuffer *buffer, cd_error *error);
bool cd_command_buffer_begin(cd_gpu *gpu, VkCommandBuffer buffer, cd_error *error);
bool cd_one_time_commands_begin(cd_gpu *gpu, cd_one_time_commands *commands, cd_queue queue, cd_error *error);
bool cd_one_time_commands_submit(cd_gpu *gpu, const cd_one_time_commands *commands, cd_queue queue, cd_sync_point wait,
                                 cd_error *error);
/* Immediate work runs outside a frame, after all pending work, and cd_immediate_submit waits for it. cd_immediate_begin
 * returns null on failure. */
VkCommandBuffer cd_immediate_begin(cd_gpu *gpu, cd_error *error);
bool cd_immediate_submit(cd_gpu *gpu, cd_error *error);

/* barrier.c */

/* Barriers around copies that the graph does not plan. They order the copies after all earlier work, and before all
 * later work and host reads. */
void cd_record_barrier_before_copies(VkCommandBuffer commands);
void cd_record_barrier_between_copies(VkCommandBuffer commands);
void cd_record_barrier_after_copies(VkCommandBuffer commands);
/* Between all earlier work and all later work. */
void cd_record_full_barrier(VkCommandBuffer commands);

/* lavapipe_memory.c */

#define CD_LAVAPIPE_MARGIN (UINT64_C(64) << 10)

extern const VmaVulkanFunctions cd_lavapipe_memory_functions;

/* memory.c */

/* Zero for a placed resource. */
typedef struct cd_allocation {
    VmaAllocation handle;
    uint64_t bytes;
    uint32_t heap;
    bool incoherent;         /* it is mapped, and the host's caches must be flushed and invalidated */
    VkDeviceMemory exported; /* in place of the handle */
} cd_allocation;

typedef struct cd_block_record {
    char *label;
    cd_allocation allocation;
} cd_block_record;

bool cd_memory_check_size(const cd_gpu *gpu, uint64_t bytes, cd_error *error);
/* `mapped` may be NULL, and is left NULL where the host cannot reach the memory. */
bool cd_memory_allocate(cd_gpu *gpu, VkMemoryRequirements needs, cd_memory memory, cd_allocation *allocation,
                        void **mapped, cd_error *error);
/* Gives a buffer device memory of its own, which can be exported as a file descriptor, and binds it. */
bool cd_memory_bind_exported(cd_gpu *gpu, VkBuffer buffer, cd_allocation *allocation, cd_error *error);
void cd_memory_release(cd_gpu *gpu, cd_allocation allocation);
/* These make cached, non-coherent memory behave as if it were coherent. Flush before each submission, and invalidate
 * once the host has seen that work is done. */
void cd_memory_flush(const cd_gpu *gpu);
void cd_memory_invalidate(const cd_gpu *gpu);
bool cd_memory_get_footprint(const cd_gpu *gpu, VkMemoryRequirements needs, cd_footprint *footprint, cd_error *error);
VmaAllocation cd_block_get_memory(const cd_gpu *gpu, cd_block block);

/* buffer.c */

typedef struct cd_buffer_storage {
    VkBuffer handle;
    cd_allocation allocation;
    uint64_t size, address;
    void *mapped;
} cd_buffer_storage;

typedef CD_ARRAY(VkBufferCopy) cd_copies;

typedef struct cd_buffer_record {
    char *label;
    cd_buffer_storage storage;
    cd_memory memory;
    bool placed;
    cd_pending pending;
    uint64_t created_at; /* the main timeline's last submitted value at creation */
    /* Its part in the open batch of uploads. */
    bool in_batch, copies_overlap;
    cd_copies copies;
    cd_buffer_storage moved_from;
} cd_buffer_record;

cd_buffer_record *cd_buffer_find(const cd_gpu *gpu, cd_buffer buffer, cd_error *error);
/* Also checks that the bytes lie inside it. */
cd_buffer_record *cd_buffer_find_range(const cd_gpu *gpu, cd_buffer buffer, uint64_t offset, uint64_t size,
                                       cd_error *error);
/* Its memory can be exported, if the device `exports_memory`. It is not to be resized. */
cd_buffer cd_buffer_create_exported(cd_gpu *gpu, const cd_buffer_desc *desc, cd_error *error);
void cd_buffer_storage_release(cd_gpu *gpu, cd_buffer_storage *storage);

/* format.c */

#define CD_FORMAT_COUNT (CD_FORMAT_BC7_SRGB + 1)

static inline bool cd_format_is_compressed(cd_format format) {
    return format >= CD_FORMAT_BC1;
}

/* How many blocks cover a row or a column of texels. */
static inline uint64_t cd_format_count_blocks(cd_format format, uint32_t texels) {
    return cd_format_is_compressed(format) ? cd_divide_up(texels, 4) : texels;
}

VkFormat cd_format_to_vulkan(cd_format format);
VkImageAspectFlags cd_format_get_aspect(cd_format format);
VkClearValue cd_format_make_clear_value(cd_format format, const double value[4]);
VkCompareOp cd_compare_to_vulkan(cd_compare compare);

/* image.c and image_view.c */

typedef struct cd_image_view {
    cd_image_range range; /* resolved */
    cd_usage usage;
    VkImageViewType type;
    VkImageView handle;
    uint32_t index;
} cd_image_view;

typedef struct cd_image_record {
    char *label;
    cd_image_desc desc; /* resolved */
    bool all_mips, placed;
    VkImage handle;
    cd_allocation allocation;
    CD_ARRAY(cd_image_view) views;
    uint32_t index;      /* of the whole, for sampling */
    cd_pending *pending; /* NULL until a graph imports it */
    uint64_t created_at;
    /* Its part in the open batch of uploads. */
    bool in_batch, needs_layout, needs_mips;
    uint32_t next_part; /* mips and layers before this one may have copies in the batch */
} cd_image_record;

cd_image_record *cd_image_find(const cd_gpu *gpu, cd_image image, cd_error *error);
const cd_image_view *cd_image_find_view(const cd_image_record *image, cd_image_range range, cd_usage usage);
const cd_image_view *cd_image_add_view(cd_gpu *gpu, cd_image_record *image, cd_image_range range, cd_usage usage,
                                       cd_error *error);
void cd_image_release_views(cd_gpu *gpu, cd_image_record *image);
VkExtent3D cd_image_get_extent(const cd_image_desc *desc, uint32_t mip);
/* These take resolved ranges; a copy covers the range's first mip. */
uint64_t cd_image_get_bytes(const cd_image_desc *desc, cd_image_range range);
VkBufferImageCopy cd_image_make_copy(const cd_image_desc *desc, cd_image_range range, uint64_t buffer_offset);
VkImageSubresourceRange cd_image_range_to_vulkan(const cd_image_desc *desc, cd_image_range range);
/* Finds the image, resolves the range, and checks that `data` holds exactly its bytes. */
cd_image_record *cd_image_find_range(const cd_gpu *gpu, cd_image image, cd_image_range *range, const void *data,
                                     uint64_t size, cd_error *error);

/* padding.c */

#define CD_MAX_EXACT_SIZES 64

typedef struct cd_exact_sizes {
    uint32_t count;
    VkExtent2D sizes[CD_MAX_EXACT_SIZES];
} cd_exact_sizes;

/* The extent of the Vulkan image, including any padding. */
VkExtent3D cd_padding_get_extent(const cd_image_desc *desc, uint32_t mip);
void cd_padding_record_borders(VkCommandBuffer commands, const cd_image_record *image);

/* bindless.c */

/* As in glsl/bindless.glsl. */
typedef enum cd_binding_index {
    CD_BINDING_SAMPLERS,
    CD_BINDING_STORAGE_IMAGES,
    CD_BINDING_TEXTURES,
    CD_BINDING_COUNT,
} cd_binding_index;

typedef struct cd_slots {
    uint32_t used, capacity, limit;
    CD_ARRAY(uint32_t) vacant; /* always has room for every used slot */
} cd_slots;

typedef struct cd_sampler_record {
    cd_sampling sampling;
    cd_compare compare;
    VkSampler handle;
} cd_sampler_record;

typedef struct cd_bindless {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout pipeline_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    cd_slots tables[CD_BINDING_COUNT];
    CD_ARRAY(cd_sampler_record) samplers;
} cd_bindless;

bool cd_bindless_create(cd_gpu *gpu, cd_error *error);
void cd_bindless_destroy(cd_gpu *gpu);
uint32_t cd_bindless_add(cd_gpu *gpu, cd_binding_index binding, VkDescriptorImageInfo descriptor, cd_error *error);
void cd_bindless_remove(cd_gpu *gpu, cd_binding_index binding, uint32_t slot);

/* upload.c */

#define CD_STAGING_COUNT 4

typedef struct cd_staging {
    cd_buffer buffer; /* made on first use */
    cd_one_time_commands on_main, on_transfer;
    uint64_t busy_until;
} cd_staging;

typedef struct cd_image_copy {
    cd_image image;
    VkBufferImageCopy region;
} cd_image_copy;

/* Uploads gather in a batch, which is recorded when its staging buffer is full or other work is submitted. */
typedef struct cd_uploads {
    cd_staging staging[CD_STAGING_COUNT];
    cd_staging *open; /* NULL where there is no batch */
    uint64_t used;
    bool touches_old, needs_main;
    CD_ARRAY(cd_buffer) buffers;
    CD_ARRAY(cd_image) images;
    CD_ARRAY(cd_image_copy) image_copies;
} cd_uploads;

/* Each puts the resource in the open batch. */
bool cd_uploads_add_buffer(cd_gpu *gpu, cd_buffer buffer, cd_error *error);
bool cd_uploads_add_image(cd_gpu *gpu, cd_image image, cd_error *error);
void cd_uploads_destroy(cd_gpu *gpu);

/* upload_batch.c */

/* Ends the batch. Where `unsubmitted` is given and the batch waits for nothing, its commands are left there, and the
 * caller must put them first in the next submission to the main queue. */
bool cd_uploads_flush(cd_gpu *gpu, VkCommandBuffer *unsubmitted, cd_error *error);

/* pipeline.c */

typedef struct cd_pipeline_record {
    char *label;
    cd_bytes *fresh; /* while it is made: as for cd_shader_object_create */
    VkPipeline handle;
    VkShaderEXT shader_object; /* in its place */
    VkPipelineBindPoint bind_point;
    cd_format colors[CD_MAX_COLOR_TARGETS];
    uint32_t color_count;
    bool depth_test, depth_write, has_push_constants;
    uint32_t vertex_stride;                       /* 0 where it has no inputs */
    uint32_t group_counts[CD_TABLE_REGION_COUNT]; /* of one that traces rays */
} cd_pipeline_record;

/* Fills a record from its kind of description. */
typedef bool cd_pipeline_function(cd_gpu *gpu, const void *desc, cd_pipeline_record *record, cd_error *error);
cd_pipeline cd_pipeline_add(cd_gpu *gpu, const char *label, cd_pipeline_function *make, const void *desc,
                            cd_error *error);

/* shader_check.c */

#define CD_MAX_VERTEX_INPUTS 16 /* the most that every Vulkan device supports */

bool cd_shader_check(const cd_gpu *gpu, const cd_shader_info *info, cd_shader_stage stage, cd_error *error);
/* Fills one attribute for each input. */
bool cd_shader_lay_out_vertex(const cd_shader_info *vertex, VkVertexInputAttributeDescription *attributes,
                              uint32_t *stride, cd_error *error);

/* capabilities.c */

/* Whether the device has each optional SPIR-V capability that the code declares. The code must have been reflected. */
bool cd_shader_check_capabilities(const cd_gpu *gpu, cd_shader_code code, cd_shader_stage stage,
                                  VkShaderStageFlagBits stage_bit, cd_error *error);

/* pipeline_cache.c */

typedef struct cd_pipeline_cache {
    VkPipelineCache handle; /* may be null */
    char *path, *binaries;  /* the second is a folder, for shader objects */
    uint64_t checksum;      /* of what was read */
    atomic_bool used, has_new_binaries;
} cd_pipeline_cache;

void cd_pipeline_cache_open(cd_gpu *gpu, const cd_gpu_desc *desc);
void cd_pipeline_cache_close(cd_gpu *gpu);
/* Its size is 0 where the path is NULL, or the file is missing or damaged. The caller frees its data. */
cd_bytes cd_pipeline_cache_read(const char *path);
bool cd_pipeline_cache_write(cd_gpu *gpu, const char *path, cd_bytes bytes);

/* shader_objects.c */

#define CD_SHADER_OBJECT_FUNCTIONS(EACH)                                                                               \
    EACH(vkCreateShadersEXT) EACH(vkDestroyShaderEXT) EACH(vkGetShaderBinaryDataEXT) EACH(vkCmdBindShadersEXT)

/* All NULL on a device that has none. */
typedef struct cd_shader_objects {
#define CD_DECLARE_SHADER_OBJECT_FUNCTION(name) PFN_##name name;
    CD_SHADER_OBJECT_FUNCTIONS(CD_DECLARE_SHADER_OBJECT_FUNCTION)
} cd_shader_objects;

bool cd_device_wants_shader_objects(VkPhysicalDevice device, const cd_device_info *info);
void cd_shader_objects_start(cd_gpu *gpu);
/* Any thread may call these two. `fresh` may be NULL; it gets the binary of a shader that the cache has only now got.
 */
VkResult cd_shader_object_create(cd_gpu *gpu, cd_shader_code code, const VkSpecializationInfo *constants,
                                 bool full_subgroups, VkShaderEXT *shader, cd_bytes *fresh);
VkResult cd_shader_object_load(const cd_gpu *gpu, cd_bytes binary, VkShaderEXT *shader);

/* rehearsal.c */

/* Has the CPU driver compile these binaries to machine code, side by side. It only saves time, so it cannot fail. */
void cd_shaders_rehearse(const cd_gpu *gpu, cd_jobs *jobs, cd_bytes *binaries, size_t count);

/* commands.c and recorder.c */

struct cd_commands {
    cd_gpu *gpu;
    VkCommandBuffer handle;
    VkQueryPool timestamps;
    CD_ARRAY(VkImageMemoryBarrier2) transitions;
    VkDescriptorSet bound_sets[3]; /* of graphics, compute and rays */
    uint32_t draws, dispatches;
    cd_error error;
    /* Of the pass being recorded. */
    const char *label;
    const cd_targets *targets;
    const cd_pipeline_record *pipeline;
    uint64_t index_count;  /* in the bound index buffer, or 0 */
    uint64_t vertex_bytes; /* in the bound vertex buffer, or 0 */
    bool pushed;
};

/* device.c */

struct cd_gpu {
    cd_vulkan_instance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    cd_device_info info;
    cd_properties properties;
    cd_features features; /* the enabled features */
    cd_shader_objects shader_objects;
    VkFormatFeatureFlags format_features[CD_FORMAT_COUNT];
    PFN_vkSetDebugUtilsObjectNameEXT set_name;
    PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
    PFN_vkCmdEndDebugUtilsLabelEXT end_label;

    cd_timeline timelines[CD_QUEUE_COUNT];
    uint32_t families[CD_QUEUE_COUNT], family_count; /* every resource is shared among them */
    uint64_t completed;                              /* on the main timeline, when last asked */
    uint64_t idle_after;                             /* the submission at which validation last saw the device idle */
    bool recording;
    CD_ARRAY(cd_garbage) garbage;

    VmaAllocator allocator;
    VmaPool tiny_images; /* only under validation */
    uint32_t tiny_image_type;
    uint64_t memory_bytes;
    CD_ARRAY(VmaAllocation) incoherent;
    bool shares_memory;               /* the host writes straight into device buffers */
    bool exports_memory;              /* to CUDA */
    VkShaderStageFlags shader_stages; /* all that the device has */
    cd_rays rays;
    cd_bindless bindless;
    cd_exact_sizes exact_sizes[CD_SIZE_KIND_COUNT];
    struct cd_swapchain *swapchain; /* made on first use */
    cd_uploads uploads;
    cd_one_time_commands immediate;
    cd_pipeline_cache pipeline_cache;
    cd_pool buffers, images, blocks, pipelines, recorders;

    atomic_bool lost;
    _Atomic int64_t until_failure; /* allocations left before a simulated failure; negative for none */
    cd_error_code failure;
};

/* failure.c */

/* Returns false for any result but success, with an error that says which action failed. */
bool cd_vulkan_check(cd_gpu *gpu, VkResult result, const char *action, cd_error *error);
/* Returns VK_SUCCESS, unless the device is lost or a simulated failure is due. */
VkResult cd_gpu_admit_allocation(cd_gpu *gpu);
/* Wrap every Vulkan call that allocates in this. */
#define cd_vulkan_allocate(gpu, call, action, error)                                                                   \
    (cd_vulkan_check(gpu, cd_gpu_admit_allocation(gpu), action, error) && cd_vulkan_check(gpu, call, action, error))

/* labels.c */

typedef struct cd_leaks {
    uint32_t count;
    cd_error first;
} cd_leaks;

/* Logs and destroys each object that is still alive. */
void cd_gpu_destroy_leaks(cd_gpu *gpu, cd_leaks *leaks);
void cd_gpu_name_object(const cd_gpu *gpu, VkObjectType type, const void *object, const char *label);
/* Adds a record, whose first member is a copy of the label. */
void *cd_record_add(cd_pool *pool, const char *label, uint64_t *id, cd_error *error);
void cd_record_remove(cd_pool *pool, uint64_t id);

#endif
