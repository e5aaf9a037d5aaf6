/* Closest points follow Ericson, "Real-Time Collision Detection", 2005, chapter 5. */
#include "world/collision/shapes.h"

#include <string.h>

#define TOUCHING 1e-9 /* of a capsule's radius */
#define MOST_ADVANCES 64

static double clamp_share(double share) {
    return share > 0 ? CD_MIN(share, 1) : 0; /* NaN, from a segment of no length, gives 0 */
}

static cd_vec3 find_on_segment(cd_vec3 a, cd_vec3 way, cd_vec3 point) {
    return cd_along(a, way, clamp_share(cd_dot(cd_minus(point, a), way) / cd_dot(way, way)));
}

double cd_segment_get_distance_to_point(cd_vec3 a, cd_vec3 b, cd_vec3 point) {
    return cd_vec3_length(cd_minus(find_on_segment(a, cd_minus(b, a), point), point));
}

void cd_triangle_find_weights(const cd_vec3 corners[3], cd_vec3 point, double weights[2]) {
    cd_vec3 first = cd_minus(corners[1], corners[0]), second = cd_minus(corners[2], corners[0]);
    cd_vec3 normal = cd_cross(first, second), offset = cd_minus(point, corners[0]);
    double area = cd_dot(normal, normal);
    weights[0] = area > 0 ? cd_dot(cd_cross(offset, second), normal) / area : 0;
    weights[1] = area > 0 ? cd_dot(cd_cross(first, offset), normal) / area : 0;
}

/* Until the end, a gap's distance is squared, and its normal has that length. */
static void keep_nearer(cd_gap *best, cd_vec3 on_triangle, cd_vec3 apart) {
    double squared = cd_dot(apart, apart);
    if (squared < best->distance)
        *best = (cd_gap){on_triangle, apart, squared};
}

static void try_edge(cd_gap *best, cd_vec3 a, cd_vec3 way, cd_vec3 start, cd_vec3 edge) {
    cd_vec3 across = cd_cross(way, edge);
    double share = clamp_share(cd_dot(cd_cross(cd_minus(start, a), edge), across) / cd_dot(across, across));
    cd_vec3 on_edge = find_on_segment(start, edge, cd_along(a, way, share));
    keep_nearer(best, on_edge, cd_minus(find_on_segment(a, way, on_edge), on_edge));
}

static void try_face(cd_gap *best, cd_vec3 end, const cd_vec3 corners[3], cd_vec3 normal) {
    double weights[2], height = cd_dot(cd_minus(end, corners[0]), normal) / cd_dot(normal, normal);
    cd_triangle_find_weights(corners, end, weights);
    if (weights[0] >= 0 && weights[1] >= 0 && weights[0] + weights[1] <= 1)
        keep_nearer(best, cd_along(end, normal, -height), cd_along((cd_vec3){0}, normal, height));
}

cd_gap cd_segment_find_gap(cd_vec3 a, cd_vec3 b, const cd_vec3 corners[3]) {
    cd_vec3 way = cd_minus(b, a), normal = cd_cross(cd_minus(corners[1], corners[0]), cd_minus(corners[2], corners[0]));
    double through = cd_ray_meet_triangle(a, way, corners);
    if (through <= 1)
        return (cd_gap){cd_along(a, way, through)};
    cd_gap best = {.distance = INFINITY};
    try_face(&best, a, corners, normal);
    try_face(&best, b, corners, normal);
    for (int i = 0; i < 3; i++)
        try_edge(&best, a, way, corners[i], cd_minus(corners[(i + 1) % 3], corners[i]));
    best.distance = sqrt(best.distance);
    best.normal = cd_along((cd_vec3){0}, best.normal, best.distance > 0 ? 1 / best.distance : 0);
    return best;
}

