/* The bridge to meshoptimizer, which throws where memory runs out. */
#ifndef CD_ASSET_GEOMETRY_MESHLETS_H
#define CD_ASSET_GEOMETRY_MESHLETS_H

#include <meshoptimizer.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The arrays are as for meshopt_buildMeshlets. Gives the number of meshlets, or 0 where memory runs out. */
size_t cd_meshlets_build(struct meshopt_Meshlet *meshlets, uint32_t *vertices, uint8_t *corners,
                         const uint32_t *indices, size_t index_count, const float *positions, size_t vertex_count);

#ifdef __cplusplus
}
#endif
#endif
