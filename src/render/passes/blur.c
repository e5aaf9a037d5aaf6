/* The colour with mips that are more and more blurred, which glass and reflections read, and the bloom made of them. */
#include "render/frame.h"

#include "shaders.h"

#define DEFAULT_BLOOM 0.06F
#define BLOOM_SPREAD 0.75F /* the share that each level passes on to the coarser ones */

/* Down to a few texels, so that bloom has one size in the picture at any resolution. */
static uint32_t count_levels(const cd_frame_state *frame) {
    uint32_t levels = 1;
    while (CD_MAX(frame->open.width, frame->open.height) >> levels >= 8)
        levels++;
    return levels;
}

static void run_level(cd_step *step, const cd_frame_state *frame, uint32_t level) {
    cd_step_run(step, (frame->open.width >> level) / CD_PIXEL_GROUP + 1,
                (frame->open.height >> level) / CD_PIXEL_GROUP + 1, 1);
}

cd_graph_image cd_add_blurred_color(cd_frame_state *frame, const char *label, bool with_unlit) {
    cd_image_desc desc = {label, .format = CD_FORMAT_RGBA16F, .width = frame->open.width, .height = frame->open.height,
                          .mips = count_levels(frame)};
    cd_graph_image blurred = cd_graph_create_image(frame->open.graph, &desc);
    for (uint32_t level = 0; level < desc.mips; level++) {
        bool adds_unlit = with_unlit && level == 0;
        cd_step *step = cd_step_add(
            frame, label, (cd_kernel){&cd_shader_blur_level_comp, .features = adds_unlit ? CD_FEATURE_UNLIT : 0});
        cd_step_read(step, frame->constants);
        cd_step_sample_mip(step, level == 0 ? frame->open.color : blurred, level == 0 ? 0 : level - 1);
        cd_step_sample(step, adds_unlit ? frame->unlit : (cd_graph_image){0});
        cd_step_store_mip(step, &blurred, level);
        cd_step_word(step, level);
        run_level(step, frame, level);
    }
    return blurred;
}

void cd_add_bloom(cd_frame_state *frame) {
    const cd_render_settings *settings = &frame->desc->settings;
    if (settings->bloom != CD_ON || settings->view != CD_VIEW_FINAL)
        return;
    cd_graph_image blurred = cd_add_blurred_color(frame, "blur for bloom", false), coarse = blurred;
    for (uint32_t levels = count_levels(frame), level = levels; level-- > 0;) {
        cd_image_desc desc = {"bloom", .format = level == 0 ? CD_FORMAT_RGBA32F : CD_FORMAT_RGBA16F,
                              .width = CD_MAX(frame->open.width >> level, 1),
                              .height = CD_MAX(frame->open.height >> level, 1)};
        cd_graph_image mixed = cd_graph_create_image(frame->open.graph, &desc);
        cd_step *step = cd_step_add(frame, "bloom", (cd_kernel){&cd_shader_bloom_comp});
        cd_step_read(step, frame->constants);
        cd_step_sample_mip(step, level == 0 ? frame->open.color : blurred, level);
        cd_step_sample_mip(step, coarse, level == levels - 1 ? level : 0); /* the coarsest is blurred once more */
        cd_step_store(step, &mixed);
        cd_step_word(step, level);
        cd_step_float(step, level > 0                      ? BLOOM_SPREAD
                            : settings->bloom_strength > 0 ? settings->bloom_strength
                                                           : DEFAULT_BLOOM);
        run_level(step, frame, level);
        coarse = mixed;
        if (level == 0)
            frame->open.color = mixed;
    }
}
