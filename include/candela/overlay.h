/* Immediate drawing: 2D shapes over the picture, and debug lines in the world. Both are drawn after tone mapping, into
 * the colour output alone, and in the order of the calls.
 *
 * The world's next picture shows what was drawn and takes it away, so draw it again for each frame: from a callback,
 * from the loop's logic, or before cd_render. What no picture shows is dropped by the second update that follows.
 *
 * Colours are 0xRRGGBBAA in sRGB, with straight alpha. A call that fails draws nothing, and makes the next picture fail
 * with its reason. */
#ifndef CANDELA_OVERLAY_H
#define CANDELA_OVERLAY_H

#include <candela/text.h>

/* 2D. Places and sizes are in points, from the picture's top left corner. */

typedef struct cd_rect {
    float x, y, width, height;
} cd_rect;

/* Sets the pixels per point for later calls. With 0, the default, it is the `scale` of the world's input, or 1. */
CD_API void cd_world_set_overlay_scale(cd_world *world, double scale);
/* Returns the scale that is in effect. Divide a pixel's place by it to get points. */
CD_API double cd_world_get_overlay_scale(const cd_world *world);

/* `y` is the top of the first line. It waits for the style's fonts. */
CD_API void cd_draw_text(cd_world *world, float x, float y, const char *text, const cd_text_style *style);
/* `radius` rounds the corners. Half the side of a square makes it a circle. */
CD_API void cd_draw_rect(cd_world *world, cd_rect rect, float radius, uint32_t color);
/* The outline lies within the rectangle. */
CD_API void cd_draw_outline(cd_world *world, cd_rect rect, float radius, float thickness, uint32_t color);
/* It has round ends. */
CD_API void cd_draw_line(cd_world *world, float x0, float y0, float x1, float y1, float thickness, uint32_t color);
/* `source` is a part of the texture, in shares of its size, and NULL takes all of it. The colour multiplies it. A
 * render target shows the same frame's picture, and a texture that is still loading is left out. */
CD_API void cd_draw_image(cd_world *world, cd_rect rect, cd_texture texture, const cd_rect *source, uint32_t color);

typedef struct cd_overlay_vertex {
    float x, y, u, v;
    uint32_t color;
} cd_overlay_vertex;

/* Draws a triangle for each three vertices, without anti-aliasing, as a UI library gives them. `texture` may be zero.
 */
CD_API void cd_draw_triangles(cd_world *world, const cd_overlay_vertex *vertices, size_t vertex_count,
                              cd_texture texture);

/* Keeps later 2D shapes within a rectangle, and within those that were pushed before it, until it is popped. */
CD_API void cd_draw_push_clip(cd_world *world, cd_rect rect);
CD_API void cd_draw_pop_clip(cd_world *world);

/* Debug lines, in world space. Every viewport of a composed picture shows them, and no render target of a camera. */

/* A zeroed style, or NULL, is white, for one picture, and hidden behind opaque surfaces. */
typedef struct cd_debug_style {
    uint32_t color;
    double seconds; /* of the world's time for which it stays */
    bool on_top;    /* it has no depth test */
    float width;    /* in points; 0 takes 1.5 */
} cd_debug_style;

CD_API void cd_debug_line(cd_world *world, cd_vec3 from, cd_vec3 to, const cd_debug_style *style);
/* The box is given in the space of `pose`, or of the world if that is NULL. An empty one draws nothing. */
CD_API void cd_debug_box(cd_world *world, cd_box box, const cd_matrix *pose, const cd_debug_style *style);
/* Three circles about the axes. */
CD_API void cd_debug_sphere(cd_world *world, cd_vec3 center, double radius, const cd_debug_style *style);
/* X is red, Y green and Z blue, whatever the style's colour. NULL takes the world's own axes. */
CD_API void cd_debug_axes(cd_world *world, const cd_matrix *pose, double length, const cd_debug_style *style);
/* Removes every debug line, also those whose time is not up. */
CD_API void cd_debug_clear(cd_world *world);

#endif
