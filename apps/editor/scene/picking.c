/* What lies under the pointer. */
#include "../editor.h"

#include <math.h>

#define MOST_CASTS 32    /* through holes of masks, in search of a blended surface */
#define FARTHEST_GRID 30 /* times the distance of the view's target */

const cd_mesh_renderer *get_blended(const document *doc, cd_object object) {
    cd_query query = {&cd_mesh_renderer_type, .only_enabled = true};
    const cd_mesh_renderer *renderer = cd_component_get_data(doc->world, cd_component_find(doc->world, object, &query));
    cd_material_desc desc;
    cd_material material = renderer ? cd_mesh_renderer_get_material(doc->assets, renderer, 0) : (cd_material){0};
    bool blends = cd_material_get(doc->assets, material, &desc, NULL) && desc.alpha_mode == CD_ALPHA_BLEND;
    return blends && desc.alpha < 0.5F ? renderer : NULL;
}

static bool is_blended(const document *doc, const cd_cast_hit *hit) {
    const cd_mesh_renderer *renderer = find_data(doc->world, hit->object, &cd_mesh_renderer_type);
    cd_material material = cd_mesh_renderer_get_material(doc->assets, renderer, hit->part);
    cd_material_desc desc;
    return cd_material_get(doc->assets, material, &desc, NULL) &&
           (desc.alpha_mode == CD_ALPHA_BLEND || desc.queue >= CD_QUEUE_TRANSPARENT);
}

/* The first cast at a large mesh builds its tree, so none is made in a scene with nothing to find. */
static bool has_blended(const document *doc) {
    for (cd_cast_hit each = {0}; (each.object = cd_object_get_next(doc->world, each.object, CD_NO_OBJECT)).id;) {
        const cd_mesh_renderer *renderer = find_data(doc->world, each.object, &cd_mesh_renderer_type);
        uint32_t count = renderer ? cd_mesh_get_info(doc->assets, renderer->mesh).part_count : 0;
        for (each.part = 0; each.part < count; each.part++)
            if (is_blended(doc, &each))
                return true;
    }
    return false;
}

static size_t find_pixel(const cd_picture *picture, ui_rect rect, ui_point at) {
    size_t x = (size_t)fmin(fmax((at.x - rect.x) / rect.width * picture->width, 0), picture->width - 1);
    return (size_t)fmin(fmax((at.y - rect.y) / rect.height * picture->height, 0), picture->height - 1) *
               picture->width +
           x;
}

/* The picture's ids are exact. A surface with an alpha below 0.5 has none, so a ray looks for one in front of them. */
static cd_object pick_surface(editor *e, const projection *p, ui_rect rect, ui_point at) {
    const document *doc = e->document;
    const cd_picture *exact = e->scene.pickable;
    size_t pixel = find_pixel(exact, rect, at);
    cd_object picked = cd_object_find_number(doc->world, ((uint32_t *)exact->pixels[CD_OUTPUT_ID])[pixel]);
    ray r = cast_ray(p, at);
    cd_ray line = {r.start, cd_vec3_normalize(r.direction)};
    double reach = picked.id
                       ? ((float *)exact->pixels[CD_OUTPUT_DEPTH])[pixel] * cd_vec3_length(r.direction) * (1 - 1e-4)
                       : INFINITY;
    cd_cast_hit hit;
    for (int i = has_blended(doc) ? MOST_CASTS : 0; i > 0 && reach > 0; i--) {
        cd_cast_filter filter = {isfinite(reach) ? reach : 0, p->view.layer_mask};
        if (!cd_world_cast_ray(doc->world, line, &filter, &hit, NULL) || !hit.object.id)
            break;
        if (is_blended(doc, &hit))
            return hit.object;
        double passed = hit.distance * (1 + 1e-6) + 1e-6;
        line.origin = cd_vec3_add(line.origin, cd_vec3_scale(line.direction, passed));
        reach -= passed;
    }
    return cd_object_is_active_in_hierarchy(doc->world, picked) ? picked : CD_NO_OBJECT;
}

