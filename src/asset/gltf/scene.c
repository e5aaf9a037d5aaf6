/* The tree of nodes. */
#include "asset/gltf/gltf.h"
#include "base/vectors.h"

#include <stdlib.h>
#include <string.h>

#define SHEAR_TOLERANCE 1e-5 /* above the rounding of a rotation written with six digits */

static void read_transform(cd_gltf *gltf, const json_t *object, cd_model_node *node) {
    double m[16], t[3] = {0, 0, 0}, r[4] = {0, 0, 0, 1}, s[3] = {1, 1, 1};
    cd_gltf_numbers(gltf, object, "translation", t, 3);
    cd_gltf_numbers(gltf, object, "rotation", r, 4);
    cd_gltf_numbers(gltf, object, "scale", s, 3);
    node->position = (cd_vec3){t[0], t[1], t[2]};
    node->rotation = cd_quat_normalize((cd_quat){r[0], r[1], r[2], r[3]});
    node->scale = (cd_vec3){s[0], s[1], s[2]};
    if (!cd_gltf_numbers(gltf, object, "matrix", m, 16))
        return;
    cd_matrix matrix = {{{m[0], m[4], m[8], m[12]}, {m[1], m[5], m[9], m[13]}, {m[2], m[6], m[10], m[14]}}};
    cd_matrix_decompose(&matrix, &node->position, &node->rotation, &node->scale);
    bool sheared = cd_matrix_has_shear(&matrix, node->rotation, node->scale, SHEAR_TOLERANCE);
    cd_matrix *kept = sheared ? cd_gltf_keep(gltf, 1, sizeof *kept) : NULL;
    if (kept)
        *kept = matrix;
    node->matrix = kept;
}

/* The node's own, else its mesh's, else zeros. */
static const float *read_weights(cd_gltf *gltf, const json_t *object, uint32_t mesh) {
    uint32_t count = gltf->model->meshes.items[mesh].morph_count;
    if (count == 0)
        return NULL;
    if (!json_object_get(object, "weights"))
        object = cd_gltf_enter(gltf, json_object_get(gltf->root, "meshes"), "mesh", mesh);
    double *stated = cd_gltf_borrow(gltf, count, sizeof *stated);
    float *weights = cd_gltf_keep(gltf, count, sizeof *weights);
    if (stated && weights && cd_gltf_numbers(gltf, object, "weights", stated, count))
        for (uint32_t i = 0; i < count; i++)
            weights[i] = (float)stated[i];
    return weights;
}

static void read_contents(cd_gltf *gltf, const json_t *object, uint32_t index, cd_model_node *node) {
    cd_model_data *model = gltf->model;
    const json_t *light = json_object_get(cd_gltf_extension(gltf, object, "KHR_lights_punctual"), "light");
    node->light = cd_gltf_index(gltf, light, "light", model->lights.count);
    node->camera = cd_gltf_index(gltf, json_object_get(object, "camera"), "camera", model->cameras.count);
    node->mesh = cd_gltf_index(gltf, json_object_get(object, "mesh"), "mesh", model->meshes.count);
    if (node->mesh == CD_NONE)
        return;
    node->skin = cd_gltf_index(gltf, json_object_get(object, "skin"), "skin", model->skins.count);
    if (cd_gltf_use_mesh(gltf, node->mesh) && model->meshes.items[node->mesh].morph_count > 0) {
        cd_gltf_set_subject(gltf, "node %u", index);
        node->weights = read_weights(gltf, object, node->mesh);
    }
}

/* The file's nodes, linked so that they can be walked with no stack. */
typedef struct links {
    uint32_t parent, first_child, next_sibling;
    bool listed; /* as a root of the scene */
    bool in_scene;
    bool rooted; /* its ancestors end */
} links;

