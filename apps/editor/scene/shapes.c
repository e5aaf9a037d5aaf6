/* The outlines of what the selected objects have that is not seen. Shapes are in the space of a pose. */
#include "../editor.h"

#include <math.h>

#define MAX_SHAPES 64
#define RING_SIDES 48
#define SHAPE_POINTS 110.0 /* the length on the screen of a shape that has no end */
#define LINE_COLOR UI_FADE(UI_ACCENT, 0xD0)
#define FAINT_COLOR UI_FADE(UI_ACCENT, 0x70)
#define VOLUME_COLOR UI_FADE(UI_GREEN, 0xD0)

static void draw_line(const projection *p, const cd_matrix *pose, cd_vec3 from, cd_vec3 to, uint32_t color) {
    draw_segment(p, cd_matrix_transform_point(pose, from), cd_matrix_transform_point(pose, to), color, 1.3f);
}

static cd_vec3 get_rim(double radius, double turns, double z) {
    return (cd_vec3){radius * cos(2 * CD_PI * turns), radius * sin(2 * CD_PI * turns), z};
}

void draw_ring(const projection *p, const cd_matrix *pose, double radius, double z, uint32_t color) {
    for (int i = 0; i < RING_SIDES; i++)
        draw_line(p, pose, get_rim(radius, (double)i / RING_SIDES, z), get_rim(radius, (i + 1.0) / RING_SIDES, z),
                  color);
}

static void draw_sphere(const projection *p, cd_vec3 center, double radius, uint32_t color) {
    for (int i = 0; i < 3; i++) {
        cd_matrix pose =
            cd_matrix_look_at(center, cd_vec3_add(center, (cd_vec3){i == 0, i == 1, i == 2}), (cd_vec3){0, 1, 0});
        draw_ring(p, &pose, radius, 0, color);
    }
}

/* A ring at `length` along -Z, joined by four lines to one at the origin. */
static void draw_cone(const projection *p, const cd_matrix *pose, double first, double last, double length,
                      uint32_t color) {
    draw_ring(p, pose, last, -length, color);
    for (int i = 0; i < 4; i++)
        draw_line(p, pose, get_rim(first, i / 4.0, 0), get_rim(last, i / 4.0, -length), color);
}

/* The box between two rectangles about the Z axis, each given by a corner. */
static void draw_frustum(const projection *p, const cd_matrix *pose, cd_vec3 near, cd_vec3 far, uint32_t color) {
    cd_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        cd_vec3 end = i & 4 ? far : near;
        corners[i] = (cd_vec3){i & 1 ? end.x : -end.x, i & 2 ? end.y : -end.y, end.z};
        for (int bit = 1; bit <= i; bit *= 2)
            if (i & bit)
                draw_line(p, pose, corners[i], corners[i ^ bit], color);
    }
}

static void draw_box(const projection *p, const cd_matrix *pose, cd_vec3 center, cd_vec3 size, uint32_t color) {
    cd_matrix box = cd_matrix_compose(center, cd_quat_identity(), size);
    box = cd_matrix_multiply(pose, &box);
    draw_frustum(p, &box, (cd_vec3){0.5, 0.5, 0.5}, (cd_vec3){0.5, 0.5, -0.5}, color);
}

static void draw_light(const projection *p, const cd_matrix *pose, const cd_light *light, double endless) {
    double reach = light->range > 0 ? light->range : endless, size = light->size > 0 ? light->size : 1;
    double outer = light->outer_angle, inner = fmin(light->inner_angle, outer);
    cd_vec3 center = cd_matrix_get_column(pose, 3),
            corner = {size / 2, (light->height > 0 ? light->height : size) / 2, 0};
    if (light->kind == CD_LIGHT_SPOT) {
        draw_cone(p, pose, 0, reach * sin(outer), reach * cos(outer), LINE_COLOR);
        draw_ring(p, pose, reach * sin(inner), -reach * cos(inner), FAINT_COLOR);
    } else if (light->kind == CD_LIGHT_DIRECTIONAL) {
        draw_cone(p, pose, endless / 8, endless / 8, endless, LINE_COLOR);
    } else if (light->range > 0) {
        draw_sphere(p, center, reach, FAINT_COLOR);
    }
    if (light->kind == CD_LIGHT_SPHERE)
        draw_sphere(p, center, size / 2, LINE_COLOR);
    if (light->kind == CD_LIGHT_DISC)
        draw_ring(p, pose, size / 2, 0, LINE_COLOR);
    if (light->kind == CD_LIGHT_RECTANGLE)
        draw_frustum(p, pose, corner, corner, LINE_COLOR);
    if (light->kind == CD_LIGHT_DISC || light->kind == CD_LIGHT_RECTANGLE)
        draw_line(p, pose, (cd_vec3){0}, (cd_vec3){0, 0, -endless / 2}, LINE_COLOR);
}

