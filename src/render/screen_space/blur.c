#include "render/screen_space/screen_space.h"

#include "shaders.h"

/* Down to a few texels, so that bloom has one size in the picture at any resolution. */
uint32_t cd_count_blur_levels(uint32_t width, uint32_t height) {
    uint32_t levels = 1;
    while (CD_MAX(width, height) >> levels >= 8)
        levels++;
    return levels;
}

void cd_step_run_blur_level(cd_step *step, const cd_context *context, uint32_t level) {
    cd_step_run(step, (context->width >> level) / CD_PIXEL_GROUP + 1, (context->height >> level) / CD_PIXEL_GROUP + 1,
                context->view_count);
}

/* Before automatic exposure has found its gain, radiance may lie beyond the range of a half float, at either end. */
cd_format cd_choose_radiance_format(const cd_render_settings *settings) {
    return settings->exposure > 0 ? CD_FORMAT_RGBA16F : CD_FORMAT_RGBA32F;
}

static cd_graph_image add_levels(const cd_context *context, cd_kept_image which, const char *label,
                                 cd_graph_image color, bool only_first) {
    uint32_t levels = cd_count_blur_levels(context->width, context->height);
    cd_graph_image blurred =
        cd_context_keep_image(context, which, label, cd_choose_radiance_format(context->settings), levels);
    cd_step *step = cd_step_add(context, label, (cd_kernel){&cd_shader_copy_color_comp});
    cd_step_read_constants(step);
    cd_step_sample(step, "source", color);
    cd_step_word(step, "everywhere", !context->quad_list.id);
    (context->quad_list.id ? cd_step_modify : cd_step_store)(step, "copy", &blurred);
    cd_step_run_pixels(step);
    cd_step_skip_converged(step, CD_LIST_PIXELS);
    for (uint32_t level = 1; !only_first && level < levels; level++) {
        step = cd_step_add(context, label, (cd_kernel){&cd_shader_blur_level_comp});
        cd_step_read_constants(step);
        cd_step_sample_mip(step, "source", blurred, level - 1);
        cd_step_store_mip(step, "blurred", &blurred, level);
        cd_step_word(step, "level", level);
        cd_step_run_blur_level(step, context, level);
    }
    return blurred;
}

cd_graph_image cd_add_blur(const cd_context *context, const char *label, cd_graph_image color) {
    cd_context whole = *context;
    whole.kept_images = NULL;
    whole.quad_list = whole.quad_shapes = CD_NO_BUFFER;
    return color.id ? add_levels(&whole, 0, label, color, false) : color;
}

/* The coarser mips hardly change from one sample to the next, so they are made anew only now and then. */
cd_graph_image cd_add_kept_blur(const cd_context *context, cd_kept_image which, const char *label,
                                cd_graph_image color) {
    bool only_first = context->quad_list.id && context->values->sample_index % 6 != 3;
    return color.id ? add_levels(context, which, label, color, only_first) : color;
}
