#include "asset/sample.h"
#include "base/os/file.h"

#include <math.h>
#include <meshoptimizer.h>
#include <stdlib.h>

#define PRIMITIVE "meshes/0/primitives/0/"

static const cd_geometry *first_geometry(const cd_model_data *model) {
    return model->meshes.items[0].primitives[0].geometry;
}

/* It covers the unit square, and all of it faces +Z. Ends the model. */
static void expect_square(cd_model_data *model) {
    const cd_geometry *geometry = first_geometry(model);
    assert_memory_equal(&geometry->bounds, (&(cd_box){{0, 0, 0}, {1, 1, 0}}), sizeof(cd_box));
    assert_int_equal(geometry->triangle_count, 2);
    uint32_t *corners = list_corners(geometry);
    for (int i = 0; i < 6; i += 3) {
        cd_vec3 a = get_position(geometry, corners[i]), b = get_position(geometry, corners[i + 1]);
        cd_vec3 c = get_position(geometry, corners[i + 2]);
        assert_true(cd_vec3_cross(cd_vec3_subtract(b, a), cd_vec3_subtract(c, a)).z == 1);
    }
    free(corners);
    cd_shared_release(model);
}

static void expect_warning(const cd_model_data *model, const char *words) {
    assert_int_equal(model->warnings.count, 1);
    if (!strstr(model->warnings.items[0], words) || !strstr(model->warnings.items[0], "model.gl"))
        fail_msg("wanted a warning with \"%s\", got: %s", words, model->warnings.items[0]);
}

static void reads_a_textured_square(void **state) {
    (void)state;
    sample file = sample_create();
    cd_model_data *model = sample_load(&file);
    assert_string_equal(model->nodes.items[0].name, "square");
    assert_int_equal(model->warnings.count, 0);
    assert_int_equal(model->materials.items[0].images[CD_MAP_BASE_COLOR], 0);
    assert_memory_equal(model->images.items[0]->data, ((uint8_t[]){255, 0, 0, 255}), 4);
    const cd_geometry *geometry = first_geometry(model);
    assert_null(geometry->tangents);
    assert_true(geometry->uvs[0][find_vertex(geometry, 0, 0)].y == 1);
    expect_square(model);
}

static void reads_every_component_type_with_a_stride_and_an_offset(void **state) {
    (void)state;
    static const struct {
        int component;
        bool normalized;
        size_t size;
        uint32_t bits;
        float value;
    } forms[] = {
        {GL_BYTE, false, 1, 0xfd, -3},       {GL_BYTE, true, 1, 0x80, -1},           {GL_BYTE, true, 1, 0x7f, 1},
        {GL_UBYTE, false, 1, 0xfd, 253},     {GL_UBYTE, true, 1, 51, 0.2f},          {GL_SHORT, false, 2, 0xfed4, -300},
        {GL_SHORT, true, 2, 0x8001, -1},     {GL_USHORT, false, 2, 40000, 40000},    {GL_USHORT, true, 2, 13107, 0.2f},
        {GL_UINT, false, 4, 100000, 100000}, {GL_FLOAT, false, 4, 0x40200000, 2.5f},
    };
    for (size_t i = 0; i < CD_COUNT_OF(forms); i++) {
        uint8_t bytes[4][20] = {0};
        memcpy(&bytes[2][1 + forms[i].size], &forms[i].bits, forms[i].size); /* v of vertex 2, not aligned */
        sample file = sample_create();
        sample_set(&file, PRIMITIVE "attributes/TEXCOORD_0", "%d",
                   sample_add_accessor(&file, bytes, sizeof bytes, forms[i].component, "VEC2", 4));
        sample_set(&file, "bufferViews/4/byteStride", "20");
        sample_set(&file, "accessors/4/byteOffset", "1");
        sample_set(&file, "accessors/4/normalized", "%s", forms[i].normalized ? "true" : "false");
        cd_model_data *model = sample_load(&file);
        cd_float2 uv = first_geometry(model)->uvs[0][find_vertex(first_geometry(model), 1, 1)];
        assert_true(uv.x == 0 && uv.y == forms[i].value);
        cd_shared_release(model);
    }
}

