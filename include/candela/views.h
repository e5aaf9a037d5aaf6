/* Many views of one model: placing the cameras, and drawing them all. See docs/views.md. */
#ifndef CANDELA_VIEWS_H
#define CANDELA_VIEWS_H

#include <candela/render.h>

#define CD_MAX_ORBIT_VIEWS 1000000

typedef enum cd_orbit_pattern {
    CD_ORBIT_RINGS,  /* evenly spaced on a circle, at each of the elevations in turn */
    CD_ORBIT_SPHERE, /* evenly spread over a sphere, on a Fibonacci lattice from the top down */
    CD_ORBIT_RANDOM, /* uniformly random on a sphere. A view depends only on the seed and its own number. */
} cd_orbit_pattern;

/* Cameras around a centre, which all look at it. */
typedef struct cd_orbit_desc {
    cd_orbit_pattern pattern;
    uint32_t count; /* of views; for rings, of each ring's */
    /* In radians above the horizon, from -pi/2 to pi/2. Rings take any number, and with none, they keep the elevation
     * of `camera`. The other patterns take the two between which they stay, or none for the whole sphere. */
    const double *elevations;
    uint32_t elevation_count;
    /* From the centre. 0 keeps that of `camera`, or where that frames the world, one that keeps all of it in view. */
    double distance;
    double max_distance; /* for random views, whose distances then lie between the two; 0 for none */
    uint32_t seed;       /* for random views */

    const cd_vec3 *center; /* NULL takes the middle of what is seen, or of `camera.region` */
    /* Gives the lens, the axis as its `up`, and the place where the first circle starts. Without a pose or an object,
     * it frames the world. */
    cd_camera_choice camera;
    uint32_t width, height; /* of the pictures, in pixels; both 0 for 1280 by 720 */
} cd_orbit_desc;

/* Returns the number of its views, or 0 with an error where the description is wrong. */
CD_API uint32_t cd_orbit_count_views(const cd_orbit_desc *desc, cd_error *error);
/* Fills `views` with `count` of them, from the one numbered `first`. To draw one, put its pose and lens in a
 * cd_camera_choice with cd_view_get_choice. */
CD_API bool cd_world_get_orbit(cd_world *world, const cd_orbit_desc *desc, uint32_t first, uint32_t count,
                               cd_view *views, cd_error *error);
/* Returns `pose`, carried round an axis through `center`. */
CD_API cd_matrix cd_matrix_orbit(const cd_matrix *pose, cd_vec3 center, cd_vec3 axis, double radians);
/* Returns the choice that gives this view again, in a picture that is `height` pixels high. It points into `view`. */
CD_API cd_camera_choice cd_view_get_choice(const cd_view *view, uint32_t height);

typedef struct cd_views_desc {
    cd_render_desc render; /* what all the views share. Its `camera` is not used, and its `cut` is the first view's. */
    const cd_camera_choice *cameras;
    uint32_t camera_count;
    /* Whether the batch renderer draws the views, where it would give the same pictures. By default it does so only
     * where that is faster too. */
    cd_switch batch_renderer;
    /* Gets each picture in order, on the calling thread, and ends it with cd_picture_destroy. It must not draw, or
     * change the world. False, with `error` filled, ends the call. Of a picture that is `batched`, the statistics hold
     * only the view, the exposure and the samples. */
    bool (*receive)(void *user, cd_picture *picture, bool batched, cd_error *error);
    void *user;
} cd_views_desc;

/* Draws the world through each camera, as cd_render would, and reads each picture back while later ones are drawn. With
 * no outputs named, it gives the colour. The batch renderer needs one gain for all the views, so set `exposure`, or
 * `auto_exposure` from a cd_exposure_meter. */
CD_API bool cd_render_views(cd_world *world, const cd_views_desc *desc, cd_error *error);

#endif
