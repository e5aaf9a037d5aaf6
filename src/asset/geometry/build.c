#include "asset/geometry/build.h"

#include "base/error.h"

#include <stdatomic.h>
#include <stdlib.h>

#define FARTHEST 1e18f /* a coordinate's square must fit a float */

/* Within a factor of two, the difference of two floats is exact (Sterbenz, 1974). */
static double choose_coordinate(double low, double high, double size) {
    double middle = (float)((low + high) / 2);
    return fabs(middle) > 16 * size ? middle : 0;
}

cd_vec3 cd_geometry_choose_center(cd_box bounds) {
    if (cd_box_is_empty(bounds))
        return (cd_vec3){0};
    cd_vec3 sides = cd_vec3_subtract(bounds.max, bounds.min);
    double size = fmax(sides.x, fmax(sides.y, sides.z));
    return (cd_vec3){choose_coordinate(bounds.min.x, bounds.max.x, size),
                     choose_coordinate(bounds.min.y, bounds.max.y, size),
                     choose_coordinate(bounds.min.z, bounds.max.z, size)};
}

static bool check_counts(const cd_geometry_source *source, cd_error *error) {
    if (!source || !source->positions || source->triangle_count == 0)
        return cd_fail(error, CD_ERROR_ARGUMENT, "a geometry needs positions and at least one triangle");
    if (source->triangle_count > CD_GEOMETRY_MAX_TRIANGLES || source->vertex_count > 3 * CD_GEOMETRY_MAX_TRIANGLES)
        return cd_fail(error, CD_ERROR_LIMIT, "a geometry holds at most %u triangles and %u vertices",
                       CD_GEOMETRY_MAX_TRIANGLES, 3 * CD_GEOMETRY_MAX_TRIANGLES);
    if (!source->indices && source->vertex_count < 3 * source->triangle_count)
        return cd_fail(error, CD_ERROR_ARGUMENT, "%u triangles without indices need more than %u vertices",
                       source->triangle_count, source->vertex_count);
    if (source->joint_sets > 0 && (!source->joints || !source->weights))
        return cd_fail(error, CD_ERROR_ARGUMENT, "joint sets need both joints and weights");
    if (source->tangent_uv_set >= CD_COUNT_OF(source->uvs))
        return cd_fail(error, CD_ERROR_ARGUMENT, "the UV set for tangents is %u, not 0 or 1", source->tangent_uv_set);
    return true;
}

/* Vertices that no triangle uses may hold anything. */
static bool check_triangles(const cd_geometry_source *source, cd_box *bounds, cd_error *error) {
    float low[3] = {INFINITY, INFINITY, INFINITY}, high[3] = {-INFINITY, -INFINITY, -INFINITY};
    for (uint32_t corner = 0; corner < 3 * source->triangle_count; corner++) {
        uint32_t vertex = source->indices ? source->indices[corner] : corner;
        if (vertex >= source->vertex_count)
            return cd_fail(error, CD_ERROR_FORMAT, "triangle %u has the index %u, but there are only %u vertices",
                           corner / 3, vertex, source->vertex_count);
        for (int axis = 0; axis < 3; axis++) {
            float value = source->positions[3 * (size_t)vertex + axis];
            if (!(fabsf(value) <= FARTHEST))
                return cd_fail(error, CD_ERROR_FORMAT, "triangle %u has a vertex position that is %s", corner / 3,
                               isfinite(value) ? "farther out than 1e18" : "not finite (NaN or infinite)");
            low[axis] = CD_MIN(low[axis], value);
            high[axis] = CD_MAX(high[axis], value);
        }
    }
    *bounds = (cd_box){cd_vec3_at(low, 0), cd_vec3_at(high, 0)};
    return true;
}

/* Gives what check_triangles does, but reads each vertex once, and not for each of its six or so corners. Where it
 * returns false, that function has to find the fault. */
static bool bound_shared_vertices(const cd_geometry_source *source, cd_box *bounds) {
    uint32_t count = source->vertex_count, corners = 3 * source->triangle_count;
    bool *used = source->indices && count < corners ? calloc((size_t)count + 1, sizeof *used) : NULL;
    if (!used)
        return false;
    const uint32_t *indices = source->indices;
    for (uint32_t corner = 0; corner < corners; corner++)
        used[CD_MIN(indices[corner], count)] = true;
    bool sound = !used[count];
    cd_float3 low = {INFINITY, INFINITY, INFINITY}, high = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t vertex = 0; vertex < count; vertex++) {
        if (!used[vertex])
            continue;
        const float *at = &source->positions[3 * vertex];
        sound &= fabsf(at[0]) + fabsf(at[1]) + fabsf(at[2]) <= FARTHEST;
        low = (cd_float3){CD_MIN(low.x, at[0]), CD_MIN(low.y, at[1]), CD_MIN(low.z, at[2])};
        high = (cd_float3){CD_MAX(high.x, at[0]), CD_MAX(high.y, at[1]), CD_MAX(high.z, at[2])};
    }
    free(used);
    *bounds = (cd_box){cd_vec3_from(low), cd_vec3_from(high)};
    return sound;
}

