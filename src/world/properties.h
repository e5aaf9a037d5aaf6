/* What KHR_animation_pointer moves beside transforms and weights. */
#ifndef CD_WORLD_PROPERTIES_H
#define CD_WORLD_PROPERTIES_H

#include "world/world.h"

#define CD_PROPERTY_WIDTH 4 /* the most numbers in one */

/* Moves a channel's property `share` of the way to `values`, or to its rest where that is NULL. `node` is the
 * channel's, and may be NULL. */
void cd_property_move(cd_world *world, const cd_model_content *model, cd_node *node, const cd_model_channel *channel,
                      const double *values, double share);

#endif
