/* What one picture of a viewport hands on to the next, and when that no longer holds. */
#ifndef CD_RENDER_VIEWPORT_HISTORY_H
#define CD_RENDER_VIEWPORT_HISTORY_H

#include "render/post/post.h"
#include "render/renderer.h"
#include "render/viewport/scratch.h"

typedef struct cd_view_history {
    cd_draw_desc last; /* only to compare with: it holds no reference. Its width is 0 where there is none. */
    cd_view fitted;    /* its view, with the clip planes that were in use */
    uint32_t features, padding;
    bool has_particles;
    uint64_t scene_revision, targets_revision;
    uint32_t frames_at_rest; /* since its scene, camera or settings changed, up to a limit */
    uint32_t side;           /* of each pair below, the one that the next picture writes */

    cd_depth_history depths;
    cd_taa_history taa;
    cd_gi_store gi;        /* these two go with TAA */
    cd_gi_plan gi_plan;    /* the last frame's */
    cd_table gains;        /* two floats */
    cd_canvas pictures[2]; /* of one that draws a render target */
} cd_view_history;

/* How a picture relates to the one before. */
typedef struct cd_continuity {
    bool has_motion; /* there is a picture to measure it from */
    bool cut;        /* no colour or exposure carries over */
    bool same_scene, same_camera, same_settings;
    bool eases; /* the exposure moves from the one before */
} cd_continuity;

cd_view_history cd_view_history_empty(void);
void cd_view_history_free(cd_view_history *history, cd_gpu *gpu);
/* Whether the picture's gain is found by metering it. */
bool cd_draw_is_metered(const cd_draw_desc *desc);
cd_continuity cd_view_history_compare(const cd_view_history *history, const cd_scene *scene, const cd_draw_desc *desc,
                                      uint32_t padding);

#endif
