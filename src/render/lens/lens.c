#include "render/lens/lens.h"

#include "shaders.h"

/* The bits of a variant, as in resample_face.comp.glsl. */
enum {
    RADIANCE = 1,
    ALIASED = 2,
    TO_IMAGE = 4
};

cd_context cd_lens_cover_picture(const cd_context *context, const cd_lens_views *lens) {
    cd_context picture = *context;
    if (lens && lens->face_count > 0) {
        picture.width = lens->size[0];
        picture.height = lens->size[1];
    }
    return picture;
}

void cd_step_read_lens(cd_step *step, const cd_lens_views *lens) {
    lens = lens ? lens : &(cd_lens_views){0};
    cd_step_word(step, "face_count", lens->face_count);
    cd_step_words(step, "picture_size", lens->size, 2);
}

static void add_resampling(const cd_context *context, const cd_lens_views *lens, const cd_visibility *surfaces,
                           uint32_t variant, const cd_colors *colors, cd_buffer_slice *buffer, cd_graph_image *image) {
    cd_context picture = cd_lens_cover_picture(context, lens);
    variant |= (context->settings->samples == 1 && !context->temporal ? ALIASED : 0) | (buffer ? 0 : TO_IMAGE);
    cd_step *step = cd_step_add(&picture, variant & RADIANCE ? "radiance through the lens" : "colour through the lens",
                                (cd_kernel){&cd_shader_resample_face_comp,
                                            .features = colors->unlit.id ? CD_FEATURE_UNLIT : 0, .variant = variant});
    cd_step_read_visibility(step, surfaces);
    cd_step_read_lens(step, lens);
    cd_step_sample(step, "color_image", colors->lit);
    cd_step_sample(step, "unlit_image", colors->unlit);
    cd_step_write_slice(step, "words", buffer ? buffer : &(cd_buffer_slice){0});
    cd_step_modify(step, "image", image);
    cd_step_run_pixels(step);
}

void cd_add_lens_color(const cd_context *context, const cd_lens_views *lens, const cd_visibility *surfaces,
                       cd_graph_image display, cd_buffer_slice *buffer, cd_graph_image *image) {
    add_resampling(context, lens, surfaces, 0, &(cd_colors){display}, buffer, image);
}

void cd_add_lens_radiance(const cd_context *context, const cd_lens_views *lens, const cd_visibility *surfaces,
                          const cd_colors *radiance, cd_buffer_slice *buffer) {
    add_resampling(context, lens, surfaces, RADIANCE, radiance, buffer, NULL);
}
