#include "render/view.h"

#include <string.h>

static cd_vec3 forward_of(const cd_view *view) {
    return cd_vec3_scale(cd_matrix_get_column(&view->pose, 2), -1);
}

void cd_view_measure(const cd_view *view, cd_box box, double *nearest, double *farthest) {
    *nearest = *farthest = 0;
    if (cd_box_is_empty(box))
        return;
    cd_vec3 forward = forward_of(view), center = cd_box_get_center(box);
    double middle = cd_vec3_dot(forward, cd_vec3_subtract(center, cd_matrix_get_column(&view->pose, 3)));
    double reach = cd_box_get_reach(box, forward);
    *nearest = middle - reach;
    *farthest = middle + reach;
}

/* The planes that it chooses are powers of two, so that loose bounds change no bit of a perspective picture. A float's
 * exponent gives reversed depth the same relative precision at any distance, so the near plane can be very close. */
cd_view cd_view_fit(cd_view view, cd_box bounds) {
    double nearest, farthest;
    cd_view_measure(&view, bounds, &nearest, &farthest);
    farthest = fmax(farthest, view.near_plane);
    double beyond = farthest > 0 ? exp2(ceil(log2(farthest * 1.001))) : 1;
    if (view.orthographic)
        view.far_plane = view.far_plane > 0 ? fmin(view.far_plane, beyond) : beyond;
    else if (view.near_plane == 0)
        view.near_plane = ldexp(beyond, -30);
    return view;
}

cd_view cd_view_scale(cd_view view, double x, double y) {
    view.fx *= x;
    view.fy *= y;
    view.cx += (view.cx + 0.5) * (x - 1);
    view.cy += (view.cy + 0.5) * (y - 1);
    return view;
}

/* From an even spread over -0.5 to 0.5 to a tent of radius 1. It is as wide as a film renderer's usual filter, and
 * leaves less of a staircase than a box. */
static float to_tent(double even) {
    return (float)copysign(1 - sqrt(1 - 2 * fabs(even)), even);
}

#define FEWEST_IN_LATTICE 8 /* a smaller one lies on a line */

static float reverse_bits(uint32_t index) {
    float share = 0, bit = 0.5F;
    for (; index > 0; index /= 2, bit /= 2)
        share += index % 2 ? bit : 0;
    return share;
}

/* The slope of the rank-1 lattice whose points lie farthest apart, among those with one point in each row. */
static uint32_t choose_slope(uint32_t count) {
    uint32_t best = 1, widest = 0;
    for (uint32_t slope = 2; slope * slope <= 16 * count && 2 * slope <= count; slope++) {
        uint32_t nearest = UINT32_MAX, a = slope, b = count;
        while (b != 0) {
            uint32_t rest = a % b;
            a = b;
            b = rest;
        }
        for (uint32_t x = 1; a == 1 && x * x < nearest; x++) {
            uint32_t y = CD_MIN(x * slope % count, count - x * slope % count);
            nearest = CD_MIN(nearest, x * x + y * y);
        }
        best = a == 1 && nearest > widest ? slope : best;
        widest = a == 1 ? CD_MAX(widest, nearest) : widest;
    }
    return best;
}

/* With an odd number, each point of a lattice but the centre has one opposite. An even count of samples leaves one out.
 */
static uint32_t count_strata(uint32_t count) {
    return count < FEWEST_IN_LATTICE ? count : count | 1;
}

/* Points of a lattice, or a few of Hammersley's, wrapped round so that that of stratum 0 is the pixel's centre. */
static cd_float2 sample_offset(uint32_t stratum, uint32_t strata, uint32_t slope) {
    float x = (float)stratum / (float)strata;
    float y = slope > 1 ? (float)(stratum * slope % strata) / (float)strata : reverse_bits(stratum);
    float inset = slope > 1 ? 1 : 1 - 0.25F / (float)strata; /* a point on the rim has no partner opposite */
    return (cd_float2){to_tent(inset * (x < 0.5F ? x : x - 1)), to_tent(inset * (y < 0.5F ? y : y - 1))};
}

static uint32_t find_stratum(uint32_t sample, uint32_t count) {
    uint32_t pairs = (count - 1) / 2, span = 1, found = 0;
    if (count < FEWEST_IN_LATTICE || sample >= 2 * pairs)
        return sample + 1 == count ? 0 : count < FEWEST_IN_LATTICE ? sample + 1 : 1;
    while (span <= pairs)
        span *= 2;
    for (uint32_t i = 1, passed = 0; passed <= sample / 2; i++) {
        found = (uint32_t)(reverse_bits(i) * (float)span);
        passed += found <= pairs;
    }
    found += count % 2 == 0;
    return sample % 2 ? count_strata(count) - found : found;
}

float cd_find_sample_share(uint32_t sample, uint32_t count) {
    float share = (float)find_stratum(sample, count) / (float)count_strata(count);
    return count < FEWEST_IN_LATTICE ? share + 0.5F / (float)count : share + (share < 0.5F ? 0.5F : -0.5F);
}

