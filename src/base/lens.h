/* The formulas of cd_lens. Directions are in view space, with x right, y down and z forward. A place on the sensor is
 * a pixel less the principal point, over the focal length. render/lens/lens.glsl has the same for shaders. */
#ifndef CD_BASE_LENS_H
#define CD_BASE_LENS_H

#include <candela/picture.h>

/* A lens in the form that its formulas take. */
typedef struct cd_optics {
    cd_lens_model model;
    double radial[4]; /* of the 3rd, 5th, 7th and 9th powers of the radius, or of a fisheye's angle */
    double tangential[2];
    /* A fitted polynomial may turn back before the picture's corners. From this radius on, where it is nearly flat,
     * a straight line takes its place, so that every pixel has a ray of its own. */
    double limit;
} cd_optics;

#define CD_SLOPE_BEYOND_LIMIT 0.5

cd_optics cd_lens_get_optics(const cd_lens *lens);
/* The result's z is 0. */
cd_vec3 cd_optics_project(const cd_optics *optics, cd_vec3 direction);
/* Of unit length; zero outside a fisheye's full circle. */
cd_vec3 cd_optics_unproject(const cd_optics *optics, double x, double y);
/* Whether two views have the same lens and intrinsics. */
bool cd_views_share_optics(const cd_view *a, const cd_view *b);

#endif
