/* The small scenes that thumbnails are pictures of. */
#include "../editor.h"

#include <math.h>

#define BACKGROUND {0.036f, 0.04f, 0.05f}

static cd_object show(cd_world *world, cd_mesh mesh, cd_material material, cd_error *error) {
    cd_object object = mesh.id ? cd_object_create(world, &(cd_object_desc){0}, error) : CD_NO_OBJECT;
    return object.id &&
                   cd_component_add(world, object, &cd_mesh_renderer_type, &(cd_mesh_renderer){mesh, material}, error)
                       .id
               ? object
               : CD_NO_OBJECT;
}

static bool show_ball(cd_world *world, cd_material material, cd_error *error) {
    cd_mesh ball = cd_mesh_create_sphere(cd_world_get_assets(world), 0.45, 32, error);
    bool ok = show(world, ball, material, error).id != 0;
    cd_asset_release(cd_world_get_assets(world), ball.id);
    return ok;
}

static bool show_texture(cd_world *world, cd_texture texture, cd_error *error) {
    cd_assets *assets = cd_world_get_assets(world);
    cd_texture_info info = cd_texture_get_info(assets, texture);
    double longer = fmax(fmax(info.width, info.height), 1);
    cd_material_desc desc = cd_material_defaults();
    desc.unlit = true;
    desc.maps[CD_MAP_BASE_COLOR].texture = texture;
    cd_mesh plane =
        cd_mesh_create_plane(assets, fmax(info.width / longer, 0.02), fmax(info.height / longer, 0.02), error);
    cd_material material = cd_material_create(assets, "", &desc, error);
    cd_object object = material.id ? show(world, plane, material, error) : CD_NO_OBJECT;
    cd_asset_release(assets, plane.id);
    cd_asset_release(assets, material.id);
    return object.id && cd_object_rotate(world, object, (cd_vec3){1, 0, 0}, CD_PI / 2, error);
}

static bool add(cd_world *world, const cd_component_type *type, const void *data, cd_error *error) {
    cd_object object = cd_object_create(world, &(cd_object_desc){0}, error);
    return object.id && cd_component_add(world, object, type, data, error).id;
}

bool stage_asset(cd_world *world, item_kind kind, cd_asset asset, cd_render_desc *desc, cd_error *error) {
    static const cd_matrix in_front = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 2}}};
    *desc = (cd_render_desc){
        THUMBNAIL_SIZE,
        THUMBNAIL_SIZE,
        {.pose = &in_front, .height = 1},
        .outputs = CD_OUTPUT_BIT(CD_OUTPUT_COLOR),
        .cut = true,
        .settings = {CD_BACKGROUND_COLOR, BACKGROUND, .samples = 4, .effects = CD_OFF, .given = UINT64_MAX}};
    switch (kind) {
    case ITEM_MATERIAL:
        return show_ball(world, (cd_material){asset}, error);
    case ITEM_TEXTURE:
        return show_texture(world, (cd_texture){asset}, error);
    case ITEM_FONT:
        return add(world, &cd_text_type, &(cd_text){"Ag", 0.6f, .font = {asset}, .align = CD_ALIGN_CENTER}, error);
    case ITEM_ENVIRONMENT:
        desc->camera = (cd_camera_choice){.pose = &in_front, .fov = CD_PI / 2};
        desc->settings.background = CD_BACKGROUND_ENVIRONMENT;
        return add(world, &cd_sky_light_type, &(cd_sky_light){{asset}, {1, 1, 1}, 1}, error);
    default:
        desc->camera = (cd_camera_choice){.frame = kind != ITEM_SCENE};
        return !asset || (kind == ITEM_MESH ? show(world, (cd_mesh){asset}, (cd_material){0}, error)
                                            : cd_model_instantiate(world, (cd_model){asset}, CD_NO_OBJECT, error))
                             .id;
    }
}
