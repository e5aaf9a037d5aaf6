/* A scene's emitters of particles, and what they have emitted. No particle is stored: each picture works them out from
 * their numbers and their ages. */
#ifndef CD_RENDER_PARTICLES_EMITTERS_H
#define CD_RENDER_PARTICLES_EMITTERS_H

#include "render/assets/texture_set.h"

/* A zeroed one has none. */
typedef struct cd_scene_particles {
    cd_table emitters, emissions;
    cd_texture_set textures;
    uint32_t count, emission_count; /* the first includes some that have died */
    bool has_lit;
} cd_scene_particles;

bool cd_scene_particles_apply(cd_scene_particles *all, cd_gpu_assets *assets, const cd_changes *changes,
                              cd_error *error);
void cd_scene_particles_free(cd_scene_particles *all, cd_gpu_assets *assets);

#endif
