/* A frame's passes and resources as plain data, for tools that show them. */
#include "graph/internal.h"

#include <stdlib.h>
#include <string.h>

cd_graph_image cd_graph_find_image(const cd_graph *graph, const char *label, cd_image_desc *desc) {
    for (size_t i = graph ? graph->resources.count : 0; i > 0; i--) {
        const cd_resource *resource = &graph->resources.items[i - 1];
        if (!resource->is_image || strcmp(resource->label, label) != 0 ||
            !(resource->imported || graph->versions.items[resource->newest].writer))
            continue;
        if (desc)
            *desc = resource->desc;
        return (cd_graph_image){cd_graph_make_handle(graph, resource->newest)};
    }
    return (cd_graph_image){0};
}

static const char *copy_text(char **room, const char *text) {
    size_t size = strlen(text) + 1;
    *room += size;
    return memcpy(*room - size, text, size);
}

static size_t measure_text(const cd_graph *graph) {
    size_t size = 0;
    for (size_t i = 0; i < graph->passes.count; i++)
        size += strlen(graph->passes.items[i]->label) + 1;
    for (size_t i = 0; i < graph->resources.count; i++)
        size += strlen(graph->resources.items[i].label) + 1;
    return size;
}

cd_graph_report *cd_graph_report_frame(cd_graph *graph, cd_error *error) {
    if (!cd_graph_require_plan(graph, error))
        return NULL;
    size_t pass_count = graph->step_count - 1, count = graph->resources.count;
    cd_graph_report *report = calloc(1, sizeof *report + pass_count * sizeof(char *) +
                                            count * (sizeof(cd_graph_resource) + pass_count) + measure_text(graph));
    if (!report) {
        cd_error_memory(error);
        return NULL;
    }
    const char **passes = (const char **)(report + 1);
    cd_graph_resource *resources = (cd_graph_resource *)(passes + pass_count);
    uint8_t *uses = (uint8_t *)(resources + count);
    char *room = (char *)uses + count * pass_count;
    *report = (cd_graph_report){passes, resources, (uint32_t)pass_count};
    for (size_t i = 0; i < pass_count; i++) {
        const cd_pass *pass = graph->steps[i].pass;
        passes[i] = copy_text(&room, pass->label);
        for (const cd_use *use = pass->uses; use; use = use->next)
            uses[use->resource * pass_count + i] |= (use->reads ? CD_USE_READ : 0) | (use->writes ? CD_USE_WRITE : 0);
    }
    for (size_t i = 0; i < count; i++) {
        const cd_resource *from = &graph->resources.items[i];
        if (from->first == 0)
            continue;
        cd_graph_resource *to = &resources[report->resource_count++];
        *to = (cd_graph_resource){copy_text(&room, from->label), uses + i * pass_count, from->is_image, from->imported,
                                  .size = from->imported ? from->size : from->footprint.size};
        if (from->is_image) {
            to->desc = from->desc;
            to->desc.label = to->label;
        }
    }
    return report;
}
