#include "asset/sample.h"
#include "asset/torus.h"
#include "support/random.h"

#include <math.h>
#include <stdlib.h>

static cd_geometry *build(const cd_geometry_source *source, cd_jobs *jobs) {
    cd_error error;
    cd_geometry *geometry;
    assert_ok(geometry = cd_geometry_build(source, jobs, &error), error);
    check_geometry(geometry);
    return geometry;
}

/* The same for the three rotations of a triangle, and another for its mirror image. */
static uint64_t hash_triangle(const uint32_t *v) {
    uint64_t sum = 0;
    for (int i = 0; i < 3; i++) {
        uint64_t edge = ((uint64_t)v[i] << 32 | v[(i + 1) % 3]) * 0x9e3779b97f4a7c15u;
        sum += (edge ^ edge >> 29) * 0xbf58476d1ce4e5b9u;
    }
    return sum * (sum >> 31 | 1);
}

static void every_triangle_is_kept_in_full_clusters(void **state) {
    (void)state;
    const uint32_t sides[] = {3, 50, 150, 365}; /* one cluster, one piece, several, and a fine mesh */
    for (size_t s = 0; s < CD_COUNT_OF(sides); s++) {
        torus shape = make_torus(sides[s]);
        cd_geometry *geometry = build(&shape.source, NULL);
        assert_int_equal(geometry->triangle_count, shape.source.triangle_count);
        assert_true(geometry->cluster_count <= geometry->triangle_count / 120 + 1);
        uint32_t *corners = list_corners(geometry);
        uint64_t difference = 0;
        for (size_t i = 0; i < 3 * (size_t)geometry->triangle_count; i++) {
            cd_float2 uv = geometry->uvs[0][corners[i]];
            const cd_vertex *vertex = &geometry->vertices[corners[i]];
            corners[i] = (uint32_t)uv.y * sides[s] + (uint32_t)uv.x;
            const float *normal = &shape.source.normals[3 * corners[i]];
            assert_memory_equal(&vertex->position, &shape.source.positions[3 * corners[i]], 12);
            cd_vec3 lost =
                cd_vec3_subtract(unpack_direction(vertex->normal), (cd_vec3){normal[0], normal[1], normal[2]});
            assert_true(cd_vec3_length(lost) < 1e-4);
            if (i % 3 == 2)
                difference += hash_triangle(&corners[i - 2]) - hash_triangle(&shape.source.indices[i - 2]);
        }
        assert_int_equal(difference, 0);
        free(corners);
        cd_shared_release(geometry);
        cd_arena_free(&shape.arena);
    }
}

static void cones_cull_much_and_only_back_faces(void **state) {
    (void)state;
    torus shape = make_torus(128);
    cd_geometry *geometry = build(&shape.source, NULL);
    uint32_t *corners = list_corners(geometry);
    uint64_t seed = 1;
    size_t culled = 0, eyes = 100;
    for (size_t round = 0; round < eyes; round++) {
        cd_vec3 eye = {random_between(&seed, -9, 9), random_between(&seed, -9, 9), random_between(&seed, -9, 9)};
        for (const cd_cluster *c = geometry->clusters; c < geometry->clusters + geometry->cluster_count; c++) {
            cd_vec3 away = cd_vec3_subtract((cd_vec3){c->center.x, c->center.y, c->center.z}, eye);
            cd_vec3 axis = {c->cone_axis.x, c->cone_axis.y, c->cone_axis.z};
            if (cd_vec3_dot(away, axis) <= c->cone_cutoff * cd_vec3_length(away) + c->radius)
                continue;
            culled++;
            for (size_t i = c->first_triangle; i < c->first_triangle + (c->counts >> 8); i++) {
                cd_vec3 a = get_position(geometry, corners[3 * i]);
                cd_vec3 normal = cd_vec3_cross(cd_vec3_subtract(get_position(geometry, corners[3 * i + 1]), a),
                                               cd_vec3_subtract(get_position(geometry, corners[3 * i + 2]), a));
                assert_true(cd_vec3_dot(normal, cd_vec3_subtract(eye, a)) < 0);
            }
        }
    }
    assert_true(culled > eyes * geometry->cluster_count / 4); /* about half of the faces look away */
    free(corners);
    cd_shared_release(geometry);
    cd_arena_free(&shape.arena);
}

