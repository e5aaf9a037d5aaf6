/* The data that OBJ, MTL, PLY and STL files give, and how damaged ones are refused. */
#include "asset/polygons/scanner.h"
#include "asset/sample.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
#define PLY_HEADER                                                                                                     \
    "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"                  \
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
#define FACET "facet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n"

static const char *save(const char *name, const char *text) {
    assert_true(cd_file_write(scratch_path(name), text, strlen(text), NULL));
    return scratch_path(name);
}

static cd_model_data *load(const char *name, const char *text) {
    cd_error error;
    cd_model_data *model;
    assert_ok(model = cd_model_data_read(save(name, text), NULL, &error), error);
    check_model(model);
    return model;
}

static const cd_geometry *get_first(const cd_model_data *model) {
    return model->meshes.items[0].primitives[0].geometry;
}

static void numbers_are_read_as_the_c_library_reads_them(void **state) {
    (void)state;
    static const char *const formats[] = {"%.6f", "%.17g", "%+.3E", "%.30f"};
    for (int i = 0; i < 4000; i++) {
        char text[128];
        snprintf(text, sizeof text, formats[i % 4], sin(i) * pow(10, i % 61 - 30));
        cd_scanner scanner = cd_scanner_begin(&(cd_bytes){(uint8_t *)text, strlen(text)});
        double number, wanted = strtod(text, NULL);
        assert_true(cd_scanner_read_number(&scanner, &number));
        assert_true(fabs(number - wanted) <= 5e-16 * fabs(wanted));
    }
}

/* Only a right cut has no triangle that is turned over, and so the polygon's own area. */
static void check_area(const char *text, double wanted) {
    cd_model_data *model = load("a.obj", text);
    const cd_geometry *geometry = get_first(model);
    uint32_t *corners = list_corners(geometry);
    double area = 0;
    for (size_t i = 0; i < 3 * (size_t)geometry->triangle_count; i += 3) {
        cd_vec3 a = get_position(geometry, corners[i]);
        area += cd_vec3_length(cd_vec3_cross(cd_vec3_subtract(get_position(geometry, corners[i + 1]), a),
                                             cd_vec3_subtract(get_position(geometry, corners[i + 2]), a))) /
                2;
    }
    free(corners);
    cd_shared_release(model);
    assert_true(fabs(area - wanted) < 1e-5 * wanted);
}

static void polygons_of_any_shape_keep_their_area(void **state) {
    (void)state;
    check_area("v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4\nf 2 3 4 1\nf 4 3 2 1\n", 12);
    check_area("v 0 0 0\nv 0 3 0\nv 0 3 3\nv 0 0 3\nv 0 1 1\nv 0 1 2\nv 0 2 2\nv 0 2 1\nf 1 2 3 4 1 5 6 7 8 5\n", 8);
    check_area("v 0 0 0\nv 1 0 0\nv 2 0 0\nv 2 0 2\nv 1 0 2\nv 1 0 1\nv 0 0 1\nf 1 2 2 3 4 5 6 7 1\n", 3);
    for (int count = 5; count < 200; count += 7) { /* stars with rays of many lengths */
        char text[16384];
        size_t size = 0;
        double area = 0;
        for (int i = 0; i < count; i++) {
            double radius = 2 + sin(i * i), next = 2 + sin((i + 1) % count * ((i + 1) % count)),
                   step = 2 * CD_PI / count;
            size += (size_t)sprintf(text + size, "v %.9f %.9f 0\n", radius * cos(i * step), radius * sin(i * step));
            area += radius * next * sin(step) / 2;
        }
        for (int i = 0; i < count; i++)
            size += (size_t)sprintf(text + size, "%s %d", i ? "" : "f", i + 1);
        check_area(text, area);
    }
}

