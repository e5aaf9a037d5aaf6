/* The built-in components that are seen, and that give light. */
#ifndef CANDELA_BUILTIN_H
#define CANDELA_BUILTIN_H

#include <candela/component.h>
#include <candela/light.h>

/* Shows a mesh. Objects that share one are instanced. */
typedef struct cd_mesh_renderer {
    cd_mesh mesh;
    cd_material material; /* for every part; zero keeps the mesh's own */
    cd_list materials;    /* of cd_material, for single parts by index; those that are not zero come first */
    bool no_shadows;      /* it casts none */
} cd_mesh_renderer;

CD_API const cd_component_type cd_mesh_renderer_type;
/* The material that one part of the mesh is shown in; zero for the default. It gives no reference. */
CD_API cd_material cd_mesh_renderer_get_material(cd_assets *assets, const cd_mesh_renderer *renderer, uint32_t part);

/* Shows a mesh that is morphed, then skinned. As in glTF, joints alone place a skinned mesh: its own object's
 * transform is ignored. */
typedef struct cd_skinned_mesh_renderer {
    cd_mesh_renderer base;
    cd_list joints;        /* of cd_object */
    cd_list inverse_binds; /* of cd_matrix, from the mesh's space to each joint's; a missing one is the identity */
    cd_list weights;       /* of float, for each morph target; a missing one is 0 */
} cd_skinned_mesh_renderer;

CD_API const cd_component_type cd_skinned_mesh_renderer_type;

/* A model's own materials, in place of a variant's index. */
#define CD_NO_VARIANT (-1)

/* The sets of materials that a model offers, as KHR_materials_variants. A model that has any gets one on its top
 * object. cd_model_get_variant_name lists them. */
typedef struct cd_variants {
    cd_model model;
    int32_t chosen; /* the index, or CD_NO_VARIANT; only cd_variants_choose changes what is seen */
} cd_variants;

CD_API const cd_component_type cd_variants_type;
/* Gives the model's mesh renderers below it the materials of the variant with this name, or else this number. NULL
 * takes the model's own. The error for an unknown one lists those that there are. */
CD_API bool cd_variants_choose(cd_world *world, cd_component variants, const char *name, cd_error *error);

/* Its struct is cd_light. By default it is a white point light of 1 candela. */
CD_API const cd_component_type cd_light_type;

/* Light from all around, which is also the background. A world uses its first that is enabled. Zeroed, it is dark. */
typedef struct cd_sky_light {
    cd_environment environment; /* zero for an even radiance of 1 */
    cd_color color;             /* multiplies it */
    float intensity;            /* likewise */
    float rotation;             /* about +Y, in radians */
} cd_sky_light;

CD_API const cd_component_type cd_sky_light_type;
/* White, of intensity 1. */
CD_API cd_sky_light cd_sky_light_defaults(void);

/* Drives builtin:lights: a ring of point lights, and the material of the model within it. Light i of n is at the angle
 * 2 pi i / n from +X towards +Z, the radius 8 + 2 (i mod 4) and the height 2 + 1.8 (i mod 3), and hues step by the
 * golden ratio. A change takes effect at the world's next update. */
typedef struct cd_light_ring {
    uint32_t count;     /* from 1 to 10,000; 32 by default */
    float intensity;    /* of each, from 0.1 to 8 candela */
    cd_falloff falloff; /* classic by default */
    float range;        /* of each, in metres */
    bool maps;          /* the model shows `mapped`; otherwise the constants that follow */
    cd_color base_color;
    float metallic, roughness, occlusion;

    cd_object lamps;    /* its children are the lights, which the ring adds and removes */
    cd_mesh bulb;       /* shown at each light; zero for none */
    cd_object model;    /* with a mesh renderer; zero for none */
    cd_material mapped; /* with the maps */
    uint64_t applied;   /* the ring's own: a digest of what it last showed */
} cd_light_ring;

CD_API const cd_component_type cd_light_ring_type;

#endif
