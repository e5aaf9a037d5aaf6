/* The built-in components that move things. */
#ifndef CANDELA_ANIMATION_H
#define CANDELA_ANIMATION_H

#include <candela/component.h>

/* The rest pose, in place of an animation's index. */
#define CD_NO_ANIMATION (-1)

/* Plays the animations of a model, between update and late update. A model that has any gets one on its top object.
 * `speed`, `loop` and `playing` may be written at any time, with no commit: pausing is `playing = false`. */
typedef struct cd_animator {
    cd_model model;
    cd_list targets;   /* of cd_object: one for each node of the model */
    int32_t animation; /* its index, or CD_NO_ANIMATION */
    double time;       /* in seconds */
    double speed;      /* 1 by default; a negative one plays backwards */
    bool loop;         /* on by default; otherwise the ends hold */
    bool playing;

    /* A cross-fade: the animation that is fading out, and its time. */
    int32_t previous_animation;
    double previous_time;
    double fade_duration, fade_time; /* the duration is 0 where there is none */
} cd_animator;

CD_API const cd_component_type cd_animator_type;

/* The index of the animation of this name, or else of this number; CD_NO_ANIMATION where there is none. */
CD_API int32_t cd_animator_find(const cd_world *world, cd_component animator, const char *name);
/* Plays from the start, and poses the objects at once. The pose before fades out over `fade_seconds`. */
CD_API bool cd_animator_play(cd_world *world, cd_component animator, int32_t animation, double fade_seconds,
                             cd_error *error);
/* Goes to a time, and poses the objects at once, even while paused. */
CD_API bool cd_animator_seek(cd_world *world, cd_component animator, double seconds, cd_error *error);

/* Turns its object steadily. A child that stands off the axis orbits. */
typedef struct cd_spinner {
    cd_vec3 axis; /* in the parent's space; +Y by default */
    double speed; /* in radians a second; 1 by default */
} cd_spinner;

CD_API const cd_component_type cd_spinner_type;

#endif
