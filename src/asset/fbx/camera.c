/* A camera has a film gate, a picture with a shape of its own, and a rule that fits the one to the other. */
#include "asset/fbx/fbx.h"

#define MILLIMETRES 25.4 /* in an inch */
#define ZOOM_WIDTH 30    /* the units that an orthographic camera sees at a zoom of 1, except from Blender */
#define DEFAULT_FOV 40   /* degrees */

enum { /* AspectRatioMode */
    FIXED_RATIO = 1,
    FIXED_WIDTH = 3,
    FIXED_HEIGHT
};

enum { /* GateFit */
    FIT_VERTICAL = 1,
    FIT_HORIZONTAL,
    FIT_FILL,
    FIT_OVERSCAN
};

enum { /* ApertureMode */
    BOTH_ANGLES,
    HORIZONTAL_ANGLE,
    VERTICAL_ANGLE,
    FOCAL_LENGTH
};

static double get(const cd_fbx *fbx, const cd_fbx_node *node, const char *name, double otherwise) {
    return cd_fbx_get_number(&fbx->file, node->camera, name, otherwise);
}

static double get_aspect(const cd_fbx *fbx, const cd_fbx_node *node, double film) {
    double width = get(fbx, node, "AspectWidth", 0), height = get(fbx, node, "AspectHeight", 0);
    double mode = get(fbx, node, "AspectRatioMode", 0);
    double aspect = mode == FIXED_WIDTH ? 1 / height : mode == FIXED_HEIGHT ? width : width / height;
    return aspect > 0 && isfinite(aspect) ? aspect : film > 0 && isfinite(film) ? film : 1;
}

static double get_half_tangent(const cd_fbx *fbx, const cd_fbx_node *node, const char *name) {
    return tan(get(fbx, node, name, DEFAULT_FOV) * CD_FBX_RADIANS / 2);
}

cd_model_camera cd_fbx_get_camera(const cd_fbx *fbx, const cd_fbx_node *node) {
    double width = get(fbx, node, "FilmWidth", 0.816), height = get(fbx, node, "FilmHeight", 0.612);
    double film = width / height, aspect = get_aspect(fbx, node, film), fit = get(fbx, node, "GateFit", 0);
    bool across = fit == FIT_HORIZONTAL || (fit == FIT_FILL && aspect > film) || (fit == FIT_OVERSCAN && aspect < film);
    cd_model_camera camera = {"", get(fbx, node, "CameraProjectionType", 0) == 1, .aspect = aspect};
    camera.near_plane = fmax(get(fbx, node, "NearPlane", 0) * fbx->unit, 0);
    camera.far_plane = get(fbx, node, "FarPlane", 0) * fbx->unit;
    if (camera.far_plane <= camera.near_plane)
        camera.far_plane = 0;
    if (camera.orthographic) {
        double side = fabs(get(fbx, node, "OrthoZoom", 1)) * (fbx->from_blender ? 1 : ZOOM_WIDTH * fbx->unit);
        camera.height = (side > 0 ? side : 1) / ((fbx->from_blender ? aspect > 1 : across) ? aspect : 1);
        return camera;
    }
    double mode = get(fbx, node, "ApertureMode", VERTICAL_ANGLE), tangent = get_half_tangent(fbx, node, "FieldOfView");
    if (mode == BOTH_ANGLES)
        tangent = get_half_tangent(fbx, node, "FieldOfViewY");
    else if (mode == HORIZONTAL_ANGLE)
        tangent /= aspect;
    else if (mode == FOCAL_LENGTH)
        tangent = (across ? width / aspect : height) * MILLIMETRES / (2 * get(fbx, node, "FocalLength", 0));
    camera.fov = 2 * atan(tangent);
    if (!(camera.fov > 0 && camera.fov < CD_PI))
        camera.fov = DEFAULT_FOV * CD_FBX_RADIANS;
    return camera;
}
