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

#endif
