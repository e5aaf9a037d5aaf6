/* Rays, capsules and boxes against one triangle, in doubles. */
#ifndef CD_WORLD_COLLISION_SHAPES_H
#define CD_WORLD_COLLISION_SHAPES_H

#include "base/vectors.h"

#include <candela/collision.h>

/* The public functions of vectors are not inlined, and these run in the innermost loops. */

static inline cd_vec3 cd_minus(cd_vec3 a, cd_vec3 b) {
    return (cd_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

/* a + b * factor */
static inline cd_vec3 cd_along(cd_vec3 a, cd_vec3 b, double factor) {
    return (cd_vec3){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline double cd_dot(cd_vec3 a, cd_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline cd_vec3 cd_cross(cd_vec3 a, cd_vec3 b) {
    return (cd_vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* Möller and Trumbore's test (1997), in lengths of `direction`; INFINITY for a miss. The triangle counts as a little
 * larger, so that no ray passes between two that share an edge. A ray in its plane misses it, since the quotients are
 * then only those of rounding errors. */
static inline double cd_ray_meet_triangle(cd_vec3 origin, cd_vec3 direction, const cd_vec3 corners[3]) {
    const double SLACK = 1e-9, LEAST_SINE = 1e-12;
    cd_vec3 first = cd_minus(corners[1], corners[0]), second = cd_minus(corners[2], corners[0]);
    cd_vec3 offset = cd_minus(origin, corners[0]), p = cd_cross(direction, second), q = cd_cross(offset, first);
    double scale = 1 / cd_dot(first, p), u = cd_dot(offset, p) * scale, v = cd_dot(direction, q) * scale;
    double distance = cd_dot(second, q) * scale;
    if (!(u >= -SLACK && v >= -SLACK && u + v <= 1 + SLACK && distance >= 0))
        return INFINITY;
    double lengths = cd_dot(first, first) * cd_dot(second, second) * cd_dot(direction, direction);
    return lengths * scale * scale * LEAST_SINE * LEAST_SINE < 1 ? distance : INFINITY;
}

/* The closest points of a segment and a triangle. */
typedef struct cd_gap {
    cd_vec3 point;  /* on the triangle */
    cd_vec3 normal; /* from there to the segment, of unit length; zero where they touch */
    double distance;
} cd_gap;

cd_gap cd_segment_find_gap(cd_vec3 a, cd_vec3 b, const cd_vec3 corners[3]);
/* A quick test for one separating plane, which spares most small triangles the exact ones. False says nothing. */
bool cd_capsule_is_clear_of(cd_capsule capsule, cd_vec3 direction, double limit, const cd_vec3 corners[3]);
/* How far a capsule goes along a direction of unit length before it touches; INFINITY where that is past `limit`. */
double cd_capsule_meet_triangle(cd_capsule capsule, cd_vec3 direction, double limit, const cd_vec3 corners[3],
                                cd_gap *gap);
bool cd_box_touches_triangle(cd_box box, const cd_vec3 corners[3]);
double cd_segment_get_distance_to_point(cd_vec3 a, cd_vec3 b, cd_vec3 point);
double cd_segment_get_distance_to_box(cd_vec3 a, cd_vec3 b, cd_box box);
/* The weights of the second and the third corner at a point in the triangle's plane. */
void cd_triangle_find_weights(const cd_vec3 corners[3], cd_vec3 point, double weights[2]);

#endif