static bool index_by_welding(cd_surface *surface) {
    const cd_geometry_source *source = surface->source;
    const cd_stream attributes[] = {
        {source->positions, 12},
        {source->normals, 12},
        {surface->tangents, 16},
        {source->uvs[0], 8},
        {source->uvs[1], 8},
        {source->colors, 16},
        {source->joints, 8 * (size_t)source->joint_sets},
        {source->weights, 16 * (size_t)source->joint_sets},
    };
    const cd_stream morphs[CD_MORPH_STREAMS] = {{source->morph_positions, 12}, {source->morph_normals, 12},
                                                {source->morph_tangents, 12},  {source->morph_uvs[0], 8},
                                                {source->morph_uvs[1], 8},     {source->morph_colors, 16}};
    size_t count = 0, most = CD_COUNT_OF(attributes) + CD_COUNT_OF(morphs) * source->morph_count;
    cd_stream *streams = cd_arena_allocate(&surface->arena, most, sizeof *streams);
    if (!streams)
        return false;
    for (size_t i = 0; i < CD_COUNT_OF(attributes); i++)
        if (attributes[i].data)
            streams[count++] = attributes[i];
    for (size_t i = 0; i < CD_COUNT_OF(morphs); i++)
        for (size_t target = 0; morphs[i].data && target < source->morph_count; target++)
            streams[count++] = cd_stream_skip(morphs[i], target * source->vertex_count);
    surface->indices = cd_weld(&surface->arena, 3 * source->triangle_count, streams, count);
    return surface->indices != NULL;
}

/* Some exporters write zeros in place of tangents that they never worked out. */
static bool has_any_tangent(const cd_geometry_source *source) {
    for (size_t i = 0; source->tangents && i < source->vertex_count; i++)
        if (cd_vec3_length(cd_vec3_at(&source->tangents[4 * i], 0)) > 0)
            return true;
    return false;
}

static bool index_and_mend(cd_surface *surface) {
    if (!surface->indices && !index_by_welding(surface))
        return false;
    if (surface->normals && !cd_surface_mend_normals(surface))
        return false;
    if (!surface->normals) /* as glTF says */
        surface->tangents = NULL;
    return true;
}

bool cd_surface_needs_tangents(const cd_surface *surface) {
    const cd_geometry_source *source = surface->source;
    /* Flat faces that may deform store no frame: shading takes the normal and the tangent from each posed triangle. */
    bool follows_faces = !surface->normals && (source->morph_count > 0 || source->joint_sets > 0 || source->refittable);
    return !surface->tangents && source->needs_tangents && !source->topology && !follows_faces;
}

static void finish_geometry(void *data) {
    cd_geometry *geometry = data;
    free(geometry->clusters);
    free(geometry->triangles);
    free(geometry->vertices);
    free(geometry->tangents);
    free(geometry->uvs[0]);
    free(geometry->uvs[1]);
    free(geometry->colors);
    free(geometry->joints);
    free(geometry->weights);
    free(geometry->morph_positions);
    free(geometry->morph_normals);
    free(geometry->morph_tangents);
    free(geometry->morph_uvs[0]);
    free(geometry->morph_uvs[1]);
    free(geometry->morph_colors);
    cd_shared_release(geometry->refit);
}

cd_geometry *cd_geometry_create(void) {
    return cd_shared_create(sizeof(cd_geometry), finish_geometry);
}

bool cd_surface_begin(cd_surface *surface, const cd_geometry_source *source, cd_box *bounds, cd_error *error) {
    *surface = (cd_surface){0};
    if (!check_counts(source, error) ||
        !(bound_shared_vertices(source, bounds) || check_triangles(source, bounds, error)))
        return false;
    *surface = (cd_surface){
        .source = source,
        .vertex_count = source->vertex_count,
        .triangle_count = source->triangle_count,
        .indices = source->indices,
        .positions = source->positions,
        .normals = source->normals,
        .tangents = has_any_tangent(source) ? source->tangents : NULL,
    };
    return index_and_mend(surface) || cd_fail_memory(error);
}

void cd_geometry_place(cd_geometry *geometry, const cd_geometry_source *source, cd_box bounds, cd_vec3 shift) {
    cd_vec3 low = cd_vec3_add(bounds.min, shift), high = cd_vec3_add(bounds.max, shift);
    geometry->bounds =
        (cd_box){{(float)low.x, (float)low.y, (float)low.z}, {(float)high.x, (float)high.y, (float)high.z}};
    geometry->origin = cd_vec3_subtract(source->origin, shift);
}

cd_geometry *cd_geometry_build(const cd_geometry_source *source, cd_jobs *jobs, cd_error *error) {
    static atomic_uint_fast64_t last_topology_id;
    cd_surface surface;
    cd_box bounds;
    if (!cd_surface_begin(&surface, source, &bounds, error)) {
        cd_arena_free(&surface.arena);
        return NULL;
    }
    cd_vec3 center = source->center ? *source->center : cd_geometry_choose_center(bounds);
    /* Joints move positions about the model's own zero, so those keep no origin. */
    cd_vec3 shift = source->joint_sets > 0 ? source->origin : cd_vec3_scale(center, -1);
    cd_pieces pieces = {0};
    cd_geometry *geometry = cd_geometry_create();
    bool ok = geometry &&
              (!cd_surface_needs_tangents(&surface) ||
               (cd_surface_add_tangents(&surface) && cd_surface_morph_tangents(&surface))) &&
              cd_surface_cluster(&surface, jobs, &pieces) &&
              cd_geometry_pack(geometry, &surface, &pieces, shift, jobs) &&
              (!source->refittable || cd_geometry_keep_refit_data(geometry, &surface, &pieces, shift));
    cd_pieces_free(&pieces);
    cd_arena_free(&surface.arena);
    if (ok)
        cd_geometry_place(geometry, source, bounds, shift);
    if (!ok || !cd_geometry_find_strays(geometry)) {
        cd_shared_release(geometry);
        cd_error_memory(error);
        return NULL;
    }
    geometry->topology_id = atomic_fetch_add(&last_topology_id, 1) + 1;
    return geometry;
}
