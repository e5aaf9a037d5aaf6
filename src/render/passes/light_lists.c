/* Sorts the lights that have a range into cells of the frustum. Slices need no depth, so they can be filled on the
 * second queue, beside the rasteriser. The tiled pipeline bounds each tile by its depths instead. */
#include "render/frame.h"

#include "shaders.h"

#include <math.h>

#define MOST_TILES 2304      /* 32 pixels a side at 1920x1080 */
#define LIGHTS_FOR_ASYNC 512 /* with fewer, a second submission costs more than it hides */

/* Slices span the lights' bounds, and thicken with distance. The shift keeps them from crowding at the eye. */
static void set_cells(cd_frame_state *frame) {
    cd_constants *values = frame->values;
    for (values->light_tile_shift = 4;; values->light_tile_shift++) {
        values->light_tiles_x = ((frame->open.width - 1) >> values->light_tile_shift) + 1;
        values->light_tiles_y = ((frame->open.height - 1) >> values->light_tile_shift) + 1;
        if (values->light_tiles_x * values->light_tiles_y <= MOST_TILES)
            break;
    }
    double nearest, farthest;
    cd_view_measure(&frame->open.view, frame->scene->lights.bounds, &nearest, &farthest);
    nearest = fmax(nearest, 0);
    farthest = fmax(farthest, nearest * 1.01 + 1e-20);
    double shift = fmax((farthest - nearest) / 64 - nearest, 0);
    double scale = CD_LIGHT_SLICES / log2((farthest + shift) / (nearest + shift));
    values->slice_start = (float)nearest;
    values->slice_shift = (float)shift;
    values->slice_scale = (float)scale;
    values->slice_bias = (float)(-scale * log2(nearest + shift));
}

void cd_add_light_lists(cd_frame_state *frame) {
    const cd_scene_lights *lights = &frame->scene->lights;
    cd_constants *values = frame->values;
    values->global_light_count = lights->global_count;
    values->global_lights = cd_frame_import_table(frame, &lights->globals, &frame->global_lights);
    if (!(frame->features & CD_FEATURE_LIGHT_LISTS))
        return;
    values->light_count = (uint32_t)lights->slots.count;
    values->lights = cd_frame_import_table(frame, &lights->table, &frame->lights);
    if (frame->features & CD_FEATURE_ALL_LIGHTS)
        return;
    bool tiled = frame->desc->settings.pipeline == CD_SHADING_TILED;
    if (tiled)
        values->light_depth_bounds =
            (frame->features & CD_FEATURE_TRANSPARENCY) || frame->desc->settings.ground ? 2 : 1;
    values->light_capacity = frame->scene->capacities.light_entries;
    set_cells(frame);

    uint64_t tiles = (uint64_t)values->light_tiles_x * values->light_tiles_y,
             words = cd_divide_up(values->light_count, 32);
    cd_graph_buffer masks = cd_frame_create_buffer(frame, "light masks", tiles * words * sizeof(uint32_t));
    cd_graph_buffer spheres = cd_frame_create_buffer(frame, "light spheres", values->light_count * sizeof(cd_float4));
    frame->light_cells = cd_frame_create_buffer(frame, "light cells", tiles * CD_LIGHT_SLICES * 2 * sizeof(uint32_t));
    frame->light_entries = cd_frame_create_buffer(frame, "light lists", values->light_capacity * sizeof(uint32_t));
    frame->light_counts = cd_frame_create_buffer(frame, "light counts", sizeof(cd_light_counts));
    bool async = lights->listed_count >= LIGHTS_FOR_ASYNC || frame->desc->settings.graph.async_compute == CD_ON;

    cd_step *step = cd_step_add(frame, "light tiles", (cd_kernel){&cd_shader_light_tiles_comp});
    cd_step_read(step, frame->constants);
    cd_step_read(step, frame->lights);
    cd_step_write(step, &masks);
    cd_step_write(step, &spheres);
    cd_step_write(step, &frame->light_counts);
    cd_step_run(step, (uint32_t)cd_divide_up(tiles, frame->renderer->device->subgroup_size), (uint32_t)words, 1);
    if (async)
        cd_pass_set_async(cd_step_get_pass(step));

    step = cd_step_add(frame, "light lists", (cd_kernel){&cd_shader_light_lists_comp, .variant = tiled});
    cd_step_read(step, frame->constants);
    cd_step_read(step, spheres);
    cd_step_read(step, masks);
    cd_step_read(step, tiled ? frame->visibility : (cd_graph_buffer){0});
    cd_step_write(step, &frame->light_cells);
    cd_step_write(step, &frame->light_entries);
    cd_step_write(step, &frame->light_counts);
    cd_step_run(step, (uint32_t)tiles, 1, 1);
    if (async && !tiled)
        cd_pass_set_async(cd_step_get_pass(step));
}
