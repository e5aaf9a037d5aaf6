/* Punctual lights, as KHR_lights_punctual. A light shines along its object's -Z. */
#ifndef CANDELA_LIGHT_H
#define CANDELA_LIGHT_H

#include <candela/math.h>

typedef enum cd_light_kind {
    CD_LIGHT_POINT,
    CD_LIGHT_SPOT,
    CD_LIGHT_DIRECTIONAL,
} cd_light_kind;

typedef struct cd_light {
    cd_light_kind kind;
    cd_color color;
    float intensity;                /* candela; lux for a directional light */
    float range;                    /* where it has faded to zero, in metres; 0 for never */
    float inner_angle, outer_angle; /* of a spot, from its axis, in radians */
} cd_light;

#endif
