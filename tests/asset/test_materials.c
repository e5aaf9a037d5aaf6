/* The keys and defaults here are those of the specifications of the KHR_materials extensions. */
#include "asset/sample.h"

#define AT(member) offsetof(cd_material_desc, member)

static const struct {
    const char *extension, *key;
    size_t member;
    float otherwise;
    bool is_color;
} factors[] = {
    {"anisotropy", "anisotropyStrength", AT(anisotropy), 0},
    {"anisotropy", "anisotropyRotation", AT(anisotropy_rotation), 0},
    {"clearcoat", "clearcoatFactor", AT(clearcoat), 0},
    {"clearcoat", "clearcoatRoughnessFactor", AT(clearcoat_roughness), 0},
    {"diffuse_transmission", "diffuseTransmissionFactor", AT(diffuse_transmission), 0},
    {"diffuse_transmission", "diffuseTransmissionColorFactor", AT(diffuse_transmission_color), 1, true},
    {"dispersion", "dispersion", AT(dispersion), 0},
    {"emissive_strength", "emissiveStrength", AT(emissive_strength), 1},
    {"ior", "ior", AT(ior), 1.5f},
    {"iridescence", "iridescenceFactor", AT(iridescence), 0},
    {"iridescence", "iridescenceIor", AT(iridescence_ior), 1.3f},
    {"iridescence", "iridescenceThicknessMinimum", AT(iridescence_thickness_min), 100},
    {"iridescence", "iridescenceThicknessMaximum", AT(iridescence_thickness_max), 400},
    {"sheen", "sheenColorFactor", AT(sheen_color), 0, true},
    {"sheen", "sheenRoughnessFactor", AT(sheen_roughness), 0},
    {"specular", "specularFactor", AT(specular), 1},
    {"specular", "specularColorFactor", AT(specular_color), 1, true},
    {"transmission", "transmissionFactor", AT(transmission), 0},
    {"volume", "thicknessFactor", AT(thickness), 0},
    {"volume", "attenuationDistance", AT(attenuation_distance), 0}, /* which stands for glTF's infinity */
    {"volume", "attenuationColor", AT(attenuation_color), 1, true},
};

static cd_model_data *load_with(const char *extension, const char *key, const char *value) {
    sample file = sample_create();
    sample_set(&file, "extensionsRequired", "['KHR_materials_%s']", extension);
    sample_set(&file, "materials/0", "{'extensions': {'KHR_materials_%s': {'%s': %s}}}", extension, key, value);
    cd_model_data *model = sample_load(&file);
    assert_int_equal(model->warnings.count, 0);
    return model;
}

static void each_factor_changes_its_own_field_and_no_other(void **state) {
    (void)state;
    for (size_t set = 0; set < CD_COUNT_OF(factors); set++) {
        cd_model_data *model =
            load_with(factors[set].extension, factors[set].key, factors[set].is_color ? "[0.25, 0.5, 0.75]" : "0.25");
        for (size_t i = 0; i < CD_COUNT_OF(factors); i++) {
            const float *got = (const float *)((const char *)&model->materials.items[0].desc + factors[i].member);
            for (int k = 0; k < (factors[i].is_color ? 3 : 1); k++)
                if (got[k] != (i == set ? 0.25f * (float)(k + 1) : factors[i].otherwise))
                    fail_msg("with %s set, %s is %g", factors[set].key, factors[i].key, got[k]);
        }
        cd_shared_release(model);
    }
}

