#include "world/replica.h"

#include <string.h>

typedef enum kind {
    GEOMETRY,
    TEXTURE,
    MATERIAL,
    INSTANCE,
    LIGHT,
    KINDS
} kind;

static bool claim(bool seen[REPLICA_SLOTS], uint32_t slot) {
    return slot < REPLICA_SLOTS && !seen[slot] && (seen[slot] = true);
}

static bool store(replica *r, const cd_changes *changes, bool seen[KINDS][REPLICA_SLOTS]) {
    for (size_t i = 0; i < changes->geometries.count; i++) {
        if (!claim(seen[GEOMETRY], changes->geometries.items[i].slot))
            return false;
        r->geometries[changes->geometries.items[i].slot] = changes->geometries.items[i].geometry;
    }
    for (size_t i = 0; i < changes->textures.count; i++) {
        if (!claim(seen[TEXTURE], changes->textures.items[i].slot))
            return false;
        r->textures[changes->textures.items[i].slot] = changes->textures.items[i].pixels;
    }
    for (size_t i = 0; i < changes->materials.count; i++) {
        const cd_material_change *change = &changes->materials.items[i];
        if (!claim(seen[MATERIAL], change->slot))
            return false;
        r->materials[change->slot] = *change;
        r->has_material[change->slot] = !change->vacant;
    }
    for (size_t i = 0; i < changes->instances.count; i++) {
        const cd_instance_change *change = &changes->instances.items[i];
        if (!claim(seen[INSTANCE], change->slot))
            return false;
        r->instances[change->slot] = *change;
        r->has_instance[change->slot] = change->geometry != CD_NONE;
    }
    for (size_t i = 0; i < changes->lights.count; i++) {
        const cd_light_change *change = &changes->lights.items[i];
        if (!claim(seen[LIGHT], change->slot))
            return false;
        r->lights[change->slot] = *change;
        r->has_light[change->slot] = !change->vacant;
    }
    return true;
}

const char *replica_apply(replica *r, const cd_changes *changes) {
    bool seen[KINDS][REPLICA_SLOTS] = {0};
    if (changes->reset)
        memset(r, 0, sizeof *r);
    if (!store(r, changes, seen))
        return "a slot stands twice, or slots are not dense";
    r->geometry_count = r->texture_count = r->material_count = r->instance_count = r->light_count = 0;
    for (int slot = 0; slot < REPLICA_SLOTS; slot++) {
        const cd_instance_change *instance = &r->instances[slot];
        r->geometry_count += r->geometries[slot] != NULL;
        r->texture_count += r->textures[slot] != NULL;
        r->material_count += r->has_material[slot];
        r->instance_count += r->has_instance[slot];
        r->light_count += r->has_light[slot];
        if (r->has_instance[slot] && !(r->geometries[instance->geometry] && r->has_material[instance->material]))
            return "an instance names a vacant slot";
        if (r->has_instance[slot] && seen[GEOMETRY][instance->geometry] && !seen[INSTANCE][slot])
            return "an instance of a replaced geometry is not in the list";
        for (int map = 0; r->has_material[slot] && map < CD_MAP_COUNT; map++)
            if (r->materials[slot].textures[map] != CD_NONE && !r->textures[r->materials[slot].textures[map]])
                return "a material names a vacant texture";
    }
    return NULL;
}
