/* What leaves a frame: its outputs, its debug views, and its place in a composed picture. */
#ifndef CD_RENDER_OUTPUT_OUTPUT_H
#define CD_RENDER_OUTPUT_OUTPUT_H

#include "render/lens/lens.h"

/* What the outputs are made from. Each may be none where no output that is asked for needs it. */
typedef struct cd_output_sources {
    const cd_visibility *surfaces;
    cd_graph_buffer previous_instances;
    cd_colors radiance;
    cd_graph_image display;
    cd_lens_views lens;
} cd_output_sources;

/* outputs.c */

/* CD_OUTPUT_DEPTH, CD_OUTPUT_ID or CD_OUTPUT_MOTION, as an image. */
cd_graph_image cd_add_attachment(const cd_context *context, cd_output output, const cd_visibility *surfaces,
                                 cd_graph_buffer previous_instances);
/* Makes room in the host's buffers for these CD_OUTPUT_BITs. */
bool cd_outputs_reserve(cd_gpu *gpu, cd_table read_back[CD_OUTPUT_COUNT], uint32_t outputs, uint64_t pixels,
                        cd_error *error);
/* With a lens, the colour must already be through it, and the others get the pixels that this face gives. */
void cd_add_outputs(const cd_context *context, uint32_t outputs, const cd_output_sources *sources,
                    const cd_table read_back[CD_OUTPUT_COUNT]);
/* Writes each output that has a place, view after view. The colour is left out where there is no display. */
void cd_add_batch_outputs(const cd_context *context, const cd_output_sources *sources,
                          const cd_buffer_slice places[CD_OUTPUT_COUNT]);

/* debug_view.c: it takes the place of the colour, and the graph drops the passes that only led there. */

cd_graph_image cd_add_debug_view(const cd_context *context, const cd_visibility *surfaces, cd_graph_image gbuffer,
                                 cd_graph_image motion, const cd_lights *lights, cd_box bounds);

/* show_attachment.c */

/* Shows the frame's image with that label, if there is one, in place of the picture. */
void cd_add_attachment_view(const cd_context *context, const char *label, cd_graph_image *display);

/* compose.c */

/* Blends the context's picture over a larger one, with its top left corner at `corner`, resampled to `size`. */
void cd_add_composition(const cd_context *context, cd_graph_image picture, const uint32_t corner[2],
                        const uint32_t size[2], cd_graph_image *whole);

#endif
