#include "render/masks/masks.h"

#include "base/error.h"

#include "shaders.h"

#include <string.h>

#define FIRST_ROOM (1u << 14)
#define MOST_STRIPS (1u << 27)
#define PHASE CD_PHASE_LATE /* whose queues are free, with no occlusion culling */

static cd_graph_buffer add_labelled_clusters(const cd_context *context, const cd_candidates *candidates,
                                             cd_graph_buffer labels, cd_graph_buffer *counters) {
    cd_graph_buffer queues = *counters;
    cd_graph_buffer drawn =
        cd_context_create_buffer(context, "labelled clusters", context->values->candidate_capacity * sizeof(uint32_t));
    cd_step *step = cd_step_add(context, "list labelled clusters", (cd_kernel){&cd_shader_list_labelled_comp});
    cd_step_read_candidates(step, candidates);
    cd_step_read(step, "labels", labels);
    cd_step_write(step, "drawn", &drawn);
    cd_step_write(step, "counters", counters);
    cd_step_word(step, "queue", CD_WORK_CLUSTERS + PHASE);
    cd_step_run_queue(step, queues, CD_WORK_CANDIDATES);
    return drawn;
}

static cd_fragment_lists add_layers(const cd_context *context, const cd_candidates *candidates,
                                    const cd_user_draws *user_draws, cd_graph_buffer labels, cd_transfers *clears,
                                    cd_graph_buffer *counters) {
    cd_context see_through = *context;
    see_through.features |= CD_FEATURE_TRANSPARENCY;
    uint64_t pixels = cd_context_count_pixels(context), room = context->values->fragment_capacity + UINT64_C(1);
    cd_graph_buffer nothing = cd_context_create_pixels(context, "no occluders", sizeof(uint64_t));
    cd_fragment_lists lists = {cd_context_create_pixels(context, "amodal lists", sizeof(uint32_t)),
                               cd_context_create_buffer(context, "amodal fragments", room * sizeof(cd_fragment))};
    cd_transfers_clear(clears, &nothing, pixels * sizeof(uint64_t));
    cd_transfers_clear(clears, &lists.heads, pixels * sizeof(uint32_t));
    cd_graph_buffer drawn = add_labelled_clusters(context, candidates, labels, counters);
    cd_add_rasteriser(&see_through, &(cd_raster_job){PHASE, candidates, drawn, &nothing, &lists, counters});
    cd_add_user_layers(context, user_draws, candidates, &lists, counters);
    return lists;
}

void cd_add_masks(const cd_context *context, const cd_visibility *surfaces, const cd_user_draws *user_draws,
                  const cd_lens_views *lens, cd_mask_store *store, cd_graph_buffer *counters) {
    cd_error error;
    store->table.label = "read-back of masks";
    store->table.memory = CD_MEMORY_HOST_READ;
    store->room = CD_MAX(store->room, FIRST_ROOM);
    uint64_t size = sizeof(uint32_t) + store->room * sizeof(cd_mask_strip);
    if (!cd_table_reserve(context->backend->gpu, &store->table, size, &error)) {
        cd_graph_fail(context->graph, &error);
        return;
    }
    cd_graph_buffer labels = cd_table_import(context->graph, context->scene.labels);
    cd_graph_buffer strips = cd_context_create_buffer(context, "strips of masks", size);
    cd_transfers *clears = cd_transfers_add(context, "clear the masks");
    cd_transfers_clear(clears, &strips, sizeof(uint32_t));
    cd_fragment_lists lists = add_layers(context, &surfaces->candidates, user_draws, labels, clears, counters);

    cd_context picture = cd_lens_cover_picture(context, lens);
    uint32_t features = context->features & CD_FEATURE_TRANSPARENCY ? CD_FEATURE_TRANSPARENCY | CD_FEATURE_TEXTURES : 0;
    cd_step *step =
        cd_step_add(context, "pack the masks",
                    (cd_kernel){&cd_shader_pack_masks_comp, .features = features, .variant = lens->face_count > 0});
    cd_step_read_visibility(step, surfaces);
    cd_step_read(step, "heads", lists.heads);
    cd_step_read(step, "fragments", lists.fragments);
    cd_step_read(step, "labels", labels);
    cd_step_write(step, "strips", &strips);
    cd_step_read_lens(step, lens);
    cd_step_word(step, "room", store->room);
    cd_step_run_groups(step,
                       cd_divide_up(picture.width * cd_divide_up(picture.height, CD_STRIP_PIXELS), CD_STRIP_GROUP));

    cd_graph_buffer to = cd_table_import(context->graph, &store->table);
    cd_transfers_copy(cd_transfers_add(context, "read the masks back"), strips, &to, 0, size);
}

bool cd_mask_store_read(cd_mask_store *store, cd_gpu *gpu, cd_mask_strips *strips, bool *overflowed, cd_error *error) {
    const uint32_t *words = cd_buffer_map(gpu, store->table.buffer, error);
    if (!words)
        return false;
    uint32_t count = words[0];
    if (count > MOST_STRIPS)
        return cd_fail(error, CD_ERROR_LIMIT, "the masks have %u strips of pixels, and the limit is %u", count,
                       MOST_STRIPS);
    if (count > store->room) {
        store->room = CD_MIN(count + count / 2, MOST_STRIPS);
        *overflowed = true;
    } else if (count > 0) {
        if (!cd_array_reserve(strips, strips->count + count))
            return cd_fail_memory(error);
        memcpy(strips->items + strips->count, words + 1, count * sizeof *strips->items);
        strips->count += count;
    }
    return true;
}
