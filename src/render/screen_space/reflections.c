/* Reflections: in screen space, of this frame's own lit colour (Uludag, "Hi-Z Screen-Space Cone-Traced Reflections",
 * 2014), or by rays, of the whole scene. With global illumination, the rays are its own. */
#include "render/screen_space/screen_space.h"

#include "shaders.h"

#define CONE_RAYS 4   /* for a pixel with too few samples to share them out */

static bool scatters(const cd_context *context) {
    return (context->features & CD_FEATURE_STILL) || context->temporal;
}

static void add_to_color(const cd_context *context, const char *label, cd_graph_buffer visibility,
                         cd_graph_image reflections, cd_graph_image *color) {
    cd_step *step = cd_step_add(context, label, (cd_kernel){&cd_shader_add_reflections_comp});
    cd_step_read_constants(step);
    cd_step_read(step, "visibility", visibility);
    cd_step_sample(step, "reflections", reflections);
    cd_step_modify(step, "color_image", color);
    cd_step_run_pixels(step);
}

bool cd_reflections_use_screen(const cd_context *context) {
    return context->values->traces_reflections &&
           (context->features & CD_FEATURE_GI ? context->values->has_untraced
                                              : context->settings->reflections != CD_EFFECT_TRACED);
}

void cd_add_reflections(const cd_context *context, const cd_visibility *visibility, cd_graph_buffer nearest_depths,
                        const cd_gbuffer *gbuffer, const cd_lights *lights, const cd_rays *rays, const cd_gi *gi,
                        cd_colors *colors) {
    if (!context->values->traces_reflections)
        return;
    bool has_gi = context->features & CD_FEATURE_GI;
    bool traced = context->settings->reflections == CD_EFFECT_TRACED && !has_gi;
    cd_graph_buffer requests =
        has_gi ? cd_context_create_pixels(context, "reflected rays", CD_REQUEST_QUADS * sizeof(cd_float4)) : CD_NO_BUFFER;
    cd_colors blurred = {0};
    if (!traced) {
        blurred.lit = cd_add_blur(context, "blur for reflections", colors->lit);
        blurred.unlit = cd_add_blur(context, "blur for reflections, unlit", colors->unlit);
    }
    cd_colors reflected = {0};
    if (!has_gi)
        reflected.lit = cd_context_create_image(context, "reflections", cd_choose_radiance_format(context->settings));
    if (!has_gi && colors->unlit.id)
        reflected.unlit = cd_context_create_image(context, "reflections, unlit", CD_FORMAT_RGBA16F);
    uint32_t features =
        CD_FEATURE_ENVIRONMENT_MAP | CD_FEATURE_AO | CD_FEATURE_GI | CD_FEATURE_UNLIT | (has_gi ? CD_FEATURE_STILL : 0) |
        (context->features & CD_FEATURE_OPAQUE_LAYERS ? CD_FEATURE_OPAQUE_LAYERS | CD_FEATURE_TEXTURES : 0);
    cd_kernel kernel = {traced ? &cd_shader_traced_reflections_rgen : &cd_shader_reflections_comp,
                        .features =
                            features | (traced ? CD_FEATURE_LAYERS | CD_FEATURE_AREA_LIGHTS | CD_FEATURE_SUN : 0)};
    cd_step *step =
        traced ? cd_step_add_rays(context, "reflections", kernel, rays) : cd_step_add(context, "reflections", kernel);
    cd_step_read_visibility(step, visibility);
    cd_step_read_lights(step, lights);
    cd_step_read(step, "nearest", traced ? CD_NO_BUFFER : nearest_depths);
    cd_step_sample(step, "gbuffer", gbuffer->surfaces);
    cd_step_sample(step, "geometric_normals", gbuffer->geometric_normals);
    cd_step_sample(step, "blurred", blurred.lit);
    cd_step_sample(step, "blurred_unlit", blurred.unlit);
    cd_step_write(step, "requests", &requests);
    cd_step_store(step, "reflections", &reflected.lit);
    cd_step_store(step, "unlit_reflections", &reflected.unlit);
    cd_step_word(step, "scatter", scatters(context));
    cd_step_run_pixels(step);
    if (has_gi)
        cd_add_gi_reflections(context, gi, &(cd_gi_reflections){requests, visibility->pixels, gbuffer->geometric_normals, blurred},
                              scatters(context) ? 1 : CONE_RAYS, colors);
    else
        add_to_color(context, "add reflections", visibility->pixels, reflected.lit, &colors->lit);
    if (reflected.unlit.id)
        add_to_color(context, "add reflections, unlit", visibility->pixels, reflected.unlit, &colors->unlit);
}
