/* Gives slots to what components show, and follows the assets behind them. */
#include "world/extract/mirror.h"

#include "base/error.h"
#include "world/particles.h"

#include <candela/builtin.h>

#include <stdlib.h>

cd_mirror *cd_mirror_create(void) {
    cd_mirror *mirror = calloc(1, sizeof *mirror);
    if (!mirror)
        return NULL;
    mirror->geometries.slots.item_size = sizeof(cd_binding);
    mirror->textures.slots.item_size = sizeof(cd_binding);
    mirror->materials.slots.item_size = sizeof(cd_binding);
    mirror->instances.item_size = sizeof(cd_instance);
    mirror->lights.item_size = sizeof(bool);
    return mirror;
}

static void empty_binding(cd_binding *binding) {
    cd_shared_release(binding->content);
    cd_shared_release(binding->lod);
    free(binding->pose_boxes);
    free(binding->joint_weights);
}

static void free_bindings(cd_bindings *bindings) {
    for (uint32_t slot = 0; slot < bindings->slots.generations.count; slot++) {
        cd_binding *binding = cd_slot_get(&bindings->slots, slot);
        if (binding)
            empty_binding(binding);
    }
    cd_pool_free(&bindings->slots);
    free(bindings->by_key.entries);
    free(bindings->changed.words.items);
    free(bindings->unused.words.items);
}

void cd_mirror_destroy(cd_mirror *mirror) {
    if (!mirror)
        return;
    cd_mirror_drop_batch(mirror);
    free_bindings(&mirror->geometries);
    free_bindings(&mirror->textures);
    free_bindings(&mirror->materials);
    cd_pool_free(&mirror->instances);
    cd_pool_free(&mirror->lights);
    free(mirror->hidden_instances.words.items);
    free(mirror->hidden_lights.words.items);
    free(mirror->skins.items);
    free(mirror->skin_set.entries);
    free(mirror);
}

/* A new slot that `marks` has room for, or CD_NONE. */
static uint32_t add_slot(cd_pool *pool, cd_marks *marks) {
    uint64_t handle = 0;
    if (cd_pool_add(pool, &handle) && cd_marks_reserve(marks, cd_pool_slot(handle)))
        return cd_pool_slot(handle);
    cd_pool_remove(pool, handle);
    return CD_NONE;
}

static void remove_slot(cd_pool *pool, cd_marks *marks, uint32_t slot) {
    cd_pool_remove(pool, cd_pool_handle(pool, slot));
    cd_marks_add(marks, slot);
}

/* Counts one more use of a key's slot. `*added` is the binding where it is new, for the caller to fill. */
static uint32_t use(cd_bindings *bindings, uint64_t key, cd_binding **added) {
    uint64_t handle = cd_lookup_get(&bindings->by_key, key);
    uint32_t slot = handle ? cd_pool_slot(handle) : add_slot(&bindings->slots, &bindings->changed);
    *added = NULL;
    if (slot == CD_NONE)
        return CD_NONE;
    cd_binding *binding = cd_slot_get(&bindings->slots, slot);
    if (!handle) {
        if (!cd_marks_reserve(&bindings->unused, slot) ||
            !cd_lookup_set(&bindings->by_key, key, cd_pool_handle(&bindings->slots, slot))) {
            remove_slot(&bindings->slots, &bindings->changed, slot);
            return CD_NONE;
        }
        binding->key = key;
        cd_marks_add(&bindings->changed, slot);
        *added = binding;
    }
    binding->uses++;
    return slot;
}

/* The slot stays until the sweep, so what is dropped and used again within a frame is not uploaded again. */
static void stop_using(cd_bindings *bindings, uint32_t slot) {
    cd_binding *binding = cd_slot_get(&bindings->slots, slot);
    if (binding && --binding->uses == 0)
        cd_marks_add(&bindings->unused, slot);
}

static void sweep(cd_mirror *mirror, cd_bindings *bindings) {
    for (uint32_t slot; cd_marks_take(&bindings->unused, &slot);) {
        cd_binding *binding = cd_slot_get(&bindings->slots, slot);
        if (binding->uses > 0)
            continue;
        for (int map = 0; bindings == &mirror->materials && map < CD_MAP_COUNT; map++)
            stop_using(&mirror->textures, binding->textures[map]);
        mirror->incomplete -= bindings == &mirror->textures && !binding->content;
        empty_binding(binding);
        cd_lookup_remove(&bindings->by_key, binding->key);
        remove_slot(&bindings->slots, &bindings->changed, slot);
    }
}

