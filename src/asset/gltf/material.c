/* Materials, with their textures and samplers. */
#include "asset/gltf/gltf.h"
#include "asset/model/import.h"

#include <float.h>
#include <string.h>

enum {
    NEAREST = 9728,
    LINEAR,
    NEAREST_MIPMAP_NEAREST = 9984,
    LINEAR_MIPMAP_NEAREST,
    NEAREST_MIPMAP_LINEAR,
    LINEAR_MIPMAP_LINEAR,
    CLAMP_TO_EDGE = 33071,
    MIRRORED_REPEAT = 33648,
};

static float clamped(double value, double highest) {
    return value > 0 ? (float)CD_MIN(value, highest) : 0;
}

static cd_wrap read_wrap(cd_gltf *gltf, const json_t *sampler, const char *key) {
    size_t wrap = cd_gltf_size(gltf, sampler, key, 0);
    return wrap == CLAMP_TO_EDGE ? CD_WRAP_CLAMP : wrap == MIRRORED_REPEAT ? CD_WRAP_MIRROR : CD_WRAP_REPEAT;
}

static cd_sampling read_sampling(cd_gltf *gltf, const json_t *sampler) {
    cd_sampling sampling = {.wrap_u = read_wrap(gltf, sampler, "wrapS"), .wrap_v = read_wrap(gltf, sampler, "wrapT")};
    size_t minify = cd_gltf_size(gltf, sampler, "minFilter", LINEAR_MIPMAP_LINEAR);
    if (cd_gltf_size(gltf, sampler, "magFilter", LINEAR) == NEAREST)
        sampling.magnify = CD_FILTER_NEAREST;
    if (minify == NEAREST || minify == NEAREST_MIPMAP_NEAREST || minify == NEAREST_MIPMAP_LINEAR)
        sampling.minify = CD_FILTER_NEAREST;
    if (minify == NEAREST || minify == LINEAR)
        sampling.mip = CD_MIP_NONE;
    if (minify == NEAREST_MIPMAP_NEAREST || minify == LINEAR_MIPMAP_NEAREST)
        sampling.mip = CD_MIP_NEAREST;
    if (sampling.magnify == CD_FILTER_LINEAR && sampling.minify == CD_FILTER_LINEAR && sampling.mip == CD_MIP_LINEAR)
        sampling.anisotropy = CD_READER_ANISOTROPY;
    return sampling;
}

/* An extension's image is the one that was meant, and the plain one its fallback. But ETC1S and UASTC come last, since
 * they have lost more and take no less memory. */
const json_t *cd_gltf_find_texture_source(const json_t *texture) {
    static const char *const extensions[] = {"MSFT_texture_dds", "EXT_texture_webp", "EXT_texture_avif", NULL,
                                             "KHR_texture_basisu"};
    const json_t *source = NULL, *all = json_object_get(texture, "extensions");
    for (size_t i = 0; !source && i < CD_COUNT_OF(extensions); i++)
        source = json_object_get(extensions[i] ? json_object_get(all, extensions[i]) : texture, "source");
    return source;
}

/* Gives the image. */
static uint32_t read_texture(cd_gltf *gltf, uint32_t index, cd_sampling *sampling) {
    const json_t *samplers = json_object_get(gltf->root, "samplers");
    const json_t *texture = cd_gltf_enter(gltf, json_object_get(gltf->root, "textures"), "texture", index);
    uint32_t image = cd_gltf_index(gltf, cd_gltf_find_texture_source(texture), "image", gltf->model->images.count);
    uint32_t sampler = cd_gltf_index(gltf, json_object_get(texture, "sampler"), "sampler", json_array_size(samplers));
    *sampling = read_sampling(gltf, sampler != CD_NONE ? cd_gltf_enter(gltf, samplers, "sampler", sampler) : NULL);
    return image;
}

