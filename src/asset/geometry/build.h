/* The stages of cd_geometry_build: mend, weld, add tangents, cluster, pack. */
#ifndef CD_ASSET_GEOMETRY_BUILD_H
#define CD_ASSET_GEOMETRY_BUILD_H

#include "asset/geometry.h"
#include "base/vectors.h"

#include <math.h>

/* Indexed triangles on their way to clusters. A stage that changes an array puts a new one in `arena`.
 * Every stage is false only where memory runs out. */
typedef struct cd_surface {
    const cd_geometry_source *source;
    cd_arena arena;
    uint32_t vertex_count, triangle_count;
    const uint32_t *indices;
    const uint32_t *originals; /* each vertex's number in the source; NULL while they are the same */
    const float *positions, *normals, *tangents;
    const float *morph_tangents; /* of generated tangents, [target][vertex][3]; else NULL */
} cd_surface;

static inline uint32_t cd_surface_get_original(const cd_surface *surface, uint32_t vertex) {
    return surface->originals ? surface->originals[vertex] : vertex;
}

static inline cd_stream cd_stream_skip(cd_stream stream, size_t vertex_count) {
    return (cd_stream){stream.data ? (const char *)stream.data + vertex_count * stream.size : NULL, stream.size};
}

/* Replaces each zero normal by the mean of its faces' normals. If no normal is usable, it drops them all. */
bool cd_surface_mend_normals(cd_surface *surface);
/* Adds flat normals where there are none, and doubles the vertices where a texture is mirrored. */
bool cd_surface_add_tangents(cd_surface *surface);
/* Runs after cd_surface_add_tangents, and finds how each morph target changes the tangents. */
bool cd_surface_morph_tangents(cd_surface *surface);

typedef struct cd_corner {
    cd_vec3 position, normal;
    double u, v;
} cd_corner;

/* The tangent and the corner's angle, both projected onto the plane of the corner's normal. */
typedef struct cd_corner_tangent {
    cd_vec3 along_u; /* the change of position with u */
    double angle;
} cd_corner_tangent;

/* Gives twice the signed area in the texture. Where that is 0, there are no tangents. */
double cd_triangle_find_tangents(const cd_corner corners[3], cd_corner_tangent tangents[3]);

/* The clusters of one part of a surface, as meshoptimizer gives them. */
typedef struct cd_piece {
    struct meshopt_Meshlet *meshlets;
    uint32_t *vertices;
    uint8_t *corners;
    uint32_t cluster_count, vertex_count, triangle_count;
    uint32_t first_cluster, first_vertex, first_triangle; /* in the whole geometry */
} cd_piece;

typedef CD_ARRAY(cd_piece) cd_pieces;

/* As cd_meshlets_build, for `count` points or lines. */
size_t cd_point_line_meshlets_build(struct meshopt_Meshlet *meshlets, uint32_t *vertices, uint8_t *corners,
                                    const uint32_t *indices, size_t count, const cd_surface *surface);
/* The caller must free the pieces even if this fails. */
bool cd_surface_cluster(const cd_surface *surface, cd_jobs *jobs, cd_pieces *pieces);
void cd_pieces_free(cd_pieces *pieces);
void cd_piece_free(cd_piece *piece);

/* Encodes and decodes the octahedral directions of layout.h. */
uint32_t cd_direction_pack(cd_vec3 v);
cd_vec3 cd_direction_unpack(uint32_t bits);

/* Writes a meshlet's triangles and returns its cluster. The caller fills in first_vertex and first_triangle. */
cd_cluster cd_cluster_pack(const cd_piece *piece, const struct meshopt_Meshlet *meshlet, const cd_vertex *vertices,
                           uint32_t *triangles);

/* What a geometry shares with its refits. */
typedef struct cd_refit_data {
    cd_shared shared;
    cd_vec3 source_origin, shift; /* of the geometry that was clustered */
    bool *mirrored; /* with generated tangents: for each corner of the source, whether its w is -1; else NULL */
    uint32_t source_vertices[]; /* for each vertex of the geometry */
} cd_refit_data;

/* Both return false or NULL only where memory runs out. */
bool cd_geometry_keep_refit_data(cd_geometry *geometry, const cd_surface *surface, const cd_pieces *pieces,
                                 cd_vec3 shift);
cd_geometry *cd_geometry_create(void);

/* Checks a source, measures it and mends its normals. The caller must free the surface's arena even if this fails. */
bool cd_surface_begin(cd_surface *surface, const cd_geometry_source *source, cd_box *bounds, cd_error *error);
/* Whether the next stage is to generate tangents. */
bool cd_surface_needs_tangents(const cd_surface *surface);
/* Sets the origin and the bounds of a geometry whose positions are the source's plus `shift`. */
void cd_geometry_place(cd_geometry *geometry, const cd_geometry_source *source, cd_box bounds, cd_vec3 shift);
/* Fills `geometry` with the clusters of `before`. For each of its vertices, `picks` has the surface's vertex to pack in
 * its place, or CD_KEEP_VERTEX. The clusters that change are bounded again. */
#define CD_KEEP_VERTEX UINT32_MAX
bool cd_geometry_repack(cd_geometry *geometry, const cd_geometry *before, const cd_surface *surface, cd_vec3 shift,
                        const uint32_t *picks, cd_jobs *jobs);

/* Fills `geometry`, whose positions are the surface's plus `shift`. */
bool cd_geometry_pack(cd_geometry *geometry, const cd_surface *surface, const cd_pieces *pieces, cd_vec3 shift,
                      cd_jobs *jobs);

/* strays.c. The geometry is packed and placed. False where memory runs out. */
bool cd_geometry_find_strays(cd_geometry *geometry);

#endif
