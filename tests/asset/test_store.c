#include "base/os/thread.h"
#include "world/fixture.h"

#include <sched.h>

static void one_path_is_loaded_once_and_the_last_release_frees_it(void **state) {
    (void)state;
    cd_model first = cd_model_load(test_assets, write_puppet("puppet.gltf"), NULL, &test_error);
    cd_model second = cd_model_load(test_assets, scratch_path(".//puppet.gltf"), NULL, &test_error);
    assert_true(first.id && first.id == second.id);
    for (double limit = cd_seconds() + 60; cd_asset_get_progress(test_assets, first.id) < 1 && cd_seconds() < limit;)
        sched_yield(); /* nothing waits, so a loading thread must do it */
    assert_int_equal(cd_asset_get_state(test_assets, first.id), CD_ASSET_READY);
    cd_mesh mesh = cd_model_get_mesh(test_assets, first, 1);
    assert_string_equal(cd_asset_get_name(test_assets, mesh.id), "mask");
    assert_true(cd_asset_retain(test_assets, mesh.id));
    cd_asset_release(test_assets, first.id);
    cd_asset_release(test_assets, second.id);
    assert_int_equal(cd_model_get_info(test_assets, first).animation_count, 5);
    cd_asset_release(test_assets, mesh.id);
    assert_int_equal(cd_assets_get_count(test_assets), 0);
    assert_false(cd_asset_wait(test_assets, first.id, &test_error));
    assert_error(test_error, CD_ERROR_STALE_HANDLE, "released");
}

static void a_failed_load_is_a_state_with_a_message_and_is_tried_anew(void **state) {
    (void)state;
    cd_asset failed = until_end(cd_model_load(test_assets, scratch_path("late.gltf"), NULL, &test_error).id);
    assert_false(cd_asset_wait(test_assets, failed, &test_error));
    assert_error(test_error, CD_ERROR_FILE, "late.gltf");
    assert_int_equal(cd_asset_get_state(test_assets, failed), CD_ASSET_FAILED);
    cd_asset again = until_end(cd_model_load(test_assets, write_puppet("late.gltf"), NULL, &test_error).id);
    must(cd_asset_wait(test_assets, again, &test_error));
    cd_asset_cancel(test_assets, again);
    assert_int_equal(cd_asset_get_state(test_assets, again), CD_ASSET_READY);
    cd_asset mesh = until_end(cd_mesh_load(test_assets, scratch_path("late.gltf"), "hat", &test_error).id);
    assert_false(cd_asset_wait(test_assets, mesh, &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "late.gltf: has no mesh \"hat\"");
}

static void a_material_holds_its_textures_and_a_mesh_its_materials(void **state) {
    (void)state;
    cd_texture texture = cd_texture_create(test_assets, &(cd_texture_desc){.width = 1, 1, .texels = "abcd"}, NULL);
    cd_material_desc desc = cd_material_defaults();
    desc.maps[CD_MAP_NORMAL].texture = texture;
    cd_mesh_part part = {0, 1, cd_material_create(test_assets, NULL, &desc, NULL)};
    cd_mesh_desc triangle = {.vertex_count = 3, .positions = (float[9]){[3] = 1, [7] = 1}, .parts = &part, 1};
    cd_mesh mesh = {until_end(cd_mesh_create(test_assets, &triangle, &test_error).id)};
    cd_asset_release(test_assets, texture.id);
    cd_asset_release(test_assets, part.material.id);
    assert_int_equal(cd_assets_get_count(test_assets), 3);
    triangle.parts = NULL;
    must(cd_mesh_update(test_assets, mesh, &triangle, &test_error));
    assert_int_equal(cd_assets_get_count(test_assets), 1);
    assert_false(cd_material_create(test_assets, NULL, &desc, &test_error).id);
    assert_error(test_error, CD_ERROR_STALE_HANDLE, "texture");
}

static void wrong_arrays_are_refused_and_the_asset_stays(void **state) {
    (void)state;
    cd_mesh box = make_box((cd_vec3){1, 1, 1});
    cd_mesh_desc desc = {"fan", 3, 1, (uint32_t[]){0, 1, 3}, .positions = (float[9]){[3] = 1, [7] = 1}};
    assert_false(cd_mesh_update(test_assets, box, &desc, &test_error));
    assert_error(test_error, test_error.code, "mesh \"fan\"");
    desc.parts = &(cd_mesh_part){1, 1};
    desc.part_count = 1;
    assert_false(cd_mesh_update(test_assets, box, &desc, &test_error));
    assert_error(test_error, CD_ERROR_ARGUMENT, "part 0");
    assert_int_equal(cd_mesh_get_info(test_assets, box).triangle_count, 12);
    assert_false(cd_mesh_create_sphere(test_assets, -1, 0, NULL).id);
    assert_false(cd_texture_create(test_assets, &(cd_texture_desc){.width = 1, .texels = "abcd"}, NULL).id);
    assert_false(cd_environment_create(test_assets, &(cd_texture_desc){.width = 1, 1, .texels = "abcd"}, NULL).id);
    assert_false(cd_material_create(test_assets, "", &(cd_material_desc){.roughness = NAN}, &test_error).id);
    assert_error(test_error, CD_ERROR_ARGUMENT, "material: roughness");
}

/* By the divergence theorem, which gives the true volume only where every face points outwards. */
static double measure_volume(cd_mesh mesh) {
    const cd_mesh_content *content = cd_asset_get_content(test_assets, mesh.id, CD_TYPE_MESH);
    const cd_geometry *geometry = content->parts[0].geometry;
    double volume = 0;
    for (const cd_cluster *c = geometry->clusters; c < geometry->clusters + geometry->cluster_count; c++) {
        for (uint32_t triangle = 0; triangle < c->counts >> 8; triangle++) {
            cd_vec3 p[3];
            for (int i = 0; i < 3; i++) {
                uint32_t vertex = geometry->triangles[c->first_triangle + triangle] >> 8 * i & 255;
                cd_float3 at = geometry->vertices[c->first_vertex + vertex].position;
                p[i] = (cd_vec3){at.x, at.y + 1, at.z};
            }
            volume += cd_vec3_dot(p[0], cd_vec3_cross(p[1], p[2])) / 6;
        }
    }
    cd_shared_release(content);
    return volume;
}

static void shapes_have_their_size_and_face_outwards(void **state) {
    (void)state;
    cd_mesh sphere = {until_end(cd_mesh_create_sphere(test_assets, 2, 128, NULL).id)};
    cd_mesh plane = {until_end(cd_mesh_create_plane(test_assets, 6, 4, NULL).id)}, box = make_box((cd_vec3){1, 2, 3});
    assert_double_equal(measure_volume(box), 6, 1e-6);
    assert_double_equal(measure_volume(sphere), 4 * CD_PI / 3 * 8, 0.05);
    assert_double_equal(measure_volume(plane), 6 * 4 / 3.0, 1e-6); /* the pyramid down to 1 m below it */
    assert_near(cd_mesh_get_info(test_assets, box).bounds.max, 0.5, 1, 1.5, 1e-6);
    assert_near(cd_mesh_get_info(test_assets, plane).bounds.min, -3, 0, -2, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        world_test(one_path_is_loaded_once_and_the_last_release_frees_it),
        world_test(a_failed_load_is_a_state_with_a_message_and_is_tried_anew),
        world_test(a_material_holds_its_textures_and_a_mesh_its_materials),
        world_test(wrong_arrays_are_refused_and_the_asset_stays),
        world_test(shapes_have_their_size_and_face_outwards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
