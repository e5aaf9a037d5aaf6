/* Lights with a range are sorted into lists each frame. The others reach every pixel. */
#include "render/scene/scene.h"

#include "base/error.h"

#include <math.h>

#define DEFAULT_WIDTH 0.01F
#define DEFAULT_ANGLE (CD_PI / 360)

#define DEFAULT_AREA_WIDTH 1.0F
#define LEAST_AREA_SIDE 1e-9F /* a float holds its square, and the intensity over that */

static bool has_area(const cd_light *light) {
    return light->kind == CD_LIGHT_RECTANGLE || light->kind == CD_LIGHT_DISC || light->kind == CD_LIGHT_SPHERE;
}

static cd_float2 measure_area(const cd_light *light) {
    float width = light->size > 0 ? fmaxf(light->size, LEAST_AREA_SIDE) : DEFAULT_AREA_WIDTH;
    return (cd_float2){width, light->height > 0 ? fmaxf(light->height, LEAST_AREA_SIDE) : width};
}

float cd_light_get_radius(const cd_light *light) {
    cd_float2 sides = measure_area(light);
    if (has_area(light))
        return light->kind == CD_LIGHT_RECTANGLE ? sqrtf(sides.x * sides.y / (float)CD_PI) : sides.x / 2;
    if (light->kind == CD_LIGHT_DIRECTIONAL)
        return (float)tan((light->size > 0 ? fmin(light->size, CD_PI / 2) : DEFAULT_ANGLE) / 2);
    return (light->size > 0 ? light->size : DEFAULT_WIDTH) / 2;
}

/* Down to the next of four steps an octave, so that a shadow map outlasts small changes. */
static float quantize(double radius) {
    return (float)exp2(floor(4 * log2(fmax(radius, 1e-30))) / 4);
}

/* A shell a metre from a light may be a globe round it or a small room, and the scene's units are not always metres.
 * But no room's walls are as brightly lit as the inside of a bulb, nor as close within the light's range. */
float cd_light_get_bulb_radius(const cd_light *light) {
    float radius = fmaxf(CD_SURELY_SMALL_BULB, quantize(sqrt(light->intensity / CD_BRIGHTEST_WALL)));
    return light->range > 0 ? fminf(radius, light->range / 4) : radius;
}

float cd_scene_get_bulb_radius(const cd_scene *scene) {
    cd_box bounds = scene->instances.bounds;
    double radius = cd_box_is_empty(bounds) ? 1 : cd_vec3_length(cd_vec3_subtract(bounds.max, bounds.min)) / 2;
    return quantize(radius / 4);
}

static double sum_channels(cd_float3 color) {
    return (double)color.x + color.y + color.z;
}

static bool is_listed(const cd_light_record *light) {
    return light->radius > 0;
}

static bool is_global(const cd_light_record *light) {
    return light->radius == 0 && (light->color.x > 0 || light->color.y > 0 || light->color.z > 0);
}

static cd_light_record make_record(const cd_light_change *change) {
    if (change->vacant)
        return (cd_light_record){0};
    const cd_light *light = &change->light;
    float intensity = light->intensity;
    cd_light_record record = {
        .color = {light->color.r * intensity, light->color.g * intensity, light->color.b * intensity},
        .direction = cd_float3_from(change->direction),
        .cone_offset = 1,
        .falloff = light->falloff == CD_FALLOFF_CLASSIC ? (cd_float3){1, 0.09F, 0.032F} : (cd_float3){0, 0, 1},
        .slot = change->slot,
        .shadow_radius = light->no_shadows ? -1 : cd_light_get_radius(light),
        .bulb_radius = cd_light_get_bulb_radius(light),
    };
    cd_split_position(change->position, &record.position_high, &record.position_low);
    if (light->kind == CD_LIGHT_DIRECTIONAL) {
        record.inverse_range = -1;
    } else if (light->range > 0 && light->range < 1e18F) {
        record.inverse_range = 1 / light->range;
        record.radius = light->range;
    }
    if (has_area(light)) {
        cd_float2 sides = measure_area(light);
        record.half_width = cd_float3_from(cd_vec3_scale(change->right, sides.x / 2));
        record.aspect = light->kind == CD_LIGHT_RECTANGLE ? sides.y / sides.x
                        : light->kind == CD_LIGHT_DISC    ? CD_ASPECT_DISC
                                                          : CD_ASPECT_SPHERE;
    }
    if (light->kind == CD_LIGHT_SPOT) {
        float outer = cosf(light->outer_angle);
        record.cone_scale = 1 / fmaxf(cosf(light->inner_angle) - outer, 1e-6F);
        record.cone_offset = -outer * record.cone_scale;
        if (outer > 0.6F) /* the sphere through the tip and the rim is then clearly the smaller */
            record.radius /= 2 * outer;
    }
    return record;
}

static void bound_light(cd_scene_lights *all, const cd_light_record *light) {
    cd_vec3 position = cd_vec3_add(cd_vec3_from(light->position_high), cd_vec3_from(light->position_low));
    if (is_listed(light))
        all->bounds = cd_box_merge(all->bounds, cd_box_around(position, 1.0 / light->inverse_range));
}

/* Goes over every light: makes the bounds exact, and copies the global lights anew. */
static bool survey(cd_scene *scene, bool globals_changed, cd_error *error) {
    cd_scene_lights *all = &scene->lights;
    all->bounds = cd_box_empty();
    all->loose_bounds = 0;
    all->global_count = 0;
    for (size_t i = 0; i < all->slots.count; i++) {
        const cd_light_record *light = &all->slots.items[i];
        bound_light(all, light);
        if (!is_global(light))
            continue;
        uint64_t offset = all->global_count++ * sizeof *light;
        if (globals_changed && !cd_table_write(scene->gpu, &all->globals, offset, light, sizeof *light, error))
            return false;
    }
    return true;
}

bool cd_scene_apply_lights(cd_scene *scene, const cd_changes *changes, cd_error *error) {
    cd_scene_lights *all = &scene->lights;
    const cd_light_change *list = changes->lights.items;
    size_t count = changes->lights.count, known = all->slots.count, size = sizeof(cd_light_record);
    if (count == 0)
        return true;
    bool globals_changed = false;
    for (size_t i = 0; i < count; i++) {
        if (list[i].slot >= all->slots.count &&
            !(cd_array_resize(&all->sources, list[i].slot + 1) && cd_array_resize(&all->slots, list[i].slot + 1)))
            return cd_fail_memory(error);
        all->sources.items[list[i].slot] = list[i];
        cd_light_record *light = &all->slots.items[list[i].slot], record = make_record(&list[i]);
        globals_changed |= is_global(light) || is_global(&record);
        all->listed_count += is_listed(&record) - is_listed(light);
        all->area_count += (record.aspect != 0) - (light->aspect != 0);
        all->switches += cd_is_light_switched(sum_channels(light->color), sum_channels(record.color));
        *light = record;
        bound_light(all, light);
        if (list[i].slot < known && !cd_table_write(scene->gpu, &all->table, list[i].slot * size, light, size, error))
            return false;
    }
    if (!cd_table_write(scene->gpu, &all->table, known * size, all->slots.items + known,
                        (all->slots.count - known) * size, error))
        return false;
    all->loose_bounds += count;
    return !(globals_changed || all->loose_bounds >= all->slots.count / 4) || survey(scene, globals_changed, error);
}
