/* OBJ, PLY, STL, OFF, 3MF and 3DS. Each parser fills a cd_polygons, and one builder makes a model of that.
 *
 * Assimp is not used for these: it rounds survey coordinates to floats, drops texture options and smoothing groups, and
 * refuses point clouds and padded STL files. */
#ifndef CD_ASSET_POLYGONS_POLYGONS_H
#define CD_ASSET_POLYGONS_POLYGONS_H

#include "asset/model/reader.h"
#include "asset/polygons/scanner.h"
#include "base/lookup.h"
#include "base/text.h"
#include "base/vectors.h"

#include <math.h>

#define CD_PLAIN_MAX_CORNERS (3 * CD_GEOMETRY_MAX_TRIANGLES) /* and vertices */

/* The last two may be CD_NONE. */
typedef struct cd_corner {
    uint32_t position, uv, normal;
} cd_corner;

/* A polygon, a chain of lines or some points. */
typedef struct cd_face {
    uint32_t first, count; /* its corners */
    uint32_t object;
    uint32_t material;  /* in the model, or CD_NONE */
    uint32_t smoothing; /* without normals, faces of one group are smooth together; 0 is flat */
    uint8_t topology;
    bool twinned; /* another face lies back to back with it */
} cd_face;

/* The alphas of colours, up to 1 or 255. One that is NaN or past the end is opaque. */
typedef CD_ARRAY(float) cd_alphas;

/* Where there are no faces, the positions are a cloud of points. */
typedef struct cd_polygons {
    CD_ARRAY(cd_vec3) positions;
    CD_ARRAY(cd_color) colors;      /* sRGB, up to 1 or 255: none, or one a position */
    CD_ARRAY(cd_color) face_colors; /* likewise, one a face */
    cd_alphas alphas, face_alphas;
    CD_ARRAY(cd_float3) normals;
    CD_ARRAY(cd_float2) uvs; /* 0,0 is the top left */
    CD_ARRAY(cd_corner) corners;
    CD_ARRAY(cd_face) faces;
    CD_ARRAY(const char *) objects; /* their names, in the model's arena; it may be empty while all faces are of 0 */
    size_t short_faces;             /* that were dropped */
    bool unshared;                  /* each corner has a position of its own */
} cd_polygons;

/* The alpha of a corner. A face's own colour comes before that of its vertex. `face` is CD_NONE in a cloud. */
static inline float cd_polygons_get_alpha(const cd_polygons *polygons, uint32_t face, uint32_t position) {
    if (face < polygons->face_colors.count && !isnan(polygons->face_colors.items[face].r))
        return face < polygons->face_alphas.count ? polygons->face_alphas.items[face] : 1;
    return position < polygons->alphas.count ? polygons->alphas.items[position] : 1;
}

/* Its triangles, lines or points. */
static inline uint32_t cd_face_count_items(const cd_face *face) {
    return face->count + face->topology - CD_GEOMETRY_POINTS;
}

/* Returns whether the comment at the start of an OBJ or MTL file says that Blender wrote it. */
static inline bool cd_polygons_is_from_blender(const cd_scanner *text) {
    return cd_text_begins_in_any_case(text->at, "# blender");
}

typedef bool cd_polygons_parser(cd_reader *reader, const cd_bytes *content, cd_polygons *polygons);
cd_polygons_parser cd_obj_parse, cd_ply_parse, cd_stl_parse, cd_off_parse;
bool cd_off_has_keyword(const cd_bytes *content);
/* Whether the size is the one that a binary STL's count gives. */
bool cd_stl_has_exact_size(const cd_bytes *content);

bool cd_polygons_read(cd_reader *reader, const cd_bytes *content, cd_polygons_parser *parse);
/* Reads the images that are named, and adds a mesh and a node for each object that has faces. */
bool cd_polygons_build(cd_reader *reader, cd_polygons *polygons);
void cd_polygons_free(cd_polygons *polygons);

/* Makes a face of the corners from `face.first` on. One with too few for its topology is dropped, with a warning. */
bool cd_polygons_add_face(cd_reader *reader, cd_polygons *polygons, cd_face face);
/* Adds a material that is grey and double-sided, and gives its index, or CD_NONE where memory runs out. */
uint32_t cd_polygons_add_material(cd_reader *reader, const char *name);

/* mtl.c. `names` is a JSON object from the names that faces use to the model's materials; each that the library
 * defines is filled in, and taken out of it. The empty name stands for the library's first. `path` is the library's
 * own. */
struct json_t;
bool cd_mtl_parse(cd_reader *reader, const char *path, const cd_bytes *content, struct json_t *names);

/* faces.c */

/* Drops the faces that have a position which is not finite, and gives their number. */
size_t cd_polygons_drop_unplaced(cd_polygons *polygons);
/* MeshLab gives every face one colour where nobody painted them, which would hide those of the vertices. */
void cd_polygons_drop_unpainted_faces(cd_polygons *polygons);
/* These three are false where memory runs out. */
bool cd_polygons_find_twins(cd_polygons *polygons);
/* Gives normals to the faces of smoothing groups that have none. */
bool cd_polygons_smooth(cd_polygons *polygons);
/* Gives corner `i` the normal that its position has in the face's smoothing group, and adds the face's to that. */
bool cd_polygons_add_to_normal(cd_polygons *polygons, cd_lookup *normals, const cd_face *face, uint32_t i,
                               cd_vec3 normal);
/* Returns the face's normal by Newell's method. Its length is twice the face's area. */
cd_vec3 cd_face_get_normal(const cd_polygons *polygons, const cd_face *face);

/* triangulate.c. Writes a face's triangles, lines or points, each as three corners. `effort` counts the work that
 * concave polygons have taken, which is limited. */
bool cd_face_list_items(const cd_polygons *polygons, const cd_face *face, uint32_t *triangles, atomic_size_t *effort,
                        cd_error *error);

/* batch.c */

/* Faces that make one geometry. */
typedef struct cd_batch {
    uint32_t object, material;
    cd_geometry_kind topology;
    bool has_normals, has_uvs;
    bool has_alpha;           /* some corner is not opaque */
    CD_ARRAY(uint32_t) faces; /* none for a cloud */
    size_t triangle_count;
    cd_vec3 origin;
    cd_geometry *geometry;
    cd_error *error; /* where there is no geometry; NULL if memory ran out */
} cd_batch;

cd_geometry *cd_batch_build(const cd_reader *reader, const cd_polygons *polygons, const cd_batch *batch,
                            atomic_size_t *effort, cd_error *error);

#endif
