/* A validated device for tests. CANDELA_TEST_DEVICE chooses it, as --device does. */
#ifndef TESTS_DEVICE_H
#define TESTS_DEVICE_H

#include "support/support.h"

#include <candela/graph.h>

#define SIMULATE_DISCRETE (CD_SIMULATE_SEPARATE_QUEUES | CD_SIMULATE_SEPARATE_MEMORY)

/* Validation is on, and its messages are printed. */
cd_gpu_desc test_gpu_desc(void);
/* `simulate` is cd_simulate bits. */
cd_gpu *open_gpu(uint32_t simulate);
/* Fails the test on any validation message or leak. */
void close_gpu(cd_gpu *gpu);

cd_graph *open_graph(cd_gpu *gpu, cd_jobs *jobs);
/* Submits, and waits. */
void run_frame(cd_graph *graph);
cd_buffer make_buffer(cd_gpu *gpu, cd_buffer_desc desc);
cd_image make_image(cd_gpu *gpu, cd_image_desc desc);
cd_pipeline make_pipeline(cd_gpu *gpu, cd_pipeline_desc desc);

#endif
