/* From a choice of camera to a view, with automatic framing. */
#include "world/view.h"

#include "base/error.h"
#include "base/lens.h"
#include "world/extract/mirror.h"

#include <math.h>
#include <string.h>

#define FRAMING_FOV (35 * CD_PI / 180) /* a longer lens flatters a lone model */
#define FRAMING_AZIMUTH (30 * CD_PI / 180)
#define FRAMING_ELEVATION (20 * CD_PI / 180)
#define FRAMING_FILL 0.86 /* of the picture's side, where the model is tightest */
#define SHADOW_FILL 0.93  /* the same with a shadow, which leaves room round the model by itself */

static bool is_length(double value) {
    return value >= 0 && isfinite(value);
}

static bool check_lens(const cd_camera_choice *choice, cd_error *error) {
    const cd_lens *lens = &choice->lens;
    if ((unsigned)lens->model > CD_LENS_PANORAMA)
        return cd_fail(error, CD_ERROR_ARGUMENT, "%d is no model of a lens", (int)lens->model);
    for (size_t i = 0; i < CD_COUNT_OF(lens->terms); i++)
        if (!(fabs(lens->terms[i]) <= 1e3))
            return cd_fail(error, CD_ERROR_ARGUMENT, "a lens's coefficients must lie between -1000 and 1000");
    if (cd_lens_bends(lens) && choice->height != 0)
        return cd_fail(error, CD_ERROR_ARGUMENT, "an orthographic camera has no distortion, fisheye or panorama");
    return lens->model != CD_LENS_PANORAMA || (choice->fov == 0 && choice->fx == 0) ||
           cd_fail(error, CD_ERROR_ARGUMENT,
                   "a panorama shows every direction, so it takes no angle and no intrinsics");
}

static bool check_choice(const cd_camera_choice *choice, cd_error *error) {
    bool calibrated = choice->fx != 0 || choice->fy != 0;
    if ((choice->fov != 0) + (choice->height != 0) + calibrated > 1)
        return cd_fail(error, CD_ERROR_ARGUMENT,
                       "a camera takes one of an angle, a height and intrinsics, not several");
    bool is_wide = choice->lens.model == CD_LENS_FISHEYE && choice->fov <= 2 * CD_PI;
    if (!(choice->fov >= 0 && (choice->fov < CD_PI || is_wide)) || !is_length(choice->height))
        return cd_fail(error, CD_ERROR_ARGUMENT,
                       "a camera's angle must be below 180 degrees, or a fisheye's up to 360, and its height above 0");
    if (calibrated &&
        !(choice->fx > 0 && choice->fy > 0 && isfinite(choice->fx + choice->fy + choice->cx + choice->cy)))
        return cd_fail(error, CD_ERROR_ARGUMENT, "a camera's intrinsics must be finite, with focal lengths above 0");
    if (!isfinite(choice->near_plane + choice->far_plane + cd_vec3_length(choice->up)))
        return cd_fail(error, CD_ERROR_ARGUMENT, "a camera's planes and up must be finite");
    for (int i = 0; choice->pose && i < 12; i++)
        if (!isfinite(choice->pose->m[i / 4][i % 4]))
            return cd_fail(error, CD_ERROR_ARGUMENT, "a camera's pose must be finite");
    return check_lens(choice, error);
}

static bool find_camera(cd_world *world, const cd_camera_choice *choice, const cd_component_record **camera,
                        cd_error *error) {
    *camera = NULL;
    if (choice->frame)
        return true;
    if (!choice->object.id) {
        *camera = choice->pose ? NULL : cd_world_get_first(world, CD_ROLE_CAMERA);
        return true;
    }
    if (!cd_node_require(world, choice->object, error))
        return false;
    *camera = cd_node_get_camera(cd_node_get(world, choice->object));
    return *camera || cd_fail(error, CD_ERROR_ARGUMENT, "the object \"%s\" has no camera",
                              cd_object_get_name(world, choice->object));
}

cd_object cd_world_choose_camera(cd_world *world, const cd_camera_choice *choice) {
    const cd_component_record *camera;
    return (cd_object){find_camera(world, choice, &camera, NULL) && camera ? camera->node->handle : 0};
}

static double choose_plane(double chosen, double own) {
    return chosen != 0 ? fmax(chosen, 0) : own;
}

