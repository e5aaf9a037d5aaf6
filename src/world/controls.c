/* The orbit and fly cameras, on the public interface alone. Both keep their state in the object's transform, so a
 * program may move the object too, or change from one to the other. */
#include <candela/camera.h>
#include <candela/input.h>

#include <math.h>

#define TURN_RATE 0.006              /* radians for a pixel of an ordinary screen */
#define STEEPEST (CD_PI / 2 - 0.001) /* straight up or down, there would be no heading */
#define ZOOM_RATE 0.85               /* of the distance, for a notch */
#define NEAREST 1e-9                 /* and its reciprocal is the farthest */

static const cd_vec3 up = {0, 1, 0};

/* Turns a unit line of sight by the pointer's motion, with the horizon level. */
static cd_vec3 turn(cd_vec3 sight, const cd_input *input, double sensitivity) {
    double rate = TURN_RATE * sensitivity / (input->scale > 0 ? input->scale : 1);
    double heading = atan2(-sight.x, -sight.z) - input->moved_x * rate;
    double pitch = atan2(sight.y, hypot(sight.x, sight.z)) - input->moved_y * rate;
    pitch = fmin(fmax(pitch, -STEEPEST), STEEPEST);
    return (cd_vec3){-sin(heading) * cos(pitch), sin(pitch), -cos(heading) * cos(pitch)};
}

static void place(const cd_call *call, cd_vec3 eye, cd_vec3 sight) {
    cd_object_set_world_position(call->world, call->object, eye, NULL);
    cd_object_look_at(call->world, call->object, cd_vec3_add(eye, sight), up, NULL);
}

/* The height of what the camera sees at a distance. */
static double measure_view(const cd_camera *camera, double distance) {
    if (camera && camera->projection == CD_PROJECTION_ORTHOGRAPHIC)
        return camera->height > 0 ? camera->height : CD_DEFAULT_VIEW_HEIGHT;
    return 2 * distance * tan((camera && camera->fov > 0 ? camera->fov : CD_DEFAULT_FOV) / 2);
}

static cd_vec3 get_pan(const cd_input *input, cd_vec3 sight, double view_height) {
    cd_matrix pose = cd_matrix_look_at((cd_vec3){0}, sight, up);
    double pixel = view_height / input->height;
    return cd_matrix_transform_direction(&pose, (cd_vec3){-input->moved_x * pixel, input->moved_y * pixel, 0});
}

static void orbit(const cd_call *call) {
    cd_orbit_camera *self = call->data;
    const cd_input *input = cd_world_get_input(call->world);
    bool left = input->down[CD_KEY_MOUSE_LEFT], moved = input->moved_x != 0 || input->moved_y != 0;
    bool pans = moved && input->height > 0 && (input->down[CD_KEY_MOUSE_MIDDLE] || (left && input->down[CD_KEY_SHIFT]));
    if (!pans && !(left && moved) && input->wheel == 0)
        return;
    cd_camera *camera =
        cd_component_get_data(call->world, cd_component_get(call->world, call->object, &cd_camera_type));
    cd_vec3 to_target = cd_vec3_subtract(self->target, cd_object_get_world_position(call->world, call->object));
    double distance = cd_vec3_length(to_target), zoom = pow(ZOOM_RATE, input->wheel);
    cd_vec3 sight = distance > 0 ? cd_vec3_normalize(to_target) : (cd_vec3){0, 0, -1};
    if (pans)
        self->target = cd_vec3_add(self->target, get_pan(input, sight, measure_view(camera, distance)));
    else if (left)
        sight = turn(sight, input, self->sensitivity);
    if (camera && camera->projection == CD_PROJECTION_ORTHOGRAPHIC)
        camera->height = fmin(fmax(measure_view(camera, 0) * zoom, NEAREST), 1 / NEAREST);
    else
        distance = fmin(fmax(distance * zoom, NEAREST), 1 / NEAREST);
    place(call, cd_vec3_subtract(self->target, cd_vec3_scale(sight, distance)), sight);
}

static void face_target(const cd_call *call) {
    cd_object_look_at(call->world, call->object, ((const cd_orbit_camera *)call->data)->target, up, NULL);
}

static const cd_orbit_camera orbit_defaults = {.sensitivity = 1};
static const cd_field orbit_fields[] = {
    CD_FIELD(cd_orbit_camera, target, CD_TYPE_VEC3, .unit = "m",
             .help = "The point in world space that the camera orbits"),
    CD_FIELD(cd_orbit_camera, sensitivity, CD_TYPE_DOUBLE, .help = "Multiplies how fast the pointer turns the camera"),
};

const cd_component_type cd_orbit_camera_type = {
    .name = "orbit_camera",
    .size = sizeof(cd_orbit_camera),
    .defaults = &orbit_defaults,
    .fields = CD_FIELDS(orbit_fields),
    .start = face_target,
    .update = orbit,
};

cd_orbit_camera cd_orbit_camera_defaults(void) {
    return orbit_defaults;
}

static double get_axis(const cd_input *input, int positive, int negative) {
    return (double)input->down[positive] - (double)input->down[negative];
}

static void fly(const cd_call *call) {
    const cd_fly_camera *self = call->data;
    const cd_input *input = cd_world_get_input(call->world);
    cd_vec3 wish = {get_axis(input, 'D', 'A'), get_axis(input, 'E', 'Q'), get_axis(input, 'S', 'W')};
    bool looks = input->down[CD_KEY_MOUSE_RIGHT] && (input->moved_x != 0 || input->moved_y != 0);
    if (!looks && cd_vec3_length(wish) == 0)
        return;
    cd_matrix pose = cd_object_get_world_matrix(call->world, call->object);
    cd_vec3 sight = cd_vec3_normalize(cd_vec3_scale(cd_matrix_get_column(&pose, 2), -1));
    sight = looks ? turn(sight, input, self->sensitivity) : sight;
    cd_matrix axes = cd_matrix_look_at((cd_vec3){0}, sight, up);
    cd_vec3 way = cd_matrix_transform_direction(&axes, (cd_vec3){wish.x, 0, wish.z});
    way = cd_vec3_normalize(cd_vec3_add(way, cd_vec3_scale(up, wish.y)));
    double step = self->speed * (input->down[CD_KEY_SHIFT] ? 4 : 1) * call->unscaled_seconds;
    place(call, cd_vec3_add(cd_matrix_get_column(&pose, 3), cd_vec3_scale(way, step)), sight);
}

static const cd_fly_camera fly_defaults = {.speed = 3, .sensitivity = 1};
static const cd_field fly_fields[] = {
    CD_FIELD(cd_fly_camera, speed, CD_TYPE_DOUBLE, .max = INFINITY, .unit = "m/s",
             .help = "The flying speed. Holding Shift makes it four times as fast"),
    CD_FIELD(cd_fly_camera, sensitivity, CD_TYPE_DOUBLE, .help = "Multiplies how fast the pointer turns the camera"),
};

const cd_component_type cd_fly_camera_type = {
    .name = "fly_camera",
    .size = sizeof(cd_fly_camera),
    .defaults = &fly_defaults,
    .fields = CD_FIELDS(fly_fields),
    .update = fly,
};

cd_fly_camera cd_fly_camera_defaults(void) {
    return fly_defaults;
}
