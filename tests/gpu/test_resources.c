#include "support/device.h"
#include "support/random.h"

#include <stdlib.h>

#define MIB (1u << 20)
#define WHOLE ((cd_image_range){0})

static uint8_t *random_bytes(uint64_t seed, size_t size) {
    uint32_t *words = malloc(size + 4);
    assert_non_null(words);
    for (size_t i = 0; words && i <= size / 4; i++)
        words[i] = random_below(&seed, UINT32_MAX);
    return (uint8_t *)words;
}

static void check_buffer(cd_gpu *gpu, cd_buffer buffer, const uint8_t *expected, size_t size) {
    cd_error error;
    uint8_t *read = malloc(size);
    assert_ok(cd_buffer_read(gpu, buffer, 0, read, size, &error), error);
    assert_true(read && memcmp(read, expected, size) == 0);
    free(read);
}

static void check_image(cd_gpu *gpu, cd_image image, cd_image_range range, const void *expected, size_t size) {
    cd_error error;
    uint8_t *read = malloc(size);
    assert_ok(cd_image_read(gpu, image, range, read, size, &error), error);
    assert_true(read && memcmp(read, expected, size) == 0);
    free(read);
}

static void overlapping_uploads_and_resizes_take_effect_in_order(void **state) {
    (void)state;
    for (int variant = 0; variant < 3; variant++) {
        cd_error error;
        cd_gpu *gpu = open_gpu(variant ? SIMULATE_DISCRETE : 0);
        uint32_t size = 50000;
        uint64_t seed = variant;
        uint8_t *expected = random_bytes(1, MIB), *noise = random_bytes(2, MIB);
        cd_buffer buffer = make_buffer(
            gpu, (cd_buffer_desc){"b", size, variant == 2 ? CD_MEMORY_HOST_WRITE : CD_MEMORY_DEVICE, expected});
        for (int i = 1; i <= 20000; i++) {
            uint32_t length = 1 + random_below(&seed, i % 100 ? 40 : 20000),
                     offset = random_below(&seed, size - length);
            memcpy(expected + offset, noise + i, length);
            assert_ok(cd_buffer_upload(gpu, buffer, offset, noise + i, length, &error), error);
            if (i % 3000 > 1)
                continue;
            uint32_t old = size;
            size = 30000 + random_below(&seed, 100000);
            assert_ok(cd_buffer_resize(gpu, buffer, size, &error), error);
            assert_ok(size <= old || cd_buffer_upload(gpu, buffer, old, expected + old, size - old, &error), error);
        }
        check_buffer(gpu, buffer, expected, size);
        assert_int_equal(cd_buffer_get_address(gpu, buffer) % 16, 0);
        cd_buffer_destroy(gpu, buffer);
        free(expected);
        free(noise);
        close_gpu(gpu);
    }
}

static void large_uploads_pass_through_bounded_staging(void **state) {
    (void)state;
    cd_error error;
    cd_gpu *gpu = open_gpu(SIMULATE_DISCRETE);
    const size_t size = 70 * MIB + 3, image_size = (size_t)2047 * 1500 * 4;
    uint8_t *data = random_bytes(3, size);
    cd_buffer buffer = make_buffer(gpu, (cd_buffer_desc){"large", size, .data = data});
    assert_uint_in_range(cd_gpu_get_memory_bytes(gpu), size, size + 33 * MIB);
    cd_image image = make_image(gpu, (cd_image_desc){.width = 2047, .height = 1500, .mips = 3, .data = data});
    check_buffer(gpu, buffer, data, size);
    check_image(gpu, image, (cd_image_range){0, 1}, data, image_size);
    assert_ok(cd_image_upload(gpu, image, (cd_image_range){0, 1}, data + 8, image_size, &error), error);
    check_image(gpu, image, (cd_image_range){0, 1}, data + 8, image_size);
    cd_buffer_destroy(gpu, buffer);
    cd_image_destroy(gpu, image);
    free(data);
    close_gpu(gpu);
}

