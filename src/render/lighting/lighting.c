/* Lights the opaque pixels. The deferred pipeline reads the G-buffer, and sends only layered materials the way that the
 * forward pipelines take for all: straight from the visibility buffer. */
#include "render/lighting/lighting.h"

#include "shaders.h"

#define SHADOW_RAYS 32     /* to each light, over all the samples of a pixel */
#define SHADOW_RAY_WORK 64 /* of one, in units of one light at one pixel */

enum {
    FROM_GBUFFER,
    FROM_VISIBILITY,
    LAYERED_ONLY
};

static void add_shading(const cd_context *context, uint32_t source, const cd_visibility *visibility,
                        const cd_gbuffer *gbuffer, const cd_lights *lights, const cd_rays *rays, cd_colors *colors) {
    uint32_t features =
        CD_FEATURES_OF_SHADING | (source == FROM_GBUFFER ? 0 : CD_FEATURE_TEXTURES | CD_FEATURE_OPAQUE_LAYERS);
    cd_kernel kernel = {&cd_shader_lighting_comp, .features = features, .variant = source};
    bool traced = context->features & CD_FEATURE_TRACED_SHADOWS;
    if (traced) {
        kernel.code = &cd_shader_traced_lighting_rgen;
        kernel.features &= ~(CD_FEATURE_SHADOWS | CD_FEATURE_BLENDED_CASTERS);
    }
    const char *label = source == LAYERED_ONLY ? "layered materials" : "lighting";
    cd_step *step = traced ? cd_step_add_rays(context, label, kernel, rays) : cd_step_add(context, label, kernel);
    cd_step_read_visibility(step, visibility);
    cd_step_read_lights(step, lights);
    cd_step_sample(step, "gbuffer", source == FROM_VISIBILITY ? CD_NO_IMAGE : gbuffer->surfaces);
    cd_step_sample(step, "geometric_normals", source == FROM_GBUFFER ? gbuffer->geometric_normals : CD_NO_IMAGE);
    cd_step_store(step, "color_image", &colors->lit);
    cd_step_store(step, "unlit_image", &colors->unlit);
    if (traced)
        cd_step_word(step, "ray_count", cd_share_rays(context, SHADOW_RAYS));
    uint64_t each = traced ? SHADOW_RAY_WORK * cd_share_rays(context, SHADOW_RAYS) : 1;
    cd_step_run_bands(step, each * cd_lights_estimate_work(context, lights));
    cd_step_skip_converged(step, CD_LIST_PIXELS);
}

cd_colors cd_add_lighting(const cd_context *context, const cd_visibility *visibility, const cd_gbuffer *gbuffer,
                          const cd_lights *lights, const cd_rays *rays) {
    cd_colors colors = {cd_context_create_image(context, "colour", CD_FORMAT_RGBA32F)};
    if (context->features & CD_FEATURE_UNLIT)
        colors.unlit = cd_context_create_image(context, "unlit colour", CD_FORMAT_RGBA32F);
    bool deferred = context->settings->pipeline == CD_SHADING_DEFERRED;
    add_shading(context, deferred ? FROM_GBUFFER : FROM_VISIBILITY, visibility, gbuffer, lights, rays, &colors);
    if (deferred && (context->features & CD_FEATURE_OPAQUE_LAYERS))
        add_shading(context, LAYERED_ONLY, visibility, gbuffer, lights, rays, &colors);
    return colors;
}
