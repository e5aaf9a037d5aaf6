/* Global illumination; docs/global-illumination.md describes the method. */
#ifndef CD_RENDER_GI_GI_H
#define CD_RENDER_GI_GI_H

#include "render/gi/records.h"
#include "render/transparency/transparency.h"

/* What outlasts a submission: the light of a still's later samples, or of a run's next frame. */
typedef struct cd_gi_store {
    cd_table probes[2], sums[2]; /* each pair takes turns */
    cd_table light, cache;
    cd_table reflections; /* each pixel's sums over a still's samples */
} cd_gi_store;

/* The work of one picture. */
typedef struct cd_gi_plan {
    uint32_t rays;        /* for each probe; with none, the store's light is used as it is */
    uint32_t rays_before; /* of the frame before, whose sums it takes over; 0 starts anew */
    uint32_t history;     /* the most rays that those count for */
    bool rests;           /* the probes stay where they are */
    uint32_t side;
    double sky;        /* the environment's strength */
    uint64_t switches; /* of lights, when it last started anew */
    /* Each up to a limit: since it last started anew, since the scene changed, and since anything did. */
    uint32_t frames_in_mean, frames_unchanged, frames_at_rest;
} cd_gi_plan;

/* In the graph. */
typedef struct cd_gi {
    cd_bvh_buffers bvh;
    cd_graph_buffer cache, reflections;
    uint32_t cell_count;
    const cd_lights *lights;
} cd_gi;

/* What the probes stand on. */
typedef struct cd_gi_surfaces {
    const cd_visibility *opaque, *nearest;
    const cd_fragment_lists *lists;
    cd_graph_image motion;
} cd_gi_surfaces;

typedef struct cd_gi_reflections {
    cd_graph_buffer requests;
    cd_graph_buffer visibility, opaque; /* of the surfaces that reflect, and of those in the picture below */
    cd_colors blurred;                  /* the picture, as cd_add_blur gives it */
} cd_gi_reflections;

/* plan.c */

cd_gi_store cd_gi_store_empty(void);
void cd_gi_store_free(cd_gi_store *store, cd_gpu *gpu);
/* Of a picture that stands alone. */
cd_gi_plan cd_gi_plan_still(uint32_t samples);
/* Of a frame with TAA. `last` is NULL after a cut. */
cd_gi_plan cd_gi_plan_frame(const cd_gi_plan *last, bool same_scene, bool same_view, double sky, uint64_t switches);
/* Whether the light has just jumped to a new state, so that earlier frames are of no use. */
bool cd_gi_plan_starts_anew(const cd_gi_plan *plan);
/* Makes room, and names the probes in the constants. A failure fails the frame. */
void cd_gi_lay_out(const cd_context *context, uint32_t view_count, const cd_gi_plan *plan, cd_gi_store *store);
uint32_t cd_gi_count_cells(const cd_constants *values);
/* Of each of a cell's threads. */
uint32_t cd_gi_count_cell_rays(const cd_constants *values, const cd_gi_plan *plan);
/* How many threads share the rays of a probe or of a cell's thread, and how many those of 2 by 2 pixels. */
uint32_t cd_gi_split(const cd_context *context, uint32_t rays);
uint32_t cd_gi_split_reflections(const cd_context *context);
/* Whether a still has enough samples for its pixels to share out their reflected rays. */
bool cd_gi_sums_reflections(const cd_context *context);
/* Roughly, the bytes that the cache of one view takes while it is made. */
uint64_t cd_gi_measure_cache(uint32_t width, uint32_t height, const cd_gi_plan *plan);

/* gi.c */

/* Adds the probes to `lights`, which must last as long as the result. A still's first sample fills them. */
cd_gi cd_add_gi(const cd_context *context, cd_scene *scene, const cd_gi_plan *plan, const cd_gi_store *store,
                const cd_gi_surfaces *surfaces, cd_lights *lights);
/* Follows the rays that the reflection pass has asked for, `ray_count` for each pixel, and adds their light to
 * `colors`. */
void cd_add_gi_reflections(const cd_context *context, const cd_gi *gi, const cd_gi_reflections *asked,
                           uint32_t ray_count, cd_colors *colors);

#endif
