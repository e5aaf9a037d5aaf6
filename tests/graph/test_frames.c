/* The graph's features and errors, one at a time. */
#include "support/device.h"

#include <stdlib.h>

#define BYTES (1u << 20)

static cd_gpu *gpu;
static cd_graph *graph;
static cd_buffer result; /* on the host */

static int open_all(void **state) {
    (void)state;
    gpu = open_gpu(SIMULATE_DISCRETE);
    graph = open_graph(gpu, NULL);
    result = make_buffer(gpu, (cd_buffer_desc){"result", 256, CD_MEMORY_HOST_READ});
    return 0;
}

static int close_all(void **state) {
    (void)state;
    cd_graph_destroy(graph);
    cd_buffer_destroy(gpu, result);
    close_gpu(gpu);
    return 0;
}

static uint32_t result_word(void) {
    return *(const uint32_t *)cd_buffer_map(gpu, result, NULL);
}

static void check_refusal(cd_error_code code, const char *words) {
    cd_error error;
    assert_false(cd_graph_submit(graph, &error));
    assert_error(error, code, words);
    cd_graph_begin(graph, NULL);
}

/* Copies a word from `from`, or with none, fills it with `word`. */
typedef struct word_pass {
    cd_graph_buffer from, to;
    uint32_t word;
    bool async;
} word_pass;

static void set_up_word(cd_graph *frame, cd_pass *pass, void *data) {
    word_pass *word = data;
    if (word->from.id)
        cd_pass_read(pass, word->from, CD_ACCESS_COPY_FROM);
    if (!word->to.id)
        word->to = cd_graph_create_buffer(frame, &(cd_buffer_desc){"scratch", BYTES});
    word->to = cd_pass_write(pass, word->to, CD_ACCESS_COPY_TO);
    if (word->async)
        cd_pass_set_async(pass);
}

static void record_word(cd_commands *commands, const cd_pass *pass, void *data) {
    const word_pass *word = data;
    cd_buffer to = cd_pass_get_buffer(pass, word->to);
    if (word->from.id)
        cd_commands_copy_buffer(commands, cd_pass_get_buffer(pass, word->from), 0, to, 0, 4);
    else
        cd_commands_fill_buffer(commands, to, 0, 4, word->word);
}

static cd_graph_buffer add(const char *label, word_pass data) {
    return ((word_pass *)cd_graph_set_up_pass(graph,
                                              &(cd_pass_desc){label, set_up_word, record_word, &data, sizeof data}))
        ->to;
}

static void report(cd_graph_buffer buffer) {
    add("report", (word_pass){buffer, cd_graph_import_buffer(graph, result)});
}

static void declare_chain(cd_graph_options options, int length, uint32_t word) {
    cd_graph_begin(graph, &options);
    cd_graph_buffer buffer = add("start", (word_pass){.word = word, .async = true});
    for (int i = 1; i < length; i++)
        buffer = add("link", (word_pass){buffer});
    report(buffer);
}

static void a_reader_of_an_old_version_runs_first_and_unused_passes_never(void **state) {
    (void)state;
    cd_graph_buffer first = add("first", (word_pass){.word = 1});
    add("unused", (word_pass){first});
    add("second", (word_pass){.to = first, .word = 2});
    cd_pass_keep(cd_graph_add_pass(graph, "kept", NULL, NULL));
    report(first);
    run_frame(graph);
    assert_int_equal(result_word(), 1);
    cd_graph_stats stats = cd_graph_get_stats(graph);
    const char *names[] = {"first", "kept", "report"};
    assert_int_equal(stats.pass_count, 3);
    for (int i = 0; i < 3; i++) {
        assert_string_equal(stats.passes[i].name, names[i]);
        assert_true(stats.passes[i].gpu_ms >= 0 && stats.passes[i].start_ms >= (i ? stats.passes[i - 1].start_ms : 0));
    }
    assert_true(stats.passes[2].start_ms + stats.passes[2].gpu_ms > 0);
}

