/* Debug lines, and the shapes that are made of them. */
#include "world/overlay/overlay.h"

#include <math.h>

#define CIRCLE_SEGMENTS 48

static void add_segment(cd_world *world, const char *call, cd_vec3 from, cd_vec3 to, const cd_debug_style *given) {
    cd_overlay *overlay = cd_world_get_overlay(world);
    cd_debug_style style = given ? *given : (cd_debug_style){0};
    if (!cd_overlay_check_finite(overlay, call, from.x + from.y + from.z + to.x + to.y + to.z + style.width))
        return;
    cd_debug_segment segment = {{from, to},
                                style.color ? style.color : 0xffffffffU,
                                (float)((style.width > 0 ? style.width : 1.5) * cd_world_get_overlay_scale(world)),
                                style.on_top,
                                world->clock.time + style.seconds};
    cd_debug_segments *list = style.seconds > 0 ? &overlay->timed : &overlay->drawn.segments;
    if (!cd_array_push(list, segment))
        cd_overlay_fail(overlay, call, &(cd_error){CD_ERROR_MEMORY, "out of memory"});
}

void cd_debug_line(cd_world *world, cd_vec3 from, cd_vec3 to, const cd_debug_style *style) {
    add_segment(world, __func__, from, to, style);
}

static cd_vec3 get_corner(cd_box box, const cd_matrix *pose, int bits) {
    return cd_matrix_transform_point(pose, (cd_vec3){bits & 1 ? box.max.x : box.min.x, bits & 2 ? box.max.y : box.min.y,
                                                     bits & 4 ? box.max.z : box.min.z});
}

void cd_debug_box(cd_world *world, cd_box box, const cd_matrix *pose, const cd_debug_style *style) {
    for (int corner = 0; corner < 8 && !cd_box_is_empty(box); corner++)
        for (int axis = 1; axis < 8; axis *= 2)
            if (!(corner & axis))
                add_segment(world, __func__, get_corner(box, pose, corner), get_corner(box, pose, corner | axis),
                            style);
}

static cd_vec3 get_on_circle(cd_vec3 center, double radius, int axis, int step) {
    double offsets[3] = {0}, angle = 2 * CD_PI * step / CIRCLE_SEGMENTS;
    offsets[(axis + 1) % 3] = radius * cos(angle);
    offsets[(axis + 2) % 3] = radius * sin(angle);
    return cd_vec3_add(center, (cd_vec3){offsets[0], offsets[1], offsets[2]});
}

void cd_debug_sphere(cd_world *world, cd_vec3 center, double radius, const cd_debug_style *style) {
    for (int axis = 0; axis < 3; axis++)
        for (int step = 0; step < CIRCLE_SEGMENTS; step++)
            add_segment(world, __func__, get_on_circle(center, radius, axis, step),
                        get_on_circle(center, radius, axis, step + 1), style);
}

void cd_debug_axes(cd_world *world, const cd_matrix *pose, double length, const cd_debug_style *given) {
    static const uint32_t colors[] = {0xff3030ff, 0x30ff30ff, 0x3060ffff};
    cd_debug_style style = given ? *given : (cd_debug_style){0};
    cd_vec3 origin = cd_matrix_get_column(pose, 3);
    for (int axis = 0; axis < 3; axis++) {
        style.color = colors[axis];
        add_segment(world, __func__, origin,
                    cd_vec3_add(origin, cd_vec3_scale(cd_vec3_normalize(cd_matrix_get_column(pose, axis)), length)),
                    &style);
    }
}

void cd_debug_clear(cd_world *world) {
    cd_overlay *overlay = world ? world->overlay : NULL;
    if (overlay)
        overlay->timed.count = overlay->drawn.segments.count = overlay->old_segments = 0;
}
