/* Where the shadow on the ground lies, so that framing can keep it in view. A light's shadow is measured on the
 * vertices. For the environment's soft one, the ellipsoid within the scene's bounds stands in. */
#include "app/engine.h"

#include "base/error.h"
#include "render/shadows/views.h"
#include "world/extract/mirror.h"

#define FAINTEST 0.12 /* the share of the light whose loss hardly shows */
#define LONGEST 3.0   /* of a light's shadow, in heights of the scene */
#define MOST_LAMPS 8
#define STEP 0.03 /* along each bearing, in sizes of the scene */
#define STEPS 50

typedef struct survey {
    cd_world *world;
    uint32_t layer_mask;
    cd_box bounds;
    double reach[CD_SHADOW_CORNERS]; /* of the shadow, along each bearing */
} survey;

static cd_vec3 get_bearing(double index) {
    return (cd_vec3){cos(2 * CD_PI * index / CD_SHADOW_CORNERS), 0, sin(2 * CD_PI * index / CD_SHADOW_CORNERS)};
}

/* A point's shadow moves in proportion to its height, so the shadow's reach is the scene's along a tilted direction. */
static bool add_light(survey *found, cd_vec3 direction, cd_error *error) {
    if (!(direction.y < 0))
        return true;
    double drop = fmax(-direction.y, hypot(direction.x, direction.z) / LONGEST);
    for (int first = 0; first < CD_SHADOW_CORNERS; first += CD_EXTENT_DIRECTIONS) {
        cd_vec3 tilted[CD_EXTENT_DIRECTIONS];
        double reach[CD_EXTENT_DIRECTIONS];
        for (int i = 0; i < CD_EXTENT_DIRECTIONS; i++) {
            tilted[i] = get_bearing(first + i);
            tilted[i].y = cd_vec3_dot(tilted[i], direction) / drop;
        }
        if (!cd_world_measure(found->world, &found->world->root, found->layer_mask, tilted, reach, error))
            return false;
        for (int i = 0; i < CD_EXTENT_DIRECTIONS; i++)
            found->reach[first + i] = fmax(found->reach[first + i], reach[i] - tilted[i].y * found->bounds.min.y);
    }
    return true;
}

/* A lamp counts as a sun that shines from it over the top of the scene. */
static bool add_lamps(survey *found, cd_error *error) {
    cd_component lamps[MOST_LAMPS];
    const cd_query query = {&cd_light_type, .search = CD_SEARCH_CHILDREN, .only_enabled = true};
    size_t count = cd_component_find_all(found->world, CD_NO_OBJECT, &query, lamps, MOST_LAMPS);
    cd_vec3 top = cd_box_get_center(found->bounds);
    top.y = found->bounds.max.y;
    for (size_t i = 0; i < CD_MIN(count, MOST_LAMPS); i++) {
        const cd_light *light = cd_component_get_data(found->world, lamps[i]);
        cd_matrix pose = cd_object_get_world_matrix(found->world, cd_component_get_object(found->world, lamps[i]));
        cd_vec3 direction = light->kind == CD_LIGHT_DIRECTIONAL ? cd_vec3_scale(cd_matrix_get_column(&pose, 2), -1)
                                                                : cd_vec3_subtract(top, cd_matrix_get_column(&pose, 3));
        if (!light->no_shadows && light->intensity > 0 && !add_light(found, direction, error))
            return false;
    }
    return true;
}

static double find_blocked_share(const cd_vec3 directions[CD_SKY_VIEWS], cd_box bounds, cd_vec3 point) {
    cd_vec3 center = cd_box_get_center(bounds), half = cd_vec3_subtract(bounds.max, center);
    double least = 1e-3 * cd_vec3_length(half);
    half = (cd_vec3){fmax(half.x, least), fmax(half.y, least), fmax(half.z, least)};
    cd_vec3 away = {(point.x - center.x) / half.x, (point.y - center.y) / half.y, (point.z - center.z) / half.z};
    int count = 0;
    for (const cd_vec3 *each = directions; each < directions + CD_SKY_VIEWS; each++) {
        cd_vec3 way = cd_vec3_normalize((cd_vec3){each->x / half.x, each->y / half.y, each->z / half.z});
        count += cd_vec3_dot(away, way) > 0 && cd_vec3_length(cd_vec3_cross(away, way)) < 1;
    }
    return (double)count / CD_SKY_VIEWS;
}