static void aliasing_and_async_change_the_plan_and_not_the_result(void **state) {
    (void)state;
    for (uint32_t i = 0; i < 4; i++) {
        bool aliasing = i & 1, async = i & 2;
        declare_chain((cd_graph_options){aliasing ? CD_ON : CD_OFF, async ? CD_ON : CD_OFF}, 6, 10 + i);
        run_frame(graph);
        cd_graph_stats stats = cd_graph_get_stats(graph);
        assert_int_equal(result_word(), 10 + i);
        assert_int_equal(stats.passes[0].async, async);
        assert_int_equal(stats.unaliased_bytes, 6 * BYTES);
        assert_int_equal(stats.transient_bytes, (!aliasing ? 6 : async ? 3 : 2) * BYTES);
    }
}

static void alternating_frames_make_nothing_new_and_old_memory_is_given_back(void **state) {
    (void)state;
    for (uint32_t i = 0; i < 100; i++) {
        if (i == 4)
            cd_gpu_simulate_failure(gpu, 0, CD_ERROR_DEVICE_MEMORY);
        declare_chain((cd_graph_options){CD_OFF}, i % 2 ? 8 : 2, i);
        run_frame(graph);
        assert_int_equal(result_word(), i);
    }
    assert_true(cd_gpu_simulate_failure(gpu, 0, CD_OK));
    assert_true(cd_gpu_get_memory_bytes(gpu) > 8 * BYTES);
    for (uint32_t i = 0; i < 70; i++) {
        declare_chain((cd_graph_options){0}, 1, i);
        run_frame(graph);
    }
    assert_true(cd_gpu_get_memory_bytes(gpu) < 2 * BYTES);
}

static void a_buffer_history_holds_the_last_frame_that_wrote_it(void **state) {
    (void)state;
    const struct {
        uint64_t size;
        uint32_t written, previous; /* 0 for none */
    } frames[] = {{4, 11, 0}, {4, 12, 11}, {4, 0, 12}, {4, 13, 12}, {8, 14, 0}, {8, 15, 14}};
    cd_history history = {0};
    for (size_t i = 0; i < sizeof frames / sizeof *frames; i++) {
        cd_graph_begin(graph, NULL);
        cd_buffer_history buffers =
            cd_graph_get_buffer_history(graph, &history, &(cd_buffer_desc){"past", frames[i].size});
        if (frames[i].written)
            add("write", (word_pass){.to = buffers.current, .word = frames[i].written});
        report(buffers.previous);
        run_frame(graph);
        assert_int_equal(buffers.valid, frames[i].previous != 0);
        assert_int_equal(result_word(), frames[i].previous);
    }
    cd_history stale = history;
    cd_graph_forget_history(graph, &history);
    cd_graph_begin(graph, NULL);
    cd_graph_get_buffer_history(graph, &stale, &(cd_buffer_desc){"past", 4});
    check_refusal(CD_ERROR_STALE_HANDLE, "history \"past\"");
}

typedef struct count_pass {
    cd_pipeline pipeline;
    cd_image_history images;
    cd_graph_buffer out;
} count_pass;

static void record_count(cd_commands *commands, const cd_pass *pass, void *user) {
    (void)user;
    const count_pass *count = cd_blackboard_get(graph, count_pass);
    struct {
        uint64_t out;
        uint32_t previous, current;
    } push = {cd_pass_get_address(pass, count->out), cd_pass_get_sampled_index(pass, count->images.previous),
              cd_pass_get_storage_index(pass, count->images.current)};
    cd_commands_set_pipeline(commands, count->pipeline);
    cd_commands_push(commands, &push, sizeof push);
    cd_commands_dispatch(commands, 1, 1, 1);
}