/* Once a part is selected, a click goes straight to the other parts of its model. */
void pick(editor *e, const projection *p, ui_rect rect, cd_object marked, bool keeps) {
    document *doc = e->document;
    ui_pointer pointer = ui_get_pointer();
    cd_object part = marked.id ? marked : pick_surface(e, p, rect, pointer.at), whole = find_whole(doc->world, part);
    bool is_inside_model = is_within(doc->world, doc->selected, whole);
    if (keeps && (!is_inside_model || doc->selected.id == part.id) && !(part.id && (pointer.shift || pointer.control)))
        return;
    if (pointer.shift || pointer.control)
        toggle_selected(doc, is_selected(doc, part) || (is_inside_model && !is_selected(doc, whole)) ? part : whole);
    else
        select_only(doc, is_inside_model && doc->selected.id != part.id && get_selected_tops(doc)->count == 1 ? part
                                                                                                              : whole);
}

static void pick_by_place(document *doc, cd_object object, cd_vec3 place, const projection *p, ui_rect box) {
    ui_point at;
    if (project(p, place, &at) && is_inside(box, at))
        select_also(doc, find_whole(doc->world, object));
}

void pick_in_box(editor *e, const projection *p, ui_rect rect, ui_rect box) {
    document *doc = e->document;
    const cd_picture *exact = e->scene.pickable;
    const uint32_t *ids = exact->pixels[CD_OUTPUT_ID];
    size_t first = find_pixel(exact, rect, (ui_point){box.x, box.y});
    size_t last = find_pixel(exact, rect, (ui_point){box.x + box.width, box.y + box.height}),
           width = last % exact->width - first % exact->width;
    flag_list seen = {0};
    if (!ui_get_pointer().shift)
        select_only(doc, CD_NO_OBJECT);
    for (size_t row = first; row <= last; row += exact->width) {
        for (const uint32_t *id = ids + row; id <= ids + row + width && RESERVE(&seen, *id + 1); id++) {
            if (!seen.items[*id])
                select_also(doc, find_whole(doc->world, cd_object_find_number(doc->world, *id)));
            seen.items[*id] = true;
        }
    }
    free(seen.items);
    for (cd_object each = CD_NO_OBJECT; (each = cd_object_get_next(doc->world, each, CD_NO_OBJECT)).id;)
        if (get_blended(doc, each))
            pick_by_place(doc, each, cd_box_get_center(cd_object_get_bounds(doc->world, each)), p, box);
    const component_list *marked[] = {&doc->lights, &doc->cameras, &doc->emitters};
    for (size_t kind = 0; e->markers && kind < COUNT_OF(marked); kind++) {
        for (size_t i = 0; i < marked[kind]->count; i++) {
            cd_object object = cd_component_get_object(doc->world, marked[kind]->items[i]);
            pick_by_place(doc, object, cd_object_get_world_position(doc->world, object), p, box);
        }
    }
}

cd_cast_hit find_surface(editor *e, const projection *p, ui_point at, bool skips_selection) {
    ray r = cast_ray(p, at);
    cd_cast_hit hit = {0};
    if (skips_selection)
        hit = cast_past_selection(e->document, (cd_ray){r.start, r.direction});
    else
        cd_world_cast_ray(e->document->world, (cd_ray){r.start, r.direction},
                          &(cd_cast_filter){.layer_mask = p->view.layer_mask}, &hit, NULL);
    if (hit.object.id) {
        hit.normal = cd_vec3_scale(hit.normal, cd_vec3_dot(hit.normal, r.direction) > 0 ? -1 : 1);
        return hit;
    }
    double depth = -r.start.y / r.direction.y, usual = camera_get_distance(&e->camera);
    bool meets_grid = depth > 0 && depth < FARTHEST_GRID * usual;
    hit.point = cd_vec3_add(r.start, cd_vec3_scale(r.direction, meets_grid ? depth : usual));
    hit.point.y = meets_grid ? 0 : hit.point.y;
    hit.normal = (cd_vec3){0, 1, 0};
    return hit;
}
