#include "render/steps/context.h"

#include "render/steps/canvas.h"
#include "render/steps/transfers.h"

cd_context cd_context_begin(cd_backend *backend, const cd_graph_options *options) {
    cd_graph_begin(backend->graph, options);
    return (cd_context){backend, backend->graph, backend->features, .view_count = 1};
}

cd_context cd_context_add_views(const cd_context *base, cd_constants *values, uint32_t count, cd_transfers *uploads) {
    cd_context context = *base;
    context.features |= count > 1 ? CD_FEATURE_MANY_VIEWS : 0;
    context.values = values;
    context.width = context.height = 0;
    for (uint32_t i = 0; i < count; i++) {
        values[i].view_count = count;
        context.width = CD_MAX(context.width, values[i].width);
        context.height = CD_MAX(context.height, values[i].height);
    }
    context.view_count = count;
    context.image_width = context.width;
    context.image_height = context.height;
    context.constants = (cd_buffer_slice){cd_context_create_buffer(base, "constants", count * sizeof *values)};
    cd_transfers_upload(uploads, &context.constants.buffer, values, count * sizeof *values);
    return context;
}

cd_context cd_context_cover_quads(const cd_context *context) {
    cd_context quads = *context;
    quads.width = (context->width + 1) / 2;
    quads.height = (context->height + 1) / 2;
    return quads;
}

cd_graph_buffer cd_context_create_buffer(const cd_context *context, const char *label, uint64_t size) {
    /* Sizes go up in steps of an eighth, so that a scene that grows does not place its buffers anew each frame. */
    uint64_t step = 256;
    while (step * 16 <= size)
        step *= 2;
    cd_buffer_desc desc = {.label = label, .size = cd_align_up(CD_MAX(size, 1), step)};
    return cd_graph_create_buffer(context->graph, &desc);
}

cd_graph_image cd_context_create_image(const cd_context *context, const char *label, cd_format format) {
    cd_image_desc desc = {label, .format = format, .width = context->image_width, .height = context->image_height,
                          .usage = context->padding};
    return cd_graph_create_image(context->graph, &desc);
}

cd_graph_image cd_context_keep_image(const cd_context *context, cd_kept_image which, const char *label,
                                     cd_format format, uint32_t mips) {
    if (!context->kept_images)
        return cd_graph_create_image(
            context->graph, &(cd_image_desc){label, .format = format, .width = context->image_width,
                                             .height = context->image_height, .mips = mips, .usage = context->padding});
    cd_canvas *canvas = &context->kept_images[which];
    if (canvas->format != format || canvas->mips != mips) {
        cd_canvas_free(canvas, context->backend->gpu);
        *canvas = (cd_canvas){label, format, .mips = mips};
    }
    return cd_canvas_import(canvas, context);
}

uint32_t cd_context_count_layers(const cd_context *context) {
    return context->features & CD_FEATURE_MANY_VIEWS ? context->view_count
           : context->features & CD_FEATURE_CPU      ? context->backend->cpu_layers
                                                     : 1;
}

uint64_t cd_context_count_pixels(const cd_context *context) {
    return (uint64_t)context->width * context->height * context->view_count;
}

cd_graph_buffer cd_context_create_pixels(const cd_context *context, const char *label, uint64_t pixel_size) {
    return cd_context_create_buffer(context, label, pixel_size * cd_context_count_pixels(context));
}

cd_address cd_context_get_address(const cd_context *context, const cd_table *table) {
    const cd_backend *backend = context->backend;
    return table->buffer.id ? cd_buffer_get_address(backend->gpu, table->buffer) : backend->nothing_address;
}

cd_address cd_context_import_table(const cd_context *context, const cd_table *table, cd_graph_buffer *imported) {
    *imported = cd_table_import(context->graph, table);
    return cd_context_get_address(context, table);
}
