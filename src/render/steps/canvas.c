#include "render/steps/canvas.h"

bool cd_canvas_fit(cd_canvas *canvas, cd_gpu *gpu, uint32_t width, uint32_t height, uint32_t padding, cd_error *error) {
    if (canvas->width == width && canvas->height == height && canvas->padding == padding)
        return true;
    cd_canvas_free(canvas, gpu);
    cd_image_desc desc = {
        .label = canvas->label,
        .format = canvas->format,
        .width = width,
        .height = height,
        .mips = canvas->mips,
        .usage = CD_USAGE_SAMPLED | CD_USAGE_STORAGE | CD_USAGE_ATTACHMENT | CD_USAGE_HOST_READ, /* for users' passes */
    };
    desc.usage |= padding;
    canvas->image = cd_image_create(gpu, &desc, error);
    if (!canvas->image.id)
        return false;
    canvas->width = width;
    canvas->height = height;
    canvas->padding = padding;
    return true;
}

cd_graph_image cd_canvas_import(cd_canvas *canvas, const cd_context *context) {
    cd_error error;
    if (cd_canvas_fit(canvas, context->backend->gpu, context->image_width, context->image_height, context->padding,
                      &error))
        return cd_graph_import_image(context->graph, canvas->image);
    cd_graph_fail(context->graph, &error);
    return CD_NO_IMAGE;
}

void cd_canvas_free(cd_canvas *canvas, cd_gpu *gpu) {
    if (canvas->image.id)
        cd_image_destroy(gpu, canvas->image);
    *canvas = (cd_canvas){.label = canvas->label, .format = canvas->format, .mips = canvas->mips};
}
