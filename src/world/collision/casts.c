/* The public queries: they check their arguments, and bring the colliders up to date. */
#include "base/error.h"
#include "world/collision/collision.h"

typedef struct scope {
    cd_sieve sieve;
    double limit;
} scope;

static bool begin(cd_world *world, const cd_cast_filter *given, scope *within, cd_error *error) {
    cd_cast_filter filter = given ? *given : (cd_cast_filter){0};
    if (!(filter.max_distance >= 0))
        return cd_fail(error, CD_ERROR_ARGUMENT, "max_distance must be a number that is not negative");
    *within = (scope){{filter.layer_mask, cd_node_get(world, filter.ignore)},
                      filter.max_distance > 0 ? filter.max_distance : INFINITY};
    return (!filter.ignore.id || cd_node_require(world, filter.ignore, error)) && cd_collision_refresh(world, error);
}

static bool check_capsule(cd_capsule capsule, cd_error *error) {
    if (!cd_vec3_is_finite(capsule.a) || !cd_vec3_is_finite(capsule.b))
        return cd_fail(error, CD_ERROR_ARGUMENT, "the place of a ray or a shape must be finite");
    return (capsule.radius >= 0 && isfinite(capsule.radius)) ||
           cd_fail(error, CD_ERROR_ARGUMENT, "a radius must be finite, and not negative");
}

static bool sweep(cd_world *world, cd_capsule capsule, cd_vec3 direction, scope within, cd_cast_hit *hit,
                  cd_error *error) {
    double longest = CD_MAX(CD_MAX(fabs(direction.x), fabs(direction.y)), fabs(direction.z)); /* its square may be 0 */
    direction = cd_vec3_normalize((cd_vec3){direction.x / longest, direction.y / longest, direction.z / longest});
    if (!(fabs(cd_dot(direction, direction) - 1) < 1e-6))
        return cd_fail(error, CD_ERROR_ARGUMENT, "a direction must be finite, and not zero");
    cd_contact contact;
    if (!check_capsule(capsule, error) ||
        !(cd_collision_sweep(world, capsule, direction, within.limit, within.sieve, &contact) || cd_fail_memory(error)))
        return false;
    *hit = contact.hit;
    return true;
}

bool cd_world_sweep_capsule(cd_world *world, cd_capsule capsule, cd_vec3 direction, const cd_cast_filter *filter,
                            cd_cast_hit *hit, cd_error *error) {
    scope within;
    if (hit)
        *hit = (cd_cast_hit){0};
    return cd_given(error, world) && cd_given(error, hit) && begin(world, filter, &within, error) &&
           sweep(world, capsule, direction, within, hit, error);
}

bool cd_world_sweep_sphere(cd_world *world, cd_ray ray, double radius, const cd_cast_filter *filter, cd_cast_hit *hit,
                           cd_error *error) {
    return cd_world_sweep_capsule(world, (cd_capsule){ray.origin, ray.origin, radius}, ray.direction, filter, hit,
                                  error);
}

bool cd_world_cast_ray(cd_world *world, cd_ray ray, const cd_cast_filter *filter, cd_cast_hit *hit, cd_error *error) {
    return cd_world_sweep_sphere(world, ray, 0, filter, hit, error);
}

bool cd_world_cast_rays(cd_world *world, const cd_ray *rays, size_t count, const cd_cast_filter *filter,
                        cd_cast_hit *hits, cd_error *error) {
    scope within;
    if (!cd_given(error, world) || (count > 0 && !(cd_given(error, rays) && cd_given(error, hits))) ||
        !begin(world, filter, &within, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!sweep(world, (cd_capsule){rays[i].origin, rays[i].origin}, rays[i].direction, within, &hits[i], error)) {
            cd_error_prefix(error, "ray %zu", i);
            return false;
        }
    }
    return true;
}

static bool give_found(const cd_world *world, bool ok, cd_list *found, cd_error *error) {
    *found = (cd_list){world->collision->found.items, ok ? (uint32_t)world->collision->found.count : 0};
    return ok || cd_fail_memory(error);
}

bool cd_world_overlap_capsule(cd_world *world, cd_capsule capsule, const cd_cast_filter *filter, cd_list *found,
                              cd_error *error) {
    scope within;
    return cd_given(error, world) && cd_given(error, found) && check_capsule(capsule, error) &&
           begin(world, filter, &within, error) &&
           give_found(world, cd_collision_overlap_capsule(world, capsule, within.sieve, &world->collision->found),
                      found, error);
}

bool cd_world_overlap_box(cd_world *world, cd_box box, const cd_matrix *pose, const cd_cast_filter *filter,
                          cd_list *found, cd_error *error) {
    cd_matrix space = pose ? *pose : cd_matrix_identity();
    bool is_empty = box.min.x > box.max.x || box.min.y > box.max.y || box.min.z > box.max.z;
    if (!is_empty && !(cd_vec3_is_finite(cd_matrix_transform_point(&space, box.min)) &&
                       cd_vec3_is_finite(cd_matrix_transform_point(&space, box.max))))
        return cd_fail(error, CD_ERROR_ARGUMENT, "a box and its pose must be finite");
    if (!cd_matrix_invert(&space, NULL))
        return cd_fail(error, CD_ERROR_ARGUMENT, "the pose of a box must not flatten it; give the box no size instead");
    scope within;
    return cd_given(error, world) && cd_given(error, found) && begin(world, filter, &within, error) &&
           give_found(world, cd_collision_overlap_box(world, box, &space, within.sieve, &world->collision->found),
                      found, error);
}
