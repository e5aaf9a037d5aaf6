/* Between the world and the panel, and what lies under the pointer. */
#include "../editor.h"

#include <math.h>

#define FAR_OUTSIDE 1e5 /* points; a line that is longer is cut */

projection make_projection(const cd_picture *picture, ui_rect rect) {
    projection p = {picture->stats.view, cd_matrix_identity()};
    double across = rect.width / picture->width, down = rect.height / picture->height;
    p.view.fx *= across;
    p.view.fy *= down;
    p.view.cx = rect.x + (p.view.cx + 0.5) * across;
    p.view.cy = rect.y + (p.view.cy + 0.5) * down;
    cd_matrix_invert(&p.view.pose, &p.to_view);
    return p;
}

bool project(const projection *p, cd_vec3 point, ui_point *at) {
    cd_vec3 seen = cd_matrix_transform_point(&p->to_view, point);
    double depth = p->view.orthographic ? 1 : -seen.z;
    double x = p->view.fx * seen.x / depth, y = p->view.fy * seen.y / depth;
    bool ahead = depth > 1e-9 && fabs(x) + fabs(y) < FAR_OUTSIDE;
    *at = ahead ? (ui_point){(float)(p->view.cx + x), (float)(p->view.cy - y)} : (ui_point){0};
    return ahead;
}

ray cast_ray(const projection *p, ui_point at) {
    cd_vec3 spread = {(at.x - p->view.cx) / p->view.fx, (p->view.cy - at.y) / p->view.fy, 0};
    bool flat = p->view.orthographic;
    return (ray){cd_matrix_transform_point(&p->view.pose, flat ? spread : (cd_vec3){0}),
                 cd_matrix_transform_direction(&p->view.pose, (cd_vec3){flat ? 0 : spread.x, flat ? 0 : spread.y, -1})};
}

double measure_point(const projection *p, cd_vec3 place) {
    return (p->view.orthographic ? 1 : -cd_matrix_transform_point(&p->to_view, place).z) / p->view.fy;
}

void draw_segment(const projection *p, cd_vec3 from, cd_vec3 to, uint32_t color, float thickness) {
    ui_point ends[2];
    bool seen[] = {project(p, from, &ends[0]), project(p, to, &ends[1])};
    cd_vec3 inside = seen[0] ? from : to, outside = seen[0] ? to : from;
    for (int i = 0; seen[0] != seen[1] && i < 24; i++) { /* by halves, to where it leaves what can be seen */
        cd_vec3 middle = cd_vec3_scale(cd_vec3_add(inside, outside), 0.5);
        *(project(p, middle, &ends[seen[0]]) ? &inside : &outside) = middle;
    }
    if ((seen[0] && seen[1]) || ((seen[0] || seen[1]) && project(p, inside, &ends[seen[0]])))
        ui_draw_lines(ends, 2, color, thickness);
}

const cd_mesh_renderer *get_blended(const document *doc, cd_object object) {
    cd_query query = {&cd_mesh_renderer_type, .only_enabled = true};
    const cd_mesh_renderer *renderer = cd_component_get_data(doc->world, cd_component_find(doc->world, object, &query));
    cd_material_desc desc;
    cd_material material = renderer ? cd_mesh_renderer_get_material(doc->assets, renderer, 0) : (cd_material){0};
    return cd_material_get(doc->assets, material, &desc, NULL) && desc.alpha_mode == CD_ALPHA_BLEND ? renderer : NULL;
}

/* Where the ray enters the box; infinite where it misses, or starts within. */
static double enter_box(ray r, cd_box box, const cd_matrix *to_world) {
    cd_matrix to_box;
    if (cd_box_is_empty(box) || !cd_matrix_invert(to_world, &to_box))
        return INFINITY;
    cd_vec3 start = cd_matrix_transform_point(&to_box, r.start),
            way = cd_matrix_transform_direction(&to_box, r.direction);
    cd_vec3 low = cd_vec3_subtract(box.min, start), high = cd_vec3_subtract(box.max, start);
    const double slabs[3][2] = {
        {low.x / way.x, high.x / way.x}, {low.y / way.y, high.y / way.y}, {low.z / way.z, high.z / way.z}};
    double enter = -INFINITY, leave = INFINITY;
    for (int i = 0; i < 3; i++) {
        enter = fmax(enter, fmin(slabs[i][0], slabs[i][1]));
        leave = fmin(leave, fmax(slabs[i][0], slabs[i][1]));
    }
    return enter > 0 && enter <= leave ? enter : INFINITY;
}

/* The picture's ids are exact. A blended surface has none, so its box stands in. */
cd_object pick_surface(editor *e, const projection *p, ui_rect rect, ui_point at) {
    const document *doc = e->document;
    const cd_picture *exact = e->viewport.exact;
    size_t x = (size_t)fmin(fmax((at.x - rect.x) / rect.width * exact->width, 0), exact->width - 1);
    size_t y = (size_t)fmin(fmax((at.y - rect.y) / rect.height * exact->height, 0), exact->height - 1);
    cd_object picked =
        cd_object_find_number(doc->world, ((uint32_t *)exact->pixels[CD_OUTPUT_ID])[y * exact->width + x]);
    double nearest = picked.id ? ((float *)exact->pixels[CD_OUTPUT_DEPTH])[y * exact->width + x] : INFINITY;
    for (cd_object each = CD_NO_OBJECT; (each = cd_object_get_next(doc->world, each, CD_NO_OBJECT)).id;) {
        const cd_mesh_renderer *blended = get_blended(doc, each);
        if (!blended)
            continue;
        cd_matrix to_world = cd_object_get_world_matrix(doc->world, each);
        double depth = enter_box(cast_ray(p, at), cd_mesh_get_info(doc->assets, blended->mesh).bounds, &to_world);
        picked = depth < nearest ? each : picked;
        nearest = fmin(nearest, depth);
    }
    return cd_object_is_active_in_hierarchy(doc->world, picked) ? picked : CD_NO_OBJECT;
}
