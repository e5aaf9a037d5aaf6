/* Seeded random frames, as plain data that owes nothing to the graph's own structures. */
#ifndef TESTS_RANDOM_FRAME_H
#define TESTS_RANDOM_FRAME_H

#include <candela/graph.h>

#define MODEL_FRAMES 3
#define MODEL_IMPORTS 4 /* the first resources, which all frames share */
#define MODEL_RESOURCES 14
#define MODEL_PASSES 16
#define MODEL_USES 6
#define MODEL_PARTS 6 /* three mips of two layers */

typedef struct model_resource {
    bool is_image, is_depth, on_host;
    uint32_t side, mips, layers; /* a buffer has one mip and one layer */
    uint32_t size;               /* of a buffer */
} model_resource;

typedef enum model_role {
    ROLE_READ,
    ROLE_DEPTH_TEST,
    ROLE_WRITE, /* this and those below write */
    ROLE_COLOR,
    ROLE_DEPTH,
} model_role;

typedef struct model_use {
    uint32_t resource;
    uint32_t version; /* counted from 0 for each resource; a write makes the next */
    model_role role;
    uint32_t access; /* of a read or a write */
    cd_image_range range;
    bool clear;
} model_use;

typedef enum model_kind {
    KIND_COMPUTE,
    KIND_GRAPHICS,
    KIND_COPY,
} model_kind;

typedef struct model_pass {
    model_kind kind;
    bool async, kept;
    uint32_t salt;
    uint32_t use_count;
    model_use uses[MODEL_USES]; /* the first writes */
} model_pass;

typedef struct model_frame {
    cd_graph_options options;
    model_resource resources[MODEL_RESOURCES];
    uint32_t pass_count;
    model_pass passes[MODEL_PASSES];
} model_frame;

typedef uint64_t model_handles[MODEL_RESOURCES][MODEL_PASSES + 1];

/* Some passes read old versions, so frames need sorting, and a few have cycles. A `runnable` pass writes one resource,
 * and does only what a small shader or one command can. */
void make_random_frames(uint64_t seed, bool runnable, model_frame frames[MODEL_FRAMES]);
cd_image_desc describe_model_image(const model_resource *resource);
/* A bit for each part, at mip * layers + layer. */
uint32_t model_parts(const model_resource *resource, cd_image_range range);
/* The caller gives the first handles of the imports. The record function gets each pass's model. */
void declare_model(cd_graph *graph, model_frame *frame, model_handles handles, cd_record_function *record);

#endif
