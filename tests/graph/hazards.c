#include "graph/hazards.h"

#include "support/support.h"

#define ALL_STAGES (CD_STAGE_HOST - 1) /* a semaphore does not reach the host's caches */
#define FRAME_END UINT32_MAX           /* the resource of an event that conflicts with all of its frame */

__extension__ typedef unsigned __int128 link_set;

static const struct {
    uint32_t reads, writes, stage;
} access_table[] = {
    {CD_ACCESS_COMPUTE_SAMPLE | CD_ACCESS_COMPUTE_LOAD, CD_ACCESS_COMPUTE_STORE, CD_STAGE_COMPUTE},
    {CD_ACCESS_VERTEX_SAMPLE | CD_ACCESS_VERTEX_LOAD, 0, CD_STAGE_VERTEX},
    {CD_ACCESS_FRAGMENT_SAMPLE | CD_ACCESS_FRAGMENT_LOAD, CD_ACCESS_FRAGMENT_STORE, CD_STAGE_FRAGMENT},
    {CD_ACCESS_COPY_FROM, CD_ACCESS_COPY_TO, CD_STAGE_COPY},
    {CD_ACCESS_INDIRECT, 0, CD_STAGE_INDIRECT},
    {CD_ACCESS_INDICES | CD_ACCESS_VERTICES, 0, CD_STAGE_INPUT},
};

/* One frame, as it is added. Each step has three times: its semaphore wait, its barrier and its pass. */
typedef struct adding {
    timeline *line;
    const model_frame *frame;
    const cd_graph *graph;
    uint32_t start;
    cd_layout layouts[MODEL_RESOURCES][MODEL_PARTS];
    uint32_t first[MODEL_RESOURCES], last[MODEL_RESOURCES]; /* times */
    uint32_t last_pass[CD_PASS_QUEUES];                     /* its time */
    uint32_t barrier;                                       /* the link just before this pass, if it stands alone */
} adding;

static const cd_error too_many = {CD_ERROR_LIMIT, "the frames are too large for the checker"};

static uint32_t add_link(timeline *line, sync_link link) {
    assert_ok(line->link_count < MAX_LINKS, too_many);
    line->links[line->link_count] = link;
    return line->link_count++;
}

static bool conflict(const memory_event *a, const memory_event *b) {
    if (a->resource == FRAME_END || a->stage == CD_STAGE_HOST || a->time == b->time)
        return false;
    if (b->resource == FRAME_END)
        return a->frame == b->frame && a->queue == CD_QUEUE_ASYNC && a->link == NO_LINK;
    if ((!a->writes && !b->writes) || (b->stage == CD_STAGE_HOST && a->frame != b->frame))
        return false;
    if (a->resource < MODEL_IMPORTS || b->resource < MODEL_IMPORTS ||
        (a->resource == b->resource && a->frame == b->frame))
        return a->resource == b->resource && (a->parts & b->parts);
    return a->block == b->block && a->start < b->end && b->start < a->end;
}

static void add_event(adding *work, memory_event event) {
    timeline *line = work->line;
    event.frame = line->frame_count;
    if (event.resource >= MODEL_IMPORTS && event.resource != FRAME_END) {
        const cd_resource *placed = &work->graph->resources.items[event.resource];
        event.block = placed->block;
        event.start = placed->offset;
        event.end = placed->offset + placed->footprint.size;
        work->first[event.resource] = work->first[event.resource] ? work->first[event.resource] : event.time;
        work->last[event.resource] = event.time;
    }
    assert_ok(line->event_count < MAX_EVENTS, too_many);
    for (uint32_t i = 0; i < line->event_count; i++) {
        if (!conflict(&line->events[i], &event))
            continue;
        assert_true(cd_array_push(&line->conflicts, i * MAX_EVENTS + line->event_count));
        if (work->barrier != NO_LINK && line->events[i].time == work->last_pass[event.queue == CD_QUEUE_ASYNC])
            line->links[work->barrier].essential = true;
    }
    line->events[line->event_count++] = event;
}

