/* Runs random frames on the device, three in flight at once, and compares what they leave with a model on the CPU.
 * Each pass fills what it writes with a hash of the first word of all that it reads. */
#include "graph/random_frame.h"
#include "support/device.h"

#include <stdio.h>

#define SEEDS 100
#define SLOTS 4 /* what is written, then up to three reads */

static const char *const source =
    "#include \"candela/glsl/bindless.glsl\"\n"
    "layout(buffer_reference, scalar) buffer Words { uint at[]; };\n"
    "struct Slot { Words words; uint image, size; };\n"
    "layout(push_constant, scalar) uniform Arguments { Slot slots[4]; uint count, salt; };\n"
    "uint mix_in(uint value, Slot slot) {\n"
    "    if (slot.image == ~0u) return 31 * value + slot.words.at[0];\n"
    "    return 31 * value + texelFetch(cd_utextures_2d[slot.image], ivec2(0), 0).x;\n"
    "}\n"
    "uint gather() {\n"
    "    uint value = salt;\n"
    "    if (count > 1) value = mix_in(value, slots[1]);\n"
    "    if (count > 2) value = mix_in(value, slots[2]);\n"
    "    if (count > 3) value = mix_in(value, slots[3]);\n"
    "    return value;\n"
    "}\n"
    "#pragma stage compute\n"
    "layout(local_size_x = 64) in;\n"
    "void main() {\n"
    "    uint value = gather(), size = slots[0].size, image = slots[0].image;\n"
    "    for (uint i = gl_LocalInvocationID.x; i < (image == ~0u ? size : size * size); i += 64)\n"
    "        if (image == ~0u) slots[0].words.at[i] = value;\n"
    "        else imageStore(cd_uimages_2d[image], ivec2(i % size, i / size), uvec4(value));\n"
    "}\n"
    "#pragma stage vertex\n"
    "void main() { gl_Position = vec4(4 * (gl_VertexIndex & 1) - 1, 2 * (gl_VertexIndex & 2) - 1, 0, 1); }\n"
    "#pragma stage fragment\n"
    "#ifdef ATTACHED\n"
    "layout(location = 0) out uint pixel;\n"
    "void main() { pixel = gather(); }\n"
    "#else\n"
    "void main() { slots[0].words.at[0] = gather(); }\n"
    "#endif\n";

typedef struct arguments {
    struct {
        uint64_t words;
        uint32_t image, size;
    } slots[SLOTS];
    uint32_t count, salt;
} arguments;

/* Recording only reads these. */
static cd_gpu *gpu;
static cd_pipeline compute, draw_to_image, draw_to_buffer;
static cd_buffer spare; /* lavapipe loads from an address even in a branch that no thread takes */
static const model_frame *current;
static model_handles handles;

static void record_copy(cd_commands *commands, const cd_pass *pass, const model_pass *model) {
    const model_use *to = &model->uses[0], *from = &model->uses[1];
    uint64_t target = handles[to->resource][0], origin = handles[from->resource][0];
    if (current->resources[to->resource].is_image) {
        cd_commands_clear_image(commands, cd_pass_get_image(pass, (cd_graph_image){target}), to->range,
                                (double[4]){model->salt});
        return;
    }
    cd_buffer buffer = cd_pass_get_buffer(pass, (cd_graph_buffer){target});
    if (model->use_count == 1)
        cd_commands_fill_buffer(commands, buffer, 0, current->resources[to->resource].size, model->salt);
    else if (current->resources[from->resource].is_image)
        cd_commands_copy_image_to_buffer(commands, cd_pass_get_image(pass, (cd_graph_image){origin}), from->range.mip,
                                         buffer, 0);
    else
        cd_commands_copy_buffer(commands, cd_pass_get_buffer(pass, (cd_graph_buffer){origin}), 0, buffer, 0, 8192);
}

