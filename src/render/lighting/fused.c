#include "render/lighting/lighting.h"

#include "base/srgb.h"
#include "shaders.h"

#include <math.h>

#define NEEDS_IMAGES                                                                                                   \
    (CD_FEATURE_TRANSPARENCY | CD_FEATURE_AO | CD_FEATURE_GI | CD_FEATURE_USER_SHADERS | CD_FEATURE_TRACED_SHADOWS)

bool cd_may_fuse_shading(const cd_render_settings *settings, uint32_t features) {
    return settings->samples == 1 && settings->taa != CD_ON && !(features & NEEDS_IMAGES) && settings->exposure > 0 &&
           settings->view == CD_VIEW_FINAL && settings->bloom != CD_ON && !settings->ground &&
           settings->reflections == CD_EFFECT_OFF;
}

static uint32_t pack_background(cd_float4 color) {
    const float channels[] = {color.x, color.y, color.z};
    uint32_t bits = color.w > 0 ? 255U << 24 : 0;
    for (int i = 0; i < 3; i++)
        bits |= (uint32_t)lrintf(255 * cd_srgb_encode(fminf(channels[i], 1))) << 8 * i;
    return bits;
}

static void add_step(const cd_context *context, const cd_visibility *visibility, const cd_lights *lights,
                     cd_buffer_slice places[CD_OUTPUT_COUNT], cd_graph_image *display) {
    cd_kernel kernel = {&cd_shader_fused_comp,
                        .features = CD_FEATURES_OF_SHADING | CD_FEATURE_TEXTURES | CD_FEATURE_OPAQUE_LAYERS,
                        .variant = context->settings->tonemap};
    cd_step *step = cd_step_add(context, "surfaces, lighting and tone map", kernel);
    cd_step_read_visibility(step, visibility);
    cd_step_read_lights(step, lights);
    cd_step_write_slice(step, "packed", &places[CD_OUTPUT_COLOR]);
    cd_step_write_slice(step, "depths", &places[CD_OUTPUT_DEPTH]);
    cd_step_write_slice(step, "ids", &places[CD_OUTPUT_ID]);
    cd_step_word(step, "has_depths", places[CD_OUTPUT_DEPTH].buffer.id != 0);
    cd_step_word(step, "has_ids", places[CD_OUTPUT_ID].buffer.id != 0);
    cd_step_store(step, "display", display);
    cd_step_word(step, "background", pack_background(context->values->background));
    cd_step_run_bands(step, cd_lights_estimate_work(context, lights));
}

void cd_add_fused_shading(const cd_context *context, const cd_visibility *visibility, const cd_lights *lights,
                          cd_graph_image *display) {
    /* lavapipe stores to a buffer and copies that in a fifth of the time that it takes to store to an image. */
    cd_buffer_slice places[CD_OUTPUT_COUNT] = {0};
    cd_graph_buffer *packed = &places[CD_OUTPUT_COLOR].buffer;
    if (context->features & CD_FEATURE_CPU)
        *packed = cd_context_create_pixels(context, "packed colours", sizeof(uint32_t));
    add_step(context, visibility, lights, places, packed->id ? NULL : display);
    if (packed->id)
        cd_transfers_copy_to_image(cd_transfers_add(context, "copy to the display"), *packed, 0, display, 0);
}

void cd_add_fused_batch_shading(const cd_context *context, const cd_visibility *visibility, const cd_lights *lights,
                                cd_buffer_slice places[CD_OUTPUT_COUNT]) {
    add_step(context, visibility, lights, places, NULL);
    places[CD_OUTPUT_COLOR] = places[CD_OUTPUT_DEPTH] = places[CD_OUTPUT_ID] = (cd_buffer_slice){0};
}
