#include "render/lens/faces.h"

#include "base/lens.h"
#include "render/space.h"

#define GRID 48           /* cells a side, at whose corners the lens is sampled */
#define WIDEST_SINGLE 2.0 /* the tangent up to which one face covers it all */
#define CUBE_SPREAD 1.12  /* of a cube's face: past its edge, so that screen-space effects leave no seam */
#define MOST_DETAIL 2.0   /* of a face's centre, over that of the picture's */
#define MARGIN 4          /* pixels, for the filter */

static const cd_vec3 face_axes[CD_MOST_FACES][3] = {
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, 1, 0}, {0, 0, -1}}, {{0, 0, -1}, {0, 1, 0}, {1, 0, 0}},
    {{0, 0, 1}, {0, 1, 0}, {-1, 0, 0}}, {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}},  {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
};

/* What the lens's rays reach. */
typedef struct survey {
    uint32_t faces;
    bool is_narrow;
    cd_box tangents; /* in the plane z = 1, where it is narrow */
    double focal;    /* that gives a face as much detail as the picture has anywhere */
} survey;

static uint32_t find_face(cd_vec3 ray) {
    uint32_t best = 0;
    for (uint32_t face = 1; face < CD_MOST_FACES; face++)
        best = cd_vec3_dot(ray, face_axes[face][2]) > cd_vec3_dot(ray, face_axes[best][2]) ? face : best;
    return best;
}

static survey survey_lens(const cd_optics *optics, const cd_view *view, uint32_t width, uint32_t height) {
    double usual = fmax(view->fx, view->fy), cell[2] = {width / (GRID * view->fx), height / (GRID * view->fy)};
    survey found = {.is_narrow = true, .tangents = cd_box_empty(), .focal = usual};
    cd_vec3 above[GRID + 1];
    for (int row = 0; row <= GRID; row++) {
        for (int column = 0; column <= GRID; column++) {
            cd_vec3 ray = cd_optics_unproject(optics, column * cell[0] - (view->cx + 0.5) / view->fx,
                                              row * cell[1] - (view->cy + 0.5) / view->fy);
            found.faces |= 1U << find_face(cd_vec3_length(ray) > 0 ? ray : face_axes[1][2]);
            found.is_narrow &= fmax(fabs(ray.x), fabs(ray.y)) < WIDEST_SINGLE * ray.z;
            if (!found.is_narrow)
                continue;
            cd_vec3 at = cd_vec3_scale(ray, 1 / ray.z);
            cd_box_extend(&found.tangents, (cd_box){at, at});
            if (row > 0 && column > 0) {
                cd_vec3 area =
                    cd_vec3_cross(cd_vec3_subtract(at, above[column - 1]), cd_vec3_subtract(at, above[column]));
                found.focal = fmax(found.focal, sqrt((double)width * height / (GRID * GRID * fabs(area.z))));
            }
            above[column] = at;
        }
    }
    found.focal = found.is_narrow ? fmin(found.focal, MOST_DETAIL * usual) : usual;
    return found;
}

/* The first pixel's place and the count that cover a range of tangents. The principal point keeps its fraction, so that
 * where the lens is weak, the face's pixels are the picture's. */
static uint32_t cover(double low, double high, double focal, double *center) {
    double slack = MARGIN + 0.005 * (high - low) * focal, fraction = *center - floor(*center);
    *center = ceil(slack - low * focal) + fraction;
    return (uint32_t)fmin(ceil(*center + high * focal + slack) + 1, UINT32_MAX);
}

static cd_face make_face(const cd_view *plain, const cd_lens_record *whole, uint32_t face) {
    cd_face made = {*plain, *whole};
    made.record.face = face;
    made.record.face_focal = (cd_float2){(float)plain->fx, (float)plain->fy};
    made.record.face_center = (cd_float2){(float)plain->cx, (float)plain->cy};
    for (int axis = 0; axis < 3; axis++) {
        cd_vec3 own = face_axes[face][axis];
        made.record.axes[axis] = cd_float3_from(own);
        cd_vec3 column = cd_matrix_transform_direction(&plain->pose, (cd_vec3){own.x, -own.y, -own.z});
        column = cd_vec3_scale(column, axis == 0 ? 1 : -1);
        made.view.pose.m[0][axis] = column.x;
        made.view.pose.m[1][axis] = column.y;
        made.view.pose.m[2][axis] = column.z;
    }
    return made;
}

cd_faces cd_lens_plan_faces(const cd_view *view, uint32_t width, uint32_t height, double scale) {
    cd_lens_record whole = {.model = CD_OPTICS_NONE, .faces = 1, .size = width | height << 16};
    if (!cd_lens_bends(&view->lens))
        return (cd_faces){1, width, height, {make_face(view, &whole, 0)}};
    cd_optics optics = cd_lens_get_optics(&view->lens);
    survey found = survey_lens(&optics, view, width, height);
    if (!found.is_narrow)
        found.tangents = (cd_box){{-CUBE_SPREAD, -CUBE_SPREAD}, {CUBE_SPREAD, CUBE_SPREAD}};
    cd_view plain = *view;
    plain.lens = (cd_lens){0};
    plain.fx = plain.fy = found.focal * scale;
    cd_faces made = {0, cover(found.tangents.min.x, found.tangents.max.x, plain.fx, &plain.cx),
                     cover(found.tangents.min.y, found.tangents.max.y, plain.fy, &plain.cy)};
    const double *k = optics.radial;
    whole = (cd_lens_record){{(float)k[0], (float)k[1], (float)k[2], (float)k[3]},
                             {(float)optics.tangential[0], (float)optics.tangential[1]},
                             (float)optics.limit,
                             optics.model,
                             {(float)view->fx, (float)view->fy},
                             {(float)view->cx, (float)view->cy},
                             .faces = found.is_narrow ? 1 : found.faces,
                             whole.size};
    for (uint32_t face = 0; face < CD_MOST_FACES; face++)
        if (whole.faces >> face & 1)
            made.items[made.count++] = make_face(&plain, &whole, face);
    return made;
}
