/* The frame graph. Each frame, passes declare what they read and write; the graph orders them, drops those that
 * nothing consumes, places transient resources, and writes every barrier.
 *
 * A write gives a new version of a resource, and a read names the version it wants. Declaring never fails on the
 * spot: the first mistake is kept, later calls are harmless, and cd_graph_submit reports it. */
#ifndef CANDELA_GRAPH_H
#define CANDELA_GRAPH_H

#include <candela/gpu.h>
#include <candela/jobs.h>

typedef struct cd_graph cd_graph;
typedef struct cd_pass cd_pass;

/* One version of a resource, valid until the next cd_graph_begin. Zero is none. */
typedef struct cd_graph_image {
    uint64_t id;
} cd_graph_image;
typedef struct cd_graph_buffer {
    uint64_t id;
} cd_graph_buffer;

/* How a pass uses a resource. Bits combine, and so do several declarations of one resource in one pass. */
typedef enum cd_access {
    CD_ACCESS_COMPUTE_SAMPLE = 1 << 0,
    CD_ACCESS_COMPUTE_LOAD = 1 << 1,
    CD_ACCESS_COMPUTE_STORE = 1 << 2, /* atomics are a load and a store */
    CD_ACCESS_VERTEX_SAMPLE = 1 << 3,
    CD_ACCESS_VERTEX_LOAD = 1 << 4,
    CD_ACCESS_FRAGMENT_SAMPLE = 1 << 5,
    CD_ACCESS_FRAGMENT_LOAD = 1 << 6,
    CD_ACCESS_FRAGMENT_STORE = 1 << 7,
    CD_ACCESS_INDIRECT = 1 << 8,
    CD_ACCESS_COPY_FROM = 1 << 9,
    CD_ACCESS_COPY_TO = 1 << 10, /* fills and updates too */
    CD_ACCESS_INDICES = 1 << 11,
    CD_ACCESS_VERTICES = 1 << 12,
    CD_ACCESS_RAY_SAMPLE = 1 << 13, /* these three are of any shader of a ray-tracing pipeline */
    CD_ACCESS_RAY_LOAD = 1 << 14,
    CD_ACCESS_RAY_STORE = 1 << 15,
} cd_access;

typedef struct cd_graph_desc {
    cd_jobs *jobs; /* records passes in parallel; NULL records them on the calling thread */
} cd_graph_desc;

/* How one frame is planned and run. None of these changes its result. */
typedef struct cd_graph_options {
    cd_switch aliasing;           /* transient resources share memory; on by default */
    cd_switch async_compute;      /* passes that ask for it use a second queue; on by default */
    cd_switch parallel_recording; /* by default, where it is faster */
    cd_switch timing;             /* GPU time of each pass; on by default */
} cd_graph_options;

CD_API cd_graph *cd_graph_create(cd_gpu *gpu, const cd_graph_desc *desc, cd_error *error);
CD_API void cd_graph_destroy(cd_graph *graph);
/* Forgets the passes declared so far. Memory is kept, so a frame like the last allocates nothing. */
CD_API void cd_graph_begin(cd_graph *graph, const cd_graph_options *options);
/* Zeroed memory that lasts until the next cd_graph_begin, for the arguments of passes. NULL fails the frame. */
CD_API void *cd_graph_allocate(cd_graph *graph, size_t size);
/* Fails the frame for a reason of the caller's, unless it has failed already. */
CD_API void cd_graph_fail(cd_graph *graph, const cd_error *error);

/* Transient resources live within the frame and start undefined. Usage flags follow from the passes. */
CD_API cd_graph_image cd_graph_create_image(cd_graph *graph, const cd_image_desc *desc);
CD_API cd_graph_buffer cd_graph_create_buffer(cd_graph *graph, const cd_buffer_desc *desc);
/* The caller's own resources keep their content, so a pass that writes one is never dropped. What a frame writes
 * to a host buffer can be read through its map once the frame is done. */
CD_API cd_graph_image cd_graph_import_image(cd_graph *graph, cd_image image);
CD_API cd_graph_buffer cd_graph_import_buffer(cd_graph *graph, cd_buffer buffer);

/* Names one persistent resource of a graph. Start it at zero, and keep it from frame to frame. */
typedef struct cd_history {
    uint64_t id;
} cd_history;

typedef struct cd_image_history {
    cd_graph_image previous; /* as the last frame that wrote `current` left it */
    cd_graph_image current;  /* to write; it starts undefined */
    bool valid;              /* or else `previous` is zeros: it is new, or its description has changed */
} cd_image_history;

