/* Edits of materials, and giving them to objects. */
#include "document.h"

bool edit_material(document *doc, cd_material material, const cd_material_desc *desc) {
    cd_error error;
    history_begin(doc, "Edit material");
    return history_finish(
        doc, history_note_assets(doc, material.id, &error) && cd_material_update(doc->assets, material, desc, &error),
        &error);
}

bool edit_parameter(document *doc, cd_material material, const cd_material_parameter *p) {
    cd_error error;
    history_begin(doc, "Edit material");
    bool ok = history_note_assets(doc, material.id, &error) &&
              (p->type == CD_TYPE_TEXTURE
                   ? cd_material_set_texture(doc->engine, material, p->name, p->texture, &p->sampling, &error)
                   : cd_material_set_numbers(doc->engine, material, p->name, p->numbers, p->count, &error));
    return history_finish(doc, ok, &error);
}

static bool assign(document *doc, cd_object object, uint32_t part, cd_material material, cd_error *error) {
    cd_component component = cd_component_get(doc->world, object, &cd_mesh_renderer_type);
    cd_mesh_renderer *renderer = cd_component_get_data(doc->world, component);
    if (!renderer)
        return true;
    uint32_t count = cd_mesh_get_info(doc->assets, renderer->mesh).part_count;
    cd_material *singles = calloc(count + 1, sizeof *singles);
    bool ok = (singles || fail(error, CD_ERROR_MEMORY, "out of memory")) && history_note_object(doc, object, error);
    if (ok && count > 1 && part < count) {
        for (uint32_t i = 0; i < count && i < renderer->materials.count; i++)
            singles[i] = ((const cd_material *)renderer->materials.items)[i];
        singles[part] = material;
    }
    cd_mesh_renderer before = *renderer;
    if (ok) {
        renderer->material = count > 1 && part < count ? before.material : material;
        renderer->materials = count > 1 && part < count ? (cd_list){singles, count} : (cd_list){0};
        ok = cd_component_commit(doc->world, component, error);
    }
    if (!ok)
        *renderer = before;
    free(singles);
    return ok;
}

bool edit_assign_material(document *doc, cd_object object, uint32_t part, cd_material material) {
    cd_error error;
    bool ok = document_has(doc, object) ||
              fail(&error, CD_ERROR_STALE_HANDLE, "the object that was to get the material is gone");
    history_begin(doc, "Assign material");
    for (cd_object each = object; ok && each.id;
         each = part == ALL_PARTS ? cd_object_get_next(doc->world, each, object) : CD_NO_OBJECT)
        ok = assign(doc, each, part, material, &error);
    history_finish(doc, ok, &error);
    history_seal(doc);
    return ok;
}

bool edit_assign_texture(document *doc, cd_object object, uint32_t part, cd_texture texture) {
    cd_error error;
    cd_material_desc desc = cd_material_defaults();
    desc.maps[CD_MAP_BASE_COLOR].texture = texture;
    cd_material material = cd_material_create(doc->assets, cd_asset_get_name(doc->assets, texture.id), &desc, &error);
    bool ok = material.id ? edit_assign_material(doc, object, part, material) : history_finish(doc, false, &error);
    cd_asset_release(doc->assets, material.id);
    return ok;
}
