#include "render/scene/scene.h"

#include "base/error.h"
#include "render/renderer.h"

#include <stdlib.h>

static cd_scene empty_scene(cd_gpu_assets *assets, cd_observer *observers, uint64_t revision) {
    cd_scene scene = {
        .assets = assets,
        .backend = assets->backend,
        .gpu = assets->backend->gpu,
        .observers = observers,
        .serial = 1,
        .revisions = {revision, revision, revision, revision, revision},
        .materials.indices.label = "material indices",
        .instances = {.table.label = "instances"},
        .tints.table.label = "tints",
        .labels = {.table.label = "labels", .nocs.label = "object spaces"},
        .updates = {.record_table.label = "changed instances",
                    .move_table.label = "slots of changed instances",
                    .rebase_table.label = "changed origins",
                    .pose_table.label = "poses",
                    .joint_table.label = "joints",
                    .weight_table.label = "morph weights"},
        .lights = {.table.label = "lights", .globals.label = "global lights", .bounds = cd_box_empty()},
        .user = cd_user_scene_empty(),
        .rays = cd_ray_scene_empty(),
    };
    cd_scene_clear_bounds(&scene);
    return scene;
}

static void clear(cd_scene *scene) {
    cd_scene_instances *instances = &scene->instances;
    cd_scene_updates *updates = &scene->updates;
    cd_table *tables[] = {&instances->table,      &updates->record_table, &updates->move_table,
                          &updates->rebase_table, &updates->pose_table,   &updates->joint_table,
                          &updates->weight_table, &scene->lights.table,   &scene->lights.globals,
                          &scene->tints.table,    &scene->labels.table,   &scene->labels.nocs};
    for (size_t i = 0; i < CD_COUNT_OF(tables); i++)
        cd_table_free(scene->gpu, tables[i]);
    for (cd_observer *observer = scene->observers; observer; observer = observer->next)
        cd_observer_forget(observer, scene);
    while (instances->shapes.count > 0)
        cd_scene_drop_shape(scene, &instances->slots.items[instances->shapes.items[0].instance]);
    cd_scene_particles_free(&scene->particles, scene->assets);
    cd_shared_release(scene->labels.source);
    cd_ray_scene_free(scene);
    cd_bvh_scene_free(scene);
    cd_user_scene_free(scene);
    cd_scene_free_materials(scene);
    cd_scene_free_geometries(scene);
    void *arrays[] = {instances->slots.items,    instances->shapes.items,     updates->records.items,
                      updates->moves.items,      updates->rebases.items,      updates->poses.items,
                      scene->lights.slots.items, scene->lights.sources.items, scene->survey.monitors.items,
                      scene->tints.slots.items};
    for (size_t i = 0; i < CD_COUNT_OF(arrays); i++)
        free(arrays[i]);
    const cd_revisions *last = &scene->revisions; /* the other three never pass `any` */
    cd_error untold = scene->untold;
    uint32_t kept_features = scene->kept_features;
    *scene = empty_scene(scene->assets, scene->observers, 1 + CD_MAX(CD_MAX(last->any, last->grouping), last->casters));
    scene->untold = untold;
    scene->kept_features = kept_features;
}

cd_scene *cd_scene_make(cd_gpu_assets *assets, cd_error *error) {
    cd_scene *scene = malloc(sizeof *scene);
    if (scene)
        *scene = empty_scene(assets, NULL, 1);
    else
        cd_error_memory(error);
    return scene;
}

void cd_scene_destroy(cd_scene *scene) {
    if (!scene)
        return;
    clear(scene);
    cd_gpu_assets_trim(scene->assets);
    free(scene);
}

static bool apply_slots(cd_scene *scene, const cd_changes *changes, cd_error *error) {
    bool moves = changes->instances.count + changes->poses.count > 0;
    if (!moves &&
        changes->geometries.count + changes->textures.count + changes->materials.count + changes->lights.count == 0)
        return true;
    bool ok = cd_scene_flush(scene, error);
    scene->serial += moves;
    scene->revisions.motion += moves;
    scene->revisions.any++;
    ok = ok && cd_scene_apply_geometries(scene, changes, error) && cd_scene_apply_materials(scene, changes, error) &&
         cd_scene_apply_instances(scene, changes, error) && cd_scene_apply_poses(scene, changes, error) &&
         cd_scene_apply_tints(scene, changes, error) && cd_scene_upload_updates(scene, changes, error) &&
         cd_scene_apply_lights(scene, changes, error);
    if (!ok)
        clear(scene);
    cd_scene_release_replaced(scene);
    cd_scene_tighten_bounds(scene);
    return ok;
}

static bool apply_labels(cd_scene *scene, const cd_changes *changes, cd_error *error) {
    cd_scene_labels *own = &scene->labels;
    const cd_label_table *given = changes->labels;
    if (given && given != own->source) {
        cd_shared_release(own->source);
        own->source = cd_shared_retain(given);
        if (!cd_table_write(scene->gpu, &own->table, 0, given->items, given->count * sizeof *given->items, error))
            return false;
    }
    return cd_table_write(scene->gpu, &own->nocs, 0, changes->nocs.items, changes->nocs.count * sizeof(cd_joint),
                          error);
}

bool cd_scene_apply(cd_scene *scene, const cd_changes *changes, cd_error *error) {
    if (changes->reset)
        clear(scene);
    if (cd_scene_particles_apply(&scene->particles, scene->assets, changes, error) &&
        apply_labels(scene, changes, error))
        return apply_slots(scene, changes, error);
    clear(scene);
    return false;
}

bool cd_scene_prepare(cd_scene *scene, cd_programs *library, cd_error *error) {
    bool ok = cd_user_scene_prepare(scene, library, error) && cd_scene_upload_material_indices(scene, error) &&
              cd_scene_update_survey(scene, error);
    cd_scene_tell_observers(scene);
    return ok;
}
