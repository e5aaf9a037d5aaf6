/* The passes that make a chunk's views on the device, and draw their shadow maps. */
#include "render/batch/step_data.h"

#include "render/shadows/shadows.h"

#include "shaders.h"

#include <string.h>

#define MOST_PLACEMENTS (1u << 21)
#define MOST_CANDIDATES (1u << 23) /* were every cluster in view */
#define MOST_VIEWS 65535           /* the groups that a dispatch may have along one axis */

static uint32_t get_stride(const cd_batch_step_data *data) {
    return (uint32_t)cd_align_up(data->slot_count, data->scene->backend->device->subgroup_size);
}

uint32_t cd_step_data_get_light_bytes(const cd_batch_step_data *data) {
    return (uint32_t)(data->record.light_count * (sizeof(cd_light_record) + sizeof(cd_light_shadow)) +
                      sizeof(cd_light_shadow) + data->record.map_count * sizeof(cd_shadow_map));
}

uint32_t cd_step_data_count_cullable(const cd_batch_step_data *data) {
    uint64_t most =
        CD_MIN(MOST_PLACEMENTS / CD_MAX(get_stride(data), 1), MOST_CANDIDATES / CD_MAX(data->candidate_count, 1));
    return (uint32_t)CD_MAX(CD_MIN(most, MOST_VIEWS), 1);
}

static uint32_t get_capacity(const cd_batch_chunk *chunk, uint32_t views) {
    return (uint32_t)CD_MIN(chunk->now->candidate_count * views, chunk->candidate_room);
}

static uint32_t count_maps_at_once(const cd_batch_chunk *chunk) {
    uint32_t count = CD_MAX(chunk->count * chunk->now->record.map_count, 1);
    return (uint32_t)cd_divide_up(count, cd_divide_up(count, cd_step_data_count_cullable(chunk->now)));
}

/* The images that the chosen environments and materials read. */
static void import_choices(cd_context *context, const cd_batch_step_data *data) {
    cd_graph_image *skies = cd_graph_allocate(context->graph, (3 * data->skies.count + 1) * sizeof *skies);
    context->other_environments = skies;
    for (size_t i = 0; skies && i < data->skies.count && data->skies.items[i]; i++) {
        const cd_gpu_environment *sky = data->skies.items[i];
        const cd_image images[] = {sky->map, sky->specular, sky->irradiance};
        for (size_t k = 0; k < CD_COUNT_OF(images); k++)
            skies[context->other_environment_count++] = cd_graph_import_image(context->graph, images[k]);
    }
    cd_scene_buffers *own = &context->scene;
    cd_scene_buffers chosen = data->choices ? cd_scene_import(data->choices, context->graph) : (cd_scene_buffers){0};
    uint32_t count = own->target_count + chosen.target_count;
    cd_graph_image *targets = chosen.target_count ? cd_graph_allocate(context->graph, count * sizeof *targets) : NULL;
    if (!targets)
        return;
    for (uint32_t i = 0; i < count; i++)
        targets[i] = i < own->target_count ? own->targets[i] : chosen.targets[i - own->target_count];
    own->targets = targets;
    own->target_count = count;
}

static void share_constants(const cd_context *context, cd_batch_chunk *chunk) {
    const cd_batch_step_data *data = chunk->now;
    cd_constants *values = context->values;
    cd_address step = cd_buffer_get_address(context->backend->gpu, data->buffer);
    values->material_indices = step + data->record.material_indices;
    values->copy_slots = step + data->record.slots;
    values->part_count = data->part_count;
    values->instance_count = data->slot_count;
    values->instance_stride = get_stride(data);
    values->view_count = chunk->count;
    values->candidate_capacity = get_capacity(chunk, chunk->count);
    values->shadow_texels = cd_context_import_table(context, chunk->texels, &chunk->map_texels);
    values->soft_shadows = context->settings->shadows != CD_SHADOWS_PCF;
    if (data->choices && data->choices->geometries.point_and_line_count)
        values->point_reach = CD_MAX(context->settings->point_size, context->settings->line_width);
}

static cd_step *add_step(const cd_context *context, const cd_batch_chunk *chunk, const char *label, cd_kernel kernel) {
    kernel.variant = chunk->has_motion;
    cd_step *step = cd_step_add(context, label, kernel);
    cd_step_read_constants(step);
    cd_step_read(step, "now", context->scene.material_indices);
    cd_step_read(step, "before", cd_graph_import_buffer(context->graph, chunk->before->buffer));
    cd_step_word(step, "first_view", chunk->first);
    cd_step_word(step, "view_step", chunk->step);
    return step;
}

