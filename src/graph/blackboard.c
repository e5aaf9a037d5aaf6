/* Data that the passes of one frame share, by name. */
#include "graph/internal.h"

#include <string.h>

typedef struct cd_blackboard_entry {
    struct cd_blackboard_entry *next;
    const char *name;
    size_t size;
    void *data;
} cd_blackboard_entry;

static const cd_blackboard_entry *find(const cd_graph *graph, const char *name) {
    const cd_blackboard_entry *entry = graph->blackboard;
    while (entry && strcmp(entry->name, name) != 0)
        entry = entry->next;
    return entry;
}

void *cd_blackboard_find(const cd_graph *graph, const char *name, size_t size) {
    const cd_blackboard_entry *entry = graph ? find(graph, cd_label_or_default(name)) : NULL;
    return entry && entry->size == size ? entry->data : NULL;
}

void *cd_blackboard_provide(cd_graph *graph, const char *name, size_t size) {
    name = cd_label_or_default(name);
    const cd_blackboard_entry *known = graph ? find(graph, name) : NULL;
    if (known && known->size == size)
        return known->data;
    if (known && !graph->error.code)
        cd_error_set(&graph->error, CD_ERROR_GRAPH, "\"%s\" is on the blackboard with %zu bytes, not %zu", name,
                     known->size, size);
    cd_blackboard_entry *entry = cd_graph_allocate(graph, sizeof *entry);
    void *data = cd_graph_allocate(graph, size);
    if (!graph || !entry || !data)
        return NULL;
    *entry = (cd_blackboard_entry){graph->blackboard, cd_graph_copy_label(graph, name), size, data};
    graph->blackboard = entry;
    return data;
}
