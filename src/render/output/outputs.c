#include "render/output/output.h"

#include "shaders.h"

static const struct {
    const char *label;
    uint32_t words; /* a pixel */
} kinds[CD_OUTPUT_COUNT] = {
    [CD_OUTPUT_COLOR] = {"display", 1},
    [CD_OUTPUT_RADIANCE] = {"radiance", 4},
    [CD_OUTPUT_DEPTH] = {"depth", 1},
    [CD_OUTPUT_ID] = {"id", 1},
    [CD_OUTPUT_NORMAL] = {"normal", 3},
    [CD_OUTPUT_POSITION] = {"position", 3},
    [CD_OUTPUT_ALBEDO] = {"albedo", 3},
    [CD_OUTPUT_MOTION] = {"motion", 2},
    [CD_OUTPUT_INSTANCE] = {"instance", 1},
    [CD_OUTPUT_CLASS] = {"class", 1},
    [CD_OUTPUT_CAMERA_NORMAL] = {"camera normal", 3},
    [CD_OUTPUT_NOCS] = {"nocs", 3},
    [CD_OUTPUT_METALLIC] = {"metallic", 1},
    [CD_OUTPUT_ROUGHNESS] = {"roughness", 1},
    [CD_OUTPUT_DISPLACEMENT] = {"displacement", 3},
};

bool cd_outputs_reserve(cd_gpu *gpu, cd_table read_back[CD_OUTPUT_COUNT], uint32_t outputs, uint64_t pixels,
                        cd_error *error) {
    for (int output = 0; output < CD_OUTPUT_COUNT; output++) {
        uint64_t size = outputs & CD_OUTPUT_BIT(output) ? sizeof(uint32_t) * kinds[output].words * pixels : 0;
        if (size > read_back[output].capacity) /* what it holds is of no use, so it is not copied */
            cd_table_free(gpu, &read_back[output]);
        if (!cd_table_reserve(gpu, &read_back[output], size, error))
            return false;
    }
    return true;
}

static cd_graph_buffer import_labels(const cd_context *context, cd_output output) {
    if (output == CD_OUTPUT_INSTANCE || output == CD_OUTPUT_CLASS)
        return cd_table_import(context->graph, context->scene.labels);
    return output == CD_OUTPUT_NOCS ? cd_table_import(context->graph, context->scene.nocs) : CD_NO_BUFFER;
}

/* To a buffer or to an image: the other is NULL. */
static void add_surface_output(const cd_context *context, cd_output output, const cd_visibility *surfaces,
                               cd_graph_buffer previous_instances, const cd_lens_views *lens, cd_buffer_slice *buffer,
                               cd_graph_image *image) {
    const uint32_t THROUGH_LENS = 256;
    cd_context picture = cd_lens_cover_picture(context, lens);
    bool mapped = output == CD_OUTPUT_NORMAL || output == CD_OUTPUT_ALBEDO || output == CD_OUTPUT_CAMERA_NORMAL ||
                  output == CD_OUTPUT_METALLIC || output == CD_OUTPUT_ROUGHNESS;
    bool moves = output == CD_OUTPUT_MOTION || output == CD_OUTPUT_DISPLACEMENT;
    cd_kernel kernel = {&cd_shader_surface_output_comp,
                        .features = CD_FEATURE_USER_SHADERS | (mapped ? CD_FEATURE_TEXTURES : 0),
                        .variant = output | (lens && lens->face_count ? THROUGH_LENS : 0)};
    cd_step *step = cd_step_add(&picture, kinds[output].label, kernel);
    cd_step_read_lens(step, lens);
    cd_step_read_visibility(step, surfaces);
    cd_step_read(step, "previous_instances", previous_instances);
    cd_step_read(step, "user_pixels", moves || mapped ? surfaces->user_pixels : CD_NO_BUFFER);
    cd_step_read(step, "labels", import_labels(context, output));
    cd_step_write_slice(step, "words", buffer ? buffer : &(cd_buffer_slice){0});
    cd_step_word(step, "channels", buffer ? kinds[output].words : 0);
    cd_step_store(step, "image", image);
    cd_step_run_pixels(step);
}

