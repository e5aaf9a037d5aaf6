/* The depth pyramid, which also serves the next frame's early phase. pyramid.glsl has its layout. */
#include "render/frame.h"

#include "shaders.h"

#define PYRAMID_GROUP 8
#define TOP_SIZE 4 /* texels a side: a test can read so few one by one */

static uint32_t level_size(uint32_t pixels, uint32_t level) {
    return ((pixels - 1) >> (level + CD_PYRAMID_SHIFT)) + 1;
}

bool cd_pyramid_prepare(cd_frame_state *frame, cd_error *error) {
    if (!frame->occlusion)
        return true;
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

    history->has_pyramid &= history->pyramid_width == width && history->pyramid_height == height;
    history->pyramid_width = width;
    history->pyramid_height = height;
    uint64_t size = 2 * sizeof(float) * values->pyramid_width * values->pyramid_height;
    if (!cd_table_reserve(frame->open.gpu, &history->pyramid, size, error))
        return false;
    frame->pyramid = cd_table_import(frame->open.graph, &history->pyramid);
    return true;
}

void cd_add_pyramid(cd_frame_state *frame) {
    static const char *const labels[] = {"depth pyramid", "depth pyramid 2", "depth pyramid 3"};
    for (uint32_t level = 0; level < frame->values->pyramid_levels; level += CD_PYRAMID_STEP) {
        cd_step *step = cd_step_add(frame, labels[level / CD_PYRAMID_STEP], (cd_kernel){&cd_shader_pyramid_comp});
        cd_step_read(step, frame->constants);
        cd_step_read(step, frame->visibility);
        cd_step_write(step, &frame->pyramid);
        cd_step_word(step, level);
        cd_step_run(step, (uint32_t)cd_divide_up(level_size(frame->open.width, level), PYRAMID_GROUP),
                    (uint32_t)cd_divide_up(level_size(frame->open.height, level), PYRAMID_GROUP), 1);
    }
}
