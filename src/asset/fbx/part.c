/* From the faces of one part to its geometry. Equal corners of one control point become one vertex. */
#include "asset/fbx/surface.h"

#include "base/srgb.h"

#include <stdlib.h>

#define MOST_TRIES 24 /* vertices that a corner is compared with; past those it only stays unwelded */

typedef struct attributes {
    float normal[3], uvs[2][2], color[3];
} attributes;

typedef struct vertex {
    uint32_t point;
    uint32_t before; /* the last one of its bucket, plus 1 */
    attributes own;
} vertex;

typedef struct building {
    const cd_fbx_part *part;
    const cd_fbx_surface *surface;
    cd_arena arena;
    bool failed, colored;
    cd_geometry_source source;
    CD_ARRAY(vertex) vertices;
    CD_ARRAY(uint32_t) numbers; /* the vertex at each corner of the present face */
    uint32_t *buckets, mask;    /* for the low bits of a control point, the last vertex plus 1 */
} building;

/* NULL if it is not wanted. */
static void *take(building *b, bool wanted, size_t count, size_t size) {
    void *memory = wanted ? cd_arena_allocate(&b->arena, count, size) : NULL;
    b->failed |= wanted && !memory;
    return memory;
}

static attributes read_corner(const building *b, const cd_face *face, uint32_t corner) {
    const cd_fbx_surface *surface = b->surface;
    cd_corner own = surface->polygons.corners.items[corner];
    attributes found = {.color = {1, 1, 1}};
    const double *normal = cd_fbx_layer_get(&surface->normals, corner, own.position, face->object);
    if (normal) /* adding turns -0 into 0 */
        cd_vec3_store(found.normal, (cd_vec3){normal[0] + 0.0, normal[1] + 0.0, normal[2] + 0.0});
    else if (own.normal != CD_NONE)
        cd_vec3_store(found.normal, cd_vec3_normalize(cd_vec3_from(surface->polygons.normals.items[own.normal])));
    for (int set = 0; set < 2; set++) {
        const double *uv = cd_fbx_layer_get(&b->part->uvs[set], corner, own.position, face->object);
        if (uv)
            found.uvs[set][0] = (float)uv[0], found.uvs[set][1] = (float)(1 - uv[1]);
    }
    const double *color = b->colored ? cd_fbx_layer_get(&surface->colors, corner, own.position, face->object) : NULL;
    if (color)
        cd_vec3_store(found.color, (cd_vec3){color[0], color[1], color[2]});
    return found;
}

