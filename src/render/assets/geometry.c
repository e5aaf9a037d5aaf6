/* Geometry on its way into the heap. */
#include "render/assets/assets.h"

#include "base/error.h"
#include "render/space.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(cd_geometry_record) == 128, "the heap's alignment must be a multiple of every item's size");

/* The rasteriser reads whole groups of vertices, also at the heap's end. */
#define HEAP_SLACK (CD_CLUSTER_VERTICES * sizeof(cd_vertex))

#define MOST_CLOSED_TRIANGLES (1u << 18)

/* An array of the heap, which its record names. */
typedef struct part {
    uint32_t *index;
    uint64_t unit; /* of the index, in bytes */
    uint64_t size;
} part;

enum {
    CLUSTERS,
    TRIANGLES,
    GROUPS,
    MEMBERS,
    STREAMS, /* as cd_geometry_list_streams has them, with one part for each kind of morph */
    PART_COUNT = STREAMS + CD_VERTEX_STREAMS + CD_MORPH_STREAMS
};

static const cd_lod no_lod;

/* Gives the bytes that the geometry takes, its record included. */
static uint64_t list_parts(const cd_geometry *geometry, const cd_lod *lod, cd_geometry_record *record,
                           part parts[PART_COUNT]) {
    uint64_t vertices = record->vertex_count, sets = vertices * geometry->joint_sets;
    uint64_t offsets = vertices * geometry->morph_count;
    const part counted[PART_COUNT] = {
        {&record->clusters, sizeof(cd_cluster), geometry->cluster_count + lod->clusters.count},
        {&record->triangles, sizeof(uint32_t), geometry->triangle_count + lod->triangles.count},
        {&record->groups, sizeof(cd_group), lod->groups.count},
        {&record->members, sizeof(cd_member), lod->members.count},
        {&record->vertices, sizeof(cd_vertex), vertices},
        {&record->tangents, sizeof(uint32_t), geometry->tangents ? vertices : 0},
        {&record->uvs[0], sizeof(cd_float2), geometry->uvs[0] ? vertices : 0},
        {&record->uvs[1], sizeof(cd_float2), geometry->uvs[1] ? vertices : 0},
        {&record->colors, 4 * sizeof(uint16_t), geometry->colors ? vertices : 0},
        {&record->joints, 4 * sizeof(uint16_t), sets},
        {&record->weights, 4 * sizeof(float), sets},
        {&record->morph_positions, sizeof(float), geometry->morph_positions ? 3 * offsets : 0},
        {&record->morph_normals, sizeof(float), geometry->morph_normals ? 3 * offsets : 0},
        {&record->morph_tangents, sizeof(float), geometry->morph_tangents ? 3 * offsets : 0},
        {&record->morph_uvs[0], sizeof(cd_float2), geometry->morph_uvs[0] ? offsets : 0},
        {&record->morph_uvs[1], sizeof(cd_float2), geometry->morph_uvs[1] ? offsets : 0},
        {&record->morph_colors, sizeof(cd_float4), geometry->morph_colors ? offsets : 0},
    };
    uint64_t size = sizeof *record;
    for (int i = 0; i < PART_COUNT; i++) {
        parts[i] = (part){counted[i].index, counted[i].unit, counted[i].size * counted[i].unit};
        size += cd_align_up(parts[i].size, CD_HEAP_ALIGNMENT);
    }
    return size;
}

void cd_geometry_record_set_bounds(cd_geometry_record *record, cd_box bounds) {
    if (cd_box_is_empty(bounds))
        bounds = (cd_box){0};
    cd_vec3 center = cd_box_get_center(bounds);
    cd_vec3 extent = cd_vec3_subtract(bounds.max, center);
    record->center = cd_float3_from(center);
    record->extent = cd_float3_from(extent);
}

static bool has_vertex_alpha(const cd_geometry *geometry) {
    bool found = false;
    for (size_t i = 0; !found && geometry->colors && i < geometry->vertex_count; i++)
        found = geometry->colors[4 * i + 3] < UINT16_MAX;
    for (size_t i = 0; !found && geometry->morph_colors && i < (size_t)geometry->vertex_count * geometry->morph_count;
         i++)
        found = geometry->morph_colors[4 * i + 3] != 0;
    return found;
}

