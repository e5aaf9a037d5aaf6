/* Recording a planned frame. */
#include "graph/internal.h"

#include "base/os/thread.h"

/* Waking workers and submitting more command buffers pays only where recording takes longer than this. */
#define SLOW_RECORDING_SECONDS 0.001
#define SLOW_RECORDINGS 4 /* in a row, so that first frames and hiccups do not count */
#define PIECES_PER_THREAD 2

/* Steps of one submission that go in one command buffer. */
typedef struct piece {
    const uint32_t *steps; /* indices */
    uint32_t step_count;
    uint32_t submission;
    bool opens_submission;
    cd_commands *commands;
    uint32_t draws, dispatches;
    double seconds;
    cd_error error;
} piece;

/* Timestamps come first for the start of each submission, then for the end of each pass. */
typedef struct recording {
    cd_graph *graph;
    cd_recorder *recorder;
    cd_submission *submissions;
    uint32_t submission_count;
    uint32_t *submission_of; /* each step */
    piece *pieces;
    uint32_t piece_count;
} recording;

/* A submission begins at a wait and ends at a signal. They are numbered as they begin, so each comes after the one
 * it waits for. */
static void split_submissions(recording *work) {
    uint32_t open[CD_PASS_QUEUES] = {0}; /* 1 + the index */
    for (uint32_t i = 0; i < work->graph->step_count; i++) {
        const cd_step *step = &work->graph->steps[i];
        if (!open[step->queue] || step->wait_for) {
            work->submissions[work->submission_count] =
                (cd_submission){step->queue, .wait = step->wait_for ? work->submission_of[step->wait_for - 1] + 1 : 0};
            open[step->queue] = ++work->submission_count;
        }
        work->submission_of[i] = open[step->queue] - 1;
        if (step->signals)
            open[step->queue] = 0;
    }
}

static bool split(recording *work, uint32_t steps_per_piece) {
    cd_arena *scratch = &work->graph->scratch;
    uint32_t count = work->graph->step_count;
    work->submissions = cd_arena_allocate(scratch, count, sizeof(cd_submission));
    work->submission_of = cd_arena_allocate(scratch, count, sizeof(uint32_t));
    uint32_t *sorted = cd_arena_allocate(scratch, count, sizeof(uint32_t));
    if (!work->submissions || !work->submission_of || !sorted)
        return false;
    split_submissions(work);
    work->pieces = cd_arena_allocate(scratch, work->submission_count + count / steps_per_piece, sizeof(piece));
    for (uint32_t submission = 0; work->pieces && submission < work->submission_count; submission++) {
        piece *last = NULL;
        for (uint32_t i = 0; i < count; i++) {
            if (work->submission_of[i] != submission)
                continue;
            if (!last || last->step_count == steps_per_piece) {
                last = &work->pieces[work->piece_count++];
                last->steps = sorted;
                last->submission = submission;
                last->opens_submission = work->submissions[submission].command_count++ == 0;
            }
            *sorted++ = i;
            last->step_count++;
        }
    }
    return work->pieces != NULL;
}

static const cd_targets *find_targets(const cd_pass *pass) {
    cd_graphics *graphics = pass->graphics;
    if (!graphics)
        return NULL;
    const cd_resource *resources = pass->graph->resources.items;
    for (uint32_t i = 0; i < graphics->targets.color_count; i++)
        graphics->targets.colors[i].image.id = resources[graphics->colors[i]].handle;
    if (graphics->has_depth)
        graphics->targets.depth.image.id = resources[graphics->depth].handle;
    return &graphics->targets;
}

static void record_step(const recording *work, cd_commands *commands, uint32_t index) {
    const cd_graph *graph = work->graph;
    const cd_step *step = &graph->steps[index];
    for (uint32_t i = 0; i < step->transition_count; i++) {
        const cd_transition *transition = &graph->transitions.items[step->first_transition + i];
        cd_commands_add_transition(commands, (cd_image){graph->resources.items[transition->resource].handle},
                                   transition->range, transition->from, transition->to);
    }
    cd_commands_barrier(commands, step->barrier);
    cd_pass *pass = step->pass;
    if (!pass)
        return;
    cd_commands_begin_pass(commands, pass->label, find_targets(pass));
    pass->commands = commands;
    if (pass->record)
        pass->record(commands, pass, pass->user);
    pass->commands = NULL;
    cd_commands_end_pass(commands);
    cd_commands_timestamp(commands, work->submission_count + index);
}

/* Semaphores through the main queue already put earlier frames before this one. Validation loses that chain once the
 * host has waited for the main queue, so the second queue, idle at this point, also states the order itself. */
