/* The built-in components for meshes and lights. */
#ifndef CANDELA_BUILTIN_H
#define CANDELA_BUILTIN_H

#include <candela/component.h>
#include <candela/light.h>

/* Draws a mesh. Objects that share a mesh are instanced. */
typedef struct cd_mesh_renderer {
    cd_mesh mesh;
    cd_material material; /* overrides the material of every part; zero keeps the mesh's own */
    cd_list materials;    /* of cd_material, by part; an entry that is not zero overrides `material` */
    bool no_shadows;      /* the mesh casts no shadows */
} cd_mesh_renderer;

CD_API const cd_component_type cd_mesh_renderer_type;
CD_API cd_mesh_renderer cd_mesh_renderer_defaults(void);
/* Returns the material that one part is drawn with, or zero for the default. The caller gets no reference. */
CD_API cd_material cd_mesh_renderer_get_material(cd_assets *assets, const cd_mesh_renderer *renderer, uint32_t part);

/* Draws a mesh that is morphed and then skinned. As in glTF, only the joints place a skinned mesh, and the transform of
 * its own object is ignored. */
typedef struct cd_skinned_mesh_renderer {
    cd_mesh_renderer base;
    cd_list joints;        /* of cd_object */
    cd_list inverse_binds; /* of cd_matrix, from the mesh's space to each joint's; a missing one is the identity */
    cd_list weights;       /* of float, for each morph target; a missing one is 0 */
} cd_skinned_mesh_renderer;

CD_API const cd_component_type cd_skinned_mesh_renderer_type;
CD_API cd_skinned_mesh_renderer cd_skinned_mesh_renderer_defaults(void);

/* Varies the meshes at and below its object without a material of their own, so they stay instanced. A mesh takes the
 * nearest enabled tint, from its own object upwards. */
typedef struct cd_tint {
    cd_color color;  /* multiplies the base colour; white by default */
    float custom[4]; /* free numbers, which a shader of yours reads with cd_custom() */
} cd_tint;

CD_API const cd_component_type cd_tint_type;
CD_API cd_tint cd_tint_defaults(void);

/* Marks the root of an instance of a prefab, so that a scene file saves only the reference and what differs from it.
 * cd_prefab_instantiate fills it. Destroy it to turn the instance into ordinary objects. */
typedef struct cd_prefab {
    cd_list path;     /* of char: the absolute path of the prefab's file, with a closing zero */
    uint32_t reading; /* which of the world's readings of prefabs the instance was made from */
    cd_list members;  /* of cd_object: one for each object of the prefab */
} cd_prefab;

CD_API const cd_component_type cd_prefab_type;
CD_API cd_prefab cd_prefab_defaults(void);

/* Names a scene's layers for the editor. It has no other effect. */
typedef struct cd_layer_names {
    char names[2048]; /* a line for each layer, from layer 0 */
} cd_layer_names;

CD_API const cd_component_type cd_layer_names_type;
CD_API cd_layer_names cd_layer_names_defaults(void);

/* As a variant's index, this stands for the model's own materials. */
#define CD_NO_VARIANT (-1)

/* The material variants of a model (KHR_materials_variants). A model that has any gets this component on its top
 * object. cd_model_get_variant_name lists them. */
typedef struct cd_variants {
    cd_model model;
    int32_t chosen; /* the index, or CD_NO_VARIANT; only cd_variants_choose changes what is seen */
} cd_variants;

CD_API const cd_component_type cd_variants_type;
CD_API cd_variants cd_variants_defaults(void);
/* Assigns a variant's materials to the model's mesh renderers. `name` is the variant's name or index, and NULL restores
 * the model's own materials. The error for an unknown variant lists the known ones. */
CD_API bool cd_variants_choose(cd_world *world, cd_component variants, const char *name, cd_error *error);

/* The light component, whose struct is cd_light. By default it is a white point light of 1 candela. */
CD_API const cd_component_type cd_light_type;
CD_API cd_light cd_light_defaults(void);

/* Image-based lighting from an environment, which is also the background. A world uses its first enabled sky light. A
 * zeroed struct is dark, so start from cd_sky_light_defaults. */
typedef struct cd_sky_light {
    cd_environment environment; /* zero for a uniform radiance of 1 */
    cd_color color;             /* multiplies the radiance */
    float intensity;            /* also multiplies the radiance */
    float rotation;             /* about +Y, in radians */
} cd_sky_light;

CD_API const cd_component_type cd_sky_light_type;
/* Returns a white sky light of intensity 1. */
CD_API cd_sky_light cd_sky_light_defaults(void);

/* Drives builtin:lights: a ring of point lights, and the material of the model within it. Light i of n is at the angle
 * 2 pi i / n from +X towards +Z, the radius 8 + 2 (i mod 4) and the height 2 + 1.8 (i mod 3), and hues step by the
 * golden ratio. A change takes effect at the world's next update. */
typedef struct cd_light_ring {
    uint32_t count;     /* from 1 to 10,000; 32 by default */
    float intensity;    /* of each light, from 0.1 to 8 candela */
    cd_falloff falloff; /* classic by default */
    float range;        /* of each light, in metres */
    bool maps;          /* the model uses `mapped` if set, and otherwise the constants that follow */
    cd_color base_color;
    float metallic, roughness, occlusion;

    cd_object lamps;    /* its children are the lights, which the ring adds and removes */
    cd_mesh bulb;       /* shown at each light; zero for none */
    cd_object model;    /* the object whose material the ring sets; zero for none */
    cd_material mapped; /* the textured material */
    uint64_t applied;   /* private: a hash of the fields that were last applied */
} cd_light_ring;

CD_API const cd_component_type cd_light_ring_type;
CD_API cd_light_ring cd_light_ring_defaults(void);

#endif
