/* Pipeline state and commands, seen in what they draw. */
#include "support/device.h"

#define SIDE 4
#define TOLERANCE 0.002f

/* A rectangle over the whole viewport, counter-clockwise in the picture. */
static const char *const source =
    "#include \"candela/glsl/bindless.glsl\"\n"
    "layout(push_constant) uniform Arguments { vec4 color; float depth; uint image, sampling; };\n"
    "#pragma stage vertex\n"
    "void main() { gl_Position = vec4((gl_VertexIndex & 2) - 1, 2 * (gl_VertexIndex & 1) - 1, depth, 1); }\n"
    "#pragma stage fragment\n"
    "layout(location = 0) out vec4 pixel;\n"
    "void main() { pixel = COLOR; }\n";

typedef struct arguments {
    float color[4], depth;
    uint32_t image, sampling;
} arguments;

typedef struct draw {
    cd_pipeline_desc state;
    const char *color; /* "COLOR=EXPRESSION", or NULL for the pushed one */
    arguments push;
    bool left_half, indirect;
    cd_graph_image sampled;
    cd_image_range range;
    cd_pipeline pipeline;
} draw;

static cd_gpu *gpu;
static cd_graph *graph;
static cd_image picture;
static cd_buffer indices; /* and then the arguments of an indirect draw */
static float pixels[SIDE][SIDE][4];

static int open_all(void **state) {
    (void)state;
    const struct {
        uint16_t indices[6];
        uint32_t arguments[5];
    } content = {{0, 1, 2, 2, 1, 3}, {6, 1, 0, 0, 0}};
    gpu = open_gpu(0);
    graph = open_graph(gpu, NULL);
    picture = make_image(gpu, (cd_image_desc){"picture", .format = CD_FORMAT_RGBA32F, .width = SIDE, .height = SIDE,
                                              .usage = CD_USAGE_ATTACHMENT});
    indices = make_buffer(gpu, (cd_buffer_desc){"indices", sizeof content, .data = &content});
    return 0;
}

static int close_all(void **state) {
    (void)state;
    cd_graph_destroy(graph);
    cd_image_destroy(gpu, picture);
    cd_buffer_destroy(gpu, indices);
    close_gpu(gpu);
    return 0;
}

static void record(cd_commands *commands, const cd_pass *pass, void *user) {
    draw *shape = user;
    if (shape->sampled.id)
        shape->push.image = cd_pass_get_sampled_index(pass, shape->sampled);
    cd_commands_set_pipeline(commands, shape->pipeline);
    cd_commands_push(commands, &shape->push, sizeof shape->push);
    cd_commands_set_indices(commands, indices, 0, 2);
    if (shape->left_half)
        cd_commands_set_scissor(commands, 0, 0, SIDE / 2, UINT32_MAX);
    if (shape->indirect)
        cd_commands_draw_indexed_indirect(commands, indices, 12);
    else
        cd_commands_draw_indexed(commands, 0, 6, 0, 1);
    cd_pipeline_destroy(gpu, shape->pipeline); /* which must be safe, even here */
}

/* The first of a frame clears the picture to 0.2, 0.4, 0.6, 1. */
static cd_pass *add_draw(draw shape, bool first) {
    draw *kept = cd_graph_allocate(graph, sizeof *kept);
    shape.state.glsl =
        (cd_glsl){.source = source, .defines = (const char *[]){shape.color ? shape.color : "COLOR=color", NULL}};
    shape.state.colors[0].format = CD_FORMAT_RGBA32F;
    shape.state.color_count = 1;
    shape.pipeline = make_pipeline(gpu, shape.state);
    *kept = shape;
    cd_pass *pass = cd_graph_add_pass(graph, "draw", record, kept);
    cd_pass_read(pass, cd_graph_import_buffer(graph, indices), CD_ACCESS_INDICES | CD_ACCESS_INDIRECT);
    cd_pass_add_color(pass, &(cd_attachment_desc){cd_graph_import_image(graph, picture), .clear = first,
                                                  .clear_value = {0.2, 0.4, 0.6, 1}});
    if (shape.sampled.id)
        cd_pass_read_image_range(pass, shape.sampled, shape.range, CD_ACCESS_FRAGMENT_SAMPLE);
    return pass;
}

static void check_red(float left, float right) {
    cd_error error;
    run_frame(graph);
    assert_ok(cd_image_read(gpu, picture, (cd_image_range){0}, pixels, sizeof pixels, &error), error);
    for (int i = 0; i < SIDE * SIDE; i++) {
        float expected = i % SIDE < SIDE / 2 ? left : right;
        assert_float_equal(pixels[i / SIDE][i % SIDE][0], expected, TOLERANCE);
    }
    cd_graph_begin(graph, NULL);
}

static void each_blend_follows_its_formula(void **state) {
    (void)state;
    const float red = 0.5f, alpha = 0.25f, behind = 0.2f;
    const float expected[][2] = {
        [CD_BLEND_NONE] = {red, alpha},
        [CD_BLEND_ALPHA] = {red * alpha + behind * (1 - alpha), 1},
        [CD_BLEND_PREMULTIPLIED] = {red + behind * (1 - alpha), 1},
        [CD_BLEND_ADD] = {red + behind, alpha + 1},
        [CD_BLEND_MULTIPLY] = {red * behind, alpha},
    };
    for (cd_blend blend = 0; blend <= CD_BLEND_MULTIPLY; blend++) {
        add_draw((draw){.state.colors = {{.blend = blend}},
                        .push.color = {red, 0, 0, alpha},
                        .left_half = true,
                        .indirect = blend % 2},
                 true);
        check_red(expected[blend][0], behind);
        assert_float_equal(pixels[0][0][3], expected[blend][1], TOLERANCE);
        assert_int_equal(cd_graph_get_stats(graph).draws, 1);
    }
}

