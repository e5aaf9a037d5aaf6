/* Materials as assets, and the tables of their fields. */
#include "asset/store/store.h"
#include "base/error.h"
#include "base/reflect.h"

#include <math.h>

static const char *const alpha_modes[] = {"opaque", "mask", "blend", NULL};
static const char *const filters[] = {"linear", "nearest", NULL};
static const char *const mip_filters[] = {"linear", "nearest", "none", NULL};
static const char *const wraps[] = {"repeat", "clamp", "mirror", NULL};

#define MATERIAL(...) CD_FIELD(cd_material_desc, __VA_ARGS__)
static const cd_field material_fields[] = {
    MATERIAL(base_color, CD_TYPE_COLOR, .max = INFINITY,
             .help = "The diffuse colour of a dielectric, or the reflected colour of a metal"),
    MATERIAL(alpha, CD_TYPE_FLOAT, .max = 1, .help = "The opacity, from 0 to 1. The alpha mode says how it is used"),
    MATERIAL(metallic, CD_TYPE_FLOAT, .max = 1,
             .help = "How metallic the surface is: 0 for a dielectric, and 1 for a metal"),
    MATERIAL(roughness, CD_TYPE_FLOAT, .max = 1,
             .help = "How rough the surface is: 0 for a mirror, and 1 for a matte surface"),
    MATERIAL(emissive, CD_TYPE_COLOR, .max = INFINITY, .help = "The colour of the light that the surface emits"),
    MATERIAL(emissive_strength, CD_TYPE_FLOAT, .max = INFINITY, .help = "Multiplies the emissive colour"),
    MATERIAL(normal_scale, CD_TYPE_FLOAT, .help = "The strength of the normal map"),
    MATERIAL(occlusion_strength, CD_TYPE_FLOAT, .max = 1, .help = "The strength of the ambient occlusion map"),
    MATERIAL(alpha_mode, CD_TYPE_ENUM, .choices = alpha_modes,
             .help = "Whether alpha is ignored (opaque), tested against a cutoff (mask) or blended"),
    MATERIAL(alpha_cutoff, CD_TYPE_FLOAT, .max = INFINITY,
             .help = "In the mask mode, the surface is hidden where its alpha is below this"),
    MATERIAL(double_sided, CD_TYPE_BOOL, .help = "Draws back faces as well as front faces"),
    MATERIAL(unlit, CD_TYPE_BOOL, .help = "Shows the base colour without any lighting"),
    MATERIAL(queue, CD_TYPE_UINT, .max = CD_QUEUE_LAST,
             .help = "The render queue, which sets the order of drawing. 0 takes the usual queue"),
    MATERIAL(ior, CD_TYPE_FLOAT, .max = INFINITY, .help = "The index of refraction"),
    MATERIAL(specular, CD_TYPE_FLOAT, .max = 1, .help = "Scales the specular reflection of a dielectric"),
    MATERIAL(specular_color, CD_TYPE_COLOR, .max = INFINITY, .help = "Tints the specular reflection of a dielectric"),
    MATERIAL(specular_glossiness, CD_TYPE_BOOL,
             .help = "Uses the specular-glossiness model, in which the specular colour is the reflectance itself"),
    MATERIAL(clearcoat, CD_TYPE_FLOAT, .max = 1, .help = "The strength of the clearcoat, a layer like varnish"),
    MATERIAL(clearcoat_roughness, CD_TYPE_FLOAT, .max = 1, .help = "The roughness of the clearcoat"),
    MATERIAL(clearcoat_normal_scale, CD_TYPE_FLOAT, .help = "The strength of the clearcoat's normal map"),
    MATERIAL(sheen_color, CD_TYPE_COLOR, .max = 1, .help = "The colour of the sheen that cloth has at grazing angles"),
    MATERIAL(sheen_roughness, CD_TYPE_FLOAT, .max = 1, .help = "The roughness of the sheen, which spreads it wider"),
    MATERIAL(iridescence, CD_TYPE_FLOAT, .max = 1, .help = "The strength of thin-film iridescence"),
    MATERIAL(iridescence_ior, CD_TYPE_FLOAT, .max = INFINITY, .help = "The thin film's index of refraction"),
    MATERIAL(iridescence_thickness_min, CD_TYPE_FLOAT, .max = INFINITY, .unit = "nm",
             .help = "The thin film's thickness where its thickness map is 0"),
    MATERIAL(iridescence_thickness_max, CD_TYPE_FLOAT, .max = INFINITY, .unit = "nm",
             .help = "The thin film's thickness where its thickness map is 1"),
    MATERIAL(anisotropy, CD_TYPE_FLOAT, .max = 1, .help = "Stretches reflections, as on brushed metal"),
    MATERIAL(anisotropy_rotation, CD_TYPE_FLOAT, .unit = "rad",
             .help = "The direction of the anisotropy, as an angle from the tangent"),
    MATERIAL(transmission, CD_TYPE_FLOAT, .max = 1,
             .help = "The fraction of light that passes through the surface, as in glass"),
    MATERIAL(thickness, CD_TYPE_FLOAT, .max = INFINITY,
             .help = "The thickness of a refracting volume. 0 makes the surface a thin wall"),
    MATERIAL(attenuation_color, CD_TYPE_COLOR, .max = 1,
             .help = "The colour that white light has after the attenuation distance inside the volume"),
    MATERIAL(attenuation_distance, CD_TYPE_FLOAT, .max = INFINITY, .unit = "m",
             .help = "The distance after which white light has the attenuation colour. 0 turns attenuation off"),
    MATERIAL(dispersion, CD_TYPE_FLOAT, .max = INFINITY,
             .help = "How strongly refraction splits colours, as 20 divided by the Abbe number"),
    MATERIAL(diffuse_transmission, CD_TYPE_FLOAT, .max = 1,
             .help = "The fraction of diffuse light that passes through the surface, as in a leaf"),
    MATERIAL(diffuse_transmission_color, CD_TYPE_COLOR, .max = 1,
             .help = "Tints the diffuse light that passes through the surface"),
};

