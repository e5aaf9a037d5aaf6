/* A thin layer over Vulkan 1.3. Shaders reach buffers by device address and images by bindless index (see
 * glsl/bindless.glsl). Both are passed in push constants, so there are no descriptor sets to manage.
 *
 * Zero is a good default for every field of a description. Handles are generational, so using one after its object was
 * destroyed is an error and not a crash. You may destroy an object at any time: it is freed once the device has
 * finished with it. Use a cd_gpu from one thread at a time. */
#ifndef CANDELA_GPU_H
#define CANDELA_GPU_H

#include <candela/error.h>
#include <candela/sampling.h>
#include <candela/shader.h>

typedef struct cd_gpu cd_gpu;
typedef struct cd_commands cd_commands;

typedef struct cd_buffer {
    uint64_t id;
} cd_buffer;
typedef struct cd_image {
    uint64_t id;
} cd_image;
typedef struct cd_pipeline {
    uint64_t id;
} cd_pipeline;

/* Devices */

typedef enum cd_device_kind {
    CD_DEVICE_CPU,
    CD_DEVICE_INTEGRATED_GPU,
    CD_DEVICE_DISCRETE_GPU,
    CD_DEVICE_OTHER,
} cd_device_kind;

typedef struct cd_device_info {
    char name[256];
    char driver[512];
    char uuid[37];
    char unusable[768]; /* why Candela cannot use the device, or empty if it can */
    cd_device_kind kind;
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes;
    uint32_t max_image_size; /* the largest width or height of a 2D image */
    uint32_t subgroup_size;  /* in every compute pipeline whose workgroup width is a multiple of it */
    bool has_atomics64;      /* shaders can use 64-bit integers, and atomics on them in buffers */
    bool has_rays;           /* it supports ray-tracing pipelines (see rays.h) */
    int32_t cuda_index;      /* the N of "cuda:N", or -1 if it is not an NVIDIA card or is excluded */
    bool excluded;           /* CUDA_VISIBLE_DEVICES hides it, so only its index or UUID opens it */
    bool has_bc;             /* it samples the block-compressed formats BC1 to BC7 */
    uint64_t texture_budget; /* as in cd_gpu_desc, with the default filled in; 0 in cd_device_list */
} cd_device_info;

/* Fills up to `capacity` entries and returns the number of devices. If there are none, it returns 0 and sets the error.
 * A GPU whose driver does not start is listed last, with no UUID, and with the cause and the remedy in `unusable`. */
CD_API uint32_t cd_device_list(cd_device_info *devices, uint32_t capacity, cd_error *error);

typedef enum cd_switch {
    CD_DEFAULT,
    CD_OFF,
    CD_ON,
} cd_switch;

/* Makes a device behave like another kind, so that one machine can test every code path. */
typedef enum cd_simulate {
    CD_SIMULATE_NO_ATOMICS64 = 1,    /* has_atomics64 is false, and the features stay off */
    CD_SIMULATE_SEPARATE_QUEUES = 2, /* async passes and large uploads are submitted separately */
    CD_SIMULATE_SEPARATE_MEMORY = 4, /* device buffers are staged, even if the host can map them */
    CD_SIMULATE_NO_RAYS = 8,         /* has_rays is false, and the extensions stay off */
    CD_SIMULATE_NO_BC = 16,          /* has_bc is false, and the feature stays off */
} cd_simulate;

typedef enum cd_surface_kind {
    CD_SURFACE_NONE,
    CD_SURFACE_X11,
    CD_SURFACE_WAYLAND,
} cd_surface_kind;

/* A native window, from cd_window_get_surface or from another toolkit. */
typedef struct cd_surface {
    cd_surface_kind kind;
    void *display;    /* a Display or a wl_display */
    uintptr_t window; /* a Window, or the address of a wl_surface */
} cd_surface;