/* Takes the asset's present content; true where that is new. */
static bool read_content(cd_world *world, cd_binding *binding, cd_type type) {
    const void *before = binding->content, *now = cd_asset_get_content(world->assets, binding->key, type);
    bool differs = now && now != before;
    binding->content = differs ? now : before;
    cd_shared_release(differs ? before : now);
    return differs;
}

static uint32_t use_texture(cd_world *world, cd_asset texture) {
    cd_binding *added;
    uint32_t slot = use(&world->mirror->textures, texture, &added);
    if (added && !read_content(world, added, CD_TYPE_TEXTURE))
        world->mirror->incomplete++;
    return slot;
}

static bool bind_maps(cd_world *world, cd_binding *material) {
    const cd_material_content *content = material->content;
    bool ok = true;
    for (int map = 0; map < CD_MAP_COUNT; map++) {
        cd_asset texture = content ? content->desc.maps[map].texture.id : 0;
        stop_using(&world->mirror->textures, material->textures[map]);
        material->textures[map] = texture ? use_texture(world, texture) : CD_NONE;
        ok &= !texture || material->textures[map] != CD_NONE;
    }
    return ok;
}

static bool use_material(cd_world *world, cd_material material, uint32_t *slot) {
    cd_binding *added;
    *slot = use(&world->mirror->materials, material.id, &added);
    if (!added)
        return *slot != CD_NONE;
    for (int map = 0; map < CD_MAP_COUNT; map++)
        added->textures[map] = CD_NONE;
    read_content(world, added, CD_TYPE_MATERIAL);
    return bind_maps(world, added);
}

static bool bind_part(cd_world *world, cd_instance *instance, const cd_geometry *geometry, bool has_siblings,
                      cd_material material) {
    cd_mirror *mirror = world->mirror;
    cd_binding *added;
    stop_using(&mirror->geometries, instance->geometry);
    stop_using(&mirror->materials, instance->material);
    instance->geometry = use(&mirror->geometries, (uintptr_t)geometry, &added);
    instance->deformable = geometry->joint_sets > 0 || geometry->morph_count > 0;
    if (added) {
        added->content = cd_shared_retain(geometry);
        added->has_siblings = has_siblings;
        mirror->lacks_lod |= !geometry->refitted;
    }
    return use_material(world, material, &instance->material) && instance->geometry != CD_NONE;
}

/* Frees the instances from `*link` on. */
static void cut_instances(cd_mirror *mirror, uint32_t *link) {
    while (*link != CD_NONE) {
        uint32_t slot = *link;
        const cd_instance *instance = cd_slot_get(&mirror->instances, slot);
        *link = instance->next;
        stop_using(&mirror->geometries, instance->geometry);
        stop_using(&mirror->materials, instance->material);
        remove_slot(&mirror->instances, &mirror->hidden_instances, slot);
    }
}

/* Instances keep their slots, so that an edit changes neither which of two coplanar surfaces shows nor any motion. */
static bool bind_parts(cd_world *world, cd_component_record *component, const cd_mesh_content *mesh) {
    cd_mirror *mirror = world->mirror;
    const cd_mesh_renderer *renderer = cd_component_record_get_renderer(component);
    uint32_t *link = &component->slot;
    bool ok = true;
    for (uint32_t part = 0; ok && mesh && part < mesh->part_count; part++) {
        bool adding = *link == CD_NONE;
        if (adding)
            *link = add_slot(&mirror->instances, &mirror->hidden_instances);
        cd_instance *instance = cd_slot_get(&mirror->instances, *link);
        if (instance && adding)
            *instance = (cd_instance){CD_NONE, CD_NONE, CD_NONE};
        if (instance)
            instance->no_shadows = renderer->no_shadows;
        ok = instance && bind_part(world, instance, mesh->parts[part].geometry, mesh->part_count > 1,
                                   cd_mesh_renderer_get_material(world->assets, renderer, part));
        link = ok ? &instance->next : link;
    }
    cut_instances(mirror, link);
    return ok;
}

