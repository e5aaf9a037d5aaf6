#include "world/collision/trees.h"

#include <stdlib.h>
#include <string.h>

#define FARTHEST 1e18 /* the area of a box stays finite */
#define LEAF_TRIANGLES 2

static float round_outwards(double value, double side) {
    value = value > -FARTHEST ? CD_MIN(value, FARTHEST) : -FARTHEST;
    return (float)(value + side * (2e-7 * fabs(value) + 1e-30));
}

cd_bvh_item cd_bvh_item_around(cd_box box, uint32_t id) {
    return (cd_bvh_item){{round_outwards(box.min.x, -1), round_outwards(box.min.y, -1), round_outwards(box.min.z, -1)},
                         id,
                         {round_outwards(box.max.x, 1), round_outwards(box.max.y, 1), round_outwards(box.max.z, 1)}};
}

void cd_bvh_fit_child(cd_bvh_node *nodes, const cd_bvh_item *items, cd_bvh_child *child) {
    if (child->extent.x < 0) /* the second child of a tree that fits in one leaf */
        return;
    cd_box box = cd_box_empty();
    bool is_leaf = child->link & CD_BVH_LEAF;
    for (uint32_t i = 0; is_leaf && i <= (child->link & 3); i++) {
        const cd_bvh_item *item = &items[((child->link & ~CD_BVH_LEAF) >> 2) + i];
        cd_box_grow(&box, cd_vec3_at(item->low, 0));
        cd_box_grow(&box, cd_vec3_at(item->high, 0));
    }
    for (int side = 0; !is_leaf && side < 2; side++) {
        cd_float3 c = nodes[child->link].children[side].center, e = nodes[child->link].children[side].extent;
        cd_box_grow(&box, (cd_vec3){(double)c.x - e.x, (double)c.y - e.y, (double)c.z - e.z});
        cd_box_grow(&box, (cd_vec3){(double)c.x + e.x, (double)c.y + e.y, (double)c.z + e.z});
    }
    cd_vec3 middle = cd_box_get_center(box), half = cd_vec3_subtract(box.max, middle);
    child->center = (cd_float3){(float)middle.x, (float)middle.y, (float)middle.z};
    child->extent = (cd_float3){round_outwards(half.x + 1e-7 * fabs(middle.x), 1),
                                round_outwards(half.y + 1e-7 * fabs(middle.y), 1),
                                round_outwards(half.z + 1e-7 * fabs(middle.z), 1)};
}

/* A node's children always come after it. */
void cd_bvh_refit(cd_bvh_node *nodes, uint32_t node_count, const cd_bvh_item *items) {
    for (uint32_t i = node_count; i-- > 0;)
        for (int side = 0; side < 2; side++)
            cd_bvh_fit_child(nodes, items, &nodes[i].children[side]);
}

cd_mesh_tree *cd_mesh_tree_create(const cd_geometry *geometry, bool posed) {
    cd_mesh_tree *tree = calloc(1, sizeof *tree);
    if (!tree)
        return NULL;
    tree->uses = 1;
    tree->geometry = cd_shared_retain(geometry);
    tree->clusters = calloc(geometry->cluster_count, sizeof(cd_cluster_tree *));
    tree->posed = posed ? calloc(geometry->vertex_count, sizeof *tree->posed) : NULL;
    tree->top.items = calloc(geometry->cluster_count, sizeof *tree->top.items);
    tree->top.item_count = geometry->cluster_count;
    tree->top.leaf_size = 1;
    if (!tree->clusters || !tree->top.items || (posed && !tree->posed)) {
        cd_mesh_tree_destroy(tree);
        return NULL;
    }
    for (uint32_t i = 0; i < geometry->cluster_count; i++)
        tree->top.items[i].id = i;
    return tree;
}

