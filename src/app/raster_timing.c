/* Times both rasterisers on a scene that has triangles of every size: a hall with rows of pillars, and balls. */
#include "app/raster_choice.h"

#include "app/engine.h"
#include "base/error.h"

#include <candela/system.h>

#include <math.h>

#define ROWS 20
#define ROUNDS 3         /* they take turns, since a device's clock rises under load */
#define FRAMES 6         /* a round */
#define MOST_SECONDS 0.5 /* for the rounds after the first, which also compiles */

static bool place(cd_world *world, cd_mesh mesh, cd_vec3 position, cd_error *error) {
    cd_object object = mesh.id ? cd_object_create(world, &(cd_object_desc){.position = position}, error) : CD_NO_OBJECT;
    return object.id && cd_component_add(world, object, &cd_mesh_renderer_type, &(cd_mesh_renderer){mesh}, error).id;
}

static bool build(cd_world *world, cd_assets *assets, cd_error *error) {
    cd_mesh slab = cd_mesh_create_box(assets, (cd_vec3){100, 1, 100}, error);
    cd_mesh wall = cd_mesh_create_box(assets, (cd_vec3){100, 8, 1}, error);
    cd_mesh pillar = cd_mesh_create_box(assets, (cd_vec3){0.3, 6, 0.3}, error);
    cd_mesh ball = cd_mesh_create_sphere(assets, 0.6, 32, error);
    bool ok = place(world, slab, (cd_vec3){0, -0.5, 0}, error) && place(world, slab, (cd_vec3){0, 6.5, 0}, error) &&
              place(world, wall, (cd_vec3){0, 3, -2.5 * ROWS}, error);
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; ok && column < ROWS; column++) {
            double x = 2 * column - ROWS, z = -2 * row;
            ok = place(world, ball, (cd_vec3){x, 0.6, z}, error) &&
                 (row % 2 || column % 2 || place(world, pillar, (cd_vec3){x + 1, 3, z + 1}, error));
        }
    }
    return ok;
}

/* Other work can only slow a frame, so the fastest counts. */
static bool time_round(cd_world *world, cd_render_desc desc, cd_raster raster, double *best, cd_error *error) {
    desc.settings.raster = raster;
    for (int frame = 0; frame < FRAMES; frame++) {
        double began = cd_system_get_seconds();
        if (!cd_render_borrow(world, &desc, error))
            return false;
        *best = fmin(*best, cd_system_get_seconds() - began);
    }
    return true;
}

static bool time_rounds(cd_world *world, uint32_t width, uint32_t height, cd_raster_times *times, cd_error *error) {
    static const cd_sky_light darkness;
    cd_matrix pose = cd_matrix_look_at((cd_vec3){0.4, 3, 6}, (cd_vec3){2, 1, -10}, (cd_vec3){0, 1, 0});
    cd_render_desc desc = {width, height, .camera.pose = &pose, .environment = &darkness,
                           .settings = {.samples = 1, .effects = CD_OFF, .exposure = 1, .graph.timing = CD_OFF}};
    *times = (cd_raster_times){INFINITY, INFINITY};
    double end = INFINITY;
    for (int round = 0; round < ROUNDS && cd_system_get_seconds() < end; round++) {
        if (!time_round(world, desc, CD_RASTER_COMPUTE, &times->compute, error) ||
            !time_round(world, desc, CD_RASTER_HARDWARE, &times->hardware, error))
            return false;
        end = fmin(end, cd_system_get_seconds() + MOST_SECONDS);
    }
    return true;
}

bool cd_raster_time_scene(const cd_gpu_desc *desc, uint32_t width, uint32_t height, cd_raster_times *times,
                          cd_error *error) {
    cd_engine_desc own = {desc->device, .validation = CD_OFF, .logger = desc->logger, .workers = 1, .rays = CD_OFF};
    cd_engine *engine = cd_engine_create(&own, error);
    if (!engine)
        return false;
    engine->gpu_desc.pipeline_cache = desc->pipeline_cache;
    engine->gpu_desc.cache_folder = desc->cache_folder;
    cd_world *world = cd_world_create(engine);
    bool ok = (world || cd_fail_memory(error)) && build(world, engine->assets, error) &&
              time_rounds(world, width, height, times, error);
    return cd_engine_destroy(engine, ok ? error : NULL) && ok;
}
