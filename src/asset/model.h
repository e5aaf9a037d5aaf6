/* A model file as plain, checked data. Every index is in range or CD_NONE, and every name is UTF-8 and not NULL. */
#ifndef CD_ASSET_MODEL_H
#define CD_ASSET_MODEL_H

#include "asset/environment.h"
#include "asset/geometry.h"
#include "asset/pixels.h"
#include "asset/sources.h"

#include <candela/light.h>
#include <candela/material.h>

#define CD_NONE UINT32_MAX

/* Maps of older formats, which a load packs into the material's own. */
typedef enum cd_separate_map {
    CD_SEPARATE_OPACITY,
    CD_SEPARATE_BUMP, /* heights, or normals under that name */
    CD_SEPARATE_ROUGHNESS,
    CD_SEPARATE_GLOSSINESS, /* in place of roughness */
    CD_SEPARATE_METALLIC,
    CD_SEPARATE_COUNT,
} cd_separate_map;

typedef struct cd_model_material {
    const char *name;
    cd_material_desc desc; /* its texture handles are zero */
    uint32_t images[CD_MAP_COUNT];
    uint32_t separate[CD_SEPARATE_COUNT]; /* images, for readers alone */
} cd_model_material;

/* The defaults, with no image. */
cd_model_material cd_model_material_make(const char *name);
/* The UV set that its tangents follow, or CD_NONE where it needs none. */
uint32_t cd_model_material_find_tangent_set(const cd_model_material *material);

/* The material that a primitive has in one variant. */
typedef struct cd_model_mapping {
    uint32_t variant, material;
} cd_model_mapping;

typedef struct cd_model_primitive {
    const cd_geometry *geometry; /* shared by primitives that name the same data */
    uint32_t material;           /* never CD_NONE: the reader adds the format's default */
    uint32_t mapping_count;
    cd_model_mapping *mappings;
} cd_model_primitive;

typedef struct cd_model_mesh {
    const char *name;
    cd_model_primitive *primitives;
    uint32_t primitive_count;
    uint32_t morph_count;
    const char **morph_names; /* NULL where the file gives none */
} cd_model_mesh;

typedef struct cd_model_camera {
    const char *name;
    bool orthographic;
    double fov;                   /* vertical, in radians */
    double height;                /* of an orthographic view, in full */
    double near_plane, far_plane; /* far is 0 for none */
    double aspect;                /* width over height; 0 for none */
} cd_model_camera;

/* A reader adds nodes where one transform cannot do all that a node of the file does. */
typedef enum cd_node_purpose {
    CD_NODE_OF_FILE,
    CD_NODE_COMPENSATOR, /* undoes an uneven scale above the next node, which is its child */
    CD_NODE_HOLDER,      /* holds the mesh, camera or light of the node before it, which is its parent */
} cd_node_purpose;

typedef struct cd_model_node {
    const char *name;
    uint32_t parent; /* parents come before their children, and siblings keep the file's order */
    uint32_t mesh, camera, light, skin;
    cd_vec3 position;
    cd_quat rotation;
    cd_vec3 scale;
    const cd_matrix *matrix; /* where the file's matrix has shear, which the three above cannot hold; else NULL */
    const float *weights;    /* one for each morph target of its mesh, or NULL where it has none */
    bool hidden;             /* and so is all below it */
    uint32_t first_instance, instance_count; /* the nodes that show its mesh in its place, and follow its weights */
    cd_node_purpose purpose;
} cd_model_node;

typedef struct cd_model_skin {
    uint32_t joint_count;     /* at least that of every geometry that it moves */
    uint32_t *joints;         /* nodes */
    cd_matrix *inverse_binds; /* never NULL */
} cd_model_skin;

typedef enum cd_channel_path {
    CD_CHANNEL_POSITION,
    CD_CHANNEL_ROTATION,
    CD_CHANNEL_SCALE,
    CD_CHANNEL_WEIGHTS,
    CD_CHANNEL_VISIBLE,
    CD_CHANNEL_LIGHT,
    CD_CHANNEL_CAMERA,
    CD_CHANNEL_MATERIAL, /* its node is 0, which need not exist */
} cd_channel_path;

typedef enum cd_interpolation {
    CD_INTERPOLATION_LINEAR,
    CD_INTERPOLATION_STEP,
    CD_INTERPOLATION_CUBIC,
} cd_interpolation;

typedef struct cd_model_channel {
    uint32_t node;
    cd_channel_path path;
    cd_interpolation interpolation;
    uint32_t key_count;  /* at least 1 */
    uint32_t width;      /* floats a value */
    const float *times;  /* in seconds; they never go back */
    const float *values; /* one a key; cubic keys have three: in-tangent, value, out-tangent */
    uint32_t member;     /* the first weight, or the offset in a cd_light, cd_model_camera or cd_material_desc */
    uint32_t material;
} cd_model_channel;

typedef struct cd_model_animation {
    const char *name;
    double duration;
    cd_model_channel *channels;
    uint32_t channel_count;
} cd_model_animation;

/* It holds the nodes of one scene, and the geometry and images that those use; other images are NULL. */
typedef struct cd_model_data {
    cd_shared shared;
    cd_arena arena;
    CD_ARRAY(cd_model_node) nodes;
    CD_ARRAY(cd_model_mesh) meshes;
    CD_ARRAY(cd_model_material) materials;
    CD_ARRAY(const cd_pixels *) images;
    CD_ARRAY(const char *) image_names; /* one for each image */
    CD_ARRAY(cd_model_camera) cameras;
    CD_ARRAY(cd_light) lights;
    CD_ARRAY(cd_model_skin) skins;
    CD_ARRAY(cd_model_animation) animations;
    CD_ARRAY(const char *) variants; /* their names */
    CD_ARRAY(const char *) warnings; /* whole sentences that name the file */
    bool from_fbx;                   /* older scene files hold another layout of such a model */
} cd_model_data;

/* Shared with the thread that watches a load. */
typedef struct cd_progress {
    atomic_uint done, total;
    atomic_bool cancelled; /* the load then soon ends with CD_ERROR_CANCELLED */
} cd_progress;

/* One of a list of folders that models may read beside their own. */
typedef struct cd_allowed_folder {
    struct cd_allowed_folder *next;
    char *location; /* with every link resolved */
} cd_allowed_folder;

typedef struct cd_read_options {
    cd_jobs *jobs;                    /* or NULL */
    cd_progress *progress;            /* or NULL */
    const char *scene;                /* an index or a name; NULL for the file's default */
    const cd_allowed_folder *folders; /* or NULL */
    cd_sources *sources;              /* gets a note of every file that is looked for, or is NULL */
} cd_read_options;

/* End each result with cd_shared_release. */
cd_model_data *cd_model_data_read(const char *path, const cd_read_options *options, cd_error *error);
cd_pixels *cd_pixels_read(const char *path, cd_sources *sources, cd_error *error);
/* The same, but it also takes a cube map, and gives its first face. */
cd_pixels *cd_pixels_read_faces(const char *path, cd_sources *sources, cd_error *error);

#endif
