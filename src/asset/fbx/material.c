/* Reads a material by its shader's names. A map takes the place of its value, and a weight still multiplies it. */
#include "asset/fbx/fbx.h"

#include "asset/fbx/shaders.h"
#include "asset/model/phong.h"
#include "asset/polygons/polygons.h"

#define GREY 0.8F       /* FBX's default diffuse colour */
#define WHITE_NITS 1000 /* the luminance of an emission of 1, as OpenPBR suggests */
#define BRIGHTEST 1e18
#define NAME_SIZE 96

enum { /* the alphaMode of 3ds Max's glTF Material */
    GLTF_OPAQUE = 1,
    GLTF_MASK
};

typedef struct reading {
    const cd_fbx_document *file;
    const cd_fbx_object *object;
    const cd_fbx_shader *shader;
} reading;

static const char *complete(const reading *r, const char *name, char whole[NAME_SIZE]) {
    snprintf(whole, NAME_SIZE, "%s%s", r->shader->prefix, name);
    return whole;
}

static const cd_fbx_property *find(const reading *r, const char *name) {
    return name ? cd_fbx_find_property(r->file, r->object, complete(r, name, (char[NAME_SIZE]){0})) : NULL;
}

static double get(const reading *r, const char *name, double otherwise) {
    return cd_fbx_property_get(find(r, name), (cd_vec3){otherwise}).x;
}

static bool is_on(const reading *r, const char *layer) {
    return !layer || get(r, layer, 0) != 0;
}

static bool is_inverted(const reading *r, cd_fbx_input input) {
    return get(r, r->shader->inputs[input].inverted, 0) == 1;
}

static float get_input(const reading *r, cd_fbx_input input, double otherwise, double most) {
    const cd_fbx_names *names = &r->shader->inputs[input];
    double value = is_on(r, names->layer) ? get(r, names->value, otherwise) : otherwise;
    return cd_fbx_clamp(is_inverted(r, input) ? 1 - value : value, most);
}

static cd_color get_color(const reading *r, cd_fbx_input input, bool mapped, double otherwise, double weight,
                          double most) {
    const cd_fbx_names *names = &r->shader->inputs[input];
    cd_vec3 color = mapped ? (cd_vec3){1, 1, 1}
                           : cd_fbx_property_get(is_on(r, names->layer) ? find(r, names->value) : NULL,
                                                 (cd_vec3){otherwise, otherwise, otherwise});
    return (cd_color){cd_fbx_clamp(color.x * weight, most), cd_fbx_clamp(color.y * weight, most),
                      cd_fbx_clamp(color.z * weight, most)};
}

static double get_mean(const reading *r, const char *name) {
    cd_vec3 color = cd_fbx_property_get(find(r, name), (cd_vec3){0});
    return (color.x + color.y + color.z) / 3;
}

/* Transparency is a factor times a colour, but exporters leave out either, or fill both with 1 to mean opaque. Most
 * also write the result as Opacity. So a surface is invisible only where the two agree. */
static float get_classic_alpha(const reading *r) {
    const cd_fbx_property *factor = find(r, "TransparencyFactor"), *color = find(r, "TransparentColor"),
                          *opacity = cd_fbx_find_own(r->file, r->object, cd_fbx_word("Opacity"));
    double share = get(r, "TransparencyFactor", color && color->owner == r->object),
           tint = get_mean(r, "TransparentColor");
    if ((factor && factor->bound) || (color && color->bound))
        return cd_fbx_clamp(1 - share * (color && color->owner == r->object ? tint : 1), 1);
    double alpha = 1 - share * (tint > 0 || share >= 1 ? tint : 1);
    if (opacity && opacity->has_values)
        return opacity->values[0] > 0 || alpha <= 0 ? cd_fbx_clamp(opacity->values[0], 1) : 1;
    return alpha > 0 ? cd_fbx_clamp(alpha, 1) : 1;
}

