#include "picture/picture.h"

#include "base/os/file.h"
#include "picture/encoders.h"

static bool write_png(FILE *stream, const void *raster, cd_error *error) {
    return cd_png_encode(stream, raster, error);
}

static bool write_npy(FILE *stream, const void *raster, cd_error *error) {
    return cd_npy_encode(stream, raster, error);
}

bool cd_save_bytes_as_png(const char *path, uint32_t width, uint32_t height, uint32_t channels, bool is_opaque,
                          const uint8_t *bytes, cd_error *error) {
    cd_raster raster = {width, height, channels, CD_SAMPLE_UINT8, bytes, .is_opaque = is_opaque};
    return cd_file_write_with(path, write_png, &raster, error);
}

bool cd_save_floats_as_npy(const char *path, uint32_t width, uint32_t height, uint32_t channels, const float *floats,
                           cd_error *error) {
    return cd_file_write_with(path, write_npy, &(cd_raster){width, height, channels, CD_SAMPLE_FLOAT, floats}, error);
}
