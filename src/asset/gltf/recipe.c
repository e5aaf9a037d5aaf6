/* Unpacks the accessors of a checked primitive into plain arrays, and builds its geometry. */
#include "asset/gltf/gltf.h"
#include "base/vectors.h"

#include <math.h>
#include <string.h>

size_t cd_recipe_get_size(size_t joint_sets, size_t morph_count) {
    return sizeof(cd_recipe) + (2 * joint_sets + CD_ATTRIBUTE_COUNT * morph_count) * sizeof(cd_accessor *);
}

size_t cd_recipe_count_triangles(const cd_recipe *recipe) {
    size_t corners = (recipe->indices ? recipe->indices : recipe->attributes[CD_ATTRIBUTE_POSITION])->count;
    const size_t counts[] = {corners,
                             corners / 2,
                             corners > 1 ? corners : 0,
                             CD_MAX(corners, 1) - 1,
                             corners / 3,
                             CD_MAX(corners, 2) - 2,
                             CD_MAX(corners, 2) - 2};
    return counts[recipe->mode];
}

/* The arena is `exhausted` once memory has run out. */
typedef struct unpacking {
    cd_arena arena;
    bool exhausted;
} unpacking;

static void *take(unpacking *work, size_t count, size_t size) {
    void *memory = cd_arena_allocate(&work->arena, count, size);
    work->exhausted |= !memory;
    return memory;
}

/* A missing fourth component is 1. */
static const float *unpack_floats(unpacking *work, const cd_accessor *accessor, uint32_t width) {
    if (!accessor)
        return NULL;
    if (accessor->width == width && cd_accessor_view_floats(accessor))
        return cd_accessor_view_floats(accessor);
    float *values = take(work, accessor->count, width * sizeof *values);
    if (!values)
        return NULL;
    cd_accessor_read_floats(accessor, values, width);
    for (size_t i = 0; accessor->width < width && i < accessor->count; i++)
        values[i * width + width - 1] = 1;
    return values;
}

static const uint32_t *unpack_indices(unpacking *work, const cd_accessor *accessor) {
    if (!accessor)
        return NULL;
    if (cd_accessor_view_integers(accessor))
        return cd_accessor_view_integers(accessor);
    uint32_t *indices = take(work, accessor->count, sizeof *indices);
    if (indices)
        cd_accessor_read_integers(accessor, indices, 1);
    return indices;
}

static const uint32_t *list_triangles(unpacking *work, uint32_t mode, const uint32_t *indices, uint32_t count) {
    uint32_t *list = take(work, count, 3 * sizeof *list);
    for (uint32_t i = 0; list && i < count; i++) {
        const uint32_t corners[][3] = {
            [CD_MODE_POINTS] = {i, i, i},
            [CD_MODE_LINES] = {2 * i, 2 * i + 1, 2 * i},
            [CD_MODE_LINE_LOOP] = {i, i + 1 < count ? i + 1 : 0, i},
            [CD_MODE_LINE_STRIP] = {i, i + 1, i},
            [CD_MODE_STRIP] = {i, i + 1 + i % 2, i + 2 - i % 2},
            [CD_MODE_FAN] = {i + 1, i + 2, 0},
        };
        for (int corner = 0; corner < 3; corner++) {
            uint32_t at = corners[mode][corner];
            list[3 * i + corner] = indices ? indices[at] : at;
        }
    }
    return list;
}

static void unpack_joints(unpacking *work, const cd_recipe *recipe, cd_geometry_source *source) {
    size_t stride = 4 * (size_t)recipe->joint_sets, count = stride * source->vertex_count;
    uint16_t *joints = take(work, count, sizeof *joints);
    float *numbers = take(work, count, sizeof *numbers), *weights = take(work, count, sizeof *weights);
    if (!joints || !numbers || !weights)
        return;
    for (size_t set = 0; set < recipe->joint_sets; set++) {
        cd_accessor_read_floats(recipe->more[2 * set], numbers + 4 * set, stride);
        cd_accessor_read_floats(recipe->more[2 * set + 1], weights + 4 * set, stride);
    }
    for (size_t i = 0; i < count; i++) /* one out of range is found when the skin is checked */
        joints[i] = numbers[i] >= 0 && numbers[i] < UINT16_MAX ? (uint16_t)numbers[i] : UINT16_MAX;
    source->joints = joints;
    source->weights = weights;
}

/* NULL where no target moves the attribute. */
static const float *unpack_morphs(unpacking *work, const cd_recipe *recipe, cd_attribute kind, size_t width) {
    size_t vertex_count = recipe->attributes[CD_ATTRIBUTE_POSITION]->count;
    const cd_accessor *const *targets = &recipe->more[2 * recipe->joint_sets];
    float *offsets = NULL;
    for (size_t target = 0; target < recipe->morph_count; target++) {
        const cd_accessor *accessor = targets[CD_ATTRIBUTE_COUNT * target + kind];
        if (accessor && !offsets)
            offsets = take(work, recipe->morph_count * vertex_count, width * sizeof *offsets);
        if (accessor && offsets)
            cd_accessor_read_floats(accessor, &offsets[width * target * vertex_count], width);
    }
    return offsets;
}

static const cd_accessor **accessor_slot(cd_recipe *recipe, size_t index) {
    return index < CD_ATTRIBUTE_COUNT ? &recipe->attributes[index] : &recipe->more[index - CD_ATTRIBUTE_COUNT];
}

