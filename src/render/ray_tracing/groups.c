/* The scene has one instance for each part of an object's mesh. Rays want one BLAS for the mesh, so its parts are
 * gathered again here. They are split only where they differ in what Vulkan sets for a whole instance. */
#include "render/scene/scene.h"

#include "base/error.h"

#include <stdlib.h>

#define MAX_MEMBERS (1u << 24) /* an instance's custom index has 24 bits */

/* The engine's own material, or the stand-in for a user's shader. */
static const cd_material_desc *get_material(const cd_scene *scene, uint32_t instance) {
    uint32_t slot = scene->instances.slots.items[instance].material;
    const cd_material_change *material = &scene->materials.slots.items[slot].source;
    return material->shader ? &scene->user.materials.items[slot].stand_in : &material->desc;
}

bool cd_ray_scene_is_see_through(const cd_scene *scene, uint32_t instance) {
    const cd_material_desc *material = get_material(scene, instance);
    return material->alpha_mode == CD_ALPHA_MASK || material->transmission > 0 ||
           cd_scene_is_blended(scene, &scene->instances.slots.items[instance]);
}

bool cd_ray_scene_is_double_sided(const cd_scene *scene, uint32_t instance) {
    const cd_material_desc *material = get_material(scene, instance);
    return material->double_sided || (!material->unlit && material->transmission > 0 && material->thickness > 0);
}

uint64_t cd_ray_scene_identify_pose(const cd_scene *scene, uint32_t first_member, uint32_t count) {
    uint64_t hash = CD_HASH_START;
    for (uint32_t i = first_member; i < first_member + count; i++) {
        const cd_scene_instance *instance = &scene->instances.slots.items[scene->rays.members.items[i].instance];
        const uint64_t words[] = {instance->geometry->id, instance->shape ? instance->vertex_stamp : 0};
        hash = cd_hash_bytes(hash, words, sizeof words);
    }
    return hash;
}

bool cd_ray_scene_is_emissive(const cd_scene *scene, uint32_t instance) {
    const cd_material_desc *material = get_material(scene, instance);
    cd_color light = material->emissive;
    return !material->unlit && (light.r + light.g + light.b) * material->emissive_strength > 0;
}

/* An instance, sorted so that those of one group are neighbours. */
typedef struct part {
    uint64_t group; /* a hash of all that they share */
    uint64_t topology;
    uint32_t instance;
} part;

static part describe_part(const cd_scene *scene, uint32_t slot) {
    const cd_scene_instance *instance = &scene->instances.slots.items[slot];
    const cd_geometry *geometry = instance->geometry->source;
    const uint64_t words[] = {instance->object, instance->no_shadows, instance->shape != 0, geometry->refitted,
                              cd_ray_scene_is_double_sided(scene, slot)};
    uint64_t hash = cd_hash_bytes(CD_HASH_START, words, sizeof words);
    hash = cd_hash_bytes(hash, &geometry->origin, sizeof geometry->origin);
    if (instance->shape) { /* a skin may give it another transform than its object's */
        hash = cd_hash_bytes(hash, &instance->position, sizeof instance->position);
        hash = cd_hash_bytes(hash, instance->axes, sizeof instance->axes);
    }
    return (part){hash, geometry->topology_id, slot};
}

static int compare_parts(const void *a, const void *b) {
    const part *x = a, *y = b;
    if (x->group != y->group)
        return x->group < y->group ? -1 : 1;
    return x->topology != y->topology ? (x->topology < y->topology ? -1 : 1) : (x->instance < y->instance ? -1 : 1);
}

/* A refit has the key of the geometry that it came from, so that it finds that one's BLAS. */
static uint64_t find_key(const cd_scene *scene, const part *parts, uint32_t first, uint32_t count,
                         const cd_lookup *by_key) {
    uint64_t key = CD_HASH_START;
    for (const part *at = parts + first; at < parts + first + count; at++) {
        const cd_scene_instance *instance = &scene->instances.slots.items[at->instance];
        bool refitted = instance->geometry->source->refitted;
        const uint64_t words[] = {refitted ? at->topology : instance->geometry->id,
                                  (uint64_t)(instance->shape ? at->instance : CD_NONE) << 2 | refitted << 1 |
                                      cd_ray_scene_is_see_through(scene, at->instance)};
        key = cd_hash_bytes(key, words, sizeof words);
    }
    for (;; key++) { /* two meshes may be different refits of one */
        uint64_t found = cd_lookup_get(by_key, key);
        const cd_ray_mesh *mesh = found ? &scene->rays.meshes.items[found - 1] : NULL;
        if (!mesh || !mesh->deforms || mesh->member_count == 0 ||
            cd_ray_scene_identify_pose(scene, mesh->first_member, count) ==
                cd_ray_scene_identify_pose(scene, first, count))
            return key;
    }
}

