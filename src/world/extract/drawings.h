/* What is drawn over a picture, as it passes from a world to the renderer. It holds its own references. */
#ifndef CD_WORLD_EXTRACT_DRAWINGS_H
#define CD_WORLD_EXTRACT_DRAWINGS_H

#include "asset/pixels.h"
#include "asset/text/text.h"

typedef enum cd_figure_kind {
    CD_FIGURE_GLYPH,    /* numbers: its top left corner, in whole pixels */
    CD_FIGURE_RECT,     /* two corners, the radius, and the thickness of an outline or 0 */
    CD_FIGURE_LINE,     /* two ends, half its width, and for the depth test, the depth of each end or 0 */
    CD_FIGURE_IMAGE,    /* two corners, and the texture's coordinates at each */
    CD_FIGURE_TRIANGLE, /* x, y, u and v of each corner */
} cd_figure_kind;

/* A 2D shape, in pixels from the top left corner of the picture. */
typedef struct cd_figure {
    cd_figure_kind kind;
    uint32_t colors[3]; /* 0xRRGGBBAA; only a triangle has more than the first */
    float clip[4];      /* left, top, right and bottom */
    float numbers[12];
    const void *content; /* a glyph's cd_glyph_bitmap, or the cd_pixels of a texture; or NULL */
} cd_figure;

typedef struct cd_debug_segment {
    cd_vec3 ends[2];
    uint32_t color;
    float width; /* in pixels */
    bool on_top;
    double until; /* the world's time after which it goes */
} cd_debug_segment;

typedef CD_ARRAY(cd_figure) cd_figures;
typedef CD_ARRAY(cd_debug_segment) cd_debug_segments;

typedef struct cd_drawings {
    cd_figures figures;
    cd_debug_segments segments;
} cd_drawings;

#endif
