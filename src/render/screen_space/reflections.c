/* Reflections: in screen space, of this frame's own lit colour (Uludag, "Hi-Z Screen-Space Cone-Traced Reflections",
 * 2014), or by rays, of the whole scene. With global illumination, the rays are its own. */
#include "render/screen_space/screen_space.h"

#include "shaders.h"

#define CONE_RAYS 4 /* for a pixel with too few samples to share them out */

/* The bits of a variant, as in reflections.glsl. */
enum {
    SCATTERS = 1,
    IN_FRONT = 2,
    FOGGED = 4,
    BY_QUADS = 8
};

static bool scatters(const cd_context *context) {
    return (context->features & CD_FEATURE_STILL) || context->temporal ||
           ((context->features & CD_FEATURE_GI) && cd_gi_sums_reflections(context));
}

static void add_to_colors(const cd_context *context, bool by_quads, cd_graph_buffer visibility,
                          cd_graph_buffer reflections, cd_colors *colors) {
    cd_kernel kernel = {&cd_shader_add_reflections_comp, .features = CD_FEATURE_UNLIT, .variant = by_quads};
    cd_step *step = cd_step_add(context, "add reflections", kernel);
    cd_step_read_constants(step);
    cd_step_read(step, "visibility", visibility);
    cd_step_read(step, "reflections", reflections);
    cd_step_modify(step, "color_image", &colors->lit);
    cd_step_modify(step, "unlit_image", &colors->unlit);
    cd_step_run_pixels(step);
    cd_step_skip_converged(step, CD_LIST_PIXELS);
}

bool cd_reflections_use_screen(const cd_context *context) {
    return context->values->traces_reflections &&
           (context->features & CD_FEATURE_GI ? context->values->has_untraced
                                              : context->settings->reflections != CD_EFFECT_TRACED);
}

/* Finds each pixel's ray, and without global illumination, follows it. */
static void add_step(const cd_context *context, cd_kernel kernel, const cd_reflection_sources *from,
                     cd_graph_buffer reflecting, const cd_colors *blurred, cd_graph_buffer *results) {
    kernel.features |= CD_FEATURE_ENVIRONMENT_MAP | CD_FEATURE_GI | CD_FEATURE_UNLIT;
    kernel.variant |= (scatters(context) ? SCATTERS : 0) | (context->values->fog_record.density > 0 ? FOGGED : 0);
    cd_step *step = kernel.traces ? cd_step_add_rays(context, "reflections", kernel, from->rays)
                                  : cd_step_add(context, "reflections", kernel);
    cd_step_read_visibility(step, from->opaque);
    cd_step_read_lights(step, from->lights);
    cd_step_read(step, "reflecting", reflecting);
    if (!kernel.traces)
        cd_step_read(step, "nearest", from->nearest_depths);
    cd_step_sample(step, "gbuffer", from->gbuffer->surfaces);
    cd_step_sample(step, "geometric_normals", from->gbuffer->geometric_normals);
    cd_step_sample(step, "blurred", blurred->lit);
    cd_step_sample(step, "blurred_unlit", blurred->unlit);
    cd_step_write(step, "requests", results);
    cd_graph_buffer shapes =
        context->first_shapes ? cd_table_import(context->graph, context->first_shapes) : CD_NO_BUFFER;
    cd_step_write(step, "shapes", &shapes);
    cd_step_run_pixels(step);
    cd_step_skip_converged(step, CD_LIST_PIXELS);
}

static void add_through_bvh(const cd_context *context, cd_kernel kernel, const cd_reflection_sources *from,
                            cd_graph_buffer reflecting, const cd_colors *blurred, cd_colors *colors) {
    cd_gi_reflections asked = {
        cd_context_create_pixels(context, "reflected rays", CD_REQUEST_QUADS * sizeof(cd_float4)), reflecting,
        from->opaque->pixels, *blurred};
    kernel.features |= CD_FEATURE_STILL;
    add_step(context, kernel, from, reflecting, blurred, &asked.requests);
    cd_add_gi_reflections(context, from->gi, &asked, scatters(context) ? 1 : CONE_RAYS, colors);
}

cd_colors cd_add_reflections(const cd_context *context, const cd_reflection_sources *from, cd_colors *colors) {
    cd_colors blurred = {0};
    if (!context->values->traces_reflections)
        return blurred;
    bool has_gi = context->features & CD_FEATURE_GI, layered = context->features & CD_FEATURE_OPAQUE_LAYERS;
    cd_kernel kernel = {&cd_shader_reflections_comp,
                        .features = CD_FEATURE_AO | (layered ? CD_FEATURE_OPAQUE_LAYERS | CD_FEATURE_TEXTURES : 0)};
    if (context->settings->reflections == CD_EFFECT_TRACED && !has_gi) {
        kernel.code = &cd_shader_traced_reflections_rgen;
        kernel.features |= CD_FEATURE_LAYERS | CD_FEATURE_AREA_LIGHTS | CD_FEATURE_SUN;
        kernel.traces = true;
    } else {
        blurred.lit = cd_add_kept_blur(context, CD_KEPT_REFLECTED, "blur for reflections", colors->lit);
        blurred.unlit = cd_add_kept_blur(context, CD_KEPT_REFLECTED + 1, "blur for reflections, unlit", colors->unlit);
    }
    cd_graph_buffer visibility = from->opaque->pixels;
    if (has_gi) {
        add_through_bvh(context, kernel, from, visibility, &blurred, colors);
        return blurred;
    }
    bool by_quads = context->temporal && !kernel.traces;
    cd_context threads = by_quads ? cd_context_cover_quads(context) : *context;
    cd_graph_buffer reflected =
        cd_context_create_pixels(context, "reflections", (colors->unlit.id ? 2 : 1) * sizeof(cd_float4));
    kernel.variant = by_quads ? BY_QUADS : 0;
    add_step(&threads, kernel, from, visibility, &blurred, &reflected);
    add_to_colors(&threads, by_quads, visibility, reflected, colors);
    return blurred;
}

void cd_add_front_reflections(const cd_context *context, const cd_reflection_sources *from, cd_graph_buffer surfaces,
                              const cd_colors *blurred, cd_colors *colors) {
    cd_kernel kernel = {&cd_shader_reflections_comp, .features = CD_FEATURE_LAYERS | CD_FEATURE_TEXTURES,
                        .variant = IN_FRONT};
    if (context->values->traces_reflections && (context->features & CD_FEATURE_GI))
        add_through_bvh(context, kernel, from, surfaces, blurred, colors);
}
