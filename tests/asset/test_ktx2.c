#include "asset/ktx2/ktx2.h"
#include "base/os/file.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FILES "../shared/assets/formats/ktx2/"

static const char *const names[] = {"grill_basecolor-alpha", "hardware_basecolor", "hardware_normal",
                                    "hardware_occlusion-rough-metal"};

static cd_bytes read_file(const char *name, const char *suffix) {
    char path[200];
    cd_bytes bytes = {0};
    snprintf(path, sizeof path, FILES "%s.%s", name, suffix);
    if (!cd_file_read(path, &bytes, NULL))
        skip();
    return bytes;
}

static void real_files_match_their_pngs(void **state) {
    (void)state;
    for (size_t i = 0; i < CD_COUNT_OF(names); i++) {
        cd_bytes ktx2 = read_file(names[i], "ktx2"), png = read_file(names[i], "png");
        cd_pixels *ours = cd_pixels_decode(ktx2.data, ktx2.size, NULL),
                  *theirs = cd_png_decode(png.data, png.size, NULL);
        assert_true(ours && theirs && ours->width == theirs->width && ours->height == theirs->height);
        assert_memory_equal(ours->data, theirs->data, cd_pixels_get_size(theirs));
        cd_shared_release(ours);
        cd_shared_release(theirs);
        free(ktx2.data);
        free(png.data);
    }
}

/* The files' own filter is not a box, so a mip is only near the mean of the texels above it. */
static void stored_mips_of_real_files_show_the_same_picture(void **state) {
    (void)state;
    int count = 0;
    for (size_t i = 0; i < CD_COUNT_OF(names); i++) {
        cd_bytes ktx2 = read_file(names[i], "ktx2");
        cd_pixels *top = cd_pixels_decode(ktx2.data, ktx2.size, NULL);
        for (const cd_pixels *above = top; above && above->next_mip; above = above->next_mip, count++) {
            const cd_pixels *mip = above->next_mip;
            cd_pixels *mean = cd_pixels_shrink(above, mip->width, mip->height, i < 2, NULL, NULL);
            size_t off = 0, size = cd_pixels_get_size(mip);
            for (size_t at = 0; at < size; at++)
                off += (size_t)abs(((uint8_t *)mip->data)[at] - ((uint8_t *)mean->data)[at]);
            assert_uint_in_range(off, 0, 9 * size - 1);
            cd_shared_release(mean);
        }
        cd_shared_release(top);
        free(ktx2.data);
    }
    assert_true(count >= 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_files_match_their_pngs),
        cmocka_unit_test(stored_mips_of_real_files_show_the_same_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
