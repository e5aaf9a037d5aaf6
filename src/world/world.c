/* A world's beginning and end, and what it can load. */
#include "world/world.h"

#include "base/error.h"
#include "world/collision/collision.h"
#include "world/demo_scenes/demo.h"
#include "world/extract/mirror.h"
#include "world/overlay/overlay.h"
#include "world/scene_file/prefabs.h"
#include "world/scene_file/scene_file.h"

#include <stdlib.h>
#include <string.h>

cd_world *cd_world_begin(cd_assets *assets) {
    cd_world *world = calloc(1, sizeof *world);
    if (!world)
        return NULL;
    world->assets = assets;
    world->clock = CD_DEFAULT_CLOCK;
    world->root = (cd_node){.to_world = cd_matrix_identity(),
                            .active = true,
                            .active_in_hierarchy = true,
                            .layers_in_hierarchy = CD_LAYER(0)};
    world->nodes.item_size = sizeof(cd_node);
    world->components.item_size = sizeof(cd_component_record);
    world->mirror = cd_mirror_create();
    world->root.sources = cd_sources_create();
    if (!world->mirror || !world->root.sources || !cd_world_register_builtins(world, NULL)) {
        cd_world_end(world);
        return NULL;
    }
    return world;
}

void cd_world_end(cd_world *world) {
    if (!cd_node_destroy(world, &world->root, NULL))
        cd_node_remove(world, &world->root);
    cd_shared_release(world->root.sources);
    cd_collision_destroy(world->collision);
    cd_overlay_destroy(world->overlay);
    cd_prefabs_destroy(world->prefabs);
    cd_mirror_destroy(world->mirror);
    cd_shared_release(world->labels);
    for (int role = 0; role < CD_ROLE_COUNT; role++)
        free(world->rosters[role].items);
    for (size_t i = 0; i < world->classes.count; i++)
        cd_class_destroy(world->classes.items[i]);
    for (size_t i = 0; i < world->replaced_classes.count; i++)
        cd_class_destroy(world->replaced_classes.items[i]);
    free(world->replaced_classes.items);
    cd_pool_free(&world->nodes);
    cd_pool_free(&world->components);
    free(world->classes.items);
    free(world->path.items);
    free(world->target_cameras.items);
    free(world->calls.items);
    free(world->retired.items);
    free(world->moved.words.items);
    free(world->touched.words.items);
    free(world->edited.words.items);
    free(world->notices.items);
    free(world->busy.items);
    free(world);
}

cd_assets *cd_world_get_assets(const cd_world *world) {
    if (!world)
        return NULL;
    return world->assets;
}

size_t cd_world_get_object_count(const cd_world *world) {
    if (!world)
        return 0;
    return world->nodes.count;
}

bool cd_world_load(cd_world *world, const char *path, cd_error *error) {
    if (!world || !path)
        return cd_fail(error, CD_ERROR_ARGUMENT, "loading needs a world and a path");
    if (strncmp(path, "builtin:", strlen("builtin:")) == 0)
        return cd_demo_load(world, path, error);
    if (cd_is_scene_file(path))
        return cd_scene_file_load(world, path, error);
    cd_model model = cd_model_load(world->assets, path, NULL, error);
    bool ok = model.id && cd_model_instantiate(world, model, CD_NO_OBJECT, error).id;
    cd_asset_release(world->assets, model.id);
    return ok;
}
