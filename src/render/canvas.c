#include "render/canvas.h"

cd_graph_image cd_canvas_import(cd_canvas *canvas, const cd_frame *frame) {
    if (canvas->width != frame->width || canvas->height != frame->height) {
        cd_canvas_free(canvas, frame->gpu);
        cd_image_desc desc = {
            .label = canvas->label,
            .format = canvas->format,
            .width = frame->width,
            .height = frame->height,
            .usage =
                CD_USAGE_SAMPLED | CD_USAGE_STORAGE | CD_USAGE_ATTACHMENT | CD_USAGE_HOST_READ, /* for users' passes */
        };
        cd_error error;
        canvas->image = cd_image_create(frame->gpu, &desc, &error);
        if (!canvas->image.id) {
            cd_graph_fail(frame->graph, &error);
            return (cd_graph_image){0};
        }
        canvas->width = frame->width;
        canvas->height = frame->height;
    }
    return cd_graph_import_image(frame->graph, canvas->image);
}

void cd_canvas_free(cd_canvas *canvas, cd_gpu *gpu) {
    if (canvas->image.id)
        cd_image_destroy(gpu, canvas->image);
    *canvas = (cd_canvas){.label = canvas->label, .format = canvas->format};
}
