/* The materials that tools write, each as the names of its properties. */
#ifndef CD_ASSET_FBX_SHADERS_H
#define CD_ASSET_FBX_SHADERS_H

/* A weight multiplies the colour before it. */
typedef enum cd_fbx_input {
    CD_FBX_BASE_COLOR,
    CD_FBX_BASE_WEIGHT,
    CD_FBX_EMISSION_COLOR,
    CD_FBX_EMISSION_WEIGHT,
    CD_FBX_SHEEN_COLOR,
    CD_FBX_SHEEN_WEIGHT,
    CD_FBX_SHEEN_ROUGHNESS,
    CD_FBX_LUMINANCE, /* in nits; it multiplies the emission */
    CD_FBX_METALLIC,
    CD_FBX_ROUGHNESS,
    CD_FBX_OPACITY,
    CD_FBX_NORMAL,
    CD_FBX_OCCLUSION,
    CD_FBX_SPECULAR,
    CD_FBX_SPECULAR_COLOR,
    CD_FBX_IOR,
    CD_FBX_TRANSMISSION,
    CD_FBX_COAT,
    CD_FBX_COAT_ROUGHNESS,
    CD_FBX_INPUT_COUNT,
} cd_fbx_input;

/* Each name may be NULL. */
typedef struct cd_fbx_names {
    const char *value;
    const char *map;      /* the property that a texture is connected to, where that is not `value` */
    const char *enabled;  /* a property that switches the map off with 0 */
    const char *layer;    /* likewise, for the value and the map */
    const char *inverted; /* a property that is 1 where a roughness holds glossiness */
} cd_fbx_names;

typedef enum cd_fbx_family {
    CD_FBX_CLASSIC, /* Lambert and Phong, which Blender also writes */
    CD_FBX_PHYSICAL,
    CD_FBX_SPECULAR_GLOSSINESS,
    CD_FBX_GLTF,
} cd_fbx_family;

typedef struct cd_fbx_shader {
    const char *prefix; /* of all its properties */
    const char *mark;   /* one that no shader before it in the list has; NULL in the last, which is the classic one */
    cd_fbx_family family;
    cd_fbx_names inputs[CD_FBX_INPUT_COUNT];
} cd_fbx_shader;

extern const cd_fbx_shader cd_fbx_shaders[];

#endif