/* Leaves the file's number of the UV set in the map, for choose_uv_sets. */
static void read_map(cd_gltf *gltf, cd_model_material *material, cd_map kind, const json_t *info) {
    cd_material_map *map = &material->desc.maps[kind];
    material->images[kind] = CD_NONE;
    if (!info || !cd_gltf_require(gltf, info, "index"))
        return;
    const json_t *transform = cd_gltf_extension(gltf, info, "KHR_texture_transform");
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    cd_gltf_numbers(gltf, transform, "offset", offset, 2);
    cd_gltf_numbers(gltf, transform, "scale", scale, 2);
    size_t set = cd_gltf_size(gltf, transform, "texCoord", cd_gltf_size(gltf, info, "texCoord", 0));
    *map = (cd_material_map){.uv_set = (uint32_t)CD_MIN(set, UINT16_MAX),
                             .offset = {(float)offset[0], (float)offset[1]},
                             .scale = {(float)scale[0], (float)scale[1]},
                             .rotation = (float)cd_gltf_number(gltf, transform, "rotation", 0)};
    uint32_t texture = cd_gltf_index(gltf, json_object_get(info, "index"), "texture", cd_gltf_count(gltf, "textures"));
    if (texture != CD_NONE)
        material->images[kind] = read_texture(gltf, texture, &map->sampling);
    cd_gltf_set_subject(gltf, "material %td", material - gltf->model->materials.items);
}

/* A geometry has two UV sets. TEXCOORD_2 and above take the place of one that the material does not use. */
static void choose_uv_sets(cd_gltf *gltf, cd_model_material *material, uint32_t sets[2]) {
    bool taken[2] = {false, false};
    for (int kind = 0; kind < CD_MAP_COUNT; kind++)
        if (material->images[kind] != CD_NONE && material->desc.maps[kind].uv_set < 2)
            taken[material->desc.maps[kind].uv_set] = true;
    for (int kind = 0; kind < CD_MAP_COUNT; kind++) {
        uint32_t *set = &material->desc.maps[kind].uv_set;
        if (*set < 2)
            continue;
        uint32_t slot = sets[0] == *set || (sets[1] != *set && taken[1]) ? 0 : 1;
        if (material->images[kind] != CD_NONE && taken[slot] && sets[slot] != *set) {
            cd_gltf_warn(gltf, "%s uses more than two UV sets, so its map on TEXCOORD_%u is left out", gltf->subject,
                         *set);
            material->images[kind] = CD_NONE;
        }
        if (material->images[kind] != CD_NONE) {
            sets[slot] = *set;
            taken[slot] = true;
        }
        *set = slot;
    }
}

static cd_alpha_mode read_alpha_mode(cd_gltf *gltf, const json_t *object) {
    static const char *const names[] = {"OPAQUE", "MASK", "BLEND"};
    const char *name = cd_gltf_text(gltf, object, "alphaMode", "OPAQUE");
    for (size_t mode = 0; mode < CD_COUNT_OF(names); mode++)
        if (strcmp(name, names[mode]) == 0)
            return (cd_alpha_mode)mode;
    cd_gltf_fail(gltf, CD_ERROR_FORMAT, "has the alphaMode \"%s\", not OPAQUE, MASK or BLEND", name);
    return CD_ALPHA_OPAQUE;
}

static cd_color read_color(cd_gltf *gltf, const json_t *object, const char *key, double otherwise, double highest) {
    double color[3] = {otherwise, otherwise, otherwise};
    cd_gltf_numbers(gltf, object, key, color, 3);
    return (cd_color){clamped(color[0], highest), clamped(color[1], highest), clamped(color[2], highest)};
}

#define MEMBER(name) offsetof(cd_material_desc, name)

