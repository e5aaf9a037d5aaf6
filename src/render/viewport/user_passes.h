/* The passes that users add to a frame. */
#ifndef CD_RENDER_VIEWPORT_USER_PASSES_H
#define CD_RENDER_VIEWPORT_USER_PASSES_H

#include "render/lighting/lighting.h"
#include "render/user_shaders/draws.h"

typedef struct cd_user_pass {
    uint64_t id;
    cd_frame_pass_desc desc;
    bool created;
    uint32_t width, height;
} cd_user_pass;

/* In the order in which they run. */
typedef CD_ARRAY(cd_user_pass) cd_user_passes;

/* Those of one picture. */
typedef struct cd_pass_lists {
    cd_user_passes *of_engine, *of_viewport;
} cd_pass_lists;

/* What a user's pass sees of a sample, and what cd_frame_draw_objects and cd_frame_trace_world need for it. */
typedef struct cd_user_frame {
    cd_frame open;
    cd_pass_lists passes;
    const cd_context *context;
    const cd_visibility *opaque;
    const cd_user_draws *draws;
    const cd_lights *lights; /* NULL until there are any */
    const cd_rays *rays;
    const cd_frame_pass_desc *running;
} cd_user_frame;

bool cd_user_passes_add(cd_user_passes *passes, uint64_t id, const cd_frame_pass_desc *desc, cd_error *error);
bool cd_user_passes_remove(cd_user_passes *passes, cd_gpu *gpu, uint64_t id, cd_error *error);
void cd_user_passes_free(cd_user_passes *passes, cd_gpu *gpu);
bool cd_user_passes_have(const cd_user_passes *passes, const char *label);

size_t cd_pass_lists_count(cd_pass_lists lists);
/* Both lists, one after the other. */
cd_user_pass *cd_pass_lists_get(cd_pass_lists lists, size_t index);
/* Calls `create` and `resize` where they are due. No graph that has one of these passes may be open. */
bool cd_pass_lists_prepare(cd_pass_lists lists, cd_gpu *gpu, uint32_t width, uint32_t height, cd_error *error);
/* Runs the passes of a point. `image` is the one that the point hands on: none, the G-buffer, the colour or the
 * display. It gets the version that they leave. */
void cd_add_user_passes(cd_user_frame *frame, cd_frame_point point, cd_graph_image *image);

#endif