/* Blender writes roughness as a shininess of (10 (1 - roughness))², and metallic as reflection. */
static void read_classic(const cd_fbx *fbx, const reading *r, const cd_fbx_material *source, cd_material_desc *desc) {
    double shininess = fmax(get(r, "ShininessExponent", get(r, "Shininess", 20)), 0);
    desc->alpha = get_classic_alpha(r);
    if (fbx->from_blender) {
        desc->roughness = cd_fbx_clamp(1 - sqrt(shininess) / 10, 1);
        desc->metallic = cd_fbx_clamp(get(r, "ReflectionFactor", 0), 1);
        desc->normal_scale = cd_fbx_clamp(get(r, "BumpFactor", 1), BRIGHTEST);
        return;
    }
    bool shines = !source->matte && get_mean(r, "SpecularColor") * get(r, "SpecularFactor", 1) > 0;
    desc->roughness = shines ? cd_phong_get_roughness(cd_fbx_clamp(shininess, BRIGHTEST)) : 1;
}

static void read_physical(const reading *r, const uint32_t *images, cd_material_desc *desc) {
    desc->alpha = get_input(r, CD_FBX_OPACITY, 1, 1);
    desc->metallic = get_input(r, CD_FBX_METALLIC, 0, 1);
    desc->roughness = get_input(r, CD_FBX_ROUGHNESS, 0.5, 1);
    desc->normal_scale = get_input(r, CD_FBX_NORMAL, 1, BRIGHTEST);
    desc->occlusion_strength = get_input(r, CD_FBX_OCCLUSION, 1, 1);
    desc->specular = get_input(r, CD_FBX_SPECULAR, 1, 1);
    desc->specular_color = get_color(r, CD_FBX_SPECULAR_COLOR, images[CD_MAP_SPECULAR_COLOR] != CD_NONE, 1, 1, 1);
    desc->specular_glossiness = r->shader->family == CD_FBX_SPECULAR_GLOSSINESS;
    desc->ior = fmaxf(get_input(r, CD_FBX_IOR, 1.5, BRIGHTEST), 1);
    desc->sheen_color = get_color(r, CD_FBX_SHEEN_COLOR, images[CD_MAP_SHEEN_COLOR] != CD_NONE, 0,
                                  get_input(r, CD_FBX_SHEEN_WEIGHT, 1, 1), 1);
    desc->sheen_roughness = get_input(r, CD_FBX_SHEEN_ROUGHNESS, 0, 1);
    desc->transmission = images[CD_MAP_TRANSMISSION] != CD_NONE ? 1 : get_input(r, CD_FBX_TRANSMISSION, 0, 1);
    desc->clearcoat = images[CD_MAP_CLEARCOAT] != CD_NONE ? 1 : get_input(r, CD_FBX_COAT, 0, 1);
    desc->clearcoat_roughness =
        images[CD_MAP_CLEARCOAT_ROUGHNESS] != CD_NONE ? 1 : get_input(r, CD_FBX_COAT_ROUGHNESS, 0, 1);
    if (r->shader->family != CD_FBX_GLTF)
        return;
    desc->unlit = get(r, "extension|unlit", 0) != 0;
    desc->alpha_cutoff = cd_fbx_clamp(get(r, "main|alphaCutoff", 0.5), 1);
}

