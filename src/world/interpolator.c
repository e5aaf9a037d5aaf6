/* Shows an object between the poses of its last two fixed steps (Fiedler, "Fix Your Timestep!", 2004). */
#include "world/world.h"

#include <candela/animation.h>

typedef struct poses {
    cd_shared shared;
    bool known;
    cd_transform before, after; /* the last fixed step */
    cd_transform shown;         /* as it was placed between them */
} poses;

typedef void visitor(cd_world *world, const cd_component_record *record, poses *kept);

static void visit(cd_world *world, visitor *step) {
    const cd_handles *roster = cd_world_get_roster(world, CD_ROLE_INTERPOLATOR);
    for (size_t i = 0; i < roster->count; i++) {
        cd_component_record *record = cd_component_record_get(world, roster->items[i]);
        poses *kept = cd_component_record_get_state(record, sizeof *kept, NULL);
        if (kept && cd_component_record_is_on(record) && !record->node->shear)
            step(world, record, kept);
        else if (kept)
            kept->known = false;
    }
}

static bool same_position(cd_vec3 a, cd_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static bool same_rotation(cd_quat a, cd_quat b) {
    return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

static void place(cd_world *world, cd_node *node, cd_vec3 position, cd_quat rotation) {
    if (!same_position(node->local.position, position) || !same_rotation(node->local.rotation, rotation))
        cd_node_set_transform(world, node, &(cd_transform){position, rotation, node->local.scale}, NULL);
}

/* What differs from the pose that was shown has been set since, and stands. */
static void restore(cd_world *world, const cd_component_record *record, poses *kept) {
    cd_transform now = record->node->local;
    if (!kept->known || !same_position(now.position, kept->shown.position))
        kept->before.position = kept->after.position = now.position;
    if (!kept->known || !same_rotation(now.rotation, kept->shown.rotation))
        kept->before.rotation = kept->after.rotation = now.rotation;
    kept->known = true;
    place(world, record->node, kept->after.position, kept->after.rotation);
}

static void begin_step(cd_world *world, const cd_component_record *record, poses *kept) {
    (void)world;
    kept->before = record->node->local;
    kept->known = true;
}

static void blend(cd_world *world, const cd_component_record *record, poses *kept) {
    if (!kept->known)
        return;
    double share = cd_world_get_interpolation(world);
    cd_transform from = kept->before, to = kept->after = record->node->local;
    bool turns = !((const cd_interpolator *)record->data)->keeps_rotation && !same_rotation(from.rotation, to.rotation);
    place(world, record->node,
          cd_vec3_add(from.position, cd_vec3_scale(cd_vec3_subtract(to.position, from.position), share)),
          turns ? cd_quat_slerp(from.rotation, to.rotation, share) : to.rotation);
    kept->shown = record->node->local;
}

void cd_interpolators_restore(cd_world *world) {
    visit(world, restore);
}

void cd_interpolators_begin_step(cd_world *world) {
    visit(world, begin_step);
}

void cd_interpolators_blend(cd_world *world) {
    visit(world, blend);
}

static const cd_field fields[] = {
    CD_FIELD(cd_interpolator, keeps_rotation, CD_TYPE_BOOL,
             .help = "Smooths only the position between fixed steps, and leaves the rotation as it is set"),
};

const cd_component_type cd_interpolator_type = {
    .name = "interpolator",
    .size = sizeof(cd_interpolator),
    .fields = CD_FIELDS(fields),
};

cd_interpolator cd_interpolator_defaults(void) {
    return (cd_interpolator){0};
}
