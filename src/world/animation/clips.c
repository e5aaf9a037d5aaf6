/* The tables of the components that an animator reads from its own object. */
#include <candela/animation.h>

#include <math.h>

static const cd_clip clip_defaults = {.weight = 1, .speed = 1};
static const cd_field clip_fields[] = {
    CD_FIELD(cd_clip, animation, CD_TYPE_TEXT, .help = "The name or number of an animation of the object's animator"),
    CD_FIELD(cd_clip, weight, CD_TYPE_DOUBLE, .max = INFINITY, .help = "Its share of the pose"),
    CD_FIELD(cd_clip, speed, CD_TYPE_DOUBLE, .help = "Multiplies the animator's speed"),
    CD_FIELD(cd_clip, time, CD_TYPE_DOUBLE, .unit = "s", .help = "The current time in the animation"),
    CD_FIELD(cd_clip, once, CD_TYPE_BOOL, .help = "Holds the last pose, where it would loop"),
    CD_FIELD(cd_clip, layer, CD_TYPE_UINT, .help = "Clips of one layer are averaged, and cover the layers below"),
    CD_FIELD(cd_clip, mask, CD_TYPE_OBJECT, .list = true,
             .help = "The joints that it moves, with all below them. An empty mask takes all"),
    CD_FIELD(cd_clip, finished, CD_TYPE_BOOL, .help = "Whether a clip that plays once has reached its end"),
};

const cd_component_type cd_clip_type = {
    .name = "clip",
    .size = sizeof(cd_clip),
    .defaults = &clip_defaults,
    .fields = CD_FIELDS(clip_fields),
};

cd_clip cd_clip_defaults(void) {
    return clip_defaults;
}

static const cd_field event_fields[] = {
    CD_FIELD(cd_animation_event, animation, CD_TYPE_TEXT,
             .help = "The name or number of an animation of the object's animator"),
    CD_FIELD(cd_animation_event, time, CD_TYPE_DOUBLE, .max = INFINITY, .unit = "s",
             .help = "The moment in that animation"),
    CD_FIELD(cd_animation_event, name, CD_TYPE_TEXT, .help = "The name that the event is reported with"),
};

const cd_component_type cd_animation_event_type = {
    .name = "animation_event",
    .size = sizeof(cd_animation_event),
    .fields = CD_FIELDS(event_fields),
};

cd_animation_event cd_animation_event_defaults(void) {
    return (cd_animation_event){0};
}
