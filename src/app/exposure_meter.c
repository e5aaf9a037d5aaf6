/* One gain of automatic exposure for several pictures. */
#include "app/engine.h"
#include "base/error.h"

#include <math.h>

#define METER_SIDE 96 /* pixels, along the longer side */
#define METER_PATHS 8

bool cd_exposure_meter_add(cd_exposure_meter *meter, cd_world *world, const cd_render_desc *desc, cd_error *error) {
    if (!meter || !world || !desc)
        return cd_fail(error, CD_ERROR_ARGUMENT, "metering needs a meter, a world and a description");
    cd_render_settings settings = cd_world_resolve_settings(world, &desc->settings, false);
    if (settings.exposure > 0 || settings.view != CD_VIEW_FINAL)
        return true;
    bool sized = desc->width || desc->height;
    uint32_t width = sized ? desc->width : CD_DEFAULT_WIDTH, height = sized ? desc->height : CD_DEFAULT_HEIGHT;
    cd_view view;
    cd_camera_choice choice = desc->camera;
    if ((!choice.pose && !cd_render_find_shadow(world, desc, &choice.shadow, error)) ||
        !cd_world_get_view(world, &choice, width, height, &view, error))
        return false;

    double scale = fmin((double)METER_SIDE / CD_MAX(width, height), 1);
    cd_render_desc small = {.width = (uint32_t)fmax(round(width * scale), 1),
                            .height = (uint32_t)fmax(round(height * scale), 1),
                            .camera = {.pose = &view.pose,
                                       .near_plane = view.near_plane,
                                       .far_plane = view.far_plane,
                                       .layer_mask = view.layer_mask,
                                       .lens = view.lens},
                            .environment = desc->environment,
                            .outputs = CD_OUTPUT_BIT(CD_OUTPUT_COLOR),
                            .settings = settings};
    small.settings.denoise = false;
    small.settings.render_scale = 1;
    small.settings.samples = settings.pipeline == CD_SHADING_PATH_TRACED ? METER_PATHS : 1;
    if (view.orthographic) {
        small.camera.height = height / view.fy;
    } else if (view.lens.model != CD_LENS_PANORAMA) {
        small.camera.fx = view.fx * scale;
        small.camera.fy = view.fy * scale;
        small.camera.cx = (view.cx + 0.5) * scale - 0.5;
        small.camera.cy = (view.cy + 0.5) * scale - 0.5;
    }
    cd_viewport *viewport = cd_viewport_create(world, NULL, error); /* so that no other picture's history sees it */
    cd_picture *picture =
        viewport ? cd_request_render(world, &(cd_request){&small, viewport, CD_USE_STILLS, true, true}, error) : NULL;
    cd_viewport_destroy(viewport);
    if (!picture)
        return false;
    bool metered = picture->stats.metered > 0;
    if (meter->gain == 0 || metered > meter->has_surfaces ||
        (metered == meter->has_surfaces && picture->stats.exposure < meter->gain))
        *meter = (cd_exposure_meter){picture->stats.exposure, metered};
    cd_picture_destroy(picture);
    return true;
}

float cd_exposure_meter_get_gain(const cd_exposure_meter *meter) {
    return meter ? meter->gain : 0;
}
