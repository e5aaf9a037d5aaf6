/* TGA and BMP, from bytes that are laid out as their specifications say. */
#include "asset/image/codecs.h"
#include "support/support.h"

#include <stdlib.h>

#define TGA(has_palette, kind, entries, bits, descriptor)                                                              \
    0, has_palette, kind, 0, 0, entries, 0, 24, 0, 0, 0, 0, 2, 0, 2, 0, bits, descriptor
#define WORD(value) (uint8_t)(value), (uint8_t)((value) >> 8), (uint8_t)((value) >> 16), (uint8_t)((value) >> 24)
#define BMP(extra, height, bits, compression)                                                                          \
    'B', 'M', WORD(0), WORD(0), WORD(54 + (extra)), WORD(40), WORD(2), WORD(height), 1, 0, bits, 0, WORD(compression), \
        WORD(0), WORD(0), WORD(0), WORD(0), WORD(0)
#define RED 0, 0, 255
#define BLUE 255, 0, 0
#define CHECK(...) check((const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

/* Each image is red but for its bottom right pixel, which is blue. Any part of it that lacks a pixel is refused. */
static void check(const uint8_t *data, size_t size) {
    static const uint8_t wanted[] = {255, 0, 0, 255, 255, 0, 0, 255, 255, 0, 0, 255, 0, 0, 255, 255};
    for (size_t length = 1; length <= size; length++) {
        cd_error error;
        uint8_t *part = malloc(length);
        assert_non_null(part);
        cd_pixels *pixels = cd_pixels_decode(memcpy(part, data, length), length, &error);
        free(part);
        assert_ok(pixels || length < size, error);
        if (pixels)
            assert_memory_equal(pixels->data, wanted, sizeof wanted);
        cd_shared_release(pixels);
    }
}

static void every_kind_of_tga_is_read(void **state) {
    (void)state;
    CHECK(TGA(0, 2, 0, 24, 0), RED, BLUE, RED, RED);
    CHECK(TGA(0, 2, 0, 32, 0x30), RED, 0, RED, 0, BLUE, 0, RED, 0);
    CHECK(TGA(0, 2, 0, 16, 0x20), 0, 0x7c, 0, 0x7c, 0, 0x7c, 31, 0);
    CHECK(TGA(0, 10, 0, 24, 0x20), 0x82, RED, 0, BLUE);
    CHECK(TGA(1, 9, 2, 8, 0), RED, BLUE, 1, 0, 1, 0x81, 0);
}

static void every_kind_of_bmp_is_read(void **state) {
    (void)state;
    CHECK(BMP(0, 2, 24, 0), RED, BLUE, 0, 0, RED, RED, 0, 0);
    CHECK(BMP(0, 0xfffffffe, 32, 0), RED, 0, RED, 0, RED, 0, BLUE, 0);
    CHECK(BMP(12, 2, 16, 3), WORD(0xf800), WORD(0x7e0), WORD(31), 0, 0xf8, 31, 0, 0, 0xf8, 0, 0xf8);
    CHECK(BMP(8, 2, 1, 0), RED, 0, BLUE, 0, WORD(0x40), WORD(0));
    CHECK(BMP(8, 2, 4, 2), RED, 0, BLUE, 0, 2, 0x01, 0, 0, 2, 0, 0, 1);
    CHECK(BMP(8, 2, 8, 1), RED, 0, BLUE, 0, 0, 2, 1, 0, 1, 1, 0, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_tga_is_read),
        cmocka_unit_test(every_kind_of_bmp_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
