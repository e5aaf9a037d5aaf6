#include "render/transparency/transparency.h"

#include "render/screen_space/screen_space.h"

#include "shaders.h"

#define TYPICAL_LAYERS 4 /* of a pixel, to estimate the work of lighting them */

/* The bits of a variant, as in transparent.comp.glsl. */
enum {
    REFRACTS = 1,
    FOGGED = 2
};

void cd_add_fragment_sorting(const cd_context *context, cd_fragment_lists *lists) {
    cd_step *step = cd_step_add(context, "sort fragments", (cd_kernel){&cd_shader_sort_fragments_comp});
    cd_step_read_constants(step);
    cd_step_write(step, "heads", &lists->heads);
    cd_step_write(step, "fragments", &lists->fragments);
    cd_step_run_pixels(step);
}

static void read_lists(cd_step *step, const cd_visibility *opaque, const cd_fragment_lists *lists) {
    cd_step_read_visibility(step, opaque);
    cd_step_read(step, "heads", lists->heads);
    cd_step_read(step, "fragments", lists->fragments);
}

cd_visibility cd_add_nearest_surfaces(const cd_context *context, const cd_visibility *opaque,
                                      const cd_fragment_lists *lists, bool everywhere) {
    cd_visibility surfaces = *opaque;
    surfaces.pixels = cd_context_create_pixels(context, "nearest surfaces", sizeof(uint64_t));
    cd_step *step = cd_step_add(context, "nearest surfaces",
                                (cd_kernel){&cd_shader_nearest_surfaces_comp, .features = CD_FEATURE_TEXTURES});
    read_lists(step, opaque, lists);
    cd_step_write(step, "surfaces", &surfaces.pixels);
    cd_step_word(step, "everywhere", everywhere);
    cd_step_run_pixels(step);
    if (!everywhere)
        cd_step_skip_converged(step, CD_LIST_PIXELS);
    return surfaces;
}

void cd_add_transparency(const cd_context *context, const cd_visibility *opaque, const cd_fragment_lists *lists,
                         cd_graph_buffer nearest_depths, const cd_lights *lights, cd_colors *colors) {
    uint32_t features =
        (CD_FEATURES_OF_SHADING & ~CD_FEATURE_AO) | CD_FEATURE_TEXTURES | CD_FEATURE_LAYERS | CD_FEATURE_USER_SHADERS;
    /* A second pass draws the glass, over a blurred copy of what the first has left. */
    for (uint32_t glass = 0; glass <= ((context->features & CD_FEATURE_TRANSMISSION) != 0); glass++) {
        cd_colors behind = {0};
        if (glass) {
            behind.lit = cd_add_kept_blur(context, CD_KEPT_REFRACTED, "blur behind glass", colors->lit);
            behind.unlit = cd_add_kept_blur(context, CD_KEPT_REFRACTED + 1, "blur behind glass, unlit", colors->unlit);
        }
        uint32_t variant = (glass ? REFRACTS : 0) | (context->values->fog_record.density > 0 ? FOGGED : 0);
        cd_step *step = cd_step_add(context, glass ? "glass" : "transparent",
                                    (cd_kernel){&cd_shader_transparent_comp, .features = features, .variant = variant});
        read_lists(step, opaque, lists);
        cd_step_read_lights(step, lights);
        cd_step_read(step, "nearest", glass ? nearest_depths : CD_NO_BUFFER);
        cd_step_sample(step, "froxels", lights->froxels);
        cd_step_sample(step, "behind", behind.lit);
        cd_step_sample(step, "behind_unlit", behind.unlit);
        cd_step_modify(step, "color_image", &colors->lit);
        cd_step_modify(step, "unlit_image", &colors->unlit);
        cd_step_run_bands(step, TYPICAL_LAYERS * cd_lights_estimate_work(context, lights));
        cd_step_skip_converged(step, CD_LIST_PIXELS);
    }
}
