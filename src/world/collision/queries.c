/* One search serves every query: it brings the triangles near a moving box to a function that tests them. */
#include "world/collision/collision.h"

#include <float.h>
#include <stdlib.h>

typedef struct search search;

/* One triangle of a collider. */
typedef struct candidate {
    const cd_collider *collider;
    uint32_t first_vertex, word;
    cd_vec3 corners[3]; /* in world axes, from the search's origin */
} candidate;

/* True where nothing more is wanted of this collider. */
typedef bool tester(search *s, const candidate *triangle);

struct search {
    cd_world *world;
    cd_sieve sieve;
    cd_vec3 origin, direction, padding; /* the moving box */
    double limit;
    tester *test; /* NULL for a ray, which is tested in the collider's own space */

    cd_capsule capsule; /* from the origin */
    cd_box box;
    cd_matrix to_box; /* likewise */
    candidate best;   /* it has no collider until there is one */
    cd_gap gap;
    cd_objects *found;
    bool failed;
};

static inline cd_vec3 turn(const cd_matrix *matrix, cd_vec3 v) {
    const double (*m)[4] = matrix->m;
    return (cd_vec3){m[0][0] * v.x + m[0][1] * v.y + m[0][2] * v.z, m[1][0] * v.x + m[1][1] * v.y + m[1][2] * v.z,
                     m[2][0] * v.x + m[2][1] * v.y + m[2][2] * v.z};
}

/* Half the size of the box around a transformed one. */
static cd_vec3 turn_extent(const cd_matrix *matrix, cd_vec3 half) {
    double sizes[3];
    for (int i = 0; i < 3; i++)
        sizes[i] = fabs(matrix->m[i][0]) * half.x + fabs(matrix->m[i][1]) * half.y + fabs(matrix->m[i][2]) * half.z;
    return (cd_vec3){sizes[0], sizes[1], sizes[2]};
}

static void move_to_world(const search *s, candidate *triangle) {
    cd_vec3 offset = cd_minus(s->origin, triangle->collider->position);
    for (int i = 0; i < 3; i++)
        triangle->corners[i] = cd_minus(turn(&triangle->collider->to_world, triangle->corners[i]), offset);
}

/* The search in a collider's own space. */
typedef struct local_search {
    const cd_collider *collider;
    cd_vec3 origin, direction;
    cd_probe probe;
} local_search;

static bool search_cluster(search *s, const local_search *local, uint32_t cluster) {
    cd_mesh_tree *mesh = local->collider->tree;
    const cd_cluster_tree *tree = cd_mesh_tree_fit_cluster(mesh, cluster);
    s->failed |= !tree;
    if (!tree)
        return true;
    candidate triangle = {local->collider, mesh->geometry->clusters[cluster].first_vertex};
    const cd_vertex *vertices = cd_mesh_tree_get_vertices(mesh) + triangle.first_vertex;
    cd_walk walk;
    cd_walk_begin(&walk, tree->nodes);
    for (uint32_t at, end; cd_walk_next(&walk, &local->probe, s->limit, &at, &end);) {
        for (; at < end; at++) {
            triangle.word = tree->triangles[at];
            for (int i = 0; i < 3; i++)
                triangle.corners[i] = cd_vec3_from(vertices[triangle.word >> 8 * i & 255].position);
            if (s->test) {
                move_to_world(s, &triangle);
                bool is_clear = s->capsule.radius > 0 &&
                                cd_capsule_is_clear_of(s->capsule, s->direction, s->limit, triangle.corners);
                if (!is_clear && s->test(s, &triangle))
                    return true;
                continue;
            }
            double distance = cd_ray_meet_triangle(local->origin, local->direction, triangle.corners);
            if (distance <= s->limit) {
                s->limit = distance;
                s->best = triangle;
            }
        }
    }
    return false;
}

