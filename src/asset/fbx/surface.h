/* A geometry's faces and attributes, on their way to primitives. */
#ifndef CD_ASSET_FBX_SURFACE_H
#define CD_ASSET_FBX_SURFACE_H

#include "asset/fbx/fbx.h"
#include "asset/polygons/polygons.h"

typedef enum cd_fbx_mapping {
    CD_FBX_BY_CORNER,
    CD_FBX_BY_POINT,
    CD_FBX_BY_FACE,
    CD_FBX_ALL_SAME,
} cd_fbx_mapping;

/* One attribute. It has no values where the geometry lacks it. */
typedef struct cd_fbx_layer {
    cd_fbx_numbers values, indices; /* without indices, the values are in order */
    size_t width;
    cd_fbx_mapping mapping;
} cd_fbx_layer;

/* The offsets of one morph target, for the control points that it moves. */
typedef struct cd_fbx_shape {
    cd_fbx_numbers points, positions, normals;
} cd_fbx_shape;

typedef struct cd_fbx_surface {
    const cd_fbx_node *node; /* the first that shows it */
    cd_polygons polygons;    /* in metres. Its corners are the file's, and it has normals only where they were made */
    cd_fbx_layer normals, colors;
    cd_vec3 origin;
    uint32_t joint_sets;
    uint16_t *joints; /* [control point][set][4] */
    float *weights;
    uint32_t morph_count;
    cd_fbx_shape *shapes;
    bool morphs_normals;
    bool short_diagonals; /* split its quads, as in Maya; Blender splits them at their first corner */
    struct cd_fbx_surface *next;
} cd_fbx_surface;

/* The faces of a surface that make one primitive. */
typedef struct cd_fbx_part {
    const cd_fbx_surface *surface;
    const cd_fbx_material *material;
    cd_geometry_kind topology;
    cd_fbx_layer uvs[2];
    uint32_t *faces, face_count;
    size_t triangle_count;
    cd_model_primitive *primitive;
    cd_error *error; /* where there is no geometry; NULL if memory ran out */
} cd_fbx_part;

/* surface.c. Arrays go in `arena`. */

/* Reads the faces, whose `material` is a place among the node's materials. */
bool cd_fbx_read_surface(cd_fbx *fbx, cd_arena *arena, cd_fbx_surface *surface);
/* The UV set of that name, or else the first, or NULL. */
const cd_fbx_element *cd_fbx_find_uv_set(cd_fbx_document *file, const cd_fbx_object *geometry, cd_word name);
cd_fbx_layer cd_fbx_read_uvs(cd_fbx_document *file, cd_arena *arena, const cd_fbx_element *set);

/* NULL where the layer has no value for the corner. */
static inline const double *cd_fbx_layer_get(const cd_fbx_layer *layer, size_t corner, size_t point, size_t face) {
    if (!layer->values.count)
        return NULL;
    const size_t places[] = {corner, point, face, 0};
    size_t place = places[layer->mapping];
    if (layer->indices.count) {
        double index = place < layer->indices.count ? layer->indices.items[place] : -1;
        place = index >= 0 && index < UINT32_MAX ? (size_t)index : UINT32_MAX;
    }
    return (place + 1) * layer->width <= layer->values.count ? &layer->values.items[place * layer->width] : NULL;
}

/* deformers.c */

/* Reads the joints, weights and shapes of the control points. */
bool cd_fbx_deform_surface(cd_fbx *fbx, cd_arena *arena, const cd_fbx_deformers *deformers, cd_fbx_surface *surface);

/* part.c. Any thread may call it. */
cd_geometry *cd_fbx_build_part(const cd_reader *reader, const cd_fbx_part *part, atomic_size_t *effort,
                               cd_error *error);

#endif
