/* The inside of an engine. */
#ifndef CD_APP_ENGINE_H
#define CD_APP_ENGINE_H

#include "base/os/thread.h"
#include "render/renderer.h"
#include "world/world.h"

#include <candela/batch.h>
#include <candela/viewport.h>

/* Who uses a viewport. All but the first are made as they are needed. */
typedef enum cd_viewport_use {
    CD_USE_BY_HAND, /* cd_viewport_create */
    CD_USE_STILLS,  /* cd_render and cd_render_ahead, for one camera object */
    CD_USE_RUN,     /* cd_render_borrow and cd_render_submit, for one camera object and size */
    CD_USE_WINDOW,  /* those two where they present, and cd_world_run */
    CD_USE_MASKS,   /* cd_world_annotate */
    CD_USE_TARGET,  /* a camera's render target, for the pictures of one other viewport */
    CD_USE_FACE,    /* a face of another viewport's lens, whose index is the key's width */
} cd_viewport_use;

typedef struct cd_viewport_key {
    cd_viewport_use use;
    cd_object camera;
    uint32_t width, height;
} cd_viewport_key;

struct cd_viewport {
    struct cd_host *host;
    cd_viewport *next;     /* in the same list */
    cd_viewport *targets;  /* the list of those that draw the world's render targets for it */
    cd_viewport *stills;   /* draws it as a part of a composed still, or NULL */
    cd_viewport *faces;    /* the list of those that draw the further faces of its lens */
    cd_viewport *original; /* that such a one stands for, whose passes it runs; else NULL */
    cd_viewport_key key;
    uint64_t number; /* of its next picture */
    cd_viewport_desc desc;
    void *copies;         /* what that points to */
    cd_view_state *state; /* it belongs to whoever has the device */
};

/* All that the drawing of one frame reads. It holds its own references, and no pointer into the world. */
typedef struct cd_packet {
    struct cd_host *host;
    cd_changes changes;
    cd_drawings drawings;
    CD_ARRAY(cd_draw_desc) views;
    CD_ARRAY(cd_viewport *) viewports; /* one for each view */
    cd_frame_desc frame;
    cd_picture_function *receive;
    void *user;
} cd_packet;

/* What an engine keeps for one world. */
typedef struct cd_host {
    cd_engine *engine;
    cd_world *world;
    struct cd_host *next;
    cd_packet packets[2]; /* one is filled while the other is drawn */
    uint32_t filling;
    uint32_t list_count;    /* lists of changes since the world was last sent whole */
    cd_viewport *viewports; /* the one that was used last comes first */
    cd_batch_renderer *batches;
    char *inputs;                         /* as in cd_picture; NULL once the world shows other meshes or textures */
    cd_asset inputs_sky, inputs_backdrop; /* that they include */
    /* These belong to whoever has the device. */
    cd_scene *scene;
    cd_error failure; /* of a submitted frame, until it is reported */
    bool out_of_step; /* the scene has missed a list of changes */
} cd_host;

/* A picture that still lies in the device's memory. */
typedef struct cd_read_back {
    cd_mutex mutex;
    cd_picture from;
    cd_picture *to; /* NULL once it is copied */
} cd_read_back;

struct cd_engine {
    cd_gpu_desc gpu_desc;
    cd_window *window;
    cd_jobs *jobs;
    cd_assets *assets;
    cd_programs *programs;
    cd_read_back read_back;
    _Atomic cd_raster raster; /* of its windows, once that is chosen */

    cd_mutex mutex; /* guards this group */
    cd_condition freed, submitted;
    cd_host *hosts;
    cd_environment studio;
    bool busy;          /* a thread has the device */
    cd_packet *pending; /* for the graphics thread, which has the device along with it */
    bool has_thread, stopping;
    cd_thread thread;

    /* These belong to whoever has the device. */
    cd_gpu *gpu;
    cd_renderer *renderer;
    cd_picture picture;
};

