/* Tints lie apart from the instances, so a scene with none has no more to read. */
#include "render/scene/scene.h"

#include "base/error.h"

#include <string.h>

static const cd_tint_record none = {{1, 1, 1, 1}};

typedef struct stale_range {
    size_t first, end;
} stale_range;

static void set(cd_scene_tints *all, size_t slot, const cd_tint_record *record, stale_range *stale) {
    all->slots.items[slot] = *record;
    stale->first = CD_MIN(stale->first, slot);
    stale->end = CD_MAX(stale->end, slot + 1);
}

static bool is_tinted(const cd_scene_tints *all, size_t slot) {
    const void *own = slot < all->slots.count ? &all->slots.items[slot] : &none;
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): -0 does no harm
    return memcmp(own, &none, sizeof none) != 0;
}

bool cd_scene_apply_tints(cd_scene *scene, const cd_changes *changes, cd_error *error) {
    cd_scene_tints *all = &scene->tints;
    stale_range stale = {SIZE_MAX, 0};
    for (size_t i = 0; all->slots.count > 0 && i < changes->instances.count; i++) {
        if (is_tinted(all, changes->instances.items[i].slot))
            set(all, changes->instances.items[i].slot, &none, &stale);
    }
    for (size_t i = 0; i < changes->tints.count; i++) {
        size_t slot = changes->tints.items[i].instance;
        const cd_tint *tint = &changes->tints.items[i].tint;
        if (!cd_array_reserve(&all->slots, slot + 1))
            return cd_fail_memory(error);
        while (all->slots.count <= slot)
            set(all, all->slots.count++, &none, &stale);
        set(all, slot,
            &(cd_tint_record){{tint->color.r, tint->color.g, tint->color.b, 1},
                              {tint->custom[0], tint->custom[1], tint->custom[2], tint->custom[3]}},
            &stale);
    }
    /* A user's shader may shape its shadow by them. */
    scene->revisions.casters += stale.end > 0 && (scene->materials.features & CD_FEATURE_USER_SHADERS);
    return stale.end == 0 ||
           cd_table_write(scene->gpu, &all->table, stale.first * sizeof none, &all->slots.items[stale.first],
                          (stale.end - stale.first) * sizeof none, error);
}
