/* The renderer as the engine sees it. Use a renderer, its scenes and their viewports from one thread at a time. */
#ifndef CD_RENDER_RENDERER_H
#define CD_RENDER_RENDERER_H

#include "render/lens/records.h"
#include "render/masks/records.h"
#include "render/user_shaders/program.h"
#include "world/extract/changes.h"
#include "world/extract/drawings.h"

#include <candela/frame.h>
#include <candela/picture.h>
#include <candela/settings.h>

/* One for each device: pipelines, the frame graph and the GPU's assets. */
typedef struct cd_renderer cd_renderer;
/* One for each world: instances and lights. */
typedef struct cd_scene cd_scene;
/* One for each viewport: all that depends on a camera, or on the pictures before. */
typedef struct cd_view_state cd_view_state;

cd_renderer *cd_renderer_create(cd_gpu *gpu, cd_jobs *jobs, cd_logger logger, cd_error *error);
void cd_renderer_destroy(cd_renderer *renderer);
/* It holds the frame that was drawn last. */
cd_graph *cd_renderer_get_graph(cd_renderer *renderer);
/* The pixels of the picture that was drawn last then last until this is called again and another is drawn. */
void cd_renderer_swap_outputs(cd_renderer *renderer);
/* Waits for the device, and copies a render target's texels to the host. */
bool cd_renderer_read_target(cd_renderer *renderer, const cd_pixels *target, void *texels, cd_error *error);

/* To one viewport, or with NULL, to all. `id` is the caller's to choose, and rises. It copies the description. */
bool cd_renderer_add_pass(cd_renderer *renderer, cd_view_state *viewport, uint64_t id, const cd_frame_pass_desc *desc,
                          cd_error *error);
bool cd_renderer_remove_pass(cd_renderer *renderer, cd_view_state *viewport, uint64_t id, cd_error *error);

cd_scene *cd_scene_create(cd_renderer *renderer, cd_error *error);
/* After its viewports. */
void cd_scene_destroy(cd_scene *scene);
/* After a failure the scene is empty, and the next list must be a reset. So must one list in every 2^31. */
bool cd_scene_apply(cd_scene *scene, const cd_changes *changes, cd_error *error);

cd_view_state *cd_view_state_create(cd_renderer *renderer, cd_scene *scene, cd_error *error);
void cd_view_state_destroy(cd_view_state *viewport);

/* One viewport's picture. */
typedef struct cd_draw_desc {
    cd_view_state *viewport;
    cd_view_state *pass_owner; /* the viewport whose passes it runs */
    uint32_t width, height;    /* not 0 */
    cd_view view;
    cd_surroundings surroundings;
    const cd_pixels *backdrop;   /* the picture that is the background, or NULL */
    cd_fog fog;                  /* a density of 0 for none */
    cd_render_settings settings; /* as cd_world_resolve_settings gives them */
    bool continuous;             /* one of a run of frames, so exposure eases and paths add up */
    bool cut;
    float auto_exposure;  /* as in cd_render_desc */
    double time;          /* the world's */
    double ground_height; /* for settings.ground */
    char attachment[64];  /* the label of an image to show in place of the picture, or empty */

    const cd_pixels *target; /* a render target of its size, which gets the picture; or NULL */
    bool is_part;            /* of the frame's composed picture */
    uint32_t corner[2];      /* its place there */
    uint32_t shown_size[2];  /* these two are as before the render scale and the lens */
    cd_view shown_view;

    /* A picture through a lens is so many views in a row, and the first has its target. See lens/faces.h. */
    uint32_t face_index, face_count; /* the second is 0 with no lens */
    cd_lens_record face;

    cd_object camera; /* this group is for users' passes; see cd_frame */
    uint64_t number;
    const void *data;
    size_t data_size;
} cd_draw_desc;

typedef CD_ARRAY(cd_mask_strip) cd_mask_strips;

/* As a frame's only output: it is not shaded, and gives the masks of labelled objects. It must have one sample, and no
 * occlusion culling. */
#define CD_OUTPUT_MASKS CD_OUTPUT_BIT(CD_OUTPUT_COUNT)

/* The frames of cd_render_warm_up. Their scene keeps their material features, and the frame after the last is a cut. */
typedef enum cd_warm_up {
    CD_WARM_UP_NONE,
    CD_WARM_UP_FIRST,
    CD_WARM_UP_LAST
} cd_warm_up;

/* A frame is a list of viewports. The first `target_count` only draw render targets, and are put in the order in which
 * they see each other. Then comes the one whose picture is the frame's, or the parts that it is composed of. */
typedef struct cd_frame_desc {
    cd_scene *scene;
    cd_programs *programs; /* compiles the shaders of materials */
    const cd_draw_desc *views;
    uint32_t view_count, target_count;
    const cd_drawings *drawings; /* over all but the first `target_count` */
    uint32_t width, height;
    uint32_t outputs; /* CD_OUTPUT_BITs to read back; with none, the colour is drawn and stays on the device */
    bool waits;       /* for the device; otherwise there are no outputs, and the statistics are of an earlier frame */
    bool presents;    /* in the device's window */
    cd_switch vsync;
    bool (*progress)(void *user, double done); /* as in cd_render_desc */
    void *user;
    cd_mask_strips *masks; /* for CD_OUTPUT_MASKS */
    cd_warm_up warm_up;
} cd_frame_desc;

/* What `picture` points to is the renderer's, and lasts until it next draws. A failure leaves the scene in step. */
bool cd_renderer_draw(cd_renderer *renderer, const cd_frame_desc *desc, cd_picture *picture, cd_error *error);
/* Waits for the scene's frames that are in flight, and checks their queues. */
bool cd_renderer_finish(cd_renderer *renderer, cd_scene *scene, cd_error *error);

#endif
