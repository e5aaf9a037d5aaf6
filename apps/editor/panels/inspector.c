/* The selected object: its name, its transform, its components and their materials. With several selected, it shows the
 * last one's values of what they all have, and an edit changes them all. */
#include "../editor.h"

#define MAX_MATERIALS 64
#define LAYERS_WIDTH 124.0f

static void draw_heading(editor *e, cd_object object) {
    document *doc = e->document;
    bool active = cd_object_is_active(doc->world, object);
    if (ui_checkbox("active", &active))
        edit_visibility(doc, object);
    ui_same_line(6);
    if (doc->selection.objects.count > 1)
        draw_formatted(ui_take_space(-(LAYERS_WIDTH + 4), UI_ROW), UI_TEXT, UI_BOLD, "%zu objects",
                       doc->selection.objects.count);
    else
        draw_name_field(e, object, -(LAYERS_WIDTH + 4), false);
    ui_same_line(4);
    uint32_t before = cd_object_get_layers(doc->world, object), layers = before;
    if (edit_layer_mask(&e->fields.widgets, LAYERS_WIDTH, "Parent's layers", &layers))
        edit_layers(doc, layers, layers ? layers ^ before : UINT32_MAX);
}

static void set_transforms(document *doc, const cd_field *field, const cd_transform *before,
                           const cd_transform *after) {
    cd_error error;
    bool ok = true;
    history_begin(doc, "Transform");
    for (size_t i = 0; ok && i < doc->selection.objects.count; i++) {
        cd_transform own = cd_object_get_transform(doc->world, doc->selection.objects.items[i]);
        copy_difference(field, before, after, &own);
        ok = transform_object(doc, doc->selection.objects.items[i], &own, field->offset == 0, &error);
    }
    history_finish(doc, ok, &error);
}

static void draw_transform(editor *e, cd_object object) {
    static const cd_field fields[] = {
        CD_FIELD(cd_transform, position, CD_TYPE_VEC3, .help = "The position relative to the parent, in metres"),
        CD_FIELD(cd_transform, rotation, CD_TYPE_QUAT,
                 .help = "Euler angles relative to the parent, applied about Z, then X, then Y"),
        CD_FIELD(cd_transform, scale, CD_TYPE_VEC3, .help = "The scale along the object's local axes"),
    };
    document *doc = e->document;
    set_label_share(0.24f);
    for (const cd_field *field = fields; field < fields + COUNT_OF(fields); field++) {
        cd_transform before = cd_object_get_transform(doc->world, object), after = before;
        bool mixed = false;
        for (size_t i = 0; i < doc->selection.objects.count && i < MOST_COMPARED; i++) {
            cd_transform other = cd_object_get_transform(doc->world, doc->selection.objects.items[i]);
            mixed |= memcmp((char *)&other + field->offset, (char *)&before + field->offset, field->size) != 0;
        }
        mark_row(ui_get_space(), is_overridden(e, object, (cd_component){0}, field->name), mixed);
        if (edit_field(&e->fields.widgets, field, &after))
            set_transforms(doc, field, &before, &after);
    }
    set_label_share(0);
}

static void draw_label(editor *e, cd_object object) {
    document *doc = e->document;
    uint32_t label = cd_object_get_label(doc->world, object), inherited = 0;
    shown_field shown = {{"label", 0, sizeof label, CD_TYPE_UINT, .zero = "None",
                          .help = "The object's class, for datasets. With 0, it takes its parent's"}};
    bool mixed = false;
    for (cd_object above = object; !inherited && (above = cd_object_get_parent(doc->world, above)).id;)
        inherited = cd_object_get_label(doc->world, above);
    if (inherited)
        show_automatic(&shown, "%u", inherited);
    for (size_t i = 0; i < doc->selection.objects.count && i < MOST_COMPARED; i++)
        mixed |= cd_object_get_label(doc->world, doc->selection.objects.items[i]) != label;
    ui_take_space(0, 2);
    mark_row(ui_get_space(), is_overridden(e, object, (cd_component){0}, "label"), mixed);
    if (edit_field(&e->fields.widgets, &shown.field, &label))
        edit_label(doc, label);
}

static void draw_fields(editor *e, cd_object object, cd_component component) {
    document *doc = e->document;
    const cd_component_type *type = cd_component_get_type(doc->world, component);
    const char *stored = cd_component_get_stored(doc->world, component);
    if (type == &cd_camera_type && doc->selection.objects.count == 1) {
        bool is_main = cd_world_get_main_camera(doc->world).id == object.id;
        property("Main camera", "The Game panel and pictures of this scene use the main camera");
        if (ui_checkbox("main", &is_main))
            edit_main_camera(doc, object, is_main);
    }
    if (stored)
        draw_stored_fields(stored);
    else if (component.id == doc->layer_names.id)
        draw_layer_names(e);
    else
        draw_component_fields(e, component);
}

static bool is_shared(const document *doc, cd_component component) {
    for (size_t i = 0; i < doc->selection.objects.count && i < MOST_COMPARED; i++)
        if (!find_counterpart(doc->world, component, doc->selection.objects.items[i]).id)
            return false;
    return true;
}