static bool list_skin(cd_mirror *mirror, uint64_t handle) {
    return cd_lookup_get(&mirror->skin_set, handle) ||
           (cd_array_reserve(&mirror->skins, mirror->skins.count + 1) && cd_lookup_set(&mirror->skin_set, handle, 1) &&
            cd_array_push(&mirror->skins, handle));
}

static bool shows_mesh(const cd_component_record *component) {
    return cd_component_record_get_renderer(component) != NULL;
}

static cd_asset get_mesh(const cd_component_record *component) {
    return cd_component_record_get_renderer(component)->mesh.id;
}

static bool bind_component(cd_world *world, cd_component_record *component) {
    cd_mirror *mirror = world->mirror;
    if (component->class->role == CD_ROLE_LIGHT) {
        cd_node_mark_moved(world, component->node);
        if (component->slot == CD_NONE)
            component->slot = add_slot(&mirror->lights, &mirror->hidden_lights);
        return component->slot != CD_NONE;
    }
    if (!shows_mesh(component))
        return true;
    cd_node_mark_moved(world, component->node);
    const cd_mesh_content *mesh = cd_asset_get_content(world->assets, get_mesh(component), CD_TYPE_MESH);
    mirror->incomplete -= component->incomplete;
    component->incomplete = get_mesh(component) && !mesh;
    mirror->incomplete += component->incomplete;
    bool ok = bind_parts(world, component, mesh);
    cd_shared_release(mesh);
    return ok && (component->class->role != CD_ROLE_SKINNED_MESH || list_skin(mirror, component->handle));
}

void cd_mirror_forget(cd_world *world, cd_component_record *component) {
    cd_mirror *mirror = world->mirror;
    mirror->incomplete -= component->incomplete;
    if (component->slot != CD_NONE)
        cd_node_mark_moved(world, component->node);
    if (component->class->role == CD_ROLE_LIGHT && component->slot != CD_NONE)
        remove_slot(&mirror->lights, &mirror->hidden_lights, component->slot);
    else
        cut_instances(mirror, &component->slot);
}

static void follow_texture(cd_world *world, uint32_t slot) {
    cd_mirror *mirror = world->mirror;
    cd_binding *texture = cd_slot_get(&mirror->textures.slots, slot);
    bool missing = texture && !texture->content;
    if (!texture || !read_content(world, texture, CD_TYPE_TEXTURE))
        return;
    cd_marks_add(&mirror->textures.changed, slot);
    mirror->incomplete -= missing;
    for (uint32_t user = 0; missing && user < mirror->materials.slots.generations.count; user++) {
        const cd_binding *material = cd_slot_get(&mirror->materials.slots, user);
        for (int map = 0; material && map < CD_MAP_COUNT; map++)
            if (material->textures[map] == slot)
                cd_marks_add(&mirror->materials.changed, user);
    }
}

static bool follow_material(cd_world *world, uint32_t slot) {
    cd_binding *material = cd_slot_get(&world->mirror->materials.slots, slot);
    if (!material || !(read_content(world, material, CD_TYPE_MATERIAL) || world->mirror->rebind_all))
        return true;
    cd_marks_add(&world->mirror->materials.changed, slot);
    return bind_maps(world, material);
}

/* Whether any instance of a renderer differs from what its mesh now holds. */
static bool is_out_of_date(cd_world *world, const cd_component_record *component) {
    const cd_mesh_content *mesh = cd_asset_get_content(world->assets, get_mesh(component), CD_TYPE_MESH);
    const cd_mirror *mirror = world->mirror;
    const cd_instance *instance = cd_slot_get(&mirror->instances, component->slot);
    bool same = mesh && instance;
    for (uint32_t part = 0; same && part < mesh->part_count; part++) {
        const cd_binding *geometry = instance ? cd_slot_get(&mirror->geometries.slots, instance->geometry) : NULL;
        const cd_binding *material = instance ? cd_slot_get(&mirror->materials.slots, instance->material) : NULL;
        same = geometry && material && geometry->content == mesh->parts[part].geometry &&
               material->key ==
                   cd_mesh_renderer_get_material(world->assets, cd_component_record_get_renderer(component), part).id;
        instance = same ? cd_slot_get(&mirror->instances, instance->next) : NULL;
    }
    cd_shared_release(mesh);
    return !same || instance;
}