/* Counts frames in an image history, with its arguments on the blackboard. */
static void declare_count(cd_pipeline pipeline, cd_history *history) {
    cd_graph_begin(graph, NULL);
    assert_null(cd_blackboard_get(graph, count_pass));
    count_pass *count = cd_blackboard_put(graph, count_pass);
    assert_ptr_equal(cd_blackboard_put(graph, count_pass), count);
    count->pipeline = pipeline;
    count->images = cd_graph_get_image_history(
        graph, history, &(cd_image_desc){"count", .format = CD_FORMAT_R32UI, .width = 1, .height = 1});
    cd_graph_image unread =
        cd_graph_create_image(graph, &(cd_image_desc){"unread", .width = 8, .height = 8, .mips = 2});
    cd_pass *pass = cd_graph_add_pass(graph, "count", record_count, NULL);
    cd_pass_set_async(pass);
    cd_pass_read(pass, count->images.previous, CD_ACCESS_COMPUTE_SAMPLE);
    cd_pass_write(pass, count->images.current, CD_ACCESS_COMPUTE_STORE);
    cd_pass_write(pass, unread, CD_ACCESS_COMPUTE_STORE);
    count->out =
        cd_pass_write(pass, cd_graph_create_buffer(graph, &(cd_buffer_desc){"out", 4}), CD_ACCESS_COMPUTE_STORE);
    report(count->out);
}

static cd_pipeline make_counter(void) {
    const char *source = "#include \"candela/glsl/bindless.glsl\"\n"
                         "layout(buffer_reference) buffer Word { uint value; };\n"
                         "layout(push_constant) uniform Arguments { Word word; uint previous, current; };\n"
                         "void main() {\n"
                         "    word.value = texelFetch(cd_utextures_2d[previous], ivec2(0), 0).x + 1;\n"
                         "    imageStore(cd_uimages_2d[current], ivec2(0), uvec4(word.value));\n"
                         "}\n";
    return make_pipeline(gpu, (cd_pipeline_desc){"count", .glsl.source = source});
}

static void an_image_history_counts_frames_in_flight(void **state) {
    (void)state;
    cd_error error;
    cd_pipeline pipeline = make_counter();
    cd_history history = {0};
    for (int i = 0; i < 20; i++) {
        declare_count(pipeline, &history);
        assert_ok(cd_graph_submit(graph, &error), error);
    }
    cd_pipeline_destroy(gpu, pipeline);
    assert_ok(cd_graph_wait(graph, &error), error);
    assert_int_equal(result_word(), 20);
    assert_int_equal(cd_graph_get_stats(graph).dispatches, 1);
}

static void failing_each_allocation_in_turn_is_an_error_and_the_next_frame_is_right(void **state) {
    (void)state;
    cd_pipeline pipeline = make_counter();
    uint32_t failures = 0;
    for (bool failed = true; failed; failures += failed) {
        cd_error error;
        cd_history history = {0};
        cd_graph_destroy(graph);
        graph = open_graph(gpu, NULL);
        cd_gpu_simulate_failure(gpu, failures, CD_ERROR_DEVICE_MEMORY);
        declare_count(pipeline, &history);
        failed = !cd_graph_submit(graph, &error);
        assert_int_equal(cd_gpu_simulate_failure(gpu, 0, CD_OK), !failed);
        if (failed)
            assert_error(error, CD_ERROR_DEVICE_MEMORY, "out of memory");
        declare_count(pipeline, &history);
        run_frame(graph);
        assert_int_equal(result_word(), failed ? 1 : 2);
    }
    assert_true(failures >= 15);
    cd_pipeline_destroy(gpu, pipeline);
}

static void a_lost_device_fails_every_later_call_and_still_closes(void **state) {
    (void)state;
    cd_error error;
    declare_chain((cd_graph_options){0}, 2, 1);
    assert_ok(cd_graph_submit(graph, &error), error);
    cd_gpu_simulate_failure(gpu, 0, CD_ERROR_DEVICE_LOST);
    declare_chain((cd_graph_options){CD_OFF}, 5, 1);
    check_refusal(CD_ERROR_DEVICE_LOST, "the device is lost");
    check_refusal(CD_ERROR_DEVICE_LOST, "the device is lost");
    assert_false(cd_gpu_wait(gpu, &error));
    assert_int_equal(error.code, CD_ERROR_DEVICE_LOST);
    assert_int_equal(cd_buffer_create(gpu, &(cd_buffer_desc){"late", 4}, &error).id, 0);
    assert_int_equal(error.code, CD_ERROR_DEVICE_LOST);
}

