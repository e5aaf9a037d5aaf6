/* Writes the list of changes from what is marked. */
#include "base/error.h"
#include "world/extract/mirror.h"
#include "world/particles.h"

#include <candela/builtin.h>

#include <stdlib.h>

#define KEPT_INSTANCES 4096 /* a list may always keep room for this many */

void cd_changes_clear(cd_changes *changes) {
    for (size_t i = 0; i < changes->geometries.count; i++) {
        cd_shared_release(changes->geometries.items[i].geometry);
        cd_shared_release(changes->geometries.items[i].lod);
    }
    for (size_t i = 0; i < changes->textures.count; i++)
        cd_shared_release(changes->textures.items[i].pixels);
    for (size_t i = 0; i < changes->materials.count; i++)
        cd_shared_release(changes->materials.items[i].shader);
    /* The first list holds the whole world, and few that follow need its room. */
    size_t wanted = changes->reset ? 0 : changes->instances.count;
    if (changes->instances.capacity > KEPT_INSTANCES + 8 * wanted) {
        free(changes->instances.items);
        changes->instances.items = NULL;
        changes->instances.capacity = 0;
    }
    for (size_t i = 0; i < changes->emitters.count; i++)
        cd_shared_release(changes->emitters.items[i].texture);
    cd_shared_release(changes->labels);
    changes->labels = NULL;
    changes->nocs.count = 0;
    changes->reset = false;
    changes->tints.count = changes->emitters.count = changes->emissions.count = 0;
    changes->geometries.count = changes->textures.count = changes->materials.count = changes->instances.count = 0;
    changes->poses.count = changes->joints.count = changes->weights.count = changes->lights.count = 0;
}

void cd_changes_free(cd_changes *changes) {
    cd_changes_clear(changes);
    free(changes->geometries.items);
    free(changes->textures.items);
    free(changes->materials.items);
    free(changes->instances.items);
    free(changes->poses.items);
    free(changes->joints.items);
    free(changes->weights.items);
    free(changes->lights.items);
    free(changes->tints.items);
    free(changes->emitters.items);
    free(changes->emissions.items);
    free(changes->nocs.items);
    *changes = (cd_changes){0};
}

static const void *share_content(const cd_bindings *bindings, uint32_t slot) {
    const cd_binding *binding = cd_slot_get(&bindings->slots, slot);
    return binding ? cd_shared_retain(binding->content) : NULL;
}

static cd_material_change describe_material(const cd_mirror *mirror, uint32_t slot) {
    const cd_binding *binding = cd_slot_get(&mirror->materials.slots, slot);
    const cd_material_content *content = binding ? binding->content : NULL;
    cd_material_change change = {slot, !binding, content ? content->desc : cd_material_defaults()};
    change.shader = content ? cd_shared_retain(content->shader) : NULL;
    for (int map = 0; map < CD_MAP_COUNT; map++) {
        const cd_binding *texture = binding ? cd_slot_get(&mirror->textures.slots, binding->textures[map]) : NULL;
        change.textures[map] = texture && texture->content ? binding->textures[map] : CD_NONE;
    }
    return change;
}

static bool add_bindings(cd_mirror *mirror, cd_changes *changes) {
    if (!cd_array_reserve(&changes->geometries, mirror->geometries.changed.count) ||
        !cd_array_reserve(&changes->textures, mirror->textures.changed.count) ||
        !cd_array_reserve(&changes->materials, mirror->materials.changed.count))
        return false;
    uint32_t slot;
    while (cd_marks_take(&mirror->geometries.changed, &slot)) {
        const cd_binding *binding = cd_slot_get(&mirror->geometries.slots, slot);
        changes->geometries.items[changes->geometries.count++] = (cd_geometry_change){
            slot, share_content(&mirror->geometries, slot), binding ? cd_shared_retain(binding->lod) : NULL};
    }
    while (cd_marks_take(&mirror->textures.changed, &slot))
        changes->textures.items[changes->textures.count++] =
            (cd_texture_change){slot, share_content(&mirror->textures, slot)};
    while (cd_marks_take(&mirror->materials.changed, &slot))
        changes->materials.items[changes->materials.count++] = describe_material(mirror, slot);
    return true;
}

/* NULL where there is none. */
static const cd_tint *find_tint(const cd_world *world, const cd_node *node) {
    const cd_component_record *found = NULL;
    for (; world->role_counts[CD_ROLE_TINT] > 0 && node && !found; node = node->parent)
        found = cd_node_find_role(node, CD_ROLE_TINT);
    return found ? found->data : NULL;
}

