#include "render/frame.h"

#include "shaders.h"

#include <math.h>

static void set_environment(cd_frame_state *frame) {
    const cd_renderer *renderer = frame->renderer;
    const cd_surroundings *surroundings = &frame->desc->surroundings;
    cd_constants *values = frame->values;
    values->environment_radiance =
        (cd_float3){surroundings->radiance.r, surroundings->radiance.g, surroundings->radiance.b};
    values->environment_turn = (cd_float2){cosf(surroundings->rotation), sinf(surroundings->rotation)};
    values->show_environment = frame->desc->settings.background == CD_BACKGROUND_ENVIRONMENT;
    values->clamp_sampler = renderer->clamp_sampler;
    values->panorama_sampler = renderer->panorama_sampler;
}

static cd_graph_image import(cd_frame_state *frame, cd_image image) {
    return image.id ? cd_graph_import_image(frame->open.graph, image) : (cd_graph_image){0};
}

void cd_add_lighting(cd_frame_state *frame) {
    set_environment(frame);
    frame->open.color = cd_frame_create_image(frame, "colour", CD_FORMAT_RGBA32F);
    if (frame->features & CD_FEATURE_UNLIT)
        frame->unlit = cd_frame_create_image(frame, "unlit colour", CD_FORMAT_RGBA32F);
    const cd_sky *sky = frame->sky ? frame->sky : &(cd_sky){0};

    uint32_t features = CD_FEATURE_UNLIT | CD_FEATURE_LIGHT_LISTS | CD_FEATURE_ENVIRONMENT | CD_FEATURE_ENVIRONMENT_MAP;
    cd_step *step = cd_step_add(frame, "lighting", (cd_kernel){&cd_shader_lighting_comp, .features = features});
    cd_step_read(step, frame->constants);
    cd_step_read(step, frame->visibility);
    cd_step_read(step, frame->global_lights);
    cd_step_read(step, frame->lights);
    cd_step_read(step, frame->light_cells);
    cd_step_read(step, frame->light_entries);
    cd_step_sample(step, import(frame, frame->renderer->brdf));
    cd_step_sample(step, import(frame, sky->map));
    cd_step_sample(step, import(frame, sky->specular));
    cd_step_sample(step, import(frame, sky->irradiance));
    cd_step_sample(step, frame->open.gbuffer);
    cd_step_store(step, &frame->open.color);
    cd_step_store(step, &frame->unlit);
    cd_step_run_pixels(step);
}