/* A lens bends the picture's edge, so that is traced by its rays. */
static void draw_bent_frustum(const projection *p, const cd_view *view, const viewport *shape, double length) {
    cd_vec3 last = {0};
    for (int i = 0; i <= RING_SIDES; i++) {
        cd_vec3 rim = get_rim(0.5, (double)i / RING_SIDES, 0);
        double stretch = 0.5 / fmax(fabs(rim.x), fabs(rim.y));
        cd_ray edge = cd_view_get_ray(view, view->cx + stretch * rim.x * shape->width,
                                      view->cy + stretch * rim.y * shape->height);
        cd_vec3 end = cd_vec3_add(edge.origin, cd_vec3_scale(edge.direction, length));
        if (i > 0)
            draw_segment(p, last, end, LINE_COLOR, 1.3f);
        if (i % (RING_SIDES / 4) == RING_SIDES / 8)
            draw_segment(p, edge.origin, end, LINE_COLOR, 1.3f);
        last = end;
    }
}

static void draw_camera(editor *e, const projection *p, cd_object object, double endless) {
    const viewport *shape = e->views.game.width > 0 ? &e->views.game : &e->views.scene;
    cd_view view;
    if (!cd_world_get_view(e->document->world, &(cd_camera_choice){object}, shape->width, shape->height, &view, NULL))
        return;
    double depths[] = {view.near_plane, view.far_plane > 0 ? view.far_plane : view.near_plane + endless};
    if (view.lens.model == CD_LENS_PANORAMA) {
        draw_sphere(p, cd_matrix_get_column(&view.pose, 3), depths[1], LINE_COLOR);
        return;
    }
    if (cd_lens_bends(&view.lens)) {
        draw_bent_frustum(p, &view, shape, depths[1]);
        return;
    }
    cd_vec3 corners[2];
    for (int i = 0; i < 2; i++) {
        double spread = view.orthographic ? 0.5 : depths[i] / 2;
        corners[i] = (cd_vec3){spread * shape->width / view.fx, spread * shape->height / view.fy, -depths[i]};
    }
    draw_frustum(p, &view.pose, corners[0], corners[1], LINE_COLOR);
}

static void draw_character(const projection *p, cd_vec3 feet, const cd_character *character) {
    double radius = character->radius, top = fmax(character->height - radius, radius);
    cd_vec3 low = {feet.x, feet.y + radius, feet.z}, high = {feet.x, feet.y + top, feet.z};
    cd_matrix upwards = cd_matrix_look_at(low, (cd_vec3){low.x, low.y + 1, low.z}, (cd_vec3){0, 0, 1});
    draw_sphere(p, low, radius, VOLUME_COLOR);
    draw_sphere(p, high, radius, VOLUME_COLOR);
    draw_cone(p, &upwards, radius, radius, top - radius, VOLUME_COLOR);
}

static void draw_shapes(editor *e, const projection *p, cd_object object) {
    const document *doc = e->document;
    cd_matrix pose = cd_object_get_world_matrix(doc->world, object);
    cd_vec3 place, scale;
    cd_quat rotation;
    cd_matrix_decompose(&pose, &place, &rotation, &scale);
    cd_matrix rigid = cd_matrix_compose(place, rotation, (cd_vec3){1, 1, 1});
    double endless = SHAPE_POINTS * fabs(measure_point(p, place));
    const cd_light *light = find_data(doc->world, object, &cd_light_type);
    const cd_trigger *trigger = find_data(doc->world, object, &cd_trigger_type);
    const cd_character *character = find_data(doc->world, object, &cd_character_type);
    const cd_particles *particles = find_data(doc->world, object, &cd_particles_type);
    const cd_mesh_renderer *blended = get_blended(doc, object);
    if (blended) {
        cd_box bounds = cd_mesh_get_info(doc->assets, blended->mesh).bounds;
        draw_box(p, &pose, cd_box_get_center(bounds), cd_vec3_subtract(bounds.max, bounds.min), UI_ACCENT);
    }
    if (light)
        draw_light(p, &rigid, light, endless);
    if (find_data(doc->world, object, &cd_camera_type) &&
        !(e->camera.follows && cd_world_get_default_camera(doc->world).id == object.id))
        draw_camera(e, p, object, endless);
    if (trigger && trigger->shape == CD_TRIGGER_BOX)
        draw_box(p, &pose, (cd_vec3){0}, trigger->size, VOLUME_COLOR);
    else if (trigger)
        draw_sphere(p, place, trigger->radius * fmax(fmax(fabs(scale.x), fabs(scale.y)), fabs(scale.z)), VOLUME_COLOR);
    if (character)
        draw_character(p, place, character);
    if (particles && particles->shape != CD_EMITTER_POINT)
        draw_box(p, &pose, (cd_vec3){0}, particles->extent, FAINT_COLOR);
}

/* A part that has no pixels is outlined with its model, since the model would show no selection otherwise. */
void draw_selected_shapes(editor *e, const projection *p) {
    document *doc = e->document;
    const object_list *tops = get_selected_tops(doc);
    size_t count = 0;
    for (size_t i = 0; i < doc->selection.objects.count && i < MAX_SHAPES; i++)
        draw_shapes(e, p, doc->selection.objects.items[i]);
    for (size_t i = 0; i < tops->count; i++)
        for (cd_object each = tops->items[i];
             (each = cd_object_get_next(doc->world, each, tops->items[i])).id && count++ < MAX_SHAPES;)
            if (!is_selected(doc, each) && get_blended(doc, each))
                draw_shapes(e, p, each);
}
