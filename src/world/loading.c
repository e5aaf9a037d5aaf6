/* Adapts what has been loaded. That is always a run of top objects, from some `first` to the world's last. */
#include <candela/loading.h>

#include "base/error.h"
#include "world/extract/mirror.h"

#include <candela/builtin.h>
#include <candela/camera.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool check_adaptation(const cd_adaptation *adaptation, cd_error *error) {
    return (unsigned)adaptation->normalize <= CD_NORMALIZE_SPHERE ||
           cd_fail(error, CD_ERROR_ARGUMENT, "a model is normalised to a cube or a sphere, or not at all");
}

/* The shift and the scale, as one matrix. Where there is nothing to see, or only a point, the scale is 1. */
static bool find_fit(cd_world *world, const cd_node *first, cd_normalization shape, cd_matrix *fit, cd_error *error) {
    cd_box box = cd_box_empty();
    for (const cd_node *top = first; top; top = top->next)
        box = cd_box_merge(box, cd_object_get_bounds(world, (cd_object){top->handle}));
    cd_vec3 center = cd_box_get_center(box), sides = cd_vec3_subtract(box.max, box.min);
    double size = shape == CD_NORMALIZE_CUBE ? fmax(sides.x, fmax(sides.y, sides.z)) : 0;
    for (const cd_node *top = first; shape == CD_NORMALIZE_SPHERE && top; top = top->next)
        if (!cd_world_measure_radius(world, top, center, &size, error))
            return false;
    double scale = size > 0 && isfinite(size + 1 / size) ? 1 / size : 1;
    *fit = cd_matrix_compose(cd_vec3_scale(center, -scale), cd_quat_identity(), (cd_vec3){scale, scale, scale});
    return true;
}

static bool apply_fit(cd_world *world, cd_node *first, const cd_matrix *fit, cd_error *error) {
    for (cd_node *top = first; top; top = top->next) {
        cd_matrix own = cd_node_get_matrix(top), fitted = cd_matrix_multiply(fit, &own);
        if (!cd_node_set_matrix(world, top, &fitted, error))
            return false;
    }
    return true;
}

/* An animation may move any of a model's nodes, and the caller moves its top object, so the fit goes between them. */
static cd_node *insert_holder(cd_world *world, cd_node *top, cd_error *error) {
    cd_node *holder = cd_node_create(world, top, "normalized", error);
    while (holder && top->first_child != holder)
        if (!cd_object_set_parent(world, (cd_object){top->first_child->handle}, (cd_object){holder->handle},
                                  CD_KEEP_LOCAL, error))
            return NULL;
    return holder;
}

/* Neither follows its object's scale by itself. */
static void scale_light(cd_light *light, double scale) {
    if (light->kind == CD_LIGHT_DIRECTIONAL)
        return;
    bool has_area = light->kind >= CD_LIGHT_RECTANGLE;
    light->intensity = (float)(light->intensity * scale * scale);
    light->range = (float)(light->range * scale);
    light->size = (float)((light->size > 0 ? light->size : has_area ? 1 : 0.01) * scale);
    light->height = (float)(light->height * scale);
}

static void scale_camera(cd_camera *camera, double scale) {
    camera->near_plane *= scale;
    camera->far_plane *= scale;
    if (camera->projection == CD_PROJECTION_ORTHOGRAPHIC)
        camera->height = (camera->height > 0 ? camera->height : CD_DEFAULT_VIEW_HEIGHT) * scale;
}

static bool adapt_component(cd_world *world, cd_component component, const cd_adaptation *adaptation, double scale,
                            cd_error *error) {
    cd_component_record *record = cd_component_record_get(world, component.id);
    if (!record) /* another's callback has destroyed it */
        return true;
    bool is_light = record->class->role == CD_ROLE_LIGHT;
    if (is_light ? adaptation->no_lights : adaptation->no_cameras && !((const cd_camera *)record->data)->target.id)
        return cd_component_destroy(world, component, error);
    if (scale == 1)
        return true;
    if (is_light)
        scale_light(record->data, scale);
    else
        scale_camera(record->data, scale);
    return cd_component_record_commit(world, record, error);
}

static bool adapt_components(cd_world *world, const cd_node *first, const cd_adaptation *adaptation, double scale,
                             cd_error *error) {
    CD_ARRAY(cd_component) found = {0};
    bool ok = true;
    for (const cd_node *node = first; ok && node; node = cd_node_next(node, &world->root))
        for (const cd_component_record *record = node->components; ok && record; record = record->next)
            if (record->class->role == CD_ROLE_LIGHT || record->class->role == CD_ROLE_CAMERA)
                ok = cd_array_push(&found, (cd_component){record->handle}) || cd_fail_memory(error);
    for (size_t i = 0; ok && i < found.count; i++)
        ok = adapt_component(world, found.items[i], adaptation, scale, error);
    free(found.items);
    return ok;
}

static bool adapt(cd_world *world, cd_node *first, bool is_model, const cd_adaptation *adaptation, cd_error *error) {
    cd_matrix fit = cd_matrix_identity();
    if (first && adaptation->normalize != CD_NORMALIZE_OFF) {
        if (!cd_mirror_complete(world, error) || !find_fit(world, first, adaptation->normalize, &fit, error))
            return false;
        cd_node *moved = is_model ? insert_holder(world, first, error) : first;
        if (!moved || !apply_fit(world, moved, &fit, error))
            return false;
    }
    return (fit.m[0][0] == 1 && !adaptation->no_lights && !adaptation->no_cameras) ||
           adapt_components(world, first, adaptation, fit.m[0][0], error);
}

bool cd_world_adapt(cd_world *world, const cd_adaptation *adaptation, cd_error *error) {
    return cd_given(error, world) && cd_given(error, adaptation) && check_adaptation(adaptation, error) &&
           adapt(world, world->root.first_child, false, adaptation, error);
}

/* The top object that follows `last`, which is zero in a world that was empty. */
static cd_object find_added(const cd_world *world, cd_object last) {
    return last.id ? cd_object_get_next_sibling(world, last) : cd_object_get_first_child(world, CD_NO_OBJECT);
}

bool cd_world_load_into(cd_world *world, const char *path, cd_object parent, const cd_adaptation *adaptation,
                        cd_object *first, cd_error *error) {
    adaptation = adaptation ? adaptation : &(const cd_adaptation){0};
    if (!cd_given(error, world) || !cd_given(error, path) || !check_adaptation(adaptation, error) ||
        !cd_node_require_parent(world, parent, error))
        return false;
    cd_object last = cd_object_get_last_child(world, CD_NO_OBJECT);
    if (!cd_world_load(world, path, error))
        return false;
    cd_object added = find_added(world, last);
    cd_node *top = cd_node_get(world, added);
    bool is_model = top && top->sources && !top->next && !cd_is_scene_file(path);
    bool ok = adapt(world, top, is_model, adaptation, error);
    for (cd_object each; ok && parent.id && (each = find_added(world, last)).id;)
        ok = cd_object_set_parent(world, each, parent, CD_KEEP_LOCAL, error);
    for (cd_object each; !ok && (each = find_added(world, last)).id && cd_object_destroy(world, each, NULL);)
        continue;
    if (ok && first)
        *first = added;
    return ok;
}
