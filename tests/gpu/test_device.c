#include "base/os/file.h"
#include "base/os/thread.h"
#include "support/device.h"

#include <candela/system.h>
#include <stdio.h>

#include <stdlib.h>

typedef struct log_text {
    char text[8192];
    cd_log_level worst;
} log_text;

static void keep_message(void *user, cd_log_level level, const char *message) {
    log_text *log = user;
    size_t length = strlen(log->text);
    snprintf(log->text + length, sizeof log->text - length, "%s\n", message);
    log->worst = level > log->worst ? level : log->worst;
}

static cd_gpu *open_logged(cd_gpu_desc desc, log_text *log) {
    cd_error error;
    *log = (log_text){0};
    desc.logger = (cd_logger){keep_message, log};
    cd_gpu *gpu = cd_gpu_create(&desc, &error);
    assert_ok(gpu, error);
    return gpu;
}

static void every_listed_device_opens_by_index_and_by_uuid(void **state) {
    (void)state;
    cd_device_info devices[16];
    cd_error error;
    uint32_t count = cd_device_list(devices, 16, &error), cpus = 0;
    assert_ok(count > 0 && count <= 16, error);
    assert_int_equal(cd_device_list(NULL, 0, &error), count);
    for (uint32_t i = 0; i < count; i++) {
        cpus += devices[i].kind == CD_DEVICE_CPU;
        assert_int_equal(strlen(devices[i].uuid), 36);
        char index[16];
        snprintf(index, sizeof index, "%u", i);
        const char *requests[] = {index, devices[i].uuid};
        for (int j = 0; j < 2 && !devices[i].unusable[0]; j++) {
            cd_gpu *gpu = cd_gpu_create(&(cd_gpu_desc){requests[j], CD_OFF}, &error);
            assert_ok(gpu, error);
            assert_string_equal(cd_gpu_get_info(gpu)->uuid, devices[i].uuid);
            close_gpu(gpu);
        }
    }
    assert_int_equal(cpus, 1); /* lavapipe, once, whatever the system has */
}

static void only_auto_falls_back_and_it_says_so(void **state) {
    (void)state;
    static log_text log;
    cd_error error;
    unsetenv("CANDELA_DEVICE");
    cd_gpu *gpu = open_logged((cd_gpu_desc){"auto", CD_OFF}, &log);
    bool has_gpu = cd_gpu_get_info(gpu)->kind != CD_DEVICE_CPU;
    assert_int_equal(strstr(log.text, "no usable GPU") == NULL, has_gpu);
    assert_true(log.worst <= CD_LOG_INFO);
    close_gpu(gpu);

    gpu = cd_gpu_create(&(cd_gpu_desc){"gpu", CD_OFF}, &error);
    assert_int_equal(gpu != NULL, has_gpu);
    assert_true(gpu || error.code == CD_ERROR_NO_DEVICE);
    close_gpu(gpu);

    gpu = open_logged((cd_gpu_desc){"cpu", CD_OFF}, &log);
    assert_int_equal(cd_gpu_get_info(gpu)->kind, CD_DEVICE_CPU);
    assert_null(strstr(log.text, "no usable GPU"));
    close_gpu(gpu);

    assert_null(cd_gpu_create(&(cd_gpu_desc){"99", CD_OFF}, &error));
    assert_error(error, CD_ERROR_NO_DEVICE, "\"99\"");
    assert_null(cd_gpu_create(&(cd_gpu_desc){"fastest", CD_OFF}, &error));
    assert_error(error, CD_ERROR_NO_DEVICE, "\"fastest\"");
}

static void objects_left_alive_are_reported_by_label(void **state) {
    (void)state;
    static log_text log;
    cd_error error;
    cd_gpu *gpu = open_logged(test_gpu_desc(), &log);
    make_buffer(gpu, (cd_buffer_desc){"lost buffer", 64});
    make_image(gpu, (cd_image_desc){"lost image", .width = 4, .height = 4});
    make_pipeline(gpu, (cd_pipeline_desc){"lost pipeline", .glsl.source = "void main() {}"});
    assert_false(cd_gpu_destroy(gpu, &error));
    assert_error(error, CD_ERROR_VALIDATION, "3 GPU objects were never destroyed");
    assert_non_null(strstr(log.text, "buffer \"lost buffer\""));
    assert_non_null(strstr(log.text, "image \"lost image\""));
    assert_non_null(strstr(log.text, "pipeline \"lost pipeline\""));
}

