/* Refits a geometry: gives its clusters new vertices and new bounds, and skips the clustering. Generated tangents are
 * worked out again, but only around the vertices that changed. */
#include "asset/geometry/build.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

static bool is_mirrored(const cd_surface *surface, size_t vertex) {
    return surface->tangents[4 * vertex + 3] < 0;
}

static void finish_refit_data(void *data) {
    free(((cd_refit_data *)data)->mirrored);
}

bool cd_geometry_keep_refit_data(cd_geometry *geometry, const cd_surface *surface, const cd_pieces *pieces,
                                 cd_vec3 shift) {
    cd_refit_data *kept = cd_shared_create(sizeof *kept + geometry->vertex_count * sizeof(uint32_t), finish_refit_data);
    if (!kept)
        return false;
    geometry->refit = kept;
    kept->source_origin = surface->source->origin;
    kept->shift = shift;
    /* A piece lists the vertices of its clusters one after another, as the geometry does. */
    for (const cd_piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++)
        for (uint32_t i = 0; i < piece->vertex_count; i++)
            kept->source_vertices[piece->first_vertex + i] = cd_surface_get_original(surface, piece->vertices[i]);
    if (!surface->originals) /* only generating tangents renumbers the vertices */
        return true;
    size_t corners = 3 * (size_t)surface->triangle_count;
    kept->mirrored = malloc(corners * sizeof *kept->mirrored);
    for (size_t corner = 0; kept->mirrored && corner < corners; corner++)
        kept->mirrored[corner] = is_mirrored(surface, surface->indices[corner]);
    return kept->mirrored != NULL;
}

typedef struct refitting {
    const cd_geometry *before;
    const cd_geometry_source *source;
    cd_surface surface;
    bool *affected;      /* for each vertex of the source: whether it is packed again */
    uint32_t *triangles; /* with generated tangents: the source's triangle for each of the surface's */
    bool fits;           /* the clusters of `before` can hold the new vertices */
} refitting;

static bool is_zero(cd_vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

/* Keeps the origin that the geometry was built with, unless the vertices have moved too far from it for floats. */
static cd_vec3 choose_shift(const cd_refit_data *kept, const cd_geometry_source *source, cd_box bounds) {
    if (source->joint_sets > 0)
        return source->origin;
    cd_vec3 shift = cd_vec3_add(kept->shift, cd_vec3_subtract(source->origin, kept->source_origin));
    cd_box shifted = {cd_vec3_add(bounds.min, shift), cd_vec3_add(bounds.max, shift)};
    return is_zero(cd_geometry_choose_center(shifted)) ? shift : cd_vec3_scale(cd_geometry_choose_center(bounds), -1);
}

static bool is_triangle_affected(const refitting *r, size_t triangle) {
    const uint32_t *corners = &r->source->indices[3 * triangle];
    return r->affected[corners[0]] || r->affected[corners[1]] || r->affected[corners[2]];
}

/* A tangent is averaged over the triangles around all the vertices at one position. So a change reaches every corner
 * of the triangles that it touches, and whatever coincides with those corners, before or after. A box holds them all.
 */
static void spread_to_neighbours(refitting *r, const float *old_positions) {
    const cd_geometry_source *source = r->source;
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t triangle = 0; triangle < source->triangle_count; triangle++) {
        for (size_t i = 0; i < 9 && is_triangle_affected(r, triangle); i++) {
            size_t axis = i % 3, at = 3 * (size_t)source->indices[3 * triangle + i / 3] + axis;
            float now = source->positions[at], old = old_positions[at];
            low[axis] = CD_MIN(low[axis], CD_MIN(now, old));
            high[axis] = CD_MAX(high[axis], CD_MAX(now, old));
        }
    }
    for (size_t vertex = 0; vertex < source->vertex_count; vertex++) {
        const float *p = &source->positions[3 * vertex];
        r->affected[vertex] |=
            p[0] >= low[0] && p[0] <= high[0] && p[1] >= low[1] && p[1] <= high[1] && p[2] >= low[2] && p[2] <= high[2];
    }
}