static bool link_children(cd_gltf *gltf, const json_t *nodes, links *tree, uint32_t index) {
    const json_t *object = json_array_get(nodes, index);
    if (json_is_object(object) && !json_object_get(object, "children"))
        return true;
    const json_t *children = cd_gltf_array(gltf, cd_gltf_enter(gltf, nodes, "node", index), "children");
    for (size_t i = json_array_size(children); i-- > 0;) {
        uint32_t child = cd_gltf_index(gltf, json_array_get(children, i), "node", json_array_size(nodes));
        if (child == CD_NONE)
            continue;
        if (child == index)
            return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "is its own child");
        if (tree[child].parent != CD_NONE)
            return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has node %u as a child, which is already a child of node %u",
                                child, tree[child].parent);
        tree[child].parent = index;
        tree[child].next_sibling = tree[index].first_child;
        tree[index].first_child = child;
    }
    return !gltf->failed;
}

/* The node after `index` in a depth-first walk from `root`, or CD_NONE. */
static uint32_t walk_on(const links *tree, uint32_t root, uint32_t index) {
    if (tree[index].first_child != CD_NONE)
        return tree[index].first_child;
    while (index != root && tree[index].next_sibling == CD_NONE)
        index = tree[index].parent;
    return index == root ? CD_NONE : tree[index].next_sibling;
}

static bool link_nodes(cd_gltf *gltf, const json_t *nodes, links *tree, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        tree[i] = (links){CD_NONE, CD_NONE, CD_NONE};
    for (uint32_t i = 0; i < count; i++)
        if (!link_children(gltf, nodes, tree, i))
            return false;
    for (uint32_t root = 0; root < count; root++)
        for (uint32_t i = root; tree[root].parent == CD_NONE && i != CD_NONE; i = walk_on(tree, root, i))
            tree[i].rooted = true;
    for (uint32_t i = 0; i < count; i++) {
        if (!tree[i].rooted) {
            cd_gltf_set_subject(gltf, "node %u", i);
            return cd_gltf_fail(gltf, CD_ERROR_FORMAT,
                                "is in or below a cycle of nodes that are each other's children");
        }
    }
    return true;
}

/* Adds the nodes from `root` down that the model lacks. Those that are not `shown` keep only their transform. */
static void add_subtree(cd_gltf *gltf, const links *tree, uint32_t root, bool shown) {
    cd_model_data *model = gltf->model;
    const json_t *nodes = json_object_get(gltf->root, "nodes");
    for (uint32_t i = root; i != CD_NONE && !gltf->failed; i = walk_on(tree, root, i)) {
        if (gltf->node_numbers[i] != CD_NONE)
            continue;
        const json_t *object = cd_gltf_enter(gltf, nodes, "node", i);
        gltf->node_numbers[i] = (uint32_t)model->nodes.count;
        cd_model_node *node = &model->nodes.items[model->nodes.count++];
        uint32_t parent = i == root ? CD_NONE : gltf->node_numbers[tree[i].parent];
        *node = (cd_model_node){cd_gltf_name(gltf, object), parent, CD_NONE, CD_NONE, CD_NONE, CD_NONE};
        read_transform(gltf, object, node);
        node->hidden =
            json_is_false(json_object_get(cd_gltf_extension(gltf, object, "KHR_node_visibility"), "visible"));
        if (shown)
            read_contents(gltf, object, i, node);
    }
}

/* NULL where the file has no scene, or on a fault. */
static const json_t *choose_scene(cd_gltf *gltf) {
    const json_t *scenes = json_object_get(gltf->root, "scenes");
    const char *wanted = gltf->options->scene;
    size_t count = json_array_size(scenes);
    cd_gltf_set_subject(gltf, "the file");
    if (!wanted) {
        uint32_t index = cd_gltf_index(gltf, json_object_get(gltf->root, "scene"), "scene", count);
        return count > 0 ? cd_gltf_enter(gltf, scenes, "scene", index == CD_NONE ? 0 : index) : NULL;
    }
    if (wanted[0] && strspn(wanted, "0123456789") == strlen(wanted) && strtoull(wanted, NULL, 10) < count)
        return cd_gltf_enter(gltf, scenes, "scene", strtoull(wanted, NULL, 10));
    for (size_t i = 0; i < count; i++) {
        const char *name = json_string_value(json_object_get(json_array_get(scenes, i), "name"));
        if (name && strcmp(name, wanted) == 0)
            return cd_gltf_enter(gltf, scenes, "scene", i);
    }
    cd_gltf_fail(gltf, CD_ERROR_ARGUMENT, "has no scene \"%s\" among its %zu", wanted, count);
    return NULL;
}

