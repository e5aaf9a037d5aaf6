/* From the faces of one part to its geometry. Corners are welded before they get joints and morph targets. */
#include "asset/fbx/surface.h"

#include "base/srgb.h"

#include <stdlib.h>

typedef struct building {
    const cd_fbx_part *part;
    const cd_fbx_surface *surface;
    cd_arena arena;
    bool failed;
    cd_geometry_source source;
    /* One entry for each corner at first, and for each vertex once they are welded. */
    uint32_t *points;
    float *normals, *uvs[2], *colors;
} building;

/* NULL if it is not wanted. */
static void *take(building *b, bool wanted, size_t count, size_t size) {
    void *memory = wanted ? cd_arena_allocate(&b->arena, count, size) : NULL;
    b->failed |= wanted && !memory;
    return memory;
}

static void write_corner(const building *b, size_t to, const cd_face *face, uint32_t corner) {
    const cd_fbx_surface *surface = b->surface;
    cd_corner own = surface->polygons.corners.items[corner];
    b->points[to] = own.position;
    const double *normal = b->normals ? cd_fbx_layer_get(&surface->normals, corner, own.position, face->object) : NULL;
    if (normal)
        cd_vec3_store(&b->normals[3 * to], (cd_vec3){normal[0] + 0.0, normal[1] + 0.0, normal[2] + 0.0}); /* not -0 */
    else if (b->normals && own.normal != CD_NONE)
        cd_vec3_store(&b->normals[3 * to],
                      cd_vec3_normalize(cd_vec3_from(surface->polygons.normals.items[own.normal])));
    for (int set = 0; set < 2; set++) {
        const double *uv =
            b->uvs[set] ? cd_fbx_layer_get(&b->part->uvs[set], corner, own.position, face->object) : NULL;
        if (uv)
            memcpy(&b->uvs[set][2 * to], (float[]){(float)uv[0], (float)(1 - uv[1])}, sizeof(float[2]));
    }
    const double *color = b->colors ? cd_fbx_layer_get(&surface->colors, corner, own.position, face->object) : NULL;
    for (size_t i = 0; b->colors && i < 4; i++)
        b->colors[4 * to + i] = color && i < 3 ? cd_srgb_decode((float)color[i]) : 1;
}

/* Whether a quad is better split from its second corner to its fourth: that is shorter, and folds nothing over. */
static bool splits_across(const cd_polygons *polygons, const cd_face *quad) {
    cd_vec3 at[4];
    for (uint32_t i = 0; i < 4; i++)
        at[i] = polygons->positions.items[polygons->corners.items[quad->first + i].position];
    cd_vec3 along = cd_vec3_subtract(at[2], at[0]), across = cd_vec3_subtract(at[3], at[1]);
    return cd_vec3_dot(across, across) < cd_vec3_dot(along, along) &&
           cd_vec3_dot(cd_vec3_cross(cd_vec3_subtract(at[2], at[1]), across),
                       cd_vec3_cross(across, cd_vec3_subtract(at[0], at[1]))) > 0;
}

static bool write_corners(const building *b, uint32_t *indices, atomic_size_t *effort, cd_error *error) {
    const cd_polygons *polygons = &b->surface->polygons;
    for (uint32_t i = 0, first = 0; i < b->part->face_count; i++) {
        const cd_face *face = &polygons->faces.items[b->part->faces[i]];
        uint32_t a = face->first;
        if (face->count == 4 && !face->topology && b->surface->short_diagonals && splits_across(polygons, face))
            memcpy(indices, (uint32_t[]){a + 1, a + 2, a + 3, a + 3, a, a + 1}, sizeof(uint32_t[6]));
        else if (!cd_face_list_items(polygons, face, indices, effort, error))
            return false;
        for (const uint32_t *end = indices + 3 * (size_t)cd_face_count_items(face); indices < end; indices++)
            *indices = *indices - face->first + first;
        for (uint32_t k = 0; k < face->count; k++)
            write_corner(b, first++, face, face->first + k);
    }
    return true;
}

/* Moves the distinct corners to the front of their arrays. */
static void weld(building *b, uint32_t corner_count, uint32_t *indices) {
    const cd_stream streams[] = {{b->points, 4}, {b->normals, 12}, {b->uvs[0], 8}, {b->uvs[1], 8}, {b->colors, 16}};
    uint32_t *numbers = cd_weld(&b->arena, corner_count, streams, CD_COUNT_OF(streams)), count = 0;
    b->failed |= !numbers;
    for (uint32_t i = 0; numbers && i < corner_count; i++) {
        if (numbers[i] != i) {
            numbers[i] = numbers[numbers[i]];
            continue;
        }
        for (const cd_stream *stream = streams; stream < streams + CD_COUNT_OF(streams); stream++)
            if (stream->data && count != i)
                memcpy((char *)stream->data + count * stream->size, (const char *)stream->data + i * stream->size,
                       stream->size);
        numbers[i] = count++;
    }
    for (size_t i = 0; numbers && i < 3 * b->part->triangle_count; i++)
        indices[i] = numbers[indices[i]];
    b->source.vertex_count = count;
}

