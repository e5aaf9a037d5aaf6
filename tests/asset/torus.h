#ifndef TESTS_ASSET_TORUS_H
#define TESTS_ASSET_TORUS_H

#include "asset/geometry.h"

/* A torus about +Y whose seams are shared, with its exact normals. */
typedef struct torus {
    cd_geometry_source source;
    cd_arena arena;
} torus;

/* It has 2 side^2 triangles; free its arena. */
torus make_torus(uint32_t side);

#endif