/* The test would slow the loading of a large mesh, and holds only for one that keeps its shape. */
static bool is_worth_closing(const cd_geometry *geometry) {
    return geometry->triangle_count <= MOST_CLOSED_TRIANGLES && !geometry->topology && !geometry->refitted &&
           geometry->joint_sets + geometry->morph_count == 0;
}

/* As glTF says, points and lines with no normals are not lit. */
static uint32_t find_flags(const cd_geometry *geometry) {
    uint32_t flat = geometry->topology ? CD_FLAG_FLAT | CD_FLAG_UNLIT : CD_FLAG_FLAT;
    return (geometry->topology ? CD_FLAG_POINTS_OR_LINES : 0) | (geometry->has_normals ? 0 : flat) |
           (has_vertex_alpha(geometry) ? CD_FLAG_VERTEX_ALPHA : 0) |
           (is_worth_closing(geometry) && cd_geometry_is_closed(geometry) ? CD_FLAG_CLOSED : 0);
}

cd_heap_block *cd_heap_take(cd_gpu_assets *assets, uint64_t size, cd_error *error) {
    cd_heap_block *block = malloc(sizeof *block);
    if (block)
        *block = (cd_heap_block){1, cd_ranges_take(&assets->heap_ranges, cd_align_up(size, CD_HEAP_ALIGNMENT))};
    else
        cd_error_memory(error);
    return block;
}

void cd_heap_release(cd_gpu_assets *assets, cd_heap_block *block) {
    if (!block || --block->references > 0)
        return;
    cd_ranges_give_back(&assets->heap_ranges, block->range);
    free(block);
}

bool cd_heap_reserve(cd_gpu_assets *assets, cd_error *error) {
    return cd_table_reserve(assets->backend->gpu, &assets->heap, assets->heap_ranges.end + HEAP_SLACK, error);
}

/* Fills in all that does not depend on its place, and gives its size. */
static uint64_t describe(cd_gpu_geometry *geometry, const cd_lod *lod) {
    const cd_geometry *source = geometry->source;
    geometry->candidate_count = source->cluster_count + (uint32_t)lod->clusters.count;
    geometry->record = (cd_geometry_record){.cluster_count = source->cluster_count,
                                            .flags = find_flags(source),
                                            .joint_sets = source->joint_sets,
                                            .vertex_count = source->vertex_count + (uint32_t)lod->sources.count,
                                            .group_count = (uint32_t)lod->groups.count};
    cd_box bounds = source->bounds;
    for (size_t i = 0; i < lod->moved.count; i++)
        bounds = cd_box_merge(bounds, cd_box_around(cd_vec3_from(lod->moved.items[i].position), 0));
    cd_geometry_record_set_bounds(&geometry->record, bounds);
    part parts[PART_COUNT];
    return list_parts(source, lod, &geometry->record, parts);
}

cd_gpu_geometry *cd_gpu_geometry_acquire(cd_gpu_assets *assets, const cd_geometry *source, const cd_lod *lod,
                                         cd_error *error) {
    uint64_t key = (uintptr_t)source | (lod != NULL); /* every world builds the same LODs of one geometry */
    cd_gpu_geometry *geometry = cd_gpu_assets_find(&assets->geometries, key);
    if (geometry) {
        geometry->references++;
        return geometry;
    }
    geometry = malloc(sizeof *geometry);
    if (!geometry || !cd_lookup_set(&assets->geometries, key, (uintptr_t)geometry)) {
        free(geometry);
        cd_error_memory(error);
        return NULL;
    }
    *geometry = (cd_gpu_geometry){1, key, ++assets->clock, cd_shared_retain(source), cd_shared_retain(lod)};
    geometry->block = cd_heap_take(assets, describe(geometry, lod ? lod : &no_lod), error);
    if (!geometry->block) {
        cd_gpu_geometry_release(assets, geometry);
        return NULL;
    }
    cd_gpu_bvh_inherit(assets, geometry);
    geometry->index = (uint32_t)(geometry->block->range.offset / sizeof geometry->record);
    return geometry;
}

void cd_gpu_geometry_release(cd_gpu_assets *assets, cd_gpu_geometry *geometry) {
    if (!geometry || --geometry->references > 0)
        return;
    cd_lookup_remove(&assets->geometries, geometry->key);
    cd_heap_release(assets, geometry->block);
    cd_ranges_give_back(&assets->ray_ranges, geometry->ray_triangles);
    cd_gpu_bvh_release(assets, geometry);
    cd_shared_release(geometry->source);
    cd_shared_release(geometry->lod);
    free(geometry);
}