bool cd_capsule_is_clear_of(cd_capsule capsule, cd_vec3 direction, double limit, const cd_vec3 corners[3]) {
    cd_vec3 nearest = find_on_segment(capsule.a, cd_minus(capsule.b, capsule.a), corners[0]);
    cd_vec3 towards = cd_minus(corners[0], nearest);
    double squared = cd_dot(towards, towards), second = cd_dot(cd_minus(corners[1], nearest), towards),
           third = cd_dot(cd_minus(corners[2], nearest), towards), closing = cd_dot(direction, towards);
    double gap = CD_MIN(squared, CD_MIN(second, third)) - CD_MAX(closing, 0) * limit;
    return gap > capsule.radius * sqrt(squared) * (1 + 2 * TOUCHING) + TOUCHING * squared;
}

/* The distance between two convex shapes is a convex function of a translation. So Newton's method, from the start,
 * never passes the first contact, and there is none once the distance has stopped falling. */
double cd_capsule_meet_triangle(cd_capsule capsule, cd_vec3 direction, double limit, const cd_vec3 corners[3],
                                cd_gap *gap) {
    double travelled = 0;
    for (int i = 0; i < MOST_ADVANCES && travelled <= limit; i++) {
        *gap = cd_segment_find_gap(cd_along(capsule.a, direction, travelled), cd_along(capsule.b, direction, travelled),
                                   corners);
        double left = gap->distance - capsule.radius, closing = -cd_dot(gap->normal, direction);
        if (gap->distance == 0) {
            gap->normal = cd_along((cd_vec3){0}, direction, -1);
            return travelled;
        }
        if (!(closing > 1e-12))
            return INFINITY;
        if (left <= TOUCHING * capsule.radius + 1e-14 * travelled)
            return travelled;
        travelled += left / closing;
    }
    return travelled <= limit ? travelled : INFINITY;
}

/* Clips the triangle to each of the box's planes (Sutherland and Hodgman, 1974). */
bool cd_box_touches_triangle(cd_box box, const cd_vec3 corners[3]) {
    enum {
        ROOM = 16
    };
    static const cd_vec3 inwards[6] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    cd_vec3 polygon[ROOM] = {corners[0], corners[1], corners[2]}, clipped[ROOM];
    int count = 3;
    for (int side = 0; side < 6 && count > 0; side++) {
        int kept = 0;
        cd_vec3 on_plane = side < 3 ? box.min : box.max;
        for (int i = 0; i < count && kept + 2 <= ROOM; i++) {
            cd_vec3 from = polygon[i], to = polygon[(i + 1) % count];
            double here = cd_dot(cd_minus(from, on_plane), inwards[side]);
            double there = cd_dot(cd_minus(to, on_plane), inwards[side]);
            if (here >= 0)
                clipped[kept++] = from;
            if ((here >= 0) != (there >= 0))
                clipped[kept++] = cd_along(from, cd_minus(to, from), here / (here - there));
        }
        count = kept;
        memcpy(polygon, clipped, (size_t)kept * sizeof *clipped);
    }
    return count > 0;
}

/* The distance is convex along the segment, so a ternary search finds its least. */
double cd_segment_get_distance_to_box(cd_vec3 a, cd_vec3 b, cd_box box) {
    double range[2] = {0, 1}, distances[2] = {0};
    for (int i = 0; i < 40; i++) {
        double shares[2] = {(2 * range[0] + range[1]) / 3, (range[0] + 2 * range[1]) / 3};
        for (int k = 0; k < 2; k++) {
            cd_vec3 at = cd_along(a, cd_minus(b, a), shares[k]), low = cd_minus(box.min, at),
                    high = cd_minus(at, box.max);
            distances[k] = cd_vec3_length(
                (cd_vec3){fmax(fmax(low.x, high.x), 0), fmax(fmax(low.y, high.y), 0), fmax(fmax(low.z, high.z), 0)});
        }
        int farther = distances[1] >= distances[0];
        range[farther] = shares[farther];
    }
    return fmin(distances[0], distances[1]);
}
