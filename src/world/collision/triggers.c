/* Triggers: each check lists what is in them, and compares that with the list before. */
#include "base/error.h"
#include "world/collision/collision.h"

#include <stdlib.h>

/* A trigger in the world. A box has axes of unit length there, so that distances hold in its space. */
typedef struct volume {
    const cd_component_record *record;
    cd_sieve sieve;
    bool is_box;
    cd_matrix pose, inverse;
    cd_box box;
    double radius; /* of the sphere, or of one around the box */
} volume;

static volume place_volume(cd_world *world, const cd_component_record *record) {
    const cd_trigger *trigger = record->data;
    cd_transform parts;
    cd_matrix_decompose(cd_node_get_world_matrix(world, record->node), &parts.position, &parts.rotation, &parts.scale);
    cd_vec3 scale = {fabs(parts.scale.x), fabs(parts.scale.y), fabs(parts.scale.z)};
    cd_vec3 half = {scale.x * trigger->size.x / 2, scale.y * trigger->size.y / 2, scale.z * trigger->size.z / 2};
    volume made = {record,
                   {trigger->layer_mask ? trigger->layer_mask : UINT32_MAX, record->node},
                   trigger->shape == CD_TRIGGER_BOX,
                   cd_matrix_compose(parts.position, parts.rotation, (cd_vec3){1, 1, 1}),
                   .box = {cd_vec3_scale(half, -1), half}};
    cd_matrix_invert(&made.pose, &made.inverse);
    made.radius = made.is_box ? cd_vec3_length(half) : trigger->radius * fmax(scale.x, fmax(scale.y, scale.z));
    return made;
}

static bool holds_character(cd_world *world, const volume *space, const cd_component_record *character) {
    cd_node *node = character->node;
    if (!cd_component_record_is_on(character) || !(node->layers_in_hierarchy & space->sieve.layer_mask))
        return false;
    cd_capsule capsule =
        cd_character_get_capsule(character->data, cd_matrix_get_column(cd_node_get_world_matrix(world, node), 3));
    cd_vec3 a = cd_matrix_transform_point(&space->inverse, capsule.a);
    cd_vec3 b = cd_matrix_transform_point(&space->inverse, capsule.b);
    return cd_segment_get_distance_to_point(a, b, (cd_vec3){0}) <= space->radius + capsule.radius &&
           (!space->is_box || cd_segment_get_distance_to_box(a, b, space->box) <= capsule.radius) &&
           !cd_node_is_within(space->record->node, node);
}

static bool belongs_to_character(const cd_node *node) {
    while (node && !cd_node_find_role(node, CD_ROLE_CHARACTER))
        node = node->parent;
    return node != NULL;
}

static bool list_visits(cd_world *world, const cd_component_record *trigger, cd_objects *meshes, cd_visits *visits) {
    volume space = place_volume(world, trigger);
    cd_visit visit = {trigger->handle, {trigger->node->handle}};
    const cd_handles *characters = cd_world_get_roster(world, CD_ROLE_CHARACTER);
    bool ok = true;
    for (size_t i = 0; ok && i < characters->count; i++) {
        const cd_component_record *character = cd_component_record_get(world, characters->items[i]);
        visit.other.id = character->node->handle;
        ok = !holds_character(world, &space, character) || cd_array_push(visits, visit);
    }
    if (!((const cd_trigger *)trigger->data)->meshes)
        return ok;
    cd_vec3 center = cd_matrix_get_column(&space.pose, 3);
    ok = ok && (space.is_box ? cd_collision_overlap_box(world, space.box, &space.pose, space.sieve, meshes)
                             : cd_collision_overlap_capsule(world, (cd_capsule){center, center, space.radius},
                                                            space.sieve, meshes));
    for (size_t i = 0; ok && i < meshes->count; i++) {
        visit.other = meshes->items[i];
        ok = belongs_to_character(cd_node_get(world, visit.other)) || cd_array_push(visits, visit);
    }
    return ok;
}

/* By slot first, so that the order is the same in every run. */
static int compare_handles(uint64_t a, uint64_t b) {
    a = a << 32 | a >> 32;
    b = b << 32 | b >> 32;
    return (a > b) - (a < b);
}

static int compare_visits(const void *first, const void *second) {
    const cd_visit *a = first, *b = second;
    return a->trigger != b->trigger ? compare_handles(a->trigger, b->trigger)
                                    : compare_handles(a->other.id, b->other.id);
}

static void post_missing(cd_world *world, cd_notice_kind kind, const cd_visits *these, const cd_visits *from) {
    for (size_t i = 0; i < these->count; i++) {
        const cd_visit *visit = &these->items[i];
        if (from->count == 0 || !bsearch(visit, from->items, from->count, sizeof *visit, compare_visits))
            cd_world_post(world, kind, visit->object, visit->other, NULL);
    }
}

bool cd_triggers_check(cd_world *world, cd_error *error) {
    if (world->role_counts[CD_ROLE_TRIGGER] == 0 && !(world->collision && world->collision->visits.count > 0))
        return true;
    cd_collision *all = cd_collision_refresh(world, error);
    if (!all)
        return false;
    const cd_handles *triggers = cd_world_get_roster(world, CD_ROLE_TRIGGER);
    cd_objects meshes = {0};
    cd_visits now = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < triggers->count; i++) {
        const cd_component_record *trigger = cd_component_record_get(world, triggers->items[i]);
        ok = !cd_component_record_is_on(trigger) || list_visits(world, trigger, &meshes, &now);
    }
    if (ok && now.count > 1)
        qsort(now.items, now.count, sizeof *now.items, compare_visits);
    if (ok) {
        post_missing(world, CD_NOTICE_LEAVE, &all->visits, &now);
        post_missing(world, CD_NOTICE_ENTER, &now, &all->visits);
    }
    free(ok ? all->visits.items : now.items);
    all->visits = ok ? now : all->visits;
    free(meshes.items);
    return ok || cd_fail_memory(error);
}

static const cd_trigger defaults = {.size = {1, 1, 1}, .radius = 0.5};
static const char *const shapes[] = {"box", "sphere", NULL};

#define FIELD(...) CD_FIELD(cd_trigger, __VA_ARGS__)
static const cd_field fields[] = {
    FIELD(shape, CD_TYPE_ENUM, .choices = shapes, .help = "The shape of the volume"),
    FIELD(size, CD_TYPE_VEC3, .max = INFINITY, .unit = "m", .help = "The size of a box"),
    FIELD(radius, CD_TYPE_DOUBLE, .max = INFINITY, .unit = "m", .help = "The radius of a sphere"),
    FIELD(layer_mask, CD_TYPE_UINT, .zero = "all", .help = "The layers that it notices, with bit n set for layer n"),
    FIELD(meshes, CD_TYPE_BOOL, .help = "Notices meshes too, and not only characters"),
};

const cd_component_type cd_trigger_type = {
    .name = "trigger",
    .size = sizeof(cd_trigger),
    .defaults = &defaults,
    .fields = CD_FIELDS(fields),
};

cd_trigger cd_trigger_defaults(void) {
    return defaults;
}
