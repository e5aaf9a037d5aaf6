/* The Scene panel: its camera, the pictures that it asks for, and what is drawn and picked in them. */
#ifndef EDITOR_SCENE_H
#define EDITOR_SCENE_H

#include "../../../ui/controls/controls.h"
#include "../document/document.h"
#include "../labels.h"

#include <stdatomic.h>

typedef struct editor editor;

/* camera.c: the library's orbit and fly components, on an object in a world of its own. */

typedef struct camera {
    cd_world *world;
    cd_object object;
    cd_component orbit, fly, lens;
    bool follows;        /* it sees through the scene's own camera, until the user moves it */
    uint32_t layer_mask; /* that camera's; a free view shows all layers */
    double moved_at;
} camera;

bool camera_create(camera *c, cd_engine *engine, cd_error *error);
cd_matrix camera_get_pose(const camera *c);
const cd_camera *camera_get_lens(const camera *c);
cd_vec3 camera_get_target(const camera *c);
double camera_get_distance(const camera *c);
/* As `candela render` would see the scene. */
void camera_reset(editor *e);
void camera_toggle_following(editor *e);
void camera_follow(editor *e);
void camera_toggle_projection(editor *e);
/* Fills the view with the selection, or with everything, from the same side. */
void camera_frame(editor *e);
/* `touch` is of the picture. */
void camera_steer(editor *e, ui_touch touch, ui_rect rect);

/* viewport.c: decides which picture to draw next, and takes it from the graphics thread. */

typedef struct viewport {
    uint32_t width, height; /* of the panel, in pixels; 0 while it is not shown */
    cd_debug_view view;
    char attachment[64];
    char screenshot[PATH_SIZE]; /* where the next finished picture goes, or empty */
    bool held;                  /* no new frame is to start */

    uint64_t revision; /* the document's, when it was last drawn */
    bool stale;
    double changed_at;
    uint32_t downscale;               /* while the view moves, each step halves the number of pixels */
    uint32_t samples, wanted_samples; /* at full size, since the last change */
    bool failed;
    cd_error failure;

    bool drawing;
    double submitted_at;
    cd_window *window;
    cd_picture *arrived; /* these two are the graphics thread's, until it sets the third */
    double arrived_at;
    atomic_bool has_arrived;

    cd_picture *picture, *pickable; /* the latest picture, and the latest that has depth and ids */
    cd_object outlined;
    bool depth_outline_is_stale;
} viewport;

/* The scene must be drawn again. */
void viewport_invalidate(editor *e);
/* False only where the window's own device fails. */
bool viewport_receive(editor *e, cd_error *error);
void viewport_submit(editor *e);
/* Waits for its frame, and drops its pictures. */
void viewport_forget(editor *e);

/* overlay.c and outline.c */

/* False only where the window's own device fails. */
bool prepare_overlay(editor *e, cd_error *error);
/* The pixels of screen.depth_outline, for a line of `radius` pixels. NULL where memory runs out; free ends it. */
uint32_t *pack_depth_outline(const cd_world *world, cd_object selected, const cd_picture *pickable, double radius);

/* projection.c */

/* The camera of the picture that is shown, in the panel's points. */
typedef struct projection {
    cd_view view;
    cd_matrix to_view;
} projection;

typedef struct ray {
    cd_vec3 start, direction; /* scaled so that the ray's parameter is the view depth */
} ray;

projection make_projection(const cd_picture *picture, ui_rect rect);
/* False for a point behind the camera. */
bool project(const projection *p, cd_vec3 point, ui_point *at);
ray cast_ray(const projection *p, ui_point at);
/* The length in the world of one point of the panel, at a place. */
double measure_point(const projection *p, cd_vec3 place);
void draw_segment(const projection *p, cd_vec3 from, cd_vec3 to, uint32_t color, float thickness);

/* picking.c */

cd_object pick_surface(editor *e, const projection *p, ui_rect rect, ui_point at);
/* Its mesh renderer, if that blends with an alpha below 0.5, and so has no pixels of its own; else NULL. */
const cd_mesh_renderer *get_blended(const document *doc, cd_object object);

/* markers.c */

/* Gives the object whose marker is at the pointer. */
cd_object draw_markers(editor *e, const projection *p, ui_rect rect);
void draw_compass(const projection *p, ui_rect rect);

/* gizmo.c */

typedef enum tool {
    TOOL_MOVE,
    TOOL_ROTATE,
    TOOL_SCALE,
} tool;

typedef struct gizmo {
    tool tool;
    bool local; /* along the object's axes, and not the world's */
    int held;   /* a handle, from 1, or 0 */
    /* As they were when it was grabbed. */
    cd_object object;
    cd_transform start;
    cd_vec3 center, axes[3];
    ui_point grabbed, tangent;
} gizmo;

/* Gives whether it has taken the pointer. */
bool use_gizmo(editor *e, const projection *p, ui_touch touch);

#endif
