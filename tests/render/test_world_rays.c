/* A user's own ray-tracing pipeline, on the engine's world. */
#include "render/stage.h"

#include <math.h>

#define SIDE 16

typedef struct found {
    float position[3], albedo[3], uv[2];
    uint32_t object;
} found;

typedef struct probe {
    cd_pipeline pipeline;
    cd_binding_table table;
    cd_buffer results;
    cd_graph_buffer world, written;
} probe;

static bool create(cd_gpu *gpu, void *user, cd_error *error) {
    probe *p = user;
    cd_hit_shaders lent = cd_frame_get_hit_shaders();
    cd_ray_pipeline_desc desc = {
        .glsl.path = "examples/shaders/probe.glsl",
        .generators = &(cd_ray_shader){""},
        .generator_count = 1,
        .misses = &(cd_ray_shader){""},
        .miss_count = 1,
        .callables = &(cd_ray_shader){.code = lent.describe},
        .callable_count = 1,
        .hit_groups = &(cd_hit_group){.closest_hit = {""}, .any_hit = {.code = lent.masks}},
        .hit_group_count = 1,
        .constants = &(uint32_t){UINT32_MAX}, /* the lent shaders take no notice */
        .constant_count = 1,
    };
    assert_ok((p->pipeline = cd_ray_pipeline_create(gpu, &desc, error)).id, *error);
    p->table = cd_binding_table_create(gpu, &(cd_binding_table_desc){"probe", p->pipeline}, error);
    p->results = cd_buffer_create(gpu, &(cd_buffer_desc){"results", SIDE * SIDE * sizeof(found)}, error);
    return p->table.id && p->results.id;
}

static void destroy(cd_gpu *gpu, void *user) {
    const probe *p = user;
    cd_buffer_destroy(gpu, p->results);
    cd_binding_table_destroy(gpu, p->table);
    cd_pipeline_destroy(gpu, p->pipeline);
}

static void trace(cd_commands *commands, const cd_pass *pass, void *user) {
    const probe *p = user;
    uint64_t addresses[] = {cd_pass_get_address(pass, p->world), cd_pass_get_address(pass, p->written)};
    cd_commands_set_pipeline(commands, p->pipeline);
    cd_commands_push(commands, addresses, sizeof addresses);
    cd_commands_trace(commands, p->table, SIDE, SIDE, 1);
}

static void record(cd_frame *frame, void *user) {
    probe *p = user;
    cd_pass *pass = cd_graph_add_pass(frame->graph, "probe", trace, p);
    p->world = cd_frame_trace_world(frame, pass);
    p->written = cd_pass_write(pass, cd_graph_import_buffer(frame->graph, p->results), CD_ACCESS_RAY_STORE);
}

/* From -1 to 1, with a red left half and a hole for its right. */
static cd_object add_masked_square(stage *s) {
    cd_mesh_desc mesh = {.vertex_count = 4,
                         .triangle_count = 2,
                         .indices = (uint32_t[]){0, 1, 2, 0, 2, 3},
                         .positions = (float[]){-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0},
                         .uvs = {(float[]){0, 1, 1, 1, 1, 0, 0, 0}}};
    cd_texture_desc texture = {"halves", 2, 1, .texels = (uint8_t[]){255, 0, 0, 255, 0, 255, 0, 0}};
    cd_material_desc material = cd_material_defaults();
    material.alpha_mode = CD_ALPHA_MASK;
    material.base_color.r = 0.5F;
    material.maps[CD_MAP_BASE_COLOR].texture = cd_texture_create(s->assets, &texture, NULL);
    material.maps[CD_MAP_BASE_COLOR].sampling.magnify = CD_FILTER_NEAREST;
    return stage_add(s, cd_mesh_create(s->assets, &mesh, NULL), stage_material(s, material), (cd_vec3){0});
}

static void assert_near(const float *got, const double *expected, int count) {
    for (int i = 0; i < count; i++)
        assert_true(fabs(got[i] - expected[i]) < 1e-4);
}

static void check_rays(stage *s, const probe *p, double square_x) {
    found all[SIDE][SIDE];
    cd_error error;
    cd_picture *picture = stage_draw(s, ID);
    const uint32_t *middle = (const uint32_t *)picture->pixels[CD_OUTPUT_ID] + 97 * 32 + 48;
    uint32_t square = middle[-3], wall = middle[25];
    cd_picture_destroy(picture);
    assert_true(square && wall && square != wall);
    assert_ok(cd_buffer_read(stage_get_gpu(s), p->results, 0, all, sizeof all, &error), error);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int row = i / SIDE, column = i % SIDE;
        const found *got = &all[row][column];
        double x = (column + 0.5 - SIDE / 2.0) / 4, y = (row + 0.5 - SIDE / 2.0) / 4, own_x = x - square_x;
        bool front = own_x > -1 && own_x < 0 && fabs(y) < 1;
        assert_int_equal(got->object, front ? square : y < 1.5 ? wall : 0);
        if (got->object) {
            assert_near(got->position, (double[]){x, y, front ? -5 : -6.5}, 3);
            assert_near(got->albedo, front ? (double[]){0.5, 0, 0} : (double[]){1, 1, 1}, 3);
        }
        if (front)
            assert_near(got->uv, (double[]){(own_x + 1) / 2, (1 - y) / 2}, 2);
    }
}

static void hit_shaders_read_the_rasterisers_vertices_materials_and_textures(void **state) {
    (void)state;
    stage s;
    probe p;
    cd_error error;
    stage_open(&s, 0);
    cd_object square = add_masked_square(&s);
    stage_add_box(&s, (cd_vec3){20, 5, 1}, stage_material(&s, cd_material_defaults()), (cd_vec3){0, -1, -2});
    cd_frame_pass_desc pass = {"probe", CD_POINT_AFTER_DEPTH, 0, &p, create, NULL, record, destroy, .traces = true};
    cd_frame_pass added = cd_engine_add_pass(s.engine, &pass, &error);
    check_rays(&s, &p, 0);
    assert_ok(cd_object_set_position(s.world, square, (cd_vec3){0.5, 0, 0}, &error), error);
    check_rays(&s, &p, 0.5);

    assert_ok(cd_engine_remove_pass(s.engine, added, &error), error);
    pass.traces = false;
    assert_ok(cd_engine_add_pass(s.engine, &pass, &error).id, error);
    assert_null(cd_render(s.world, &s.desc, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "sets `traces`");
    stage_close(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hit_shaders_read_the_rasterisers_vertices_materials_and_textures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