typedef struct writer {
    cd_gpu_assets *assets;
    uint64_t offset;
    cd_error *error;
} writer;

static bool append(writer *to, const void *data, uint64_t size) {
    to->offset += size;
    return cd_table_write(to->assets->backend->gpu, &to->assets->heap, to->offset - size, data, size, to->error);
}

/* The geometry's own vertices, and then the copies that its LODs use. */
static bool append_stream(writer *to, cd_stream stream, const cd_geometry *geometry, const cd_lod *lod) {
    size_t count = lod->sources.count;
    char *copies = malloc(CD_MAX(count * stream.size, 1));
    if (!copies)
        return cd_fail_memory(to->error);
    for (size_t i = 0; i < count; i++)
        memcpy(copies + i * stream.size, (const char *)stream.data + lod->sources.items[i] * stream.size, stream.size);
    for (size_t i = 0; stream.data == geometry->vertices && i < lod->moved.count; i++)
        ((cd_vertex *)copies)[count - lod->moved.count + i] = lod->moved.items[i];
    bool ok = append(to, stream.data, geometry->vertex_count * stream.size) && append(to, copies, count * stream.size);
    free(copies);
    return ok;
}

#define APPEND_ARRAY(to, array) append(to, (array).items, (array).count * sizeof *(array).items)

static bool append_part(writer *to, int which, const cd_geometry *geometry, const cd_lod *lod,
                        const cd_stream *streams) {
    if (which == CLUSTERS)
        return append(to, geometry->clusters, geometry->cluster_count * sizeof(cd_cluster)) &&
               APPEND_ARRAY(to, lod->clusters);
    if (which == TRIANGLES)
        return append(to, geometry->triangles, geometry->triangle_count * sizeof(uint32_t)) &&
               APPEND_ARRAY(to, lod->triangles);
    if (which < STREAMS)
        return which == GROUPS ? APPEND_ARRAY(to, lod->groups) : APPEND_ARRAY(to, lod->members);
    if (which < STREAMS + CD_VERTEX_STREAMS)
        return append_stream(to, streams[which - STREAMS], geometry, lod);
    streams += CD_VERTEX_STREAMS + (size_t)(which - STREAMS - CD_VERTEX_STREAMS) * geometry->morph_count;
    bool ok = true;
    for (uint32_t target = 0; ok && target < geometry->morph_count; target++)
        ok = append_stream(to, streams[target], geometry, lod);
    return ok;
}

static bool upload(cd_gpu_assets *assets, cd_gpu_geometry *slot, const cd_geometry *geometry, const cd_lod *lod,
                   cd_error *error) {
    cd_stream *streams = calloc(CD_VERTEX_STREAMS + CD_MORPH_STREAMS * (size_t)geometry->morph_count, sizeof *streams);
    if (!streams)
        return cd_fail_memory(error);
    cd_geometry_list_streams(geometry, streams);
    part parts[PART_COUNT];
    list_parts(geometry, lod, &slot->record, parts);
    writer to = {assets, slot->block->range.offset + sizeof slot->record, error};
    bool ok = true;
    for (int i = 0; ok && i < PART_COUNT; i++) {
        *parts[i].index = parts[i].size > 0 ? (uint32_t)(to.offset / parts[i].unit) : 0;
        ok = parts[i].size == 0 || append_part(&to, i, geometry, lod, streams);
        to.offset = cd_align_up(to.offset, CD_HEAP_ALIGNMENT);
    }
    free(streams);
    to.offset = slot->block->range.offset;
    return ok && append(&to, &slot->record, sizeof slot->record);
}

bool cd_gpu_geometry_upload(cd_gpu_assets *assets, cd_gpu_geometry *geometry, cd_error *error) {
    if (geometry->uploaded)
        return true;
    geometry->uploaded = cd_heap_reserve(assets, error) &&
                         upload(assets, geometry, geometry->source, geometry->lod ? geometry->lod : &no_lod, error);
    if (geometry->uploaded) {
        cd_shared_release(geometry->lod);
        geometry->lod = NULL;
    }
    return geometry->uploaded;
}
