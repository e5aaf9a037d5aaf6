#include "asset/3ds/3ds.h"
#include "asset/model/phong.h"

#include <string.h>

enum {
    COLOR_F = 0x0010,
    COLOR_24 = 0x0011,
    LIN_COLOR_24 = 0x0012,
    LIN_COLOR_F = 0x0013,
    INT_PERCENTAGE = 0x0030,
    FLOAT_PERCENTAGE = 0x0031,
    MAT_NAME = 0xa000,
    MAT_DIFFUSE = 0xa020,
    MAT_SPECULAR = 0xa030,
    MAT_SHININESS = 0xa040,
    MAT_SHIN2PCT = 0xa041,
    MAT_TRANSPARENCY = 0xa050,
    MAT_SELF_ILPCT = 0xa084,
    MAT_TEXMAP = 0xa200,
    MAT_OPACMAP = 0xa210,
    MAT_BUMPMAP = 0xa230,
    MAT_MAPNAME = 0xa300,
    MAT_SELFIMAP = 0xa33d,
    MAT_MAP_TILING = 0xa351,
    MAT_MAP_USCALE = 0xa354,
    MAT_MAP_VSCALE = 0xa356,
    MAT_MAP_UOFFSET = 0xa358,
    MAT_MAP_VOFFSET = 0xa35a,
};

enum { /* bits of MAT_MAP_TILING */
    MIRRORED = 0x2,
    NOT_TILED = 0x10
};

static float clamp(double value) {
    return value > 0 ? (float)fmin(value, 1) : 0;
}

static float tame(double value) {
    return fabs(value) < 1e30 ? (float)value : 0;
}

/* Where there are two, the linear one comes last. */
static cd_color read_color(cd_3ds *file, cd_3ds_chunk chunk, cd_color color) {
    for (cd_3ds_chunk each; cd_3ds_next(file, &chunk, &each);) {
        const uint8_t *bytes = each.id == COLOR_24 || each.id == LIN_COLOR_24 ? cd_3ds_take(file, &each, 3) : NULL;
        if (bytes)
            color = (cd_color){(float)bytes[0] / 255, (float)bytes[1] / 255, (float)bytes[2] / 255};
        if (each.id == COLOR_F || each.id == LIN_COLOR_F) {
            cd_vec3 rgb = cd_3ds_take_vector(file, &each);
            color = (cd_color){clamp(rgb.x), clamp(rgb.y), clamp(rgb.z)};
        }
    }
    return color;
}

/* From 0 to 1. */
static float read_share(cd_3ds *file, cd_3ds_chunk chunk) {
    for (cd_3ds_chunk each; cd_3ds_next(file, &chunk, &each);)
        if (each.id == INT_PERCENTAGE || each.id == FLOAT_PERCENTAGE)
            return clamp(each.id == INT_PERCENTAGE ? cd_3ds_take_uint16(file, &each) / 100.0
                                                   : cd_3ds_take_float(file, &each));
    return 0;
}

/* Gives its image, or CD_NONE. It sets the placement of `kind`, or shares that where the material has such a map. */
static uint32_t read_map(cd_3ds *file, cd_3ds_chunk chunk, cd_model_material *material, cd_map kind) {
    const char *name = "";
    float scale[2] = {1, 1}, offset[2] = {0, 0};
    uint32_t tiling = 0;
    for (cd_3ds_chunk each; cd_3ds_next(file, &chunk, &each);) {
        if (each.id == MAT_MAPNAME)
            name = cd_3ds_take_name(file, &each);
        else if (each.id == MAT_MAP_TILING)
            tiling = cd_3ds_take_uint16(file, &each);
        else if (each.id == MAT_MAP_USCALE || each.id == MAT_MAP_VSCALE)
            scale[each.id == MAT_MAP_VSCALE] = tame(cd_3ds_take_float(file, &each));
        else if (each.id == MAT_MAP_UOFFSET || each.id == MAT_MAP_VOFFSET)
            offset[each.id == MAT_MAP_VOFFSET] = tame(cd_3ds_take_float(file, &each));
    }
    if (!name[0] || file->failed)
        return CD_NONE;
    for (int i = 0; i < 2; i++) /* a mirrored tile holds the image and its reflection */
        scale[i] = (scale[i] == 0 ? 1 : scale[i]) * (tiling & MIRRORED ? 2.0F : 1.0F);
    cd_wrap wrap = tiling & MIRRORED ? CD_WRAP_MIRROR : tiling & NOT_TILED ? CD_WRAP_CLAMP : CD_WRAP_REPEAT;
    if (material->images[kind] == CD_NONE)
        material->desc.maps[kind] = (cd_material_map){
            .sampling = {.wrap_u = wrap, .wrap_v = wrap, .anisotropy = CD_READER_ANISOTROPY},
            .offset = {offset[0], 1 - scale[1] - offset[1]}, /* v runs down */
            .scale = {scale[0], scale[1]},
        };
    uint32_t image = cd_reader_name_image(file->reader, file->reader->path, name, strlen(name));
    file->failed |= image == CD_NONE;
    return image;
}

