/* KHR_lights_punctual. */
#include "asset/gltf/gltf.h"

#include <math.h>
#include <string.h>

static void read_light(cd_gltf *gltf, const json_t *object, cd_light *light) {
    const char *type = cd_gltf_text(gltf, object, "type", "");
    if (strcmp(type, "spot") == 0)
        light->kind = CD_LIGHT_SPOT;
    else if (strcmp(type, "directional") == 0)
        light->kind = CD_LIGHT_DIRECTIONAL;
    else if (strcmp(type, "point") != 0)
        cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has the type \"%s\", not point, spot or directional", type);
    double color[3] = {1, 1, 1};
    cd_gltf_numbers(gltf, object, "color", color, 3);
    light->color = (cd_color){(float)fmax(color[0], 0), (float)fmax(color[1], 0), (float)fmax(color[2], 0)};
    light->intensity = (float)fmax(cd_gltf_number(gltf, object, "intensity", 1), 0);
    light->range = (float)fmax(cd_gltf_number(gltf, object, "range", 0), 0);
    const json_t *spot = cd_gltf_object(gltf, object, "spot");
    light->outer_angle = (float)fmin(fmax(cd_gltf_number(gltf, spot, "outerConeAngle", CD_PI / 4), 0), CD_PI / 2);
    light->inner_angle = (float)fmin(fmax(cd_gltf_number(gltf, spot, "innerConeAngle", 0), 0), light->outer_angle);
}

bool cd_gltf_read_lights(cd_gltf *gltf) {
    cd_gltf_set_subject(gltf, "the file");
    const json_t *list = cd_gltf_array(gltf, cd_gltf_extension(gltf, gltf->root, "KHR_lights_punctual"), "lights");
    if (!cd_array_resize(&gltf->model->lights, json_array_size(list)))
        return cd_gltf_fail_memory(gltf);
    for (size_t i = 0; i < json_array_size(list) && !gltf->failed; i++)
        read_light(gltf, cd_gltf_enter(gltf, list, "light", i), &gltf->model->lights.items[i]);
    return !gltf->failed;
}
