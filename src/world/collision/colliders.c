/* Follows the nodes that were touched since the last query. A collider that has moved refits its branch of the tree,
 * and the tree is built anew only once that has worn it, or many colliders have come or gone. */
#include "base/error.h"
#include "world/collision/collision.h"
#include "world/extract/mirror.h"

#include <stdlib.h>

#define FEWEST_LOOSE 8      /* that are worth a new tree */
#define WORST_CONDITION 1e7 /* of a matrix that rays are taken through: it multiplies their rounding errors */
#define MOST_WEAR 2.0       /* by which the area of the tree's boxes may grow */

static void drop_tree(cd_collision *all, cd_collider *collider) {
    cd_mesh_tree *tree = collider->tree;
    collider->tree = NULL;
    if (!tree || --tree->uses > 0)
        return;
    if (!tree->posed)
        cd_lookup_remove(&all->trees, tree->geometry->topology_id);
    cd_mesh_tree_destroy(tree);
}

void cd_collision_destroy(cd_collision *all) {
    if (!all)
        return;
    for (size_t i = 0; i < all->colliders.count; i++)
        drop_tree(all, &all->colliders.items[i]);
    cd_bvh_free(&all->tree);
    cd_changes_free(&all->pose);
    void *arrays[] = {all->colliders.items, all->vacant.items, all->firsts.items, all->trees.entries,
                      all->loose.items,     all->found.items,  all->visits.items};
    for (size_t i = 0; i < CD_COUNT_OF(arrays); i++)
        free(arrays[i]);
    free(all);
}

static bool choose_tree(cd_collision *all, cd_collider *collider, const cd_geometry *geometry, bool posed) {
    cd_mesh_tree *tree = collider->tree;
    if (!tree || tree->geometry->topology_id != geometry->topology_id || (tree->posed != NULL) != posed) {
        drop_tree(all, collider);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the table holds addresses
        tree = posed ? NULL : (cd_mesh_tree *)(uintptr_t)cd_lookup_get(&all->trees, geometry->topology_id);
        if (tree)
            tree->uses++;
        else
            tree = cd_mesh_tree_create(geometry, posed);
        collider->tree = tree;
        if (!tree || !(posed || cd_lookup_set(&all->trees, geometry->topology_id, (uintptr_t)tree)))
            return false;
    }
    cd_mesh_tree_retarget(tree, geometry);
    tree->fitted &= !posed;
    return true;
}

/* Gives the transform without its translation, which goes to the collider's position. */
static bool compute_pose(cd_world *world, cd_collider *collider, const cd_geometry *geometry, cd_pose_change *pose,
                         cd_matrix *axes) {
    cd_changes_clear(&world->collision->pose);
    if (!cd_pose_compute(world, cd_component_record_get(world, collider->renderer), collider->instance,
                         &world->collision->pose, pose, axes))
        return false;
    collider->position = cd_matrix_transform_point(axes, geometry->origin);
    axes->m[0][3] = axes->m[1][3] = axes->m[2][3] = 0;
    return true;
}

bool cd_collider_fit(cd_world *world, const cd_collider *collider) {
    cd_mesh_tree *tree = collider->tree;
    cd_collider copy = *collider;
    cd_pose_change pose;
    cd_matrix axes;
    if (tree->posed && !compute_pose(world, &copy, tree->geometry, &pose, &axes))
        return false;
    if (tree->posed) /* all of the transform that to_world leaves out */
        axes = cd_matrix_multiply(&collider->to_local, &axes);
    for (uint32_t i = 0; tree->posed && i < tree->geometry->vertex_count; i++) {
        cd_vec3 at = cd_pose_place_vertex(tree->geometry, i, &world->collision->pose, &pose);
        at = cd_matrix_transform_direction(&axes, at);
        tree->posed[i].position = (cd_float3){(float)at.x, (float)at.y, (float)at.z};
    }
    return cd_mesh_tree_fit(tree, cd_assets_get_jobs(world->assets));
}

static double get_area(const cd_bvh_child *child) {
    cd_vec3 e = cd_vec3_from(child->extent);
    return e.x < 0 ? 0 : e.x * e.y + e.y * e.z + e.z * e.x;
}