static cd_lens choose_lens(const cd_camera_choice *choice, const cd_camera *camera) {
    cd_lens own = {camera->lens};
    memcpy(own.terms, camera->lens_terms, sizeof own.terms);
    bool is_replaced = cd_lens_bends(&choice->lens) || choice->height != 0 || choice->fx != 0 ||
                       camera->projection == CD_PROJECTION_ORTHOGRAPHIC ||
                       (own.model == CD_LENS_PANORAMA && choice->fov != 0);
    return is_replaced ? choice->lens : own;
}

static cd_view make_lens(const cd_camera_choice *choice, cd_camera camera, uint32_t width, uint32_t height) {
    cd_view view = {
        .cx = (width - 1.0) / 2,
        .cy = (height - 1.0) / 2,
        .near_plane = choose_plane(choice->near_plane, camera.near_plane),
        .far_plane = choose_plane(choice->far_plane, camera.far_plane),
        .layer_mask = choice->layer_mask  ? choice->layer_mask
                      : camera.layer_mask ? camera.layer_mask
                                          : UINT32_MAX,
        .lens = choose_lens(choice, &camera),
    };
    if (view.lens.model == CD_LENS_PANORAMA) {
        view.fx = width / (2 * CD_PI);
        view.fy = height / CD_PI;
        return view;
    }
    if (choice->fx != 0)
        return (cd_view){.fx = choice->fx,
                         choice->fy,
                         choice->cx,
                         choice->cy,
                         view.near_plane,
                         view.far_plane,
                         .layer_mask = view.layer_mask,
                         .lens = view.lens};
    view.orthographic = choice->height != 0 || (choice->fov == 0 && camera.projection == CD_PROJECTION_ORTHOGRAPHIC &&
                                                !cd_lens_bends(&view.lens));
    double fov = choice->fov != 0 ? choice->fov : camera.fov > 0 ? camera.fov : CD_DEFAULT_FOV;
    double full = choice->height != 0 ? choice->height : camera.height > 0 ? camera.height : CD_DEFAULT_VIEW_HEIGHT;
    bool keeps_frame = choice->fov == 0 && choice->height == 0 && camera.aspect > 0;
    double rows = keeps_frame ? fmin(height, width / camera.aspect) : height; /* that the frame's height covers */
    view.fx = view.fy = rows / (view.orthographic ? full : view.lens.model == CD_LENS_FISHEYE ? fov : 2 * tan(fov / 2));
    return view;
}

/* Keeps the place and the line of sight, and drops scale, shear and mirroring. */
static cd_matrix make_rigid(const cd_matrix *matrix) {
    cd_matrix pose = cd_matrix_look_at(cd_matrix_get_column(matrix, 2), (cd_vec3){0}, cd_matrix_get_column(matrix, 1));
    for (int row = 0; row < 3; row++)
        pose.m[row][3] = matrix->m[row][3];
    return pose;
}

static cd_vec3 get_up(const cd_camera_choice *choice) {
    return cd_vec3_length(choice->up) > 0 ? cd_vec3_normalize(choice->up) : (cd_vec3){0, 1, 0};
}

/* The dot product of `direction` with a point, or the largest as the point turns about the centre. */
static double reach_of_point(cd_vec3 point, cd_vec3 center, const cd_camera_choice *choice, cd_vec3 direction) {
    cd_vec3 up = get_up(choice), arm = cd_vec3_subtract(point, center);
    double swept = cd_vec3_dot(direction, up) * cd_vec3_dot(arm, up) +
                   cd_vec3_length(cd_vec3_cross(direction, up)) * cd_vec3_length(cd_vec3_cross(arm, up));
    return cd_vec3_dot(direction, center) + (choice->all_around ? swept : cd_vec3_dot(direction, arm));
}