static bool add_instances(cd_world *world, const cd_component_record *renderer, cd_changes *changes) {
    cd_mirror *mirror = world->mirror;
    const cd_tint *tint = find_tint(world, renderer->node);
    cd_instance *instance;
    for (uint32_t slot = renderer->slot; slot != CD_NONE; slot = instance->next) {
        instance = cd_slot_get(&mirror->instances, slot);
        bool was_shown = instance->shown;
        instance->shown = cd_component_record_is_on(renderer);
        if (!instance->shown) {
            if (was_shown)
                cd_marks_add(&mirror->hidden_instances, slot);
            continue;
        }
        cd_node *node = renderer->node;
        if (!cd_array_push(&changes->instances,
                           (cd_instance_change){slot, instance->geometry, instance->material, node->handle,
                                                node->to_world, instance->no_shadows, node->layers_in_hierarchy}))
            return false;
        if (tint && !cd_array_push(&changes->tints, (cd_tint_change){slot, *tint}))
            return false;
        cd_matrix *transform = &changes->instances.items[changes->instances.count - 1].transform;
        cd_pose_change pose;
        if (instance->deformable && !(cd_pose_compute(world, renderer, slot, changes, &pose, transform) &&
                                      cd_array_push(&changes->poses, pose)))
            return false;
    }
    return true;
}

static bool add_light(cd_mirror *mirror, const cd_component_record *light, cd_changes *changes) {
    bool *shown = cd_slot_get(&mirror->lights, light->slot);
    if (*shown && !cd_component_record_is_on(light))
        cd_marks_add(&mirror->hidden_lights, light->slot);
    *shown = cd_component_record_is_on(light);
    const cd_matrix *pose = &light->node->to_world;
    cd_vec3 direction = cd_vec3_normalize(cd_vec3_scale(cd_matrix_get_column(pose, 2), -1));
    if (!(cd_vec3_length(direction) > 0))
        direction = (cd_vec3){0, 0, -1};
    cd_matrix upright = cd_matrix_look_at((cd_vec3){0}, direction, cd_matrix_get_column(pose, 1));
    cd_light_change change = {light->slot,
                              false,
                              *(const cd_light *)light->data,
                              cd_matrix_get_column(pose, 3),
                              direction,
                              cd_matrix_get_column(&upright, 0)};
    return !*shown || cd_array_push(&changes->lights, change);
}

void cd_mirror_mark_skins(cd_world *world, cd_marks *marks) {
    cd_mirror *mirror = world->mirror;
    size_t kept = 0;
    for (size_t i = 0; i < mirror->skins.count; i++) {
        const cd_component_record *skin = cd_component_record_get(world, mirror->skins.items[i]);
        if (!skin) {
            cd_lookup_remove(&mirror->skin_set, mirror->skins.items[i]);
            continue;
        }
        mirror->skins.items[kept++] = skin->handle;
        cd_list joints = ((const cd_skinned_mesh_renderer *)skin->data)->joints;
        for (uint32_t k = 0; k < joints.count; k++) {
            if (cd_marks_has(marks, cd_pool_slot(((const cd_object *)joints.items)[k].id))) {
                cd_marks_add(marks, cd_pool_slot(skin->node->handle));
                break;
            }
        }
    }
    mirror->skins.count = kept;
}

/* Prefetches the next nodes, because updating many objects is bound by memory latency. */
static void fetch_ahead(const cd_world *world, uint32_t slot) {
    const char *far = cd_marks_has(&world->moved, slot + 16) ? cd_slot_get(&world->nodes, slot + 16) : NULL;
    const cd_node *near = cd_marks_has(&world->moved, slot + 8) ? cd_slot_get(&world->nodes, slot + 8) : NULL;
    for (size_t at = 0; far && at < sizeof(cd_node); at += 64)
        cd_prefetch(far + at);
    if (near)
        cd_prefetch(near->components);
}