static cd_bvh_item make_item(const cd_collision *all, uint32_t index) {
    cd_box box = all->colliders.items[index].bounds;
    return cd_bvh_item_around((cd_box){cd_minus(box.min, all->origin), cd_minus(box.max, all->origin)}, index);
}

static void refit_branch(cd_collision *all, uint32_t index) {
    cd_bvh_node *nodes = all->tree.nodes;
    uint32_t place = all->colliders.items[index].leaf;
    all->tree.items[(nodes[place / 2].children[place % 2].link & ~CD_BVH_LEAF) >> 2] = make_item(all, index);
    for (bool rises = true; rises;) {
        cd_bvh_child *child = &nodes[place / 2].children[place % 2], was = *child;
        cd_bvh_fit_child(nodes, all->tree.items, child);
        all->area += get_area(child) - get_area(&was);
        rises = place >= 2 && (cd_vec3_length(cd_minus(cd_vec3_from(was.center), cd_vec3_from(child->center))) > 0 ||
                               cd_vec3_length(cd_minus(cd_vec3_from(was.extent), cd_vec3_from(child->extent))) > 0);
        place = child->parent;
    }
}

static double sum_squares(const cd_matrix *matrix) {
    double sum = 0;
    for (int i = 0; i < 9; i++)
        sum += matrix->m[i / 3][i % 3] * matrix->m[i / 3][i % 3];
    return sum;
}

/* A transform that flattens the mesh has no inverse that is of use, so it is baked into the vertices, as a pose is. */
static bool place_collider(cd_world *world, uint32_t index, const cd_geometry *geometry) {
    cd_collision *all = world->collision;
    cd_collider *collider = &all->colliders.items[index];
    cd_pose_change pose;
    if (!compute_pose(world, collider, geometry, &pose, &collider->to_world))
        return false;
    cd_box box = cd_box_transform(pose.bounds, &collider->to_world);
    collider->bounds = (cd_box){cd_vec3_add(box.min, collider->position), cd_vec3_add(box.max, collider->position)};
    bool flat = !cd_matrix_invert(&collider->to_world, &collider->to_local) ||
                !(sqrt(sum_squares(&collider->to_world) * sum_squares(&collider->to_local)) < WORST_CONDITION);
    if (flat)
        collider->to_world = collider->to_local = cd_matrix_identity();
    if (!choose_tree(all, collider, geometry, flat || pose.joint_count + pose.weight_count > 0))
        return false;
    collider->mirrored = cd_matrix_determinant(&collider->to_world) < 0;
    collider->layers = collider->node->layers_in_hierarchy;
    if (collider->leaf != CD_NONE)
        refit_branch(all, index);
    return true;
}

/* A vacant collider is not used again until the next tree is built, since a leaf or the loose list still names it. */
static uint32_t add_collider(cd_collision *all) {
    if (!cd_array_reserve(&all->loose, all->loose.count + 1) ||
        (all->vacant.count == 0 && !cd_array_resize(&all->colliders, all->colliders.count + 1)))
        return CD_NONE;
    uint32_t index = all->vacant.count ? all->vacant.items[--all->vacant.count] : (uint32_t)all->colliders.count - 1;
    all->colliders.items[index] = (cd_collider){.leaf = CD_NONE, .next = CD_NONE};
    all->loose.items[all->loose.count++] = index;
    return index;
}

/* The list of one node's colliders, while it is filled again. */
typedef struct chain {
    uint32_t slot;
    uint32_t last; /* that is kept so far, or CD_NONE */
} chain;

static uint32_t get_following(const cd_collision *all, chain at) {
    return at.last == CD_NONE ? all->firsts.items[at.slot] - 1 : all->colliders.items[at.last].next;
}

static void set_following(cd_collision *all, chain at, uint32_t index) {
    if (at.last == CD_NONE)
        all->firsts.items[at.slot] = index + 1;
    else
        all->colliders.items[at.last].next = index;
}

