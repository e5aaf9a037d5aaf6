/* The rows of a material: its own table, or the parameters of its shader. */
#include "../editor.h"

static const char *const map_names[CD_MAP_COUNT] = {
    "Base color",   "Metal, rough",    "Normal",          "Occlusion",        "Emissive",
    "Specular",     "Specular color",  "Clearcoat",       "Coat roughness",   "Coat normal",
    "Sheen color",  "Sheen roughness", "Iridescence",     "Film thickness",   "Anisotropy",
    "Transmission", "Thickness",       "Diffuse transm.", "Diffuse tr. color"};

static bool edit_maps(editor *e, cd_material_desc *desc) {
    cd_fields fields = cd_material_map_get_fields();
    bool changed = false;
    for (int map = 0; map < CD_MAP_COUNT; map++) {
        cd_texture texture = desc->maps[map].texture;
        const char *name = cd_asset_get_name(e->document->assets, texture.id);
        ui_push_id(map);
        if (fold(map_names[map], !texture.id ? "None" : name[0] ? name : "(unnamed)"))
            for (uint32_t i = 0; i < fields.count; i++)
                changed |= (texture.id || fields.items[i].type == CD_TYPE_TEXTURE) &&
                           edit_field(&e->fields.widgets, &fields.items[i], &desc->maps[map]);
        ui_pop_id();
    }
    return changed;
}

/* The table has the layers last, from `ior` on. */
static bool edit_desc(editor *e, cd_material_desc *desc) {
    cd_fields fields = cd_material_get_fields();
    bool changed = false, open = true;
    for (const cd_field *field = fields.items; field < fields.items + fields.count; field++) {
        open = field->offset == offsetof(cd_material_desc, ior) ? fold("Layers and glass", NULL) : open;
        changed |= open && edit_field(&e->fields.widgets, field, desc);
    }
    return (fold("Maps", NULL) && edit_maps(e, desc)) || changed;
}

/* Three floats that are named as a colour get a picker. */
static bool edit_parameter(editor *e, cd_material_parameter *parameter) {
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

static void edit_parameters(editor *e, cd_material material) {
    document *doc = e->document;
    cd_error error;
    uint32_t count;
    cd_material_parameter *parameters = copy_parameters(doc->engine, material, &count);
    for (uint32_t i = 0; i < count; i++)
        if (edit_parameter(e, &parameters[i]))
            check(e,
                  history_note_material(doc, material, &error) &&
                      set_parameter(doc->engine, material, &parameters[i], &error),
                  &error);
    free(parameters);
}

void edit_material(editor *e, cd_material material) {
    document *doc = e->document;
    cd_error error;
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
        check(e,
              history_note_material(doc, material, &error) && cd_material_update(doc->assets, material, &desc, &error),
              &error);
    if (shader)
        edit_parameters(e, material);
}