static void fill_twice(cd_commands *commands, const cd_pass *pass, void *user) {
    (void)pass;
    cd_commands_fill_buffer(commands, *(cd_buffer *)user, 0, 64, 1);
    cd_commands_fill_buffer(commands, *(cd_buffer *)user, 0, 64, 2);
}

static void validation_sees_a_missing_barrier(void **state) {
    (void)state;
    static log_text log;
    cd_error error;
    cd_gpu *gpu = open_logged(test_gpu_desc(), &log);
    cd_buffer buffer = make_buffer(gpu, (cd_buffer_desc){"raced", 64});
    cd_graph *graph = open_graph(gpu, NULL);
    cd_pass_keep(cd_graph_add_pass(graph, "race", fill_twice, &buffer));
    run_frame(graph);
    cd_graph_destroy(graph);
    cd_buffer_destroy(gpu, buffer);
    assert_false(cd_gpu_destroy(gpu, &error));
    assert_error(error, CD_ERROR_VALIDATION, "WRITE_AFTER_WRITE");
    assert_non_null(strstr(log.text, "raced"));
}

static void memory_is_reported_by_label_and_heap(void **state) {
    (void)state;
    cd_error error;
    cd_gpu *gpu = open_gpu(0);
    assert_int_equal(cd_gpu_get_memory_bytes(gpu), 0);
    cd_buffer buffers[] = {make_buffer(gpu, (cd_buffer_desc){"small", 65536}),
                           make_buffer(gpu, (cd_buffer_desc){"small", 65536})};
    cd_image image = make_image(gpu, (cd_image_desc){"large", .width = 512, .height = 512});
    cd_memory_report *report = cd_gpu_report_memory(gpu, &error);
    assert_ok(report, error);
    assert_int_equal(report->use_count, 2);
    assert_string_equal(report->uses[0].label, "large");
    assert_uint_in_range(report->uses[0].bytes, 1 << 20, 2 << 20);
    assert_string_equal(report->uses[1].label, "small");
    assert_int_equal(report->uses[1].count, 2);
    assert_int_equal(report->uses[1].bytes, 2 * 65536);
    const cd_memory_heap *heap = &report->heaps[report->uses[0].heap];
    assert_true(heap->on_device && heap->used_bytes <= heap->reserved_bytes && heap->reserved_bytes <= heap->size);
    assert_int_equal(heap->used_bytes, cd_gpu_get_memory_bytes(gpu));
    assert_int_equal(heap->used_bytes, report->uses[0].bytes + report->uses[1].bytes);
    free(report);
    cd_image_destroy(gpu, image);
    cd_buffer_destroy(gpu, buffers[0]);
    cd_buffer_destroy(gpu, buffers[1]);
    assert_int_equal(cd_gpu_get_memory_bytes(gpu), 0);
    close_gpu(gpu);
}

/* Makes a pipeline on a new device. Gives the path of the cache, and the bytes that were read from it. */
static size_t run_with_cache(const char *folder, char path[1024]) {
    static log_text log;
    cd_gpu_desc desc = test_gpu_desc();
    desc.pipeline_cache = CD_ON;
    desc.cache_folder = folder;
    cd_gpu *gpu = open_logged(desc, &log);
    cd_pipeline_destroy(gpu, make_pipeline(gpu, (cd_pipeline_desc){.glsl.source = "void main() {}"}));
    close_gpu(gpu);
    const char *start = strstr(log.text, folder), *end = strstr(log.text, ": read ");
    assert_true(start && end && log.worst <= CD_LOG_INFO);
    snprintf(path, 1024, "%.*s", (int)(end - start), start);
    return end ? strtoul(end + strlen(": read "), NULL, 10) : 0;
}

static void the_pipeline_cache_is_kept_on_disk_and_survives_damage(void **state) {
    (void)state;
    const char *folder = scratch_path("new/cache");
    char path[1024];
    cd_error error;
    cd_bytes file;
    assert_int_equal(run_with_cache(folder, path), 0);
    assert_true(run_with_cache(folder, path) >= 32); /* Vulkan's header alone has as many */
    assert_ok(cd_file_read(path, &file, &error), error);
    file.data[file.size / 2] ^= 1;
    assert_ok(cd_file_write(path, file.data, file.size, &error), error);
    free(file.data);
    assert_int_equal(run_with_cache(folder, path), 0);
    assert_true(run_with_cache(folder, path) >= 32);
    char unwritable[1024];
    assert_int_equal(run_with_cache(path, unwritable), 0); /* a file, where a folder should be */
}