/* One without a name holds an instance's changes to a component of a type that is not registered. */
static void draw_component(editor *e, cd_object object, cd_component component) {
    document *doc = e->document;
    char title[80];
    ui_rect heading;
    const char *name = cd_component_get_type_name(doc->world, component);
    make_label(title, sizeof title, name[0] ? name : "changes_to_the_prefab");
    bool open = section(title, true, 52, &heading), enabled = cd_component_is_enabled(doc->world, component);
    if (icon_button_at("enabled", left_part(right_part(heading, 52), 26), enabled ? ICON_EYE : ICON_EYE_SHUT, false,
                       "Enable or disable this component"))
        edit_enable_component(doc, component, !enabled);
    if (icon_button_at("remove", right_part(heading, 26), ICON_CLOSE, false, "Remove this component"))
        edit_remove_component(doc, component);
    else if (open && cd_component_get_type(doc->world, component))
        draw_fields(e, object, component);
}

static void draw_materials(editor *e, cd_object object) {
    const document *doc = e->document;
    const cd_mesh_renderer *renderer = find_data(doc->world, object, &cd_mesh_renderer_type);
    uint32_t parts = renderer ? cd_mesh_get_info(doc->assets, renderer->mesh).part_count : 0, count = 0;
    cd_material shown[MAX_MATERIALS];
    for (uint32_t part = 0; part < parts && count < MAX_MATERIALS; part++) {
        cd_material material = cd_mesh_renderer_get_material(doc->assets, renderer, part);
        bool fresh = material.id != 0;
        for (uint32_t i = 0; i < count; i++)
            fresh &= shown[i].id != material.id;
        for (size_t i = 0; i < doc->selection.objects.count && i < MOST_COMPARED; i++) {
            const cd_mesh_renderer *other =
                find_data(doc->world, doc->selection.objects.items[i], &cd_mesh_renderer_type);
            fresh &= cd_mesh_renderer_get_material(doc->assets, other, part).id == material.id;
        }
        if (!fresh)
            continue;
        char title[160];
        const char *name = cd_asset_get_name(doc->assets, material.id);
        snprintf(title, sizeof title, "Material%s%s", name[0] ? ": " : "", name);
        shown[count++] = material;
        ui_push_id(material.id);
        if (section(title, count == 1, 0, NULL))
            draw_material(e, material);
        ui_pop_id();
    }
}

static int compare_types(const void *left, const void *right) {
    return strcmp((*(const cd_component_type *const *)left)->name, (*(const cd_component_type *const *)right)->name);
}

/* Gives the one that is chosen, or NULL. Enter takes the first. */
static const cd_component_type *offer_types(editor *e, const cd_component_type **types, size_t count,
                                            bool *takes_first) {
    const cd_component_type *chosen = NULL;
    if (count > 0)
        qsort(types, count, sizeof(cd_component_type *), compare_types);
    for (size_t i = 0; i < count; i++) {
        char title[80];
        make_label(title, sizeof title, types[i]->name);
        if (contains(title, e->fields.search) && (ui_option((uintptr_t)types[i], title, false) || *takes_first)) {
            chosen = types[i];
            *takes_first = false;
        }
    }
    return chosen;
}

/* The plugins' types come first. The camera's world has only the built-in ones. */
static void draw_adding(editor *e) {
    ARRAY(const cd_component_type *) types = {0};
    const cd_component_type *type;
    ui_take_space(0, 2);
    if (button("Add component", ui_get_space().width, BUTTON_PLAIN, NULL)) {
        e->fields.search[0] = 0;
        ui_open_popup("types");
    }
    if (!ui_begin_popup("types"))
        return;
    for (int i = 0; i < MAX_PLUGINS; i++)
        for (uint32_t k = 0; (type = cd_plugin_get_type(e->plugins.loaded[i], k)); k++)
            (void)PUSH(&types, type);
    size_t own_count = types.count;
    for (uint32_t i = 0; (type = cd_world_get_type(e->camera.world, i)); i++)
        if (type != &cd_prefab_type && type != &cd_layer_names_type)
            (void)PUSH(&types, type);
    ui_text_field("search", 220, e->fields.search, sizeof e->fields.search, "Search", ui_is_appearing());
    bool takes_first = ui_is_pressed(CD_KEY_ENTER, 0) && e->fields.search[0];
    ui_begin_list("types", 220, 300);
    const cd_component_type *chosen = offer_types(e, types.items, own_count, &takes_first);
    if (own_count > 0)
        ui_separator();
    type = types.items ? offer_types(e, types.items + own_count, types.count - own_count, &takes_first) : NULL;
    ui_end_scrolling();
    if (chosen || type) {
        edit_add_component(e->document, chosen ? chosen : type);
        ui_close_popup();
    }
    free(types.items);
    ui_end_popup();
}

void draw_inspector(editor *e) {
    document *doc = e->document;
    cd_object object = doc->selected;
    char layer_names[sizeof(cd_layer_names)] = ""; /* a copy, since an edit may remove them */
    if (!object.id) {
        draw_hint("Select an object to see it here");
        return;
    }
    snprintf(layer_names, sizeof layer_names, "%s", get_layer_names(e) ? get_layer_names(e) : "");
    e->fields.widgets.layer_names = layer_names;
    ui_begin_scrolling("rows", 0, 8);
    ui_push_id(object.id);
    draw_heading(e, object);
    find_differences(e);
    if (section("Transform", true, 0, NULL))
        draw_transform(e, object);
    cd_component component;
    for (size_t i = 0; (component = get_component_at(doc->world, object, i)).id; i++) {
        ui_push_id(i);
        if (cd_component_get_type(doc->world, component) != &cd_prefab_type && is_shared(doc, component))
            draw_component(e, object, component);
        ui_pop_id();
    }
    draw_prefab(e);
    draw_materials(e, object);
    draw_adding(e);
    draw_label(e, object);
    ui_pop_id();
    ui_end_scrolling();
    e->fields.widgets.layer_names = NULL;
}
