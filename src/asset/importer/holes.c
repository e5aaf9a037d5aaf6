/* Polygons with holes, which Assimp does not read. mend_collada writes each as one polygon, in which every ring is
 * followed by two more copies of its first corner. Here each hole is joined to the outline by a doubled edge that
 * crosses no other, so that the result can be triangulated like any polygon. */
#include "asset/importer/importer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct corner {
    double x, y;
    unsigned vertex;
} corner;

typedef struct ring {
    corner *corners;
    size_t count;
} ring;

/* Positive for a turn to the left. */
static double turn(corner a, corner b, corner c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static bool coincide(corner a, corner b) {
    return a.x == b.x && a.y == b.y;
}

static corner get_corner(ring loop, size_t index) {
    return loop.corners[index % loop.count];
}

static double get_area(ring loop) {
    double area = 0;
    for (size_t i = 2; i < loop.count; i++)
        area += turn(loop.corners[0], loop.corners[i - 1], loop.corners[i]);
    return area / 2;
}

static size_t find_rightmost(ring loop) {
    size_t best = 0;
    for (size_t i = 1; i < loop.count; i++)
        best = loop.corners[i].x > loop.corners[best].x ? i : best;
    return best;
}

static int from_the_right(const void *a, const void *b) {
    const ring *first = a, *second = b;
    double left = first->corners[find_rightmost(*first)].x, right = second->corners[find_rightmost(*second)].x;
    return (left < right) - (left > right);
}

/* Whether the line from a corner of the counter-clockwise outline to `to` starts inside it, and crosses no edge. */
static bool can_see(ring outline, size_t index, corner to) {
    corner before = get_corner(outline, index + outline.count - 1), from = outline.corners[index];
    corner after = get_corner(outline, index + 1);
    bool left_in = turn(before, from, to) > 0, left_out = turn(from, after, to) > 0;
    bool sees = turn(before, from, after) > 0 ? left_in && left_out : left_in || left_out;
    for (size_t i = 0; sees && i < outline.count; i++) {
        corner a = outline.corners[i], b = get_corner(outline, i + 1);
        sees = coincide(a, from) || coincide(b, from) || turn(from, to, a) * turn(from, to, b) > 0 ||
               turn(a, b, from) * turn(a, b, to) >= 0;
    }
    return sees;
}

/* The bridge runs to the right, where the holes are already part of the outline. */
static void join(ring *outline, ring hole) {
    size_t start = find_rightmost(hole), best = 0;
    corner tip = hole.corners[start];
    double least = INFINITY;
    for (size_t i = 0; i < outline->count; i++) {
        corner at = outline->corners[i];
        double distance = hypot(at.x - tip.x, at.y - tip.y);
        if (at.x >= tip.x && distance < least && (distance == 0 || can_see(*outline, i, tip))) {
            least = distance;
            best = i;
        }
    }
    corner *gap = &outline->corners[best];
    memmove(gap + hole.count + 2, gap, (outline->count - best) * sizeof *gap);
    bool is_clockwise = get_area(hole) < 0;
    for (size_t i = 0; i <= hole.count; i++)
        gap[1 + i] = get_corner(hole, start + (is_clockwise ? i : hole.count - i));
    outline->count += hole.count + 2;
}

/* Gives the number of rings, or 0 if the face does not consist of them. */
static size_t split(const struct aiMesh *mesh, const struct aiFace *face, corner *corners, ring *rings) {
    size_t count = 0, first = 0;
    for (size_t i = 3; i + 1 < face->mNumIndices; i++) {
        bool closes = true;
        for (size_t k = i; k <= i + 1; k++) {
            struct aiVector3D a = mesh->mVertices[face->mIndices[first]], b = mesh->mVertices[face->mIndices[k]];
            closes &= a.x == b.x && a.y == b.y && a.z == b.z;
        }
        if (closes) {
            rings[count++] = (ring){&corners[first], i - first};
            first = i + 2;
            i = first + 2;
        }
    }
    return first == face->mNumIndices ? count : 0;
}

/* Onto the plane of two axes in which the outline is largest, and so that it runs counter-clockwise. */
static void flatten(const struct aiMesh *mesh, const struct aiFace *face, ring outline) {
    int best = 0;
    double largest = 0;
    for (int trial = 0; trial <= 6; trial++) {
        int view = trial < 6 ? trial : best;
        for (size_t i = 0; i < face->mNumIndices; i++) {
            struct aiVector3D at = mesh->mVertices[face->mIndices[i]];
            const double axes[] = {at.x, at.y, at.z};
            outline.corners[i] =
                (corner){axes[view % 3], axes[(view + 1) % 3] * (view < 3 ? 1 : -1), face->mIndices[i]};
        }
        best = get_area(outline) > largest ? view : best;
        largest = fmax(largest, get_area(outline));
    }
}

static void bridge_face(const struct aiMesh *mesh, struct aiFace *face) {
    corner *corners = allocate(face->mNumIndices, 2 * sizeof *corners);
    ring *rings = allocate(face->mNumIndices, sizeof *rings);
    size_t count = split(mesh, face, corners, rings);
    if (count > 0) {
        flatten(mesh, face, rings[0]);
        qsort(rings + 1, count - 1, sizeof *rings, from_the_right);
        ring outline = {memcpy(corners + face->mNumIndices, corners, rings[0].count * sizeof *corners), rings[0].count};
        for (size_t i = 1; i < count; i++)
            join(&outline, rings[i]);
        face->mNumIndices = (unsigned)outline.count;
        for (size_t i = 0; i < outline.count; i++)
            face->mIndices[i] = outline.corners[i].vertex;
    }
    free(corners);
    free(rings);
}

void bridge_holes(const struct aiScene *scene) {
    for (unsigned i = 0; i < scene->mNumMeshes; i++)
        for (unsigned k = 0; k < scene->mMeshes[i]->mNumFaces; k++)
            if (scene->mMeshes[i]->mFaces[k].mNumIndices >= 5)
                bridge_face(scene->mMeshes[i], &scene->mMeshes[i]->mFaces[k]);
}
