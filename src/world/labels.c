/* Labels, which group objects into the instances of a dataset. */
#include "world/world.h"

bool cd_object_set_label(cd_world *world, cd_object object, uint32_t label, cd_error *error) {
    cd_node *node = cd_node_require(world, object, error);
    if (!node)
        return false;
    node->label = label;
    world->labels_stale = true;
    return true;
}

uint32_t cd_object_get_label(const cd_world *world, cd_object object) {
    const cd_node *node = cd_node_get(world, object);
    return node ? node->label : 0;
}

cd_object cd_object_get_instance(const cd_world *world, cd_object object) {
    const cd_node *node = cd_node_get(world, object);
    while (node && !node->label && node->parent != &world->root)
        node = node->parent;
    return (cd_object){node ? node->handle : 0};
}

cd_node *cd_node_next_part(const cd_node *node, const cd_node *top) {
    cd_node *next = cd_node_next(node, top);
    while (next && next->label)
        next = cd_node_skip(next, top);
    return next;
}

cd_matrix cd_node_get_rigid_pose(cd_world *world, cd_node *node) {
    cd_vec3 position;
    cd_quat rotation;
    cd_matrix_decompose(cd_node_get_world_matrix(world, node), &position, &rotation, NULL);
    return cd_matrix_compose(position, rotation, (cd_vec3){1, 1, 1});
}
