/* Turns debug lines into the 2D lines of one view. They are clipped in doubles, so they hold still at any distance. */
#include "render/overlay/overlay.h"

#include "base/error.h"
#include "render/view.h"

#include <stdlib.h>

#define BEHIND_ALL (-1) /* for a depth of 0 or less, since 0 means that there is no depth test */

/* As in records.h, but that the corner of the picture is at 0. */
typedef struct clip_point {
    double x, y, d, w;
} clip_point;

static clip_point find_clip_point(const cd_view *view, const cd_camera_record *camera, cd_vec3 point) {
    cd_vec3 away = cd_vec3_subtract(point, cd_matrix_get_column(&view->pose, 3));
    double z = -cd_vec3_dot(away, cd_matrix_get_column(&view->pose, 2)), w = view->orthographic ? 1 : z;
    return (clip_point){view->fx * cd_vec3_dot(away, cd_matrix_get_column(&view->pose, 0)) + (view->cx + 0.5) * w,
                        -view->fy * cd_vec3_dot(away, cd_matrix_get_column(&view->pose, 1)) + (view->cy + 0.5) * w,
                        camera->depth_scale * z + camera->depth_offset, w};
}

/* Liang and Barsky's clipping, against the near plane and the sides. False where nothing is left. */
static bool clip(const clip_point ends[2], double width, double height, double margin, double shares[2]) {
    double inside[2][5];
    for (int i = 0; i < 2; i++) {
        clip_point p = ends[i];
        inside[i][0] = p.w - p.d;
        inside[i][1] = p.x + margin * p.w;
        inside[i][2] = p.y + margin * p.w;
        inside[i][3] = (width + margin) * p.w - p.x;
        inside[i][4] = (height + margin) * p.w - p.y;
    }
    for (int plane = 0; plane < 5; plane++) {
        double from = inside[0][plane], to = inside[1][plane];
        if (from < 0 && to < 0)
            return false;
        if (from < 0)
            shares[0] = fmax(shares[0], from / (from - to));
        else if (to < 0)
            shares[1] = fmin(shares[1], from / (from - to));
    }
    return shares[0] <= shares[1];
}

static bool project(const cd_debug_segment *segment, const cd_view *view, const cd_camera_record *camera,
                    cd_figure *line) {
    const clip_point ends[] = {find_clip_point(view, camera, segment->ends[0]),
                               find_clip_point(view, camera, segment->ends[1])};
    double shares[] = {0, 1};
    if (!clip(ends, line->clip[2], line->clip[3], line->numbers[4] + 1, shares))
        return false;
    for (size_t i = 0; i < 2; i++) {
        double late = shares[i], early = 1 - late, w = early * ends[0].w + late * ends[1].w;
        if (!(w > 0))
            return false;
        line->numbers[2 * i] = (float)((early * ends[0].x + late * ends[1].x) / w);
        line->numbers[2 * i + 1] = (float)((early * ends[0].y + late * ends[1].y) / w);
        line->numbers[5 + i] = segment->on_top ? 0 : (float)((early * ends[0].d + late * ends[1].d) / w);
    }
    if (!segment->on_top && line->numbers[5] <= 0 && line->numbers[6] <= 0)
        line->numbers[5] = line->numbers[6] = BEHIND_ALL;
    return true;
}

bool cd_figure_layer_project(cd_figure_layer *layer, cd_gpu_assets *assets, const cd_debug_segments *segments,
                             const cd_view *view, uint32_t width, uint32_t height, double scale, cd_error *error) {
    cd_figures lines = {0};
    if (segments && !cd_array_reserve(&lines, segments->count))
        return cd_fail_memory(error);
    cd_camera_record camera = cd_view_get_record(view);
    for (size_t i = 0; segments && i < segments->count; i++) {
        const cd_debug_segment *segment = &segments->items[i];
        cd_figure line = {CD_FIGURE_LINE,
                          {segment->color},
                          {0, 0, (float)width, (float)height},
                          .numbers[4] = (float)(segment->width * scale / 2)};
        if (project(segment, view, &camera, &line))
            lines.items[lines.count++] = line;
    }
    bool ok = cd_figure_layer_fill(layer, assets, &lines, width, height, error);
    free(lines.items);
    return ok;
}