/* Cuts the surface down to the triangles that have an affected vertex. */
static bool select_triangles(refitting *r) {
    cd_surface *surface = &r->surface;
    cd_arena *arena = &surface->arena;
    size_t count = 0;
    for (size_t triangle = 0; triangle < surface->triangle_count; triangle++)
        count += is_triangle_affected(r, triangle);
    size_t most = CD_MIN(3 * count, surface->vertex_count);
    uint32_t *numbers = cd_arena_allocate(arena, surface->vertex_count, sizeof *numbers); /* plus one */
    uint32_t *indices = cd_arena_allocate(arena, count, 12), *originals = cd_arena_allocate(arena, most, 4);
    float *positions = cd_arena_allocate(arena, most, 12), *normals = cd_arena_allocate(arena, most, 12);
    r->triangles = cd_arena_allocate(arena, count, sizeof *r->triangles);
    if (!numbers || !indices || !originals || !positions || !normals || !r->triangles)
        return false;
    uint32_t vertex_count = 0, triangle_count = 0;
    for (uint32_t triangle = 0; triangle < surface->triangle_count; triangle++) {
        if (!is_triangle_affected(r, triangle))
            continue;
        for (size_t i = 0; i < 3; i++) {
            size_t vertex = surface->indices[3 * (size_t)triangle + i];
            if (!numbers[vertex]) {
                memcpy(&positions[3 * (size_t)vertex_count], &surface->positions[3 * vertex], 12);
                memcpy(&normals[3 * (size_t)vertex_count], &surface->normals[3 * vertex], 12);
                originals[vertex_count] = (uint32_t)vertex;
                numbers[vertex] = ++vertex_count;
            }
            indices[3 * (size_t)triangle_count + i] = numbers[vertex] - 1;
        }
        r->triangles[triangle_count++] = triangle;
    }
    *surface = (cd_surface){r->source, *arena, vertex_count, triangle_count, indices, originals, positions, normals};
    return true;
}

/* A vertex of the geometry is one side, mirrored or not, of a vertex of the source. Every corner must keep its side. */
static bool pick_with_tangents(refitting *r, uint32_t *picks) {
    cd_surface *surface = &r->surface;
    const cd_refit_data *kept = r->before->refit;
    uint32_t (*sides)[2] = cd_arena_allocate(&surface->arena, r->source->vertex_count, sizeof *sides);
    if (!sides || !select_triangles(r) || !cd_surface_add_tangents(surface) || !cd_surface_morph_tangents(surface))
        return false;
    for (size_t corner = 0; corner < 3 * (size_t)surface->triangle_count; corner++) {
        uint32_t vertex = surface->indices[corner], original = surface->originals[vertex];
        bool mirrored = is_mirrored(surface, vertex);
        sides[original][mirrored] = vertex;
        if (r->affected[original] && mirrored != kept->mirrored[3 * (size_t)r->triangles[corner / 3] + corner % 3])
            r->fits = false;
    }
    for (uint32_t i = 0; i < r->before->vertex_count; i++) {
        bool mirrored = r->before->tangents[i] & 1; /* see layout.h */
        picks[i] = r->affected[kept->source_vertices[i]] ? sides[kept->source_vertices[i]][mirrored] : CD_KEEP_VERTEX;
    }
    return true;
}

/* False where memory runs out. Where it clears `fits`, the geometry is left unfilled. */
static bool refit(refitting *r, cd_geometry *geometry, cd_box bounds, cd_vertex_change change, cd_jobs *jobs) {
    const cd_geometry *before = r->before;
    const cd_geometry_source *source = r->source;
    cd_surface *surface = &r->surface;
    bool generates = cd_surface_needs_tangents(surface);
    r->fits = generates == (before->refit->mirrored != NULL) && before->has_normals == (surface->normals != NULL) &&
              (before->tangents != NULL) == (generates || surface->tangents);
    if (!r->fits)
        return true;
    cd_vec3 shift = choose_shift(before->refit, source, bounds);
    cd_geometry_place(geometry, source, bounds, shift);
    geometry->topology_id = before->topology_id;
    geometry->refitted = true;

    r->affected = cd_arena_allocate(&surface->arena, source->vertex_count, sizeof *r->affected);
    uint32_t *picks = cd_arena_allocate(&surface->arena, before->vertex_count, sizeof *picks);
    if (!r->affected || !picks)
        return false;
    /* A mended normal depends on the faces around it, and a new origin moves every vertex. */
    if ((surface->normals && surface->normals != source->normals) ||
        !is_zero(cd_vec3_subtract(geometry->origin, before->origin)))
        change = (cd_vertex_change){0, source->vertex_count};
    memset(r->affected + change.first, true, change.end - change.first);
    if (generates && change.end - change.first < source->vertex_count)
        spread_to_neighbours(r, change.old_positions);
    if (generates && !pick_with_tangents(r, picks))
        return false;
    for (uint32_t i = 0; !generates && i < before->vertex_count; i++)
        picks[i] = r->affected[before->refit->source_vertices[i]] ? before->refit->source_vertices[i] : CD_KEEP_VERTEX;
    return !r->fits ||
           (cd_geometry_repack(geometry, before, surface, shift, picks, jobs) && cd_geometry_find_strays(geometry));
}

cd_geometry *cd_geometry_refit(const cd_geometry *before, const cd_geometry_source *source, cd_vertex_change change,
                               cd_jobs *jobs, cd_error *error) {
    refitting r = {before, source};
    cd_box bounds;
    cd_geometry *geometry = cd_geometry_create();
    bool ok = cd_surface_begin(&r.surface, source, &bounds, error) &&
              ((geometry && refit(&r, geometry, bounds, change, jobs)) || cd_fail_memory(error));
    cd_arena_free(&r.surface.arena);
    if (ok && r.fits)
        return geometry;
    cd_shared_release(geometry);
    return ok ? cd_geometry_build(source, jobs, error) : NULL;
}
