/* The Scene panel: its camera, the pictures that it asks for, and what is drawn and picked in them. */
#ifndef EDITOR_SCENE_H
#define EDITOR_SCENE_H

#include "../../../ui/controls/controls.h"
#include "../document/document.h"
#include "../labels.h"
#include "../window/screen.h"

#include <stdatomic.h>

typedef struct editor editor;

/* camera.c: the library's orbit and fly components, on an object in a world of its own. */

typedef struct camera {
    cd_world *world;
    cd_object object;
    cd_component orbit, fly, lens;
    bool follows;        /* it sees through the scene's own camera, until the user moves it */
    uint32_t layer_mask; /* that camera's; a free view shows all layers */
    bool bends;          /* that camera has a lens, which this view leaves out */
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

/* views.c and viewport.c. The engine draws one picture at a time, so the panels that show one take turns. */

typedef struct viewport {
    bool is_shown;
    uint32_t width, height; /* in pixels; 0 until it is first shown */
    uint64_t revision;      /* the document's, when it was last drawn */
    uint64_t played_frame;  /* that it last drew */
    bool stale;
    uint32_t downscale;               /* while anything changes, each step halves the number of pixels */
    uint32_t samples, wanted_samples; /* at full size, since the last change */
    double scale;                     /* the render scale of those */
    bool failed;
    cd_error failure;
    cd_picture *picture; /* the latest */
} viewport;

/* The frame that is being drawn. */
typedef struct flight {
    cd_world *world; /* NULL where there is none */
    viewport *view;  /* NULL for a thumbnail */
    uint32_t downscale;
    double submitted_at;
    cd_window *window;
    cd_picture *arrived; /* these two are the graphics thread's, until it sets the third */
    double arrived_at;
    atomic_bool has_arrived;
} flight;

typedef struct views {
    viewport scene, game, preview;
    cd_object previewed; /* the camera */
    flight flight;
    const viewport *last; /* that was drawn */
    int turn;
    double changed_at; /* when any last had to be drawn again */
    cd_raster raster;  /* what `auto` stands for; known from the first picture on */
    bool held;         /* no new frame is to start */
} views;

/* What only the Scene panel has. */
typedef struct scene_panel {
    cd_debug_view view;
    char attachment[64];
    char screenshot[PATH_SIZE]; /* where the next finished picture goes, or empty */
    cd_picture *pickable;       /* the latest picture that has depth and ids */
    uint64_t outlined;          /* the selection's revision plus 1, or 0 for a new picture */
    bool boxes;                 /* a box is being dragged */
    ui_point box_corner;
    double effects_time, effects_at; /* for how long the selected emitters have played, and when that was */
    uint64_t effects_selection;
} scene_panel;

/* Its picture must be drawn again. */
void viewport_invalidate(viewport *v);
/* For the panel that shows it, in each frame. */
void viewport_show(editor *e, viewport *v, ui_rect rect);
/* Submits its next picture, if it needs one. Only with `refines` does it improve a picture that is up to date. */
bool viewport_submit(editor *e, viewport *v, bool refines);
/* Takes over the picture, or with NULL, reports the failure. False only where the window's own device fails. */
bool viewport_receive(editor *e, viewport *v, cd_picture *picture, const cd_error *failure, cd_error *error);
/* Drops its pictures. */
void viewport_forget(editor *e, viewport *v);

/* Until their panels are drawn. */
void views_hide(editor *e);
/* False only where the window's own device fails. */
bool views_receive(editor *e, cd_error *error);
void views_submit(editor *e);
/* Fills in the receiver, and starts the flight. */
bool views_launch(editor *e, cd_world *world, cd_viewport *with, cd_viewport_desc *desc, cd_error *error);
/* Waits for the frame, and drops all pictures. */
void views_forget(editor *e);
/* The one whose figures the panels show: the Game panel's while only that is shown, and else the Scene panel's. */
const viewport *get_measured_view(const editor *e);

/* effects.c */

/* Lets the selected emitters play in the Scene panel, while the user is at work. */
void effects_update(editor *e);
/* Calls `draw` while their clocks are that far ahead. */
bool draw_with_effects(editor *e, bool (*draw)(editor *e, void *user), void *user);

/* overlay.c and outline.c */

/* False only where the window's own device fails. */
bool prepare_overlay(editor *e, cd_error *error);
/* The pixels of screen.depth_outline, for a line of `radius` pixels. NULL where memory runs out; free ends it. */
uint32_t *pack_depth_outline(document *doc, const cd_picture *pickable, double radius);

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

/* Selects what a click hits, or `marked` if that is not zero: first the whole model, and then its part. With
 * `keeps`, it only goes further into what is selected. */
void pick(editor *e, const projection *p, ui_rect rect, cd_object marked, bool keeps);
/* Selects the whole models that show in a box. */
void pick_in_box(editor *e, const projection *p, ui_rect rect, ui_rect box);
/* The surface at a point of the panel. With none, it is the grid or the distance of the view's target, and has no
 * object. Its normal faces the camera. */
cd_cast_hit find_surface(editor *e, const projection *p, ui_point at, bool skips_selection);
/* Its mesh renderer, if that blends with an alpha below 0.5, and so has no pixels of its own; else NULL. */
const cd_mesh_renderer *get_blended(const document *doc, cd_object object);

/* shapes.c */

/* A circle about the Z axis of a pose, at `z` along it. */
void draw_ring(const projection *p, const cd_matrix *pose, double radius, double z, uint32_t color);
/* Outlines what has no surface on the selected objects: ranges, cones, frustums and volumes. */
void draw_selected_shapes(editor *e, const projection *p);

/* drops.c */

/* Shows where what is being dragged would go, and puts it there when it is dropped. */
void take_scene_drop(editor *e, const projection *p, ui_rect rect);

/* markers.c */

/* Gives the object whose marker is at the pointer. */
cd_object draw_markers(editor *e, const projection *p, ui_rect rect);
void draw_compass(const projection *p, ui_rect rect);

/* gizmo.c */

typedef enum tool {
    TOOL_MOVE,
    TOOL_ROTATE,
    TOOL_SCALE,
    TOOL_SELECT, /* it has no handles, and a drag makes a box */
} tool;

typedef struct grabbed_object {
    cd_object object;
    cd_transform transform;
    cd_vec3 position; /* in the world */
} grabbed_object;

typedef struct gizmo {
    tool tool;
    bool local; /* along the object's axes, and not the world's */
    bool snaps; /* the middle handle puts the selection on surfaces */
    int held;   /* a handle, from 1, or 0 */
    /* As they were when it was grabbed. */
    uint64_t selection; /* its revision */
    ARRAY(grabbed_object) starts;
    cd_box bounds;
    cd_vec3 center, axes[3];
    ui_point grabbed, tangent;
} gizmo;

/* Gives whether it has taken the pointer. */
bool use_gizmo(editor *e, const projection *p, ui_touch touch);

#endif