static void search_collider(search *s, const cd_collider *collider) {
    if (!(collider->layers & s->sieve.layer_mask) ||
        (s->sieve.ignore && cd_node_is_within(collider->node, s->sieve.ignore)))
        return;
    cd_prefetch(collider->to_world.m[1]); /* for a hit */
    cd_prefetch(&collider->node);
    if (!collider->tree->fitted && !cd_collider_fit(s->world, collider)) {
        s->failed = true;
        return;
    }
    local_search local = {collider, turn(&collider->to_local, cd_minus(s->origin, collider->position)),
                          turn(&collider->to_local, s->direction)};
    local.probe = cd_probe_make(local.origin, local.direction,
                                s->test ? turn_extent(&collider->to_local, s->padding) : s->padding);
    cd_walk walk;
    cd_walk_begin(&walk, collider->tree->top.nodes);
    for (uint32_t at, end; cd_walk_next(&walk, &local.probe, s->limit, &at, &end);)
        if (search_cluster(s, &local, collider->tree->top.items[at].id))
            return;
}

static bool run(search *s) {
    const cd_collision *all = s->world->collision;
    cd_probe probe = cd_probe_make(cd_minus(s->origin, all->origin), s->direction, s->padding);
    s->limit = fmin(s->limit, DBL_MAX / 2);
    s->sieve.layer_mask = s->sieve.layer_mask ? s->sieve.layer_mask : UINT32_MAX;
    cd_walk walk;
    cd_walk_begin(&walk, all->tree.nodes);
    for (uint32_t at, end; cd_walk_next(&walk, &probe, s->limit, &at, &end);)
        search_collider(s, &all->colliders.items[all->tree.items[at].id]);
    for (size_t i = 0; i < all->loose.count; i++) {
        const cd_collider *collider = &all->colliders.items[all->loose.items[i]];
        cd_vec3 center = cd_box_get_center(collider->bounds), half = cd_minus(collider->bounds.max, center);
        cd_probe own = cd_probe_make(cd_minus(s->origin, center), s->direction,
                                     cd_along(s->padding, cd_vec3_add(half, (cd_vec3){1e-9, 1e-9, 1e-9}), 1 + 1e-6));
        if (cd_probe_enter(&own, &(cd_bvh_child){0}, s->limit, &(double){0}))
            search_collider(s, collider);
    }
    return !s->failed;
}

static search begin_capsule(cd_world *world, cd_capsule capsule, cd_sieve sieve, tester *test) {
    cd_vec3 half = cd_along((cd_vec3){0}, cd_minus(capsule.b, capsule.a), 0.5);
    double radius = capsule.radius;
    return (search){world,
                    sieve,
                    cd_along(capsule.a, half, 1),
                    .padding = {fabs(half.x) + radius, fabs(half.y) + radius, fabs(half.z) + radius},
                    .test = test,
                    .capsule = {{-half.x, -half.y, -half.z}, half, radius}};
}

static cd_contact describe(const search *s, double distance) {
    const candidate *best = &s->best;
    const cd_vec3 *corners = best->corners;
    cd_vec3 face = cd_cross(cd_minus(corners[1], corners[0]), cd_minus(corners[2], corners[0]));
    double area = sqrt(cd_dot(face, face));
    face = cd_along((cd_vec3){0}, face, area > 0 ? (best->collider->mirrored ? -1 : 1) / area : 0);
    cd_contact contact = {{best->collider->object, cd_along(s->origin, s->gap.point, 1), s->test ? s->gap.normal : face,
                           distance, .part = best->collider->part, .back = cd_dot(face, s->gap.normal) < 0},
                          face};
    const cd_float2 *uvs = best->collider->tree->geometry->uvs[0];
    double weights[3];
    cd_triangle_find_weights(corners, s->gap.point, weights + 1);
    weights[0] = 1 - weights[1] - weights[2];
    for (int i = 0; uvs && i < 3; i++) {
        cd_float2 uv = uvs[best->first_vertex + (best->word >> 8 * i & 255)];
        contact.hit.uv[0] += (float)(weights[i] * uv.x);
        contact.hit.uv[1] += (float)(weights[i] * uv.y);
    }
    return contact;
}