typedef struct cd_gpu_desc {
    /* "auto" (the default), "cpu", "gpu", "cuda:N", an index or a UUID. "auto" opens the device that the environment
     * variable CANDELA_DEVICE names. If that is not set, it opens the best GPU, and falls back on the CPU. */
    const char *device;
    /* Vulkan's validation layer, including synchronisation validation. It is on by default in debug builds. */
    cd_switch validation;
    cd_logger logger;
    uint32_t simulate;        /* cd_simulate bits */
    cd_switch pipeline_cache; /* compiled pipelines are kept on disk; on by default */
    /* The folder of the pipeline cache. The default is candela/ in $XDG_CACHE_HOME or in ~/.cache. */
    const char *cache_folder;
    cd_surface surface; /* the window for cd_gpu_present. Only a device that can present to it is chosen. */
    /* Pins each worker of the CPU driver to its own cores. Use it only if your program has the cores to itself. */
    bool pin_threads;
    /* The bytes that a renderer should give to textures. The default is two thirds of the device's memory that is free
     * when it is opened. The GPU layer only reports it, in cd_device_info. */
    uint64_t texture_budget;
} cd_gpu_desc;

CD_API cd_gpu *cd_gpu_create(const cd_gpu_desc *desc, cd_error *error);
/* Destroys the device. Returns false if validation reported anything during its life, or if objects were leaked. The
 * log names each leaked object. */
CD_API bool cd_gpu_destroy(cd_gpu *gpu, cd_error *error);
CD_API const cd_device_info *cd_gpu_get_info(const cd_gpu *gpu);
/* Returns the bytes that all live buffers and images take. */
CD_API uint64_t cd_gpu_get_memory_bytes(const cd_gpu *gpu);
/* Submits pending uploads, and waits until the device is idle. */
CD_API bool cd_gpu_wait(cd_gpu *gpu, cd_error *error);

typedef struct cd_memory_heap {
    uint64_t size;
    uint64_t used_bytes;     /* by live objects */
    uint64_t reserved_bytes; /* allocated from the driver, in blocks that objects share */
    bool on_device;
} cd_memory_heap;

/* The memory that all objects with one label take in one heap. */
typedef struct cd_memory_use {
    const char *label;
    uint32_t heap; /* an index into the report's heaps */
    uint32_t count;
    uint64_t bytes;
} cd_memory_use;

typedef struct cd_memory_report {
    const cd_memory_heap *heaps;
    const cd_memory_use *uses; /* largest first */
    uint32_t heap_count, use_count;
} cd_memory_report;

/* Reports device memory by heap and by label. Release the report with free(). */
CD_API cd_memory_report *cd_gpu_report_memory(const cd_gpu *gpu, cd_error *error);

/* For tests. Lets `successes` more allocations succeed, and then fails one with `code`, which is CD_ERROR_DEVICE_MEMORY
 * or CD_ERROR_DEVICE_LOST. Memory, views, samplers, pipelines and pools all count as allocations. CD_OK cancels the
 * failure. Returns whether a failure from an earlier call was still pending. */
CD_API bool cd_gpu_simulate_failure(cd_gpu *gpu, uint32_t successes, cd_error_code code);

/* Buffers. Any buffer can be used for storage, vertices, indices, indirect arguments and copies.
 *
 * Uploads are staged, so you may reuse `data` as soon as the call returns. They take effect in order, after the work
 * that has been submitted so far and before the next submission. */

typedef enum cd_memory {
    CD_MEMORY_DEVICE,
    CD_MEMORY_HOST_WRITE, /* mapped, for the host to write */
    CD_MEMORY_HOST_READ,  /* mapped and cached, for the host to read */
} cd_memory;

typedef struct cd_buffer_desc {
    const char *label;
    uint64_t size;
    cd_memory memory;
    const void *data; /* the initial contents, of `size` bytes, or NULL */
} cd_buffer_desc;

CD_API cd_buffer cd_buffer_create(cd_gpu *gpu, const cd_buffer_desc *desc, cd_error *error);
CD_API void cd_buffer_destroy(cd_gpu *gpu, cd_buffer buffer);
CD_API bool cd_buffer_upload(cd_gpu *gpu, cd_buffer buffer, uint64_t offset, const void *data, uint64_t size,
                             cd_error *error);
/* Resizes a buffer. It keeps its handle and as much of its contents as fits, but its address changes. */
CD_API bool cd_buffer_resize(cd_gpu *gpu, cd_buffer buffer, uint64_t size, cd_error *error);
/* Waits for the device, and then copies part of a buffer to `data`. */
CD_API bool cd_buffer_read(cd_gpu *gpu, cd_buffer buffer, uint64_t offset, void *data, uint64_t size, cd_error *error);
/* Returns the mapped, coherent memory of a host buffer. It does not wait for the device. */
CD_API void *cd_buffer_map(cd_gpu *gpu, cd_buffer buffer, cd_error *error);
/* Returns the device address for shaders, which is aligned to at least 16 bytes, or 0 for a stale handle. */
CD_API uint64_t cd_buffer_get_address(const cd_gpu *gpu, cd_buffer buffer);

