/* Maths that the library shares beyond <candela/math.h>. */
#ifndef CD_BASE_VECTORS_H
#define CD_BASE_VECTORS_H

#include "base/glsl_types.h"
#include "base/memory.h"

#include <candela/math.h>

#include <math.h>

static inline float cd_finite_or_zero(float value) {
    return isfinite(value) ? value : 0;
}

static inline bool cd_vec3_is_finite(cd_vec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

static inline cd_vec3 cd_vec3_from(cd_float3 v) {
    return (cd_vec3){v.x, v.y, v.z};
}

static inline cd_vec3 cd_vec3_at(const float *triples, size_t index) {
    return (cd_vec3){triples[3 * index], triples[3 * index + 1], triples[3 * index + 2]};
}

static inline void cd_vec3_store(float *floats, cd_vec3 v) {
    floats[0] = (float)v.x, floats[1] = (float)v.y, floats[2] = (float)v.z;
}

/* A point that is not finite is left out. */
static inline void cd_box_grow(cd_box *box, cd_vec3 at) {
    if (!cd_vec3_is_finite(at))
        return;
    box->min = (cd_vec3){CD_MIN(box->min.x, at.x), CD_MIN(box->min.y, at.y), CD_MIN(box->min.z, at.z)};
    box->max = (cd_vec3){CD_MAX(box->max.x, at.x), CD_MAX(box->max.y, at.y), CD_MAX(box->max.z, at.z)};
}

static inline bool cd_box_holds(cd_box box, cd_vec3 at) {
    return at.x >= box.min.x && at.y >= box.min.y && at.z >= box.min.z && at.x <= box.max.x && at.y <= box.max.y &&
           at.z <= box.max.z;
}

/* Whether the rotation and scale from cd_matrix_decompose miss an axis of the matrix by more than `share` of its
 * length. */
static inline bool cd_matrix_has_shear(const cd_matrix *matrix, cd_quat rotation, cd_vec3 scale, double share) {
    cd_matrix composed = cd_matrix_compose((cd_vec3){0}, rotation, scale);
    for (int i = 0; i < 3; i++) {
        cd_vec3 axis = cd_matrix_get_column(matrix, i);
        if (cd_vec3_length(cd_vec3_subtract(axis, cd_matrix_get_column(&composed, i))) > share * cd_vec3_length(axis))
            return true;
    }
    return false;
}

#endif
