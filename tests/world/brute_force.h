/* Closed formulas for shapes against one triangle, which share no method with the engine's. A capsule is treated as a
 * sphere against the prism that its axis sweeps the triangle into. */
#ifndef TESTS_WORLD_BRUTE_FORCE_H
#define TESTS_WORLD_BRUTE_FORCE_H

#include <candela/collision.h>

/* Each direction has unit length, and a miss is INFINITY. */
double reach_by_ray(cd_ray ray, const cd_vec3 corners[3]);
/* The capsule must start clear of the triangle. */
double reach_by_capsule(cd_capsule capsule, cd_vec3 direction, const cd_vec3 corners[3]);
double measure_to_segment(cd_vec3 a, cd_vec3 b, const cd_vec3 corners[3]);
/* By separating axes (Akenine-Möller, 2001). The box is centred on the origin. */
bool overlaps_box(cd_vec3 half, const cd_vec3 corners[3]);
/* Of unit length, on the side from which the corners run counter-clockwise. */
cd_vec3 get_face_normal(const cd_vec3 corners[3]);
/* The barycentric weight of one corner at a point. */
double weigh_corner(const cd_vec3 corners[3], int corner, cd_vec3 point);

#endif
