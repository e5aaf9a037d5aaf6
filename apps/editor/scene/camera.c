#include "../editor.h"

#include <math.h>

#define LONGEST_STEP 0.1 /* seconds of flight in one frame */
#define FRAMING_ROOM 1.1

static cd_orbit_camera *get_orbit(const camera *c) {
    return cd_component_get_data(c->world, c->orbit);
}

static cd_camera *get_lens(const camera *c) {
    return cd_component_get_data(c->world, c->lens);
}

bool camera_create(camera *c, cd_engine *engine, cd_error *error) {
    if (!(c->world = cd_world_create(engine)))
        return fail(error, CD_ERROR_MEMORY, "out of memory");
    c->object = cd_object_create(c->world, &(cd_object_desc){.position = {4, 3, 7}}, error);
    c->lens = cd_component_add(c->world, c->object, &cd_camera_type, &(cd_camera){.fov = CD_DEFAULT_FOV}, error);
    c->orbit = cd_component_add(c->world, c->object, &cd_orbit_camera_type, NULL, error);
    c->fly = cd_component_add(c->world, c->object, &cd_fly_camera_type, NULL, error);
    return c->lens.id && c->orbit.id && c->fly.id && cd_world_update(c->world, 0, error);
}

cd_matrix camera_get_pose(const camera *c) {
    return cd_object_get_matrix(c->world, c->object);
}

const cd_camera *camera_get_lens(const camera *c) {
    return get_lens(c);
}

cd_vec3 camera_get_target(const camera *c) {
    return get_orbit(c)->target;
}

double camera_get_distance(const camera *c) {
    return cd_vec3_length(cd_vec3_subtract(get_orbit(c)->target, cd_object_get_world_position(c->world, c->object)));
}

static void aim(camera *c, const cd_matrix *pose, double distance) {
    cd_object_set_matrix(c->world, c->object, pose, NULL);
    get_orbit(c)->target = cd_matrix_transform_point(pose, (cd_vec3){0, 0, -distance});
}

static double get_radius(cd_box box) {
    return cd_vec3_length(cd_vec3_subtract(box.max, box.min)) / 2;
}

/* It is always a pinhole, since the gizmo, the grid and picking need straight rays. Of a lens that bends them, it takes
 * the scale in the middle. */
static void take_view(camera *c, const cd_view *view, uint32_t height, double distance) {
    *get_lens(c) = (cd_camera){.fov = CD_DEFAULT_FOV};
    if (view->orthographic)
        *get_lens(c) = (cd_camera){CD_PROJECTION_ORTHOGRAPHIC, CD_DEFAULT_FOV, height / view->fy};
    else
        get_lens(c)->fov = 2 * atan(height / view->fy / 2);
    c->layer_mask = view->layer_mask;
    c->bends = cd_lens_bends(&view->lens);
    aim(c, &view->pose, distance);
}

/* The orbit's pivot is the scene's centre. If that is not ahead, it is a fraction of the scene's size away. */
void camera_reset(editor *e) {
    cd_world *world = e->document->world;
    bool sized = e->views.scene.width > 0;
    uint32_t width = sized ? e->views.scene.width : 16, height = sized ? e->views.scene.height : 9;
    cd_box bounds = cd_object_get_framing_bounds(world, CD_NO_OBJECT, 0);
    cd_matrix overview = cd_matrix_look_at((cd_vec3){4, 3, 7}, (cd_vec3){0}, (cd_vec3){0, 1, 0});
    document_settle(e->document);
    e->camera.follows = cd_world_get_default_camera(e->document->world).id != 0;
    cd_camera_choice choice = {.pose = cd_box_is_empty(bounds) && !e->camera.follows ? &overview : NULL};
    cd_view view;
    cd_error error;
    if (!check(e, cd_world_get_view(world, &choice, width, height, &view, &error), &error))
        return;
    bounds = cd_box_is_empty(bounds) ? (cd_box){{-1, -1, -1}, {1, 1, 1}} : bounds;
    cd_vec3 from_center = cd_vec3_subtract(cd_matrix_get_column(&view.pose, 3), cd_box_get_center(bounds));
    double ahead = cd_vec3_dot(from_center, cd_matrix_get_column(&view.pose, 2)), radius = get_radius(bounds);
    take_view(&e->camera, &view, height, ahead > radius / 100 ? ahead : radius > 0 ? radius / 10 : 1);
    viewport_invalidate(&e->views.scene);
}

