/* Which passes run, in what order and on which queue, and how long each resource lives. */
#include "graph/internal.h"

#include <stdio.h>
#include <string.h>

#define GRAPHICS_STAGES (CD_STAGE_INPUT | CD_STAGE_VERTEX | CD_STAGE_FRAGMENT | CD_STAGE_DEPTH | CD_STAGE_COLOR)

static bool check_pass(const cd_graph *graph, const cd_pass *pass, cd_error *error) {
    uint32_t stages = 0;
    for (const cd_use *use = pass->uses; use; use = use->next) {
        const cd_version *version = &graph->versions.items[use->version];
        const cd_resource *resource = &graph->resources.items[use->resource];
        bool writes_too = version->next != CD_NO_VERSION && graph->versions.items[version->next].writer == pass;
        if (!resource->imported && !version->writer && !writes_too)
            return cd_fail(error, CD_ERROR_GRAPH, "pass \"%s\" reads \"%s\" before any pass has written it",
                           pass->label, resource->label);
        bool copies = use->access & (CD_ACCESS_COPY_FROM | CD_ACCESS_COPY_TO);
        if (pass->wants_async && copies && resource->desc.format == CD_FORMAT_DEPTH32F) /* compute queues cannot */
            return cd_fail(error, CD_ERROR_GRAPH,
                           "pass \"%s\" copies or clears the depth image \"%s\", so it cannot be async", pass->label,
                           resource->label);
        stages |= use->reads | use->writes;
    }
    if (pass->wants_async && (pass->graphics || (stages & GRAPHICS_STAGES)))
        return cd_fail(error, CD_ERROR_GRAPH, "pass \"%s\" draws, so it cannot be async", pass->label);
    return true;
}

/* A pass is needed if its work outlives the frame, or a needed pass reads or builds on what it wrote. */
static void mark_needed(cd_graph *graph, cd_pass **stack) {
    size_t depth = 0;
    for (size_t i = 0; i < graph->passes.count; i++) {
        cd_pass *pass = graph->passes.items[i];
        pass->position = 0;
        pass->needed = pass->kept;
        for (const cd_use *use = pass->uses; use; use = use->next)
            pass->needed |= use->writes && graph->resources.items[use->resource].imported;
        if (pass->needed)
            stack[depth++] = pass;
    }
    while (depth > 0) {
        for (const cd_use *use = stack[--depth]->uses; use; use = use->next) {
            cd_pass *writer = graph->versions.items[use->version].writer;
            if (writer && !writer->needed && !use->discards) {
                writer->needed = true;
                stack[depth++] = writer;
            }
        }
    }
}

typedef struct edge {
    struct edge *next;
    uint32_t to;
} edge;

/* Passes by index, with what must follow each. */
typedef struct ordering {
    edge **followers;
    uint32_t *blockers; /* the number that must come first and are not placed yet */
    edge *spare;
} ordering;

static void add_edge(ordering *order, const cd_pass *from, const cd_pass *to) {
    if (!from || !to || from == to)
        return;
    *order->spare = (edge){order->followers[from->index], to->index};
    order->followers[from->index] = order->spare++;
    order->blockers[to->index]++;
}

/* The nearest needed pass that wrote this version or an earlier one, or that writes a later one. */
static const cd_pass *find_writer(const cd_graph *graph, uint32_t version, bool later) {
    const cd_version *versions = graph->versions.items;
    for (uint32_t at = later ? versions[version].next : version; at != CD_NO_VERSION;
         at = later ? versions[at].next : versions[at].previous)
        if (versions[at].writer && versions[at].writer->needed)
            return versions[at].writer;
    return NULL;
}

static bool find_edges(cd_graph *graph, ordering *order) {
    size_t count = graph->passes.count, uses = 0;
    for (size_t i = 0; i < count; i++)
        for (const cd_use *use = graph->passes.items[i]->uses; use; use = use->next)
            uses++;
    order->followers = cd_arena_allocate(&graph->scratch, count, sizeof(edge *));
    order->blockers = cd_arena_allocate(&graph->scratch, count, sizeof(uint32_t));
    order->spare = cd_arena_allocate(&graph->scratch, 2 * uses, sizeof(edge));
    if (!order->followers || !order->blockers || !order->spare)
        return false;
    for (size_t i = 0; i < count; i++) {
        const cd_pass *pass = graph->passes.items[i];
        for (const cd_use *use = pass->needed ? pass->uses : NULL; use; use = use->next) {
            add_edge(order, find_writer(graph, use->version, false), pass);
            add_edge(order, pass, find_writer(graph, use->version, true));
        }
    }
    return true;
}