static void record(cd_commands *commands, const cd_pass *pass, void *user) {
    const model_pass *model = user;
    if (model->kind == KIND_COPY) {
        record_copy(commands, pass, model);
        return;
    }
    arguments push = {.count = model->use_count, .salt = model->salt};
    for (uint32_t i = 0; i < SLOTS; i++) {
        push.slots[i].words = cd_buffer_get_address(gpu, spare);
        push.slots[i].image = CD_NO_INDEX;
    }
    for (uint32_t i = 0; i < model->use_count; i++) {
        const model_use *use = &model->uses[i];
        const model_resource *resource = &current->resources[use->resource];
        cd_graph_image image = {handles[use->resource][0]};
        push.slots[i].size = resource->is_image ? resource->side >> use->range.mip : resource->size / 4;
        if (!resource->is_image)
            push.slots[i].words = cd_pass_get_address(pass, (cd_graph_buffer){image.id});
        else if (use->role == ROLE_READ)
            push.slots[i].image = cd_pass_get_range_index(pass, image, use->range, CD_USAGE_SAMPLED);
        else if (use->role == ROLE_WRITE)
            push.slots[i].image = cd_pass_get_storage_index(pass, image);
    }
    bool attached = model->uses[0].role == ROLE_COLOR;
    cd_commands_set_pipeline(commands, model->kind == KIND_COMPUTE ? compute
                                       : attached                  ? draw_to_image
                                                                   : draw_to_buffer);
    cd_commands_push(commands, &push, sizeof push);
    if (model->kind == KIND_COMPUTE)
        cd_commands_dispatch(commands, 1, 1, 1);
    else
        cd_commands_draw(commands, 3, 1);
}

typedef uint32_t part_values[MODEL_PARTS];

static void simulate(const model_frame *frame, part_values imports[MODEL_IMPORTS]) {
    part_values values[MODEL_RESOURCES][MODEL_PASSES + 1] = {0};
    for (uint32_t i = 0; i < MODEL_IMPORTS; i++)
        memcpy(values[i][0], imports[i], sizeof(part_values));
    for (const model_pass *pass = frame->passes; pass < frame->passes + frame->pass_count; pass++) {
        uint32_t value = pass->salt;
        for (const model_use *use = pass->uses + 1; use < pass->uses + pass->use_count; use++) {
            int part = __builtin_ctz(model_parts(&frame->resources[use->resource], use->range));
            value = (pass->kind == KIND_COPY ? 0 : 31 * value) + values[use->resource][use->version][part];
        }
        const model_use *to = pass->uses;
        uint32_t parts = model_parts(&frame->resources[to->resource], to->range);
        part_values *versions = &values[to->resource][to->version];
        for (uint32_t part = 0; part < MODEL_PARTS; part++)
            versions[1][part] = parts >> part & 1 ? value : versions[0][part];
        if (to->resource < MODEL_IMPORTS)
            memcpy(imports[to->resource], versions[1], sizeof(part_values));
    }
}

static uint64_t make_import(const model_resource *model) {
    static const uint32_t zeros[10000];
    cd_image_desc image = describe_model_image(model);
    image.usage = CD_USAGE_SAMPLED | CD_USAGE_STORAGE | CD_USAGE_ATTACHMENT;
    image.data = zeros;
    cd_buffer_desc buffer = {"import", model->size, model->on_host ? CD_MEMORY_HOST_READ : CD_MEMORY_DEVICE, zeros};
    return model->is_image ? make_image(gpu, image).id : make_buffer(gpu, buffer).id;
}

static void check_import(uint32_t seed, const model_resource *model, uint64_t handle, const part_values expected) {
    for (uint32_t part = 0; part < model->mips * model->layers; part++) {
        cd_error error;
        uint32_t words[32 * 32], mip = part / model->layers, side = model->side >> mip;
        cd_image_range range = {mip, 1, part % model->layers, 1};
        assert_ok(model->is_image
                      ? cd_image_read(gpu, (cd_image){handle}, range, words, sizeof *words * side * side, &error)
                      : cd_buffer_read(gpu, (cd_buffer){handle}, 0, words, sizeof *words, &error),
                  error);
        for (uint32_t i = 0; i < (model->is_image ? side * side : 1); i++)
            if (words[i] != expected[part])
                fail_msg("seed %u: part %u holds %u, not %u", seed, part, words[i], expected[part]);
    }
}