/* Some exporters list children among the roots. Those stay under the root that they descend from. */
static void unlist_descendants(links *tree, uint32_t count) {
    for (uint32_t top = 0; top < count; top++) {
        for (uint32_t i = top; tree[top].parent == CD_NONE && i != CD_NONE; i = walk_on(tree, top, i)) {
            bool inside = i != top && tree[tree[i].parent].in_scene;
            tree[i].in_scene = inside || tree[i].listed;
            tree[i].listed &= !inside;
        }
    }
}

/* A file with no scene shows all its nodes. */
static void add_scene(cd_gltf *gltf, links *tree, uint32_t count) {
    const json_t *scene = choose_scene(gltf), *roots = cd_gltf_array(gltf, scene, "nodes");
    for (uint32_t i = 0; !scene && i < count; i++)
        if (tree[i].parent == CD_NONE)
            add_subtree(gltf, tree, i, true);
    for (size_t i = 0; i < json_array_size(roots); i++) {
        uint32_t root = cd_gltf_index(gltf, json_array_get(roots, i), "node", count);
        if (root != CD_NONE)
            tree[root].listed = true;
    }
    unlist_descendants(tree, count);
    for (size_t i = 0; i < json_array_size(roots); i++) {
        uint32_t root = cd_gltf_index(gltf, json_array_get(roots, i), "node", count);
        if (root != CD_NONE && tree[root].listed && gltf->node_numbers[root] == CD_NONE)
            add_subtree(gltf, tree, root, true);
    }
}

/* Exporters also leave skeletons out of the scene, which a skin needs all the same. */
static void add_skeletons(cd_gltf *gltf, const links *tree, uint32_t count) {
    const json_t *skins = json_object_get(gltf->root, "skins");
    bool *seen = cd_gltf_borrow(gltf, json_array_size(skins), sizeof *seen);
    for (size_t i = 0, shown = gltf->model->nodes.count; i < shown && !gltf->failed; i++) {
        uint32_t skin = gltf->model->nodes.items[i].skin;
        if (skin == CD_NONE || seen[skin])
            continue;
        seen[skin] = true;
        const json_t *joints = cd_gltf_array(gltf, cd_gltf_enter(gltf, skins, "skin", skin), "joints");
        for (size_t j = 0; j < json_array_size(joints) && !gltf->failed; j++) {
            cd_gltf_set_subject(gltf, "skin %u", skin);
            uint32_t top = cd_gltf_index(gltf, json_array_get(joints, j), "node", count);
            if (top == CD_NONE || gltf->node_numbers[top] != CD_NONE)
                continue;
            while (tree[top].parent != CD_NONE)
                top = tree[top].parent;
            add_subtree(gltf, tree, top, false);
        }
    }
}

bool cd_gltf_read_nodes(cd_gltf *gltf) {
    cd_model_data *model = gltf->model;
    const json_t *meshes = json_object_get(gltf->root, "meshes");
    uint32_t count = cd_gltf_count(gltf, "nodes");
    links *tree = cd_gltf_borrow(gltf, count, sizeof *tree);
    gltf->node_numbers = cd_gltf_borrow(gltf, count, sizeof *gltf->node_numbers);
    if (!tree || !gltf->node_numbers || !cd_array_reserve(&model->nodes, count) ||
        !cd_array_resize(&model->meshes, json_array_size(meshes)) ||
        !cd_array_resize(&model->skins, cd_gltf_count(gltf, "skins")))
        return cd_gltf_fail_memory(gltf);
    memset(gltf->node_numbers, 0xff, count * sizeof *gltf->node_numbers);
    for (size_t i = 0; i < model->meshes.count; i++)
        model->meshes.items[i].name = cd_gltf_name(gltf, json_array_get(meshes, i));
    if (link_nodes(gltf, json_object_get(gltf->root, "nodes"), tree, count)) {
        add_scene(gltf, tree, count);
        add_skeletons(gltf, tree, count);
    }
    return !gltf->failed;
}
