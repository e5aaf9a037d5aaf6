/* The pyramid of farthest depths, for culling in this frame and the next, and that of nearest depths, for rays.
 * pyramid.glsl has their layout. */
#include "render/frame.h"

#include "shaders.h"

#define PYRAMID_GROUP 8
#define TOP_SIZE 4 /* texels a side: a test can read so few one by one */

static uint32_t level_size(uint32_t pixels, uint32_t level) {
    return ((pixels - 1) >> (level + CD_PYRAMID_SHIFT)) + 1;
}

static uint64_t pyramid_size(const cd_constants *values) {
    return 2 * sizeof(float) * values->pyramid_width * values->pyramid_height;
}

bool cd_pyramid_prepare(cd_frame_state *frame, cd_error *error) {
    cd_constants *values = frame->values;
    cd_scene_history *history = &frame->scene->history;
    uint32_t width = frame->open.width, height = frame->open.height, levels = 1;
    while (level_size(CD_MAX(width, height), levels - 1) > TOP_SIZE)
        levels++;
    values->pyramid_levels = levels;
    values->pyramid_width = level_size(width, 0);
    values->pyramid_height = 1U << (levels - 1);
    while (values->pyramid_height < level_size(height, 0))
        values->pyramid_height *= 2;
    if (!frame->occlusion)
        return true;

    history->has_pyramid &= history->pyramid_width == width && history->pyramid_height == height;
    history->pyramid_width = width;
    history->pyramid_height = height;
    if (!cd_table_reserve(frame->open.gpu, &history->pyramid, pyramid_size(values), error))
        return false;
    frame->pyramid = cd_table_import(frame->open.graph, &history->pyramid);
    return true;
}

static void add_levels(cd_frame_state *frame, const char *label, cd_graph_buffer *pyramid, bool nearest) {
    for (uint32_t level = 0; level < frame->values->pyramid_levels; level += CD_PYRAMID_STEP) {
        cd_step *step = cd_step_add(frame, label, (cd_kernel){&cd_shader_pyramid_comp, .variant = nearest});
        cd_step_read(step, frame->constants);
        cd_step_read(step, frame->visibility);
        cd_step_write(step, pyramid);
        cd_step_word(step, level);
        cd_step_run(step, (uint32_t)cd_divide_up(level_size(frame->open.width, level), PYRAMID_GROUP),
                    (uint32_t)cd_divide_up(level_size(frame->open.height, level), PYRAMID_GROUP), 1);
    }
}

void cd_add_pyramid(cd_frame_state *frame) {
    add_levels(frame, "depth pyramid", &frame->pyramid, false);
}

void cd_add_nearest_pyramid(cd_frame_state *frame) {
    if (frame->nearest.id)
        return;
    frame->nearest = cd_frame_create_buffer(frame, "nearest depths", pyramid_size(frame->values));
    add_levels(frame, "nearest-depth pyramid", &frame->nearest, true);
}
