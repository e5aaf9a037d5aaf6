/* The FBX 7 reader, which turns a document into a model in metres with +Y up.
 *
 * Autodesk publishes no specification. The meaning of the properties follows the FBX SDK's manual, and what the ufbx
 * project has found out about the files that tools write. */
#ifndef CD_ASSET_FBX_FBX_H
#define CD_ASSET_FBX_FBX_H

#include "asset/fbx/document.h"
#include "base/vectors.h"

#define CD_FBX_RADIANS (CD_PI / 180) /* in a degree */

/* The properties that place a node. */
typedef enum cd_fbx_term {
    CD_FBX_TRANSLATION,
    CD_FBX_ROTATION_OFFSET,
    CD_FBX_SCALING_OFFSET,
    CD_FBX_ROTATION_PIVOT,
    CD_FBX_SCALING_PIVOT,
    CD_FBX_ROTATION,
    CD_FBX_PRE_ROTATION,
    CD_FBX_POST_ROTATION,
    CD_FBX_SCALING,
    CD_FBX_TERM_COUNT,
} cd_fbx_term;

/* How a parent's scale reaches its child, by the values of InheritType. */
typedef enum cd_fbx_inheritance {
    CD_FBX_INHERIT_BY_AXIS, /* it multiplies the child's own scale, so nothing shears */
    CD_FBX_INHERIT_WHOLE,
    CD_FBX_INHERIT_NONE, /* it only moves the child: Maya's "segment scale compensate" */
} cd_fbx_inheritance;

/* One of the file's Model objects, which becomes up to three kinds of node in the model. */
typedef struct cd_fbx_node {
    cd_fbx_object *object;
    struct cd_fbx_node *parent, *first_child, *next_sibling;
    const cd_fbx_property *terms[CD_FBX_TERM_COUNT]; /* each may be NULL */
    int rotation_order;
    cd_fbx_inheritance inheritance;
    bool even_scale;     /* the scale that it passes on is the same on all axes, in every take */
    bool even_inherited; /* and so is the share of that which comes from its ancestors */
    bool suppressed;     /* hidden whatever its Visibility says, with all below it */
    bool hides_children; /* its Visibility applies to them all */
    bool invisible;      /* by its Visibility, or by one that it inherits */
    uint32_t index;
    uint32_t compensator; /* a node above it that undoes its parent's uneven scale, or CD_NONE */
    uint32_t holder;      /* the node with its mesh, camera or light: itself, or a child */
    cd_fbx_object *geometry, *camera, *light;
    cd_matrix world;    /* at rest */
    double light_reach; /* the distance at which its light is as bright as in the tool */
} cd_fbx_node;

/* A blend shape, which is one morph target. */
typedef struct cd_fbx_stop {
    double percent; /* at which its slider reaches it */
    const cd_fbx_element *shape;
    cd_word name;
} cd_fbx_stop;

/* A number that blends through one or more shapes. */
typedef struct cd_fbx_slider {
    const cd_fbx_element *channel;   /* NULL in FBX 7.1, whose shapes lie within their geometry */
    const cd_fbx_property *property; /* its percentage, or NULL */
    double rest;                     /* the percentage where it has no property */
    uint32_t first, count;           /* its morph targets */
    struct cd_fbx_slider *next;
    cd_fbx_stop stops[];
} cd_fbx_slider;

typedef struct cd_fbx_bone {
    const cd_fbx_object *cluster;
    const cd_fbx_node *node;
    cd_matrix bind; /* from the space of the mesh's node to the bone's */
} cd_fbx_bone;

/* What all instances of a geometry share. */
typedef struct cd_fbx_deformers {
    cd_fbx_bone *bones; /* joint 0 is the mesh's own node, and these follow it */
    uint32_t bone_count, morph_count;
    cd_fbx_slider *sliders;
    const char **morph_names;
    const float *weights; /* at rest */
} cd_fbx_deformers;

typedef struct cd_fbx_material {
    cd_fbx_object *object; /* NULL for the default one */
    const struct cd_fbx_shader *shader;
    uint32_t index;
    bool matte;         /* Lambert, whatever specular colour its template has */
    cd_word uv_sets[2]; /* their names; an empty one is a mesh's first */
    size_t uv_set_count;
    const cd_fbx_object *textures[CD_MAP_COUNT]; /* which place each map */
} cd_fbx_material;

