/* Keys of position, rotation and scale. They are interpolated linearly, without their splines' tension and bias. */
#include "asset/3ds/3ds.h"

#include <stdlib.h>
#include <string.h>

#define FRAMES_A_SECOND 30
#define TRACK_HEADER_SIZE 10
#define SPLINE_TERMS 5
#define MOST_STEPS 16 /* of up to a quarter turn, into which a key's rotation is cut */

typedef struct keys {
    CD_ARRAY(float) times, values;
} keys;

static bool add_key(keys *list, double time, const double *values, size_t width) {
    float last = list->times.count ? list->times.items[list->times.count - 1] : 0;
    bool ok = cd_array_push(&list->times, fmaxf((float)time, last));
    for (size_t i = 0; ok && i < width; i++)
        ok = cd_array_push(&list->values, cd_finite_or_zero((float)values[i]));
    return ok;
}

/* A key turns clockwise about its axis, and on from the key before it. */
static bool add_turn(keys *list, double time, double angle, cd_vec3 axis, cd_quat *rotation) {
    bool turns = isfinite(angle) && cd_vec3_is_finite(axis) && cd_vec3_length(axis) > 0;
    double start = list->times.count ? list->times.items[list->times.count - 1] : time;
    int steps = turns && list->times.count ? (int)fmin(1 + fabs(angle) / (CD_PI / 2), MOST_STEPS) : 1;
    bool ok = true;
    for (int i = 1; ok && i <= steps; i++) {
        cd_quat q = *rotation =
            turns ? cd_quat_multiply(cd_quat_from_axis_angle(axis, -angle / steps), *rotation) : *rotation;
        ok = add_key(list, start + (time - start) * i / steps, (double[]){q.x, q.y, q.z, q.w}, 4);
    }
    return ok;
}

static const float *keep(cd_3ds *file, const float *values, size_t count) {
    float *kept = cd_arena_allocate(&file->reader->model->arena, count, sizeof *kept);
    return cd_3ds_check_memory(file, kept) ? memcpy(kept, values, count * sizeof *kept) : NULL;
}

void cd_3ds_read_track(cd_3ds *file, cd_3ds_chunk track, cd_channel_path path, uint32_t node) {
    keys list = {0};
    cd_quat rotation = cd_quat_identity();
    cd_3ds_take(file, &track, TRACK_HEADER_SIZE);
    for (uint32_t count = cd_3ds_take_uint32(file, &track); count > 0 && !file->failed; count--) {
        double time = (double)(int32_t)cd_3ds_take_uint32(file, &track) / FRAMES_A_SECOND;
        uint32_t terms = cd_3ds_take_uint16(file, &track);
        for (int i = 0; i < SPLINE_TERMS; i++)
            cd_3ds_take(file, &track, terms >> i & 1 ? sizeof(float) : 0);
        double angle = path == CD_CHANNEL_ROTATION ? cd_3ds_take_float(file, &track) : 0;
        cd_vec3 v = cd_3ds_take_vector(file, &track);
        cd_3ds_check_memory(file, path == CD_CHANNEL_ROTATION ? add_turn(&list, time, angle, v, &rotation)
                                                              : add_key(&list, time, (double[]){v.x, v.y, v.z}, 3));
    }
    const float *first = file->failed ? NULL : list.values.items;
    cd_model_node *target = &file->reader->model->nodes.items[node];
    if (first && path == CD_CHANNEL_ROTATION)
        target->rotation = cd_quat_normalize((cd_quat){first[0], first[1], first[2], first[3]});
    else if (first)
        *(path == CD_CHANNEL_POSITION ? &target->position : &target->scale) = cd_vec3_at(first, 0);
    if (first && list.times.count > 1) {
        cd_model_channel channel = {node,
                                    path,
                                    CD_INTERPOLATION_LINEAR,
                                    (uint32_t)list.times.count,
                                    path == CD_CHANNEL_ROTATION ? 4 : 3,
                                    keep(file, list.times.items, list.times.count),
                                    keep(file, first, list.values.count)};
        cd_3ds_check_memory(file, cd_array_push(&file->channels, channel));
    }
    free(list.times.items);
    free(list.values.items);
}