static uint32_t find_vertex(building *b, const cd_face *face, uint32_t corner) {
    uint32_t point = b->surface->polygons.corners.items[corner].position, *bucket = &b->buckets[point & b->mask];
    vertex wanted = {point, *bucket, read_corner(b, face, corner)};
    for (uint32_t at = *bucket, tries = 0; at && tries < MOST_TRIES; at = b->vertices.items[at - 1].before, tries++) {
        const vertex *known = &b->vertices.items[at - 1];
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are what makes a vertex the same
        if (known->point == point && memcmp(&known->own, &wanted.own, sizeof wanted.own) == 0)
            return at - 1;
    }
    b->failed |= !cd_array_push(&b->vertices, wanted);
    return (*bucket = (uint32_t)b->vertices.count) - 1;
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

static bool write_faces(building *b, uint32_t *indices, atomic_size_t *effort, cd_error *error) {
    const cd_polygons *polygons = &b->surface->polygons;
    for (uint32_t i = 0; i < b->part->face_count; i++) {
        const cd_face *face = &polygons->faces.items[b->part->faces[i]];
        uint32_t a = face->first;
        if (face->count == 4 && !face->topology && b->surface->short_diagonals && splits_across(polygons, face))
            memcpy(indices, (uint32_t[]){a + 1, a + 2, a + 3, a + 3, a, a + 1}, sizeof(uint32_t[6]));
        else if (!cd_face_list_items(polygons, face, indices, effort, error))
            return false;
        b->numbers.count = 0;
        for (uint32_t k = 0; k < face->count && !b->failed; k++) {
            uint32_t number = find_vertex(b, face, a + k);
            b->failed |= !cd_array_push(&b->numbers, number);
        }
        if (b->failed)
            return cd_fail_memory(error);
        for (const uint32_t *end = indices + 3 * (size_t)cd_face_count_items(face); indices < end; indices++)
            *indices = b->numbers.items[*indices - a];
    }
    return true;
}

static void add_attributes(building *b) {
    const cd_fbx_surface *surface = b->surface;
    size_t count = b->vertices.count;
    float *positions = take(b, true, count, sizeof(float[3])), *colors = take(b, b->colored, count, sizeof(float[4]));
    float *normals = take(b, surface->normals.values.count || surface->polygons.normals.count, count, sizeof(float[3]));
    float *uvs[2];
    for (int set = 0; set < 2; set++)
        b->source.uvs[set] = uvs[set] = take(b, b->part->uvs[set].values.count, count, sizeof(float[2]));
    for (size_t i = 0; !b->failed && i < count; i++) {
        const vertex *v = &b->vertices.items[i];
        cd_vec3_store(&positions[3 * i],
                      cd_vec3_subtract(surface->polygons.positions.items[v->point], surface->origin));
        if (normals)
            memcpy(&normals[3 * i], v->own.normal, sizeof v->own.normal);
        for (int set = 0; set < 2; set++)
            if (uvs[set])
                memcpy(&uvs[set][2 * i], v->own.uvs[set], sizeof v->own.uvs[set]);
        for (size_t k = 0; colors && k < 4; k++)
            colors[4 * i + k] = k < 3 ? cd_srgb_decode(v->own.color[k]) : 1;
    }
    b->source.positions = positions;
    b->source.normals = normals;
    b->source.colors = colors;
}

static void add_joints(building *b) {
    size_t count = b->vertices.count, width = 4 * (size_t)b->surface->joint_sets;
    float *weights = take(b, true, count, width * sizeof *weights);
    uint16_t *joints = take(b, true, count, width * sizeof *joints);
    for (size_t i = 0; !b->failed && i < count; i++) {
        size_t from = b->vertices.items[i].point * width;
        memcpy(&joints[i * width], &b->surface->joints[from], width * sizeof *joints);
        memcpy(&weights[i * width], &b->surface->weights[from], width * sizeof *weights);
    }
    b->source.joints = joints;
    b->source.weights = weights;
}

static void add_offset(float *offsets, size_t place, cd_fbx_numbers numbers, size_t index) {
    for (size_t axis = 0; offsets && 3 * index + 3 <= numbers.count && axis < 3; axis++)
        offsets[3 * place + axis] += (float)numbers.items[3 * index + axis];
}

static void add_morphs(building *b) {
    const cd_fbx_surface *surface = b->surface;
    size_t count = b->vertices.count;
    float *positions = take(b, true, count * surface->morph_count, sizeof(float[3]));
    float *normals =
        take(b, b->source.normals && surface->morphs_normals, count * surface->morph_count, sizeof(float[3]));
    for (size_t target = 0; !b->failed && target < surface->morph_count; target++) {
        const cd_fbx_shape *shape = &surface->shapes[target];
        for (size_t i = 0; i < shape->points.count; i++) {
            double point = shape->points.items[i];
            uint32_t at = point >= 0 && point < UINT32_MAX ? b->buckets[(uint32_t)point & b->mask] : 0;
            for (; at; at = b->vertices.items[at - 1].before) {
                if (b->vertices.items[at - 1].point != point)
                    continue;
                add_offset(positions, target * count + at - 1, shape->positions, i);
                add_offset(normals, target * count + at - 1, shape->normals, i);
            }
        }
    }
    b->source.morph_positions = positions;
    b->source.morph_normals = normals;
}

static bool fill_source(building *b, atomic_size_t *effort, cd_error *error) {
    const cd_fbx_surface *surface = b->surface;
    while (b->mask < CD_MIN(surface->polygons.positions.count, 3 * b->part->triangle_count))
        b->mask = 2 * b->mask + 1;
    b->buckets = take(b, true, b->mask + (size_t)1, sizeof *b->buckets);
    uint32_t *indices = take(b, true, b->part->triangle_count, 3 * sizeof *indices);
    if (b->failed)
        return cd_fail_memory(error);
    if (!write_faces(b, indices, effort, error))
        return false;
    if (b->vertices.count * (surface->morph_count + surface->joint_sets) > CD_MAX_DEFORMING_VALUES)
        return cd_fail(error, CD_ERROR_LIMIT,
                       "its vertices, times its blend shapes and joint sets, are past the limit of %u",
                       CD_MAX_DEFORMING_VALUES);
    b->source.indices = indices;
    b->source.vertex_count = (uint32_t)b->vertices.count;
    add_attributes(b);
    if (surface->joint_sets)
        add_joints(b);
    if (surface->morph_count)
        add_morphs(b);
    return !b->failed || cd_fail_memory(error);
}

cd_geometry *cd_fbx_build_part(const cd_reader *reader, const cd_fbx_part *part, atomic_size_t *effort,
                               cd_error *error) {
    const cd_model_material *material = &reader->model->materials.items[part->material->index];
    uint32_t tangent_set = cd_model_material_find_tangent_set(material);
    building b = {part, part->surface,
                  .source = {
                      .triangle_count = (uint32_t)part->triangle_count,
                      .origin = part->surface->origin,
                      .center = &(cd_vec3){0},
                      .needs_tangents = tangent_set != CD_NONE && part->uvs[tangent_set].values.count,
                      .tangent_uv_set = tangent_set == 1,
                      .joint_sets = part->surface->joint_sets,
                      .morph_count = part->surface->morph_count,
                      .topology = part->topology,
                  }};
    /* Under a texture, vertex colours are a scanner's coarser copy of it, or a game's masks. */
    bool textured = part->uvs[0].values.count && material->images[CD_MAP_BASE_COLOR] != CD_NONE;
    b.colored = part->surface->colors.values.count && !textured;
    bool ok = fill_source(&b, effort, error);
    free(b.vertices.items);
    free(b.numbers.items);
    cd_geometry *geometry = ok ? cd_geometry_build(&b.source, reader->options->jobs, error) : NULL;
    cd_arena_free(&b.arena);
    return geometry;
}