static void threads_do_not_change_the_result(void **state) {
    (void)state;
    torus shape = make_torus(200);
    cd_jobs *jobs = cd_jobs_create(5, NULL);
    cd_geometry *alone = build(&shape.source, NULL), *together = build(&shape.source, jobs);
    assert_int_equal(alone->cluster_count, together->cluster_count);
    assert_memory_equal(alone->clusters, together->clusters, alone->cluster_count * sizeof(cd_cluster));
    assert_memory_equal(alone->vertices, together->vertices, alone->vertex_count * sizeof(cd_vertex));
    assert_memory_equal(alone->triangles, together->triangles, alone->triangle_count * sizeof(uint32_t));
    cd_shared_release(alone);
    cd_shared_release(together);
    cd_jobs_destroy(jobs);
    cd_arena_free(&shape.arena);
}

static void triangles_all_in_one_point_are_clustered(void **state) {
    (void)state;
    static const float zeros[40000][9];
    cd_geometry *geometry = build(&(cd_geometry_source){120000, 40000, .positions = zeros[0]}, NULL);
    assert_int_equal(geometry->triangle_count, 40000);
    cd_shared_release(geometry);
}

static const float square[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0};

static void only_identical_vertices_are_welded(void **state) {
    (void)state;
    cd_geometry_source source = {6, 2, .positions = square};
    cd_geometry *geometry = build(&source, NULL);
    assert_true(geometry->vertex_count == 4 && !geometry->has_normals);
    cd_shared_release(geometry);

    const float offsets[2][6][3] = {[1][4][2] = 1};
    source.morph_count = 2;
    source.morph_positions = (const float *)offsets;
    geometry = build(&source, NULL);
    assert_int_equal(geometry->vertex_count, 5);
    cd_shared_release(geometry);
}

static void far_positions_are_recentred_exactly(void **state) {
    (void)state;
    const float positions[] = {500000.3f, -7e6f, 0.001f, 500001.7f, -7e6f, 0.1f, 500000.9f, -6999999.5f, 0.7f};
    cd_geometry *geometry = build(&(cd_geometry_source){3, 1, .origin = {0.125, 0, 0}, .positions = positions}, NULL);
    assert_true(geometry->origin.z == 0 && geometry->bounds.max.x < 1 && geometry->bounds.min.y > -1);
    for (size_t i = 0; i < 3; i++) {
        uint32_t vertex = find_vertex(geometry, positions[3 * i] + 0.125, positions[3 * i + 1]);
        assert_true(get_position(geometry, vertex).z == positions[3 * i + 2]);
    }
    cd_shared_release(geometry);
}

static void skinned_geometry_has_no_origin(void **state) {
    (void)state;
    const uint16_t joints[24] = {5};
    const float weights[24] = {NAN};
    cd_geometry_source source = {6, 2, .origin = {900, 0, 0}, .positions = square};
    source.joint_sets = 1, source.joints = joints, source.weights = weights;
    cd_geometry *geometry = build(&source, NULL);
    assert_true(geometry->origin.x == 0 && geometry->bounds.max.x == 901 && geometry->joint_count == 1);
    cd_shared_release(geometry);
}

static void expect_direction(uint32_t packed, cd_vec3 wanted) {
    assert_true(cd_vec3_length(cd_vec3_subtract(unpack_direction(packed), cd_vec3_normalize(wanted))) < 2e-4);
}

static void unusable_normals_and_tangents_are_mended(void **state) {
    (void)state;
    const float normals[18] = {NAN, 0, 0, 0, 0, 9, 0, INFINITY, 0}, tangents[24] = {0, 0, 0, 0, 0, 0, 1, 1};
    cd_geometry *geometry =
        build(&(cd_geometry_source){6, 2, .positions = square, .normals = normals, .tangents = tangents}, NULL);
    for (uint32_t i = 0; i < geometry->vertex_count; i++) {
        expect_direction(geometry->vertices[i].normal, (cd_vec3){0, 0, 1});
        assert_true(fabs(unpack_direction(geometry->tangents[i]).z) < 1e-3);
    }
    cd_shared_release(geometry);
}

