/* Ear clipping (Meisters, 1975), in the plane that the polygon faces most. A hole that is joined to the outline by a
 * doubled edge works too. A polygon that crosses itself still gets its full number of triangles. */
#include "asset/polygons/polygons.h"

#include <math.h>
#include <stdlib.h>

#define MOST_EFFORT 1000000000u /* tests of a corner against an ear, in one file: a few seconds */
#define SMALL_POLYGON 32        /* corners that need no allocation, and whose effort the file's size bounds */

typedef struct link {
    double x, y;
    uint32_t before, after;
    uint32_t reflex; /* not of this corner: the list of those that were not convex at the start */
    bool cut;
} link;

/* Positive for a turn to the left. */
static double turn(const link *a, const link *b, const link *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const link *a, const link *b) {
    return a->x == b->x && a->y == b->y;
}

/* The polygon runs counter-clockwise there. Gives the number of its corners that are not convex. */
static uint32_t flatten(const cd_polygons *polygons, const cd_face *face, link *ring) {
    cd_vec3 n = cd_face_get_normal(polygons, face);
    const double normal[] = {n.x, n.y, n.z};
    int axis = fabs(n.x) > fabs(n.y) ? 0 : 1;
    axis = fabs(n.z) >= fabs(normal[axis]) ? 2 : axis;
    for (uint32_t i = 0; i < face->count; i++) {
        cd_vec3 p = polygons->positions.items[polygons->corners.items[face->first + i].position];
        const double at[] = {p.x, p.y, p.z};
        ring[i] = (link){at[(axis + 1) % 3], normal[axis] < 0 ? -at[(axis + 2) % 3] : at[(axis + 2) % 3],
                         (i + face->count - 1) % face->count, (i + 1) % face->count};
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < face->count; i++)
        if (turn(&ring[ring[i].before], &ring[i], &ring[ring[i].after]) <= 0)
            ring[count++].reflex = i;
    return count;
}

/* Adds the tests that it made to `effort`. One of no area is an ear where it is a doubled corner or a spike. */
static bool is_ear(const link *ring, uint32_t reflex_count, const link *b, size_t *effort) {
    const link *a = &ring[b->before], *c = &ring[b->after];
    double area = turn(a, b, c);
    *effort += 1;
    if (!(area > 0))
        return area == 0 && (a->x - b->x) * (c->x - b->x) + (a->y - b->y) * (c->y - b->y) >= 0;
    for (uint32_t i = 0; i < reflex_count; i++, *effort += 1) {
        const link *p = &ring[ring[i].reflex];
        if (!p->cut && turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && !coincide(p, a) &&
            !coincide(p, b) && !coincide(p, c))
            return false;
    }
    return true;
}

static bool clip_ears(const cd_face *face, link *ring, uint32_t reflex_count, uint32_t *triangles,
                      atomic_size_t *total) {
    for (uint32_t left = face->count, at = 1, tries = 0; left >= 3;) {
        link *tip = &ring[at];
        size_t effort = 0;
        if (left == 3 || tries++ > left || is_ear(ring, reflex_count, tip, &effort)) {
            *triangles++ = face->first + tip->before;
            *triangles++ = face->first + at;
            *triangles++ = face->first + tip->after;
            ring[tip->before].after = tip->after;
            ring[tip->after].before = tip->before;
            tip->cut = true;
            left--;
            tries = 0;
        }
        at = tip->cut && face->count > 4 ? ring[tip->after].after : tip->after; /* skipping one avoids thin fans */
        if (face->count > SMALL_POLYGON && atomic_fetch_add(total, effort) > MOST_EFFORT)
            return false;
    }
    return true;
}

static bool triangulate(const cd_polygons *polygons, const cd_face *face, uint32_t *triangles, atomic_size_t *effort,
                        cd_error *error) {
    link small[SMALL_POLYGON], *ring = face->count > SMALL_POLYGON ? calloc(face->count, sizeof *ring) : small;
    if (!ring || face->count < 3)
        return cd_fail_memory(error);
    bool ok = clip_ears(face, ring, flatten(polygons, face, ring), triangles, effort) ||
              cd_fail(error, CD_ERROR_LIMIT,
                      "its concave polygons, one of %u corners, are past the limit of what is cut into triangles",
                      face->count);
    if (ring != small)
        free(ring);
    return ok;
}

bool cd_face_list_items(const cd_polygons *polygons, const cd_face *face, uint32_t *triangles, atomic_size_t *effort,
                        cd_error *error) {
    bool is_point_or_line = face->topology != CD_GEOMETRY_TRIANGLES;
    if (!is_point_or_line && face->count > 3)
        return triangulate(polygons, face, triangles, effort, error);
    for (uint32_t at = face->first; at < face->first + cd_face_count_items(face); at++) {
        *triangles++ = at;
        *triangles++ = at + (face->topology != CD_GEOMETRY_POINTS);
        *triangles++ = is_point_or_line ? at : at + 2;
    }
    return true;
}