static void add_transitions(adding *work, const cd_step *step, uint32_t time, uint32_t link) {
    for (uint32_t i = 0; i < step->transition_count; i++) {
        const cd_transition *transition = &work->graph->transitions.items[step->first_transition + i];
        uint32_t parts = model_parts(&work->frame->resources[transition->resource], transition->range);
        for (uint32_t part = 0; part < MODEL_PARTS; part++) {
            if (!(parts >> part & 1))
                continue;
            assert_int_equal(work->layouts[transition->resource][part], transition->from);
            work->layouts[transition->resource][part] = transition->to;
        }
        add_event(work, (memory_event){.resource = transition->resource,
                                       .parts = parts,
                                       .queue = step->queue,
                                       .time = time,
                                       .writes = true,
                                       .link = link});
    }
}

static void add_use(adding *work, const model_use *use, cd_queue queue, uint32_t time) {
    const model_resource *resource = &work->frame->resources[use->resource];
    memory_event event = {.resource = use->resource,
                          .parts = model_parts(resource, use->range),
                          .queue = queue,
                          .time = time,
                          .link = NO_LINK};
    for (uint32_t part = 0; resource->is_image && part < MODEL_PARTS; part++)
        if (event.parts >> part & 1)
            assert_int_equal(work->layouts[use->resource][part],
                             use->role >= ROLE_COLOR ? CD_LAYOUT_ATTACHMENT : CD_LAYOUT_GENERAL);
    if (use->role != ROLE_READ && use->role != ROLE_WRITE) {
        event.stage = use->role == ROLE_COLOR ? CD_STAGE_COLOR : CD_STAGE_DEPTH;
        event.writes = use->role != ROLE_DEPTH_TEST;
        add_event(work, event);
        return;
    }
    for (size_t i = 0; i < CD_COUNT_OF(access_table); i++) {
        event.stage = access_table[i].stage;
        event.writes = use->access & access_table[i].writes;
        if (event.writes || (use->access & access_table[i].reads))
            add_event(work, event);
    }
}

static void add_step(adding *work, const cd_step *step, uint32_t time) {
    cd_queue other = step->queue == CD_QUEUE_MAIN ? CD_QUEUE_ASYNC : CD_QUEUE_MAIN;
    if (step->queue == CD_QUEUE_ASYNC && !step->wait_for && work->last_pass[CD_QUEUE_ASYNC] == 0)
        add_link(work->line, (sync_link){other, step->queue, work->start, time, ALL_STAGES, ALL_STAGES, ALL_STAGES});
    if (step->wait_for) {
        const cd_step *awaited = &work->graph->steps[step->wait_for - 1];
        assert_true(awaited < step && awaited->queue == other && awaited->signals);
        add_link(work->line, (sync_link){other, step->queue, work->start + 3 * step->wait_for + 3, time, ALL_STAGES,
                                         ALL_STAGES, ALL_STAGES, true, true});
    }
    cd_barrier barrier = step->barrier;
    assert_int_equal(barrier.flush & ~barrier.wait, 0);
    if (step->queue == CD_QUEUE_ASYNC) /* all that a compute queue has */
        assert_int_equal((barrier.wait | barrier.before) & ~(CD_STAGE_COMPUTE | CD_STAGE_COPY | CD_STAGE_INDIRECT), 0);
    work->barrier = NO_LINK;
    if (barrier.before) {
        uint32_t link =
            add_link(work->line, (sync_link){step->queue, step->queue, time + 1, time + 1, barrier.wait, barrier.flush,
                                             barrier.before, true, step->transition_count > 0});
        add_transitions(work, step, time + 1, link);
        work->barrier = step->wait_for ? NO_LINK : link;
    }
    if (!step->pass)
        return;
    const model_pass *pass = step->pass->user;
    for (uint32_t i = 0; i < pass->use_count; i++)
        add_use(work, &pass->uses[i], step->queue, time + 2);
    work->last_pass[step->queue == CD_QUEUE_ASYNC] = time + 2;
}