static void mistakes_in_a_graph_name_their_passes(void **state) {
    (void)state;
    cd_graph_buffer old = add("make", (word_pass){0}), fresh = add("change", (word_pass){.to = old});
    cd_pass *pass = cd_graph_add_pass(graph, "compare", NULL, NULL);
    cd_pass_read(pass, old, CD_ACCESS_COPY_FROM);
    cd_pass_read(pass, add("forward", (word_pass){fresh}), CD_ACCESS_COPY_FROM);
    cd_pass_keep(pass);
    cd_error error;
    assert_false(cd_graph_compile(graph, &error));
    assert_error(error, CD_ERROR_GRAPH,
                 "\"compare\" comes after \"forward\", which comes after \"change\", which comes after \"compare\"");
    assert_null(strstr(error.message, "\"make\""));
    check_refusal(CD_ERROR_GRAPH, "cycle");

    add("late", (word_pass){old});
    check_refusal(CD_ERROR_STALE_HANDLE, "pass \"late\" reads a buffer");
    add("early", (word_pass){cd_graph_create_buffer(graph, &(cd_buffer_desc){"blank", 4})});
    check_refusal(CD_ERROR_GRAPH, "pass \"early\" reads \"blank\" before any pass has written it");
    old = add("make", (word_pass){0});
    add("one", (word_pass){.to = old});
    add("other", (word_pass){.to = old});
    check_refusal(CD_ERROR_GRAPH, "pass \"other\" writes over the same version of \"scratch\" as pass \"one\"");
    old = add("make", (word_pass){0});
    cd_pass_read(cd_graph_add_pass(graph, "sly", NULL, NULL), old, CD_ACCESS_COPY_TO);
    check_refusal(CD_ERROR_GRAPH, "declare it as a write");

    cd_image_desc desc = {"chain", .width = 8, .height = 8, .mips = 2};
    for (int feedback = 0; feedback < 2; feedback++) {
        cd_graph_image image = cd_graph_create_image(graph, &desc);
        image = cd_pass_write_image_range(cd_graph_add_pass(graph, "top", NULL, NULL), image, (cd_image_range){0, 1},
                                          CD_ACCESS_COPY_TO);
        pass = cd_graph_add_pass(graph, "all", NULL, NULL);
        cd_pass_read(pass, image, CD_ACCESS_FRAGMENT_SAMPLE);
        if (feedback)
            cd_pass_add_color(pass, &(cd_attachment_desc){image});
        cd_pass_keep(pass);
        check_refusal(CD_ERROR_GRAPH,
                      feedback ? "uses \"chain\" while it draws into it" : "mip 1, layer 0 of \"chain\"");
    }
    pass = cd_graph_add_pass(graph, "paint", NULL, NULL);
    cd_pass_set_render_area(pass, 4, 4);
    cd_pass_set_async(pass);
    check_refusal(CD_ERROR_GRAPH, "pass \"paint\" draws, so it cannot be async");

    pass = cd_graph_add_pass(graph, "wipe", NULL, NULL);
    desc.format = CD_FORMAT_DEPTH32F;
    cd_pass_write(pass, cd_graph_create_image(graph, &desc), CD_ACCESS_COPY_TO);
    cd_pass_set_async(pass);
    check_refusal(CD_ERROR_GRAPH, "pass \"wipe\" copies or clears the depth image \"chain\"");

    cd_buffer doomed = make_buffer(gpu, (cd_buffer_desc){"doomed", 4});
    report(cd_graph_import_buffer(graph, doomed));
    cd_buffer_destroy(gpu, doomed);
    check_refusal(CD_ERROR_STALE_HANDLE, "\"doomed\"");
    cd_graph_fail(graph, &(cd_error){CD_ERROR_LIMIT, "the caller's reason"});
    report(add("harmless", (word_pass){0}));
    check_refusal(CD_ERROR_LIMIT, "the caller's reason");
    run_frame(graph);
    assert_int_equal(cd_graph_get_stats(graph).pass_count, 0);
}

