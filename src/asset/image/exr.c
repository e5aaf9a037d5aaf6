/* Reads the first part of an OpenEXR file: its data window, at the largest level. */
#include "asset/image/codecs.h"

#include <openexr.h>
#include <string.h>

typedef struct exr_input {
    const uint8_t *data;
    size_t size;
    exr_context_t context;
    exr_decode_pipeline_t decoder;
    exr_attr_box2i_t window;
    bool grey, has_alpha;
    cd_pixels *pixels;
} exr_input;

static int64_t read_at(exr_const_context_t context, void *user, void *data, uint64_t size, uint64_t offset,
                       exr_stream_error_func_ptr_t report) {
    (void)context, (void)report;
    const exr_input *input = user;
    if (offset >= input->size)
        return 0;
    size = CD_MIN(size, input->size - offset);
    memcpy(data, input->data + offset, size);
    return (int64_t)size;
}

static int64_t get_size(exr_const_context_t context, void *user) {
    (void)context;
    return (int64_t)((const exr_input *)user)->size;
}

static void stay_silent(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)context, (void)code, (void)message;
}

static bool check(exr_result_t result, cd_error *error) {
    return !result ||
           cd_fail(error, CD_ERROR_FORMAT, "the OpenEXR image is damaged: %s", exr_get_default_error_message(result));
}

static bool has_channel(const exr_attr_chlist_t *list, const char *name) {
    for (int i = 0; i < list->num_channels; i++)
        if (strcmp(list->entries[i].name.str, name) == 0)
            return true;
    return false;
}

static bool choose_channels(exr_input *input, cd_error *error) {
    const exr_attr_chlist_t *list;
    if (!check(exr_get_channels(input->context, 0, &list), error))
        return false;
    for (int i = 0; i < list->num_channels; i++)
        if (list->entries[i].x_sampling != 1 || list->entries[i].y_sampling != 1)
            return cd_fail(error, CD_ERROR_UNSUPPORTED, "the OpenEXR image has subsampled channels; save it as RGB");
    input->grey = !has_channel(list, "R") || !has_channel(list, "G") || !has_channel(list, "B");
    input->has_alpha = has_channel(list, "A");
    return !input->grey || list->num_channels == 1 + input->has_alpha ||
           cd_fail(error, CD_ERROR_UNSUPPORTED, "the OpenEXR image needs the channels R, G and B, or one of grey");
}

/* Where a channel goes within a pixel, or -1. */
static int find_place(const exr_input *input, const char *name) {
    static const char *const names[] = {"R", "G", "B", "A"};
    for (int place = input->grey ? 3 : 0; place < 4; place++)
        if (strcmp(name, names[place]) == 0)
            return place;
    return input->grey ? 0 : -1;
}

static void finish_row(const exr_input *input, float *pixel, int32_t width) {
    for (; width > 0; width--, pixel += 4) {
        if (input->grey)
            pixel[1] = pixel[2] = pixel[0];
        if (!input->has_alpha)
            pixel[3] = 1;
        for (int i = 0; i < 4; i++)
            pixel[i] = cd_texel_make_finite(pixel[i]);
    }
}

static exr_result_t read_chunk(exr_input *input, const exr_chunk_info_t *chunk, uint32_t x, uint32_t y) {
    const cd_pixels *pixels = input->pixels;
    exr_decode_pipeline_t *decoder = &input->decoder;
    if ((uint32_t)chunk->width > pixels->width - x || (uint32_t)chunk->height > pixels->height - y)
        return EXR_ERR_CORRUPT_CHUNK;
    exr_result_t result = decoder->channels ? exr_decoding_update(input->context, 0, chunk, decoder)
                                            : exr_decoding_initialize(input->context, 0, chunk, decoder);
    size_t row = 4 * (size_t)pixels->width;
    float *corner = (float *)pixels->data + y * row + 4 * (size_t)x;
    for (int i = 0; !result && i < decoder->channel_count; i++) {
        exr_coding_channel_info_t *channel = &decoder->channels[i];
        int place = find_place(input, channel->channel_name);
        channel->decode_to_ptr = place < 0 ? NULL : (uint8_t *)(corner + place);
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = 4 * sizeof(float);
        channel->user_line_stride = (int32_t)(row * sizeof(float));
    }
    if (!result)
        result = exr_decoding_choose_default_routines(input->context, 0, decoder);
    if (!result)
        result = exr_decoding_run(input->context, 0, decoder);
    for (int32_t line = 0; !result && line < chunk->height; line++)
        finish_row(input, corner + (size_t)line * row, chunk->width);
    return result;
}

/* A run of scanlines is taken as a tile that is as wide as the image. */
static exr_result_t read_chunks(exr_input *input, bool tiled) {
    int32_t width = (int32_t)input->pixels->width, height = 0;
    exr_result_t result = tiled ? exr_get_tile_sizes(input->context, 0, 0, 0, &width, &height)
                                : exr_get_scanlines_per_chunk(input->context, 0, &height);
    for (uint32_t y = 0; !result && y < input->pixels->height; y += (uint32_t)height) {
        for (uint32_t x = 0; !result && x < input->pixels->width; x += (uint32_t)width) {
            exr_chunk_info_t chunk;
            result = tiled ? exr_read_tile_chunk_info(input->context, 0, (int)x / width, (int)y / height, 0, 0, &chunk)
                           : exr_read_scanline_chunk_info(input->context, 0, input->window.min.y + (int)y, &chunk);
            if (!result)
                result = read_chunk(input, &chunk, x, y);
        }
    }
    return result;
}

static bool read_part(exr_input *input, cd_error *error) {
    exr_storage_t storage;
    if (!check(exr_get_storage(input->context, 0, &storage), error) ||
        !check(exr_get_data_window(input->context, 0, &input->window), error))
        return false;
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
        return cd_fail(error, CD_ERROR_UNSUPPORTED, "deep OpenEXR images cannot be read");
    if (!choose_channels(input, error))
        return false;
    exr_attr_box2i_t box = input->window;
    input->pixels = cd_pixels_create((uint32_t)box.max.x - (uint32_t)box.min.x + 1,
                                     (uint32_t)box.max.y - (uint32_t)box.min.y + 1, CD_PIXEL_FLOAT, error);
    return input->pixels && check(read_chunks(input, storage == EXR_STORAGE_TILED), error);
}

cd_pixels *cd_exr_decode(const uint8_t *data, size_t size, cd_error *error) {
    exr_input input = {data, size, .decoder = EXR_DECODE_PIPELINE_INITIALIZER};
    exr_context_initializer_t setup = EXR_DEFAULT_CONTEXT_INITIALIZER;
    setup.user_data = &input;
    setup.read_fn = read_at;
    setup.size_fn = get_size;
    setup.error_handler_fn = stay_silent;
    setup.max_tile_width = setup.max_tile_height = CD_PIXELS_MAX_SIDE;
    bool ok = check(exr_start_read(&input.context, "image", &setup), error) && read_part(&input, error);
    if (input.context)
        exr_decoding_destroy(input.context, &input.decoder);
    exr_finish(&input.context);
    if (ok)
        return input.pixels;
    cd_shared_release(input.pixels);
    return NULL;
}
