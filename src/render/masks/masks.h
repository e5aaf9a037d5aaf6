/* The visible and the amodal masks of all labelled objects, in one pass. Their triangles are rasterised as if they were
 * transparent, with nothing to hide them, which lists at each pixel every object that covers it. Only strips of bits
 * are read back, so neither the time nor the memory grows with the number of objects. */
#ifndef CD_RENDER_MASKS_MASKS_H
#define CD_RENDER_MASKS_MASKS_H

#include "render/lens/lens.h"
#include "render/renderer.h"
#include "render/user_shaders/draws.h"

/* Where the host reads one viewport's strips. A zeroed one is empty. */
typedef struct cd_mask_store {
    cd_table table; /* their count, and then themselves */
    uint32_t room;
} cd_mask_store;

/* `surfaces` must have been drawn with no occlusion culling. */
void cd_add_masks(const cd_context *context, const cd_visibility *surfaces, const cd_user_draws *user_draws,
                  const cd_lens_views *lens, cd_mask_store *store, cd_graph_buffer *counters);
/* Once the device is done: appends the strips, or else sets `overflowed`, and makes room for the next attempt. */
bool cd_mask_store_read(cd_mask_store *store, cd_gpu *gpu, cd_mask_strips *strips, bool *overflowed, cd_error *error);

#endif
