#include "base/vectors.h"
#include "world/fixture.h"

#include <stdlib.h>

#define VERTICES 600

static float positions[VERTICES][3], uvs[VERTICES][2];
static uint32_t indices[3 * VERTICES];

/* A vertex's x is its index. */
static cd_mesh_desc make_strip(cd_primitive primitive) {
    uint32_t corners = 3 - primitive, count = VERTICES + 1 - corners;
    for (uint32_t i = 0; i < VERTICES; i++) {
        memcpy(positions[i], (float[]){(float)i, (float)(i % 2), (float)(i % 7)}, sizeof *positions);
        memcpy(uvs[i], (float[]){(float)i / 8, 0.5F}, sizeof *uvs);
    }
    for (uint32_t i = 0; i < corners * count; i++)
        indices[i] = i / corners + i % corners;
    return (cd_mesh_desc){"strip",     VERTICES,   count,          indices,
                          {7e6, 0, 0}, *positions, .uvs[0] = *uvs, .primitive = primitive};
}

/* Each primitive from `first` on comes back once, with its corners in their cyclic order. */
static void check_part(cd_mesh mesh, uint32_t part, cd_primitive primitive, uint32_t first, uint32_t count) {
    cd_mesh_desc *read = cd_mesh_read(test_assets, mesh, part, &test_error);
    must(read);
    uint32_t corners = 3 - primitive;
    assert_true(read->primitive == primitive && read->triangle_count == count && !read->normals && !read->colors);
    assert_int_equal(read->vertex_count, count + corners - 1);
    bool seen[VERTICES] = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t sources[3] = {0}, lowest = 0;
        for (uint32_t k = 0; k < corners; k++) {
            size_t vertex = read->indices[corners * i + k];
            sources[k] = (uint32_t)(read->origin.x - 7e6 + read->positions[3 * vertex]);
            assert_true(read->positions[3 * vertex + 1] + read->origin.y == positions[sources[k]][1]);
            assert_true(read->uvs[0][2 * vertex] == uvs[sources[k]][0]);
            lowest = sources[k] < sources[lowest] ? k : lowest;
        }
        for (uint32_t k = 0; k < corners; k++)
            assert_int_equal(sources[(lowest + k) % corners], sources[lowest] + k);
        assert_true(sources[lowest] - first < count && !seen[sources[lowest]]);
        seen[sources[lowest]] = true;
    }
    until_end(cd_mesh_create(test_assets, read, &test_error).id);
    free(read);
}

static void triangles_lines_and_points_are_read_back_also_after_updates(void **state) {
    (void)state;
    for (cd_primitive primitive = CD_PRIMITIVE_TRIANGLES; primitive <= CD_PRIMITIVE_POINTS; primitive++) {
        cd_mesh_desc desc = make_strip(primitive);
        uint32_t rest = desc.triangle_count - 100;
        desc.parts = (cd_mesh_part[]){{0, 100}, {100, rest}};
        desc.part_count = 2;
        cd_mesh mesh = {until_end(cd_mesh_create(test_assets, &desc, &test_error).id)};
        for (int round = 0; round < 3; round++) {
            cd_mesh_info info = cd_mesh_get_info(test_assets, mesh);
            assert_int_equal(((uint64_t[]){info.triangle_count, info.line_count, info.point_count}[primitive]),
                             desc.triangle_count);
            assert_true(info.bounds.max.y >= positions[450][1]);
            check_part(mesh, 0, primitive, 0, 100);
            check_part(mesh, 1, primitive, 100, rest);
            positions[450][1] += 32;
            cd_mesh_vertices one = {450, 1, positions[450]};
            must(round ? cd_mesh_update(test_assets, mesh, &desc, &test_error)
                       : cd_mesh_update_vertices(test_assets, mesh, &one, &test_error));
        }
        desc = make_strip((primitive + 1) % 3);
        must(cd_mesh_update(test_assets, mesh, &desc, &test_error));
        check_part(mesh, 0, desc.primitive, 0, desc.triangle_count);
    }
}

static void a_shape_and_a_file_are_read_too(void **state) {
    (void)state;
    cd_mesh_desc *box = cd_mesh_read(test_assets, make_box((cd_vec3){2, 4, 6}), 0, &test_error);
    must(box);
    assert_true(box->vertex_count == 24 && box->triangle_count == 12);
    double volume = 0;
    for (size_t i = 0; i < 36; i += 3) {
        cd_vec3 corners[3];
        for (size_t k = 0; k < 3; k++)
            corners[k] = cd_vec3_at(box->positions, box->indices[i + k]);
        volume += cd_vec3_dot(corners[0], cd_vec3_cross(corners[1], corners[2])) / 6;
        assert_true(cd_vec3_dot(cd_vec3_at(box->normals, box->indices[i]), corners[0]) >= 0.999);
    }
    assert_double_equal(volume, 48, 1e-9);
    free(box);
    write_text(scratch_path("flag.obj"), "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
    cd_mesh loading = {until_end(cd_mesh_load(test_assets, scratch_path("flag.obj"), NULL, &test_error).id)};
    cd_mesh_desc *flag = cd_mesh_read(test_assets, loading, 0, &test_error);
    must(flag);
    assert_true(flag->vertex_count == 4 && flag->triangle_count == 2);
    free(flag);
    assert_null(cd_mesh_read(test_assets, loading, 1, &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "no part 1");
}

static void a_scene_file_keeps_lines_and_wrong_ones_are_refused(void **state) {
    (void)state;
    cd_mesh_desc desc = make_strip(CD_PRIMITIVE_LINES);
    cd_mesh_renderer renderer = {{until_end(cd_mesh_create(test_assets, &desc, &test_error).id)}};
    attach(make_object("wire", CD_NO_OBJECT, (cd_vec3){0}), &cd_mesh_renderer_type, &renderer);
    must(cd_world_save(test_world, scratch_path("wire.json"), &test_error));
    cd_object copy = cd_prefab_instantiate(test_world, scratch_path("wire.json"), CD_NO_OBJECT, &test_error);
    must(copy.id);
    const cd_mesh_renderer *loaded =
        cd_component_get_data(test_world, cd_component_get(test_world, copy, &cd_mesh_renderer_type));
    check_part(loaded->mesh, 0, CD_PRIMITIVE_LINES, 0, VERTICES - 1);
    indices[9] = VERTICES;
    assert_false(cd_mesh_create(test_assets, &desc, &test_error).id);
    desc = (cd_mesh_desc){"odd", 3, .positions = *positions, .primitive = CD_PRIMITIVE_LINES};
    assert_false(cd_mesh_create(test_assets, &desc, &test_error).id);
    assert_error(test_error, CD_ERROR_ARGUMENT, "each two vertices are a line");
    desc.primitive = CD_PRIMITIVE_POINTS + 1;
    assert_false(cd_mesh_create(test_assets, &desc, &test_error).id);
    assert_error(test_error, CD_ERROR_ARGUMENT, "primitive");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(triangles_lines_and_points_are_read_back_also_after_updates),
        world_test(a_shape_and_a_file_are_read_too),
        world_test(a_scene_file_keeps_lines_and_wrong_ones_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