/* Marks the renderers of these meshes; with NULL, any mesh may have changed. */
static void follow_meshes(cd_world *world, const cd_lookup *meshes) {
    for (uint32_t slot = 0; slot < world->components.generations.count; slot++) {
        const cd_component_record *component = cd_slot_get(&world->components, slot);
        if (component && world->mirror->rebind_all)
            cd_marks_add(&world->edited, slot);
        if (shows_mesh(component) &&
            (meshes ? cd_lookup_get(meshes, get_mesh(component)) != 0 : is_out_of_date(world, component)))
            cd_marks_add(&world->edited, slot);
    }
}

static bool follow_everything(cd_world *world) {
    cd_mirror *mirror = world->mirror;
    bool ok = true;
    for (uint32_t slot = 0; slot < mirror->textures.slots.generations.count; slot++)
        follow_texture(world, slot);
    for (uint32_t slot = 0; slot < mirror->materials.slots.generations.count; slot++)
        ok &= follow_material(world, slot);
    follow_meshes(world, NULL);
    return ok;
}

static bool follow_assets(cd_world *world) {
    cd_mirror *mirror = world->mirror;
    cd_asset changed[CD_JOURNAL_LENGTH];
    uint64_t count = cd_assets_read_journal(world->assets, &mirror->asset_revision, changed);
    if (count > CD_JOURNAL_LENGTH || mirror->rebind_all)
        return follow_everything(world);
    cd_lookup meshes = {0};
    bool ok = true;
    for (uint64_t i = 0; i < count; i++) {
        uint64_t texture = cd_lookup_get(&mirror->textures.by_key, changed[i]);
        uint64_t material = cd_lookup_get(&mirror->materials.by_key, changed[i]);
        cd_asset_origin origin;
        if (texture)
            follow_texture(world, cd_pool_slot(texture));
        else if (material)
            ok &= follow_material(world, cd_pool_slot(material));
        else if (cd_asset_get_origin(world->assets, changed[i], &origin) && origin.type == CD_TYPE_MESH)
            ok &= cd_lookup_set(&meshes, changed[i], 1);
    }
    if (meshes.count > 0)
        follow_meshes(world, &meshes);
    free(meshes.entries);
    return ok;
}

bool cd_mirror_refresh(cd_world *world, cd_error *error) {
    cd_mirror *mirror = world->mirror;
    bool ok = follow_assets(world);
    for (uint32_t slot; ok && cd_marks_take(&world->edited, &slot);) {
        cd_component_record *component = cd_slot_get(&world->components, slot);
        ok = !component || bind_component(world, component);
    }
    sweep(mirror, &mirror->geometries);
    sweep(mirror, &mirror->materials);
    sweep(mirror, &mirror->textures);
    mirror->rebind_all = !ok;
    return ok || cd_fail_memory(error);
}

/* The commit reports an uncommitted handle that is not a mesh, which would otherwise be waited for forever. */
static bool wait_for_meshes(cd_world *world, cd_error *error) {
    for (uint32_t slot = 0; slot < world->components.generations.count; slot++) {
        cd_component_record *component = cd_slot_get(&world->components, slot);
        if (!component || !component->incomplete)
            continue;
        if ((get_mesh(component) && !cd_asset_wait(world->assets, get_mesh(component), error)) ||
            !cd_component_record_commit(world, component, error))
            return false;
    }
    return true;
}

/* A texture may be gone if another thread has just changed its material. The next refresh then drops it. */
static bool wait_for_textures(cd_world *world, cd_error *error) {
    const cd_mirror *mirror = world->mirror;
    for (uint32_t slot = 0; slot < mirror->textures.slots.generations.count; slot++) {
        const cd_binding *texture = cd_slot_get(&mirror->textures.slots, slot);
        if (!texture || texture->content || cd_asset_wait(world->assets, texture->key, error))
            continue;
        cd_asset changed[CD_JOURNAL_LENGTH];
        return cd_asset_get_state(world->assets, texture->key) == CD_ASSET_GONE &&
               cd_assets_read_journal(world->assets, &(uint64_t){mirror->asset_revision}, changed) > 0;
    }
    return true;
}

bool cd_mirror_complete(cd_world *world, cd_error *error) {
    do {
        if (!cd_mirror_refresh(world, error))
            return false;
        if (world->mirror->incomplete == 0)
            return cd_particles_wait(world, error);
    } while (wait_for_meshes(world, error) && wait_for_textures(world, error));
    return false;
}