static void a_region_replaces_its_own_texels_alone(void **state) {
    (void)state;
    enum {
        WIDTH = 13,
        HEIGHT = 9,
        ROW = 4 * WIDTH,
        SIZE = ROW * HEIGHT
    };
    cd_error error;
    cd_gpu *gpu = open_gpu(0);
    uint8_t *expected = random_bytes(6, SIZE), *source = random_bytes(7, (size_t)2 * SIZE);
    cd_image image = make_image(gpu, (cd_image_desc){"atlas", .width = WIDTH, .height = HEIGHT, .data = expected});
    const uint32_t rectangles[][4] = {{2, 1, 7, 5}, {6, 4, 7, 5}, {3, 3, 0, 2}}; /* the second overlaps the first */
    for (size_t i = 0; i < 3; i++) {
        const uint32_t *at = rectangles[i];
        assert_ok(cd_image_upload_region(gpu, image, at, source + 100 * i, ROW, &error), error);
        for (size_t y = 0; y < at[3]; y++)
            memcpy(expected + (at[1] + y) * ROW + (size_t)4 * at[0], source + 100 * i + y * ROW, (size_t)4 * at[2]);
    }
    check_image(gpu, image, WHOLE, expected, SIZE);
    assert_false(cd_image_upload_region(gpu, image, (uint32_t[]){7, 0, 7, 1}, source, ROW, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "do not fit in its 13 x 9");
    assert_false(cd_image_upload_region(gpu, image, rectangles[0], source, 27, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "row_bytes is too small");
    cd_image_destroy(gpu, image);
    free(expected);
    free(source);
    close_gpu(gpu);
}

static void every_kind_and_format_of_image_keeps_its_mips_and_layers(void **state) {
    (void)state;
    cd_error error;
    cd_gpu *gpu = open_gpu(0);
    uint8_t *data = random_bytes(4, MIB);
    for (size_t i = 0; i < MIB; i++)
        data[i] &= 0x3b; /* every float is then finite, and from 0 to 1 */
    const struct {
        cd_image_kind kind;
        uint32_t height, layers, texels; /* over three mips, at a width of 7 */
    } shapes[] = {{CD_IMAGE_2D, 5, 1, 35 + 6 + 1},
                  {CD_IMAGE_2D_ARRAY, 5, 3, 3 * 42},
                  {CD_IMAGE_CUBE, 7, 0, 6 * (49 + 9 + 1)},
                  {CD_IMAGE_3D, 5, 4, 4 * 35 + 2 * 6 + 1}};
    assert_null(cd_format_get_name(CD_FORMAT_BC7_SRGB + 1));
    for (cd_format format = 0; format <= CD_FORMAT_DEPTH32F; format++) {
        for (int i = 0; i < (format == CD_FORMAT_DEPTH32F ? 3 : 4); i++) {
            cd_image image = make_image(
                gpu, (cd_image_desc){"i", shapes[i].kind, format, 7, shapes[i].height, shapes[i].layers, CD_ALL_MIPS});
            size_t texel = cd_format_get_size(format), size = shapes[i].texels * texel;
            assert_ok(cd_image_upload(gpu, image, WHOLE, data + 1024, size, &error), error);
            assert_ok(cd_image_upload(gpu, image, WHOLE, data, size, &error), error);
            check_image(gpu, image, WHOLE, data, size);
            if (shapes[i].kind == CD_IMAGE_2D_ARRAY)
                check_image(gpu, image, (cd_image_range){1, 1, 2, 1}, data + (3 * 35 + 2 * 6) * texel, 6 * texel);
            cd_image_destroy(gpu, image);
        }
    }
    free(data);
    close_gpu(gpu);
}

static void compressed_images_keep_their_blocks(void **state) {
    (void)state;
    cd_error error;
    cd_gpu *gpu = open_gpu(SIMULATE_DISCRETE);
    size_t large = (size_t)16 * 1024 * 514; /* more than one staging buffer */
    uint8_t *data = random_bytes(6, large);
    for (cd_format format = CD_FORMAT_BC1; format <= CD_FORMAT_BC7_SRGB; format++) {
        cd_image image = make_image(gpu, (cd_image_desc){"i", CD_IMAGE_CUBE, format, 10, 10, .mips = CD_ALL_MIPS});
        size_t size = (size_t)6 * (9 + 4 + 1 + 1) * cd_format_get_size(format);
        assert_int_equal(cd_format_get_block_side(format), 4);
        assert_ok(cd_image_upload(gpu, image, WHOLE, data, size, &error), error);
        check_image(gpu, image, WHOLE, data, size);
        assert_false(cd_image_generate_mips(gpu, image, &error));
        assert_error(error, CD_ERROR_UNSUPPORTED, "cannot be generated");
        cd_image_destroy(gpu, image);
    }
    cd_image_desc desc = {.format = CD_FORMAT_BC7, .width = 4095, .height = 2054, .data = data};
    cd_image image = make_image(gpu, desc);
    assert_ok(cd_image_upload_region(gpu, image, (uint32_t[]){4092, 2048, 3, 6}, data, 0, &error), error);
    memcpy(data + large - (size_t)16 * 1025, data, 16);
    memcpy(data + large - 16, data + 16, 16);
    check_image(gpu, image, WHOLE, data, large);
    assert_false(cd_image_upload_region(gpu, image, (uint32_t[]){0, 0, 6, 4}, data, 0, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "cut through");
    cd_image_destroy(gpu, image);
    close_gpu(gpu);
    gpu = open_gpu(CD_SIMULATE_NO_BC);
    assert_false(cd_image_create(gpu, &desc, &error).id);
    assert_error(error, CD_ERROR_UNSUPPORTED, "no compressed formats");
    close_gpu(gpu);
    free(data);
}

static void mips_of_srgb_are_filtered_in_linear_light(void **state) {
    (void)state;
    cd_error error;
    cd_gpu *gpu = open_gpu(0);
    uint32_t stripes[12 * 10];
    for (int i = 0; i < 12 * 10; i++)
        stripes[i] = i % 2 ? 0xffffffffu : 0;
    for (int srgb = 0; srgb < 2; srgb++) {
        cd_image image = make_image(gpu, (cd_image_desc){.format = srgb ? CD_FORMAT_RGBA8_SRGB : CD_FORMAT_RGBA8,
                                                         .width = 12,
                                                         .height = 10,
                                                         .mips = CD_ALL_MIPS,
                                                         .data = stripes});
        uint8_t mips[6 * 5 + 3 * 2 + 1][4];
        assert_ok(cd_image_read(gpu, image, (cd_image_range){.mip = 1}, mips, sizeof mips, &error), error);
        for (size_t i = 0; i < sizeof mips / 4; i++) { /* half the light is 187.5 in sRGB */
            assert_uint_in_range(mips[i][0], srgb ? 186 : 127, srgb ? 189 : 128);
            assert_uint_in_range(mips[i][3], 127, 128);
        }
        cd_image_destroy(gpu, image);
    }
    close_gpu(gpu);
}

static void a_resized_image_keeps_its_handle(void **state) {
    (void)state;
    cd_error error;
    cd_gpu *gpu = open_gpu(0);
    uint8_t *data = random_bytes(5, 4096);
    cd_image image =
        make_image(gpu, (cd_image_desc){"grows", .width = 4, .height = 4, .mips = CD_ALL_MIPS, .data = data});
    assert_ok(cd_image_resize(gpu, image, 32, 8, &error), error);
    assert_false(cd_image_resize(gpu, image, 0, 8, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "image \"grows\": it needs a width");
    cd_image_desc desc;
    assert_ok(cd_image_get_desc(gpu, image, &desc, &error), error);
    assert_true(desc.width == 32 && desc.height == 8 && desc.mips == 6);
    assert_ok(cd_image_upload(gpu, image, (cd_image_range){0, 1}, data, 1024, &error), error);
    check_image(gpu, image, (cd_image_range){0, 1}, data, 1024);
    cd_image_destroy(gpu, image);
    free(data);
    close_gpu(gpu);
}

typedef struct gather_pass {
    cd_pipeline pipeline;
    uint64_t words;
    uint32_t count;
} gather_pass;

static void record_gather(cd_commands *commands, const cd_pass *pass, void *user) {
    (void)pass;
    const gather_pass *gather = user;
    cd_commands_set_pipeline(commands, gather->pipeline);
    cd_commands_push(commands, &gather->words, sizeof gather->words);
    cd_commands_dispatch(commands, gather->count / 8, 1, 1);
}

/* The CPU driver loads the word after the last too. A buffer this large has memory of its own, and the pages beside
 * that are unmapped once its neighbours are gone. */
static void a_for_loop_may_run_to_the_end_of_a_buffer(void **state) {
    (void)state;
    enum {
        WORDS = 16 * MIB
    };
    cd_error error;
    cd_gpu *gpu = open_gpu(0);
    cd_graph *graph = open_graph(gpu, NULL);
    const char *source = "#extension GL_EXT_buffer_reference : require\n"
                         "layout(buffer_reference) buffer Words { uint at[]; };\n"
                         "layout(push_constant) uniform Arguments { Words words; };\n"
                         "void main() {\n"
                         "    uint sum = 0, end = words.at[0];\n"
                         "    for (uint i = end - words.at[1]; i < end; i++)\n"
                         "        sum += words.at[i];\n"
                         "    words.at[0] = sum;\n"
                         "}\n";
    cd_buffer buffers[5];
    for (int i = 0; i < 5; i++)
        buffers[i] = make_buffer(gpu, (cd_buffer_desc){"words", sizeof(uint32_t[WORDS]), CD_MEMORY_HOST_READ});
    cd_buffer kept = buffers[2];
    gather_pass pass = {make_pipeline(gpu, (cd_pipeline_desc){.glsl.source = source}), cd_buffer_get_address(gpu, kept),
                        8};
    for (int i = 0; i < 5; i++)
        cd_buffer_destroy(gpu, i == 2 ? (cd_buffer){0} : buffers[i]);
    assert_ok(cd_gpu_wait(gpu, &error), error);
    uint32_t *words = cd_buffer_map(gpu, kept, &error);
    memcpy(words, (uint32_t[]){WORDS, 3}, sizeof(uint32_t[2]));
    memcpy(words + WORDS - 3, (uint32_t[]){1, 20, 300}, sizeof(uint32_t[3]));
    cd_pass_write(cd_graph_add_pass(graph, "sum", record_gather, &pass), cd_graph_import_buffer(graph, kept),
                  CD_ACCESS_COMPUTE_STORE);
    run_frame(graph);
    assert_int_equal(words[0], 321);
    cd_buffer_destroy(gpu, kept);
    cd_pipeline_destroy(gpu, pass.pipeline);
    cd_graph_destroy(graph);
    close_gpu(gpu);
}

#define TEXTURES 20000
#define ROUNDS 10

/* Each round makes more textures while the last round's frame is in flight, and replaces some old ones. */
static void the_bindless_table_grows_and_reuses_slots_safely(void **state) {
    (void)state;
    static cd_image images[TEXTURES];
    static uint32_t words[TEXTURES];
    cd_error error;
    cd_gpu *gpu = open_gpu(0);
    cd_graph *graph = open_graph(gpu, NULL);
    const char *source = "#include \"candela/glsl/bindless.glsl\"\n"
                         "layout(local_size_x = 8) in;\n"
                         "layout(buffer_reference) buffer Words { uint at[]; };\n"
                         "layout(push_constant) uniform Arguments { Words words; };\n"
                         "void main() {\n"
                         "    uint i = gl_GlobalInvocationID.x;\n"
                         "    words.at[i] = texelFetch(cd_utextures_2d[nonuniformEXT(words.at[i])], ivec2(0), 0).x;\n"
                         "}\n";
    gather_pass gather = {make_pipeline(gpu, (cd_pipeline_desc){.glsl.source = source})};
    cd_buffer results[ROUNDS];
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint32_t old = gather.count;
        gather.count += TEXTURES / ROUNDS;
        for (uint32_t i = 0; i < gather.count; i++) {
            if (i >= old || i < 500) {
                cd_image_destroy(gpu, images[i]);
                images[i] = make_image(gpu, (cd_image_desc){.format = CD_FORMAT_R32UI,
                                                            .width = 1,
                                                            .height = 1,
                                                            .data = &(uint32_t){i * ROUNDS + round}});
            }
            words[i] = cd_image_get_index(gpu, images[i]);
            assert_true(words[i] < TEXTURES + 4 * 500);
        }
        results[round] = make_buffer(gpu, (cd_buffer_desc){"words", gather.count * sizeof *words, .data = words});
        gather.words = cd_buffer_get_address(gpu, results[round]);
        cd_graph_begin(graph, NULL);
        cd_pass_write(cd_graph_add_pass(graph, "gather", record_gather, &gather),
                      cd_graph_import_buffer(graph, results[round]), CD_ACCESS_COMPUTE_LOAD | CD_ACCESS_COMPUTE_STORE);
        assert_ok(cd_graph_submit(graph, &error), error);
    }
    for (uint32_t i = 0; i < TEXTURES; i++)
        cd_image_destroy(gpu, images[i]);
    for (uint32_t round = 0; round < ROUNDS; round++) {
        uint32_t count = (round + 1) * (TEXTURES / ROUNDS);
        for (uint32_t i = 0; i < count; i++)
            words[i] = i * ROUNDS + (i < 500 ? round : i / (TEXTURES / ROUNDS));
        check_buffer(gpu, results[round], (const uint8_t *)words, count * sizeof *words);
        cd_buffer_destroy(gpu, results[round]);
    }
    cd_pipeline_destroy(gpu, gather.pipeline);
    cd_graph_destroy(graph);
    close_gpu(gpu);
}

static void equal_samplers_share_an_index(void **state) {
    (void)state;
    cd_error error;
    cd_gpu *gpu = open_gpu(0);
    uint32_t plain = cd_gpu_get_sampler(gpu, &(cd_sampling){0}, &error);
    assert_ok(plain != CD_NO_INDEX, error);
    assert_int_equal(cd_gpu_get_sampler(gpu, &(cd_sampling){.anisotropy = 1}, &error), plain);
    assert_int_not_equal(cd_gpu_get_sampler(gpu, &(cd_sampling){.anisotropy = 1000}, &error), plain);
    assert_int_not_equal(cd_gpu_get_compare_sampler(gpu, &(cd_sampling){0}, CD_COMPARE_LESS, &error), plain);
    assert_int_equal(cd_gpu_get_sampler(gpu, &(cd_sampling){.wrap_u = 9}, &error), CD_NO_INDEX);
    assert_error(error, CD_ERROR_ARGUMENT, "wrap");
    close_gpu(gpu);
}

static void wrong_calls_and_stale_handles_are_errors(void **state) {
    (void)state;
    cd_error error;
    uint8_t bytes[64] = {0};
    cd_gpu *gpu = open_gpu(0);
    const struct {
        cd_image_desc desc;
        cd_error_code code;
        const char *words;
    } images[] = {
        {{"flat", .width = 4}, CD_ERROR_ARGUMENT, "image \"flat\": it needs a width and a height"},
        {{.kind = CD_IMAGE_CUBE, .width = 4, .height = 2}, CD_ERROR_ARGUMENT, "six square layers"},
        {{.width = 4, .height = 4, .mips = 4}, CD_ERROR_ARGUMENT, "allows 3 mips"},
        {{.width = 4, .height = 4, .layers = 2}, CD_ERROR_ARGUMENT, "one layer"},
        {{.format = 99, .width = 4, .height = 4}, CD_ERROR_ARGUMENT, "unknown"},
        {{.width = UINT32_MAX, .height = 4}, CD_ERROR_LIMIT, "limit"},
    };
    for (size_t i = 0; i < sizeof images / sizeof *images; i++) {
        assert_int_equal(cd_image_create(gpu, &images[i].desc, &error).id, 0);
        assert_error(error, images[i].code, images[i].words);
    }
    assert_int_equal(cd_buffer_create(gpu, &(cd_buffer_desc){"vast", UINT64_MAX}, &error).id, 0);
    assert_error(error, CD_ERROR_LIMIT, "buffer \"vast\"");

    cd_buffer buffer = make_buffer(gpu, (cd_buffer_desc){"short", 16});
    cd_image image = make_image(gpu, (cd_image_desc){"tiny", .width = 2, .height = 2, .data = bytes});
    assert_false(cd_buffer_upload(gpu, buffer, UINT64_MAX - 3, bytes, 8, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "buffer \"short\": 8 bytes");
    assert_null(cd_buffer_map(gpu, buffer, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "only host memory");
    assert_false(cd_image_upload(gpu, image, WHOLE, bytes, 15, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "has 16 bytes, but 15");
    assert_false(cd_image_read(gpu, image, (cd_image_range){.mip = 1}, bytes, 4, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "from mip 1");
    assert_int_equal(cd_image_get_view_index(gpu, image, WHOLE, CD_USAGE_STORAGE, &error), CD_NO_INDEX);
    assert_error(error, CD_ERROR_ARGUMENT, "without CD_USAGE_STORAGE");

    cd_buffer_destroy(gpu, buffer);
    cd_image_destroy(gpu, image); /* with its upload still pending */
    cd_buffer heir = make_buffer(gpu, (cd_buffer_desc){"in the same slot", 16});
    cd_buffer_destroy(gpu, buffer);
    assert_false(cd_buffer_read(gpu, buffer, 0, bytes, 4, &error));
    assert_error(error, CD_ERROR_STALE_HANDLE, "buffer");
    assert_false(cd_image_generate_mips(gpu, image, &error));
    assert_error(error, CD_ERROR_STALE_HANDLE, "image");
    assert_int_equal(cd_buffer_get_address(gpu, buffer), 0);
    assert_int_equal(cd_image_get_index(gpu, image), CD_NO_INDEX);
    assert_ok(cd_buffer_read(gpu, heir, 0, bytes, 4, &error), error);
    cd_buffer_destroy(gpu, heir);
    close_gpu(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlapping_uploads_and_resizes_take_effect_in_order),
        cmocka_unit_test(large_uploads_pass_through_bounded_staging),
        cmocka_unit_test(a_region_replaces_its_own_texels_alone),
        cmocka_unit_test(every_kind_and_format_of_image_keeps_its_mips_and_layers),
        cmocka_unit_test(compressed_images_keep_their_blocks),
        cmocka_unit_test(mips_of_srgb_are_filtered_in_linear_light),
        cmocka_unit_test(a_resized_image_keeps_its_handle),
        cmocka_unit_test(a_for_loop_may_run_to_the_end_of_a_buffer),
        cmocka_unit_test(the_bindless_table_grows_and_reuses_slots_safely),
        cmocka_unit_test(equal_samplers_share_an_index),
        cmocka_unit_test(wrong_calls_and_stale_handles_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