static uint32_t run_frames(cd_graph *graph, uint32_t seed) {
    model_frame frames[MODEL_FRAMES];
    make_random_frames(seed, true, frames);
    const model_resource *models = frames->resources;
    uint64_t imports[MODEL_IMPORTS];
    for (uint32_t i = 0; i < MODEL_IMPORTS; i++)
        imports[i] = make_import(&models[i]);
    part_values expected[MODEL_IMPORTS] = {0};
    uint32_t submitted = 0;
    for (model_frame *frame = frames; frame < frames + MODEL_FRAMES; frame++) {
        cd_graph_begin(graph, &frame->options);
        for (uint32_t i = 0; i < MODEL_IMPORTS; i++)
            handles[i][0] = models[i].is_image ? cd_graph_import_image(graph, (cd_image){imports[i]}).id
                                               : cd_graph_import_buffer(graph, (cd_buffer){imports[i]}).id;
        declare_model(graph, frame, handles, record);
        current = frame;
        cd_error error;
        if (cd_graph_submit(graph, &error)) {
            simulate(frame, expected);
            submitted++;
        } else {
            assert_error(error, CD_ERROR_GRAPH, "cycle");
        }
    }
    current = NULL;
    for (uint32_t i = 0; i < MODEL_IMPORTS; i++) {
        check_import(seed, &models[i], imports[i], expected[i]);
        if (models[i].is_image)
            cd_image_destroy(gpu, (cd_image){imports[i]});
        else
            cd_buffer_destroy(gpu, (cd_buffer){imports[i]});
    }
    return submitted;
}

static void make_pipelines(void) {
    cd_error error;
    cd_shader *plain = cd_shader_compile(&(cd_glsl){.source = source}, &error);
    assert_ok(plain, error);
    cd_shader *attached =
        cd_shader_compile(&(cd_glsl){.source = source, .defines = (const char *[]){"ATTACHED", NULL}}, &error);
    assert_ok(attached, error);
    compute = make_pipeline(gpu, (cd_pipeline_desc){.compute = plain->compute});
    draw_to_buffer = make_pipeline(gpu, (cd_pipeline_desc){.vertex = plain->vertex, .fragment = plain->fragment});
    draw_to_image = make_pipeline(gpu, (cd_pipeline_desc){.vertex = attached->vertex,
                                                          .fragment = attached->fragment,
                                                          .colors = {{CD_FORMAT_R32UI}},
                                                          .color_count = 1});
    cd_shader_destroy(plain);
    cd_shader_destroy(attached);
}

static void run_seeds(uint32_t simulated, uint32_t first_seed) {
    cd_error error;
    gpu = open_gpu(simulated);
    cd_jobs *jobs = cd_jobs_create(3, &error);
    assert_ok(jobs, error);
    cd_graph *graph = open_graph(gpu, jobs);
    make_pipelines();
    spare = make_buffer(gpu, (cd_buffer_desc){"spare", 4});
    uint32_t frames = 0;
    for (uint32_t seed = first_seed; seed < first_seed + SEEDS; seed++)
        frames += run_frames(graph, seed);
    printf("%u graphs ran on %s\n", frames, cd_gpu_get_info(gpu)->name);
    assert_true(frames > 2 * SEEDS);
    cd_buffer_destroy(gpu, spare);
    cd_pipeline_destroy(gpu, compute);
    cd_pipeline_destroy(gpu, draw_to_image);
    cd_pipeline_destroy(gpu, draw_to_buffer);
    cd_graph_destroy(graph);
    cd_jobs_destroy(jobs);
    close_gpu(gpu);
}

static void random_frames_leave_the_expected_contents(void **state) {
    (void)state;
    run_seeds(0, 1);
}

static void so_they_do_with_separate_queues(void **state) {
    (void)state;
    run_seeds(SIMULATE_DISCRETE, 1 + SEEDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_frames_leave_the_expected_contents),
        cmocka_unit_test(so_they_do_with_separate_queues),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
