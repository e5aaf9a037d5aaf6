/* Which instances really blend, and which show a render target. Many exporters tag every material as blended, so one
 * whose alpha is 1 everywhere is drawn as an opaque one: it then costs what that costs, and gets every effect. */
#include "render/scene/scene.h"

#include "base/error.h"

bool cd_material_blends_by_vertices(const cd_scene *scene, const cd_material_change *material) {
    const cd_material_desc *desc = &material->desc;
    if (material->shader || desc->alpha_mode != CD_ALPHA_BLEND || desc->alpha < 1 || desc->queue != 0)
        return false;
    uint32_t slot = material->textures[CD_MAP_BASE_COLOR];
    return slot == CD_NONE || !cd_gpu_texture_has_alpha(scene->materials.textures.items[slot].shared);
}

bool cd_scene_is_blended(const cd_scene *scene, const cd_scene_instance *instance) {
    const cd_material_change *material = &scene->materials.slots.items[instance->material].source;
    if (material->shader)
        return scene->user.materials.items[instance->material].stand_in.alpha_mode == CD_ALPHA_BLEND;
    return material->desc.alpha_mode == CD_ALPHA_BLEND && (!cd_material_blends_by_vertices(scene, material) ||
                                                           (instance->geometry->record.flags & CD_FLAG_VERTEX_ALPHA));
}

static uint32_t find_features(const cd_scene *scene, const cd_scene_instance *instance) {
    if (!cd_scene_is_blended(scene, instance))
        return 0;
    const cd_material_change *material = &scene->materials.slots.items[instance->material].source;
    bool casts = !instance->no_shadows && !instance->geometry->source->topology;
    if (!material->shader)
        return CD_FEATURE_TRANSPARENCY |
               (casts && !(cd_material_features(material) & CD_FEATURE_TRANSMISSION) ? CD_FEATURE_BLENDED_CASTERS : 0);
    const cd_user_scene *user = &scene->user;
    const cd_program *program = user->programs.items[user->materials.items[instance->material].program].program;
    return casts && cd_program_is_see_through(program) ? CD_FEATURE_BLENDED_CASTERS : 0;
}

static bool list_monitors(cd_scene *scene, uint32_t slot) {
    const cd_scene_materials *all = &scene->materials;
    const cd_material_change *material = &all->slots.items[scene->instances.slots.items[slot].material].source;
    const uint32_t *textures = material->textures;
    for (int map = 0; all->targets.count > 0 && map < CD_MAP_COUNT; map++) {
        const cd_gpu_texture *texture = textures[map] != CD_NONE ? all->textures.items[textures[map]].shared : NULL;
        bool shapes = material->shader || (map == CD_MAP_BASE_COLOR && material->desc.alpha_mode != CD_ALPHA_OPAQUE);
        if (texture && texture->pixels->is_target &&
            !cd_array_push(&scene->survey.monitors, (cd_monitor){slot, texture, shapes}))
            return false;
    }
    return true;
}

bool cd_scene_update_survey(cd_scene *scene, cd_error *error) {
    cd_scene_survey *survey = &scene->survey;
    if (survey->revision == scene->revisions.grouping)
        return true;
    survey->features = scene->kept_features & (CD_FEATURE_TRANSPARENCY | CD_FEATURE_BLENDED_CASTERS);
    survey->monitors.count = 0;
    bool any = scene->materials.targets.count > 0;
    for (size_t i = 0; !any && i < scene->materials.slots.count; i++) {
        const cd_material_change *material = &scene->materials.slots.items[i].source;
        any = material->shader || material->desc.alpha_mode == CD_ALPHA_BLEND;
    }
    for (uint32_t slot = 0; any && slot < scene->instances.slots.count; slot++) {
        if (!scene->instances.slots.items[slot].geometry)
            continue;
        survey->features |= find_features(scene, &scene->instances.slots.items[slot]);
        if (!list_monitors(scene, slot))
            return cd_fail_memory(error);
    }
    survey->revision = scene->revisions.grouping;
    return true;
}