/* Images */

typedef enum cd_format {
    CD_FORMAT_RGBA8,
    CD_FORMAT_RGBA8_SRGB,
    CD_FORMAT_RGBA16,
    CD_FORMAT_R8,
    CD_FORMAT_R16F,
    CD_FORMAT_RG16F,
    CD_FORMAT_RGBA16F,
    CD_FORMAT_R32F,
    CD_FORMAT_RG32F,
    CD_FORMAT_RGBA32F,
    CD_FORMAT_R32UI,
    CD_FORMAT_RG32UI,
    CD_FORMAT_RGBA32UI,
    CD_FORMAT_DEPTH32F,
    /* Blocks of 4x4 texels, on a device with has_bc. Data holds whole blocks, also where a side is no multiple of 4.
     * Such an image can be uploaded, copied, read and sampled. It cannot be 3D, and its mips cannot be generated. */
    CD_FORMAT_BC1, /* RGB, and one bit of alpha */
    CD_FORMAT_BC1_SRGB,
    CD_FORMAT_BC2, /* RGB, and four bits of alpha */
    CD_FORMAT_BC2_SRGB,
    CD_FORMAT_BC3, /* RGBA */
    CD_FORMAT_BC3_SRGB,
    CD_FORMAT_BC4, /* R */
    CD_FORMAT_BC4_SIGNED,
    CD_FORMAT_BC5, /* RG */
    CD_FORMAT_BC5_SIGNED,
    CD_FORMAT_BC6H, /* RGB, as half floats */
    CD_FORMAT_BC6H_SIGNED,
    CD_FORMAT_BC7, /* RGBA */
    CD_FORMAT_BC7_SRGB,
} cd_format;

typedef enum cd_image_kind {
    CD_IMAGE_2D,
    CD_IMAGE_2D_ARRAY,
    CD_IMAGE_CUBE, /* six layers: +X, -X, +Y, -Y, +Z, -Z */
    CD_IMAGE_3D,
} cd_image_kind;

typedef enum cd_usage {
    CD_USAGE_SAMPLED = 1, /* the default */
    CD_USAGE_STORAGE = 2,
    CD_USAGE_ATTACHMENT = 4,
    CD_USAGE_HOST_READ = 8, /* every image can be copied and read; give this alone for one that needs no other usage */
} cd_usage;

#define CD_ALL_MIPS UINT32_MAX

typedef struct cd_image_desc {
    const char *label;
    cd_image_kind kind;
    cd_format format;
    uint32_t width, height;
    uint32_t layers; /* the layers of an array, or the depth of a 3D image */
    uint32_t mips;
    uint32_t usage;   /* cd_usage bits */
    const void *data; /* the first mip, tightly packed, or NULL; the other mips are generated from it */
} cd_image_desc;

/* A range of an image's mips and layers. A count of 0 runs to the end, so a zeroed range is the whole image. */
typedef struct cd_image_range {
    uint32_t mip, mip_count;
    uint32_t layer, layer_count;
} cd_image_range;

#define CD_NO_INDEX UINT32_MAX

CD_API cd_image cd_image_create(cd_gpu *gpu, const cd_image_desc *desc, cd_error *error);
CD_API void cd_image_destroy(cd_gpu *gpu, cd_image image);
/* Returns the bindless index for sampling the whole image, or CD_NO_INDEX for a stale handle. */
CD_API uint32_t cd_image_get_index(const cd_gpu *gpu, cd_image image);

/* Returns the bindless index of a view of `range`, for CD_USAGE_SAMPLED or CD_USAGE_STORAGE, or CD_NO_INDEX on failure.
 * A view with a layer_count of 1 is a 2D image, and a storage view covers only the first mip of the range. The index is
 * valid as long as the image. */
CD_API uint32_t cd_image_get_view_index(cd_gpu *gpu, cd_image image, cd_image_range range, cd_usage usage,
                                        cd_error *error);
