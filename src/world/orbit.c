/* Places cameras around a model. */
#include <candela/views.h>

#include "base/error.h"

#include <math.h>

#define GOLDEN_ANGLE (CD_PI * (3 - sqrt(5)))

/* What all the views of an orbit are made from. */
typedef struct start {
    cd_view view;
    cd_vec3 center, up;
    cd_vec3 front; /* the level direction from the centre towards the first eye */
    double elevation, distance;
} start;

uint32_t cd_orbit_count_views(const cd_orbit_desc *desc, cd_error *error) {
    if (!cd_given(error, desc) || (desc->elevation_count > 0 && !cd_given(error, desc->elevations)))
        return 0;
    bool rings = desc->pattern == CD_ORBIT_RINGS;
    uint64_t count = (uint64_t)desc->count * (rings && desc->elevation_count > 0 ? desc->elevation_count : 1);
    if ((unsigned)desc->pattern > CD_ORBIT_RANDOM)
        return cd_fail(error, CD_ERROR_ARGUMENT, "the pattern of an orbit must be rings, a sphere or random");
    if (count == 0 || count > CD_MAX_ORBIT_VIEWS)
        return cd_fail(error, CD_ERROR_ARGUMENT, "an orbit must have 1 to %d views", CD_MAX_ORBIT_VIEWS);
    for (uint32_t i = 0; i < desc->elevation_count; i++)
        if (!(fabs(desc->elevations[i]) <= CD_PI / 2))
            return cd_fail(error, CD_ERROR_ARGUMENT, "an elevation must be from -90 to 90 degrees");
    if (!rings && desc->elevation_count != 0 && desc->elevation_count != 2)
        return cd_fail(error, CD_ERROR_ARGUMENT,
                       "views on a sphere and random views take two elevations: the lowest and the highest");
    if (!(desc->distance >= 0 && isfinite(desc->distance + desc->max_distance)))
        return cd_fail(error, CD_ERROR_ARGUMENT, "the distance of an orbit must be a positive number");
    if (desc->max_distance != 0 && desc->pattern != CD_ORBIT_RANDOM)
        return cd_fail(error, CD_ERROR_ARGUMENT, "only random views take a range of distances");
    if (desc->max_distance != 0 && !(desc->distance > 0 && desc->max_distance >= desc->distance))
        return cd_fail(error, CD_ERROR_ARGUMENT, "a range of distances must start above 0, with the nearer one");
    if (desc->center && !isfinite(cd_vec3_length(*desc->center)))
        return cd_fail(error, CD_ERROR_ARGUMENT, "the centre of an orbit must be finite");
    return (uint32_t)count;
}

/* Otherwise the camera keeps its own aim, and is only carried round the axis. */
static bool is_aimed(const cd_orbit_desc *desc) {
    return desc->pattern != CD_ORBIT_RINGS || desc->elevation_count > 0 || desc->distance > 0;
}

/* The angle from the view axis to the nearest edge of the picture. As in framing, a wide lens uses only its middle. */
static double find_opening(cd_view view, uint32_t width, uint32_t height) {
    const double edges[4][2] = {{-0.5, view.cy}, {width - 0.5, view.cy}, {view.cx, -0.5}, {view.cx, height - 0.5}};
    if (view.cx <= -0.5 || view.cx >= width - 0.5 || view.cy <= -0.5 || view.cy >= height - 0.5)
        return 0;
    double angle = view.lens.model == CD_LENS_PINHOLE ? CD_PI / 2 : CD_PI / 4;
    view.pose = cd_matrix_identity();
    for (int i = 0; i < 4; i++) {
        cd_vec3 ray = cd_view_get_ray(&view, edges[i][0], edges[i][1]).direction;
        angle = fmin(angle, atan2(hypot(ray.x, ray.y), -ray.z));
    }
    return angle;
}

/* The distance from which a ball around the box and its shadow is in view from every side. */
static double fit_ball(const start *from, cd_box box, const cd_shadow_outline *shadow, uint32_t width,
                       uint32_t height) {
    double radius = cd_vec3_length(cd_vec3_subtract(box.max, box.min)) / 2 +
                    cd_vec3_length(cd_vec3_subtract(cd_box_get_center(box), from->center));
    for (int i = 0; shadow->exists && i < CD_SHADOW_CORNERS; i++)
        radius = fmax(radius, cd_vec3_length(cd_vec3_subtract(shadow->corners[i], from->center)));
    if (from->view.orthographic)
        return fmax(from->distance, radius);
    double angle = find_opening(from->view, width, height);
    return angle > 0 && radius > 0 ? radius / sin(angle) : from->distance;
}

static cd_vec3 make_level(cd_vec3 direction, cd_vec3 up) {
    cd_vec3 level = cd_vec3_cross(cd_vec3_cross(up, cd_vec3_normalize(direction)), up);
    return cd_vec3_length(level) > 1e-9 ? cd_vec3_normalize(level) : (cd_vec3){0};
}

