/* Times the reading of model files, and shows how full their clusters are.
 *
 *     build/bench/load FILE...
 */
#include "asset/model.h"
#include "base/os/thread.h"

#include <stdio.h>

#define ROUNDS 3

static void describe(const char *path, const cd_model_data *model, double seconds) {
    size_t triangles = 0, vertices = 0, clusters = 0;
    double culled = 0; /* clusters that face away from a far eye, on average over all directions */
    for (size_t i = 0; i < model->meshes.count; i++) {
        for (uint32_t j = 0; j < model->meshes.items[i].primitive_count; j++) {
            const cd_geometry *geometry = model->meshes.items[i].primitives[j].geometry;
            triangles += geometry->triangle_count;
            vertices += geometry->vertex_count;
            clusters += geometry->cluster_count;
            for (uint32_t k = 0; k < geometry->cluster_count; k++)
                culled += (1 - geometry->clusters[k].cone_cutoff) / 2;
        }
    }
    double divisor = clusters ? (double)clusters : 1;
    printf("%s: %.1f ms, %zu nodes, %zu triangles; a cluster has %.1f triangles and %.1f vertices, and cones cull "
           "%.1f%%\n",
           path, 1000 * seconds, model->nodes.count, triangles, (double)triangles / divisor, (double)vertices / divisor,
           100 * culled / divisor);
    for (size_t i = 0; i < model->warnings.count; i++)
        printf("  warning: %s\n", model->warnings.items[i]);
}

static bool measure(const char *path, cd_jobs *jobs, cd_error *error) {
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = cd_seconds();
        cd_model_data *model = cd_model_data_read(path, &(cd_read_options){.jobs = jobs}, error);
        double seconds = cd_seconds() - start;
        if (!model)
            return false;
        best = round == 0 ? seconds : CD_MIN(best, seconds);
        if (round == ROUNDS - 1)
            describe(path, model, best);
        cd_shared_release(model);
    }
    return true;
}

int main(int count, char **words) {
    cd_error error;
    cd_jobs *jobs = cd_jobs_create(0, NULL);
    int status = 0;
    for (int i = 1; i < count; i++) {
        if (!measure(words[i], jobs, &error)) {
            fprintf(stderr, "%s\n", error.message);
            status = 1;
        }
    }
    cd_jobs_destroy(jobs);
    return status;
}
