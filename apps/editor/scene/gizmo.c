/* The handles that move, rotate and scale the selection. Each is a short path on the screen, which serves both to
 * draw it and to find it under the pointer. */
#include "../editor.h"

#include <math.h>

#define SIZE 84.0 /* of an axis, in points */
#define REACH 8.0f
#define RING_POINTS 65
#define ROTATION_STEP (CD_PI / 12) /* this step and the next are for snapping, with Ctrl */
#define SCALE_STEP 0.1

/* Three along or about the axes, three in the planes across them, and one in the middle. */
enum {
    HANDLE_AXIS = 1,
    HANDLE_PLANE = 4,
    HANDLE_MIDDLE = 7,
    HANDLE_END
};

typedef struct path {
    ui_point points[RING_POINTS];
    int count;
} path;

static cd_vec3 offset(cd_vec3 from, cd_vec3 a, double along_a, cd_vec3 b, double along_b) {
    return cd_vec3_add(from, cd_vec3_add(cd_vec3_scale(a, along_a), cd_vec3_scale(b, along_b)));
}

static cd_vec3 get_sight(const projection *p, cd_vec3 center) {
    ui_point at;
    project(p, center, &at);
    return cd_vec3_normalize(cast_ray(p, at).direction);
}

/* It runs counter-clockwise about the axis, and only its nearer part shows, unless it faces the camera. */
static void trace_ring(const projection *p, cd_vec3 center, cd_vec3 axis, cd_vec3 other, double size, path *made) {
    cd_vec3 sight = get_sight(p, center), side = cd_vec3_cross(axis, sight);
    bool facing = cd_vec3_length(side) < 0.3;
    cd_vec3 u = cd_vec3_normalize(facing ? cd_vec3_cross(axis, other) : cd_vec3_cross(axis, side));
    for (int i = 0; i < RING_POINTS; i++) {
        double angle = (facing ? 2 : 1.1) * CD_PI * ((double)i / (RING_POINTS - 1) - 0.5);
        cd_vec3 point = offset(center, u, size * cos(angle), cd_vec3_cross(axis, u), size * sin(angle));
        made->count += project(p, point, &made->points[made->count]);
    }
}

/* A handle that is seen end on or edge on is left out, since dragging it would be unstable. */
static path trace(const gizmo *g, const projection *p, cd_vec3 center, const cd_vec3 *axes, int handle) {
    path made = {0};
    int index = (handle - 1) % 3;
    cd_vec3 axis = axes[index], u = axes[(index + 1) % 3], v = axes[(index + 2) % 3], sight = get_sight(p, center);
    double size = SIZE * measure_point(p, center), facing = fabs(cd_vec3_dot(axis, sight));
    if (g->tool == TOOL_ROTATE) {
        if (handle < HANDLE_PLANE)
            trace_ring(p, center, axis, u, 0.9 * size, &made);
    } else if (handle == HANDLE_MIDDLE) {
        made.count = project(p, center, made.points);
    } else if (handle < HANDLE_PLANE && facing < 0.97) {
        for (int i = 0; i < 2; i++)
            made.count += project(p, offset(center, axis, size * (i ? 1 : 0.18), u, 0), &made.points[made.count]);
    } else if (handle >= HANDLE_PLANE && g->tool == TOOL_MOVE && facing > 0.25) {
        for (int i = 0; i < 5; i++) {
            cd_vec3 corner = offset(center, u, size * ((i + 1) & 2 ? 0.5 : 0.3), v, size * (i & 2 ? 0.5 : 0.3));
            made.count += project(p, corner, &made.points[made.count]);
        }
    }
    return made;
}

static ui_point get_way(ui_point from, ui_point to) {
    float length = fmaxf(hypotf(to.x - from.x, to.y - from.y), 1e-6f);
    return (ui_point){(to.x - from.x) / length, (to.y - from.y) / length};
}

static float measure_along(ui_point way, ui_point from, ui_point to) {
    return way.x * (to.x - from.x) + way.y * (to.y - from.y);
}

/* Also gives the path's tangent at the nearest point. */
static float measure_distance(const path *line, ui_point at, ui_point *tangent) {
    float nearest = INFINITY;
    for (int i = 0; i < line->count; i++) {
        ui_point from = line->points[i > 0 ? i - 1 : 0], to = line->points[i], way = get_way(from, to);
        float along = fminf(fmaxf(measure_along(way, from, at), 0), measure_along(way, from, to));
        float distance = hypotf(from.x + along * way.x - at.x, from.y + along * way.y - at.y);
        if (distance <= nearest) {
            nearest = distance;
            *tangent = line->count > 1 ? way : (ui_point){0.707f, -0.707f};
        }
    }
    return nearest;
}

