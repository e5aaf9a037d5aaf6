/* Resources that carry over from frame to frame. Each history is two imported resources that take turns. */
#include "graph/internal.h"

typedef struct history_record {
    bool is_image;
    cd_image_desc desc; /* resolved, and with no label */
    uint64_t size;
    uint64_t handles[2]; /* the previous, then the current */
    bool valid;
    uint32_t serial, current; /* the frame that last declared it, and the resource there */
    bool declared;
} history_record;

static void release(cd_graph *graph, history_record *record) {
    for (int i = 0; i < 2; i++) {
        if (record->is_image)
            cd_image_destroy(graph->gpu, (cd_image){record->handles[i]});
        else
            cd_buffer_destroy(graph->gpu, (cd_buffer){record->handles[i]});
    }
    *record = (history_record){0};
}

static bool is_alike(const history_record *a, const history_record *b) {
    const cd_image_desc *x = &a->desc, *y = &b->desc;
    return a->is_image == b->is_image && a->size == b->size && x->kind == y->kind && x->format == y->format &&
           x->width == y->width && x->height == y->height && x->layers == y->layers && x->mips == y->mips &&
           x->usage == y->usage;
}

static history_record *find_or_add(cd_graph *graph, cd_history *history, const char *label) {
    graph->histories.item_size = sizeof(history_record);
    if (!history) {
        cd_error_set(&graph->error, CD_ERROR_ARGUMENT, "history \"%s\" needs a handle to keep", label);
        return NULL;
    }
    bool is_new = history->id == 0;
    history_record *record =
        is_new ? cd_pool_add(&graph->histories, &history->id) : cd_pool_get(&graph->histories, history->id);
    if (!record && is_new)
        cd_error_memory(&graph->error);
    else if (!record)
        cd_error_set(&graph->error, CD_ERROR_STALE_HANDLE, "history \"%s\": its handle is stale", label);
    return record;
}

static history_record *provide(cd_graph *graph, cd_history *history, history_record wanted, const char *label) {
    history_record *record = find_or_add(graph, history, label);
    if (!record)
        return NULL;
    if (!is_alike(record, &wanted)) {
        release(graph, record);
        *record = wanted;
    }
    cd_image_desc image = wanted.desc;
    image.label = label;
    for (int i = 0; i < 2; i++) {
        if (!record->handles[i])
            record->handles[i] =
                wanted.is_image ? cd_image_create(graph->gpu, &image, &graph->error).id
                                : cd_buffer_create(graph->gpu, &(cd_buffer_desc){label, wanted.size}, &graph->error).id;
        if (!record->handles[i])
            return NULL;
    }
    return record;
}

/* The pass has one use, of the resource to clear. */
static void record_clear(cd_commands *commands, const cd_pass *pass, void *user) {
    (void)user;
    const cd_resource *resource = &pass->graph->resources.items[pass->uses->resource];
    if (resource->is_image)
        cd_commands_clear_image(commands, (cd_image){resource->handle}, (cd_image_range){0}, (double[4]){0});
    else
        cd_commands_fill_buffer(commands, (cd_buffer){resource->handle}, 0, resource->size, 0);
}

/* Notes the frame's use of it. Gives a pass to clear the previous content in, where that is needed. */
static cd_pass *declare(cd_graph *graph, history_record *record, uint64_t current) {
    uint32_t version = cd_graph_find_version(graph, current, record->is_image);
    if (version == CD_NO_VERSION || (record->declared && record->serial == graph->serial))
        return NULL;
    record->declared = true;
    record->serial = graph->serial;
    record->current = graph->versions.items[version].resource;
    return record->valid ? NULL : cd_graph_add_pass(graph, "clear history", record_clear, NULL);
}

cd_image_history cd_graph_get_image_history(cd_graph *graph, cd_history *history, const cd_image_desc *desc) {
    if (!graph || graph->error.code)
        return (cd_image_history){0};
    history_record wanted = {true, desc ? *desc : (cd_image_desc){0}};
    const char *label = cd_label_or_default(wanted.desc.label);
    bool storable = wanted.desc.format != CD_FORMAT_DEPTH32F && wanted.desc.format != CD_FORMAT_RGBA8_SRGB;
    if (wanted.desc.usage == 0)
        wanted.desc.usage = CD_USAGE_SAMPLED | (storable ? CD_USAGE_STORAGE : CD_USAGE_ATTACHMENT);
    wanted.desc.label = wanted.desc.data = NULL;
    if (!cd_image_desc_resolve(graph->gpu, &wanted.desc, &graph->error)) {
        cd_error_prefix(&graph->error, "history \"%s\"", label);
        return (cd_image_history){0};
    }
    history_record *record = provide(graph, history, wanted, label);
    if (!record)
        return (cd_image_history){0};
    cd_image_history images = {cd_graph_import_image(graph, (cd_image){record->handles[0]}),
                               cd_graph_import_image(graph, (cd_image){record->handles[1]}), record->valid};
    cd_pass *clear = declare(graph, record, images.current.id);
    if (clear)
        images.previous = cd_pass_write(clear, images.previous, CD_ACCESS_COPY_TO);
    return images;
}

cd_buffer_history cd_graph_get_buffer_history(cd_graph *graph, cd_history *history, const cd_buffer_desc *desc) {
    if (!graph || graph->error.code)
        return (cd_buffer_history){0};
    uint64_t size = desc ? desc->size : 0; /* in whole words, so that a fill reaches all of it */
    history_record wanted = {.size = CD_MAX(size, cd_align_up(size, sizeof(uint32_t)))};
    history_record *record = provide(graph, history, wanted, cd_label_or_default(desc ? desc->label : NULL));
    if (!record)
        return (cd_buffer_history){0};
    cd_buffer_history buffers = {cd_graph_import_buffer(graph, (cd_buffer){record->handles[0]}),
                                 cd_graph_import_buffer(graph, (cd_buffer){record->handles[1]}), record->valid};
    cd_pass *clear = declare(graph, record, buffers.current.id);
    if (clear)
        buffers.previous = cd_pass_write(clear, buffers.previous, CD_ACCESS_COPY_TO);
    return buffers;
}

void cd_graph_forget_history(cd_graph *graph, cd_history *history) {
    history_record *record = graph && history ? cd_pool_get(&graph->histories, history->id) : NULL;
    if (record) {
        release(graph, record);
        cd_pool_remove(&graph->histories, history->id);
    }
    if (history)
        history->id = 0;
}

void cd_histories_advance(cd_graph *graph) {
    for (size_t slot = 0; slot < graph->histories.generations.count; slot++) {
        history_record *record = cd_pool_get(&graph->histories, cd_pool_handle(&graph->histories, slot));
        if (!record || !record->declared || record->serial != graph->serial ||
            !graph->resources.items[record->current].writes)
            continue;
        uint64_t written = record->handles[1];
        record->handles[1] = record->handles[0];
        record->handles[0] = written;
        record->valid = true;
        record->declared = false;
    }
}

void cd_histories_destroy(cd_graph *graph) {
    for (size_t slot = 0; slot < graph->histories.generations.count; slot++)
        cd_graph_forget_history(graph, &(cd_history){cd_pool_handle(&graph->histories, slot)});
    cd_pool_free(&graph->histories);
}
