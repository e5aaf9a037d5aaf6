/* Levels as bytes: the count of each array in 32 bits, and then the arrays, in the order of cd_levels. */
#ifndef CD_ASSET_LEVELS_PACKED_H
#define CD_ASSET_LEVELS_PACKED_H

#include "asset/levels.h"

/* Gives the number of bytes, and writes them unless `out` is NULL. */
size_t cd_levels_pack(const cd_levels *levels, uint8_t *out);
/* The bytes are not trusted. NULL where any count or index does not fit them or the geometry, or memory runs out. */
cd_levels *cd_levels_unpack(const cd_geometry *geometry, const uint8_t *data, size_t size);

#endif
