/* The edits that menus and panels share. */
#include "../editor.h"

#include <math.h>

const char *get_preset_name(preset which) {
    static const char *const names[PRESET_COUNT] = {"Empty",       "Cube",       "Sphere", "Plane",
                                                    "Point light", "Spot light", "Sun",    "Camera"};
    return names[which];
}

cd_mesh make_shape(cd_assets *assets, preset which, cd_error *error) {
    return which == PRESET_CUBE     ? cd_mesh_create_box(assets, (cd_vec3){1, 1, 1}, error)
           : which == PRESET_SPHERE ? cd_mesh_create_sphere(assets, 0.5, 0, error)
                                    : cd_mesh_create_plane(assets, 4, 4, error);
}

static bool add_shape(document *doc, cd_object object, preset which, double size, cd_error *error) {
    cd_material_desc grey = cd_material_defaults();
    grey.base_color = (cd_color){0.6f, 0.6f, 0.6f};
    cd_mesh_renderer renderer = {make_shape(doc->assets, which, error),
                                 cd_material_create(doc->assets, get_preset_name(which), &grey, error)};
    bool ok = renderer.mesh.id && renderer.material.id &&
              cd_component_add(doc->world, object, &cd_mesh_renderer_type, &renderer, error).id &&
              cd_object_set_scale(doc->world, object, (cd_vec3){size, size, size}, error);
    cd_asset_release(doc->assets, renderer.mesh.id);
    cd_asset_release(doc->assets, renderer.material.id);
    return ok;
}

/* It stands above what the view is centred on, and is bright enough to show there. */
static bool add_light(cd_world *world, cd_object object, preset which, cd_vec3 target, double size, cd_error *error) {
    cd_light light = *(const cd_light *)cd_light_type.defaults;
    light.kind = which == PRESET_SUN ? CD_LIGHT_DIRECTIONAL : which == PRESET_SPOT_LIGHT ? CD_LIGHT_SPOT : light.kind;
    light.intensity = which == PRESET_SUN ? 3 : (float)(10 * size * size);
    cd_vec3 place = cd_vec3_add(target, cd_vec3_scale((cd_vec3){0.6, 1.2, 0.6}, size));
    return cd_object_set_position(world, object, place, error) &&
           cd_object_look_at(world, object, target, (cd_vec3){0, 1, 0}, error) &&
           cd_component_add(world, object, &cd_light_type, &light, error).id;
}

static bool fill_object(editor *e, cd_object object, preset which, cd_error *error) {
    cd_world *world = e->document->world;
    cd_vec3 target = camera_get_target(&e->camera);
    double size = pow(10, round(log10(camera_get_distance(&e->camera) / 6)));
    cd_matrix pose = camera_get_pose(&e->camera);
    if (which == PRESET_CAMERA)
        return cd_object_set_world_matrix(world, object, &pose, error) &&
               cd_component_add(world, object, &cd_camera_type, camera_get_lens(&e->camera), error).id;
    if (which >= PRESET_POINT_LIGHT)
        return add_light(world, object, which, target, size, error);
    return cd_object_set_position(world, object, target, error) &&
           (which == PRESET_EMPTY || add_shape(e->document, object, which, size, error));
}

static bool finish_creating(editor *e, const char *label, cd_object object, bool ok, cd_error *error) {
    if (check(e, ok && history_note_creation(e->document, label, object, error), error))
        return true;
    cd_object_destroy(e->document->world, object, NULL);
    return false;
}

void create_object(editor *e, preset which, cd_object parent) {
    cd_error error;
    cd_world *world = e->document->world;
    cd_object object = cd_object_create(world, &(cd_object_desc){get_preset_name(which)}, &error);
    bool ok = object.id && fill_object(e, object, which, &error) &&
              cd_object_set_parent(world, object, parent, CD_KEEP_WORLD, &error);
    if (finish_creating(e, "Create", object, ok, &error))
        e->document->selected = object;
}

void duplicate_selected(editor *e) {
    cd_error error;
    cd_world *world = e->document->world;
    cd_object original = e->document->selected;
    cd_object copy = cd_object_instantiate(world, original, cd_object_get_parent(world, original), &error);
    bool ok = copy.id && cd_object_set_sibling_index(world, copy, get_sibling_index(world, original) + 1, &error);
    if (finish_creating(e, "Duplicate", copy, ok, &error))
        e->document->selected = copy;
}