/* Gets the image's description, with every default filled in and no data. The label is valid as long as the image. */
CD_API bool cd_image_get_desc(const cd_gpu *gpu, cd_image image, cd_image_desc *desc, cd_error *error);
/* Resizes an image. It keeps its handle, but loses its contents and its bindless indices. An image that was created
 * with CD_ALL_MIPS gets a full mip chain again. */
CD_API bool cd_image_resize(cd_gpu *gpu, cd_image image, uint32_t width, uint32_t height, cd_error *error);
/* Replaces a range of an image. The upload is staged, as for buffers. `data` is tightly packed, mip after mip, with the
 * layers of each mip in order. */
CD_API bool cd_image_upload(cd_gpu *gpu, cd_image image, cd_image_range range, const void *data, uint64_t size,
                            cd_error *error);
/* Replaces a rectangle (x, y, width, height) of the first mip of a 2D image. `data` points at the rectangle's first
 * texel, and its rows start `row_bytes` apart, or are tightly packed if that is 0. The other mips are left as they are.
 * In a compressed image, the rectangle covers whole blocks or ends at the image's edge, and a row is one of blocks. */
CD_API bool cd_image_upload_region(cd_gpu *gpu, cd_image image, const uint32_t rectangle[4], const void *data,
                                   uint64_t row_bytes, cd_error *error);
/* Generates every other mip from the first, in order with uploads. sRGB formats are filtered in linear light, and
 * integer formats are not filtered. */
CD_API bool cd_image_generate_mips(cd_gpu *gpu, cd_image image, cd_error *error);
/* Waits for the device, and then copies a range to `data`, packed as for cd_image_upload. */
CD_API bool cd_image_read(cd_gpu *gpu, cd_image image, cd_image_range range, void *data, uint64_t size,
                          cd_error *error);
/* Returns the bytes in one texel, or in one block of a compressed format, or 0 for an unknown format. */
CD_API uint32_t cd_format_get_size(cd_format format);
/* Returns the width and height of a block in texels: 4 for a compressed format, 1 for others, 0 for an unknown one. */
CD_API uint32_t cd_format_get_block_side(cd_format format);
/* Returns a name such as "RGBA8", or NULL for an unknown format. */
CD_API const char *cd_format_get_name(cd_format format);
/* Presents an image in the device's window, after all the work submitted so far. The image must be CD_FORMAT_RGBA8 and
 * hold sRGB-encoded bytes. It is stretched to fit the window, which may be minimised. Vsync is on by default. */
CD_API bool cd_gpu_present(cd_gpu *gpu, cd_image image, cd_switch vsync, cd_error *error);

/* Returns the bindless index of a sampler, or CD_NO_INDEX on failure. Equal descriptions share one sampler, which lives
 * as long as the device. */
CD_API uint32_t cd_gpu_get_sampler(cd_gpu *gpu, const cd_sampling *sampling, cd_error *error);
/* Returns the bindless index of a comparison sampler, such as shadow maps need, or CD_NO_INDEX on failure. */
CD_API uint32_t cd_gpu_get_compare_sampler(cd_gpu *gpu, const cd_sampling *sampling, cd_compare compare,
                                           cd_error *error);

/* Pipelines */

#define CD_MAX_PUSH_BYTES 128 /* the most that every Vulkan device supports */

typedef enum cd_cull {
    CD_CULL_NONE,
    CD_CULL_BACK,
    CD_CULL_FRONT,
} cd_cull;

typedef enum cd_topology {
    CD_TOPOLOGY_TRIANGLES,
    CD_TOPOLOGY_TRIANGLE_STRIP,
    CD_TOPOLOGY_LINES,
    CD_TOPOLOGY_POINTS,
} cd_topology;

typedef enum cd_blend {
    CD_BLEND_NONE,
    CD_BLEND_ALPHA,         /* the "over" operator, for a colour with straight alpha */
    CD_BLEND_PREMULTIPLIED, /* the "over" operator, for a colour with premultiplied alpha */
    CD_BLEND_ADD,
    CD_BLEND_MULTIPLY,
} cd_blend;

#define CD_MAX_COLOR_TARGETS 8

typedef struct cd_color_target {
    cd_format format;
    cd_blend blend;
} cd_color_target;

/* Give the shaders as SPIR-V, in `compute` or in `vertex` and (usually) `fragment`, or as source in `glsl`. Clip space
 * is Vulkan's, with y pointing down. A triangle that appears counter-clockwise in the picture is a front face. */