static bool find_start(cd_world *world, const cd_orbit_desc *desc, start *from, cd_error *error) {
    bool sized = desc->width || desc->height;
    uint32_t width = sized ? desc->width : CD_DEFAULT_WIDTH, height = sized ? desc->height : CD_DEFAULT_HEIGHT;
    cd_camera_choice choice = desc->camera;
    choice.frame |= !choice.pose && !choice.object.id;
    choice.all_around = true;
    if (!cd_world_get_view(world, &choice, width, height, &from->view, error))
        return false;
    const cd_matrix *pose = &from->view.pose;
    bool framed = choice.frame && !choice.pose;
    cd_box box = choice.region ? *choice.region : cd_object_get_framing_bounds(world, CD_NO_OBJECT, choice.layer_mask);
    from->center = desc->center ? *desc->center : cd_box_get_center(box);
    from->up = cd_vec3_length(choice.up) > 0 ? cd_vec3_normalize(choice.up) : (cd_vec3){0, 1, 0};
    cd_vec3 offset = cd_vec3_subtract(cd_matrix_get_column(pose, 3), from->center);
    from->distance = cd_vec3_length(offset);
    /* Framing looks the same way at every model, though it may stand a little aside. */
    cd_vec3 outward = framed || from->distance == 0 ? cd_matrix_get_column(pose, 2) : cd_vec3_normalize(offset);
    from->elevation = asin(fmax(fmin(cd_vec3_dot(outward, from->up), 1), -1));
    from->front = make_level(outward, from->up);
    if (cd_vec3_length(from->front) == 0) /* it stands on the axis */
        from->front = make_level(cd_vec3_cross(cd_matrix_get_column(pose, 0), from->up), from->up);
    if (cd_vec3_length(from->front) == 0)
        from->front = make_level(cd_matrix_get_column(pose, 2), from->up);
    if (desc->distance > 0)
        from->distance = desc->distance;
    else if (framed && !cd_box_is_empty(box))
        from->distance = fit_ball(from, box, &choice.shadow, width, height);
    return true;
}

/* From 0 up to 1: the output of SplitMix64 (Steele et al., 2014) at one place of a seed's sequence. */
static double draw_number(uint32_t seed, uint64_t place) {
    uint64_t bits = seed + (place + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return ldexp((double)((bits ^ (bits >> 31)) >> 11), -53);
}

/* The elevation above which this share of the band's area lies. */
static double divide_band(const cd_orbit_desc *desc, double share) {
    double a = desc->elevation_count ? sin(desc->elevations[0]) : -1;
    double b = desc->elevation_count ? sin(desc->elevations[1]) : 1;
    return asin(fmax(fmax(a, b) - share * fabs(a - b), -1));
}

/* Built from its axes, since looking at the centre would leave the roll open at the poles. */
static cd_matrix aim(const start *from, double elevation, double distance) {
    cd_vec3 right = cd_vec3_cross(from->up, from->front);
    cd_vec3 back = cd_vec3_add(cd_vec3_scale(from->front, cos(elevation)), cd_vec3_scale(from->up, sin(elevation)));
    cd_vec3 up = cd_vec3_cross(back, right), eye = cd_vec3_add(from->center, cd_vec3_scale(back, distance));
    return (cd_matrix){
        {{right.x, up.x, back.x, eye.x}, {right.y, up.y, back.y, eye.y}, {right.z, up.z, back.z, eye.z}}};
}

cd_matrix cd_matrix_orbit(const cd_matrix *pose, cd_vec3 center, cd_vec3 axis, double radians) {
    cd_quat turn = cd_quat_from_axis_angle(axis, radians);
    cd_vec3 shift = cd_vec3_subtract(center, cd_quat_rotate(turn, center));
    cd_matrix carry = cd_matrix_compose(shift, turn, (cd_vec3){1, 1, 1});
    return cd_matrix_multiply(&carry, pose);
}

static cd_matrix place(const cd_orbit_desc *desc, const start *from, uint32_t index) {
    double azimuth, elevation, distance = from->distance;
    if (desc->pattern == CD_ORBIT_RINGS) {
        azimuth = 2 * CD_PI * (index % desc->count) / desc->count;
        elevation = desc->elevation_count ? desc->elevations[index / desc->count] : from->elevation;
    } else if (desc->pattern == CD_ORBIT_SPHERE) {
        azimuth = GOLDEN_ANGLE * index;
        elevation = divide_band(desc, (index + 0.5) / desc->count);
    } else {
        uint64_t first = 3 * (uint64_t)index;
        azimuth = 2 * CD_PI * draw_number(desc->seed, first);
        elevation = divide_band(desc, draw_number(desc->seed, first + 1));
        distance += fmax(desc->max_distance - distance, 0) * draw_number(desc->seed, first + 2);
    }
    cd_matrix unturned = is_aimed(desc) ? aim(from, elevation, distance) : from->view.pose;
    return cd_matrix_orbit(&unturned, from->center, from->up, azimuth);
}

bool cd_world_get_orbit(cd_world *world, const cd_orbit_desc *desc, uint32_t first, uint32_t count, cd_view *views,
                        cd_error *error) {
    uint32_t total = cd_given(error, world) && cd_given(error, views) ? cd_orbit_count_views(desc, error) : 0;
    if (total == 0)
        return false;
    if ((uint64_t)first + count > total)
        return cd_fail(error, CD_ERROR_ARGUMENT, "the orbit has %u views, so not %u from view %u", total, count, first);
    start from;
    if (!find_start(world, desc, &from, error))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        views[i] = from.view;
        views[i].pose = place(desc, &from, first + i);
    }
    return true;
}

cd_camera_choice cd_view_get_choice(const cd_view *view, uint32_t height) {
    if (!view)
        return (cd_camera_choice){0};
    cd_camera_choice choice = {.pose = &view->pose,
                               .near_plane = view->near_plane,
                               .far_plane = view->far_plane,
                               .layer_mask = view->layer_mask,
                               .lens = view->lens};
    if (view->orthographic) {
        choice.height = height / view->fy;
    } else if (view->lens.model != CD_LENS_PANORAMA) {
        choice.fx = view->fx;
        choice.fy = view->fy;
        choice.cx = view->cx;
        choice.cy = view->cy;
    }
    return choice;
}