static void draw_handle(tool which, int handle, const path *line, bool lit) {
    if (line->count == 0)
        return;
    uint32_t color = lit ? 0xFFE27AFF : handle == HANDLE_MIDDLE ? UI_TEXT : axis_colors[(handle - 1) % 3];
    ui_point end = line->points[line->count - 1], way = get_way(line->points[0], end);
    if (handle >= HANDLE_PLANE && handle < HANDLE_MIDDLE)
        ui_fill_polygon(line->points, line->count - 1, UI_FADE(color, 0x70));
    ui_draw_lines(line->points, line->count, color, handle < HANDLE_PLANE ? 2.5f : 1.2f);
    if (which == TOOL_SCALE)
        ui_fill_rect((ui_rect){end.x - 5, end.y - 5, 10, 10}, color, 2);
    if (which == TOOL_MOVE && handle == HANDLE_MIDDLE)
        ui_draw_circle(end, 6, color, 2);
    if (which == TOOL_MOVE && handle < HANDLE_PLANE) {
        ui_point base = {end.x - 8 * way.x, end.y - 8 * way.y};
        const ui_point head[] = {{end.x + 7 * way.x, end.y + 7 * way.y},
                                 {base.x - 5.5f * way.y, base.y + 5.5f * way.x},
                                 {base.x + 5.5f * way.y, base.y - 5.5f * way.x}};
        ui_fill_polygon(head, 3, color);
    }
}

static double snap(double value, double step) {
    return ui_get_pointer().control ? round(value / step) * step : value;
}

/* Where the pointer is on the handle's plane, from the centre. An axis takes the plane through it that faces best. */
static bool reach_plane(const gizmo *g, const projection *p, ui_point at, cd_vec3 *place) {
    cd_vec3 axis = g->axes[(g->held - 1) % 3], sight = get_sight(p, g->center);
    cd_vec3 normal = g->held == HANDLE_MIDDLE  ? sight
                     : g->held >= HANDLE_PLANE ? axis
                                               : cd_vec3_cross(axis, cd_vec3_cross(sight, axis));
    ray r = cast_ray(p, at);
    cd_vec3 start = cd_vec3_subtract(r.start, g->center);
    double along = -cd_vec3_dot(start, normal) / cd_vec3_dot(r.direction, normal);
    *place = cd_vec3_add(start, cd_vec3_scale(r.direction, along));
    return isfinite(along) && (along > 0 || p->view.orthographic);
}

static bool find_shift(editor *e, const projection *p, cd_vec3 *shift) {
    const gizmo *g = &e->gizmo;
    ui_pointer pointer = ui_get_pointer();
    if (g->held == HANDLE_MIDDLE && g->snaps != pointer.shift) {
        cd_cast_hit hit = find_surface(e, p, pointer.at, true);
        *shift = find_resting_shift(g->bounds, g->center, hit.point, hit.normal);
        return true;
    }
    cd_vec3 from, to;
    if (!reach_plane(g, p, g->grabbed, &from) || !reach_plane(g, p, pointer.at, &to))
        return false;
    double step = pow(10, round(log10(SIZE * measure_point(p, g->center) / 4)));
    for (int i = 0; i < 3; i++) {
        bool own = i == (g->held - 1) % 3, free = g->held == HANDLE_MIDDLE || own == (g->held < HANDLE_PLANE);
        double length = snap(cd_vec3_dot(cd_vec3_subtract(to, from), g->axes[i]), step);
        *shift = cd_vec3_add(*shift, cd_vec3_scale(g->axes[i], free ? length : 0));
    }
    return true;
}

/* Several objects turn and grow about their middle. `gone` is the pointer's way along the handle, in its lengths. */
static bool drag_object(editor *e, const grabbed_object *start, cd_vec3 shift, double gone, cd_error *error) {
    const gizmo *g = &e->gizmo;
    cd_world *world = e->document->world;
    cd_transform transform = start->transform;
    cd_matrix parent = cd_object_get_world_matrix(world, cd_object_get_parent(world, start->object)), to_parent;
    cd_vec3 arm = cd_vec3_subtract(start->position, g->center);
    if (!cd_matrix_invert(&parent, &to_parent))
        return true;
    if (g->tool == TOOL_ROTATE) {
        cd_vec3 axis = g->axes[g->held - 1];
        double angle = snap(gone / 0.9, ROTATION_STEP), sense = cd_matrix_determinant(&parent) < 0 ? -1 : 1;
        cd_quat turn = cd_quat_from_axis_angle(cd_matrix_transform_direction(&to_parent, axis), sense * angle);
        transform.rotation = cd_quat_multiply(turn, transform.rotation);
        shift = cd_vec3_subtract(cd_quat_rotate(cd_quat_from_axis_angle(axis, angle), arm), arm);
    }
    double *scales[] = {&transform.scale.x, &transform.scale.y, &transform.scale.z},
           factor = fmax(1 + snap(gone, SCALE_STEP), 0.01);
    for (int i = 0; g->tool == TOOL_SCALE && i < 3; i++) {
        if (g->held == HANDLE_MIDDLE || g->held == HANDLE_AXIS + i) {
            *scales[i] *= factor;
            shift = cd_vec3_add(shift, cd_vec3_scale(g->axes[i], (factor - 1) * cd_vec3_dot(arm, g->axes[i])));
        }
    }
    transform.position = cd_vec3_add(transform.position, cd_matrix_transform_direction(&to_parent, shift));
    return transform_object(e->document, start->object, &transform, g->tool == TOOL_MOVE, error);
}

