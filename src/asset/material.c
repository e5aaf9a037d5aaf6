#include <candela/material.h>

cd_material_desc cd_material_defaults(void) {
    cd_material_desc desc = {
        .base_color = {1, 1, 1},
        .alpha = 1,
        .roughness = 0.5f,
        .emissive_strength = 1,
        .normal_scale = 1,
        .occlusion_strength = 1,
        .alpha_cutoff = 0.5f,
    };
    for (int map = 0; map < CD_MAP_COUNT; map++)
        desc.maps[map].scale[0] = desc.maps[map].scale[1] = 1;
    return desc;
}
