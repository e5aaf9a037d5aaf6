/* What the hardware rasteriser's C and GLSL share. */
#ifndef CD_RENDER_VISIBILITY_RECORDS_H
#define CD_RENDER_VISIBILITY_RECORDS_H

#include "base/glsl_types.h"

/* An index is a candidate + CD_INDEX_BASE, then 8 bits. These name a vertex of the cluster, or with CD_INDEX_LEADS, the
 * first corner of a triangle. That corner is the provoking vertex, so it alone is not shared, and carries the id. */
#define CD_INDEX_LEADS 128u
#define CD_INDEX_BASE 2u /* leaves the lowest numbers to the vertices of an unindexed cluster */
#define CD_INDEXED_CANDIDATES ((1u << 23) - CD_INDEX_BASE)

/* The head of a list of triangles: the arguments of an indexed draw, followed by those of a draw with one instance for
 * each cluster that the indices had no room for. */
CD_STRUCT(cd_index_list) {
    uint32_t index_count, instance_count, first_index, vertex_offset, first_instance;
    uint32_t vertex_count, unindexed_count, first_vertex, first_unindexed;
    uint32_t reserved; /* triangles; it runs on past the list's capacity */
};

#define CD_LIST_TRIANGLES 0
#define CD_LIST_OCCLUDERS 1

CD_STRUCT(cd_unindexed_cluster) {
    uint32_t candidate;
    uint32_t triangles[4]; /* a bit for each that is drawn */
};

#endif