static bool add_nodes(cd_world *world, cd_changes *changes) {
    if (world->moved.count == 0)
        return true;
    cd_mirror_mark_skins(world, &world->moved);
    bool ok = true;
    for (uint32_t slot; ok && cd_marks_take(&world->moved, &slot);) {
        cd_node *node = cd_slot_get(&world->nodes, slot);
        if (!node)
            continue;
        fetch_ahead(world, slot);
        cd_node_get_world_matrix(world, node); /* a node that is not marked must not be stale */
        for (const cd_component_record *record = node->components; ok && record; record = record->next)
            if (record->slot != CD_NONE)
                ok = record->class->role == CD_ROLE_LIGHT ? add_light(world->mirror, record, changes)
                                                          : add_instances(world, record, changes);
    }
    return ok;
}

/* Lists the slots that became vacant. One that was filled again is already in the list. */
static bool add_vacancies(cd_mirror *mirror, cd_changes *changes) {
    uint32_t slot;
    while (cd_marks_take(&mirror->hidden_instances, &slot)) {
        const cd_instance *instance = cd_slot_get(&mirror->instances, slot);
        bool vacant = !changes->reset && !(instance && instance->shown);
        if (vacant && !cd_array_push(&changes->instances, (cd_instance_change){slot, .geometry = CD_NONE}))
            return false;
    }
    while (cd_marks_take(&mirror->hidden_lights, &slot)) {
        const bool *shown = cd_slot_get(&mirror->lights, slot);
        bool vacant = !changes->reset && !(shown && *shown);
        if (vacant && !cd_array_push(&changes->lights, (cd_light_change){slot, .vacant = true}))
            return false;
    }
    return true;
}

static void mark_all(const cd_pool *pool, cd_marks *marks) {
    for (uint32_t slot; cd_marks_take(marks, &slot);)
        continue;
    for (uint32_t slot = 0; slot < pool->generations.count; slot++)
        if (cd_pool_handle(pool, slot))
            cd_marks_add(marks, slot);
}

bool cd_world_collect(cd_world *world, cd_changes *changes, cd_error *error) {
    cd_mirror *mirror = world->mirror;
    if (!cd_mirror_refresh(world, error))
        return false;
    changes->reset = !mirror->in_step;
    if (changes->reset) {
        mark_all(&mirror->geometries.slots, &mirror->geometries.changed);
        mark_all(&mirror->textures.slots, &mirror->textures.changed);
        mark_all(&mirror->materials.slots, &mirror->materials.changed);
        mark_all(&world->nodes, &world->moved);
    }
    mirror->in_step = add_bindings(mirror, changes) && add_nodes(world, changes) && add_vacancies(mirror, changes) &&
                      cd_particles_collect(world, changes);
    return mirror->in_step || cd_fail_memory(error);
}

static bool copy_bindings(const cd_mirror *mirror, cd_changes *changes) {
    uint32_t geometries = (uint32_t)mirror->geometries.slots.generations.count;
    uint32_t textures = (uint32_t)mirror->textures.slots.generations.count;
    uint32_t materials = (uint32_t)mirror->materials.slots.generations.count;
    if (!cd_array_reserve(&changes->geometries, geometries) || !cd_array_reserve(&changes->textures, textures) ||
        !cd_array_reserve(&changes->materials, materials))
        return false;
    for (uint32_t slot = 0; slot < geometries; slot++)
        if (cd_slot_get(&mirror->geometries.slots, slot))
            changes->geometries.items[changes->geometries.count++] =
                (cd_geometry_change){slot, share_content(&mirror->geometries, slot)};
    for (uint32_t slot = 0; slot < textures; slot++)
        if (cd_slot_get(&mirror->textures.slots, slot))
            changes->textures.items[changes->textures.count++] =
                (cd_texture_change){slot, share_content(&mirror->textures, slot)};
    for (uint32_t slot = 0; slot < materials; slot++)
        if (cd_slot_get(&mirror->materials.slots, slot))
            changes->materials.items[changes->materials.count++] = describe_material(mirror, slot);
    return true;
}

bool cd_world_copy_surfaces(cd_world *world, cd_changes *changes, cd_error *error) {
    if (!cd_mirror_complete(world, error))
        return false;
    bool ok = copy_bindings(world->mirror, changes);
    for (cd_node *node = world->root.first_child; ok && node; node = cd_node_next(node, &world->root)) {
        cd_node_get_world_matrix(world, node);
        for (const cd_component_record *record = node->components; ok && record; record = record->next)
            if (record->class->role != CD_ROLE_LIGHT && cd_component_record_is_on(record))
                ok = add_instances(world, record, changes);
    }
    return ok || cd_fail_memory(error);
}

void cd_world_resend(cd_world *world) {
    world->mirror->in_step = false;
}