static void strips_and_fans_keep_their_winding(void **state) {
    (void)state;
    sample file = sample_create();
    sample_set(&file, PRIMITIVE "indices", "%d",
               sample_add_accessor(&file, (uint16_t[]){0, 1, 3, 2}, 8, GL_USHORT, "SCALAR", 4));
    sample_set(&file, PRIMITIVE "mode", "5");
    expect_square(sample_load(&file));
    file = sample_create();
    sample_set(&file, PRIMITIVE "indices", NULL);
    sample_set(&file, PRIMITIVE "mode", "6");
    expect_square(sample_load(&file));
}

static void a_primitive_may_use_a_few_of_many_vertices(void **state) {
    (void)state;
    float positions[1000][3] = {[7] = {1, 0, 0}, [500] = {1, 1, 0}, [999] = {0, 1, 0}, [8] = {NAN, 0, 0}};
    sample file = sample_create();
    sample_set(&file, PRIMITIVE "attributes", "{'POSITION': %d}",
               sample_add_accessor(&file, positions, sizeof positions, GL_FLOAT, "VEC3", 1000));
    sample_set(&file, PRIMITIVE "indices", "%d",
               sample_add_accessor(&file, (uint32_t[]){3, 7, 500, 4, 500, 999}, 24, GL_UINT, "SCALAR", 6));
    cd_model_data *model = sample_load(&file);
    assert_int_equal(first_geometry(model)->vertex_count, 4);
    assert_false(first_geometry(model)->has_normals);
    expect_square(model);
}

static void colors_of_three_components_are_opaque(void **state) {
    (void)state;
    sample file = sample_create();
    sample_set(&file, PRIMITIVE "attributes/COLOR_0", "0");
    cd_model_data *model = sample_load(&file);
    const cd_geometry *geometry = first_geometry(model);
    assert_memory_equal(&geometry->colors[4 * find_vertex(geometry, 0, 1)], ((uint16_t[]){0, 65535, 0, 65535}), 8);
    cd_shared_release(model);
}

static void meshopt_views_are_decompressed(void **state) {
    (void)state;
    const float positions[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0};
    uint8_t packed[1024];
    uint32_t filtered[12];
    meshopt_encodeFilterExp(filtered, 4, 12, 16, positions, meshopt_EncodeExpSeparate);
    sample file = sample_create();
    sample_set(&file, "extensionsRequired", "['EXT_meshopt_compression']");
    size_t offset = file.binary.count, size = meshopt_encodeVertexBuffer(packed, sizeof packed, filtered, 4, 12);
    sample_add_view(&file, packed, size);
    sample_set(
        &file, "bufferViews/0",
        "{'buffer': 1, 'byteLength': 48, 'extensions': {'EXT_meshopt_compression': {'buffer': 0, 'count': 4,"
        " 'byteOffset': %zu, 'byteLength': %zu, 'byteStride': 12, 'mode': 'ATTRIBUTES', 'filter': 'EXPONENTIAL'}}}",
        offset, size);
    offset = file.binary.count;
    size = meshopt_encodeIndexBuffer(packed, sizeof packed, (unsigned[]){0, 1, 2, 0, 2, 3}, 6);
    sample_add_view(&file, packed, size);
    sample_set(&file, "bufferViews/3/extensions/KHR_meshopt_compression",
               "{'buffer': 0, 'count': 6, 'byteOffset': %zu, 'byteLength': %zu, 'byteStride': 2, 'mode': 'TRIANGLES'}",
               offset, size);
    sample_set(&file, "accessors/3/componentType", "%d", GL_USHORT);
    sample_set(&file, "buffers/-", "{'byteLength': 48}");
    expect_square(sample_load(&file));
}

