/* The copies of a model's materials that one animator animates, and the mesh renderers that show them. */
#include "base/error.h"
#include "world/animation/animator.h"

#include <candela/animation.h>
#include <candela/builtin.h>

#include <stdlib.h>

/* The caller gets a reference. */
static cd_material copy_material(cd_assets *assets, cd_material original, cd_error *error) {
    const cd_material_content *content = cd_asset_get_content(assets, original.id, CD_TYPE_MATERIAL);
    cd_material_content *copy = content ? cd_material_content_create(&content->desc, error) : NULL;
    if (copy)
        copy->shader = cd_shared_retain(content->shader);
    cd_shared_release(content);
    return (cd_material){
        cd_asset_create(assets, CD_TYPE_MATERIAL, cd_asset_get_name(assets, original.id), copy, error)};
}

static cd_material get_entry(cd_list list, uint32_t index) {
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a commit has pointed the list at the component's own copy
    return index < list.count ? ((const cd_material *)list.items)[index] : (cd_material){0};
}

/* Sets one entry in a component's list of materials, which grows if it must. */
static bool set_entry(cd_world *world, cd_component_record *record, cd_list *list, uint32_t index, cd_material material,
                      cd_error *error) {
    cd_list before = *list;
    uint32_t count = CD_MAX(before.count, index + 1);
    cd_material *items = calloc(count, sizeof *items);
    if (!items)
        return cd_fail_memory(error);
    for (uint32_t i = 0; i < count; i++)
        items[i] = i == index ? material : get_entry(before, i);
    *list = (cd_list){items, count};
    bool ok = cd_component_record_commit(world, record, error);
    if (!ok)
        *list = before;
    free(items);
    return ok;
}

static bool set_copy(cd_world *world, cd_component_record *animator, uint32_t index, cd_material original,
                     cd_error *error) {
    cd_material copy = copy_material(world->assets, original, error);
    bool ok = copy.id && set_entry(world, animator, &((cd_animator *)animator->data)->materials, index, copy, error);
    cd_asset_release(world->assets, copy.id);
    return ok;
}

cd_material cd_animator_own_material(cd_world *world, cd_component_record *animator, const cd_model_content *model,
                                     uint32_t index) {
    const cd_animator *data = animator->data;
    if (!get_entry(data->materials, index).id)
        set_copy(world, animator, index, (cd_material){model->materials[index]}, NULL);
    return get_entry(data->materials, index);
}

/* `replacements` leads from the handles of materials to those that take their place on the animator's targets. */
static bool replace_materials(cd_world *world, const cd_animator *animator, const cd_lookup *replacements,
                              cd_error *error) {
    bool ok = true;
    for (uint32_t i = 0; ok && replacements->count && i < animator->targets.count; i++) {
        cd_object target = ((const cd_object *)animator->targets.items)[i];
        cd_component component =
            target.id ? cd_component_get(world, target, &cd_mesh_renderer_type) : (cd_component){0};
        cd_component_record *record = cd_component_record_get(world, component.id);
        if (!record)
            continue;
        cd_mesh_renderer *renderer = record->data;
        uint32_t part_count = cd_mesh_get_info(world->assets, renderer->mesh).part_count;
        for (uint32_t part = 0; ok && part < part_count; part++) {
            cd_material shown = cd_mesh_renderer_get_material(world->assets, renderer, part);
            cd_material own = {shown.id ? cd_lookup_get(replacements, shown.id) : 0};
            ok = !own.id || set_entry(world, record, &renderer->materials, part, own, error);
        }
    }
    return ok;
}

void cd_animator_show_materials(cd_world *world, const cd_component_record *animator) {
    const cd_animator *data = animator->data;
    cd_lookup replacements = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < data->materials.count; i++) {
        cd_material own = get_entry(data->materials, i);
        ok = !own.id || cd_lookup_set(&replacements, cd_model_get_material(world->assets, data->model, i).id, own.id);
    }
    replace_materials(world, data, &replacements, NULL);
    free(replacements.entries);
}

bool cd_animator_separate_materials(cd_world *world, cd_component_record *animator, cd_error *error) {
    const cd_animator *data = animator->data;
    cd_lookup replacements = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < data->materials.count; i++) {
        cd_material shared = get_entry(data->materials, i);
        ok = !shared.id ||
             (set_copy(world, animator, i, shared, error) &&
              (cd_lookup_set(&replacements, shared.id, get_entry(data->materials, i).id) || cd_fail_memory(error)));
    }
    ok = ok && replace_materials(world, data, &replacements, error);
    free(replacements.entries);
    return ok;
}
