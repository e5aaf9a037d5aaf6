/* The inside of a renderer, of a viewport, and of one picture while it is drawn. */
#ifndef CD_RENDER_VIEWPORT_VIEWPORT_H
#define CD_RENDER_VIEWPORT_VIEWPORT_H

#include "render/batch/chunk.h"
#include "render/fog/fog.h"
#include "render/masks/masks.h"
#include "render/overlay/overlay.h"
#include "render/particles/particles.h"
#include "render/path_tracer/path_tracer.h"
#include "render/renderer.h"
#include "render/shadows/shadows.h"
#include "render/viewport/history.h"
#include "render/viewport/queues.h"
#include "render/viewport/scratch.h"
#include "render/viewport/user_passes.h"

struct cd_view_state {
    cd_renderer *renderer;
    cd_scene *scene;
    cd_view_state *next; /* of the renderer */
    uint64_t id;
    cd_observer observer;
    cd_user_passes passes;
    cd_view_history history;
    cd_queues queues;
    cd_shadow_cache shadows;
    cd_tlas tlas;
    cd_paths paths;
    cd_mask_store masks;
    cd_texture_set backdrop;
    cd_figure_layer lines, figures;  /* the second only where it draws the frame's picture, or its last part */
    cd_gpu_environment *environment; /* these two have references, or are NULL */
    cd_gpu_texture *target;
    uint64_t target_revision; /* the target's, when this viewport last drew into it */
};

/* The plan of one picture. */
typedef struct cd_picture_plan {
    const cd_draw_desc *desc;
    cd_view_state *state;
    cd_pass_lists passes;
    cd_scratch *scratch;
    cd_view view; /* with the clip planes that are in use */
    uint32_t features, padding;
    uint32_t outputs;
    cd_canvas *display;   /* where its colour stays, or NULL */
    cd_canvas *whole;     /* the composed picture that it is a part of, or NULL */
    cd_view_state *owner; /* of the picture that it is a face of, which has the target; or its own */
    cd_canvas *bent;      /* that picture's colour, where it is wanted; or NULL */
    bool is_last_face;    /* to be drawn, or it is none */
    float shared_gain;    /* of all that picture's faces, in place of its own automatic one; or 0 */
    cd_texture_record backdrop;
    bool path_traced, needs_rays;
    cd_continuity continuity;
    cd_gi_plan gi;
    uint32_t sample_count;
    uint32_t submissions; /* one more than the samples, where TAA's jitter leaves exact outputs a frame of their own */
    bool has_paths;       /* all are traced, but for `path_rows` */
    uint64_t path_rows;
    cd_batch_chunk *chunk; /* the views of a batch that are drawn in place of the one, or NULL */
} cd_picture_plan;

struct cd_renderer {
    cd_backend backend;
    cd_gpu_assets assets;
    cd_view_state *viewports;
    cd_user_passes passes; /* of every viewport */
    cd_scratch_pool scratch;
    CD_ARRAY(cd_picture_plan) pictures; /* of the frame that is being drawn, in order */
    cd_table outputs[CD_OUTPUT_COUNT], spare_outputs[CD_OUTPUT_COUNT];
    uint32_t batch_room[CD_ROOM_COUNT]; /* see cd_batch_state_draw; zeros at first */
};

/* picture.c */

bool cd_check_picture_size(const cd_renderer *renderer, uint32_t width, uint32_t height, cd_error *error);
bool cd_check_draw_desc(const cd_renderer *renderer, const cd_draw_desc *desc, cd_error *error);
/* The CD_FEATUREs that a picture of this scene needs. */
uint32_t cd_picture_find_features(const cd_scene *scene, const cd_draw_desc *desc, bool has_shadow_maps, bool has_sun);
/* Gives later pictures of its scene those of its features that change only the speed. */
void cd_picture_keep_features(const cd_picture_plan *plan);
/* Whether one pass can shade it, and tone map it too. */
bool cd_picture_may_fuse(const cd_picture_plan *plan);
/* Exchanges the viewport's references for those that this picture needs. */
bool cd_picture_hold_assets(cd_view_state *state, const cd_draw_desc *desc, cd_error *error);
bool cd_picture_hold_backdrop(cd_picture_plan *plan, cd_error *error);
/* Checks the description, and makes all that must exist before a graph is declared. It may submit graphs. */
bool cd_picture_prepare(cd_picture_plan *plan, const cd_draw_desc *desc, cd_error *error);
/* Then, once it is known what has changed in the render targets that it may see. */
bool cd_picture_begin(cd_picture_plan *plan, cd_error *error);
/* A part of that, which a batch needs too. It takes CD_FEATURE_GI out of a plan in which it would not show. */
bool cd_picture_prepare_gi(cd_picture_plan *plan, cd_error *error);
/* After it has been drawn, and after a frame that failed or must be drawn again. */
void cd_picture_end(const cd_picture_plan *plan);
void cd_picture_abandon(const cd_picture_plan *plan);

/* constants.c */

/* The context of one sample, whose constants `uploads` gets. `view` has its jitter, and must last as long. */
cd_context cd_picture_add_context(const cd_context *base, const cd_picture_plan *plan, const cd_view *view,
                                  uint32_t sample, bool temporal, cd_transfers *uploads);

/* sample.c */

/* Declares one of a picture's submissions. */
void cd_add_sample(const cd_context *base, cd_picture_plan *plan, uint32_t submission);
/* Declares a frame that only adds paths. */
void cd_add_path_rows(const cd_context *base, const cd_picture_plan *plan, uint64_t rows);

/* faces.c: these take all of a frame's plans, in the order in which they are drawn. */

void cd_mark_last_faces(cd_picture_plan *plans, size_t count);
/* Whether the faces of its picture must be drawn once to be metered, since no picture before tells their gain. */
bool cd_faces_need_metering(const cd_picture_plan *plan);
/* Gives the faces of each picture one gain, from those that each has last found. */
void cd_share_face_gains(cd_picture_plan *plans, size_t count);

/* target_order.c */

/* Whether a render target may show in the picture, directly, in a reflection or by a shadow. */
bool cd_picture_may_see(const cd_picture_plan *plan, const cd_gpu_texture *target);
/* Sorts pictures so that each comes after those whose render targets it may see. In a cycle, one sees the last frame.
 */
bool cd_sort_target_pictures(cd_picture_plan *plans, uint32_t count, cd_error *error);

#endif
