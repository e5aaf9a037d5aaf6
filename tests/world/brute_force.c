#include "world/brute_force.h"

#include <math.h>

#define add cd_vec3_add
#define cross cd_vec3_cross
#define dot cd_vec3_dot
#define scale cd_vec3_scale
#define subtract cd_vec3_subtract

#define PRISM_FACES 8

static cd_vec3 get_area(cd_vec3 a, cd_vec3 b, cd_vec3 c) {
    return cross(subtract(b, a), subtract(c, a));
}

cd_vec3 get_face_normal(const cd_vec3 corners[3]) {
    return cd_vec3_normalize(get_area(corners[0], corners[1], corners[2]));
}

double weigh_corner(const cd_vec3 corners[3], int corner, cd_vec3 point) {
    cd_vec3 whole = get_area(corners[0], corners[1], corners[2]);
    return dot(get_area(point, corners[(corner + 1) % 3], corners[(corner + 2) % 3]), whole) / dot(whole, whole);
}

static bool is_over(const cd_vec3 corners[3], cd_vec3 point) {
    return weigh_corner(corners, 0, point) >= 0 && weigh_corner(corners, 1, point) >= 0 &&
           weigh_corner(corners, 2, point) >= 0;
}

static double reach_face(cd_ray ray, double radius, const cd_vec3 corners[3]) {
    cd_vec3 normal = get_face_normal(corners);
    double height = dot(subtract(ray.origin, corners[0]), normal);
    double distance = (copysign(radius, height) - height) / dot(ray.direction, normal);
    return distance >= 0 && is_over(corners, add(ray.origin, scale(ray.direction, distance))) ? distance : INFINITY;
}

double reach_by_ray(cd_ray ray, const cd_vec3 corners[3]) {
    return reach_face(ray, 0, corners);
}

/* The lesser root of |offset + t direction| = radius. */
static double reach_ball(cd_vec3 offset, cd_vec3 direction, double radius) {
    double a = dot(direction, direction), b = dot(offset, direction), c = dot(offset, offset) - radius * radius;
    double distance = (-b - sqrt(b * b - a * c)) / a;
    return distance >= 0 ? distance : INFINITY;
}

static double reach_edge(cd_ray ray, double radius, cd_vec3 from, cd_vec3 to) {
    cd_vec3 axis = cd_vec3_normalize(subtract(to, from)), offset = subtract(ray.origin, from);
    double distance = reach_ball(cross(offset, axis), cross(ray.direction, axis), radius);
    double along = dot(add(offset, scale(ray.direction, distance)), axis);
    return fmin(along >= 0 && along <= dot(subtract(to, from), axis) ? distance : INFINITY,
                reach_ball(offset, ray.direction, radius));
}

/* Gives the number of faces, which is 1 where the axis has no length. */
static int make_prism(cd_vec3 a, cd_vec3 b, const cd_vec3 corners[3], cd_vec3 faces[PRISM_FACES][3]) {
    cd_vec3 back = subtract(a, b);
    for (int i = 0; i < 3; i++) {
        cd_vec3 here = corners[i], next = corners[(i + 1) % 3];
        faces[0][i] = faces[2 + i][0] = faces[5 + i][0] = here;
        faces[1][i] = faces[5 + i][2] = add(here, back);
        faces[2 + i][1] = next;
        faces[2 + i][2] = faces[5 + i][1] = add(next, back);
    }
    return dot(back, back) > 0 ? PRISM_FACES : 1;
}

double reach_by_capsule(cd_capsule capsule, cd_vec3 direction, const cd_vec3 corners[3]) {
    cd_vec3 faces[PRISM_FACES][3];
    cd_ray ray = {capsule.a, direction};
    double nearest = INFINITY;
    for (int face = make_prism(capsule.a, capsule.b, corners, faces); face-- > 0;) {
        nearest = fmin(nearest, reach_face(ray, capsule.radius, faces[face]));
        for (int i = 0; i < 3; i++)
            nearest = fmin(nearest, reach_edge(ray, capsule.radius, faces[face][i], faces[face][(i + 1) % 3]));
    }
    return nearest;
}

static double measure_to_point(cd_vec3 point, const cd_vec3 corners[3]) {
    if (is_over(corners, point))
        return fabs(dot(subtract(point, corners[0]), get_face_normal(corners)));
    double nearest = INFINITY;
    for (int i = 0; i < 3; i++) {
        cd_vec3 edge = subtract(corners[(i + 1) % 3], corners[i]), offset = subtract(point, corners[i]);
        double share = fmin(fmax(dot(offset, edge) / dot(edge, edge), 0), 1);
        nearest = fmin(nearest, cd_vec3_length(subtract(offset, scale(edge, share))));
    }
    return nearest;
}

double measure_to_segment(cd_vec3 a, cd_vec3 b, const cd_vec3 corners[3]) {
    cd_vec3 faces[PRISM_FACES][3], way = subtract(b, a);
    double nearest = reach_by_ray((cd_ray){a, cd_vec3_normalize(way)}, corners) <= cd_vec3_length(way) ? 0 : INFINITY;
    for (int face = make_prism(a, b, corners, faces); face-- > 0;)
        nearest = fmin(nearest, measure_to_point(a, faces[face]));
    return nearest;
}

static bool separates(cd_vec3 axis, cd_vec3 half, const cd_vec3 corners[3]) {
    double reach = fabs(axis.x) * half.x + fabs(axis.y) * half.y + fabs(axis.z) * half.z;
    double a = dot(corners[0], axis), b = dot(corners[1], axis), c = dot(corners[2], axis);
    return fmin(a, fmin(b, c)) > reach || fmax(a, fmax(b, c)) < -reach;
}

bool overlaps_box(cd_vec3 half, const cd_vec3 corners[3]) {
    bool apart = separates(get_face_normal(corners), half, corners);
    for (int i = 0; i < 9 && !apart; i++) {
        cd_vec3 axis = cd_matrix_get_column(NULL, i / 3), edge = subtract(corners[(i + 1) % 3], corners[i % 3]);
        apart = separates(axis, half, corners) || separates(cross(axis, edge), half, corners);
    }
    return !apart;
}
