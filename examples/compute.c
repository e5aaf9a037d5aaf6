/* Adds up a million numbers on the GPU: each group sums its share in shared memory, and the host reads the total. */
#include <candela/graph.h>

#include <stdio.h>

#define COUNT (1u << 20)
#define GROUP 256

static const char *const source = "#include \"candela/glsl/bindless.glsl\"\n"
                                  "layout(local_size_x_id = 0) in;\n"
                                  "layout(buffer_reference, scalar) buffer Words { uint at[]; };\n"
                                  "layout(push_constant) uniform Arguments { Words numbers, total; };\n"
                                  "shared uint sums[gl_WorkGroupSize.x];\n"
                                  "void main() {\n"
                                  "    uint thread = gl_LocalInvocationID.x;\n"
                                  "    sums[thread] = numbers.at[gl_GlobalInvocationID.x];\n"
                                  "    for (uint step = gl_WorkGroupSize.x / 2; step > 0; step /= 2) {\n"
                                  "        barrier();\n"
                                  "        if (thread < step)\n"
                                  "            sums[thread] += sums[thread + step];\n"
                                  "    }\n"
                                  "    if (thread == 0)\n"
                                  "        atomicAdd(total.at[0], sums[0]);\n"
                                  "}\n";

typedef struct sum_pass {
    cd_pipeline pipeline;
    cd_graph_buffer numbers, total;
} sum_pass;

static void record_sum(cd_commands *commands, const cd_pass *pass, void *user) {
    const sum_pass *sum = user;
    uint64_t arguments[] = {cd_pass_get_address(pass, sum->numbers), cd_pass_get_address(pass, sum->total)};
    cd_commands_set_pipeline(commands, sum->pipeline);
    cd_commands_push(commands, arguments, sizeof arguments);
    cd_commands_dispatch(commands, COUNT / GROUP, 1, 1);
}

static bool add_up(cd_gpu *gpu, const uint32_t *values, uint32_t *result, cd_error *error) {
    cd_pipeline_desc shader = {
        .label = "sum", .glsl.source = source, .constants = (uint32_t[]){GROUP}, .constant_count = 1};
    cd_pipeline pipeline = cd_pipeline_create(gpu, &shader, error);
    cd_buffer numbers =
        cd_buffer_create(gpu, &(cd_buffer_desc){"numbers", COUNT * sizeof *values, .data = values}, error);
    cd_buffer total = cd_buffer_create(gpu, &(cd_buffer_desc){"total", sizeof *result, .data = &(uint32_t){0}}, error);
    cd_graph *graph = cd_graph_create(gpu, NULL, error);
    bool ok = pipeline.id && numbers.id && total.id && graph;
    if (ok) {
        sum_pass sum = {pipeline, cd_graph_import_buffer(graph, numbers), cd_graph_import_buffer(graph, total)};
        cd_pass *pass = cd_graph_add_pass(graph, "sum", record_sum, &sum);
        cd_pass_read(pass, sum.numbers, CD_ACCESS_COMPUTE_LOAD);
        cd_pass_write(pass, sum.total, CD_ACCESS_COMPUTE_LOAD | CD_ACCESS_COMPUTE_STORE);
        ok = cd_graph_submit(graph, error) && cd_buffer_read(gpu, total, 0, result, sizeof *result, error);
    }
    cd_graph_destroy(graph);
    cd_buffer_destroy(gpu, total);
    cd_buffer_destroy(gpu, numbers);
    cd_pipeline_destroy(gpu, pipeline);
    return ok;
}

int main(void) {
    static uint32_t values[COUNT];
    uint32_t expected = 0, total = 0;
    for (uint32_t i = 0; i < COUNT; i++)
        expected += values[i] = i % 1000;

    cd_error error;
    cd_gpu *gpu = cd_gpu_create(&(cd_gpu_desc){.validation = CD_ON}, &error);
    bool ok = gpu && add_up(gpu, values, &total, &error);
    if (!cd_gpu_destroy(gpu, ok ? &error : NULL) || !ok) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("The GPU says %u, and the CPU says %u.\n", total, expected);
    return total != expected;
}