static void add_points(building *b) {
    const cd_fbx_surface *surface = b->surface;
    size_t count = b->source.vertex_count, width = 4 * (size_t)surface->joint_sets;
    float *positions = take(b, true, count, sizeof(float[3])),
          *weights = take(b, width, count, width * sizeof *weights);
    uint16_t *joints = take(b, width, count, width * sizeof *joints);
    for (size_t i = 0; !b->failed && i < count; i++) {
        cd_vec3_store(&positions[3 * i],
                      cd_vec3_subtract(surface->polygons.positions.items[b->points[i]], surface->origin));
        if (!joints || !weights)
            continue;
        memcpy(&joints[i * width], &surface->joints[b->points[i] * width], width * sizeof *joints);
        memcpy(&weights[i * width], &surface->weights[b->points[i] * width], width * sizeof *weights);
    }
    b->source.positions = positions;
    b->source.joints = joints;
    b->source.weights = weights;
}

static void add_offset(float *offsets, size_t vertex, cd_fbx_numbers numbers, size_t index) {
    for (size_t axis = 0; offsets && 3 * index + 3 <= numbers.count && axis < 3; axis++)
        offsets[3 * vertex + axis] += (float)numbers.items[3 * index + axis];
}

static void add_morphs(building *b) {
    const cd_fbx_surface *surface = b->surface;
    size_t count = b->source.vertex_count, point_count = surface->polygons.positions.count;
    /* The vertices of each control point, as a chain of their numbers plus 1. */
    uint32_t *firsts = take(b, true, point_count, sizeof *firsts), *nexts = take(b, true, count, sizeof *nexts);
    float *positions = take(b, true, count * surface->morph_count, sizeof(float[3]));
    float *normals = take(b, b->normals && surface->morphs_normals, count * surface->morph_count, sizeof(float[3]));
    for (uint32_t i = 0; !b->failed && i < count; i++) {
        nexts[i] = firsts[b->points[i]];
        firsts[b->points[i]] = i + 1;
    }
    for (size_t target = 0; !b->failed && target < surface->morph_count; target++) {
        const cd_fbx_shape *shape = &surface->shapes[target];
        for (size_t i = 0; i < shape->points.count; i++) {
            double point = shape->points.items[i];
            for (uint32_t at = point >= 0 && point < (double)point_count ? firsts[(size_t)point] : 0; at;
                 at = nexts[at - 1]) {
                add_offset(positions, target * count + at - 1, shape->positions, i);
                add_offset(normals, target * count + at - 1, shape->normals, i);
            }
        }
    }
    b->source.morph_positions = positions;
    b->source.morph_normals = normals;
}

static bool fill_source(building *b, const cd_model_material *material, bool textured, atomic_size_t *effort,
                        cd_error *error) {
    const cd_fbx_part *part = b->part;
    const cd_fbx_surface *surface = b->surface;
    uint32_t count = 0, tangent_set = cd_model_material_find_tangent_set(material);
    for (uint32_t i = 0; i < part->face_count; i++)
        count += surface->polygons.faces.items[part->faces[i]].count;
    uint32_t *indices = take(b, true, part->triangle_count, 3 * sizeof *indices);
    b->points = take(b, true, count, sizeof *b->points);
    b->source.normals = b->normals =
        take(b, surface->normals.values.count || surface->polygons.normals.count, count, sizeof(float[3]));
    b->source.colors = b->colors = take(b, surface->colors.values.count && !textured, count, sizeof(float[4]));
    for (int set = 0; set < 2; set++)
        b->source.uvs[set] = b->uvs[set] = take(b, part->uvs[set].values.count, count, sizeof(float[2]));
    b->source.indices = indices;
    b->source.needs_tangents = tangent_set != CD_NONE && b->uvs[tangent_set];
    b->source.tangent_uv_set = tangent_set == 1;
    if (!b->failed && !write_corners(b, indices, effort, error))
        return false;
    if (!b->failed)
        weld(b, count, indices);
    if ((uint64_t)b->source.vertex_count * (surface->morph_count + surface->joint_sets) > CD_MAX_DEFORMING_VALUES)
        return cd_fail(error, CD_ERROR_LIMIT,
                       "its vertices, times its blend shapes and joint sets, are past the limit of %u",
                       CD_MAX_DEFORMING_VALUES);
    add_points(b);
    if (surface->morph_count)
        add_morphs(b);
    return !b->failed || cd_fail_memory(error);
}

cd_geometry *cd_fbx_build_part(const cd_reader *reader, const cd_fbx_part *part, atomic_size_t *effort,
                               cd_error *error) {
    const cd_model_material *material = &reader->model->materials.items[part->material->index];
    building b = {part, part->surface,
                  .source = {
                      .triangle_count = (uint32_t)part->triangle_count,
                      .origin = part->surface->origin,
                      .center = &(cd_vec3){0},
                      .joint_sets = part->surface->joint_sets,
                      .morph_count = part->surface->morph_count,
                      .topology = part->topology,
                  }};
    /* Under a texture, vertex colours are a scanner's coarser copy of it, or a game's masks. */
    bool textured = part->uvs[0].values.count && material->images[CD_MAP_BASE_COLOR] != CD_NONE;
    cd_geometry *geometry = fill_source(&b, material, textured, effort, error)
                                ? cd_geometry_build(&b.source, reader->options->jobs, error)
                                : NULL;
    cd_arena_free(&b.arena);
    return geometry;
}
