/* The encoders that make missing mips. tests/python/test_textures.py holds the decoders against Pillow's. */
#include "asset/image/codecs.h"
#include "support/support.h"

#define WIDTH 30
#define HEIGHT 13

/* Colours run one way and alpha the other, and the top rows are opaque. */
static float paint(cd_compression compression, int x, int y, int channel) {
    float ramps[] = {(float)x / WIDTH, 1 - 0.5F * (float)x / WIDTH, 0.25F, y < 4 ? 1 : 1 - (float)y / 40};
    if (compression == CD_BC6H || compression == CD_BC6H_SIGNED)
        return channel == 3 ? 1 : exp2f(4 * ramps[channel]);
    if (channel == 3)
        return compression == CD_BC1 ? (float)(y != 6) : compression == CD_BC4 || compression == CD_BC5 ? 1 : ramps[3];
    return (compression == CD_BC1 && y == 6) || (compression == CD_BC5 && channel == 2)
               ? 0
               : ramps[compression == CD_BC4 ? 0 : channel];
}

/* Each tolerance is about half a step of the format's ends and half a step of its indices. */
static void each_format_comes_back_within_its_precision(void **state) {
    (void)state;
    const float tolerances[] = {[CD_BC1] = 0.04F, 0.04F, 0.03F, 0.01F, 0.01F, 0.04F, 0.06F, 0.02F};
    for (cd_compression compression = CD_BC1; compression <= CD_BC7; compression++) {
        bool floats = compression == CD_BC6H || compression == CD_BC6H_SIGNED;
        cd_pixels *source = cd_pixels_create(WIDTH, HEIGHT, floats ? CD_PIXEL_FLOAT : CD_PIXEL_UINT8, NULL);
        for (int i = 0; i < 4 * WIDTH * HEIGHT; i++) {
            float value = paint(compression, i / 4 % WIDTH, i / 4 / WIDTH, i % 4);
            if (floats)
                ((float *)source->data)[i] = value;
            else
                ((uint8_t *)source->data)[i] = (uint8_t)lrintf(255 * value);
        }
        cd_pixels *blocks = cd_pixels_compress(source, compression, NULL, NULL);
        cd_pixels *back = cd_pixels_decompress(blocks, NULL, NULL);
        for (int i = 0; i < 4 * WIDTH * HEIGHT; i++) {
            float wanted = paint(compression, i / 4 % WIDTH, i / 4 / WIDTH, i % 4);
            float off =
                floats ? ((float *)back->data)[i] / wanted - 1 : (float)((uint8_t *)back->data)[i] / 255 - wanted;
            assert_float_equal(off, 0, (i % 4 == 3 && wanted == 1 ? 0 : tolerances[compression]));
        }
        cd_shared_release(source);
        cd_shared_release(blocks);
        cd_shared_release(back);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_comes_back_within_its_precision),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