static void primitives_of_the_same_accessors_share_a_geometry(void **state) {
    (void)state;
    sample file = sample_create();
    sample_set(&file, "meshes/-",
               "{'primitives': [{'attributes': {'TEXCOORD_0': 2, 'NORMAL': 1, 'POSITION': 0}, 'indices': 3},"
               "                {'attributes': {'POSITION': 0}, 'indices': 3}]}");
    sample_set(&file, "nodes/-", "{'mesh': 1}");
    sample_set(&file, "scenes/0/nodes/-", "1");
    cd_model_data *model = sample_load(&file);
    const cd_model_primitive *others = model->meshes.items[1].primitives;
    assert_ptr_equal(others[0].geometry, first_geometry(model));
    assert_ptr_not_equal(others[1].geometry, first_geometry(model));
    const cd_material_desc *fallback = &model->materials.items[others[0].material].desc;
    assert_true(fallback->metallic == 1 && fallback->roughness == 1 && fallback->base_color.g == 1);
    cd_shared_release(model);
}

static void primitives_of_a_far_mesh_share_their_origin(void **state) {
    (void)state;
    sample file = sample_create();
    sample_add_accessor(&file, (float[]){5000, 0, 0, 5001, 0, 0, 5001, 1, 0}, 36, GL_FLOAT, "VEC3", 3);
    sample_add_accessor(&file, (float[]){5001, 0, 0, 5004, 0, 0, 5001, 1, 0}, 36, GL_FLOAT, "VEC3", 3);
    sample_set(&file, "meshes/0/primitives", "[{'attributes': {'POSITION': 4}}, {'attributes': {'POSITION': 5}}]");
    cd_model_data *model = sample_load(&file);
    for (int i = 0; i < 2; i++)
        assert_memory_equal(&model->meshes.items[0].primitives[i].geometry->origin, (&(cd_vec3){5002, 0, 0}), 24);
    cd_shared_release(model);
}

static void reads_material_factors_samplers_and_transforms(void **state) {
    (void)state;
    sample file = sample_create_rich();
    sample_set(&file, "samplers/0", "{'magFilter': 9728, 'minFilter': 9985, 'wrapS': 33071, 'wrapT': 33648}");
    sample_set(&file, "materials/0/pbrMetallicRoughness/baseColorFactor", "[0.25, 0.5, 2, 0.75]");
    sample_set(&file, "materials/0/pbrMetallicRoughness/roughnessFactor", "0");
    sample_set(&file, "materials/0/alphaMode", "'MASK'");
    sample_set(&file, "materials/0/doubleSided", "true");
    sample_set(&file, "materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength", "16");
    cd_model_data *model = sample_load(&file);
    const cd_material_desc *desc = &model->materials.items[0].desc;
    assert_true(desc->base_color.r == 0.25f && desc->base_color.b == 1 && desc->alpha == 0.75f);
    assert_true(desc->roughness == 0 && desc->metallic == 1 && desc->emissive_strength == 16 &&
                desc->normal_scale == 2);
    assert_true(desc->alpha_mode == CD_ALPHA_MASK && desc->alpha_cutoff == 0.5f && desc->double_sided && !desc->unlit);
    const cd_material_map *map = &desc->maps[CD_MAP_NORMAL];
    assert_true(map->offset[0] == 1 && map->offset[1] == 2 && map->scale[0] == 1 && map->rotation == 3);
    const cd_sampling wanted = {CD_FILTER_NEAREST, CD_FILTER_LINEAR, CD_MIP_NEAREST, CD_WRAP_CLAMP, CD_WRAP_MIRROR};
    assert_memory_equal(&map->sampling, &wanted, sizeof wanted);
    assert_non_null(first_geometry(model)->tangents);
    cd_shared_release(model);
}