typedef struct cd_fbx {
    cd_fbx_document file;
    cd_model_data *model;
    double unit;  /* in metres */
    double ticks; /* in a second */
    bool from_blender;
    CD_ARRAY(cd_fbx_node *) nodes; /* parents first */
    CD_ARRAY(cd_fbx_material *) materials;
    cd_fbx_material *default_material;
    cd_lookup embedded; /* from a hash of a file's name to the place of a Video that holds it, plus 1 */
    cd_arena scratch;   /* for arrays that one step reads, and the next resets */
    struct {
        const cd_fbx_value *array;
        cd_fbx_numbers numbers;
        cd_arena arena;
    } times; /* of the last curve that was read */
} cd_fbx;

/* From 0 to `most`. NaN gives 0. */
static inline float cd_fbx_clamp(double value, double most) {
    return (float)fmin(fmax(value, 0), most);
}

/* transform.c */

typedef struct cd_fbx_pose {
    cd_vec3 position;
    cd_quat rotation;
    cd_vec3 scale;
} cd_fbx_pose;

/* Finds the node's terms, and returns whether it needs a compensator. Its parent is prepared before it. */
bool cd_fbx_prepare_transform(cd_fbx *fbx, cd_fbx_node *node);
/* The transform of the node itself, or of its compensator. Each of the three reads only the terms that it needs. */
cd_vec3 cd_fbx_get_position(const cd_fbx *fbx, const cd_fbx_node *node, bool compensator);
cd_quat cd_fbx_get_rotation(const cd_fbx_node *node, bool compensator);
cd_vec3 cd_fbx_get_scale(cd_fbx *fbx, const cd_fbx_node *node, bool compensator);
/* Whether its position depends on its rotation and its scale. */
bool cd_fbx_has_pivots(const cd_fbx_node *node);
/* The transform that moves a node's geometry, but not its children. */
cd_fbx_pose cd_fbx_get_geometric_pose(const cd_fbx *fbx, const cd_fbx_node *node);

/* nodes.c */

bool cd_fbx_read_nodes(cd_fbx *fbx);
bool cd_fbx_is_visible(const cd_fbx *fbx, const cd_fbx_node *node);

/* deformers.c */

/* NULL on a fault. */
const cd_fbx_deformers *cd_fbx_read_deformers(cd_fbx *fbx, cd_fbx_node *node);
/* Gives the node's holder its skin and its weights. */
bool cd_fbx_attach_deformers(cd_fbx *fbx, const cd_fbx_node *node, const cd_fbx_deformers *deformers);
/* Writes the weight of each of its morph targets. */
void cd_fbx_get_weights(const cd_fbx_slider *slider, float *weights);

/* mesh.c */

bool cd_fbx_read_meshes(cd_fbx *fbx);

/* material.c */

/* Reads a material once. NULL gives the default one. The result is NULL on a fault. */
const cd_fbx_material *cd_fbx_use_material(cd_fbx *fbx, cd_fbx_object *object);
/* Sets the constants of a material whose maps are known. */
void cd_fbx_read_factors(const cd_fbx *fbx, const cd_fbx_material *source, cd_model_material *material);

/* Decodes the images of all materials. */
bool cd_fbx_read_images(cd_fbx *fbx);

/* texture.c */

bool cd_fbx_list_embedded(cd_fbx *fbx);
/* The image of the texture on a property of the material, or CD_NONE. The first image of a map also places it. */
uint32_t cd_fbx_use_texture(cd_fbx *fbx, cd_fbx_material *material, const char *property, cd_map map);
void cd_fbx_place_map(const cd_fbx *fbx, const cd_fbx_object *texture, cd_material_map *map);

/* camera.c and light.c */

cd_model_camera cd_fbx_get_camera(const cd_fbx *fbx, const cd_fbx_node *node);
cd_light cd_fbx_get_light(const cd_fbx *fbx, const cd_fbx_node *node);
/* Runs once the meshes are read, since a light's brightness can depend on how far they are. */
bool cd_fbx_read_lights(cd_fbx *fbx);

/* animation.c */

bool cd_fbx_read_takes(cd_fbx *fbx);

#endif