/* Lavapipe's binaries are files of their own. */
static void a_damaged_shader_binary_is_made_again(void **state) {
    (void)state;
    const char *folder = scratch_path("binaries");
    char path[1024], binaries[1100], binary[1400];
    cd_error error;
    run_with_cache(folder, path);
    snprintf(binaries, sizeof binaries, "%s-shaders", path);
    cd_gpu *gpu = open_gpu(0);
    bool is_cpu = cd_gpu_get_info(gpu)->kind == CD_DEVICE_CPU;
    close_gpu(gpu);
    cd_listing *files = cd_listing_read(binaries, NULL);
    assert_int_equal(files ? files->count : 0, is_cpu);
    if (files) {
        snprintf(binary, sizeof binary, "%s/%s", binaries, files->entries[0].name);
        uint64_t stamp = cd_file_get_stamp(binary), size = files->entries[0].size;
        run_with_cache(folder, path);
        assert_int_equal(cd_file_get_stamp(binary), stamp);
        assert_ok(cd_file_write(binary, "not a shader at all", 19, &error), error);
        run_with_cache(folder, path);
        assert_int_equal(cd_system_examine_file(binary).size, size);
    }
    cd_listing_destroy(files);
}

typedef struct worker {
    uint32_t word, result;
    cd_graph_buffer target;
    cd_error error;
} worker;

static void fill_word(cd_commands *commands, const cd_pass *pass, void *user) {
    const worker *work = user;
    cd_commands_fill_buffer(commands, cd_pass_get_buffer(pass, work->target), 0, 4, work->word);
}

static void *work_alone(void *user) {
    worker *work = user;
    cd_gpu_desc desc = test_gpu_desc();
    cd_gpu *gpu = cd_gpu_create(&desc, &work->error);
    cd_graph *graph = gpu ? cd_graph_create(gpu, NULL, &work->error) : NULL;
    cd_buffer buffer = graph ? cd_buffer_create(gpu, &(cd_buffer_desc){"word", 4}, &work->error) : (cd_buffer){0};
    for (int i = 0; buffer.id && i < 50 && !work->error.code; i++) {
        work->word++;
        cd_graph_begin(graph, NULL);
        work->target = cd_pass_write(cd_graph_add_pass(graph, "fill", fill_word, work),
                                     cd_graph_import_buffer(graph, buffer), CD_ACCESS_COPY_TO);
        if (cd_graph_submit(graph, &work->error))
            cd_buffer_read(gpu, buffer, 0, &work->result, 4, &work->error);
    }
    cd_graph_destroy(graph);
    cd_buffer_destroy(gpu, buffer);
    cd_gpu_destroy(gpu, &work->error);
    return NULL;
}

static void two_devices_work_side_by_side_on_two_threads(void **state) {
    (void)state;
    worker workers[2] = {{1000}, {2000}};
    cd_thread threads[2];
    cd_error error;
    for (int i = 0; i < 2; i++)
        assert_ok(cd_thread_start(&threads[i], work_alone, &workers[i], &error), error);
    for (int i = 0; i < 2; i++)
        cd_thread_join(threads[i]);
    for (int i = 0; i < 2; i++) {
        assert_ok(!workers[i].error.code, workers[i].error);
        assert_int_equal(workers[i].result, 1000 * (i + 1) + 50);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_listed_device_opens_by_index_and_by_uuid),
        cmocka_unit_test(only_auto_falls_back_and_it_says_so),
        cmocka_unit_test(objects_left_alive_are_reported_by_label),
        cmocka_unit_test(validation_sees_a_missing_barrier),
        cmocka_unit_test(memory_is_reported_by_label_and_heap),
        cmocka_unit_test(the_pipeline_cache_is_kept_on_disk_and_survives_damage),
        cmocka_unit_test(a_damaged_shader_binary_is_made_again),
        cmocka_unit_test(two_devices_work_side_by_side_on_two_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
