#include "asset/gltf/gltf.h"

static bool read_skin(cd_gltf *gltf, uint32_t index, cd_model_skin *skin) {
    const json_t *object = cd_gltf_enter(gltf, json_object_get(gltf->root, "skins"), "skin", index);
    const json_t *joints = cd_gltf_array(gltf, object, "joints");
    uint32_t count = (uint32_t)json_array_size(joints);
    cd_accessor *binds =
        cd_gltf_accessor(gltf, json_object_get(object, "inverseBindMatrices"), "its inverse bind matrices", 16, 16);
    if (count == 0)
        return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has no joints");
    if (binds && binds->count < count)
        return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has %u joints, but accessor %u holds only %u inverse bind matrices",
                            count, binds->index, binds->count);
    const float *columns = binds ? cd_gltf_keep_floats(gltf, binds) : NULL;
    *skin = (cd_model_skin){count, cd_gltf_keep(gltf, count, sizeof *skin->joints),
                            cd_gltf_keep(gltf, count, sizeof *skin->inverse_binds)};
    for (size_t i = 0; i < count && !gltf->failed; i++) {
        uint32_t node = cd_gltf_index(gltf, json_array_get(joints, i), "node", cd_gltf_count(gltf, "nodes"));
        if (node == CD_NONE)
            return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has a joint that is not a node");
        skin->joints[i] = gltf->node_numbers[node];
        skin->inverse_binds[i] = cd_matrix_identity();
        for (int row = 0; columns && row < 3; row++)
            for (int column = 0; column < 4; column++)
                skin->inverse_binds[i].m[row][column] = columns[16 * i + 4 * (size_t)column + row];
    }
    return !gltf->failed;
}

/* Only the skins that the scene uses are kept, since the joints of others may lie outside it. */
bool cd_gltf_read_skins(cd_gltf *gltf) {
    cd_model_data *model = gltf->model;
    uint32_t *numbers = cd_gltf_borrow(gltf, model->skins.count, sizeof *numbers); /* plus one */
    model->skins.count = 0;
    for (size_t i = 0; i < model->nodes.count && !gltf->failed; i++) {
        uint32_t *skin = &model->nodes.items[i].skin;
        if (*skin == CD_NONE)
            continue;
        if (!numbers[*skin]) {
            read_skin(gltf, *skin, &model->skins.items[model->skins.count++]);
            numbers[*skin] = (uint32_t)model->skins.count;
        }
        *skin = numbers[*skin] - 1;
    }
    return !gltf->failed;
}

bool cd_gltf_check_joints(cd_gltf *gltf) {
    const cd_model_data *model = gltf->model;
    for (size_t i = 0; i < model->nodes.count; i++) {
        const cd_model_node *node = &model->nodes.items[i];
        if (node->skin == CD_NONE)
            continue;
        const cd_model_mesh *mesh = &model->meshes.items[node->mesh];
        uint32_t joints = model->skins.items[node->skin].joint_count;
        for (uint32_t j = 0; j < mesh->primitive_count; j++) {
            uint32_t needed = mesh->primitives[j].geometry->joint_count;
            if (needed > joints) {
                cd_gltf_set_subject(gltf, "mesh %u", node->mesh);
                return cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has the joint index %u, but its skin has only %u joints",
                                    needed - 1, joints);
            }
        }
    }
    return true;
}
