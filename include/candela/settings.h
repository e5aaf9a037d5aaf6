/* How a picture is drawn. Zero is the default of every field. */
#ifndef CANDELA_SETTINGS_H
#define CANDELA_SETTINGS_H

#include <candela/graph.h>
#include <candela/math.h>

typedef enum cd_background {
    CD_BACKGROUND_ENVIRONMENT,
    CD_BACKGROUND_TRANSPARENT,
    CD_BACKGROUND_COLOR,
} cd_background;

typedef enum cd_tonemap {
    CD_TONEMAP_NEUTRAL, /* Khronos PBR Neutral */
    CD_TONEMAP_ACES,    /* Hill's fit, with a gain of 1 / 0.6 */
    CD_TONEMAP_AGX,
    CD_TONEMAP_NONE,
} cd_tonemap;

typedef enum cd_shading {
    CD_SHADING_DEFERRED,  /* through a G-buffer, with lights listed by cluster */
    CD_SHADING_FORWARD,   /* this and the next two need no G-buffer; it tries every light at every pixel */
    CD_SHADING_TILED,     /* lights listed by tile of the picture, within its bounds in depth */
    CD_SHADING_CLUSTERED, /* lights listed by cluster */
} cd_shading;

typedef enum cd_raster {
    CD_RASTER_AUTO,
    CD_RASTER_COMPUTE,
    CD_RASTER_HARDWARE,
} cd_raster;

typedef enum cd_culling {
    CD_CULLING_OCCLUSION, /* frustum, facing and occlusion */
    CD_CULLING_FRUSTUM,   /* frustum and facing */
    CD_CULLING_OFF,
} cd_culling;

typedef enum cd_shadows {
    CD_SHADOWS_DEFAULT, /* PCSS, unless effects are off */
    CD_SHADOWS_OFF,
    CD_SHADOWS_PCF,  /* edges of one softness */
    CD_SHADOWS_PCSS, /* edges that widen with the light's size and the distance to the caster */
} cd_shadows;

typedef struct cd_render_settings {
    cd_background background;
    cd_color background_color; /* for CD_BACKGROUND_COLOR; neither exposed nor tone mapped */
    float background_blur;     /* of CD_BACKGROUND_ENVIRONMENT, as a roughness from 0 to 1 */
    float exposure;            /* a gain on radiance; 0 lets Candela choose */
    cd_tonemap tonemap;
    uint32_t samples; /* jittered frames a picture; 1 samples pixel centres, and 0 gives a smooth still */
    cd_shading pipeline;
    cd_raster raster;   /* changes the speed, never what is seen */
    cd_culling culling; /* likewise */
    float lod_error;    /* in pixels; 0 draws the source triangles */
    cd_switch effects;  /* the default of every optional effect */
    cd_shadows shadows;
    bool ground; /* a floor under the world, of which only the shadow on it is seen */
    cd_graph_options graph;
} cd_render_settings;

#endif