static bool add_parts(cd_world *world, const cd_component_record *renderer, chain *at) {
    cd_collision *all = world->collision;
    const cd_instance *instance;
    for (uint32_t slot = renderer->slot, part = 0; slot != CD_NONE; slot = instance->next, part++) {
        instance = cd_slot_get(&world->mirror->instances, slot);
        const cd_binding *binding = cd_slot_get(&world->mirror->geometries.slots, instance->geometry);
        const cd_geometry *geometry = binding->content;
        if (geometry->topology != CD_GEOMETRY_TRIANGLES)
            continue;
        uint32_t index = get_following(all, *at);
        index = index != CD_NONE ? index : add_collider(all);
        if (index == CD_NONE)
            return false;
        set_following(all, *at, index);
        at->last = index;
        cd_collider *collider = &all->colliders.items[index];
        collider->node = renderer->node;
        collider->object.id = renderer->node->handle;
        collider->renderer = renderer->handle;
        collider->instance = slot;
        collider->part = part;
        if (!place_collider(world, index, geometry))
            return false;
    }
    return true;
}

static bool follow_node(cd_world *world, uint32_t slot) {
    cd_collision *all = world->collision;
    cd_node *node = cd_slot_get(&world->nodes, slot);
    chain at = {slot, CD_NONE};
    if (node)
        cd_node_get_world_matrix(world, node); /* a node that is not marked must not be stale */
    for (const cd_component_record *record = node ? node->components : NULL; record; record = record->next) {
        bool is_mesh = record->class->role == CD_ROLE_MESH || record->class->role == CD_ROLE_SKINNED_MESH;
        if (is_mesh && cd_component_record_is_on(record) && !add_parts(world, record, &at))
            return false;
    }
    for (uint32_t index = get_following(all, at); index != CD_NONE; index = all->colliders.items[index].next) {
        drop_tree(all, &all->colliders.items[index]);
        all->colliders.items[index].layers = 0;
        all->emptied++;
    }
    set_following(all, at, CD_NONE);
    return true;
}

static bool build_tree(cd_collision *all, cd_jobs *jobs) {
    cd_bvh *tree = &all->tree;
    cd_bvh_free(tree);
    *tree = (cd_bvh){malloc((all->colliders.count + 1) * sizeof *tree->items), 0, 1};
    all->loose.count = all->vacant.count = all->emptied = 0;
    all->area = 0;
    if (!tree->items || !cd_array_reserve(&all->vacant, all->colliders.count))
        return false;
    for (uint32_t i = 0; i < all->colliders.count; i++) {
        if (all->colliders.items[i].layers && tree->item_count == 0)
            all->origin = all->colliders.items[i].position;
        if (all->colliders.items[i].layers)
            tree->items[tree->item_count++] = make_item(all, i);
        else
            all->vacant.items[all->vacant.count++] = i;
    }
    if (tree->item_count > 0 && !cd_bvh_build(tree, 1, jobs))
        return false;
    for (uint32_t place = 0; place < 2 * tree->node_count; place++) {
        const cd_bvh_child *child = &tree->nodes[place / 2].children[place % 2];
        all->area += get_area(child);
        if ((child->link & CD_BVH_LEAF) && child->extent.x >= 0)
            all->colliders.items[tree->items[(child->link & ~CD_BVH_LEAF) >> 2].id].leaf = place;
    }
    all->built_area = all->area;
    return true;
}

static bool follow_world(cd_world *world) {
    cd_collision *all = world->collision;
    if (world->touched.count == 0)
        return true;
    if (!cd_array_resize(&all->firsts, world->nodes.generations.count))
        return false;
    cd_mirror_mark_skins(world, &world->touched);
    for (uint32_t slot; cd_marks_take(&world->touched, &slot);)
        if (!follow_node(world, slot))
            return false;
    bool worn = (double)all->loose.count > FEWEST_LOOSE + sqrt(all->tree.item_count) / 4 ||
                all->emptied > FEWEST_LOOSE + all->tree.item_count / 2 || all->area > MOST_WEAR * all->built_area;
    return !worn || build_tree(all, cd_assets_get_jobs(world->assets));
}

cd_collision *cd_collision_refresh(cd_world *world, cd_error *error) {
    if (!cd_mirror_refresh(world, error))
        return NULL;
    if (!world->collision) {
        world->collision = calloc(1, sizeof *world->collision);
        for (uint32_t slot = 0; world->collision && slot < world->nodes.generations.count; slot++)
            if (cd_pool_handle(&world->nodes, slot))
                cd_marks_add(&world->touched, slot);
    }
    if (world->collision && follow_world(world))
        return world->collision;
    cd_collision_destroy(world->collision);
    world->collision = NULL;
    cd_error_memory(error);
    return NULL;
}
