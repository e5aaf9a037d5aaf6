/* The passes that draw users' shaders. The same stages serve them all, through the hardware rasteriser. Each does
 * nothing where no such shader takes part in it. */
#ifndef CD_RENDER_USER_SHADERS_DRAWS_H
#define CD_RENDER_USER_SHADERS_DRAWS_H

#include "render/lighting/lights.h"
#include "render/user_shaders/user_shaders.h"
#include "render/visibility/visibility.h"

#include <candela/frame.h>

/* The culled clusters of each group, and the indirect draws that take them. */
typedef struct cd_user_draws {
    cd_user_scene *scene; /* NULL where nothing was culled */
    cd_graph_buffer clusters, draws;
} cd_user_draws;

cd_user_draws cd_add_user_culling(const cd_context *context, cd_user_scene *scene, cd_graph_buffer pyramid,
                                  cd_candidates *candidates, cd_graph_buffer *counters);
/* Adds the opaque ones to the visibility buffer, and makes its `user_pixels`. */
void cd_add_user_visibility(const cd_context *context, const cd_user_draws *draws, cd_graph_buffer previous_instances,
                            cd_visibility *visibility);
/* Likewise for the blended ones, and the buffer of nearest surfaces. */
void cd_add_user_surfaces(const cd_context *context, const cd_user_draws *draws, cd_graph_buffer previous_instances,
                          cd_graph_buffer opaque, cd_visibility *surfaces);
void cd_add_user_shadows(const cd_context *context, const cd_user_draws *draws, const cd_candidates *candidates,
                         cd_graph_buffer *texels);
void cd_add_user_color(const cd_context *context, const cd_user_draws *draws, const cd_visibility *visibility,
                       const cd_lights *lights, cd_graph_image *color);
/* Shades the transparent ones, and adds them to the lists. False where there are none. */
bool cd_add_user_fragments(const cd_context *context, const cd_user_draws *draws, const cd_visibility *visibility,
                           const cd_lights *lights, cd_fragment_lists *lists, cd_graph_buffer *counters);
/* Adds to the lists every fragment that the outputs would report if nothing hid it. */
void cd_add_user_layers(const cd_context *context, const cd_user_draws *draws, const cd_candidates *candidates,
                        cd_fragment_lists *lists, cd_graph_buffer *counters);
/* Draws the shaders that name a user's pass into its attachments. `lights` is NULL before the frame has any. */
void cd_add_user_pass_draws(const cd_context *context, const cd_user_draws *draws, const cd_visibility *opaque,
                            const cd_lights *lights, const char *label, cd_frame_targets *targets);

#endif
