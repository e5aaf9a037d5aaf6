/* Order-independent transparency, from a linked list of fragments for each pixel (Yang and others, 2010). The order is
 * right even where surfaces cross, and no draw depends on it. */
#ifndef CD_RENDER_TRANSPARENCY_TRANSPARENCY_H
#define CD_RENDER_TRANSPARENCY_TRANSPARENCY_H

#include "render/lighting/lighting.h"

void cd_add_fragment_sorting(const cd_context *context, cd_fragment_lists *lists);
/* A visibility buffer with the transparent surfaces that depth, id and the other labels report. Unless it is
 * wanted `everywhere`, it has only the pixels that the sample shades. */
cd_visibility cd_add_nearest_surfaces(const cd_context *context, const cd_visibility *opaque,
                                      const cd_fragment_lists *lists, bool everywhere);
/* Shades the sorted lists, and blends them over the colours. Glass refracts by `nearest_depths`. */
void cd_add_transparency(const cd_context *context, const cd_visibility *opaque, const cd_fragment_lists *lists,
                         cd_graph_buffer nearest_depths, const cd_lights *lights, cd_colors *colors);

#endif