cd_graph_image cd_add_attachment(const cd_context *context, cd_output output, const cd_visibility *surfaces,
                                 cd_graph_buffer previous_instances) {
    cd_format format = output == CD_OUTPUT_MOTION ? CD_FORMAT_RG16F
                       : output == CD_OUTPUT_ID   ? CD_FORMAT_R32UI
                                                  : CD_FORMAT_R32F;
    cd_graph_image image = cd_context_create_image(context, kinds[output].label, format);
    add_surface_output(context, output, surfaces, previous_instances, NULL, NULL, &image);
    return image;
}

/* Any but the colour. Gives the new version of the buffer. */
static cd_graph_buffer add_output(const cd_context *context, cd_output output, const cd_output_sources *sources,
                                  cd_buffer_slice place) {
    if (output != CD_OUTPUT_RADIANCE) {
        add_surface_output(context, output, sources->surfaces, sources->previous_instances, &sources->lens, &place,
                           NULL);
        return place.buffer;
    }
    if (sources->lens.face_count) {
        cd_add_lens_radiance(context, &sources->lens, sources->surfaces, &sources->radiance, &place);
        return place.buffer;
    }
    cd_kernel kernel = {&cd_shader_radiance_comp, .features = sources->radiance.unlit.id ? CD_FEATURE_UNLIT : 0};
    cd_step *step = cd_step_add(context, "radiance", kernel);
    cd_step_read_constants(step);
    cd_step_sample(step, "color_image", sources->radiance.lit);
    cd_step_sample(step, "unlit_image", sources->radiance.unlit);
    cd_step_write_slice(step, "radiance", &place);
    cd_step_run_pixels(step);
    return place.buffer;
}

void cd_add_batch_outputs(const cd_context *context, const cd_output_sources *sources,
                          const cd_buffer_slice places[CD_OUTPUT_COUNT]) {
    for (int output = CD_OUTPUT_COLOR + 1; output < CD_OUTPUT_COUNT; output++) {
        if (places[output].buffer.id)
            add_output(context, output, sources, places[output]);
    }
    cd_buffer_slice colors = places[CD_OUTPUT_COLOR];
    if (!colors.buffer.id || !sources->display.id)
        return;
    if (sources->lens.face_count) {
        cd_add_lens_color(context, &sources->lens, sources->surfaces, sources->display, &colors, NULL);
        return;
    }
    cd_step *step = cd_step_add(context, "unpack the atlas", (cd_kernel){&cd_shader_unpack_atlas_comp});
    cd_step_read_constants(step);
    cd_step_write_slice(step, "words", &colors);
    cd_step_sample(step, "display", sources->display);
    cd_step_run_pixels(step);
}

void cd_add_outputs(const cd_context *context, uint32_t outputs, const cd_output_sources *sources,
                    const cd_table read_back[CD_OUTPUT_COUNT]) {
    cd_graph_buffer made[CD_OUTPUT_COUNT] = {0};
    for (int output = CD_OUTPUT_COLOR + 1; output < CD_OUTPUT_COUNT; output++) {
        if (!(outputs & CD_OUTPUT_BIT(output)))
            continue;
        if (sources->lens.face_count) {
            add_output(context, output, sources,
                       (cd_buffer_slice){cd_table_import(context->graph, &read_back[output])});
            outputs &= ~CD_OUTPUT_BIT(output);
            continue;
        }
        made[output] = cd_context_create_pixels(context, kinds[output].label, sizeof(uint32_t) * kinds[output].words);
        made[output] = add_output(context, output, sources, (cd_buffer_slice){made[output]});
    }
    cd_transfers *copies = outputs ? cd_transfers_add(context, "read back") : NULL;
    for (int output = 0; output < CD_OUTPUT_COUNT; output++) {
        if (!(outputs & CD_OUTPUT_BIT(output)))
            continue;
        cd_graph_buffer to = cd_table_import(context->graph, &read_back[output]);
        if (output == CD_OUTPUT_COLOR)
            cd_transfers_copy_from_image(copies, sources->display, &to);
        else
            cd_transfers_copy(copies, made[output], &to, 0,
                              sizeof(uint32_t) * kinds[output].words * context->width * context->height);
    }
}
