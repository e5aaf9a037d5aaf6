/* Plans thousands of random frames with no device, and has an independent checker judge each. */
#include "graph/hazards.h"
#include "support/random.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

#define SEEDS 5000
#define MUTATED_SEEDS 1000
#define MAX_BLOCK_BYTES 40000 /* small enough that some frames need several */

typedef struct tally {
    uint32_t frames, cycles, reordered, culled, aliased, waits;
} tally;

static bool writes(const model_use *use) {
    return use->role >= ROLE_WRITE;
}

/* Whether `a` makes the very version that `b` builds on. */
static bool feeds(const model_frame *frame, const model_pass *a, const model_pass *b) {
    for (const model_use *made = a->uses; made < a->uses + a->use_count; made++) {
        const model_resource *resource = &frame->resources[made->resource];
        for (const model_use *use = b->uses; use < b->uses + b->use_count; use++)
            if (writes(made) && use->resource == made->resource && use->version == made->version + 1 &&
                !(use->clear && resource->mips * resource->layers == 1))
                return true;
    }
    return false;
}

/* A version's readers come after all that made it, and before all that change it. */
static bool must_precede(const model_pass *a, const model_pass *b) {
    for (const model_use *first = a->uses; a != b && first < a->uses + a->use_count; first++)
        for (const model_use *second = b->uses; second < b->uses + b->use_count; second++)
            if (first->resource == second->resource && ((writes(first) && first->version < second->version) ||
                                                        (writes(second) && first->version <= second->version)))
                return true;
    return false;
}

static void find_needed(const model_frame *frame, bool needed[MODEL_PASSES]) {
    for (uint32_t i = frame->pass_count; i-- > 0;) {
        const model_pass *pass = &frame->passes[i];
        needed[i] = pass->kept;
        for (uint32_t j = 0; j < pass->use_count; j++)
            needed[i] |= writes(&pass->uses[j]) && pass->uses[j].resource < MODEL_IMPORTS;
        for (uint32_t j = i + 1; j < frame->pass_count; j++)
            needed[i] |= needed[j] && feeds(frame, pass, &frame->passes[j]);
    }
}

/* The earliest declared pass that is free to run, again and again. False where there is a cycle. */
static bool find_order(const model_frame *frame, uint32_t positions[MODEL_PASSES]) {
    bool waiting[MODEL_PASSES] = {0};
    find_needed(frame, waiting);
    for (uint32_t position = 1;; position++) {
        uint32_t next = MODEL_PASSES, left = 0;
        for (uint32_t i = frame->pass_count; i-- > 0;) {
            bool ready = waiting[i];
            for (uint32_t j = 0; ready && j < frame->pass_count; j++)
                ready = !waiting[j] || !must_precede(&frame->passes[j], &frame->passes[i]);
            next = ready ? i : next;
            left += waiting[i];
        }
        if (next == MODEL_PASSES)
            return left == 0;
        waiting[next] = false;
        positions[next] = position;
    }
}

static void declare(cd_graph *graph, model_frame *frame, cd_pending pending[MODEL_IMPORTS][MODEL_PARTS]) {
    cd_graph_begin(graph, &frame->options);
    model_handles handles;
    for (uint32_t i = 0; i < MODEL_IMPORTS; i++) {
        const model_resource *model = &frame->resources[i];
        cd_resource import = {
            "import", model->is_image, true, model->on_host, describe_model_image(model), .pending = pending[i]};
        handles[i][0] = cd_graph_add_resource(graph, import);
    }
    declare_model(graph, frame, handles, NULL);
    assert_ok(graph->error.code == CD_OK, graph->error);
}

