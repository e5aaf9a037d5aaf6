/* Punctual lights, as KHR_lights_punctual. A light shines along its object's -Z. */
#ifndef CANDELA_LIGHT_H
#define CANDELA_LIGHT_H

#include <candela/math.h>

typedef enum cd_light_kind {
    CD_LIGHT_POINT,
    CD_LIGHT_SPOT,
    CD_LIGHT_DIRECTIONAL,
} cd_light_kind;

/* How a point or spot light weakens with distance d, before its range fades it out. */
typedef enum cd_falloff {
    CD_FALLOFF_PHYSICAL, /* 1 / d^2 */
    CD_FALLOFF_CLASSIC,  /* 1 / (1 + 0.09 d + 0.032 d^2) */
} cd_falloff;

typedef struct cd_light {
    cd_light_kind kind;
    cd_color color;
    float intensity;                /* candela; lux for a directional light */
    float range;                    /* where it has faded to zero, in metres; 0 for never */
    float inner_angle, outer_angle; /* of a spot, from its axis, in radians */
    cd_falloff falloff;
    float size; /* its width, which softens shadows: metres, or radians for a directional light. 0 takes 1 cm, or half a
                   degree. */
    bool no_shadows;
} cd_light;

#endif
