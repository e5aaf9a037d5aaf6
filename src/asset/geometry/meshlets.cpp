#include "asset/geometry/meshlets.h"

#include "asset/layout.h"

#include <new>

/* A square patch of a regular grid needs 0.63 vertices a triangle. */
static bool are_compact(const meshopt_Meshlet *meshlets, size_t count, size_t triangles) {
    size_t vertices = meshlets[count - 1].vertex_offset + meshlets[count - 1].vertex_count;
    return (count - 1) * CD_CLUSTER_TRIANGLES < triangles && 10 * vertices <= 7 * triangles;
}

/* Cutting by planes takes half as long as growing clusters, and does as well on even meshes such as scans and
 * terrain. On others it leaves clusters unfilled or scattered, and those are grown. */
size_t cd_meshlets_build(meshopt_Meshlet *meshlets, uint32_t *vertices, uint8_t *corners, const uint32_t *indices,
                         size_t index_count, const float *positions, size_t vertex_count, bool even) {
    const size_t stride = 3 * sizeof(float);
    const float fill_weight = 0.5f, cone_weight = 0.5f; /* above it, clusters take many more vertices */
    try {
        if (even) {
            size_t count = meshopt_buildMeshletsSpatial(meshlets, vertices, corners, indices, index_count, positions,
                                                        vertex_count, stride, CD_CLUSTER_VERTICES, CD_CLUSTER_TRIANGLES,
                                                        CD_CLUSTER_TRIANGLES, fill_weight);
            if (are_compact(meshlets, count, index_count / 3))
                return count;
        }
        return meshopt_buildMeshlets(meshlets, vertices, corners, indices, index_count, positions, vertex_count, stride,
                                     CD_CLUSTER_VERTICES, CD_CLUSTER_TRIANGLES, cone_weight);
    } catch (const std::bad_alloc &) {
        return 0;
    }
}
