#include "picture/encoders.h"

#include <jansson.h>
#include <png.h>
#include <zlib.h>

static void fail_writing(png_struct *png, const char *message) {
    cd_error_set(png_get_error_ptr(png), CD_ERROR_FILE, "cannot write a PNG image: %s", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_struct *png, const char *message) {
    (void)png, (void)message;
}

/* Jansson writes a number alike in every locale. */
static void add_depth_scale(png_struct *png, png_info *info, double scale) {
    char key[] = "depth_scale", text[32] = "";
    json_t *number = json_real(scale);
    json_dumpb(number, text, sizeof text - 1, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    json_decref(number);
    if (!text[0])
        png_error(png, "out of memory");
    png_set_text(png, info, &(png_text){PNG_TEXT_COMPRESSION_NONE, key, text}, 1);
}

static bool write_image(png_struct *png, png_info *info, FILE *stream, const cd_raster *raster) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    bool color = raster->channels == 4;
    png_init_io(png, stream);
    png_set_IHDR(png, info, raster->width, raster->height, raster->type == CD_SAMPLE_UINT8 ? 8 : 16,
                 !color              ? PNG_COLOR_TYPE_GRAY
                 : raster->is_opaque ? PNG_COLOR_TYPE_RGB
                                     : PNG_COLOR_TYPE_RGB_ALPHA,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (color)
        png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    if (raster->depth_scale > 0)
        add_depth_scale(png, info, raster->depth_scale);
    /* One fixed filter and the quickest search: the defaults take longer than rendering does. */
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_level(png, Z_BEST_SPEED);
    png_write_info(png, info);
    png_set_swap(png);
    if (color && raster->is_opaque)
        png_set_filler(png, 0, PNG_FILLER_AFTER);
    size_t row_size = raster->width * cd_raster_get_pixel_size(raster);
    for (uint32_t y = 0; y < raster->height; y++)
        png_write_row(png, (const png_byte *)raster->data + y * row_size);
    png_write_end(png, NULL);
    return true;
}

bool cd_png_encode(FILE *stream, const cd_raster *raster, cd_error *error) {
    png_struct *png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, fail_writing, ignore_warning);
    png_info *info = png_create_info_struct(png);
    bool ok = info ? write_image(png, info, stream, raster) : cd_fail_memory(error);
    png_destroy_write_struct(&png, &info);
    return ok;
}
