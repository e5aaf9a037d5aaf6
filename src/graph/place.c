/* Aliasing: transient resources whose lifetimes do not meet share memory. The largest are placed first, each at the
 * lowest offset that is free for all its life. */
#include "graph/internal.h"

typedef struct tenant {
    uint64_t start, end;
    uint32_t block;
    uint32_t first, last;
    cd_resource *resource;
} tenant;

/* `tenants` is sorted by start. */
static uint64_t find_offset(const tenant *tenants, size_t count, tenant wanted, cd_footprint footprint) {
    uint64_t offset = 0;
    for (size_t i = 0; i < count && tenants[i].start < offset + footprint.size; i++) {
        const tenant *other = &tenants[i];
        if (other->block == wanted.block && other->first <= wanted.last && wanted.first <= other->last &&
            other->end > offset)
            offset = cd_align_up(other->end, footprint.alignment);
    }
    return offset;
}

static bool place_one(cd_graph *graph, cd_resource *resource, tenant *tenants, size_t count, uint64_t max_block_bytes) {
    cd_footprint footprint = resource->footprint;
    /* Positions do not order the two queues, and waiting for memory would stop them overlapping. */
    bool alone = graph->options.aliasing == CD_OFF || resource->on_async;
    tenant placed = {
        .first = alone ? 0 : resource->first, .last = alone ? UINT32_MAX : resource->last, .resource = resource};
    for (; placed.block < graph->blocks.count; placed.block++) {
        if (graph->blocks.items[placed.block].memory_type != footprint.memory_type)
            continue;
        placed.start = find_offset(tenants, count, placed, footprint);
        if (placed.start + footprint.size <= max_block_bytes)
            break;
    }
    if (placed.block == graph->blocks.count) {
        placed.start = 0;
        if (!cd_array_push(&graph->blocks, footprint))
            return false;
    }
    placed.end = placed.start + footprint.size;
    cd_footprint *block = &graph->blocks.items[placed.block];
    block->size = CD_MAX(block->size, placed.end);
    block->alignment = CD_MAX(block->alignment, footprint.alignment);
    resource->block = placed.block;
    resource->offset = placed.start;
    resource->inherited = (cd_pending){0};
    resource->inherited_at = 0;
    for (; count > 0 && tenants[count - 1].start > placed.start; count--)
        tenants[count] = tenants[count - 1];
    tenants[count] = placed;
    return true;
}

static void find_predecessors(const tenant *tenants, size_t count) {
    for (const tenant *a = tenants; a < tenants + count; a++) {
        for (const tenant *b = a + 1; b < tenants + count && b->start < a->end; b++) {
            if (a->block != b->block)
                continue;
            const cd_resource *earlier = (a->first < b->first ? a : b)->resource;
            cd_resource *later = (a->first < b->first ? b : a)->resource;
            later->inherited.writes |= earlier->writes;
            later->inherited.reads |= earlier->reads;
            later->inherited_at = CD_MAX(later->inherited_at, earlier->last);
        }
    }
}

bool cd_graph_place(cd_graph *graph, uint64_t max_block_bytes, cd_error *error) {
    cd_resource **sorted = cd_arena_allocate(&graph->scratch, graph->resources.count, sizeof(cd_resource *));
    tenant *tenants = cd_arena_allocate(&graph->scratch, graph->resources.count, sizeof(tenant));
    if (!sorted || !tenants)
        return cd_fail_memory(error);
    graph->blocks.count = graph->transient_bytes = graph->unaliased_bytes = 0;
    size_t count = 0;
    for (size_t i = 0; i < graph->resources.count; i++) {
        cd_resource *resource = &graph->resources.items[i];
        if (!cd_resource_needs_memory(resource))
            continue;
        size_t at = count++;
        for (; at > 0 && sorted[at - 1]->footprint.size < resource->footprint.size; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = resource;
    }
    for (size_t i = 0; i < count; i++) {
        if (!place_one(graph, sorted[i], tenants, i, max_block_bytes))
            return cd_fail_memory(error);
        cd_footprint footprint = sorted[i]->footprint;
        graph->unaliased_bytes = cd_align_up(graph->unaliased_bytes, footprint.alignment) + footprint.size;
    }
    find_predecessors(tenants, count);
    for (size_t i = 0; i < graph->blocks.count; i++)
        graph->transient_bytes += graph->blocks.items[i].size;
    return true;
}
