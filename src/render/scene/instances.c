/* Changed instances go up as one list, whatever their slots, and a pass scatters them. */
#include "render/scene/scene.h"

#include "base/error.h"
#include "base/pool.h"

#include <string.h>

static inline cd_box world_box(const cd_scene_instance *instance) {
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

cd_box cd_scene_instance_get_box(const cd_scene_instance *instance) {
    return world_box(instance);
}

static void extend_bounds(cd_scene_instances *all, cd_box box, uint32_t layers) {
    cd_box_extend(&all->bounds, box);
    for (int layer = 0; layers != 0; layer++, layers >>= 1)
        if (layers & 1)
            cd_box_extend(&all->layer_bounds[layer], box);
}

void cd_scene_clear_bounds(cd_scene *scene) {
    cd_scene_instances *all = &scene->instances;
    all->loose_bounds = 0;
    all->bounds = cd_box_empty();
    for (int layer = 0; layer < CD_LAYER_COUNT; layer++)
        all->layer_bounds[layer] = all->bounds;
}

cd_box cd_scene_get_bounds(const cd_scene *scene, uint32_t layer_mask) {
    cd_box bounds = cd_box_empty();
    for (int layer = 0; layer < CD_LAYER_COUNT; layer++)
        if (layer_mask & CD_LAYER(layer))
            cd_box_extend(&bounds, scene->instances.layer_bounds[layer]);
    return bounds;
}

void cd_scene_stir(cd_scene *scene, const cd_scene_instance *instance) {
    cd_box box = world_box(instance);
    extend_bounds(&scene->instances, box, instance->layers);
    scene->instances.loose_bounds++;
    cd_stirred_add(&scene->stirred, box);
}

/* Bounds only grow as things move. They are made exact again once enough has changed to pay for it. */
void cd_scene_tighten_bounds(cd_scene *scene) {
    cd_scene_instances *all = &scene->instances;
    if (all->loose_bounds == 0 || all->loose_bounds + 256 < all->slots.count / 4)
        return;
    cd_scene_clear_bounds(scene);
    for (size_t i = 0; i < all->slots.count; i++)
        extend_bounds(all, world_box(&all->slots.items[i]), all->slots.items[i].layers);
}

const cd_geometry_record *cd_scene_get_geometry_record(const cd_scene *scene, const cd_scene_instance *instance) {
    return instance->shape ? &scene->instances.shapes.items[instance->shape - 1].record : &instance->geometry->record;
}

static inline void fill_record(const cd_scene *scene, const cd_scene_instance *instance, cd_instance_record *record) {
    *record = (cd_instance_record){
        .axes = {instance->axes[0], instance->axes[1], instance->axes[2]},
        .geometry =
            instance->shape ? scene->instances.shapes.items[instance->shape - 1].index : instance->geometry->index,
        .material = instance->material | (instance->no_shadows ? CD_NO_SHADOWS : 0),
        .object = cd_pool_slot(instance->object) + 1,
        .stamp = instance->stamp,
        .layers = instance->layers,
    };
    cd_split_position(instance->position, &record->position_high, &record->position_low);
}

cd_instance_record cd_scene_get_instance_record(const cd_scene *scene, const cd_scene_instance *instance) {
    cd_instance_record record;
    fill_record(scene, instance, &record);
    return record;
}

static void count_instance(cd_scene_instances *all, const cd_gpu_geometry *geometry, uint64_t sign) {
    if (!geometry)
        return;
    all->count += sign;
    all->cluster_count += sign * geometry->source->cluster_count;
    all->candidate_count += sign * geometry->candidate_count;
    all->triangle_count += sign * geometry->source->triangle_count;
}

static cd_gpu_geometry *geometry_of(const cd_scene *scene, const cd_instance_change *change) {
    return change->geometry == CD_NONE ? NULL : scene->geometries.slots.items[change->geometry];
}

static bool keeps_geometry(const cd_scene *scene, const cd_instance_change *change) {
    const cd_scene_instance *instance = &scene->instances.slots.items[change->slot];
    return instance->geometry && instance->geometry == geometry_of(scene, change) && instance->object == change->object;
}

static bool only_moves(const cd_scene *scene, const cd_instance_change *change) {
    const cd_scene_instance *instance = &scene->instances.slots.items[change->slot];
    return keeps_geometry(scene, change) && instance->material == change->material &&
           instance->no_shadows == change->no_shadows;
}

/* The `before` of the move of an instance that keeps its object, and gets another geometry. */
static uint32_t relate_geometries(cd_scene *scene, cd_scene_instance *instance, const cd_gpu_geometry *next) {
    const cd_geometry *old = instance->geometry->source, *new = next->source;
    if (old->topology_id == new->topology_id && next->record.vertex_count == new->vertex_count)
        return cd_scene_keep_vertices(scene, instance);
    /* The object's last place tells its motion only if both meshes stand on it. A skin stands at its first joint. */
    if (old->joint_sets || new->joint_sets)
        return CD_BEFORE_NOTHING;
    cd_vec3 shift = cd_vec3_subtract(new->origin, old->origin);
    cd_rebase_record rebase = {cd_float3_from(shift), (uint32_t)(instance - scene->instances.slots.items)};
    /* Without the memory, it only loses one frame's motion. */
    return cd_vec3_length(shift) == 0 || cd_array_push(&scene->updates.rebases, rebase) ? CD_BEFORE_OTHER_MESH
                                                                                        : CD_BEFORE_NOTHING;
}

static uint32_t replace_geometry(cd_scene *scene, const cd_instance_change *change) {
    cd_scene_instance *instance = &scene->instances.slots.items[change->slot];
    cd_gpu_geometry *geometry = geometry_of(scene, change);
    bool continues = geometry && instance->geometry && instance->object == change->object;
    uint32_t before = continues ? relate_geometries(scene, instance, geometry) : CD_BEFORE_NOTHING;
    cd_scene_drop_shape(scene, instance);
    count_instance(&scene->instances, instance->geometry, -1);
    count_instance(&scene->instances, geometry, 1);
    *instance = (cd_scene_instance){geometry, .object = change->object, .vertex_stamp = scene->serial};
    if (geometry) {
        instance->center = geometry->record.center;
        instance->extent = geometry->record.extent;
    }
    return before;
}

/* It touches only the instance's own slot, and item `index` of the updates, so many run at once. */
static void place(const cd_scene *scene, const cd_instance_change *change, size_t index, uint32_t before) {
    cd_scene_instance *instance = &scene->instances.slots.items[change->slot];
    scene->updates.moves.items[index] = (cd_move){change->slot, before};
    if (!instance->geometry) {
        scene->updates.records.items[index] = (cd_instance_record){.stamp = scene->serial};
        return;
    }
    const double (*m)[4] = change->transform.m;
    for (int i = 0; i < 3; i++)
        instance->axes[i] = (cd_float3){(float)m[0][i], (float)m[1][i], (float)m[2][i]};
    instance->position = cd_matrix_transform_point(&change->transform, instance->geometry->source->origin);
    instance->geometry_slot = change->geometry;
    instance->material = change->material;
    instance->no_shadows = change->no_shadows;
    instance->layers = change->layers;
    instance->stamp = scene->serial;
    instance->move = (uint32_t)index;
    fill_record(scene, instance, &scene->updates.records.items[index]);
}

/* As where an object is only given a material of another colour. */
static bool casts_alike(const cd_scene *scene, const cd_scene_instance *a, const cd_scene_instance *b) {
    const cd_scene_material *materials = scene->materials.slots.items;
    const void *place_a = a->axes, *place_b = b->axes;
    return a->geometry && a->geometry == b->geometry && a->shape == b->shape && a->layers == b->layers &&
           a->no_shadows == b->no_shadows && memcmp(place_a, place_b, sizeof a->axes) == 0 &&
           cd_vec3_length(cd_vec3_subtract(a->position, b->position)) == 0 && !materials[b->material].source.shader &&
           materials[a->material].caster_hash == materials[b->material].caster_hash;
}

static void move_one(cd_scene *scene, const cd_instance_change *change, size_t index) {
    const cd_scene_instance *instance = &scene->instances.slots.items[change->slot], was = *instance;
    scene->revisions.grouping += !only_moves(scene, change);
    place(scene, change, index,
          keeps_geometry(scene, change) ? CD_BEFORE_SAME_VERTICES : replace_geometry(scene, change));
    if (casts_alike(scene, &was, instance))
        return;
    cd_scene_stir(scene, &was);
    cd_scene_stir(scene, instance);
}

enum {
    MOVE_PIECES = 64,
    MANY_MOVES = 4096
};

typedef struct crowd {
    const cd_scene *scene;
    const cd_instance_change *changes;
    size_t grain;
    cd_box bounds[MOVE_PIECES];
    uint32_t layers[MOVE_PIECES]; /* of all the instances in each of those boxes */
    atomic_bool replaces;
} crowd;

static void move_piece(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    crowd *all = user;
    cd_box bounds = cd_box_empty();
    uint32_t layers = 0;
    for (size_t i = begin; i < end; i++) {
        if (only_moves(all->scene, &all->changes[i])) {
            place(all->scene, &all->changes[i], i, CD_BEFORE_SAME_VERTICES);
            cd_box_extend(&bounds, world_box(&all->scene->instances.slots.items[all->changes[i].slot]));
            layers |= all->changes[i].layers;
        } else {
            atomic_store_explicit(&all->replaces, true, memory_order_relaxed);
        }
    }
    all->bounds[begin / all->grain] = bounds;
    all->layers[begin / all->grain] = layers;
}

/* With so many changes, no shadow map is worth keeping, and the boxes that they left need not be known. */
static void move_many(cd_scene *scene, const cd_instance_change *changes, size_t count) {
    cd_scene_instances *all = &scene->instances;
    crowd moving = {scene, changes, cd_divide_up(count, MOVE_PIECES)};
    cd_jobs_loop(scene->backend->jobs, count, moving.grain, move_piece, &moving);
    scene->revisions.casters++;
    if (count >= all->count && !moving.replaces) /* every instance has just been measured */
        cd_scene_clear_bounds(scene);
    else
        all->loose_bounds += count;
    for (size_t piece = 0; piece * moving.grain < count; piece++)
        extend_bounds(all, moving.bounds[piece], moving.layers[piece]);
    for (size_t i = 0; moving.replaces && i < count; i++) {
        if (!only_moves(scene, &changes[i]))
            move_one(scene, &changes[i], i);
    }
}

bool cd_scene_apply_instances(cd_scene *scene, const cd_changes *changes, cd_error *error) {
    cd_scene_instances *all = &scene->instances;
    cd_scene_updates *updates = &scene->updates;
    size_t count = changes->instances.count, known = all->slots.count, slots = known;
    for (size_t i = 0; i < count; i++)
        slots = CD_MAX(slots, (size_t)changes->instances.items[i].slot + 1);
    size_t most = count + slots - known + changes->poses.count;
    if (!cd_array_resize(&all->slots, slots) || !cd_array_reserve(&updates->records, most) ||
        !cd_array_reserve(&updates->moves, most))
        return cd_fail_memory(error);

    all->change_count += count;
    if (count >= MANY_MOVES)
        move_many(scene, changes->instances.items, count);
    for (size_t i = 0; count < MANY_MOVES && i < count; i++)
        move_one(scene, &changes->instances.items[i], i);
    for (size_t slot = known; slot < slots; slot++) { /* the list may skip new slots */
        if (!all->slots.items[slot].geometry)
            place(scene, &(cd_instance_change){.slot = (uint32_t)slot}, count++, CD_BEFORE_NOTHING);
    }
    updates->records.count = updates->moves.count = count;
    return true;
}
