/* An FBX light has no unit. From Blender, its intensity is a hundred times its power. From other tools, an intensity
 * of 100 makes a white surface white, which takes an illuminance of π. */
#include "asset/fbx/fbx.h"

#include <float.h>

enum { /* LightType */
    POINT,
    DIRECTIONAL,
    SPOT,
    AREA
};

#define INVERSE_SQUARE 2 /* DecayType is the power of the distance */

static double get(const cd_fbx *fbx, const cd_fbx_node *node, const char *name, double otherwise) {
    return cd_fbx_get_number(&fbx->file, node->light, name, otherwise);
}

static double get_intensity(const cd_fbx *fbx, const cd_fbx_node *node, double type) {
    double intensity = get(fbx, node, "CastLightOnObject", 1) != 0 ? get(fbx, node, "Intensity", 100) / 100 : 0;
    if (fbx->from_blender)
        return type == DIRECTIONAL ? intensity : intensity / (type == AREA ? CD_PI : 4 * CD_PI);
    if (type == DIRECTIONAL)
        return CD_PI * intensity;
    double start = get(fbx, node, "DecayStart", 0), reach = node->light_reach;
    return CD_PI * intensity * reach * reach *
           pow((start > 0 ? start : 1) * fbx->unit / reach, get(fbx, node, "DecayType", 0));
}

cd_light cd_fbx_get_light(const cd_fbx *fbx, const cd_fbx_node *node) {
    double type = get(fbx, node, "LightType", POINT);
    cd_vec3 color = cd_fbx_get_vector(&fbx->file, node->light, "Color", (cd_vec3){1, 1, 1});
    cd_light light = {type == DIRECTIONAL ? CD_LIGHT_DIRECTIONAL
                      : type == SPOT      ? CD_LIGHT_SPOT
                      : type == AREA      ? CD_LIGHT_RECTANGLE
                                          : CD_LIGHT_POINT,
                      {cd_fbx_clamp(color.x, FLT_MAX), cd_fbx_clamp(color.y, FLT_MAX), cd_fbx_clamp(color.z, FLT_MAX)},
                      cd_fbx_clamp(get_intensity(fbx, node, type), FLT_MAX),
                      .no_shadows = get(fbx, node, "CastShadows", 1) == 0};
    if (type == AREA && get(fbx, node, "AreaLightShape", 0) == 1)
        light.kind = CD_LIGHT_SPHERE;
    if (type == AREA && !fbx->from_blender) { /* the node scales a square from -1 to 1 */
        light.size = cd_fbx_clamp(2 * fbx->unit * cd_vec3_length(cd_matrix_get_column(&node->world, 0)), FLT_MAX);
        light.height = cd_fbx_clamp(2 * fbx->unit * cd_vec3_length(cd_matrix_get_column(&node->world, 2)), FLT_MAX);
    }
    light.outer_angle = cd_fbx_clamp(get(fbx, node, "OuterAngle", 45) * CD_FBX_RADIANS / 2, CD_PI / 2);
    light.inner_angle = cd_fbx_clamp(get(fbx, node, "InnerAngle", 0) * CD_FBX_RADIANS / 2, light.outer_angle);
    return light;
}

static cd_box measure_meshes(const cd_fbx *fbx) {
    cd_box all = cd_box_empty();
    for (size_t i = 0; i < fbx->nodes.count; i++) {
        const cd_fbx_node *node = fbx->nodes.items[i];
        uint32_t index = fbx->model->nodes.items[node->holder].mesh;
        const cd_model_mesh *mesh = index == CD_NONE ? NULL : &fbx->model->meshes.items[index];
        for (uint32_t k = 0; mesh && k < mesh->primitive_count; k++) {
            const cd_geometry *geometry = mesh->primitives[k].geometry;
            cd_box box = {cd_vec3_add(geometry->origin, geometry->bounds.min),
                          cd_vec3_add(geometry->origin, geometry->bounds.max)};
            all = cd_box_merge(all, cd_box_transform(box, &node->world));
        }
    }
    return all;
}

bool cd_fbx_read_lights(cd_fbx *fbx) {
    cd_box meshes = measure_meshes(fbx);
    double size = cd_box_is_empty(meshes) ? 0 : cd_vec3_length(cd_vec3_subtract(meshes.max, meshes.min));
    for (size_t i = 0; i < fbx->nodes.count && !fbx->file.failed; i++) {
        cd_fbx_node *node = fbx->nodes.items[i];
        if (!node->light)
            continue;
        cd_vec3 way = cd_vec3_subtract(cd_box_get_center(meshes), cd_matrix_get_column(&node->world, 3));
        node->light_reach = fmax(fmax(cd_vec3_length(way), size / 4), fbx->unit);
        cd_light light = cd_fbx_get_light(fbx, node);
        if (light.kind != CD_LIGHT_DIRECTIONAL && !fbx->from_blender &&
            get(fbx, node, "DecayType", 0) != INVERSE_SQUARE)
            cd_fbx_warn(
                &fbx->file, "light", node->object,
                "fades with the square of the distance, so it has its own brightness only at the model's middle");
        fbx->model->nodes.items[node->holder].light = (uint32_t)fbx->model->lights.count;
        cd_fbx_check_memory(&fbx->file, cd_array_push(&fbx->model->lights, light));
    }
    return !fbx->file.failed;
}
