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
        .ior = 1.5f,
        .specular = 1,
        .specular_color = {1, 1, 1},
        .clearcoat_normal_scale = 1,
        .iridescence_ior = 1.3f,
        .iridescence_thickness_min = 100,
        .iridescence_thickness_max = 400,
        .attenuation_color = {1, 1, 1},
        .diffuse_transmission_color = {1, 1, 1},
    };
    for (int map = 0; map < CD_MAP_COUNT; map++)
        desc.maps[map].scale[0] = desc.maps[map].scale[1] = 1;
    return desc;
}
