/* Adaptive sampling of a still (after Mitchell, 1987). Every sample is rasterised, but a quad of 2 by 2 pixels is
 * shaded only until it has converged, and again where a sample finds a surface that those before have missed. A sample
 * that is not shaded counts as the mean of those before. */
#ifndef CD_RENDER_ADAPTIVE_ADAPTIVE_H
#define CD_RENDER_ADAPTIVE_ADAPTIVE_H

#include "render/lighting/lighting.h"
#include "render/steps/canvas.h"

/* What lasts from one sample to the next. */
typedef struct cd_adaptive_store {
    cd_table list, shapes, tones;
    cd_canvas images[CD_KEPT_COUNT];
} cd_adaptive_store;

cd_adaptive_store cd_adaptive_store_empty(void);
void cd_adaptive_store_free(cd_adaptive_store *store, cd_gpu *gpu);
/* Makes room, and names the store in the context and its constants. A failure fails the frame. */
void cd_adaptive_lay_out(cd_context *context, uint32_t view_count, cd_adaptive_store *store);
/* The next two do nothing in a context without a store. This lists the quads that the sample is to shade. */
void cd_add_quad_selection(cd_context *context, const cd_adaptive_store *store, const cd_visibility *opaque,
                           const cd_fragment_lists *lists);
/* Notes how much the sample's colours differ from those before. */
void cd_add_quad_measures(const cd_context *context, const cd_adaptive_store *store, const cd_colors *colors,
                          cd_graph_buffer gains);

#endif
