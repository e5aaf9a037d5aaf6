/* Finds the objects, components or assets that a scene has. */
#include "../editor.h"

typedef struct gathering {
    const document *doc;
    cd_type wanted;
    const char *search;
    size_t most;
    handle_list *found;
} gathering;

const char *get_handle_name(const document *doc, cd_type type, uint64_t handle, char text[UI_NAME_SIZE]) {
    cd_object object =
        type == CD_TYPE_COMPONENT ? cd_component_get_object(doc->world, (cd_component){handle}) : (cd_object){handle};
    return name_handle(doc->world, type, type > CD_TYPE_COMPONENT || document_has(doc, object) ? handle : 0, text);
}

static void consider(const gathering *g, cd_type type, uint64_t handle) {
    cd_assets *assets = g->doc->assets;
    cd_material_desc desc;
    if (!handle || g->found->count == g->most)
        return;
    bool within = type != g->wanted && (g->wanted == CD_TYPE_MATERIAL || g->wanted == CD_TYPE_TEXTURE);
    for (uint32_t i = 0; within && type == CD_TYPE_MESH && i < cd_mesh_get_info(assets, (cd_mesh){handle}).part_count;
         i++)
        consider(g, CD_TYPE_MATERIAL, cd_mesh_get_material(assets, (cd_mesh){handle}, i).id);
    if (within && type == CD_TYPE_MATERIAL && cd_material_get(assets, (cd_material){handle}, &desc, NULL))
        for (int map = 0; map < CD_MAP_COUNT; map++)
            consider(g, CD_TYPE_TEXTURE, desc.maps[map].texture.id);
    if (g->wanted == CD_TYPE_MODEL && type == CD_TYPE_MESH)
        consider(g, CD_TYPE_MODEL, cd_asset_get_model(assets, handle).id);
    bool fresh = type == g->wanted;
    for (size_t i = 0; fresh && i < g->found->count; i++)
        fresh = g->found->items[i] != handle;
    char text[UI_NAME_SIZE];
    if (fresh && contains(get_handle_name(g->doc, type, handle, text), g->search))
        (void)PUSH(g->found, handle);
}

static void consider_component(const gathering *g, cd_component component) {
    const cd_world *world = g->doc->world;
    consider(g, CD_TYPE_COMPONENT, component.id);
    for (const cd_component_type *type = cd_component_get_type(world, component); type; type = type->base) {
        for (const cd_field *field = type->fields.items; field < type->fields.items + type->fields.count; field++) {
            cd_list values = cd_field_get_values(field, cd_component_get_data(world, component));
            for (uint32_t i = 0; field->type > CD_TYPE_COMPONENT && i < values.count; i++)
                consider(g, field->type, ((const uint64_t *)values.items)[i]);
        }
    }
}

void gather_handles(const document *doc, cd_type type, const char *search, size_t most, handle_list *found) {
    gathering g = {doc, type, search, most, found};
    found->count = 0;
    for (cd_object object = CD_NO_OBJECT; found->count < most && (object = get_next_saved(doc, object)).id;) {
        consider(&g, CD_TYPE_OBJECT, object.id);
        cd_component component;
        for (size_t i = 0; type != CD_TYPE_OBJECT && (component = get_component_at(doc->world, object, i)).id; i++)
            consider_component(&g, component);
    }
}
