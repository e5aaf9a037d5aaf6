/* An image of the picture's size that outlasts a frame. */
#ifndef CD_RENDER_STEPS_CANVAS_H
#define CD_RENDER_STEPS_CANVAS_H

#include "render/steps/context.h"

/* Set the label, the format and any mips, and leave the rest zero. */
typedef struct cd_canvas {
    const char *label;
    cd_format format;
    uint32_t mips;
    cd_image image;
    uint32_t width, height, padding;
} cd_canvas;

/* Makes it, where it is missing or of another size or padding. */
bool cd_canvas_fit(cd_canvas *canvas, cd_gpu *gpu, uint32_t width, uint32_t height, uint32_t padding, cd_error *error);
/* Fits it to the context's picture first. A failure fails the frame. */
cd_graph_image cd_canvas_import(cd_canvas *canvas, const cd_context *context);
void cd_canvas_free(cd_canvas *canvas, cd_gpu *gpu);

#endif
