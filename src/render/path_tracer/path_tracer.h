/* A progressive path tracer (Kajiya, 1986), with next-event estimation and multiple importance sampling (Veach, 1997).
 * Its unit of work is one path for each pixel of one row. */
#ifndef CD_RENDER_PATH_TRACER_PATH_TRACER_H
#define CD_RENDER_PATH_TRACER_PATH_TRACER_H

#include "render/lighting/lighting.h"
#include "render/steps/canvas.h"

/* Trees of sums, from which next-event estimation draws a cell of the sky or an emissive triangle. */
typedef struct cd_light_trees {
    cd_table sky, emitters;
    uint64_t sky_id, emitters_hash; /* of what they were filled from; 0 has them filled again */
} cd_light_trees;

/* What a viewport keeps: running means over the paths of each pixel. */
typedef struct cd_paths {
    cd_canvas color, unlit, albedo, normal;
    cd_canvas denoised, denoised_unlit;
    uint32_t count;
    uint32_t row;         /* those above it have one path more */
    double paths_a_frame; /* as many as the device traced in a frame's time, or 0 */
    cd_light_trees trees;
    cd_table moments; /* two floats a pixel */
} cd_paths;

/* paths.c */

cd_paths cd_paths_empty(void);
/* Leaves it empty. */
void cd_paths_free(cd_paths *paths, cd_gpu *gpu);
/* Adds a path to the mean of each pixel of the next `rows` rows, starting again at the top after the last. */
void cd_add_paths(const cd_context *context, const cd_rays *rays, cd_box bounds, uint64_t rows, cd_paths *paths);
/* Fills a cleared visibility buffer from a ray through each pixel's centre. */
cd_visibility cd_add_first_hits(const cd_context *context, const cd_rays *rays, cd_graph_buffer pixels);
/* Copies of the means, which later passes may change. */
cd_colors cd_add_path_colors(const cd_context *context, cd_paths *paths);

/* light_trees.c */

/* Fills those that are out of date, and adds them to `rays`. `environment` may be NULL. */
void cd_add_light_trees(const cd_context *context, const cd_scene *scene, const cd_gpu_environment *environment,
                        cd_light_trees *trees, cd_rays *rays);

/* progressive.c */

typedef struct cd_path_request {
    cd_backend *backend;
    uint32_t width, height;
    const cd_render_settings *settings;
    bool restarts;                             /* the paths so far are of another picture */
    bool (*progress)(void *user, double done); /* as in cd_render_desc */
    void *user;
    /* Submits a frame that only adds paths. */
    bool (*submit)(void *frame, uint64_t rows, cd_error *error);
    void *frame;
} cd_path_request;

/* Whether the means of paths would be the same with either. */
bool cd_paths_look_alike(const cd_render_settings *a, const cd_render_settings *b);
/* Traces a picture's paths in short frames, but for the `rows` that are left to the frame that finishes it. */
bool cd_paths_trace_ahead(cd_paths *paths, const cd_path_request *request, uint64_t *rows, cd_error *error);

/* denoise.c */

/* Fails where Open Image Denoise cannot be loaded. */
bool cd_denoiser_load(cd_error *error);
/* Fills the denoised images from the means. It waits for the device. */
bool cd_paths_denoise(cd_paths *paths, cd_gpu *gpu, bool with_alpha, cd_error *error);

#endif
