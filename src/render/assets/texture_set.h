/* The textures that passes with no materials sample, such as the overlay's. Each is held for as long as every frame
 * asks for it, so it is uploaded once. */
#ifndef CD_RENDER_ASSETS_TEXTURE_SET_H
#define CD_RENDER_ASSETS_TEXTURE_SET_H

#include "render/assets/assets.h"
#include "render/steps/step.h"

typedef struct cd_held_texture {
    cd_gpu_texture *texture;
    bool used;
} cd_held_texture;

typedef CD_ARRAY(cd_held_texture) cd_texture_set;

/* Describes it as sRGB, with trilinear filtering. */
bool cd_texture_set_use(cd_texture_set *set, cd_gpu_assets *assets, const cd_pixels *pixels, cd_wrap wrap,
                        cd_texture_record *record, cd_error *error);
/* Releases those that have not been used since the last call. */
void cd_texture_set_trim(cd_texture_set *set, cd_gpu_assets *assets);
void cd_texture_set_free(cd_texture_set *set, cd_gpu_assets *assets);
/* Declares the render targets among them. */
void cd_step_reach_textures(cd_step *step, cd_graph *graph, const cd_texture_set *set);

#endif
