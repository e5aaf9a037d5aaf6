#include "asset/image/codecs.h"

#include <webp/decode.h>

cd_pixels *cd_webp_decode(const uint8_t *data, size_t size, cd_error *error) {
    WebPBitstreamFeatures features;
    bool sound = WebPGetFeatures(data, size, &features) == VP8_STATUS_OK;
    if (sound && features.has_animation) {
        cd_error_set(error, CD_ERROR_UNSUPPORTED, "the WebP image is an animation");
        return NULL;
    }
    cd_pixels *pixels =
        sound ? cd_pixels_create((uint32_t)features.width, (uint32_t)features.height, CD_PIXEL_UINT8, error) : NULL;
    if (sound && (!pixels || WebPDecodeRGBAInto(data, size, pixels->data, 4 * (size_t)pixels->width * pixels->height,
                                                4 * features.width)))
        return pixels;
    cd_shared_release(pixels);
    cd_error_set(error, CD_ERROR_FORMAT, "the WebP image is damaged or cut short");
    return NULL;
}