/* New objects come last. Several get a parent that is named after the file, so that one change undoes them. */
bool import_file(editor *e, const char *path, cd_error *error) {
    document *doc = e->document;
    cd_world *world = doc->world;
    cd_object group = cd_object_create(world, &(cd_object_desc){get_file_name(path)}, error);
    bool was_empty = doc->object_count == 0, ok = group.id && cd_world_load(world, path, error);
    cd_object top = ok ? cd_object_get_next_sibling(world, group) : CD_NO_OBJECT;
    if (!top.id || cd_object_get_next_sibling(world, top).id)
        top = group;
    for (cd_object each; ok && top.id == group.id && (each = cd_object_get_next_sibling(world, group)).id;)
        ok = cd_object_set_parent(world, each, group, CD_KEEP_LOCAL, error);
    if (top.id != group.id)
        cd_object_destroy(world, group, NULL);
    history_seal(doc);
    if (!ok || !history_note_creation(doc, "Import", top, error)) {
        cd_object_destroy(world, top, NULL);
        return false;
    }
    history_seal(doc);
    doc->selected = top;
    if (was_empty)
        camera_reset(e);
    return true;
}

void delete_selected(editor *e) {
    cd_error error;
    document *doc = e->document;
    check(e,
          history_note_object(doc, "Delete", doc->selected, &error) &&
              cd_object_set_parent(doc->world, doc->selected, doc->trash, CD_KEEP_LOCAL, &error),
          &error);
}

void rename_object(editor *e, cd_object object, const char *name) {
    cd_error error;
    document *doc = e->document;
    if (strcmp(name, cd_object_get_name(doc->world, object)) != 0)
        check(e,
              history_note_object(doc, "Rename", object, &error) &&
                  cd_object_set_name(doc->world, object, name, &error),
              &error);
}

void toggle_object(editor *e, cd_object object) {
    cd_error error;
    document *doc = e->document;
    bool active = cd_object_is_active(doc->world, object);
    check(e,
          history_note_object(doc, active ? "Hide" : "Show", object, &error) &&
              cd_object_set_active(doc->world, object, !active, &error),
          &error);
}

void set_object_layers(editor *e, cd_object object, uint32_t layers) {
    cd_error error;
    document *doc = e->document;
    check(e,
          history_note_object(doc, "Change layers", object, &error) &&
              cd_object_set_layers(doc->world, object, layers, &error),
          &error);
}

void set_main_camera(editor *e, cd_object object, bool is_main) {
    cd_error error;
    document *doc = e->document;
    check(e,
          history_note_object(doc, "Change main camera", object, &error) &&
              cd_world_set_main_camera(doc->world, is_main ? object : CD_NO_OBJECT, &error),
          &error);
}

void transform_object(editor *e, const char *label, cd_object object, const cd_transform *transform, bool only_moved) {
    cd_error error;
    document *doc = e->document;
    check(e,
          history_note_object(doc, label, object, &error) &&
              (only_moved ? cd_object_set_position(doc->world, object, transform->position, &error)
                          : cd_object_set_transform(doc->world, object, transform, &error)),
          &error);
}

void move_object(editor *e, cd_object object, cd_object parent, cd_object before) {
    cd_error error;
    cd_world *world = e->document->world;
    check(e,
          history_note_object(e->document, "Reparent", object, &error) &&
              cd_object_set_parent(world, object, parent, CD_KEEP_WORLD, &error) &&
              (!before.id || cd_object_set_sibling_index(world, object, get_sibling_index(world, before), &error)),
          &error);
}

void change_component(editor *e, cd_component component, const cd_component_type *type, const void *data) {
    cd_error error;
    document *doc = e->document;
    if (component.id) {
        check(e, history_edit_component(doc, "Edit", component, data, &error), &error);
        return;
    }
    char name[64];
    make_label(name, sizeof name, type->name);
    cd_object object = cd_object_create(doc->world, &(cd_object_desc){name}, &error);
    finish_creating(e, "Edit", object, object.id && add_exactly(doc->world, object, type, data, &error).id, &error);
    document_settle(doc);
}

cd_render_settings get_settings(const editor *e) {
    const cd_render_settings *own = cd_component_get_data(e->document->world, e->document->settings);
    return own ? *own : e->options->render.settings;
}

cd_sky_light get_sky(const editor *e) {
    const cd_sky_light *own = cd_component_get_data(e->document->world, e->document->sky);
    cd_sky_light sky = cd_sky_light_defaults();
    sky.environment = e->document->studio;
    return own ? *own : sky;
}
