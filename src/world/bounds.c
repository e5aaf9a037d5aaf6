/* How far the visible geometry reaches: bounds, and what framing needs. */
#include "base/error.h"
#include "base/vectors.h"
#include "world/extract/mirror.h"

#include <math.h>
#include <string.h>

/* Vertices are read one by one up to this many, and beyond it clusters, and beyond that whole boxes. */
#define POINT_BUDGET 1000000
#define CLUSTER_BUDGET 1000000

static const cd_vec3 axes[CD_EXTENT_DIRECTIONS] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};

typedef enum detail {
    DETAIL_COUNT, /* only counts them */
    DETAIL_BOXES,
    DETAIL_CLUSTERS,
    DETAIL_VERTICES,
} detail;

typedef struct measurement {
    cd_world *world;
    detail detail;
    uint32_t layer_mask;
    bool skips_strays, has_strays;
    uint64_t vertices, clusters;
    const cd_vec3 *directions;
    double *reach;
    /* Where the directions are the axes, or else NULL: a point, and the square of the greatest distance from it. */
    const cd_vec3 *center;
    double farthest;
    cd_changes scratch;
    /* Of the instance at hand: the directions in its own space, and how far its origin lies along them. */
    cd_vec3 local[CD_EXTENT_DIRECTIONS];
    double offsets[CD_EXTENT_DIRECTIONS];
} measurement;

static void add_box(measurement *m, cd_vec3 center, cd_vec3 half) {
    double own[CD_EXTENT_DIRECTIONS];
    for (int i = 0; i < CD_EXTENT_DIRECTIONS; i++) {
        cd_vec3 d = m->local[i];
        double reach = m->offsets[i] + d.x * center.x + d.y * center.y + d.z * center.z +
                       (fabs(d.x) * half.x + fabs(d.y) * half.y + fabs(d.z) * half.z);
        m->reach[i] = reach > m->reach[i] ? reach : m->reach[i];
        own[i] = reach;
    }
    if (!m->center)
        return;
    cd_vec3 corner = {fmax(own[0] - m->center->x, own[3] + m->center->x),
                      fmax(own[1] - m->center->y, own[4] + m->center->y),
                      fmax(own[2] - m->center->z, own[5] + m->center->z)};
    m->farthest = fmax(m->farthest, cd_vec3_dot(corner, corner));
}

/* A cluster that holds a stray is read point by point. */
static void add_without_strays(measurement *m, const cd_geometry *geometry) {
    cd_box kept = geometry->without_strays;
    if (m->detail == DETAIL_BOXES) {
        add_box(m, cd_box_get_center(kept), cd_vec3_scale(cd_vec3_subtract(kept.max, kept.min), 0.5));
        return;
    }
    for (const cd_cluster *cluster = geometry->clusters; cluster < geometry->clusters + geometry->cluster_count;
         cluster++) {
        cd_vec3 center = cd_vec3_from(cluster->center), half = cd_vec3_from(cluster->extent);
        bool is_whole = m->detail == DETAIL_CLUSTERS && cd_box_holds(kept, cd_vec3_subtract(center, half)) &&
                        cd_box_holds(kept, cd_vec3_add(center, half));
        if (is_whole)
            add_box(m, center, half);
        for (uint32_t i = 0; !is_whole && i < (cluster->counts & 255); i++) {
            cd_vec3 at = cd_vec3_from(geometry->vertices[cluster->first_vertex + i].position);
            if (cd_box_holds(kept, at))
                add_box(m, at, (cd_vec3){0});
        }
    }
}

static bool add_instance(measurement *m, const cd_component_record *renderer, uint32_t slot,
                         const cd_geometry *geometry) {
    cd_pose_change pose;
    cd_matrix transform;
    cd_changes_clear(&m->scratch);
    if (!cd_pose_compute(m->world, renderer, slot, &m->scratch, &pose, &transform))
        return false;
    cd_vec3 origin = cd_matrix_transform_point(&transform, geometry->origin);
    for (int i = 0; i < CD_EXTENT_DIRECTIONS; i++) {
        m->offsets[i] = cd_vec3_dot(m->directions[i], origin);
        m->local[i] = (cd_vec3){cd_vec3_dot(m->directions[i], cd_matrix_get_column(&transform, 0)),
                                cd_vec3_dot(m->directions[i], cd_matrix_get_column(&transform, 1)),
                                cd_vec3_dot(m->directions[i], cd_matrix_get_column(&transform, 2))};
    }
    if (m->skips_strays && geometry->has_strays) {
        add_without_strays(m, geometry);
    } else if (m->detail == DETAIL_VERTICES) {
        for (uint32_t i = 0; i < geometry->vertex_count; i++)
            add_box(m, cd_pose_place_vertex(geometry, i, &m->scratch, &pose), (cd_vec3){0});
    } else if (m->detail == DETAIL_CLUSTERS && pose.joint_count + pose.weight_count == 0) {
        for (uint32_t i = 0; i < geometry->cluster_count; i++) {
            cd_float3 center = geometry->clusters[i].center, half = geometry->clusters[i].extent;
            add_box(m, (cd_vec3){center.x, center.y, center.z}, (cd_vec3){half.x, half.y, half.z});
        }
    } else if (!cd_box_is_empty(pose.bounds)) {
        add_box(m, cd_box_get_center(pose.bounds),
                cd_vec3_scale(cd_vec3_subtract(pose.bounds.max, pose.bounds.min), 0.5));
    }
    return true;
}

