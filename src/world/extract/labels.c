/* The tables behind the instance, class and NOCS outputs. Only a picture that has those outputs pays for them. */
#include "base/error.h"
#include "world/extract/mirror.h"

#include <candela/picture.h>

static bool is_instance(const cd_world *world, const cd_node *node) {
    return node->label || node->parent == &world->root;
}

static bool refresh_table(cd_world *world) {
    if (world->labels && !world->labels_stale)
        return true;
    size_t count = world->nodes.generations.count + 1;
    cd_label_table *table = cd_shared_create(sizeof *table + count * sizeof *table->items, NULL);
    if (!table)
        return false;
    table->count = count;
    for (const cd_node *node = world->root.first_child; node; node = cd_node_next(node, &world->root)) {
        uint32_t id = cd_pool_slot(node->handle) + 1;
        table->items[id] = is_instance(world, node) ? (cd_object_labels){id, node->label}
                                                    : table->items[cd_pool_slot(node->parent->handle) + 1];
    }
    cd_shared_release(world->labels);
    world->labels = table;
    world->labels_stale = false;
    return true;
}

typedef struct normalising {
    cd_matrix to_nocs; /* from the object's rigid pose */
    cd_joint *slots;
} normalising;

static bool place_part(void *user, const cd_part *part) {
    const normalising *object = user;
    cd_matrix matrix = cd_matrix_multiply(&object->to_nocs, &part->transform);
    for (int i = 0; i < 12; i++)
        object->slots[part->slot].m[i / 4][i % 4] = (float)matrix.m[i / 4][i % 4];
    return true;
}

/* Wang and others, "Normalized Object Coordinate Space", 2019. */
static bool add_nocs(cd_world *world, cd_node *top, cd_joint *slots) {
    cd_box box;
    if (!cd_node_bound_parts(world, top, UINT32_MAX, &box))
        return false;
    if (cd_box_is_empty(box))
        return true;
    double diagonal = cd_vec3_length(cd_vec3_subtract(box.max, box.min)), scale = diagonal > 0 ? 1 / diagonal : 0;
    cd_vec3 shift = cd_vec3_subtract((cd_vec3){0.5, 0.5, 0.5}, cd_vec3_scale(cd_box_get_center(box), scale));
    normalising object = {cd_matrix_compose(shift, cd_quat_identity(), (cd_vec3){scale, scale, scale}), slots};
    return cd_node_visit_parts(world, top, UINT32_MAX, place_part, &object);
}

static bool collect_nocs(cd_world *world, cd_changes *changes) {
    bool ok = cd_array_resize(&changes->nocs, world->mirror->instances.generations.count);
    for (cd_node *node = world->root.first_child; ok && node; node = cd_node_next(node, &world->root))
        ok = !is_instance(world, node) || add_nocs(world, node, changes->nocs.items);
    return ok;
}

bool cd_world_collect_labels(cd_world *world, uint32_t outputs, cd_changes *changes, cd_error *error) {
    bool needs_table = outputs & (CD_OUTPUT_BIT(CD_OUTPUT_INSTANCE) | CD_OUTPUT_BIT(CD_OUTPUT_CLASS));
    if ((needs_table && !refresh_table(world)) ||
        ((outputs & CD_OUTPUT_BIT(CD_OUTPUT_NOCS)) && !collect_nocs(world, changes))) {
        cd_world_resend(world); /* the list is lost */
        return cd_fail_memory(error);
    }
    changes->labels = needs_table ? cd_shared_retain(world->labels) : NULL;
    return true;
}