static bool add_environment(survey *found, const cd_surroundings *surroundings, cd_error *error) {
    cd_sun sun = surroundings->map ? cd_sun_find(surroundings->map) : (cd_sun){0};
    cd_vec3 directions[CD_SKY_VIEWS], foot = cd_box_get_center(found->bounds);
    cd_sky_choose_directions(surroundings, &sun, directions);
    foot.y = found->bounds.min.y;
    double step = STEP * cd_vec3_length(cd_vec3_subtract(found->bounds.max, found->bounds.min));
    double faintest = cd_sun_shines(&sun) ? 2 * FAINTEST : FAINTEST; /* beside a sun, the sky gives half at most */
    for (int i = 0; i < CD_SHADOW_CORNERS; i++) {
        cd_vec3 point = foot;
        for (int steps = 0; steps < STEPS && find_blocked_share(directions, found->bounds, point) >= faintest; steps++)
            point = cd_vec3_add(point, cd_vec3_scale(get_bearing(i), step));
        for (int k = 0; k < CD_SHADOW_CORNERS; k++)
            found->reach[k] = fmax(found->reach[k], cd_vec3_dot(point, get_bearing(k)));
    }
    cd_quat turn = cd_quat_from_axis_angle((cd_vec3){0, 1, 0}, surroundings->rotation);
    return add_light(found, cd_vec3_scale(cd_quat_rotate(turn, cd_vec3_from(sun.record.direction)), -1), error);
}

bool cd_find_ground_shadow(cd_world *world, const cd_surroundings *surroundings, uint32_t layer_mask,
                           cd_shadow_outline *outline, cd_error *error) {
    survey found = {world, layer_mask, cd_object_get_framing_bounds(world, CD_NO_OBJECT, layer_mask)};
    cd_color sky = surroundings->radiance;
    *outline = (cd_shadow_outline){0};
    if (cd_box_is_empty(found.bounds) || found.bounds.max.y == found.bounds.min.y)
        return true;
    for (int i = 0; i < CD_SHADOW_CORNERS; i++)
        found.reach[i] = cd_vec3_dot(cd_box_get_center(found.bounds), get_bearing(i));
    if (!add_lamps(&found, error) || (sky.r + sky.g + sky.b > 0 && !add_environment(&found, surroundings, error)))
        return false;
    outline->exists = true;
    for (int i = 0; i < CD_SHADOW_CORNERS; i++) { /* where the lines across two neighbouring bearings meet */
        cd_vec3 a = get_bearing(i), b = get_bearing(i + 1);
        double first = found.reach[i], second = found.reach[(i + 1) % CD_SHADOW_CORNERS], sine = a.x * b.z - a.z * b.x;
        outline->corners[i] =
            (cd_vec3){(first * b.z - second * a.z) / sine, found.bounds.min.y, (second * a.x - first * b.x) / sine};
    }
    return true;
}

bool cd_render_find_shadow(cd_world *world, const cd_render_desc *desc, cd_shadow_outline *shadow, cd_error *error) {
    if (!cd_given(error, world) || !cd_given(error, desc) || !cd_given(error, shadow))
        return false;
    *shadow = (cd_shadow_outline){0};
    if (!cd_world_resolve_settings(world, &desc->settings, false).ground)
        return true;
    cd_sky_light sky;
    cd_surroundings surroundings = {0};
    bool ok = cd_mirror_complete(world, error) && cd_choose_sky(world, desc, &sky, error) &&
              cd_get_surroundings(world, &sky, true, &surroundings, error) &&
              cd_find_ground_shadow(world, &surroundings, desc->camera.layer_mask, shadow, error);
    cd_shared_release(surroundings.map);
    return ok;
}
