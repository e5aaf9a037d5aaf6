/* Optical flow: each pixel's point is moved to where it is in the other state, and projected by that state's camera. */
#include "app/labels/states.h"

#include "base/error.h"
#include "base/lens.h"
#include "base/os/path.h"
#include "base/text.h"
#include "base/vectors.h"
#include "picture/picture.h"

#include <stdlib.h>

#define GRAIN 4096        /* pixels */
#define LEAST_WEIGHT 1e-3 /* of a bilinear tap that counts */

/* One state's picture. */
typedef struct side {
    const cd_view *view;
    const cd_picture *picture;
    const struct side *other;
    float *ranges; /* along each pixel's ray; they replace its depths */
    float *vectors;
    uint8_t *occluded;
} side;

static cd_ray get_ray(const side *own, size_t pixel) {
    size_t row = pixel / own->picture->width;
    return cd_view_get_ray(own->view, (double)(pixel % own->picture->width), (double)row);
}

/* A fisheye's depth tells nothing at right angles to its axis, so there the position serves. */
static void find_ranges(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const side *own = user;
    const float *positions = own->picture->pixels[CD_OUTPUT_POSITION];
    cd_vec3 back = cd_matrix_get_column(&own->view->pose, 2);
    for (size_t i = begin; i < end; i++) {
        cd_ray ray = get_ray(own, i);
        double cosine = own->view->lens.model == CD_LENS_PANORAMA ? 1 : -cd_vec3_dot(ray.direction, back);
        own->ranges[i] = (float)(positions && fabs(cosine) < 0.1
                                     ? cd_vec3_length(cd_vec3_subtract(cd_vec3_at(positions, i), ray.origin))
                                     : own->ranges[i] / cosine);
    }
}

/* Whether the pixels round a place all show that object, at that range to within a pixel's width. In perspective, a
 * plane's inverse range is nearly linear across the picture. */
static bool shows(const side *own, cd_vec3 place, uint32_t id, double range) {
    const uint32_t *ids = own->picture->pixels[CD_OUTPUT_ID];
    double width = own->picture->width, height = own->picture->height, sum = 0, total = 0;
    bool is_flat = own->view->orthographic;
    for (int tap = 0; tap < 4; tap++) {
        double x = floor(place.x) + (tap & 1), y = floor(place.y) + (tap >> 1);
        double weight = (1 - fabs(place.x - x)) * (1 - fabs(place.y - y));
        if (weight < LEAST_WEIGHT)
            continue;
        x = own->view->lens.model == CD_LENS_PANORAMA ? fmod(x + width, width) : x;
        if (!(x >= 0 && x < width && y >= 0 && y < height) || ids[(size_t)(y * width + x)] != id)
            return false;
        double found = own->ranges[(size_t)(y * width + x)];
        sum += weight * (is_flat || id == 0 ? found : 1 / found);
        total += weight;
    }
    return id == 0 || fabs((is_flat ? sum / total : total / sum) - range) * own->view->fy <= (is_flat ? 1 : range);
}

static bool follow_pixel(const side *own, size_t pixel) {
    const cd_view *view = own->other->view;
    uint32_t id = ((const uint32_t *)own->picture->pixels[CD_OUTPUT_ID])[pixel], width = own->picture->width;
    size_t row = pixel / width;
    cd_ray ray = get_ray(own, pixel);
    cd_vec3 from = {(double)(pixel % width), (double)row, 1}, eye = cd_matrix_get_column(&view->pose, 3);
    cd_vec3 point = cd_vec3_add(eye, ray.direction);
    if (id != 0)
        point = cd_vec3_subtract(cd_vec3_add(ray.origin, cd_vec3_scale(ray.direction, own->ranges[pixel])),
                                 cd_vec3_at(own->picture->pixels[CD_OUTPUT_DISPLACEMENT], pixel));
    cd_vec3 to = id == 0 && view->orthographic ? from : cd_view_project(view, point);
    bool has_place = to.z > 0 || view->orthographic || view->lens.model == CD_LENS_FISHEYE;
    if (!has_place || !cd_vec3_is_finite(to) || !(cd_vec3_length(ray.direction) > 0))
        return false;
    double across = view->lens.model == CD_LENS_PANORAMA ? remainder(to.x - from.x, width) : to.x - from.x;
    own->vectors[2 * pixel] = (float)across;
    own->vectors[2 * pixel + 1] = (float)(to.y - from.y);
    return shows(own->other, to, id, view->orthographic ? to.z : cd_vec3_length(cd_vec3_subtract(point, eye)));
}

