/* The rows of a material: its own table, or the parameters of its shader. */
#include "../editor.h"

static const char *const map_names[CD_MAP_COUNT] = {
    "Base color",   "Metal, rough",    "Normal",          "Occlusion",        "Emissive",
    "Specular",     "Specular color",  "Clearcoat",       "Coat roughness",   "Coat normal",
    "Sheen color",  "Sheen roughness", "Iridescence",     "Film thickness",   "Anisotropy",
    "Transmission", "Thickness",       "Diffuse transm.", "Diffuse tr. color"};

#define MAIN_MAPS (CD_MAP_NORMAL + 1) /* their slots are always shown */

/* A slot, and below one that is filled, how its texture is placed and sampled. */
static bool edit_map(editor *e, cd_material_desc *desc, int map) {
    cd_fields fields = cd_material_map_get_fields();
    char label[48];
    snprintf(label, sizeof label, "%s%s", map_names[map], map < MAIN_MAPS ? " map" : "");
    ui_push_id(map);
    property(label, "Choose a texture, or drag one here from Assets");
    bool changed = edit_handle(e, CD_TYPE_TEXTURE, &desc->maps[map].texture.id);
    if (desc->maps[map].texture.id && fold("Tiling and sampling", NULL))
        for (const cd_field *field = fields.items; field < fields.items + fields.count; field++)
            changed |= field->type != CD_TYPE_TEXTURE && edit_field(&e->fields.widgets, field, &desc->maps[map]);
    ui_pop_id();
    return changed;
}

static bool edit_plain_field(editor *e, const cd_field *field, cd_material_desc *desc) {
    shown_field shown = {*field};
    bool blends = desc->alpha_mode == CD_ALPHA_BLEND || desc->transmission > 0;
    if (field->offset == offsetof(cd_material_desc, queue))
        show_automatic(&shown, "%d", blends ? CD_QUEUE_TRANSPARENT : CD_QUEUE_OPAQUE);
    return (field->offset != offsetof(cd_material_desc, alpha_cutoff) || desc->alpha_mode == CD_ALPHA_MASK) &&
           edit_field(&e->fields.widgets, &shown.field, desc);
}

/* The table has the layers last, from `ior` on. */
static bool edit_desc(editor *e, cd_material_desc *desc) {
    cd_fields fields = cd_material_get_fields();
    bool changed = false, open = true;
    for (const cd_field *field = fields.items; field < fields.items + fields.count; field++) {
        open = field->offset == offsetof(cd_material_desc, ior) ? fold("Layers and glass", NULL) : open;
        changed |= open && edit_plain_field(e, field, desc);
        for (int map = 0; field->offset == offsetof(cd_material_desc, roughness) && map < MAIN_MAPS; map++)
            changed |= edit_map(e, desc, map);
    }
    open = fold("Other maps", NULL);
    for (int map = MAIN_MAPS; open && map < CD_MAP_COUNT; map++)
        changed |= edit_map(e, desc, map);
    return changed;
}

/* Three floats that are named as a colour get a picker. */
static bool draw_parameter(editor *e, cd_material_parameter *parameter) {
    union {
        float floats[16];
        int32_t ints[16];
        uint32_t uints[16];
    } values;
    if (parameter->type == CD_TYPE_TEXTURE)
        return edit_field(&e->fields.widgets, &(cd_field){parameter->name, 0, sizeof(cd_texture), CD_TYPE_TEXTURE},
                          &parameter->texture);
    cd_type type = parameter->type;
    for (uint32_t i = 0; i < parameter->count; i++) {
        if (type == CD_TYPE_FLOAT)
            values.floats[i] = (float)parameter->numbers[i];
        else
            values.uints[i] = (uint32_t)(int64_t)parameter->numbers[i];
    }
    bool color = type == CD_TYPE_FLOAT && parameter->count == 3 &&
                 (contains(parameter->name, "color") || contains(parameter->name, "tint"));
    cd_field field = {parameter->name, 0, parameter->count * sizeof(float), color ? CD_TYPE_COLOR : type};
    bool changed = edit_field(&e->fields.widgets, &field, &values);
    for (uint32_t i = 0; changed && i < parameter->count; i++)
        parameter->numbers[i] = type == CD_TYPE_FLOAT ? (double)values.floats[i]
                                : type == CD_TYPE_INT ? (double)values.ints[i]
                                                      : (double)values.uints[i];
    return changed;
}

static void draw_parameters(editor *e, cd_material material) {
    document *doc = e->document;
    uint32_t room = cd_material_get_parameters(doc->engine, material, NULL, 0);
    cd_material_parameter *parameters = calloc(room + 1, sizeof *parameters);
    uint32_t count = parameters ? cd_material_get_parameters(doc->engine, material, parameters, room) : 0;
    for (uint32_t i = 0; i < count && i < room; i++) /* its shader may have been reloaded in between */
        if (draw_parameter(e, &parameters[i]))
            edit_parameter(doc, material, &parameters[i]);
    free(parameters);
}

void draw_material(editor *e, cd_material material) {
    document *doc = e->document;
    cd_material_desc desc;
    const char *shader = cd_material_get_shader_path(doc->engine, material);
    if (!cd_material_get(doc->assets, material, &desc, NULL))
        return;
    if (shader) {
        property("Shader", shader);
        ui_draw_text(ui_take_space(0, UI_ROW), get_file_name(shader), UI_DIM, 0);
    }
    if (shader ? edit_field(&e->fields.widgets, cd_fields_find(cd_material_get_fields(), "queue"), &desc)
               : edit_desc(e, &desc))
        edit_material(doc, material, &desc);
    if (shader)
        draw_parameters(e, material);
}
