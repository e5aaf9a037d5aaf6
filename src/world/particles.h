/* The host's part of particles. It keeps only a log of what each emitter has emitted, and the GPU works out each
 * particle from its number and its age. */
#ifndef CD_WORLD_PARTICLES_H
#define CD_WORLD_PARTICLES_H

#include "world/extract/changes.h"
#include "world/world.h"

/* The limits that a table of fields cannot state. */
bool cd_particles_check(const cd_particles *particles, cd_error *error);
/* After an update's callbacks, so that the log has each emitter's way over that time. */
bool cd_particles_advance(cd_world *world, cd_error *error);
/* Adds the emitters that are on, and their particles that may be alive. False where memory runs out. */
bool cd_particles_collect(cd_world *world, cd_changes *changes);
/* Waits for the emitters' textures. */
bool cd_particles_wait(cd_world *world, cd_error *error);

#endif
