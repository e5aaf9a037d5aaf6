#include "asset/levels/packed.h"

#include "asset/levels/build.h"
#include "base/bytes.h"
#include "base/vectors.h"

#include <stdlib.h>
#include <string.h>

enum {
    ARRAYS = 6,
    COUNTS_SIZE = ARRAYS * sizeof(uint32_t)
};

typedef struct array {
    void *items; /* the address of the pointer */
    size_t *count, *capacity, item_size;
} array;

#define ARRAY_OF(list) {&(list).items, &(list).count, &(list).capacity, sizeof *(list).items}
#define ARRAYS_OF(levels)                                                                                              \
    {ARRAY_OF((levels)->groups),    ARRAY_OF((levels)->members), ARRAY_OF((levels)->clusters),                         \
     ARRAY_OF((levels)->triangles), ARRAY_OF((levels)->sources), ARRAY_OF((levels)->moved)}

size_t cd_levels_pack(const cd_levels *levels, uint8_t *out) {
    const array arrays[ARRAYS] = ARRAYS_OF((cd_levels *)levels);
    size_t at = COUNTS_SIZE;
    for (size_t i = 0; i < ARRAYS; i++) {
        uint32_t count = (uint32_t)*arrays[i].count;
        if (out)
            memcpy(out + i * sizeof count, &count, sizeof count);
        if (out && count > 0)
            memcpy(out + at, *(void **)arrays[i].items, count * arrays[i].item_size);
        at += count * arrays[i].item_size;
    }
    return at;
}

static bool read_arrays(cd_levels *levels, const uint8_t *data, size_t size) {
    const array arrays[ARRAYS] = ARRAYS_OF(levels);
    size_t at = COUNTS_SIZE;
    for (size_t i = 0; i < ARRAYS && at <= size; i++) {
        size_t count = cd_bytes_get_uint32(data + i * sizeof(uint32_t)), bytes = count * arrays[i].item_size;
        if (bytes > size - at ||
            !cd_resize(arrays[i].items, arrays[i].count, arrays[i].capacity, count, arrays[i].item_size))
            return false;
        if (bytes > 0)
            memcpy(*(void **)arrays[i].items, data + at, bytes);
        at += bytes;
    }
    return at == size;
}

static bool is_finite(cd_float3 v) {
    return cd_vec3_is_finite(cd_vec3_from(v));
}

static bool check_vertices(const cd_levels *levels, const cd_geometry *geometry) {
    bool ok = levels->moved.count <= levels->sources.count;
    for (size_t i = 0; ok && i < levels->sources.count; i++)
        ok = levels->sources.items[i] < geometry->vertex_count;
    for (size_t i = 0; ok && i < levels->moved.count; i++)
        ok = is_finite(levels->moved.items[i].position);
    return ok;
}

/* Whether a run lies within the `added` items that follow the geometry's `own`, all of which 32 bits number. */
static bool fits(size_t first, size_t count, size_t own, size_t added) {
    return own + added <= UINT32_MAX && count > 0 && first >= own && first + count <= own + added;
}

static bool check_cluster(const cd_levels *levels, const cd_geometry *geometry, const cd_cluster *cluster) {
    uint32_t vertices = cluster->counts & 255, triangles = cluster->counts >> 8;
    bool ok = vertices <= CD_CLUSTER_VERTICES && triangles <= CD_CLUSTER_TRIANGLES &&
              fits(cluster->first_vertex, vertices, geometry->vertex_count, levels->sources.count) &&
              fits(cluster->first_triangle, triangles, geometry->triangle_count, levels->triangles.count) &&
              is_finite(cluster->center) && is_finite(cluster->extent) && isfinite(cluster->radius);
    for (uint32_t i = 0; ok && i < triangles; i++) {
        uint32_t word = levels->triangles.items[cluster->first_triangle - geometry->triangle_count + i];
        ok = (word & 255) < vertices && (word >> 8 & 255) < vertices && (word & ~CD_TRIANGLE_FLAT) >> 16 < vertices;
    }
    return ok;
}

/* `unseen` is how many clusters no group has held so far, and `seen` marks the others. */
static bool check_group(const cd_levels *levels, const cd_group *group, bool *seen, size_t *unseen) {
    bool ok = fits(group->first_member, group->member_count, 0, levels->members.count) && is_finite(group->center) &&
              is_finite((cd_float3){group->radius, group->error, group->finest}) &&
              (group == levels->groups.items || group[-1].error >= group->error);
    for (uint32_t i = 0; ok && i < group->member_count; i++, --*unseen) {
        cd_member member = levels->members.items[group->first_member + i];
        ok = (member.maker == CD_NO_MAKER || member.maker < levels->groups.count) &&
             member.cluster < levels->members.count && !seen[member.cluster];
        if (ok)
            seen[member.cluster] = true;
    }
    return ok;
}

/* The renderer has room for each cluster once. */
static bool check(const cd_levels *levels, const cd_geometry *geometry) {
    size_t unseen = geometry->cluster_count + levels->clusters.count;
    bool *seen = levels->members.count == unseen ? calloc(unseen, sizeof *seen) : NULL;
    bool ok = seen && check_vertices(levels, geometry);
    for (size_t i = 0; ok && i < levels->clusters.count; i++)
        ok = check_cluster(levels, geometry, &levels->clusters.items[i]);
    for (size_t i = 0; ok && i < levels->groups.count; i++)
        ok = check_group(levels, &levels->groups.items[i], seen, &unseen);
    free(seen);
    return ok && unseen == 0;
}

cd_levels *cd_levels_unpack(const cd_geometry *geometry, const uint8_t *data, size_t size) {
    cd_levels *levels = cd_levels_create();
    if (levels && read_arrays(levels, data, size) && check(levels, geometry))
        return levels;
    cd_shared_release(levels);
    return NULL;
}
