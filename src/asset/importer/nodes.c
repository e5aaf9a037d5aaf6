/* The tree of nodes, with their skins. */
#include "asset/importer/importer.h"

#include <stdlib.h>
#include <string.h>

#define DEEPEST 10000

static void write_columns(float *out, const struct aiMatrix4x4 *matrix) {
    float rows[4][4];
    memcpy(rows, matrix, sizeof rows);
    for (int i = 0; i < 16; i++)
        out[i] = rows[i % 4][i / 4];
}

/* A glTF node has one skin, so where a node has several meshes, each gets a child. */
static int add_node(glb *file, const struct aiNode *node, int depth) {
    if (depth > DEEPEST)
        refuse("its nodes nest deeper than the limit of 10,000");
    float matrix[16];
    write_columns(matrix, &node->mTransformation);
    json_t *children = json_array();
    json_t *object = json_pack("{s:o,s:o,s:o}", "name", make_text(&node->mName), "matrix", make_numbers(matrix, 16),
                               "children", children);
    int index = glb_add(file, "nodes", object);
    if (glb_find_node(file, node->mName.data, node->mName.length) < 0)
        json_object_setn_new_nocheck(file->node_numbers, node->mName.data, node->mName.length, json_integer(index));
    if (node->mNumMeshes == 1)
        json_object_set_new(object, "mesh", json_integer(node->mMeshes[0]));
    for (unsigned i = 0; node->mNumMeshes > 1 && i < node->mNumMeshes; i++) {
        json_t *part = json_pack("{s:o,s:i}", "name", make_text(&node->mName), "mesh", (int)node->mMeshes[i]);
        json_array_append_new(children, json_integer(glb_add(file, "nodes", part)));
    }
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (!attach_marked(file, object, node->mChildren[i]))
            json_array_append_new(children, json_integer(add_node(file, node->mChildren[i], depth + 1)));
    return index;
}

static void add_skin(glb *file, int node, const struct aiMesh *mesh) {
    const struct aiMatrix4x4 identity = {.a1 = 1, .b2 = 1, .c3 = 1, .d4 = 1};
    float *binds = allocate(mesh->mNumBones + (size_t)1, sizeof(float[16]));
    json_t *joints = json_array();
    for (size_t i = 0; i <= mesh->mNumBones; i++) {
        const struct aiBone *bone = i > 0 ? mesh->mBones[i - 1] : NULL;
        int joint = bone ? glb_find_node(file, bone->mName.data, bone->mName.length) : -1;
        json_array_append_new(joints, json_integer(joint < 0 ? node : joint));
        write_columns(&binds[16 * i], joint < 0 ? &identity : &bone->mOffsetMatrix);
    }
    int accessor = glb_add_accessor(file, binds, json_array_size(joints), GL_FLOAT, 16);
    int skin = glb_add(file, "skins", json_pack("{s:o,s:i}", "joints", joints, "inverseBindMatrices", accessor));
    json_object_set_new(glb_get(file, "nodes", (size_t)node), "skin", json_integer(skin));
    free(binds);
}

void add_nodes(glb *file) {
    add_node(file, file->scene->mRootNode, 0);
    for (size_t i = 0; glb_get(file, "nodes", i); i++) {
        const struct aiMesh *mesh = glb_get_mesh(file, glb_get(file, "nodes", i));
        if (mesh && mesh->mNumBones > 0)
            add_skin(file, (int)i, mesh);
    }
}