static void check_placement(const adding *work) {
    const cd_resource *placed = work->graph->resources.items;
    for (uint32_t i = MODEL_IMPORTS; i < MODEL_RESOURCES; i++) {
        if (!work->first[i])
            continue;
        const cd_footprint *block = &work->graph->blocks.items[placed[i].block];
        assert_int_equal(placed[i].offset % placed[i].footprint.alignment, 0);
        assert_int_equal(block->alignment % placed[i].footprint.alignment, 0);
        assert_int_equal(block->memory_type, placed[i].footprint.memory_type);
        assert_true(placed[i].offset + placed[i].footprint.size <= block->size);
        for (uint32_t j = MODEL_IMPORTS; j < i; j++) {
            bool together = work->frame->options.aliasing == CD_OFF ||
                            (work->first[i] <= work->last[j] && work->first[j] <= work->last[i]);
            if (work->first[j] && together && placed[i].block == placed[j].block)
                assert_true(placed[i].offset >= placed[j].offset + placed[j].footprint.size ||
                            placed[j].offset >= placed[i].offset + placed[i].footprint.size);
        }
    }
}

void timeline_add_frame(timeline *line, const model_frame *frame, const cd_graph *graph) {
    adding work = {line, frame, graph, line->time};
    for (uint32_t i = 0; i < MODEL_IMPORTS; i++)
        for (uint32_t part = 0; part < MODEL_PARTS; part++)
            work.layouts[i][part] = CD_LAYOUT_GENERAL;
    for (uint32_t position = 1; position <= graph->step_count; position++)
        add_step(&work, &graph->steps[position - 1], work.start + 3 * position);
    uint32_t end = work.start + 3 * graph->step_count + 2;
    add_event(&work, (memory_event){.resource = FRAME_END, .time = end, .stage = ALL_STAGES, .link = NO_LINK});
    for (uint32_t i = 0; i < MODEL_IMPORTS; i++) {
        if (frame->resources[i].on_host)
            add_event(&work,
                      (memory_event){.resource = i, .parts = 1, .time = end, .stage = CD_STAGE_HOST, .link = NO_LINK});
        for (uint32_t part = 0; part < MODEL_PARTS; part++)
            assert_int_equal(work.layouts[i][part], CD_LAYOUT_GENERAL);
    }
    check_placement(&work);
    line->time = end + 1;
    line->frame_count++;
}

/* For each link, itself and all that it chains to. Links are in order of time. */
static void find_chains(const timeline *line, uint32_t removed, link_set *chains) {
    for (uint32_t i = line->link_count; i-- > 0;) {
        const sync_link *a = &line->links[i];
        chains[i] = i == removed ? 0 : (link_set)1 << i;
        for (uint32_t j = i + 1; j < line->link_count && i != removed; j++) {
            const sync_link *b = &line->links[j];
            if (a->to == b->from && a->since < b->until && (a->before & b->wait))
                chains[i] |= chains[j];
        }
    }
}

bool timeline_is_safe(const timeline *line, uint32_t removed) {
    static link_set chains[MAX_LINKS], after[MAX_EVENTS], before[MAX_EVENTS];
    find_chains(line, removed, chains);
    for (uint32_t i = 0; i < line->event_count; i++) {
        const memory_event *event = &line->events[i];
        after[i] = event->link == NO_LINK ? 0 : chains[event->link];
        before[i] = event->link == NO_LINK ? 0 : (link_set)1 << event->link;
        for (uint32_t j = 0; event->link == NO_LINK && j < line->link_count; j++) {
            const sync_link *link = &line->links[j];
            if (link->from == event->queue && event->time < link->until &&
                (event->stage & (event->writes ? link->flush : link->wait)))
                after[i] |= chains[j];
            if (link->to == event->queue && link->since < event->time && (event->stage & link->before))
                before[i] |= (link_set)1 << j;
        }
    }
    for (size_t i = 0; i < line->conflicts.count; i++)
        if (!(after[line->conflicts.items[i] / MAX_EVENTS] & before[line->conflicts.items[i] % MAX_EVENTS]))
            return false;
    return true;
}