typedef struct mistake {
    int which;
    cd_pipeline pipeline;
    cd_graph_buffer undeclared;
} mistake;

static void record_mistake(cd_commands *commands, const cd_pass *pass, void *user) {
    const mistake *wrong = user;
    if (wrong->which == 0)
        cd_pass_get_address(pass, wrong->undeclared);
    if (wrong->which == 1)
        cd_commands_fill_buffer(commands, result, 128, 256, 0);
    if (wrong->which == 2)
        cd_commands_draw(commands, 3, 1);
    cd_commands_set_pipeline(commands, wrong->which == 3 ? (cd_pipeline){0} : wrong->pipeline);
    if (wrong->which != 4)
        cd_commands_push(commands, (char[256]){0}, wrong->which == 5 ? 132 : 16);
    cd_commands_dispatch(commands, 1, UINT32_MAX, 1);
}

static void a_wrong_command_fails_the_frame_with_its_reason(void **state) {
    (void)state;
    const cd_error expected[] = {
        {CD_ERROR_GRAPH, "pass \"wrong\": it asks for \"result\", which it did not declare"},
        {CD_ERROR_ARGUMENT, "pass \"wrong\": buffer \"result\": 256 bytes at offset 128"},
        {CD_ERROR_ARGUMENT, "a draw needs a graphics pipeline"},
        {CD_ERROR_STALE_HANDLE, "pipeline"},
        {CD_ERROR_ARGUMENT, "none are pushed"},
        {CD_ERROR_ARGUMENT, "pushes 132 bytes"},
        {CD_ERROR_ARGUMENT, "groups are more than"},
    };
    cd_pipeline pipeline = make_counter();
    for (int i = 0; i < (int)(sizeof expected / sizeof *expected); i++) {
        mistake wrong = {i, pipeline, cd_graph_import_buffer(graph, result)};
        cd_pass_keep(cd_graph_add_pass(graph, "wrong", record_mistake, &wrong));
        cd_pass_keep(cd_graph_add_pass(graph, "blameless", NULL, NULL));
        check_refusal(expected[i].code, expected[i].message);
    }
    cd_pipeline_destroy(gpu, pipeline);
}

static void the_dot_file_shows_the_plan_and_keeps_labels_as_text(void **state) {
    (void)state;
    declare_chain((cd_graph_options){0}, 4, 1);
    add("a \"quote\"];\n\\N &lt;", (word_pass){0});
    cd_error error;
    char *text = cd_graph_to_dot(graph, &error);
    assert_ok(text, error);
    const char *pieces[] = {"digraph frame {",
                            "start\\nstep 1, async queue",
                            "report\\nstep 5, main queue\\nbarrier: copy to",
                            "pass0 -> pass1 [color=purple",
                            "label=\"alias\"",
                            "lives in steps 2-3",
                            "imported",
                            "label=\"a \\\"quote\\\"]; \\\\N &amp;lt;\\nculled\""};
    for (size_t i = 0; i < sizeof pieces / sizeof *pieces; i++)
        if (!strstr(text, pieces[i]))
            fail_msg("no %s in %s", pieces[i], text);
    run_frame(graph);
    char *after = cd_graph_to_dot(graph, &error);
    assert_string_equal(after, text);
    free(text);
    free(after);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_all, close_all)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_reader_of_an_old_version_runs_first_and_unused_passes_never),
        TEST(aliasing_and_async_change_the_plan_and_not_the_result),
        TEST(alternating_frames_make_nothing_new_and_old_memory_is_given_back),
        TEST(a_buffer_history_holds_the_last_frame_that_wrote_it),
        TEST(an_image_history_counts_frames_in_flight),
        TEST(failing_each_allocation_in_turn_is_an_error_and_the_next_frame_is_right),
        TEST(a_lost_device_fails_every_later_call_and_still_closes),
        TEST(mistakes_in_a_graph_name_their_passes),
        TEST(a_wrong_command_fails_the_frame_with_its_reason),
        TEST(the_dot_file_shows_the_plan_and_keeps_labels_as_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
