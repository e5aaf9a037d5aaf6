/* Debug lines, and the shapes that are made of them. */
#include "world/overlay/overlay.h"

#include <math.h>

#define CIRCLE_SEGMENTS 48

/* Adds all or none. Each segment has its ends, and may have a colour of its own. */
static void add_segments(cd_world *world, const char *call, const cd_debug_segment *segments, size_t count,
                         const cd_debug_style *given) {
    cd_overlay *overlay = cd_world_get_overlay(world);
    cd_debug_style style = given ? *given : (cd_debug_style){0};
    float width = (float)((style.width <= 0 ? 1.5 : style.width) * cd_world_get_overlay_scale(world));
    double sum = width;
    for (size_t i = 0; i < 2 * count; i++) {
        cd_vec3 end = segments[i / 2].ends[i % 2];
        sum += end.x + end.y + end.z;
    }
    if (!cd_overlay_check_finite(overlay, call, sum))
        return;
    cd_debug_segments *list = style.seconds > 0 ? &overlay->timed : &overlay->drawn.segments;
    if (!cd_array_reserve(list, list->count + count)) {
        cd_overlay_fail(overlay, call, &(cd_error){CD_ERROR_MEMORY, "out of memory"});
        return;
    }
    uint32_t color = style.color ? style.color : 0xffffffffU;
    for (const cd_debug_segment *each = segments; each < segments + count; each++)
        list->items[list->count++] = (cd_debug_segment){{each->ends[0], each->ends[1]},
                                                        each->color ? each->color : color,
                                                        width,
                                                        style.on_top,
                                                        world->clock.time + style.seconds};
}

void cd_debug_line(cd_world *world, cd_vec3 from, cd_vec3 to, const cd_debug_style *style) {
    add_segments(world, __func__, &(cd_debug_segment){{from, to}}, 1, style);
}

static cd_vec3 get_corner(cd_box box, const cd_matrix *pose, int bits) {
    return cd_matrix_transform_point(pose, (cd_vec3){bits & 1 ? box.max.x : box.min.x, bits & 2 ? box.max.y : box.min.y,
                                                     bits & 4 ? box.max.z : box.min.z});
}

void cd_debug_box(cd_world *world, cd_box box, const cd_matrix *pose, const cd_debug_style *style) {
    cd_debug_segment edges[12];
    size_t count = 0;
    for (int corner = 0; corner < 8 && !cd_box_is_empty(box); corner++)
        for (int axis = 1; axis < 8; axis *= 2)
            if (!(corner & axis))
                edges[count++] =
                    (cd_debug_segment){{get_corner(box, pose, corner), get_corner(box, pose, corner | axis)}};
    if (count > 0)
        add_segments(world, __func__, edges, count, style);
}

static cd_vec3 get_on_circle(cd_vec3 center, double radius, int axis, int step) {
    double offsets[3] = {0}, angle = 2 * CD_PI * step / CIRCLE_SEGMENTS;
    offsets[(axis + 1) % 3] = radius * cos(angle);
    offsets[(axis + 2) % 3] = radius * sin(angle);
    return cd_vec3_add(center, (cd_vec3){offsets[0], offsets[1], offsets[2]});
}

void cd_debug_sphere(cd_world *world, cd_vec3 center, double radius, const cd_debug_style *style) {
    cd_debug_segment arcs[3 * CIRCLE_SEGMENTS];
    for (int axis = 0; axis < 3; axis++)
        for (int step = 0; step < CIRCLE_SEGMENTS; step++)
            arcs[axis * CIRCLE_SEGMENTS + step] = (cd_debug_segment){
                {get_on_circle(center, radius, axis, step), get_on_circle(center, radius, axis, step + 1)}};
    add_segments(world, __func__, arcs, CD_COUNT_OF(arcs), style);
}

void cd_debug_axes(cd_world *world, const cd_matrix *pose, double length, const cd_debug_style *style) {
    static const uint32_t colors[] = {0xff3030ff, 0x30ff30ff, 0x3060ffff};
    cd_debug_segment axes[3];
    cd_vec3 origin = cd_matrix_get_column(pose, 3);
    for (int axis = 0; axis < 3; axis++) {
        cd_vec3 way = cd_vec3_scale(cd_vec3_normalize(cd_matrix_get_column(pose, axis)), length);
        axes[axis] = (cd_debug_segment){{origin, cd_vec3_add(origin, way)}, colors[axis]};
    }
    add_segments(world, __func__, axes, 3, style);
}

void cd_debug_clear(cd_world *world) {
    cd_overlay *overlay = world ? world->overlay : NULL;
    if (overlay)
        overlay->timed.count = overlay->drawn.segments.count = overlay->old_segments = 0;
}