static void a_high_uv_set_takes_a_free_place(void **state) {
    (void)state;
    sample file = sample_create();
    sample_set(&file, PRIMITIVE "attributes/TEXCOORD_3", "%d",
               sample_add_accessor(&file, (float[8]){8, 9}, 32, GL_FLOAT, "VEC2", 4));
    sample_set(&file, "materials/0/occlusionTexture", "{'index': 0, 'texCoord': 3}");
    sample_set(&file, "materials/0/emissiveTexture", "{'index': 0, 'texCoord': 4}");
    cd_model_data *model = sample_load(&file);
    assert_int_equal(model->materials.items[0].desc.maps[CD_MAP_OCCLUSION].uv_set, 1);
    assert_true(first_geometry(model)->uvs[1][find_vertex(first_geometry(model), 0, 0)].y == 9);
    expect_warning(model, "TEXCOORD_4");
    cd_shared_release(model);
}

static void any_two_uv_sets_reach_their_maps(void **state) {
    (void)state;
    for (int pair = 0; pair < 16; pair++) {
        const int sets[] = {pair / 4, pair % 4, pair / 4};
        const cd_map kinds[] = {CD_MAP_BASE_COLOR, CD_MAP_OCCLUSION, CD_MAP_EMISSIVE};
        sample file = sample_create();
        for (int set = 0; set < 4; set++) {
            char key[80];
            snprintf(key, sizeof key, PRIMITIVE "attributes/TEXCOORD_%d", set);
            sample_set(&file, key, "%d",
                       sample_add_accessor(&file, (float[8]){0, (float)set}, 32, GL_FLOAT, "VEC2", 4));
        }
        sample_set(&file, "materials/0",
                   "{'pbrMetallicRoughness': {'baseColorTexture': {'index': 0, 'texCoord': %d}}, "
                   "'occlusionTexture': {'index': 0, 'texCoord': %d}, 'emissiveTexture': {'index': 0, 'texCoord': %d}}",
                   sets[0], sets[1], sets[2]);
        cd_model_data *model = sample_load(&file);
        const cd_geometry *geometry = first_geometry(model);
        for (int i = 0; i < 3; i++) {
            uint32_t slot = model->materials.items[0].desc.maps[kinds[i]].uv_set;
            assert_int_not_equal(model->materials.items[0].images[kinds[i]], CD_NONE);
            assert_true(geometry->uvs[slot][find_vertex(geometry, 0, 0)].y == sets[i]);
        }
        cd_shared_release(model);
    }
}

static void reads_cameras_and_lights(void **state) {
    (void)state;
    sample file = sample_create_rich();
    sample_set(&file, "cameras/-", "{'type': 'orthographic', 'orthographic': {'ymag': 1.5, 'znear': 0, 'zfar': 9}}");
    cd_model_data *model = sample_load(&file);
    const cd_model_camera *cameras = model->cameras.items;
    assert_true(cameras[0].fov == 0.75 && cameras[0].near_plane == 0.5 && cameras[0].far_plane == 0);
    assert_true(cameras[1].orthographic && cameras[1].height == 3 && cameras[1].far_plane == 9);
    const cd_light wanted = {CD_LIGHT_SPOT, {1, 1, 1}, 40, 6, 0.25f, (float)(CD_PI / 4)};
    assert_memory_equal(model->lights.items, &wanted, sizeof wanted);
    assert_true(model->nodes.items[3].camera == 0 && model->nodes.items[3].light == 0);
    cd_shared_release(model);
}

static void reads_skins_morphs_and_animations(void **state) {
    (void)state;
    sample file = sample_create_rich();
    cd_model_data *model = sample_load(&file);
    const cd_geometry *geometry = first_geometry(model);
    size_t vertex = find_vertex(geometry, 0, 0);
    assert_memory_equal(&geometry->joints[4 * vertex], ((uint16_t[]){0, 1, 0, 0}), 8);
    assert_memory_equal(&geometry->weights[4 * vertex], ((float[]){0.25f, 0.75f, 0, 0}), 16);
    assert_true(geometry->morph_positions[3 * find_vertex(geometry, 1, 1) + 2] == 7);
    assert_true(geometry->morph_positions[3 * vertex + 2] == 0 && model->nodes.items[0].weights[0] == 0.25f);
    assert_true(model->skins.items[0].inverse_binds[1].m[1][3] == -2);

    const cd_model_animation *kick = model->animations.items;
    assert_true(kick->duration == 2 && kick->channel_count == 2);
    assert_string_equal(model->nodes.items[kick->channels[0].node].name, "knee");
    assert_memory_equal(kick->channels[0].values, ((float[]){0, 0, 0, 1, 0, -1, 0, 0}), 32);
    assert_true(kick->channels[1].path == CD_CHANNEL_WEIGHTS && kick->channels[1].width == 1);
    assert_true(kick->channels[1].interpolation == CD_INTERPOLATION_CUBIC && kick->channels[1].values[5] == 5);
    cd_shared_release(model);
}

