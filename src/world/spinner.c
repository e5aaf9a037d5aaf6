/* The spinner: a whole component, written on the public interface alone. */
#include <candela/animation.h>

static void update(const cd_call *call) {
    const cd_spinner *spinner = call->data;
    cd_object_rotate(call->world, call->object, spinner->axis, spinner->speed * call->seconds, NULL);
}

static const cd_spinner defaults = {.axis = {0, 1, 0}, .speed = 1};
static const cd_field fields[] = {
    CD_FIELD(cd_spinner, axis, CD_TYPE_VEC3, .help = "The axis of rotation, in the parent's space"),
    CD_FIELD(cd_spinner, speed, CD_TYPE_DOUBLE, .unit = "rad/s", .help = "The angular speed"),
};

const cd_component_type cd_spinner_type = {
    .name = "spinner",
    .size = sizeof(cd_spinner),
    .defaults = &defaults,
    .fields = CD_FIELDS(fields),
    .update = update,
};

cd_spinner cd_spinner_defaults(void) {
    return defaults;
}
