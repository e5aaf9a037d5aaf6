#include "render/steps/backend.h"

#include "base/error.h"
#include "base/os/thread.h"
#include "gpu/pipelines.h"
#include "render/records.h"

#include "shaders.h"

#include <stdlib.h>

/* A fifth of a second on an integrated GPU, where a desktop's watchdog allows two. */
#define DISPATCH_WORK (UINT64_C(1) << 30)

bool cd_backend_open(cd_backend *backend, cd_gpu *gpu, cd_jobs *jobs, cd_logger logger, cd_error *error) {
    static const char zeros[4096];
    *backend = (cd_backend){
        .gpu = gpu,
        .jobs = jobs,
        .graph = cd_graph_create(gpu, &(cd_graph_desc){.jobs = jobs}, error),
        .device = cd_gpu_get_info(gpu),
        .logger = logger,
        .features = cd_gpu_get_info(gpu)->kind == CD_DEVICE_CPU ? CD_FEATURE_CPU : 0,
        .dispatch_work = DISPATCH_WORK,
        .cpu_layers = CD_MIN(CD_MAX(cd_processor_count(), 8), 32),
    };
    if (backend->graph)
        backend->nothing = cd_buffer_create(gpu, &(cd_buffer_desc){"nothing", sizeof zeros, .data = zeros}, error);
    backend->nothing_address = cd_buffer_get_address(gpu, backend->nothing);
    if (!backend->nothing.id)
        cd_graph_destroy(backend->graph);
    return backend->nothing.id != 0;
}

static void destroy_pipeline(cd_gpu *gpu, const cd_kernel_pipeline *made) {
    cd_binding_table_destroy(gpu, made->table);
    cd_pipeline_destroy(gpu, made->pipeline);
    cd_shader_info_destroy(made->info);
}

void cd_backend_close(cd_backend *backend) {
    cd_graph_destroy(backend->graph);
    for (size_t i = 0; i < backend->pipelines.count; i++)
        destroy_pipeline(backend->gpu, &backend->pipelines.items[i]);
    free(backend->pipelines.items);
    cd_buffer_destroy(backend->gpu, backend->nothing);
}

/* All ray generation shaders share one hit group, and the miss shaders in the order that ray_tracing/trace.glsl names.
 */
static bool make_ray_pipeline(cd_gpu *gpu, const cd_pipeline_desc *plain, cd_kernel_pipeline *made, cd_error *error) {
    const cd_ray_shader misses[] = {{.code = cd_shader_sky_rmiss}, {.code = cd_shader_plain_rmiss}};
    cd_ray_pipeline_desc desc = {
        .label = plain->label,
        .generators = &(cd_ray_shader){.code = *made->kernel.code},
        .generator_count = 1,
        .misses = misses,
        .miss_count = CD_COUNT_OF(misses),
        .hit_groups = &(cd_hit_group){{.code = cd_shader_surface_rchit}, {.code = cd_shader_cut_out_rahit}},
        .hit_group_count = 1,
        .constants = plain->constants,
        .constant_count = plain->constant_count,
    };
    made->pipeline = cd_ray_pipeline_create(gpu, &desc, error);
    if (made->pipeline.id)
        made->table = cd_binding_table_create(gpu, &(cd_binding_table_desc){plain->label, made->pipeline}, error);
    return made->table.id != 0;
}

/* Depth falls with distance. The bias is in units of the last place of a triangle's greatest depth, and in pixels. */
static void describe_depth(cd_kernel_depth depth, cd_pipeline_desc *desc) {
    if (depth == CD_KERNEL_NO_DEPTH)
        return;
    desc->depth_test = CD_COMPARE_GREATER_OR_EQUAL;
    desc->depth_write = depth == CD_KERNEL_OCCLUDES;
    desc->depth_bias = desc->depth_write ? -64 : 64;
    desc->depth_bias_slope = desc->depth_write ? -0.125F : 0.125F;
}

typedef uint32_t specialisation[3];

static cd_pipeline_desc describe(const cd_backend *backend, const cd_kernel_pipeline *wanted,
                                 specialisation constants) {
    const cd_kernel *kernel = &wanted->kernel;
    constants[0] = kernel->features;
    constants[1] = backend->device->subgroup_size;
    constants[2] = kernel->variant;
    cd_pipeline_desc desc = {.label = wanted->label, .constants = constants, .constant_count = 3};
    if (kernel->fragment || kernel->depth) {
        desc.vertex = *kernel->code;
        desc.fragment = kernel->fragment ? *kernel->fragment : (cd_shader_code){0};
        describe_depth(kernel->depth, &desc);
    } else {
        desc.compute = *kernel->code;
    }
    return desc;
}

bool cd_backend_find_pipeline(cd_backend *backend, const char *label, cd_kernel kernel, size_t *index,
                              cd_error *error) {
    for (*index = 0; *index < backend->pipelines.count; ++*index) {
        const cd_kernel *known = &backend->pipelines.items[*index].kernel;
        if (known->code == kernel.code && known->fragment == kernel.fragment && known->features == kernel.features &&
            known->variant == kernel.variant && known->depth == kernel.depth)
            return true;
    }
    cd_kernel_pipeline made = {kernel, label};
    specialisation constants;
    cd_pipeline_desc desc = describe(backend, &made, constants);
    /* A fragment shader's arguments begin with those of its vertex shader. */
    made.info = cd_shader_reflect(kernel.fragment ? *kernel.fragment : *kernel.code, constants, 3, error);
    if (made.info && (!kernel.traces || make_ray_pipeline(backend->gpu, &desc, &made, error)) &&
        (cd_array_push(&backend->pipelines, made) || cd_fail_memory(error)))
        return true;
    destroy_pipeline(backend->gpu, &made);
    return false;
}

static bool make_new_pipelines(cd_backend *backend, cd_error *error) {
    enum {
        AT_ONCE = 64
    };
    for (size_t next = 0;;) {
        cd_kernel_pipeline *wanted[AT_ONCE];
        specialisation constants[AT_ONCE];
        cd_pipeline_desc descs[AT_ONCE];
        size_t count = 0;
        for (; next < backend->pipelines.count && count < AT_ONCE; next++) {
            if (backend->pipelines.items[next].pipeline.id)
                continue;
            wanted[count] = &backend->pipelines.items[next];
            descs[count] = describe(backend, wanted[count], constants[count]);
            count++;
        }
        if (count == 0)
            return true;
        cd_log(&backend->logger, CD_LOG_DEBUG, "making %zu pipelines", count);
        cd_pipeline made[AT_ONCE] = {0};
        bool ok = cd_pipelines_create(backend->gpu, backend->jobs, descs, count, made, error);
        for (size_t i = 0; i < count; i++)
            wanted[i]->pipeline = made[i];
        if (!ok)
            return false;
    }
}

/* One that could not be made must not fail the graphs that do without it. */
static void forget_unmade(cd_backend *backend) {
    for (size_t i = backend->pipelines.count; i-- > 0;) {
        if (!backend->pipelines.items[i].pipeline.id) {
            destroy_pipeline(backend->gpu, &backend->pipelines.items[i]);
            backend->pipelines.items[i] = backend->pipelines.items[--backend->pipelines.count];
        }
    }
}

bool cd_backend_submit(cd_backend *backend, cd_error *error) {
    if (make_new_pipelines(backend, error))
        return cd_graph_submit(backend->graph, error);
    forget_unmade(backend);
    return false;
}