/* Rotation and scale follow the pointer's distance along the handle's tangent at the point where it was grabbed. */
static void drag_selection(editor *e, const projection *p) {
    const gizmo *g = &e->gizmo;
    cd_vec3 shift = {0};
    cd_error error;
    double gone = measure_along(g->tangent, g->grabbed, ui_get_pointer().at) / SIZE;
    bool ok = true;
    if (g->tool == TOOL_MOVE && !find_shift(e, p, &shift))
        return;
    history_begin(e->document, g->tool == TOOL_MOVE ? "Move" : g->tool == TOOL_ROTATE ? "Rotate" : "Scale");
    for (size_t i = 0; ok && i < g->starts.count; i++)
        ok = drag_object(e, &g->starts.items[i], shift, gone, &error);
    history_finish(e->document, ok, &error);
}

static cd_vec3 find_center(document *doc) {
    const object_list *tops = get_selected_tops(doc);
    cd_vec3 sum = {0};
    for (size_t i = 0; i < tops->count; i++)
        sum = cd_vec3_add(sum, cd_object_get_world_position(doc->world, tops->items[i]));
    return tops->count > 0 ? cd_vec3_scale(sum, 1.0 / (double)tops->count) : sum;
}

/* Without the memory, an object stays behind. */
static void grab(editor *e, int handle, cd_vec3 center, const cd_vec3 *axes, ui_point tangent) {
    gizmo *g = &e->gizmo;
    document *doc = e->document;
    const object_list *tops = get_selected_tops(doc);
    g->held = handle;
    g->selection = doc->selection.revision;
    g->center = center;
    g->bounds = handle == HANDLE_MIDDLE ? get_selected_bounds(doc) : cd_box_empty();
    g->grabbed = ui_get_pointer().at;
    g->tangent = tangent;
    memcpy(g->axes, axes, sizeof g->axes);
    g->starts.count = 0;
    for (const cd_object *each = tops->items; handle && each < tops->items + tops->count; each++)
        (void)PUSH(&g->starts, (grabbed_object){*each, cd_object_get_transform(doc->world, *each),
                                                cd_object_get_world_position(doc->world, *each)});
}

static void get_axes(const gizmo *g, const cd_matrix *pose, cd_vec3 *axes) {
    cd_vec3 position, scale;
    cd_quat rotation = cd_quat_identity();
    if (g->local || g->tool == TOOL_SCALE)
        cd_matrix_decompose(pose, &position, &rotation, &scale);
    for (int i = 0; i < 3; i++)
        axes[i] = cd_quat_rotate(rotation, (cd_vec3){i == 0, i == 1, i == 2});
}

bool use_gizmo(editor *e, const projection *p, ui_touch touch) {
    gizmo *g = &e->gizmo;
    document *doc = e->document;
    ui_pointer pointer = ui_get_pointer();
    g->held = (touch.held || touch.released) && g->selection == doc->selection.revision ? g->held : 0;
    if (g->held && touch.dragged && (pointer.moved.x != 0 || pointer.moved.y != 0))
        drag_selection(e, p);
    cd_matrix pose = cd_object_get_world_matrix(doc->world, doc->selected);
    cd_vec3 center = find_center(doc), axes[3];
    ui_point tangent = {0};
    if (!doc->selected.id || g->tool == TOOL_SELECT || !project(p, center, &(ui_point){0}))
        return g->held != 0;
    get_axes(g, &pose, axes);
    path paths[HANDLE_END];
    int nearest = 0;
    float least = REACH;
    for (int handle = HANDLE_AXIS; handle < HANDLE_END; handle++) {
        ui_point way = {0};
        paths[handle] = trace(g, p, center, axes, handle);
        float distance = measure_distance(&paths[handle], pointer.at, &way);
        if (distance < least && touch.hovered && (touch.pressed || !touch.held)) {
            nearest = handle;
            least = distance;
            tangent = way;
        }
    }
    if (touch.pressed && touch.button == CD_KEY_MOUSE_LEFT)
        grab(e, nearest, center, axes, tangent);
    for (int handle = HANDLE_END - 1; handle >= HANDLE_AXIS; handle--)
        draw_handle(g->tool, handle, &paths[handle], handle == (g->held ? g->held : nearest));
    return g->held != 0;
}
