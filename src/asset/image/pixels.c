#include "asset/image/codecs.h"
#include "asset/model.h"
#include "base/os/file.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define READABLE "PNG, JPEG, WebP, AVIF, TIFF, KTX2, DDS, TGA, BMP, OpenEXR or Radiance .hdr"

static void finish_pixels(void *data) {
    cd_pixels *pixels = data;
    cd_pixels_end_history(pixels);
    free(pixels->data);
    free(pixels->label);
    cd_shared_release(pixels->next_mip);
    cd_shared_release(pixels->next_face);
}

bool cd_pixels_check_size(uint32_t width, uint32_t height, cd_error *error) {
    size_t count = (size_t)width * height;
    return (count > 0 && width <= CD_PIXELS_MAX_SIDE && height <= CD_PIXELS_MAX_SIDE && count <= CD_PIXELS_MAX_COUNT) ||
           cd_fail(error, CD_ERROR_LIMIT,
                   "the image is %ux%u, but a side must be 1 to %u and the whole at most %u pixels", width, height,
                   CD_PIXELS_MAX_SIDE, CD_PIXELS_MAX_COUNT);
}

cd_pixels *cd_pixels_create_empty(uint32_t width, uint32_t height, cd_pixel_type type, cd_error *error) {
    static atomic_uint_fast64_t last_id;
    if (!cd_pixels_check_size(width, height, error))
        return NULL;
    cd_pixels *pixels = cd_shared_create(sizeof *pixels, finish_pixels);
    if (!pixels) {
        cd_error_memory(error);
        return NULL;
    }
    pixels->width = width;
    pixels->height = height;
    pixels->type = type;
    pixels->id = atomic_fetch_add(&last_id, 1) + 1;
    return pixels;
}

static cd_pixels *create(uint32_t width, uint32_t height, cd_pixel_type type, cd_compression compression,
                         cd_error *error) {
    cd_pixels *pixels = cd_pixels_create_empty(width, height, type, error);
    if (!pixels)
        return NULL;
    pixels->compression = compression;
    pixels->data = malloc(cd_pixels_get_size(pixels));
    if (!pixels->data) {
        cd_shared_release(pixels);
        cd_error_memory(error);
        return NULL;
    }
    return pixels;
}

cd_pixels *cd_pixels_create(uint32_t width, uint32_t height, cd_pixel_type type, cd_error *error) {
    return create(width, height, type, CD_UNCOMPRESSED, error);
}

cd_pixels *cd_pixels_create_compressed(uint32_t width, uint32_t height, cd_compression compression, cd_error *error) {
    bool floats = compression == CD_BC6H || compression == CD_BC6H_SIGNED;
    return create(width, height, floats ? CD_PIXEL_FLOAT : CD_PIXEL_UINT8, compression, error);
}

void cd_pixels_mend_alpha(cd_pixels *pixels) {
    uint8_t *data = pixels->data;
    size_t size = 4 * (size_t)pixels->width * pixels->height, at = 3;
    while (at < size && data[at] == 0)
        at += 4;
    for (size_t i = 3; at >= size && i < size; i += 4)
        data[i] = UINT8_MAX;
}

static bool holds_at(const uint8_t *data, size_t size, size_t offset, const char *text) {
    return size >= offset + strlen(text) && memcmp(data + offset, text, strlen(text)) == 0;
}

bool cd_check_not_placeholder(const uint8_t *data, size_t size, cd_error *error) {
    if (size == 0)
        return cd_fail(error, CD_ERROR_FORMAT, "the file is empty");
    if (holds_at(data, size, 0, "version https://git-lfs"))
        return cd_fail(error, CD_ERROR_FORMAT, "the file is a Git LFS pointer; fetch its content with `git lfs pull`");
    return true;
}

static cd_pixels *decode_by_content(const uint8_t *data, size_t size, cd_error *error) {
    static const struct {
        const char *name, *magic;
        size_t offset;
        cd_pixels *(*decode)(const uint8_t *data, size_t size, cd_error *error);
    } formats[] = {
        {"PNG", "\x89PNG", 0, cd_png_decode},
        {"JPEG", "\xff\xd8\xff", 0, cd_jpeg_decode},
        {"Radiance", "#?", 0, cd_hdr_decode},
        {"OpenEXR", "v/1\x01", 0, cd_exr_decode},
        {"WebP", "WEBP", 8, cd_webp_decode},
        {"BMP", "BM", 0, cd_bmp_decode},
        {"KTX2", "KTX 20", 1, cd_ktx2_decode},
        {"DDS", "DDS ", 0, cd_dds_decode},
        {"TIFF", "II*", 0, cd_tiff_decode},
        {"TIFF", "MM", 0, cd_tiff_decode},
        {"BigTIFF", "II+", 0, cd_tiff_decode},
        {"GIF", "GIF8", 0},
        {"KTX 1", "KTX", 1},
    };
    if (!cd_check_not_placeholder(data, size, error))
        return NULL;
    for (size_t i = 0; i < CD_COUNT_OF(formats); i++) {
        if (!holds_at(data, size, formats[i].offset, formats[i].magic))
            continue;
        if (formats[i].decode)
            return formats[i].decode(data, size, error);
        cd_error_set(error, CD_ERROR_UNSUPPORTED, "%s images cannot be read; use " READABLE, formats[i].name);
        return NULL;
    }
    if (cd_avif_is_likely(data, size))
        return cd_avif_decode(data, size, error);
    if (cd_tga_is_likely(data, size))
        return cd_tga_decode(data, size, error);
    cd_error_set(error, CD_ERROR_FORMAT, "it is not a " READABLE " image");
    return NULL;
}

/* The codec libraries report a failed allocation as a damaged file, so errno is used to tell the two apart. */
static cd_pixels *decode(const uint8_t *data, size_t size, bool takes_cube, cd_error *error) {
    errno = 0;
    cd_pixels *pixels = decode_by_content(data, size, error);
    if (!pixels && errno == ENOMEM)
        cd_error_memory(error);
    if (!pixels || !pixels->next_face || takes_cube)
        return pixels;
    cd_shared_release(pixels);
    cd_error_set(error, CD_ERROR_UNSUPPORTED, "it is a cube map, which serves only as an environment");
    return NULL;
}

cd_pixels *cd_pixels_decode(const uint8_t *data, size_t size, cd_error *error) {
    return decode(data, size, false, error);
}

static cd_pixels *read_file(const char *path, cd_sources *sources, bool takes_cube, cd_error *error) {
    cd_bytes bytes;
    if (!cd_sources_read(sources, path, &bytes, error))
        return NULL;
    cd_pixels *pixels = decode(bytes.data, bytes.size, takes_cube, error);
    free(bytes.data);
    if (!pixels)
        cd_error_prefix(error, "%s", path);
    return pixels;
}

cd_pixels *cd_pixels_read(const char *path, cd_sources *sources, cd_error *error) {
    return read_file(path, sources, false, error);
}

cd_pixels *cd_pixels_read_faces(const char *path, cd_sources *sources, cd_error *error) {
    return read_file(path, sources, true, error);
}