/* The numbers of the layers. Where the file has none, the material's default is glTF's too. */
const cd_gltf_factor cd_gltf_layer_factors[] = {
    {"KHR_materials_ior", "ior", MEMBER(ior), FLT_MAX},
    {"KHR_materials_specular", "specularFactor", MEMBER(specular), 1},
    {"KHR_materials_specular", "specularColorFactor", MEMBER(specular_color), FLT_MAX, true},
    {"KHR_materials_clearcoat", "clearcoatFactor", MEMBER(clearcoat), 1},
    {"KHR_materials_clearcoat", "clearcoatRoughnessFactor", MEMBER(clearcoat_roughness), 1},
    {"KHR_materials_sheen", "sheenColorFactor", MEMBER(sheen_color), 1, true},
    {"KHR_materials_sheen", "sheenRoughnessFactor", MEMBER(sheen_roughness), 1},
    {"KHR_materials_iridescence", "iridescenceFactor", MEMBER(iridescence), 1},
    {"KHR_materials_iridescence", "iridescenceIor", MEMBER(iridescence_ior), FLT_MAX},
    {"KHR_materials_iridescence", "iridescenceThicknessMinimum", MEMBER(iridescence_thickness_min), FLT_MAX},
    {"KHR_materials_iridescence", "iridescenceThicknessMaximum", MEMBER(iridescence_thickness_max), FLT_MAX},
    {"KHR_materials_anisotropy", "anisotropyStrength", MEMBER(anisotropy), 1},
    {"KHR_materials_transmission", "transmissionFactor", MEMBER(transmission), 1},
    {"KHR_materials_volume", "thicknessFactor", MEMBER(thickness), FLT_MAX},
    {"KHR_materials_volume", "attenuationColor", MEMBER(attenuation_color), 1, true},
    {"KHR_materials_volume", "attenuationDistance", MEMBER(attenuation_distance), FLT_MAX},
    {"KHR_materials_dispersion", "dispersion", MEMBER(dispersion), FLT_MAX},
    {"KHR_materials_diffuse_transmission", "diffuseTransmissionFactor", MEMBER(diffuse_transmission), 1},
    {"KHR_materials_diffuse_transmission", "diffuseTransmissionColorFactor", MEMBER(diffuse_transmission_color), 1,
     true},
    {0},
};

const cd_gltf_map_key cd_gltf_map_keys[CD_MAP_COUNT] = {
    [CD_MAP_BASE_COLOR] = {NULL, "baseColorTexture"},
    [CD_MAP_METALLIC_ROUGHNESS] = {NULL, "metallicRoughnessTexture"},
    [CD_MAP_NORMAL] = {NULL, "normalTexture"},
    [CD_MAP_OCCLUSION] = {NULL, "occlusionTexture"},
    [CD_MAP_EMISSIVE] = {NULL, "emissiveTexture"},
    [CD_MAP_SPECULAR] = {"KHR_materials_specular", "specularTexture"},
    [CD_MAP_SPECULAR_COLOR] = {"KHR_materials_specular", "specularColorTexture"},
    [CD_MAP_CLEARCOAT] = {"KHR_materials_clearcoat", "clearcoatTexture"},
    [CD_MAP_CLEARCOAT_ROUGHNESS] = {"KHR_materials_clearcoat", "clearcoatRoughnessTexture"},
    [CD_MAP_CLEARCOAT_NORMAL] = {"KHR_materials_clearcoat", "clearcoatNormalTexture"},
    [CD_MAP_SHEEN_COLOR] = {"KHR_materials_sheen", "sheenColorTexture"},
    [CD_MAP_SHEEN_ROUGHNESS] = {"KHR_materials_sheen", "sheenRoughnessTexture"},
    [CD_MAP_IRIDESCENCE] = {"KHR_materials_iridescence", "iridescenceTexture"},
    [CD_MAP_IRIDESCENCE_THICKNESS] = {"KHR_materials_iridescence", "iridescenceThicknessTexture"},
    [CD_MAP_ANISOTROPY] = {"KHR_materials_anisotropy", "anisotropyTexture"},
    [CD_MAP_TRANSMISSION] = {"KHR_materials_transmission", "transmissionTexture"},
    [CD_MAP_THICKNESS] = {"KHR_materials_volume", "thicknessTexture"},
    [CD_MAP_DIFFUSE_TRANSMISSION] = {"KHR_materials_diffuse_transmission", "diffuseTransmissionTexture"},
    [CD_MAP_DIFFUSE_TRANSMISSION_COLOR] = {"KHR_materials_diffuse_transmission", "diffuseTransmissionColorTexture"},
};

