/* Draws the window. It has a device of its own, so that panels never queue behind a slow frame of the scene, or behind
 * its shaders being compiled; the scene's pictures come to it through the host. */
#ifndef EDITOR_SCREEN_H
#define EDITOR_SCREEN_H

#include "../../../ui/bridge/bridge.h"

#include <candela/candela.h>

/* An image that follows the size of what is put in it. */
typedef struct surface {
    cd_image image;
    uint32_t width, height;
} surface;

/* As the push constants of overlay.frag.glsl. Lengths are in the world's units, and directions in its axes. */
typedef struct overlay {
    uint32_t picture, depth_outline, sampler; /* the screen fills these in */
    uint32_t orthographic;
    float corner[3], across[3], down[3]; /* a pixel's ray, or if orthographic, its start: at 0,0, and to 1,1 */
    float forward[3];
    float eye[3];    /* from a point of the grid near it */
    float origin[2]; /* the world's x and z from there */
    float spacing;   /* of the finest lines; 0 for no grid */
    float fade;      /* how far those have given way to the next, from 0 to 1 */
    float reach;     /* the distance at which the grid has faded out */
    float scale;     /* pixels a point */
} overlay;

typedef struct screen {
    cd_gpu *gpu;
    cd_graph *graph;
    cd_pipeline textured, plain, overlay_pipeline;
    uint32_t sampler;
    cd_buffer vertices, indices;
    uint64_t vertex_room, index_room;
    surface window;
    surface picture;       /* the scene's colour */
    surface depth_outline; /* its depth as a float, whose lowest 8 bits are the coverage of the selection's outline */
    surface scene;         /* the two together with the grid, at the panel's size */
    surface game, preview;
    overlay overlay;
    bool overlay_is_stale;
} screen;

/* Always follow it with screen_close. */
bool screen_open(screen *s, const cd_gpu_desc *desc, cd_error *error);
/* As cd_gpu_destroy. */
bool screen_close(screen *s, cd_error *error);
/* Keeps the glyphs on the screen's device. */
ui_textures screen_get_textures(screen *s);
/* `pixels` may be NULL. */
bool screen_fill(screen *s, surface *target, uint32_t width, uint32_t height, const void *pixels, cd_error *error);
bool screen_draw(screen *s, const ui_drawing *drawing, const cd_input *input, float scale, bool vsync, cd_error *error);

#endif
