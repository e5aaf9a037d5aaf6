/* Blended and transmissive surfaces. The rasteriser has listed them for each pixel; here they are sorted, shaded and
 * blended, so the order is right even where they cross, and no draw depends on it. */
#include "render/frame.h"

#include "shaders.h"

void cd_add_fragment_sorting(cd_frame_state *frame) {
    cd_step *step = cd_step_add(frame, "sort fragments", (cd_kernel){&cd_shader_sort_fragments_comp});
    cd_step_read(step, frame->constants);
    cd_step_write(step, &frame->fragment_heads);
    cd_step_write(step, &frame->fragments);
    cd_step_run_pixels(step);
}

static void add_blending(cd_frame_state *frame, const char *label, cd_graph_image behind) {
    uint32_t features =
        (CD_FEATURES_OF_SHADING & ~CD_FEATURE_OCCLUSION) | CD_FEATURE_TEXTURES | CD_FEATURE_LAYERS | CD_FEATURE_SHADED;
    cd_step *step = cd_step_add(
        frame, label, (cd_kernel){&cd_shader_transparent_comp, .features = features, .variant = behind.id != 0});
    cd_step_read_candidates(step, frame);
    cd_step_read_shading(step, frame);
    cd_step_read(step, frame->visibility);
    cd_step_read(step, frame->fragment_heads);
    cd_step_read(step, frame->fragments);
    cd_step_read(step, behind.id ? frame->nearest : (cd_graph_buffer){0});
    cd_step_sample(step, behind);
    cd_step_modify(step, &frame->open.color);
    cd_step_modify(step, &frame->unlit);
    cd_step_run_pixels(step);
}

void cd_add_transparency(cd_frame_state *frame) {
    if (!(frame->features & CD_FEATURE_TRANSPARENCY))
        return;
    add_blending(frame, "transparent", (cd_graph_image){0});
    if (frame->features & CD_FEATURE_TRANSMISSION) {
        cd_add_nearest_pyramid(frame);
        add_blending(frame, "glass", cd_add_blurred_color(frame, "blur behind glass", true));
    }
}
