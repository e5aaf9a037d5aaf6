#include "render/viewport/viewport.h"

#include "base/error.h"

#include <stdlib.h>

cd_renderer *cd_renderer_create(cd_gpu *gpu, cd_jobs *jobs, cd_logger logger, cd_error *error) {
    cd_renderer *renderer = calloc(1, sizeof *renderer);
    if (!(renderer || cd_fail_memory(error)) || !cd_backend_open(&renderer->backend, gpu, jobs, logger, error)) {
        free(renderer);
        return NULL;
    }
    renderer->assets = cd_gpu_assets_empty(&renderer->backend);
    for (int output = 0; output < CD_OUTPUT_COUNT; output++)
        renderer->outputs[output] = renderer->spare_outputs[output] =
            (cd_table){.label = "read-back", .memory = CD_MEMORY_HOST_READ};
    return renderer;
}

void cd_renderer_destroy(cd_renderer *renderer) {
    if (!renderer)
        return;
    cd_gpu *gpu = renderer->backend.gpu;
    cd_graph_wait(renderer->backend.graph, NULL);
    cd_user_passes_free(&renderer->passes, gpu);
    cd_scratch_pool_free(&renderer->scratch, gpu);
    cd_gpu_assets_free(&renderer->assets);
    for (int output = 0; output < CD_OUTPUT_COUNT; output++) {
        cd_table_free(gpu, &renderer->outputs[output]);
        cd_table_free(gpu, &renderer->spare_outputs[output]);
    }
    cd_backend_close(&renderer->backend);
    free(renderer->pictures.items);
    free(renderer);
}

cd_graph *cd_renderer_get_graph(cd_renderer *renderer) {
    return renderer->backend.graph;
}

void cd_renderer_swap_outputs(cd_renderer *renderer) {
    for (int output = 0; output < CD_OUTPUT_COUNT; output++) {
        cd_table drawn = renderer->outputs[output];
        renderer->outputs[output] = renderer->spare_outputs[output];
        renderer->spare_outputs[output] = drawn;
    }
}

bool cd_renderer_read_target(cd_renderer *renderer, const cd_pixels *target, void *texels, cd_error *error) {
    cd_gpu_texture *texture = cd_gpu_texture_acquire(&renderer->assets, target, error);
    bool ok = texture && cd_image_read(renderer->backend.gpu, texture->images[0], (cd_image_range){.mip_count = 1},
                                       texels, cd_pixels_get_size(target), error);
    cd_gpu_texture_release(&renderer->assets, texture);
    return ok;
}

bool cd_renderer_add_pass(cd_renderer *renderer, cd_view_state *viewport, uint64_t id, const cd_frame_pass_desc *desc,
                          cd_error *error) {
    return cd_user_passes_add(viewport ? &viewport->passes : &renderer->passes, id, desc, error);
}

bool cd_renderer_remove_pass(cd_renderer *renderer, cd_view_state *viewport, uint64_t id, cd_error *error) {
    return cd_graph_wait(renderer->backend.graph, error) &&
           cd_user_passes_remove(viewport ? &viewport->passes : &renderer->passes, renderer->backend.gpu, id, error);
}

cd_scene *cd_scene_create(cd_renderer *renderer, cd_error *error) {
    return cd_scene_make(&renderer->assets, error);
}

cd_view_state *cd_view_state_create(cd_renderer *renderer, cd_scene *scene, cd_error *error) {
    cd_view_state *state = malloc(sizeof *state);
    if (!state) {
        cd_error_memory(error);
        return NULL;
    }
    *state = (cd_view_state){
        .renderer = renderer,
        .scene = scene,
        .next = renderer->viewports,
        .id = ++renderer->assets.clock,
        .history = cd_view_history_empty(),
        .queues = cd_queues_empty(),
        .shadows = cd_shadow_cache_empty(),
        .paths = cd_paths_empty(),
    };
    renderer->viewports = state;
    cd_observer_attach(&state->observer, scene);
    return state;
}

void cd_view_state_destroy(cd_view_state *viewport) {
    if (!viewport)
        return;
    cd_renderer *renderer = viewport->renderer;
    cd_gpu *gpu = renderer->backend.gpu;
    cd_view_state **link = &renderer->viewports;
    while (*link != viewport)
        link = &(*link)->next;
    *link = viewport->next;
    cd_queues_land(&viewport->queues, &renderer->backend, 0, &(bool){false}, &viewport->scene->untold, NULL);
    cd_table_free(gpu, &viewport->queues.counts);
    cd_table_free(gpu, &viewport->masks.table);
    cd_user_passes_free(&viewport->passes, gpu);
    cd_observer_detach(&viewport->observer, viewport->scene);
    cd_view_history_free(&viewport->history, gpu);
    cd_shadow_cache_free(&viewport->shadows, gpu);
    cd_structure_destroy(gpu, viewport->tlas.structure);
    cd_paths_free(&viewport->paths, gpu);
    cd_texture_set_free(&viewport->backdrop, &renderer->assets);
    cd_figure_layer_free(&viewport->lines, &renderer->assets);
    cd_figure_layer_free(&viewport->figures, &renderer->assets);
    cd_gpu_environment_release(&renderer->assets, viewport->environment);
    cd_gpu_texture_release(&renderer->assets, viewport->target);
    free(viewport);
}
