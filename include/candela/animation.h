/* The built-in components that animate objects. */
#ifndef CANDELA_ANIMATION_H
#define CANDELA_ANIMATION_H

#include <candela/component.h>

/* As an animation's index, this stands for the rest pose. */
#define CD_NO_ANIMATION (-1)

/* What becomes of the way that an animation carries its root joint over the ground. */
typedef enum cd_root_motion {
    CD_ROOT_MOTION_OFF,    /* the joint moves, and the object stays */
    CD_ROOT_MOTION_MOVE,   /* the joint stays, and the object moves; by cd_character_move, if it has a character */
    CD_ROOT_MOTION_REPORT, /* both stay, and you apply `root_moved` and `root_turned` */
} cd_root_motion;

/* Plays the animations of a model, between update and late update. A model that has any gets an animator on its top
 * object. `speed`, `loop` and `playing` may be written at any time without a commit, so `playing = false` pauses it. */
typedef struct cd_animator {
    cd_model model;
    cd_list targets;   /* of cd_object: one for each node of the model */
    int32_t animation; /* its index, or CD_NO_ANIMATION */
    double time;       /* in seconds */
    double speed;      /* 1 by default; a negative one plays backwards */
    bool loop;         /* on by default; otherwise it holds the first or last pose */
    bool playing;

    /* A cross-fade: the animation that is fading out, and its time. */
    int32_t previous_animation;
    double previous_time;
    double fade_duration, fade_time; /* the duration is 0 where there is none */
    /* Of double: for each older animation that fades out with it, the index, the time and its share of the old pose. */
    cd_list older_animations;

    cd_list materials; /* of cd_material: for each of the model's, this instance's own copy once it is animated */

    bool finished; /* the animation does not loop, and has reached its end */
    cd_root_motion root_motion;
    cd_object root;     /* the root joint; zero takes the first object whose position an animation moves */
    bool root_turns;    /* its turning about +Y is root motion too */
    cd_vec3 root_moved; /* the root motion of the last update, in world space */
    double root_turned; /* in radians, about the object's +Y */
} cd_animator;

CD_API const cd_component_type cd_animator_type;
CD_API cd_animator cd_animator_defaults(void);

/* Returns the index of the animation with this name or number, or CD_NO_ANIMATION if there is none. Until the next
 * update, cd_animator_play refuses that result, so that a mistyped name does not play the rest pose. */
CD_API int32_t cd_animator_find(const cd_world *world, cd_component animator, const char *name);
/* cd_animator_play, by an animation's name or number. The error for an unknown one lists the known ones. */
CD_API bool cd_animator_play_named(cd_world *world, cd_component animator, const char *name, double fade_seconds,
                                   cd_error *error);
/* Plays an animation from its start, and poses the objects at once. The previous one fades out over `fade_seconds`. */
CD_API bool cd_animator_play(cd_world *world, cd_component animator, int32_t animation, double fade_seconds,
                             cd_error *error);
/* Jumps to a time and poses the objects at once, even while the animator is paused. */
CD_API bool cd_animator_seek(cd_world *world, cd_component animator, double seconds, cd_error *error);

/* One more animation for the animator on the same object, which may have any number of these. The clips of a layer are
 * averaged by their weights, and cover the layers below, and the animator's own animation, by the sum of those weights,
 * up to 1. A clip leaves alone what it does not animate. Its numbers may be written at any time without a commit. */
typedef struct cd_clip {
    char animation[64]; /* its name or number */
    double weight;      /* 1 in the defaults */
    double speed;       /* multiplies the animator's; 1 by default */
    double time;        /* in seconds */
    bool once;          /* it holds its last pose, where it would loop */
    uint32_t layer;
    cd_list mask;  /* of cd_object: it moves only these joints and those below them; an empty mask takes all */
    bool finished; /* it plays once, and has reached its end */
} cd_clip;

CD_API const cd_component_type cd_clip_type;
CD_API cd_clip cd_clip_defaults(void);

/* Marks a moment of an animation, such as a footstep, for the animator on the same object. Whenever that animation
 * plays past it with a weight above 0, the components at and above the object get `animation_event`. */
typedef struct cd_animation_event {
    char animation[64]; /* its name or number */
    double time;        /* in seconds */
    char name[64];
} cd_animation_event;

CD_API const cd_component_type cd_animation_event_type;
CD_API cd_animation_event cd_animation_event_defaults(void);

/* Smooths an object that fixed_update moves: between fixed steps, it is placed between the poses of the last two. A
 * position or a rotation that is set at any other time takes effect at once. */
typedef struct cd_interpolator {
    bool keeps_rotation; /* only the position is smoothed */
} cd_interpolator;

CD_API const cd_component_type cd_interpolator_type;
CD_API cd_interpolator cd_interpolator_defaults(void);

/* Rotates its object at a constant speed. A child that is placed off the axis therefore orbits it. */
typedef struct cd_spinner {
    cd_vec3 axis; /* in the parent's space; +Y by default */
    double speed; /* in radians a second; 1 by default */
} cd_spinner;

CD_API const cd_component_type cd_spinner_type;
CD_API cd_spinner cd_spinner_defaults(void);

#endif