static bool measure(cd_world *world, const cd_camera_choice *choice, const cd_vec3 *directions, double *reach,
                    cd_error *error) {
    bool is_boxed = choice->region || choice->all_around;
    if (!is_boxed && !cd_world_measure(world, &world->root, choice->layer_mask, directions, reach, error))
        return false;
    cd_box box = !is_boxed        ? (cd_box){0}
                 : choice->region ? *choice->region
                                  : cd_object_get_framing_bounds(world, CD_NO_OBJECT, choice->layer_mask);
    cd_vec3 center = cd_box_get_center(box);
    for (int i = 0; i < CD_EXTENT_DIRECTIONS; i++) {
        reach[i] = is_boxed ? -INFINITY : reach[i];
        for (int k = 0; is_boxed && !cd_box_is_empty(box) && k < 8; k++) {
            cd_vec3 corner = {k & 1 ? box.max.x : box.min.x, k & 2 ? box.max.y : box.min.y,
                              k & 4 ? box.max.z : box.min.z};
            reach[i] = fmax(reach[i], reach_of_point(corner, center, choice, directions[i]));
        }
        for (int k = 0; choice->shadow.exists && isfinite(reach[i]) && k < CD_SHADOW_CORNERS; k++)
            reach[i] = fmax(reach[i], reach_of_point(choice->shadow.corners[k], center, choice, directions[i]));
    }
    return true;
}

/* From the model towards the eye. The model's front is +Z, or -Y where +Z is up. */
static cd_vec3 get_framing_direction(cd_vec3 up) {
    cd_vec3 right = cd_vec3_cross(up, fabs(up.z) < 0.9 ? (cd_vec3){0, 0, 1} : (cd_vec3){0, -up.z, 0});
    cd_quat raise = cd_quat_from_axis_angle(right, -FRAMING_ELEVATION);
    cd_quat turn = cd_quat_multiply(cd_quat_from_axis_angle(up, FRAMING_AZIMUTH), raise);
    return cd_quat_rotate(turn, cd_vec3_normalize(cd_vec3_cross(right, up)));
}

/* A wide lens frames the model within its middle. */
static void bend_sides(const cd_view *view, double sides[4]) {
    cd_optics optics = cd_lens_get_optics(&view->lens);
    for (int i = 0; i < 4; i++) {
        cd_vec3 ray = cd_optics_unproject(&optics, i < 2 ? sides[i] : 0, i < 2 ? 0 : sides[i]);
        sides[i] = ray.z > 0.7 ? (ray.x + ray.y) / ray.z : copysign(1, sides[i]);
    }
}

/* With the way that it looks fixed, each side of the frustum is a plane that slides in until it touches the model.
 * Opposite planes then meet at the nearest eye that sees it all, and the farther of the two such eyes is taken. */
static bool frame(cd_world *world, const cd_camera_choice *choice, uint32_t width, uint32_t height, cd_view *view,
                  cd_error *error) {
    cd_vec3 back = get_framing_direction(get_up(choice));
    view->pose = cd_matrix_look_at(back, (cd_vec3){0}, get_up(choice));
    /* Right, left, top and bottom: the tangent of each plane's angle to the line of sight. */
    double sides[4] = {(width - 0.5 - view->cx) / view->fx, (view->cx + 0.5) / view->fx, (view->cy + 0.5) / view->fy,
                       (height - 0.5 - view->cy) / view->fy};
    if (cd_lens_bends(&view->lens))
        bend_sides(view, sides);
    double slopes[4], reach[CD_EXTENT_DIRECTIONS];
    cd_vec3 directions[CD_EXTENT_DIRECTIONS] = {[4] = back, cd_vec3_scale(back, -1)};
    for (int i = 0; i < 4; i++) {
        double margin = (sides[i] + sides[i ^ 1]) * (1 - (choice->shadow.exists ? SHADOW_FILL : FRAMING_FILL)) / 2;
        slopes[i] = view->orthographic ? 0 : sides[i] - margin;
        cd_vec3 outward = cd_vec3_scale(cd_matrix_get_column(&view->pose, i / 2), i % 2 ? -1 : 1);
        directions[i] = cd_vec3_add(outward, cd_vec3_scale(back, slopes[i]));
    }
    if (!measure(world, choice, directions, reach, error))
        return false;
    if (!isfinite(reach[0] + reach[1] + reach[2] + reach[3] + reach[4] + reach[5]))
        return true; /* there is nothing to see */
    double size = fmax(reach[4] + reach[5], fmax(reach[0] + reach[1], reach[2] + reach[3]));
    double distance = reach[4] + (size > 0 ? size : 1);
    if (!view->orthographic && size > 0)
        distance = fmax(reach[4] + 0.05 * (reach[4] + reach[5]), fmax((reach[0] + reach[1]) / (slopes[0] + slopes[1]),
                                                                      (reach[2] + reach[3]) / (slopes[2] + slopes[3])));
    cd_vec3 eye = {(reach[0] - reach[1] - (slopes[0] - slopes[1]) * distance) / 2,
                   (reach[2] - reach[3] - (slopes[2] - slopes[3]) * distance) / 2, distance};
    eye = cd_matrix_transform_direction(&view->pose, eye);
    view->pose.m[0][3] = eye.x;
    view->pose.m[1][3] = eye.y;
    view->pose.m[2][3] = eye.z;
    return true;
}

