#include "render/scene/scene.h"

#include "base/error.h"

#include <stdlib.h>

cd_ray_scene cd_ray_scene_empty(void) {
    return (cd_ray_scene){
        .index_jobs.label = "ray index jobs",
        .member_table.label = "ray members",
        .group_table.label = "ray groups",
    };
}

void cd_ray_scene_free(cd_scene *scene) {
    cd_ray_scene *all = &scene->rays;
    cd_table *tables[] = {&all->index_jobs, &all->member_table, &all->group_table};
    for (size_t i = 0; i < CD_COUNT_OF(tables); i++)
        cd_table_free(scene->gpu, tables[i]);
    for (size_t i = 0; i < all->meshes.count; i++)
        cd_gpu_blas_release(scene->assets, all->meshes.items[i].blas);
    free(all->meshes.items);
    free(all->groups.items);
    free(all->members.items);
}

static bool upload_groups(cd_scene *scene, cd_error *error) {
    cd_ray_scene *all = &scene->rays;
    cd_ray_group *records = malloc((all->groups.count + 1) * sizeof *records);
    if (!records)
        return cd_fail_memory(error);
    for (size_t i = 0; i < all->groups.count; i++) {
        cd_ray_object group = all->groups.items[i];
        uint32_t leader = all->members.items[group.first_member].instance;
        uint32_t mask = CD_MASK_SEEN | (scene->instances.slots.items[leader].no_shadows ? 0 : CD_MASK_CASTS);
        records[i] = (cd_ray_group){cd_structure_get_address(scene->gpu, all->meshes.items[group.mesh].blas->structure),
                                    group.first_member | mask << 24, cd_ray_scene_is_double_sided(scene, leader)};
    }
    bool ok = cd_table_write(scene->gpu, &all->group_table, 0, records, all->groups.count * sizeof *records, error) &&
              cd_table_write(scene->gpu, &all->member_table, 0, all->members.items,
                             all->members.count * sizeof(cd_ray_member), error);
    free(records);
    return ok;
}

bool cd_ray_scene_prepare(cd_scene *scene, cd_error *error) {
    cd_ray_scene *all = &scene->rays;
    if (all->groups_revision == scene->revisions.grouping)
        return true;
    if (!cd_scene_flush(scene, error) || !cd_ray_scene_regroup(scene, error) ||
        !cd_ray_scene_build_meshes(scene, error) || !upload_groups(scene, error))
        return false;
    all->groups_revision = scene->revisions.grouping;
    all->refits_revision = 0;
    return true;
}
