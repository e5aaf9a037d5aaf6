#include "support/device.h"

#include <stdio.h>
#include <stdlib.h>

static void print_problem(void *user, cd_log_level level, const char *message) {
    (void)user;
    if (level >= CD_LOG_WARNING)
        fprintf(stderr, "%s\n", message);
}

cd_gpu_desc test_gpu_desc(void) {
    return (cd_gpu_desc){.device = getenv("CANDELA_TEST_DEVICE"),
                         .validation = CD_ON,
                         .logger = {print_problem},
                         .pipeline_cache = CD_OFF};
}

cd_gpu *open_gpu(uint32_t simulate) {
    cd_error error;
    cd_gpu_desc desc = test_gpu_desc();
    desc.simulate = simulate;
    cd_gpu *gpu = cd_gpu_create(&desc, &error);
    assert_ok(gpu, error);
    return gpu;
}

void close_gpu(cd_gpu *gpu) {
    cd_error error;
    assert_ok(cd_gpu_destroy(gpu, &error), error);
}

cd_graph *open_graph(cd_gpu *gpu, cd_jobs *jobs) {
    cd_error error;
    cd_graph *graph = cd_graph_create(gpu, &(cd_graph_desc){jobs}, &error);
    assert_ok(graph, error);
    return graph;
}

void run_frame(cd_graph *graph) {
    cd_error error;
    assert_ok(cd_graph_submit(graph, &error), error);
    assert_ok(cd_graph_wait(graph, &error), error);
}

cd_buffer make_buffer(cd_gpu *gpu, cd_buffer_desc desc) {
    cd_error error;
    cd_buffer buffer = cd_buffer_create(gpu, &desc, &error);
    assert_ok(buffer.id, error);
    return buffer;
}

cd_image make_image(cd_gpu *gpu, cd_image_desc desc) {
    cd_error error;
    cd_image image = cd_image_create(gpu, &desc, &error);
    assert_ok(image.id, error);
    return image;
}

cd_pipeline make_pipeline(cd_gpu *gpu, cd_pipeline_desc desc) {
    cd_error error;
    cd_pipeline pipeline = cd_pipeline_create(gpu, &desc, &error);
    assert_ok(pipeline.id, error);
    return pipeline;
}