static bool choose(cd_world *world, const cd_camera_choice *choice, uint32_t width, uint32_t height, bool waits,
                   cd_view *view, cd_error *error) {
    const cd_component_record *camera;
    if (!world || width == 0 || height == 0)
        return cd_fail(error, CD_ERROR_ARGUMENT, "a view needs a world, and a width and a height above 0");
    if (!check_choice(choice, error) || !find_camera(world, choice, &camera, error))
        return false;
    cd_camera plain = {.fov = choice->pose ? CD_DEFAULT_FOV : FRAMING_FOV};
    *view = make_lens(choice, camera ? *(const cd_camera *)camera->data : plain, width, height);
    if (view->far_plane > 0 && view->far_plane <= view->near_plane)
        return cd_fail(error, CD_ERROR_ARGUMENT, "the far plane, at %g, must lie beyond the near plane, at %g",
                       view->far_plane, view->near_plane);
    if (!choice->pose && !camera)
        return (!waits || cd_mirror_complete(world, error)) && frame(world, choice, width, height, view, error);
    view->pose = make_rigid(choice->pose ? choice->pose : cd_node_get_world_matrix(world, camera->node));
    return true;
}

bool cd_world_choose_view(cd_world *world, const cd_camera_choice *choice, uint32_t width, uint32_t height,
                          cd_view *view, cd_error *error) {
    return choose(world, choice, width, height, false, view, error);
}

bool cd_world_get_view(cd_world *world, const cd_camera_choice *choice, uint32_t width, uint32_t height, cd_view *view,
                       cd_error *error) {
    if (!cd_given(error, world) || !cd_given(error, choice) || !cd_given(error, view))
        return false;
    return choose(world, choice, width, height, true, view, error);
}

cd_ray cd_view_get_ray(const cd_view *view, double x, double y) {
    if (!view)
        return (cd_ray){0};
    cd_vec3 aside = {(x - view->cx) / view->fx, (view->cy - y) / view->fy, 0};
    cd_vec3 ahead = view->orthographic ? (cd_vec3){0, 0, -1} : (cd_vec3){aside.x, aside.y, -1};
    if (cd_lens_bends(&view->lens)) {
        cd_optics optics = cd_lens_get_optics(&view->lens);
        cd_vec3 ray = cd_optics_unproject(&optics, aside.x, -aside.y);
        ahead = (cd_vec3){ray.x, -ray.y, -ray.z};
    }
    return (cd_ray){cd_matrix_transform_point(&view->pose, view->orthographic ? aside : (cd_vec3){0}),
                    cd_vec3_normalize(cd_matrix_transform_direction(&view->pose, ahead))};
}

cd_vec3 cd_view_project(const cd_view *view, cd_vec3 point) {
    if (!view)
        return (cd_vec3){0};
    cd_vec3 offset = cd_vec3_subtract(point, cd_matrix_get_column(&view->pose, 3));
    double z = -cd_vec3_dot(offset, cd_matrix_get_column(&view->pose, 2)), w = view->orthographic || z == 0 ? 1 : z;
    cd_vec3 seen = {cd_vec3_dot(offset, cd_matrix_get_column(&view->pose, 0)),
                    -cd_vec3_dot(offset, cd_matrix_get_column(&view->pose, 1)), z};
    cd_vec3 place = {seen.x / w, seen.y / w, 0};
    if (cd_lens_bends(&view->lens)) {
        cd_optics optics = cd_lens_get_optics(&view->lens);
        place = cd_optics_project(&optics, seen);
    }
    return (cd_vec3){view->cx + view->fx * place.x, view->cy + view->fy * place.y,
                     view->lens.model == CD_LENS_PANORAMA ? cd_vec3_length(seen) : z};
}
