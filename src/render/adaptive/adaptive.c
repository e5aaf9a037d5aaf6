#include "render/adaptive/adaptive.h"

#include "render/adaptive/records.h"

#include "shaders.h"

#include <math.h>

#define FEWEST_ON_SURFACES 8 /* a quad that shows a surface takes at least one such part of the samples */
#define FEWEST_IN_THE_SKY 16
/* The deviation among a pixel's samples, as a share of white, that asks for all of them. */
#define FULL_DEVIATION (28 / 255.0F)
#define FIRST_FOOTPRINT 0.4F /* of the first two samples, so that no line in a texture lies between them */

cd_adaptive_store cd_adaptive_store_empty(void) {
    return (cd_adaptive_store){{"shaded quads"}, {"shapes of quads"}, {"tones of quads"}};
}

void cd_adaptive_store_free(cd_adaptive_store *store, cd_gpu *gpu) {
    cd_table_free(gpu, &store->list);
    cd_table_free(gpu, &store->shapes);
    cd_table_free(gpu, &store->tones);
    for (int i = 0; i < CD_KEPT_COUNT; i++)
        cd_canvas_free(&store->images[i], gpu);
}

void cd_adaptive_lay_out(cd_context *context, uint32_t view_count, cd_adaptive_store *store) {
    cd_constants *values = context->values;
    cd_gpu *gpu = context->backend->gpu;
    uint64_t quads =
        view_count * cd_align_up(values->width, CD_PIXEL_GROUP) / 2 * (cd_align_up(values->height, CD_PIXEL_GROUP) / 2);
    cd_error error;
    if (!cd_table_reserve(gpu, &store->list, (CD_LIST_COUNTS + view_count + quads) * sizeof(uint32_t), &error) ||
        !cd_table_reserve(gpu, &store->shapes, quads * sizeof(cd_float4), &error) ||
        !cd_table_reserve(gpu, &store->tones, quads * CD_TONE_QUADS * sizeof(cd_float4), &error))
        cd_graph_fail(context->graph, &error);
    values->quad_list = cd_context_get_address(context, &store->list);
    values->quad_shapes = cd_context_get_address(context, &store->shapes);
    values->quad_capacity = (uint32_t)(quads / view_count);
    if (values->sample_index < 2)
        values->footprint = FIRST_FOOTPRINT;
    values->is_sparse = values->sample_index > 0;
    context->kept_images = store->images;
    context->first_shapes = values->is_sparse ? NULL : &store->shapes;
}

/* The deviation up to which a quad may stop now, or 0. Only whole pairs of opposite samples leave no bias. A few
 * samples may agree by chance, so those must agree more closely. */
static float find_tolerance(const cd_constants *values, uint32_t fewest) {
    uint32_t done = values->sample_index;
    bool may_stop =
        (done & (done - 1)) == 0 && done * fewest >= values->sample_count && 2 * done <= values->sample_count;
    return may_stop ? FULL_DEVIATION * powf((float)done / (float)values->sample_count, 1.5F) : 0;
}

static cd_graph_buffer add_empty_list(const cd_context *context, const cd_adaptive_store *store) {
    size_t size = (CD_LIST_COUNTS + context->view_count) * sizeof(uint32_t);
    uint32_t *head = cd_graph_allocate(context->graph, size);
    cd_graph_buffer list = cd_table_import(context->graph, &store->list);
    if (!head)
        return list;
    head[CD_LIST_PIXELS] = (uint32_t)cd_divide_up(context->width, CD_PIXEL_GROUP);
    head[CD_LIST_QUADS] = (uint32_t)cd_divide_up(context->width, 2 * CD_PIXEL_GROUP);
    head[CD_LIST_PIXELS + 2] = head[CD_LIST_QUADS + 2] = cd_context_count_layers(context);
    cd_transfers_upload(cd_transfers_add(context, "clear the shaded quads"), &list, head, size);
    return list;
}

void cd_add_quad_selection(cd_context *context, const cd_adaptive_store *store, const cd_visibility *opaque,
                           const cd_fragment_lists *lists) {
    if (!context->kept_images)
        return;
    const cd_constants *values = context->values;
    cd_graph_buffer list = add_empty_list(context, store), shapes = cd_table_import(context->graph, &store->shapes);
    cd_step *step = cd_step_add(context, "select quads",
                                (cd_kernel){&cd_shader_select_quads_comp, .features = CD_FEATURE_TRANSPARENCY});
    cd_step_read_visibility(step, opaque);
    cd_step_read(step, "heads", lists->heads);
    cd_step_read(step, "fragments", lists->fragments);
    cd_step_read(step, "tones", cd_table_import(context->graph, &store->tones));
    cd_step_write(step, "shapes", &shapes);
    cd_step_write(step, "list", &list);
    cd_step_float(step, "surface_tolerance", values->sample_index > 1 ? find_tolerance(values, FEWEST_ON_SURFACES) : 0);
    /* The samples share out the maps of the ground's shadow, so none of them may be missing. */
    cd_step_float(step, "sky_tolerance", context->settings->ground ? 0 : find_tolerance(values, FEWEST_IN_THE_SKY));
    cd_step_float(step, "waking_deviation", 2 * values->sample_index <= values->sample_count ? FULL_DEVIATION / 2 : 0);
    cd_step_word(step, "layers", context->features & CD_FEATURE_MANY_VIEWS ? 1 : cd_context_count_layers(context));
    uint32_t blocks = context->features & CD_FEATURE_CPU ? CD_TILE_BLOCKS : 1;
    uint32_t block_rows = context->backend->device->subgroup_size / CD_BLOCK_COLUMNS;
    cd_step_run(step, (uint32_t)cd_divide_up(context->width, UINT64_C(2) * CD_BLOCK_COLUMNS * blocks),
                (uint32_t)cd_divide_up(context->height, UINT64_C(2) * block_rows * blocks), context->view_count);
    if (values->is_sparse) {
        context->quad_list = list;
        context->quad_shapes = shapes;
    }
}

void cd_add_quad_measures(const cd_context *context, const cd_adaptive_store *store, const cd_colors *colors,
                          cd_graph_buffer gains) {
    if (!context->kept_images || 2 * (context->values->sample_index + 1) > context->values->sample_count)
        return;
    cd_context quads = cd_context_cover_quads(context);
    cd_graph_buffer tones = cd_table_import(context->graph, &store->tones);
    cd_step *step =
        cd_step_add(&quads, "measure quads", (cd_kernel){&cd_shader_measure_quads_comp, .features = CD_FEATURE_UNLIT});
    cd_step_read_constants(step);
    cd_step_read(step, "gains", gains);
    cd_step_write(step, "tones", &tones);
    cd_step_sample(step, "color_image", colors->lit);
    cd_step_sample(step, "unlit_image", colors->unlit);
    cd_step_run_pixels(step);
    cd_step_skip_converged(step, CD_LIST_QUADS);
}
