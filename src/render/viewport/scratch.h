/* Images that a picture needs between its submissions, or until it is shown, but that hold no history. Viewports of one
 * size share them, so a further world or camera costs little memory. */
#ifndef CD_RENDER_VIEWPORT_SCRATCH_H
#define CD_RENDER_VIEWPORT_SCRATCH_H

#include "render/adaptive/adaptive.h"
#include "render/gi/gi.h"
#include "render/steps/canvas.h"

/* A depth pyramid, as the last sample left it. */
typedef struct cd_depth_history {
    cd_table pyramid;
    uint64_t owner; /* the viewport's id; 0 where it holds nothing */
    uint32_t width, height;
    cd_view view;
} cd_depth_history;

typedef struct cd_scratch {
    struct cd_scratch *next;
    uint32_t width, height, padding;
    uint64_t last_used;
    cd_canvas mean_color, mean_radiance, mean_unlit; /* of a still's samples */
    cd_canvas display, composed;
    cd_gi_store gi;
    cd_adaptive_store adaptive;
    cd_depth_history depths; /* of stills, for which it only saves time */
} cd_scratch;

typedef struct cd_scratch_pool {
    cd_scratch *first; /* the one that was used last */
    uint64_t frame;
} cd_scratch_pool;

/* It lasts at least until the next frame begins. */
cd_scratch *cd_scratch_pool_take(cd_scratch_pool *pool, uint32_t width, uint32_t height, uint32_t padding,
                                 cd_error *error);
/* Ends a frame, and frees what has not been used for a while. */
void cd_scratch_pool_trim(cd_scratch_pool *pool, cd_gpu *gpu);
void cd_scratch_pool_free(cd_scratch_pool *pool, cd_gpu *gpu);

#endif
