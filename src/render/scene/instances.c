/* Changed instances go up as one list, whatever their slots, and a pass scatters them. */
#include "render/scene/scene.h"

#include "base/error.h"

#include <math.h>

void cd_scene_bound_instance(cd_scene *scene, const cd_scene_instance *instance) {
    double radius = (double)instance->scale * instance->reach;
    if (instance->geometry && isfinite(radius + instance->position.x + instance->position.y + instance->position.z))
        scene->instances.bounds = cd_box_merge(scene->instances.bounds, cd_box_around(instance->position, radius));
}

/* Bounds only grow as things move. They are made exact again once enough has changed to pay for it. */
static void tighten_bounds(cd_scene *scene, size_t change_count) {
    cd_scene_instances *all = &scene->instances;
    all->loose_bounds += change_count;
    if (change_count == 0 || all->loose_bounds + 256 < all->slots.count / 4)
        return;
    all->loose_bounds = 0;
    all->bounds = cd_box_empty();
    for (size_t i = 0; i < all->slots.count; i++)
        cd_scene_bound_instance(scene, &all->slots.items[i]);
}

static void count_instance(cd_scene_instances *all, const cd_scene_instance *instance, uint64_t sign) {
    all->count += sign * (instance->geometry != 0);
    all->cluster_count += sign * instance->cluster_count;
    all->triangle_count += sign * instance->triangle_count;
}

static cd_instance_record move(cd_scene *scene, const cd_instance_change *change) {
    cd_scene_instances *all = &scene->instances;
    cd_scene_instance *instance = &all->slots.items[change->slot];
    cd_instance_record record = {.slot = change->slot};
    const cd_heap_geometry *geometry =
        change->geometry == CD_NONE ? NULL : &scene->geometry.slots.items[change->geometry];
    bool stays =
        geometry && instance->geometry == change->geometry + 1 && instance->geometry_version == geometry->version;
    if (geometry && instance->object == change->object)
        record.stamp = scene->stamp;
    if (!stays) {
        cd_scene_drop_shape(scene, instance);
        count_instance(all, instance, -1);
        *instance = (cd_scene_instance){0};
        if (!geometry)
            return record;
        instance->geometry = change->geometry + 1;
        instance->geometry_version = geometry->version;
        instance->reach = (float)geometry->reach;
        instance->cluster_count = geometry->record.cluster_count;
        instance->triangle_count = geometry->triangle_count;
        count_instance(all, instance, 1);
    }

    const double (*m)[4] = change->transform.m;
    double squares = 0;
    for (int i = 0; i < 3; i++) {
        record.axes[i] = (cd_float3){(float)m[0][i], (float)m[1][i], (float)m[2][i]};
        squares += m[0][i] * m[0][i] + m[1][i] * m[1][i] + m[2][i] * m[2][i];
    }
    instance->object = change->object;
    instance->scale = (float)sqrt(squares); /* no transform stretches by more than its Frobenius norm */
    instance->position = cd_matrix_transform_point(&change->transform, geometry->origin);
    cd_split_position(instance->position, &record.position_high, &record.position_low);
    record.geometry = instance->shape ? all->shapes.items[instance->shape - 1].index : geometry->index;
    record.material = change->material;
    record.object = change->object;
    cd_scene_bound_instance(scene, instance);
    return record;
}

bool cd_scene_apply_instances(cd_scene *scene, const cd_changes *changes, cd_error *error) {
    cd_scene_instances *all = &scene->instances;
    size_t count = changes->instances.count, known = all->slots.count, slots = known;
    for (size_t i = 0; i < count; i++)
        slots = CD_MAX(slots, (size_t)changes->instances.items[i].slot + 1);
    if (!cd_array_resize(&all->slots, slots) || !cd_array_reserve(&all->moves, count + slots - known))
        return cd_fail_memory(error);

    bool any_moved = false;
    for (size_t i = 0; i < count; i++) {
        all->moves.items[i] = move(scene, &changes->instances.items[i]);
        any_moved |= all->moves.items[i].stamp != 0;
    }
    all->moves.count = count;
    for (size_t slot = known; slot < slots; slot++) { /* the list may skip new slots */
        if (!all->slots.items[slot].geometry)
            all->moves.items[all->moves.count++] = (cd_instance_record){.slot = (uint32_t)slot};
    }
    tighten_bounds(scene, count + changes->poses.count);

    size_t size = sizeof(cd_instance_record);
    return cd_table_reserve(scene->gpu, &all->table, slots * size, error) &&
           cd_table_reserve(scene->gpu, &all->previous, any_moved ? slots * size : 0, error) &&
           cd_table_write(scene->gpu, &all->move_table, 0, all->moves.items, all->moves.count * size, error);
}
