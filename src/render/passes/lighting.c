/* Lights the opaque pixels. The deferred pipeline reads the G-buffer, and sends only layered materials the way that the
 * forward pipelines take for all: straight from the visibility buffer. */
#include "render/frame.h"

#include "shaders.h"

#include <math.h>

#define SHADOW_RAYS 32 /* to each lamp, over all the samples of a pixel */

enum {
    FROM_GBUFFER,
    FROM_VISIBILITY,
    LAYERED_ONLY
};

static uint32_t import(cd_frame_state *frame, cd_image image, cd_graph_image *imported) {
    if (!image.id)
        return 0;
    *imported = cd_graph_import_image(frame->open.graph, image);
    return cd_image_get_index(frame->open.gpu, image);
}

void cd_frame_set_environment(cd_frame_state *frame) {
    const cd_renderer *renderer = frame->renderer;
    const cd_surroundings *surroundings = &frame->desc->surroundings;
    const cd_render_settings *settings = &frame->desc->settings;
    const cd_sky *sky = frame->sky ? frame->sky : &(cd_sky){0};
    cd_color radiance = surroundings->radiance, plain = settings->background_color;
    cd_constants *values = frame->values;
    values->environment_radiance = (cd_float3){radiance.r, radiance.g, radiance.b};
    values->environment_turn = (cd_float2){cosf(surroundings->rotation), sinf(surroundings->rotation)};
    values->show_environment = settings->background == CD_BACKGROUND_ENVIRONMENT;
    values->background_blur = values->show_environment ? fminf(settings->background_blur, 1) : 0;
    if (settings->background == CD_BACKGROUND_COLOR)
        values->background = (cd_float4){plain.r, plain.g, plain.b, 1};
    values->clamp_sampler = renderer->clamp_sampler;
    values->panorama_sampler = renderer->panorama_sampler;
    values->brdf_table = import(frame, renderer->brdf, &frame->environment[0]);
    values->environment_map = import(frame, sky->map, &frame->environment[1]);
    values->specular_map = import(frame, sky->specular, &frame->environment[2]);
    values->irradiance_map = import(frame, sky->irradiance, &frame->environment[3]);
}

void cd_step_reach_environment(cd_step *step, const cd_frame_state *frame) {
    for (size_t i = 0; i < CD_COUNT_OF(frame->environment); i++)
        cd_step_reach_image(step, frame->environment[i]);
}

void cd_step_read_shading(cd_step *step, const cd_frame_state *frame) {
    cd_step_read(step, frame->light_cells);
    cd_step_read(step, frame->light_entries);
    cd_step_read(step, frame->ambient);
    cd_step_reach(step, frame->lights);
    cd_step_reach(step, frame->global_lights);
    cd_step_reach(step, frame->light_shadows);
    cd_step_reach(step, frame->shadow_maps);
    cd_step_reach(step, frame->shadow_texels);
    cd_step_reach_environment(step, frame);
}

static void add_shading(cd_frame_state *frame, const char *label, uint32_t source) {
    uint32_t features =
        CD_FEATURES_OF_SHADING | (source == FROM_GBUFFER ? 0 : CD_FEATURE_TEXTURES | CD_FEATURE_OPAQUE_LAYERS);
    cd_kernel kernel = {&cd_shader_lighting_comp, .features = features, .variant = source};
    bool traced = frame->features & CD_FEATURE_TRACED_SHADOWS;
    if (traced) {
        kernel.code = &cd_shader_traced_lighting_rgen;
        kernel.features &= ~CD_FEATURE_SHADOWS;
    }
    cd_step *step = (traced ? cd_step_add_rays : cd_step_add)(frame, label, kernel);
    cd_step_read_candidates(step, frame);
    cd_step_read_shading(step, frame);
    cd_step_read(step, frame->visibility);
    cd_step_sample(step, source == FROM_VISIBILITY ? (cd_graph_image){0} : frame->open.gbuffer);
    cd_step_sample(step, source == FROM_GBUFFER ? frame->facets : (cd_graph_image){0});
    cd_step_store(step, &frame->open.color);
    cd_step_store(step, &frame->unlit);
    if (traced)
        cd_step_word(step, cd_frame_share_rays(frame, SHADOW_RAYS));
    cd_step_run_pixels(step);
}

void cd_add_lighting(cd_frame_state *frame) {
    frame->open.color = cd_frame_create_image(frame, "colour", CD_FORMAT_RGBA32F);
    if (frame->features & CD_FEATURE_UNLIT)
        frame->unlit = cd_frame_create_image(frame, "unlit colour", CD_FORMAT_RGBA32F);
    bool deferred = frame->desc->settings.pipeline == CD_SHADING_DEFERRED;
    add_shading(frame, "lighting", deferred ? FROM_GBUFFER : FROM_VISIBILITY);
    if (deferred && (frame->features & CD_FEATURE_OPAQUE_LAYERS))
        add_shading(frame, "layered materials", LAYERED_ONLY);
}

void cd_add_ground(cd_frame_state *frame) {
    if (!frame->desc->settings.ground || !(frame->features & CD_FEATURE_SHADOWS))
        return;
    frame->values->ground_height = (float)(frame->desc->ground_height - frame->open.view.pose.m[1][3]);
    cd_step *step =
        cd_step_add(frame, "ground", (cd_kernel){&cd_shader_ground_comp, .features = CD_FEATURES_OF_SHADING});
    cd_step_read(step, frame->constants);
    cd_step_read_shading(step, frame);
    cd_step_read(step, frame->visibility);
    cd_step_modify(step, &frame->open.color);
    cd_step_run_pixels(step);
}