static void read_layers(cd_gltf *gltf, const json_t *object, cd_model_material *material) {
    cd_material_desc *desc = &material->desc;
    for (const cd_gltf_factor *factor = cd_gltf_layer_factors; factor->key; factor++) {
        const json_t *layer = cd_gltf_extension(gltf, object, factor->extension);
        float *value = (float *)((char *)desc + factor->member);
        if (factor->is_color)
            *(cd_color *)value = read_color(gltf, layer, factor->key, *value, factor->highest);
        else
            *value = clamped(cd_gltf_number(gltf, layer, factor->key, *value), factor->highest);
    }
    for (int kind = CD_MAP_SPECULAR; kind < CD_MAP_COUNT; kind++) {
        const json_t *info = cd_gltf_object(gltf, cd_gltf_extension(gltf, object, cd_gltf_map_keys[kind].extension),
                                            cd_gltf_map_keys[kind].key);
        read_map(gltf, material, kind, info);
        if (kind == CD_MAP_CLEARCOAT_NORMAL)
            desc->clearcoat_normal_scale = (float)cd_gltf_number(gltf, info, "scale", 1);
    }
    const json_t *anisotropy = cd_gltf_extension(gltf, object, "KHR_materials_anisotropy");
    desc->anisotropy_rotation = (float)cd_gltf_number(gltf, anisotropy, "anisotropyRotation", 0);
}

/* It takes the place of the metallic-roughness values, which a file may hold as a fallback. */
static void read_specular_glossiness(cd_gltf *gltf, const json_t *object, cd_model_material *material) {
    cd_material_desc *desc = &material->desc;
    double diffuse[4] = {1, 1, 1, 1};
    cd_gltf_numbers(gltf, object, "diffuseFactor", diffuse, 4);
    desc->specular_glossiness = true;
    desc->base_color = (cd_color){clamped(diffuse[0], 1), clamped(diffuse[1], 1), clamped(diffuse[2], 1)};
    desc->alpha = clamped(diffuse[3], 1);
    desc->metallic = 0;
    desc->roughness = 1 - clamped(cd_gltf_number(gltf, object, "glossinessFactor", 1), 1);
    desc->specular_color = read_color(gltf, object, "specularFactor", 1, 1);
    read_map(gltf, material, CD_MAP_BASE_COLOR, cd_gltf_object(gltf, object, "diffuseTexture"));
    read_map(gltf, material, CD_MAP_METALLIC_ROUGHNESS, NULL);
    read_map(gltf, material, CD_MAP_SPECULAR_COLOR, cd_gltf_object(gltf, object, "specularGlossinessTexture"));
}

/* Each separate map takes the UV set and transform of the map that it is packed into, if the material has that map. */
static void read_separate_maps(cd_gltf *gltf, const json_t *object, cd_model_material *material) {
    static const char *const keys[] = {[CD_SEPARATE_OPACITY] = "opacity", [CD_SEPARATE_BUMP] = "bump"};
    static const cd_map kinds[] = {[CD_SEPARATE_OPACITY] = CD_MAP_BASE_COLOR, [CD_SEPARATE_BUMP] = CD_MAP_NORMAL};
    for (size_t i = 0; object && i < CD_COUNT_OF(keys); i++) {
        uint32_t own = material->images[kinds[i]];
        cd_material_map map = material->desc.maps[kinds[i]];
        read_map(gltf, material, kinds[i], cd_gltf_object(gltf, object, keys[i]));
        material->separate[i] = material->images[kinds[i]];
        material->images[kinds[i]] = own;
        if (own != CD_NONE)
            material->desc.maps[kinds[i]] = map;
    }
}