void cd_3ds_read_material(cd_3ds *file, cd_3ds_chunk chunk) {
    uint32_t index = cd_polygons_add_material(file->reader, "");
    if ((file->failed |= index == CD_NONE))
        return;
    cd_model_material *material = &file->reader->model->materials.items[index];
    cd_material_desc *desc = &material->desc;
    cd_color specular = {0};
    float shininess = 0, strength = 1, transparency = 0, glow = 0;
    for (cd_3ds_chunk each; cd_3ds_next(file, &chunk, &each);) {
        if (each.id == MAT_NAME) {
            const char *name = cd_3ds_take_name(file, &each);
            cd_3ds_list_name(file, file->materials, name, index);
            cd_3ds_check_memory(file, (material->name = cd_reader_keep_name(file->reader, name, strlen(name))));
        }
        desc->base_color = each.id == MAT_DIFFUSE ? read_color(file, each, desc->base_color) : desc->base_color;
        specular = each.id == MAT_SPECULAR ? read_color(file, each, specular) : specular;
        shininess = each.id == MAT_SHININESS ? read_share(file, each) : shininess;
        strength = each.id == MAT_SHIN2PCT ? read_share(file, each) : strength;
        transparency = each.id == MAT_TRANSPARENCY ? read_share(file, each) : transparency;
        glow = each.id == MAT_SELF_ILPCT ? read_share(file, each) : glow;
        if (each.id == MAT_TEXMAP)
            material->images[CD_MAP_BASE_COLOR] = read_map(file, each, material, CD_MAP_BASE_COLOR);
        else if (each.id == MAT_SELFIMAP)
            material->images[CD_MAP_EMISSIVE] = read_map(file, each, material, CD_MAP_EMISSIVE);
        else if (each.id == MAT_OPACMAP)
            material->separate[CD_SEPARATE_OPACITY] = read_map(file, each, material, CD_MAP_BASE_COLOR);
        else if (each.id == MAT_BUMPMAP)
            material->separate[CD_SEPARATE_BUMP] = read_map(file, each, material, CD_MAP_NORMAL);
    }
    if (material->images[CD_MAP_BASE_COLOR] != CD_NONE) /* a map takes the place of its colour */
        desc->base_color = (cd_color){1, 1, 1};
    desc->emissive = (cd_color){glow * desc->base_color.r, glow * desc->base_color.g, glow * desc->base_color.b};
    if (material->images[CD_MAP_EMISSIVE] != CD_NONE) {
        desc->emissive = (cd_color){1, 1, 1};
    } else if (glow > 0) {
        material->images[CD_MAP_EMISSIVE] = material->images[CD_MAP_BASE_COLOR];
        desc->maps[CD_MAP_EMISSIVE] = desc->maps[CD_MAP_BASE_COLOR];
    }
    bool shines = strength * (specular.r + specular.g + specular.b) > 0;
    desc->roughness = shines ? cd_phong_get_roughness(exp2f(10 * shininess)) : 1;
    desc->alpha = transparency < 1 ? 1 - transparency : 1; /* nobody means an invisible surface */
    desc->alpha_mode = desc->alpha < 1 ? CD_ALPHA_BLEND : CD_ALPHA_OPAQUE;
}