static bool add_group(cd_scene *scene, const part *parts, uint32_t first, uint32_t count, cd_lookup *by_key) {
    cd_ray_scene *all = &scene->rays;
    const cd_scene_instance *leader = &scene->instances.slots.items[parts[first].instance];
    uint64_t key = find_key(scene, parts, first, count, by_key);
    cd_ray_mesh added = {key, .geometry_slot = leader->geometry_slot, .geometry_id = leader->geometry->id,
                         .deforms = leader->shape || leader->geometry->source->refitted};
    if (!cd_lookup_get(by_key, key) &&
        !(cd_array_push(&all->meshes, added) && cd_lookup_set(by_key, key, all->meshes.count)))
        return false;
    uint32_t mesh = (uint32_t)cd_lookup_get(by_key, key) - 1;
    all->meshes.items[mesh].first_member = first;
    all->meshes.items[mesh].member_count = count;
    return cd_array_push(&all->groups, (cd_ray_object){mesh, first});
}

/* A rigid mesh keeps its BLAS while it is hidden. One that deforms loses it once it has been hidden for a while. */
static bool keep_meshes(cd_scene *scene, cd_lookup *by_key) {
    cd_ray_scene *all = &scene->rays;
    size_t kept = 0;
    for (size_t i = 0; i < all->meshes.count; i++) {
        cd_ray_mesh mesh = all->meshes.items[i];
        const cd_gpu_geometry *geometry = scene->geometries.slots.items[mesh.geometry_slot];
        if (mesh.deforms ? mesh.member_count > 0 : geometry && geometry->id == mesh.geometry_id) {
            mesh.member_count = 0;
            all->meshes.items[kept++] = mesh;
        } else {
            cd_gpu_blas_release(scene->assets, mesh.blas);
        }
    }
    all->meshes.count = kept;
    bool ok = true;
    for (size_t i = 0; ok && i < kept; i++)
        ok = cd_lookup_set(by_key, all->meshes.items[i].key, i + 1);
    return ok;
}

static bool make_groups(cd_scene *scene, const part *parts, uint32_t count) {
    cd_ray_scene *all = &scene->rays;
    cd_lookup by_key = {0};
    all->groups.count = all->emitter_count = 0;
    bool ok = cd_array_resize(&all->members, count) && keep_meshes(scene, &by_key);
    for (uint32_t i = 0, first = 0; ok && i < count; i++) {
        all->members.items[i] = (cd_ray_member){parts[i].instance, .first_leaf = (uint32_t)all->emitter_count};
        if (cd_ray_scene_is_emissive(scene, parts[i].instance))
            all->emitter_count += scene->instances.slots.items[parts[i].instance].geometry->source->triangle_count;
        if (i + 1 == count || parts[i + 1].group != parts[i].group) {
            ok = add_group(scene, parts, first, i + 1 - first, &by_key);
            first = i + 1;
        }
    }
    free(by_key.entries);
    return ok;
}

bool cd_ray_scene_regroup(cd_scene *scene, cd_error *error) {
    const cd_scene_instances *instances = &scene->instances;
    if (instances->count > MAX_MEMBERS)
        return cd_fail(error, CD_ERROR_LIMIT, "rays can see at most %u instances", MAX_MEMBERS);
    part *parts = malloc((instances->slots.count + 1) * sizeof *parts);
    if (!parts)
        return cd_fail_memory(error);
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < instances->slots.count; slot++) {
        const cd_gpu_geometry *geometry = instances->slots.items[slot].geometry;
        if (geometry && !geometry->source->topology)
            parts[count++] = describe_part(scene, slot);
    }
    qsort(parts, count, sizeof *parts, compare_parts);
    bool ok = make_groups(scene, parts, count) || cd_fail_memory(error);
    free(parts);
    return ok;
}