static bool add_renderer(measurement *m, const cd_component_record *renderer) {
    const cd_mirror *mirror = m->world->mirror;
    const cd_instance *instance;
    for (uint32_t slot = renderer->slot; slot != CD_NONE; slot = instance->next) {
        instance = cd_slot_get(&mirror->instances, slot);
        const cd_binding *binding = cd_slot_get(&mirror->geometries.slots, instance->geometry);
        const cd_geometry *geometry = binding->content;
        m->has_strays |= geometry->has_strays;
        m->vertices += geometry->vertex_count;
        m->clusters += geometry->cluster_count;
        if (m->detail != DETAIL_COUNT && !add_instance(m, renderer, slot, geometry))
            return false;
    }
    return true;
}

static bool add_tree(measurement *m, const cd_node *top) {
    for (const cd_node *node = top; node; node = cd_node_next(node, top))
        for (const cd_component_record *record = node->components; record; record = record->next)
            if (record->class->role != CD_ROLE_LIGHT && (node->layers_in_hierarchy & m->layer_mask) &&
                cd_component_record_is_on(record) && !add_renderer(m, record))
                return false;
    return true;
}

static bool measure_tree(measurement *m, const cd_node *top) {
    add_tree(m, top);
    m->detail = m->vertices <= POINT_BUDGET     ? DETAIL_VERTICES
                : m->clusters <= CLUSTER_BUDGET ? DETAIL_CLUSTERS
                                                : DETAIL_BOXES;
    bool ok = add_tree(m, top);
    cd_changes_free(&m->scratch);
    return ok;
}

static bool is_cached(const cd_world *world, const cd_extent_cache *cache, uint32_t layer_mask, bool skips_strays,
                      const cd_vec3 *directions) {
    bool same = cache->revision == world->revision + 1 && cache->layer_mask == layer_mask &&
                (cache->skips_strays == skips_strays || !cache->has_strays);
    for (int i = 0; same && i < CD_EXTENT_DIRECTIONS; i++)
        same = cd_vec3_length(cd_vec3_subtract(directions[i], cache->directions[i])) == 0;
    return same;
}

static bool measure(cd_world *world, const cd_node *top, uint32_t layer_mask, bool skips_strays,
                    const cd_vec3 directions[CD_EXTENT_DIRECTIONS], double reach[CD_EXTENT_DIRECTIONS],
                    cd_error *error) {
    for (int i = 0; i < CD_EXTENT_DIRECTIONS; i++)
        reach[i] = -INFINITY;
    if (!cd_mirror_refresh(world, error))
        return false;
    layer_mask = layer_mask ? layer_mask : UINT32_MAX;
    cd_extent_cache *cache = world->extents;
    for (size_t i = 0; top == &world->root && i < CD_COUNT_OF(world->extents); i++) {
        if (is_cached(world, &cache[i], layer_mask, skips_strays, directions)) {
            memcpy(reach, cache[i].reach, sizeof cache->reach);
            return true;
        }
    }
    measurement m = {world, DETAIL_COUNT, layer_mask, skips_strays, .directions = directions, .reach = reach};
    bool ok = measure_tree(&m, top);
    if (ok && top == &world->root) {
        cache[1] = cache[0];
        cache->revision = world->revision + 1;
        cache->layer_mask = layer_mask;
        cache->skips_strays = skips_strays;
        cache->has_strays = m.has_strays;
        memcpy(cache->directions, directions, sizeof cache->directions);
        memcpy(cache->reach, reach, sizeof cache->reach);
    }
    return ok || cd_fail_memory(error);
}

bool cd_world_measure(cd_world *world, const cd_node *top, uint32_t layer_mask,
                      const cd_vec3 directions[CD_EXTENT_DIRECTIONS], double reach[CD_EXTENT_DIRECTIONS],
                      cd_error *error) {
    return measure(world, top, layer_mask, true, directions, reach, error);
}

bool cd_world_measure_radius(cd_world *world, const cd_node *top, cd_vec3 center, double *radius, cd_error *error) {
    double reach[CD_EXTENT_DIRECTIONS] = {0};
    measurement m = {world, DETAIL_COUNT, UINT32_MAX, .directions = axes, .reach = reach, .center = &center};
    if (!cd_mirror_refresh(world, error))
        return false;
    bool ok = measure_tree(&m, top);
    *radius = fmax(*radius, sqrt(m.farthest));
    return ok || cd_fail_memory(error);
}

static cd_box find_box(cd_world *world, cd_object object, uint32_t layer_mask, bool skips_strays) {
    const cd_node *top = cd_node_get_top(world, object);
    double reach[CD_EXTENT_DIRECTIONS];
    if (!top || !measure(world, top, layer_mask, skips_strays, axes, reach, NULL))
        return cd_box_empty();
    return (cd_box){{0 - reach[3], 0 - reach[4], 0 - reach[5]}, {reach[0], reach[1], reach[2]}};
}

cd_box cd_object_get_framing_bounds(cd_world *world, cd_object object, uint32_t layer_mask) {
    return find_box(world, object, layer_mask, true);
}

cd_box cd_object_get_bounds_in_layers(cd_world *world, cd_object object, uint32_t layer_mask) {
    return find_box(world, object, layer_mask, false);
}

cd_box cd_object_get_bounds(cd_world *world, cd_object object) {
    return cd_object_get_bounds_in_layers(world, object, 0);
}
