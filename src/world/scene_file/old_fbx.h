/* Before version 3, FBX models came through Assimp. It made a mesh of each material, a child object for each of those,
 * and a chain of objects for a node's pivots, and it gave each mesh its own list of joints. Such a scene keeps its
 * objects, and its references into the model are mended. */
#ifndef CD_WORLD_SCENE_FILE_OLD_FBX_H
#define CD_WORLD_SCENE_FILE_OLD_FBX_H

#include "world/scene_file/scene_file.h"

#define CD_FIRST_OWN_FBX_VERSION 3

/* old_fbx_meshes.c */

/* Whether the scene holds Assimp's layout of this asset. It waits for a model to load. */
bool cd_old_fbx_is_model(const cd_scene_reader *reader, cd_asset asset);
/* Whether an entry takes a single mesh from an FBX file, by Assimp's numbers or names. */
bool cd_old_fbx_is_mesh_file(const cd_scene_reader *reader, cd_type type, json_t *entry);
/* The mesh that an entry stands for, with a reference. Where that is one part of it, this is noted in `old_parts`. */
cd_asset cd_old_fbx_read_mesh(cd_scene_reader *reader, json_t *entry, cd_asset model, cd_error *error);
cd_asset cd_old_fbx_read_mesh_file(cd_scene_reader *reader, json_t *entry, cd_error *error);

/* old_fbx_renderers.c */

/* Gives the renderers of an entry of `objects` their parts and joints. It runs after all animators are mended. */
bool cd_old_fbx_mend_renderers(cd_scene_reader *reader, json_t *object, cd_error *error);

/* old_fbx_nodes.c */

/* Points the animators of an entry of `objects` at the right objects and animations, once all fields are read. */
bool cd_old_fbx_mend_animators(cd_scene_reader *reader, json_t *object, cd_error *error);
/* Whether an object has the name of a node. Assimp added three digits to a name that it had met before. */
bool cd_old_fbx_has_name(const cd_node *object, const char *name);

/* The data of a loaded model, which lasts while the caller holds that. */
static inline const cd_model_data *cd_old_fbx_get_data(const cd_scene_reader *reader, cd_asset model) {
    const cd_model_content *content = cd_asset_get_content(reader->world->assets, model, CD_TYPE_MODEL);
    const cd_model_data *data = content ? content->data : NULL;
    cd_shared_release(content);
    return data;
}

/* The component that an entry of `components` has become, or NULL. */
static inline cd_component_record *cd_old_fbx_get_component(const cd_scene_reader *reader, json_t *component) {
    return cd_component_record_get(reader->world, cd_lookup_get(&reader->entries, (uintptr_t)component));
}

#endif
