/* From instances to a visibility buffer (Burns and Hunt, 2013): GPU-driven culling of instances and clusters (Haar and
 * Aaltonen, 2015), two-phase occlusion culling against a depth pyramid, and the rasterisers. All of it serves one view
 * or many; see cd_context_add_views. `counters` is a cd_counters, which holds the heads of the work queues. */
#ifndef CD_RENDER_VISIBILITY_VISIBILITY_H
#define CD_RENDER_VISIBILITY_VISIBILITY_H

#include "render/steps/step.h"
#include "render/steps/transfers.h"

/* The instances and clusters in the frustum. A visibility id names a triangle of one of these. */
typedef struct cd_candidates {
    cd_graph_buffer placements, clusters;
    cd_graph_buffer firsts; /* the first item of each placement, for the late phase */
} cd_candidates;

typedef struct cd_visibility {
    cd_candidates candidates;
    cd_graph_buffer pixels;      /* the id and the depth of each */
    cd_graph_buffer user_pixels; /* a cd_user_pixel for each; none where no user's shader is drawn */
} cd_visibility;

/* A linked list of transparent fragments for each pixel. */
typedef struct cd_fragment_lists {
    cd_graph_buffer heads, fragments;
} cd_fragment_lists;

/* visibility.c */

/* Makes the counters, with empty queues. `gain` is what they report unless exposure is metered. */
cd_graph_buffer cd_add_counters(const cd_context *context, cd_transfers *uploads, float gain);
/* Fills a visibility buffer that has been cleared. With a `pyramid` that is not none, it culls what the last frame's
 * depths there hide, and leaves this frame's in it. */
cd_visibility cd_add_visibility(const cd_context *context, cd_graph_buffer pixels, cd_graph_buffer *pyramid,
                                cd_graph_buffer *counters);
/* Lists the transparent surfaces that lie before the opaque ones. `heads` has been cleared. */
cd_fragment_lists cd_add_fragments(const cd_context *context, cd_visibility *visibility, cd_graph_buffer heads,
                                   cd_graph_buffer pyramid, cd_graph_buffer *counters);
/* The arguments that common.glsl calls CULL_ARGUMENTS and CANDIDATE_ARGUMENTS. */
void cd_step_read_placements(cd_step *step, cd_graph_buffer pyramid, cd_graph_buffer placements);
void cd_step_read_candidates(cd_step *step, const cd_candidates *candidates);
/* The latter, and the argument `visibility`. */
void cd_step_read_visibility(cd_step *step, const cd_visibility *visibility);

/* cull.c: each gives the list of clusters that its phase draws. */

/* CD_PHASE_EARLY or CD_PHASE_SHADOW, which make the candidates. */
cd_graph_buffer cd_add_first_culling(const cd_context *context, uint32_t phase, cd_graph_buffer pyramid,
                                     cd_candidates *candidates, cd_graph_buffer *counters);
/* CD_PHASE_LATE or CD_PHASE_TRANSPARENT, which take some of those that are left. */
cd_graph_buffer cd_add_later_culling(const cd_context *context, uint32_t phase, cd_graph_buffer pyramid,
                                     cd_candidates *candidates, cd_graph_buffer *counters);

/* raster.c */

typedef struct cd_raster_job {
    uint32_t phase;
    const cd_candidates *candidates;
    cd_graph_buffer drawn;
    cd_graph_buffer *pixels;  /* a visibility buffer, which the transparent phase only reads; or shadow maps */
    cd_fragment_lists *lists; /* of the transparent phase, or of amodal masks; else NULL */
    cd_graph_buffer *counters;
} cd_raster_job;

/* A job's triangles, as the hardware rasteriser draws them; see records.h. */
typedef struct cd_indexed_triangles {
    cd_graph_buffer lists, indices, unindexed;
    cd_graph_image depth; /* of the occluders among them, or none */
} cd_indexed_triangles;

/* The compute rasteriser gives no triangles. */
cd_indexed_triangles cd_add_rasteriser(const cd_context *context, const cd_raster_job *job);
/* Without 64-bit atomics, the rasteriser settles only the depth. This settles the ids, once every phase has run. */
void cd_add_separate_ids(const cd_context *context, const cd_raster_job *job, const cd_indexed_triangles *triangles);
/* These three serve both rasterisers. The last gives what follows CANDIDATE_ARGUMENTS in RASTER_ARGUMENTS. */
uint32_t cd_raster_choose_features(const cd_context *context, const cd_raster_job *job);
uint32_t cd_raster_get_cluster_threads(const cd_context *context);
void cd_step_write_raster_targets(cd_step *step, const cd_raster_job *job);

/* raster_hardware.c */

cd_indexed_triangles cd_add_indexed_triangles(const cd_context *context, const cd_raster_job *job);
void cd_add_hardware_draw(const cd_context *context, const cd_raster_job *job, const cd_indexed_triangles *triangles,
                          const char *label, bool writes_id);

/* depth_pyramid.c */

/* Fills in the pyramid's part of a view's constants, and gives its bytes. */
uint64_t cd_depth_pyramid_lay_out(cd_constants *values);
/* Of the farthest depths, for occlusion culling. */
void cd_add_depth_pyramid(const cd_context *context, cd_graph_buffer visibility, cd_graph_buffer *pyramid);
/* Of the nearest depths, for rays in screen space. The graph drops it where nothing reads it. */
cd_graph_buffer cd_add_nearest_depths(const cd_context *context, cd_graph_buffer visibility);

#endif
