/* Cameras, and choosing the view of a picture. */
#ifndef CANDELA_CAMERA_H
#define CANDELA_CAMERA_H

#include <candela/component.h>
#include <candela/picture.h>

typedef enum cd_projection {
    CD_PROJECTION_PERSPECTIVE,
    CD_PROJECTION_ORTHOGRAPHIC,
} cd_projection;

/* A camera looks along its object's -Z, with +Y up, and ignores the object's scale. The horizontal field of view
 * follows from the picture's aspect ratio. If the picture is narrower than `aspect`, the view is widened so that the
 * whole frame still fits, and more is seen above and below. */
typedef struct cd_camera {
    cd_projection projection;
    double fov;                   /* the vertical field of view, in radians; 0 is 45 degrees */
    double height;                /* the full height of an orthographic view; 0 is 2 m */
    double near_plane, far_plane; /* 0 clips nothing */
    char name[64];                /* what a model file calls it, which may differ from its object's name */
    double aspect;                /* the aspect ratio of the frame that stays in view; 0 for none */
    uint32_t layer_mask;          /* bit n shows the objects of layer n; 0 shows all layers */
    cd_texture target;            /* a render target that it draws before each picture of its world; zero for none */
    bool imported;      /* it came with a model, so it is the default camera only while the world has no other */
    cd_lens_model lens; /* these two are a cd_lens, for a perspective camera */
    double lens_terms[5];
} cd_camera;

#define CD_DEFAULT_FOV (CD_PI / 4)
#define CD_DEFAULT_VIEW_HEIGHT 2.0

CD_API const cd_component_type cd_camera_type;
CD_API cd_camera cd_camera_defaults(void);

/* Orbits its object about a target, by the world's input. The left button orbits, the middle button (or Shift and the
 * left) pans, and the wheel zooms. +Y is up. */
typedef struct cd_orbit_camera {
    cd_vec3 target;     /* in world space */
    double sensitivity; /* multiplies the speed of turning; 1 by default */
} cd_orbit_camera;

CD_API const cd_component_type cd_orbit_camera_type;
CD_API cd_orbit_camera cd_orbit_camera_defaults(void);

/* Flies its object by the world's input. W, A, S and D move it, Q and E move it down and up, Shift makes it faster, and
 * the right button looks around. */
typedef struct cd_fly_camera {
    double speed;       /* in metres a second; 3 by default */
    double sensitivity; /* multiplies the speed of turning; 1 by default */
} cd_fly_camera;

CD_API const cd_component_type cd_fly_camera_type;
CD_API cd_fly_camera cd_fly_camera_defaults(void);

/* As a near or far plane in cd_camera_choice, this overrides the camera's own plane and clips nothing. */
#define CD_NO_CLIPPING (-1.0)

#define CD_SHADOW_CORNERS 12

/* A convex polygon round a shadow on the ground; see cd_render_find_shadow. A zeroed one is none. */
typedef struct cd_shadow_outline {
    bool exists;
    cd_vec3 corners[CD_SHADOW_CORNERS];
} cd_shadow_outline;

/* Chooses the view of a picture. A zeroed choice takes the world's default camera, or frames the whole world if there
 * is none. Each member that is not zero overrides the camera's own value. */
typedef struct cd_camera_choice {
    cd_object object; /* an object with a camera component */
    bool frame;       /* ignores the world's cameras, and frames the world from above its +Z side */
    /* Camera to world: +X right, +Y up, looking along -Z. With no `object`, the world's cameras are ignored. */
    const cd_matrix *pose;

    /* Give at most one of these three lenses. */
    double fov;            /* the vertical field of view, in radians */
    double height;         /* the full height of an orthographic view */
    double fx, fy, cx, cy; /* OpenCV's intrinsics: the top left pixel's centre is 0,0 */
    double near_plane, far_plane;

    const cd_box *region; /* a box to frame, in place of everything that is visible */
    cd_vec3 up;           /* the up direction of the framed view; zero is +Y */
    bool all_around;      /* frames the world so that it stays in view while it turns about `up` */

    uint32_t layer_mask; /* the layers to show and to frame; 0 takes the camera's own mask */
    /* It goes with `fov` or the intrinsics, which give the focal lengths; a panorama needs neither. A zeroed one takes
     * the camera's own, unless `height` or the intrinsics are given. */
    cd_lens lens;
    cd_shadow_outline shadow; /* that framing also keeps in view; a picture with `ground` finds its own */
} cd_camera_choice;

/* Names the camera that pictures use by default, by its object. CD_NO_OBJECT names none. Scene files keep it. */
CD_API bool cd_world_set_main_camera(cd_world *world, cd_object object, cd_error *error);
/* Returns the object that was named as the main camera, or CD_NO_OBJECT. */
CD_API cd_object cd_world_get_main_camera(const cd_world *world);
/* Returns the object whose camera a zeroed choice uses, or CD_NO_OBJECT. Only enabled cameras without a target count.
 * The main camera comes first, then the first in hierarchy order that is not `imported`, then the first that is. */
CD_API cd_object cd_world_get_default_camera(cd_world *world);

/* Computes the view that a picture of this size would have. It waits for any meshes that it has to frame. */
CD_API bool cd_world_get_view(cd_world *world, const cd_camera_choice *choice, uint32_t width, uint32_t height,
                              cd_view *view, cd_error *error);
/* Returns the ray through a place in the picture, with a direction of unit length. Whole numbers are the centres of
 * pixels, from the top left, as the pointer's place is. */
CD_API cd_ray cd_view_get_ray(const cd_view *view, double x, double y);
/* The reverse: x and y are the point's place in the picture, and z its distance along the view axis. Where z is not
 * above 0, the point is behind the camera, and x and y mean nothing but for a fisheye. For a panorama, z is the point's
 * distance. */
CD_API cd_vec3 cd_view_project(const cd_view *view, cd_vec3 point);

#endif
