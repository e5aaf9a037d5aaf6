/* Sorts the lights that have a range into light clusters (Olsson, Billeter and Assarsson, 2012). Slices need no depth,
 * so they can be filled on the second queue, beside the rasteriser. The tiled pipeline bounds each tile by its depths
 * instead. */
#include "render/lighting/lights.h"

#include "render/view.h"

#include "shaders.h"

#include <math.h>

#define MOST_TILES 2304      /* 32 pixels a side at 1920x1080 */
#define LIGHTS_FOR_ASYNC 512 /* with fewer, a second submission costs more than it hides */

#define SHADOW_MAP_WORK 16 /* of reading one, in units of one light at one pixel */

/* Slices span the lights' bounds, and thicken with distance. The shift keeps them from crowding at the eye. */
static void set_cells(const cd_context *context, cd_box bounds) {
    cd_constants *values = context->values;
    for (values->light_tile_shift = 4;; values->light_tile_shift++) {
        values->light_tiles_x = ((context->width - 1) >> values->light_tile_shift) + 1;
        values->light_tiles_y = ((context->height - 1) >> values->light_tile_shift) + 1;
        if (values->light_tiles_x * values->light_tiles_y <= MOST_TILES)
            break;
    }
    double nearest, farthest;
    cd_view_measure(context->view, bounds, &nearest, &farthest);
    nearest = fmax(nearest, 0);
    farthest = fmax(farthest, nearest * 1.01 + 1e-20);
    double shift = fmax((farthest - nearest) / 64 - nearest, 0);
    double scale = CD_LIGHT_SLICES / log2((farthest + shift) / (nearest + shift));
    values->slice_start = (float)nearest;
    values->slice_shift = (float)shift;
    values->slice_scale = (float)scale;
    values->slice_bias = (float)(-scale * log2(nearest + shift));
}

static void add_lists(const cd_context *context, bool async, cd_graph_buffer visibility, cd_lights *made) {
    const cd_constants *values = context->values;
    bool tiled = context->settings->pipeline == CD_SHADING_TILED;
    uint64_t tiles = (uint64_t)values->light_tiles_x * values->light_tiles_y,
             words = cd_divide_up(values->light_count, 32);
    cd_graph_buffer masks = cd_context_create_buffer(context, "light masks", tiles * words * sizeof(uint32_t));
    cd_graph_buffer spheres =
        cd_context_create_buffer(context, "light spheres", values->light_count * sizeof(cd_float4));
    made->cells = cd_context_create_buffer(context, "light cells", tiles * CD_LIGHT_SLICES * 2 * sizeof(uint32_t));
    made->entries = cd_context_create_buffer(context, "light lists", values->light_capacity * sizeof(uint32_t));
    made->counts = cd_context_create_buffer(context, "light counts", sizeof(cd_light_counts));

    cd_step *step = cd_step_add(context, "light tiles", (cd_kernel){&cd_shader_light_tiles_comp});
    cd_step_read_constants(step);
    cd_step_read(step, "lights", made->listed);
    cd_step_write(step, "masks", &masks);
    cd_step_write(step, "spheres", &spheres);
    cd_step_write(step, "counts", &made->counts);
    cd_step_run(step, (uint32_t)cd_divide_up(tiles, context->backend->device->subgroup_size), (uint32_t)words, 1);
    if (async)
        cd_pass_set_async(cd_step_get_pass(step));

    step = cd_step_add(context, "light lists", (cd_kernel){&cd_shader_light_lists_comp, .variant = tiled});
    cd_step_read_constants(step);
    cd_step_read(step, "spheres", spheres);
    cd_step_read(step, "masks", masks);
    cd_step_read(step, "visibility", tiled ? visibility : CD_NO_BUFFER);
    cd_step_write(step, "cells", &made->cells);
    cd_step_write(step, "entries", &made->entries);
    cd_step_write(step, "counts", &made->counts);
    cd_step_run(step, (uint32_t)tiles, 1, 1);
    if (async && !tiled)
        cd_pass_set_async(cd_step_get_pass(step));
}

cd_lights cd_add_light_lists(const cd_context *context, const cd_scene_lights *lights, uint32_t capacity,
                             cd_graph_buffer visibility) {
    const cd_render_settings *settings = context->settings;
    cd_constants *values = context->values;
    uint64_t pixels = (uint64_t)context->width * context->height, listed = pixels * lights->listed_count;
    cd_lights made = {.global = cd_table_import(context->graph, &lights->globals)};
    if (context->features & CD_FEATURE_LIGHT_LISTS)
        made.listed = cd_table_import(context->graph, &lights->table);
    if (made.listed.id && !(context->features & CD_FEATURE_ALL_LIGHTS)) {
        if (settings->pipeline == CD_SHADING_TILED)
            values->light_depth_bounds = (context->features & CD_FEATURE_TRANSPARENCY) || settings->ground ? 2 : 1;
        values->light_capacity = capacity;
        set_cells(context, lights->bounds);
        add_lists(context, lights->listed_count >= LIGHTS_FOR_ASYNC || settings->graph.async_compute == CD_ON,
                  visibility, &made);
        listed =
            CD_MIN(listed, (uint64_t)capacity << 2 * values->light_tile_shift); /* an entry serves one tile at most */
    }
    made.work = listed + pixels * lights->global_count;
    return made;
}

cd_context cd_light_the_air(const cd_context *context) {
    cd_context air = *context;
    air.features |= context->values->light_depth_bounds ? CD_FEATURE_ALL_LIGHTS : 0;
    return air;
}

void cd_step_read_lights(cd_step *step, const cd_lights *lights) {
    cd_step_read(step, "light_cells", lights->cells);
    cd_step_read(step, "light_entries", lights->entries);
    cd_step_read(step, "ambient", lights->ambient);
    cd_step_reach(step, lights->probes);
    cd_step_reach(step, lights->probe_light);
    cd_step_reach(step, lights->listed);
    cd_step_reach(step, lights->global);
    cd_step_reach(step, lights->shadows.by_light);
    cd_step_reach(step, lights->shadows.maps);
    cd_step_reach(step, lights->shadows.texels);
    cd_step_reach_environment(step);
}

uint64_t cd_lights_estimate_work(const cd_context *context, const cd_lights *lights) {
    return lights->work + (uint64_t)SHADOW_MAP_WORK * lights->shadows.caster_count * cd_context_count_pixels(context);
}