static void each_texture_fills_its_own_map_and_no_other(void **state) {
    (void)state;
    static const struct {
        const char *extension, *key;
        int map;
    } textures[] = {
        {"anisotropy", "anisotropyTexture", CD_MAP_ANISOTROPY},
        {"clearcoat", "clearcoatTexture", CD_MAP_CLEARCOAT},
        {"clearcoat", "clearcoatRoughnessTexture", CD_MAP_CLEARCOAT_ROUGHNESS},
        {"clearcoat", "clearcoatNormalTexture", CD_MAP_CLEARCOAT_NORMAL},
        {"diffuse_transmission", "diffuseTransmissionTexture", CD_MAP_DIFFUSE_TRANSMISSION},
        {"diffuse_transmission", "diffuseTransmissionColorTexture", CD_MAP_DIFFUSE_TRANSMISSION_COLOR},
        {"iridescence", "iridescenceTexture", CD_MAP_IRIDESCENCE},
        {"iridescence", "iridescenceThicknessTexture", CD_MAP_IRIDESCENCE_THICKNESS},
        {"pbrSpecularGlossiness", "diffuseTexture", CD_MAP_BASE_COLOR},
        {"pbrSpecularGlossiness", "specularGlossinessTexture", CD_MAP_SPECULAR_COLOR},
        {"sheen", "sheenColorTexture", CD_MAP_SHEEN_COLOR},
        {"sheen", "sheenRoughnessTexture", CD_MAP_SHEEN_ROUGHNESS},
        {"specular", "specularTexture", CD_MAP_SPECULAR},
        {"specular", "specularColorTexture", CD_MAP_SPECULAR_COLOR},
        {"transmission", "transmissionTexture", CD_MAP_TRANSMISSION},
        {"volume", "thicknessTexture", CD_MAP_THICKNESS},
    };
    for (size_t i = 0; i < CD_COUNT_OF(textures); i++) {
        cd_model_data *model =
            load_with(textures[i].extension, textures[i].key, "{'index': 0, 'scale': 3, 'texCoord': 1}");
        const cd_model_material *material = &model->materials.items[0];
        for (int map = 0; map < CD_MAP_COUNT; map++)
            assert_int_equal(material->images[map], map == textures[i].map ? 0 : CD_NONE);
        assert_non_null(model->images.items[0]);
        assert_int_equal(material->desc.maps[textures[i].map].uv_set, 1);
        assert_true(material->desc.clearcoat_normal_scale == (textures[i].map == CD_MAP_CLEARCOAT_NORMAL ? 3 : 1));
        cd_shared_release(model);
    }
}

static void specular_glossiness_takes_the_place_of_its_fallback(void **state) {
    (void)state;
    sample file = sample_create();
    sample_set(&file, "materials/0/extensions",
               "{'KHR_materials_pbrSpecularGlossiness': {'diffuseFactor': [0.25, 0.5, 0.75, 0.125], "
               "'specularFactor': [0.75, 0.5, 0.25], 'glossinessFactor': 0.75}}");
    cd_model_data *model = sample_load(&file);
    const cd_material_desc *desc = &model->materials.items[0].desc;
    assert_true(desc->specular_glossiness && desc->metallic == 0 && desc->roughness == 0.25f && desc->alpha == 0.125f);
    assert_true(desc->base_color.r == 0.25f && desc->base_color.b == 0.75f);
    assert_true(desc->specular_color.r == 0.75f && desc->specular_color.b == 0.25f);
    assert_int_equal(model->materials.items[0].images[CD_MAP_BASE_COLOR], CD_NONE);
    cd_shared_release(model);
}

static sample make_variants(const char *mapping) {
    sample file = sample_create();
    sample_set(&file, "materials", "[{}, {'normalTexture': {'index': 0}}]");
    sample_set(&file, "extensions", "{'KHR_materials_variants': {'variants': [{'name': 'a'}, {'name': 'b'}]}}");
    sample_set(&file, "meshes/0/primitives/0/extensions", "{'KHR_materials_variants': {'mappings': [%s]}}", mapping);
    return file;
}

static void a_variant_gets_the_images_and_tangents_that_it_needs(void **state) {
    (void)state;
    sample file = make_variants("{'material': 1, 'variants': [1]}");
    cd_model_data *model = sample_load(&file);
    assert_non_null(model->images.items[0]);
    assert_non_null(model->meshes.items[0].primitives[0].geometry->tangents);
    cd_shared_release(model);
}

static void a_mapping_must_name_a_material_and_variants_that_exist(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{'material': 2, 'variants': [1]}", "material 2"},
        {"{'material': 1, 'variants': [2]}", "variant 2"},
        {"{'variants': [0]}", "material"},
        {"{'material': 1, 'variants': 0}", "variants"},
    };
    for (size_t i = 0; i < CD_COUNT_OF(cases); i++) {
        sample file = make_variants(cases[i][0]);
        sample_refuse(&file, CD_ERROR_FORMAT, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_factor_changes_its_own_field_and_no_other),
        cmocka_unit_test(each_texture_fills_its_own_map_and_no_other),
        cmocka_unit_test(specular_glossiness_takes_the_place_of_its_fallback),
        cmocka_unit_test(a_variant_gets_the_images_and_tangents_that_it_needs),
        cmocka_unit_test(a_mapping_must_name_a_material_and_variants_that_exist),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
