/* Passes: arguments that reflection checks, and many views in one set of dispatches. */
#include "render/stage.h"

#include "app/engine.h"
#include "render/viewport/viewport.h"

#include <string.h>

extern const cd_shader_code cd_shader_sum_level_comp; /* its arguments are `tree` and `nodes` */

static void a_wrong_argument_is_an_error_that_names_it(void **state) {
    (void)state;
    static const char *const faults[] = {NULL, "\"nodes\" has another type", "\"node\" does not exist",
                                         "\"nodes\" is given twice", "\"nodes\" is missing"};
    stage s;
    stage_open(&s, 0);
    stage_get_gpu(&s);
    for (size_t i = 0; i < CD_COUNT_OF(faults); i++) {
        cd_context context = cd_context_begin(&s.engine->renderer->backend, &(cd_graph_options){0});
        cd_graph_buffer tree = cd_context_create_buffer(&context, "tree", 256);
        cd_step *step = cd_step_add(&context, "sum", (cd_kernel){&cd_shader_sum_level_comp});
        if (i == 1)
            cd_step_float(step, "nodes", 1);
        else if (i != 4)
            cd_step_word(step, i == 2 ? "node" : "nodes", 1); /* the order does not matter */
        if (i == 3)
            cd_step_word(step, "nodes", 1);
        cd_step_write(step, "tree", &tree);
        cd_step_run(step, 1, 1, 1);
        cd_error error;
        assert_int_equal(cd_graph_compile(context.graph, &error), !faults[i]);
        assert_true(!faults[i] || strstr(error.message, faults[i]));
    }
    stage_close(&s);
}

enum {
    VIEWS = 3,
    SIDE = 48
};

/* The visibility buffers of these views, one after the other. */
static void draw_views(const stage *s, cd_raster raster, const cd_view *views, uint32_t count, uint32_t (*pixels)[2]) {
    cd_backend *backend = &s->engine->renderer->backend;
    const cd_scene *scene = s->engine->hosts->scene;
    uint64_t size = sizeof *pixels * count * SIDE * SIDE;
    cd_error error;
    cd_table table = {"pixels"};
    assert_ok(cd_table_reserve(backend->gpu, &table, size, &error), error);
    cd_context base = cd_context_begin(backend, &(cd_graph_options){0});
    base.settings = &(cd_render_settings){.raster = raster};
    base.scene = cd_scene_import(scene, base.graph);
    cd_constants values[VIEWS];
    for (uint32_t i = 0; i < count; i++) {
        cd_view fitted = cd_view_fit(views[i], scene->instances.bounds);
        values[i] = (cd_constants){.material_indices = cd_context_get_address(&base, &scene->materials.indices),
                                   .layer_mask = fitted.layer_mask,
                                   .camera = cd_view_get_record(&fitted),
                                   .width = SIDE,
                                   .height = SIDE,
                                   .first_pixel = i * SIDE * SIDE,
                                   .instance_count = (uint32_t)scene->instances.slots.count,
                                   .instance_stride = backend->device->subgroup_size,
                                   .cull = true,
                                   .candidate_capacity = 4096,
                                   .triangle_capacity = 4096,
                                   .tile_capacity = 4096};
    }
    cd_transfers *uploads = cd_transfers_add(&base, "clear");
    cd_context context = cd_context_add_views(&base, values, count, uploads);
    cd_graph_buffer counters = cd_add_counters(&context, uploads, 1), target = cd_table_import(base.graph, &table);
    cd_transfers_clear(uploads, &target, size);
    cd_add_visibility(&context, target, &(cd_graph_buffer){0}, &counters);
    assert_ok(cd_backend_submit(base.backend, &error) &&
                  cd_buffer_read(backend->gpu, table.buffer, 0, pixels, size, &error),
              error);
    cd_table_free(backend->gpu, &table);
}

static void many_cameras_in_one_dispatch_see_what_each_sees_alone(void **state) {
    (void)state;
    stage s;
    stage_open(&s, 0);
    cd_material grey = stage_material(&s, cd_material_defaults());
    stage_add_box(&s, (cd_vec3){3, 2, 0.2}, grey, (cd_vec3){0});
    cd_object ball = stage_add(&s, cd_mesh_create_sphere(s.assets, 0.6, 24, NULL), grey, (cd_vec3){0.3, 0, 1});
    cd_object_set_layers(s.world, ball, CD_LAYER(1), NULL);
    cd_picture_destroy(stage_draw(&s, DEPTH));
    cd_view views[VIEWS];
    for (int i = 0; i < VIEWS; i++) {
        stage_look(&s, (cd_vec3){i - 1, i, 5}, (cd_vec3){0});
        views[i] = (cd_view){s.pose, 50 + 9 * i, 50, 23.5, 23.5, .layer_mask = i == 1 ? CD_LAYER(0) : UINT32_MAX};
    }
    static uint32_t together[VIEWS][SIDE * SIDE][2], alone[SIDE * SIDE][2];
    for (cd_raster raster = CD_RASTER_AUTO; raster <= CD_RASTER_HARDWARE; raster += 2) {
        draw_views(&s, raster, views, VIEWS, together[0]);
        for (int i = 0; i < VIEWS; i++) {
            draw_views(&s, raster, &views[i], 1, alone);
            assert_int_not_equal(alone[SIDE * SIDE / 2 + SIDE / 2][1], 0);
            for (int pixel = 0; pixel < SIDE * SIDE; pixel++)
                assert_int_equal(together[i][pixel][1], alone[pixel][1]); /* the depths; ids count over all views */
        }
    }
    stage_close(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_argument_is_an_error_that_names_it),
        cmocka_unit_test(many_cameras_in_one_dispatch_see_what_each_sees_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