static void add_copies(cd_context *context, const cd_batch_chunk *chunk) {
    uint64_t count = (uint64_t)chunk->count * chunk->now->part_count;
    if (count == 0)
        return;
    context->scene.copy_parts =
        cd_context_create_buffer(context, "parts of copies", count * CD_PART_QUADS * sizeof(cd_float4));
    cd_step *step = add_step(context, chunk, "place copies", (cd_kernel){&cd_shader_place_copies_comp});
    cd_step_read(step, "instances", context->scene.instances);
    cd_step_read(step, "previous_instances", cd_table_import(context->graph, &chunk->observer->previous));
    cd_step_read(step, "previous_choices", cd_table_import(context->graph, &chunk->of_choices->previous));
    cd_step_write(step, "copy_parts", &context->scene.copy_parts);
    cd_step_word(step, "choices_seen",
                 chunk->before != chunk->now && chunk->of_choices->seen ? chunk->of_choices->seen : UINT32_MAX);
    cd_step_run_groups(step, cd_divide_up(count, CD_SET_UP_GROUP));
}

void cd_add_batch_views(cd_context *context, cd_batch_chunk *chunk, cd_float2 jitter) {
    const cd_batch_step_data *data = chunk->now;
    context->scene.material_indices = cd_graph_import_buffer(context->graph, data->buffer);
    import_choices(context, data);
    share_constants(context, chunk);
    add_copies(context, chunk);

    uint32_t light_bytes = cd_step_data_get_light_bytes(data), maps = count_maps_at_once(chunk);
    uint64_t size = chunk->count * sizeof(cd_constants);
    cd_graph_buffer views = cd_context_create_buffer(context, "constants of views", size);
    cd_graph_buffer faults = cd_table_import(context->graph, chunk->faults);
    chunk->lights = cd_context_create_buffer(context, "lights of views", (uint64_t)chunk->count * light_bytes);
    chunk->map_views = cd_context_create_buffer(context, "constants of shadow maps", size * data->record.map_count);
    cd_kernel kernel = {&cd_shader_set_up_views_comp,
                        .features = CD_FEATURE_SHADOWS | CD_FEATURE_BLENDED_CASTERS | CD_FEATURE_SUN | CD_FEATURE_GI};
    cd_step *step = add_step(context, chunk, "set up views", kernel);
    cd_step_read(step, "heap", context->scene.heap);
    cd_step_read(step, "copy_parts", context->scene.copy_parts);
    cd_step_write(step, "views", &views);
    cd_step_write(step, "lights", &chunk->lights);
    cd_step_write(step, "map_views", &chunk->map_views);
    cd_step_write(step, "faults", &faults);
    cd_step_floats(step, "jitter", (float[]){jitter.x, jitter.y}, 2);
    cd_step_word(step, "light_bytes", light_bytes);
    cd_step_word(step, "atlas_columns", chunk->atlas.columns);
    cd_step_words(step, "cell", chunk->atlas.cell, 2);
    cd_step_word(step, "map_group", maps);
    cd_step_word(step, "map_capacity", get_capacity(chunk, maps));
    cd_step_run_groups(step, cd_divide_up(chunk->count, CD_SET_UP_GROUP));

    context->constants = (cd_buffer_slice){views};
    context->view_count = chunk->count;
    context->image_width = chunk->atlas.width;
    context->image_height = chunk->atlas.height;
}

cd_lights cd_add_batch_lights(const cd_context *context, const cd_batch_chunk *chunk, cd_graph_buffer *counters) {
    const cd_batch_step_data *data = chunk->now;
    cd_lights lights = {.global = chunk->lights,
                        .work = cd_context_count_pixels(context) * data->record.light_count,
                        .shadows = {.texels = chunk->map_texels, .caster_count = data->caster_count}};
    uint32_t count = context->values->sample_index == 0 ? chunk->count * data->record.map_count : 0;
    for (uint32_t first = 0, most = count_maps_at_once(chunk); first < count; first += most) {
        cd_constants values = *context->values; /* for the sizes of buffers */
        cd_context maps = *context;
        maps.values = &values;
        maps.constants = (cd_buffer_slice){chunk->map_views, first * sizeof values};
        maps.view_count = values.view_count = CD_MIN(most, count - first);
        maps.width = maps.height = data->largest_map;
        values.candidate_capacity = get_capacity(chunk, most);
        cd_add_shadow_maps(&maps, &data->scene->user, &lights.shadows.texels, counters);
    }
    return lights;
}
