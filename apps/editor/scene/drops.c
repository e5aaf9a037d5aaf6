/* Dropping something of the browser on the picture. */
#include "../editor.h"

#define RING_POINTS 22.0 /* the radius of the mark on the surface */

void take_scene_drop(editor *e, const projection *p, ui_rect rect) {
    drag *d = &e->drag;
    if (!is_dragged_over(e, rect) || d->kind == ITEM_OBJECT || d->kind == ITEM_FONT)
        return;
    cd_cast_hit hit = d->kind == ITEM_ENVIRONMENT ? (cd_cast_hit){0} : find_surface(e, p, ui_get_pointer().at, false);
    bool covers = d->kind == ITEM_MATERIAL || d->kind == ITEM_TEXTURE;
    if (covers && !hit.object.id)
        return;
    if (d->kind != ITEM_ENVIRONMENT) {
        cd_matrix pose = cd_matrix_look_at(hit.point, cd_vec3_add(hit.point, hit.normal), (cd_vec3){0, 1, 0});
        for (int i = 0; i < 4; i++) /* dark on the outside, so that it shows on any surface */
            draw_ring(p, &pose, (RING_POINTS - i) * measure_point(p, hit.point), 0, i > 0 ? UI_ACCENT : UI_BACKDROP);
    }
    if (accept_drag(e, covers                        ? cd_object_get_name(e->document->world, hit.object)
                       : d->kind == ITEM_ENVIRONMENT ? "the sky"
                                                     : NULL))
        drop_in_scene(e, &(placement){covers ? hit.object : CD_NO_OBJECT, true, hit.point, hit.normal}, hit.part);
}
