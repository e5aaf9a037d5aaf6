/* How a picture is drawn. A field that is left at zero takes the scene's setting, or else Candela's default. */
#ifndef CANDELA_SETTINGS_H
#define CANDELA_SETTINGS_H

#include <candela/graph.h>
#include <candela/math.h>

typedef enum cd_background {
    CD_BACKGROUND_DEFAULT, /* the environment */
    CD_BACKGROUND_ENVIRONMENT,
    CD_BACKGROUND_TRANSPARENT,
    CD_BACKGROUND_COLOR,
} cd_background;

typedef enum cd_tonemap {
    CD_TONEMAP_DEFAULT, /* neutral */
    CD_TONEMAP_NEUTRAL, /* Khronos PBR Neutral */
    CD_TONEMAP_ACES,    /* Hill's fit, with a gain of 1 / 0.6 */
    CD_TONEMAP_AGX,
    CD_TONEMAP_NONE,
} cd_tonemap;

typedef enum cd_shading {
    CD_SHADING_DEFAULT,     /* deferred */
    CD_SHADING_DEFERRED,    /* through a G-buffer, with lights listed by light cluster */
    CD_SHADING_FORWARD,     /* with no G-buffer; it evaluates every light at every pixel */
    CD_SHADING_TILED,       /* forward, with lights listed by screen tile, within its range of depths */
    CD_SHADING_CLUSTERED,   /* forward, with lights listed by light cluster */
    CD_SHADING_PATH_TRACED, /* light is followed through every bounce, so of the effects only bloom applies */
} cd_shading;

typedef enum cd_raster {
    CD_RASTER_AUTO,
    CD_RASTER_COMPUTE,
    CD_RASTER_HARDWARE,
} cd_raster;

typedef enum cd_culling {
    CD_CULLING_DEFAULT,   /* CD_CULLING_OCCLUSION */
    CD_CULLING_OCCLUSION, /* frustum, back-face and occlusion culling */
    CD_CULLING_FRUSTUM,   /* frustum and back-face culling */
    CD_CULLING_OFF,
} cd_culling;

typedef enum cd_shadows {
    CD_SHADOWS_DEFAULT, /* PCSS, unless effects are off */
    CD_SHADOWS_OFF,
    CD_SHADOWS_PCF,    /* edges of one softness */
    CD_SHADOWS_PCSS,   /* edges that widen with the light's size and the distance to the caster */
    CD_SHADOWS_TRACED, /* as soft as PCSS, but ray traced, and for any number of lights */
} cd_shadows;

typedef enum cd_screen_effect {
    CD_EFFECT_DEFAULT, /* on, unless effects are off */
    CD_EFFECT_OFF,
    CD_EFFECT_ON,     /* in screen space */
    CD_EFFECT_TRACED, /* ray traced, so it includes what the picture does not show */
} cd_screen_effect;

/* All but the final picture and the albedo are shown without tone map or sRGB. */
typedef enum cd_debug_view {
    CD_VIEW_DEFAULT, /* final */
    CD_VIEW_FINAL,
    CD_VIEW_POSITION, /* from 0 to 1 over the world's bounds */
    CD_VIEW_NORMAL,   /* from 0 for -1 to 1 for 1 */
    CD_VIEW_ALBEDO,
    CD_VIEW_METALLIC,
    CD_VIEW_ROUGHNESS,
    CD_VIEW_OCCLUSION, /* ambient occlusion */
    CD_VIEW_DEPTH,     /* from white at the world's nearest point to black at its farthest */
    CD_VIEW_MOTION,    /* from 0 for -16 pixels to 1 for 16 */
    CD_VIEW_CLUSTERS,  /* a colour for each cluster of triangles */
    CD_VIEW_CASCADES,  /* of the first directional light, from red for the nearest */
    CD_VIEW_LIGHTS,    /* the lights that a pixel evaluates: blue for 1, green for 16, red for 256 */
} cd_debug_view;