static void a_skeleton_outside_the_scene_is_added_bare(void **state) {
    (void)state;
    sample file = sample_create_rich();
    sample_set(&file, "scenes/0/nodes", "[0]");
    sample_set(&file, "nodes/1/mesh", "0");
    cd_model_data *model = sample_load(&file);
    assert_int_equal(model->nodes.count, 3);
    const cd_model_node *hip = &model->nodes.items[model->skins.items[0].joints[0]];
    assert_true(hip->mesh == CD_NONE && hip->position.z == 3);
    cd_shared_release(model);
}

static void parents_come_first_and_siblings_keep_their_order(void **state) {
    (void)state;
    sample file = sample_create();
    sample_set(&file, "nodes",
               "[{'name': 'd'}, {'name': 'b', 'children': [3]}, {'name': 'a', 'children': [1, 0]}, {'name': 'c'},"
               " {'name': 'unlisted'}]");
    sample_set(&file, "scenes/0/nodes", "[3, 2, 2]");
    cd_model_data *model = sample_load(&file);
    assert_int_equal(model->nodes.count, 4);
    for (int i = 0; i < 4; i++) {
        assert_int_equal(model->nodes.items[i].name[0], 'a' + i);
        assert_int_equal(model->nodes.items[i].parent, ((uint32_t[]){CD_NONE, 0, 1, 0})[i]);
    }
    assert_null(model->images.items[0]);
    cd_shared_release(model);
}

static void only_a_sheared_matrix_is_kept(void **state) {
    (void)state;
    sample file = sample_create_rich();
    sample_set(&file, "nodes/0/matrix", "[0,-2,0,0, -3,0,0,0, 0,0,1,0, 0,0,0,1]");
    sample_set(&file, "nodes/1/matrix", "[1,0,0,0, 0.5,1,0,0, 0,0,1,0, 0,0,0,1]");
    cd_model_data *model = sample_load(&file);
    assert_null(model->nodes.items[0].matrix);
    assert_memory_equal(&model->nodes.items[0].scale, (&(cd_vec3){-2, 3, 1}), sizeof(cd_vec3));
    assert_true(model->nodes.items[1].matrix->m[0][1] == 0.5);
    cd_shared_release(model);
}

