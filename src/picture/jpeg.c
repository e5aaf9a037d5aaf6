#include "picture/encoders.h"

#include <jpeglib.h>
#include <setjmp.h>

#define QUALITY 92

static void jump_out(j_common_ptr jpeg) {
    longjmp(*(jmp_buf *)jpeg->client_data, 1);
}

static void stay_silent(j_common_ptr jpeg) {
    (void)jpeg;
}

void cd_lay_over_white(uint8_t *rgb, const uint8_t *rgba, size_t count) {
    for (; count > 0; count--, rgb += 3, rgba += 4)
        for (int i = 0; i < 3; i++)
            rgb[i] = (uint8_t)(255 - ((255 - rgba[i]) * rgba[3] + 127) / 255);
}

static bool write_image(j_compress_ptr jpeg, FILE *stream, const cd_raster *raster, cd_error *error) {
    if (setjmp(*(jmp_buf *)jpeg->client_data)) {
        char message[JMSG_LENGTH_MAX];
        jpeg->err->format_message((j_common_ptr)jpeg, message);
        return cd_fail(error, CD_ERROR_FILE, "cannot write a JPEG image: %s", message);
    }
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, stream);
    jpeg->image_width = raster->width;
    jpeg->image_height = raster->height;
    jpeg->input_components = 3;
    jpeg->in_color_space = JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, QUALITY, TRUE);
    jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1; /* rendered edges need full chroma */
    jpeg_start_compress(jpeg, TRUE);
    JSAMPARRAY row = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, 3 * raster->width, 1);
    for (size_t y = 0; y < raster->height; y++) {
        cd_lay_over_white(*row, (const uint8_t *)raster->data + 4 * y * raster->width, raster->width);
        jpeg_write_scanlines(jpeg, row, 1);
    }
    jpeg_finish_compress(jpeg);
    return true;
}

bool cd_jpeg_encode(FILE *stream, const cd_raster *raster, cd_error *error) {
    jmp_buf jump;
    struct jpeg_error_mgr manager;
    struct jpeg_compress_struct jpeg = {.err = jpeg_std_error(&manager), .client_data = &jump};
    manager.error_exit = jump_out;
    manager.output_message = stay_silent;
    bool ok = write_image(&jpeg, stream, raster, error);
    jpeg_destroy_compress(&jpeg);
    return ok;
}
