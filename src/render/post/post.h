/* From a sample's radiance to the picture that a display shows. `gains` holds a viewport's gain of automatic exposure
 * for this picture and for the one before; it is none where the gain is fixed. A `perceptual` mean is taken along a
 * curve like the display's; see mean.glsl. */
#ifndef CD_RENDER_POST_POST_H
#define CD_RENDER_POST_POST_H

#include "render/lighting/lighting.h"
#include "render/steps/canvas.h"

#define CD_SETTLED_FRAMES 48 /* a run of frames has converged after so many at rest, and changes no more */

/* What TAA keeps between frames. Each pair takes turns. */
typedef struct cd_taa_history {
    cd_canvas color[2], unlit[2], motion[2];
    uint32_t frames, unchanged; /* since the last cut, and since the last change */
    bool scene_changes;         /* in this frame */
} cd_taa_history;

/* Meters the colour, and leaves the gain in `gains` and in the counters. With `eases`, it moves only part of the way
 * from the gain before. */
void cd_add_exposure(const cd_context *context, const cd_visibility *surfaces, cd_graph_image color, bool eases,
                     cd_graph_buffer *gains, cd_graph_buffer *counters);
/* Adds a sample to the mean in `canvas`, and gives that. */
cd_graph_image cd_add_accumulation(const cd_context *context, cd_canvas *canvas, cd_graph_image sample,
                                   cd_graph_buffer gains, bool perceptual);
cd_taa_history cd_taa_history_empty(void);
void cd_taa_history_free(cd_taa_history *history, cd_gpu *gpu);
cd_colors cd_add_taa(const cd_context *context, cd_taa_history *history, cd_graph_buffer surfaces,
                     cd_graph_image motion, const cd_colors *latest, cd_graph_buffer gains, bool perceptual);
/* Gives `color` itself where bloom is off. */
cd_graph_image cd_add_bloom(const cd_context *context, cd_graph_image color);
void cd_add_tonemap(const cd_context *context, const cd_colors *colors, cd_graph_buffer gains,
                    cd_graph_buffer visibility, cd_graph_image *display);

#endif