void cd_fbx_read_factors(const cd_fbx *fbx, const cd_fbx_material *source, cd_model_material *material) {
    const reading r = {&fbx->file, source->object, source->shader};
    cd_material_desc *desc = &material->desc;
    bool mapped = material->images[CD_MAP_BASE_COLOR] != CD_NONE;
    float weight = get_input(&r, CD_FBX_BASE_WEIGHT, 1, BRIGHTEST);
    desc->base_color = get_color(&r, CD_FBX_BASE_COLOR, mapped, GREY, mapped && weight == 0 ? 1 : weight, 1);
    double glow = (double)get_input(&r, CD_FBX_EMISSION_WEIGHT, 1, BRIGHTEST) *
                  get_input(&r, CD_FBX_LUMINANCE, WHITE_NITS, BRIGHTEST) / WHITE_NITS;
    desc->emissive =
        get_color(&r, CD_FBX_EMISSION_COLOR, material->images[CD_MAP_EMISSIVE] != CD_NONE, 0, glow, BRIGHTEST);
    if (r.shader->family == CD_FBX_CLASSIC)
        read_classic(fbx, &r, source, desc);
    else
        read_physical(&r, material->images, desc);
    if (material->separate[CD_SEPARATE_OPACITY] != CD_NONE)
        desc->alpha = 1;
}

typedef struct slot {
    cd_fbx_input input;
    cd_map map;
    cd_separate_map separate; /* or CD_SEPARATE_COUNT, where the image is the map itself */
    const char *classic;      /* where else a classic material may have it, or NULL */
    bool only_blender;
} slot;

static uint32_t use_map(cd_fbx *fbx, const reading *r, cd_fbx_material *source, const slot *s) {
    const cd_fbx_names *names = &r->shader->inputs[s->input];
    const char *name = names->map ? names->map : names->value;
    uint32_t image = name && is_on(r, names->layer) && get(r, names->enabled, 1) != 0
                         ? cd_fbx_use_texture(fbx, source, complete(r, name, (char[NAME_SIZE]){0}), s->map)
                         : CD_NONE;
    return image == CD_NONE && r->shader->family == CD_FBX_CLASSIC && s->classic &&
                   (fbx->from_blender || !s->only_blender)
               ? cd_fbx_use_texture(fbx, source, s->classic, s->map)
               : image;
}

/* Scene files of version 1 number a model's images in this order. */
static void read_maps(cd_fbx *fbx, const reading *r, cd_fbx_material *source, cd_model_material *material) {
    static const slot slots[] = {
        {CD_FBX_BASE_COLOR, CD_MAP_BASE_COLOR, CD_SEPARATE_COUNT},
        {CD_FBX_EMISSION_COLOR, CD_MAP_EMISSIVE, CD_SEPARATE_COUNT, "EmissiveFactor"},
        {CD_FBX_OCCLUSION, CD_MAP_OCCLUSION, CD_SEPARATE_COUNT},
        {CD_FBX_ROUGHNESS, CD_MAP_METALLIC_ROUGHNESS, CD_SEPARATE_ROUGHNESS, "ShininessExponent", true},
        {CD_FBX_METALLIC, CD_MAP_METALLIC_ROUGHNESS, CD_SEPARATE_METALLIC, "ReflectionFactor", true},
        {CD_FBX_NORMAL, CD_MAP_NORMAL, CD_SEPARATE_BUMP, "Bump"},
        {CD_FBX_OPACITY, CD_MAP_BASE_COLOR, CD_SEPARATE_OPACITY, "TransparencyFactor"},
        {CD_FBX_SPECULAR_COLOR, CD_MAP_SPECULAR_COLOR, CD_SEPARATE_COUNT},
        {CD_FBX_SHEEN_COLOR, CD_MAP_SHEEN_COLOR, CD_SEPARATE_COUNT},
        {CD_FBX_TRANSMISSION, CD_MAP_TRANSMISSION, CD_SEPARATE_COUNT},
        {CD_FBX_COAT, CD_MAP_CLEARCOAT, CD_SEPARATE_COUNT},
        {CD_FBX_COAT_ROUGHNESS, CD_MAP_CLEARCOAT_ROUGHNESS, CD_SEPARATE_COUNT},
    };
    for (const slot *s = slots; s < slots + CD_COUNT_OF(slots); s++) {
        cd_separate_map separate =
            s->separate == CD_SEPARATE_ROUGHNESS && is_inverted(r, s->input) ? CD_SEPARATE_GLOSSINESS : s->separate;
        *(separate < CD_SEPARATE_COUNT ? &material->separate[separate] : &material->images[s->map]) =
            use_map(fbx, r, source, s);
    }
}

