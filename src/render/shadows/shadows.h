/* A viewport's shadow maps (Williams, 1978): which lights get them, and which still hold from its picture before. */
#ifndef CD_RENDER_SHADOWS_SHADOWS_H
#define CD_RENDER_SHADOWS_SHADOWS_H

#include "render/lighting/lights.h"
#include "render/view.h"

/* One shadow map. */
typedef struct cd_shadow_view {
    uint32_t light; /* its index in `by_light`, or CD_NONE for a direction of the environment */
    cd_view view;
    cd_shadow_map map;
    cd_range range; /* in texels */
    bool drawn;
} cd_shadow_view;

typedef CD_ARRAY(cd_shadow_view) cd_shadow_views;

typedef struct cd_shadow_cache {
    cd_shadow_views views, previous;    /* in the order of their lights */
    CD_ARRAY(cd_light_shadow) by_light; /* the last is for the environment's sun */
    uint32_t sky_count;                 /* the last views */
    uint32_t caster_count;              /* the lights that have maps */
    bool warned;                        /* of lights that matter and have none, since they last all had */
    cd_ranges ranges;
    cd_table texels, map_table, light_table;
    bool uploaded; /* the tables hold the views */
    uint64_t hash; /* of what every map depends on */
} cd_shadow_cache;

/* The picture that the maps are for. */
typedef struct cd_shadow_request {
    const cd_scene *scene;
    const cd_view *eye;
    uint32_t width, height;
    const cd_render_settings *settings;
    const cd_surroundings *surroundings;
    const cd_sun *sun; /* of those */
    double time;
    bool lights_air; /* the picture has volumetric fog or lit particles */
} cd_shadow_request;

/* plan.c */

cd_shadow_cache cd_shadow_cache_empty(void);
void cd_shadow_cache_free(cd_shadow_cache *shadows, cd_gpu *gpu);
/* The texels a side of a directional light's maps, or of another light's largest, for a picture of this size. */
uint32_t cd_choose_shadow_size(cd_light_kind kind, uint32_t width, uint32_t height, const cd_render_settings *settings);
/* Decides the maps of a picture. Those that see any of `stirred`, which it empties, must be drawn again. */
bool cd_shadows_plan(cd_shadow_cache *shadows, const cd_shadow_request *request, cd_stirred *stirred, cd_error *error);
/* Every map must be drawn again. */
void cd_shadows_forget(cd_shadow_cache *shadows);

/* maps.c */

/* Clears and draws the maps whose constants the context holds. */
void cd_add_shadow_maps(const cd_context *views, cd_user_scene *user, cd_graph_buffer *texels,
                        cd_graph_buffer *counters);
/* Draws the maps that are out of date, and marks them as drawn. `most_candidates` is the room of that queue. */
cd_shadow_buffers cd_add_shadows(const cd_context *context, cd_shadow_cache *shadows, cd_scene *scene,
                                 uint32_t most_candidates, cd_graph_buffer *counters);

#endif
