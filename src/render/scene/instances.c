/* Changed instances go up as one list, whatever their slots, and a pass scatters them. */
#include "render/scene/scene.h"

#include "base/error.h"

#include <math.h>

static cd_box world_box(const cd_scene_instance *instance) {
    const cd_float3 *axes = instance->axes, c = instance->center;
    cd_float3 e = {instance->extent.x + instance->padding, instance->extent.y + instance->padding,
                   instance->extent.z + instance->padding};
    cd_vec3 center = {instance->position.x + (axes[0].x * c.x + axes[1].x * c.y + axes[2].x * c.z),
                      instance->position.y + (axes[0].y * c.x + axes[1].y * c.y + axes[2].y * c.z),
                      instance->position.z + (axes[0].z * c.x + axes[1].z * c.y + axes[2].z * c.z)};
    cd_vec3 half = {fabsf(axes[0].x) * e.x + fabsf(axes[1].x) * e.y + fabsf(axes[2].x) * e.z,
                    fabsf(axes[0].y) * e.x + fabsf(axes[1].y) * e.y + fabsf(axes[2].y) * e.z,
                    fabsf(axes[0].z) * e.x + fabsf(axes[1].z) * e.y + fabsf(axes[2].z) * e.z};
    if (!instance->geometry || !isfinite(center.x + center.y + center.z + half.x + half.y + half.z))
        return cd_box_empty();
    return (cd_box){{center.x - half.x, center.y - half.y, center.z - half.z},
                    {center.x + half.x, center.y + half.y, center.z + half.z}};
}

void cd_scene_stir(cd_scene *scene, const cd_scene_instance *instance) {
    cd_scene_instances *all = &scene->instances;
    cd_box box = world_box(instance), *last = &all->stirred[CD_COUNT_OF(all->stirred) - 1];
    all->bounds = cd_box_merge(all->bounds, box);
    if (all->stirred_count < CD_COUNT_OF(all->stirred))
        all->stirred[all->stirred_count++] = box;
    else
        *last = cd_box_merge(*last, box);
}

/* Bounds only grow as things move. They are made exact again once enough has changed to pay for it. */
void cd_scene_tighten_bounds(cd_scene *scene, size_t change_count) {
    cd_scene_instances *all = &scene->instances;
    all->loose_bounds += change_count;
    if (change_count == 0 || all->loose_bounds + 256 < all->slots.count / 4)
        return;
    all->loose_bounds = 0;
    all->bounds = cd_box_empty();
    for (size_t i = 0; i < all->slots.count; i++)
        all->bounds = cd_box_merge(all->bounds, world_box(&all->slots.items[i]));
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
    cd_scene_stir(scene, instance);
    scene->shaded.groups_hold &= stays && instance->material == change->material;
    if (!stays) {
        cd_scene_drop_shape(scene, instance);
        count_instance(all, instance, -1);
        *instance = (cd_scene_instance){0};
        if (!geometry)
            return record;
        instance->geometry = change->geometry + 1;
        instance->geometry_version = geometry->version;
        instance->center = geometry->record.center;
        instance->extent = geometry->record.extent;
        instance->cluster_count = geometry->record.cluster_count;
        instance->triangle_count = geometry->triangle_count;
        count_instance(all, instance, 1);
    }

    const double (*m)[4] = change->transform.m;
    for (int i = 0; i < 3; i++)
        instance->axes[i] = record.axes[i] = (cd_float3){(float)m[0][i], (float)m[1][i], (float)m[2][i]};
    instance->object = change->object;
    instance->material = change->material;
    instance->position = cd_matrix_transform_point(&change->transform, geometry->origin);
    cd_split_position(instance->position, &record.position_high, &record.position_low);
    record.geometry = instance->shape ? all->shapes.items[instance->shape - 1].index : geometry->index;
    record.material = change->material | (change->no_shadows ? CD_NO_SHADOWS : 0);
    record.object = change->object;
    cd_scene_stir(scene, instance);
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

    size_t size = sizeof(cd_instance_record);
    return cd_table_reserve(scene->gpu, &all->table, slots * size, error) &&
           cd_table_reserve(scene->gpu, &all->previous, any_moved ? slots * size : 0, error) &&
           cd_table_write(scene->gpu, &all->move_table, 0, all->moves.items, all->moves.count * size, error);
}