typedef struct cd_pipeline_desc {
    const char *label;
    cd_shader_code compute, vertex, fragment;
    cd_glsl glsl;              /* source that is compiled when the pipeline is created */
    const uint32_t *constants; /* specialisation constants, by id from 0 */
    uint32_t constant_count;
    cd_cull cull;
    cd_topology topology;
    cd_color_target colors[CD_MAX_COLOR_TARGETS]; /* these must match the pass's colour attachments */
    uint32_t color_count;
    cd_compare depth_test; /* a pipeline must have a depth test exactly when its pass has a depth attachment */
    bool depth_write;
    float depth_bias, depth_bias_slope; /* Vulkan's constant and slope factors */
} cd_pipeline_desc;

CD_API cd_pipeline cd_pipeline_create(cd_gpu *gpu, const cd_pipeline_desc *desc, cd_error *error);
CD_API void cd_pipeline_destroy(cd_gpu *gpu, cd_pipeline pipeline);

/* Commands, which a pass records. An invalid command makes cd_graph_submit fail with the reason. */

CD_API void cd_commands_set_pipeline(cd_commands *commands, cd_pipeline pipeline);
CD_API void cd_commands_push(cd_commands *commands, const void *data, uint32_t size);
CD_API void cd_commands_dispatch(cd_commands *commands, uint32_t x, uint32_t y, uint32_t z);
CD_API void cd_commands_dispatch_indirect(cd_commands *commands, cd_buffer arguments, uint64_t offset);
CD_API void cd_commands_draw(cd_commands *commands, uint32_t vertices, uint32_t instances);
CD_API void cd_commands_draw_indirect(cd_commands *commands, cd_buffer arguments, uint64_t offset);
/* Binds the vertex buffer. Each vertex holds the vertex shader's inputs, tightly packed in the order of their
 * locations. */
CD_API void cd_commands_set_vertices(cd_commands *commands, cd_buffer vertices, uint64_t offset);
/* Binds the index buffer for the indexed draws that follow. `index_size` is 2 or 4 bytes. */
CD_API void cd_commands_set_indices(cd_commands *commands, cd_buffer indices, uint64_t offset, uint32_t index_size);
/* `vertex_offset` is added to each index. */
CD_API void cd_commands_draw_indexed(cd_commands *commands, uint32_t first_index, uint32_t indices,
                                     int32_t vertex_offset, uint32_t instances);
/* The arguments are a VkDrawIndexedIndirectCommand. */
CD_API void cd_commands_draw_indexed_indirect(cd_commands *commands, cd_buffer arguments, uint64_t offset);
/* The viewport and the scissor are in pixels from the top left. Both cover the whole render area when a pass begins. */
CD_API void cd_commands_set_viewport(cd_commands *commands, float x, float y, float width, float height);
CD_API void cd_commands_set_scissor(cd_commands *commands, uint32_t x, uint32_t y, uint32_t width, uint32_t height);
CD_API void cd_commands_fill_buffer(cd_commands *commands, cd_buffer buffer, uint64_t offset, uint64_t size,
                                    uint32_t word);
/* Writes data that is stored in the command buffer itself. `size` must be a multiple of 4, and at most 65,536. */
CD_API void cd_commands_update_buffer(cd_commands *commands, cd_buffer buffer, uint64_t offset, const void *data,
                                      uint32_t size);
CD_API void cd_commands_copy_buffer(cd_commands *commands, cd_buffer from, uint64_t from_offset, cd_buffer to,
                                    uint64_t to_offset, uint64_t size);
/* These two copy all layers of one mip. The texels are tightly packed in the buffer. */
CD_API void cd_commands_copy_image_to_buffer(cd_commands *commands, cd_image from, uint32_t mip, cd_buffer to,
                                             uint64_t to_offset);
CD_API void cd_commands_copy_buffer_to_image(cd_commands *commands, cd_buffer from, uint64_t from_offset, cd_image to,
                                             uint32_t mip);
/* Sets every texel of a range. Declare it as CD_ACCESS_COPY_TO. A depth image takes value[0]. */
CD_API void cd_commands_clear_image(cd_commands *commands, cd_image image, cd_image_range range, const double value[4]);

#endif