static void follow_earlier_frames(const recording *work, const piece *part) {
    const uint16_t stages = CD_STAGE_INDIRECT | CD_STAGE_COMPUTE | CD_STAGE_COPY | CD_STAGE_BUILD | CD_STAGE_RAYS;
    const piece *first = work->pieces;
    while (first <= part && work->submissions[first->submission].queue != CD_QUEUE_ASYNC)
        first++;
    if (first == part)
        cd_commands_barrier(part->commands, (cd_barrier){stages, stages, stages});
}

static void record_pieces(void *user, size_t begin, size_t end, uint32_t thread) {
    const recording *work = user;
    for (piece *part = work->pieces + begin; part < work->pieces + end; part++) {
        double start = cd_seconds();
        part->commands =
            cd_recorder_open(work->recorder, thread, work->submissions[part->submission].queue, &part->error);
        if (!part->commands)
            continue;
        follow_earlier_frames(work, part);
        if (part->opens_submission)
            cd_commands_timestamp(part->commands, part->submission);
        for (uint32_t i = 0; i < part->step_count; i++)
            record_step(work, part->commands, part->steps[i]);
        cd_commands_close(part->commands, &part->draws, &part->dispatches, &part->error);
        part->seconds = cd_seconds() - start;
    }
}

/* The frame's own memory is gone by the time its timestamps can be read. */
static bool prepare_stats(const recording *work, cd_flight *flight) {
    const cd_graph *graph = work->graph;
    uint32_t count = graph->step_count - 1;
    cd_arena_reset(&flight->arena);
    flight->times = cd_arena_allocate(&flight->arena, count, sizeof *flight->times);
    flight->stamps = cd_arena_allocate(&flight->arena, count, sizeof *flight->stamps);
    if (!flight->times || !flight->stamps)
        return false;
    flight->stats = (cd_graph_stats){flight->times, count, .transient_bytes = graph->transient_bytes,
                                     .unaliased_bytes = graph->unaliased_bytes};
    uint32_t stamp = 0;
    for (const piece *part = work->pieces; part < work->pieces + work->piece_count; part++) {
        flight->stats.draws += part->draws;
        flight->stats.dispatches += part->dispatches;
        stamp = part->opens_submission ? part->submission : stamp;
        for (uint32_t i = 0; i < part->step_count && part->steps[i] < count; i++) {
            uint32_t index = part->steps[i];
            flight->stamps[index][0] = stamp;
            flight->stamps[index][1] = stamp = work->submission_count + index;
            flight->times[index].async = graph->steps[index].queue == CD_QUEUE_ASYNC;
            flight->times[index].name = cd_arena_copy_text(&flight->arena, graph->steps[index].pass->label);
            if (!flight->times[index].name)
                return false;
        }
    }
    return true;
}

static bool submit(recording *work, cd_flight *flight, cd_error *error) {
    cd_graph *graph = work->graph;
    cd_commands **commands = cd_arena_allocate(&graph->scratch, work->piece_count, sizeof(cd_commands *));
    if (!commands || !prepare_stats(work, flight))
        return cd_fail_memory(error);
    double seconds = 0;
    for (uint32_t i = 0; i < work->piece_count; i++) {
        const piece *part = &work->pieces[i];
        if (part->error.code)
            return cd_fail(error, part->error.code, "%s", part->error.message);
        commands[i] = part->commands;
        if (part->opens_submission)
            work->submissions[part->submission].commands = &commands[i];
        seconds += part->seconds;
    }
    graph->slow_recordings = seconds > SLOW_RECORDING_SECONDS ? CD_MIN(graph->slow_recordings + 1, SLOW_RECORDINGS) : 0;
    return cd_recorder_submit(work->recorder, work->submissions, work->submission_count, error);
}

bool cd_graph_record_and_submit(cd_graph *graph, cd_flight *flight, cd_error *error) {
    cd_switch wish = graph->options.parallel_recording;
    bool parallel = graph->jobs && (wish == CD_ON || (wish == CD_DEFAULT && graph->slow_recordings == SLOW_RECORDINGS));
    uint32_t pieces = parallel ? PIECES_PER_THREAD * (cd_jobs_get_worker_count(graph->jobs) + 1) : 1;
    recording work = {graph, flight->recorder};
    if (!split(&work, (uint32_t)cd_divide_up(graph->step_count, pieces)))
        return cd_fail_memory(error);
    uint32_t timestamps = graph->options.timing == CD_OFF ? 0 : work.submission_count + graph->step_count - 1;
    bool ok = cd_recorder_begin(work.recorder, timestamps, error);
    if (ok) {
        cd_jobs_loop(parallel ? graph->jobs : NULL, work.piece_count, 1, record_pieces, &work);
        ok = submit(&work, flight, error);
    }
    cd_recorder_end(work.recorder);
    return ok;
}
