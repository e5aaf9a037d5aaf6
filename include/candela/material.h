/* Materials: glTF's metallic-roughness model. */
#ifndef CANDELA_MATERIAL_H
#define CANDELA_MATERIAL_H

#include <candela/math.h>
#include <candela/sampling.h>

typedef struct cd_texture {
    uint64_t id;
} cd_texture;

/* Each map multiplies its constant. */
typedef enum cd_map {
    CD_MAP_BASE_COLOR,         /* sRGB, with alpha */
    CD_MAP_METALLIC_ROUGHNESS, /* roughness in green, metallic in blue */
    CD_MAP_NORMAL,             /* tangent space, +Y up */
    CD_MAP_OCCLUSION,          /* in red */
    CD_MAP_EMISSIVE,           /* sRGB */
    CD_MAP_COUNT,
} cd_map;

typedef struct cd_material_map {
    cd_texture texture; /* zero for none */
    cd_sampling sampling;
    uint32_t uv_set;                     /* 0 or 1 */
    float offset[2], scale[2], rotation; /* as KHR_texture_transform; radians */
} cd_material_map;

typedef enum cd_alpha_mode {
    CD_ALPHA_OPAQUE,
    CD_ALPHA_MASK,
    CD_ALPHA_BLEND,
} cd_alpha_mode;

/* Zero is a real value for most of these: start from cd_material_defaults. */
typedef struct cd_material_desc {
    cd_color base_color;
    float alpha;
    float metallic, roughness;
    cd_color emissive;
    float emissive_strength;
    float normal_scale, occlusion_strength;
    cd_alpha_mode alpha_mode;
    float alpha_cutoff; /* a mask hides what lies below it */
    bool double_sided;
    bool unlit; /* shows its base colour as it is, with no light and no tone map */
    cd_material_map maps[CD_MAP_COUNT];
} cd_material_desc;

/* White, not metallic, of roughness 0.5. */
CD_API cd_material_desc cd_material_defaults(void);

#endif
