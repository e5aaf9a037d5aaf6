#include "asset/geometry/meshlets.h"

#include "asset/layout.h"

#include <new>

size_t cd_meshlets_build(meshopt_Meshlet *meshlets, uint32_t *vertices, uint8_t *corners, const uint32_t *indices,
                         size_t index_count, const float *positions, size_t vertex_count) {
    const float cone_weight = 0.25f; /* narrower cones, for slightly longer clusters */
    try {
        return meshopt_buildMeshlets(meshlets, vertices, corners, indices, index_count, positions, vertex_count,
                                     3 * sizeof(float), CD_CLUSTER_VERTICES, CD_CLUSTER_TRIANGLES, cone_weight);
    } catch (const std::bad_alloc &) {
        return 0;
    }
}