void camera_toggle_following(editor *e) {
    e->camera.follows = !e->camera.follows;
    viewport_invalidate(&e->views.scene);
}

void camera_follow(editor *e) {
    cd_view view;
    camera *c = &e->camera;
    c->follows &= cd_world_get_default_camera(e->document->world).id != 0;
    const viewport *v = &e->views.scene;
    if (c->follows && cd_world_get_view(e->document->world, &(cd_camera_choice){0}, v->width, v->height, &view, NULL))
        take_view(c, &view, v->height, camera_get_distance(c));
}

static void note_move(editor *e) {
    e->camera.follows = false;
    viewport_invalidate(&e->views.scene);
}

/* What lies at the target keeps its size. */
void camera_toggle_projection(editor *e) {
    cd_camera *lens = get_lens(&e->camera);
    lens->height = 2 * camera_get_distance(&e->camera) * tan(lens->fov / 2);
    lens->projection = !lens->projection;
    note_move(e);
}

void camera_frame(editor *e) {
    camera *c = &e->camera;
    document *doc = e->document;
    cd_box box =
        doc->selected.id ? get_selected_bounds(doc) : cd_object_get_framing_bounds(doc->world, CD_NO_OBJECT, 0);
    bool empty = cd_box_is_empty(box) || get_radius(box) == 0;
    double aspect = e->views.scene.width > 0 ? fmin((double)e->views.scene.width / e->views.scene.height, 1) : 1;
    double radius = FRAMING_ROOM * get_radius(box), half_angle = atan(aspect * tan(get_lens(c)->fov / 2));
    double distance = empty ? camera_get_distance(c) : radius / sin(half_angle);
    cd_vec3 center = empty ? cd_object_get_world_position(doc->world, doc->selected) : cd_box_get_center(box);
    cd_matrix pose = camera_get_pose(c);
    cd_vec3 eye = cd_vec3_add(center, cd_vec3_scale(cd_matrix_get_column(&pose, 2), distance));
    pose = cd_matrix_look_at(eye, center, cd_matrix_get_column(&pose, 1));
    if (!empty)
        get_lens(c)->height = 2 * radius / aspect;
    aim(c, &pose, distance);
    note_move(e);
}

static void run(camera *c, cd_component component, const cd_input *input, double seconds) {
    cd_component_set_enabled(c->world, c->orbit, component.id == c->orbit.id, NULL);
    cd_component_set_enabled(c->world, c->fly, component.id == c->fly.id, NULL);
    cd_world_set_input(c->world, input);
    cd_world_update(c->world, seconds, NULL);
    cd_world_set_input(c->world, NULL);
}

/* The components get only the input that is meant for the picture. */
void camera_steer(editor *e, ui_touch touch, ui_rect rect) {
    camera *c = &e->camera;
    ui_pointer pointer = ui_get_pointer();
    cd_input input = {.wheel = touch.hovered ? pointer.wheel : 0, .height = (uint32_t)rect.height, .scale = 1};
    if (touch.dragged) {
        input.down[touch.button] = true;
        input.moved_x = pointer.moved.x;
        input.moved_y = pointer.moved.y;
    }
    input.down[CD_KEY_SHIFT] = pointer.shift;
    bool flies = false, listens = (touch.hovered || touch.held) && !ui_is_typing() && !e->play.has_keyboard &&
                                  !e->input->down[CD_KEY_CONTROL];
    for (const char *key = "WASDQE"; listens && *key; key++)
        flies |= input.down[(int)*key] = e->input->down[(int)*key];
    double now = cd_system_get_seconds(), seconds = fmin(now - c->moved_at, LONGEST_STEP);
    bool moved = input.moved_x != 0 || input.moved_y != 0, looks = touch.button == CD_KEY_MOUSE_RIGHT;
    c->moved_at = now;
    if (flies || (moved && looks)) {
        double distance = camera_get_distance(c);
        ((cd_fly_camera *)cd_component_get_data(c->world, c->fly))->speed = distance * 0.6;
        run(c, c->fly, &input, seconds);
        cd_matrix pose = camera_get_pose(c);
        aim(c, &pose, distance);
    }
    if (input.wheel != 0 || (moved && !looks))
        run(c, c->orbit, &input, 0);
    if (flies)
        wake_within(e, 1.0 / 120);
    if (flies || moved || input.wheel != 0)
        note_move(e);
}