#define MAP(...) CD_FIELD(cd_material_map, __VA_ARGS__)
#define SAMPLING(member, ...) CD_FIELD_NAMED(#member, cd_material_map, sampling.member, __VA_ARGS__)
static const cd_field map_fields[] = {
    MAP(texture, CD_TYPE_TEXTURE, .help = "The texture, which multiplies the material's constant"),
    MAP(uv_set, CD_TYPE_UINT, .max = 1, .help = "The set of texture coordinates to use"),
    MAP(offset, CD_TYPE_FLOAT, .help = "The offset that is added to the texture coordinates"),
    MAP(scale, CD_TYPE_FLOAT, .help = "The scale of the texture coordinates"),
    MAP(rotation, CD_TYPE_FLOAT, .unit = "rad", .help = "The rotation of the texture coordinates"),
    SAMPLING(magnify, CD_TYPE_ENUM, .choices = filters, .help = "The filter where texels are larger than pixels"),
    SAMPLING(minify, CD_TYPE_ENUM, .choices = filters, .help = "The filter where texels are smaller than pixels"),
    SAMPLING(mip, CD_TYPE_ENUM, .choices = mip_filters, .help = "The filter between mip levels"),
    SAMPLING(wrap_u, CD_TYPE_ENUM, .choices = wraps, .help = "The wrap mode beyond the left and right edges"),
    SAMPLING(wrap_v, CD_TYPE_ENUM, .choices = wraps, .help = "The wrap mode beyond the top and bottom edges"),
    SAMPLING(anisotropy, CD_TYPE_UINT, .help = "The maximum number of taps of anisotropic filtering"),
};

cd_fields cd_material_get_fields(void) {
    return (cd_fields)CD_FIELDS(material_fields);
}

cd_fields cd_material_map_get_fields(void) {
    return (cd_fields)CD_FIELDS(map_fields);
}

static void finish(void *data) {
    cd_shared_release(((cd_material_content *)data)->shader);
}

cd_material_content *cd_material_content_create(const cd_material_desc *desc, cd_error *error) {
    cd_material_content *material = cd_shared_create(sizeof *material, finish);
    if (material)
        material->desc = *desc;
    else
        cd_error_memory(error);
    return material;
}

static cd_material_content *check_and_copy(const cd_material_desc *desc, cd_error *error) {
    bool ok = cd_fields_check(cd_material_get_fields(), desc, error);
    for (int map = 0; ok && map < CD_MAP_COUNT; map++)
        ok = cd_fields_check(cd_material_map_get_fields(), &desc->maps[map], error);
    if (!ok)
        cd_error_prefix(error, "material");
    return ok ? cd_material_content_create(desc, error) : NULL;
}

cd_material cd_material_create(cd_assets *assets, const char *name, const cd_material_desc *desc, cd_error *error) {
    if (!cd_given(error, assets) || !cd_given(error, desc))
        return (cd_material){0};
    return (cd_material){cd_asset_create(assets, CD_TYPE_MATERIAL, name, check_and_copy(desc, error), error)};
}

cd_material cd_material_copy(cd_assets *assets, cd_material material, cd_error *error) {
    if (!cd_given(error, assets) || !cd_asset_retain_as(assets, material.id, CD_TYPE_MATERIAL, error))
        return (cd_material){0};
    const void *content = cd_asset_get_content(assets, material.id, CD_TYPE_MATERIAL); /* which never changes */
    cd_asset copy = cd_asset_create(assets, CD_TYPE_MATERIAL, cd_asset_get_name(assets, material.id), content, error);
    cd_asset_release(assets, material.id);
    return (cd_material){copy};
}

bool cd_material_update(cd_assets *assets, cd_material material, const cd_material_desc *desc, cd_error *error) {
    if (!cd_given(error, assets) || !cd_given(error, desc))
        return false;
    const cd_material_content *before = cd_asset_get_content(assets, material.id, CD_TYPE_MATERIAL);
    cd_material_content *content = check_and_copy(desc, error);
    if (before && content)
        content->shader = cd_shared_retain(before->shader);
    cd_shared_release(before);
    return cd_asset_update(assets, material.id, CD_TYPE_MATERIAL, content, error);
}

bool cd_material_get(cd_assets *assets, cd_material material, cd_material_desc *desc, cd_error *error) {
    if (!cd_given(error, assets) || !cd_given(error, desc))
        return false;
    const cd_material_content *content = cd_asset_get_content(assets, material.id, CD_TYPE_MATERIAL);
    if (!content)
        return cd_fail(error, CD_ERROR_STALE_HANDLE, "the material is released, or was never made by this engine");
    *desc = content->desc;
    cd_shared_release(content);
    return true;
}