static void faces_of_one_smoothing_group_share_normals(void **state) {
    (void)state;
    static const struct {
        const char *groups[2];
        double z; /* of the normals on the fold, which is a right angle */
    } cases[] = {{{"1", "1"}, M_SQRT1_2}, {{"on", "on"}, M_SQRT1_2}, {{"1", "2"}, 1}};
    for (size_t i = 0; i < CD_COUNT_OF(cases); i++) {
        char text[256];
        snprintf(text, sizeof text, TRIANGLE "v 0 0 1\ns %s\nf 1 2 3\ns %s\nf 1 3 4\n", cases[i].groups[0],
                 cases[i].groups[1]);
        cd_model_data *model = load("a.obj", text);
        const cd_geometry *geometry = get_first(model);
        double highest = 0;
        for (uint32_t k = 0; k < geometry->vertex_count; k++)
            if (geometry->vertices[k].position.y == 1)
                highest = fmax(highest, unpack_direction(geometry->vertices[k].normal).z);
        assert_float_equal(highest, cases[i].z, 1e-3);
        cd_shared_release(model);
    }
    cd_model_data *flat = load("a.obj", TRIANGLE "s off\nf 1 2 3\n");
    assert_false(get_first(flat)->has_normals);
    cd_shared_release(flat);
}

static void objects_far_apart_each_keep_their_shape(void **state) {
    (void)state;
    cd_model_data *model =
        load("a.obj", TRIANGLE "f 1 2 3\no far\nv 5000000.001 0 0\nv 5000000.002 0 0\nv 5000000 .001 0\nf 4 5 6");
    const cd_geometry *far = model->meshes.items[1].primitives[0].geometry;
    assert_string_equal(model->nodes.items[1].name, "far");
    assert_true(fabs(far->origin.x + far->bounds.max.x - 5000000.002) < 1e-8);
    cd_shared_release(model);
}

static void a_library_gives_pbr_values_and_stands_in_for_phong_ones(void **state) {
    (void)state;
    save("m.mtl",
         "newmtl a\nKd .1 .2 .3\nKe 2\nPr 0.2\nPm 0.3\nPs 0.4\nPc 0.5\nPcr 0.6\naniso 0.7\nanisor 0.25\nd 1\nTr 1\n"
         "newmtl b\nKs 1 1 1\nNs 30\nTr 0.25\n");
    cd_model_data *model = load("a.obj", TRIANGLE "usemtl a\nf 1 2 3\nusemtl b\nf 1 2 3\nmtllib gone.mtl m.mtl\n");
    const cd_material_desc *a = &model->materials.items[0].desc, *b = &model->materials.items[1].desc;
    const float pairs[][2] = {{a->base_color.b, 0.3F},
                              {a->emissive.g, 2},
                              {a->roughness, 0.2F},
                              {a->metallic, 0.3F},
                              {a->sheen_color.r, 0.4F},
                              {a->clearcoat, 0.5F},
                              {a->clearcoat_roughness, 0.6F},
                              {a->anisotropy, 0.7F},
                              {a->anisotropy_rotation, (float)CD_PI / 2},
                              {a->alpha, 1},
                              {b->roughness, 0.5F},
                              {b->alpha, 0.75F}};
    for (size_t i = 0; i < CD_COUNT_OF(pairs); i++)
        assert_float_equal(pairs[i][0], pairs[i][1], 1e-6);
    assert_int_equal(b->alpha_mode, CD_ALPHA_BLEND);
    assert_int_equal(model->warnings.count, 1);
    cd_shared_release(model);
}

static void separate_roughness_and_metallic_maps_are_packed(void **state) {
    (void)state;
    uint8_t grey[] = {[2] = 3, [12] = 1, [14] = 1, [16] = 8, [18] = 51};
    assert_true(cd_file_write(scratch_path("r.tga"), grey, sizeof grey, NULL));
    grey[18] = 204;
    assert_true(cd_file_write(scratch_path("m.tga"), grey, sizeof grey, NULL));
    save("m.mtl", "newmtl a\nmap_Pr r.tga\nmap_Pm m.tga\n");
    cd_model_data *model = load("a.obj", "mtllib m.mtl\nusemtl a\n" TRIANGLE "f 1 2 3\n");
    const cd_model_material *material = &model->materials.items[0];
    assert_memory_equal((uint8_t *)model->images.items[material->images[CD_MAP_METALLIC_ROUGHNESS]]->data + 1,
                        ((uint8_t[]){51, 204}), 2);
    assert_true(material->desc.roughness == 1 && material->desc.metallic == 1);
    cd_shared_release(model);
}

