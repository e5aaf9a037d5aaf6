/* The selected object: its name, its transform, its components and their materials. */
#include "../editor.h"

#define MAX_MATERIALS 64
#define LAYERS_WIDTH 124.0f

static void draw_heading(editor *e, cd_object object) {
    bool active = cd_object_is_active(e->document->world, object);
    if (ui_checkbox("active", &active))
        toggle_object(e, object);
    ui_same_line(6);
    edit_name(e, object, -(LAYERS_WIDTH + 4), false);
    ui_same_line(4);
    uint32_t layers = cd_object_get_layers(e->document->world, object);
    if (edit_layer_mask(LAYERS_WIDTH, "Parent's layers", &layers))
        set_object_layers(e, object, layers);
}

static void edit_transform(editor *e, cd_object object) {
    static const cd_field fields[] = {
        CD_FIELD(cd_transform, position, CD_TYPE_VEC3, .help = "The position relative to the parent, in metres"),
        CD_FIELD(cd_transform, rotation, CD_TYPE_QUAT,
                 .help = "Euler angles relative to the parent, applied about Z, then X, then Y"),
        CD_FIELD(cd_transform, scale, CD_TYPE_VEC3, .help = "The scale along the object's local axes"),
    };
    cd_transform transform = cd_object_get_transform(e->document->world, object);
    set_label_share(0.24f);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (edit_field(&e->fields.widgets, &fields[i], &transform))
            transform_object(e, "Transform", object, &transform, i == 0);
    set_label_share(0);
}

/* The stand-in for types that a file names and Candela lacks has a space in its name. */
static bool is_known(const cd_component_type *type) {
    return !strchr(type->name, ' ');
}

/* Its other fields are the library's bookkeeping. */
static void draw_prefab(const cd_prefab *prefab) {
    const char *path = prefab->path.count > 0 ? prefab->path.items : "";
    property("File", path);
    show_text(get_file_name(path));
    ui_paragraph("The scene saves only what differs from this file. Remove this component to save the objects whole.",
                 UI_DIM);
}

static void draw_fields(editor *e, cd_object object, cd_component component) {
    if (cd_component_get_type(e->document->world, component) == &cd_prefab_type) {
        draw_prefab(cd_component_get_data(e->document->world, component));
        return;
    }
    if (cd_component_get_type(e->document->world, component) == &cd_camera_type) {
        bool is_main = cd_world_get_main_camera(e->document->world).id == object.id;
        property("Main camera", "Pictures of this scene use the main camera unless they name another");
        if (ui_checkbox("main", &is_main))
            set_main_camera(e, object, is_main);
    }
    edit_component(e, component, false);
}

static void draw_component(editor *e, cd_object object, cd_component component) {
    document *doc = e->document;
    cd_error error;
    char title[80];
    ui_rect heading;
    const cd_component_type *type = cd_component_get_type(doc->world, component);
    make_label(title, sizeof title, type->name);
    bool open = section(title, true, 52, &heading), enabled = cd_component_is_enabled(doc->world, component);
    if (type != &cd_prefab_type &&
        icon_button_at("enabled", left_part(right_part(heading, 52), 26), enabled ? ICON_EYE : ICON_EYE_SHUT, false,
                       "Enable or disable this component"))
        check(e,
              history_note_object(doc, "Switch component", object, &error) &&
                  cd_component_set_enabled(doc->world, component, !enabled, &error),
              &error);
    if (icon_button_at("remove", right_part(heading, 26), ICON_CLOSE, false, "Remove this component"))
        check(e,
              history_note_object(doc, "Remove component", object, &error) &&
                  cd_component_destroy(doc->world, component, &error),
              &error);
    else if (open && is_known(type))
        draw_fields(e, object, component);
    else if (open)
        ui_paragraph("Its type belongs to another program. It does nothing here, and is saved as it is.", UI_DIM);
}

static void draw_materials(editor *e, cd_object object) {
    const document *doc = e->document;
    const cd_mesh_renderer *renderer =
        cd_component_get_data(doc->world, cd_component_get(doc->world, object, &cd_mesh_renderer_type));
    uint32_t parts = renderer ? cd_mesh_get_info(doc->assets, renderer->mesh).part_count : 0, count = 0;
    cd_material shown[MAX_MATERIALS];
    for (uint32_t part = 0; part < parts && count < MAX_MATERIALS; part++) {
        cd_material material = cd_mesh_renderer_get_material(doc->assets, renderer, part);
        bool fresh = material.id != 0;
        for (uint32_t i = 0; i < count; i++)
            fresh &= shown[i].id != material.id;
        if (!fresh)
            continue;
        char title[160];
        const char *name = cd_asset_get_name(doc->assets, material.id);
        snprintf(title, sizeof title, "Material%s%s", name[0] ? ": " : "", name);
        shown[count++] = material;
        ui_push_id(material.id);
        if (section(title, count == 1, 0, NULL))
            edit_material(e, material);
        ui_pop_id();
    }
}

static void draw_adding(editor *e, cd_object object) {
    document *doc = e->document;
    ui_take_space(0, 2);
    if (button("Add component", ui_get_space().width, BUTTON_PLAIN, NULL))
        ui_open_popup("types");
    if (!ui_begin_popup("types"))
        return;
    const cd_component_type *type;
    for (uint32_t i = 0; (type = cd_world_get_type(doc->archive, i)); i++) {
        char title[80];
        cd_error error;
        make_label(title, sizeof title, type->name);
        if (is_known(type) && type != &cd_prefab_type && ui_option(i, title, false))
            check(e, history_add_component(doc, object, type, &error), &error);
    }
    ui_end_popup();
}

void draw_inspector(editor *e) {
    cd_object object = e->document->selected;
    if (!object.id) {
        draw_hint("Select an object to see it here");
        return;
    }
    ui_begin_scrolling("rows", 0, 8);
    ui_push_id(object.id);
    draw_heading(e, object);
    if (section("Transform", true, 0, NULL))
        edit_transform(e, object);
    cd_component component;
    for (size_t i = 0; (component = get_component_at(e->document->world, object, i)).id; i++) {
        ui_push_id(i);
        draw_component(e, object, component);
        ui_pop_id();
    }
    draw_materials(e, object);
    draw_adding(e, object);
    ui_pop_id();
    ui_end_scrolling();
}
