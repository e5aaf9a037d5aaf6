/* Loading a file as part of a scene of your own: in its place, at a known size, and without its lights and cameras. */
#ifndef CANDELA_LOADING_H
#define CANDELA_LOADING_H

#include <candela/world.h>

/* Each scales a model evenly, and moves the middle of its bounding box to the origin. Only what is visible counts. Its
 * lights and cameras are scaled along with it, so that they show the same picture. */
typedef enum cd_normalization {
    CD_NORMALIZE_OFF,
    CD_NORMALIZE_CUBE,   /* the longest side of its bounding box becomes 1, so it lies from -0.5 to 0.5 */
    CD_NORMALIZE_SPHERE, /* its farthest vertex comes to lie at a distance of 1 */
} cd_normalization;

/* A zeroed one changes nothing. */
typedef struct cd_adaptation {
    cd_normalization normalize;
    bool no_lights;  /* removes the light components. A sky light stays, and so do emissive materials. */
    bool no_cameras; /* removes the camera components, but for those that draw a render target */
} cd_adaptation;

/* As cd_world_load, but what the file holds is adapted, and becomes the last children of `parent`. `first` gets the
 * first object that was added, or CD_NO_OBJECT. That is a model's top object, whose own transform stays the identity:
 * a new object below it holds the normalisation. `adaptation` and `first` may be NULL. */
CD_API bool cd_world_load_into(cd_world *world, const char *path, cd_object parent, const cd_adaptation *adaptation,
                               cd_object *first, cd_error *error);
/* Adapts all that the world holds, as one model. Normalising changes the transforms of its top objects. */
CD_API bool cd_world_adapt(cd_world *world, const cd_adaptation *adaptation, cd_error *error);

#endif