static void counter_clockwise_in_the_picture_is_the_front(void **state) {
    (void)state;
    add_draw((draw){.state.cull = CD_CULL_BACK, .push.color = {1}}, true);
    add_draw((draw){.state.cull = CD_CULL_FRONT, .push.color = {2}}, false);
    check_red(1, 1);
}

/* Depth is 0.75 on the left, and 0.25 on the right. */
static cd_graph_image lay_depth(void) {
    cd_graph_image depth = cd_graph_create_image(
        graph, &(cd_image_desc){"depth", .format = CD_FORMAT_DEPTH32F, .width = SIDE, .height = SIDE});
    draw left = {{.depth_test = CD_COMPARE_GREATER, .depth_write = true}, .push = {{1}, 0.75f}, .left_half = true};
    return cd_pass_set_depth(add_draw(left, true), &(cd_attachment_desc){depth, .clear = true, .clear_value = {0.25}});
}

static void read_only_depth_is_tested_and_sampled_in_one_pass(void **state) {
    (void)state;
    cd_graph_image depth = lay_depth();
    draw middle = {{.depth_test = CD_COMPARE_GREATER},
                   "COLOR=texelFetch(cd_textures_2d[image], ivec2(gl_FragCoord.xy), 0)",
                   .push.depth = 0.5f,
                   .sampled = depth};
    cd_pass_set_depth(add_draw(middle, false), &(cd_attachment_desc){depth, .read_only = true});
    check_red(1, 0.25f);
}

static void a_compare_sampler_tests_depth(void **state) {
    (void)state;
    uint32_t sampler = cd_gpu_get_compare_sampler(
        gpu, &(cd_sampling){CD_FILTER_NEAREST, CD_FILTER_NEAREST, CD_MIP_NONE}, CD_COMPARE_GREATER, NULL);
    add_draw((draw){.color = "COLOR=vec4(texture(cd_sampler_shadow(image, sampling), vec3(gl_FragCoord.xy / 4, 0.5)))",
                    .push.sampling = sampler,
                    .sampled = lay_depth()},
             false);
    check_red(0, 1);
}

static void one_face_and_mip_of_a_cube_is_drawn_and_seen_both_ways(void **state) {
    (void)state;
    uint32_t sampler = cd_gpu_get_sampler(gpu, NULL, NULL);
    for (int as_cube = 0; as_cube < 2; as_cube++) {
        cd_graph_image cube =
            cd_graph_create_image(graph, &(cd_image_desc){"cube", CD_IMAGE_CUBE, CD_FORMAT_RGBA16F, 8, 8, .mips = 2});
        for (uint32_t i = 0; i < 12; i++)
            cube = cd_pass_add_color(cd_graph_add_pass(graph, "face", NULL, NULL),
                                     &(cd_attachment_desc){cube, i / 6, i % 6, true, {i}});
        draw whole = {.color = "COLOR=textureLod(cd_sampler_cube(image, sampling), vec3(0, -1, 0), 1)"};
        draw face = {.color = "COLOR=texelFetch(cd_textures_2d[image], ivec2(0), 0)", .range = {1, 1, 3, 1}};
        draw shape = as_cube ? whole : face;
        shape.sampled = cube;
        shape.push.sampling = sampler;
        add_draw(shape, true);
        check_red(9, 9);
    }
}

static void record_subgroups(cd_commands *commands, const cd_pass *pass, void *user) {
    (void)pass;
    const uint64_t *handles = user;
    cd_commands_set_pipeline(commands, (cd_pipeline){handles[0]});
    cd_commands_push(commands, &handles[1], sizeof *handles);
    cd_commands_dispatch(commands, 1, 1, 1);
}

static void subgroups_are_full_and_of_the_stated_size(void **state) {
    (void)state;
    const char *count = "#extension GL_EXT_buffer_reference : require\n"
                        "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
                        "layout(local_size_x_id = 0) in;\n"
                        "layout(buffer_reference) buffer Words { uint at[]; };\n"
                        "layout(push_constant) uniform Arguments { Words words; };\n"
                        "void main() { words.at[gl_LocalInvocationIndex] = subgroupAdd(1u); }\n";
    uint32_t size = cd_gpu_get_info(gpu)->subgroup_size, width = 3 * size;
    cd_pipeline pipeline =
        make_pipeline(gpu, (cd_pipeline_desc){.glsl.source = count, .constants = &width, .constant_count = 1});
    cd_buffer words = make_buffer(gpu, (cd_buffer_desc){"words", width * sizeof width, CD_MEMORY_HOST_READ});
    uint64_t handles[] = {pipeline.id, cd_buffer_get_address(gpu, words)};
    cd_pass_write(cd_graph_add_pass(graph, "count", record_subgroups, handles), cd_graph_import_buffer(graph, words),
                  CD_ACCESS_COMPUTE_STORE);
    run_frame(graph);
    for (uint32_t i = 0; i < width; i++)
        assert_int_equal(((const uint32_t *)cd_buffer_map(gpu, words, NULL))[i], size);
    cd_buffer_destroy(gpu, words);
    cd_pipeline_destroy(gpu, pipeline);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_all, close_all)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_blend_follows_its_formula),
        TEST(counter_clockwise_in_the_picture_is_the_front),
        TEST(read_only_depth_is_tested_and_sampled_in_one_pass),
        TEST(a_compare_sampler_tests_depth),
        TEST(one_face_and_mip_of_a_cube_is_drawn_and_seen_both_ways),
        TEST(subgroups_are_full_and_of_the_stated_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