/* NULL gives glTF's default material. */
static void read_material(cd_gltf *gltf, const json_t *object, cd_model_material *material) {
    const json_t *pbr = cd_gltf_object(gltf, object, "pbrMetallicRoughness");
    const json_t *normal = cd_gltf_object(gltf, object, "normalTexture");
    const json_t *occlusion = cd_gltf_object(gltf, object, "occlusionTexture");
    const json_t *strength = cd_gltf_extension(gltf, object, "KHR_materials_emissive_strength");
    double base[4] = {1, 1, 1, 1};
    cd_gltf_numbers(gltf, pbr, "baseColorFactor", base, 4);

    *material = cd_model_material_make(cd_gltf_name(gltf, object));
    cd_material_desc *desc = &material->desc;
    desc->base_color = (cd_color){clamped(base[0], 1), clamped(base[1], 1), clamped(base[2], 1)};
    desc->alpha = clamped(base[3], 1);
    desc->metallic = clamped(cd_gltf_number(gltf, pbr, "metallicFactor", 1), 1);
    desc->roughness = clamped(cd_gltf_number(gltf, pbr, "roughnessFactor", 1), 1);
    desc->emissive = read_color(gltf, object, "emissiveFactor", 0, FLT_MAX);
    desc->emissive_strength = clamped(cd_gltf_number(gltf, strength, "emissiveStrength", 1), FLT_MAX);
    desc->normal_scale = (float)cd_gltf_number(gltf, normal, "scale", 1);
    desc->occlusion_strength = clamped(cd_gltf_number(gltf, occlusion, "strength", 1), 1);
    desc->alpha_mode = read_alpha_mode(gltf, object);
    desc->alpha_cutoff = clamped(cd_gltf_number(gltf, object, "alphaCutoff", 0.5), FLT_MAX);
    desc->double_sided = cd_gltf_flag(gltf, object, "doubleSided");
    desc->unlit = cd_gltf_extension(gltf, object, "KHR_materials_unlit") != NULL;

    read_map(gltf, material, CD_MAP_BASE_COLOR, cd_gltf_object(gltf, pbr, "baseColorTexture"));
    read_map(gltf, material, CD_MAP_METALLIC_ROUGHNESS, cd_gltf_object(gltf, pbr, "metallicRoughnessTexture"));
    read_map(gltf, material, CD_MAP_NORMAL, normal);
    read_map(gltf, material, CD_MAP_OCCLUSION, occlusion);
    read_map(gltf, material, CD_MAP_EMISSIVE, cd_gltf_object(gltf, object, "emissiveTexture"));
    read_layers(gltf, object, material);
    const json_t *glossy = cd_gltf_extension(gltf, object, "KHR_materials_pbrSpecularGlossiness");
    if (glossy && !desc->unlit)
        read_specular_glossiness(gltf, glossy, material);
    read_separate_maps(gltf, cd_gltf_extension(gltf, object, CD_SEPARATE_MAPS_EXTENSION), material);
}

/* The default material follows the file's own. It is only counted once a primitive needs it. */
bool cd_gltf_read_materials(cd_gltf *gltf) {
    cd_model_data *model = gltf->model;
    const json_t *list = json_object_get(gltf->root, "materials");
    size_t count = json_array_size(list);
    gltf->materials = cd_gltf_borrow(gltf, count + 1, sizeof *gltf->materials);
    if (!gltf->materials || !cd_array_resize(&model->materials, count + 1) ||
        !cd_array_resize(&model->images, cd_gltf_count(gltf, "images")))
        return cd_gltf_fail_memory(gltf);
    for (size_t i = 0; i <= count && !gltf->failed; i++) {
        read_material(gltf, i < count ? cd_gltf_enter(gltf, list, "material", i) : NULL, &model->materials.items[i]);
        gltf->materials[i].uv_sets[1] = 1;
        choose_uv_sets(gltf, &model->materials.items[i], gltf->materials[i].uv_sets);
    }
    model->materials.count = count;
    return !gltf->failed;
}