static void a_scene_is_chosen_by_index_or_name(void **state) {
    (void)state;
    sample file = sample_create_rich();
    sample_set(&file, "scenes/-", "{'name': 'view', 'nodes': [3]}");
    const char *path = sample_save(&file), *choices[] = {"1", "view"};
    sample_free(&file);
    cd_error error;
    for (int i = 0; i < 2; i++) {
        cd_model_data *model;
        assert_ok(model = cd_model_data_read(path, &(cd_read_options){.scene = choices[i]}, &error), error);
        check_model(model);
        assert_true(model->nodes.count == 1 && model->skins.count == 0);
        assert_string_equal(model->nodes.items[0].name, "eye");
        cd_shared_release(model);
    }
    assert_null(cd_model_data_read(path, &(cd_read_options){.scene = "2"}, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "no scene \"2\"");
}

static void text_may_have_a_byte_order_mark_and_escaped_names(void **state) {
    (void)state;
    static const char *const names[][2] = {
        {"b%C3%BCro%201.bin", "b\xc3\xbcro 1.bin"}, {"100% wool.bin", "100% wool.bin"}, {".\\\\a.bin", "a.bin"}};
    for (size_t i = 0; i < CD_COUNT_OF(names); i++) {
        sample file = sample_create();
        sample_set(&file, "buffers/0/uri", "'%s'", names[i][0]);
        cd_error error;
        assert_ok(cd_file_write(scratch_path(names[i][1]), file.binary.items, file.binary.count, &error), error);
        char text[4096] = "\xef\xbb\xbf\r\n";
        size_t size = 5 + json_dumpb(file.root, text + 5, sizeof text - 5, JSON_INDENT(1));
        assert_ok(cd_file_write(scratch_path("text.glb"), text, size, &error), error); /* the suffix misleads */
        cd_model_data *model;
        assert_ok(model = cd_model_data_read(scratch_path("text.glb"), NULL, &error), error);
        expect_square(model);
        sample_free(&file);
    }
}

static void what_is_left_out_gives_a_warning(void **state) {
    (void)state;
    static const char *const changes[][3] = {
        {"images/0/uri", "'gone.png'", "gone.png"},
        {"images/0/uri", "'data:image/png;base64,iVBORw0KGgo='", "PNG image is damaged"},
        {"images/0/uri", "'data:image/ktx2;base64,q0tUWCAyMLs='", "KTX2 image is damaged"},
        {"images/0", "{'bufferView': 0}", "not a PNG"},
        {"images/0", "{}", "neither"},
        {"meshes/0/primitives/-", "{'attributes': {'NORMAL': 1}}", "no POSITION"},
        {"extensionsUsed", "['EXT_lights_ies', 'KHR_xmp_json_ld']", "EXT_lights_ies"},
        {"extensionsUsed", "['ACME_fur']", "ACME_fur"},
    };
    for (size_t i = 0; i < CD_COUNT_OF(changes); i++) {
        sample file = sample_create();
        sample_set(&file, changes[i][0], "%s", changes[i][1]);
        cd_model_data *model = sample_load(&file);
        expect_warning(model, changes[i][2]);
        expect_square(model);
    }
}

static void a_lost_emissive_map_does_not_glow(void **state) {
    (void)state;
    sample file = sample_create();
    sample_set(&file, "materials/0", "{'emissiveTexture': {'index': 0}, 'emissiveFactor': [1, 1, 1]}");
    sample_set(&file, "images/0/uri", "'gone.png'");
    cd_model_data *model = sample_load(&file);
    assert_true(model->materials.items[0].desc.emissive.r == 0);
    cd_shared_release(model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_textured_square),
        cmocka_unit_test(reads_every_component_type_with_a_stride_and_an_offset),
        cmocka_unit_test(strips_and_fans_keep_their_winding),
        cmocka_unit_test(a_primitive_may_use_a_few_of_many_vertices),
        cmocka_unit_test(colors_of_three_components_are_opaque),
        cmocka_unit_test(meshopt_views_are_decompressed),
        cmocka_unit_test(primitives_of_the_same_accessors_share_a_geometry),
        cmocka_unit_test(primitives_of_a_far_mesh_share_their_origin),
        cmocka_unit_test(reads_material_factors_samplers_and_transforms),
        cmocka_unit_test(a_high_uv_set_takes_a_free_place),
        cmocka_unit_test(any_two_uv_sets_reach_their_maps),
        cmocka_unit_test(reads_cameras_and_lights),
        cmocka_unit_test(reads_skins_morphs_and_animations),
        cmocka_unit_test(a_skeleton_outside_the_scene_is_added_bare),
        cmocka_unit_test(parents_come_first_and_siblings_keep_their_order),
        cmocka_unit_test(only_a_sheared_matrix_is_kept),
        cmocka_unit_test(a_scene_is_chosen_by_index_or_name),
        cmocka_unit_test(text_may_have_a_byte_order_mark_and_escaped_names),
        cmocka_unit_test(what_is_left_out_gives_a_warning),
        cmocka_unit_test(a_lost_emissive_map_does_not_glow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