/* Where there are far more vertices than the triangles need, gives a recipe with one for each corner, which building
 * then welds. Either the exporter shared none, or many primitives each use a small part of the same accessors, and
 * none should pay for all of them. NULL where the recipe is best as it is. */
static const cd_recipe *pick_corners(unpacking *work, const cd_recipe *recipe, const uint32_t *indices,
                                     uint32_t count) {
    uint32_t vertex_count = recipe->attributes[CD_ATTRIBUTE_POSITION]->count;
    if (!indices || vertex_count <= CD_CLUSTER_VERTICES || vertex_count < count / 2)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        if (indices[i] >= vertex_count) /* building reports it */
            return NULL;
    size_t size = cd_recipe_get_size(recipe->joint_sets, recipe->morph_count);
    cd_recipe *picked = take(work, 1, size);
    if (!picked)
        return NULL;
    memcpy(picked, recipe, size);
    for (size_t i = 0; i < CD_ATTRIBUTE_COUNT + (size - sizeof *recipe) / sizeof(cd_accessor *); i++) {
        const cd_accessor **slot = accessor_slot(picked, i);
        if (!*slot)
            continue;
        *slot = (*slot)->sparse_count == 0 ? cd_accessor_pick(*slot, indices, count, &work->arena) : NULL;
        if (!*slot)
            return NULL;
    }
    return picked;
}

static void unpack_vertices(unpacking *work, const cd_recipe *recipe, cd_geometry_source *source) {
    const cd_accessor *const *attributes = recipe->attributes;
    source->vertex_count = attributes[CD_ATTRIBUTE_POSITION]->count;
    source->positions = unpack_floats(work, attributes[CD_ATTRIBUTE_POSITION], 3);
    source->normals = unpack_floats(work, attributes[CD_ATTRIBUTE_NORMAL], 3);
    source->tangents = unpack_floats(work, attributes[CD_ATTRIBUTE_TANGENT], 4);
    source->uvs[0] = unpack_floats(work, attributes[CD_ATTRIBUTE_UV0], 2);
    source->uvs[1] = unpack_floats(work, attributes[CD_ATTRIBUTE_UV1], 2);
    source->colors = unpack_floats(work, attributes[CD_ATTRIBUTE_COLOR], 4);
    if (recipe->joint_sets > 0)
        unpack_joints(work, recipe, source);
    source->morph_positions = unpack_morphs(work, recipe, CD_ATTRIBUTE_POSITION, 3);
    source->morph_normals = unpack_morphs(work, recipe, CD_ATTRIBUTE_NORMAL, 3);
    source->morph_tangents = unpack_morphs(work, recipe, CD_ATTRIBUTE_TANGENT, 3);
    source->morph_uvs[0] = unpack_morphs(work, recipe, CD_ATTRIBUTE_UV0, 2);
    source->morph_uvs[1] = unpack_morphs(work, recipe, CD_ATTRIBUTE_UV1, 2);
    source->morph_colors = unpack_morphs(work, recipe, CD_ATTRIBUTE_COLOR, 4);
}

/* Drops the triangles that have a position which is not finite, unless none would be left. Gives their number. */
static uint32_t drop_unplaced(unpacking *work, cd_geometry_source *source) {
    uint32_t count = source->triangle_count, kept = 0, *indices = take(work, count, 3 * sizeof *indices);
    for (uint32_t i = 0; indices && i < count; i++) {
        bool placed = true;
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t vertex = source->indices ? source->indices[3 * i + k] : 3 * i + k;
            placed &= vertex >= source->vertex_count ||
                      cd_vec3_is_finite(cd_reader_mark_missed(cd_vec3_at(source->positions, vertex)));
            indices[3 * kept + k] = vertex;
        }
        kept += placed;
    }
    if (kept == 0)
        return 0;
    source->indices = indices;
    source->triangle_count = kept;
    return count - kept;
}

cd_geometry *cd_recipe_build(const cd_recipe *recipe, cd_jobs *jobs, uint32_t *lost, cd_error *error) {
    unpacking work = {0};
    cd_geometry_source source = {
        .triangle_count = (uint32_t)cd_recipe_count_triangles(recipe),
        .center = &recipe->center,
        .needs_tangents = recipe->tangent_uv_set != CD_NONE,
        .tangent_uv_set = recipe->tangent_uv_set == 1,
        .joint_sets = recipe->joint_sets,
        .morph_count = recipe->morph_count,
        .topology = recipe->mode == CD_MODE_POINTS     ? CD_GEOMETRY_POINTS
                    : recipe->mode < CD_MODE_TRIANGLES ? CD_GEOMETRY_LINES
                                                       : CD_GEOMETRY_TRIANGLES,
    };
    const uint32_t *indices = unpack_indices(&work, recipe->indices);
    if (recipe->mode != CD_MODE_TRIANGLES)
        indices = list_triangles(&work, recipe->mode, indices, source.triangle_count);
    const cd_recipe *picked = pick_corners(&work, recipe, indices, 3 * source.triangle_count);
    source.indices = picked ? NULL : indices;
    unpack_vertices(&work, picked ? picked : recipe, &source);

    cd_geometry *geometry = NULL;
    if (work.exhausted)
        cd_error_memory(error);
    else
        geometry = cd_geometry_build(&source, jobs, error);
    *lost = !geometry && error->code == CD_ERROR_FORMAT ? drop_unplaced(&work, &source) : 0;
    if (*lost)
        geometry = cd_geometry_build(&source, jobs, error);
    cd_arena_free(&work.arena);
    return geometry;
}