#define CD_MAX_SAMPLES 1048576 /* per pixel, in one path-traced picture */
#define CD_MAX_THIN_SIZE 64    /* the largest size of a point or width of a line, in pixels */

typedef struct cd_render_settings {
    cd_background background;
    cd_color background_color; /* goes with CD_BACKGROUND_COLOR; neither exposed nor tone mapped */
    float background_blur;     /* of CD_BACKGROUND_ENVIRONMENT, as a roughness from 0 to 1 */
    float exposure;            /* a gain on radiance; 0 lets Candela choose */
    cd_tonemap tonemap;
    uint32_t samples; /* per pixel. With 1, each is sampled at its centre; 0 takes 16 for a still */
    cd_shading pipeline;
    cd_raster raster;   /* changes only the speed, and depths by rounding */
    cd_culling culling; /* it too changes only the speed */
    float lod_error;    /* in pixels; 0 draws the source triangles */
    cd_switch effects;  /* the default of every optional effect */
    cd_shadows shadows;
    bool ground;           /* a shadow catcher: an invisible floor under the world that shows shadows */
    cd_screen_effect ssao; /* ambient occlusion */
    float ssao_radius;     /* in metres; 0 follows the view, at 0.4 of the picture */
    cd_screen_effect reflections;
    cd_switch taa;        /* needs `samples` of 1; by default it is on in a run of frames, unless effects are off */
    cd_switch bloom;      /* off by default */
    float bloom_strength; /* the share of light that spreads; 0 takes 0.06 */
    float point_size;     /* in pixels, from 1 to CD_MAX_THIN_SIZE; 0 takes 3 */
    float line_width;     /* in pixels, from 1 to CD_MAX_THIN_SIZE; 0 takes 1.5 */
    /* These five are the path tracer's. Its `samples` are paths per pixel, and 0 takes 256, or 32 to be denoised. In a
     * run of frames, each adds its paths to those before, for as long as nothing changes. */
    float time_limit;     /* seconds after which it stops with the paths that it has; then 0 samples take the most */
    uint32_t bounces;     /* the most that a path takes; 1 is direct light alone, and 0 takes 255 */
    float aperture;       /* the diameter of the lens in metres, for depth of field; 0 keeps all sharp */
    float focus_distance; /* along the view axis; 0 takes what the picture's centre shows */
    bool denoise;         /* with Open Image Denoise, which is loaded when it is first asked for */
    cd_debug_view view;
    cd_graph_options graph;
    cd_switch gi; /* global illumination; on by default, unless effects are off */
    /* The world is drawn at this share of the picture's width and height, and resampled; 0 takes 1. The overlay stays
     * sharp. It applies where the colour is the only output, and not to render targets or the batch renderer. */
    float render_scale;
    cd_switch adaptive; /* a still of 8 samples or more shades a pixel only until it has converged; on by default */
    uint64_t given;     /* CD_GIVEN bits: these fields win over the scene's even where they are zero or false */
} cd_render_settings;

/* {.ground = false, .exposure = 0, .given = CD_GIVEN(ground) | CD_GIVEN(exposure)} draws with no ground and with
 * automatic exposure, whatever the scene asks for. */
#define CD_GIVEN(member) CD_GIVEN_AT(offsetof(cd_render_settings, member))
#define CD_GIVEN_AT(offset) (UINT64_C(1) << (offset) / 4)

/* Sets the field `name` from text, as cd_field_parse does, and marks it as given. */
CD_API bool cd_render_settings_parse(cd_render_settings *settings, const char *name, const char *text, cd_error *error);
/* `base`, with each field of `over` that is given or is not zero. Where `over` turns effects off, it also takes back
 * the single effects that `base` asks for. */
CD_API cd_render_settings cd_render_settings_merge(const cd_render_settings *base, const cd_render_settings *over);

/* Whether they ask for the path tracer or a traced effect. */
CD_API bool cd_render_settings_need_rays(const cd_render_settings *settings);

#endif