/* One thread at a time has the device. A synchronous render takes it itself, so no other thread wakes. */
void cd_engine_take_device(cd_engine *engine);
void cd_engine_give_device(cd_engine *engine);
/* Opens it where it is not open; the caller has it. */
bool cd_engine_start_renderer(cd_engine *engine, cd_error *error);

/* host.c */

/* A world that the engine does not end by itself. */
cd_world *cd_world_create_unlisted(cd_engine *engine);
/* Makes its scene and the renderer, where they are missing. The caller has the device. */
bool cd_host_start(cd_host *host, cd_error *error);

/* viewport.c */

/* The viewport of that key in a list, made if need be, and moved to the front. It may end the least recently used one.
 */
cd_viewport *cd_viewport_find(cd_host *host, cd_viewport **list, cd_viewport_key key, cd_error *error);
/* Ends the viewport at a link, which then points to the next. The caller has the device. */
void cd_viewport_end(cd_viewport **link);
/* Makes its state, its world's scene and the renderer, where they are missing. The caller has the device. */
bool cd_viewport_start(cd_viewport *viewport, cd_error *error);
/* With a reference; NULL, with an error, for what is no render target. */
const cd_pixels *cd_get_target_pixels(cd_assets *assets, cd_texture target, cd_error *error);

/* packet.c */

/* How a picture is asked for. */
typedef struct cd_request {
    const cd_render_desc *desc;
    cd_viewport *viewport; /* NULL takes one by `use` */
    cd_viewport_use use;
    bool waits_for_assets;
    bool only_meters;      /* nobody sees it, so it leaves the overlay for the next */
    cd_mask_strips *masks; /* takes CD_OUTPUT_MASKS, in place of any other output; or NULL */
    cd_warm_up warm_up;
} cd_request;

/* Fills the world's free packet, on the world's thread. NULL leaves the world's changes for the next. */
cd_packet *cd_packet_prepare(cd_world *world, const cd_request *request, cd_error *error);
/* The same with no picture: only the list of changes, once the world's assets have loaded. */
cd_packet *cd_packet_prepare_changes(cd_world *world, bool needs_lod, uint32_t outputs, cd_error *error);
bool cd_choose_sky(cd_world *world, const cd_render_desc *desc, cd_sky_light *sky, cd_error *error);
/* These two leave a reference to the environment's map and the backdrop, also when they fail. */
bool cd_describe_still(cd_world *world, const cd_render_desc *desc, cd_draw_desc *draw, cd_error *error);
bool cd_get_surroundings(cd_world *world, const cd_sky_light *sky, bool waits, cd_surroundings *surroundings,
                         cd_error *error);
void cd_packet_clear(cd_packet *packet);
void cd_packet_free(cd_packet *packet);

/* ground_shadow.c: as cd_render_find_shadow, of what has loaded. */
bool cd_find_ground_shadow(cd_world *world, const cd_surroundings *surroundings, uint32_t layer_mask,
                           cd_shadow_outline *outline, cd_error *error);

/* render.c */

/* Brings the world's scene up to date for these CD_OUTPUT_BITs, and draws nothing. */
bool cd_world_send(cd_world *world, bool needs_lod, uint32_t outputs, cd_error *error);
/* Gives a picture that the caller owns. */
cd_picture *cd_request_render(cd_world *world, const cd_request *request, cd_error *error);
bool cd_request_submit(cd_world *world, const cd_request *request, cd_picture_function *receive, void *user,
                       cd_error *error);

/* files.c: fills host->inputs, unless it is filled. */
bool cd_host_list_inputs(cd_host *host, cd_error *error);

/* read_back.c */

/* Of the picture that was just drawn; the caller has the device. */
cd_future *cd_engine_begin_read_back(cd_engine *engine, cd_error *error);
void cd_engine_end_read_back(cd_engine *engine);

/* scene_settings.c */

bool cd_world_register_settings(cd_world *world);

#endif
