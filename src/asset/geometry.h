/* A geometry is the triangles of one material, split into clusters (meshlets), in the form that the renderer draws. */
#ifndef CD_ASSET_GEOMETRY_H
#define CD_ASSET_GEOMETRY_H

#include "asset/layout.h"
#include "base/memory.h"

#include <candela/jobs.h>
#include <candela/math.h>

/* A point is the triangle (a, a, a), and a line (a, b, a). They have no area, so they are never simplified. */
typedef enum cd_geometry_kind {
    CD_GEOMETRY_TRIANGLES,
    CD_GEOMETRY_LINES,
    CD_GEOMETRY_POINTS,
} cd_geometry_kind;

/* Plain arrays, one entry a vertex. Only positions are needed. */
typedef struct cd_geometry_source {
    uint32_t vertex_count, triangle_count;
    const uint32_t *indices; /* three a triangle, counter-clockwise; NULL takes the vertices in order */
    cd_vec3 origin;          /* added to every position */
    const cd_vec3 *center;   /* from cd_geometry_choose_center; NULL chooses one for this geometry alone */
    const float *positions;  /* xyz */
    const float *normals;    /* xyz; NULL shades flat */
    const float *tangents;   /* xyzw */
    const float *uvs[2];
    const float *colors; /* linear RGBA */
    bool needs_tangents; /* where there are none, generate them from uvs[tangent_uv_set] */
    uint32_t tangent_uv_set;

    uint32_t joint_sets;    /* each is four joints a vertex */
    const uint16_t *joints; /* [vertex][set][4] */
    const float *weights;   /* likewise */
    uint32_t morph_count;
    const float *morph_positions, *morph_normals, *morph_tangents; /* offsets, [target][vertex][3]; each may be NULL */
    const float *morph_uvs[2], *morph_colors;                      /* likewise, with 2 and 4 numbers */
    cd_geometry_kind topology;
    bool refittable; /* keeps what cd_geometry_refit needs; it must have indices */
} cd_geometry_source;

/* Each cluster has a run of vertices of its own, so a vertex on a border stands once for each cluster that uses it.
 * An array that the source lacks is NULL. */
typedef struct cd_geometry {
    cd_shared shared;
    cd_vec3 origin; /* positions and bounds are relative to it; zero where there are joints */
    cd_box bounds;
    bool has_strays;       /* a few points far from the rest of a cloud, which framing leaves out */
    cd_box without_strays; /* the bounds of the rest, where it has any */
    uint32_t vertex_count, triangle_count, cluster_count;
    uint64_t topology_id; /* never 0; a geometry shares it with its refits, and with no other */
    bool refitted;        /* it has the clusters, triangles and order of vertices of an earlier one, and gets no LOD */
    bool has_normals;
    cd_geometry_kind topology;
    cd_cluster *clusters;
    uint32_t *triangles; /* three bytes from the lowest up, each a vertex of the cluster */
    cd_vertex *vertices;
    uint32_t *tangents;
    cd_float2 *uvs[2];
    uint16_t *colors; /* RGBA, unorm */

    uint32_t joint_sets;
    uint32_t joint_count; /* one more than the highest joint */
    uint16_t *joints;
    float *weights; /* those of a vertex add up to 1, and a joint of weight 0 is joint 0 */
    uint32_t morph_count;
    float *morph_positions, *morph_normals, *morph_tangents, *morph_uvs[2], *morph_colors;
    const struct cd_refit_data *refit; /* NULL unless its source was refittable */
} cd_geometry;

/* One attribute of every vertex, tightly packed. `data` may be NULL. */
typedef struct cd_stream {
    const void *data;
    size_t size; /* bytes a vertex, a multiple of 4 */
} cd_stream;

/* Lists the vertices, tangents, two sets of UVs, colours, joints and weights; then each target's morphed positions,
 * then their normals, tangents, two sets of UVs and colours. Gives their number. */
size_t cd_geometry_list_streams(const cd_geometry *geometry, cd_stream *streams);
/* For each vertex, the first one whose bytes are the same in all streams. */
uint32_t *cd_weld(cd_arena *arena, uint32_t vertex_count, const cd_stream *streams, size_t stream_count);
/* closed.c: whether it has no border, and each of its shells faces outwards. False also where memory runs out. */
bool cd_geometry_is_closed(const cd_geometry *geometry);
#define CD_VERTEX_STREAMS 7
#define CD_MORPH_STREAMS 6 /* for each target */

#define CD_GEOMETRY_MAX_TRIANGLES (1u << 29) /* so that 32 bits number twice their corners */

/* Chooses an offset to move from the positions into the origin, so that floats keep their precision. It is zero unless
 * `bounds` lies far from zero for its size, and subtracting it is exact. Geometries that touch must share one offset,
 * or cracks open between them. */
cd_vec3 cd_geometry_choose_center(cd_box bounds);

/* Needs at least one triangle. A wrong index or a position that is not finite is CD_ERROR_FORMAT; other values
 * that are not finite, and normals of no length, are mended. The result does not depend on `jobs`, which may be NULL.
 */
cd_geometry *cd_geometry_build(const cd_geometry_source *source, cd_jobs *jobs, cd_error *error);
/* How a source differs from the one before it. */
typedef struct cd_vertex_change {
    uint32_t first, end;        /* the range of vertices that may differ */
    const float *old_positions; /* of every vertex */
} cd_vertex_change;

/* Builds a geometry with the clusters of `before`, whose source was refittable and had the same counts, indices and
 * set of attributes. It clusters anew only if the new values split the vertices differently, as newly mirrored UVs do.
 */
cd_geometry *cd_geometry_refit(const cd_geometry *before, const cd_geometry_source *source, cd_vertex_change change,
                               cd_jobs *jobs, cd_error *error);

/* As cd_mesh_read gives it; NULL where memory runs out. */
struct cd_mesh_desc *cd_geometry_read(const cd_geometry *geometry);

#endif
