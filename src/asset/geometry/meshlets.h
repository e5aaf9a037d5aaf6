/* The bridge to meshoptimizer, which throws where memory runs out. */
#ifndef CD_ASSET_GEOMETRY_MESHLETS_H
#define CD_ASSET_GEOMETRY_MESHLETS_H

#include <meshoptimizer.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The arrays are as for meshopt_buildMeshlets. Gives the number of meshlets, or 0 where memory runs out.
 * A mesh is `even` where it has few seams, and is so fine that a cluster is nearly flat. */
size_t cd_meshlets_build(struct meshopt_Meshlet *meshlets, uint32_t *vertices, uint8_t *corners,
                         const uint32_t *indices, size_t index_count, const float *positions, size_t vertex_count,
                         bool even);

#ifdef __cplusplus
}
#endif
#endif
