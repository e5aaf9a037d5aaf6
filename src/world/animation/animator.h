/* What the files of the animator share. */
#ifndef CD_WORLD_ANIMATION_ANIMATOR_H
#define CD_WORLD_ANIMATION_ANIMATOR_H

#include "world/world.h"

#include <candela/animation.h>

/* The objects that a pose shows or hides. Their callbacks may destroy anything, so they are switched after it. */
typedef struct cd_switches {
    CD_ARRAY(cd_object) objects;
    cd_lookup wishes; /* from each one's handle to whether it is to be active, plus 1 */
} cd_switches;

/* One channel of one of a model's animations. */
typedef struct cd_channel_place {
    int32_t animation;
    uint32_t channel;
} cd_channel_place;

typedef CD_ARRAY(cd_channel_place) cd_channel_places;

/* An animator while it poses its objects. */
typedef struct cd_poser {
    cd_world *world;
    cd_component_record *record;
    cd_animator *animator;
    const cd_model_content *model;
    cd_switches *switches;
} cd_poser;

/* The object that a node of the model animates, or NULL. */
static inline cd_node *cd_poser_get_target(const cd_poser *p, uint32_t node) {
    cd_list targets = p->animator->targets;
    return node < targets.count ? cd_node_get(p->world, ((const cd_object *)targets.items)[node]) : NULL;
}

/* An animation's part in one pose: the animator's own, one that fades out, or a clip. */
typedef struct cd_track {
    int32_t animation;
    double time, weight;
    double from, to; /* the stretch that it has just played, which runs on past the end of a loop */
    bool loops;
    uint64_t layer;      /* 0 for the animator's own */
    const cd_clip *clip; /* or NULL */
} cd_track;

/* How many tracks from the first on are of its layer. */
static inline size_t cd_tracks_count_layer(const cd_track *tracks, size_t count) {
    size_t same = 1;
    while (same < count && tracks[same].layer == tracks[0].layer)
        same++;
    return same;
}

/* animator.c */

/* That a clip or an event names an animation of the animator on its object. Any other role passes. */
bool cd_check_animation_name(const cd_world *world, const cd_node *node, cd_role role, const void *data,
                             cd_error *error);

/* pose.c */

/* The rest pose is an animation with no channels. */
const cd_model_animation *cd_poser_get_animation(const cd_poser *p, int32_t index);
/* Puts all that an animation drives at rest. */
void cd_poser_relax(const cd_poser *p, int32_t index);
/* Adds the channels by which a track has a part in the pose. False where memory runs out. */
bool cd_poser_list_driven(const cd_poser *p, const cd_track *track, cd_channel_places *places);
void cd_poser_relax_channels(const cd_poser *p, const cd_channel_places *places);
/* Blends the tracks of one layer over the pose: each property becomes their weighted mean, in which the pose so far has
 * whatever weight they leave of 1. */
void cd_poser_blend(const cd_poser *p, const cd_track *tracks, size_t count);
/* Writes the position and the rotation that an animation gives a node into `local`. False where it gives neither. */
bool cd_poser_sample_node(const cd_poser *p, int32_t index, uint32_t node, double time, cd_transform *local);
/* Whether a track's mask holds a node of the model. */
bool cd_track_covers(const cd_poser *p, const cd_track *track, uint32_t node);

/* root_motion.c */

/* Takes the root joint's way over the ground out of the pose that these tracks have made. */
void cd_poser_take_root_motion(const cd_poser *p, const cd_track *tracks, size_t count);

/* properties.c: what KHR_animation_pointer moves beside transforms and weights. */

#define CD_PROPERTY_WIDTH 4 /* the most numbers in one */

/* Moves a channel's property `share` of the way to `values`, or to its rest where that is NULL. `node` is the
 * channel's, and may be NULL. */
void cd_property_move(const cd_poser *p, cd_node *node, const cd_model_channel *channel, const double *values,
                      double share);
/* Activates and deactivates the objects, and frees the lists. */
void cd_switches_apply(cd_world *world, cd_switches *switches);

/* own_materials.c. An animator animates copies of its model's materials, so that other instances do not change. */

/* Gives the animator's copy of one of the model's materials, which is made at first use. Zero if memory runs out. */
cd_material cd_animator_own_material(cd_world *world, cd_component_record *animator, const cd_model_content *model,
                                     uint32_t index);
/* Puts the copies on the parts of its targets that show the originals. */
void cd_animator_show_materials(cd_world *world, const cd_component_record *animator);
/* Gives an animator that was copied from another, and its targets, new copies in place of the other's. */
bool cd_animator_separate_materials(cd_world *world, cd_component_record *animator, cd_error *error);

#endif