static void follow_pixels(void *user, size_t begin, size_t end, uint32_t thread) {
    (void)thread;
    const side *own = user;
    for (size_t i = begin; i < end; i++)
        own->occluded[i] = !follow_pixel(own, i);
}

static cd_flow *allocate_flow(uint32_t width, uint32_t height) {
    size_t count = (size_t)width * height;
    cd_flow *flow = calloc(1, sizeof *flow + 2 * count * (2 * sizeof(float) + 1));
    if (!flow)
        return NULL;
    float *vectors = (float *)(flow + 1);
    uint8_t *occluded = (uint8_t *)(vectors + 4 * count);
    *flow = (cd_flow){width, height, {vectors, vectors + 2 * count}, {occluded, occluded + count}};
    return flow;
}

static bool check_states(const cd_world *world, const cd_state *first, const cd_state *second, cd_error *error) {
    const cd_plain_picture *a = &first->picture, *b = &second->picture;
    if (first->world != (uintptr_t)world || second->world != (uintptr_t)world)
        return cd_fail(error, CD_ERROR_ARGUMENT, "flow needs two states of this world");
    if (a->width != b->width || a->height != b->height)
        return cd_fail(error, CD_ERROR_ARGUMENT, "flow needs two states of one size, not %ux%u and %ux%u", a->width,
                       a->height, b->width, b->height);
    /* A lens's faces follow from those, and each face has a history of its own. */
    return !(cd_lens_bends(&a->view.lens) || cd_lens_bends(&b->view.lens)) ||
           cd_views_share_optics(&a->view, &b->view) ||
           cd_fail(error, CD_ERROR_ARGUMENT, "flow through a lens needs the same lens and intrinsics in both states");
}

cd_flow *cd_world_find_flow(cd_world *world, const cd_state *first, const cd_state *second, cd_error *error) {
    if (!cd_given(error, world) || !cd_given(error, first) || !cd_given(error, second) ||
        !check_states(world, first, second, error))
        return NULL;
    cd_engine *engine = ((cd_host *)world->host)->engine;
    cd_picture *pictures[2];
    bool ok = cd_draw_states(engine, first, second, pictures, error);
    cd_flow *flow = ok ? allocate_flow(pictures[0]->width, pictures[0]->height) : NULL;
    if (flow) {
        side sides[2];
        size_t count = (size_t)flow->width * flow->height;
        for (int i = 0; i < 2; i++) {
            sides[i] =
                (side){&pictures[i]->stats.view, pictures[i],      &sides[!i], pictures[i]->pixels[CD_OUTPUT_DEPTH],
                       flow->vectors[i],         flow->occluded[i]};
            cd_jobs_loop(engine->jobs, count, GRAIN, find_ranges, &sides[i]);
        }
        for (int i = 0; i < 2; i++)
            cd_jobs_loop(engine->jobs, count, GRAIN, follow_pixels, &sides[i]);
    } else if (ok) {
        cd_error_memory(error);
    }
    cd_picture_destroy(pictures[0]);
    cd_picture_destroy(pictures[1]);
    return flow;
}

void cd_flow_destroy(cd_flow *flow) {
    free(flow);
}

bool cd_flow_save(const cd_flow *flow, cd_flow_direction direction, const char *path, cd_error *error) {
    if (!cd_given(error, flow) || !cd_given(error, path))
        return false;
    if ((unsigned)direction > CD_FLOW_BACKWARD || !flow->vectors[direction])
        return cd_fail(error, CD_ERROR_ARGUMENT, "%s: the flow has no direction %d", path, (int)direction);
    if (!cd_text_is_word(cd_path_get_extension(path), ".npy"))
        return cd_fail(error, CD_ERROR_ARGUMENT, "%s: a file of flow must end in .npy", path);
    size_t count = (size_t)flow->width * flow->height;
    float *values = malloc(3 * count * sizeof *values);
    if (!values)
        return cd_fail_memory(error);
    const float *vectors = flow->vectors[direction];
    for (size_t i = 0; i < count; i++)
        cd_vec3_store(values + 3 * i, (cd_vec3){vectors[2 * i], vectors[2 * i + 1], flow->occluded[direction][i]});
    bool ok = cd_save_floats_as_npy(path, flow->width, flow->height, 3, values, error);
    free(values);
    return ok;
}
