/* Draws particles in compute shaders, and sorts none. Their light is added up with integer atomics, so a picture has
 * the same bits each time. Lit particles hide each other by moment-based transparency (Münstermann and others, 2018),
 * with two moments. */
#ifndef CD_RENDER_PARTICLES_PARTICLES_H
#define CD_RENDER_PARTICLES_PARTICLES_H

#include "render/lighting/lighting.h"

/* What the particles add to each pixel. It is zeroed where there are none. */
typedef struct cd_particle_layers {
    cd_graph_buffer surveys, sums;
    uint32_t planes;
} cd_particle_layers;

typedef enum cd_particle_layer {
    CD_PARTICLES_IN_FRONT,
    CD_PARTICLES_BEHIND, /* a pixel's nearest transparent surface; it exists only with CD_FEATURE_TRANSPARENCY */
} cd_particle_layer;

/* The most bytes that one view takes. */
uint64_t cd_particles_measure(const cd_scene_particles *particles, uint32_t width, uint32_t height);
/* `surfaces` is the visibility buffer with the transparent surfaces. `shift` moves the particles, in pixels. */
cd_particle_layers cd_add_particles(const cd_context *context, const cd_scene_particles *particles,
                                    const cd_lights *lights, cd_graph_buffer opaque, cd_graph_buffer surfaces,
                                    cd_float2 shift);
/* `gains` is as in post.h, or none before the picture is metered. It gives new images, since TAA keeps its own. */
void cd_add_particle_layer(const cd_context *context, const cd_particle_layers *layers, cd_particle_layer which,
                           cd_graph_buffer gains, cd_colors *colors);

#endif