/* In glTF, cross(normal, tangent) * w points up the image, where v falls. */
static void tangents_split_where_the_texture_is_mirrored(void **state) {
    (void)state;
    const float positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, -1, 0, 0}, uvs[] = {0, 1, 1, 1, 0, 0, 1, 1};
    cd_geometry_source source = {4, 2, (uint32_t[]){0, 1, 2, 0, 2, 3}, .positions = positions, .uvs = {NULL, uvs}};
    source.needs_tangents = true, source.tangent_uv_set = 1;
    cd_geometry *geometry = build(&source, NULL);
    assert_true(geometry->vertex_count == 6 && geometry->has_normals);
    uint32_t *corners = list_corners(geometry);
    for (int i = 0; i < 6; i++) {
        double side = 0;
        for (int k = 0; k < 3; k++)
            side += get_position(geometry, corners[i / 3 * 3 + k]).x;
        expect_direction(geometry->vertices[corners[i]].normal, (cd_vec3){0, 0, 1});
        expect_direction(geometry->tangents[corners[i]], (cd_vec3){side, 0, 0});
        assert_int_equal(geometry->tangents[corners[i]] & 1, side < 0);
    }
    free(corners);
    cd_shared_release(geometry);
}

/* At the origin, a corner of 90 degrees has u along +X, and a much larger one of 45 degrees has it along (1, 1). */
static void tangents_are_weighted_by_angle(void **state) {
    (void)state;
    const float positions[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, -9, 9, 0}, normals[] = {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1};
    const float uvs[] = {0, 0, 1, 0, 0, -1, -9, -18};
    cd_geometry_source source = {4, 2, (uint32_t[]){0, 1, 2, 0, 2, 3}, .positions = positions, .normals = normals};
    source.uvs[0] = uvs, source.needs_tangents = true;
    cd_geometry *geometry = build(&source, NULL);
    expect_direction(geometry->tangents[find_vertex(geometry, 0, 0)], (cd_vec3){2 + sqrt(0.5), sqrt(0.5), 0});
    cd_shared_release(geometry);
}

static void wrong_sources_are_refused(void **state) {
    (void)state;
    cd_error error;
    assert_null(cd_geometry_build(&(cd_geometry_source){6, 0, .positions = square}, NULL, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "at least one triangle");
    assert_null(cd_geometry_build(&(cd_geometry_source){5, 2, .positions = square}, NULL, &error));
    assert_error(error, CD_ERROR_ARGUMENT, "more than 5 vertices");
    assert_null(
        cd_geometry_build(&(cd_geometry_source){6, 1, (uint32_t[]){0, 1, 6}, .positions = square}, NULL, &error));
    assert_error(error, CD_ERROR_FORMAT, "index 6");
    assert_null(cd_geometry_build(&(cd_geometry_source){3, 1, .positions = (float[9]){1e30f}}, NULL, &error));
    assert_error(error, CD_ERROR_FORMAT, "farther out");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_triangle_is_kept_in_full_clusters),
        cmocka_unit_test(cones_cull_much_and_only_back_faces),
        cmocka_unit_test(threads_do_not_change_the_result),
        cmocka_unit_test(triangles_all_in_one_point_are_clustered),
        cmocka_unit_test(only_identical_vertices_are_welded),
        cmocka_unit_test(far_positions_are_recentred_exactly),
        cmocka_unit_test(skinned_geometry_has_no_origin),
        cmocka_unit_test(unusable_normals_and_tangents_are_mended),
        cmocka_unit_test(tangents_split_where_the_texture_is_mirrored),
        cmocka_unit_test(tangents_are_weighted_by_angle),
        cmocka_unit_test(wrong_sources_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
