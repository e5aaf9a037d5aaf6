/* KHR_materials_variants. */
#include "asset/gltf/gltf.h"

#include <string.h>

#define EXTENSION "KHR_materials_variants"

bool cd_gltf_read_variants(cd_gltf *gltf) {
    cd_gltf_set_subject(gltf, "the file");
    const json_t *list = cd_gltf_array(gltf, cd_gltf_extension(gltf, gltf->root, EXTENSION), "variants");
    if (!cd_array_resize(&gltf->model->variants, json_array_size(list)))
        return cd_gltf_fail_memory(gltf);
    for (size_t i = 0; i < json_array_size(list) && !gltf->failed; i++)
        gltf->model->variants.items[i] = cd_gltf_name(gltf, cd_gltf_enter(gltf, list, "variant", i));
    return !gltf->failed;
}

/* The geometry has the UV sets of the primitive's own material. */
static void check_uv_sets(cd_gltf *gltf, uint32_t own, uint32_t other) {
    if (memcmp(gltf->materials[own].uv_sets, gltf->materials[other].uv_sets, sizeof gltf->materials->uv_sets) != 0)
        cd_gltf_warn(gltf, "%s keeps the UV sets of its own material in a variant, though material %u uses others",
                     gltf->subject, other);
}

void cd_gltf_read_mappings(cd_gltf *gltf, const json_t *object, cd_model_primitive *primitive) {
    const json_t *list = cd_gltf_array(gltf, cd_gltf_extension(gltf, object, EXTENSION), "mappings");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        count += json_array_size(json_object_get(json_array_get(list, i), "variants"));
    primitive->mappings = list ? cd_gltf_keep(gltf, count, sizeof *primitive->mappings) : NULL;
    for (size_t i = 0; primitive->mappings && i < json_array_size(list) && !gltf->failed; i++) {
        const json_t *mapping = json_array_get(list, i), *variants = cd_gltf_array(gltf, mapping, "variants");
        cd_gltf_require(gltf, mapping, "material");
        uint32_t material =
            cd_gltf_index(gltf, json_object_get(mapping, "material"), "material", cd_gltf_count(gltf, "materials"));
        if (material == CD_NONE || gltf->failed)
            continue;
        gltf->materials[material].used = true;
        check_uv_sets(gltf, primitive->material, material);
        for (size_t k = 0; k < json_array_size(variants); k++) {
            uint32_t variant = cd_gltf_index(gltf, json_array_get(variants, k), "variant", gltf->model->variants.count);
            if (variant != CD_NONE)
                primitive->mappings[primitive->mapping_count++] = (cd_model_mapping){variant, material};
        }
    }
}
