#include "asset/torus.h"

#include <math.h>
#include <string.h>

torus make_torus(uint32_t side) {
    torus shape = {0};
    size_t count = (size_t)side * side;
    float *positions = cd_arena_allocate(&shape.arena, count, 12),
          *normals = cd_arena_allocate(&shape.arena, count, 12);
    float *uvs = cd_arena_allocate(&shape.arena, count, 8);
    uint32_t *indices = cd_arena_allocate(&shape.arena, count, 24);
    for (uint32_t v = 0; v < count; v++) {
        uint32_t i = v % side, j = v / side, right = j * side + (i + 1) % side;
        uint32_t above = (j + 1) % side * side + i, across = (j + 1) % side * side + (i + 1) % side;
        float turn = 2 * (float)CD_PI * (float)i / (float)side, roll = 2 * (float)CD_PI * (float)j / (float)side;
        float n[3] = {cosf(roll) * sinf(turn), sinf(roll), cosf(roll) * cosf(turn)};
        memcpy(&normals[3 * v], n, 12);
        memcpy(&positions[3 * v], (float[]){2 * sinf(turn) + n[0], n[1], 2 * cosf(turn) + n[2]}, 12);
        memcpy(&uvs[2 * v], (float[]){(float)i, (float)j}, 8); /* they tell which vertex it was */
        memcpy(&indices[6 * v], (uint32_t[]){v, right, across, v, across, above}, 24);
    }
    shape.source = (cd_geometry_source){(uint32_t)count,        2 * (uint32_t)count, indices,
                                        .positions = positions, .normals = normals,  .uvs = {uvs}};
    return shape;
}
