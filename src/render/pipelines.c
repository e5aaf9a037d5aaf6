/* The renderer's own pipelines, each made when a kernel first needs it. */
#include "base/error.h"
#include "render/frame.h"

#include "shaders.h"

#include <stdlib.h>

/* Every generator has the same shaders for hits and misses, the latter in the order that traced/trace.glsl names. */
static cd_cached_pipeline make_ray_pipeline(cd_gpu *gpu, const cd_pipeline_desc *plain, cd_kernel kernel,
                                            cd_error *error) {
    const cd_ray_shader misses[] = {{.code = cd_shader_sky_rmiss}, {.code = cd_shader_plain_rmiss}};
    cd_ray_pipeline_desc desc = {
        .label = plain->label,
        .generators = &(cd_ray_shader){.code = *kernel.code},
        .generator_count = 1,
        .misses = misses,
        .miss_count = CD_COUNT_OF(misses),
        .hit_groups = &(cd_hit_group){{.code = cd_shader_surface_rchit}, {.code = cd_shader_cut_out_rahit}},
        .hit_group_count = 1,
        .constants = plain->constants,
        .constant_count = plain->constant_count,
    };
    cd_cached_pipeline made = {kernel, cd_ray_pipeline_create(gpu, &desc, error)};
    if (made.pipeline.id)
        made.table = cd_binding_table_create(gpu, &(cd_binding_table_desc){plain->label, made.pipeline}, error);
    if (made.table.id)
        return made;
    cd_pipeline_destroy(gpu, made.pipeline);
    return (cd_cached_pipeline){0};
}

cd_cached_pipeline cd_pipelines_find(cd_renderer *renderer, const char *label, cd_kernel kernel, cd_error *error) {
    for (size_t i = 0; i < renderer->pipelines.count; i++) {
        const cd_kernel *known = &renderer->pipelines.items[i].kernel;
        if (known->code == kernel.code && known->fragment == kernel.fragment && known->features == kernel.features &&
            known->variant == kernel.variant)
            return renderer->pipelines.items[i];
    }
    if (!cd_array_reserve(&renderer->pipelines, renderer->pipelines.count + 1)) {
        cd_error_memory(error);
        return (cd_cached_pipeline){0};
    }
    uint32_t constants[] = {kernel.features, renderer->device->subgroup_size, kernel.variant};
    cd_pipeline_desc desc = {.label = label, .constants = constants, .constant_count = CD_COUNT_OF(constants)};
    if (kernel.fragment) {
        desc.vertex = *kernel.code;
        desc.fragment = *kernel.fragment;
    } else {
        desc.compute = *kernel.code;
    }
    cd_cached_pipeline made = kernel.traces
                                  ? make_ray_pipeline(renderer->gpu, &desc, kernel, error)
                                  : (cd_cached_pipeline){kernel, cd_pipeline_create(renderer->gpu, &desc, error)};
    if (made.pipeline.id)
        renderer->pipelines.items[renderer->pipelines.count++] = made;
    return made;
}

void cd_pipelines_free(cd_renderer *renderer) {
    for (size_t i = 0; i < renderer->pipelines.count; i++) {
        cd_binding_table_destroy(renderer->gpu, renderer->pipelines.items[i].table);
        cd_pipeline_destroy(renderer->gpu, renderer->pipelines.items[i].pipeline);
    }
    free(renderer->pipelines.items);
}
