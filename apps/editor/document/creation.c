/* New objects: from the Create menu, and from files. */
#include "document.h"

#include <math.h>

const char *get_preset_name(preset which) {
    static const char *const names[PRESET_COUNT] = {"Empty",       "Cube",       "Sphere", "Plane",
                                                    "Point light", "Spot light", "Sun",    "Camera",
                                                    "Particles",   "Fog",        "Text",   "Trigger"};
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
    cd_light light = cd_light_defaults();
    light.kind = which == PRESET_SUN ? CD_LIGHT_DIRECTIONAL : which == PRESET_SPOT_LIGHT ? CD_LIGHT_SPOT : light.kind;
    light.intensity = which == PRESET_SUN ? 3 : (float)(10 * size * size);
    cd_vec3 place = cd_vec3_add(target, cd_vec3_scale((cd_vec3){0.6, 1.2, 0.6}, size));
    return cd_object_set_position(world, object, place, error) &&
           cd_object_look_at(world, object, target, (cd_vec3){0, 1, 0}, error) &&
           cd_component_add(world, object, &cd_light_type, &light, error).id;
}

static bool fill_object(document *doc, cd_object object, preset which, const viewpoint *view, cd_error *error) {
    static const cd_component_type *const types[PRESET_COUNT] = {
        [PRESET_PARTICLES] = &cd_particles_type, [PRESET_FOG] = &cd_fog_type, [PRESET_TRIGGER] = &cd_trigger_type};
    cd_world *world = doc->world;
    double distance = cd_vec3_length(cd_vec3_subtract(view->target, cd_matrix_get_column(&view->pose, 3)));
    double size = pow(10, round(log10(distance / 6)));
    if (which == PRESET_CAMERA)
        return cd_object_set_world_matrix(world, object, &view->pose, error) &&
               cd_component_add(world, object, &cd_camera_type, &view->lens, error).id;
    if (which >= PRESET_POINT_LIGHT && which <= PRESET_SUN)
        return add_light(world, object, which, view->target, size, error);
    if (!cd_object_set_position(world, object, view->target, error))
        return false;
    if (which == PRESET_TEXT)
        return cd_component_add(world, object, &cd_text_type, &(cd_text){"Text", .align = CD_ALIGN_CENTER}, error).id;
    return types[which] ? cd_component_add(world, object, types[which], NULL, error).id != 0
                        : which == PRESET_EMPTY || add_shape(doc, object, which, size, error);
}

static bool finish_creating(document *doc, cd_object object, bool ok, cd_error *error) {
    ok = ok && make_name_unique(doc->world, object, error) && history_note_creation(doc, object, error);
    if (ok)
        select_only(doc, object);
    else
        cd_object_destroy(doc->world, object, NULL);
    history_finish(doc, ok, error);
    history_seal(doc);
    return ok;
}

bool edit_create(document *doc, preset which, cd_object parent, const viewpoint *view) {
    cd_error error;
    history_begin(doc, "Create");
    cd_object object = cd_object_create(doc->world, &(cd_object_desc){get_preset_name(which)}, &error);
    bool ok = object.id && fill_object(doc, object, which, view, &error) &&
              cd_object_set_parent(doc->world, object, parent, CD_KEEP_WORLD, &error);
    return finish_creating(doc, object, ok, &error);
}

/* The parent may have gone while the file was read. */
static bool place_object(document *doc, cd_object object, const placement *place, cd_error *error) {
    cd_world *world = doc->world;
    if (document_has(doc, place->parent) && !cd_object_set_parent(world, object, place->parent, CD_KEEP_LOCAL, error))
        return false;
    if (!place->rests)
        return true;
    cd_vec3 origin = cd_object_get_world_position(world, object);
    cd_vec3 shift = find_resting_shift(cd_object_get_bounds(world, object), origin, place->point, place->normal);
    return cd_object_set_world_position(world, object, cd_vec3_add(origin, shift), error);
}

/* The first note holds the main camera from before, since the copy may name one. */
bool edit_import(document *doc, const cd_world *from, const char *name, const placement *place) {
    cd_error error;
    cd_world *world = doc->world;
    history_begin(doc, "Import");
    cd_object group = cd_object_create(world, &(cd_object_desc){name}, &error), top = group;
    bool ok = group.id && history_note_creation(doc, group, &error) &&
              cd_world_copy(world, group, from, CD_NO_OBJECT, &error);
    cd_object first = ok ? cd_object_get_first_child(world, group) : CD_NO_OBJECT;
    if (first.id && !cd_object_get_next_sibling(world, first).id) {
        top = first;
        ok = cd_object_set_parent(world, top, CD_NO_OBJECT, CD_KEEP_LOCAL, &error) &&
             cd_object_set_parent(world, group, doc->trash, CD_KEEP_LOCAL, &error);
    }
    return finish_creating(doc, top, ok && place_object(doc, top, place, &error), &error);
}

bool edit_instantiate(document *doc, const char *prefab, const placement *place) {
    cd_error error;
    history_begin(doc, "Import");
    cd_object root = cd_prefab_instantiate(doc->world, prefab, CD_NO_OBJECT, &error);
    return finish_creating(doc, root, root.id && place_object(doc, root, place, &error), &error);
}

bool edit_show_mesh(document *doc, cd_mesh mesh, const placement *place) {
    cd_error error;
    history_begin(doc, "Create");
    cd_object object = cd_object_create(doc->world, &(cd_object_desc){cd_asset_get_name(doc->assets, mesh.id)}, &error);
    bool ok = object.id &&
              cd_component_add(doc->world, object, &cd_mesh_renderer_type, &(cd_mesh_renderer){mesh}, &error).id &&
              place_object(doc, object, place, &error);
    return finish_creating(doc, object, ok, &error);
}
