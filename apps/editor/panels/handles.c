/* Choosing an object, a component or an asset for a field. */
#include "../editor.h"

#define MAX_CANDIDATES 100 /* a search finds the others */

void offer_asset(editor *e, uint32_t widget, cd_asset asset) {
    cd_asset_release(e->document->assets, e->fields.offered);
    e->fields.offered = asset;
    e->fields.taker = widget;
}

/* A deleted object still exists, in the trash. */
static const char *get_name(const document *doc, cd_type type, uint64_t handle, char text[UI_NAME_SIZE]) {
    cd_object object =
        type == CD_TYPE_COMPONENT ? cd_component_get_object(doc->world, (cd_component){handle}) : (cd_object){handle};
    return name_handle(doc->world, type, type > CD_TYPE_COMPONENT || document_has(doc, object) ? handle : 0, text);
}

static void consider(editor *e, cd_type wanted, cd_type type, uint64_t handle) {
    field_state *state = &e->fields;
    cd_material_desc desc;
    cd_assets *assets = e->document->assets;
    if (!handle || state->candidates.count == MAX_CANDIDATES)
        return;
    bool within = type != wanted && (wanted == CD_TYPE_MATERIAL || wanted == CD_TYPE_TEXTURE);
    for (uint32_t i = 0; within && type == CD_TYPE_MESH && i < cd_mesh_get_info(assets, (cd_mesh){handle}).part_count;
         i++)
        consider(e, wanted, CD_TYPE_MATERIAL, cd_mesh_get_material(assets, (cd_mesh){handle}, i).id);
    if (within && type == CD_TYPE_MATERIAL && cd_material_get(assets, (cd_material){handle}, &desc, NULL))
        for (int map = 0; map < CD_MAP_COUNT; map++)
            consider(e, wanted, CD_TYPE_TEXTURE, desc.maps[map].texture.id);
    bool fresh = type == wanted;
    for (size_t i = 0; fresh && i < state->candidates.count; i++)
        fresh = state->candidates.items[i] != handle;
    char text[UI_NAME_SIZE];
    if (fresh && contains(get_name(e->document, type, handle, text), state->search))
        (void)PUSH(&state->candidates, handle);
}

static void consider_component(editor *e, cd_type wanted, cd_component component) {
    const cd_world *world = e->document->world;
    consider(e, wanted, CD_TYPE_COMPONENT, component.id);
    for (const cd_component_type *type = cd_component_get_type(world, component); type; type = type->base) {
        for (const cd_field *field = type->fields.items; field < type->fields.items + type->fields.count; field++) {
            cd_list values = cd_field_get_values(field, cd_component_get_data(world, component));
            for (uint32_t i = 0; field->type > CD_TYPE_COMPONENT && i < values.count; i++)
                consider(e, wanted, field->type, ((const uint64_t *)values.items)[i]);
        }
    }
}

/* All of the type that the scene holds or uses. */
static void gather(editor *e, cd_type wanted) {
    const document *doc = e->document;
    e->fields.candidates.count = 0;
    for (cd_object object = CD_NO_OBJECT; (object = cd_object_get_next(doc->world, object, CD_NO_OBJECT)).id;) {
        if (!document_has(doc, object))
            continue;
        consider(e, wanted, CD_TYPE_OBJECT, object.id);
        cd_component component;
        for (size_t i = 0; wanted != CD_TYPE_OBJECT && (component = get_component_at(doc->world, object, i)).id; i++)
            consider_component(e, wanted, component);
    }
}

static void draw_new_assets(editor *e, cd_type type, uint32_t widget) {
    static const char *const skies[][2] = {{"Studio", "studio"}, {"Sky", "sky"}, {"Dusk", "dusk"}};
    static const cd_target_desc targets[] = {
        {"Render target", 256, 256}, {"Render target", 512, 512}, {"Render target", 1280, 720}};
    cd_assets *assets = e->document->assets;
    cd_material_desc plain = cd_material_defaults();
    request wanted = {FOR_FIELD, .type = type, .widget = widget};
    ui_push_name("new");
    for (size_t i = 0; type == CD_TYPE_ENVIRONMENT && i < COUNT_OF(skies); i++) {
        snprintf(wanted.path, sizeof wanted.path, "%s", skies[i][1]);
        if (ui_option(i, skies[i][0], false))
            load(e, &wanted);
    }
    for (preset shape = PRESET_CUBE; type == CD_TYPE_MESH && shape <= PRESET_PLANE; shape++)
        if (ui_option(shape, get_preset_name(shape), false))
            offer_asset(e, widget, make_shape(assets, shape, NULL).id);
    if (type == CD_TYPE_MATERIAL && ui_option(0, "New material", false))
        offer_asset(e, widget, cd_material_create(assets, "Material", &plain, NULL).id);
    for (uint32_t i = 0; type == CD_TYPE_TEXTURE && i < COUNT_OF(targets); i++) {
        char label[64];
        snprintf(label, sizeof label, "New render target, %u x %u", targets[i].width, targets[i].height);
        if (ui_option(i, label, false))
            offer_asset(e, widget, cd_texture_create_target(assets, &targets[i], NULL).id);
    }
    if (ui_option(PRESET_COUNT, type == CD_TYPE_MATERIAL ? "From a .shader file" DOTS : "From a file" DOTS, false))
        ask_for_file(e, wanted);
    ui_pop_id();
    ui_separator();
}

bool edit_handle(void *user, cd_type type, uint64_t *handle) {
    editor *e = user;
    field_state *state = &e->fields;
    uint64_t before = *handle;
    uint32_t widget = ui_get_id("handle");
    char text[UI_NAME_SIZE];
    if (state->taker == widget && state->offered) {
        *handle = state->offered;
        state->taker = 0;
    }
    if (!ui_begin_choice("handle", 0, get_name(e->document, type, *handle, text)))
        return *handle != before;
    bool appears = ui_is_appearing();
    if (appears)
        state->search[0] = 0;
    if (ui_text_field("search", 170, state->search, sizeof state->search, "Search", false).changed || appears)
        gather(e, type);
    if (type > CD_TYPE_COMPONENT)
        draw_new_assets(e, type, widget);
    *handle = ui_option(0, "None", !before) ? 0 : *handle;
    for (size_t i = 0; i < state->candidates.count; i++) {
        uint64_t each = state->candidates.items[i];
        *handle = ui_option(i + 1, get_name(e->document, type, each, text), each == before) ? each : *handle;
    }
    ui_end_choice();
    return *handle != before;
}
