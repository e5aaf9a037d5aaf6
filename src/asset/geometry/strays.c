/* Finds the strays of a point cloud: the few points that lie both far from its bulk and apart from each other. */
#include "asset/geometry/build.h"
#include "base/lookup.h"

#include <stdlib.h>

#define SAMPLES 1024
#define OUTER_SHARE 50 /* one point in this many lies beyond each side of the bulk */
#define COMPANY 8      /* places within a cell and its neighbours that make a part; a cell is half the bulk wide */
#define AXIS_BITS 21

static int compare(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static cd_box find_bulk(const cd_geometry *geometry) {
    size_t count = CD_MIN(geometry->vertex_count, SAMPLES), outer = count / OUTER_SHARE;
    float axes[3][SAMPLES];
    for (size_t i = 0; i < count; i++) {
        cd_float3 at = geometry->vertices[i * geometry->vertex_count / count].position;
        axes[0][i] = at.x, axes[1][i] = at.y, axes[2][i] = at.z;
    }
    for (int axis = 0; axis < 3; axis++)
        qsort(axes[axis], count, sizeof(float), compare);
    size_t last = count - 1 - outer;
    return (cd_box){{axes[0][outer], axes[1][outer], axes[2][outer]}, {axes[0][last], axes[1][last], axes[2][last]}};
}

/* Cells that lie 2^21 apart may share a key. */
static uint64_t find_cell(cd_vec3 at, double width) {
    const double axes[] = {at.x, at.y, at.z};
    uint64_t key = 0;
    for (int axis = 0; axis < 3; axis++)
        key = (key << AXIS_BITS) + (uint64_t)(int64_t)fmod(floor(axes[axis] / width), 1 << AXIS_BITS);
    return key;
}

/* Of the 27 around a cell; 0 is the cell itself. */
static uint64_t get_neighbour(uint64_t cell, int index) {
    static const uint64_t steps[] = {0, 1, UINT64_MAX};
    return cell + steps[index % 3] + (steps[index / 3 % 3] << AXIS_BITS) + (steps[index / 9] << 2 * AXIS_BITS);
}

/* A cell holds its count, and above that the last vertex counted. Scanners put all that they missed at one place. */
static bool count_point(cd_lookup *cells, const cd_geometry *geometry, uint32_t vertex, double width) {
    cd_float3 at = geometry->vertices[vertex].position;
    uint64_t key = find_cell(cd_vec3_from(at), width), cell = cd_lookup_get(cells, key);
    cd_float3 last = geometry->vertices[cell >> 32].position;
    return (cell && last.x == at.x && last.y == at.y && last.z == at.z) ||
           cd_lookup_set(cells, key, (uint64_t)vertex << 32 | ((uint32_t)cell + 1));
}

static bool has_company(const cd_lookup *cells, uint64_t cell) {
    uint64_t count = 0;
    for (int i = 0; i < 27 && count < COMPANY; i++)
        count += (uint32_t)cd_lookup_get(cells, get_neighbour(cell, i));
    return count >= COMPANY;
}

/* The tip of a thin part has less company than the cell next to it. This is DBSCAN's rule (Ester et al., 1996). */
static bool is_in_part(const cd_lookup *cells, uint64_t cell) {
    for (int i = 0; i < 27; i++)
        if (cd_lookup_get(cells, get_neighbour(cell, i)) && has_company(cells, get_neighbour(cell, i)))
            return true;
    return false;
}

bool cd_geometry_find_strays(cd_geometry *geometry) {
    if (geometry->topology != CD_GEOMETRY_POINTS || geometry->joint_sets || geometry->morph_count)
        return true;
    cd_box bulk = find_bulk(geometry), kept = cd_box_empty();
    cd_vec3 sides = cd_vec3_subtract(bulk.max, bulk.min);
    double size = fmax(sides.x, fmax(sides.y, sides.z));
    cd_vec3 margin = {size, size, size};
    cd_box near = {cd_vec3_subtract(bulk.min, margin), cd_vec3_add(bulk.max, margin)};
    if (size == 0 || (cd_box_holds(near, geometry->bounds.min) && cd_box_holds(near, geometry->bounds.max)))
        return true;
    cd_lookup cells = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < geometry->vertex_count; i++) {
        cd_vec3 at = cd_vec3_from(geometry->vertices[i].position);
        if (cd_box_holds(near, at))
            cd_box_grow(&kept, at);
        else
            ok = count_point(&cells, geometry, i, size / 2);
    }
    for (uint32_t i = 0; ok && i < geometry->vertex_count; i++) {
        cd_vec3 at = cd_vec3_from(geometry->vertices[i].position);
        if (!cd_box_holds(kept, at) && is_in_part(&cells, find_cell(at, size / 2)))
            cd_box_grow(&kept, at);
    }
    free(cells.entries);
    geometry->has_strays = !cd_box_holds(kept, geometry->bounds.min) || !cd_box_holds(kept, geometry->bounds.max);
    geometry->without_strays = kept;
    return ok;
}