void cd_mesh_tree_destroy(cd_mesh_tree *tree) {
    for (uint32_t i = 0; tree->clusters && i < tree->geometry->cluster_count; i++)
        free(tree->clusters[i]);
    free(tree->clusters);
    free(tree->posed);
    cd_bvh_free(&tree->top);
    cd_shared_release(tree->geometry);
    free(tree);
}

void cd_mesh_tree_retarget(cd_mesh_tree *tree, const cd_geometry *geometry) {
    if (tree->geometry == geometry)
        return;
    cd_shared_release(tree->geometry);
    tree->geometry = cd_shared_retain(geometry);
    tree->fitted = false;
}

static cd_box measure_cluster(const cd_mesh_tree *tree, const cd_cluster *cluster) {
    cd_vec3 center = cd_vec3_from(cluster->center), half = cd_vec3_from(cluster->extent);
    if (!tree->posed)
        return (cd_box){cd_vec3_subtract(center, half), cd_vec3_add(center, half)};
    cd_box box = cd_box_empty();
    for (uint32_t i = 0; i < (cluster->counts & 255); i++)
        cd_box_grow(&box, cd_vec3_from(tree->posed[cluster->first_vertex + i].position));
    return cd_box_is_empty(box) ? (cd_box){0} : box;
}

bool cd_mesh_tree_fit(cd_mesh_tree *tree, cd_jobs *jobs) {
    cd_bvh *top = &tree->top;
    for (cd_bvh_item *item = top->items; item < top->items + top->item_count; item++)
        *item = cd_bvh_item_around(measure_cluster(tree, &tree->geometry->clusters[item->id]), item->id);
    if (top->nodes) {
        cd_bvh_refit(top->nodes, top->node_count, top->items);
    } else if (!cd_bvh_build(top, 1, jobs)) {
        free(top->nodes);
        top->nodes = NULL;
        return false;
    }
    tree->stamp++;
    tree->fitted = true;
    return true;
}

static void measure_triangles(const cd_vertex *vertices, const uint32_t *words, uint32_t count, cd_bvh_item *items) {
    for (uint32_t i = 0; i < count; i++) {
        cd_box box = cd_box_empty();
        for (int corner = 0; corner < 3; corner++)
            cd_box_grow(&box, cd_vec3_from(vertices[words[i] >> 8 * corner & 255].position));
        items[i] = cd_bvh_item_around(cd_box_is_empty(box) ? (cd_box){0} : box, words[i]);
    }
}

static cd_cluster_tree *build_cluster(cd_bvh_item *items, uint32_t count) {
    cd_bvh built = {items, count, LEAF_TRIANGLES};
    bool ok = cd_bvh_build(&built, 1, NULL);
    size_t node_bytes = built.node_count * sizeof *built.nodes;
    cd_cluster_tree *made = ok ? malloc(sizeof *made + node_bytes + count * sizeof *made->triangles) : NULL;
    if (made) {
        made->node_count = built.node_count;
        made->triangles = (uint32_t *)&made->nodes[made->node_count];
        memcpy(made->nodes, built.nodes, node_bytes);
        for (uint32_t i = 0; i < count; i++)
            made->triangles[i] = items[i].id;
    }
    free(built.nodes);
    return made;
}

const cd_cluster_tree *cd_mesh_tree_fit_cluster(cd_mesh_tree *tree, uint32_t index) {
    cd_cluster_tree *own = tree->clusters[index];
    if (own && own->stamp == tree->stamp)
        return own;
    const cd_cluster *cluster = &tree->geometry->clusters[index];
    uint32_t count = cluster->counts >> 8 & 255;
    cd_bvh_item items[CD_CLUSTER_TRIANGLES];
    measure_triangles(cd_mesh_tree_get_vertices(tree) + cluster->first_vertex,
                      own ? own->triangles : tree->geometry->triangles + cluster->first_triangle, count, items);
    if (own)
        cd_bvh_refit(own->nodes, own->node_count, items);
    else
        own = tree->clusters[index] = build_cluster(items, count);
    if (own)
        own->stamp = tree->stamp;
    return own;
}
