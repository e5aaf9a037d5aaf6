/* What the frame graph needs from the GPU layer, with no Vulkan type: barriers, placed resources, recording. */
#ifndef CD_GPU_FRAME_H
#define CD_GPU_FRAME_H

#include <candela/gpu.h>

#define CD_FRAMES_IN_FLIGHT 3

typedef enum cd_queue {
    CD_QUEUE_MAIN,
    CD_QUEUE_ASYNC,
    CD_QUEUE_TRANSFER, /* for uploads; passes run on the two before it */
    CD_QUEUE_COUNT,
} cd_queue;
#define CD_PASS_QUEUES 2

typedef enum cd_stage {
    CD_STAGE_INDIRECT = 1 << 0,
    CD_STAGE_INPUT = 1 << 1, /* of indices and vertices */
    CD_STAGE_VERTEX = 1 << 2,
    CD_STAGE_FRAGMENT = 1 << 3,
    CD_STAGE_DEPTH = 1 << 4,
    CD_STAGE_COLOR = 1 << 5,
    CD_STAGE_COMPUTE = 1 << 6,
    CD_STAGE_COPY = 1 << 7,
    CD_STAGE_BUILD = 1 << 8, /* of acceleration structures */
    CD_STAGE_RAYS = 1 << 9,
    CD_STAGE_HOST = 1 << 10,
} cd_stage;
#define CD_STAGE_COUNT 11

/* Images rest in the general layout, so one bindless descriptor is right at all times. They leave it only while
 * they are drawn into, where a layout of its own lets the device compress. */
typedef enum cd_layout {
    CD_LAYOUT_UNDEFINED,
    CD_LAYOUT_GENERAL,
    CD_LAYOUT_ATTACHMENT,
} cd_layout;

/* The pipeline stages that later frames may have to wait for, for one buffer or one subresource of an image. */
typedef struct cd_pending {
    uint16_t writes;
    uint16_t visible; /* those that can already see the write */
    uint16_t reads;   /* since the write */
} cd_pending;

/* A global barrier. The stages in `before` wait for those in `wait`, and see the writes of those in `flush`, which is a
 * subset of `wait`. */
typedef struct cd_barrier {
    uint16_t wait, flush, before;
} cd_barrier;

/* Images and buffers */

/* Checks a description, and fills in its defaults. With no device, it leaves out the device's limits. */
bool cd_image_desc_resolve(const cd_gpu *gpu, cd_image_desc *desc, cd_error *error);
/* Checks a range against a resolved description, and fills in its counts. */
bool cd_image_range_resolve(const cd_image_desc *desc, cd_image_range *range, cd_error *error);

static inline const char *cd_label_or_default(const char *label) {
    return label ? label : "unnamed";
}

static inline uint32_t cd_image_layer_count(const cd_image_desc *desc) {
    return desc->kind == CD_IMAGE_3D ? 1 : desc->layers;
}

bool cd_buffer_get_desc(const cd_gpu *gpu, cd_buffer buffer, cd_buffer_desc *desc, cd_error *error);
/* These return one entry for a buffer, and one for each layer of each mip of an image. */
cd_pending *cd_buffer_get_pending(cd_gpu *gpu, cd_buffer buffer, cd_error *error);
cd_pending *cd_image_get_pending(cd_gpu *gpu, cd_image image, cd_error *error);

/* Makes a view, unless it exists. Recording only looks views up, so that threads need no lock. */
bool cd_image_prepare_view(cd_gpu *gpu, cd_image image, cd_image_range range, cd_usage usage, cd_error *error);
uint32_t cd_image_find_view_index(const cd_gpu *gpu, cd_image image, cd_image_range range, cd_usage usage);

/* Placed resources, which share blocks of memory */

typedef struct cd_block {
    uint64_t id;
} cd_block;

/* A buffer and an image may lie side by side at this alignment. */
typedef struct cd_footprint {
    uint64_t size, alignment;
    uint32_t memory_type;
} cd_footprint;

bool cd_buffer_measure(const cd_gpu *gpu, uint64_t size, cd_footprint *footprint, cd_error *error);
bool cd_image_measure(const cd_gpu *gpu, const cd_image_desc *desc, cd_footprint *footprint, cd_error *error);
cd_block cd_block_create(cd_gpu *gpu, const char *label, cd_footprint footprint, cd_error *error);
void cd_block_destroy(cd_gpu *gpu, cd_block block);
cd_buffer cd_buffer_place(cd_gpu *gpu, const cd_buffer_desc *desc, cd_block block, uint64_t offset, cd_error *error);
/* The image starts in the undefined layout. */
cd_image cd_image_place(cd_gpu *gpu, const cd_image_desc *desc, cd_block block, uint64_t offset, cd_error *error);

/* Recording and submitting */

/* The command pools and timestamps of one frame in flight. */
typedef struct cd_recorder cd_recorder;

typedef struct cd_target {
    cd_image image; /* zero for none */
    uint32_t mip, layer;
    bool clear, read_only;
    double clear_value[4];
} cd_target;

typedef struct cd_targets {
    uint32_t width, height;
    uint32_t color_count;
    cd_target colors[CD_MAX_COLOR_TARGETS], depth;
} cd_targets;

/* Commands that one queue runs with no wait in between. */
typedef struct cd_submission {
    cd_queue queue;
    cd_commands *const *commands;
    uint32_t command_count;
    uint32_t wait; /* 1 + the index of an earlier submission, or 0 */
} cd_submission;

bool cd_gpu_has_async_queue(const cd_gpu *gpu);

cd_recorder *cd_recorder_create(cd_gpu *gpu, uint32_t threads, cd_error *error);
void cd_recorder_destroy(cd_recorder *recorder);
/* The recorder's last frame must be done. Call cd_recorder_end afterwards, even if this fails. */
bool cd_recorder_begin(cd_recorder *recorder, uint32_t timestamps, cd_error *error);
/* Each thread has its own pool. */
cd_commands *cd_recorder_open(cd_recorder *recorder, uint32_t thread, cd_queue queue, cd_error *error);
/* Submits pending uploads and then the frame. The last submission must be on the main queue, after all the others. */
bool cd_recorder_submit(cd_recorder *recorder, const cd_submission *submissions, uint32_t count, cd_error *error);
void cd_recorder_end(cd_recorder *recorder);
bool cd_recorder_is_done(cd_recorder *recorder);
bool cd_recorder_wait(cd_recorder *recorder, cd_error *error);
/* Milliseconds from the first timestamp to each, once the frame is done; NULL where there are none. */
const double *cd_recorder_read_times(cd_recorder *recorder);

/* Queues a layout transition, which the next cd_commands_barrier records. */
void cd_commands_add_transition(cd_commands *commands, cd_image image, cd_image_range range, cd_layout from,
                                cd_layout to);
void cd_commands_barrier(cd_commands *commands, cd_barrier barrier);
/* The timestamp is written once all earlier work on the queue is done. */
void cd_commands_timestamp(cd_commands *commands, uint32_t index);
/* `targets` is NULL unless this is a graphics pass. */
void cd_commands_begin_pass(cd_commands *commands, const char *label, const cd_targets *targets);
void cd_commands_end_pass(cd_commands *commands);
/* Keeps the first failure. */
void cd_commands_fail(cd_commands *commands, const cd_error *error);
/* Ends recording, and adds to the counts. If any command was invalid, it fails with an error that names the pass. */
bool cd_commands_close(cd_commands *commands, uint32_t *draws, uint32_t *dispatches, cd_error *error);

#endif
