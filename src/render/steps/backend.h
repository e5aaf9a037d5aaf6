/* What the renderer needs of a device to run shaders on it. */
#ifndef CD_RENDER_STEPS_BACKEND_H
#define CD_RENDER_STEPS_BACKEND_H

#include "base/memory.h"

#include <candela/graph.h>
#include <candela/rays.h>

/* What a draw does with its depth attachment. Both uses are biased, so that only what is surely hidden fails. */
typedef enum cd_kernel_depth {
    CD_KERNEL_NO_DEPTH,
    CD_KERNEL_OCCLUDES,    /* it writes depth, and needs no fragment shader */
    CD_KERNEL_IS_OCCLUDED, /* it only tests */
} cd_kernel_depth;

/* A shader and its specialisation. */
typedef struct cd_kernel {
    const cd_shader_code *code;     /* compute, vertex, or ray generation */
    const cd_shader_code *fragment; /* or NULL */
    uint32_t features;              /* the CD_FEATUREs that it tells apart; the context's others make no new pipeline */
    uint32_t variant;               /* its specialisation constant 2 */
    bool traces;                    /* see cd_step_add_rays */
    cd_kernel_depth depth;
} cd_kernel;

typedef struct cd_kernel_pipeline {
    cd_kernel kernel;
    const char *label;
    cd_pipeline pipeline;   /* zero until a graph that has it is submitted */
    cd_binding_table table; /* of one that traces */
    cd_shader_info *info;   /* tells its arguments */
} cd_kernel_pipeline;

typedef struct cd_backend {
    cd_gpu *gpu;
    cd_jobs *jobs;
    cd_graph *graph;
    const cd_device_info *device;
    cd_logger logger;
    uint32_t features;      /* CD_FEATURE_CPU, where shaders take the branches that are tuned for a CPU */
    uint64_t dispatch_work; /* the most that one dispatch is given; see cd_step_run_bands */
    uint32_t cpu_layers;    /* in which the rows of a picture interleave: one for each core, or more */
    CD_ARRAY(cd_kernel_pipeline) pipelines;
    /* Zeros, which stand in for a missing buffer: lavapipe may load from an address in a branch that no thread takes.
     */
    cd_buffer nothing;
    uint64_t nothing_address;
} cd_backend;

/* After a failure it holds nothing. */
bool cd_backend_open(cd_backend *backend, cd_gpu *gpu, cd_jobs *jobs, cd_logger logger, cd_error *error);
void cd_backend_close(cd_backend *backend);
/* Gives the kernel's index among the backend's pipelines. `label` must last as long as the backend. */
bool cd_backend_find_pipeline(cd_backend *backend, const char *label, cd_kernel kernel, size_t *index, cd_error *error);
/* Makes the pipelines that are new, side by side, and then submits the graph. */
bool cd_backend_submit(cd_backend *backend, cd_error *error);

#endif
