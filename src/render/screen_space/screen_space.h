/* Effects that work from the picture's own depths and colours, or with rays in their place. */
#ifndef CD_RENDER_SCREEN_SPACE_SCREEN_SPACE_H
#define CD_RENDER_SCREEN_SPACE_SCREEN_SPACE_H

#include "render/gi/gi.h"

/* Gives the buffer for cd_lights.ambient; none where the effect is off. */
cd_graph_buffer cd_add_ambient_occlusion(const cd_context *context, const cd_visibility *seen,
                                         const cd_gbuffer *gbuffer, const cd_rays *rays);

typedef struct cd_reflection_sources {
    const cd_visibility *opaque;
    const cd_gbuffer *gbuffer;
    const cd_lights *lights;
    const cd_rays *rays;
    const cd_gi *gi;
    cd_graph_buffer nearest_depths; /* from cd_add_nearest_depths */
} cd_reflection_sources;

/* Whether they need `nearest_depths`. */
bool cd_reflections_use_screen(const cd_context *context);
/* Those of the opaque surfaces. Gives the blurred picture that they read. */
cd_colors cd_add_reflections(const cd_context *context, const cd_reflection_sources *from, cd_colors *colors);
/* With global illumination, those of the nearest glass or blended surface, once that has been drawn. */
void cd_add_front_reflections(const cd_context *context, const cd_reflection_sources *from, cd_graph_buffer surfaces,
                              const cd_colors *blurred, cd_colors *colors);

/* A copy with mips that are more and more blurred, which glass, reflections and bloom read; none for none. */
cd_graph_image cd_add_blur(const cd_context *context, const char *label, cd_graph_image color);
/* The same for one sample, which may be sparse. */
cd_graph_image cd_add_kept_blur(const cd_context *context, cd_kept_image which, const char *label,
                                cd_graph_image color);
uint32_t cd_count_blur_levels(uint32_t width, uint32_t height);
void cd_step_run_blur_level(cd_step *step, const cd_context *context, uint32_t level);
/* Of the images that hold an effect's radiance. */
cd_format cd_choose_radiance_format(const cd_render_settings *settings);

#endif