static void every_way_to_write_a_triangle_gives_that_triangle(void **state) {
    (void)state;
    static const char *const files[][2] = {
        {"A.OBJ", "\xef\xbb\xbfv\t0 0 0\r\n  v 1.0E+0  0 0 1 \r\n\r\nv 0 +1. -0 # corner\r\nf 1 2 \\\r\n 3"},
        {"a.obj", "f 1/1/1 2/1/1 3/1/1\rv 0 0 0\rv 1,0 0 0\rv 0 1 0\r"},
        {"a.obj", TRIANGLE "vn -nan(ind) 1.#QNAN0 inf\nvt 0\nf 1//1 2// 3/1/\n"},
        {"a.txt", "# no suffix says what this is\n" TRIANGLE "f 1 2 3\n"},
        {"a.ply", PLY_HEADER "0 0 0\n1 0 0\n\n0 1 0\n3 0 1 2"},
        {"a.stl", "solid\n" FACET "endsolid"},
        {"a.stl", " SOLID vertex 1 FACET NORMAL 0 0 1 OUTER LOOP VERTEX 0 0 0 VERTEX 1 0 0 VERTEX 0 1 0 ENDLOOP "
                  "ENDFACET ENDSOLID"},
    };
    for (size_t i = 0; i < CD_COUNT_OF(files); i++) {
        cd_model_data *model = load(files[i][0], files[i][1]);
        const cd_geometry *geometry = get_first(model);
        assert_true(geometry->triangle_count == 1 && geometry->bounds.max.x == 1 && geometry->bounds.max.y == 1);
        assert_true(geometry->clusters[0].cone_axis.z > 0.99);
        assert_int_equal(model->warnings.count, 0);
        cd_shared_release(model);
    }
}

static void a_damaged_file_is_refused_with_its_place_and_cause(void **state) {
    (void)state;
    static const char *const files[][3] = {
        {"a.obj", TRIANGLE "f 1 2 4\n", "line 4: the vertex index 4 is out of range"},
        {"a.obj", TRIANGLE "f 1 2 4294967297\n", "index 4294967297 is out of range"},
        {"a.obj", TRIANGLE "f 1 2 -4\n", "index -4 reaches back"},
        {"a.obj", TRIANGLE "f 0 1 2\n", "\"0\" stands where a vertex index from 1"},
        {"a.obj", TRIANGLE "f 1 2", "cut short"},
        {"a.obj", "v 0 0 0\r\nv 1 x 0\r\n", "line 2: \"x\""},
        {"a.obj", "v 1,2,3\n", "\"1,2,3\""},
        {"a.obj", "v nan 0 0\n" TRIANGLE "f 1 2 3\n", "not finite"},
        {"a.obj", "<!DOCTYPE html>\n", "no vertices"},
        {"a.ply", PLY_HEADER "0 0 0\n1 0 0\n0 1 0\n3 0 1 3\n", "face 0 has the vertex index 3"},
        {"a.ply", PLY_HEADER "0 0 0\n1 0 0\n0 1 0\n3 0 1\n", "cut short in face 0"},
        {"a.ply", PLY_HEADER "0 0 0\n1 0 0\n0 1 0\n-3 0 1 2\n", "length -3"},
        {"a.ply", "ply\nformat ascii 1.0\nelement vertex 2000000000\nproperty float x\nend_header\n0",
         "count of 2000000000"},
        {"a.ply", "ply\nformat ascii 1.0\nelement vertex 1\n", "no end_header"},
        {"a.stl", "solid a\n" FACET "facet normal 0 0 1\nouter loop\nvertex 0 0 0\n", "cut short"},
        {"a.stl", FACET FACET, "cut short: its header has a count"},
        {"a.xyz", "hello", "not glTF, OBJ, PLY, STL, OFF, FBX, COLLADA, 3MF or 3DS"},
    };
    for (size_t i = 0; i < CD_COUNT_OF(files); i++) {
        cd_error error;
        assert_null(cd_model_data_read(save(files[i][0], files[i][1]), NULL, &error));
        assert_error(error, CD_ERROR_FORMAT, files[i][2]);
        assert_error(error, CD_ERROR_FORMAT, files[i][0]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_as_the_c_library_reads_them),
        cmocka_unit_test(polygons_of_any_shape_keep_their_area),
        cmocka_unit_test(faces_of_one_smoothing_group_share_normals),
        cmocka_unit_test(objects_far_apart_each_keep_their_shape),
        cmocka_unit_test(a_library_gives_pbr_values_and_stands_in_for_phong_ones),
        cmocka_unit_test(separate_roughness_and_metallic_maps_are_packed),
        cmocka_unit_test(every_way_to_write_a_triangle_gives_that_triangle),
        cmocka_unit_test(a_damaged_file_is_refused_with_its_place_and_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
