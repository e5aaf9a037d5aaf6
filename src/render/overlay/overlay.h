/* Draws 2D figures and debug lines over a finished picture. The host sorts them into tiles, and one dispatch blends
 * each tile's figures in order, so any number of fonts, textures and clips cost one pass. */
#ifndef CD_RENDER_OVERLAY_OVERLAY_H
#define CD_RENDER_OVERLAY_OVERLAY_H

#include "render/assets/texture_set.h"
#include "world/extract/drawings.h"

typedef struct cd_tile_entry {
    uint32_t tile, figure;
} cd_tile_entry;

/* The figures of one picture, on the device. A zeroed one is empty. The arrays only keep their memory for the next. */
typedef struct cd_figure_layer {
    cd_table table;
    cd_texture_set textures;
    uint32_t first_tile, tile_count;
    CD_ARRAY(uint32_t) words;
    CD_ARRAY(uint32_t) tile_ends;
    CD_ARRAY(cd_tile_entry) entries;
    cd_lookup bitmaps; /* from a glyph's bitmap to its first word + 1 */
} cd_figure_layer;

/* figures.c */

/* Replaces its figures, for a picture of that size. `figures` may be NULL for none. */
bool cd_figure_layer_fill(cd_figure_layer *layer, cd_gpu_assets *assets, const cd_figures *figures, uint32_t width,
                          uint32_t height, cd_error *error);
void cd_figure_layer_free(cd_figure_layer *layer, cd_gpu_assets *assets);
/* `visibility` hides the lines that have depths, and has rows of `context->width`. It may be none. */
void cd_add_figures(const cd_context *context, const char *label, const cd_figure_layer *layer,
                    cd_graph_buffer visibility, cd_graph_image *display);

/* debug_lines.c */

/* Fills a layer with the segments, which may be NULL, as a view shows them. `scale` multiplies their widths. */
bool cd_figure_layer_project(cd_figure_layer *layer, cd_gpu_assets *assets, const cd_debug_segments *segments,
                             const cd_view *view, uint32_t width, uint32_t height, double scale, cd_error *error);

#endif
