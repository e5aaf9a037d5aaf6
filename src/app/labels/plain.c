/* The pictures that labels are taken from, which need no light. */
#include "app/labels/labels.h"

#include "base/error.h"
#include "world/view.h"

#include <candela/views.h>

bool cd_world_plan_plain(cd_world *world, const cd_render_desc *desc, cd_plain_picture *plain, cd_error *error) {
    if (desc->viewport_count > 0)
        return cd_fail(error, CD_ERROR_ARGUMENT, "a picture that is composed of viewports has no labels");
    bool sized = desc->width || desc->height;
    cd_render_settings own = cd_world_resolve_settings(world, &desc->settings, false);
    *plain = (cd_plain_picture){
        sized ? desc->width : CD_DEFAULT_WIDTH,
        sized ? desc->height : CD_DEFAULT_HEIGHT,
        .settings = {.background = desc->backdrop.id ? CD_BACKGROUND_COLOR : own.background, /* it covers low queues */
                     .exposure = 1,
                     .samples = 1,
                     .raster = own.raster,
                     .culling = own.culling == CD_CULLING_OFF ? CD_CULLING_OFF : CD_CULLING_FRUSTUM,
                     .lod_error = own.pipeline == CD_SHADING_PATH_TRACED ? 0 : own.lod_error,
                     .effects = CD_OFF,
                     .point_size = own.point_size,
                     .line_width = own.line_width,
                     .graph.timing = CD_OFF,
                     .given = UINT64_MAX},
    };
    /* It has no ground, but must be framed as the picture that has. */
    cd_camera_choice choice = desc->camera;
    bool frames_shadow = !choice.pose && !choice.shadow.exists && !cd_world_choose_camera(world, &choice).id;
    return (!frames_shadow || cd_render_find_shadow(world, desc, &choice.shadow, error)) &&
           cd_world_get_view(world, &choice, plain->width, plain->height, &plain->view, error);
}

cd_render_desc cd_plain_picture_describe(const cd_plain_picture *plain) {
    static const cd_sky_light darkness;
    cd_camera_choice camera = cd_view_get_choice(&plain->view, plain->height);
    return (cd_render_desc){plain->width, plain->height, camera, &darkness, .settings = plain->settings};
}

cd_matrix cd_view_get_extrinsics(const cd_view *view) {
    static const cd_matrix turn = {{{1}, {0, -1}, {0, 0, -1}}};
    cd_matrix inverse = cd_matrix_identity();
    cd_matrix_invert(&view->pose, &inverse);
    return cd_matrix_multiply(&turn, &inverse);
}