cd_view cd_view_jitter(cd_view view, uint32_t sample, uint32_t sample_count) {
    if (sample == sample_count - 1)
        return view;
    uint32_t strata = count_strata(sample_count), slope = sample_count >= FEWEST_IN_LATTICE ? choose_slope(strata) : 1;
    cd_float2 offset = sample_offset(find_stratum(sample, sample_count), strata, slope);
    double x = 0, y = 0;
    for (uint32_t i = 1; i < sample_count; i++) {
        cd_float2 other = sample_offset(i, strata, slope);
        x += other.x;
        y += other.y;
    }
    view.cx -= offset.x - x / (sample_count - 1);
    view.cy -= offset.y - y / (sample_count - 1);
    return view;
}

/* Roberts's R2 sequence, which is even over any run of frames. */
cd_float2 cd_find_jitter_in_time(uint32_t frame) {
    return (cd_float2){to_tent(fmod(0.5 + frame * 0.7548776662466927, 1) - 0.5),
                       to_tent(fmod(0.5 + frame * 0.5698402909980532, 1) - 0.5)};
}

cd_view cd_view_jitter_in_time(cd_view view, uint32_t frame) {
    cd_float2 offset = cd_find_jitter_in_time(frame);
    view.cx -= offset.x;
    view.cy -= offset.y;
    return view;
}

cd_camera_record cd_view_get_record(const cd_view *view) {
    double near = view->near_plane, far = view->far_plane;
    cd_camera_record camera = {
        .right = cd_float3_from(cd_matrix_get_column(&view->pose, 0)),
        .down = cd_float3_from(cd_vec3_scale(cd_matrix_get_column(&view->pose, 1), -1)),
        .forward = cd_float3_from(forward_of(view)),
        .focal = {(float)view->fx, (float)view->fy},
        .center = {(float)view->cx, (float)view->cy},
        .depth_scale = view->orthographic ? (float)(-1 / (far - near)) : 0,
        .depth_offset = (float)(view->orthographic ? far / (far - near) : near),
        .far_depth = view->orthographic || far == 0 ? 0 : (float)(near / far),
        .orthographic = view->orthographic,
    };
    cd_split_position(cd_matrix_get_column(&view->pose, 3), &camera.eye_high, &camera.eye_low);
    return camera;
}

/* As clip_from_view in camera.glsl, of a vector in world axes from that camera's eye. */
static cd_float4 clip_from_world(const cd_camera_record *camera, cd_vec3 v, double is_point) {
    double x = cd_vec3_dot(cd_vec3_from(camera->right), v), y = cd_vec3_dot(cd_vec3_from(camera->down), v);
    double z = cd_vec3_dot(cd_vec3_from(camera->forward), v), w = camera->orthographic ? is_point : z;
    return (cd_float4){(float)(camera->focal.x * x + camera->center.x * w),
                       (float)(camera->focal.y * y + camera->center.y * w),
                       (float)(camera->depth_scale * z + camera->depth_offset * is_point), (float)w};
}

void cd_view_get_reprojection(const cd_view *now, const cd_view *before, cd_float4 columns[4]) {
    cd_camera_record camera = cd_view_get_record(now), then = cd_view_get_record(before);
    cd_vec3 moved = cd_vec3_subtract(cd_matrix_get_column(&now->pose, 3), cd_matrix_get_column(&before->pose, 3));
    columns[0] = clip_from_world(&then, cd_vec3_from(camera.right), 0);
    columns[1] = clip_from_world(&then, cd_vec3_from(camera.down), 0);
    columns[2] = clip_from_world(&then, cd_vec3_from(camera.forward), 0);
    columns[3] = clip_from_world(&then, moved, 1);
}

bool cd_view_equals(const cd_view *a, const cd_view *b) {
    const void *numbers_a = a, *numbers_b = b;
    return memcmp(numbers_a, numbers_b, offsetof(cd_view, orthographic)) == 0 && a->orthographic == b->orthographic &&
           a->layer_mask == b->layer_mask;
}

bool cd_view_may_see(const cd_view *view, uint32_t width, uint32_t height, cd_box box) {
    if (cd_box_is_empty(box))
        return false;
    cd_vec3 right = cd_matrix_get_column(&view->pose, 0),
            down = cd_vec3_scale(cd_matrix_get_column(&view->pose, 1), -1);
    cd_vec3 forward = cd_vec3_scale(cd_matrix_get_column(&view->pose, 2), -1);
    cd_vec3 center = cd_vec3_subtract(cd_box_get_center(box), cd_matrix_get_column(&view->pose, 3));
    const struct {
        cd_vec3 inwards;
        double spread;
    } sides[] = {{right, (view->cx + 1) / view->fx},
                 {cd_vec3_scale(right, -1), (width - view->cx) / view->fx},
                 {down, (view->cy + 1) / view->fy},
                 {cd_vec3_scale(down, -1), (height - view->cy) / view->fy}};
    for (size_t i = 0; i < CD_COUNT_OF(sides); i++) {
        cd_vec3 normal =
            cd_vec3_add(sides[i].inwards, cd_vec3_scale(forward, view->orthographic ? 0 : sides[i].spread));
        if (cd_vec3_dot(normal, center) + cd_box_get_reach(box, normal) + (view->orthographic ? sides[i].spread : 0) <
            0)
            return false;
    }
    double z = cd_vec3_dot(forward, center), reach = cd_box_get_reach(box, forward);
    return z + reach >= 0 && (view->far_plane == 0 || z - reach <= view->far_plane);
}