/* Likewise. */
typedef struct cd_buffer_history {
    cd_graph_buffer previous, current;
    bool valid;
} cd_buffer_history;

/* The graph keeps the two resources, and swaps them after each frame that writes `current`. Only a description's
 * label and shape count. The default usage is sampling and storage, or for sRGB and depth, sampling and attachment. */
CD_API cd_image_history cd_graph_get_image_history(cd_graph *graph, cd_history *history, const cd_image_desc *desc);
CD_API cd_buffer_history cd_graph_get_buffer_history(cd_graph *graph, cd_history *history, const cd_buffer_desc *desc);
/* Frees its resources, and zeroes the handle. Destroying the graph frees all that are left. */
CD_API void cd_graph_forget_history(cd_graph *graph, cd_history *history);

/* The blackboard holds one value of each type until the next cd_graph_begin, for passes that do not know each other.
 * Putting gives the value, zeroed if it is new. Getting gives NULL where there is none, and serves while recording. */
#define cd_blackboard_put(graph, type) ((type *)cd_blackboard_provide(graph, #type, sizeof(type)))
#define cd_blackboard_get(graph, type) ((type *)cd_blackboard_find(graph, #type, sizeof(type)))
CD_API void *cd_blackboard_provide(cd_graph *graph, const char *name, size_t size);
CD_API void *cd_blackboard_find(const cd_graph *graph, const char *name, size_t size);

/* Runs during cd_graph_submit. Where the graph has a job pool, it may run on any thread beside other passes', so it
 * should call only cd_commands_* and functions that take the pass, graph or device as const. */
typedef void cd_record_function(cd_commands *commands, const cd_pass *pass, void *user);

/* The label is copied, and appears in errors, captures, timings and the dot file. */
CD_API cd_pass *cd_graph_add_pass(cd_graph *graph, const char *label, cd_record_function *record, void *user);

/* A pass as two functions that share one struct. */
typedef struct cd_pass_desc {
    const char *label;
    void (*setup)(cd_graph *graph, cd_pass *pass, void *data); /* declares; it is called at once */
    cd_record_function *record;
    const void *data; /* `size` bytes to start the struct with, or NULL for zeros */
    size_t size;
} cd_pass_desc;

/* Gives the struct as `setup` left it, which lasts until the next cd_graph_begin. NULL only where memory runs out. */
CD_API void *cd_graph_set_up_pass(cd_graph *graph, const cd_pass_desc *desc);

/* `access` is cd_access bits. cd_pass_read and cd_pass_write, below, take either kind of resource. */
CD_API void cd_pass_read_image(cd_pass *pass, cd_graph_image image, uint32_t access);
CD_API void cd_pass_read_buffer(cd_pass *pass, cd_graph_buffer buffer, uint32_t access);
/* A write comes after the given version's writer and readers, and keeps what it does not overwrite. */
CD_API cd_graph_image cd_pass_write_image(cd_pass *pass, cd_graph_image image, uint32_t access);
CD_API cd_graph_buffer cd_pass_write_buffer(cd_pass *pass, cd_graph_buffer buffer, uint32_t access);
CD_API void cd_pass_read_image_range(cd_pass *pass, cd_graph_image image, cd_image_range range, uint32_t access);
CD_API cd_graph_image cd_pass_write_image_range(cd_pass *pass, cd_graph_image image, cd_image_range range,
                                                uint32_t access);

/* One mip and layer of an image, to draw into. */
typedef struct cd_attachment_desc {
    cd_graph_image image;
    uint32_t mip, layer;
    bool clear;            /* or else it keeps its content */
    double clear_value[4]; /* depth takes the first */
    bool read_only;        /* for depth that is tested and not written; the pass may sample it too */
} cd_attachment_desc;

/* Each makes it a graphics pass, and gives the new version. Colours are numbered in the order they are added. */
CD_API cd_graph_image cd_pass_add_color(cd_pass *pass, const cd_attachment_desc *attachment);
CD_API cd_graph_image cd_pass_set_depth(cd_pass *pass, const cd_attachment_desc *attachment);
/* Makes it a graphics pass of this size, for one with no attachment to give it a size. */
CD_API void cd_pass_set_render_area(cd_pass *pass, uint32_t width, uint32_t height);
/* Asks for the second queue. */
CD_API void cd_pass_set_async(cd_pass *pass);
/* Runs it even if nothing consumes what it writes. */
CD_API void cd_pass_keep(cd_pass *pass);

