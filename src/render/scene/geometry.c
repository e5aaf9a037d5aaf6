/* Geometry on its way into the heap. */
#include "render/scene/scene.h"

#include "base/error.h"

_Static_assert(sizeof(cd_geometry_record) == 128, "the heap's alignment must be a multiple of every item's size");

typedef struct stream {
    const void *data;
    uint64_t count, item_size;
    uint32_t *index; /* where the record names it */
} stream;

enum {
    STREAM_COUNT = 12
};

/* Gives the bytes that the geometry takes, its record included. */
static uint64_t list_streams(const cd_geometry *geometry, cd_geometry_record *record, stream streams[STREAM_COUNT]) {
    uint64_t vertices = geometry->vertex_count;
    uint64_t sets = vertices * geometry->joint_sets, offsets = 3 * vertices * geometry->morph_count;
    const stream all[STREAM_COUNT] = {
        {geometry->clusters, geometry->cluster_count, sizeof(cd_cluster), &record->clusters},
        {geometry->vertices, vertices, sizeof(cd_vertex), &record->vertices},
        {geometry->triangles, geometry->triangle_count, sizeof(uint32_t), &record->triangles},
        {geometry->tangents, vertices, sizeof(uint32_t), &record->tangents},
        {geometry->uvs[0], vertices, sizeof(cd_float2), &record->uvs[0]},
        {geometry->uvs[1], vertices, sizeof(cd_float2), &record->uvs[1]},
        {geometry->colors, vertices, 4 * sizeof(uint16_t), &record->colors},
        {geometry->joints, sets, 4 * sizeof(uint16_t), &record->joints},
        {geometry->weights, sets, 4 * sizeof(float), &record->weights},
        {geometry->morph_positions, offsets, sizeof(float), &record->morph_positions},
        {geometry->morph_normals, offsets, sizeof(float), &record->morph_normals},
        {geometry->morph_tangents, offsets, sizeof(float), &record->morph_tangents},
    };
    uint64_t size = sizeof *record;
    for (int i = 0; i < STREAM_COUNT; i++) {
        streams[i] = all[i];
        size += all[i].data ? cd_align_up(all[i].count * all[i].item_size, CD_HEAP_ALIGNMENT) : 0;
    }
    return size;
}

void cd_geometry_record_set_bounds(cd_geometry_record *record, cd_box bounds) {
    if (cd_box_is_empty(bounds))
        bounds = (cd_box){0};
    cd_vec3 center = cd_vec3_scale(cd_vec3_add(bounds.min, bounds.max), 0.5);
    cd_vec3 extent = cd_vec3_subtract(bounds.max, center);
    record->center = cd_float3_from(center);
    record->extent = cd_float3_from(extent);
}

/* As glTF says, points and lines with no normals are not lit. */
static uint32_t find_flags(const cd_geometry *geometry) {
    uint32_t flat = geometry->topology ? CD_FLAG_FLAT | CD_FLAG_UNLIT : CD_FLAG_FLAT;
    return (geometry->topology ? CD_FLAG_THIN : 0) | (geometry->has_normals ? 0 : flat);
}

static void place(cd_scene_geometry *all, cd_heap_geometry *slot, const cd_geometry *geometry) {
    *slot = (cd_heap_geometry){
        .origin = geometry->origin,
        .triangle_count = geometry->triangle_count,
        .version = ++all->last_version,
        .has_colors = geometry->colors != NULL,
        .thin = geometry->topology != CD_GEOMETRY_TRIANGLES,
        .record = {.cluster_count = geometry->cluster_count,
                   .flags = find_flags(geometry),
                   .joint_sets = geometry->joint_sets,
                   .vertex_count = geometry->vertex_count},
    };
    stream streams[STREAM_COUNT];
    cd_geometry_record_set_bounds(&slot->record, geometry->bounds);
    slot->range = cd_ranges_take(&all->ranges, list_streams(geometry, &slot->record, streams));
    slot->index = (uint32_t)(slot->range.offset / sizeof slot->record);
    all->colored_count += slot->has_colors;
    all->thin_count += slot->thin;
}

static bool upload(cd_scene *scene, cd_heap_geometry *slot, const cd_geometry *geometry, cd_error *error) {
    cd_table *heap = &scene->geometry.heap;
    stream streams[STREAM_COUNT];
    list_streams(geometry, &slot->record, streams);
    uint64_t offset = slot->range.offset + sizeof slot->record;
    for (const stream *part = streams; part < streams + STREAM_COUNT; part++) {
        if (!part->data)
            continue;
        if (!cd_table_write(scene->gpu, heap, offset, part->data, part->count * part->item_size, error))
            return false;
        *part->index = (uint32_t)(offset / part->item_size);
        offset += cd_align_up(part->count * part->item_size, CD_HEAP_ALIGNMENT);
    }
    return cd_table_write(scene->gpu, heap, slot->range.offset, &slot->record, sizeof slot->record, error);
}

bool cd_scene_apply_geometry(cd_scene *scene, const cd_changes *changes, cd_error *error) {
    cd_scene_geometry *all = &scene->geometry;
    const cd_geometry_change *list = changes->geometries.items;
    size_t count = changes->geometries.count;
    for (size_t i = 0; i < count; i++) {
        if (list[i].slot >= all->slots.count && !cd_array_resize(&all->slots, list[i].slot + 1))
            return cd_fail_memory(error);
        cd_heap_geometry *slot = &all->slots.items[list[i].slot];
        cd_ranges_give_back(&all->ranges, slot->range);
        all->colored_count -= slot->has_colors;
        all->thin_count -= slot->thin;
        *slot = (cd_heap_geometry){0};
    }
    /* Everything is placed before anything is uploaded, so that the heap grows once. */
    for (size_t i = 0; i < count; i++) {
        if (list[i].geometry)
            place(all, &all->slots.items[list[i].slot], list[i].geometry);
    }
    if (all->ranges.end == CD_HEAP_ALIGNMENT) {
        cd_table_free(scene->gpu, &all->heap);
        return true;
    }
    bool ok = cd_table_reserve(scene->gpu, &all->heap, all->ranges.end + CD_HEAP_SLACK, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = !list[i].geometry || upload(scene, &all->slots.items[list[i].slot], list[i].geometry, error);
    return ok;
}