/* Every pass left over has one before it that is left over too, so going back from any of them ends in a cycle. */
static bool report_cycle(const cd_graph *graph, const ordering *order, uint32_t stuck, cd_error *error) {
    cd_pass *const *passes = graph->passes.items;
    uint32_t *before = order->blockers; /* its counts are of no more use */
    for (uint32_t i = 0; i < graph->passes.count; i++)
        for (const edge *to = passes[i]->position ? NULL : order->followers[i]; to; to = to->next)
            before[to->to] = i;
    for (size_t i = 0; i < graph->passes.count; i++)
        stuck = before[stuck];
    char names[sizeof error->message];
    size_t length = 0;
    uint32_t at = stuck;
    do {
        at = before[at];
        length += snprintf(names + length, sizeof names - length, "%s\"%s\"", length ? ", which comes after " : "",
                           passes[at]->label);
    } while (at != stuck && length < sizeof names);
    return cd_fail(error, CD_ERROR_GRAPH, "the passes form a cycle: \"%s\" comes after %s", passes[stuck]->label,
                   names);
}

/* Always takes the earliest declared pass that is ready. */
static bool sort_passes(cd_graph *graph, const ordering *order, bool use_async, cd_error *error) {
    uint32_t count = (uint32_t)graph->passes.count;
    for (uint32_t i = 0; i < count;) {
        cd_pass *pass = graph->passes.items[i];
        const edge *followers = order->followers[i];
        if (order->blockers[i++] > 0 || !pass->needed || pass->position)
            continue;
        graph->steps[graph->step_count] =
            (cd_step){pass, use_async && pass->wants_async ? CD_QUEUE_ASYNC : CD_QUEUE_MAIN};
        pass->position = ++graph->step_count;
        for (const edge *to = followers; to; to = to->next)
            if (--order->blockers[to->to] == 0)
                i = CD_MIN(i, to->to);
    }
    for (uint32_t i = 0; i < count; i++)
        if (order->blockers[i] > 0)
            return report_cycle(graph, order, i, error);
    graph->steps[graph->step_count++] = (cd_step){NULL, CD_QUEUE_MAIN};
    return true;
}

static void find_lifetimes(cd_graph *graph) {
    for (size_t i = 0; i < graph->resources.count; i++) {
        cd_resource *resource = &graph->resources.items[i];
        resource->first = resource->last = resource->reads = resource->writes = 0;
        resource->usage = resource->desc.usage;
        resource->on_async = false;
    }
    for (uint32_t position = 1; position < graph->step_count; position++) {
        const cd_step *step = &graph->steps[position - 1];
        for (const cd_use *use = step->pass->uses; use; use = use->next) {
            cd_resource *resource = &graph->resources.items[use->resource];
            resource->first = resource->first ? resource->first : position;
            resource->last = position;
            resource->reads |= use->reads;
            resource->writes |= use->writes;
            resource->on_async |= step->queue == CD_QUEUE_ASYNC;
            resource->usage |= (use->access & CD_ACCESS_SAMPLES ? CD_USAGE_SAMPLED : 0) |
                               (use->access & CD_ACCESS_STORAGE ? CD_USAGE_STORAGE : 0) |
                               (use->access & CD_ACCESS_ATTACHMENTS ? CD_USAGE_ATTACHMENT : 0) |
                               (use->access & CD_ACCESS_COPY_FROM ? CD_USAGE_HOST_READ : 0);
        }
    }
}

bool cd_graph_schedule(cd_graph *graph, bool has_async_queue, cd_error *error) {
    size_t count = graph->passes.count;
    for (size_t i = 0; i < count; i++)
        if (!check_pass(graph, graph->passes.items[i], error))
            return false;
    cd_arena_reset(&graph->scratch);
    graph->step_count = 0;
    graph->steps = cd_arena_allocate(&graph->scratch, count + 1, sizeof(cd_step));
    cd_pass **stack = cd_arena_allocate(&graph->scratch, count, sizeof(cd_pass *));
    if (!graph->steps || !stack)
        return cd_fail_memory(error);
    mark_needed(graph, stack);
    ordering order;
    if (!find_edges(graph, &order))
        return cd_fail_memory(error);
    if (!sort_passes(graph, &order, has_async_queue && graph->options.async_compute != CD_OFF, error))
        return false;
    find_lifetimes(graph);
    return true;
}