/* Stingray PBS has one transform for all its maps. */
static void tile_maps(const reading *r, cd_material_desc *desc) {
    cd_vec3 scale = cd_fbx_property_get(find(r, "uv_scale"), (cd_vec3){1, 1}),
            shift = cd_fbx_property_get(find(r, "uv_offset"), (cd_vec3){0});
    if (scale.x == 1 && scale.y == 1 && shift.x == 0 && shift.y == 0)
        return;
    for (cd_material_map *map = desc->maps; map < desc->maps + CD_MAP_COUNT; map++) {
        map->scale[0] = cd_finite_or_zero((float)scale.x);
        map->scale[1] = cd_finite_or_zero((float)scale.y);
        map->offset[0] = cd_finite_or_zero((float)shift.x);
        map->offset[1] = cd_finite_or_zero((float)(1 - scale.y - shift.y));
    }
}

static void read_material(cd_fbx *fbx, cd_fbx_material *source, cd_model_material *material) {
    reading r = {&fbx->file, source->object, cd_fbx_shaders};
    while (r.shader->mark && !find(&r, r.shader->mark))
        r.shader++;
    source->shader = r.shader;
    source->matte =
        cd_word_is(cd_fbx_get_string(cd_fbx_find(&fbx->file, source->object->element, "ShadingModel"), 0), "lambert");
    read_maps(fbx, &r, source, material);
    tile_maps(&r, &material->desc);
    cd_fbx_read_factors(fbx, source, material);
    if (material->desc.alpha < 1)
        material->desc.alpha_mode = CD_ALPHA_BLEND;
    double mode = r.shader->family == CD_FBX_GLTF ? get(&r, "main|alphaMode", 0) : 0;
    if (mode == GLTF_OPAQUE)
        material->separate[CD_SEPARATE_OPACITY] = CD_NONE;
    if (mode == GLTF_MASK)
        material->desc.alpha_mode = CD_ALPHA_MASK;
}

const cd_fbx_material *cd_fbx_use_material(cd_fbx *fbx, cd_fbx_object *object) {
    cd_fbx_document *file = &fbx->file;
    cd_fbx_material *source = object ? object->made : fbx->default_material;
    if (source || !(source = cd_fbx_allocate(file, &file->arena, 1, sizeof *source)))
        return source;
    *source =
        (cd_fbx_material){object, .index = cd_polygons_add_material(
                                      file->reader, object ? cd_fbx_keep_name(file, object->name) : "DefaultMaterial")};
    if (!cd_fbx_check(file, source->index != CD_NONE) ||
        !cd_fbx_check_memory(file, cd_array_push(&fbx->materials, source)))
        return NULL;
    cd_model_material *material = &fbx->model->materials.items[source->index];
    if (object) {
        read_material(fbx, source, material);
        return object->made = source;
    }
    material->desc.base_color = (cd_color){GREY, GREY, GREY};
    material->desc.roughness = 1;
    return fbx->default_material = source;
}

/* A layer whose map is missing has its value again. A base colour stays white, since tools leave junk under its map. */
bool cd_fbx_read_images(cd_fbx *fbx) {
    if (!cd_reader_read_images(fbx->file.reader))
        return false;
    for (size_t i = 0; i < fbx->materials.count; i++) {
        const cd_fbx_material *source = fbx->materials.items[i];
        cd_model_material *material = &fbx->model->materials.items[source->index];
        for (int map = CD_MAP_SPECULAR; map < CD_MAP_COUNT; map++)
            if (material->images[map] != CD_NONE && !fbx->model->images.items[material->images[map]])
                material->images[map] = CD_NONE;
        if (source->object)
            cd_fbx_read_factors(fbx, source, material);
    }
    return true;
}