static bool test_sweep(search *s, const candidate *triangle) {
    cd_gap gap;
    double distance = cd_capsule_meet_triangle(s->capsule, s->direction, s->limit, triangle->corners, &gap);
    if (distance <= s->limit) {
        s->limit = distance;
        s->best = *triangle;
        s->gap = gap;
    }
    return distance == 0;
}

bool cd_collision_sweep(cd_world *world, cd_capsule capsule, cd_vec3 direction, double limit, cd_sieve sieve,
                        cd_contact *contact) {
    search s = begin_capsule(world, capsule, sieve, test_sweep);
    s.test = cd_dot(s.padding, s.padding) > 0 ? s.test : NULL;
    s.direction = direction;
    s.limit = limit;
    bool ok = run(&s);
    if (s.best.collider && !s.test) {
        move_to_world(&s, &s.best);
        s.gap = (cd_gap){cd_along((cd_vec3){0}, direction, s.limit), cd_along((cd_vec3){0}, direction, -1)};
    }
    *contact = s.best.collider ? describe(&s, s.limit) : (cd_contact){0};
    return ok;
}

static bool test_depth(search *s, const candidate *triangle) {
    cd_gap gap = cd_segment_find_gap(s->capsule.a, s->capsule.b, triangle->corners);
    if (gap.distance < s->gap.distance) {
        s->best = *triangle;
        s->gap = gap;
    }
    return false;
}

bool cd_collision_find_deepest(cd_world *world, cd_capsule capsule, cd_sieve sieve, cd_contact *contact) {
    search s = begin_capsule(world, capsule, sieve, test_depth);
    s.gap.distance = capsule.radius;
    bool ok = run(&s);
    *contact = s.best.collider ? describe(&s, capsule.radius - s.gap.distance) : (cd_contact){0};
    return ok;
}

static bool note(search *s, const candidate *triangle) {
    s->failed |= !cd_array_push(s->found, triangle->collider->object);
    return true;
}

static bool test_in_capsule(search *s, const candidate *triangle) {
    return cd_segment_find_gap(s->capsule.a, s->capsule.b, triangle->corners).distance <= s->capsule.radius &&
           note(s, triangle);
}

static bool test_in_box(search *s, const candidate *triangle) {
    cd_vec3 corners[3];
    for (int i = 0; i < 3; i++)
        corners[i] = turn(&s->to_box, triangle->corners[i]);
    return cd_box_touches_triangle(s->box, corners) && note(s, triangle);
}

static int compare_numbers(const void *a, const void *b) {
    uint32_t x = cd_pool_slot(((const cd_object *)a)->id), y = cd_pool_slot(((const cd_object *)b)->id);
    return (x > y) - (x < y);
}

static bool list_objects(search *s, cd_objects *found) {
    s->found = found;
    found->count = 0;
    bool ok = run(s);
    if (found->count > 1)
        qsort(found->items, found->count, sizeof *found->items, compare_numbers);
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++)
        if (kept == 0 || found->items[kept - 1].id != found->items[i].id)
            found->items[kept++] = found->items[i];
    found->count = kept;
    return ok;
}

bool cd_collision_overlap_capsule(cd_world *world, cd_capsule capsule, cd_sieve sieve, cd_objects *found) {
    search s = begin_capsule(world, capsule, sieve, test_in_capsule);
    return list_objects(&s, found);
}

bool cd_collision_overlap_box(cd_world *world, cd_box box, const cd_matrix *pose, cd_sieve sieve, cd_objects *found) {
    cd_vec3 center = cd_box_get_center(box), half = cd_minus(box.max, center);
    search s = {world,
                sieve,
                cd_matrix_transform_point(pose, center),
                .padding = turn_extent(pose, half),
                .test = test_in_box,
                .box = {{-half.x, -half.y, -half.z}, half}};
    found->count = 0;
    return cd_box_is_empty(box) || !cd_matrix_invert(pose, &s.to_box) || list_objects(&s, found);
}
