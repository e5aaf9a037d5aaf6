/* The device memory that textures take. */
#include "gpu/padding.h"
#include "render/stage.h"
#include "support/device.h"
#include "support/random.h"

#include "app/engine.h"

#include <stdlib.h>

#define SIDE 512
#define MIB 1048576.0
#define WHOLE_MIB (SIDE * SIDE * 4 * 4 / 3.0 / MIB) /* of RGBA8 with its mips */

static double measure_textures(const stage *s) {
    cd_memory_report *report = cd_gpu_report_memory(stage_get_gpu(s), NULL);
    uint64_t bytes = 0;
    for (uint32_t i = 0; report && i < report->use_count; i++)
        bytes += strcmp(report->uses[i].label, "texture") == 0 ? report->uses[i].bytes : 0;
    free(report);
    return (double)bytes / MIB;
}

/* Random blocks of BC7, in a DDS file with all its mips. */
static cd_texture load_bc7(stage *s, const char *name, uint32_t width, uint32_t height) {
    uint32_t header[37] = {0x20534444, 124,        0x1007,    height, width, [7] = 99, [19] = 32,
                           4,          0x30315844, [32] = 98, 3,      0,     1};
    FILE *file = fopen(scratch_path(name), "wb");
    assert_true(file && fwrite(header, sizeof header, 1, file) == 1);
    uint64_t seed = 1;
    for (uint32_t i = 0; file && i < (width + 3) / 4 * ((height + 3) / 4) * 8; i++)
        fwrite(&(uint32_t){random_below(&seed, UINT32_MAX)}, 4, 1, file);
    assert_true(file && fclose(file) == 0);
    cd_error error;
    cd_texture texture = cd_texture_load(s->assets, scratch_path(name), &error);
    assert_ok(cd_asset_wait(s->assets, texture.id, &error), error);
    return texture;
}

static cd_texture create_plain(stage *s, uint32_t color) {
    static uint32_t texels[SIDE * SIDE];
    for (size_t i = 0; i < CD_COUNT_OF(texels); i++)
        texels[i] = color;
    return cd_texture_create(s->assets, &(cd_texture_desc){"plain", SIDE, SIDE, .texels = texels}, NULL);
}

static cd_object show(stage *s, cd_texture texture, double x, float scale) {
    cd_material_desc desc = cd_material_defaults();
    desc.unlit = true;
    desc.maps[CD_MAP_BASE_COLOR].texture = texture;
    desc.maps[CD_MAP_BASE_COLOR].scale[0] = desc.maps[CD_MAP_BASE_COLOR].scale[1] = scale;
    desc.maps[CD_MAP_BASE_COLOR].offset[0] = -scale / 2;
    return stage_add_box(s, (cd_vec3){1, 1, 1}, stage_material(s, desc), (cd_vec3){x, 0, 0});
}

/* One engine, with room for a little more than one whole texture of RGBA8, serves both tests. */
static stage budgeted;
static int warnings;

static void count_warnings(void *user, cd_log_level level, const char *message) {
    (void)user;
    if (level == CD_LOG_WARNING && strstr(message, "texture budget"))
        warnings++;
    else if (level >= CD_LOG_WARNING)
        print_error("%s\n", message);
}

static int open_budgeted(void **state) {
    (void)state;
    stage_open(&budgeted, 0);
    budgeted.engine->gpu_desc.texture_budget = (uint64_t)(1.1 * WHOLE_MIB * MIB);
    budgeted.engine->gpu_desc.logger = (cd_logger){count_warnings};
    return 0;
}

static int close_budgeted(void **state) {
    (void)state;
    stage_close(&budgeted);
    return 0;
}

/* The device without BC has also seen so many sizes that, if it is the CPU, it pads the small image. */
static void bc7_takes_a_quarter_and_looks_the_same_where_it_is_decoded(void **state) {
    (void)state;
    stage stages[2] = {budgeted};
    stages[0].world = cd_world_create(budgeted.engine);
    stage_open(&stages[1], CD_SIMULATE_NO_BC);
    for (uint32_t height = 1; height < 100; height++)
        cd_padding_choose(stage_get_gpu(&stages[1]), CD_SIZE_OF_TEXTURE, 3, height);
    cd_picture *pictures[2];
    double taken[2];
    for (int i = 0; i < 2; i++) {
        show(&stages[i], load_bc7(&stages[i], "large.dds", SIDE, SIDE), -0.6, 0.01F);
        show(&stages[i], load_bc7(&stages[i], "small.dds", 7, 5), 0.6, 4);
        pictures[i] = stage_draw(&stages[i], COLOR);
        taken[i] = measure_textures(&stages[i]);
    }
    assert_float_equal(taken[0] / taken[1], 0.25, 0.01);
    assert_float_equal(taken[1], WHOLE_MIB, 0.05);
    assert_true(color_psnr(pictures[0], pictures[1]) > 50);
    cd_picture_destroy(pictures[0]);
    cd_picture_destroy(pictures[1]);
    cd_world_destroy(stages[0].world);
    stage_close(&stages[1]);
}

static void all_worlds_share_the_budget_and_get_their_mips_back(void **state) {
    (void)state;
    stage s = budgeted;
    show(&s, create_plain(&s, 0xff2040ff), 0, 1);
    cd_picture *before = stage_draw(&s, COLOR);
    assert_float_equal(measure_textures(&s), WHOLE_MIB, 0.05);
    assert_int_equal(warnings, 0);

    stage other = s;
    other.world = cd_world_create(s.engine);
    for (int i = 0; i < 3; i++)
        show(&other, create_plain(&s, 0xff00ff00), i, 1);
    cd_picture_destroy(stage_draw(&other, COLOR));
    cd_picture *during = stage_draw(&s, COLOR);
    assert_float_equal(measure_textures(&s), WHOLE_MIB, 0.1); /* four quarters */
    assert_int_equal(warnings, 1);

    cd_world_destroy(other.world);
    cd_picture *after = stage_draw(&s, COLOR);
    assert_float_equal(measure_textures(&s), WHOLE_MIB, 0.05);
    assert_int_equal(warnings, 1);
    assert_true(color_psnr(before, during) > 50 && color_psnr(before, after) > 50);
    cd_picture_destroy(before);
    cd_picture_destroy(during);
    cd_picture_destroy(after);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bc7_takes_a_quarter_and_looks_the_same_where_it_is_decoded),
        cmocka_unit_test(all_worlds_share_the_budget_and_get_their_mips_back),
    };
    return cmocka_run_group_tests(tests, open_budgeted, close_budgeted);
}