static void plan_frame(cd_graph *graph, const model_frame *frame, uint64_t *seed, timeline *line, tally *seen) {
    cd_error error;
    uint32_t positions[MODEL_PASSES] = {0};
    if (!find_order(frame, positions)) {
        assert_false(cd_graph_schedule(graph, true, &error));
        assert_error(error, CD_ERROR_GRAPH, "cycle");
        seen->cycles++;
        return;
    }
    assert_ok(cd_graph_schedule(graph, true, &error), error);
    for (uint32_t i = 0, last = 0; i < frame->pass_count; i++) {
        assert_int_equal(graph->passes.items[i]->position, positions[i]);
        seen->culled += positions[i] == 0;
        seen->reordered += positions[i] && positions[i] < last;
        last = CD_MAX(last, positions[i]);
    }
    for (uint32_t i = MODEL_IMPORTS; i < MODEL_RESOURCES; i++) {
        uint64_t alignment = 64u << random_below(seed, 5);
        graph->resources.items[i].footprint =
            (cd_footprint){alignment * (1 + random_below(seed, 30)), alignment, random_below(seed, 8) == 0};
    }
    assert_ok(cd_graph_place(graph, MAX_BLOCK_BYTES, &error), error);
    assert_ok(cd_graph_plan_barriers(graph, &error), error);
    for (size_t i = 0; i < graph->blocks.count; i++)
        assert_true(graph->blocks.items[i].size <= MAX_BLOCK_BYTES);
    for (const cd_step *step = graph->steps; step->pass; step++) {
        bool async = ((const model_pass *)step->pass->user)->async && frame->options.async_compute != CD_OFF;
        assert_int_equal(step->queue, async ? CD_QUEUE_ASYNC : CD_QUEUE_MAIN);
        seen->waits += step->wait_for != 0;
    }
    timeline_add_frame(line, frame, graph);
    cd_graph_carry_over(graph);
    seen->frames++;
    seen->aliased += frame->options.aliasing == CD_ON && 10 * graph->transient_bytes < 9 * graph->unaliased_bytes;
}

static void plan_frames(uint64_t seed, timeline *line, tally *seen) {
    model_frame frames[MODEL_FRAMES];
    make_random_frames(seed, false, frames);
    cd_pending pending[MODEL_IMPORTS][MODEL_PARTS] = {0};
    cd_graph *graph = calloc(1, sizeof *graph);
    assert_non_null(graph);
    line->frame_count = line->time = line->link_count = line->event_count = line->conflicts.count = 0;
    for (int i = 0; i < MODEL_FRAMES; i++) {
        declare(graph, &frames[i], pending);
        plan_frame(graph, &frames[i], &seed, line, seen);
    }
    cd_graph_destroy(graph);
}

static void every_hazard_is_covered_and_live_resources_never_overlap(void **state) {
    (void)state;
    static timeline line;
    tally seen = {0};
    size_t hazards = 0;
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        plan_frames(seed, &line, &seen);
        if (!timeline_is_safe(&line, NO_LINK))
            fail_msg("seed %u leaves a hazard uncovered", seed);
        hazards += line.conflicts.count;
    }
    free(line.conflicts.items);
    printf("%u graphs, %zu hazards, %u semaphore waits; %u alias, %u passes moved, %u culled; %u more had cycles\n",
           seen.frames, hazards, seen.waits, seen.aliased, seen.reordered, seen.culled, seen.cycles);
    assert_true(seen.frames >= 5000 && seen.waits > 1000 && seen.aliased > 1000);
    assert_true(seen.reordered > 100 && seen.culled > 1000 && seen.cycles > 100);
}

/* A barrier whose loss goes unnoticed is one that others make up for, so this also shows how few are planned. */
static void the_checker_fails_without_any_barrier_that_matters(void **state) {
    (void)state;
    static timeline line;
    uint32_t planned = 0, essential = 0, noticed = 0;
    for (uint32_t seed = 1; seed <= MUTATED_SEEDS; seed++) {
        plan_frames(seed, &line, &(tally){0});
        for (uint32_t i = 0; i < line.link_count; i++) {
            if (!line.links[i].planned)
                continue;
            bool safe = timeline_is_safe(&line, i);
            if (safe && line.links[i].essential)
                fail_msg("seed %u passes without link %u", seed, i);
            planned++;
            essential += line.links[i].essential;
            noticed += !safe;
        }
    }
    free(line.conflicts.items);
    printf("%u barriers and waits removed in turn: %u noticed, among them all %u that are plainly needed\n", planned,
           noticed, essential);
    assert_true(essential > planned / 2);
    assert_true(noticed >= 0.95 * planned);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_hazard_is_covered_and_live_resources_never_overlap),
        cmocka_unit_test(the_checker_fails_without_any_barrier_that_matters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
