/* The passes that take a face's pixels to the picture through a lens. See faces.h. */
#ifndef CD_RENDER_LENS_LENS_H
#define CD_RENDER_LENS_LENS_H

#include "render/lens/faces.h"
#include "render/lighting/lighting.h"

/* The pictures that a context's views are faces of. Each view's constants say which face it is. */
typedef struct cd_lens_views {
    uint32_t face_count; /* the views that make one picture, or 0 where there is no lens */
    uint32_t size[2];    /* of that picture */
} cd_lens_views;

/* The context for a pass with a thread for each pixel of the picture. `lens` may be NULL, or have no faces. */
cd_context cd_lens_cover_picture(const cd_context *context, const cd_lens_views *lens);
/* Gives LENS_ARGUMENTS. */
void cd_step_read_lens(cd_step *step, const cd_lens_views *lens);
/* Each writes the pixels that this face gives: the first to a buffer, or else to an image. */
void cd_add_lens_color(const cd_context *context, const cd_lens_views *lens, const cd_visibility *surfaces,
                       cd_graph_image display, cd_buffer_slice *buffer, cd_graph_image *image);
void cd_add_lens_radiance(const cd_context *context, const cd_lens_views *lens, const cd_visibility *surfaces,
                          const cd_colors *radiance, cd_buffer_slice *buffer);

#endif
