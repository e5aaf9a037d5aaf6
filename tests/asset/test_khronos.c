/* Khronos's sample models, where they lie beside the checkout. */
#include "asset/sample.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define MODELS "../shared/assets/gltf/"

static glob_t find_models(const char *pattern) {
    glob_t found;
    if (glob(pattern, GLOB_BRACE, NULL, &found) != 0)
        skip();
    return found;
}

static void every_model_loads(void **state) {
    (void)state;
    glob_t found = find_models(MODELS "*/*/*.gl[tb]*");
    cd_jobs *jobs = cd_jobs_create(0, NULL);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        cd_error error;
        cd_model_data *model = cd_model_data_read(found.gl_pathv[i], &(cd_read_options){.jobs = jobs}, &error);
        assert_ok(model, error);
        check_model(model);
        for (size_t j = 0; j < model->warnings.count; j++)
            assert_null(strstr(model->warnings.items[j], ": image "));
        cd_shared_release(model);
    }
    cd_jobs_destroy(jobs);
    globfree(&found);
}

/* Builds the geometry again without its tangents, which ride along in two morph targets, and counts the vertices
 * whose new tangent has the same sign and lies within two degrees. */
static void compare_tangents(const cd_geometry *given, size_t *alike, size_t *total) {
    size_t count = given->vertex_count;
    float (*values)[3] = calloc(4 * count, sizeof *values);
    assert_non_null(values);
    for (size_t i = 0; i < count; i++) {
        cd_vec3 n = unpack_direction(given->vertices[i].normal), t = unpack_direction(given->tangents[i]);
        memcpy(values[i], &given->vertices[i].position, 12);
        memcpy(values[count + i], (float[]){(float)n.x, (float)n.y, (float)n.z}, 12);
        memcpy(values[2 * count + i], (float[]){(float)t.x, (float)t.y, (float)t.z}, 12);
        values[3 * count + i][0] = (float)(given->tangents[i] & 1);
    }
    uint32_t *corners = list_corners(given);
    cd_geometry_source source = {
        given->vertex_count,    given->triangle_count,    corners,
        .positions = values[0], .normals = values[count], .uvs = {&given->uvs[0]->x},
        .needs_tangents = true, .morph_count = 2,         .morph_positions = values[2 * count]};
    cd_error error;
    cd_geometry *made;
    assert_ok(made = cd_geometry_build(&source, NULL, &error), error);
    for (size_t i = 0; i < made->vertex_count; i++) {
        const float *t = &made->morph_positions[3 * i], *sign = &made->morph_positions[3 * (made->vertex_count + i)];
        double cosine = cd_vec3_dot(unpack_direction(made->tangents[i]), (cd_vec3){t[0], t[1], t[2]});
        *alike += cosine > cos(2 * CD_PI / 180) && (*sign != 0) == (made->tangents[i] & 1);
    }
    *total += made->vertex_count;
    cd_shared_release(made);
    free(corners);
    free(values);
}

/* These store tangents from exporters that use MikkTSpace. */
static void generated_tangents_match_those_that_models_ship(void **state) {
    (void)state;
    glob_t found =
        find_models(MODELS "{AlphaBlendModeTest,AnisotropyStrengthTest,LightsPunctualLamp,SheenCloth}/*/*.gl[tb]*");
    for (size_t i = 0; i < found.gl_pathc; i++) {
        cd_error error;
        cd_model_data *model;
        assert_ok(model = cd_model_data_read(found.gl_pathv[i], NULL, &error), error);
        size_t alike = 0, total = 0;
        for (size_t j = 0; j < model->meshes.count; j++) {
            const cd_model_mesh *mesh = &model->meshes.items[j];
            for (uint32_t k = 0; k < mesh->primitive_count; k++)
                if (mesh->primitives[k].geometry->tangents)
                    compare_tangents(mesh->primitives[k].geometry, &alike, &total);
        }
        print_message("%s: %zu of %zu tangents agree\n", found.gl_pathv[i], alike, total);
        assert_true(total > 0 && 100 * alike >= 99 * total);
        cd_shared_release(model);
    }
    globfree(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_model_loads),
        cmocka_unit_test(generated_tangents_match_those_that_models_ship),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