/* While recording: what stands behind a resource that the pass declared. */
CD_API cd_buffer cd_pass_get_buffer(const cd_pass *pass, cd_graph_buffer buffer);
CD_API cd_image cd_pass_get_image(const cd_pass *pass, cd_graph_image image);
CD_API uint64_t cd_pass_get_address(const cd_pass *pass, cd_graph_buffer buffer);
/* Bindless indices, of the range that the pass declared for sampling or for storage. A cube is stored to as an array.
 */
CD_API uint32_t cd_pass_get_sampled_index(const cd_pass *pass, cd_graph_image image);
CD_API uint32_t cd_pass_get_storage_index(const cd_pass *pass, cd_graph_image image);
/* Likewise, for a pass with several views of one image. For CD_USAGE_SAMPLED, give a range as it was declared; for
 * CD_USAGE_STORAGE, any one mip of such a range. */
CD_API uint32_t cd_pass_get_range_index(const cd_pass *pass, cd_graph_image image, cd_image_range range,
                                        cd_usage usage);

/* Plans the frame, and runs nothing. Submitting does this itself. */
CD_API bool cd_graph_compile(cd_graph *graph, cd_error *error);
/* Compiles, records and submits. It waits only where too many frames are in flight. */
CD_API bool cd_graph_submit(cd_graph *graph, cd_error *error);
/* GraphViz text of the frame since cd_graph_begin, which it compiles if need be; free() ends it. */
CD_API char *cd_graph_to_dot(cd_graph *graph, cd_error *error);
/* Waits until every submitted frame is done. */
CD_API bool cd_graph_wait(cd_graph *graph, cd_error *error);

typedef struct cd_pass_time {
    const char *name;
    double start_ms; /* since the frame's first pass began */
    double gpu_ms;
    bool async; /* it ran on the second queue */
} cd_pass_time;

typedef struct cd_graph_stats {
    const cd_pass_time *passes; /* those that ran, in order */
    uint32_t pass_count;
    uint32_t draws, dispatches;
    uint64_t transient_bytes;
    uint64_t unaliased_bytes; /* what they would take if none shared memory */
} cd_graph_stats;

/* Of the last frame that is done; valid until the next submit or wait. */
CD_API cd_graph_stats cd_graph_get_stats(const cd_graph *graph);

/* While declaring: the newest version of the last image with this label that is imported or has been written; zero
 * for none. `desc` may be NULL. */
CD_API cd_graph_image cd_graph_find_image(const cd_graph *graph, const char *label, cd_image_desc *desc);

typedef enum cd_use_bit {
    CD_USE_READ = 1,
    CD_USE_WRITE = 2,
} cd_use_bit;

typedef struct cd_graph_resource {
    const char *label;
    const uint8_t *uses; /* cd_use_bits, for each pass */
    bool is_image;
    bool imported;      /* or else it is transient */
    cd_image_desc desc; /* of an image */
    uint64_t size;      /* in bytes; 0 for an imported image */
} cd_graph_resource;

typedef struct cd_graph_report {
    const char *const *passes;          /* the labels of those that run, in order */
    const cd_graph_resource *resources; /* those that they use */
    uint32_t pass_count, resource_count;
} cd_graph_report;

/* The frame since cd_graph_begin, which it compiles if need be. One allocation, which free() ends. */
CD_API cd_graph_report *cd_graph_report_frame(cd_graph *graph, cd_error *error);

#ifdef __cplusplus
inline void cd_pass_read(cd_pass *pass, cd_graph_image image, uint32_t access) {
    cd_pass_read_image(pass, image, access);
}
inline void cd_pass_read(cd_pass *pass, cd_graph_buffer buffer, uint32_t access) {
    cd_pass_read_buffer(pass, buffer, access);
}
inline cd_graph_image cd_pass_write(cd_pass *pass, cd_graph_image image, uint32_t access) {
    return cd_pass_write_image(pass, image, access);
}
inline cd_graph_buffer cd_pass_write(cd_pass *pass, cd_graph_buffer buffer, uint32_t access) {
    return cd_pass_write_buffer(pass, buffer, access);
}
#else
#define cd_pass_read(pass, resource, access)                                                                           \
    _Generic((resource), cd_graph_image: cd_pass_read_image, cd_graph_buffer: cd_pass_read_buffer)(pass, resource,     \
                                                                                                   access)
#define cd_pass_write(pass, resource, access)                                                                          \
    _Generic((resource), cd_graph_image: cd_pass_write_image, cd_graph_buffer: cd_pass_write_buffer)(pass, resource,   \
                                                                                                     access)
#endif

#endif
