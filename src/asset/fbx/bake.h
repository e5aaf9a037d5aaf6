/* Turns a function of some curves into the linear keys of a channel. */
#ifndef CD_ASSET_FBX_BAKE_H
#define CD_ASSET_FBX_BAKE_H

#include "asset/fbx/curve.h"

typedef struct cd_fbx_driver {
    const cd_fbx_curve *curve;
    double *value; /* in the property that it drives */
    size_t hint;
} cd_fbx_driver;

/* Writes a channel's value, from the properties as they are now. */
typedef void cd_fbx_sampler(cd_fbx *fbx, const void *subject, const cd_model_channel *channel, float *value);

typedef struct cd_fbx_baker {
    cd_fbx *fbx;
    double start, stop;              /* of the take, in ticks */
    CD_ARRAY(cd_fbx_driver) drivers; /* of the next channel */
    CD_ARRAY(double) moments;        /* the times of their keys */
    CD_ARRAY(float) samples;         /* the value at each of those, and then room to work in */
    CD_ARRAY(float) times, values;
} cd_fbx_baker;

/* Adds the curves of a property, which may be NULL, to the drivers. */
void cd_fbx_baker_add(cd_fbx_baker *baker, const cd_fbx_property *property);
/* Gives keys to a channel whose path and width are set. One that never changes gets a single key. */
bool cd_fbx_bake(cd_fbx_baker *baker, cd_fbx_sampler *sampler, const void *subject, cd_model_channel *channel);
void cd_fbx_baker_free(cd_fbx_baker *baker);

#endif
